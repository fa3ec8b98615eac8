"""What 01_least_squares claims, and right answers in a student's own style."""

import numpy as np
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
    ],
)
def test_another_right_answer_passes(exercise, answer):
    assert "Correct" in check(exercise, answer).html
