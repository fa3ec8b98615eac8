"""What a3_a_line_by_hand claims, and right answers in a student's own style."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from scipy import optimize

from course_lib import check, load

x, y = np.arange(1, 6), np.array([3, 2, 6, 5, 9])
sons = load("galton").query("sex == 'male'")


def sse(intercept, slope):
    return np.sum((y - intercept - slope * x) ** 2)


def test_the_numbers_worked_by_hand():
    assert [sse(5, 0), sse(2, 1), sse(0.5, 1.5)] == [30, 10, 7.5]
    assert optimize.minimize(lambda b: sse(*b), [0, 0]).x == pytest.approx([0.5, 1.5], abs=1e-4)
    assert check("guess_sse", sse(1, 1)).status == "correct"
    best = optimize.minimize_scalar(lambda slope: sse(3, slope))
    assert best.fun == pytest.approx(13.2, abs=0.03)  # the ring that the map draws
    assert check("slope_from_map", best.x).status == "correct"


@pytest.mark.parametrize("seed", range(10))
def test_any_fit_is_a_projection_even_of_a_curve(seed):
    rng = np.random.default_rng(seed)
    x = rng.uniform(0, 5, 12)
    y = np.exp(x) + rng.normal(size=12)
    fitted = np.polyval(np.polyfit(x, y, 1), x)
    e = y - fitted
    assert [e.sum(), x @ e] == pytest.approx([0, 0], abs=1e-8)
    assert y.var() == pytest.approx(fitted.var() + e.var())


def test_a_point_at_the_mean_of_x_lifts_the_line_without_tilting_it():
    assert np.polyfit(x, y + 5 * (x == 3), 1) == pytest.approx([1.5, 1.5])


def test_a_line_suits_the_sons_once_brothers_are_allowed_for():
    families = {"groups": sons["family"].factorize()[0]}
    curved = smf.ols("height ~ father_height + I(father_height**2)", sons)
    assert curved.fit(cov_type="cluster", cov_kwds=families).pvalues.iloc[-1] > 0.1


@pytest.mark.parametrize("seed", range(10))
def test_solving_the_line_backward_misses_other_families_fathers_badly(seed):
    names = np.random.default_rng(seed).permutation(sons["family"].unique().tolist())
    seen, new = (sons[sons["family"].isin(half)] for half in np.array_split(names, 2))
    slope, intercept = np.polyfit(seen.father_height, seen.height, 1)
    backward = (new.height - intercept) / slope
    direct = np.polyval(np.polyfit(seen.height, seen.father_height, 1), new.height)
    errors = [np.mean((new.father_height - guess) ** 2) for guess in (direct, backward)]
    assert 2 * errors[0] < errors[1]


def line_from_correlation(x, y):
    slope = np.corrcoef(x, y)[0, 1] * y.std() / x.std()
    return [np.mean(y - slope * x), slope]


def father_by_formula(sons, son_height):
    return (
        smf.ols("father_height ~ height", sons)
        .fit()
        .predict(pd.DataFrame({"height": [son_height]}))
    )


@pytest.mark.parametrize(
    ("exercise", "answer"),
    [
        ("line_by_hand", line_from_correlation),
        ("father_estimate", father_by_formula),
        ("imbalance", lambda X, y, b: X.T @ y - X.T @ X @ b),
        ("project", lambda y, v: np.outer(v, v) @ y / np.sum(v**2)),
    ],
)
def test_another_right_answer_passes(exercise, answer):
    assert check(exercise, answer).status == "correct"


def test_the_slope_holds_when_each_father_counts_once():
    families = sons.groupby("family")[["father_height", "height"]].mean()
    assert np.polyfit(*families.to_numpy().T, 1)[0] == pytest.approx(0.45, abs=0.01)
