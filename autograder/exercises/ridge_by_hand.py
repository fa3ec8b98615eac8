"""Ridge regression in plain NumPy, for the scheme of lesson 11."""

from typing import Any

import numpy as np

from autograder.scheme import Array


def standardized(X: Any, ddof: int = 0) -> Array:
    X = np.asarray(X)
    return (X - X.mean(axis=0)) / X.std(axis=0, ddof=ddof)


def ridge(X: Any, y: Any, lam: float) -> Array:
    """The slopes, with a free intercept, by the singular value decomposition."""
    X = np.asarray(X)
    u, d, vt = np.linalg.svd(X - X.mean(axis=0), full_matrices=False)
    return vt.T @ (d / (d**2 + lam) * (u.T @ np.asarray(y)))


def ridge_predictions(X: Array, y: Array, X_new: Array, lam: float, spread: Any = None) -> Array:
    """Columns are divided by `spread`, which is their SD in `X` unless it is given."""
    spread = X.std(axis=0) if spread is None else spread
    return y.mean() + (X_new - X.mean(axis=0)) / spread @ ridge(X / spread, y, lam)
