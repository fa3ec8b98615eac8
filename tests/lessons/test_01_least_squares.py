"""What 01_least_squares claims, and right answers in a student's own style."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from scipy import stats

from course_lib import check, load

x = np.linspace(0, 10, 30)
X = sm.add_constant(x)
truth = 2 + 0.5 * x
many_seeds = pytest.mark.parametrize("seed", range(10))


def slope_sds(Y):
    """Of least squares, the end points and the median of pairs, which must all be unbiased."""
    i, j = np.triu_indices(len(x), 1)
    pairs = (Y[:, j] - Y[:, i]) / (x[j] - x[i])
    slopes = np.array([np.polyfit(x, Y.T, 1)[0], (Y[:, -1] - Y[:, 0]) / 10, np.median(pairs, 1)])
    assert slopes.mean(axis=1) == pytest.approx(0.5, abs=0.015)
    return slopes.std(axis=1)


@many_seeds
def test_least_squares_beats_a_linear_rival_but_not_every_rival(seed):
    rng = np.random.default_rng(seed)
    squares, ends, _ = slope_sds(truth + rng.normal(size=(2000, 30)))
    assert squares == pytest.approx(1 / np.sqrt(30 * x.var()), rel=0.06)
    assert squares < ends / 2
    squares, ends, pairs = slope_sds(truth + rng.standard_t(3, (2000, 30)) / np.sqrt(3))
    assert pairs < squares < ends


def test_a_stray_sign_moves_squared_loss_far_more_than_absolute_loss():
    slopes = []
    for y in truth + np.random.default_rng(0).normal(size=(30, 30)):
        y[28] *= -1
        slopes.append([sm.OLS(y, X).fit().params[1], sm.QuantReg(y, X).fit().params[1]])
    squared, absolute = np.mean(slopes, axis=0)
    assert squared < 0.32
    assert absolute == pytest.approx(0.5, abs=0.06)


def test_only_the_prediction_band_holds_new_responses():
    held = []
    for y, new in truth + np.random.default_rng(0).normal(size=(400, 2, 30)):
        prediction = sm.OLS(y, X).fit().get_prediction()
        bands = [prediction.conf_int(obs=obs).T for obs in (False, True)]
        held.append([np.mean((low < new) & (new < high)) for low, high in bands])
    confidence, prediction = np.mean(held, axis=0)
    assert 0.3 < confidence < 0.42
    assert prediction == pytest.approx(0.95, abs=0.015)


def test_the_bill_slope_reverses_within_every_species():
    penguins = load("penguins")
    groups = [penguins] + [group for _, group in penguins.groupby("species")]
    pooled, *within = [stats.linregress(g.bill_length_mm, g.bill_depth_mm).slope for g in groups]
    assert pooled < 0 < min(within)
    fit = smf.ols("bill_depth_mm ~ bill_length_mm + species + sex", penguins).fit(cov_type="HC3")
    assert fit.conf_int().loc["bill_length_mm", 0] > 0


def test_only_the_mass_slopes_differ_and_only_with_sex_ignored_even_by_robust_errors():
    penguins = load("penguins")

    def p_value(response, predictor, more):
        fit = smf.ols(f"{response} ~ {predictor} * species{more}", penguins).fit(cov_type="HC3")
        return fit.wald_test_terms(scalar=True).table.pvalue[f"{predictor}:species"]

    assert min(p_value("bill_depth_mm", "bill_length_mm", more) for more in ("", " + sex")) > 0.3
    ignored, held = (p_value("body_mass_g", "flipper_length_mm", more) for more in ("", " + sex"))
    assert ignored < 0.01 < 0.05 < held


@pytest.mark.parametrize("seed", range(5))
def test_f_then_t_keeps_useless_predictors_and_drops_one_with_a_twin(seed):
    rng = np.random.default_rng(seed)
    designs = np.insert(rng.normal(size=(400, 60, 10)), 0, 1, axis=2)
    designs[..., 2] = designs[..., 1] + rng.normal(0, 0.1, (400, 60))
    noise, inverse = rng.normal(size=(400, 60, 1)), np.linalg.inv(designs.mT @ designs)
    misses = inverse @ (designs.mT @ noise)
    sse = np.sum((noise - designs @ misses) ** 2, axis=1)
    F = (60 * noise.var(axis=1) - sse) / 10 / (sse / 49)
    estimates = np.eye(11)[1] + misses[..., 0]
    t = estimates / np.sqrt(sse / 49 * np.diagonal(inverse, axis1=1, axis2=2))
    kept = abs(t[:, 1:]) > stats.t.isf(0.025, 49)
    assert np.mean(stats.f.isf(0.05, 10, 49) < F) < 0.11
    assert kept[:, 0].mean() < 0.25
    assert 0.2 < kept[:, 1:].any(axis=1).mean() < 0.47


def test_a_useless_predictor_explains_one_error_variance_on_average():
    slopes = np.polyfit(x, np.random.default_rng(0).normal(0, 2, (30, 4000)), 1)[0]
    assert np.mean(slopes**2 * 30 * x.var()) == pytest.approx(4, rel=0.08)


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
    return 1 - (1 - sm.OLS(y, sm.add_constant(predictors)).fit().pvalues[1:].min()) ** 8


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
