"""Numbers as a student sees them. A key is worked from these, and not from hidden digits."""

import math

import numpy as np
from numpy.typing import ArrayLike

from autograder.scheme import Array


def rounded(number: float, digits: int = 3) -> float:
    """Round to so many significant digits."""
    return float(f"{number:.{digits}g}")


def plain(number: float, digits: int = 4) -> str:
    """Write at most so many significant digits, with no exponent."""
    return np.format_float_positional(rounded(number, digits), trim="-")


def rounded_alike(numbers: ArrayLike, digits: int = 3) -> Array:
    """Round them all to the decimal place that leaves the largest so many digits."""
    return np.round(np.asarray(numbers, float), _decimals(numbers, digits)) + 0.0


def column(numbers: ArrayLike, digits: int = 3) -> list[str]:
    """The cells of a table's column, rounded alike and with their points in line."""
    decimals = _decimals(numbers, digits)
    return [f"{number:.{decimals}f}" for number in rounded_alike(numbers, digits)]


def listed(numbers: ArrayLike) -> str:
    """Such as "2, 5 and 8"."""
    *first, last = (plain(number, 6) for number in np.ravel(numbers))
    return f"{', '.join(first)} and {last}" if first else last


def _decimals(numbers: ArrayLike, digits: int) -> int:
    largest = rounded(float(np.max(np.abs(numbers))), digits) or 1
    return max(0, digits - 1 - math.floor(math.log10(largest)))
