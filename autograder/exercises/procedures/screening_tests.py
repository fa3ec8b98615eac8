"""Tests of whether any of several predictors is related to a response."""

from functools import cache
from typing import Any

import numpy as np
from scipy.special import betainc, chdtrc

from autograder.scheme import Array


def any_column(rng: np.random.Generator, count: int) -> int:
    """Draw a position. The first and the last, which a slip most often drops, come more often."""
    return int(rng.choice([0, count - 1, int(rng.integers(count))], p=[0.2, 0.2, 0.6]))


def single_p_values(X: Any, y: Any) -> Array:
    r = _unit_columns(y) @ _unit_columns(X)
    return np.asarray(betainc(len(y) / 2 - 1, 0.5, 1 - r**2))


def smallest_p_value(X: Any, y: Any) -> float:
    return single_p_values(X, y).min()


def bonferroni(X: Any, y: Any) -> float:
    return min(1, X.shape[1] * smallest_p_value(X, y))


def simes(X: Any, y: Any) -> float:
    """The smallest p-value after the adjustment of Benjamini and Hochberg."""
    ordered = np.sort(single_p_values(X, y))
    return float(np.min(ordered * len(ordered) / np.arange(1, len(ordered) + 1)))


def bonferroni_beside_others(X: Any, y: Any) -> float:
    """Correct the smallest p-value in the table of one regression on all the predictors."""
    (n, count), columns = X.shape, _unit_columns(X)
    inverse, products = np.linalg.inv(columns.T @ columns), _unit_columns(y) @ columns
    sse, gain = 1 - products @ inverse @ products, (inverse @ products) ** 2 / np.diag(inverse)
    return min(1, count * betainc((n - count - 1) / 2, 0.5, sse / (sse + gain.max())))


def overall_f(X: Any, y: Any) -> float:
    (n, count), sse = X.shape, np.linalg.lstsq(_unit_columns(X), _unit_columns(y))[1][0]
    return float(betainc((n - count - 1) / 2, count / 2, sse))


def simulated_maximum(X: Any, y: Any) -> float:
    """How often pure noise has as large a correlation with some predictor."""
    columns = _unit_columns(X)
    by_chance = np.abs(_noise(len(y)) @ columns).max(axis=1)
    share = np.mean(by_chance >= np.abs(_unit_columns(y) @ columns).max())
    return float(share or bonferroni(X, y))


def simulated_sum(X: Any, y: Any) -> float:
    """How often pure noise has as large a sum of squared correlations."""
    columns = _unit_columns(X)
    by_chance = np.sum((_noise(len(y)) @ columns) ** 2, axis=1)
    return float(np.mean(by_chance >= np.sum((_unit_columns(y) @ columns) ** 2)) or 1e-6)


def fisher_combination(X: Any, y: Any) -> float:
    return float(chdtrc(2 * X.shape[1], -2 * np.log(single_p_values(X, y)).sum()))


@cache
def _noise(n: int) -> Array:
    return _unit_columns(np.random.default_rng(0).normal(size=(n, 1000))).T


def _unit_columns(values: Any) -> Array:
    centered = np.asarray(values) - np.asarray(values).mean(axis=0)
    return centered / np.linalg.norm(centered, axis=0)
