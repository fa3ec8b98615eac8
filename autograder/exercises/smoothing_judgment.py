"""The exercises of 12_neighbors_and_splines that name no method."""

from functools import partial

import numpy as np
from scipy.spatial.distance import cdist

from autograder.scheme import Array, Mistake, Prediction, Procedure, Right, Value

CHOLESTEROL_GAP = Value(
    id="cholesterol_gap",
    points=2,
    answer=26,
    within=3,
    message="In an additive model, the change along each curve is read alone, and the two add up.",
    mistakes=[
        Mistake("age alone", 34.5, "That is the change with age alone. What else differs?"),
        Mistake("BMI's sign lost", 43, "Does the curve rise or fall between the two BMIs?", 0.5),
        Mistake("men's curves", 8, "These look like the men's curves. Check the legend.", 0.5),
        Mistake("order reversed", -26, "Subtract the first woman's from the second's.", 0.5),
    ],
    otherwise="Read two heights in each panel, on the same sex's curve. Mind the signs.",
    hints=[
        "The two women differ in two predictors. How does an additive model combine them?",
        "In each panel, subtract the first woman's height on the curve from the second's.",
        "Add the change from 25 to 55 in the left panel to the change from 25 to 40 in the right.",
    ],
)


def greenhouse(rng: np.random.Generator) -> tuple[tuple[Array, Array, Array], Array]:
    settings = rng.uniform(-1, 1, (400, 6))
    effects = np.sin(rng.uniform(3, 5, 3) * settings[:, :3] + rng.uniform(0, 2 * np.pi, 3))
    growth = 10 + effects.sum(axis=1) + rng.normal(0, 0.5, 400)
    conditions = (rng.permutation(settings, axis=1) + 2) * [0.5, 1, 5, 10, 50, 200]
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
    study=greenhouse,
    promise=Prediction(baseline=linear_regression, ratio=0.6),
    studies=40,
    seconds=40,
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
    hints=[
        'What kind of model does "in the same way whatever the others are" describe?',
        "`SplineTransformer` expands every column on its own.",
        "Chain a spline expansion with a few knots and a linear regression. Fit, and predict.",
    ],
)
