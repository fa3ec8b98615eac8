"""From a column of text to numbers or categories.

A column is searched as one string, its cells joined by NUL, since a call for each cell is slow.
"""

import csv
import io
import re
import unicodedata
from collections.abc import Collection, Iterable
from itertools import product

import numpy as np
import pandas as pd


def plain(text: object) -> str:
    """Text as it is compared: without regard to letter case, extra spaces or Unicode's form."""
    return " ".join(unicodedata.normalize("NFC", str(text)).split()).casefold()


def _in_any_case(words: Iterable[str]) -> frozenset[str]:
    letters = ([{letter, letter.upper()} for letter in word] for word in words)
    return frozenset("".join(spelling) for word in letters for spelling in product(*word))


# What programs write for a gap, and what people also type.
WRITTEN_GAPS = _in_any_case(
    ["", "na", "n/a", "nan", "null", "#n/a", "#div/0!", "#value!", "#num!", "#ref!"]
)
GAPS = WRITTEN_GAPS | _in_any_case(["n.a.", "missing", "?", ".", "-", "--", "–", "—"])

_UNITS = "$€£¥%"
_SPACERS = "'’ \u00a0\u202f\u2009"
_THOUSANDS = {".": "," + _SPACERS, ",": "." + _SPACERS}
_NUMBER_OR_NOTHING = {
    mark: re.compile(
        rf"(?:([-+]?(?=[{mark}]?[0-9])(?:[0-9]*|[1-9][0-9]{{0,2}}(?:[{thousands}][0-9]{{3}})+)"
        rf"(?:[{mark}][0-9]*)?(?:[eE][-+]?[0-9]+)?)|[^\0]*)\0"
    )
    for mark, thousands in _THOUSANDS.items()
}
_NO_NUMBER_STARTS_SO = re.compile(r"\0(?=[A-Za-z])")
_FIRST_FEW = 1000  # characters


def without_missing(column: pd.Series, gaps: frozenset[str] = GAPS) -> pd.Series:
    if column.dtype.kind in "iuf":
        return column.dropna()
    found = gaps.intersection(column.to_numpy())
    return column[~column.isin(found)] if found else column


def marks_gaps_with_na(text: pd.DataFrame, numeric: Iterable[str]) -> bool:
    return any("NA" in text[name].tolist() for name in numeric)


def is_na_a_category(levels: Collection[str], marks_gaps: bool) -> bool:
    """Whether NA, among the other `levels` of a column, is one too, such as North America.

    `marks_gaps` says that the table writes NA where a number is missing.
    """
    are_codes = all(re.fullmatch(r"[A-Z]{2,5}", level) for level in levels)
    is_yes_or_no = bool({"YES", "NO", "TRUE", "FALSE"}.intersection(map(str.upper, levels)))
    return bool(levels) and not is_yes_or_no and (are_codes or not marks_gaps)


def as_written_in_python(cells: list[str], mark: str) -> list[str]:
    """Each number with a decimal point and nothing else, and "nan" for what is not a number.

    A $ or % sign is dropped if most cells have it.
    """
    joined = "\0".join(cells)
    sign = max(_UNITS, key=joined.count)
    if 2 * joined.count(sign) >= max(len(cells), 1):
        joined = "\0".join(c.replace(sign, "", 1).strip() if sign in c else "" for c in cells)
    found = _NUMBER_OR_NOTHING[mark].findall(joined.replace("−", "-") + "\0")
    joined = "\0".join([number or "nan" for number in found])
    for spacer in _THOUSANDS[mark]:
        joined = joined.replace(spacer, "")
    return joined.replace(mark, ".").split("\0")


def plain_numbers(joined: str) -> tuple[np.ndarray, set[str]] | None:
    """The usual column at a glance: its numbers, NaN in its gaps, and the decimal mark it proves.

    None if it takes `readings` to tell, as with text, units or thousands.
    """
    marks = {mark for mark in _THOUSANDS if mark in joined}
    first = [cell.strip() for cell in joined[:_FIRST_FEW].split("\0")[:-1]]
    has_words = any(cell[:1].isalpha() for cell in set(first) - GAPS)
    if has_words or len(marks) > 1 or "\n" in joined or "\r" in joined:
        return None
    for mark in marks:
        start = joined.rfind("\0", 0, joined.index(mark)) + 1
        marked = {cell.strip() for cell in joined[start : start + _FIRST_FEW].split("\0")[:-1]}
        (other,) = _THOUSANDS.keys() - marks
        if "nan" not in as_written_in_python(list(marked - GAPS) or ["0"], other):
            return None
    lines = joined.encode(errors="replace").replace(b",", b".").replace(b"\0", b"\n")
    numbers = pd.read_csv(
        io.BytesIO(b"column\n" + lines + b"\n"),
        quoting=csv.QUOTE_NONE,
        skip_blank_lines=False,
        keep_default_na=False,
        na_values=list(GAPS),
        low_memory=False,
    )["column"].to_numpy()
    is_plain = numbers.dtype.kind in "iuf" and not np.isinf(numbers).any()
    return (numbers, marks) if is_plain else None


def readings(column: pd.Series) -> pd.DataFrame:
    """Each cell of text as a number under each decimal mark, or NaN."""
    cells = column.tolist()
    joined = "\0".join(cells)
    if 2 * len(_NO_NUMBER_STARTS_SO.findall(f"\0{joined}")) >= len(cells):
        return pd.DataFrame(np.nan, column.index, list(_THOUSANDS))  # words: no need to look closer
    read = {mark: _floats(as_written_in_python(cells, mark)) for mark in _THOUSANDS}
    return pd.DataFrame(read, column.index)


def _floats(cells: list[str]) -> np.ndarray:
    numbers = np.fromiter(map(float, cells), float, len(cells))
    return np.where(np.isfinite(numbers), numbers, np.nan)


def share_of_numbers(read: pd.DataFrame) -> float:
    return float(np.isfinite(read.to_numpy()).any(axis=1).mean())


def marks_shown(read: pd.DataFrame) -> set[str]:
    """The decimal mark that a column proves, as 3,5 does and 3,500 does not."""
    works = {mark for mark in _THOUSANDS if read[mark].notna().all()}
    return works if len(works) == 1 else set()


def decimal_of_table(
    reads: Iterable[pd.DataFrame], proven: set[str], usual: str | None
) -> str | None:
    """The mark that its columns prove if they agree, and `usual` if none proves one."""
    shown = proven | {mark for read in reads for mark in marks_shown(read)}
    return None if len(shown) > 1 else next(iter(shown), usual)


def decimal_of_column(
    column: pd.Series, read: pd.DataFrame, decimal: str | None, remedy: str
) -> str:
    """The mark under which every cell is a number. `decimal` settles it if both will do."""
    mark = max(_THOUSANDS, key=lambda mark: (read[mark].count(), mark == decimal))

    def first(cells: pd.Series) -> str:
        label = cells.idxmax()
        return f"{column.name!r} has {column[label]!r} in {column.index.name} {label}"

    if read[mark].isna().any():
        raise ValueError(
            f"Column {first(read[mark].isna())}, which is not a number written like the others. "
            "Correct it or leave it blank. If the column holds codes, list it among the categories."
        )
    if decimal is None and not marks_shown(read) and (read["."] != read[","]).any():
        raise ValueError(
            f"Column {first(read['.'] != read[','])}, where the mark could be for decimals or for "
            f"thousands. {remedy}"
        )
    return mark


def one_spelling(column: pd.Series) -> pd.Series:
    """Categories that differ only in case or spacing all take their most common spelling."""
    spellings = column.value_counts().index.tolist()
    keys = [plain(cell) for cell in spellings]
    usual = dict(zip(reversed(keys), reversed(spellings), strict=True))
    if len(usual) == len(spellings):
        return column
    return column.map({cell: usual[key] for cell, key in zip(spellings, keys, strict=True)})
