"""The conclusions of 04_bootstrap over many seeds, and answers as students might write them."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf

from course_lib import check, delta_method
from tests.lessons.lesson_cells import prose, run_cells

NAME = "04_bootstrap"
TRIAL = "def true_yield", "def peak("
RESAMPLES = (*TRIAL, "boot_peaks = ")


def test_the_resamples_have_another_center_than_new_trials_and_a_similar_spread():
    lesson = run_cells(NAME, *RESAMPLES, "new_peaks = ")
    resampled, new = lesson["boot_peaks"], lesson["new_peaks"]
    assert f"gives {resampled.std():.2f}, against a true {new.std():.2f}" in prose(NAME)
    assert np.median(resampled) - np.median(new) > new.std()
    assert resampled.std() == pytest.approx(new.std(), rel=0.15)


def test_the_worked_delta_method_agrees_with_the_library():
    lesson = run_cells(NAME, *TRIAL, "fit.cov_params().round")
    fit = lesson["fit"]
    _, b1, b2 = fit.params
    slopes = np.array([-1 / (2 * b2), b1 / (2 * b2**2)])
    terms = np.outer(slopes, slopes) * fit.cov_params().to_numpy()[1:, 1:]
    variance = delta_method(fit, lambda b: -b.iloc[1] / (2 * b.iloc[2]))["se"] ** 2
    worked = f"{terms[0, 0]:.3f} + {terms[1, 1]:.3f} - {-2 * terms[0, 1]:.3f} = {variance:.3f}"
    assert worked in prose(NAME)


@pytest.mark.parametrize("seed", range(3))
def test_out_of_bag_error_refuses_the_line_and_high_degrees_have_long_tails(seed):
    by_degree = run_cells(NAME, *TRIAL, "by_degree = ", seed=seed)["by_degree"]
    median, tail = by_degree.median(), by_degree.quantile(0.9)
    assert median[2] < min(median[1], median[8])
    assert tail[8] / median[8] > tail[2] / median[2]


def test_a_reused_test_set_flatters_the_winner():
    leads = []
    for seed in range(3):
        lesson = run_cells(NAME, *TRIAL, "candidates = []", "reused, fresh = ", seed=seed)
        scores = lesson["reused"], lesson["fresh"]
        leads.append([np.median(score) - score[scores[0].argmin()] for score in scores])
    on_reused, on_fresh = np.mean(leads, axis=0)
    assert on_fresh < 0.2 < 0.4 < on_reused


def test_resampled_schools_agree_with_the_clustered_error():
    lesson = run_cells(NAME, *RESAMPLES, "by_school = ", seed=0)
    tested = lesson["tested"]
    fit = smf.ols("math ~ 1", tested).fit(cov_type="cluster", cov_kwds={"groups": tested.school})
    assert np.std(lesson["by_school"]) == pytest.approx(fit.bse.iloc[0], rel=0.1)
    assert np.std(lesson["by_school"]) / np.std(lesson["by_pupil"]) == pytest.approx(4, abs=0.5)


def test_surveys_of_300_men_have_the_margin_that_scaling_predicts():
    lesson = run_cells(NAME, "def pay_ratio")
    surveys = np.random.default_rng(0).choice(lesson["wage"], size=(1500, 300))
    margin = 1.96 * np.std([lesson["pay_ratio"](survey) for survey in surveys])
    assert margin == pytest.approx(0.36, rel=0.08)
    assert check("margin_for_300", 0.36).status == "correct"


@pytest.mark.parametrize("seed", range(3))
def test_the_margin_of_two_readings_passes_under_any_seed_and_by_the_delta_method(seed):
    lesson = run_cells(NAME, "readings = ", "fewer_margin = ", seed=seed)
    first, second = lesson["is_high"].T
    linear = (second - first * second.mean() / first.mean()) / first.mean()
    for margin in (lesson["fewer_margin"], 200 * linear.std() / np.sqrt(len(linear))):
        assert check("fewer_margin", margin).status == "correct"


def test_one_household_moves_the_elasticity_and_triples_its_standard_error():
    lesson = run_cells(NAME, *RESAMPLES, "def elasticity", "households = ", "richest = ", seed=0)
    elasticity, line = lesson["elasticity"], lesson["line"]
    moved = f"from {elasticity(*lesson['rest'].params):.3f} to {elasticity(*line.params):.3f}"
    assert moved in prose(NAME)
    delta = delta_method(line, lambda b: elasticity(*b))["se"]
    assert lesson["elasticities"].std() / delta == pytest.approx(3, abs=0.3)


def cutoff_interval(scores):
    """With no resampling: an interval for the share below the cutoff, turned back into scores."""
    shares = (scores < np.quantile(scores, 0.25)).mean(axis=1)
    margin = 2 * shares.std(ddof=1) / np.sqrt(len(shares))
    return np.quantile(scores, [0.25 - margin, 0.25 + margin])


def slope_bootstrap_se(x, y, resamples):
    return pd.Series([np.cov(x[r], y[r])[0, 1] / np.var(x[r], ddof=1) for r in resamples]).std()


def percentile_interval(estimates, level):
    alpha = 100 * (1 - level)
    return np.percentile(estimates, alpha / 2), np.percentile(estimates, 100 - alpha / 2)


def ratio_delta_se(b, cov):
    u, v = b
    return (cov[0][0] / v**2 + u**2 * cov[1][1] / v**4 - 2 * u * cov[0][1] / v**3) ** 0.5


def plot_resampled_correlations(states, resamples):
    samples = [states.iloc[rows] for rows in resamples]
    pd.Series([sample.murder.corr(sample.urban) for sample in samples]).plot.hist(density=True)


def out_of_bag_mae(y, predictions, resamples):
    return [
        np.mean([abs(y[i] - predictions[b, i]) for i in range(len(y)) if i not in resamples[b]])
        for b in range(len(resamples))
    ]


def choose_then_judge(y, predictions, is_validation):
    best = min(predictions, key=lambda row: sum(abs(row - y)[is_validation]))
    return np.mean(abs(best - y)[~is_validation])


@pytest.mark.parametrize(
    "answer",
    [
        slope_bootstrap_se,
        percentile_interval,
        cutoff_interval,
        ratio_delta_se,
        plot_resampled_correlations,
        out_of_bag_mae,
        choose_then_judge,
    ],
)
def test_an_answer_written_another_way_is_correct(answer):
    assert "Correct" in check(answer.__name__, answer).html
