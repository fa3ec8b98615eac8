"""Cross-validation of several models on shared folds."""

import re
from collections.abc import Hashable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from course_lib.stats.validation.folds import checked_folds, checked_response
from course_lib.stats.validation.shared_steps import FoldFitter, first_steps

# Computed here from one call of predict: scikit-learn's scorers cost more than a small fit does.
_REGRESSION_METRICS = {
    "mse": lambda y, errors: np.mean(errors**2),
    "rmse": lambda y, errors: np.sqrt(np.mean(errors**2)),
    "mae": lambda y, errors: np.mean(np.abs(errors)),
    "r2": lambda y, errors: 1 - np.mean(errors**2) / np.var(y) if np.ptp(y) else np.nan,
}
_TINY_FOLD = 5  # rows, below which a fold's own RMSE, R² or F1 says little about the model's
_ROW_AVERAGE = re.compile(r"mse|mae|mean_.*|(top_k_)?accuracy|log_loss|brier_score")


def cross_validate_models(
    models: Mapping[Any, Any],
    X: Any,
    y: Any,
    *,
    cv: Any,
    metric: str | Sequence[str] = "mse",
    groups: Any = None,
    return_predictions: bool = False,
) -> Any:
    """Cross-validate several models on the same folds.

    The rows are split once and every model meets those folds, even if the splitter has no seed.
    A fresh copy of the model is fitted in each fold; the models you pass stay as they were.

    Parameters
    ----------
    models : dict
        Names mapped to scikit-learn models or pipelines. List the simplest first if you will
        use `one_standard_error`.
    X : DataFrame or array
        The predictors, a row per observation. Categories and missing values are fine if each
        model is a pipeline that handles them. A 1-D X is taken as one predictor.
    y : Series or array
        The response, with no missing values.
    cv : splitter
        Any scikit-learn splitter, such as `KFold(10, shuffle=True, random_state=0)`,
        `GroupKFold(5)` or `TimeSeriesSplit(5)`; its `random_state` makes the result repeatable.
        A list of (training positions, validation positions) pairs also works.
    metric : str or list of str
        "mse", "rmse", "mae", "r2", or the name of a scikit-learn scorer, such as "accuracy",
        "roc_auc" or "log_loss". Errors are positive: leave off scikit-learn's "neg_". Each is
        computed within a fold, so "r2" compares with that fold's own mean. Folds that
        average under 5 rows, as in leave-one-out, are too small for that. The column of "rmse"
        then averages to the root of the mean squared error, and a metric that is no average over
        rows, such as "r2" or "f1", is refused.
    groups : Series or array, optional
        Each row's group, for splitters such as `GroupKFold`.
    return_predictions : bool
        Whether to return the held-out predictions too.

    Returns
    -------
    errors : DataFrame
        A row per model and fold: `model`, `fold` (from 0), the numbers of rows `n_train`, `n_val`
        and `n_rows` (all of X), and two columns per metric, such as `train_mse` and `val_mse`.
    predictions : DataFrame
        Only with `return_predictions`. A column per model, and a row for each time that a row of X
        was held out, fold by fold. Rows keep X's labels, or for an array its positions.

    Examples
    --------
    >>> from sklearn.model_selection import KFold
    >>> from course_lib import Polynomial, load
    >>> co2 = load("co2")
    >>> models = {degree: Polynomial(degree) for degree in (1, 2, 3)}
    >>> cv = KFold(10, shuffle=True, random_state=0)
    >>> errors = cross_validate_models(models, co2[["t"]], co2["co2"], cv=cv)
    >>> means = errors.groupby("model")["val_mse"].mean()
    """
    from sklearn.utils import _safe_indexing, indexable

    if not isinstance(models, Mapping) or not models:
        raise ValueError('models must map names to models, as in {"line": LinearRegression()}.')
    metrics = _metric_names(metric)
    if np.ndim(X) == 1:
        X = X.to_frame() if isinstance(X, pd.Series) else np.reshape(X, (-1, 1))
    y = np.asarray(checked_response(X, y))
    (X,) = indexable(X)

    digests = first_steps(models.values())
    records: dict[Hashable, list[dict[str, Any]]] = {name: [] for name in models}
    held_out: dict[Hashable, list[np.ndarray]] = {name: [] for name in models}
    held_rows = []
    predicts = return_predictions or bool(_REGRESSION_METRICS.keys() & metrics)
    for fold, (train, val) in enumerate(checked_folds(cv, X, y, groups)):
        held_rows.append(val)
        sizes = {"n_train": len(train), "n_val": len(val), "n_rows": len(y)}
        fitter = FoldFitter(_safe_indexing(X, train), y[train], _safe_indexing(X, val), digests)
        for name, model in models.items():
            record = {"model": name, "fold": fold, **sizes}
            try:
                fitted, X_train, X_val = fitter.fit(model)
                for part, X_part, rows in [("train", X_train, train), ("val", X_val, val)]:
                    predicted = np.ravel(fitted.predict(X_part)) if predicts else np.empty(0)
                    scores = _scores(fitted, X_part, y[rows], predicted, metrics)
                    record |= {f"{part}_{key}": score for key, score in scores.items()}
            except Exception as error:
                error.add_note(f"This happened for model {name!r} in fold {fold}.")
                raise
            records[name].append(record)
            held_out[name].append(predicted)
    errors = pd.DataFrame([record for model in records.values() for record in model])
    if errors["n_val"].mean() < _TINY_FOLD:
        for metric in dict.fromkeys(metrics):
            errors[f"val_{metric}"] = _pooled(errors, metric, len(models))
    if not return_predictions:
        return errors
    labels = X.index if isinstance(X, pd.DataFrame) else pd.RangeIndex(len(y))
    columns = {name: np.concatenate(pieces) for name, pieces in held_out.items()}
    return errors, pd.DataFrame(columns, labels[np.concatenate(held_rows)])


def _pooled(errors: pd.DataFrame, metric: str, models: int) -> np.ndarray:
    """Values for tiny folds whose mean and standard error are those of the pooled metric."""
    values = errors[f"val_{metric}"].to_numpy()
    if _ROW_AVERAGE.fullmatch(metric):
        return values
    if metric != "rmse" and not metric.startswith("root_mean_"):
        raise ValueError(
            f"{metric} is not an average over rows, so its mean over folds of under {_TINY_FOLD} "
            'rows would be wrong. Use larger folds, or a metric such as "mse" or "accuracy".'
        )
    # The root of one squared error is an absolute error. So follow the tangent to the root at
    # the mean squared error, as the delta method does.
    squares = values.reshape(models, -1) ** 2
    root = np.sqrt(squares.mean(axis=1, keepdims=True))
    return ((root + squares / np.where(root > 0, root, 1)) / 2).ravel()


def _metric_names(metric: str | Sequence[str]) -> list[str]:
    from sklearn.metrics import get_scorer_names

    known = {*_REGRESSION_METRICS, *(name.removeprefix("neg_") for name in get_scorer_names())}
    asked = list(metric) if isinstance(metric, list | tuple) else [metric]
    names = [str(name).lower().removeprefix("neg_") for name in asked]
    if not names or not known.issuperset(names):
        raise ValueError(
            f'Unknown metric in {metric!r}. Use "mse", "rmse", "mae", "r2", or a name from '
            'sklearn.metrics.get_scorer_names(), such as "accuracy".'
        )
    return names


def higher_is_better(metric: str) -> bool:
    from sklearn.metrics import get_scorer_names

    return metric in get_scorer_names()  # every error is listed there under "neg_"


def _scores(
    model: Any, X: Any, y: np.ndarray, predicted: np.ndarray, metrics: list[str]
) -> dict[str, float]:
    from sklearn.metrics import get_scorer

    if _REGRESSION_METRICS.keys() & metrics:
        values = y.astype(float)
        errors = values - predicted
    scores = {}
    for metric in metrics:
        if metric in _REGRESSION_METRICS:
            scores[metric] = _REGRESSION_METRICS[metric](values, errors)
        elif higher_is_better(metric):
            scores[metric] = get_scorer(metric)(model, X, y)
        else:
            scores[metric] = -get_scorer(f"neg_{metric}")(model, X, y)
        if not np.isfinite(scores[metric]):
            raise ValueError(
                f"{metric} is undefined: y takes only one value in this part of the fold. Use "
                "larger folds (stratified ones, for classes) or another metric."
                if len(set(y)) == 1
                else f"{metric} is undefined: the model's predictions are missing or infinite."
            )
    return scores
