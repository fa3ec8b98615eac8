"""What kind of value something is, and its numbers as a flat array that is quick to compare."""

from collections.abc import Iterable
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from course_lib.checks.results import MAX_VALUES

Flat = NDArray[np.float64]
SCALARS = (int, float, np.integer, np.floating, np.bool_)


def flat(value: Any, depth: int = 5) -> Flat | None:
    """The numbers in `value`, in order. None if it holds anything else, or too many."""
    if isinstance(value, SCALARS):
        is_huge = isinstance(value, int) and value.bit_length() > 999
        return None if is_huge else np.array([value], float)
    if isinstance(value, dict):
        value = value["values"] if value.keys() == {"labels", "values"} else list(value.values())
    if isinstance(value, pd.Series | pd.DataFrame | pd.Index):
        value = value.to_numpy()
    if isinstance(value, np.ndarray):
        usable = value.dtype.kind in "biuf" and value.size <= MAX_VALUES
        return np.asarray(value, float).ravel() if usable else None
    if not isinstance(value, list | tuple | range) or len(value) > MAX_VALUES or not depth:
        return None
    if all(isinstance(item, float) for item in value):
        return np.array(value, float)
    parts = []
    for item in value:
        if (part := flat(item, depth - 1)) is None:
            return None
        parts.append(part)
    return np.concatenate(parts)


def close(found: Flat | None, wanted: Flat | None, tolerance: float = 1e-6) -> bool:
    """Whether two arrays agree, but for a relative tolerance."""
    if found is None or wanted is None or found.size != wanted.size or not found.size:
        return False
    if abs(found[0] - wanted[0]) > tolerance * (abs(wanted[0]) + 1e-3):
        return False  # most comparisons end here, at a tenth of the cost
    return bool((np.abs(found - wanted) < tolerance * (np.abs(wanted) + 1e-3)).all())


def is_transformed(found: Flat | None, right: Flat | None, counts: Iterable[int] = ()) -> bool:
    """Whether `found` is not `right`, but its square, its root or the like.

    An array may be any multiple of `right`, and a number may be off by one of `counts`.
    """
    if found is None or right is None or found.size != right.size or close(found, right):
        return False
    forms = [-right, right**2, np.sqrt(right), 1 / right, 1 - right, np.log(right), np.exp(right)]
    forms += [right * factor for count in (2, *counts) for factor in (count, 1 / count)]
    forms += [right[::-1], right * found[0] / right[0]] if right.size > 2 else []
    return any(close(found, form) for form in forms)


def is_reordered(found: Flat | None, right: Flat) -> bool:
    """Whether `found` holds the numbers of `right` in another order."""
    return found is not None and not close(found, right) and close(np.sort(found), np.sort(right))


class NotedValues:
    """The values that one expression took in a run, flattened once for all comparisons."""

    def __init__(self, values: list[Any]) -> None:
        self.values = values
        self.last = flat(_standing_for(values[-1]))

    @cached_property
    def first(self) -> Flat | None:
        return flat(_standing_for(self.values[0]))

    @cached_property
    def whole(self) -> Flat | None:
        return flat([*map(_standing_for, self.values)])


def is_number(value: Any) -> bool:
    return isinstance(value, SCALARS) and not isinstance(value, bool | np.bool_)


def is_integer(value: Any) -> bool:
    return isinstance(value, int | np.integer) and not isinstance(value, bool)


def is_array(value: Any) -> bool:
    return isinstance(value, np.ndarray | pd.Series | pd.DataFrame) and value.ndim > 0


def is_numeric(value: Any) -> bool:
    return is_number(value) or (is_array(value) and flat(value) is not None)


def element_kind(value: Any) -> str:
    """NumPy's letter for what an array holds, or nothing for any other value."""
    return np.asarray(value).dtype.kind if is_array(value) else ""


def is_fit(value: Any) -> bool:
    """Whether this is a statsmodels fit with classical errors, which its coefficients settle."""
    is_results = type(value).__name__.endswith("ResultsWrapper")
    return is_results and getattr(value, "cov_type", "") == "nonrobust"


def _standing_for(value: Any) -> Any:
    """A fit counts as its coefficients, which the student need never ask it for."""
    return value.params if is_fit(value) else value
