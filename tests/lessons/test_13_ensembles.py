"""The conclusions of 13_ensembles over many seeds."""

import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import GradientBoostingRegressor, RandomForestRegressor
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import KFold, cross_val_score
from sklearn.tree import DecisionTreeRegressor

from course_lib import load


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
        model = GradientBoostingRegressor(n_estimators=1000, learning_rate=0.3, max_depth=1)
        errors = [np.mean((y - now) ** 2) for now in model.fit(*train).staged_predict(X)]
        assert errors[59] < errors[999] < errors[2]


def test_a_forest_has_worse_trees_and_a_better_average_than_bagging():
    single, average = np.empty((2, 6, 2))
    for seed in range(6):
        rng = np.random.default_rng(seed)
        train, test = sines(rng, 200), sines(rng, 1000)
        for j, offered in enumerate((9, 3)):
            forest = RandomForestRegressor(60, max_features=offered, random_state=0).fit(*train)
            single[seed, j] = np.mean([mse(tree, *test) for tree in forest.estimators_])
            average[seed, j] = mse(forest, *test)
    assert np.mean(np.diff(single)) > 0 > np.mean(np.diff(average))
    assert (average < single / 2).all()


def test_a_small_learning_rate_gets_lower():
    for seed in range(5):
        rng = np.random.default_rng(seed)
        train, (X, y) = sines(rng, 200), sines(rng, 1000)
        lowest = []
        for rate in (0.1, 1):
            model = GradientBoostingRegressor(learning_rate=rate, max_depth=2, random_state=0)
            stages = model.fit(*train).staged_predict(X)
            lowest.append(min(np.mean((y - now) ** 2) for now in stages))
        assert lowest[0] < 0.8 * lowest[1]


def test_trees_beat_a_line_on_the_bill_but_not_once_the_species_is_known():
    penguins = load("penguins")
    bill = penguins[["bill_length_mm", "bill_depth_mm"]]
    body = pd.get_dummies(penguins[["flipper_length_mm", "species", "sex"]], drop_first=True)
    boosting = GradientBoostingRegressor(n_estimators=50, max_depth=2, random_state=0)
    for seed in range(3):
        how = {"cv": KFold(5, shuffle=True, random_state=seed)}
        how["scoring"] = "neg_root_mean_squared_error"
        gains = [
            cross_val_score(boosting, X, penguins["body_mass_g"], **how).mean()
            - cross_val_score(LinearRegression(), X, penguins["body_mass_g"], **how).mean()
            for X in (bill, body)
        ]
        assert gains[0] > 100
        assert gains[1] < 10


def test_a_tenth_of_the_rate_needs_many_more_trees():
    rng = np.random.default_rng(0)
    train, (X, y) = sines(rng, 200), sines(rng, 1000)
    model = GradientBoostingRegressor(
        n_estimators=1000, learning_rate=0.01, max_depth=2, random_state=0
    )
    errors = [np.mean((y - now) ** 2) for now in model.fit(*train).staged_predict(X)]
    assert errors[999] < errors[99] / 2
