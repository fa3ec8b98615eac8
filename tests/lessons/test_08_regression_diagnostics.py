"""The conclusions of 08_regression_diagnostics over many seeds, and students' answers."""

import numpy as np
import pandas as pd
import pytest
import seaborn as sns
import statsmodels.api as sm
import statsmodels.formula.api as smf
from scipy import signal, stats
from sklearn.linear_model import LinearRegression

from course_lib import check, diagnose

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
