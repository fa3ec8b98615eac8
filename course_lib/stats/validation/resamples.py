"""Bootstrap resamples, drawn or given, handed out in blocks so that memory stays bounded."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import ArrayLike

from course_lib.stats.models.regressor import require_whole_number

BLOCK_RESAMPLES = 300
BLOCK_NUMBERS = 1_000_000
MAX_REDRAWS = 100


class Resamples:
    """Resamples of `n` rows, each of which leaves at least one row out for validation."""

    def __init__(self, n: int, resamples: int | ArrayLike, size: int | None) -> None:
        self.n = n
        if size is not None:
            require_whole_number("size", size, 2)
        if np.isscalar(resamples) or resamples is None:
            require_whole_number("resamples", resamples, 1)
            self.given = None
            self.total, self.size = int(np.asarray(resamples)), size or n
        else:
            self.given = _checked_indices(resamples, n, size)
            self.total, self.size = self.given.shape

    def blocks(self, rng: np.random.Generator) -> Iterator[tuple[slice, np.ndarray, np.ndarray]]:
        """Each block's place among the resamples, its row indices, and how often each row is in."""
        step = int(np.clip(BLOCK_NUMBERS // max(self.n, self.size), 1, BLOCK_RESAMPLES))
        for first in range(0, self.total, step):
            place = slice(first, min(first + step, self.total))
            rows = self._draw(place.stop - first, rng) if self.given is None else self.given[place]
            counts = self._counts(rows)
            if (full := np.flatnonzero(counts.all(axis=1))).size:
                raise ValueError(
                    f"Resample {first + full[0]} holds all {self.n} rows, so it leaves none for "
                    "validation. Use a smaller size or more rows."
                )
            yield place, rows, counts

    def _draw(self, count: int, rng: np.random.Generator) -> np.ndarray:
        rows = rng.integers(self.n, size=(count, self.size))
        for _ in range(MAX_REDRAWS):
            full = self._counts(rows).all(axis=1)
            if not full.any():
                break
            rows[full] = rng.integers(self.n, size=(full.sum(), self.size))
        return rows

    def _counts(self, rows: np.ndarray) -> np.ndarray:
        cells = rows + self.n * np.arange(len(rows))[:, None]
        return np.bincount(cells.ravel(), minlength=len(rows) * self.n).reshape(-1, self.n)


def _checked_indices(resamples: ArrayLike, n: int, size: int | None) -> np.ndarray:
    expected = "resamples must be a count, or a 2-D array with one resample's row indices per row"
    try:
        rows = np.asarray(resamples)
    except ValueError as error:
        raise ValueError(f"{expected}; these rows differ in length.") from error
    if rows.ndim != 2 or not rows.size:
        raise ValueError(f"{expected}; got shape {rows.shape}.")
    if rows.dtype.kind not in "iu":
        raise ValueError(f"{expected}; indices are integers, and these are {rows.dtype}.")
    if rows.min() < 0 or rows.max() >= n:
        raise ValueError(
            f"Row indices must be from 0 to {n - 1}; these run from {rows.min()} to {rows.max()}."
        )
    if size not in (None, rows.shape[1]):
        raise ValueError(f"size is {size}, but the given resamples have {rows.shape[1]} rows each.")
    return rows.astype(np.intp, copy=False)
