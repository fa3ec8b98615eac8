"""Further test calls, each made from one of an exercise's own by changes that its prompt allows.

A change takes the positions of the arguments that it applies to.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

Arguments = tuple[Any, ...]
CallChange = Callable[[Arguments], Arguments]
CallDrawer = Callable[[np.random.Generator], Iterable[Arguments]]
REPEATED_ROWS = [0, 0, 1, 2]


def varied(calls: CallDrawer, *variants: Sequence[CallChange], base: int = 0) -> CallDrawer:
    """The calls, and then for each variant the call at position `base` with all its changes."""

    def with_variants(rng: np.random.Generator) -> Iterator[Arguments]:
        drawn = list(calls(rng))
        yield from drawn
        for changes in variants:
            call = drawn[base]
            for change in changes:
                call = change(call)
            yield call

    return with_variants


def as_integers(*places: int, times: int = 1) -> CallChange:
    """Arrays of an integer type, which truncate whatever is stored in one like them."""
    return _at(places, lambda values: (times * values).round().astype(np.int64))


def in_thousandths(*places: int) -> CallChange:
    """Units in which an added constant or a rounded step shows. A column of ones stays."""

    def shrunk(values: Any) -> Any:
        is_ones = (values == 1).all(axis=0)
        return (values / np.where(is_ones, 1, 1000)).round(13)

    return _at(places, shrunk)


def with_repeats(*places: int) -> CallChange:
    """The first rows occur again at the end. A table's rows are then numbered afresh."""

    def repeated(rows: Any) -> Any:
        longer = rows.take([*range(len(rows)), *REPEATED_ROWS], axis=0)
        return longer if isinstance(longer, np.ndarray) else longer.reset_index(drop=True)

    return _at(places, repeated)


def with_odd_labels(*places: int) -> CallChange:
    """Row labels that fall, skip numbers, and are never a row's position."""
    return _at(places, lambda rows: rows.set_axis(3 * len(rows) - 2 * np.arange(len(rows))))


def with_fewer_training_rows(place: int) -> CallChange:
    """Splits in which some rows are neither fitted nor scored."""
    return _at([place], lambda splits: [(train[3:], held) for train, held in splits])


def with_values(values: Mapping[int, Any]) -> CallChange:
    """Other values for the arguments at these positions."""
    return lambda call: tuple(values.get(place, old) for place, old in enumerate(call))


def with_nested_names(call: Arguments) -> Arguments:
    """Each column's name begins the next: x1, x11, x111. The table is the first argument.

    The columns that a list names get the shortest name and the longest ones.
    """
    listed = [name for value in call if isinstance(value, list) for name in value]
    order = [*listed[:1], *call[0].columns.drop(listed), *listed[1:]]
    names = {name: "x1" + "1" * place for place, name in enumerate(order)}

    def renamed(value: Any) -> Any:
        match value:
            case pd.DataFrame():
                return value.rename(columns=names)
            case list():
                return [names[name] for name in value]
            case str():
                return names[value]
        return value

    return tuple(map(renamed, call))


def _at(places: Sequence[int], change: Callable[[Any], Any]) -> CallChange:
    return lambda call: tuple(change(it) if at in places else it for at, it in enumerate(call))
