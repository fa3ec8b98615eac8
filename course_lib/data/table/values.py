"""From a column of text to numbers or categories."""

import re

import numpy as np
import pandas as pd

from course_lib.data.table.cells import plain

_MISSING = {"", "na", "n/a", "n.a.", "nan", "null", "missing", "?", ".", "-", "--", "–", "—"}
_MISSING |= {"#n/a", "#div/0!", "#value!", "#num!", "#ref!"}
_UNIT = re.compile(r"\s*([$€£¥%])\s*")
_THOUSANDS = {".": r"[,'’\s]", ",": r"[.'’\s]"}
_NUMBER = {
    mark: re.compile(
        rf"[-+]?(?=[{mark}]?\d)(\d*|[1-9]\d{{0,2}}({thousands}\d{{3}})+)([{mark}]\d*)?([eE][-+]?\d+)?"
    )
    for mark, thousands in _THOUSANDS.items()
}


def without_missing(column: pd.Series) -> pd.Series:
    return column[~column.map(plain).isin(_MISSING)]


def readings(column: pd.Series) -> pd.DataFrame:
    """Each cell as a number under each decimal mark, or NaN. The usual $ or % sign is dropped."""
    units = column.map(lambda cell: "".join(_UNIT.findall(cell)))
    bare = column.map(lambda cell: _UNIT.sub("", cell)).where(units == units.mode().max(), "")
    return pd.DataFrame({mark: bare.map(lambda c, m=mark: _number(c, m)) for mark in _NUMBER})


def _number(cell: str, mark: str) -> float:
    cell = cell.replace("−", "-")
    if not _NUMBER[mark].fullmatch(cell):
        return np.nan
    number = float(re.sub(_THOUSANDS[mark], "", cell).replace(mark, "."))
    return number if np.isfinite(number) else np.nan


def is_mostly_numbers(read: pd.DataFrame) -> bool:
    return bool(read.notna().any(axis=1).mean() > 0.5)


def marks_shown(read: pd.DataFrame) -> set[str]:
    """The decimal mark that a column proves, as 3,5 does and 3,500 does not."""
    works = {mark for mark in _NUMBER if read[mark].notna().all()}
    return works if len(works) == 1 else set()


def numbers(column: pd.Series, read: pd.DataFrame, decimal: str | None) -> pd.Series:
    """The column's numbers. `decimal` settles those that can be read in two ways."""
    mark = max(_NUMBER, key=lambda mark: (read[mark].count(), mark == decimal))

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
            'thousands. Say which is the decimal mark: decimal="." or decimal=",".'
        )
    return read[mark]


def one_spelling(column: pd.Series) -> pd.Series:
    """Categories that differ only in case or spacing all take their most common spelling."""
    usual = {plain(cell): cell for cell in reversed(column.value_counts().index)}
    return column.map(lambda cell: usual[plain(cell)])
