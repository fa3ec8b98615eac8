"""Altering data files, so that an answer which is worked out from them must change.

A file's text is altered, so that any way of reading it gets the same data. Only `random()` is
drawn on, since its stream is the same in every version of Python.
"""

import codecs
import csv
import io
import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from enum import StrEnum, auto
from pathlib import Path
from random import Random

SHARE = 0.2  # of the rows
MAX_HEADER_ROWS = 10
MAX_CODES = 12  # a column with no more distinct numbers than this is taken for categories
TABLE_SUFFIXES = (".csv", ".tsv", ".txt", ".dat", ".data", ".xlsx")
# With no byte-order mark, Latin-1 gives every byte back as it was.
_MARKS = {codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF8: "latin-1", b"": "latin-1"}
_NUMBER = re.compile(r" *-?(?=[.,]?\d)\d*(?:([.,])(\d*))?([eE][-+]?\d+)? *")
_IDENTIFIER = re.compile(r"(?i)(.*[\W_])?(id|index|key|code|year|no)|(?-i:.*I[dD])|")
Rows = list[list[str]]


class Change(StrEnum):
    """In the order in which they are tried. The first leaves each remaining row as it was."""

    DROP_ROWS = auto()
    COPY_ROWS = auto()
    SCALE_NUMBERS = auto()
    OTHER_DATA = auto()  # which the author supplies


IN_WORDS = {
    Change.DROP_ROWS: "the data with some rows left out",
    Change.COPY_ROWS: "the data with some rows replaced by copies of others",
    Change.SCALE_NUMBERS: "the data with its numbers rescaled",
    Change.OTHER_DATA: "other data of the same kind",
}


@dataclass(frozen=True)
class Alteration:
    change: str
    seed: int
    files: list[str]  # by name, wherever they lie
    texts: dict[str, str] = field(default_factory=dict)  # of other data, by the file's name

    def applied_to(self, path: Path) -> bytes:
        if path.name in self.texts:
            return self.texts[path.name].encode()
        return self._of_workbook(path) if path.suffix.lower() == ".xlsx" else self._of_text(path)

    def _of_text(self, path: Path) -> bytes:
        content = path.read_bytes()
        mark = next((it for it in _MARKS if content.startswith(it)), b"")
        text = content[len(mark) :].decode(_MARKS[mark])
        delimiter = max(",\t;|", key=lambda it: _commonest_count(it, text))
        rows = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter)
        altered = io.StringIO()
        csv.writer(altered, delimiter=delimiter).writerows(self._of_rows(list(rows)))
        return mark + altered.getvalue().encode(_MARKS[mark])

    def _of_workbook(self, path: Path) -> bytes:
        import openpyxl  # slow to import

        book, altered = openpyxl.load_workbook(path, data_only=True), io.BytesIO()
        for sheet in book.worksheets:
            texts = {value: str(value) for row in sheet.values for value in row} | {None: ""}
            values = {text: value for value, text in texts.items()}
            rows = self._of_rows([[texts[value] for value in row] for row in sheet.values])
            sheet.delete_rows(1, sheet.max_row)
            for row in rows:
                sheet.append([values[text] if text in values else float(text) for text in row])
        book.save(altered)
        return altered.getvalue()

    def _of_rows(self, rows: Rows) -> Rows:
        """The header stays as it is, and so does any title above it."""
        filled = [sum(map(bool, row[1:])) for row in rows[:MAX_HEADER_ROWS]]
        start = filled.index(max(filled)) + 1 if rows else 0
        head, body = rows[:start], [row for row in rows[start:] if any(row)]
        if len(body) < 2:
            return rows
        return head + _CHANGES[Change(self.change)](head[-1], body, Random(self.seed))


def _commonest_count(delimiter: str, text: str) -> int:
    """How many lines hold it equally often, as all do a delimiter and few a decimal comma."""
    lines = re.sub(r'"[^"]*"', "", text[:20_000]).splitlines()[:30]
    return max(Counter(filter(None, (it.count(delimiter) for it in lines))).values(), default=0)


def _some_rows(count: int, rng: Random) -> list[int]:
    draws = [rng.random() for _ in range(count)]
    chosen = max(1, round(count * SHARE * (0.75 + rng.random() / 2)))
    return sorted(range(count), key=draws.__getitem__)[:chosen]


def _drop_rows(header: list[str], rows: Rows, rng: Random) -> Rows:
    dropped = set(_some_rows(len(rows), rng))
    return [row for at, row in enumerate(rows) if at not in dropped]


def _copy_rows(header: list[str], rows: Rows, rng: Random) -> Rows:
    """Each row keeps its identifiers, so that it can still be looked up and merged."""
    kept = [at for at, name in enumerate(header) if _identifies(name, _column(rows, at))]
    altered = list(rows)
    for at in _some_rows(len(rows), rng):
        altered[at] = list(rows[int(rng.random() * len(rows))])
        for column in kept if len(header) > 1 else ():
            altered[at][column : column + 1] = rows[at][column : column + 1]
    return altered


def _scale_numbers(header: list[str], rows: Rows, rng: Random) -> Rows:
    for at, name in enumerate(header):
        column, factor = _column(rows, at), 1.05 + rng.random() / 4
        numbers = set(filter(_NUMBER.fullmatch, column))
        if len(numbers) <= min(MAX_CODES, len(rows) // 2) or _IDENTIFIER.fullmatch(name):
            continue
        # A negative whole number may be a code for a missing value.
        scaled = {it: _scaled(it, factor) for it in numbers if not _is_code(it)}
        for row in rows:
            if at < len(row):
                row[at] = scaled.get(row[at], row[at])
    return rows


def _scaled(number: str, factor: float) -> str:
    """Written as it was, with as many decimals and the same mark."""
    mark, decimals, exponent = _NUMBER.findall(number)[0]
    form = f".{len(decimals)}{'e' if exponent else 'f'}"
    return format(float(number.replace(",", ".")) * factor, form).replace(".", mark or ".")


def _is_code(number: str) -> bool:
    return bool(re.fullmatch(r" *(-1|-9+|9{3,})(\.0*)? *", number))


def _column(rows: Rows, at: int) -> list[str]:
    return [row[at] for row in rows if at < len(row)]


def _identifies(name: str, column: list[str]) -> bool:
    is_text = not any(_NUMBER.fullmatch(cell) for cell in column[:20])
    return len(set(column)) == len(column) and (is_text or bool(_IDENTIFIER.fullmatch(name)))


_CHANGES: dict[Change, Callable[[list[str], Rows, Random], Rows]] = {
    Change.DROP_ROWS: _drop_rows,
    Change.COPY_ROWS: _copy_rows,
    Change.SCALE_NUMBERS: _scale_numbers,
}
