"""The delta method: a standard error for a smooth function of the coefficients."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import stats

from course_lib.stats.linear.fit import LinearFit, named, read_fit
from course_lib.stats.linear.robust import hc_cov


def delta_method(
    fit: Any,
    function: Callable[[Any], float],
    *,
    cov: str | ArrayLike | None = None,
    level: float = 0.95,
) -> pd.Series:
    """The estimate, standard error and confidence interval of a function of the coefficients.

    The standard error is √(g' V g), where V is the covariance and g is the function's gradient,
    found numerically. The interval is estimate ± t × se, with the fit's residual degrees of freedom
    (for a clustered fit, the number of clusters less 1). R's car::deltaMethod gives the same se,
    but uses the normal distribution.

    The method treats the function as a straight line near the estimates. That fails for a ratio
    whose denominator is within a few standard errors of 0: compare with the bootstrap.

    Parameters
    ----------
    fit : statsmodels result
        An OLS or WLS fit.
    function : callable
        Takes the coefficients, in the form of `fit.params`, and returns one number.
    cov : str or matrix, optional
        The coefficients' covariance: "HC0" to "HC5" (see `robust_cov`) or a matrix. The default is
        the fit's own, which is classical unless you gave `fit()` a `cov_type`.
    level : float
        The confidence level of the interval.

    Returns
    -------
    Series
        `estimate`, `se`, `lower` and `upper`.

    Examples
    --------
    The income at which a parabola peaks:

    >>> import statsmodels.formula.api as smf
    >>> from course_lib import load
    >>> fit = smf.ols("foodexp ~ income + I(income**2)", load("engel")).fit()
    >>> peak = delta_method(fit, lambda b: -b["income"] / (2 * b["I(income ** 2)"]), cov="HC3")
    """
    linear = read_fit(fit)
    if not callable(function):
        raise TypeError("Pass a function of the coefficients, such as lambda b: b['x'] / b['z'].")
    if not 0 < level < 1:
        raise ValueError(f"level must be between 0 and 1, such as 0.95. Got {level!r}.")
    covariance = _covariance(fit, linear, cov)
    labeled = isinstance(fit.params, pd.Series)

    def evaluate(b: np.ndarray) -> float:
        try:
            value = function(pd.Series(b, linear.terms, copy=True) if labeled else b.copy())
        except (KeyError, IndexError) as error:
            choices = f"names {list(linear.terms)}" if labeled else f"positions 0 to {linear.k - 1}"
            raise ValueError(
                f"The function's look-up failed ({error}). The coefficients have the {choices}."
            ) from error
        if value is None or np.size(value) != 1:
            raise ValueError(f"The function must return one number. It returned {value!r}.")
        return float(np.asarray(value).item())

    with np.errstate(all="ignore"):
        estimate = evaluate(linear.coefficients)
        if not np.isfinite(estimate):
            raise ValueError(f"The function is {estimate} at the estimated coefficients.")
        gradient = np.array([_slope(evaluate, linear, j) for j in range(linear.k)])
    if not gradient.any():
        raise ValueError(
            "The function does not change with the coefficients, so the delta method does not "
            "apply. Check that it uses its argument, and not fit.params."
        )
    se = np.sqrt(gradient @ covariance @ gradient)
    margin = se * stats.t.ppf((1 + level) / 2, getattr(fit, "df_resid_inference", linear.df))
    return pd.Series(
        {"estimate": estimate, "se": se, "lower": estimate - margin, "upper": estimate + margin}
    )


def _covariance(fit: Any, linear: LinearFit, cov: str | ArrayLike | None) -> np.ndarray:
    if cov is None:
        own = fit.cov_type
        if own == "nonrobust":
            return linear.classical_cov
        # statsmodels' own HC2 and HC3 are rounding error where a row has leverage 1.
        return hc_cov(linear, own) if own.upper().startswith("HC") else np.asarray(fit.cov_params())
    if isinstance(cov, str):
        return hc_cov(linear, cov)
    if isinstance(cov, pd.DataFrame):
        cov = cov.reindex(index=linear.terms, columns=linear.terms)
    matrix = np.asarray(cov, dtype=float)
    if matrix.shape == (linear.k, linear.k) and (np.diag(matrix) > 0).all():
        correlation = matrix / np.sqrt(np.outer(np.diag(matrix), np.diag(matrix)))
        if np.allclose(correlation, correlation.T) and np.linalg.eigvalsh(correlation)[0] > -1e-8:
            return matrix
    raise ValueError(
        f"cov must be a {linear.k}-by-{linear.k} covariance matrix for the coefficients "
        f"{list(linear.terms)}, or a name such as 'HC3'."
    )


def _slope(evaluate: Callable[[np.ndarray], float], linear: LinearFit, j: int) -> float:
    """The derivative in coefficient j, by central differences that shrink until they settle.

    No fixed step suits both a coefficient of 1e-9 and a function with a pole close by.
    """
    b, direction = linear.coefficients, np.eye(linear.k)[j]
    size = max(abs(b[j]), np.sqrt(linear.classical_cov[j, j]))
    last_difference = last_slope = np.nan
    for step in size * 4.0 ** -np.arange(3, 18):
        try:
            above, below = evaluate(b + step * direction), evaluate(b - step * direction)
        except (ValueError, ArithmeticError):  # this step left the function's domain
            above = below = np.nan
        difference = (above - below) / (2 * step)
        slope = (16 * difference - last_difference) / 15  # cancels the error in step²
        rounding = 1e-15 * (abs(above) + abs(below)) / step
        if np.isfinite(slope) and abs(slope - last_slope) <= 1e-8 * abs(slope) + rounding:
            return slope
        last_difference, last_slope = difference, slope
    raise ValueError(
        f"The function has no derivative in the {named('coefficient', [linear.terms[j]])} at its "
        "estimate, so the delta method does not apply. Does it round, or divide by nearly 0?"
    )
