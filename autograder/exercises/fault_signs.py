"""Quick tests for the faults that the cases of lessons 08, 09 and 17 plant.

A pool takes thousands of trial draws, so these use NumPy alone. A planted fault is far stronger
than these limits. They are low so that no other data set shows even a hint of it.
"""

from itertools import accumulate

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from autograder.scheme import Array


class Fit:
    """Least squares with an intercept. `slope` is the first predictor's."""

    def __init__(self, response: ArrayLike, *predictors: ArrayLike) -> None:
        self.y = np.asarray(response, float)
        self.predictors = np.column_stack(predictors).astype(float)
        design = np.column_stack([self.predictors, np.ones(len(self.y))])
        self.weights = np.linalg.pinv(design)  # of each response, in each coefficient
        self.coefficients = self.weights @ self.y
        self.slope = float(self.coefficients[0])
        self.residuals = self.y - design @ self.coefficients
        self.leverages = np.sum(design * self.weights.T, axis=1)
        self.df = len(self.y) - design.shape[1]
        self.sse = float(self.residuals @ self.residuals)
        self.pulls = self.weights[0] * self.residuals

    def classical_error(self) -> float:
        return np.sqrt(self.sse / self.df) * np.linalg.norm(self.weights[0])

    def hc3_error(self) -> float:
        return float(np.linalg.norm(self.pulls / (1 - self.leverages)))

    def clustered_error(self, groups: ArrayLike) -> float:
        totals = np.bincount(np.unique(groups, return_inverse=True)[1], self.pulls)
        factor = len(totals) / (len(totals) - 1) * (len(self.y) - 1) / self.df
        return np.sqrt(factor * totals @ totals)

    def newey_west_error(self, lags: int) -> float:
        """Bartlett's weights are those of a moving sum's squares."""
        return np.sqrt(np.sum(np.convolve(self.pulls, np.ones(lags + 1)) ** 2) / (lags + 1))

    def p_of_adding(self, columns: ArrayLike) -> float:
        larger = Fit(self.y, self.predictors, columns)
        added = self.df - larger.df
        return special.fdtrc(added, larger.df, (self.sse / larger.sse - 1) * larger.df / added)

    def cooks_distances(self) -> Array:
        h, k = self.leverages, len(self.coefficients)
        return self.residuals**2 * self.df / self.sse * h / (1 - h) ** 2 / k

    def is_curved(self) -> bool:
        columns = np.column_stack([self.predictors, self.y - self.residuals])
        centered = (columns - columns.mean(axis=0)).T
        return any(self.p_of_adding(c**power) < 0.04 for c in centered for power in (2, 3))

    def is_fanned(self) -> bool:
        return Fit(self.residuals**2, self.predictors[:, 0]).explains() or (
            Fit(self.residuals**2, self.predictors).explains()
        )

    def explains(self) -> bool:
        """Whether n R² is significant at 10%, as in the Breusch-Pagan test."""
        statistic = len(self.y) - self.sse / self.y.var()
        return special.chdtrc(self.predictors.shape[1], statistic) < 0.1

    def is_autocorrelated(self) -> bool:
        lag_one = self.residuals[1:] @ self.residuals[:-1] / self.sse
        return abs(lag_one) > 1.5 / np.sqrt(len(self.y))

    def is_grouped(self, groups: ArrayLike) -> bool:
        return self.p_of_adding(indicators(groups)) < 0.1

    def has_influential_row(self) -> bool:
        return self.cooks_distances().max() > 0.2


def indicators(groups: ArrayLike) -> Array:
    """A 0/1 column for each group but the first."""
    return np.equal.outer(np.asarray(groups), np.unique(groups)[1:]).astype(float)


def tame_errors(rng: np.random.Generator, n: int) -> Array:
    """Normal scores in a random order, so that chance plants no outlier or skew."""
    return rng.permutation(special.ndtri((np.arange(n) + 0.5) / n))


def autoregressive(rng: np.random.Generator, n: int, rho: float) -> Array:
    """A series with SD 1, in which each value keeps `rho` of the one before."""
    noise = rng.normal(0, np.sqrt(1 - rho**2), n)
    noise[0] = rng.normal()
    return carried_over(noise, rho)


def carried_over(noise: Array, rho: float) -> Array:
    """Add `rho` of each value to the next. SciPy's filter takes longer to import than this runs."""
    return np.array([*accumulate(noise.tolist(), lambda last, new: new + rho * last)])
