"""Two ways to read a table of errors: the one-standard-error rule, and a corrected t test."""

from collections.abc import Hashable

import numpy as np
import pandas as pd

from course_lib.stats.validation.cross_validation import higher_is_better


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

    Examples
    --------
    >>> from sklearn.model_selection import KFold
    >>> from course_lib import Polynomial, cross_validate_models, load
    >>> engel = load("engel")
    >>> models = {degree: Polynomial(degree) for degree in (0, 1, 2)}
    >>> cv = KFold(10, shuffle=True, random_state=0)
    >>> errors = cross_validate_models(models, engel["income"], engel["foodexp"], cv=cv)
    >>> int(one_standard_error(errors)["chosen"].idxmax())
    1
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
    loss = summary["mean"].to_numpy() * (-1 if higher_is_better(column.split("_", 1)[-1]) else 1)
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
    first, second : name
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

    Examples
    --------
    >>> from sklearn.model_selection import KFold
    >>> from course_lib import Polynomial, cross_validate_models, load
    >>> engel = load("engel")
    >>> models = {degree: Polynomial(degree) for degree in (0, 1, 2)}
    >>> cv = KFold(10, shuffle=True, random_state=0)
    >>> errors = cross_validate_models(models, engel["income"], engel["foodexp"], cv=cv)
    >>> bool(corrected_t_test(errors, 1, 0, alternative="less")["p_value"] < 0.05)
    True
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
