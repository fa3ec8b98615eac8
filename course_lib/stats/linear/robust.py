"""Standard errors that stay valid when the errors have unequal variance or are autocorrelated."""

from collections.abc import Sequence
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats
from statsmodels.stats.sandwich_covariance import S_hac_simple

from course_lib.stats.linear.fit import NEGLIGIBLE, LinearFit, named, read_fit

KINDS = ("HC0", "HC1", "HC2", "HC3", "HC4", "HC4m", "HC5")


def robust_cov(fit: Any, kind: str = "HC3") -> pd.DataFrame:
    """The covariance matrix of a fit's coefficients, allowing for unequal error variances.

    Every kind is the sandwich (X'X)⁻¹ X' diag(c e²) X (X'X)⁻¹, where X is the design matrix and
    e holds the residuals. They differ in the correction c. With n rows, k coefficients, a row's
    leverage h and its relative leverage r = n h / k:

        "HC0"   c = 1
        "HC1"   c = n / (n - k)
        "HC2"   c = 1 / (1 - h)
        "HC3"   c = 1 / (1 - h)²    the usual choice
        "HC4"   c = 1 / (1 - h)^d   d = min(r, 4)
        "HC4m"  c = 1 / (1 - h)^d   d = min(r, 1) + min(r, 1.5)
        "HC5"   c = 1 / (1 - h)^d   d = min(r, max(4, 0.7 × the largest r)) / 2

    For WLS, each row of X and e is first multiplied by the square root of its weight. The values
    are those of R's sandwich::vcovHC. Every kind assumes that the rows are independent. From HC2
    on they are undefined if a row has leverage 1, and the error names that row.

    Parameters
    ----------
    fit : statsmodels result
        An OLS or WLS fit.
    kind : str
        One of the kinds above.

    Returns
    -------
    DataFrame
        A row and a column for each coefficient. The square roots of its diagonal are the robust
        standard errors.

    Examples
    --------
    >>> import statsmodels.formula.api as smf
    >>> from course_lib import load
    >>> fit = smf.ols("foodexp ~ income", load("engel")).fit()
    >>> standard_errors = np.sqrt(np.diag(robust_cov(fit, "HC4")))
    """
    linear = read_fit(fit)
    return pd.DataFrame(hc_cov(linear, kind), index=linear.terms, columns=linear.terms)


def compare_standard_errors(
    fit: Any, kinds: Sequence[str] = ("HC0", "HC3"), *, lags: int | None = None
) -> pd.DataFrame:
    """Classical and robust standard errors side by side, with their p-values.

    A p-value is two-sided, tests that the coefficient is 0, and uses the t distribution with n - k
    degrees of freedom (n rows, k coefficients), as R's coeftest does. statsmodels'
    `fit(cov_type=...)` uses the normal distribution unless you pass `use_t=True`.

    HAC uses Bartlett weights, with no prewhitening and no n / (n - k) factor. That is
    statsmodels' `cov_type="HAC"` and R's `NeweyWest(fit, lag, prewhite = FALSE)`.

    Parameters
    ----------
    fit : statsmodels result
        An OLS or WLS fit. Its own `cov_type` makes no difference.
    kinds : list of str
        Which of "HC0" to "HC5" to show beside "classical". See `robust_cov`.
    lags : int, optional
        Adds "HAC": Newey-West errors that allow for correlation between rows up to this many steps
        apart. The rows must be in time order and evenly spaced.

    Returns
    -------
    DataFrame
        A row for each coefficient. `table["estimate"]` holds the coefficients, and `table["se"]`
        and `table["p"]` have a column for each method.

    Examples
    --------
    >>> import statsmodels.formula.api as smf
    >>> from course_lib import load
    >>> fit = smf.ols("infl ~ unemp + tbilrate", load("macrodata")).fit()
    >>> list(compare_standard_errors(fit, ["HC3"], lags=4)["se"])
    ['classical', 'HC3', 'HAC']
    """
    linear = read_fit(fit)
    covariances = {"classical": linear.classical_cov}
    for kind in [kinds] if isinstance(kinds, str) else kinds:
        covariances[_known_kind(kind)] = hc_cov(linear, kind)
    if lags is not None:
        covariances["HAC"] = _newey_west_cov(linear, lags)
    errors = {method: np.sqrt(np.diag(cov)) for method, cov in covariances.items()}
    columns = {("estimate", ""): linear.coefficients}
    columns |= {("se", method): se for method, se in errors.items()}
    for method, se in errors.items():
        columns["p", method] = 2 * stats.t.sf(np.abs(linear.coefficients) / se, linear.df)
    return pd.DataFrame(columns, index=linear.terms)


def hc_cov(linear: LinearFit, kind: str) -> np.ndarray:
    """`robust_cov` for a fit that has already been read."""
    kind = _known_kind(kind)
    exact = linear.leverage == 1
    if exact.any() and kind not in ("HC0", "HC1"):
        raise ValueError(
            f"{kind} is undefined because the leverage is 1 in {named('row', linear.rows[exact])}. "
            "The fit passes through such a row whatever its response, as when it is alone in its "
            "category. Merge that category with another, or leave the row out, and fit again."
        )
    with np.errstate(over="ignore", invalid="ignore"):
        pulls = _pulls(linear) * np.sqrt(_correction(linear, kind))[:, None]
        cov = pulls.T @ pulls
    if not np.isfinite(cov).all():
        row = named("row", linear.rows[[linear.leverage.argmax()]])
        raise ValueError(
            f"{kind} is too large to compute because {row} has leverage "
            f"{linear.leverage.max():.3g}, far above the average. Check that row, or use HC3."
        )
    return _require_variance(linear, cov)


def _known_kind(kind: str) -> str:
    for known in KINDS:
        if str(kind).upper() == known.upper():
            return known
    raise ValueError(
        f"There is no kind {kind!r}. Choose from: {', '.join(KINDS)}. "
        "For HAC errors, use compare_standard_errors(fit, lags=...)."
    )


def _correction(linear: LinearFit, kind: str) -> np.ndarray:
    if kind == "HC1":
        return np.full(linear.n, linear.n / linear.df)
    relative = linear.n * linear.leverage / linear.k
    powers = {
        "HC0": 0,
        "HC2": 1,
        "HC3": 2,
        "HC4": np.minimum(relative, 4),
        "HC4m": np.minimum(relative, 1) + np.minimum(relative, 1.5),
        "HC5": np.minimum(relative, max(4, 0.7 * relative.max())) / 2,
    }
    return (1 - linear.leverage) ** -powers[kind]


def _pulls(linear: LinearFit) -> np.ndarray:
    """Row i is (X'X)⁻¹ x_i e_i: how that row's residual pulls on each coefficient."""
    return (linear.q * linear.residuals[:, None]) @ linear.r_inverse.T


def _newey_west_cov(linear: LinearFit, lags: int) -> np.ndarray:
    if isinstance(lags, bool) or not isinstance(lags, Integral) or not 0 <= lags < linear.n:
        raise ValueError(f"lags must be a whole number from 0 to {linear.n - 1}. Got {lags!r}.")
    return _require_variance(linear, S_hac_simple(_pulls(linear), nlags=lags))


def _require_variance(linear: LinearFit, cov: np.ndarray) -> np.ndarray:
    vanished = np.diag(cov) <= NEGLIGIBLE**2 * np.diag(linear.classical_cov)
    if vanished.any():
        raise ValueError(
            f"There is no robust standard error for {named('column', linear.terms[vanished])}: "
            "every row behind the coefficient has residual 0, as when a category has one row or "
            "one value of the response. Merge that category with another and fit again."
        )
    return cov
