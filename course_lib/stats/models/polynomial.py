"""Polynomial regression that stays accurate at high degree and in any units."""

from collections.abc import Sequence

import numpy as np

from course_lib.stats.models.regressor import (
    Scale,
    StackedRegressor,
    least_squares,
    require_whole_number,
    with_ones,
)


class Polynomial(StackedRegressor):
    """The least-squares polynomial of a given degree, as a scikit-learn regressor.

    Degree 0 is the mean and degree 1 the straight line. It needs `degree + 1` distinct values of x.

    With several columns the model is additive: one intercept, a polynomial in each column, and no
    products of columns. A column with few distinct values, such as a 0/1 indicator, gets only the
    powers that it can support.

    Raw powers of x are nearly collinear, so the fit uses polynomials that are orthogonal on the
    training data, like R's `poly`. The fitted curve is the same, without the rounding error.
    """

    def __init__(self, degree: int) -> None:
        self.degree = degree

    def _numbers_per_sample(self, rows: int, columns: int) -> int:
        require_whole_number("degree", self.degree, 0)
        return 4 * rows * (1 + columns * self.degree)

    def _fit_stack(
        self, X: np.ndarray, y: np.ndarray, counts: np.ndarray, seeds: Sequence[int] | None
    ) -> "PolynomialFits":
        require_whole_number("degree", self.degree, 0)
        return PolynomialFits(self.degree, X, y, counts)


class PolynomialFits:
    """Orthogonal polynomials from the three-term recurrence, and their coefficients."""

    def __init__(self, degree: int, X: np.ndarray, y: np.ndarray, counts: np.ndarray) -> None:
        self.scale = Scale.of_range(X)
        x = self.scale.apply(X)
        distinct = 1 + np.count_nonzero(np.diff(np.sort(x)), axis=-1, keepdims=True)
        found = distinct.min() if X.shape[1] == 1 else int(counts.sum(-1).min())
        if found <= degree:
            unit = "rows with distinct values of x" if X.shape[1] == 1 else "rows"
            raise ValueError(
                f"Too few rows: a polynomial of degree {degree} needs at least {degree + 1} "
                f"{unit}, and the training data has {found}. Lower the degree or use more rows."
            )

        share = (counts / counts.sum(-1, keepdims=True))[:, None]
        self.recurrence: list[tuple[np.ndarray, np.ndarray, np.ndarray]] = []
        previous, current = np.zeros_like(x), np.ones_like(x)
        for power in range(1, degree + 1):
            shift = np.sum(share * x * current**2, -1, keepdims=True)
            overlap = np.sum(share * x * current * previous, -1, keepdims=True)
            raised = (x - shift) * current - overlap * previous
            norm = np.sqrt(np.sum(share * raised**2, -1, keepdims=True))
            norm[power >= distinct] = np.inf  # turns a power that the column cannot support into 0
            self.recurrence.append((shift, overlap, norm))
            previous, current = current, raised / norm
        # Rounding leaves the basis not quite orthogonal, so solve instead of projecting.
        self.coefficients = least_squares(self._basis(X), y, counts)

    def _basis(self, X: np.ndarray) -> np.ndarray:
        x = self.scale.apply(X)
        terms = [np.zeros_like(x), np.ones_like(x)]
        for shift, overlap, norm in self.recurrence:
            terms.append(((x - shift) * terms[-1] - overlap * terms[-2]) / norm)
        return with_ones(np.concatenate(terms, axis=1)[:, 2 * x.shape[1] :])

    def predict(self, X: np.ndarray) -> np.ndarray:
        return (self.coefficients[:, None] @ self._basis(X))[:, 0]
