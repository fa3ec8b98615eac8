"""One table that compares least-squares fits by R², adjusted R², AIC and BIC."""

from collections.abc import Hashable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from course_lib.stats.linear.fit import LinearFit, named, read_fit


def compare_fits(fits: Mapping[Any, Any]) -> pd.DataFrame:
    """R², adjusted R², AIC and BIC for several fits, with each one's distance from the best.

    With n rows and maximized likelihood L, AIC = -2 ln L + 2 (k + 1) and BIC = -2 ln L +
    (k + 1) ln n. The extra 1 counts the error variance, as R does. statsmodels leaves it out, so
    `fit.aic` is lower by 2 and `fit.bic` by ln n. The differences are the same.

    R² compares every fit with one baseline, the mean response. So beside a fit with an intercept,
    a fit without one gets a lower R² than its own `rsquared`, and it can be negative. Only if no
    fit has an intercept is the baseline 0, as in R and statsmodels.

    Fits to different rows, different responses (such as y and log y) or different weights are
    refused, because these numbers cannot rank them.

    Parameters
    ----------
    fits : dict
        Names mapped to statsmodels OLS or WLS fits.

    Returns
    -------
    DataFrame
        A row for each fit, in order, with these columns:

        coefficients            k, the number of coefficients, counting the intercept
        r2, adj_r2              higher is better
        aic, bic                lower is better; only their differences mean anything
        delta_r2, delta_adj_r2  how far below the highest, so 0 marks the best fit
        delta_aic, delta_bic    how far above the lowest, so 0 marks the best fit

    Examples
    --------
    >>> import statsmodels.formula.api as smf
    >>> from course_lib import load
    >>> engel = load("engel")
    >>> line = smf.ols("foodexp ~ income", engel).fit()
    >>> parabola = smf.ols("foodexp ~ income + I(income**2)", engel).fit()
    >>> compare_fits({"line": line, "parabola": parabola})["aic"].idxmin()
    'parabola'
    """
    if not isinstance(fits, Mapping) or not fits:
        raise TypeError("Pass a dictionary of names and fits, such as {'line': a, 'parabola': b}.")
    linears = {name: _read_named(name, fit) for name, fit in fits.items()}
    first, *others = linears
    for other in others:
        _require_same_data(first, linears[first], other, linears[other])
    about_mean = any(linear.has_intercept for linear in linears.values())
    table = pd.DataFrame(
        [_criteria(linear, about_mean) for linear in linears.values()],
        index=pd.Index(list(linears), name="model", tupleize_cols=False),
    )
    for column in ("r2", "adj_r2"):
        table[f"delta_{column}"] = table[column].max() - table[column]
    for column in ("aic", "bic"):
        table[f"delta_{column}"] = table[column] - table[column].min()
    return table


def _read_named(name: Hashable, fit: Any) -> LinearFit:
    try:
        return read_fit(fit)
    except (TypeError, ValueError) as error:
        raise type(error)(f"Fit {name!r}: {error}") from None


def _criteria(linear: LinearFit, about_mean: bool) -> dict[str, float]:
    n, weights = linear.n, linear.weights
    baseline = np.average(linear.response, weights=weights) if about_mean else 0
    unexplained = linear.sse / (weights @ (linear.response - baseline) ** 2)
    if linear.k == 1 and linear.has_intercept:
        unexplained = 1.0  # the fit is the baseline, so R² is 0 and not ±1e-16
    deviance = n * (np.log(2 * np.pi * linear.sse / n) + 1) - np.log(weights).sum()
    return {
        "coefficients": linear.k,
        "r2": 1 - unexplained,
        "adj_r2": 1 - unexplained * (n - about_mean) / linear.df,
        "aic": deviance + 2 * (linear.k + 1),
        "bic": deviance + np.log(n) * (linear.k + 1),
    }


def _require_same_data(name_a: Hashable, a: LinearFit, name_b: Hashable, b: LinearFit) -> None:
    pair = f"Fits {name_a!r} and {name_b!r}"
    unshared = a.rows.symmetric_difference(b.rows, sort=False)
    # Labels 0 to n - 1 may be mere positions, as in arrays. Then the responses settle it.
    renumbered = any(fit.rows.equals(pd.RangeIndex(fit.n)) for fit in (a, b))
    in_step = a.n == b.n and _close(a.response, b.response).all()
    if a.n != b.n or (len(unshared) and not (renumbered and in_step)):
        detail = f" Only one of them has {named('row', unshared)}." if len(unshared) else ""
        raise ValueError(
            f"{pair} were made on different rows ({a.n:,} and {b.n:,} of them).{detail} A missing "
            "value in any predictor drops a row. Drop incomplete rows first, then fit every "
            "model to that one table."
        )
    order = np.arange(b.n)
    if not len(unshared) and a.rows.is_unique and b.rows.is_unique:
        order = b.rows.get_indexer(a.rows)
    differs = ~_close(a.response, b.response[order])
    if differs.any():
        raise ValueError(
            f"{pair} have different responses, first in {named('row', a.rows[differs][:1])}. "
            "R², AIC and BIC cannot rank fits to different responses, such as y and log y. "
            "Compare their cross-validated errors on one scale instead."
        )
    if not _close(a.weights / a.weights.mean(), b.weights[order] / b.weights.mean()).all():
        raise ValueError(
            f"{pair} have different weights, so their R² values measure different things. If "
            "the weights were not estimated from the response, you can still compare fit.aic."
        )


def _close(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    return np.isclose(a, b, rtol=1e-12, atol=0)
