"""The conclusions of lesson 05 against its own cells, and answers written in other ways."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import (
    GroupShuffleSplit,
    KFold,
    ShuffleSplit,
    TimeSeriesSplit,
    cross_val_predict,
)

from autograder.exercises.lesson_05_cross_validation import WAIST_DEGREE, next_day_error
from course_lib import Polynomial, check, cross_validate_models, load
from tests.lessons.lesson_cells import prose, run_cells

LESSON = "05_cross_validation"


def test_hiding_the_edge_upsets_only_the_flexible_curve():
    figure = run_cells(LESSON, "def simulate", "def hide_a_fold")["hide_a_fold"]
    assert figure(1, 3)[-1] == "Fold 1: MSE 0.25. Mean of the five: 0.20."
    assert figure(1, 12)[-1].startswith("Fold 1: MSE 0.83.")
    assert "the five scores average 0.20. At degree 12, fold 1 scores 0.83" in prose(LESSON)


@pytest.mark.parametrize("seed", range(3))
def test_single_holdouts_disagree_about_the_degree(seed):
    holdouts = run_cells(LESSON, "def simulate", "ten_splits =", seed=seed)["holdouts"]
    by_split = holdouts.pivot(index="model", columns="fold", values="val_mse")
    assert by_split.idxmin().nunique() > 1


def test_the_keys_on_the_waist_hold_on_other_splits():
    lesson = run_cells(LESSON, "survey = load", "rivals = {")
    table = lesson["scored"].pivot(index="fold", columns="model", values="val_mse")
    assert one_se_cutoff_and_degree(table)[1] == WAIST_DEGREE.answer

    def rmse(name, n):
        model, columns = lesson["rivals"][name]
        splits = ShuffleSplit(9, train_size=n, test_size=1000, random_state=1)
        rows, waist = columns.to_numpy(float), lesson["people"]["waist_cm"]
        errors = cross_validate_models({0: model}, rows, waist, cv=splits, metric="rmse")
        return errors["val_rmse"].median()

    assert max(rmse("Extended", 100), rmse("Rich", 400)) < 6
    assert min(rmse("Extended", 20), rmse("Plain", 50), rmse("Plain", 3200)) > 6


@pytest.mark.parametrize("hours", [0, 24], ids=["all days", "fully recorded days"])
def test_shuffled_folds_choose_the_trend_that_forecasts_worst(hours):
    lesson = run_cells(LESSON, "def simulate", "five_folds = ", "def bike_rmse")
    lesson["bikes"] = load("bikes").query(f"hours_recorded >= {hours}")  # 24 drops the hurricane
    forward = lesson["bike_rmse"](TimeSeriesSplit(3, test_size=91))
    shuffled = lesson["bike_rmse"](KFold(5, shuffle=True, random_state=1))
    assert (forward.idxmin(), forward.idxmax()) == ("Degree 1", "Degree 6")
    assert shuffled.idxmin() == "Degree 6"


def test_each_flaw_of_the_report_flatters_it():
    bikes = load("bikes")
    honest = next_day_error(bikes, 120)
    assert next_day_error(bikes, 120, lag=0, shuffle=True) == pytest.approx(440, abs=5)
    assert next_day_error(bikes, 120, lag=0) < 0.7 * honest
    assert next_day_error(bikes, 120, shuffle=True) < 0.9 * honest


def test_splitting_before_making_the_predictor_is_recognized():
    def split_first(days, n_test):
        train, test = (
            part.assign(recent=part["rentals"].shift().rolling(3).mean()).dropna()
            for part in (days[:-n_test], days[-n_test:])
        )
        line = np.polyfit(train["recent"], train["rentals"], 1)
        return (test["rentals"] - np.polyval(line, test["recent"])).abs().mean()

    assert "first three test days" in check("next_day_mae", split_first).html


def next_day_mae(days, n_test):
    rentals = days["rentals"].to_numpy()
    recent, target = np.convolve(rentals, np.ones(3) / 3, "valid")[:-1], rentals[3:]
    line = stats.linregress(recent[:-n_test], target[:-n_test])
    return np.abs(target - line.intercept - line.slope * recent)[-n_test:].mean()


def test_one_holdout_of_whole_farms_is_honest_too():
    def promise(harvests):
        y, farm = harvests["crop"].to_numpy(), harvests["farm"].to_numpy()
        X = np.column_stack([np.ones(len(y)), harvests.filter(like="soil")])
        fit, val = next(GroupShuffleSplit(1, test_size=0.2, random_state=0).split(X, groups=farm))
        return np.mean((y[val] - X[val] @ np.linalg.lstsq(X[fit], y[fit])[0]) ** 2)

    assert check("promised_mse", promise).status == "correct"


def holdout_r_squared(y_train, y_val, predicted):
    return 1 - sum((y_val - predicted) ** 2) / sum((y_val - np.mean(y_train)) ** 2)


def polynomial_fold_mse(x, y, degree, folds):
    splits = [(np.flatnonzero(folds != k), np.flatnonzero(folds == k)) for k in set(folds)]
    predicted = cross_val_predict(Polynomial(degree), x[:, None], y, cv=splits)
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
        next_day_mae,
    ],
)
def test_an_answer_written_another_way_is_correct(answer):
    assert "Correct" in check(answer.__name__, answer).html
