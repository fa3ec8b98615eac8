"""Altering data files, so that an answer which is worked out from them must change.

A file's text is altered, so that any way of reading it gets the same data. Only `random()` is
drawn on, since its stream is the same in every version of Python.
"""

import csv
import io
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from enum import StrEnum, auto
from pathlib import Path
from random import Random

SHARE = 0.2  # of the rows
MAX_HEADER_ROWS = 10
MAX_CODES = 12  # a column with no more distinct numbers than this is taken for categories
TEXT_TABLES = (".csv", ".tsv", ".txt", ".dat", ".data")
_NUMBER = re.compile(r" *-?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)? *")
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
        text = path.read_bytes().decode("latin-1")  # so that every byte comes back as it was
        delimiter = max(",;\t|", key=text[:5000].count)
        rows = [
            row for row in csv.reader(io.StringIO(text, newline=""), delimiter=delimiter) if row
        ]
        width = max(map(len, rows[:MAX_HEADER_ROWS]), default=0)
        full = (
            at for at, row in enumerate(rows[:MAX_HEADER_ROWS]) if all(row[1:]) and row[width - 1 :]
        )
        start = next(full, 0) + 1
        head, body = rows[:start], rows[start:]
        if len(body) > 1:
            body = _CHANGES[Change(self.change)](head[-1], body, Random(self.seed))
        altered = io.StringIO()
        csv.writer(altered, delimiter=delimiter, lineterminator="\n").writerows(head + body)
        return _with_mark_first(altered.getvalue()).encode("latin-1")


def _with_mark_first(text: str) -> str:
    """A byte-order mark before a quoted name was read as a part of that name."""
    return re.sub('^"(\xef\xbb\xbf)""([^"]*)"""', r'\1"\2"', text)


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
        form = ".0f" if all(it.strip(" -").isdigit() for it in numbers) else ".8g"
        # A negative whole number may be a code for a missing value.
        scaled = {it: format(float(it) * factor, form) for it in numbers if not _is_code(it)}
        for row in rows:
            row[at : at + 1] = [scaled.get(cell, cell) for cell in row[at : at + 1]]
    return rows


def _is_code(number: str) -> bool:
    return bool(re.fullmatch(r" *(-1|-9+|9{3,})(\.0*)? *", number))


def _column(rows: Rows, at: int) -> list[str]:
    return [row[at] for row in rows if at < len(row)]


def _identifies(name: str, column: list[str]) -> bool:
    is_text = not any(_NUMBER.fullmatch(cell.replace(",", ".")) for cell in column[:20])
    return len(set(column)) == len(column) and (is_text or bool(_IDENTIFIER.fullmatch(name)))


_CHANGES: dict[Change, Callable[[list[str], Rows, Random], Rows]] = {
    Change.DROP_ROWS: _drop_rows,
    Change.COPY_ROWS: _copy_rows,
    Change.SCALE_NUMBERS: _scale_numbers,
}
