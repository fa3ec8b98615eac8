"""The TA's gradebook file: which column takes the marks, and a copy with them filled in."""

import csv
import io
import re
from collections.abc import Mapping
from dataclasses import dataclass

from autograder.lms.roster import HEADINGS, Person, Roster
from autograder.lms.tables import Row, Sheet, comparison_key, read_number
from autograder.spreadsheet import as_text, number
from course_lib.errors import WorkbookError

_GRADE = {"grade", "bewertung", "note", "calificacion"}
_MAXIMUM = {"maximumgrade", "bestwertung", "notemaximale", "calificacionmaxima"}
_DECORATION = re.compile(r"(?i)^[^:]+: | ?\((\d+|real)\)$")  # Assignment: Homework (Real)


@dataclass(frozen=True)
class Column:
    roster: Roster
    position: int  # one past the last, for a new column
    heading: str
    out_of: float | None = None

    def cell(self, row: Row) -> str:
        return row.get(self.position) if self.position < len(row.cells) else ""

    def is_excused(self, person: Person) -> bool:
        return comparison_key(self.cell(person.row)) in ("ex", "excused")

    def filled_in(self, marks: Mapping[int, float]) -> bytes:
        """The file with a mark on each of these lines, and all else as it was."""
        table, at = self.roster.table, self.position
        separator = ";" if table.separator == ";" else ","  # Canvas takes no other
        point = "," if _has_decimal_commas(table) else "."
        text = io.StringIO()
        writer = csv.writer(text, delimiter=separator)
        writer.writerow([*table.header[:at], self.heading, *table.header[at + 1 :]])
        for row in table.rows:
            cells = [_guarded(*pair) for pair in zip(table.header, row.cells, strict=True)]
            cells += [""] * (at + 1 - len(cells))
            if row.line in marks:
                cells[at] = number(marks[row.line]).replace(".", point)
            writer.writerow(cells)
        return text.getvalue().encode("utf-8")


def find_column(roster: Roster, notebook: str, wanted: str | None) -> Column:
    """The column that the TA named, or else the one that is clearly the notebook's."""
    table = roster.table
    choices = _mark_columns(roster)
    if wanted:
        others = [
            at for at, text in enumerate(table.header) if comparison_key(text) not in HEADINGS
        ]
        found = [at for at in others if table.header[at].strip() == wanted.strip()]
        found = found or _titled(table, choices, wanted)
        found = found or [
            at for at in choices if comparison_key(wanted) in _words(table.header[at])
        ]
    elif roster.kind == "worksheet":
        found = choices
    else:
        found = _titled(table, choices, notebook) or _guess(roster, choices, notebook)
    if not found and roster.kind == "plain":
        return Column(roster, len(table.header), wanted or notebook)
    if len(found) != 1:
        raise WorkbookError(_question(table, found or choices, notebook, wanted))
    return Column(roster, found[0], table.header[found[0]], _out_of(roster, found[0]))


def _mark_columns(roster: Roster) -> list[int]:
    table = roster.table
    if roster.kind == "worksheet":
        return table.columns(_GRADE)
    headings = {at: text.strip() for at, text in enumerate(table.header)}
    if roster.kind == "canvas":
        return [at for at, text in headings.items() if re.search(r"\(\d+\)$", text)]
    if roster.kind == "moodle":
        real = {at: text for at, text in headings.items() if comparison_key(text).endswith("real")}
        return [at for at, text in real.items() if not comparison_key(text).endswith("totalreal")]
    return [at for at, text in headings.items() if text and comparison_key(text) not in HEADINGS]


def _titled(table: Sheet, choices: list[int], title: str) -> list[int]:
    def spellings(heading: str) -> set[str]:
        bare = re.sub(r"\([^()]*\)$", "", heading)
        return {
            comparison_key(heading),
            comparison_key(bare),
            comparison_key(_DECORATION.sub("", heading)),
        }

    return [at for at in choices if comparison_key(title) in spellings(table.header[at].strip())]


def _guess(roster: Roster, choices: list[int], notebook: str) -> list[int]:
    if roster.kind == "plain":
        return []
    topic = set(_words(notebook.partition("_")[2] or notebook))
    alike = [at for at in choices if topic <= set(_words(roster.table.header[at]))]
    guesses = alike or choices
    if len(guesses) > 1:
        return guesses
    # A column that is mostly marked already may well be another assignment's.
    return [
        at
        for at in guesses
        if sum(read_number(person.row.get(at)) is not None for person in roster.people)
        <= len(roster.people) / 2
    ]


def _words(text: str) -> list[str]:
    return [comparison_key(word) for word in re.split(r"[\W_]+", text) if word]


def _question(table: Sheet, choices: list[int], notebook: str, wanted: str | None) -> str:
    if not choices:
        return (
            f"{table.path} has no column for marks. Make the assignment in the LMS and export the "
            "gradebook again, or name a column with --column."
        )
    start = f"No single column of {table.path} is called {wanted!r}. " if wanted else ""
    options = "".join(f'\n  --column "{table.header[at]}"' for at in choices)
    return f"{start}Which column takes the marks for {notebook}? Add one of:{options}"


def _out_of(roster: Roster, position: int) -> float | None:
    table = roster.table
    if roster.kind == "worksheet":
        rows, column = table.rows, table.column(_MAXIMUM)
    else:
        rows = [row for row in table.rows[:3] if "pointspossible" in map(comparison_key, row.cells)]
        column = position
    row = next((row for row in rows if row.get(column)), None)
    if row is None:
        return None
    out_of = read_number(row.get(column))
    if out_of is None:
        raise WorkbookError(f"{table.where(row)}: the maximum {row.get(column)!r} is not a number.")
    return out_of


def _has_decimal_commas(table: Sheet) -> bool:
    cells = (cell for row in table.rows for cell in row.cells)
    return any("," in cell and read_number(cell) is not None for cell in cells)


def _guarded(heading: str, cell: str) -> str:
    """Names and online text are the students' own. Numbers and the TA's comments must go back."""
    if re.fullmatch(r"\s*[+-]?[\d.,]*\s*%?", cell) or "feedback" in comparison_key(heading):
        return cell
    return as_text(cell)
