"""The conclusions of a2_intervals_and_tests over many seeds, and students' answers."""

from functools import partial

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from scipy import stats

from course_lib import check, load


@pytest.mark.parametrize("seed", range(10))
def test_rates_of_rejection(seed):
    rng = np.random.default_rng(seed)
    small = stats.ttest_1samp(rng.normal(size=(5000, 5)), 0, axis=1)
    assert np.mean(abs(small.statistic) < 1.96) == pytest.approx(0.88, abs=0.02)
    assert np.mean(small.pvalue < 0.05) == pytest.approx(0.05, abs=0.012)

    shifted = stats.ttest_1samp(rng.normal(0.5, 1, (5000, 20)), 0, axis=1)
    assert 0.5 < np.mean(shifted.pvalue < 0.05) < 0.6

    noisy, quiet = rng.normal(0, 3, (5000, 10)), rng.normal(0, 1, (5000, 40))
    pooled, welch = (stats.ttest_ind(noisy, quiet, axis=1, equal_var=v) for v in (True, False))
    assert np.mean(pooled.pvalue < 0.05) > 0.22
    assert np.mean(welch.pvalue < 0.05) < 0.065


def test_only_tests_that_use_the_years_tell_the_months_apart():
    months = load("co2").pivot(index="year", columns="month", values="co2")
    april, may, june = months[4], months[5], months[6]
    assert stats.ttest_ind(may, april, alternative="greater").pvalue > 0.4
    assert stats.kruskal(april, may, june).pvalue > 0.9
    # R's t.test and friedman.test
    paired = stats.ttest_rel(may, april, alternative="greater")
    assert paired.pvalue == pytest.approx(2.506943e-12, rel=1e-6, abs=0)
    assert stats.friedmanchisquare(april, may, june).statistic == pytest.approx(47.081, abs=1e-3)


def test_the_corrected_wilson_interval_is_that_of_prop_test():
    interval = stats.binomtest(212, 569).proportion_ci(method="wilsoncc")
    assert interval == pytest.approx((0.3329816, 0.4139320))


def t_interval(sample, level):
    return stats.ttest_1samp(sample, 0).confidence_interval(level)


def p_from_t(t, df, alternative):
    if alternative == "two-sided":
        return 2 * (1 - stats.t.cdf(abs(t), df))
    return stats.t.cdf(t if alternative == "less" else -t, df)


def sex_gap_interval(penguins, species):
    mass = penguins.query("species == @species").groupby("sex")["body_mass_g"]
    parts = mass.var() / mass.size()
    df = parts.sum() ** 2 / (parts**2 / (mass.size() - 1)).sum()
    margin = stats.t.ppf(0.975, df) * parts.sum() ** 0.5
    gap = mass.mean()["male"] - mass.mean()["female"]
    return [gap - margin, gap + margin]


def paired_t(gap, sd_a, sd_b, r, n):
    sd = ((sd_a - sd_b) ** 2 + 2 * (1 - r) * sd_a * sd_b) ** 0.5
    return gap / (sd / n**0.5)


def independence(first, second):
    observed = pd.crosstab(second, first).to_numpy()
    expected = np.outer(observed.sum(axis=1), observed.sum(axis=0)) / len(first)
    statistic = ((observed - expected) ** 2 / expected).sum()
    return statistic, 1 - stats.chi2.cdf(statistic, (first.nunique() - 1) * (second.nunique() - 1))


def anova(means, sds, sizes):
    groups = zip(means, sds, sizes, strict=True)
    return stats.f_oneway(*(m + s * stats.zscore(np.arange(n), ddof=1) for m, s, n in groups))


ANSWERS = {
    "t_interval": t_interval,
    "p_from_t": p_from_t,
    "sex_gap_interval": sex_gap_interval,
    "paired_t_from_summary": paired_t,
    "pearson_independence": independence,
    "anova_from_summary": anova,
}


@pytest.mark.parametrize("exercise", ANSWERS)
def test_an_answer_written_another_way_is_correct(exercise):
    assert "Correct" in check(exercise, ANSWERS[exercise]).html


def test_the_second_reading_is_lower_once_it_is_paired_even_without_wild_changes():
    first, second = load("nhanes")[["systolic", "systolic_repeat"]].dropna().to_numpy().T
    changes = second - first
    reported = stats.ttest_ind(second, first, equal_var=False, alternative="less").pvalue
    assert (changes.mean(), reported) == pytest.approx((-0.36, 0.19), abs=0.005)
    for kept in (changes, changes[abs(changes) < 15]):
        assert stats.ttest_1samp(kept, 0).pvalue < 0.001


def test_the_claims_about_smoking_do_not_rest_on_one_sd():
    hdl = dict(list(load("nhanes").dropna(subset="hdl").groupby("smoking")["hdl"]))
    assert stats.alexandergovern(*hdl.values()).pvalue < 1e-4
    two = partial(stats.ttest_ind, hdl["current"], hdl["former"], equal_var=False)
    assert -2 < two().confidence_interval().low < 0 < two().confidence_interval().high < 2
    assert two(alternative="greater").pvalue == pytest.approx(0.3, abs=0.01)


def test_the_lead_of_never_smokers_is_mostly_their_sex_and_age():
    adults = load("nhanes")
    raw, adjusted = (
        smf.ols(f"hdl ~ C(smoking, Treatment('never')){more}", adults).fit().params.iloc[1:3]
        for more in ("", " + age + I(1 * (sex == 'male'))")
    )
    assert (raw < -2).all()
    assert (adjusted.abs() < raw.abs() / 2).all()


def test_more_men_smoke_in_every_band_of_age():
    adults = load("nhanes").assign(smokes=lambda table: table["smoking"] == "current")
    shares = adults.groupby([adults["age"] // 20, "sex"])["smokes"].mean().unstack()
    assert (shares["male"] > shares["female"]).all()


def test_may_exceeds_april_when_neighboring_years_may_be_related():
    months = load("co2").pivot(index="year", columns="month", values="co2")
    gaps = (months[5] - months[4]).to_frame("gap")
    fit = smf.ols("gap ~ 1", gaps).fit(cov_type="HAC", cov_kwds={"maxlags": 4})
    assert fit.bse.iloc[0] < stats.sem(gaps["gap"])
    assert stats.linregress(gaps.index, gaps["gap"]).pvalue > 0.5


def test_gentoos_exceed_5000_g_when_mates_count_as_one():
    gentoos = load("penguins").query("species == 'Gentoo'").groupby("sex")["body_mass_g"]
    widest_error = gentoos.sem().mean()  # that of mates whose masses are perfectly correlated
    assert gentoos.mean().mean() - 5000 > 2 * widest_error


def test_other_paired_tests_of_the_second_reading_are_recognized():
    def by_normal(first, second):
        changes = second - first
        return changes.mean(), 2 * stats.norm.sf(abs(changes.mean()) / stats.sem(changes))

    def by_ranks(first, second):
        return np.mean(second - first), stats.wilcoxon(second - first).pvalue

    assert check("second_reading", by_normal).status == "correct"
    assert "typical change" in check("second_reading", by_ranks).html
