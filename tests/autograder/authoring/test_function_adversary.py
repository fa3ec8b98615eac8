"""The adversary finds each kind of hole, and falls silent when the missing call is added."""

import ast

import numpy as np
import pandas as pd
import pytest

from autograder.kinds.adversary.functions import holes_in
from autograder.kinds.adversary.solution import Solution
from autograder.kinds.item import KeyRequest
from autograder.scheme import Exercise, Gaps, Negative, Right, Tied, Unsorted, Where, edge, figure


def holes(source, calls, right=None, never=(), secrets=2, edge_cases=()):
    """With no `right`, the solution is its own right method."""
    namespace = {}
    exec(f"import matplotlib.pyplot as plt\nimport numpy as np\n{source}", namespace)
    rights = [Right(right or namespace["f"], "Yes.")]
    exercise = Exercise(
        id="f", points=1, calls=calls, right=rights, never=never, edge_cases=edge_cases
    )
    names = ["practice", *(f"secret {number}" for number in range(secrets))]
    keys = {name: exercise.key(KeyRequest(secret=name, cell=source)) for name in names}
    return list(holes_in(exercise, Solution(ast.parse(source), "f", namespace), keys))


def lines(*slopes):
    def calls(rng):
        for n, slope in enumerate(slopes, 8):
            x = rng.normal(0, 3, n)
            yield x, slope * x + rng.normal(0, 0.3, n)

    return calls


def numbers(*rows):
    """The first number of each call varies a little."""
    return lambda rng: [(first * rng.uniform(1, 1.1), *rest) for first, *rest in rows]


def samples(change=lambda values: values):
    return lambda rng: [(change(rng.normal(mean, 2, n)),) for n, mean in ((9, 20), (14, -20))]


def cutoffs(on_a_value):
    def calls(rng):
        for n, mean in ((9, 20), (14, -20)):
            x = rng.normal(mean, 2, n)
            yield x, float(np.median(x) + (not on_a_value) * 0.001)

    return calls


def tables(change=lambda table: table):
    def calls(rng):
        for n, mean, column in ((9, 20, "a"), (14, -20, "b")):
            yield change(pd.DataFrame(rng.normal(mean, 2, (n, 2)), columns=["a", "b"])), column

    return calls


def with_gaps(table):
    return table.assign(c=table["a"].shift(4))


SLOPE = "def f(x, y):\n    return np.polyfit(x, y, 1)[0]"
ADJUSTED = "def f(r2, n, p):\n    return 1 - (1 - r2) * (n - 1) / (n - p - 1)"
SCALED = "def f(x, factor):\n    return x * factor"
OPTIONAL = "def f(x, factor=3):\n    return x * factor"
OPTION = "def f(x, side):\n    return {'up': x + 7, 'down': x - 7}[side]"
COUNT = "def f(x, cutoff):\n    return x[x >= cutoff].sum()"
SECOND = "def f(x):\n    return np.sort(x)[1]"
MEAN = "def f(x):\n    return x.sum() / len(x)"
COLUMN = "def f(table, column):\n    return table[column].mean()"
FIRST = "def f(table, column):\n    return table[column].iloc[0]"
HOLES = {
    "sign": (SLOPE, lines(2, 3), lines(2, -3), "`np.abs(np.polyfit(x, y, 1)[0])`", "mirrored"),
    "clip": (
        ADJUSTED,
        numbers((0.8, 20, 3), (0.7, 30, 5)),
        numbers((0.8, 20, 3), (0.05, 30, 5)),
        "`np.abs(1 - (1 - r2)",
        "`r2` = 0.0",
    ),
    "argument": (
        SCALED,
        numbers((2.5, 3), (-4.5, 3)),
        numbers((2.5, 3), (-4.5, 5)),
        "`3` in place of `factor`",
        "`factor` = 4",
    ),
    "optional argument": (
        OPTIONAL,
        numbers((2.5,), (-4.5,)),
        numbers((2.5,), (-4.5, 5)),
        "`3` in place of `factor`",
        "`factor` = 4",
    ),
    "option": (
        OPTION,
        numbers((20.5, "up"), (-20.5, "up")),
        numbers((20.5, "up"), (-20.5, "up"), (20.5, "down"), (-20.5, "down")),
        "`'up'` in place of `side`",
        "`side` = 'down'",
    ),
    "boundary": (COUNT, cutoffs(False), cutoffs(True), "`x > cutoff`", "on the boundary"),
    "ties": (
        SECOND,
        samples(),
        samples(lambda x: np.append(x, x.min())),
        "`np.unique` in place of `np.sort`",
        "ties",
    ),
    "size": (
        MEAN,
        lambda rng: [(rng.normal(mean, 2, 9),) for mean in (20, -20)],
        samples(),
        "`9` in place of `len(x)`",
        "fewer rows",
    ),
    "gaps": (COLUMN, tables(), tables(with_gaps), "`table.dropna()`", "an unused column"),
    "index": (
        FIRST,
        tables(with_gaps),
        tables(lambda table: with_gaps(table[::-1])),
        "`table[column].loc`",
        "rows shuffled",
    ),
}


@pytest.mark.parametrize(("source", "weak", "strong", "mutant", "call"), HOLES.values(), ids=HOLES)
def test_a_hole_is_found_until_its_call_is_added(source, weak, strong, mutant, call):
    found = holes(source, weak)
    assert any(mutant in fault and call in fault for fault in found), found
    assert holes(source, strong) == []


def test_a_needless_guard_is_a_hole_until_its_edge_case_is_listed():
    source, few = "def f(x):\n    return x.mean() / x.std()", [edge.few_rows(3, "x")]
    calls = lambda rng: [(rng.normal(mean, 2, n),) for n, mean in ((30, 9), (24, -9))]  # noqa: E731
    found = " ".join(holes(source, calls, edge_cases=few))
    assert 'edge.small_units("x")' in found and 'edge.wild_value("x")' in found
    assert holes(source, calls, edge_cases=edge.any_numbers("x")) == []


@pytest.mark.parametrize(
    ("result", "case"),
    [("x['a'].mean()", 'edge.gaps_elsewhere("x")'), ("x.mean().sum()", 'edge.more_columns("x")')],
)
def test_a_tables_other_columns_are_a_hole_until_their_edge_case_is_listed(result, case):
    source, few = f"def f(x):\n    return {result}", [edge.few_rows(3, "x")]
    calls = samples(lambda values: pd.DataFrame({"a": values}))
    assert case in " ".join(holes(source, calls, edge_cases=few))
    assert case not in " ".join(holes(source, calls, edge_cases=[eval(case)]))


def test_a_number_of_either_sign_must_also_be_tried_at_zero():
    source, calls = "def f(x):\n    return 3 + x", numbers((2.0,), (-7.0,))
    assert "edge.given(x=0.0)" in " ".join(holes(source, calls, edge_cases=[edge.given(x=9.0)]))
    assert holes(source, calls, edge_cases=[edge.given(x=0.0)]) == []


def test_sorted_input_is_a_hole_unless_it_is_declared():
    source, calls = "def f(x):\n    return x[0] - x.mean()", samples(np.sort)
    assert any("`np.sort(x)` in place of `x`" in fault for fault in holes(source, calls))
    assert not any("np.sort" in fault for fault in holes(source, calls, never=[Unsorted("x")]))


def test_a_hole_in_one_secrets_key_names_that_secret():
    draws = iter([(2, -3), (2, -3), (2, 3)])
    [fault] = holes(SLOPE, lambda rng: lines(*next(draws))(rng))
    assert "passes secret 1" in fault


def test_a_plot_is_attacked_by_its_data_and_not_its_looks():
    source = "def f(x):\n    plt.plot(np.arange(len(x)), np.cumsum(x), linewidth=2)"

    def right(x):
        return figure(curves=[(np.arange(len(x)), np.cumsum(x))])

    [fault] = holes(source, samples(np.abs), right, secrets=0)
    assert "`np.abs(np.cumsum(x))`" in fault
    assert holes(source, samples(), right, secrets=0) == []


@pytest.mark.parametrize(
    ("source", "calls", "never"),
    [
        (SECOND, samples(), Tied()),
        (COLUMN, tables(), Gaps("table")),
        (MEAN, samples(np.abs), Negative("x")),
        (COUNT, cutoffs(False), Where(lambda x, cutoff: cutoff in x)),
    ],
)
def test_what_is_declared_needs_no_call(source, calls, never):
    assert holes(source, calls)
    assert holes(source, calls, never=[never]) == []


@pytest.mark.parametrize(
    ("never", "fault"),
    [
        (Negative("x"), "`never` lists `Negative('x')`, but `calls` gives such a call."),
        (Negative("z"), "`never` names `z`, which is no argument or column."),
        (Where(lambda z: z), "`never` names `z`, which is no argument or column."),
    ],
)
def test_a_false_declaration_is_refused(never, fault):
    assert holes(MEAN, samples(), never=[never]) == [fault]


def test_a_call_on_which_the_right_method_disagrees_is_not_valid():
    source, calls = "def f(x):\n    return x.mean()", samples(np.abs)
    assert holes(source, calls, lambda x: np.abs(x).mean()) == []


def test_a_mutant_that_never_ends_is_stopped():
    source = "def f(x):\n    n = 0\n    while n < x:\n        n = n + 1\n    return n + x"
    assert any("`n <= x`" in fault for fault in holes(source, numbers((2.5,), (7.2,))))
