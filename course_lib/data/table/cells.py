"""From a file or a DataFrame to a table of text, with a label for each row."""

import unicodedata
from collections import Counter
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, field, replace
from itertools import compress
from pathlib import Path

import numpy as np
import pandas as pd

from course_lib.data.grid import Grid, UnreadableTable, read_grid
from course_lib.data.table.values import plain, plain_numbers

MAX_MEGABYTES = 20
_CLOSING_ROWS = 20
_SUMMARY_WORDS = {"total", "totals", "grand total", "sum", "mean", "average"}


@dataclass
class Cells:
    """A table of text, in which a column that is plainly numbers may have been read already."""

    text: pd.DataFrame  # its index is named "line" for a file and "row" for a DataFrame
    decimal: str | None  # the decimal mark, if the format implies one
    proven: set[str] = field(default_factory=set)  # the decimal marks of the columns that were read
    marks_gaps: bool = False  # whether one of those has NA
    notes: list[str] = field(default_factory=list)


def find_column(name: str, columns: Iterable[str]) -> str:
    columns = list(columns)
    for column in columns:
        if plain(column) == plain(name):
            return column
    raise ValueError(f"There is no column {name!r}. The columns are {columns}.")


def cells_of_frame(frame: pd.DataFrame, as_text: Collection[str]) -> Cells:
    """The columns named in `as_text` stay text even if they hold numbers."""
    rows, columns = pd.RangeIndex(len(frame), name="row"), {}
    for name, (_, column) in zip(_names(frame.columns, plain), frame.items(), strict=True):
        is_number = column.dtype.kind in "iuf" and plain(name) not in map(plain, as_text)
        if is_number and not np.isinf(numbers := column.to_numpy(float, na_value=np.nan)).any():
            columns[name] = pd.Series(numbers, rows)
        else:
            cells = column.astype(object).where(column.notna(), "").tolist()
            columns[name] = _text("\0".join(str(cell).replace("\0", "") for cell in cells), rows)
    return Cells(pd.DataFrame(columns, rows), ".")


def cells_of_file(
    path: Path,
    response: str | None = None,
    as_text: Collection[str] = (),
    megabytes: int = MAX_MEGABYTES,
) -> Cells:
    """The header is the row that names the response, if one is given."""
    grid = read_grid(
        path, megabytes, lambda cell: bool(response) and plain(cell) == plain(response)
    )
    if not grid.header:
        raise UnreadableTable(f"{path.name} is empty.")
    names = _names(grid.header, plain if response else str)
    if response:
        find_column(response, names)
    grid, notes = _without_remarks(grid)
    lines, columns = pd.Index(np.array(grid.lines, int), name="line"), {}
    proven, marks_gaps = set[str](), False
    for name, joined in zip(names, grid.columns, strict=True):
        may_be_read = len(lines) and plain(name) not in map(plain, as_text)
        if may_be_read and (found := plain_numbers(joined)):
            columns[name] = pd.Series(found[0], lines)
            proven |= found[1]
            marks_gaps |= "NA" in joined and bool(np.isfinite(found[0]).any())
        else:
            columns[name] = _text(joined, lines)
    decimal = "." if grid.separator == "," else None
    return Cells(pd.DataFrame(columns, lines, copy=False), decimal, proven, marks_gaps, notes)


def _text(joined: str, rows: pd.Index) -> pd.Series:
    """Cells without spaces around them, and with one spelling for each accent."""
    cells = unicodedata.normalize("NFC", joined).split("\0") if len(rows) else []
    return pd.Series(np.fromiter(map(str.strip, cells), object, len(cells)), rows, object)


def _names(header: Iterable[object], key: Callable[[str], str]) -> list[str]:
    texts = (unicodedata.normalize("NFC", str(name)) for name in header)
    names = [" ".join(text.split()) or f"Unnamed: {j}" for j, text in enumerate(texts)]
    counts = Counter(map(key, names))
    if twice := [name for name in names if counts[key(name)] > 1]:
        raise ValueError(f"Two columns are named {twice[0]!r}. Give each its own name.")
    return names


def _without_remarks(grid: Grid) -> tuple[Grid, list[str]]:
    """Without lines of one cell, such as a source, and a closing total. A note tells of each."""
    for line, found in grid.short.items():
        if found > 1:
            raise UnreadableTable(
                f"Line {line} has {found} values, but the header has {len(grid.header)} names. "
                "Give it a value, or a blank, for each column."
            )
    ends = [column.rsplit("\0", _CLOSING_ROWS)[-_CLOSING_ROWS:] for column in grid.columns]
    closing = dict(zip(grid.lines[-_CLOSING_ROWS:], zip(*ends, strict=True), strict=False))
    remarks = {*grid.short, *_footer(closing)}
    summaries = _summaries(grid, {n: row for n, row in closing.items() if n not in remarks})
    if not (remarks or summaries):
        return grid, []
    first = dict(zip(grid.lines, grid.columns[0].split("\0"), strict=True)) if remarks else {}
    notes = [f"Line {n} is left out: it holds only {first[n][:40]!r}." for n in sorted(remarks)]
    notes += [f"Line {line} is left out: it is a total or an average." for line in summaries]
    kept = [line not in remarks and line not in summaries for line in grid.lines]
    count = kept.count(True)
    if all(kept[:count]):  # far quicker
        columns = [column.rsplit("\0", len(kept) - count)[0] for column in grid.columns]
    else:
        columns = ["\0".join(compress(column.split("\0"), kept)) for column in grid.columns]
    return replace(grid, columns=columns, lines=list(compress(grid.lines, kept))), notes


def _footer(closing: dict[int, tuple[str, ...]]) -> list[int]:
    """Lines of one cell that a spreadsheet has padded, which an empty row sets apart."""
    lines, footer = list(closing), []
    for at in reversed(range(1, len(lines))):
        row = closing[lines[at]]
        if len(row) == 1 or "".join(row[1:]).strip():
            break
        if lines[at] > lines[at - 1] + 1:
            footer = lines[at:]
    return footer


def _summaries(grid: Grid, closing: dict[int, tuple[str, ...]]) -> list[int]:
    """Closing rows that start with a word such as Total, unless it is a category of that column."""
    lines = []
    for line, row in reversed(closing.items()):
        at, word = next((at, plain(cell)) for at, cell in enumerate(row) if cell.strip())
        if word.rstrip(":") not in _SUMMARY_WORDS:
            break
        if list(map(str.strip, grid.columns[at].casefold().split("\0"))).count(word) > 1:
            break
        lines.append(line)
    return lines
