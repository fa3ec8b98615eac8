"""Ways to make a test call show what ordinary data hides, such as a negative slope."""

from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np
import pandas as pd

Drawn = TypeVar("Drawn")
MAX_DRAWS = 2_000


def drawn_until(is_telling: Callable[[Drawn], Any], draw: Callable[[], Drawn]) -> Drawn:
    """The first draw that shows what the call is there to show."""
    for _ in range(MAX_DRAWS):
        if is_telling(drawn := draw()):
            return drawn
    raise RuntimeError(f"None of {MAX_DRAWS} draws was a telling one.")


def mirrored(values: Any) -> Any:
    """The values turned over within their range, so that their slopes change sign."""
    return values.min() + values.max() - values


def across_zero(values: Any) -> Any:
    """Each column shifted until about two thirds of it, and its mean, are below 0."""
    return (values - values.mean(axis=0) - values.std(axis=0) / 2).round(4)


def with_notes(table: pd.DataFrame, rng: np.random.Generator) -> pd.DataFrame:
    """The table with one more column, which no answer needs and a quarter of the rows lack."""
    is_missing = rng.permutation(len(table)) < len(table) / 4
    return table.assign(notes=np.where(is_missing, np.nan, rng.integers(1, 9, len(table))))
