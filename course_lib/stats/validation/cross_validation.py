"""Cross-validation of several models on shared folds, and two ways to read the result."""

from collections.abc import Hashable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from course_lib.stats.validation.folds import checked_folds, checked_response

# Computed here from one call of predict: scikit-learn's scorers cost more than a small fit does.
_REGRESSION_METRICS = {
    "mse": lambda y, errors: np.mean(errors**2),
    "rmse": lambda y, errors: np.sqrt(np.mean(errors**2)),
    "mae": lambda y, errors: np.mean(np.abs(errors)),
    "r2": lambda y, errors: 1 - np.mean(errors**2) / np.var(y) if np.ptp(y) else np.nan,
}


def cross_validate_models(
    models: Mapping[Any, Any],
    X: Any,
    y: Any,
    *,
    cv: Any,
    metric: str | Sequence[str] = "mse",
    groups: Any = None,
) -> pd.DataFrame:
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
        computed within a fold, so "r2" compares with that fold's own mean.
    groups : Series or array, optional
        Each row's group, for splitters such as `GroupKFold`.

    Returns
    -------
    DataFrame
        A row per model and fold: `model`, `fold` (from 0), the numbers of rows `n_train`, `n_val`
        and `n_rows` (all of X), and two columns per metric, such as `train_mse` and `val_mse`.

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
    from sklearn.base import clone
    from sklearn.utils import _safe_indexing, indexable

    if not isinstance(models, Mapping) or not models:
        raise ValueError('models must map names to models, as in {"line": LinearRegression()}.')
    metrics = _metric_names(metric)
    if np.ndim(X) == 1:
        X = X.to_frame() if isinstance(X, pd.Series) else np.reshape(X, (-1, 1))
    y = np.asarray(checked_response(X, y))
    (X,) = indexable(X)

    records: dict[Hashable, list[dict[str, Any]]] = {name: [] for name in models}
    for fold, (train, val) in enumerate(checked_folds(cv, X, y, groups)):
        sizes = {"n_train": len(train), "n_val": len(val), "n_rows": len(y)}
        for name, model in models.items():
            record = {"model": name, "fold": fold, **sizes}
            try:
                fitted = clone(model).fit(_safe_indexing(X, train), y[train])
                for part, rows in [("train", train), ("val", val)]:
                    scores = _scores(fitted, _safe_indexing(X, rows), y[rows], metrics)
                    record |= {f"{part}_{key}": score for key, score in scores.items()}
            except Exception as error:
                error.add_note(f"This happened for model {name!r} in fold {fold}.")
                raise
            records[name].append(record)
    return pd.DataFrame([record for model in records.values() for record in model])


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


def _higher_is_better(metric: str) -> bool:
    from sklearn.metrics import get_scorer_names

    return metric in get_scorer_names()  # every error is listed there under "neg_"


def _scores(model: Any, X: Any, y: np.ndarray, metrics: list[str]) -> dict[str, float]:
    from sklearn.metrics import get_scorer

    if _REGRESSION_METRICS.keys() & metrics:
        values = y.astype(float)
        errors = values - np.ravel(model.predict(X))
    scores = {}
    for metric in metrics:
        if metric in _REGRESSION_METRICS:
            scores[metric] = _REGRESSION_METRICS[metric](values, errors)
        elif _higher_is_better(metric):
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


def one_standard_error(errors: pd.DataFrame, column: str | None = None) -> pd.DataFrame:
    """Summarize cross-validation, and choose a model by the one-standard-error rule.

    The rule takes the simplest model whose mean error is within one standard error of the best
    mean, using the best model's standard error. "Simplest" means first in the table, so list
    your models from simple to complex.

    The standard error is the SD of the k fold errors (divisor k - 1) over the square root of k.
    Repeating the splits adds no data, so for repeated k-fold or many random splits, k is the
    number of folds that would validate each row once. Folds share training rows, so take the
    standard error as a rough guide.

    Parameters
    ----------
    errors : DataFrame
        The result of `cross_validate_models`.
    column : str, optional
        The column to summarize, such as "val_mae"; needed only if there are several metrics.
        For scores such as "val_r2" and "val_accuracy", the best mean is the highest.

    Returns
    -------
    DataFrame
        A row per model: `mean`, `se`, and the True/False columns `best`, `within_one_se` and
        `chosen`. The chosen model's name is `summary["chosen"].idxmax()`.
    """
    if "resample" in errors:
        raise ValueError(
            "The one-standard-error rule needs the folds from cross_validate_models. Over "
            "bootstrap resamples, the standard error would shrink with every resample you add."
        )
    column, values = _by_split(errors, column)
    passes = 1.0
    if {"n_val", "n_rows"} <= set(errors):
        passes = max(1.0, (errors["n_val"] / errors["n_rows"]).sum() / values.shape[1])
    summary = pd.DataFrame({"mean": values.mean(), "se": values.sem() * np.sqrt(passes)})
    loss = summary["mean"].to_numpy() * (-1 if _higher_is_better(column.split("_", 1)[-1]) else 1)
    best, position = loss.argmin(), np.arange(len(loss))
    within = loss <= loss[best] + summary["se"].iloc[best]
    return summary.assign(
        best=position == best, within_one_se=within, chosen=position == within.argmax()
    )


def corrected_t_test(
    errors: pd.DataFrame,
    first: Hashable,
    second: Hashable,
    column: str | None = None,
    *,
    alternative: str = "two-sided",
    n_rows: int | None = None,
    ratio: float | None = None,
) -> pd.Series:
    """Test whether two models differ in mean error, allowing for the overlap between splits.

    The ordinary paired t test treats B folds or resamples as B new data sets, so enough of them
    make any difference significant. Nadeau and Bengio (2003) replace the variance s²/B of the
    mean difference by s²(1/B + ratio), where s² is the variance of the B differences and ratio is
    validation rows over training rows. They derived it for repeated random splits; for k-fold
    and the bootstrap it is a heuristic. It has little power: a large p-value does not show that
    the models are equally good.

    Parameters
    ----------
    errors : DataFrame
        The result of `cross_validate_models` or `bootstrap_errors`.
    first, second
        Two names from its `model` column. The difference is first minus second.
    column : str, optional
        The column to compare. The default is "val_mse", or the only validation column.
    alternative : "two-sided", "less" or "greater"
        "less" asks whether the mean of `column` is lower for the first model.
    n_rows : int, optional
        For a bootstrap table, the number of rows in the data. The ratio is then validation rows
        over *distinct* training rows. A cross-validation table holds its own counts.
    ratio : float, optional
        The ratio itself, in place of the counts. 0 gives the ordinary paired t test.

    Returns
    -------
    Series
        `difference` (the mean), its corrected `se`, `t`, `df` (B - 1), `p_value`, the two-sided
        95% interval `ci_low` to `ci_high`, and the `ratio` used.
    """
    from scipy import stats

    if alternative not in ("two-sided", "less", "greater"):
        raise ValueError(f'alternative is "two-sided", "less" or "greater", not {alternative!r}.')
    _, values = _by_split(errors, column or ("val_mse" if "val_mse" in errors else None))
    for name in (first, second):
        if name not in values:
            raise ValueError(f"There is no model {name!r}. The models are {list(values)}.")
    if ratio is None:
        ratio = _validation_ratio(errors, n_rows)
    if not 0 <= ratio < np.inf:
        raise ValueError(f"ratio is validation rows over training rows, so it cannot be {ratio}.")

    differences = values[first] - values[second]
    if differences.std() <= 1e-10 * values[first].abs().mean():
        raise ValueError(
            f"The t statistic is undefined: the difference between {first!r} and {second!r} is "
            "the same in every split, apart from rounding. Are they the same model?"
        )
    mean, df = differences.mean(), len(differences) - 1
    se = np.sqrt(differences.var() * (1 / len(differences) + ratio))
    t = mean / se
    tail = {"less": -t, "greater": t, "two-sided": abs(t)}[alternative]
    p_value = stats.t.sf(tail, df) * (2 if alternative == "two-sided" else 1)
    low, high = stats.t.interval(0.95, df, loc=mean, scale=se)
    return pd.Series(
        [mean, se, t, df, p_value, low, high, ratio],
        index=["difference", "se", "t", "df", "p_value", "ci_low", "ci_high", "ratio"],
        name=f"{first} - {second}",
    )


def _validation_ratio(errors: pd.DataFrame, n_rows: int | None) -> float:
    if {"n_train", "n_val"} <= set(errors):
        return errors["n_val"].mean() / errors["n_train"].mean()
    if n_rows is None or not {"val_sse", "val_mse"} <= set(errors):
        raise ValueError(
            "The correction needs the sizes of the training and validation sets. For the result "
            "of bootstrap_errors, pass n_rows=len(y); for another table, pass ratio=."
        )
    n_val = (errors["val_sse"] / errors["val_mse"]).round()
    if n_rows <= n_val.max():
        raise ValueError(f"n_rows is {n_rows}, but one resample validates on {n_val.max():.0f}.")
    return n_val.mean() / (n_rows - n_val.mean())


def _by_split(errors: pd.DataFrame, column: str | None) -> tuple[str, pd.DataFrame]:
    """Return the column's name, and its values with a row per split and a column per model."""
    split = "fold" if "fold" in errors else "resample"
    if not isinstance(errors, pd.DataFrame) or not {"model", split} <= set(errors):
        raise ValueError(
            "errors must have a row per model and split, with a `model` column and a `fold` or "
            "`resample` column, as cross_validate_models and bootstrap_errors return."
        )
    choices = [name for name in errors if str(name).startswith("val_")]
    if column is None and len(choices) == 1:
        column = choices[0]
    if column is None or column not in errors:
        raise ValueError(f"Say which column to use: column= one of {choices}.")
    if errors.duplicated(["model", split]).any():
        raise ValueError(
            f"A model has two rows for the same {split}. Give each model its own name."
        )
    values = errors.pivot(index=split, columns="model", values=column)
    values = values[list(errors["model"].unique())]
    if len(values) < 2:
        raise ValueError(f"A standard error needs at least two {split}s.")
    for row, model in np.argwhere(~np.isfinite(values.to_numpy(float)))[:1]:
        raise ValueError(
            f"Model {list(values)[model]!r} has no finite {column} in {split} {values.index[row]}."
        )
    return column, values
