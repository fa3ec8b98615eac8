"""The conclusions of 08_regression_diagnostics over many seeds, and students' answers."""

import numpy as np
import pandas as pd
import pytest
import seaborn as sns
import statsmodels.api as sm
import statsmodels.formula.api as smf
from scipy import signal, stats
from sklearn.linear_model import LinearRegression

from course_lib import check, diagnose, draw_case, load

X = np.linspace(1, 10, 120)
DESIGN = sm.add_constant(X)


def test_breusch_pagan_catches_the_fan_and_misses_the_curve():
    rng = np.random.default_rng(0)

    def flagged(shift, scale):
        fits = (sm.OLS(rng.normal(shift, scale, 120), DESIGN).fit() for _ in range(100))
        return np.mean([sm.stats.het_breuschpagan(fit.resid, DESIGN)[1] < 0.05 for fit in fits])

    assert flagged(0, X**1.5) > 0.97
    assert flagged(0, 1) < 0.12
    assert flagged(0.3 * (X - 5.5) ** 2, 1) < 0.2


def test_huber_resists_an_outlier_but_not_one_with_high_leverage():
    rng = np.random.default_rng(0)

    def slopes(odd_x, odd_y):
        design = sm.add_constant(np.append(X[3::6], odd_x))
        y = np.append(rng.normal(2 + X[3::6]), odd_y)
        return [model(y, design).fit().params[1] for model in (sm.OLS, sm.RLM)]

    assert np.median([slopes(5.5, 20)[0] for _ in range(20)]) == pytest.approx(1, abs=0.1)
    squares, huber = np.median([slopes(9, 24) for _ in range(20)], axis=0)
    assert squares > 1.25 and huber == pytest.approx(1, abs=0.1)
    squares, huber = np.median([slopes(30, 8) for _ in range(20)], axis=0)
    assert squares < 0.3 and huber < 0.7


@pytest.mark.parametrize("seed", range(10))
def test_autoregressive_errors_have_a_fading_acf_and_one_spike_in_the_pacf(seed):
    errors = signal.lfilter([1], [1, -0.7], np.random.default_rng(seed).normal(size=444))
    e = signal.detrend(errors)
    partial = sm.tsa.pacf(e, nlags=6, method="ywm")
    assert sm.stats.durbin_watson(e) < 1
    assert sm.tsa.acf(e, nlags=2)[2] > 0.25
    assert partial[1] > 0.5 and abs(partial[2:]).max() < 0.16


def test_a_vif_of_50_costs_fifty_times_the_rows_and_spares_the_sum():
    rng = np.random.default_rng(0)

    def slopes(n, correlation):
        x = rng.multivariate_normal([0, 0], [[1, correlation], [correlation, 1]], (500, n))
        y = x.sum(axis=2, keepdims=True) + rng.normal(size=(500, n, 1))
        return np.linalg.solve(x.mT @ x, x.mT @ y)[..., 0]

    collinear = slopes(1250, 0.99)
    assert collinear.std() == pytest.approx(slopes(25, 0).std(), rel=0.15)
    assert collinear.sum(axis=1).std() < 0.04


@pytest.mark.parametrize("seed", range(10))
def test_undoing_a_log_falls_short_of_the_mean_and_smearing_repairs_it(seed):
    x = np.linspace(0, 1, 3000)
    y = np.exp(x + np.random.default_rng(seed).gamma(9, 0.13, 3000))
    fit = sm.OLS(np.log(y), sm.add_constant(x)).fit()
    typical = np.exp(fit.fittedvalues).mean()
    assert typical < 0.94 * y.mean()
    assert typical * np.exp(fit.resid).mean() == pytest.approx(y.mean(), rel=0.01)


def test_one_smearing_factor_serves_every_quarter_of_the_wages():
    wages = load("wages")
    fit = smf.ols("np.log(wage) ~ education + experience + I(experience**2)", wages).fit()
    factors = np.exp(fit.resid).groupby(pd.qcut(fit.fittedvalues, 4, labels=False)).mean()
    assert fit.nobs == len(wages)
    assert factors.between(1.06, 1.09).all()


@pytest.mark.parametrize(
    ("name", "y", "x", "is_curved"),
    [
        ("nhanes", "systolic", "age", False),
        ("bikes", "rentals", "temp_c", True),
        ("nhanes", "cholesterol", "age", True),
        ("nhanes", "weight_kg", "height_cm", False),
    ],
)
def test_only_two_of_the_four_real_fits_miss_a_curve(name, y, x, is_curved):
    data = load(name)
    line, bent = (smf.ols(f"{y} ~ {x}{more}", data) for more in ("", f" + I({x}**2)"))
    gain = 1 - bent.fit().ssr / line.fit().ssr
    assert gain > 0.04 if is_curved else gain < 0.004
    if is_curved:  # even if neighboring rows are alike
        assert bent.fit(cov_type="HAC", cov_kwds={"maxlags": 30}).tvalues.iloc[2] < -2.5


def test_the_runs_in_rentals_are_not_the_work_of_storms_or_gaps():
    bikes = load("bikes")
    e = smf.ols("rentals ~ temp_c + I(temp_c**2) + wet_hours + day", bikes).fit().resid
    assert e.where((bikes["hours_recorded"] == 24) & (e.abs() < 2500)).autocorr() > 0.5


def test_engel_s_unequal_variance_in_logs_rests_on_the_richest_households():
    def statistic(rows):
        fit = sm.OLS(rows["foodexp"], sm.add_constant(rows["income"])).fit()
        return sm.stats.het_breuschpagan(fit.resid, fit.model.exog)[0]

    engel = load("engel").sort_values("income")
    assert statistic(np.log(engel)) > 10
    for dropped in (3, 4, 5):
        assert statistic(np.log(engel[:-dropped])) < 3.84 < 20 < statistic(engel[:-dropped])


def test_the_repaired_murder_model_fits_better_in_murders_too():
    states, terms = load("statecrime"), "hs_grad + poverty + single + urban"
    first = smf.ols(f"murder ~ {terms}", states).fit()
    repaired = smf.ols(f"np.log(murder) ~ {terms} + I(hs_grad**2)", states).fit()
    assert np.sum((states["murder"] - np.exp(repaired.fittedvalues)) ** 2) < first.ssr
    assert repaired.aic + 2 * np.log(states["murder"]).sum() < first.aic - 10


def test_the_centered_interaction_is_well_conditioned_on_one_scale():
    adults = load("nhanes")[["systolic", "age", "bmi"]].dropna()
    assert smf.ols("systolic ~ age * bmi", adults.apply(stats.zscore)).fit().condition_number < 2


def solved_case(id):
    """As the lesson advises: the odd row first, then the mean, then the rest."""
    data = draw_case("diagnosis_case", id)
    fit = smf.ols("y ~ x1 + x2", data).fit()
    report = diagnose(fit, time_ordered=True, plot=False)
    flagged = report.checks["verdict"] == "flagged"
    found = "nothing wrong", "keep the fit"
    if report.rows["cooks_distance"].max() > 0.5:
        found = "an influential row", "refit without the row"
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
