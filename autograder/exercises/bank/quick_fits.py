"""Least squares, and the table that statsmodels prints for it, without its cost."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from autograder.scheme import Array


@dataclass(frozen=True)
class QuickFit:
    names: list[str]
    estimates: Array
    errors: Array
    fitted: Array
    residuals: Array

    @property
    def df(self) -> int:
        return len(self.residuals) - len(self.names)

    def printed(self) -> str:
        """What `print(fit.summary().tables[1])` shows."""
        return coefficient_table(self.names, self.estimates, self.errors, self.df)


def quick_fit(y: ArrayLike, columns: Mapping[str, ArrayLike]) -> QuickFit:
    """Fit an intercept and these columns."""
    response = np.asarray(y, float)
    X = np.column_stack([np.ones(len(response)), *columns.values()])
    inverse = np.linalg.pinv(X)
    estimates = inverse @ response
    residuals = response - X @ estimates
    variance = residuals @ residuals / (len(response) - X.shape[1])
    errors = np.sqrt(variance * (inverse**2).sum(axis=1))
    return QuickFit(["Intercept", *columns], estimates, errors, X @ estimates, residuals)


def coefficient_table(
    names: Sequence[str], estimates: ArrayLike, errors: ArrayLike, df: int
) -> str:
    """The table of a statsmodels summary, for any estimates and standard errors."""
    left = max(10, *map(len, names))
    lines = []
    for name, estimate, error in zip(names, np.ravel(estimates), np.ravel(errors), strict=True):
        t, margin = estimate / error, special.stdtrit(df, 0.975) * error
        cells = [as_printed(estimate), as_printed(error, 3), as_printed(t, 3)]
        cells += [f"{2 * special.stdtr(df, -abs(t)):.3f}"]
        cells += [as_printed(estimate - margin, 3), as_printed(estimate + margin, 3)]
        lines.append(_table_row(name.ljust(left), cells))
    headings = _table_row(" " * left, ["coef", "std err", "t", "P>|t|", "[0.025", "0.975]"])
    rule = "=" * len(headings)
    return "\n".join([rule, headings, "-" * len(headings), *lines, rule])


def as_printed(number: float, decimals: int = 4) -> str:
    """A number as that table has it. Work a key from this, since a student sees no more."""
    return f"{number:.{decimals}f}" if 1e-4 <= abs(number) < 1e4 else f"{number:.{decimals}g}"


def _table_row(name: str, cells: Sequence[str]) -> str:
    widths = (11, 11, 11, 11, 12, 12)
    return name + "".join(cell.rjust(width) for cell, width in zip(cells, widths, strict=True))
