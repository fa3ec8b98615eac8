"""Lesson A2: its figures against its prose, its keys, and answers as students write them."""

import re
from functools import partial

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from course_lib import check, load
from tests.lessons.lesson_cells import prose, reports_code, run_cells

NAME = "a2_intervals_and_tests"


def test_only_tests_that_use_the_years_tell_the_months_apart():
    months = run_cells(NAME, "months = ")["months"]
    april, may, june = months[4], months[5], months[6]
    assert stats.ttest_ind(may, april, alternative="greater").pvalue > 0.4
    assert stats.kruskal(april, may, june).pvalue > 0.9
    # R's t.test and friedman.test
    paired = stats.ttest_rel(may, april, alternative="greater")
    assert paired.pvalue == pytest.approx(2.506943e-12, rel=1e-6, abs=0)
    assert stats.friedmanchisquare(april, may, june).statistic == pytest.approx(47.081, abs=1e-3)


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
    change, p = reports_code(NAME, "second_reading")(first, second)
    assert f"{-change:.2f} mmHg lower, which could well be chance (p = {p:.2f})" in prose(NAME)
    for kept in (changes, changes[abs(changes) < 15]):
        assert stats.ttest_1samp(kept, 0).pvalue < 0.001


def test_the_claims_about_smoking_do_not_rest_on_one_sd():
    hdl = run_cells(NAME, "adults = ", "hdl = ")["hdl"]
    assert stats.alexandergovern(*hdl.values()).pvalue < 1e-4
    two = partial(stats.ttest_ind, hdl["current"], hdl["former"], equal_var=False)
    assert -2 < two().confidence_interval().low < 0 < two().confidence_interval().high < 2
    assert two(alternative="greater").pvalue == pytest.approx(0.3, abs=0.01)


def test_other_paired_tests_of_the_second_reading_are_recognized():
    def by_normal(first, second):
        changes = second - first
        return changes.mean(), 2 * stats.norm.sf(abs(changes.mean()) / stats.sem(changes))

    def by_ranks(first, second):
        return np.mean(second - first), stats.wilcoxon(second - first).pvalue

    assert check("second_reading", by_normal).status == "correct"
    assert "typical change" in check("second_reading", by_ranks).html


def test_the_intervals_miss_as_often_as_their_level_says():
    draw = run_cells(NAME, "def fifty_intervals")["fifty_intervals"]
    for level in (80, 95):
        misses = [int(draw(f"{level}%", batch)[1].split()[0]) for batch in range(100)]
        assert 2 * np.mean(misses) == pytest.approx(100 - level, rel=0.15)


def test_the_power_is_what_simulated_t_tests_give():
    draw = run_cells(NAME, "def power_of_t")["power_of_t"]
    for effect, n in [(0, 5), (0.5, 35), (0.25, 130)]:
        studies = np.random.default_rng(n).normal(effect, 1, (10_000, n))
        percent = 100 * np.mean(stats.ttest_1samp(studies, 0, axis=1).pvalue < 0.05)
        assert int(re.search(r"\d+", draw(effect, n)[1])[0]) == pytest.approx(percent, abs=1.5)
    assert "about 35 values, and a quarter of an SD about 130" in prose(NAME)
