"""The conclusions of 09_robust_standard_errors over many samples, and students' answers."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from scipy import signal

from course_lib import check, compare_standard_errors, draw_case, load

NEWEY_WEST = {"cov_type": "HAC", "cov_kwds": {"maxlags": 12}}


def coverage(models, **options):
    """Of a true slope of 0."""
    return np.mean([model.fit(use_t=True, **options).pvalues[1] > 0.05 for model in models])


def slope_sd(models):
    return np.std([model.fit().params[1] for model in models])


def test_a_fan_halves_coverage_hc3_restores_it_and_estimated_weights_halve_the_sd():
    income = load("engel")["income"].to_numpy()
    design = sm.add_constant(income)
    plain = [sm.OLS(y, design) for y in np.random.default_rng(0).normal(0, income, (400, 235))]
    powers = [np.polyfit(np.log(income), np.log(m.fit().resid ** 2), 1)[0] for m in plain]
    weighted = [sm.WLS(m.endog, design, income**-p) for m, p in zip(plain, powers, strict=True)]
    assert coverage(plain) < 0.62
    assert coverage(plain, cov_type="HC3") > 0.89
    assert coverage(weighted) > 0.91
    assert slope_sd(weighted) < 0.55 * slope_sd(plain)


def series(rho):
    return signal.lfilter([1], [1, -rho], np.random.default_rng(0).normal(size=(200, 2, 200)))


def regressions(pairs):
    return [sm.OLS(y, sm.add_constant(x)) for x, y in pairs]


def test_newey_west_helps_with_autoregressive_errors_and_modeling_them_helps_more():
    models = regressions(series(0.8))
    modeled = [sm.GLSAR(m.endog, m.exog, rho=1).iterative_fit() for m in models]
    assert coverage(models, cov_type="HC3") < 0.73
    assert 0.8 < coverage(models, **NEWEY_WEST) < 0.93
    assert np.mean([fit.pvalues[1] > 0.05 for fit in modeled]) > 0.9


def test_only_differencing_cures_random_walks():
    assert coverage(regressions(series(1)), **NEWEY_WEST) < 0.6
    assert coverage(regressions(np.diff(series(1)))) > 0.9


def test_grouped_rows_need_clustered_errors():
    rng = np.random.default_rng(0)
    school = np.repeat(np.arange(30), 20)
    scores = rng.normal(0, 4, (300, 30))[:, school] + rng.normal(0, 8, (300, 600))
    models = regressions((school, y) for y in scores)
    assert coverage(models, cov_type="HC0") < 0.72
    assert coverage(models, cov_type="cluster", cov_kwds={"groups": school}) > 0.89


def test_noise_at_the_ends_tilts_a_line_twice_as_much_as_noise_in_the_middle():
    x, rng = np.linspace(-1, 1, 14), np.random.default_rng(0)
    middle, ends = (
        np.polyfit(x, rng.normal(0, sd / np.linalg.norm(sd), (4000, 14)).T, 1)[0].std()
        for sd in (1.1 - abs(x), 0.1 + abs(x))
    )
    assert ends > 2 * middle


def test_the_small_class_gain_survives_other_clusters_and_the_missing_scores():
    star = load("star").assign(small=lambda table: 1 * (table["class_type"] == "small"))
    assert np.ptp(star["math"].isna().groupby(star["small"]).mean()) < 0.01
    tested = star.dropna(subset="math")
    model = smf.ols("math ~ small + C(school)", tested)
    for unit in ("classroom", "school"):
        fit = model.fit(cov_type="cluster", cov_kwds={"groups": tested[unit]}, use_t=True)
        assert 2 < fit.bse["small"] < 2.4
        assert fit.conf_int().loc["small", 0] > 4


def test_growth_and_rain_survive_long_memory_unequal_variance_and_short_days():
    bikes = load("bikes").assign(years=lambda table: table["day"] / 365)
    formula = "rentals ~ temp_c + I(temp_c**2) + wet_hours + years"
    model = smf.ols(formula, bikes)
    modeled = sm.GLSAR(model.endog, model.exog, rho=7).iterative_fit(10)
    whole_days = smf.ols(formula, bikes.query("hours_recorded == 24")).fit()
    assert modeled.params[4] > 4 * modeled.HC3_se[4]
    assert modeled.HC3_se[3] < 12
    assert whole_days.params["years"] == pytest.approx(1679, rel=0.1)
    assert whole_days.params["wet_hours"] == pytest.approx(-155, rel=0.15)


def test_seven_lags_leave_no_autocorrelation_in_the_rentals_and_one_lag_does():
    model = smf.ols("rentals ~ temp_c + I(temp_c**2) + wet_hours + day", load("bikes"))
    for order in (1, 7):
        noise = sm.GLSAR(model.endog, model.exog, rho=order).iterative_fit(10).wresid
        p = sm.stats.acorr_ljungbox(noise, [28], model_df=order)["lb_pvalue"].item()
        assert p > 0.1 if order == 7 else p < 1e-6


def test_rates_fall_as_unemployment_rises_in_each_era_and_without_the_wildest_quarters():
    changes = load("macrodata")[["tbilrate", "unemp"]].diff().dropna()
    for rows in (changes[:80], changes[100:], changes[changes["tbilrate"].abs() < 2]):
        fit = sm.OLS(rows["tbilrate"], sm.add_constant(rows["unemp"])).fit(**NEWEY_WEST)
        assert fit.conf_int().loc["unemp", 1] < 0


def test_the_richest_household_makes_most_of_the_gap_between_ols_and_wls():
    rest = load("engel").sort_values("income")[:-1]
    design = sm.add_constant(rest["income"])
    for power in (0, 2):
        fit = sm.WLS(rest["foodexp"], design, rest["income"] ** -power).fit()
        assert fit.params["income"] == pytest.approx(0.57, abs=0.025)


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


ANSWERS = {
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
