"""The conclusions of 12_neighbors_and_splines over many seeds, and answers in students' styles."""

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from sklearn.linear_model import LinearRegression, RidgeCV
from sklearn.model_selection import KFold
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import SplineTransformer, StandardScaler

from autograder.exercises.smoothing_judgment import CHOLESTEROL_GAP
from course_lib import Polynomial, check, cross_validate_models, load

GRID = np.linspace(-1, 1, 201)[:, None]


def bump(x):
    return x + 2 * np.exp(-25 * x**2)


def spline(n_knots, knots="uniform"):
    columns = SplineTransformer(n_knots, knots=knots, extrapolation="linear", include_bias=False)
    return make_pipeline(columns, LinearRegression())


def excess_error(model, seed, truth=bump, n=100):
    """Test MSE less the noise variance, averaged over 100 samples."""
    rng = np.random.default_rng(seed)
    X = rng.uniform(-1, 1, (n, 1))
    fits = model.fit(X, truth(X) + rng.normal(0, 0.4, (n, 100))).predict(GRID)
    return np.mean((fits - truth(GRID)) ** 2)


def test_test_error_is_squared_bias_plus_variance_and_is_lowest_in_between():
    for seed in range(10):
        X = np.random.default_rng(seed).uniform(-1, 1, (100, 1))
        errors = {m: excess_error(KNeighborsRegressor(m), seed) for m in (1, 9, 50)}
        assert errors[9] < min(errors[1], errors[50]) / 3
        for m, error in errors.items():
            bias = KNeighborsRegressor(m).fit(X, bump(X)).predict(GRID) - bump(GRID)
            assert error == pytest.approx(np.mean(bias**2) + 0.16 / m, rel=0.15)


@pytest.mark.parametrize("n", [30, 300])
def test_the_line_wins_only_when_the_truth_is_straight(n):
    for seed in range(5):
        for truth, line_wins in ((np.positive, True), (bump, False)):
            best = min(excess_error(KNeighborsRegressor(m), seed, truth, n) for m in (3, 9, 25))
            assert (excess_error(LinearRegression(), seed, truth, n) < best) == line_wins


def test_noise_columns_cost_neighbors_their_lead():
    ratios = {1: [], 11: []}
    for seed in range(20):
        rng = np.random.default_rng(seed)
        X = rng.uniform(-1, 1, (600, 11))
        y = bump(X[:, 0]) + rng.normal(0, 0.4, 600)
        for p, found in ratios.items():
            neighbors, line = (
                np.mean((y[100:] - model.fit(X[:100, :p], y[:100]).predict(X[100:, :p])) ** 2)
                for model in (KNeighborsRegressor(9), LinearRegression())
            )
            found.append(neighbors / line)
    assert max(ratios[1]) < 0.6
    assert np.median(ratios[11]) > 1


def test_the_spline_has_less_bias_than_a_polynomial_of_its_size():
    for seed in range(10):
        X = np.random.default_rng(seed).uniform(-1, 1, (100, 1))
        truth = bump(X[:, 0])
        unexplained = [1 - m.fit(X, truth).score(X, truth) for m in (spline(9), Polynomial(10))]
        assert unexplained[0] < unexplained[1] / 3


def test_a_local_line_beats_an_average_at_the_edge():
    x = np.linspace(-1, 1, 30)
    for seed in range(20):
        y = 3 * x + np.random.default_rng(seed).normal(0, 0.4, 30)
        local = sm.nonparametric.lowess(y, x, frac=0.5, it=0)[-1, 1]
        assert abs(local - 3) < abs(y[-15:].mean() - 3)


def test_on_wine_both_flexible_models_beat_the_line_and_raw_distances_lose():
    wine = load("wine")
    models = {
        "line": LinearRegression(),
        "raw": KNeighborsRegressor(10),
        "standardized": make_pipeline(StandardScaler(), KNeighborsRegressor(10)),
        "additive": spline(3, "quantile"),
    }
    X = wine[["color_intensity", "proline"]].to_numpy()
    for seed in range(5):
        folds = KFold(10, shuffle=True, random_state=seed)
        errors = cross_validate_models(models, X, wine["alcohol"], cv=folds)
        mse = errors.groupby("model")["val_mse"].mean()
        assert max(mse["additive"], mse["standardized"]) < mse["line"] < mse["raw"]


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


def test_cholesterol_peaks_in_middle_age_and_later_for_women_in_every_resample(adults):
    ages = np.column_stack([np.arange(20, 76), np.full(56, 25)])
    for seed in range(15):
        resample = adults.sample(frac=1, replace=True, random_state=seed)
        women, men = (
            20 + cholesterol_model(rows).predict(ages).argmax()
            for _, rows in resample.groupby("sex")
        )
        assert 35 < men < women < 65


def test_the_womens_last_upturn_depends_on_the_knots_but_their_peak_does_not(adults):
    women = adults.query("sex == 'female'")
    for n_knots in (3, 4, 5, 6):
        model = spline(n_knots, "quantile").fit(women[["age", "bmi"]].values, women["cholesterol"])
        at_25, at_55, at_74, at_79 = model.predict([[age, 25] for age in (25, 55, 74, 79)])
        assert at_25 < at_74 < at_55
        assert (at_79 > at_74) == (n_knots == 4)


def test_most_of_prolines_rise_is_the_cultivars():
    wine = load("wine").astype(float)
    rises = []
    for extra in ("", " + C(cultivar)"):
        fit = smf.ols("alcohol ~ bs(color_intensity, df=4) + bs(proline, df=4)" + extra, wine).fit()
        low, high = (fit.predict(wine.assign(proline=value)).mean() for value in (500, 1300))
        rises.append(high - low)
    assert rises[1] < rises[0] / 2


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
