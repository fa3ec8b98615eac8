"""The conclusions of 06_networks_vs_polynomials over seeds, and answers written in other ways."""

import numpy as np
import pandas as pd
import pytest
import seaborn as sns
from scipy import stats
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import KFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures, StandardScaler

from course_lib import (
    NeuralNet,
    Polynomial,
    bootstrap_errors,
    check,
    corrected_t_test,
    cross_validate_models,
    load,
)

DATA = load("network")
X, Y = DATA[["x"]], DATA["y"]
over_seeds = pytest.mark.parametrize("seed", range(2))


def compare(models, seed, resamples=100):
    return bootstrap_errors(models, X, Y, resamples=resamples, size=90, rng=seed)


def medians(models, seed, resamples=100):
    return compare(models, seed, resamples).groupby("model").median()


@over_seeds
def test_training_error_prefers_the_network_that_is_farther_from_the_truth(seed):
    narrow, wide = (
        NeuralNet(H, max_iter=2000, random_state=seed).fit(X, Y).predict(X) for H in (4, 16)
    )
    assert np.mean((wide - Y) ** 2) < np.mean((narrow - Y) ** 2)
    assert np.mean((wide - DATA["truth"]) ** 2) > 2 * np.mean((narrow - DATA["truth"]) ** 2)


@over_seeds
def test_there_is_a_range_of_good_widths_and_a_polynomial_keeps_up(seed):
    models = {f"H{H}": NeuralNet(H) for H in (0, 1, 3, 4, 8, 16)} | {"d8": Polynomial(8)}
    table = medians(models, seed)
    good = table.drop(["H0", "H1"])
    assert good["val_mse"].max() < 1.2 * good["val_mse"].min()
    assert table.loc[["H0", "H1"], "val_mse"].min() > 4 * good["val_mse"].max()
    assert (good["val_sse"] < good["train_sse"]).all()
    assert (good["val_mse"] > good["train_mse"]).all()


def test_early_stopping_and_decay_hide_overfitting():
    models = {
        "stopped": NeuralNet(16),
        "long": NeuralNet(16, max_iter=1000),
        "decayed": NeuralNet(16, max_iter=1000, weight_decay=0.01),
    }
    error = medians(models, 0, 30)["val_mse"]
    assert error["long"] > 1.4 * max(error["stopped"], error["decayed"])


def test_deep_networks_overfit_when_trained_longer():
    table = medians({depth: NeuralNet((4,) * depth, max_iter=1000) for depth in (1, 3)}, 0, 30)
    assert table.loc[3, "train_mse"] < table.loc[1, "train_mse"]
    assert table.loc[3, "val_mse"] > 1.2 * table.loc[1, "val_mse"]


def test_only_the_corrected_test_keeps_its_level_for_equally_good_models():
    p_values = []
    for seed in range(1000, 1030):
        *columns, noise = np.random.default_rng(seed).normal(size=(3, 100))
        runs = [
            bootstrap_errors({j: Polynomial(1)}, x, sum(columns) + noise, resamples=200, rng=seed)
            for j, x in enumerate(columns)
        ]
        ordinary = stats.ttest_rel(*(run["val_mse"] for run in runs)).pvalue
        p_values.append([ordinary, corrected_t_test(pd.concat(runs), 0, 1, n_rows=100)["p_value"]])
    ordinary, corrected = np.mean(np.array(p_values) < 0.05, axis=0)
    assert ordinary > 0.7
    assert corrected <= 0.15


@over_seeds
def test_choosing_a_start_by_validation_error_flatters_the_network(seed):
    runs = compare({start: NeuralNet(3, random_state=start) for start in range(5)}, seed)
    rival = compare({8: Polynomial(8)}, seed).set_index("resample")["val_mse"]
    runs = runs.join(rival.rename("rival_val_mse"), on="resample")
    reported = (runs.groupby("resample")["val_mse"].min() < rival).mean()
    assert reported == pytest.approx(0.8, abs=0.12)
    assert network_win_rate(runs) < reported - 0.08


@pytest.mark.parametrize(
    ("seed", "rows"), [(1, "age > 0"), (2, "age < 80"), (3, "cholesterol < 320")]
)
def test_the_network_beats_only_the_regressions_without_an_interaction(seed, rows):
    people = load("nhanes").dropna(subset="cholesterol").query(rows)
    models = {
        "lines": Polynomial(1),
        "cubics": Polynomial(3),
        "products": make_pipeline(StandardScaler(), PolynomialFeatures(3), LinearRegression()),
        "net": NeuralNet(4, weight_decay=0.01, random_state=seed),
    }
    inputs = np.column_stack([people["age"], people["sex"] == "male"])
    folds = KFold(10, shuffle=True, random_state=seed)
    errors = cross_validate_models(models, inputs, people["cholesterol"], cv=folds)
    lines, cubics, products = (corrected_t_test(errors, name, "net") for name in list(models)[:3])
    assert min(lines["ci_low"], cubics["ci_low"]) > 0
    assert abs(products["difference"]) < 0.3 * cubics["difference"]
    assert lines["difference"] < 0.1 * errors["val_mse"].mean()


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
