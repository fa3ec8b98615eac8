"""BFGS on many small problems at once, so that each NumPy call serves all of them.

The rules for steps, restarts and stopping are those of R's `optim(method="BFGS")` and `nnet`.
Problems do not wait for each other: in one round some take a step while others shorten theirs.
"""

from typing import Protocol, Self

import numpy as np

SUFFICIENT_DECREASE = 1e-4  # of what the slope promises
SHRINK = 0.2
TOLERANCE = 1e-8  # a smaller relative gain is no progress


class Problems(Protocol):
    """Functions to minimize, one for each row of `points`."""

    def __call__(self, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each function's value and gradient at its point."""

    def select(self, keep: np.ndarray) -> Self:
        """The problems that a Boolean mask keeps."""


def minimize(problems: Problems, start: np.ndarray, max_iter: int) -> tuple[np.ndarray, np.ndarray]:
    """The point where each problem stopped, and the number of steps it took."""
    count, size = start.shape
    solutions, steps_taken = np.empty_like(start), np.empty(count, int)
    identity = np.eye(size, dtype=start.dtype)

    ids = np.arange(count)
    point = start.copy()
    value, gradient = problems(point)
    inverse = np.tile(identity, (count, 1, 1))  # estimates the inverse Hessian
    direction = -gradient
    length = np.ones(count, start.dtype)
    steps, age = np.zeros(count, int), np.zeros(count, int)  # age: steps since a restart
    running = np.ones(count, bool)

    # A trial that overflows has no finite value, so it is refused like any other bad one.
    with np.errstate(all="ignore"):
        while True:
            move = length[:, None] * direction
            promised = -np.vecdot(move, gradient)
            trial = point + move
            trial_value, trial_gradient = problems(trial)
            gain = value - trial_value
            accepted = running & (promised > 0) & (gain >= SUFFICIENT_DECREASE * promised)
            negligible = TOLERANCE * (value + TOLERANCE)
            stalled = ~(np.where(accepted, gain, promised) > negligible)

            change = trial_gradient - gradient
            curvature = np.vecdot(move, change)
            restart = stalled | (accepted & ((curvature <= 0) | (age >= 2 * size)))
            np.copyto(point, trial, where=accepted[:, None])
            np.copyto(gradient, trial_gradient, where=accepted[:, None])
            np.copyto(value, trial_value, where=accepted)
            steps += accepted
            running &= (steps < max_iter) & ~(stalled & (age == 0))

            learn = accepted & ~restart
            change[~learn] = 0
            weight = np.where(learn, 1 / curvature, 0)
            mapped = (change[:, None, :] @ inverse)[:, 0]
            stretch = (1 + weight * np.vecdot(change, mapped)) / 2
            other = weight[:, None] * (stretch[:, None] * move - mapped)
            inverse += np.stack([move, other], axis=2) @ np.stack([other, move], axis=1)
            inverse[restart] = identity
            direction = -(gradient[:, None, :] @ inverse)[:, 0]
            age = np.where(restart, 0, age + accepted)
            length = np.where(accepted | restart, 1, SHRINK * length)

            # Dropping finished problems copies every array, so wait until a quarter have finished.
            if 4 * np.count_nonzero(running) <= 3 * len(ids):
                solutions[ids], steps_taken[ids] = point, steps
                if not running.any():
                    return solutions, steps_taken
                problems = problems.select(running)
                state = ids, point, value, gradient, inverse, direction, length, steps, age, running
                ids, point, value, gradient, inverse, direction, length, steps, age, running = [
                    array[running] for array in state
                ]
