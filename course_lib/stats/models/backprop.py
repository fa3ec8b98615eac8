"""The outputs, loss and gradient of a stack of networks of one shape.

`sizes` lists the layers' widths, from the inputs to the single output. A network is a row of
weights: layer by layer and unit by unit, the bias and then the incoming weights, as in R's `nnet`.
Signals have the shape (networks, 1 + units, rows) and begin with a row of ones, for the bias.

A logistic unit is computed as (1 + tanh(z / 2)) / 2, since NumPy's tanh is fast and cannot
overflow. Signals hold just the tanh; the halves and the 1 are folded into the few weights.
"""

from itertools import pairwise
from typing import Self

import numpy as np


def count_weights(sizes: tuple[int, ...]) -> int:
    return sum((before + 1) * after for before, after in pairwise(sizes))


def split_layers(weights: np.ndarray, sizes: tuple[int, ...]) -> list[np.ndarray]:
    """A view of each layer's weights, of shape (networks, units, 1 + units before)."""
    layers, first = [], 0
    for before, after in pairwise(sizes):
        last = first + (before + 1) * after
        layers.append(weights[:, first:last].reshape(-1, after, before + 1))
        first = last
    return layers


class Networks:
    """Networks with their inputs, and room for their signals that every pass reuses."""

    def __init__(self, sizes: tuple[int, ...], inputs: np.ndarray) -> None:
        count, _, rows = inputs.shape
        self.sizes = sizes
        self.signals = [inputs]
        for units in sizes[1:-1]:
            # Stored unit by unit, so that all but the ones form one unbroken run of memory.
            self.signals.append(np.ones((1 + units, count, rows), inputs.dtype).swapaxes(0, 1))
        # Logistic weights times `scale` are tanh weights, once each bias has gained its unit's sum.
        self.scale = np.ones((1, count_weights(sizes)), inputs.dtype)
        scales = split_layers(self.scale, sizes)
        for into, out_of in pairwise(scales):
            into /= 2
            out_of[:, :, 1:] /= 2

    def forward(self, weights: np.ndarray) -> tuple[np.ndarray, list[np.ndarray]]:
        """The outputs, of shape (networks, rows), and the layers' tanh weights."""
        layers = split_layers(weights * self.scale, self.sizes)
        for layer in layers[1:]:
            layer[:, :, 0] = np.einsum("nuw->nu", layer)
        for layer, (before, after) in zip(layers, pairwise(self.signals), strict=False):
            np.matmul(layer, before, out=after[:, 1:])
            np.tanh(after[:, 1:], out=after[:, 1:])
        return (layers[-1] @ self.signals[-1])[:, 0], layers


class Loss(Networks):
    """The sum of squared errors, each counted `counts` times, plus `decay` * squared weights."""

    def __init__(
        self,
        sizes: tuple[int, ...],
        inputs: np.ndarray,
        targets: np.ndarray,
        counts: np.ndarray,
        decay: float,
    ) -> None:
        super().__init__(sizes, inputs)
        self.targets, self.counts, self.decay = targets, counts, decay

    def select(self, keep: np.ndarray) -> Self:
        data = self.signals[0][keep], self.targets[keep], self.counts[keep]
        return type(self)(self.sizes, *data, self.decay)

    def __call__(self, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        outputs, layers = self.forward(weights)
        errors = outputs - self.targets
        counted = errors * self.counts
        loss = np.vecdot(errors, counted)

        gradient = np.empty_like(weights)
        parts = split_layers(gradient, self.sizes)
        blame = counted[:, None]
        np.matmul(blame, self.signals[-1].mT, out=parts[-1])
        # The output's derivative by a layer's sums is `factor * slope`. Multiplying the large
        # `slope` by `factor` or by `blame` would be slow, so both are applied to smaller arrays.
        factor, from_above = layers[-1][:, 0, 1:, None], None
        for depth in reversed(range(len(layers) - 1)):
            slope = self.signals[depth + 1][:, 1:]
            np.subtract(1, np.square(slope, out=slope), out=slope)
            if from_above is not None:
                slope *= from_above
            np.multiply(factor, slope @ (blame * self.signals[depth]).mT, out=parts[depth])
            if depth:
                from_above = (factor * layers[depth][:, :, 1:]).mT @ slope
                factor = np.ones_like(factor[:, :1])
        for part in parts[1:]:
            part[:, :, 1:] += part[:, :, :1]
        gradient *= 2 * self.scale
        if self.decay:
            loss += self.decay * np.vecdot(weights, weights)
            gradient += 2 * self.decay * weights
        return loss, gradient
