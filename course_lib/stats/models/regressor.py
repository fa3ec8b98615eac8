"""What Polynomial and NeuralNet share: a scikit-learn regressor that can fit many samples at once.

A stack of samples has `X` of shape (samples, columns, rows), and `y` and `counts` of shape
(samples, rows). `counts` says how many times each row is in its sample. An ordinary fit is a stack
of one, so it runs the same code as the bootstrap.
"""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from numbers import Integral
from typing import Any, Protocol, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.utils.validation import check_is_fitted, validate_data


def require_whole_number(name: str, value: Any, least: int) -> None:
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < least:
        raise ValueError(f"{name} must be a whole number, {least} or more; got {value!r}.")


@dataclass
class Scale:
    """A change of origin and unit, for each sample and column."""

    center: np.ndarray
    unit: np.ndarray

    @classmethod
    def of_range(cls, values: np.ndarray) -> Self:
        """Takes the values along the last axis to [-1, 1], or any value to 0 if all are equal."""
        low, high = values.min(-1, keepdims=True) / 2, values.max(-1, keepdims=True) / 2
        return cls(low + high, np.where(high > low, high - low, np.inf))

    def apply(self, values: np.ndarray) -> np.ndarray:
        return (values - self.center) / self.unit

    def undo(self, values: np.ndarray) -> np.ndarray:
        return values * self.unit + self.center


def with_ones(columns: np.ndarray) -> np.ndarray:
    """A stack's columns, after a first one for the intercept."""
    samples, _, rows = columns.shape
    return np.concatenate([np.ones((samples, 1, rows)), columns], axis=1)


def least_squares(
    columns: np.ndarray, y: np.ndarray, counts: np.ndarray, penalty: float = 0
) -> np.ndarray:
    """Each sample's coefficients, with a ridge penalty; the shortest, where several fit alike."""
    root = np.sqrt(counts)
    left, singular, right = np.linalg.svd((columns * root[:, None]).mT, full_matrices=False)
    usable = singular > singular[:, :1] * np.finfo(float).eps * max(columns.shape[1:])
    gain = np.divide(singular, singular**2 + penalty, out=np.zeros_like(singular), where=usable)
    return (((y * root)[:, None] @ left * gain[:, None]) @ right)[:, 0]


class Fits(Protocol):
    def predict(self, X: np.ndarray) -> np.ndarray:
        """Each fit's predictions, (samples, rows), from X of shape (columns, rows)."""


class StackedRegressor(RegressorMixin, BaseEstimator, ABC):
    @abstractmethod
    def _numbers_per_sample(self, rows: int, columns: int) -> int:
        """Roughly how many numbers one fit keeps in memory."""

    @abstractmethod
    def _fit_stack(
        self, X: np.ndarray, y: np.ndarray, counts: np.ndarray, seeds: Sequence[int] | None
    ) -> Fits:
        """Fits every sample. `seeds`, one each, stand in for a `random_state` of None."""

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Fit the model.

        Parameters
        ----------
        X : DataFrame or 2-D array
            A table, such as `data[["x"]]`, with one row for each value of y.
        y : Series or array
            The response.

        Returns
        -------
        self
        """
        table, target = validate_data(self, X, y, dtype=float, y_numeric=True, ensure_min_samples=2)
        target = target.astype(float)[None]
        self.fits_ = self._fit_stack(table.T[None], target, np.ones_like(target), None)
        return self

    def predict(self, X: ArrayLike) -> np.ndarray:
        """Predict the response.

        Parameters
        ----------
        X : DataFrame or 2-D array
            With the columns that `fit` was given.

        Returns
        -------
        array
            The predicted y for each row.
        """
        check_is_fitted(self, "fits_")
        return self.fits_.predict(validate_data(self, X, dtype=float, reset=False).T)[0]
