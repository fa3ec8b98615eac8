"""Lesson 10: its conclusions over many seeds, and answers as students write them."""

from itertools import combinations

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from sklearn.feature_selection import SelectKBest, f_regression
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import KFold, PredefinedSplit, cross_val_score
from sklearn.pipeline import make_pipeline

from autograder.exercises.forward_search import mse
from autograder.exercises.lesson_10_variable_selection import nested, screened
from autograder.exercises.selection_judgment import SEARCH_ENDS_WITH, height_slope, report_adults
from course_lib import SubsetSelector, best_subsets, check, load, stepwise


def chosen(table):
    return table.loc[table["chosen"], "predictors"].item()


def noise(n, p, seed):
    rng = np.random.default_rng(seed)
    return rng.normal(size=(n, p)), rng.normal(size=n)


def test_the_decoy_fools_forward_search_but_seldom_the_others():
    fooled = []
    for seed in range(20):
        X, error = noise(100, 10, seed)
        X[:, 2] = X[:, 0] + X[:, 1] + 0.6 * X[:, 2]
        y = 2 * X[:, 0] + 2 * X[:, 1] + 0.7 * X[:, 3] + error
        tables = [stepwise(X, y, direction=d) for d in ("forward", "both", "backward")]
        fooled.append([2 in chosen(table) for table in [*tables, best_subsets(X, y)]])
    forward, *others = np.mean(fooled, axis=0)
    assert forward >= 0.9
    assert max(others) <= 0.2


def test_p_values_of_selected_noise_are_valid_only_on_fresh_rows():
    same, fresh = [], []
    for seed in range(40):
        first, second = noise(100, 40, seed), noise(100, 40, 1000 + seed)
        kept = chosen(stepwise(*first, criterion="aic"))
        for found, (X, y) in [(same, first), (fresh, second)]:
            found.extend(sm.OLS(y, sm.add_constant(X[:, kept])).fit().pvalues[1:] < 0.05)
    assert np.mean(same) > 0.4
    assert 0.02 < np.mean(fresh) < 0.09


def test_screening_before_the_folds_beats_the_impossible():
    folds = np.arange(50) % 10
    tables = [noise(50, 500, seed) for seed in range(20)]
    assert np.mean([screened(X, y, 5, folds, leak=True) for X, y in tables]) < 0.75
    assert np.mean([screened(X, y, 5, folds) for X, y in tables]) > 1.2


def test_keeping_more_noise_columns_predicts_worse_on_average():
    tables = [noise(50, 100, seed) for seed in range(60)]
    means = [
        np.mean([screened(*t, keep, np.arange(50) % 5) for t in tables]) for keep in (1, 5, 20)
    ]
    assert means == sorted(means)


def test_a_search_guided_by_cross_validation_flatters_itself():
    for seed in range(10):
        X, y = noise(350, 500, seed)
        path = stepwise(X[:50], y[:50], criterion="cv", cv=KFold(5), max_size=8)
        unseen = mse(X[:, chosen(path)], y, slice(50), slice(50, None))
        assert path["cv_mse"].min() < 0.6 < 1.1 < unseen


def test_forward_search_misses_the_best_body_measurements():
    body = load("nhanes")[["systolic", "height_cm", "weight_kg", "bmi", "waist_cm"]].dropna()
    y = body.pop("systolic")
    X = body.rename(columns=lambda name: name.split("_")[0])
    assert set(chosen(stepwise(X, y))) == SEARCH_ENDS_WITH.answer
    assert set(chosen(best_subsets(X, y))) == SEARCH_ENDS_WITH.mistakes[0].methods


def test_cultivar_alone_beats_the_twelve_measurements_under_any_folds():
    wine = load("wine")
    y, grape = wine.pop("proline").to_numpy(), np.eye(3)[wine.pop("cultivar") - 1, 1:]
    for seed in range(20):
        folds = np.random.default_rng(seed).permutation(178) % 10
        alone, twelve = (
            np.mean([mse(X, y, folds != k, folds == k) for k in range(10)])
            for X in (grape, wine.to_numpy())
        )
        assert alone < 0.85 * twelve


def test_four_slopes_collapse_within_cultivar_even_without_influential_wines():
    wine = load("wine")
    four = ["alcohol", "ash", "alcalinity_of_ash", "flavanoids"]
    formula = "proline ~ magnesium + " + " + ".join(four)
    cook = smf.ols(formula, wine).fit().get_influence().cooks_distance[0]
    for rows, limit in [(wine, 1 / 3), (wine[cook < 4 / 178], 1 / 2)]:
        pooled, within = (smf.ols(formula + c, rows).fit().params for c in ("", " + C(cultivar)"))
        assert (within[four] / pooled[four]).abs().max() < limit


def test_proline_rises_with_flavanoids_in_the_first_cultivar_only():
    wine = load("wine")
    formula = "proline ~ 0 + C(cultivar) + C(cultivar):flavanoids"
    cook = smf.ols(formula, wine).fit().get_influence().cooks_distance[0]
    for rows in (wine, wine[cook < 4 / 178]):
        first, *others = smf.ols(formula, rows).fit(cov_type="HC3").tvalues.iloc[3:]
        assert first > 2
        assert max(others) < 1


def test_the_inner_score_is_more_hopeful_with_few_wines():
    wine = load("wine").drop(columns="cultivar")
    y, ratios = wine.pop("proline"), {40: [], 175: []}
    for seed in range(6):
        for count, found in ratios.items():
            rows = np.random.default_rng(seed).permutation(178)[:count]
            inner, outer = nested(wine.iloc[rows], y.iloc[rows], np.arange(count) % 5)
            found.append(np.sqrt(outer / inner))
    assert np.median(ratios[175]) < 1.1 < 1.2 < np.median(ratios[40])


def test_height_stands_in_for_sex_in_the_report_and_in_its_halves():
    adults = report_adults()
    assert height_slope(adults, "left out")[0] == pytest.approx(-0.3, abs=0.05)
    for rows in [adults, *(adults.sample(frac=0.5, random_state=seed) for seed in range(10))]:
        assert height_slope(rows, "left out")[0] < -0.2
        assert height_slope(rows, "added after")[0] > -0.02


def test_the_tall_have_no_lower_hdl_in_either_sex():
    for _, rows in report_adults().groupby("sex"):
        for response in ("hdl", "np.log(hdl)"):
            fit = smf.ols(f"{response} ~ height_cm + age + bmi + vigorous_exercise", rows).fit()
            assert fit.params["height_cm"] > 0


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
