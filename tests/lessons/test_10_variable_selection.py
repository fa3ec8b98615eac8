"""Lesson 10: its figures against its prose, its keys, and answers as students write them."""

import re
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from sklearn.feature_selection import SelectKBest, f_regression
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import KFold, PredefinedSplit, cross_val_score
from sklearn.pipeline import make_pipeline

from autograder.exercises.forward_search import mse
from autograder.exercises.selection_judgment import SEARCH_ENDS_WITH, height_slope, report_adults
from course_lib import SubsetSelector, best_subsets, check, load, stepwise
from tests.lessons.lesson_cells import prose, run_cells

NAME = "10_variable_selection"


def chosen(table):
    return table.loc[table["chosen"], "predictors"].item()


def test_forward_search_misses_the_best_body_measurements():
    body = load("nhanes")[["systolic", "height_cm", "weight_kg", "bmi", "waist_cm"]].dropna()
    y = body.pop("systolic")
    X = body.rename(columns=lambda name: name.split("_")[0])
    assert set(chosen(stepwise(X, y))) == SEARCH_ENDS_WITH.answer
    assert set(chosen(best_subsets(X, y))) == SEARCH_ENDS_WITH.mistakes[0].methods


def test_height_stands_in_for_sex_in_the_report_and_in_its_halves():
    adults = report_adults()
    assert height_slope(adults, "left out")[0] == pytest.approx(-0.3, abs=0.05)
    for rows in [adults, *(adults.sample(frac=0.5, random_state=seed) for seed in range(10))]:
        assert height_slope(rows, "left out")[0] < -0.2
        assert height_slope(rows, "added after")[0] > -0.02


def test_the_report_may_be_repaired_by_keeping_every_column():
    def keep_all(adults):
        fit = smf.ols("hdl ~ " + " + ".join(adults.columns.drop("hdl")), adults).fit()
        return fit.params["height_cm"], fit.rsquared

    assert "Correct" in check("height_and_hdl", keep_all).html


SHUFFLES = np.random.default_rng(0).permuted(np.tile(np.arange(100), (99, 1)), axis=1)


def any_marker(X, y):
    """A permutation test, which the scheme does not list."""
    X, y = X.to_numpy(), y.to_numpy()
    markers = (X - X.mean(axis=0)) / X.std(axis=0)
    shuffled = y[SHUFFLES]
    largest = np.abs(np.vstack([y, shuffled]) @ markers).max(axis=1)
    return np.mean(largest >= largest[0])


def height_and_hdl(adults):
    X = adults.drop(columns="hdl").assign(sex=(adults["sex"] == "female").astype(int))
    fit = smf.ols("hdl ~ " + " + ".join(chosen(stepwise(X, adults["hdl"]))), adults).fit()
    return fit.params.get("height_cm", 0), fit.rsquared


def search_costs(p, max_size):
    subsets = sum(1 for size in range(max_size + 1) for _ in combinations(range(p), size))
    return [subsets, sum(range(p - max_size + 1, p + 1)) + 1]


def forward_step(X, y, kept):
    tried = []
    for name in set(X) - set(kept):
        columns = X[kept + [name]]
        tried.append((((y - LinearRegression().fit(columns, y).predict(columns)) ** 2).sum(), name))
    return min(tried)[::-1]


def split_p_values(X, y, choosing):
    names = SubsetSelector("forward").fit(X[choosing], y[choosing]).selected_
    fit = smf.ols("y ~ " + " + ".join(reversed(names)), X.assign(y=y)[~choosing]).fit()
    return fit.pvalues.drop("Intercept")


def screened_cv_mse(X, y, keep, folds):
    model = make_pipeline(SelectKBest(f_regression, k=keep), LinearRegression())
    scoring = "neg_mean_squared_error"
    return -cross_val_score(model, X, y, cv=PredefinedSplit(folds), scoring=scoring).mean()


def selection_shares(X, y, resamples):
    counts = pd.Series(0, index=X.columns)
    for rows in resamples:
        counts[chosen(stepwise(X.iloc[rows], y.iloc[rows]))] += 1
    return counts.sort_values() / len(resamples)


def inner_and_outer_mse(X, y, folds):
    settings = {"cv": KFold(4), "scoring": "neg_mean_squared_error"}
    scores = []
    for train, held in PredefinedSplit(folds).split():
        search = SubsetSelector("forward", criterion="cv", cv=KFold(4))
        kept = X[search.fit(X.iloc[train], y.iloc[train]).selected_].to_numpy()
        inner = -cross_val_score(LinearRegression(), kept[train], y.iloc[train], **settings).mean()
        scores.append((inner, mse(kept, y.to_numpy(), train, held)))
    return np.mean(scores, axis=0)


@pytest.mark.parametrize(
    "answer",
    [
        any_marker,
        height_and_hdl,
        search_costs,
        forward_step,
        split_p_values,
        screened_cv_mse,
        selection_shares,
        inner_and_outer_mse,
    ],
)
def test_an_answer_written_another_way_is_correct(answer):
    assert "Correct" in check(answer.__name__, answer).html


def test_the_decoy_fools_forward_search_but_seldom_the_others():
    runs = [run_cells(NAME, "def noise", 'X["x3"] =', "paths = {", seed=seed) for seed in range(12)]
    forward, *others = np.mean(
        [["x3" in chosen(path) for path in run["paths"].values()] for run in runs], axis=0
    )
    assert forward >= 0.9 and max(others) <= 0.25


@pytest.mark.parametrize("seed", range(3))
def test_screening_looks_good_only_before_the_folds(seed):
    run = run_cells(NAME, "def noise", "X_wide, y_wide =", "inside =", seed=seed)
    assert (
        run["before"]["val_mse"].mean()
        < 0.8 * run["y_wide"].var()
        < run["inside"]["val_mse"].mean()
    )


def test_the_best_of_14_noise_columns_is_significant_half_of_the_time():
    draw = run_cells(NAME, "def best_of_noise")["best_of_noise"]
    found = [float(re.search(r"0\.\d+", draw(14, table)[-1])[0]) for table in range(200)]
    assert np.mean(np.less(found, 0.05)) == pytest.approx(0.51, abs=0.1)
    assert "below a half from 14 candidates on" in prose(NAME)


def test_benjamini_hochberg_keeps_its_promise():
    run = run_cells(NAME, "false_discovery_control(", seed=0)
    assert 0.07 < run["share"] < 0.1 and run["real"].mean() > 50
