"""Ways to make an edge case from one of an exercise's own calls, for its `edge_cases`.

Each takes the names of arguments, or of columns in them. Those that are named together share
their units, or their rows.
"""

import inspect
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from course_lib.checks.arguments import Repeated
from course_lib.checks.edge_cases import NOISE

Arguments = dict[str, Any]  # by the names of the solution's parameters
MANY_ROWS = 1_200  # an answer that builds an n by n matrix is still quick
WILD_SDS = 60


@dataclass(frozen=True)
class Edge:
    """A change to a call that its prompt allows. `one & other` makes both in one call."""

    words: str  # they follow "with"
    advice: str
    change: Callable[[Arguments], Arguments]
    has_integers: bool = False
    noise: float = NOISE  # results that differ by less are equal
    base: int | None = None  # the position of the call to change

    def __and__(self, other: "Edge") -> "Edge":
        return Edge(
            f"{self.words}, and {other.words}",
            f"{self.advice} {other.advice}".strip(),
            lambda call: other.change(self.change(call)),
            self.has_integers or other.has_integers,
            min(self.noise, other.noise),
        )

    def of_call(self, position: int) -> "Edge":
        """Change this one of the exercise's calls, and not the first that has enough rows."""
        return replace(self, base=position)


def any_numbers(*names: str, by: float = 1e9) -> list[Edge]:
    """The edge cases of measurements that may have any sign, size and type."""
    return [
        *any_units(*names, by=by),
        far_below_zero(*names, sds=min(by**0.5, 1000)),
        around_zero(*names) & whole_numbers(names[0]),
        *([whole_numbers(*names, spread=10)] if names[1:] else []),
        wild_value(names[0]),
    ]


def any_units(*names: str, by: float = 1e9) -> list[Edge]:
    return [small_units(*names, by=by), large_units(*names, by=by)]


def small_units(*names: str, by: float = 1e9) -> Edge:
    """A design matrix keeps its column of ones. Give predictors a `by` of 1000 at most."""
    advice = "Look for an added constant, a rounded step, or a test for nearly zero."
    return Edge(
        f"very small numbers in {_listed(names)}", advice, _rescaling(names, 1 / by), noise=0.0
    )


def large_units(*names: str, by: float = 1e9) -> Edge:
    advice = "Look for a cap, or a limit in the data's units."
    return Edge(f"very large numbers in {_listed(names)}", advice, _rescaling(names, by))


def far_below_zero(*names: str, sds: float = 1000) -> Edge:
    def shifted(call: Arguments) -> Arguments:
        first = _first(call, names)
        shift = np.round(_center(first) + sds * _spread(first), 2)
        return _changed(call, names, lambda values: _tidy(values - shift))

    advice = "Look for a step that assumes a sign, or takes close values for equal."
    return Edge(f"{_listed(names)} far below zero", advice, shifted)


def around_zero(*names: str) -> Edge:
    """The first one's middle value becomes exactly 0."""

    def shifted(call: Arguments) -> Arguments:
        middle = _center(_first(call, names))
        return _changed(call, names, lambda values: _tidy(values - middle))

    advice = "A zero or a negative number is a value like any other."
    return Edge(f"{_listed(names)} on both sides of zero", advice, shifted)


def whole_numbers(*names: str, spread: float = 2) -> Edge:
    """Integers, in units that give them an SD of `spread` or more. A small one makes ties."""

    def rounded(call: Arguments) -> Arguments:
        times = np.ceil(spread / _spread(_first(call, names)))
        return _changed(call, names, lambda values: (times * values).round().astype(np.int64))

    advice = "An array of integers cuts the fraction off whatever is stored in it."
    return Edge(f"integers in {_listed(names)}", advice, rounded, has_integers=True)


def wild_value(name: str) -> Edge:
    """One row lies far above the rest."""

    def with_wild_row(values: Any) -> Any:
        wild = np.array(values, float)
        wild[len(wild) * 2 // 3] += WILD_SDS * np.asarray(_spread(values))
        return _tidy(0 * values + wild)

    advice = "Nothing here says to drop, clip or cap a value."
    return Edge(
        f"one extreme value in `{name}`", advice, lambda call: _changed(call, [name], with_wild_row)
    )


def some_zeros(name: str) -> Edge:
    """Every third value is exactly 0."""

    def with_zeros(values: Any) -> Any:
        return values * (np.indices(values.shape).sum(axis=0) % 3 != 1)

    advice = "A zero is a value like any other, and does not mark a gap."
    return Edge(f"some zeros in `{name}`", advice, lambda call: _changed(call, [name], with_zeros))


def constant(name: str) -> Edge:
    advice = "Look for a division by its spread."
    return Edge(
        f"one value throughout `{name}`",
        advice,
        lambda call: _changed(call, [name], lambda values: 0 * values + _center(values)),
    )


def repeated_rows(*names: str) -> Edge:
    """The first rows occur again. A table's labels then fall, skip, and are never positions."""

    def repeated(rows: Any) -> Any:
        longer = rows.take([*range(len(rows)), 0, 0, 1, 2], axis=0)
        labels = 3 * len(longer) - 2 * np.arange(len(longer))
        return longer if isinstance(longer, np.ndarray) else longer.set_axis(labels)

    advice = "Every row counts, whatever its values or its label."
    return Edge("some rows that occur twice", advice, lambda call: _changed(call, names, repeated))


def gaps_elsewhere(name: str) -> Edge:
    """The table has one more column, which no answer needs and every third row lacks."""

    def with_notes(table: pd.DataFrame) -> pd.DataFrame:
        return table.assign(notes=np.where(np.arange(len(table)) % 3 == 1, np.nan, 1.0))

    advice = "A plain `dropna()` also drops rows for gaps that do not matter."
    words = f"gaps in a column of `{name}` that it does not need"
    return Edge(words, advice, lambda call: _changed(call, [name], with_notes))


def reversed_columns() -> Edge:
    """Every table's columns are in the opposite order."""

    def turned(call: Arguments) -> Arguments:
        tables = {name: it for name, it in call.items() if isinstance(it, pd.DataFrame)}
        return call | {name: table.iloc[:, ::-1] for name, table in tables.items()}

    return Edge("columns in another order", "Take columns by their names.", turned)


def many_rows(*names: str, count: int = MANY_ROWS) -> Edge:
    """Each row occurs many times, which takes no room in the key. It must be the last change."""

    def repeated(call: Arguments) -> Arguments:
        times = -(-count // len(call[names[0]]))
        return _changed(call, names, lambda rows: Repeated(rows, times))

    advice = "Use every row, repeated or not, and the same formula at every size."
    return Edge(f"{count:,} rows or more in {_listed(names)}", advice, repeated)


def few_rows(count: int, *names: str) -> Edge:
    return Edge(
        f"only {count} row{'s' * (count > 1)} in {_listed(names)}",
        "The same formula holds at every size.",
        lambda call: _changed(call, names, lambda rows: rows[:count]),
    )


def nested_names() -> Edge:
    """Each column's name begins the next: x1, x11, x111. The table is the first argument.

    The columns that a list names get the shortest name and the longest ones.
    """

    def with_names(call: Arguments) -> Arguments:
        listed = [name for value in call.values() if isinstance(value, list) for name in value]
        order = [*listed[:1], *next(iter(call.values())).columns.drop(listed), *listed[1:]]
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

        return {name: renamed(value) for name, value in call.items()}

    return Edge("columns named `x1`, `x11` and so on", "Compare whole names.", with_names)


def given(words: str = "", /, **values: Any) -> Edge:
    """Other values for these arguments. A function makes one from the arguments that it names."""

    def made(value: Any, call: Arguments) -> Any:
        if not callable(value):
            return value
        return value(*(call[name] for name in inspect.signature(value).parameters))

    return Edge(
        words or ", ".join(f"`{name}={value!r}`" for name, value in values.items()),
        "Look for a cap, a shortcut or a special case that the exercise does not ask for.",
        lambda call: call | {name: made(value, call) for name, value in values.items()},
    )


def _listed(names: Sequence[str]) -> str:
    *others, last = (f"`{name}`" for name in names)
    return f"{', '.join(others)} and {last}" if others else last


def _rescaling(names: Sequence[str], factor: float) -> Callable[[Arguments], Arguments]:
    def rescaled(values: Any) -> Any:
        is_ones = np.ndim(values) == 2 and (np.asarray(values) == 1).all(axis=0)
        return _tidy(values * np.where(is_ones, 1.0, factor))

    return lambda call: _changed(call, names, rescaled)


def _changed(call: Arguments, names: Sequence[str], change: Callable[[Any], Any]) -> Arguments:
    def changed(name: str, value: Any) -> Any:
        if name in names:
            return change(value)
        if isinstance(value, pd.DataFrame):
            return value.assign(**{it: change(value[it]) for it in names if it in value})
        return value

    for name in names:
        _first(call, [name])
    return {name: changed(name, value) for name, value in call.items()}


def _first(call: Arguments, names: Sequence[str]) -> Any:
    for holder in (call, *(it for it in call.values() if isinstance(it, pd.DataFrame))):
        if names[0] in holder:
            return holder[names[0]]
    raise ValueError(f"`edge_cases` names `{names[0]}`, which is no argument or column")


def _center(values: Any) -> Any:
    """A middle value that occurs; for a table, that of each column."""
    if isinstance(values, pd.DataFrame):
        return values.apply(_center)
    return np.nanquantile(values, 0.5, method="lower")


def _spread(values: Any) -> Any:
    return values.std(ddof=0) if isinstance(values, pd.DataFrame) else np.nanstd(values)


def _tidy(values: Any) -> Any:
    """Leave off the last digits, which would only fill the key."""
    short = np.vectorize(lambda number: float(f"{number:.12g}"))(np.asarray(values, float))
    return 0.0 * values + short
