"""What 03_aic_bic claims, and right answers in a student's own style."""

import numpy as np
import pandas as pd
import pytest
import seaborn as sns
import statsmodels.api as sm
import statsmodels.formula.api as smf
from scipy import stats

from course_lib import check, compare_fits, load

many_seeds = pytest.mark.parametrize("seed", range(10))


def choices(truth, n, seed):
    """For AIC and for BIC: the degree chosen in each sample, and its mean squared distance."""
    x = np.linspace(-1, 1, n)
    f, Y = truth(x), truth(x) + np.random.default_rng(seed).normal(size=(1000, n))
    basis = np.linalg.qr(np.vander(x, 11, increasing=True)).Q
    fitted, true = Y @ basis, f @ basis
    sse = np.sum(Y**2, axis=1, keepdims=True) - np.cumsum(fitted**2, axis=1)
    distance = (f @ f + np.cumsum((fitted - true) ** 2 - true**2, axis=1)) / n
    degrees = [np.argmin(n * np.log(sse) + price * np.arange(11), 1) for price in (2, np.log(n))]
    return degrees, [distance[np.arange(1000), degree].mean() for degree in degrees]


@many_seeds
def test_bic_finds_a_truth_on_the_list_while_aic_levels_off(seed):
    (aic, bic), _ = choices(lambda x: 1 + x + x**2, 20, seed)
    assert np.mean(aic > 2) > np.mean(aic == 2)
    assert np.mean(bic < 2) > np.mean(bic == 2)
    (aic, bic), (aic_distance, bic_distance) = choices(lambda x: 1 + x + x**2, 1000, seed)
    assert np.mean(aic == 2) == pytest.approx(0.72, abs=0.05)
    assert np.mean(bic == 2) > 0.97
    assert bic_distance < 0.7 * aic_distance


@many_seeds
def test_aic_predicts_better_when_the_truth_is_off_the_list(seed):
    _, (aic_distance, bic_distance) = choices(lambda x: 3 / (1 + 10 * x**2), 1000, seed)
    assert bic_distance > 1.3 * aic_distance


@many_seeds
def test_missing_values_let_a_useless_column_win(seed):
    penguins = load("penguins").assign(lottery=np.random.default_rng(seed).normal(size=333))
    penguins.loc[:19, "lottery"] = np.nan
    formula = "body_mass_g ~ flipper_length_mm"
    without, with_it = (smf.ols(formula + more, penguins).fit() for more in ("", " + lottery"))
    assert without.aic - with_it.aic > 250


def test_both_criteria_pick_a_co2_trend_that_seasons_beat_by_far():
    co2 = load("co2")
    fits = {d: sm.OLS(co2["co2"], np.vander(co2["t"] / 37, d + 1)).fit() for d in range(1, 7)}
    assert compare_fits(fits)[["aic", "bic"]].idxmin().tolist() == [3, 3]
    assert fits[3].aic - smf.ols("co2 ~ t + I(t**2) + I(t**3) + C(month)", co2).fit().aic > 1000


def test_two_waves_beat_the_months():
    cubic = "co2 ~ t + I(t**2) + I(t**3)"
    waves = "".join(f" + np.{f}({j} * np.pi * t)" for f in ("sin", "cos") for j in (2, 4))
    months, two = (smf.ols(cubic + more, load("co2")).fit() for more in (" + C(month)", waves))
    assert months.bic - two.bic == pytest.approx(31, abs=0.5)


def likelihood_by_formula(residuals):
    n, sse = len(residuals), sum(residuals**2)
    return -n / 2 * np.log(2 * np.pi * sse / n) - sse / (2 * sse / n)


def criteria_by_name(log_l, n, p):
    k = p + 1
    return {"AIC": 2 * (k + 1 - log_l), "BIC": (k + 1) * np.log(n) - 2 * log_l}


def chances_from_the_cdf(q, n):
    return [1 - stats.chi2(q).cdf(q * price) for price in (2, np.log(n))]


def wave_gaps_by_seaborn(co2, most):
    X = pd.DataFrame({f"t{power}": co2.t**power for power in range(4)})
    fits = {0: sm.OLS(co2.co2, X.copy()).fit()}
    for j in range(1, most + 1):
        X[f"sin{j}"], X[f"cos{j}"] = np.sin(2 * np.pi * j * co2.t), np.cos(2 * np.pi * j * co2.t)
        fits[j] = sm.OLS(co2.co2, X.copy()).fit()
    sns.lineplot(compare_fits(fits)["delta_bic"]).set_yscale("symlog")


def gaps_by_formula(data, response, candidates):
    data = data[[c for c in data if c == response or c in sum(candidates.values(), [])]].dropna()
    formulas = {name: f"{response} ~ {' + '.join(candidates[name])}" for name in sorted(candidates)}
    bics = {name: smf.ols(formula, data).fit().bic for name, formula in formulas.items()}
    return {name: bic - min(bics.values()) for name, bic in bics.items()}


@pytest.mark.parametrize(
    ("exercise", "answer"),
    [
        ("gaussian_log_likelihood", likelihood_by_formula),
        ("aic_and_bic", criteria_by_name),
        ("akaike_weights", lambda aics: [1 / sum(np.exp((aic - aics) / 2)) for aic in aics]),
        ("false_win_chances", chances_from_the_cdf),
        ("wave_gaps", wave_gaps_by_seaborn),
        ("bic_gaps", gaps_by_formula),
    ],
)
def test_another_right_answer_passes(exercise, answer):
    assert "Correct" in check(exercise, answer).html
