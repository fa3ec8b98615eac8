"""A roster or a table of times as rows, with columns that are found by their headings."""

import re
import unicodedata
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

from course_lib.data.grid import read_grid
from course_lib.errors import WorkbookError

LARGEST_MB = 50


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


def is_blank(text: str) -> bool:
    return comparison_key(text) in ("", "na", "none", "null")


def words(text: str) -> list[str]:
    return [word for word in map(comparison_key, re.split(r"[\W_]+", _composed(text))) if word]


def tidy(text: str) -> str:
    """One spelling for accents, and an id without the decimals that a spreadsheet gave it."""
    return re.sub(r"^(\d+)[.,]0+$", r"\1", _composed(text))


def _composed(text: str) -> str:
    return unicodedata.normalize("NFC", text)


def read_sheet(path: Path, headings: Collection[str]) -> Sheet:
    """The header is the row with most of `headings`. A bare list of students needs none."""
    grid = read_grid(path, LARGEST_MB, lambda cell: comparison_key(cell) in headings)
    table = Sheet(path, grid.header, [Row(*row) for row in grid.rows()], grid.separator)
    if table.columns(headings) or not grid.header:
        return table
    if len(grid.header) > 1 or any(
        re.search(r"[,;\t|]", cell) for cell in grid.header + grid.columns
    ):
        raise WorkbookError(
            f"{path} has no header that says which column names the students. "
            "Head it Student, Name, ID, Username or Email."
        )
    return Sheet(path, [""], [Row(grid.header_line, grid.header), *table.rows], grid.separator)


def maximum_in(text: str, where: str) -> float | None:
    """What a column is out of. None if the gradebook leaves it blank."""
    out_of = read_number(text)
    if out_of is None and text:
        raise WorkbookError(f"{where}: the maximum {text!r} is not a number.")
    return out_of
