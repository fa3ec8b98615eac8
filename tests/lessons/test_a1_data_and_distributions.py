"""Lesson A1: its figures against its prose, its keys, and answers as students write them."""

import re

import numpy as np
import pytest
from scipy import stats

from course_lib import check
from tests.lessons.lesson_cells import prose, run_cells

NAME = "a1_data_and_distributions"


def test_logs_take_most_of_the_skew_out_of_income():
    income = run_cells(NAME, "income = ")["income"]
    assert income.mean() - 2 * income.std() < 0 < np.median(income) < income.mean()
    assert 0 < stats.skew(np.log10(income)) < stats.skew(income) / 4


def test_a_poisson_sum_that_stops_at_n_is_named():
    def by_adding(count, n, q):
        counts = np.arange(count, n + 1)
        return stats.binom.pmf(counts, n, q).sum(), stats.poisson.pmf(counts, n * q).sum()

    assert "no upper limit" in check("chance_of_at_least", by_adding).html


def test_the_three_real_columns_are_as_the_key_reads_them():
    age, lead, heights = (it.dropna() for it in run_cells(NAME, "columns = [")["columns"])
    assert stats.kurtosis(age) < -1
    assert np.mean(age == age.max()) > 0.05
    assert lead.mean() > 1.2 * lead.median()
    assert heights.std() == pytest.approx(7, abs=0.3)
    assert np.mean(heights > 174) < 0.03
    assert check("qq_readings", {"b", "c", "d"}).status == "correct"


def test_one_point_makes_the_correlation_that_the_lesson_quotes():
    drag = run_cells(NAME, "def drag_a_point")["drag_a_point"]
    assert [drag(point)[1][:9] for point in [(10, 10), (-10, 10), (0, 10)]] == [
        "r = 0.84.",
        "r = -0.84",
        "r = 0.00.",
    ]
    assert "0.84 or -0.84" in prose(NAME)


@pytest.mark.parametrize("seed", range(3))
def test_the_more_skewed_the_source_the_later_its_means_are_normal(seed):
    means = run_cells(NAME, "def sample_means", seed=seed)["sample_means"]
    low_tails = [
        float(re.search(r"([\d.]+)% of", means(source, 30)[-1])[1])
        for source in ("Flat", "Waits", "Rare prizes")
    ]
    assert low_tails == sorted(low_tails, reverse=True)
    assert low_tails[0] == pytest.approx(2.3, abs=0.7)
