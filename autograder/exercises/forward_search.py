"""Forward search in plain NumPy, so that lesson 10's scheme does not lean on course_lib's."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from autograder.scheme import Array

EVERY_ROW = slice(None)


def misses(X: Array, y: Array, train: Any = EVERY_ROW, scored: Any = EVERY_ROW) -> Array:
    """The errors on the `scored` rows of least squares fitted to the `train` rows."""
    design = np.column_stack([np.ones(len(y)), X])
    return y[scored] - design[scored] @ np.linalg.lstsq(design[train], y[train])[0]


def mse(X: Array, y: Array, train: Any = EVERY_ROW, scored: Any = EVERY_ROW) -> float:
    return float(np.mean(misses(X, y, train, scored) ** 2))


def bic(X: Array, y: Array) -> float:
    return len(y) * np.log(mse(X, y)) + np.log(len(y)) * X.shape[1]


def aic(X: Array, y: Array) -> float:
    return len(y) * np.log(mse(X, y)) + 2 * X.shape[1]


def four_fold_mse(X: Array, y: Array) -> float:
    rows = np.arange(len(y))
    blocks = np.array_split(rows, 4)
    return sum(mse(X, y, np.delete(rows, block), block) for block in blocks) / 4


def forward(X: Any, y: Any, score: Callable[[Array, Array], float] = bic) -> list[int]:
    """The positions of the columns that forward search keeps."""
    X, y = np.asarray(X), np.asarray(y)
    kept: list[int] = []
    current = score(X[:, kept], y)
    while tried := [(score(X[:, [*kept, j]], y), j) for j in range(X.shape[1]) if j not in kept]:
        if min(tried)[0] >= current:
            break
        current, column = min(tried)
        kept.append(column)
    return sorted(kept)


def regrets_a_step(X: Any, y: Any, score: Callable[[Array, Array], float] = bic) -> bool:
    """Whether forward search keeps a column that a search in both directions would drop."""
    kept, y = np.asarray(X)[:, forward(X, y, score)], np.asarray(y)
    without = (np.delete(kept, column, axis=1) for column in range(kept.shape[1]))
    return any(score(fewer, y) < score(kept, y) for fewer in without)


def with_a_stand_in(rng: np.random.Generator, n: int) -> tuple[pd.DataFrame, pd.Series]:
    """The response is about a + b. So is c, the best single column, which adds nothing to both."""
    a, b, noise, error = rng.normal(size=(4, n))
    X = pd.DataFrame({"a": a, "b": b, "c": a + b + 0.5 * noise})
    return X.round(2), pd.Series(a + b + 0.3 * error).round(2)
