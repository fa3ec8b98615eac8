"""The conclusions of lesson 06 against its own cells, and answers written in other ways."""

import numpy as np
import pandas as pd
import pytest
import seaborn as sns
from scipy import stats

from course_lib import (
    NeuralNet,
    check,
    corrected_t_test,
)
from tests.lessons.lesson_cells import run_cells

LESSON = "06_networks_vs_polynomials"
DATA, COMPARE = 'load("network")', "def compare"


def medians(models, resamples):
    errors = run_cells(LESSON, DATA, COMPARE)["compare"](models, B=resamples)
    return errors.groupby("model")["val_mse"].median()


def test_training_error_prefers_the_network_that_is_farther_from_the_truth():
    figure = run_cells(LESSON, DATA, "def add_hidden_units")["add_hidden_units"]
    one, two, four, wide = (
        [float(panel.title.split()[-1]) for panel in figure(H)[:2]] for H in (1, 2, 4, 16)
    )
    assert two[1] < 0.1 * one[1]
    assert wide[0] < four[0]
    assert wide[1] > 2 * four[1]


def test_there_is_a_range_of_good_widths_until_training_goes_on():
    errors = medians({H: NeuralNet(H) for H in (0, 1, 3, 4, 8, 16)}, 60)
    assert errors[[3, 4, 8, 16]].max() < 1.2 * errors.min() < errors[[0, 1]].min() / 3
    long = medians({it: NeuralNet(16, max_iter=1000, weight_decay=it) for it in (0, 0.01)}, 16)
    assert long[0] > 1.3 * max(errors[16], long[0.01])


def test_only_the_corrected_test_keeps_its_level_for_equally_good_models():
    studies = run_cells(LESSON, "def equal_rivals")["studies"]
    paired, corrected = (
        np.mean([corrected_t_test(s, "first", "second", **how)["p_value"] < 0.05 for s in studies])
        for how in ({"ratio": 0}, {"n_rows": 100})
    )
    assert paired > 0.7
    assert corrected <= 0.15


def test_the_network_beats_only_the_regressions_without_an_interaction():
    leads = run_cells(LESSON, "survey = load", "leads = ")["leads"]
    assert (leads.loc["ci_low"] > 0).tolist() == [True, True, False]


def network_win_rate(runs):
    best = [group.nsmallest(1, "train_mse").iloc[0] for _, group in runs.groupby("resample")]
    return sum(row["val_mse"] < row["rival_val_mse"] for row in best) / len(best)


def network_output(X, a, W, c, v):
    return [c + sum(v / (1 + np.exp(-(a + row @ W)))) for row in X]


def fit_output_weights(x, y, a, w):
    columns = [np.ones(len(x))] + [1 / (1 + np.exp(-a[j] - w[j] * x)) for j in range(len(w))]
    return np.linalg.lstsq(np.column_stack(columns), y)[0]


def good_widths(errors, slack):
    typical = errors.pivot(index="resample", columns="model", values="val_mse").median()
    return [H for H in reversed(typical.index) if typical[H] / typical.min() <= 1 + slack]


def count_network_weights(p, widths):
    total = 0
    for width in widths:
        total += p * width + width
        p = width
    return total + p + 1


def plot_error_differences(errors, first, second):
    wide = errors.pivot(index="resample", columns="model", values="val_mse")
    sns.histplot(wide[first] - wide[second], bins=10)


def corrected_interval(differences, ratio):
    B = len(differences)
    se = pd.Series(differences).std() * (1 / B + ratio) ** 0.5
    return stats.t.interval(0.95, B - 1, np.mean(differences), se)


@pytest.mark.parametrize(
    "answer",
    [
        network_output,
        fit_output_weights,
        good_widths,
        count_network_weights,
        plot_error_differences,
        corrected_interval,
        network_win_rate,
    ],
)
def test_an_answer_written_another_way_is_correct(answer):
    assert "Correct" in check(answer.__name__, answer).html
