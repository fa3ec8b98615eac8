"""A small neural network for regression, trained as R's `nnet` trains one."""

from collections.abc import Sequence
from dataclasses import dataclass
from numbers import Real

import numpy as np
from sklearn.utils import check_random_state

from course_lib.backprop import Loss, Networks, count_weights
from course_lib.bfgs import minimize
from course_lib.regressor import (
    Scale,
    StackedRegressor,
    least_squares,
    require_whole_number,
    with_ones,
)

START_RANGE = 0.7
MAX_WEIGHTS = 2000  # BFGS keeps a square matrix of this side
DT = np.float32
TARGET_SD = 4


class NeuralNet(StackedRegressor):
    """A network with logistic hidden units and a linear output, as a scikit-learn regressor."""

    def __init__(
        self,
        hidden: int | Sequence[int] = 4,
        *,
        weight_decay: float = 0.0,
        max_iter: int = 100,
        random_state: int | np.random.RandomState | np.random.Generator | None = None,
    ) -> None:
        self.hidden = hidden
        self.weight_decay = weight_decay
        self.max_iter = max_iter
        self.random_state = random_state

    @property
    def n_iter_(self) -> int:
        """The steps taken. If this is `max_iter`, training was cut short."""
        return int(self.fits_.steps[0])

    @property
    def n_weights_(self) -> int:
        """The number of weights, biases included."""
        return count_weights(self.fits_.sizes)

    def _sizes(self, columns: int) -> tuple[int, ...]:
        if isinstance(self.hidden, tuple | list):
            widths = tuple(self.hidden)
            for width in widths:
                require_whole_number("Each width in hidden", width, 1)
        else:
            require_whole_number("hidden, unless it is a tuple of widths,", self.hidden, 0)
            widths = (self.hidden,) if self.hidden else ()
        sizes = (columns, *map(int, widths), 1)
        if count_weights(sizes) > MAX_WEIGHTS:
            raise ValueError(
                f"This network would have {count_weights(sizes):,} weights, and NeuralNet trains "
                f"at most {MAX_WEIGHTS:,}. Use fewer units, or scikit-learn's MLPRegressor."
            )
        return sizes

    def _numbers_per_sample(self, rows: int, columns: int) -> int:
        sizes = self._sizes(columns)
        return count_weights(sizes) ** 2 + rows * sum(sizes)

    def _starting_weights(self, size: int, seeds: Sequence[int] | None) -> np.ndarray:
        if seeds is None or self.random_state is not None:
            source = self.random_state
            if not isinstance(source, np.random.Generator):
                source = check_random_state(source)
            start = source.uniform(-START_RANGE, START_RANGE, size)
            return np.tile(start, (1 if seeds is None else len(seeds), 1))
        source, starts = np.random.RandomState(), []
        for seed in seeds:
            source.seed(seed)  # far quicker than making a generator for each
            starts.append(source.uniform(-START_RANGE, START_RANGE, size))
        return np.array(starts)

    def _fit_stack(
        self, X: np.ndarray, y: np.ndarray, counts: np.ndarray, seeds: Sequence[int] | None
    ) -> "NetworkFits":
        sizes = self._sizes(X.shape[1])
        require_whole_number("max_iter", self.max_iter, 1)
        decay = self.weight_decay
        if not isinstance(decay, Real) or not 0 <= decay < np.inf:
            raise ValueError(f"weight_decay must be a number, 0 or more; got {decay!r}.")

        x_scale = Scale.of_range(X)
        mean = np.average(y, axis=-1, weights=counts, keepdims=True)
        sd = np.sqrt(np.average((y - mean) ** 2, axis=-1, weights=counts, keepdims=True))
        y_scale = Scale(mean, np.where(sd > 0, sd, 1) / TARGET_SD)
        inputs, targets = with_ones(x_scale.apply(X)), y_scale.apply(y)
        if len(sizes) == 2:
            weights, steps = least_squares(inputs, targets, counts, decay), np.ones(len(y), int)
        else:
            start = self._starting_weights(count_weights(sizes), seeds)
            loss = Loss(
                sizes, inputs.astype(DT), targets.astype(DT), counts.astype(DT), float(decay)
            )
            weights, steps = minimize(loss, start.astype(DT), self.max_iter)
        return NetworkFits(sizes, x_scale, y_scale, weights.astype(float), steps)


@dataclass
class NetworkFits:
    sizes: tuple[int, ...]
    x_scale: Scale
    y_scale: Scale
    weights: np.ndarray
    steps: np.ndarray

    def predict(self, X: np.ndarray) -> np.ndarray:
        outputs, _ = Networks(self.sizes, with_ones(self.x_scale.apply(X))).forward(self.weights)
        return self.y_scale.undo(outputs)
