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
    may_raise: bool = False

    def __and__(self, other: "Edge") -> "Edge":
        return Edge(
            f"{self.words}, and {other.words}",
            self.advice if other.advice in self.advice else f"{self.advice} {other.advice}".strip(),
            lambda call: other.change(self.change(call)),
            self.has_integers or other.has_integers,
            min(self.noise, other.noise),
            other.base if self.base is None else self.base,
            self.may_raise or other.may_raise,
        )

    def of_call(self, position: int) -> "Edge":
        """Change this one of the exercise's calls, and not the first that has enough rows."""
        return replace(self, base=position)

    def or_an_error(self) -> "Edge":
        """Refuse only a wrong result, where a usual way to answer cannot take the call at all."""
        return replace(self, may_raise=True)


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
    advice = "Is there an added constant, a rounded step, or a test for nearly zero?"
    return Edge(
        f"very small numbers in {_listed(names)}", advice, _rescaling(names, 1 / by), noise=0.0
    )


def large_units(*names: str, by: float = 1e9) -> Edge:
    advice = "Is there a cap, or a limit in the data's units?"
    return Edge(f"very large numbers in {_listed(names)}", advice, _rescaling(names, by))


def far_below_zero(*names: str, sds: float = 1000) -> Edge:
    def shifted(call: Arguments) -> Arguments:
        first = _first(call, names)
        shift = np.round(_center(first) + sds * _spread(first), 2)
        return _changed(call, names, lambda values: _tidy(values - shift))

    advice = "Does a step assume a sign, or take close values for equal?"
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
    """The value has few binary digits, so that rounding cannot part it from its own mean."""

    def level(values: Any) -> Any:
        fraction, exponent = np.frexp(_center(values))
        return 0 * values + np.ldexp(np.round(16 * fraction) / 16, exponent)

    advice = "Does a step need the values to differ?"
    words = f"one value throughout `{name}`"
    return Edge(words, advice, lambda call: _changed(call, [name], level))


def zero_sum(name: str) -> Edge:
    """Its values are whole, so that they cancel exactly."""

    def cancelling(values: Any) -> Any:
        whole = (10 * (values - values.mean()) / _spread(values)).round()
        return whole - whole.sum() * (np.arange(len(whole)) == 0)

    advice = "Does a step divide by a sum or a mean, or test one for zero?"
    words = f"values of `{name}` that add up to zero"
    return Edge(words, advice, lambda call: _changed(call, [name], cancelling))


def fractions(name: str) -> Edge:
    """For a measurement that the data set records in whole numbers."""

    def finer(values: Any) -> Any:
        return values + np.arange(len(values)) * 3 % 8 / 8

    advice = "Does a step take them for whole numbers?"
    return Edge(f"fractions in `{name}`", advice, lambda call: _changed(call, [name], finer))


def repeated_rows(*names: str) -> Edge:
    """The first rows occur again. A table's labels then fall, skip, and are never positions."""

    def repeated(rows: Any) -> Any:
        longer = rows.take([*range(len(rows)), 0, 0, 1, 2], axis=0)
        labels = 3 * len(longer) - 2 * np.arange(len(longer))
        return longer if isinstance(longer, np.ndarray) else longer.set_axis(labels)

    advice = "Every row counts, whatever its values or its label."
    return Edge("some rows that occur twice", advice, lambda call: _changed(call, names, repeated))


def repeated_labels(name: str) -> Edge:
    """The table's index starts again halfway, as it does after `pd.concat`."""

    def relabeled(table: pd.DataFrame) -> pd.DataFrame:
        return table.set_axis(np.arange(len(table)) % (len(table) // 2))

    advice = "A label may belong to several rows, so pick rows by position or by a condition."
    words = f"row labels that repeat in `{name}`"
    return Edge(words, advice, lambda call: _changed(call, [name], relabeled))


def more_columns(*names: str, count: int = 1, response: str = "") -> Edge:
    """These tables or matrices gain predictors, of which the last is made of the integers 0 and 1.

    A `response` gains an effect of each, and the largest of the last, so that a search finds them.
    """

    def added(rows: Any) -> Any:
        rng = np.random.default_rng(len(rows))
        columns = rng.normal(size=(len(rows), count)).round(2)
        columns[:, -1] = rng.permutation(len(rows)) % 2
        return columns

    def widened(rows: Any) -> Any:
        if isinstance(rows, np.ndarray):
            return np.c_[rows, added(rows)]
        *others, last = added(rows).T
        numbered = {f"extra_{place}": column for place, column in enumerate(others, 1)}
        return rows.assign(**numbered, flag=last.astype(np.int64))

    def with_effects(values: Any) -> Any:
        return _tidy(values + _spread(values) * added(values) @ np.r_[np.ones(count - 1), 4])

    def changed(call: Arguments) -> Arguments:
        wider = _changed(call, names, widened)
        return _changed(wider, [response], with_effects) if response else wider

    words = f"a column of 0s and 1s in {_listed(names)}"
    advice = "Treat every column alike, whatever its type or its place."
    return Edge(words + f", among {count} more columns" * (count > 1), advice, changed)


def gaps_elsewhere(*names: str) -> Edge:
    """Each table has one more column, which no answer needs and every third row lacks."""

    def with_notes(table: pd.DataFrame) -> pd.DataFrame:
        return table.assign(notes=np.where(np.arange(len(table)) % 3 == 1, np.nan, 1.0))

    advice = "A plain `dropna()` also drops rows for gaps that do not matter."
    words = f"gaps in a column of {_listed(names)} that it does not need"
    return Edge(words, advice, lambda call: _changed(call, names, with_notes))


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
        "Is there a cap, a shortcut or a special case that the exercise does not ask for?",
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
