"""What 02_r_squared_pitfalls claims, and right answers in a student's own style."""

import re

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from sklearn.linear_model import LinearRegression
from sklearn.metrics import mean_squared_error, r2_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures

from course_lib import check, load
from tests.lessons.lesson_cells import prose, reports_code, run_cells

NAME = "02_r_squared_pitfalls"
other_seeds = pytest.mark.parametrize("seed", range(3))
NOISE, CURVE = "X_all = ", "def draw_sample"


@other_seeds
def test_noise_raises_training_r2_and_ruins_test_r2(seed):
    scores = run_cells(NAME, NOISE, "scores = ", seed=seed)["scores"]
    assert scores["Training"].is_monotonic_increasing
    assert scores.loc[39, "Training"] == pytest.approx(1)
    assert scores.loc[31, "Test"] < 0 < scores.loc[1, "Test"]


@other_seeds
def test_the_spread_of_x_moves_r2_and_leaves_s(seed):
    draw = run_cells(NAME, NOISE, "def spread_x", seed=seed)["spread_x"]
    r2, s = np.array([re.findall(r"\d\.\d+", draw(sd)[-1]) for sd in (0.2, 2, 4)], float).T
    assert r2 == pytest.approx([0.04, 0.8, 0.94], abs=0.1)
    assert len(set(s)) == 1


@other_seeds
def test_a_line_through_a_parabola_has_a_high_r2_and_bad_ends(seed):
    line = run_cells(NAME, NOISE, "speed = ", seed=seed)["line"]
    assert line.rsquared > 0.94
    assert line.fittedvalues[0] < 0
    assert 130**2 / 170 - line.fittedvalues[-1] > 10


def test_the_logged_fit_is_read_rightly():
    lesson = run_cells(NAME, "wages = ", "logged = ")
    (intercept, slope), wages = lesson["logged"].params, lesson["wages"]
    at_12 = intercept + 12 * slope
    assert rf"{intercept:.3f} + 12 \times {slope:.3f} = {at_12:.2f}" in prose(NAME)
    assert np.exp(at_12) < wages.wage[wages.education == 12].mean()


@other_seeds
def test_variance_follows_its_rule_and_degree_9_needs_seven_runs(seed):
    lesson = run_cells(NAME, CURVE, "refits = ", "bias_squared = ", seed=seed)
    bias, variance = lesson["bias_squared"], lesson["variance"]
    assert variance == pytest.approx({d: (d + 1) * 0.09 / 20 for d in (1, 3, 9)}, rel=0.03)
    runs = np.ceil((variance[9] - variance[3]) / (bias[3] - bias[9]))
    assert check("runs_needed", runs).status == "correct"


@other_seeds
def test_average_test_error_finds_the_degree_and_training_error_does_not(seed):
    cells = CURVE, "refits = ", "def average_errors", "averages = "
    straight, curved = run_cells(NAME, *cells, seed=seed)["averages"].values()
    assert [*straight.idxmin(), *curved.idxmin()] == [12, 1, 12, 3]
    assert list(curved.loc[9]) == pytest.approx([0.09 * 0.5, 0.09 * 1.5], rel=0.04)


def test_adjusted_r2_admits_a_third_of_noise_and_is_fooled_by_a_search():
    lesson = run_cells(NAME, NOISE, "scores = ", "rose = ", "searched = ", seed=0)
    assert np.array_equal(lesson["rose"], lesson["t_size"] > 1)
    assert lesson["rose"].mean() == pytest.approx(0.32, abs=0.06)
    assert lesson["fit"].rsquared_adj > lesson["before"] + 0.1
    assert lesson["after"] < lesson["scores"].loc[1, "Test"]


def test_r2_and_the_size_of_a_miss_rank_the_age_groups_oppositely():
    lesson = run_cells(NAME, "people = ", "under_40, from_60 = ")
    assert lesson["young"].rsquared < lesson["old"].rsquared
    assert lesson["under_40"] < 0.85 * lesson["from_60"]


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
        first, second = lead_scores_by_smearing(rows)
        assert reports_code(NAME, "lead_scores")(rows)[1] > first + 0.08
        assert second == pytest.approx(first, abs=0.015)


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
