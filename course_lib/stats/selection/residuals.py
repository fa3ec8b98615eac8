"""Least squares for many subsets at once, by modified Gram-Schmidt.

Putting a column in the model means replacing every other column, y included, by its residual on
that one. Done to the validation rows too, with the training rows' slopes, this leaves the errors
of prediction in y's column. The rows are first compressed by QR, which keeps all sums of squares
and products, so a step's cost does not grow with the number of rows.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

_REDUNDANT = 1e-7**2  # R's lm drops a column when less than 1e-7 of its length is left
_EXACT = 1e-11**2  # a share of y's sum of squares that only rounding error would leave


def _compressed(rows: np.ndarray) -> np.ndarray:
    return np.asarray(np.linalg.qr(rows, mode="r"))


@dataclass(frozen=True)
class Residuals:
    """What is left of each column, with y last, after regression on the columns in the model.

    `values` has the axes (subset, fit, column, row). Fit 0 uses all the data, and any others are
    folds. The first `n_train` rows are training rows, and the rest validation rows.
    """

    values: np.ndarray
    n_train: int

    @classmethod
    def of(cls, data: np.ndarray, folds: Iterable[tuple[np.ndarray, np.ndarray]]) -> "Residuals":
        """Start from the intercept alone. Each column of `data` has mean 0, and length 1 or 0."""
        fits = [(_compressed(data), data[:0])]
        for train, val in folds:
            mean = data[train].mean(axis=0)
            held_out = (data[val] - mean) / np.sqrt(len(val))  # its sum of squares is an MSE
            fits.append((_compressed(data[train] - mean), _compressed(held_out)))
        n_train, n_val = (max(map(len, part)) for part in zip(*fits, strict=True))
        values = np.zeros((1, len(fits), data.shape[1], n_train + n_val))
        for fit, (train, val) in zip(values[0], fits, strict=True):
            fit[:, : len(train)] = train.T
            fit[:, n_train : n_train + len(val)] = val.T
        return cls(values, n_train)

    def keeping(self, columns: Sequence[int]) -> "Residuals":
        """Forget every column but these and y."""
        return Residuals(self.values[:, :, [*columns, -1]], self.n_train)

    def adding(self, column: int, *, keep_from: int = 0) -> "Residuals":
        """Put a column in the model, and forget the columns before `keep_from`."""
        rest = self.values[:, :, keep_from:]
        return Residuals(self._regress(rest, self.values[:, :, column, None])[0], self.n_train)

    def adding_first(self, count: int) -> "Residuals":
        """Put the first `count` columns in the model, and forget them."""
        residuals = self
        for _ in range(count):
            residuals = residuals.adding(0, keep_from=1)
        return residuals

    def losses(self) -> np.ndarray:
        """Each subset's SSE, then its mean validation MSE, as shares of y's sum of squares."""
        return self._losses(self.values[:, :, -1:])[:, 0]

    def losses_after_adding(self) -> np.ndarray:
        """The losses with each one column added; infinite where that column is redundant."""
        errors, usable = self._regress(self.values[:, :, -1:], self.values[:, :, :-1])
        return np.where(usable[:, 0, :, None], self._losses(errors), np.inf)

    def _regress(self, targets: np.ndarray, on: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        squares = np.vecdot(on[..., : self.n_train], on[..., : self.n_train])
        products = np.vecdot(on[..., : self.n_train], targets[..., : self.n_train])
        usable = squares > _REDUNDANT  # otherwise slope 0, as for a category that a fold lacks
        slopes = products / np.where(usable, squares, np.inf)
        return targets - slopes[..., None] * on, usable

    def _losses(self, errors: np.ndarray) -> np.ndarray:
        train, val = errors[:, 0, :, : self.n_train], errors[:, 1:, :, self.n_train :]
        mse = np.vecdot(val, val).sum(axis=1) / max(1, val.shape[1])
        losses = np.stack([np.vecdot(train, train), mse], axis=-1)
        return np.where(losses[..., :1] < _EXACT, losses * (losses >= _EXACT), losses)
