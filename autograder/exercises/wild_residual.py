"""An edge case for functions of a design matrix `X` and its least-squares `residuals`."""

import numpy as np

from autograder.scheme import Array, edge


def _with_wild_residual(X: Array, residuals: Array) -> Array:
    """The residuals after the response in the row of least leverage has moved far up."""
    hat = X @ np.linalg.pinv(X)
    row = np.diag(hat).argmin()
    return residuals + edge.WILD_SDS * residuals.std() * (np.eye(len(X))[row] - hat[row])


ONE_WILD_RESIDUAL = edge.given("one extreme residual", residuals=_with_wild_residual)
