"""The conclusions of 08_regression_diagnostics over many seeds, and students' answers."""

import re

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
import seaborn as sns
import statsmodels.api as sm
import statsmodels.formula.api as smf
from scipy import stats
from sklearn.linear_model import LinearRegression

from autograder.exercises.extra_harvest import reported_plots
from course_lib import check, diagnose, draw_case, load
from tests.lessons.lesson_cells import prose, run_cells

NAME = "08_regression_diagnostics"
FOUR_FITS = "departures = {"


def caption_numbers(frame):
    return [float(number) for number in re.findall(r"-?\d+\.\d+", frame[-1])]


@pytest.mark.parametrize("seed", [None, 0, 1])
def test_four_fits_share_one_table_and_breusch_pagan_catches_the_fan(seed):
    fits = run_cells(NAME, FOUR_FITS, seed=seed)["fits"]
    assert np.ptp([(f.params["x"], f.bse["x"], f.aic) for f in fits.values()], axis=0).max() < 1e-9
    fanned = fits["Fanned"]
    assert sm.stats.het_breuschpagan(fanned.resid, fanned.model.exog)[1] < 0.01
    assert stats.kurtosis(fits["Heavy-tailed"].resid) > 3


def test_the_moving_row_has_the_leverage_and_cook_s_distance_of_statsmodels():
    lesson = run_cells(NAME, FOUR_FITS, "sound = fits", "def one_odd_row")
    found = {}
    for row in (30, 30), (6, 20), (30, 8):
        assert str(row) in prose(NAME)
        rows = pd.concat([lesson["sound"], pd.DataFrame([row], columns=["x", "y"])])
        fit = smf.ols("y ~ x", rows).fit()
        influence = fit.get_influence()
        leverage, _, distance, slope, _ = found[row] = caption_numbers(lesson["one_odd_row"](row))
        wanted = influence.hat_matrix_diag[-1], influence.cooks_distance[0][-1], fit.params["x"]
        assert (leverage, distance, slope) == pytest.approx(wanted, abs=0.006)
    assert [numbers[2] > 0.5 for numbers in found.values()] == [False, False, True]


@pytest.mark.parametrize("seed", [None, 0])
def test_a_vif_of_25_widens_a_slope_fivefold_and_spares_the_sum(seed):
    figure = run_cells(NAME, "def overlapping_predictors", seed=seed)["overlapping_predictors"]
    (alone, sum_alone), (overlapping, total) = (caption_numbers(figure(r)) for r in (0, 0.98))
    assert overlapping / alone == pytest.approx(5, rel=0.15)
    assert total <= sum_alone


def test_the_two_readings_matter_together_and_neither_is_significant():
    lesson = run_cells(NAME, "readings = ", "overlap = ")
    fit, vif = lesson["fit"], 1 / (1 - lesson["overlap"])
    assert fit.f_pvalue < 0.001 and fit.pvalues[1:].min() > 0.3
    assert f"grown {np.sqrt(vif):.1f} times" in prose(NAME)
    assert "{:.2f} and {:.2f}".format(*fit.params[1:]) in prose(NAME)


def test_one_smearing_factor_serves_every_quarter_of_the_wages():
    lesson = run_cells(NAME, "scales = ", "logged = scales", "typical, smearing")
    fit = lesson["logged"]
    factors = np.exp(fit.resid).groupby(pd.qcut(fit.fittedvalues, 4, labels=False)).mean()
    assert factors.to_numpy() == pytest.approx(lesson["smearing"], abs=0.02)
    assert f"average {lesson['typical']:.2f} dollars" in prose(NAME)


def test_the_keyed_panels_miss_a_large_curve_and_the_others_none(monkeypatch):
    monkeypatch.setattr(plt, "show", lambda: plt.close("all"))
    curved = set()
    for letter, (formula, data, _) in run_cells(NAME, '"a": ("systolic')["panels"].items():
        square = f" + I({formula.split()[-1]}**2)"
        line, bent = (smf.ols(formula + more, data).fit() for more in ("", square))
        gain = 1 - bent.ssr / line.ssr
        assert not 0.004 < gain < 0.04
        curved |= {letter} if gain > 0.04 else set()
    assert check("wrong_mean", curved).status == "correct"


def test_the_runs_in_rentals_are_weekly_and_not_the_work_of_storms_or_gaps():
    e = run_cells(NAME, "daily = ")["daily"].resid
    assert e.where((load("bikes")["hours_recorded"] == 24) & (e.abs() < 2500)).autocorr() > 0.5
    acf = sm.tsa.acf(e, nlags=28)
    assert all(acf[lag] > acf[lag - 3] for lag in (7, 14, 21, 28))


def test_the_sound_report_says_what_its_data_show():
    [plots] = reported_plots()
    assert 1 / (1 - plots["nitrogen"].corr(plots["phosphate"]) ** 2) > 20
    fit = smf.ols("harvest ~ nitrogen + phosphate", plots).fit()
    assert fit.pvalues[1:].min() > 0.05 > fit.t_test("nitrogen + phosphate").pvalue


def solved_case(id):
    """As the lesson advises: the odd row first, then the mean, then the rest."""
    data = draw_case("diagnosis_case", id)
    fit = smf.ols("y ~ x1 + x2", data).fit()
    report = diagnose(fit, time_ordered=True, plot=False)
    flagged = report.checks["verdict"] == "flagged"
    found = "nothing wrong", "keep the fit"
    if report.rows["cooks_distance"].max() > 0.5:
        found = "an influential row", "report both fits"
        fit = smf.ols("y ~ x1 + x2", data.drop(report.rows["cooks_distance"].idxmax())).fit()
    elif flagged["curvature"]:
        found = "a missed curve", "add a square"
        fit = smf.ols("y ~ x1 + x2 + I(x2**2)", data).fit()
    elif flagged["unequal_variance"]:
        found = "unequal variance", "repair the standard errors"
    elif flagged["autocorrelation"]:
        found = "autocorrelation", "repair the standard errors"
    elif flagged["collinearity"]:
        found = "collinearity", "keep the fit"
    return {"id": id, "diagnosis": found[0], "remedy": found[1], "estimate": fit.params["x1"]}


def test_the_lesson_s_advice_solves_every_kind_of_case():
    reports = [solved_case(id) for id in range(24)]
    assert len({report["diagnosis"] for report in reports}) == 6
    assert [r for r in reports if check("diagnosis_case", r).status != "correct"] == []


def wage_bill(staff, hires):
    fit = smf.ols("np.log(wage) ~ education + experience", staff).fit()
    return sum(np.exp(fit.predict(hires) + fit.scale / 2))


def standardize(residuals, leverage, k):
    s = (sum(e * e for e in residuals) / (len(residuals) - k)) ** 0.5
    return [e / (s * (1 - h) ** 0.5) for e, h in zip(residuals, leverage, strict=True)]


def breusch_pagan(X, residuals, power=2):
    response = residuals**power
    statistic = len(X) * LinearRegression().fit(X[:, 1:], response).score(X[:, 1:], response)
    return [statistic, 1 - stats.chi2(len(X[0]) - 1).cdf(statistic)]


def plot_log_spread(households):
    fit = smf.ols("foodexp ~ income", np.log(households)).fit()
    r = fit.get_influence().summary_frame()["student_resid"]
    sns.regplot(x=fit.fittedvalues, y=r.abs() ** 0.5, lowess=True)


def refit(data, formula):
    rows = diagnose(smf.ols(formula, data).fit(), plot=False).rows
    return smf.ols(formula, data[data.index != rows["cooks_distance"].idxmax()]).fit().params


def durbin_watson(quarters, formula):
    e = smf.ols(formula, quarters).fit().resid
    e.index = quarters["year"] + quarters["quarter"] / 4
    return (e.sort_index().diff() ** 2).sum() / (e**2).sum()


def cost_of_dropping(data, response, predictors):
    def fit(name, names):
        return smf.ols(f"{name} ~ {'+'.join(set(names) - {name})}", data).fit()

    vif = pd.Series({name: 1 / (1 - fit(name, predictors).rsquared) for name in predictors})
    reduced = fit(response, vif.drop(vif.idxmax()).index)
    return vif.max(), (reduced.mse_resid / fit(response, predictors).mse_resid) ** 0.5


ANSWERS = {
    "wage_bill": wage_bill,
    "standardize_residuals": standardize,
    "breusch_pagan": breusch_pagan,
    "plot_log_spread": plot_log_spread,
    "refit_without_worst": refit,
    "quarterly_durbin_watson": durbin_watson,
    "cost_of_dropping": cost_of_dropping,
}


@pytest.mark.parametrize("exercise", ANSWERS)
def test_an_answer_written_another_way_is_correct(exercise):
    assert "Correct" in check(exercise, ANSWERS[exercise]).html


def test_regressing_the_unsquared_residuals_is_recognized():
    card = check("breusch_pagan", lambda X, residuals: breusch_pagan(X, residuals, power=1))
    assert "regressed the residuals themselves" in card.html


def test_subtracting_slices_of_a_series_is_recognized():
    def by_label(quarters, formula):
        e = smf.ols(formula, quarters.sort_values(["year", "quarter"])).fit().resid
        return ((e[1:] - e[:-1]) ** 2).sum() / (e**2).sum()

    assert "by label" in check("quarterly_durbin_watson", by_label).html
