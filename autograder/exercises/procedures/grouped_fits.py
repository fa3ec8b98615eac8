"""95% intervals for a slope, where rows come in groups.

Each takes the rows' groups, numbered from 0, then the response, and then the predictors. The
slope is the first predictor's.
"""

import numpy as np
from scipy.special import stdtrit

from autograder.exercises.fault_signs import Fit
from autograder.scheme import Array

MANY = 1e9  # degrees of freedom, for a normal quantile


def around(estimate: float, error: float, df: float) -> Array:
    return estimate + np.array([-1, 1]) * stdtrit(df, 0.975) * error


def classical(groups: Array, *columns: Array) -> Array:
    fit = Fit(*columns)
    return around(fit.slope, fit.classical_error(), fit.df)


def hc3(groups: Array, *columns: Array, use_t: bool = True) -> Array:
    fit = Fit(*columns)
    return around(fit.slope, fit.hc3_error(), fit.df if use_t else MANY)


def clustered(groups: Array, *columns: Array, use_t: bool = True) -> Array:
    fit = Fit(*columns)
    return around(fit.slope, fit.clustered_error(groups), groups.max() if use_t else MANY)


def jackknife(groups: Array, y: Array, *predictors: Array) -> Array:
    """Leave out each group in turn."""
    rows = np.column_stack([np.ones(len(y)), *predictors, y])
    rows[:, 1:] -= rows[:, 1:].mean(axis=0)
    products = np.zeros((groups.max() + 1, rows.shape[1], rows.shape[1]))
    np.add.at(products, groups, rows[:, :, None] * rows[:, None, :])
    kept = products.sum(axis=0) - np.concatenate([0 * products[:1], products])
    slope, *without = np.linalg.solve(kept[:, :-1, :-1], kept[:, :-1, -1:])[:, 1, 0]
    count = len(without)
    return around(slope, np.sqrt((count - 1) * np.mean((without - slope) ** 2)), count - 1)


def between(groups: Array, *columns: Array) -> Array:
    """Regress the groups' means."""
    return classical(groups, *_means(groups, columns))


def within(groups: Array, *columns: Array) -> Array:
    """Give each group a level of its own."""
    fit = Fit(*(np.array(columns) - _means(groups, columns)[:, groups]))
    df = fit.df - groups.max()
    return around(fit.slope, fit.classical_error() * np.sqrt(fit.df / df), df)


def random_effects(groups: Array, *columns: Array, count_groups: bool = False) -> Array:
    """Weigh the comparisons between and within groups by estimates of their two variances.

    With `count_groups`, the degrees of freedom are those of the groups, not of the rows.
    """
    means, sizes = _means(groups, columns), np.bincount(groups)
    inner, outer = Fit(*(np.array(columns) - means[:, groups])), Fit(*means)
    noise = inner.sse / (inner.df - groups.max())
    shared = max(outer.sse / outer.df - noise * np.mean(1 / sizes), 0)
    kept = np.sqrt(noise / (noise + sizes * shared))
    centered = np.array(columns) - (means @ (sizes * kept**2) / (sizes @ kept**2))[:, None]
    fit = Fit(*(centered - ((1 - kept) * _means(groups, tuple(centered)))[:, groups]))
    return around(fit.slope, fit.classical_error(), outer.df if count_groups else fit.df)


def _means(groups: Array, columns: tuple[Array, ...]) -> Array:
    return np.array([np.bincount(groups, column) for column in columns]) / np.bincount(groups)
