import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from sklearn import model_selection as splitters
from sklearn.dummy import DummyRegressor
from sklearn.linear_model import LinearRegression, LogisticRegression

from course_lib import (
    Polynomial,
    bootstrap_errors,
    corrected_t_test,
    cross_validate_models,
    load,
    one_standard_error,
)
from tests.course_lib.stats.ols_cases import assert_agrees
from tests.course_lib.stats.r_values import each_case, r_file

X, noise = np.random.default_rng(0).normal(size=(2, 24, 1))
y = (X + noise).ravel()
MODELS = {"mean": DummyRegressor(), "line": LinearRegression()}
FOLDS = splitters.KFold(4, shuffle=True, random_state=0)


@pytest.fixture(scope="module")
def errors():
    return cross_validate_models(MODELS, X, y, cv=FOLDS)


@each_case("cv")
def test_fold_errors_and_the_rule_agree_with_r(case):
    data = load(case["data"])
    errors = cross_validate_models(
        {degree: Polynomial(degree) for degree in case["degrees"]},
        data[case["predictor"]],
        data[case["response"]],
        cv=splitters.PredefinedSplit(np.arange(len(data)) % case["k"]),
    )
    assert_agrees(errors["val_mse"], np.ravel(case["fold_mse"]))
    sse = (errors["val_mse"] * errors["n_val"]).groupby(errors["model"]).sum()
    assert_agrees(sse / len(data), case["pooled_mse"])
    summary = one_standard_error(errors)
    assert_agrees(summary["mean"], case["mean_of_folds"])
    assert_agrees(summary["se"], case["se"])
    assert summary["best"].idxmax() == case["best_degree"]
    assert summary["chosen"].idxmax() == case["one_se_degree"]


@pytest.mark.parametrize(
    ("cv", "groups"),
    [
        (splitters.RepeatedKFold(n_splits=2, n_repeats=2, random_state=0), None),
        (splitters.ShuffleSplit(3, test_size=0.3, random_state=0), None),
        (splitters.TimeSeriesSplit(3, max_train_size=8, gap=1), None),
        (splitters.LeaveOneGroupOut(), list("abc") * 8),
    ],
)
def test_regression_metrics_agree_with_scikit_learn(cv, groups):
    scoring = {
        "mse": "neg_mean_squared_error",
        "rmse": "neg_root_mean_squared_error",
        "mae": "neg_mean_absolute_error",
        "r2": "r2",
    }
    line, shared = LinearRegression(), {"cv": cv, "groups": groups}
    ours = cross_validate_models({"line": line}, X, y, metric=list(scoring), **shared)
    assert not hasattr(line, "coef_")
    theirs = splitters.cross_validate(
        line, X, y, scoring=scoring, return_train_score=True, **shared
    )
    for name in scoring:
        sign = 1 if name == "r2" else -1
        assert_agrees(ours[f"val_{name}"], sign * theirs[f"test_{name}"])
        assert_agrees(ours[f"train_{name}"], sign * theirs[f"train_{name}"])


def test_classifiers_use_scikit_learns_scorers():
    labels, cv = np.where(y > 0, "yes", "no"), splitters.StratifiedKFold(2)
    model = LogisticRegression()
    ours = cross_validate_models({"m": model}, X, labels, cv=cv, metric=["roc_auc", "log_loss"])
    theirs = splitters.cross_validate(model, X, labels, cv=cv, scoring=["roc_auc", "neg_log_loss"])
    assert_agrees(ours["val_roc_auc"], theirs["test_roc_auc"])
    assert_agrees(ours["val_log_loss"], -theirs["test_neg_log_loss"])


@pytest.mark.parametrize("metric", ["mse", "max_error"])
def test_held_out_predictions_agree_with_scikit_learn_under_their_rows_labels(metric):
    frame = pd.DataFrame(X, index=[f"row {i}" for i in range(24)])
    _, ours = cross_validate_models(
        MODELS, frame, y, cv=FOLDS, metric=metric, return_predictions=True
    )
    assert list(ours) == list(MODELS)
    for name, model in MODELS.items():
        theirs = splitters.cross_val_predict(model, X, y, cv=FOLDS)
        assert_agrees(ours.loc[frame.index, name], theirs)


@pytest.mark.parametrize(
    "cv", [splitters.TimeSeriesSplit(3), splitters.RepeatedKFold(n_splits=2, random_state=0)]
)
def test_a_row_has_a_prediction_for_each_time_that_it_is_held_out(cv):
    errors, ours = cross_validate_models(MODELS, X, y, cv=cv, return_predictions=True)
    assert ours.index.tolist() == [row for _, rows in cv.split(X) for row in rows]
    pooled = np.mean((y[ours.index] - ours["line"]) ** 2)
    assert_agrees(pooled, errors.query("model == 'line'")["val_mse"].mean())


def test_an_unseeded_splitter_still_gives_shared_folds():
    twins = {"a": LinearRegression(), "b": LinearRegression()}
    errors = cross_validate_models(twins, X, y, cv=splitters.KFold(4, shuffle=True))
    assert errors["val_mse"][:4].tolist() == errors["val_mse"][4:].tolist()
    with pytest.raises(ValueError, match="same model"):
        corrected_t_test(errors, "a", "b")


def test_row_labels_are_not_taken_for_positions(errors):
    labels = np.arange(24)[::-1]
    frame, series = pd.DataFrame(X, index=labels), pd.Series(y, index=labels)
    pd.testing.assert_frame_equal(cross_validate_models(MODELS, frame, series, cv=FOLDS), errors)


@pytest.mark.filterwarnings("ignore:The groups parameter is ignored")
@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"cv": 5}, "shuffle=True"),
        ({"cv": iter([])}, "no folds"),
        ({"cv": [([0, 1, 2], [2, 3])]}, "trains and validates on row 2"),
        ({"cv": [([0, 1, 2], [])]}, "no validation rows"),
        ({"cv": FOLDS, "groups": list("ab") * 12}, "on group a.*GroupKFold"),
        ({"cv": FOLDS, "metric": "mes"}, "Unknown metric"),
        ({"cv": splitters.LeaveOneOut(), "metric": "r2"}, "(?s)r2 is undefined.*'mean' in fold 0"),
    ],
)
def test_bad_settings_are_named(settings, message):
    with pytest.raises(ValueError, match=message):
        cross_validate_models(MODELS, X, y, **settings)


def test_the_best_score_is_the_highest_and_the_best_error_the_lowest():
    errors = cross_validate_models(MODELS, X, y + 5 * X[:, 0], cv=FOLDS, metric=["r2", "mae"])
    for column in ("val_r2", "val_mae"):
        assert one_standard_error(errors, column)["chosen"].idxmax() == "line"
    with pytest.raises(ValueError, match="val_r2.*val_mae"):
        one_standard_error(errors)


def test_repeating_the_folds_does_not_shrink_the_standard_error():
    cv = splitters.RepeatedKFold(n_splits=4, n_repeats=5, random_state=0)
    errors = cross_validate_models({"mean": DummyRegressor()}, X, y, cv=cv)
    assert_agrees(one_standard_error(errors)["se"], errors["val_mse"].std() / np.sqrt(4))


def random_errors(seed):
    errors = pd.DataFrame({"model": np.repeat(list("cab"), 6), "fold": np.tile(range(6), 3)})
    return errors.assign(n_train=50, n_val=10, val_mse=np.random.default_rng(seed).random(18))


@given(st.integers(0, 10_000))
def test_the_rule_picks_the_first_model_within_one_standard_error(seed):
    summary = one_standard_error(random_errors(seed))
    assert summary.index.tolist() == list("cab")
    limit = summary.loc[summary["mean"].idxmin(), ["mean", "se"]].sum()
    assert summary.index[summary["chosen"]].item() == summary.index[summary["mean"] <= limit][0]


@given(st.integers(0, 10_000), st.sampled_from(["two-sided", "less", "greater"]))
def test_the_correction_shrinks_the_paired_t_whatever_the_row_order(seed, alternative):
    errors = random_errors(seed)
    paired = stats.ttest_rel(
        errors["val_mse"][6:12], errors["val_mse"][12:], alternative=alternative
    )
    errors = errors.sample(frac=1, random_state=seed)
    plain = corrected_t_test(errors, "a", "b", ratio=0, alternative=alternative)
    assert_agrees(plain[["t", "p_value"]], [paired.statistic, paired.pvalue])
    corrected = corrected_t_test(errors, "a", "b")
    assert_agrees(corrected["t"], paired.statistic / np.sqrt(1 + 6 * 10 / 50))
    assert_agrees(corrected["ci_high"] - corrected["difference"], 2.570581836 * corrected["se"])


@pytest.mark.parametrize("column", ["sse", "log_sse", "mse", "log_mse"])
@pytest.mark.parametrize("rival", ["h8", "poly9"])
def test_the_corrected_test_agrees_with_r(column, rival):
    wide = load("network_errors").rename_axis("resample").reset_index()
    errors = wide.melt(["resample", "n_val"], ["val_h4", f"val_{rival}"], "model", "val_sse")
    errors["val_mse"] = errors["val_sse"] / errors.pop("n_val")
    errors[["val_log_sse", "val_log_mse"]] = np.log(errors[["val_sse", "val_mse"]])
    r = r_file("network/run")["tests"][column][f"h4_less_than_{rival}"]
    for expected, sizes in [
        (r["corrected_t_distinct_rows"], {"n_rows": 100}),
        (r["corrected_t"], {"ratio": wide["n_val"].mean() / 90}),
    ]:
        result = corrected_t_test(
            errors, "val_h4", f"val_{rival}", f"val_{column}", alternative="less", **sizes
        )
        assert_agrees(
            result[["t", "df", "p_value", "ratio"]],
            [expected[key] for key in ("statistic", "df", "p", "ratio")],
        )


def test_bootstrap_errors_can_be_tested_but_have_no_one_standard_error_rule():
    errors = bootstrap_errors(MODELS, X, y, resamples=[[0, 0, 1, 2], [3, 4, 5, 5]], rng=0)
    assert_agrees(corrected_t_test(errors, "line", "mean", n_rows=24)["ratio"], 21 / 3)
    with pytest.raises(ValueError, match=r"n_rows=len\(y\)"):
        corrected_t_test(errors, "line", "mean")
    with pytest.raises(ValueError, match="needs the folds"):
        one_standard_error(errors)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda errors: errors.drop(index=6), "'line' has no finite val_mse in fold 2"),
        (lambda errors: pd.concat([errors, errors]), "two rows for the same fold"),
        (lambda errors: errors[errors["fold"] == 0], "at least two folds"),
        (lambda errors: errors.replace("line", "slope"), "no model 'line'.*'slope'"),
        (lambda errors: load("network_errors"), "a row per model and split"),
    ],
)
def test_bad_tables_are_named(errors, change, message):
    with pytest.raises(ValueError, match=message):
        corrected_t_test(change(errors), "line", "mean")


@pytest.mark.parametrize("cv", [splitters.LeaveOneOut(), splitters.KFold(100)])
@pytest.mark.parametrize("metric", ["rmse", "root_mean_squared_error"])
def test_tiny_folds_average_to_the_root_of_the_mean_squared_error(cv, metric):
    engel = load("engel").iloc[:: 1 if metric == "rmse" else 2]
    models = {"line": Polynomial(1), "mean": Polynomial(0)}
    errors = cross_validate_models(
        models, engel["income"], engel["foodexp"], cv=cv, metric=["mse", metric]
    )
    squared, root = (one_standard_error(errors, f"val_{name}") for name in ("mse", metric))
    np.testing.assert_allclose(root["mean"], np.sqrt(squared["mean"]))
    np.testing.assert_allclose(root["se"], squared["se"] / (2 * root["mean"]))
    if metric == "rmse" and isinstance(cv, splitters.LeaveOneOut):
        assert root["mean"]["line"] == pytest.approx(123.0, abs=0.05)


@pytest.mark.parametrize("metric", ["r2", "median_absolute_error", "max_error"])
def test_tiny_folds_refuse_a_metric_that_is_no_average_over_rows(metric):
    with pytest.raises(ValueError, match="not an average over rows"):
        cross_validate_models({1: Polynomial(1)}, X, noise, cv=splitters.KFold(12), metric=metric)
