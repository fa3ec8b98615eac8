"""A small neural network for regression, modeled on R's `nnet`."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from sklearn.utils import check_random_state

from course_lib.stats.models.backprop import Loss, Networks, count_weights
from course_lib.stats.models.bfgs import minimize
from course_lib.stats.models.regressor import (
    Scale,
    StackedRegressor,
    least_squares,
    require_whole_number,
    with_ones,
)

START_RANGE = 0.7
MAX_WEIGHTS = 2000  # BFGS keeps a square matrix of this side
# How far 100 steps get depends on the spread of y. This is the spread of the course's network data,
# so errors there agree with R, which does not rescale. At 1, wide networks fit less closely.
TARGET_SD = 3.5
# Single precision is faster and serves for the early steps, but it stalls short of a minimum.
SINGLE_PRECISION_STEPS = 100


class NeuralNet(StackedRegressor):
    """A network with logistic hidden units and a linear output, as a scikit-learn regressor.

    The data's units do not matter. Inside the model, each column of X is scaled to [-1, 1] and y to
    mean 0 and standard deviation 3.5, using the training rows alone. Decay acts on that scale.

    Training amplifies rounding, so the same seed can give a different fit on another computer.

    Parameters
    ----------
    hidden : int or tuple of int
        The number of hidden units, or the width of each hidden layer. With 0 the model is linear
        regression, and is solved exactly.
    weight_decay : float
        Training minimizes SSE + `weight_decay` * (the sum of all squared weights, biases included).
    max_iter : int
        The most steps of BFGS. Stopping there is usual and raises no warning.
    random_state : int or Generator, optional
        Seeds the starting weights, which are uniform on [-0.7, 0.7].

    Attributes
    ----------
    n_iter_ : int
        The steps taken.
    n_weights_ : int
        The number of weights, biases included.

    Examples
    --------
    >>> from course_lib import load
    >>> points = load("network")
    >>> NeuralNet(4, random_state=0).fit(points[["x"]], points["y"]).n_weights_
    13
    """

    fits_: "NetworkFits"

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
        if not isinstance(decay, int | float | np.number) or not 0 <= decay < np.inf:
            raise ValueError(f"weight_decay must be a number, 0 or more; got {decay!r}.")

        x_scale = Scale.of_range(X)
        mean = np.average(y, axis=-1, weights=counts, keepdims=True)
        sd = np.sqrt(np.average((y - mean) ** 2, axis=-1, weights=counts, keepdims=True))
        y_scale = Scale(mean, sd / TARGET_SD)
        inputs = with_ones(x_scale.apply(X))
        targets = (y - mean) / np.where(sd > 0, y_scale.unit, 1)
        if len(sizes) == 2:
            weights, steps = least_squares(inputs, targets, counts, decay), np.ones(len(y), int)
            return NetworkFits(sizes, x_scale, y_scale, weights, steps)

        def train(
            start: np.ndarray, dtype: type, limit: int | np.ndarray
        ) -> tuple[np.ndarray, np.ndarray]:
            loss = Loss(
                sizes,
                inputs.astype(dtype),
                targets.astype(dtype),
                counts.astype(dtype),
                float(decay),
            )
            return minimize(loss, start.astype(dtype), limit)

        start = self._starting_weights(count_weights(sizes), seeds)
        weights, steps = train(start, np.float32, min(self.max_iter, SINGLE_PRECISION_STEPS))
        if self.max_iter > SINGLE_PRECISION_STEPS:
            weights, more = train(weights, np.float64, self.max_iter - steps)
            steps += more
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
