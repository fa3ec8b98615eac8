"""The conclusions of 13_ensembles over many seeds."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from sklearn import config_context
from sklearn.ensemble import GradientBoostingRegressor, RandomForestRegressor
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import GroupKFold, KFold, cross_val_score, train_test_split
from sklearn.tree import DecisionTreeRegressor

from autograder.exercises.lesson_13_ensembles import (
    BOOSTING_GAIN,
    FOREST_ERROR,
    five_schools,
    pupils_of,
    stages,
)
from course_lib import check, load


@pytest.fixture(autouse=True)
def unchecked_fits():
    """Checking the arguments takes much of the time of a small tree's fit."""
    with config_context(assume_finite=True, skip_parameter_validation=True):
        yield


def bump_sample(rng, n):
    x = rng.uniform(-1, 1, n)
    return x[:, None], x + 2 * np.exp(-25 * x**2) + rng.normal(0, 0.4, n)


def sines(rng, n):
    X = rng.normal(size=(n, 1)) + 0.6 * rng.normal(size=(n, 9))
    X[:, 8] = rng.normal(size=n)
    return X, np.sin(1.5 * X[:, :6]).sum(axis=1) + rng.normal(size=n)


def mse(model, X, y):
    return np.mean((y - model.predict(X)) ** 2)


def test_bagging_helps_deep_trees_not_stumps_and_out_of_bag_error_tracks_test_error():
    ratios = []
    for seed in range(10):
        rng = np.random.default_rng(seed)
        train, test = bump_sample(rng, 100), bump_sample(rng, 2000)
        bagged = RandomForestRegressor(40, oob_score=True, random_state=seed).fit(*train)
        stumps = RandomForestRegressor(20, max_depth=1, random_state=seed).fit(*train)
        assert mse(bagged, *test) < 0.85 * mse(DecisionTreeRegressor().fit(*train), *test)
        assert mse(bagged, *test) < mse(stumps, *test)
        ratios.append(np.mean((train[1] - bagged.oob_prediction_) ** 2) / mse(bagged, *test))
    assert np.mean(ratios) == pytest.approx(1, abs=0.12)


def test_boosted_stumps_find_the_bump_and_then_overfit():
    for seed in range(5):
        rng = np.random.default_rng(seed)
        train, (X, y) = bump_sample(rng, 100), bump_sample(rng, 2000)
        errors = np.mean((stages(*train, X, 1000, 0.3) - y) ** 2, axis=1)
        assert errors[59] < errors[999] < errors[2]


def test_a_forest_has_worse_trees_and_a_better_average_than_bagging():
    single, average = np.empty((2, 6, 2))
    for seed in range(6):
        rng = np.random.default_rng(seed)
        train, test = sines(rng, 200), sines(rng, 1000)
        for j, offered in enumerate((9, 3)):
            forest = RandomForestRegressor(60, max_features=offered, random_state=0).fit(*train)
            X = test[0].astype(np.float32)
            misses = [tree.predict(X, check_input=False) - test[1] for tree in forest.estimators_]
            single[seed, j] = np.mean(np.square(misses))
            average[seed, j] = np.mean(np.mean(misses, axis=0) ** 2)
    assert np.mean(np.diff(single)) > 0 > np.mean(np.diff(average))
    assert (average < single / 2).all()


def test_a_small_learning_rate_gets_lower():
    for seed in range(5):
        rng = np.random.default_rng(seed)
        train, (X, y) = sines(rng, 200), sines(rng, 1000)
        lowest = []
        for rate in (0.1, 1):
            model = GradientBoostingRegressor(
                n_estimators=100 if rate == 1 else 60,
                learning_rate=rate,
                max_depth=2,
                random_state=0,
            )
            lowest.append(
                min(np.mean((y - now) ** 2) for now in model.fit(*train).staged_predict(X))
            )
        assert lowest[0] < 0.8 * lowest[1]


def test_three_cultivar_means_match_an_ensemble_on_all_the_chemistry():
    wine = pd.get_dummies(load("wine"), columns=["cultivar"], drop_first=True)
    alcohol, cultivar = wine.pop("alcohol"), wine.filter(like="cultivar")
    boosting = GradientBoostingRegressor(n_estimators=40, max_depth=2, random_state=0)
    forest = RandomForestRegressor(15, max_features=1 / 3, random_state=0)
    for seed in range(1, 4):
        how = {"cv": KFold(5, shuffle=True, random_state=seed)}
        how["scoring"] = "neg_root_mean_squared_error"
        means = -cross_val_score(LinearRegression(), cultivar, alcohol, **how).mean()
        for model, X in [(forest, wine.drop(columns=cultivar.columns)), (boosting, wine)]:
            assert means < 0.01 - cross_val_score(model, X.to_numpy(float), alcohol, **how).mean()


def test_the_chemistry_holds_a_small_signal_that_those_models_do_not_profit_from():
    wine = pd.get_dummies(load("wine"), columns=["cultivar"], drop_first=True, dtype=float)
    alcohol = wine.pop("alcohol")
    fit = sm.OLS(alcohol, sm.add_constant(wine)).fit(cov_type="HC3")
    assert fit.pvalues["color_intensity"] < 0.05 / 12


def test_the_gain_read_from_the_figure_is_the_key_and_a_line_matches_it_on_other_splits_too():
    measures = ["age", "bmi", "waist_cm", "height_cm", "cholesterol", "hdl", "hba1c"]
    people = load("nhanes").dropna(subset=["systolic", *measures])
    for seed in range(3):
        first, rest = train_test_split(people, train_size=1000, random_state=seed)
        model = GradientBoostingRegressor(n_estimators=80, random_state=0)
        model.fit(first[measures], first["systolic"])
        guesses = [first["systolic"].mean(), *model.staged_predict(rest[measures])]
        errors = [np.mean((rest["systolic"].to_numpy() - guess) ** 2) for guess in guesses]
        assert 10 < np.argmin(errors) < 70
        gain = 100 * (1 - min(errors) / errors[0])
        assert gain == pytest.approx(BOOSTING_GAIN.answer, abs=4 if seed else 0.5)
        line = LinearRegression().fit(first[measures], first["systolic"])
        assert mse(line, rest[measures], rest["systolic"]) == pytest.approx(min(errors), rel=0.03)


def test_out_of_bag_error_flatters_a_forest_for_new_schools():
    for seed in range(4):
        [(pupils,)] = five_schools(np.random.default_rng(seed))
        assert FOREST_ERROR.flawed.methods(pupils) < FOREST_ERROR.right[0].methods[0](pupils)


def test_in_new_schools_the_reports_forest_loses_to_the_other_schools_mean():
    [pupils] = pupils_of(np.arange(1, 6))
    guess = pupils["school"].map(lambda own: pupils["math"][pupils["school"] != own].mean())
    baseline = np.mean((pupils["math"] - guess) ** 2)
    assert pupils["math"].var() < baseline < FOREST_ERROR.right[0].methods[0](pupils)


def test_the_librarys_grouped_folds_repair_the_report():
    def forest_error(pupils):
        X, y = pupils.drop(columns=["school", "math"]), pupils["math"]
        forest = RandomForestRegressor(25, min_samples_leaf=5, random_state=0)
        how = {"cv": GroupKFold(), "groups": pupils["school"], "scoring": "neg_mean_squared_error"}
        return -cross_val_score(forest, X, y, **how).mean()

    assert check("forest_error", forest_error).status == "correct"


def test_a_tenth_of_the_rate_needs_many_more_trees():
    rng = np.random.default_rng(0)
    train, (X, y) = sines(rng, 200), sines(rng, 1000)
    errors = np.mean((stages(*train, X, 1000, 0.01) - y) ** 2, axis=1)
    assert errors[999] < errors[99] / 2
