"""Lesson 12: its figures against its prose, its keys, and answers as students write them."""

import re

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LinearRegression, RidgeCV
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import SplineTransformer

from autograder.exercises.smoothing_judgment import CHOLESTEROL_GAP
from course_lib import check, load
from tests.lessons.lesson_cells import prose, run_cells

NAME = "12_neighbors_and_splines"


def spline(n_knots, knots="uniform"):
    columns = SplineTransformer(n_knots, knots=knots, extrapolation="linear", include_bias=False)
    return make_pipeline(columns, LinearRegression())


def cholesterol_model(rows):
    return spline(4, "quantile").fit(rows[["age", "bmi"]].to_numpy(), rows["cholesterol"])


@pytest.fixture(scope="module")
def adults():
    return load("nhanes").query("age < 80").dropna(subset=["cholesterol", "bmi"])


def test_the_two_patients_differ_as_the_scheme_says(adults):
    women, men = (
        cholesterol_model(rows).predict([[25, 25], [55, 25], [55, 40]])
        for _, rows in adults.groupby("sex")
    )
    assert women[2] - women[0] == pytest.approx(CHOLESTEROL_GAP.answer, abs=0.5)
    slips = [women[1] - women[0], 2 * women[1] - women[0] - women[2], men[2] - men[0]]
    assert slips == pytest.approx([m.methods for m in CHOLESTEROL_GAP.mistakes[:3]], abs=1)


def test_the_womens_last_upturn_depends_on_the_knots_but_their_peak_does_not(adults):
    assert "with five knots, and the women's upturn after 75 is gone" in prose(NAME)
    women = adults.query("sex == 'female'")
    for n_knots in (3, 4, 5, 6):
        model = spline(n_knots, "quantile").fit(women[["age", "bmi"]].values, women["cholesterol"])
        at_25, at_55, at_74, at_79 = model.predict([[age, 25] for age in (25, 55, 74, 79)])
        assert at_25 < at_74 < at_55
        assert (at_79 > at_74) == (n_knots == 4)


def predict_growth(X, y, X_new):
    """The scheme lists no penalized spline."""
    return make_pipeline(SplineTransformer(12), RidgeCV()).fit(X, y).predict(X_new)


def neighbor_average(x, y, x_new, m):
    return [
        sum(value for _, value in sorted(zip((x - at) ** 2, y, strict=True))[:m]) / m
        for at in x_new
    ]


def bias_and_variance(fits, truth):
    table = pd.DataFrame(fits)
    return [((table.mean() - truth) ** 2).mean(), table.var().mean()]


def scaled_neighbors(X, y, X_new, m):
    model = KNeighborsRegressor(n_neighbors=m, weights="distance")
    return model.fit((X - X.mean()) / X.std(), y).predict((X_new - X.mean()) / X.std())


def cubic_spline(x, y, knots, x_new):
    def columns(v):
        return np.array([v, v**2, v**3] + [(v > t) * (v - t) ** 3 for t in knots]).T

    return LinearRegression().fit(columns(x), y).predict(columns(x_new))


def local_line(x, y, x0, radius):
    near = abs(x - x0) < radius
    w = (1 - (abs(x[near] - x0) / radius) ** 3) ** 3
    return np.polyval(np.polyfit(x[near], y[near], 1, w=np.sqrt(w)), x0)


def plot_dependence(X, y, column, values):
    model, changed, means = spline(3, "quantile").fit(X, y), X.copy(), []
    for value in values:
        changed[column] = value
        means.append(np.mean(model.predict(changed)))
    plt.plot(values, means, "o-")


@pytest.mark.parametrize(
    "answer",
    [
        predict_growth,
        neighbor_average,
        bias_and_variance,
        scaled_neighbors,
        cubic_spline,
        local_line,
        plot_dependence,
    ],
)
def test_an_answer_written_another_way_is_correct(answer):
    assert "Correct" in check(answer.__name__, answer).html


@pytest.mark.parametrize("m", [1, 9, 100])
def test_the_moving_figure_draws_what_the_library_predicts(m):
    run = run_cells(NAME, "def bump", "def neighbors_of")
    panel, _ = run["neighbors_of"](m, 0.3)
    fit = next(layer for layer in panel.layers if layer.pen.label == "Fit")
    library = KNeighborsRegressor(m).fit(run["X"], run["y"])
    assert fit.y[0] == pytest.approx(library.predict(fit.x.T))


@pytest.mark.parametrize("seed", range(3))
def test_the_parts_add_up_to_the_test_error_which_is_lowest_in_between(seed):
    parts = run_cells(NAME, "def bump", "def many_fits", "def expected_mse", seed=seed)["parts"]
    total = parts["Squared bias"] + parts["Variance"] + 0.16
    assert parts["Test MSE"].to_numpy() == pytest.approx(total.to_numpy(), rel=0.05)
    assert 3 < total.idxmin() < 20


def test_the_spline_wins_clearly_only_with_a_knot_on_the_peak():
    run = run_cells(NAME, "def bump", "def spline", "def knots_and_powers")
    for knots, ratio in [(8, 0.93), (9, 0.03)]:
        biases = re.findall(r"0\.\d+", run["knots_and_powers"](knots)[1])
        assert float(biases[0]) / float(biases[1]) == pytest.approx(ratio, abs=0.05)
