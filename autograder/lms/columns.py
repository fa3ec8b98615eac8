"""The TA's gradebook file: which column takes the marks, and the file that changes only that."""

import csv
import io
import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from datetime import datetime

from autograder.lms.roster import HEADINGS, Person, Roster
from autograder.lms.tables import Row, Sheet, comparison_key, read_number, words
from autograder.spreadsheet import as_text, number
from course_lib.errors import WorkbookError

# A title may add these to a notebook's name and still mean that notebook. "Quiz" would not.
_NEUTRAL = {"lesson", "notebook", "workbook", "assignment", "homework", "hw", "lab", "the", "and"}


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

    def filled_in(
        self, marks: Mapping[int, float], corrected: Mapping[int, datetime] = {}
    ) -> bytes:
        """A file whose import gives a mark to each of these lines, and changes nothing else.

        `corrected` says since when a line's mark has differed from one exported before.
        """
        table, system, at = self.roster.table, self.roster.system, self.position
        kept = sorted({*system.kept_columns(table), at})
        students = {person.row.line for person in self.roster.people}
        point = "," if _has_decimal_commas(table) else "."
        rows = [[*table.header[:at], self.heading, *table.header[at + 1 :]]]
        for row in table.rows:
            cells = [*map(_guarded, row.cells), ""]
            if row.line in marks:
                cells[at] = number(marks[row.line]).replace(".", point)
                when = corrected.get(row.line)
                rows.append(system.corrected(table, cells, when) if when else cells)
            elif unchanged := system.row_without_mark(cells, at, row.line in students):
                rows.append(unchanged)
        text = io.StringIO()
        separator = table.separator if table.separator in system.separators else ","
        csv.writer(text, delimiter=separator).writerows([row[at] for at in kept] for row in rows)
        return text.getvalue().encode("utf-8")


def find_column(
    roster: Roster, notebook: str, wanted: str | None, taken: Collection[str] = ()
) -> Column:
    """The column that the TA named, or else the one whose title is the notebook's.

    `taken` are the headings of other notebooks' columns, which are used only if they are named.
    """
    table, system = roster.table, roster.system
    titles = system.mark_columns(table)
    if not roster.has_shared_columns:
        taken = ()
    if wanted:
        found = _named(table, titles, wanted)
    elif system.has_one_mark_column:
        found = list(titles)
    else:
        free = {at: title for at, title in titles.items() if table.header[at] not in taken}
        found = _titled(table, free, notebook)
        if not (found or system.takes_new_column):
            found = _alike(roster, free, notebook)
    if not found and system.takes_new_column:
        return Column(roster, len(table.header), wanted or notebook)
    if len(found) != 1:
        choices = found or [at for at in titles if table.header[at] not in taken]
        raise WorkbookError(_question(table, choices, notebook, wanted))
    return Column(roster, found[0], table.header[found[0]], system.out_of(table, found[0]))


def _named(table: Sheet, titles: dict[int, str], wanted: str) -> list[int]:
    others = [at for at, text in enumerate(table.header) if comparison_key(text) not in HEADINGS]
    return (
        [at for at in others if table.header[at].strip() == wanted.strip()]
        or _titled(table, titles, wanted)
        or [at for at in titles if comparison_key(wanted) in words(table.header[at])]
    )


def _titled(table: Sheet, titles: dict[int, str], title: str) -> list[int]:
    def spellings(at: int) -> set[str]:
        bare = re.sub(r"\([^()]*\)$", "", table.header[at].strip())
        return set(map(comparison_key, (table.header[at], bare, titles[at])))

    return [at for at in titles if comparison_key(title) in spellings(at)]


def _alike(roster: Roster, titles: dict[int, str], notebook: str) -> list[int]:
    """The column "Lesson 3: AIC, BIC" for 03_aic_bic. With several like it, all of them."""
    own = {word.lstrip("0") for word in words(notebook)}
    topic = {word for word in own if word and not word.isdigit()}
    said = {at: {word.lstrip("0") for word in words(title)} for at, title in titles.items()}
    alike = [at for at in titles if topic and topic <= said[at]]
    if len(alike) != 1:
        return alike
    marked = sum(read_number(person.row.get(alike[0])) is not None for person in roster.people)
    # A column that is mostly marked already may well be another assignment's.
    return alike if said[alike[0]] <= own | _NEUTRAL and 2 * marked <= len(roster.people) else []


def _question(table: Sheet, choices: list[int], notebook: str, wanted: str | None) -> str:
    remedy = (
        "make the assignment in the LMS, download the gradebook again, and name it: "
        "workbook export FILE"
    )
    if not choices:
        return f"{table.path} has no column for the marks of {notebook}. First {remedy}"
    start = f"No single column of {table.path} is called {wanted!r}. " if wanted else ""
    options = "".join(f'\n  --column "{table.header[at]}"' for at in choices)
    return (
        f"{start}Which column takes the marks for {notebook}? Add one of:{options}\n"
        f"If it is none of these, {remedy}"
    )


def _has_decimal_commas(table: Sheet) -> bool:
    cells = (cell for row in table.rows for cell in row.cells)
    return any("," in cell and read_number(cell) is not None for cell in cells)


def _guarded(cell: str) -> str:
    """Names and online text are the students' own. Numbers must go back as they came."""
    return cell if re.fullmatch(r"\s*[+-]?[\d.,]*\s*%?", cell) else as_text(cell)
