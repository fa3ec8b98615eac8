"""Polynomial regression that stays accurate at high degree and in any units."""

from collections.abc import Sequence

import numpy as np

from course_lib.stats.models.regressor import (
    Scale,
    StackedRegressor,
    least_squares,
    require_whole_number,
)

_ROUNDING = 1e-10  # a new polynomial that is smaller than this has few correct digits
_Overlap = tuple[int, np.ndarray]  # an earlier polynomial, and how much of it to take away


class Polynomial(StackedRegressor):
    """The least-squares polynomial of a given degree, as a scikit-learn regressor.

    With several columns the model is additive: one intercept, a polynomial in each column, and no
    products of columns. A column with few distinct values, such as a 0/1 indicator, gets only the
    powers that it can support.

    Raw powers of x are nearly collinear, so the fit uses polynomials that are orthogonal on the
    training data, like R's `poly`. The fitted curve is the same, without the rounding error.

    Parameters
    ----------
    degree : int
        0 is the mean and 1 the straight line. The fit needs `degree + 1` distinct values of x.

    Examples
    --------
    >>> from course_lib import Polynomial
    >>> Polynomial(2).fit([[0], [1], [2]], [0, 1, 4]).predict([[3]]).round(6)
    array([9.])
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
    """Orthogonal polynomials from Arnoldi's process, and their coefficients."""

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
        self.recurrence: list[tuple[list[_Overlap], np.ndarray]] = []
        terms = [np.ones_like(x)]
        for power in range(1, degree + 1):
            raised, overlaps = x * terms[-1], []
            # In exact arithmetic the last two would do. On skewed x, rounding soon undoes that.
            for earlier in [*range(power)[-2:], *range(power)]:
                overlap = np.vecdot(share * terms[earlier], raised)[..., None]
                raised -= overlap * terms[earlier]
                overlaps.append((earlier, overlap))
            norm = np.sqrt(np.vecdot(share * raised, raised))[..., None]
            norm[power >= distinct] = np.inf  # turns a power that the column cannot support into 0
            if norm.min() < _ROUNDING:
                raise ValueError(
                    f"A polynomial of degree {degree} cannot be fitted accurately: beside the "
                    "range of x, too many of its values are almost equal. Look for a wild value "
                    f"of x, take its logarithm, or lower the degree to {power - 1}."
                )
            self.recurrence.append((overlaps, norm))
            terms.append(raised / norm)
        # Different columns' polynomials are not orthogonal, so solve instead of projecting.
        self.coefficients = least_squares(_as_columns(terms), y, counts)

    def predict(self, X: np.ndarray) -> np.ndarray:
        # The fit's own steps, in its order: at an outlying x any other rounding would be magnified.
        x = self.scale.apply(X)
        terms = [np.ones_like(x)]
        for overlaps, norm in self.recurrence:
            raised = x * terms[-1]
            for earlier, overlap in overlaps:
                raised -= overlap * terms[earlier]
            terms.append(raised / norm)
        return (self.coefficients[:, None] @ _as_columns(terms))[:, 0]


def _as_columns(terms: list[np.ndarray]) -> np.ndarray:
    """One intercept, and then each column's polynomials."""
    return np.concatenate([terms[0][:, :1], *terms[1:]], axis=1)
