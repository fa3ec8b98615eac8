"""Best-subset search."""

from collections import defaultdict
from math import comb
from typing import Any

import numpy as np
import pandas as pd

from course_lib.stats.selection.problem import MAX_WORK, TIE, Model, SearchProblem
from course_lib.stats.selection.residuals import Residuals

_BATCH = 2**15  # numbers handled at once: enough to keep NumPy busy, and still in the cache


def best_subsets(
    X: Any,
    y: Any,
    *,
    criterion: str = "bic",
    max_size: int | None = None,
    cv: Any = None,
    groups: Any = None,
) -> pd.DataFrame:
    """Fit a linear regression to every subset of the predictors, and list the best of each size.

    Every model has an intercept. There are 2**p subsets of p predictors, so past about 25
    predictors (fewer by cross-validation) the search is refused: set `max_size` or use `stepwise`.

    A subset is skipped if one of its columns is constant or a linear function of the others, as
    in a full set of one-hot columns. Each one-hot column enters on its own. Of subsets that fit
    equally well, the one with the earlier columns is listed.

    The winner was picked for looking good on these rows, so its p-values and its `cv_mse` flatter
    it. For an honest error, cross-validate a pipeline that holds a `SubsetSelector`.

    Parameters
    ----------
    X : DataFrame or array
        The candidate predictors: numbers, with no missing values and no column for the intercept.
    y : Series or array
        The response.
    criterion : "bic", "aic" or "cv"
        What to minimize. AIC and BIC are as in R's AIC() and BIC(), which count the predictors,
        the intercept and sigma; statsmodels' are lower by 2 and by ln n. "cv" scores every
        subset by its mean validation MSE over the same folds.
    max_size : int, optional
        The most predictors to allow. The default is all of them or, if there are too few rows to
        fit them all, half the number of rows.
    cv : splitter, optional
        For criterion="cv", a splitter such as `KFold(5, shuffle=True, random_state=0)`.
    groups : Series or array, optional
        Each row's group, for splitters such as `GroupKFold`.

    Returns
    -------
    DataFrame
        A row per `size`, from 0: `predictors` (a list of column names, or positions for an
        array), `sse`, `r2`, `adj_r2`, `aic`, `bic`, `cv_mse` (for "cv" only), and `chosen`, which
        is True for the best row by the criterion.

    Examples
    --------
    >>> from course_lib import load
    >>> crime = load("statecrime")
    >>> table = best_subsets(crime[["poverty", "single", "urban"]], crime["murder"])
    >>> table.loc[table["chosen"], "predictors"].item()
    ['single']
    """
    problem = SearchProblem(X, y, criterion, max_size, cv, groups)
    _refuse_if_hopeless(problem)
    return problem.table(_Search(problem).run()).set_index("size")


def _refuse_if_hopeless(problem: SearchProblem) -> None:
    subsets = 1
    for size in range(1, problem.max_size + 1):
        subsets += comb(problem.p, size)
        if subsets * problem.work_per_column > MAX_WORK:
            raise ValueError(
                f"{problem.p} predictors have too many subsets to try: {subsets:,} with up to "
                f"{size} predictors, and 2**{problem.p} in all. Use stepwise(X, y), or "
                f'SubsetSelector("forward") in a pipeline, or set max_size={size - 1} or less.'
            )


class _Search:
    """Grows each subset by every later column, so that each subset is met once.

    Subsets with the same size and last column have the same columns left to try. They wait in a
    queue until there are enough of them to grow in one array operation.
    """

    def __init__(self, problem: SearchProblem) -> None:
        self.problem = problem
        self.best = [Model((), problem.start.losses()[0])]
        self.queues: dict[tuple[int, int], list[tuple[np.ndarray, np.ndarray]]] = defaultdict(list)

    def run(self) -> list[Model]:
        if self.problem.max_size:
            self._grow(np.empty((1, 0), dtype=int), self.problem.start)
        while self.queues:
            self._empty_queue(min(self.queues))
        return self.best

    def _empty_queue(self, key: tuple[int, int]) -> None:
        subsets, values = map(np.concatenate, zip(*self.queues.pop(key), strict=True))
        self._grow(subsets, Residuals(values, self.problem.start.n_train))

    def _grow(self, subsets: np.ndarray, residuals: Residuals) -> None:
        losses = residuals.losses_after_adding()
        size, left = subsets.shape[1] + 1, losses.shape[1]
        first = self.problem.p - left
        usable = np.isfinite(losses[..., 0])
        if not usable.any():
            return
        scores = self.problem.score(losses, size)
        rows, columns = np.nonzero(scores <= scores.min() + TIE)
        tied = np.column_stack([subsets[rows], first + columns])
        winner = np.lexsort(tied.T[::-1])[0]
        self._record(Model(tuple(tied[winner]), losses[rows[winner], columns[winner]]))
        if size == self.problem.max_size:
            return
        for column in np.flatnonzero(usable[:, :-1].any(axis=0)).tolist():
            grown = np.column_stack([subsets, np.full(len(subsets), first + column)])
            values = residuals.adding(column, keep_from=column + 1).values
            keep = slice(None) if usable[:, column].all() else usable[:, column]
            key = (size, first + column)
            self.queues[key].append((grown[keep], values[keep]))
            if sum(waiting.size for _, waiting in self.queues[key]) > _BATCH:
                self._empty_queue(key)

    def _record(self, model: Model) -> None:
        size = len(model.columns)
        if size == len(self.best):
            self.best.append(model)
            return
        new, old = (self.problem.score(each.losses, size) for each in (model, self.best[size]))
        if new < old - TIE or (new <= old + TIE and model.columns < self.best[size].columns):
            self.best[size] = model
