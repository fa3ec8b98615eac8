"""What 03_aic_bic claims, and right answers in a student's own style."""

import numpy as np
import pandas as pd
import pytest
import seaborn as sns
import statsmodels.api as sm
import statsmodels.formula.api as smf
from scipy import optimize, special, stats

from course_lib import check, compare_fits, load
from tests.lessons.lesson_cells import prose, reports_code, run_cells

NAME = "03_aic_bic"
wages = load("wages")
PAY = "np.log(wage) ~ education + experience + south + metro"


def test_bic_finds_a_truth_on_the_list_and_aic_predicts_better_off_it():
    runs = run_cells(NAME, "def parabola", "def choose_many", seed=0)["runs"]
    assert (runs["Parabola", 20]["degree"] == 2).mean().max() < 0.5
    parabola, bump = runs["Parabola", 1000], runs["Bump", 1000]
    aic, bic = (parabola["degree"] == 2).mean()
    assert aic == pytest.approx(0.72, abs=0.05)
    assert bic > 0.97
    assert parabola["distance", "BIC"].mean() < 0.7 * parabola["distance", "AIC"].mean()
    assert bump["distance", "BIC"].mean() > 1.3 * bump["distance", "AIC"].mean()


@pytest.mark.parametrize("seed", range(3))
def test_autocorrelation_raises_false_alarms_from_5_percent_to_half(seed):
    lesson = run_cells(NAME, "def errors_carry_over", seed=seed)
    assert lesson["false_alarms"][0] == pytest.approx(0.05, abs=0.015)
    assert lesson["false_alarms"][0.8] == pytest.approx(0.5, abs=0.05)


def test_the_repaired_aic_is_that_of_a_lognormal_model_for_pay():
    lesson = run_cells(NAME, "wages = ", "repaired = ")
    fit = lesson["in_logs"]
    heights = stats.lognorm.logpdf(
        wages.wage, fit.resid.std(ddof=0), scale=np.exp(fit.fittedvalues)
    )
    assert lesson["repaired"] == pytest.approx(-2 * heights.sum() + 2 * 3)
    assert f"by about {round(lesson['in_dollars'].aic - lesson['repaired'], -1):.0f}," in prose(
        NAME
    )


def test_the_fathers_schooling_wins_only_by_losing_rows():
    bic_fall = reports_code(NAME, "bic_fall")
    assert bic_fall(wages) > 600 and "than 600, where 10" in prose(NAME)
    assert abs(bic_fall(wages.dropna(subset="father_education"))) < 2


def test_aic_keeps_region_and_bic_drops_it_with_or_without_extreme_wages():
    for men in (wages[wages.wage.between(*wages.wage.quantile([0.005, 0.995]))], wages):
        without, with_it = (smf.ols(PAY + more, men).fit() for more in ("", " + C(region_1966)"))
        assert with_it.aic < without.aic
        assert with_it.bic > without.bic + 10
    assert check("region_gap", with_it.bic - without.bic).status == "correct"
    assert with_it.compare_f_test(without)[1] == pytest.approx(0.0001, abs=0.00005)


def test_allowing_for_the_errors_reverses_the_verdict_as_the_exact_ar1_likelihood_does():
    lesson = run_cells(NAME, "co2 = ", "def wave_fits", "by_errors = ")
    independent, lagged = (lesson["bics"][name] for name in lesson["by_errors"])
    assert f"four waves now beat two by {lagged[2] - lagged[4]:.0f}" in prose(NAME)

    def exact_bic(fit):
        data = np.column_stack([fit.model.endog, fit.model.exog])

        def misfit(rho):
            shocks = np.vstack([np.sqrt(1 - rho**2) * data[0], data[1:] - rho * data[:-1]])
            return -2 * sm.OLS(shocks[:, 0], shocks[:, 1:]).fit().llf - np.log(1 - rho**2)

        best = optimize.minimize_scalar(misfit, bounds=(0, 0.99), method="bounded")
        return best.fun + data.shape[1] * np.log(len(data))

    exact = [exact_bic(fit) for fit in lesson["plain"].values()]
    assert (independent.idxmin(), lagged.idxmin(), np.argmin(exact)) == (2, 4, 4)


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
