"""Reading a CSV file as an LMS writes it, or as a spreadsheet saves it again."""

import csv
import io
import re
import unicodedata
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

from course_lib.errors import WorkbookError

LARGEST_MB = 50
_LINES_ABOVE_HEADER = 20


@dataclass(frozen=True)
class Row:
    line: int
    cells: list[str]  # as wide as the header, and otherwise as written

    def get(self, column: int | None) -> str:
        return "" if column is None else " ".join(self.cells[column].split())


@dataclass(frozen=True)
class Sheet:
    path: Path
    header: list[str]  # one empty heading for a bare list
    rows: list[Row]
    separator: str

    def columns(self, headings: Collection[str]) -> list[int]:
        """The columns that have one of these folded headings."""
        return [at for at, heading in enumerate(self.header) if comparison_key(heading) in headings]

    def column(self, headings: Collection[str]) -> int | None:
        found = self.columns(headings)
        if len(found) > 1:
            names = " and ".join(repr(self.header[at]) for at in found)
            raise WorkbookError(f"{self.path}: the columns {names} mean the same. Keep only one.")
        return found[0] if found else None

    def where(self, row: Row) -> str:
        return f"{self.path.name}, line {row.line}"


def comparison_key(text: str) -> str:
    """Only the letters and digits, without case or accents."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", text.casefold())))


def read_number(text: str) -> float | None:
    """A number with a decimal point or comma. None for anything else, such as 1,000."""
    text = text.strip()
    if re.fullmatch(r"[+-]?(\d+\.?\d*([eE][+-]?\d\d?)?|\.\d+|\d+,(\d\d?|\d{4,}))", text):
        return float(text.replace(",", "."))
    return None


def read_sheet(path: Path, headings: Collection[str]) -> Sheet:
    """The header is the row with most of `headings`, which also shows what the separator is."""
    text = _text(path)
    tables, faults = [], []
    for separator in ",;\t|":
        try:
            rows = _rows(text, separator)
        except csv.Error as error:
            faults.append(str(error))
            continue
        tables.append(_from_header(path, rows, separator, headings))
    table = max(tables, key=lambda table: _fit(table, headings), default=None)
    if table is None or (faults and not table.columns(headings)):
        raise WorkbookError(f"{path}, {faults[0]}. Look for a stray quotation mark.")
    width = len(table.header)
    if not table.columns(headings) and re.search(r"[,;\t|]", text):
        raise WorkbookError(
            f"{path} has no header that says which column names the students. "
            "Head it Student, Name, ID, Username or Email."
        )
    for row in table.rows:
        if _overflows(row, width):
            raise WorkbookError(
                f"{table.where(row)} has more cells than the header. "
                f"Put quotation marks around any cell that holds {table.separator!r}."
            )
        row.cells[:] = (row.cells + [""] * width)[:width]
    return table


def _text(path: Path) -> str:
    if not path.is_file():
        raise WorkbookError(f"There is no file {path}.")
    if path.stat().st_size > LARGEST_MB * 1_000_000:
        raise WorkbookError(f"{path} is larger than {LARGEST_MB} MB, the limit for a table.")
    advice = f'{path} is not a CSV file in UTF-8. If it is a table, save it as "CSV UTF-8".'
    try:
        text = path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        raise WorkbookError(advice) from error
    if "\0" in text:
        raise WorkbookError(advice)
    return text


def _rows(text: str, separator: str) -> list[Row]:
    reader = csv.reader(io.StringIO(text), delimiter=separator, strict=True)
    rows, line = [], 1
    try:
        for cells in reader:
            if any(cell.strip() for cell in cells):
                rows.append(Row(line, cells))
            line = reader.line_num + 1
    except csv.Error as error:
        raise csv.Error(f"line {line}: {error}") from error
    return rows


def _from_header(path: Path, rows: list[Row], separator: str, headings: Collection[str]) -> Sheet:
    known = [
        sum(comparison_key(c) in headings for c in row.cells) for row in rows[:_LINES_ABOVE_HEADER]
    ]
    if not any(known):
        return Sheet(path, [""], rows, separator)
    at = known.index(max(known))
    header = rows[at].cells
    below = [row for row in rows[at + 1 :] if row.cells != header]
    return Sheet(path, header, below, separator)


def _fit(table: Sheet, headings: Collection[str]) -> tuple[int, int, int]:
    width = len(table.header)
    return len(table.columns(headings)), width, -sum(_overflows(row, width) for row in table.rows)


def _overflows(row: Row, width: int) -> bool:
    return any(cell.strip() for cell in row.cells[width:])
