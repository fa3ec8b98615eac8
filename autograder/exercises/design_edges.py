"""Edge cases for functions of a design matrix `X` and its least-squares `residuals`."""

import numpy as np

from autograder.scheme import Array, edge


def _with_wild_residual(X: Array, residuals: Array) -> Array:
    """The residuals after the response in the row of least leverage has moved far up."""
    hat = X @ np.linalg.pinv(X)
    row = np.diag(hat).argmin()
    return residuals + edge.WILD_SDS * residuals.std() * (np.eye(len(X))[row] - hat[row])


def _in_integers(X: Array) -> Array:
    return np.where((X == 1).all(axis=0), 1, (10 * X).round()).astype(np.int64)


def _with_zero_residual(X: Array, residuals: Array) -> Array:
    """Residuals for this `X`, whose first row lies on the fit."""
    others = residuals[1:]
    return np.r_[0, others - X[1:] @ np.linalg.lstsq(X[1:], others, rcond=None)[0]]


def _residuals_for(X: Array, residuals: Array) -> Array:
    return residuals - X @ np.linalg.lstsq(X, residuals, rcond=None)[0]


_REFITTED = edge.given("their residuals", residuals=_residuals_for)
ONE_DEGREE_OF_FREEDOM = edge.given(
    "one degree of freedom",
    X=np.array([[1.0, 0], [1, 1], [1, 3]]),
    residuals=np.array([2.0, -3, 1]),
)
ANY_DESIGN = [
    edge.more_columns("X", count=9) & _REFITTED,
    edge.given("one extreme residual", residuals=_with_wild_residual),
    *edge.any_units("residuals"),
    *edge.any_units("X", by=1000),
    edge.given("integers in `X`", X=_in_integers)
    & edge.given("a residual of zero", residuals=_with_zero_residual),
]
