"""From a CSV file or a DataFrame to a table of text, with a label for each row."""

import csv
import io
from collections import Counter
from collections.abc import Iterable
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

MAX_MEGABYTES = 20
_SEPARATORS = ",;\t|"
_MAX_TITLE_LINES = 30
_SUMMARY_WORDS = {"total", "totals", "grand total", "sum", "mean", "average"}


class Cells(NamedTuple):
    text: pd.DataFrame  # its index is named "line" for a file and "row" for a DataFrame
    decimal: str | None  # the decimal mark, if the format implies one
    notes: list[str]


def plain(text: object) -> str:
    """Text as it is compared: without regard to letter case or extra spaces."""
    return " ".join(str(text).split()).casefold()


def find_column(name: str, columns: Iterable[str]) -> str:
    columns = list(columns)
    for column in columns:
        if plain(column) == plain(name):
            return column
    raise ValueError(f"There is no column {name!r}. The columns are {columns}.")


def cells_of_frame(frame: pd.DataFrame) -> Cells:
    text = frame.astype(object).where(frame.notna(), "").map(lambda cell: str(cell).strip())
    text.columns = pd.Index(_names(frame.columns))
    return Cells(text.reset_index(drop=True).rename_axis("row"), ".", [])


def cells_of_file(path: Path, response: str) -> Cells:
    """The header is the row that names the response. That also shows what the separator is."""
    content = _content(path)
    separator, header = _find_header(content, response)
    reader = _reader(content, separator, strict=True)
    width = max(j + 1 for j, name in enumerate(header) if name)
    rows: dict[int, list[str]] = {}
    notes, started, end = [], False, 0
    try:
        for found in reader:
            line, end, row = end + 1, reader.line_num, [cell.strip() for cell in found]
            if row == header or not started or not any(row):
                started = started or row == header
            elif len(row) == 1:
                notes.append(f"Line {line} is left out: it holds only {row[0][:40]!r}.")
            elif len(row) < width or any(row[width:]):
                raise ValueError(
                    f"Line {line} has {len(row)} values, but the header has {width} names. Give "
                    f"each column a name, and put quotes around any value that holds {separator!r}."
                )
            else:
                rows[line] = row[:width]
    except csv.Error as error:
        raise ValueError(f"Line {end + 1} has a stray or unclosed quote ({error}).") from None
    text = pd.DataFrame(
        list(rows.values()), pd.Index(rows, name="line"), _names(header[:width]), dtype=object
    )
    summaries = _summary_lines(text)
    notes += [f"Line {line} is left out: it is a total or an average." for line in summaries]
    return Cells(text.drop(index=summaries), "." if separator == "," else None, notes)


def _content(path: Path) -> str:
    if not path.is_file():
        raise FileNotFoundError(
            f"There is no file '{path}'. Put it in the same folder as this notebook, and check "
            "the spelling of its name."
        )
    if path.stat().st_size > MAX_MEGABYTES * 1e6:
        raise ValueError(
            f"{path.name} is larger than {MAX_MEGABYTES} MB. Pass a sample of its rows instead, "
            "such as pd.read_csv(file).sample(5000, random_state=0)."
        )
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise ValueError(
            f'{path.name} is not UTF-8 text. In your spreadsheet, save it as "CSV UTF-8".'
        ) from None


def _reader(content: str, separator: str, *, strict: bool = False) -> Any:
    return csv.reader(
        io.StringIO(content), delimiter=separator, skipinitialspace=True, strict=strict
    )


def _find_header(content: str, response: str) -> tuple[str, list[str]]:
    candidates = [
        (separator, [cell.strip() for cell in row])
        for separator in _SEPARATORS
        for row in islice(_reader(content[:100_000], separator), _MAX_TITLE_LINES)
        if any(cell.strip() for cell in row)
    ]
    if not candidates:
        raise ValueError("The file is empty.")
    separator, header = max(
        candidates,
        key=lambda found: (plain(response) in map(plain, found[1]), sum(map(bool, found[1]))),
    )
    find_column(response, header)
    return separator, header


def _names(header: Iterable[object]) -> list[str]:
    names = [" ".join(str(name).split()) or f"Unnamed: {j}" for j, name in enumerate(header)]
    counts = Counter(map(plain, names))
    if twice := [name for name in names if counts[plain(name)] > 1]:
        raise ValueError(f"Two columns are named {twice[0]!r}. Give each its own name.")
    return names


def _summary_lines(text: pd.DataFrame) -> list[int]:
    """Closing rows that start with a word such as Total, unless it is a category of that column."""
    lines = []
    for line in reversed(text.index):
        row = text.loc[line]
        column = (row != "").idxmax()
        if plain(row[column]).rstrip(":") not in _SUMMARY_WORDS:
            break
        if (text[column].map(plain) == plain(row[column])).sum() > 1:
            break
        lines.append(line)
    return lines
