"""Finding out what else a master's tests accept, by giving them altered answers."""

from collections.abc import Callable
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any

import numpy as np
import pandas as pd

_MARGINS = (1e-4, 2e-4, 5e-4, 1e-3, 2e-3, 5e-3, 1e-2, 2e-2, 5e-2)
_FAR_OFF = (0.6, 1.5)
Alter = Callable[[Any], Any]


@dataclass(frozen=True)
class Leeway:
    is_loose: bool = False  # the tests do not look at the numbers
    is_open: bool = False  # they look, and accept quite other answers: a bound, or any order
    margin: float = 0  # relative
    needs_order: bool = False  # of a table's rows


def leeway_of(values: list[Any], passes: Callable[[Alter], bool]) -> Leeway:
    """`passes` runs the tests with each of these answers altered in the given way."""

    def passes_scaled(factor: float, *, whole_too: bool = False) -> bool:
        return passes(lambda value: scaled(value, factor, whole_too=whole_too))

    def changes(alter: Alter) -> bool:
        return any(repr(alter(value)) != repr(value) for value in values)

    needs_order = changes(_rows_reversed) and not passes(_rows_reversed)
    has_numbers = changes(lambda value: scaled(value, _FAR_OFF[1], whole_too=True))
    far = [has_numbers and passes_scaled(factor, whole_too=True) for factor in _FAR_OFF]
    if all(far):
        return Leeway(is_loose=True, needs_order=needs_order)
    margin = 0.0
    for size in _MARGINS if changes(lambda value: scaled(value, _FAR_OFF[1])) else ():
        if not (passes_scaled(1 + 0.99 * size) or passes_scaled(1 - 0.99 * size)):
            break
        margin = size
    others: list[Alter] = [_items_reversed, lambda value: scaled(value, -1)]
    is_open = any(far) or margin == _MARGINS[-1] or any(changes(it) and passes(it) for it in others)
    return Leeway(False, is_open, margin, needs_order)


def scaled(value: Any, factor: float, *, whole_too: bool = False) -> Any:
    """Multiply the numbers in a value. Whole numbers stay whole, and move only if `whole_too`."""

    def each(part: Any) -> Any:
        return scaled(part, factor, whole_too=whole_too)

    match value:
        case bool() | np.bool_():
            return value
        case pd.DataFrame():
            return value.apply(each) if value.size else value
        case pd.Series() | np.ndarray() if value.dtype.kind == "f":
            return value * factor
        case Integral() | pd.Series() | np.ndarray():
            if not whole_too or np.asarray(value).dtype.kind != "i":
                return value
            whole: Any = value
            return whole * 3 // 2 + 1 if factor > 1 else whole // 2 - 1
        case Real():
            return value * factor
        case dict() if type(value) is dict:
            return {key: each(part) for key, part in value.items()}
        case list() | tuple() | set() if type(value) in (list, tuple, set):
            return type(value)(map(each, value))
    return value


def _rows_reversed(value: Any) -> Any:
    return value.iloc[::-1] if isinstance(value, pd.DataFrame | pd.Series) else value


def _items_reversed(value: Any) -> Any:
    return value[::-1] if isinstance(value, list | np.ndarray) and np.iterable(value) else value
