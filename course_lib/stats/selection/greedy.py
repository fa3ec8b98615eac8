"""Forward, backward and two-way stepwise search."""

from typing import Any

import numpy as np
import pandas as pd

from course_lib.stats.selection.problem import MAX_WORK, TIE, Model, SearchProblem
from course_lib.stats.selection.residuals import Residuals


def stepwise(
    X: Any,
    y: Any,
    *,
    direction: str = "forward",
    criterion: str = "bic",
    max_size: int | None = None,
    full_path: bool = False,
    cv: Any = None,
    groups: Any = None,
) -> pd.DataFrame:
    """Choose the predictors of a linear regression by adding or dropping one at a time.

    Each step makes the change that gives the best criterion. The search stops when no change
    improves it, as R's step() does. It is fast, but it can miss the best subset.

    Every model has an intercept. A column that is constant, or a linear function of those in the
    model, is never added; backward search leaves it out from the start. Each one-hot column
    enters on its own. Of columns that fit equally well, the earlier is kept.

    The winner was picked for looking good on these rows, so its p-values and its `cv_mse` flatter
    it. For an honest error, cross-validate a pipeline that holds a `SubsetSelector`.

    Parameters
    ----------
    X : DataFrame or array
        The candidate predictors: numbers, with no missing values and no column for the intercept.
    y : Series or array
        The response.
    direction : "forward", "backward" or "both"
        "forward" starts with no predictors and adds; it works with more predictors than rows.
        "backward" starts with all and drops. "both" starts with none, and may add or drop.
    criterion : "bic", "aic" or "cv"
        What to minimize. AIC and BIC count sigma, as R's AIC() and BIC() do. "cv" is the mean
        validation MSE, over the same folds at every step.
    max_size : int, optional
        The most predictors that the chosen model may have. The default is all of them or, if
        there are too few rows to fit them all, half the number of rows.
    full_path : bool
        If True, go on when the criterion gets worse: forward to `max_size`, or backward to no
        predictors, as R's regsubsets() does. The best model on the whole path is chosen.
    cv, groups : optional
        For criterion="cv": a scikit-learn splitter, and each row's group if it needs them.

    Returns
    -------
    DataFrame
        A row per `step`, from 0: the `change` made, `size`, `predictors` (a list of column names,
        or positions for an array), `sse`, `r2`, `adj_r2`, `aic`, `bic`, `cv_mse` (for "cv" only),
        and `chosen`, which is True for the model that the search settles on.

    Examples
    --------
    >>> from course_lib import load
    >>> wine = load("wine")
    >>> path = stepwise(wine.drop(columns=["alcohol", "cultivar"]), wine["alcohol"])
    >>> path.loc[path["chosen"], "predictors"].item()
    ['color_intensity', 'proline']
    """
    if direction not in ("forward", "backward", "both"):
        raise ValueError(f'direction is "forward", "backward" or "both", not {direction!r}.')
    if full_path and direction == "both":
        raise ValueError(
            'A search in "both" directions ends only when no step helps, so it has no full path '
            'and no set size. Use "forward" or "backward".'
        )
    problem = SearchProblem(X, y, criterion, max_size, cv, groups)
    path, changes = [Model((), problem.start.losses()[0])], ["start"]
    if direction == "backward":
        path = [_full_model(problem)]
        if left_out := [n for j, n in enumerate(problem.names) if j not in path[0].columns]:
            changes = [f"start, without redundant {', '.join(map(str, left_out))}"]

    residuals = problem.start
    while moves := _moves(problem, path[-1].columns, residuals, direction):
        current = path[-1]
        size = len(current.columns)
        scores = problem.score(
            np.array([move.losses for move in moves]), np.array([len(m.columns) for m in moves])
        )
        best = int(np.argmax(scores <= scores.min() + TIE))
        move, score = moves[best], problem.score(current.losses, size)
        adds = len(move.columns) > size
        improves = scores[best] < score - TIE if adds else scores[best] <= score + TIE
        if not (improves or full_path or size > problem.max_size):
            break
        (column,) = set(move.columns) ^ set(current.columns)
        path.append(move)
        changes.append(f"{'add' if adds else 'drop'} {problem.names[column]}")
        if adds:
            residuals = residuals.adding(column)
        elif direction == "both":
            residuals = problem.start
            for column in move.columns:
                residuals = residuals.adding(column)

    table = problem.table(path).rename_axis("step")
    table.insert(0, "change", changes)
    return table


def _moves(
    problem: SearchProblem, columns: tuple[int, ...], residuals: Residuals, direction: str
) -> list[Model]:
    """The models one step away, in order of preference among ties."""
    moves = []
    if direction != "forward" and columns:
        latest_first = sorted(columns, reverse=True)
        after_dropping = _losses_after_dropping(problem.start.keeping(latest_first))
        for column, losses in zip(latest_first, after_dropping, strict=True):
            moves.append(Model(tuple(j for j in columns if j != column), losses))
    if direction != "backward" and len(columns) < problem.max_size:
        after_adding = residuals.losses_after_adding()[0]
        for j in np.flatnonzero(np.isfinite(after_adding[:, 0])).tolist():
            moves.append(Model((*columns, j), after_adding[j]))
    return moves


def _losses_after_dropping(residuals: Residuals) -> list[np.ndarray]:
    """The losses with all columns but one in the model, for each column in turn.

    Models that drop a column from one half share the whole other half, which is added only once.
    """
    count = residuals.values.shape[2] - 1
    if count == 1:
        return [residuals.losses()[0]]
    half = count // 2
    swapped = residuals.keeping([*range(half, count), *range(half)])
    return [
        *_losses_after_dropping(swapped.adding_first(count - half)),
        *_losses_after_dropping(residuals.adding_first(half)),
    ]


def _full_model(problem: SearchProblem) -> Model:
    """The model with every column that is not a linear function of earlier ones."""
    alternative = 'Use "forward", which starts with none.'
    if problem.work_per_column * min(problem.p, problem.n) ** 3 / 4 > MAX_WORK:
        raise ValueError(f"Backward search from {problem.p} predictors is too slow. {alternative}")
    residuals, columns = problem.start, []
    for column in range(problem.p):
        if np.isfinite(residuals.keeping([0]).losses_after_adding()).all():
            columns.append(column)
        residuals = residuals.adding_first(1)
        if len(columns) > problem.n - 2:
            raise ValueError(
                f"Backward search starts with all {problem.p} predictors, which fit {problem.n} "
                f"rows exactly whatever y is. {alternative}"
            )
    losses = problem.start.keeping(columns).adding_first(len(columns)).losses()[0]
    return Model(tuple(columns), losses)
