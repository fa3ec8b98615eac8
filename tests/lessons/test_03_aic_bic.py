"""What 03_aic_bic claims, and right answers in a student's own style."""

import numpy as np
import pandas as pd
import pytest
import seaborn as sns
import statsmodels.api as sm
import statsmodels.formula.api as smf
from scipy import optimize, signal, special, stats

from course_lib import check, compare_fits, load

wages = load("wages")
PAY = "np.log(wage) ~ education + experience + south + metro"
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
    men = wages.assign(lottery=np.random.default_rng(seed).normal(size=len(wages)))
    men.loc[:99, "lottery"] = np.nan
    without, with_it = (smf.ols("wage ~ education" + more, men).fit() for more in ("", "+ lottery"))
    assert without.aic - with_it.aic > 400


def test_the_fathers_schooling_wins_only_by_losing_rows():
    fits = [smf.ols(PAY + more, wages).fit() for more in ("", " + father_education")]
    assert fits[0].bic - fits[1].bic > 600
    assert fits[0].nobs - fits[1].nobs == 690
    assert abs(fall_on_the_larger_models_rows(wages)) < 2


def test_aic_keeps_region_and_bic_drops_it_with_or_without_extreme_wages():
    for men in (wages[wages.wage.between(*wages.wage.quantile([0.005, 0.995]))], wages):
        without, with_it = (smf.ols(PAY + more, men).fit() for more in ("", " + C(region_1966)"))
        assert with_it.aic < without.aic
        assert with_it.bic > without.bic + 10
    assert check("region_gap", with_it.bic - without.bic).status == "correct"
    assert with_it.compare_f_test(without)[1] == pytest.approx(0.0001, abs=0.00005)


def test_the_verdicts_on_region_survive_a_curve_in_experience_and_unequal_variance():
    curved = PAY + " + I(experience**2)"
    without = smf.ols(curved, wages).fit()
    with_it = smf.ols(curved + " + C(region_1966)", wages).fit(cov_type="HC3")
    assert with_it.aic - without.aic < -10 < 10 < with_it.bic - without.bic
    assert with_it.wald_test_terms(scalar=True).table.pvalue["C(region_1966)"] < 0.001


def test_blood_tests_add_nothing_practical_to_a_tape_in_either_sex():
    tape, blood = "weight_kg ~ height_cm + waist_cm + age", " + hdl + cholesterol + hba1c"
    for _, rows in load("nhanes").dropna(subset=blood.split(" + ")[1:]).groupby("sex"):
        small, large = (smf.ols(tape + more, rows).fit().scale ** 0.5 for more in ("", blood))
        assert small - large < 0.05


def test_both_criteria_pick_a_co2_trend_that_seasons_beat_by_far():
    co2 = load("co2")
    fits = {d: sm.OLS(co2["co2"], np.vander(co2["t"] / 37, d + 1)).fit() for d in range(1, 7)}
    assert compare_fits(fits)[["aic", "bic"]].idxmin().tolist() == [3, 3]
    assert fits[3].aic - smf.ols("co2 ~ t + I(t**2) + I(t**3) + C(month)", co2).fit().aic > 1000


def test_two_waves_beat_the_months_if_errors_are_taken_as_independent():
    cubic = "co2 ~ t + I(t**2) + I(t**3)"
    waves = "".join(f" + np.{f}({j} * np.pi * t)" for f in ("sin", "cos") for j in (2, 4))
    months, two = (smf.ols(cubic + more, load("co2")).fit() for more in (" + C(month)", waves))
    assert months.bic - two.bic == pytest.approx(31, abs=0.5)


def trend_and_waves(t, count):
    angles = 2 * np.pi * np.outer(t, np.arange(1, count + 1))
    return np.hstack([np.vander(t / 37, 4), np.sin(angles), np.cos(angles)])


def best_waves(y, t, lags=()):
    """The number of waves with the lowest BIC, given the responses `lags` months earlier."""
    skip = max(lags, default=0)
    earlier = [np.roll(y, lag) for lag in lags]
    designs = [np.column_stack([trend_and_waves(t, count), *earlier])[skip:] for count in range(6)]
    sse, n = np.ravel([np.linalg.lstsq(X, y[skip:])[1] for X in designs]), len(y) - skip
    return np.argmin(n * np.log(sse) + 2 * np.arange(6) * np.log(n))


@pytest.mark.parametrize("lags", [(1,), (1, 2), (1, 2, 3), (1, 2, 12)])
def test_four_waves_win_under_any_of_these_models_of_the_errors(lags):
    y, t = load("co2")[["co2", "t"]].to_numpy().T
    assert (best_waves(y, t), best_waves(y, t, lags)) == (2, 4)
    assert min(best_waves(y[half], t[half], lags) for half in np.split(np.arange(444), 2)) > 2


def test_the_exact_ar1_likelihood_agrees_with_the_lagged_predictor():
    y, t = load("co2")[["co2", "t"]].to_numpy().T

    def bic(X):
        def misfit(rho):
            data = np.column_stack([y, X])
            shocks = np.vstack([np.sqrt(1 - rho**2) * data[0], data[1:] - rho * data[:-1]])
            return -2 * sm.OLS(shocks[:, 0], shocks[:, 1:]).fit().llf - np.log(1 - rho**2)

        best = optimize.minimize_scalar(misfit, bounds=(0, 0.99), method="bounded")
        return best.fun + (X.shape[1] + 2) * np.log(len(y))

    scores = [bic(trend_and_waves(t, count)) for count in (2, 3, 4, 5)]
    assert scores == pytest.approx([312.5, 277.7, 259.5, 269.4], abs=0.2)


def test_drift_hides_quick_waves_from_a_likelihood_that_ignores_it():
    t = (np.arange(444) + 0.5) / 12
    truth = 3 * np.sin(2 * np.pi * t) + np.sin(4 * np.pi * t) + 0.08 * np.sin(6 * np.pi * t)
    shocks = np.random.default_rng(0).normal(0, 0.3, (30, 444))
    samples = truth + signal.lfilter([1], [1, -0.85], shocks)
    assert sum(best_waves(y, t) == 2 for y in samples) >= 27
    assert sum(best_waves(y, t, (1,)) == 3 for y in samples) >= 24


def fall_on_the_larger_models_rows(men):
    after = smf.ols(PAY + " + father_education", men).fit()
    return smf.ols(PAY, men.loc[after.resid.index]).fit().bic - after.bic


def slope_is_significant(y):
    r, df = np.corrcoef(np.arange(len(y)), y)[0, 1], len(y) - 2
    return abs(r) * np.sqrt(df / (1 - r**2)) > special.stdtrit(df, 0.975)


def trend_in_two_year_means(level):
    return slope_is_significant(level.reshape(10, 24).mean(axis=1))


def trend_after_removing_the_carryover(level):
    month = np.arange(240)
    misses = level - np.polyval(np.polyfit(month, level, 1), month)
    carried = np.corrcoef(misses[1:], misses[:-1])[0, 1]
    return slope_is_significant(level[1:] - carried * level[:-1])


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
        ("bic_fall", fall_on_the_larger_models_rows),
        ("has_trend", trend_in_two_year_means),
        ("has_trend", trend_after_removing_the_carryover),
        ("wave_gaps", wave_gaps_by_seaborn),
        ("bic_gaps", gaps_by_formula),
    ],
)
def test_another_right_answer_passes(exercise, answer):
    assert "Correct" in check(exercise, answer).html
