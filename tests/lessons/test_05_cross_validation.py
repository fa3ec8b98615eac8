"""The conclusions of 05_cross_validation over many seeds, and answers written in other ways."""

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
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures, StandardScaler

from autograder.exercises.lesson_05_cross_validation import WAIST_DEGREE, next_day_error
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


BODY = ["weight_kg", "height_cm", "age", "sex"]
PEOPLE = load("nhanes").dropna(subset=["waist_cm", *BODY])


@pytest.mark.parametrize("seed", range(4))
def test_the_waist_needs_a_slight_bend_and_no_more(seed):
    x, y = PEOPLE[["weight_kg", "waist_cm"]].to_numpy().T
    splits = list(KFold(10, shuffle=True, random_state=seed).split(x))
    table = pd.DataFrame({d: split_errors(x / 100, y, d, splits) for d in range(1, 7)})
    assert table[1].mean() > 1.02 * table[2].mean()
    assert table[2].mean() < 1.005 * table.mean().min()
    if seed == 0:  # the lesson's folds
        assert one_se_cutoff_and_degree(table)[1] == WAIST_DEGREE.answer


def test_only_the_rich_model_with_hundreds_of_patients_gets_under_six_cm():
    X = pd.get_dummies(PEOPLE[BODY], drop_first=True).to_numpy(float)
    y = PEOPLE["waist_cm"].to_numpy()
    rich = make_pipeline(StandardScaler(), PolynomialFeatures(3), LinearRegression())

    def rmse(model, columns, n):
        splits = ShuffleSplit(9, train_size=n, test_size=1000, random_state=1)
        errors = cross_validate_models({0: model}, columns, y, cv=splits, metric="rmse")
        return errors["val_rmse"].median()

    assert rmse(rich, X, 400) < 6 < rmse(Polynomial(1), X[:, :2], 3200) < rmse(rich, X, 100)


def test_age_and_sex_give_most_of_the_rich_model_s_lead():
    X = pd.get_dummies(PEOPLE[BODY], drop_first=True).to_numpy(float)
    rich = PolynomialFeatures(3).fit_transform(StandardScaler().fit_transform(X))
    folds = KFold(5, shuffle=True, random_state=1)
    plain, linear, bent = (
        np.std(
            PEOPLE["waist_cm"]
            - cross_val_predict(LinearRegression(), x, PEOPLE["waist_cm"], cv=folds)
        )
        for x in (X[:, :2], X, rich)
    )
    assert plain - linear > 2 * (linear - bent) > 0


def bike_misses(days, degree, cv):
    """Each day's miss when it is hidden, or NaN if it never is."""
    weather = np.column_stack([days["temp_c"], days["temp_c"] ** 2, days["wet_hours"]])
    X = np.hstack([np.vander(days["day"] / 365 - 1, degree + 1), weather])
    y, misses = days["rentals"].to_numpy(), np.full(len(days), np.nan)
    for fit, val in cv.split(X):
        misses[val] = y[val] - X[val] @ np.linalg.lstsq(X[fit], y[fit])[0]
    return misses


def bike_rmse(days, cv):
    errors = {}
    for degree in (1, 3, 6):
        squares = bike_misses(days, degree, cv) ** 2
        errors[degree] = np.mean([np.sqrt(squares[val].mean()) for _, val in cv.split(days)])
    return pd.Series(errors)


@pytest.mark.parametrize("hours", [0, 24], ids=["all days", "fully recorded days"])
def test_shuffled_folds_choose_the_trend_that_forecasts_worst(hours):
    days = load("bikes").query(f"hours_recorded >= {hours}")  # 24 drops the hurricane
    for quarters in (2, 3, 4):
        forward = bike_rmse(days, TimeSeriesSplit(quarters, test_size=91))
        assert (forward.idxmin(), forward.idxmax()) == (1, 6)
    for seed in range(8):
        shuffled = bike_rmse(days, KFold(5, shuffle=True, random_state=seed))
        assert shuffled.idxmin() == 6
        assert (forward > shuffled).all()


def test_the_quieter_year_explains_only_part_of_the_shuffled_folds_optimism():
    bikes = load("bikes")
    shuffled = bike_misses(bikes, 1, KFold(5, shuffle=True, random_state=0)) ** 2
    forward = bike_misses(bikes, 1, TimeSeriesSplit(4, test_size=91)) ** 2
    assert 1.2 * shuffled.mean() < shuffled[-364:].mean() < forward[-364:].mean() / 1.2


def test_the_longest_window_forecasts_co2_too_low_but_is_not_clearly_the_worst():
    yearly = load("co2").groupby("year")["co2"].mean().to_numpy()
    *shorter, longest = (
        yearly[20:] - [np.polyfit(range(-k, 0), yearly[t - k : t], 1)[1] for t in range(20, 37)]
        for k in (2, 5, 10, 20)
    )
    assert longest.mean() > 0.4
    for misses in shorter:
        assert abs(misses).mean() < abs(longest).mean()
        assert stats.ttest_rel(abs(misses), abs(longest)).pvalue > 0.05


def test_a_week_ahead_the_trends_are_close():
    errors = bike_rmse(load("bikes"), TimeSeriesSplit(52, test_size=7))
    assert errors.max() < 1.05 * errors.min()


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


def promised_mse(harvests):
    """Leave out one farm at a time."""
    y, farm = harvests["crop"].to_numpy(), harvests["farm"].to_numpy()
    X = np.column_stack([np.ones(len(y)), harvests.filter(like="soil")])
    misses = [
        y[held] - X[held] @ np.linalg.lstsq(X[~held], y[~held])[0]
        for held in (farm == one for one in np.unique(farm))
    ]
    return np.mean(np.concatenate(misses) ** 2)


def one_holdout(farm):
    return GroupShuffleSplit(1, test_size=0.2, random_state=0).split(farm, groups=farm)


def out_of_bag(farm):
    for drawn in np.random.randint(40, size=(8, 40)):
        times = np.bincount(drawn, minlength=40)[farm]
        yield np.repeat(np.arange(len(farm)), times), times == 0


@pytest.mark.parametrize("split", [one_holdout, out_of_bag])
def test_other_ways_to_hide_whole_farms_are_honest_too(split):
    def promise(harvests):
        y = harvests["crop"].to_numpy()
        X = np.column_stack([np.ones(len(y)), harvests.filter(like="soil")])
        splits = split(harvests["farm"].to_numpy())
        misses = [y[val] - X[val] @ np.linalg.lstsq(X[fit], y[fit])[0] for fit, val in splits]
        return np.mean(np.concatenate(misses) ** 2)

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
        promised_mse,
    ],
)
def test_an_answer_written_another_way_is_correct(answer):
    assert "Correct" in check(answer.__name__, answer).html
