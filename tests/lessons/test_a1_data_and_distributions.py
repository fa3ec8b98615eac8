"""The conclusions of a1_data_and_distributions over many seeds."""

import numpy as np
import pytest
from scipy import stats

from course_lib import check, load


def test_dividing_by_n_is_a_quarter_too_small_for_four_rolls():
    for seed in range(10):
        rolls = np.random.default_rng(seed).integers(1, 7, (50_000, 4))
        assert rolls.var(axis=1).mean() == pytest.approx(0.75 * 35 / 12, rel=0.02)
        assert rolls.var(axis=1, ddof=1).mean() == pytest.approx(35 / 12, rel=0.02)


def test_logs_take_most_of_the_skew_out_of_income():
    income = load("engel")["income"]
    assert income.mean() - 2 * income.std() < 0 < income.median() < income.mean()
    assert 0 < stats.skew(np.log10(income)) < stats.skew(income) / 4


def test_right_skew_puts_both_ends_of_the_q_q_plot_above_the_line():
    for seed in range(20):
        sample = np.random.default_rng(seed).exponential(size=150)
        (expected, ordered), (slope, intercept, _) = stats.probplot(sample)
        gaps = ordered - intercept - slope * expected
        assert min(gaps[0], gaps[-1]) > 0 > gaps[75]


def test_correlation_misses_a_curve_and_is_made_by_one_point():
    x = np.linspace(-1, 1, 60)
    for seed in range(20):
        rng = np.random.default_rng(seed)
        assert abs(np.corrcoef(x, x**2 + rng.normal(0, 0.07, 60))[0, 1]) < 0.1
        assert np.corrcoef(np.r_[rng.normal(size=(59, 2)), [[15, 15]]].T)[0, 1] > 0.7


def test_means_narrow_as_the_root_of_n_and_lose_their_skew():
    for seed in range(10):
        rng = np.random.default_rng(seed)
        means = {n: rng.exponential(10, (10_000, n)).mean(axis=1) for n in (1, 4, 64)}
        for n, values in means.items():
            assert values.std() == pytest.approx(10 / n**0.5, rel=0.05)
        assert stats.skew(means[64]) < stats.skew(means[4]) / 2 < stats.skew(means[1]) / 2


def test_a_poisson_sum_that_stops_at_n_is_named():
    def by_adding(count, n, q):
        counts = np.arange(count, n + 1)
        return stats.binom.pmf(counts, n, q).sum(), stats.poisson.pmf(counts, n * q).sum()

    assert "no upper limit" in check("chance_of_at_least", by_adding).html


def test_the_three_real_columns_are_as_the_key_reads_them():
    adults = load("nhanes")
    assert stats.kurtosis(adults["age"]) < -1
    assert np.mean(adults["age"] == adults["age"].max()) > 0.05
    assert adults["blood_lead"].mean() > 1.2 * adults["blood_lead"].median()
    heights = adults.query("sex == 'female'")["height_cm"].dropna()
    assert heights.std() == pytest.approx(7, abs=0.3)
    assert np.mean(heights > 174) < 0.03


def test_the_skew_of_income_is_not_the_work_of_the_richest_household():
    income = np.sort(load("engel")["income"])[:-1]
    assert stats.skew(income) > 1
    assert income.mean() > np.median(income)


def test_mass_rises_with_flipper_length_within_each_species_too():
    for _, birds in load("penguins").groupby("species"):
        assert birds["body_mass_g"].corr(birds["flipper_length_mm"]) > 0.4
