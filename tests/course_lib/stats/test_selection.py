import doctest
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from hypothesis import given
from hypothesis import strategies as st
from sklearn.feature_selection import SequentialFeatureSelector
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import GroupKFold, KFold, LeaveOneOut, TimeSeriesSplit

from course_lib import best_subsets, load, stepwise
from course_lib.stats.selection import exhaustive, greedy, selector
from tests.course_lib.stats.ols_cases import assert_agrees
from tests.course_lib.stats.r_values import each_case

FOLDS = KFold(4, shuffle=True, random_state=0)
seeds = st.integers(0, 10_000)


def backward(X, y, **settings):
    return stepwise(X, y, direction="backward", **settings)


def both(X, y, **settings):
    return stepwise(X, y, direction="both", **settings)


each_search = pytest.mark.parametrize("search", [best_subsets, stepwise, backward, both])


def chosen(table):
    return table.loc[table["chosen"], "predictors"].item()


def correlated(seed, n=40, p=5):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n, p)) + rng.normal(size=(n, 2)) @ rng.normal(size=(2, p))
    return X, X @ (rng.normal(size=p) * (rng.random(p) < 0.6)) + rng.normal(size=n)


def refitted_mse(X, y, columns, folds):
    design = np.column_stack([np.ones(len(y)), X[:, list(columns)]])
    return np.mean(
        [
            np.mean((y[val] - design[val] @ np.linalg.lstsq(design[train], y[train])[0]) ** 2)
            for train, val in folds
        ]
    )


@each_case("subsets")
@pytest.mark.parametrize("method", ["exhaustive", "forward", "backward"])
def test_paths_agree_with_regsubsets(case, method):
    data, r = load(case["data"]), case[method]
    X, y = data[case["predictors"]], data[case["response"]]
    for criterion in ("aic", "bic"):
        if method == "exhaustive":
            table = best_subsets(X, y, criterion=criterion)
        else:
            path = stepwise(X, y, direction=method, criterion=criterion, full_path=True)
            table = path.set_index("size").sort_index()
        assert table["predictors"].tolist() == [[], *r["sets"]]
        assert table["chosen"].idxmax() == r[f"size_by_{criterion}"]
        assert_agrees(table.loc[1:, "sse"], r["rss"])
        for column in ("adj_r2", "aic", "bic"):
            assert_agrees(table.loc[1:, column], r[column])


@each_case("subsets")
@pytest.mark.parametrize("criterion", ["aic", "bic"])
def test_both_directions_agree_with_step(case, criterion):
    data = load(case["data"])
    path = both(data[case["predictors"]], data[case["response"]], criterion=criterion)
    assert chosen(path) == case[f"stepwise_from_empty_{criterion}"]


def test_both_directions_drop_a_proxy_that_forward_search_keeps():
    a, b, blur, noise = np.random.default_rng(0).normal(size=(4, 200))
    X, y = pd.DataFrame({"a": a, "b": b, "proxy": a + b + blur / 2}), a + b + noise / 4
    assert chosen(stepwise(X, y)) == ["a", "b", "proxy"]
    assert both(X, y)["change"].iloc[[1, -1]].tolist() == ["add proxy", "drop proxy"]


@given(seeds, st.sampled_from([FOLDS, TimeSeriesSplit(3)]), st.integers(0, 5))
def test_best_subsets_by_cv_equal_refitting_every_subset(seed, cv, max_size):
    X, y = correlated(seed)
    folds = list(cv.split(X))
    table = best_subsets(X, y, criterion="cv", cv=cv, max_size=max_size)
    assert table.index.tolist() == list(range(max_size + 1))
    for size, row in table.iterrows():
        mse = {s: refitted_mse(X, y, s, folds) for s in combinations(range(5), size)}
        assert tuple(row["predictors"]) == min(mse, key=mse.get)
        assert_agrees(row["cv_mse"], min(mse.values()))
    assert table["chosen"].idxmax() == table["cv_mse"].idxmin()


def test_the_batch_size_changes_nothing(monkeypatch):
    X, y = correlated(1, p=9)
    expected = best_subsets(X, y)
    monkeypatch.setattr(exhaustive, "_BATCH", 50)
    pd.testing.assert_frame_equal(best_subsets(X, y), expected)


@pytest.mark.parametrize("direction", ["forward", "backward"])
def test_cv_steps_agree_with_scikit_learn(direction):
    X, y = correlated(3)
    cv, groups = GroupKFold(3), np.arange(40) // 4
    path = stepwise(X, y, direction=direction, criterion="cv", cv=cv, groups=groups, full_path=True)
    theirs = SequentialFeatureSelector(
        LinearRegression(),
        n_features_to_select=2,
        direction=direction,
        scoring="neg_mean_squared_error",
        cv=list(cv.split(X, y, groups)),
    ).fit(X, y)
    assert path.set_index("size").loc[2, "predictors"] == theirs.get_support(True).tolist()


@given(seeds, st.sampled_from(["aic", "bic"]))
def test_each_step_improves_and_none_beats_the_best_subset(seed, criterion):
    X, y = correlated(seed)
    best = best_subsets(X, y, criterion=criterion)[criterion].min()
    for search in (stepwise, backward, both):
        path = search(X, y, criterion=criterion)
        assert path[criterion].is_monotonic_decreasing
        assert path["chosen"].iloc[-1]
        assert path[criterion].min() >= best - 1e-8


@each_search
@given(seed=seeds, power=st.integers(-9, 9))
def test_units_and_row_order_change_no_choice(search, seed, power):
    X, y = correlated(seed)
    moved = (X + 1000) * 10.0 ** (power * np.arange(-2, 3))
    assert chosen(search(moved[::-1], 7 - y[::-1] * 10.0**power)) == chosen(search(X, y))


def test_aic_and_bic_count_sigma_even_with_no_predictors():
    X, y = correlated(0)
    for _, row in best_subsets(X, y).iterrows():
        fit = sm.OLS(y, np.column_stack([np.ones(40), X[:, row["predictors"]]])).fit()
        assert_agrees([row["aic"], row["bic"]], [fit.aic + 2, fit.bic + np.log(40)])
        assert row["r2"] == pytest.approx(fit.rsquared)


@each_search
@pytest.mark.parametrize("settings", [{}, {"criterion": "cv", "cv": FOLDS}])
def test_constant_and_copied_columns_change_nothing(search, settings):
    X, y = correlated(2)
    padded = np.column_stack([X, np.full(40, 0.1), 3 - 2 * X, np.zeros(40)])
    expected, actual = search(X, y, **settings), search(padded, y, **settings)
    assert actual["predictors"].tolist() == expected["predictors"].tolist()
    assert_agrees(actual["bic"], expected["bic"])


def test_backward_search_names_the_one_hot_columns_it_leaves_out():
    penguins = load("penguins")
    path = backward(pd.get_dummies(penguins[["species", "sex"]]), penguins["body_mass_g"])
    assert path["change"][0] == "start, without redundant species_Gentoo, sex_male"


def test_a_category_that_a_training_fold_lacks_gets_no_effect():
    X, y = correlated(4, n=20, p=2)
    X = np.column_stack([X, np.arange(20) == 7])
    path = backward(X, y, criterion="cv", cv=LeaveOneOut())
    assert_agrees(path["cv_mse"][0], refitted_mse(X, y, range(3), LeaveOneOut().split(X)))


def test_forward_search_finds_the_signal_among_more_columns_than_rows():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(60, 500))
    y = 3 * X[:, [5, 50, 499]].sum(axis=1) + rng.normal(size=60)
    assert chosen(stepwise(X, y, max_size=3)) == [5, 50, 499]
    with pytest.warns(UserWarning, match="stopped at 30 predictors"):
        assert len(chosen(stepwise(X, y))) == 30
    with pytest.raises(ValueError, match='fit 60 rows exactly.*"forward"'):
        backward(X, y)


@each_search
def test_max_size_binds_every_search(search):
    X, _ = correlated(0)
    assert len(chosen(search(X, X @ np.arange(3, 8) + np.sin(np.arange(40)), max_size=2))) == 2


@each_search
def test_an_exact_fit_is_named_and_has_no_finite_aic(search):
    X = pd.DataFrame(np.random.default_rng(0).normal(size=(30, 4)), columns=list("abcd"))
    with pytest.warns(UserWarning, match=r"exact linear function of \['b', 'd'\]"):
        table = search(X, 0.1 * X["b"] + X["d"])
    assert table.loc[table["chosen"], "aic"].item() == -np.inf


def test_hopeless_searches_are_refused_with_the_alternative():
    X, y = correlated(0, n=600, p=500)
    with pytest.raises(ValueError, match=r"2\*\*40 in all. Use stepwise.*max_size=7"):
        best_subsets(X[:, :40], y)
    with pytest.raises(ValueError, match='too slow. Use "forward"'):
        backward(X, y)
    with pytest.raises(ValueError, match="Use 5 or 10 folds"):
        stepwise(X, y, criterion="cv", cv=LeaveOneOut())


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda X, y: (X.assign(kind="a"), y), r"not numbers: \['kind'\]"),
        (lambda X, y: (X.assign(gap=y.drop("Iowa")), y), "'gap' is missing.* row Iowa"),
        (lambda X, y: (X, y.mask(y.index == "Iowa")), "y is missing.* row Iowa"),
        (lambda X, y: (X, y.sort_values()), "different row labels"),
        (lambda X, y: (X, y[1:]), "51 rows but y has 50"),
        (lambda X, y: (X, y * 0 + 0.1), "same in every row"),
        (lambda X, y: (X, y.astype(str)), "y must hold numbers"),
        (lambda X, y: (X, "murder"), "y must be one column"),
        (lambda X, y: (X[["urban", "urban"]], y), "two columns named 'urban'"),
        (lambda X, y: (X[:2], y[:2]), "needs 3 rows"),
    ],
)
def test_bad_data_is_named(change, message):
    crime = load("statecrime").set_index("state")
    with pytest.raises(ValueError, match=message):
        stepwise(*change(crime[["poverty", "urban"]], crime["murder"]))


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"criterion": "r2"}, '"aic", "bic" or "cv"'),
        ({"criterion": "cv"}, "Pass a splitter"),
        ({"cv": FOLDS}, 'pass criterion="cv"'),
        ({"direction": "up"}, '"forward", "backward" or "both"'),
        ({"direction": "both", "full_path": True}, "no full path"),
        ({"max_size": 1.5}, "not 1.5"),
    ],
)
def test_bad_settings_are_named(settings, message):
    with pytest.raises(ValueError, match=message):
        stepwise(*correlated(0), **settings)


@pytest.mark.parametrize("module", [exhaustive, greedy, selector])
def test_docstring_examples_are_true(module):
    result = doctest.testmod(module)
    assert result.attempted and not result.failed
