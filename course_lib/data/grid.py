"""The one reader of tables: from a CSV or Excel file to a header and rows of text.

It needs no pandas, so that commands which only read a roster start quickly.
"""

import codecs
import csv
import io
import json
import re
import sys
import warnings
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, time
from itertools import dropwhile, islice
from pathlib import Path
from zipfile import BadZipFile, ZipFile

from course_lib.batch import in_batch
from course_lib.errors import WorkbookError

_SEPARATORS = ",;\t|"
_SAMPLE_ROWS, _SAMPLE_CHARACTERS = 60, 200_000  # in which the header is sought
_UNPACKED_TIMES = 10  # a workbook's XML against the same table as CSV
_CELLS_AT_ONCE = 2000  # few enough to stay in the processor's cache
_NUMBER = re.compile(r"[-+]?[\d.,]*\d[\d.,]*")
_WINDOWS_1252 = "workbook-windows-1252"  # what Excel saves as plain "CSV" in the West
_TAKEN_FOR_WINDOWS_1252 = (
    'is not UTF-8, so it was read as Windows-1252. If letters look wrong, save it as "CSV UTF-8".'
)
_remarked: set[int] = set()  # the files of which that has been said

Line = tuple[int, list[str]]
IsHeading = Callable[[str], bool]


class UnreadableTable(WorkbookError, ValueError):
    """A file that is not a table, or that could be read in two ways."""


@dataclass(frozen=True)
class Grid:
    """A table without its titles, empty rows and repeated headers. Cells are as written."""

    header: list[str]
    header_line: int
    separator: str  # a comma for an Excel workbook, whose numbers are given with a decimal point
    columns: list[str]  # each one's cells, joined by NUL: millions of small strings would be slow
    lines: list[int]  # where each row starts
    short: dict[int, int]  # by line: how many cells it had before it was padded

    def rows(self) -> Iterator[Line]:
        rows = zip(*(column.split("\0") for column in self.columns), strict=True)
        return zip(self.lines, map(list, rows), strict=False)


def read_grid(path: Path, megabytes: int, is_heading: IsHeading = lambda _: False) -> Grid:
    """Read a table as a program wrote it or as a spreadsheet saved it.

    Parameters
    ----------
    path : Path
        An .xlsx workbook, or text in UTF-8, UTF-16 or Windows-1252 with commas, semicolons, tabs
        or bars between its cells.
    megabytes : int
        The size beyond which the file is refused.
    is_heading : callable, optional
        Recognizes headings that are expected. The header is the row with most of them, and
        otherwise the first row that is as wide as the table.

    Returns
    -------
    Grid
        With an empty header if the file is empty.
    """
    if not path.is_file():
        raise UnreadableTable(f"There is no file {path}.")
    if path.stat().st_size > megabytes * 1_000_000:
        raise UnreadableTable(f"{path.name} is larger than {megabytes} MB, the limit for a table.")
    content = path.read_bytes()
    if content.startswith(b"PK\x03\x04"):
        sheets = _sheets(path, megabytes)
        found = [_find_header(rows, is_heading) for rows in sheets]
        # Of sheets with the expected headings, the longest: another may hold notes or a summary.
        best = max(range(len(sheets)), key=lambda at: (found[at][0][0], len(sheets[at])))
        return _grid(path, sheets[best], found[best][1], ",")
    text = _decoded(path, content)
    headers = {
        separator: _find_header(_sample(text, separator), is_heading) for separator in _SEPARATORS
    }
    separator = max(headers, key=lambda separator: headers[separator][0])
    return _grid(path, _split(path, text, separator), headers[separator][1], separator)


def _decoded(path: Path, content: bytes) -> str:
    try:
        text = content.decode(encoding := json.detect_encoding(content), _WINDOWS_1252)
    except UnicodeError as error:
        raise _not_a_table(path) from error
    if "\0" in text:
        raise _not_a_table(path)
    is_assumed = encoding.startswith("utf-8") and text.encode(encoding) != content
    if is_assumed and not in_batch() and hash(content) not in _remarked:
        _remarked.add(hash(content))
        print(f"{path.name} {_TAKEN_FOR_WINDOWS_1252}", file=sys.stderr)
    return text


def _rest_as_windows_1252(error: UnicodeError) -> tuple[str, int]:
    if not (isinstance(error, UnicodeDecodeError) and error.encoding == "utf-8"):
        raise error
    return error.object[error.start :].decode("cp1252"), len(error.object)


codecs.register_error(_WINDOWS_1252, _rest_as_windows_1252)


def _not_a_table(path: Path) -> UnreadableTable:
    return UnreadableTable(
        f'{path.name} cannot be read as a table. Save it as "CSV UTF-8" or as an .xlsx workbook.'
    )


def _sheets(path: Path, megabytes: int) -> list[list[Line]]:
    from openpyxl import load_workbook

    try:
        with path.open("rb") as file, warnings.catch_warnings():
            warnings.simplefilter("ignore")  # about styles and validation, which are not read
            unpacked = sum(entry.file_size for entry in ZipFile(file).infolist())
            if unpacked > _UNPACKED_TIMES * megabytes * 1_000_000:
                raise UnreadableTable(f"{path.name} holds more than {megabytes} MB of cells.")
            sheets = []
            for sheet in load_workbook(file, read_only=True, data_only=True).worksheets:
                sheet.reset_dimensions()  # some programs state them wrongly
                rows = enumerate(([*map(_shown, row)] for row in sheet.iter_rows()), 1)
                filled = [(line, row) for line, row in rows if any(row)]
                width = max((_width(row) for _, row in filled), default=0)
                sheets.append([(line, (row + [""] * width)[:width]) for line, row in filled])
            return sheets or [[]]
    except UnreadableTable:
        raise
    except (BadZipFile, KeyError, OSError, SyntaxError, ValueError) as error:
        raise _not_a_table(path) from error


def _shown(cell: object) -> str:
    value, form = getattr(cell, "value", None), str(getattr(cell, "number_format", "")).lower()
    if isinstance(value, datetime) and value.time() == time() and "h" not in form:
        return value.date().isoformat()  # a day, and not the midnight that starts it
    if isinstance(value, int | float) and "%" in form:
        return f"{100 * value:.15g}%"
    return "" if value is None else str(value)


def _split(path: Path, text: str, separator: str) -> Iterator[Line]:
    reader = csv.reader(
        io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True, strict=True
    )
    line = 1
    try:
        for row in reader:
            yield line, row
            line = reader.line_num + 1
    except csv.Error as error:
        raise UnreadableTable(
            f"{path.name}, line {line} has a stray or unclosed quote. Look for a quotation mark "
            f"without its partner ({error})."
        ) from None


def _sample(text: str, separator: str) -> Iterator[Line]:
    start = io.StringIO(text[:_SAMPLE_CHARACTERS], newline="")
    reader, line = csv.reader(start, delimiter=separator, skipinitialspace=True), 1
    with suppress(csv.Error):  # told with its line, if this separator turns out to be the one
        for row in reader:
            yield line, row
            line = reader.line_num + 1


def _width(row: list[str]) -> int:
    return max((at + 1 for at, cell in enumerate(row) if cell.strip()), default=0)


def _find_header(lines: Iterable[Line], is_heading: IsHeading) -> tuple[tuple[int, ...], Line]:
    """The header, after a score for how much like a table the rows look."""
    rows = list(islice(((line, row) for line, row in lines if _width(row)), _SAMPLE_ROWS))
    if not rows:
        return (0, 0, 0, 0), (0, [])
    known = [sum(map(is_heading, row)) for _, row in rows]
    widths = [_width(row) for _, row in rows]
    if any(known):
        at = max(range(len(rows)), key=lambda at: (known[at], widths[at]))
    else:
        usual = Counter(reversed(widths)).most_common(1)[0][0]
        at = next(at for at, width in enumerate(widths) if width >= usual)
        at -= _is_data(rows, at)
    (line, header), width = rows[at], widths[at]
    fitting = sum(len(row) == len(header) for _, row in rows[at:]) if width > 1 else 0
    overflowing = sum(found > width for found in widths[at:])
    return (known[at], 0 if any(known) else fitting, width, -overflowing), (line, header[:width])


def _is_data(rows: list[Line], at: int) -> bool:
    """Whether the first full row is data, under a header that lacks a name, and not a header."""
    if at == 0 or rows[at - 1][0] + 1 < rows[at][0]:
        return False
    own, *below = (
        [bool(_NUMBER.fullmatch(c.strip())) for c in row] for _, row in rows[at : at + 2]
    )
    is_like_next = any(own) and own in below and _width(rows[at - 1][1]) > 1
    return all(own) or is_like_next


def _grid(path: Path, lines: Iterable[Line], found: Line, separator: str) -> Grid:
    header_line, header = found
    width, cells, kept, short = len(header), list[str](), [], {}
    chunks: list[list[str]] = [[] for _ in header]

    def store() -> None:
        for at, chunk in enumerate(chunks if cells else []):
            chunk.append("\0".join(cells[at::width]))
        cells.clear()

    for line, row in dropwhile(lambda found: found[0] <= header_line, lines):
        if len(row) != width or not row[0].strip():
            if not "".join(row).strip():
                continue
            if "".join(row[width:]).strip():
                raise UnreadableTable(
                    f"{path.name}, line {line} has more cells than the header has names. Give each "
                    f"column a name, and put quotes around a cell that holds {separator!r}."
                )
            if len(row) < width:
                short[line] = len(row)
            row = (row + [""] * width)[:width]
        if row != header:
            cells += row
            kept.append(line)
            if len(cells) > _CELLS_AT_ONCE:
                store()
    store()
    return Grid(header, header_line, separator, list(map("\0".join, chunks)), kept, short)
