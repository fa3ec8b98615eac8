"""What 02_r_squared_pitfalls claims, and right answers in a student's own style."""

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from sklearn.linear_model import LinearRegression
from sklearn.metrics import mean_squared_error, r2_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures

from course_lib import check, load

many_seeds = pytest.mark.parametrize("seed", range(10))


@many_seeds
def test_noise_raises_training_r2_and_ruins_test_r2(seed):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(1040, 39))
    y = X[:, 0] + rng.normal(size=1040)
    models = {p: LinearRegression().fit(X[:40, :p], y[:40]) for p in (1, 2, 11, 31, 39)}
    training = [model.score(X[:40, :p], y[:40]) for p, model in models.items()]
    assert training == sorted(training)
    assert training[-1] == pytest.approx(1)
    assert models[31].score(X[40:, :31], y[40:]) < 0 < models[1].score(X[40:, :1], y[40:])


@many_seeds
def test_the_spread_of_x_moves_r2_and_leaves_s(seed):
    base, errors = np.random.default_rng(seed).normal(size=(2, 5000))
    fits = [sm.OLS(sd * base + errors, sm.add_constant(sd * base)).fit() for sd in (0.3, 1, 3)]
    assert [fit.rsquared for fit in fits] == pytest.approx([0.08, 0.5, 0.9], abs=0.03)
    assert [fit.scale for fit in fits] == pytest.approx([fits[0].scale] * 3)


@many_seeds
def test_average_test_error_finds_the_degree_and_training_error_does_not(seed):
    rng, x = np.random.default_rng(seed), np.linspace(-1, 1, 20)
    for truth, best in ((x, 1), (np.sin(3 * x), 3)):
        Y, Y_new = truth[:, None] + rng.normal(0, 0.3, (2, 20, 2000))
        fits = [np.polyval(np.polyfit(x, Y, degree), x[:, None]) for degree in range(13)]
        training, test = ([np.mean((part - fit) ** 2) for fit in fits] for part in (Y, Y_new))
        assert (np.argmin(training), np.argmin(test)) == (12, best)
        assert [training[9], test[9]] == pytest.approx([0.09 * 0.5, 0.09 * 1.5], rel=0.04)


@many_seeds
def test_adjusted_r2_admits_a_third_of_noise_and_is_fooled_by_a_search(seed):
    rng = np.random.default_rng(seed)
    X, noise = sm.add_constant(rng.normal(size=1040)), rng.normal(size=(1040, 300))
    y = X[:, 1] + rng.normal(size=1040)
    before = sm.OLS(y[:40], X[:40]).fit()
    new_parts = noise[:40] - X[:40] @ np.linalg.lstsq(X[:40], noise[:40])[0]
    gains = (before.resid @ new_parts) ** 2 / np.sum(new_parts**2, axis=0)
    t_size = np.sqrt(gains / ((before.ssr - gains) / 37))
    for column in np.argsort(abs(t_size - 1))[:10]:  # the closest calls
        fit = sm.OLS(y[:40], np.column_stack([X[:40], noise[:40, column]])).fit()
        assert abs(fit.tvalues[-1]) == pytest.approx(t_size[column])
        assert (fit.rsquared_adj > before.rsquared_adj) == (t_size[column] > 1)
    assert np.mean(t_size > 1) == pytest.approx(0.32, abs=0.08)
    searched = np.hstack([X, noise[:, np.argsort(t_size)[-10:]]])
    after = sm.OLS(y[:40], searched[:40]).fit()
    assert after.rsquared_adj > before.rsquared_adj + 0.1
    errors = [y[40:] - before.predict(X[40:]), y[40:] - after.predict(searched[40:])]
    assert errors[0] @ errors[0] < errors[1] @ errors[1]


@many_seeds
def test_a_line_through_a_parabola_has_a_high_r2_and_bad_ends(seed):
    speed = np.linspace(10, 130, 60)
    distance = speed**2 / 170 * np.random.default_rng(seed).normal(1, 0.03, 60)
    line = sm.OLS(distance, sm.add_constant(speed)).fit()
    assert line.rsquared > 0.94
    assert line.fittedvalues[0] < 0
    assert 130**2 / 170 - line.fittedvalues[-1] > 10


@many_seeds
def test_error_is_bias_variance_and_noise_and_degree_9_needs_seven_runs(seed):
    rng, x = np.random.default_rng(seed), np.linspace(-1, 1, 20)[:, None]
    truth = np.sin(3 * x)

    def refits(degree, runs):
        means = truth + rng.normal(0, 0.3 / np.sqrt(runs), (20, 8000))
        return means, np.polyval(np.polyfit(x[:, 0], means, degree), x)

    for degree, bias_squared in ((1, 0.1965), (3, 0.0041), (9, 0)):
        Y, fitted = refits(degree, 1)
        new, variance = truth + rng.normal(0, 0.3, Y.shape), (degree + 1) * 0.09 / 20
        assert np.mean((new - fitted) ** 2) == pytest.approx(bias_squared + variance + 0.09, 0.02)
        assert np.mean((Y - fitted) ** 2) == pytest.approx(bias_squared - variance + 0.09, 0.02)
    for runs, winner in ((6, 3), (7, 9)):
        assert min((3, 9), key=lambda d: np.mean((refits(d, runs)[1] - truth) ** 2)) == winner


def test_a_narrow_range_of_bmi_lowers_r2_and_not_the_accuracy():
    people = load("nhanes").dropna(subset=["waist_cm", "bmi"])
    for rows in (people, *(group for _, group in people.groupby("sex"))):
        narrow = rows[rows.bmi.between(25, 30)]
        survey, clinic = (smf.ols("waist_cm ~ bmi", part).fit() for part in (rows, narrow))
        assert clinic.rsquared < 0.35 < 0.8 < survey.rsquared
        assert clinic.scale < survey.scale
    survey = smf.ols("waist_cm ~ bmi", people).fit()
    from_line = survey.params["bmi"] ** 2 * people.bmi[people.bmi.between(25, 30)].var()
    clinic = smf.ols("waist_cm ~ bmi", people[people.bmi.between(25, 30)]).fit()
    assert clinic.rsquared == pytest.approx(0.25, abs=0.005)
    assert clinic.params["bmi"] > survey.params["bmi"]
    assert check("clinic_r2", from_line / (from_line + survey.scale)).status == "correct"


def test_the_log_models_lead_vanishes_with_or_without_the_highest_readings():
    adults = load("nhanes")[["blood_lead", "age", "sex"]].dropna()
    for rows in (adults, adults.nsmallest(len(adults) - 10, "blood_lead")):
        logged = smf.ols("np.log(blood_lead) ~ age + sex", rows).fit()
        first, second = lead_scores_by_smearing(rows)
        assert logged.rsquared > first + 0.08
        assert second == pytest.approx(first, abs=0.015)


@many_seeds
def test_the_cultivar_beats_twelve_measurements_on_other_splits_too(seed):
    wine = load("wine")
    train = wine.groupby("cultivar").sample(8, random_state=seed)
    test = wine.drop(train.index)
    columns = wine.columns.drop(["proline", "cultivar"])
    measured = LinearRegression().fit(train[columns], train.proline)
    by_label = test.cultivar.map(train.groupby("cultivar").proline.mean())
    assert r2_score(test.proline, by_label) > measured.score(test[columns], test.proline)


def test_the_measurements_add_little_to_the_cultivar():
    wine = load("wine")
    measurements = " + ".join(wine.columns.drop(["proline", "cultivar"]))
    formulas = [f"proline ~ C(cultivar){more}" for more in ("", f" + {measurements}")]
    alone, both = (smf.ols(formula, wine).fit().rsquared_adj for formula in formulas)
    assert both - alone < 0.05


def test_scoring_both_lead_models_in_logs_earns_half():
    def in_logs(adults):
        y = np.log(adults.blood_lead)
        first = smf.ols("blood_lead ~ age + sex", adults).fit()
        second = smf.ols("np.log(blood_lead) ~ age + sex", adults).fit()
        return r2_score(y, np.log(first.fittedvalues)), second.rsquared

    assert "2 of 4" in check("lead_scores", in_logs).html


def lead_scores_by_smearing(adults):
    X, y = pd.get_dummies(adults[["age", "sex"]], drop_first=True), adults.blood_lead
    medians = np.exp(LinearRegression().fit(X, np.log(y)).predict(X))
    return LinearRegression().fit(X, y).score(X, y), r2_score(y, medians * (y / medians).mean())


def narrow_fit_by_sklearn(penguins, low, high):
    rows = penguins[(penguins.flipper_length_mm >= low) & (penguins.flipper_length_mm <= high)]
    X, y = rows[["flipper_length_mm"]], rows["body_mass_g"]
    model = LinearRegression().fit(X, y)
    return model.score(X, y), (y - model.predict(X)).std(ddof=2)


def errors_by_pipeline(train, test, degrees):
    models = [make_pipeline(PolynomialFeatures(d), LinearRegression()) for d in degrees]
    models = [model.fit(train[["x"]], train.y) for model in models]
    return [[mean_squared_error(t.y, m.predict(t[["x"]])) for m in models] for t in (train, test)]


def paths_by_pandas(train, test, response, predictors):
    table = pd.DataFrame(columns=["test", "adjusted", "training"], dtype=float)
    for p in range(1, len(predictors) + 1):
        fit = smf.ols(response + " ~ " + " + ".join(predictors[:p]), train).fit()
        mse = ((test[response] - fit.predict(test)) ** 2).mean()
        table.loc[p] = [1 - mse / test[response].var(ddof=0), fit.rsquared_adj, fit.rsquared]
    table.plot(marker="o")
    plt.show()


@pytest.mark.parametrize(
    ("exercise", "answer"),
    [
        ("r_squared", lambda y, p: 1 - mean_squared_error(y, p) / np.var(y)),
        ("spread_for_r_squared", lambda r2, b, sigma: (r2 * sigma**2 / (b**2 - r2 * b**2)) ** 0.5),
        ("lead_scores", lead_scores_by_smearing),
        ("narrow_fit", narrow_fit_by_sklearn),
        ("errors_by_degree", errors_by_pipeline),
        ("adjusted_r_squared", lambda r2, n, p: ((n - 1) * r2 - p) / (n - p - 1)),
        ("r_squared_paths", paths_by_pandas),
    ],
)
def test_another_right_answer_passes(exercise, answer):
    assert "Correct" in check(exercise, answer).html
