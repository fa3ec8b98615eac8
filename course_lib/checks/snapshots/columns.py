"""One column of a table, an array or a list, and how it differs from the right one."""

import re
import zlib
from collections import Counter
from dataclasses import dataclass, field, replace
from functools import cached_property
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from course_lib.checks.snapshots.snapshot import (
    Rules,
    code,
    counted,
    listed,
    margin_of,
    numbers_agree,
    rounding_fault,
    wrong_form,
    wrong_value,
)
from course_lib.checks.verdicts import Verdict

MAX_LEVELS = 40
MAX_CHARACTERS = 120
_DATE = re.compile(r"\d{4}-\d\d-\d\dT")
_INTERCEPTS = ("const", "intercept", "(intercept)")


@dataclass(frozen=True)
class Column:
    """Of a large table, `values` is a sample, and the other fields speak for all its rows."""

    name: str
    values: list[Any]  # numbers or text, with None for a missing one
    is_label: bool = False  # it is an index, or a dictionary's keys
    is_text: bool = False
    missing: int = 0
    extent: list[Any] = field(default_factory=list)  # the least and greatest, or a few levels
    trend: int = 0  # 1 if it rises from row to row, and -1 if it falls
    sums: list[float] = field(default_factory=list)  # of a large one: size, mean, mean by position

    @property
    def words(self) -> str:
        if not self.is_text:
            return "numbers"
        first = next((value for value in self.values if value is not None), "")
        return "dates" if _DATE.match(first) else "text"

    def difference(self, found: "Column", name: str, rules: Rules) -> Verdict | None:
        """Say how its values differ, in whatever order they stand."""
        if found.missing != self.missing:
            has, wanted = counted(found.missing, "missing value"), self.missing or "none"
            return wrong_value(f"{name} has {has}. It should have {wanted}.")
        if found.words != self.words:
            return wrong_form(f"{name} holds {found.words}. It should hold {self.words}.")
        right, given = self._sorted(), found._sorted()
        if len(right) != len(given):  # the samples have other gaps
            return wrong_value(f"{name} has wrong values.")
        if self.is_text and (odd := [it for it in dict.fromkeys(given) if self.rules_out(it)]):
            return wrong_value(f"{name} should not hold {listed(odd)}.")
        if self._agree(right, given, rules):
            if self._has_sum_of(found, 1, rules):
                return None
        elif not self.is_text and (fault := rounding_fault(right, given, name, rules)):
            return fault
        return wrong_value(f"{name} {self._how_wrong(found, rules)}.")

    def agrees_row_by_row(self, found: "Column", rules: Rules) -> bool:
        """A quick test, which most right answers pass."""
        if self.is_text != found.is_text or len(self.values) != len(found.values):
            return False
        if not self.is_text:
            right, given = np.array(self.values, float), np.array(found.values, float)
            is_missing = np.isnan(right) & np.isnan(given)
            if not (is_missing | (np.abs(right - given) <= margin_of(right, rules))).all():
                return False
        elif self.values != found.values:
            return False
        return self.missing == found.missing and self._has_sum_of(found, 1, rules)

    def rules_out(self, value: Any) -> bool:
        """Whether no row of this column, sampled or not, has this value."""
        if value is None:
            return not self.missing
        if not self.extent or isinstance(value, str) != self.is_text:
            return False
        if self.is_text:
            return value not in self.extent
        low, high = self._bounds
        return not low <= value <= high

    @cached_property
    def _bounds(self) -> tuple[float, float]:
        low, high = self.extent
        return float(low - margin_of(low, Rules())), float(high + margin_of(high, Rules()))

    def has_order_of(self, found: "Column", rules: Rules) -> bool:
        if self.sums:
            return self._has_sum_of(found, 2, rules)
        if self.agrees_row_by_row(found, rules):
            return True
        mine, theirs = self.ranks_beside(found, rules)
        return mine == theirs

    def ranks_beside(self, found: "Column", rules: Rules) -> tuple[list[int], list[int]]:
        """Number the values of two columns that agree, so that equal values get equal numbers."""
        right, given = self._sorted(), found._sorted()
        is_new = self._gaps(right, rules) & self._gaps(given, rules)
        ranks = np.cumsum([0, *is_new])[: len(right)].tolist()
        mine, theirs = (dict(zip(it, ranks, strict=True)) for it in (right, given))
        return [mine.get(it, -1) for it in self.values], [theirs.get(it, -1) for it in found.values]

    def _gaps(self, ordered: list[Any], rules: Rules) -> NDArray[np.bool_]:
        """Between which neighbors these values differ."""
        values = np.array(ordered, object if self.is_text else float)
        if self.is_text:
            return np.array(values[:-1] != values[1:], bool)
        return np.diff(values) > margin_of(values[:-1], rules)

    def _sorted(self) -> list[Any]:
        return sorted(value for value in self.values if value is not None)

    def _agree(self, right: list[Any], given: list[Any], rules: Rules) -> bool:
        if right == given or self.is_text:
            return right == given
        noise = 1e-11 * max(map(abs, self.extent), default=0)  # what is left of an exact zero
        given = [a if abs(a - b) <= noise else b for a, b in zip(right, given, strict=True)]
        return numbers_agree(right, given, rules)

    def _has_sum_of(self, found: "Column", which: int, rules: Rules) -> bool:
        if not self.sums:
            return True
        margin = 1e-10 if self.is_text else rules.tolerance / 10 * self.sums[0]
        margin += 0 if self.is_text else rules.within or 0
        return bool(abs(self.sums[which] - found.sums[which]) <= margin)

    def _how_wrong(self, found: "Column", rules: Rules) -> str:
        if self.sums:
            return "has wrong values"
        shared = Counter(map(shown, self.values)) & Counter(map(shown, found.values))
        wrong = len(found.values) - shared.total()
        if wrong == 0 or rules.within is not None:
            return "has wrong values"
        if wrong == len(found.values):
            return "has wrong values throughout" if wrong > 1 else "has a wrong value"
        return f"has {counted(wrong, 'wrong value')} among its {len(found.values):,}"


def shown(value: Any) -> Any:
    """A value without the digits that depend on how it was worked out."""
    return f"{value + 0:.5g}" if isinstance(value, float) and not value.is_integer() else value


def term(label: str) -> str:
    """A coefficient's label, spelled alike whichever library made it."""
    if label.casefold() in _INTERCEPTS:
        return "Intercept"
    return re.sub(r"(?:C\((\w+)[^\[]*\)|(\w+))\[T\.([^\]]+)\]", r"\1\2_\3", label)


def as_text(value: Any) -> str:
    text = value.isoformat() if hasattr(value, "isoformat") else str(value)
    if isinstance(value, Real) and not isinstance(value, bool):
        text = f"{float(value):.9g}"
    if len(text) > MAX_CHARACTERS:
        return f"{text[:MAX_CHARACTERS]}… {zlib.crc32(text.encode(errors='replace')):x}"
    return text


class ColumnReader:
    """All the rows of a column, as numbers. Text is numbered by its place in `levels`."""

    def __init__(self, name: str, values: Any, *, is_label: bool = False) -> None:
        self.name, self.is_label = name, is_label
        series = pd.Series(values)
        if isinstance(series.dtype, pd.CategoricalDtype):
            series = series.astype(object)
        self.levels: list[str] | None = None
        kind = pd.api.types.infer_dtype(series, skipna=True)
        if kind in ("floating", "integer", "mixed-integer-float", "boolean", "decimal", "empty"):
            self.numbers: NDArray[np.float64] = series.to_numpy(float, na_value=np.nan)
            return
        codes, distinct = pd.factorize(series if kind == "string" else _hashable(series))
        texts = [term(as_text(it)) if is_label else as_text(it) for it in distinct]
        self.levels = sorted(set(texts))
        places = {text: at for at, text in enumerate(self.levels)}
        self.numbers = np.array([*map(places.get, texts), np.nan], float)[codes]

    def column(self, rows: NDArray[np.intp] | None) -> Column:
        """With all its values, or with those of these rows."""
        numbers, levels = self.numbers, self.levels
        kept = (numbers if rows is None else numbers[rows]).tolist()
        values = [None if it != it else it if levels is None else levels[int(it)] for it in kept]
        present = numbers[~np.isnan(numbers)]
        rises, falls = (bool((sign * np.diff(present) >= 0).all()) for sign in (1, -1))
        finite = [float(it(present)) for it in (np.min, np.max) if len(present)]
        extent = finite if levels is None else levels if len(levels) <= MAX_LEVELS else []
        column = Column(
            self.name,
            values,
            self.is_label,
            levels is not None,
            len(numbers) - len(present),
            list(extent),
            rises - falls,
        )
        return column if rows is None else replace(column, sums=self.sums())

    def identifies_rows(self) -> bool:
        is_whole = bool((self.numbers == np.round(self.numbers)).all())
        return is_whole and len(pd.unique(self.numbers)) == len(self.numbers)

    def sums(self) -> list[float]:
        numbers = np.nan_to_num(self.numbers, nan=0, posinf=0, neginf=0)
        if self.levels is not None:
            digests = [zlib.crc32(text.encode(errors="replace")) / 2**32 for text in self.levels]
            numbers = np.array([*digests, 0])[np.nan_to_num(self.numbers, nan=-1).astype(int)]
        weights = np.arange(len(numbers)) * 0.6180339887498949 % 1
        return [float(it.mean()) for it in (np.abs(numbers), numbers, numbers * weights)]


def _hashable(series: "pd.Series[Any]") -> "pd.Series[Any]":
    if series.dtype != object:
        return series
    return series.map(lambda it: repr(it) if isinstance(it, list | dict | set | np.ndarray) else it)


def row_in_words(columns: list[Column], row: int) -> str:
    return " and ".join(
        f"{code(it.name) if it.name else 'the label' if it.is_label else 'the value'} is "
        f"{'missing' if it.values[row] is None else code(it.values[row])}"
        for it in columns
    )
