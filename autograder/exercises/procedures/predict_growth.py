"""Lesson 12: predictions from a few smooth, additive effects."""

from functools import partial

import numpy as np
from scipy.spatial.distance import cdist

from autograder.exercises.procedures.fresh_units import fresh_unit
from autograder.exercises.procedures.screening_tests import any_column
from autograder.scheme import Array, Mistake, Prediction, Procedure, Right


def greenhouse(
    rng: np.random.Generator, count: int, speed: tuple[float, float], noise: float
) -> tuple[tuple[Array, Array, Array], Array]:
    """`count` conditions matter. Each acts as a wave, whose frequency is in the range `speed`."""
    settings = rng.uniform(-1, 1, (320, 6))
    angles = rng.uniform(*speed, count) * settings[:, :count] + rng.uniform(0, 2 * np.pi, count)
    growth = (10 + np.sin(angles).sum(axis=1) + rng.normal(0, noise, 320)) * fresh_unit(rng, 0.3)
    units = [10 * fresh_unit(rng, 1.3) for _ in range(6)]
    order = np.insert(1 + rng.permutation(5), any_column(rng, 6), 0)
    conditions = (settings[:, order] + rng.uniform(1.5, 2.5, 6)) * units
    return (conditions[:200], growth[:200], conditions[200:]), growth[200:]


def linear_regression(X: Array, y: Array, X_new: Array) -> Array:
    coefficients = np.linalg.lstsq(np.column_stack([np.ones(len(y)), X]), y)[0]
    return np.asarray(coefficients[0] + X_new @ coefficients[1:])


def additive(X: Array, y: Array, X_new: Array, degree: int, knots: tuple[float, ...] = ()) -> Array:
    def columns(rows: Array) -> Array:
        z = (rows - X.mean(axis=0)) / X.std(axis=0)
        powers = [z**power for power in range(1, degree + 1)]
        return np.hstack([*powers, *((z - knot).clip(0) ** 3 for knot in knots)])

    return linear_regression(columns(X), y, columns(X_new))


def five_neighbors(X: Array, y: Array, X_new: Array, standardize: bool) -> Array:
    spread = X.std(axis=0) if standardize else 1
    return np.asarray(y[cdist(X_new / spread, X / spread).argsort(axis=1)[:, :5]].mean(axis=1))


PREDICT_GROWTH = Procedure(
    id="predict_growth",
    points=3,
    study={
        "three conditions that matter": partial(greenhouse, count=3, speed=(3, 5), noise=0.5),
        "one condition that matters": partial(greenhouse, count=1, speed=(3.5, 4.5), noise=0.2),
    },
    promise=Prediction(baseline=linear_regression, ratio=0.6, beyond=1.5),
    studies=40,
    seconds=50,
    right=[
        Right(
            [partial(additive, degree=3, knots=(-0.9, 0, 0.9)), partial(additive, degree=5)],
            "A curve for each condition needs few rows, since each has only one dimension.",
        )
    ],
    mistakes=[
        Mistake(
            "straight lines",
            linear_regression,
            "This is the linear regression that you have to beat. Its error is mostly bias.",
        ),
        Mistake(
            "neighbors in six dimensions",
            partial(five_neighbors, standardize=True),
            "With six conditions and 200 trays, the nearest trays are not near. What does the "
            "grower know that neighbors do not use?",
        ),
        Mistake(
            "neighbors in raw units",
            partial(five_neighbors, standardize=False),
            "The condition with the largest numbers picks these neighbors almost alone. Even in "
            "standard units, six dimensions are many for 200 trays.",
        ),
    ],
    otherwise="Any condition may matter, whatever its place or its units, and its curve may bend "
    "several times.",
    hints=[
        'What kind of model does "in the same way whatever the others are" describe?',
        "`SplineTransformer` expands every column on its own.",
        "Chain a spline expansion with a few knots and a linear regression. Fit, and predict.",
    ],
)
