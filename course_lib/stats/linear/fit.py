"""Reads a statsmodels least-squares fit once, and refuses one whose statistics are undefined."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from scipy.linalg import solve_triangular
from statsmodels.regression.linear_model import WLS, RegressionResults, RegressionResultsWrapper

# A part this much smaller than its whole cannot be told from rounding error.
NEGLIGIBLE = 1e-9


@dataclass(frozen=True, eq=False)
class LinearFit:
    """A full-rank OLS or WLS fit with n rows and k coefficients.

    `q @ r` is the whitened design: each row times the square root of its weight. Working from
    this n-by-k factorization keeps badly scaled columns accurate and needs no n-by-n matrix.
    """

    rows: pd.Index
    terms: pd.Index
    design: np.ndarray
    response: np.ndarray
    weights: np.ndarray
    q: np.ndarray
    r: np.ndarray

    @property
    def n(self) -> int:
        return len(self.rows)

    @property
    def k(self) -> int:
        return len(self.terms)

    @property
    def df(self) -> int:
        return self.n - self.k

    @property
    def is_weighted(self) -> bool:
        return bool(np.ptp(self.weights) > 0)

    @cached_property
    def root_weights(self) -> np.ndarray:
        return np.sqrt(self.weights)

    @cached_property
    def r_inverse(self) -> np.ndarray:
        return solve_triangular(self.r, np.eye(self.k))

    @cached_property
    def coefficients(self) -> np.ndarray:
        return solve_triangular(self.r, self.q.T @ (self.root_weights * self.response))

    @cached_property
    def fitted(self) -> np.ndarray:
        return self.design @ self.coefficients

    @cached_property
    def leverage(self) -> np.ndarray:
        leverage = np.sum(self.q**2, axis=1) * self.design.any(axis=1)  # 0 for a row of zeros
        return np.where(1 - leverage < NEGLIGIBLE, 1.0, leverage)

    @cached_property
    def residuals(self) -> np.ndarray:
        """Whitened residuals, exactly 0 where the leverage is 1."""
        return np.where(self.leverage < 1, self.unexplained(self.root_weights * self.response), 0)

    @cached_property
    def sse(self) -> float:
        return float(self.residuals @ self.residuals)

    @cached_property
    def classical_cov(self) -> np.ndarray:
        return self.sse / self.df * self.r_inverse @ self.r_inverse.T

    @cached_property
    def intercept_columns(self) -> np.ndarray:
        """Marks the columns that add up to a constant: an intercept, or a full set of dummies."""
        ones = self.root_weights / np.linalg.norm(self.root_weights)
        if np.linalg.norm(self.unexplained(ones)) > NEGLIGIBLE:
            return np.zeros(self.k, dtype=bool)
        constant = np.ptp(self.design, axis=0) == 0
        return constant if constant.any() else _ingredients(self.r, self.q.T @ ones)

    @property
    def has_intercept(self) -> bool:
        return bool(self.intercept_columns.any())

    @property
    def condition_number(self) -> float:
        return float(np.linalg.cond(self.r))

    def unexplained(self, whitened: np.ndarray) -> np.ndarray:
        """What is left of a whitened column after regressing it on the design."""
        return whitened - self.q @ (self.q.T @ whitened)


def read_fit(fit: Any) -> LinearFit:
    """The arrays and labels of a statsmodels OLS or WLS fit, or an error that names the cause."""
    model = _least_squares_model(fit)
    design = np.asarray(model.exog, dtype=float)
    response = np.asarray(model.endog, dtype=float)
    weights = np.asarray(model.weights, dtype=float)
    rows, terms = _row_labels(model), pd.Index(model.exog_names)
    if not np.isfinite(response).all():
        raise ValueError(
            f"The response is missing or infinite in {named('row', rows[~np.isfinite(response)])}. "
            "Correct or drop such rows and fit again."
        )
    if not (weights > 0).all():
        raise ValueError(
            f"The weight is not positive in {named('row', rows[~(weights > 0)])}. statsmodels "
            "still counts such rows in the degrees of freedom, so drop them and fit again."
        )
    if len(rows) <= len(terms):
        raise ValueError(
            f"The fit has {len(terms)} coefficients and only {len(rows)} rows, so nothing is left "
            "to estimate the error variance. Use fewer terms or more rows."
        )
    q, r = np.linalg.qr(design * np.sqrt(weights)[:, None])
    _require_full_rank(r, terms)
    linear = LinearFit(rows, terms, design, response, weights, q, r)
    _require_real_residuals(linear, np.asarray(fit.params))
    return linear


def named(noun: str, labels: Iterable[Any]) -> str:
    """Such as "row 8" or "columns 'a', 'b'". A long list is cut short."""
    shown = [f"'{label}'" if isinstance(label, str) else str(label) for label in labels]
    more = f" and {len(shown) - 5:,} more" if len(shown) > 5 else ""
    return f"{noun}{'s' if len(shown) > 1 else ''} {', '.join(shown[:5])}{more}"


def _least_squares_model(fit: Any) -> WLS:
    if isinstance(fit, WLS):
        raise TypeError("This model has not been fitted yet. Pass model.fit(), not model.")
    model = getattr(fit, "model", None)
    if not (
        isinstance(fit, RegressionResults | RegressionResultsWrapper) and isinstance(model, WLS)
    ):
        origin = "" if model is None else f" from {type(model).__name__}"
        raise TypeError(
            "Pass a statsmodels OLS or WLS fit, such as smf.ols('y ~ x', data).fit(). "
            f"Got {type(fit).__name__}{origin}."
        )
    if model.endog.ndim > 1:
        raise ValueError(f"The response has {model.endog.shape[1]} columns. Fit one at a time.")
    return model


def _row_labels(model: WLS) -> pd.Index:
    if model.data.row_labels is not None:
        return pd.Index(model.data.row_labels)
    # Rows of plain arrays keep the positions that they had before missing ones were dropped.
    dropped = getattr(model.data, "missing_row_idx", [])
    return pd.RangeIndex(len(model.endog) + len(dropped)).delete(dropped)


def _ingredients(r: np.ndarray, target: np.ndarray) -> np.ndarray:
    """Marks the columns of the triangle `r` that are needed to make up `target`."""
    shares = np.abs(solve_triangular(r, target)) * np.linalg.norm(r, axis=0)
    return shares > 1e-6 * np.linalg.norm(target)


def _require_full_rank(r: np.ndarray, terms: pd.Index) -> None:
    lengths = np.linalg.norm(r, axis=0)
    redundant = np.flatnonzero(np.abs(np.diag(r)) <= NEGLIGIBLE * lengths)
    if not redundant.size:
        return
    j = redundant[0]
    if lengths[j] == 0:
        cause = "is 0 in every row, as happens when a category has no rows"
        remedy = "Drop the column or the unused category"
    else:
        others = named("column", terms[:j][_ingredients(r[:j, :j], r[:j, j])])
        cause = f"is, up to rounding, a linear combination of {others}"
        remedy = "Drop one of these columns (or center a predictor before taking its powers)"
    raise ValueError(
        f"The design is rank deficient: {named('column', [terms[j]])} {cause}. Its coefficient "
        f"is not determined by the data. {remedy} and fit again."
    )


def _require_real_residuals(linear: LinearFit, reported: np.ndarray) -> None:
    lengths = np.linalg.norm(linear.r, axis=0)
    rounding = 1e-13 * (lengths @ np.abs(linear.coefficients))
    if np.sqrt(linear.sse) <= rounding:
        raise ValueError(
            "The model fits every row exactly, so its residuals are only rounding error. Check "
            "whether the response is constant, or was computed from the predictors."
        )
    # statsmodels' pseudoinverse drops directions when the columns differ hugely in size.
    gap = np.linalg.norm(linear.r @ (reported - linear.coefficients))
    if gap > max(rounding, 0.01 * np.sqrt(linear.sse / linear.df)):
        large, small = linear.terms[lengths.argmax()], linear.terms[lengths.argmin()]
        raise ValueError(
            "statsmodels lost precision and missed the least-squares solution: column "
            f"'{large}' is {lengths.max() / lengths.min():.0e} times the size of column "
            f"'{small}'. Center and rescale the predictors, then fit again."
        )
