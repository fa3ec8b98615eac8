"""Calls like an exercise's own, but with one thing changed. Not all of them will be valid."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, zip_longest
from typing import Any

import numpy as np
import pandas as pd

from autograder.kinds import edge
from autograder.kinds.adversary.solution import Solution
from autograder.kinds.inputs import has_both_signs, numbers_in

Arguments = dict[str, Any]  # by the names of the solution's parameters
Change = tuple[str, Any]  # what was done to a value, in words, and what it became
MAX_TRIED = 3  # of the columns of a table, or of the other values of an option
_MOVES: dict[str, Callable[[Any], Any]] = {
    " negated": lambda data: -data,
    " shifted to a mean near 0": lambda data: data - numbers_in(data).mean().round(2),
    " ten times as large": lambda data: 10 * data,
    " a tenth as large": lambda data: data / 10,
}


@dataclass(frozen=True, eq=False)
class Call:
    origin: str  # such as "a call with `x` negated"
    arguments: Arguments


def altered_calls(calls: Sequence[Arguments], solution: Solution) -> Iterator[Call]:
    """Alter the practice `calls`, taking each argument in turn, with its likeliest change first."""

    def with_changed(name: str, call: Arguments) -> Iterator[Call]:
        seen = [other.get(name, call[name]) for other in calls]
        for words, new in _changes(call[name], seen, call, solution.texts):
            yield Call(f"a call with `{name}`{words}", call | {name: new})

    first = calls[0]
    whole = {name: first.get(name, solution.defaults.get(name)) for name in solution.parameters}
    series = [with_changed(name, first if name in first else whole) for name in whole]
    yield from filter(None, chain.from_iterable(zip_longest(*series, _with_other_rows(first))))
    for call in calls[1:]:
        if not any(map(_is_rows, call.values())):  # so it is quick, and each number matters
            yield from chain.from_iterable(with_changed(name, call) for name in call)


def edge_calls(call: Arguments) -> Iterator[Call]:
    """The edge cases that an author could list for these arguments."""
    for name, value in call.items():
        is_data = isinstance(value, np.ndarray) and value.ndim == 1 and _is_measured(value)
        if is_data and not _are_shares(value):
            for make in edge.small_units, edge.wild_value:
                yield Call(f'`edge.{make.__name__}("{name}")`', make(name).change(call))


def special_calls(calls: Sequence[Arguments], solution: Solution) -> Iterator[Call]:
    """Edge cases for a number that may have either sign, and for the other columns of a table."""
    first, unnamed = calls[0], []
    for name, value in first.items():
        seen = [call.get(name, value) for call in calls]
        if isinstance(value, float) and has_both_signs(seen):
            yield Call(f"`edge.given({name}=0.0)`", first | {name: 0.0})
        elif isinstance(value, pd.DataFrame) and _columns_named(value, solution.texts):
            yield Call(f'`edge.gaps_elsewhere("{name}")`', edge.gaps_elsewhere(name).change(first))
        elif isinstance(value, pd.DataFrame) and all(isinstance(it, str) for it in value):
            unnamed.append(name)
    if unnamed:
        listed = ", ".join(f'"{name}"' for name in unnamed)
        yield Call(f"`edge.more_columns({listed})`", edge.more_columns(*unnamed).change(first))


def calls_on_boundary(arguments: Arguments, compared: Iterable[Any]) -> Iterator[Call]:
    """Calls in which an argument holds a value that the solution compares something with."""
    bounds = [float(numbers[len(numbers) // 2]) for v in compared if len(numbers := numbers_in(v))]
    for name, value in arguments.items():
        for bound in dict.fromkeys([*bounds, 0.0] if bounds else []):
            origin = f"a call with `{name}` on the boundary, {bound:g}"
            if isinstance(value, int | float):
                yield Call(origin, arguments | {name: bound})
            elif isinstance(value, np.ndarray | pd.Series) and value.dtype.kind in "if":
                nearest = np.abs(value - bound) == np.abs(value - bound).min()
                yield Call(origin, arguments | {name: value * ~nearest + bound * nearest})


def _changes(
    value: Any, seen: list[Any], call: Arguments, texts: Sequence[str]
) -> Iterator[Change]:
    """`seen` is the same argument in every practice call."""
    match value:
        case bool():
            yield f" = {not value}", not value
        case str():
            columns = [c for v in call.values() if isinstance(v, pd.DataFrame) for c in v.columns]
            taken = [*seen, *_texts_in(call)]
            options = columns if value in columns else [*texts, *_labels_beside(value, call)]
            yield from (
                (f" = {o!r}", o) for o in [o for o in options if o not in taken][:MAX_TRIED]
            )
        case int() | float():
            yield from ((f" = {number:g}", number) for number in _other_numbers(value, seen))
        case list():
            yield " reversed", value[::-1]
            yield " shorter", value[:-1]
        case pd.DataFrame():
            yield from _changed_tables(value, call, texts)
        case np.ndarray() | pd.Series():
            yield from _changed_data(value)


def _texts_in(call: Arguments) -> list[str]:
    given = [
        it for value in call.values() for it in (value if isinstance(value, list) else [value])
    ]
    return [text for text in given if isinstance(text, str)]


def _labels_beside(label: str, call: Arguments) -> list[str]:
    """The other values of a column that holds this one."""
    tables = (value for value in call.values() if isinstance(value, pd.DataFrame))
    columns = (column.dropna().unique().tolist() for t in tables for _, column in t.items())
    return next((labels for labels in columns if label in labels), [])


def _other_numbers(number: float, seen: list[Any]) -> list[float]:
    """A count stays a count, and a share stays a share."""
    if all(isinstance(other, int) and other >= 0 for other in seen):
        return [other for other in (number + 1, 2 * number, number // 2) if other >= 1]
    if _are_shares(numbers_in(seen)):
        return [round(1 - number, 12), number / 10, (1 + number) / 2]
    return [-number, number / 10, 10 * number]


def _are_shares(numbers: Any) -> bool:
    return bool(((numbers >= 0) & (numbers <= 1)).all())


def _changed_data(data: Any) -> Iterator[Change]:
    yield from _rearranged(data)
    if _is_measured(data) and not _are_shares(numbers_in(data)):
        yield from ((change, move(data)) for change, move in _MOVES.items())
    if data.ndim == 1:
        yield " holding ties", _taken(data, np.arange(len(data)).clip(max=len(data) - 2) // 2 * 2)


def _rearranged(data: Any) -> Iterator[Change]:
    """Its values keep their range, but relate otherwise to the other arguments."""
    if _is_measured(data) and len(numbers := numbers_in(data)):
        yield " mirrored within its range", numbers.min() + numbers.max() - data
    if data.ndim == 1:
        yield " shuffled on its own", _taken(data, _shuffle(len(data)))


def _is_measured(data: Any) -> bool:
    """Whole numbers in a bare array may be positions, counts or labels."""
    return data.dtype.kind in ("if" if isinstance(data, pd.Series) else "f")


def _changed_tables(table: pd.DataFrame, call: Arguments, texts: Sequence[str]) -> Iterator[Change]:
    told = _columns_named(table, _texts_in(call))
    named = list(dict.fromkeys(told + _columns_named(table, texts)))
    # Where the arguments name the columns, any table may be given, with any other columns.
    unused = [name for name in table.columns if named and name not in named] + ["notes"] * bool(
        told
    )
    for name in unused[:1]:
        column = table.get(name, pd.Series(1.0, table.index)).mask(np.arange(len(table)) % 3 == 0)
        yield f" missing values in an unused column, `{name}`", _with_columns(table, {name: column})
    used = table[named or table.columns].select_dtypes("number")
    measures = [name for name, column in used.items() if not _are_shares(numbers_in(column))]
    for name in measures[:MAX_TRIED]:
        for change, column in _rearranged(table[name]):
            yield f"'s column `{name}`{change}", _with_columns(table, {name: column})
    for change, move in _MOVES.items() if measures else ():
        yield f"'s numbers{change}", _with_columns(table, {n: move(table[n]) for n in measures})


def _columns_named(table: pd.DataFrame, texts: Sequence[str]) -> list[Any]:
    """Those that these texts mention, as a formula does."""
    text = " ".join(texts)
    return [name for name in table.columns if re.search(rf"\b{re.escape(str(name))}\b", text)]


def _with_other_rows(call: Arguments) -> Iterator[Call]:
    """The same rows are taken from every argument that is as long as the first."""
    lengths = [len(value) for value in call.values() if _is_rows(value)]
    if not lengths:
        return
    count = lengths[0]
    orders = {"its rows shuffled": _shuffle(count), "fewer rows": np.arange(count - count // 3)}
    for words, order in orders.items():
        taken = {
            name: value.take(order, axis=0) if _is_rows(value) and len(value) == count else value
            for name, value in call.items()
        }
        yield Call(f"a call with {words}", taken)


def _is_rows(value: Any) -> bool:
    return isinstance(value, np.ndarray | pd.Series | pd.DataFrame)


def _shuffle(count: int) -> Any:
    return np.random.default_rng(0).permutation(count)


def _taken(data: Any, places: Any) -> Any:
    """The values at these places. A Series keeps its labels where they were."""
    values = np.asarray(data)[places]
    return pd.Series(values, data.index, name=data.name) if isinstance(data, pd.Series) else values


def _with_columns(table: pd.DataFrame, columns: dict[Any, pd.Series]) -> pd.DataFrame:
    changed = table.copy()
    for name, column in columns.items():
        changed[name] = column
    return changed
