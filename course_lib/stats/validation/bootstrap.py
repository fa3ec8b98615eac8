"""Training and validation error of several models, over shared bootstrap resamples."""

import math
import time
from collections.abc import Hashable, Iterator, Mapping
from contextlib import closing, contextmanager
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, clone
from sklearn.utils import check_array
from threadpoolctl import threadpool_limits

from course_lib.batch import in_batch
from course_lib.stats.models.network import NeuralNet
from course_lib.stats.models.polynomial import Polynomial
from course_lib.stats.models.regressor import StackedRegressor
from course_lib.stats.validation.folds import checked_response
from course_lib.stats.validation.resamples import Resamples

STACK_NUMBERS = 2_000_000  # held by the fits that are trained together
PROGRESS_DELAY = 2.0  # seconds of work before a count of the fits appears
_REDRAW_SECONDS = 0.2

Table: TypeAlias = pd.DataFrame | np.ndarray


class _Progress:
    """A line that counts the fits once they take long, and is wiped at the end."""

    def __init__(self, total: int) -> None:
        self._total, self._done, self._line = total, 0, ""
        self._due = math.inf if in_batch() else time.monotonic() + PROGRESS_DELAY

    def close(self) -> None:
        if self._line:
            print(f"\r{' ' * len(self._line)}\r", end="", flush=True)

    def add(self, fits: int) -> None:
        self._done += fits
        if time.monotonic() >= self._due:
            self._due = time.monotonic() + _REDRAW_SECONDS
            self._line = f"Fitting: {self._done:,} of {self._total:,}"
            print(f"\r{self._line}", end="", flush=True)


def bootstrap_errors(
    models: Mapping[Any, BaseEstimator],
    X: ArrayLike,
    y: ArrayLike,
    *,
    resamples: int | ArrayLike = 300,
    size: int | None = None,
    rng: int | np.random.Generator,
) -> pd.DataFrame:
    """Fit each model to each bootstrap resample, and measure its errors.

    The rows that a resample does not draw are its validation set; a draw that leaves none is
    repeated. All models share each resample, so their errors are paired. A model's results do not
    depend on the other models.

    Parameters
    ----------
    models : dict
        Names mapped to scikit-learn regressors, which are copied and not changed.
    X : DataFrame, Series or array
        One column or a table. Rows of X and y are matched by position.
    y : Series or array
        The response.
    resamples : int or 2-D array
        How many to draw, or an array that holds one resample's 0-based row indices in each row.
    size : int, optional
        The rows in a resample, drawn with replacement. By default, as many as X has.
    rng : int or Generator
        Decides the resamples. It also gives every `random_state` that is None a new seed on each
        resample. A `random_state` that you set is kept, so that network starts from the same
        weights every time.

    Returns
    -------
    DataFrame
        A row per model and resample: `model`, `resample` (from 0), `train_sse`, `val_sse`,
        `train_mse` and `val_mse`. A row drawn twice counts twice in training error. The two sets
        differ in size, so compare training with validation by MSE.

    Examples
    --------
    >>> from course_lib import Polynomial, load
    >>> engel = load("engel")
    >>> models = {degree: Polynomial(degree) for degree in (0, 1, 2)}
    >>> errors = bootstrap_errors(models, engel["income"], engel["foodexp"], resamples=50, rng=0)
    >>> medians = errors.groupby("model")["val_mse"].median()
    """
    _check_models(models)
    table, target = _checked_data(X, y)
    draws = Resamples(len(target), resamples, size)
    generator = np.random.default_rng(rng)
    train, validation = np.empty((2, len(models), draws.total))
    held_out = np.empty(draws.total)

    # One thread, since a sum's rounding depends on its split.
    with closing(_Progress(train.size)) as progress, threadpool_limits(1):
        for place, rows, counts in draws.blocks(generator):
            seeds = generator.integers(2**31, size=len(rows)).tolist()
            held_out[place] = np.count_nonzero(counts == 0, axis=1)
            for position, (name, model) in enumerate(models.items()):
                predictions = []
                for part in _predictions(name, model, table, target, rows, counts, seeds):
                    predictions.append(part)
                    progress.add(len(part))
                squared = (np.concatenate(predictions) - target) ** 2
                train[position, place] = np.take_along_axis(squared, rows, axis=1).sum(axis=1)
                validation[position, place] = squared.sum(axis=1, where=counts == 0)

    return pd.DataFrame(
        {
            "model": [name for name in models for _ in range(draws.total)],
            "resample": np.tile(np.arange(draws.total), len(models)),
            "train_sse": train.ravel(),
            "val_sse": validation.ravel(),
            "train_mse": train.ravel() / draws.size,
            "val_mse": (validation / held_out).ravel(),
        }
    )


def _check_models(models: Mapping[Any, BaseEstimator]) -> None:
    example = 'such as {"line": Polynomial(1)}'
    if not isinstance(models, Mapping) or not models:
        raise ValueError(f"models must be a dict of one or more named regressors, {example}.")
    for name, model in models.items():
        methods = all(hasattr(model, method) for method in ("get_params", "fit", "predict"))
        if isinstance(model, type) or not methods:
            raise ValueError(f"Model {name!r} must be a regressor, {example}; got {model!r}.")


def _checked_data(X: Any, y: Any) -> tuple[Table, np.ndarray]:
    table = pd.DataFrame(X) if isinstance(X, pd.Series | pd.DataFrame) else np.asarray(X)
    if table.ndim == 1:
        table = table[:, None]
    if table.ndim != 2:
        raise ValueError(f"X must be one column or a table; got shape {table.shape}.")
    target = checked_response(table, y).to_numpy()
    if len(target) < 3:
        raise ValueError(
            f"Too few rows: got {len(target)}, and it takes 2 to train and 1 more to validate."
        )
    # Missing values in X are for each model to judge: a pipeline may fill them in.
    return table, check_array(target.reshape(-1, 1), dtype=float, input_name="y")[:, 0]


def _predictions(
    name: Hashable,
    model: BaseEstimator,
    X: Table,
    y: np.ndarray,
    rows: np.ndarray,
    counts: np.ndarray,
    seeds: list[int],
) -> Iterator[np.ndarray]:
    """Predictions for all of X, of shape (resamples, rows), a few resamples at a time."""
    try:
        if type(model) in (NeuralNet, Polynomial):  # a subclass may fit in its own way
            yield from _stacked(clone(model), X, y, counts, seeds)
        else:
            yield from _one_by_one(model, X, y, rows, seeds)
    except ValueError as error:
        raise ValueError(f"Model {name!r} could not be fitted or scored. {error}") from error


def _stacked(
    model: StackedRegressor, X: Table, y: np.ndarray, counts: np.ndarray, seeds: list[int]
) -> Iterator[np.ndarray]:
    columns = check_array(X, dtype=float, input_name="X").T
    step = max(1, STACK_NUMBERS // model._numbers_per_sample(len(y), len(columns)))
    for first in range(0, len(counts), step):
        part = counts[first : first + step]
        # Each drawn row is kept once, with its count. Shorter samples are padded with a row of
        # their own at count 0, so that no validation row can reach the fit, even through scaling.
        rows = np.argsort(part == 0, axis=1, kind="stable")[:, : (part > 0).sum(axis=1).max()]
        kept = np.take_along_axis(part, rows, axis=1).astype(float)
        rows = np.where(kept > 0, rows, rows[:, :1])
        samples = columns[:, rows].swapaxes(0, 1)
        yield model._fit_stack(samples, y[rows], kept, seeds[first : first + step]).predict(columns)


def _one_by_one(
    model: BaseEstimator, X: Table, y: np.ndarray, resamples: np.ndarray, seeds: list[int]
) -> Iterator[np.ndarray]:
    unseeded = [
        key
        for key, value in model.get_params().items()
        if key.rpartition("__")[2] == "random_state" and value is None
    ]
    for rows, seed in zip(resamples, seeds, strict=True):
        copy = clone(model).set_params(**{key: seed + i for i, key in enumerate(unseeded)})
        with _global_seed(seed):
            predicted = copy.fit(X.take(rows, axis=0), y[rows]).predict(X)
        yield np.reshape(predicted, (1, len(y)))


@contextmanager
def _global_seed(seed: int) -> Iterator[None]:
    """Seeds what no parameter reaches, such as the shuffled folds inside a search."""
    state = np.random.get_state()
    np.random.seed(seed)
    try:
        yield
    finally:
        np.random.set_state(state)
