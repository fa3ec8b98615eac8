"""The conclusions of 05_cross_validation over many seeds, and answers written in other ways."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import KFold, ShuffleSplit, TimeSeriesSplit

from course_lib import Polynomial, check, cross_validate_models, load, one_standard_error

GRID = np.linspace(-1, 1, 201)


def simulate(seed, n=60, sigma=0.4):
    rng = np.random.default_rng(seed)
    x = rng.uniform(-1, 1, n)
    return x, np.sin(3 * x) + rng.normal(0, sigma, n)


def excess_error(x, y, degree):
    """The true MSE of the fit, less the noise variance."""
    return np.mean((np.polyval(np.polyfit(x, y, degree), GRID) - np.sin(3 * GRID)) ** 2)


def split_errors(x, y, degree, splits):
    return [
        np.mean((y[val] - np.polyval(np.polyfit(x[train], y[train], degree), x[val])) ** 2)
        for train, val in splits
    ]


def test_single_holdouts_disagree_about_the_degree():
    for seed in range(15):
        x, y = simulate(seed)
        splits = list(ShuffleSplit(10, test_size=0.3, random_state=seed).split(x))
        errors = [split_errors(x, y, degree, splits) for degree in range(1, 9)]
        assert len(set(np.argmin(errors, axis=0))) > 1


def test_the_rule_chooses_simpler_models_at_little_cost():
    degrees, costs = [], []
    for seed in range(30):
        x, y = simulate(seed)
        splits = list(KFold(10, shuffle=True, random_state=seed).split(x))
        table = pd.DataFrame({d: split_errors(x, y, d, splits) for d in range(1, 9)})
        long = table.reset_index(names="fold").melt("fold", var_name="model", value_name="val_mse")
        degrees.append(one_standard_error(long)[["best", "chosen"]].idxmax().to_numpy())
        costs.append([excess_error(x, y, degree) for degree in degrees[-1]])
    (best, chosen), (best_cost, chosen_cost) = np.mean(degrees, axis=0), np.mean(costs, axis=0)
    assert chosen < best - 0.5
    assert chosen_cost < best_cost + 0.01


def test_two_folds_are_pessimistic_and_depend_most_on_the_shuffle():
    for seed in range(8):
        x, y = simulate(seed)
        two, ten = (
            [
                np.mean(
                    split_errors(x, y, 3, KFold(K, shuffle=True, random_state=shuffle).split(x))
                )
                for shuffle in range(25)
            ]
            for K in (2, 10)
        )
        assert np.mean(two) > np.mean(ten)
        assert np.std(two) > 2 * np.std(ten)


@pytest.mark.parametrize(("n", "sigma", "winner"), [(50, 0.1, 7), (50, 0.8, 3), (200, 0.8, 3)])
def test_the_better_degree_depends_on_noise_and_size(n, sigma, winner):
    samples = [simulate(seed, n, sigma) for seed in range(100)]
    medians = {d: np.median([excess_error(*sample, d) for sample in samples]) for d in (3, 7)}
    assert min(medians, key=medians.get) == winner


def test_shuffled_folds_choose_the_trend_that_forecasts_worst():
    co2 = load("co2")
    X = pd.get_dummies(co2[["t", "month"]], columns=["month"], drop_first=True, dtype=float)

    def rmse(cv):
        models = {degree: Polynomial(degree) for degree in (1, 2, 6)}
        errors = cross_validate_models(models, X.to_numpy(), co2["co2"], cv=cv, metric="rmse")
        return errors.groupby("model")["val_rmse"].mean()

    forward = rmse(TimeSeriesSplit(5, test_size=60))
    assert (forward.idxmin(), forward.idxmax()) == (2, 6)
    for seed in range(8):
        shuffled = rmse(KFold(5, shuffle=True, random_state=seed))
        assert shuffled.idxmin() == 6
        assert forward[6] > 10 * shuffled[6]


def holdout_r_squared(y_train, y_val, predicted):
    return 1 - sum((y_val - predicted) ** 2) / sum((y_val - np.mean(y_train)) ** 2)


def polynomial_fold_mse(x, y, degree, folds):
    fits = {k: Polynomial(degree).fit(x[folds != k, None], y[folds != k]) for k in set(folds)}
    predicted = np.concatenate([fits[k].predict([[at]]) for k, at in zip(folds, x, strict=True)])
    return pd.Series((y - predicted) ** 2).groupby(folds).mean()


def one_se_cutoff_and_degree(table):
    means = table.to_numpy().mean(axis=0)
    cutoff = means.min() + table.sem().iloc[means.argmin()]
    return [cutoff, table.columns[np.argmax(means <= cutoff)]]


def leave_one_out_mse(residuals, leverages):
    return sum(residuals**2 / (1 - leverages) ** 2) / len(residuals)


def penguin_cv_rmse(birds, splits):
    X, y = pd.get_dummies(birds[["sex", "species", "flipper_length_mm"]]), birds.body_mass_g
    total = 0
    for train, val in splits:
        predicted = LinearRegression().fit(X.iloc[train], y.iloc[train]).predict(X.iloc[val])
        total += ((y.iloc[val] - predicted) ** 2).mean() ** 0.5
    return total / len(splits)


def rolling_forecast_mae(values, window):
    misses = []
    for start in range(len(values) - window):
        line = stats.linregress(range(-window, 0), values[start : start + window])
        misses.append(abs(line.intercept - values[start + window]))
    return sum(misses) / len(misses)


@pytest.mark.parametrize(
    "answer",
    [
        holdout_r_squared,
        polynomial_fold_mse,
        one_se_cutoff_and_degree,
        leave_one_out_mse,
        penguin_cv_rmse,
        rolling_forecast_mae,
    ],
)
def test_an_answer_written_another_way_is_correct(answer):
    assert "Correct" in check(answer.__name__, answer).html
