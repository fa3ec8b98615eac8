"""BFGS on many small problems at once, so that each NumPy call serves all of them.

The rules for shortening a step, restarting and stopping follow R's `nnet`. Problems do not wait for
each other: in one round some take a step while others shorten theirs.
"""

from typing import Protocol, Self

import numpy as np

SUFFICIENT_DECREASE = 1e-4  # of what the slope promises
SHRINK = 0.2  # shortens a refused step
# R tries every step at full length. Doing so at first makes early stopping agree with R; later it
# saves trials to start from a multiple of the last step's length.
BOLD_STEPS = 30
GROW = 2
TOLERANCE = 1e-8  # a smaller relative gain is no progress
PENDING_UPDATES = 4


class Problems(Protocol):
    """Functions to minimize, one for each row of `points`."""

    def __call__(self, points: np.ndarray, /) -> tuple[np.ndarray, np.ndarray]:
        """Each function's value and gradient at its point."""

    def select(self, keep: np.ndarray) -> Self:
        """The problems that a Boolean mask keeps."""


class InverseHessians:
    """BFGS's matrices. Rewriting them is slow, so a few updates wait and are added together."""

    def __init__(self, count: int, size: int, dtype: np.dtype) -> None:
        self.identity = np.eye(size, dtype=dtype)
        self.matrices = np.tile(self.identity, (count, 1, 1))
        self.left, self.right = np.zeros((2, count, 2 * PENDING_UPDATES, size), dtype)
        self.used = 0

    def times(self, vectors: np.ndarray) -> np.ndarray:
        rows = vectors[:, None]
        product = rows @ self.matrices
        if self.used:
            product += rows @ self.left[:, : self.used].mT @ self.right[:, : self.used]
        return product[:, 0]

    def add(self, a: np.ndarray, b: np.ndarray) -> None:
        """Adds the symmetric matrix ab' + ba'."""
        self.left[:, self.used] = self.right[:, self.used + 1] = a
        self.left[:, self.used + 1] = self.right[:, self.used] = b
        self.used += 2
        if self.used == self.left.shape[1]:
            self.matrices += self.left.mT @ self.right
            self.used = 0

    def restart(self, which: np.ndarray) -> None:
        self.matrices[which], self.left[which], self.right[which] = self.identity, 0, 0

    def keep(self, which: np.ndarray) -> None:
        self.matrices = self.matrices[which]
        self.left, self.right = self.left[which], self.right[which]


# A trial that overflows has no finite value, so it is refused like any other bad one.
@np.errstate(all="ignore")
def minimize(
    problems: Problems, start: np.ndarray, max_steps: int | np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The point where each problem stopped, and the number of steps it took."""
    count, size = start.shape
    solutions, steps_taken = np.empty_like(start), np.empty(count, int)
    limits = np.broadcast_to(max_steps, count)

    ids = np.arange(count)
    point = start.copy()
    value, gradient = problems(point)
    inverse = InverseHessians(count, size, start.dtype)
    direction = -gradient
    length = np.ones(count, start.dtype)
    steps, age = np.zeros((2, count), int)  # age counts the steps since a restart
    running = np.ones(count, bool)

    while True:
        move = length[:, None] * direction
        promised = -np.vecdot(move, gradient)
        trial = point + move
        trial_value, trial_gradient = problems(trial)
        gain = value - trial_value
        accepted = running & (promised > 0) & (gain >= SUFFICIENT_DECREASE * promised)
        stalled = ~(np.where(accepted, gain, promised) > TOLERANCE * (value + TOLERANCE))

        change = trial_gradient - gradient
        np.copyto(point, trial, where=accepted[:, None])
        np.copyto(gradient, trial_gradient, where=accepted[:, None])
        np.copyto(value, trial_value, where=accepted)
        steps += accepted
        running &= (steps < limits[ids]) & ~(stalled & (age == 0))

        curvature = np.vecdot(move, change)
        restart = stalled | (accepted & ((curvature <= 0) | (age >= 2 * size)))
        learn = accepted & ~restart
        direction = _update(inverse, learn, move, change, curvature, direction, gradient)
        if restart.any():
            inverse.restart(restart)
            direction[restart] = -gradient[restart]
        age = np.where(restart, 0, age + accepted)
        length = np.where(accepted, np.minimum(1, GROW * length), SHRINK * length)
        length[restart | (accepted & (steps < BOLD_STEPS))] = 1

        # Dropping finished problems copies every array, so wait until a quarter have finished.
        if 4 * np.count_nonzero(running) <= 3 * len(ids):
            solutions[ids], steps_taken[ids] = point, steps
            if not running.any():
                return solutions, steps_taken
            problems = problems.select(running)
            inverse.keep(running)
            state = ids, point, value, gradient, direction, length, steps, age, running
            ids, point, value, gradient, direction, length, steps, age, running = [
                array[running] for array in state
            ]


def _update(
    inverse: InverseHessians,
    learn: np.ndarray,
    move: np.ndarray,
    change: np.ndarray,
    curvature: np.ndarray,
    direction: np.ndarray,
    gradient: np.ndarray,
) -> np.ndarray:
    """Updates the matrices that `learn` from a move, and returns every problem's next direction."""
    descent = -inverse.times(gradient)
    mapped = direction - descent  # the matrix times the gradient's change, for no second product
    weight = np.where(learn, 1 / curvature, 0)[:, None]
    stretch = np.where(learn, np.vecdot(change, mapped), 0)[:, None]
    partner = weight * ((1 + weight * stretch) / 2 * move - mapped)
    inverse.add(move, partner)
    descent -= np.vecdot(move, gradient)[:, None] * partner
    descent -= np.vecdot(partner, gradient)[:, None] * move
    return descent
