"""What 01_least_squares claims, and right answers in a student's own style."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from scipy import stats

from course_lib import check, load
from tests.lessons.lesson_cells import prose, run_cells

NAME = "01_least_squares"
other_seeds = pytest.mark.parametrize("seed", range(3))
SAMPLE, MANY_SAMPLES = "truth = ", "samples = truth"


@other_seeds
def test_the_covariance_matrix_describes_repeated_samples(seed):
    lesson = run_cells(
        NAME, SAMPLE, MANY_SAMPLES, "estimates.cov()", "X = np.column_stack([np.ones(n)", seed=seed
    )
    formula = np.linalg.inv(lesson["X"].T @ lesson["X"])
    assert lesson["estimates"].cov().to_numpy() == pytest.approx(formula, rel=0.08)
    assert f"{{{formula[0, 0]:.3f}}} = {np.sqrt(formula[0, 0]):.2f}" in prose(NAME)


def test_the_worked_covariance_matrix_is_that_of_statsmodels():
    assert "$(0, 1)$, $(1, 5)$ and $(2, 3)$" in prose(NAME)
    fit = sm.OLS([1, 5, 3], sm.add_constant([0, 1, 2])).fit()
    (a, b), (c, d) = fit.cov_params().round().astype(int)
    assert rf"matrix is $\begin{{bmatrix}} {a} & {b} \\ {c} & {d} " in prose(NAME)


@pytest.mark.parametrize(("at", "words"), [(5, "in the middle"), (20, "at $x = 20$")])
def test_the_moving_points_leverage_is_that_of_statsmodels(at, words):
    lesson = run_cells(NAME, "def one_point_moves")
    fit = sm.OLS(
        np.append(lesson["ten_y"], 3), sm.add_constant(np.append(lesson["ten_x"], at))
    ).fit()
    leverage = f"{fit.get_influence().hat_matrix_diag[-1]:.2f}"
    assert lesson["one_point_moves"]((at, 3))[-1].startswith(f"Leverage {leverage}")
    assert f"{leverage} {words}" in prose(NAME)


def test_about_one_drawn_interval_in_20_misses_at_every_size():
    intervals = run_cells(NAME, "def slope_intervals")["intervals"]
    for low, high in map(np.transpose, intervals.values()):
        assert 3 <= np.sum((low > 0.5) | (high < 0.5)) <= 7


@other_seeds
def test_least_squares_beats_a_linear_rival_but_not_every_rival(seed):
    cells = SAMPLE, MANY_SAMPLES, "def three_slopes", "heavy_samples = "
    normal, heavy = run_cells(NAME, *cells, seed=seed)["rivals"].values()
    assert [*normal.mean(), *heavy.mean()] == pytest.approx([0.5] * 6, abs=0.015)
    assert normal.std()["Least squares"] < normal.std()["End points"] / 2
    assert heavy.std()["Median of pairs"] < heavy.std()["Least squares"] < heavy.std()["End points"]


def test_the_bill_slope_reverses_within_every_species():
    lesson = run_cells(NAME, "penguins = ", "pooled = ", "parallel = ")
    pooled, within = (lesson[fit].params["bill_length_mm"] for fit in ("pooled", "parallel"))
    assert f"from {pooled:.2f} to {within:+.2f}" in prose(NAME)
    for _, birds in lesson["penguins"].groupby("species"):
        assert stats.linregress(birds.bill_length_mm, birds.bill_depth_mm).slope > 0


def test_the_sound_report_quotes_its_output_and_survives_its_assumptions():
    lesson = run_cells(NAME, "people = ", "weight = ")
    fit, men = lesson["weight"], lesson["men"]
    robust = fit.model.fit(cov_type="HC3")
    for one in (fit, robust):
        assert "by {:.0f} to {:.0f} kg".format(*10 * one.conf_int().loc["height_cm"]) in prose(NAME)
        mean = one.get_prediction(pd.DataFrame({"height_cm": [175]})).conf_int()[0]
        assert "at {:.0f} to {:.0f} kg".format(*mean) in prose(NAME)
    assert smf.ols("weight_kg ~ height_cm + I(height_cm**2)", men).fit().pvalues.iloc[-1] > 0.2


def test_sex_accounts_for_the_smoking_groups_gaps_in_hdl():
    lesson = run_cells(NAME, "people = ", "smoking_p = ")
    people = lesson["people"]
    assert smf.ols("hdl ~ smoking", people).fit().f_pvalue < 1e-5 < 0.1 < lesson["smoking_p"]
    by_sex = smf.ols("hdl ~ smoking + sex", people).fit(cov_type="HC3")
    assert by_sex.wald_test_terms(scalar=True).table.pvalue["smoking"] > 0.1


def test_the_gap_in_pressure_at_70_is_no_artifact_of_straight_lines():
    people = load("nhanes")
    fit = smf.ols("systolic ~ age * sex", people).fit()
    gap = np.diff(fit.predict(pd.DataFrame({"age": 70, "sex": ["female", "male"]})))[0]
    assert check("gap_at_70", gap).status == "correct"
    near_70 = people.query("62 <= age <= 78").groupby("sex").systolic.mean()
    assert near_70["male"] - near_70["female"] == pytest.approx(gap, abs=2.5)


def test_the_womens_heights_meet_the_assumptions_of_both_intervals():
    women = load("nhanes").query("sex == 'female' and 40 <= age < 80").dropna(subset="height_cm")
    fit = smf.ols("height_cm ~ age", women).fit()
    assert smf.ols("height_cm ~ age + I(age**2)", women).fit().pvalues.iloc[-1] > 0.2
    assert np.allclose(fit.HC3_se, fit.bse, rtol=0.05)
    assert check("at_least_cm", -20 * fit.conf_int().loc["age", 1]).status == "correct"
    for obs, low, high in ((True, 0.92, 0.98), (False, 0, 0.1)):
        held = women.height_cm.between(*fit.get_prediction().conf_int(obs=obs).T)
        assert held.groupby(women.age // 10).mean().between(low, high).all()


def heights_by_rule_of_thumb(women, age):
    line = np.polyfit(women.age, women.height_cm, 1)
    spread = np.std(women.height_cm - np.polyval(line, women.age))
    return np.polyval(line, age) - 2 * spread, np.polyval(line, age) + 2 * spread


def heights_by_quantile_regression(women, age):
    model = smf.quantreg("height_cm ~ age", women)
    return [model.fit(q=q, max_iter=5000).params @ [1, age] for q in (0.025, 0.975)]


def sidak_p_value(predictors, y):
    return 1 - (1 - min(stats.pearsonr(column, y).pvalue for column in predictors.T)) ** 8


def losses_by_loop(x, y, intercept, slope):
    misses = [b - intercept - slope * a for a, b in zip(x, y, strict=True)]
    return [sum(miss * miss for miss in misses), sum(abs(miss) for miss in misses)]


def coefficients_by_inverse(predictors, y):
    X = np.hstack([np.ones((len(y), 1)), predictors])
    return np.linalg.inv(X.T @ X) @ X.T @ y.reshape(-1, 1)


def errors_by_pseudoinverse(X, residuals):
    return np.std(residuals, ddof=X.shape[1]) * np.linalg.norm(np.linalg.pinv(X), axis=1)


def f_from_a_ratio(sse_small, sse_large, k_small, k_large, n):
    F = (sse_small / sse_large - 1) * (n - k_large) / (k_large - k_small)
    return {"F": F, "p": 1 - stats.f(k_large - k_small, n - k_large).cdf(F)}


def slopes_without_a_baseline(penguins):
    formula = "body_mass_g ~ species + species:flipper_length_mm"
    return smf.ols(formula, penguins).fit().params.iloc[3:]


def interval_by_formula(penguins, flipper, species, level):
    fit = smf.ols("body_mass_g ~ species + flipper_length_mm", penguins).fit()
    row = np.array([1, species == "Chinstrap", species == "Gentoo", flipper])
    spread = np.sqrt(row @ fit.cov_params() @ row + fit.scale)
    return stats.t.interval(level, fit.df_resid, loc=row @ fit.params, scale=spread)


@pytest.mark.parametrize(
    ("exercise", "answer"),
    [
        ("line_losses", losses_by_loop),
        ("normal_equations", coefficients_by_inverse),
        ("coefficient_errors", errors_by_pseudoinverse),
        ("nested_f_test", f_from_a_ratio),
        ("mass_slopes", slopes_without_a_baseline),
        ("mass_interval", interval_by_formula),
        ("usual_heights", heights_by_rule_of_thumb),
        ("usual_heights", heights_by_quantile_regression),
        ("anything_here", sidak_p_value),
    ],
)
def test_another_right_answer_passes(exercise, answer):
    assert "Correct" in check(exercise, answer).html
