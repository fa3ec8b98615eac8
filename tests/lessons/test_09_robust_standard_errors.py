"""The conclusions of 09_robust_standard_errors over many samples, and students' answers."""

import re

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from scipy import stats

from autograder.exercises.procedures.simulated_coverage import exact_coverage
from course_lib import check, compare_standard_errors, draw_case
from tests.lessons.lesson_cells import prose, run_cells

NAME = "09_robust_standard_errors"
HOUSEHOLDS = "engel = ", "error_sds = "
SEEDS = pytest.mark.parametrize("seed", [None, 0])


def percents(frame):
    return [int(number) for number in re.findall(r"(\d+)%", frame[-1])]


def test_a_fan_halves_coverage_hc3_restores_it_and_weights_halve_the_sd_in_other_samples():
    lesson = run_cells(NAME, *HOUSEHOLDS, "weighted = ", "def fanned_errors", seed=0)
    classical, hc0, hc3 = percents(lesson["fanned_errors"](1))
    assert classical == pytest.approx(100 * (1 - lesson["missed"].mean()), abs=6)
    assert classical < 60 and 85 < hc0 < hc3 and hc3 > 90
    assert percents(lesson["fanned_errors"](0)) == pytest.approx([95, 93, 95], abs=2.5)
    assert lesson["weighted"].std() < 0.55 * lesson["slopes"].std()


@SEEDS
def test_the_figure_of_schools_has_the_exact_coverage(seed):
    figure = run_cells(NAME, "def schools_alike", seed=seed)["schools_alike"]
    for rho, pupils in (0.05, 5), (0.4, 5), (0.2, 20):
        school = np.repeat(np.arange(30), pupils)
        exact = 100 * exact_coverage(school, school, np.sqrt(rho), np.sqrt(1 - rho))
        classical, hc0, clustered = percents(figure(rho, pupils))
        assert (classical, hc0, clustered) == pytest.approx((exact, exact, 94), abs=3)


@SEEDS
def test_newey_west_helps_and_falls_short_on_persistent_errors(seed):
    figure = run_cells(NAME, "def lags_needed", seed=seed)["lags_needed"]
    classical, best = percents(figure(0.8))
    assert classical < 70 and 82 < best < 92
    assert percents(figure(0.95))[1] < 80


def test_star_is_clustered_by_school_and_its_missing_scores_are_balanced():
    lesson = run_cells(NAME, "star = ")
    star, errors = lesson["star"], [lesson[fit].bse["small"] for fit in ("clustered", "plain")]
    assert np.ptp(star["math"].isna().groupby(star["small"]).mean()) < 0.01
    assert lesson["clustered"].df_resid_inference + 1 == star["school"].nunique()
    assert "is {:.2f}, not {:.2f}".format(*errors) in prose(NAME)
    rooms = {"groups": lesson["tested"]["classroom"]}
    by_room = lesson["model"].fit(cov_type="cluster", cov_kwds=rooms).bse["small"]
    assert f"classroom would give {by_room:.2f}" in prose(NAME)


def test_only_the_last_mean_of_the_rentals_is_level_and_its_growth_survives_the_storms():
    lesson = run_cells(NAME, "bikes = ")
    *bent, level = (model.fit() for model in lesson["means"].values())

    def worst_slice(fit):
        averages = fit.resid.groupby(pd.qcut(fit.fittedvalues, 10, labels=False)).mean()
        return averages.abs().max() / fit.resid.std()

    assert worst_slice(level) < 0.2 < 0.5 < min(map(worst_slice, bent))
    assert f"about {np.expm1(level.params['years']):.0%} in a year" in prose(NAME)
    whole_days = smf.ols(level.model.formula, lesson["bikes"].query("hours_recorded == 24")).fit()
    assert whole_days.params["years"] == pytest.approx(level.params["years"], abs=0.04)


def test_whitening_is_generalized_least_squares():
    lesson = run_cells(NAME, "whitened = ")
    assert lesson["whitened"].params == pytest.approx(lesson["direct"].params)
    assert 4 < lesson["of_ols"][1, 1] / lesson["of_gls"][1, 1] < 6.25


def solved_case(id):
    data = draw_case("errors_case", id)
    model = sm.OLS(data["y"], sm.add_constant(data["x"]))
    e = model.fit().resid
    found, options = ("nothing wrong", "classical"), {}
    if sm.stats.durbin_watson(e) < 1.5:
        found = "correlated in time", "Newey-West"
        options = {"cov_type": "HAC", "cov_kwds": {"maxlags": 10}}
    elif e.groupby(data["site"]).mean().var() > 0.3 * e.var():
        found = "correlated in groups", "clustered"
        options = {"cov_type": "cluster", "cov_kwds": {"groups": data["site"]}}
    elif sm.stats.het_breuschpagan(e, model.exog)[1] < 0.01:
        found, options = ("unequal variance", "HC3"), {"cov_type": "HC3"}
    error = model.fit(**options).bse["x"]
    return {"id": id, "diagnosis": found[0], "remedy": found[1], "estimate": error}


def test_statsmodels_solves_every_kind_of_case():
    reports = [solved_case(id) for id in range(16)]
    assert len({report["diagnosis"] for report in reports}) == 4
    assert [r for r in reports if check("errors_case", r).status != "correct"] == []


def rain_with_ar1(days):
    X, y = days[["wet_hours", "temp_c"]].assign(ones=1).to_numpy(), days["rentals"].to_numpy()
    e = sm.OLS(y, X).fit().resid
    rho = sm.OLS(e[1:], e[:-1]).fit().params[0]
    fit = sm.GLSAR(y, X, rho=np.array([rho])).fit()
    return rho, fit.params[0], fit.bse[0]


def sibling_correlation(children):
    formula = "height ~ C(sex) + mother_height + father_height"
    ratio = smf.mixedlm(formula, children, groups=children["family"]).fit().params["Group Var"]
    return ratio / (ratio + 1)


def true_slope_sd(x, sds):
    a = (x - np.mean(x)) / (len(x) * np.var(x))
    return sum(a**2 * sds**2) ** 0.5


def sandwich(X, residuals):
    bread = np.linalg.inv(X.T @ X)
    return pd.DataFrame(bread @ X.T @ np.diag(residuals**2) @ X @ bread)


def hc3_errors(X, residuals):
    h = np.diag(X @ np.linalg.inv(X.T @ X) @ X.T)
    return np.diag(sandwich(X, residuals / (1 - h))) ** 0.5


def spending_interval(households, income):
    households["e2"] = smf.ols("foodexp ~ income", households).fit().resid ** 2
    spread = smf.ols("np.log(e2) ~ np.log(income)", households).fit()
    fit = smf.wls("foodexp ~ income", households, weights=1 / np.exp(spread.fittedvalues)).fit()
    new = pd.DataFrame({"income": [income]})
    frame = fit.get_prediction(new, weights=1 / np.exp(spread.predict(new))).summary_frame()
    return frame["obs_ci_lower"], frame["obs_ci_upper"]


def slope_of_changes(quarters, response, predictor, lags):
    fit = smf.ols(f"{response} ~ {predictor}", quarters - quarters.shift()).fit()
    row = compare_standard_errors(fit, lags=lags).loc[predictor]
    return row["estimate", ""], row["p", "HAC"]


def clustered_errors(X, residuals, groups):
    sums = [X[groups == g].T @ residuals[groups == g] for g in set(groups)]
    meat = sum(np.outer(v, v) for v in sums) * len(sums) / (len(sums) - 1)
    bread = np.linalg.inv(X.T @ X)
    return np.sqrt((bread @ meat @ bread).diagonal() * (len(X) - 1) / (len(X) - len(bread)))


def village_slope(villages):
    root = np.sqrt(villages["surveyed"])
    fit = sm.OLS(root * villages["water"], np.c_[root * villages["distance"], root]).fit()
    return {"se": fit.HC3_se.iloc[0], "slope": fit.params.iloc[0]}


def simulated_coverage(x, groups, group_sd, own_sd):
    hits, t = 0, stats.t.ppf(0.975, len(x) - 2)
    for _ in range(100):
        effects = np.random.normal(0, group_sd, len(set(groups)))
        y = effects[groups] + own_sd * np.random.randn(len(x))
        centered = x - x.mean()
        slope = centered @ y / (centered @ centered)
        e = y - y.mean() - slope * centered
        hits += abs(slope) < t * np.sqrt(e @ e / (len(x) - 2) / (centered @ centered))
    return hits / 100


ANSWERS = {
    "village_slope": village_slope,
    "simulated_coverage": simulated_coverage,
    "rain_with_ar1": rain_with_ar1,
    "sibling_correlation": sibling_correlation,
    "true_slope_sd": true_slope_sd,
    "hc0_sandwich": sandwich,
    "hc3_errors": hc3_errors,
    "weighted_spending_interval": spending_interval,
    "slope_of_changes": slope_of_changes,
    "clustered_errors": clustered_errors,
}


@pytest.mark.parametrize("exercise", ANSWERS)
def test_an_answer_written_another_way_is_correct(exercise):
    assert "Correct" in check(exercise, ANSWERS[exercise]).html
