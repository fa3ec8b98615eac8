"""The keys of 17_homework_regression against its data, and answers in a student's own style."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf

from course_lib import check, draw_case, load
from tests.lessons.lesson_cells import run_cells

NAME = "17_homework_regression"
wages = load("wages")
SIMPLE = "np.log(wage) ~ education + experience"
MODELS = run_cells(NAME, "wages = ", "formulas = {")["models"]
CURVED, PLACED = (MODELS[number].model.formula for number in (3, 5))


def percent(slope):
    return 100 * np.expm1(4 * slope)


def test_each_statement_about_the_simplest_model_is_clearly_true_or_clearly_false():
    fit = MODELS[1]
    e = fit.resid
    by_experience = e.groupby(pd.cut(wages["experience"], [-1, 4, 15, 23], labels=False))
    few, middle, many = by_experience.mean() / by_experience.sem()
    assert fit.get_influence().cooks_distance[0].max() < 0.05
    assert sm.stats.het_breuschpagan(e, sm.add_constant(fit.fittedvalues))[1] < 1e-9
    assert 1 / (1 - wages["education"].corr(wages["experience"]) ** 2) < 2
    assert (e[e.abs() > 2 * e.std()] > 0).mean() > 0.75
    assert max(few, many) < -3 and middle > 2
    assert check("faults_found", {"b", "e"}).status == "correct"


def test_every_sound_interval_for_the_premium_is_accepted():
    model, rng = smf.ols(PLACED, wages), np.random.default_rng(0)
    fits = [model.fit(cov_type=kind) for kind in ("nonrobust", "HC0", "HC3")]
    ends = [percent(fit.conf_int().loc["education", 0]) for fit in fits]
    slope, error = fits[0].params["education"], fits[0].bse["education"]
    ends.append(percent(slope) - 1.96 * 400 * np.exp(4 * slope) * error)  # the delta method
    resamples = rng.integers(len(wages), size=(500, len(wages)))
    slopes = [np.linalg.lstsq(model.exog[rows], model.endog[rows])[0][1] for rows in resamples]
    ends.append(percent(np.quantile(slopes, 0.025)))
    assert {check("lowest_premium", end).status for end in ends} == {"correct"}


def test_the_premium_survives_weights_regions_neighbors_and_a_freer_curve():
    regions = {"groups": pd.factorize(wages["region_1966"])[0]}
    fits = [
        smf.wls(PLACED, wages, weights=wages["survey_weight"]).fit(cov_type="HC3"),
        smf.ols(PLACED, wages).fit(cov_type="cluster", cov_kwds=regions, use_t=True),
        smf.ols(PLACED, wages).fit(cov_type="HAC", cov_kwds={"maxlags": 30}),  # sorted by place
        smf.ols("np.log(wage) ~ education + C(experience) + south + metro", wages).fit(),
    ]
    for fit in fits:
        assert 34 < percent(fit.params["education"]) < 43
        assert percent(fit.conf_int().loc["education", 0]) > 28


def test_one_slope_for_schooling_is_fair_to_the_step_from_12_years_to_16():
    two = wages.query("education in (12, 16)")
    assert 34 < percent(smf.ols(PLACED, two).fit().params["education"]) < 43


def test_the_ranges_hold_nine_men_in_ten_at_low_and_high_predictions():
    fit = MODELS[3]
    low, high = np.exp(fit.get_prediction().conf_int(obs=True, alpha=0.1)).T
    inside = wages["wage"].between(low, high)
    assert (
        inside.groupby(pd.qcut(fit.fittedvalues, 3, labels=False)).mean().between(0.87, 0.93).all()
    )


def worth_of_a_score(men):
    def rmse(formula):
        folds = []
        for number, held in men[men["iq"].notna()].groupby("fold"):
            fit = smf.ols(formula, men[men["fold"] != number]).fit()
            folds.append(np.mean((np.log(held["wage"]) - fit.predict(held)) ** 2) ** 0.5)
        return np.mean(folds)

    return rmse(SIMPLE), rmse(SIMPLE + " + iq")


def pay_range(men, education, experience):
    man = {"education": education, "experience": experience}
    frame = smf.ols(CURVED, men).fit().get_prediction(man).summary_frame(alpha=0.1)
    return np.exp(frame["obs_ci_lower"][0]), np.exp(frame["obs_ci_upper"][0])


def premium_interval(survey):
    """A bootstrap of towns, which the scheme does not list."""
    Z = np.column_stack([survey[["education", "experience"]], np.ones(len(survey))])
    Z, town = np.column_stack([Z, np.log(survey["wage"])]), survey["town"].to_numpy()
    products = np.array([Z[town == t].T @ Z[town == t] for t in set(town)])
    sums = products[np.random.default_rng().integers(len(products), size=(200, len(products)))]
    sums = sums.sum(axis=1)
    slopes = np.linalg.solve(sums[:, :3, :3], sums[:, :3, 3:])[:, 0, 0]
    return percent(np.quantile(slopes, [0.025, 0.975]))


@pytest.mark.parametrize("answer", [worth_of_a_score, pay_range, premium_interval])
def test_an_answer_written_another_way_is_correct(answer):
    assert check(answer.__name__, answer).status == "correct"


def audited(id):
    data = draw_case("own_payroll", id)
    fit, curved, leveled = (smf.ols(f, data).fit() for f in (SIMPLE, CURVED, SIMPLE + " + plant"))
    found = "nothing wrong", "none"
    if data["education"].max() > 25:
        found = "impossible records", "drop those rows"
        fit = smf.ols(SIMPLE, data.query("education < 25")).fit()
    elif curved.compare_f_test(fit)[1] < 0.01:
        found, fit = ("a missed curve", "add a square"), curved
    elif leveled.compare_f_test(fit)[1] < 0.01:
        found, fit = ("plants differ", "a level for each plant"), leveled
    elif sm.stats.het_breuschpagan(fit.resid, fit.model.exog)[1] < 0.01:
        found = "unequal variance", "robust standard errors"
    estimate = 100 * fit.params["education"]
    return {"id": id, "diagnosis": found[0], "remedy": found[1], "estimate": estimate}


def test_the_usual_tests_solve_every_kind_of_payroll():
    reports = [audited(id) for id in range(16)]
    assert len({report["diagnosis"] for report in reports}) == 5
    assert [r for r in reports if check("own_payroll", r).status != "correct"] == []
