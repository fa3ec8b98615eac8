"""CSV files that are safe to open in a spreadsheet: text is never taken for a formula."""

import csv
import io
import re
from collections.abc import Iterable

Cell = str | float | None
# A spreadsheet set to another locale splits a row at semicolons or tabs, even inside a field.
_FORMULA_START = re.compile(r"(^|[;\t\r\n])(?=[\s\"]*[=+\-@])")


def as_text(text: str) -> str:
    """`text` with an apostrophe wherever a spreadsheet could start reading a formula."""
    return _FORMULA_START.sub(r"\1'", text)


def number(value: float) -> str:
    """A score without floating-point dust: 3, 1.5 or 0.3333."""
    return f"{round(value, 4) + 0.0:.12g}"


def csv_bytes(rows: Iterable[Iterable[Cell]]) -> bytes:
    """A UTF-8 file. Give numbers as numbers, since strings are guarded; None is an empty cell."""
    text = io.StringIO()
    csv.writer(text).writerows(map(_field, row) for row in rows)
    return text.getvalue().encode("utf-8", "replace")


def _field(cell: Cell) -> str:
    if cell is None:
        return ""
    return as_text(cell) if isinstance(cell, str) else number(cell)
