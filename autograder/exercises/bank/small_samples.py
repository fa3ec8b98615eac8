"""Data sets that are small enough for a pencil."""

import numpy as np
import pandas as pd
from numpy.random import Generator
from numpy.typing import ArrayLike

from autograder.exercises.bank.shown_numbers import plain
from autograder.scheme import Array, pick

PAIRS = [
    ("students", "hours of practice", "a quiz score"),
    ("seedlings", "weeks since sowing", "height in cm"),
    ("repairs", "parts replaced", "hours of work"),
    ("deliveries", "distance in km", "the fee in dollars"),
    ("lambs", "age in months", "weight in kg"),
    ("meetings", "items on the agenda", "pages of minutes"),
]


def few_points(rng: Generator, n: int = 4) -> tuple[str, Array, Array, pd.DataFrame]:
    """A story, whole numbers x and y that tend to rise together, and their table."""
    rows, predictor, response = pick(rng, PAIRS)
    x = np.sort(rng.choice(np.arange(1, 10), n, replace=False))
    y = rng.integers(4, 8) + rng.integers(1, 3) * x + rng.integers(-3, 4, n)
    story = f"For {n} {rows}, `x` is {predictor} and `y` is {response}."
    return story, x, y, pd.DataFrame({"x": x, "y": y})


def vector(numbers: ArrayLike) -> str:
    """Such as "(2, 5, 8)"."""
    return f"({', '.join(plain(number + 0.0, 6) for number in np.ravel(numbers))})"
