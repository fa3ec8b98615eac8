"""What an author can declare, in an exercise's `never`, that its inputs never do."""

import inspect
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

Arguments = Mapping[str, Any]  # those of one call, by the names of the solution's parameters


class Never(ABC):
    """Something that the arguments of a call might do."""

    @abstractmethod
    def shown_by(self, arguments: Arguments) -> bool: ...

    @abstractmethod
    def unknown_names(self, calls: Sequence[Arguments]) -> list[str]:
        """The names that it uses and that none of these calls has."""


class Where(Never):
    """The calls for which `condition` is true. It takes any of the arguments, by their names."""

    def __init__(self, condition: Callable[..., Any]) -> None:
        self._condition, self._names = condition, list(inspect.signature(condition).parameters)

    def __str__(self) -> str:
        return f"`Where(lambda {', '.join(self._names)}: ...)`"

    def shown_by(self, arguments: Arguments) -> bool:
        with suppress(LookupError, ValueError):  # a call that it cannot even read is no valid one
            return bool(self._condition(**{name: arguments[name] for name in self._names}))
        return True

    def unknown_names(self, calls: Sequence[Arguments]) -> list[str]:
        return [name for name in self._names if not any(name in call for call in calls)]


class _OfValues(Never):
    """It is about the arguments and columns that it names or, if it names none, about all."""

    def __init__(self, *names: str) -> None:
        self._names = names

    def __str__(self) -> str:
        return f"`{type(self).__name__}({', '.join(map(repr, self._names))})`"

    @abstractmethod
    def _holds_of(self, value: Any) -> bool: ...

    def shown_by(self, arguments: Arguments) -> bool:
        parts = _named_parts(arguments)
        return any(self._holds_of(v) for name, v in parts if not self._names or name in self._names)

    def unknown_names(self, calls: Sequence[Arguments]) -> list[str]:
        known = {name for call in calls for name, _ in _named_parts(call)}
        return [name for name in self._names if name not in known]


class Negative(_OfValues):
    """A number is below 0."""

    def _holds_of(self, value: Any) -> bool:
        return bool((numbers_in(value) < 0).any())


class Unsorted(_OfValues):
    """An array, list or column is not in increasing order. For a table, that is its row labels."""

    def _holds_of(self, value: Any) -> bool:
        items = value.index if isinstance(value, pd.DataFrame) else _items_of(value)
        return not pd.Index(items).is_monotonic_increasing


class Tied(_OfValues):
    """An array, list or column holds a value twice."""

    def _holds_of(self, value: Any) -> bool:
        return not isinstance(value, pd.DataFrame) and pd.Index(_items_of(value)).has_duplicates


class Gaps(_OfValues):
    """A value is missing."""

    def _holds_of(self, value: Any) -> bool:
        return bool(pd.isna(_items_of(value)).any())


def numbers_in(value: Any) -> NDArray[np.float64]:
    """Every finite number in a value, in one flat array."""
    if isinstance(value, pd.DataFrame):
        value = value.select_dtypes("number").to_numpy(float)
    if isinstance(value, list | tuple):
        return np.concatenate([np.empty(0), *map(numbers_in, value)])
    is_numeric = isinstance(value, np.ndarray | pd.Series) and value.dtype.kind in "iuf"
    numbers = np.asarray(value if is_numeric or isinstance(value, Real) else [], float).ravel()
    return numbers[np.isfinite(numbers)]


def has_both_signs(value: Any) -> bool:
    numbers = numbers_in(value)
    return bool((numbers < 0).any() and (numbers > 0).any())


def _items_of(value: Any) -> NDArray[Any]:
    return np.asarray(value, object).ravel()


def _named_parts(arguments: Arguments) -> Iterator[tuple[Any, Any]]:
    for name, value in arguments.items():
        yield name, value
        if isinstance(value, pd.DataFrame):
            yield from value.items()
