"""What every search shares: checked data, the criterion, a limit on work, and the result table."""

import warnings
from collections.abc import Iterator, Sequence
from functools import cached_property
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from course_lib.stats.selection.residuals import Residuals
from course_lib.stats.validation.folds import checked_folds, checked_response, checked_splitter

MAX_WORK = 2e9  # numbers updated in one search: well under a minute
_MAX_STORED = 5e7  # numbers held for the folds: 400 MB
TIE = 1e-10  # closer scores than this differ by rounding, and the earlier column wins


class Model(NamedTuple):
    columns: tuple[int, ...]
    losses: np.ndarray  # as Residuals.losses gives them


class SearchProblem:
    """The data and the settings of one search."""

    def __init__(
        self, X: Any, y: Any, criterion: str, max_size: int | None, cv: Any, groups: Any
    ) -> None:
        self.criterion = str(criterion).lower()
        if self.criterion not in ("aic", "bic", "cv"):
            raise ValueError(f'criterion is "aic", "bic" or "cv", not {criterion!r}.')
        if self.criterion != "cv" and (cv is not None or groups is not None):
            raise ValueError(f'{criterion!r} uses no folds. To use them, pass criterion="cv".')
        if max_size is not None and (not isinstance(max_size, Integral) or max_size < 0):
            raise ValueError(f"A number of predictors must be 0, 1, 2, ..., not {max_size!r}.")

        self.names, self._y, self._data, self.tss = _standardized(X, y)
        self.n, self.p = len(self._y), len(self.names)
        self._cv = checked_splitter(cv) if self.criterion == "cv" else None
        self._groups = groups
        self.folds = self._cv.get_n_splits(self._data, self._y, groups) if self._cv else 0
        self.work_per_column = (1 + 2 * self.folds) * min(self.n, self.p + 1)
        stored = self.work_per_column * self.p
        if self.folds and (stored > _MAX_STORED or self.folds * self._data.size > MAX_WORK):
            raise ValueError(
                f"{self.folds:,} folds are too many for {self.n:,} rows and {self.p:,} predictors. "
                'Use 5 or 10 folds, or criterion="bic".'
            )

        # As a model nears one coefficient per row, its SSE nears 0 and AIC and BIC fall forever.
        self._guessed_size = max_size is None and self.p > self.n - 2
        if max_size is None:
            max_size = self.n // 2 if self._guessed_size else self.p
        self.max_size = min(int(max_size), self.p, self.n - 2)

    @cached_property
    def start(self) -> Residuals:
        folds: Iterator[Any] = iter([])
        if self._cv:
            folds = checked_folds(self._cv, self._data, self._y, self._groups)
        return Residuals.of(self._data, folds)

    def score(
        self, losses: np.ndarray, size: int | np.ndarray, criterion: str | None = None
    ) -> np.ndarray:
        """The criterion up to a constant and a factor, on a scale where TIE is a relative gap."""
        criterion = criterion or self.criterion
        with np.errstate(divide="ignore"):  # an exact fit scores minus infinity
            if criterion == "cv":
                return np.log(losses[..., 1])
            penalty = 2 if criterion == "aic" else np.log(self.n)
            return np.log(losses[..., 0]) + penalty * (size + 2) / self.n

    def table(self, models: Sequence[Model]) -> pd.DataFrame:
        """Describe the models, and mark the best of those within `max_size`."""
        sizes = np.array([len(model.columns) for model in models])
        losses = np.array([model.losses for model in models])
        table = pd.DataFrame(
            {
                "size": sizes,
                "predictors": [[self.names[j] for j in sorted(model.columns)] for model in models],
                "sse": losses[:, 0] * self.tss,
            }
        )
        unexplained = np.where(sizes > 0, losses[:, 0], 1)
        table["r2"] = 1 - unexplained
        table["adj_r2"] = 1 - unexplained * (self.n - 1) / (self.n - sizes - 1)
        constant = 1 + np.log(2 * np.pi * self.tss / self.n)
        for name in ("aic", "bic"):
            table[name] = self.n * (self.score(losses, sizes, name) + constant)
        if self.criterion == "cv":
            table["cv_mse"] = losses[:, 1] * self.tss

        scores = np.where(sizes <= self.max_size, self.score(losses, sizes), np.inf)
        tied = np.flatnonzero(scores <= scores.min() + TIE)
        chosen = tied[sizes[tied].argmin()]
        if losses[chosen, 0] == 0:
            warnings.warn(
                f"y is an exact linear function of {table['predictors'][chosen]}, so AIC and BIC "
                "are minus infinity. Either y, or something computed from it, is among the "
                "predictors, or the model has nearly as many predictors as rows.",
                stacklevel=3,
            )
        elif self._guessed_size and sizes[chosen] == self.max_size:
            warnings.warn(
                f"The search stopped at {self.max_size} predictors, half the number of rows, while "
                f"still improving. With {self.p} candidates for {self.n} rows, noise alone can do "
                "that. Set max_size, or use the lasso.",
                stacklevel=3,
            )
        return table.assign(chosen=table.index == chosen)


def _standardized(X: Any, y: Any) -> tuple[list[Any], np.ndarray, np.ndarray, float]:
    """Return X's names, y, the columns of X and y centered and of length 1, and y's TSS."""
    X = X.toarray() if hasattr(X, "toarray") else X  # a ColumnTransformer may give sparse columns
    y = checked_response(X, y)
    frame = pd.DataFrame(X).set_axis(y.index).infer_objects()
    if frame.columns.has_duplicates:
        raise ValueError(
            f"X has two columns named {frame.columns[frame.columns.duplicated()][0]!r}."
        )
    if len(frame) < 3 or frame.empty:
        raise ValueError(f"A search needs 3 rows and a predictor, but X has shape {frame.shape}.")
    if text := [name for name, kind in frame.dtypes.items() if kind.kind not in "biuf"]:
        raise ValueError(
            f"These columns of X are not numbers: {text}. Drop them, or turn categories into 0/1 "
            "columns with pd.get_dummies or, in a pipeline, OneHotEncoder."
        )
    if y.infer_objects().dtype.kind not in "biuf":
        raise ValueError("y must hold numbers: the search fits linear regressions.")
    data = np.column_stack([frame.to_numpy(float, na_value=np.nan), y.to_numpy(float)])
    for row, column in np.argwhere(~np.isfinite(data))[:1]:
        raise ValueError(
            f"Column {frame.columns.tolist()[column]!r} is missing or infinite in row "
            f"{frame.index[row]}. Every subset must be fitted to the same rows: drop such rows "
            "first or, in a pipeline, fill them with SimpleImputer."
        )
    varies = np.ptp(data, axis=0) > 1e-14 * np.abs(data).max(axis=0)
    if not varies[-1]:
        raise ValueError("y is the same in every row, so there is nothing to predict.")
    data -= data.mean(axis=0)
    lengths = np.where(varies, np.linalg.norm(data, axis=0), np.inf)
    return frame.columns.tolist(), y.to_numpy(), data / lengths, lengths[-1] ** 2
