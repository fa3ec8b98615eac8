"""Lesson 13: its figures against its prose, its keys, and answers as students write them."""

import re

import matplotlib.pyplot as plt
import numpy as np
import pytest
from sklearn import config_context
from sklearn.ensemble import GradientBoostingRegressor, RandomForestRegressor
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import GroupKFold, cross_val_score, train_test_split

from autograder.exercises.lesson_13_ensembles import (
    BOOSTING_GAIN,
    FOREST_ERROR,
    five_schools,
    pupils_of,
)
from course_lib import check, load
from tests.lessons.lesson_cells import run_cells

NAME = "13_ensembles"


@pytest.fixture(autouse=True)
def unchecked_fits():
    """Checking the arguments takes much of the time of a small tree's fit."""
    with config_context(assume_finite=True, skip_parameter_validation=True):
        yield


def mse(model, X, y):
    return np.mean((y - model.predict(X)) ** 2)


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


def errors_in(caption):
    return [float(number) for number in re.findall(r"\d\.\d+", caption)]


def test_a_deep_tree_fits_its_own_rows_and_loses_to_a_middling_one():
    draw = run_cells(NAME, "def bump", "def draw_fit", "def one_tree")["one_tree"]
    plt.close("all")
    shallow, middling, deep = (
        np.mean([errors_in(draw(depth, sample)[1]) for sample in range(10)], axis=0)
        for depth in (1, 4, 12)
    )
    assert deep[0] < 0.02
    assert middling[1] < min(shallow[1], deep[1])


def test_boosted_stumps_find_the_bump_and_then_overfit():
    draw = run_cells(NAME, "def bump", "def draw_fit", "def boosting_steps", seed=0)[
        "boosting_steps"
    ]
    plt.close("all")
    early, best, late = (errors_in(draw(B, 0.3)[-1]) for B in (3, 60, 1000))
    assert late[0] < best[0] < early[0]
    assert best[1] < late[1] < early[1]
