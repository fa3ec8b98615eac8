"""Lesson 11: predictions from nearly as many predictors as rows."""

from functools import partial

import numpy as np

from autograder.exercises.procedures.fresh_units import fresh_unit
from autograder.exercises.ridge_by_hand import ridge_predictions, standardized
from autograder.scheme import Array, Mistake, Prediction, Procedure, Right

BATCHES, SENSORS = 60, 45
ROWS = BATCHES + 120  # the others are new
Brewery = tuple[tuple[Array, Array, Array], Array]


def brewery(rng: np.random.Generator, readings: Array, quality: Array) -> Brewery:
    quality = (rng.uniform(20, 60) + quality) * fresh_unit(rng, 1.3)
    return (readings[:BATCHES], quality[:BATCHES], readings[BATCHES:]), quality[BATCHES:]


def all_sensors_matter(rng: np.random.Generator) -> Brewery:
    """Precise sensors measure 24 separate things, and quality follows them all closely."""
    hidden = rng.normal(size=(ROWS, 24))
    readings = hidden[:, rng.permutation(SENSORS) % 24] + rng.normal(0, 0.12, (ROWS, SENSORS))
    quality = hidden @ rng.choice([-1, 1], 24) + rng.normal(0, 1.6, ROWS)
    return brewery(rng, readings * 10 ** rng.uniform(-2, 2, SENSORS), quality)


def small_readings_matter(rng: np.random.Generator) -> Brewery:
    """One bank of neighboring sensors measures what matters, and has the smallest numbers."""
    hidden, bank = rng.normal(size=(ROWS, 4)), np.arange(SENSORS) * 4 // SENSORS
    readings, active = hidden[:, bank] + rng.normal(0, 0.8, (ROWS, SENSORS)), rng.integers(4)
    powers = np.where(bank == active, rng.uniform(-2, -1, SENSORS), rng.uniform(0, 2, SENSORS))
    quality = 2 * rng.choice([-1, 1]) * hidden[:, active] + rng.normal(0, 1.65, ROWS)
    return brewery(rng, readings * 10**powers, quality)


def small_gaps_matter(rng: np.random.Generator) -> Brewery:
    """Precise sensors mostly rise and fall together. Quality follows the gaps between them."""
    hidden = rng.normal(size=(ROWS, 4))
    readings = rng.normal(size=(ROWS, 1)) + 0.16 * hidden[:, rng.permutation(SENSORS) % 4]
    readings += rng.normal(0, 0.05, readings.shape)
    quality = hidden @ rng.permutation([-1, -1, 1, 1]) + rng.normal(0, 0.8, ROWS)
    return brewery(rng, readings * 10 ** rng.uniform(-2, 2, SENSORS), quality)


def mean_quality(X: Array, y: Array, X_new: Array) -> Array:
    return np.full(len(X_new), y.mean())


def tuned_ridge(X: Array, y: Array, X_new: Array) -> Array:
    """Choose the penalty by generalized cross-validation."""
    u, d, _ = np.linalg.svd(standardized(X), full_matrices=False)

    def score(lam: float) -> float:
        kept = d**2 / (d**2 + lam)
        return np.sum((y - y.mean() - u @ (kept * (u.T @ y))) ** 2) / (len(y) - 1 - kept.sum()) ** 2

    return ridge_predictions(X, y, X_new, min(np.geomspace(1, 1000, 10), key=score))


def components(X: Array, y: Array, X_new: Array, count: int | None = None) -> Array:
    """Regress on principal components. Their number is cross-validated, unless it is given."""
    u, d, vt = np.linalg.svd(standardized(X), full_matrices=False)
    residuals = (y - y.mean())[:, None] - np.cumsum(u * (y @ u), axis=1)
    left_out = residuals / (1 - 1 / len(y) - np.cumsum(u**2, axis=1))
    count = count or 1 + int(np.mean(left_out**2, axis=0).argmin())
    slopes = (y @ u / d)[:count] @ vt[:count] / X.std(axis=0)
    return np.asarray(y.mean() + (X_new - X.mean(axis=0)) @ slopes)


PREDICT_QUALITY = Procedure(
    id="predict_quality",
    points=3,
    study={
        "sensors that all tell something about quality": all_sensors_matter,
        "only some useful sensors": small_readings_matter,
        "precise sensors, whose small differences matter": small_gaps_matter,
    },
    promise=Prediction(baseline=mean_quality, ratio=0.7, beyond=1.3),
    studies=60,
    seconds=75,
    right=[
        Right(
            tuned_ridge, "Shrinking lets related sensors share the work, and averages their noise."
        ),
        Right(components, "A few summaries keep what the sensors share, and drop their noise."),
    ],
    mistakes=[
        Mistake(
            "least squares",
            partial(ridge_predictions, lam=0),
            "With 46 coefficients for 60 batches, least squares mostly fits noise. It does worse "
            "than ignoring the sensors.",
        ),
        Mistake(
            "default penalty",
            partial(ridge_predictions, lam=1),
            "This is ridge with its default penalty, which is far too weak here. Let the data "
            "choose it.",
        ),
        Mistake(
            "number of components fixed",
            [partial(components, count=count) for count in (3, 5, 10, 15)],
            "This keeps the same number of components in every brewery. Some need few and others "
            "many, so let the data choose.",
        ),
        Mistake(
            "penalty on raw units",
            [partial(ridge_predictions, lam=lam, spread=1.0) for lam in (1, 10, 100, 1000)],
            "On raw readings, a penalty silences the sensors with small numbers and spares those "
            "with large ones, whatever they measure.",
        ),
    ],
    otherwise="Any sensor may matter, whatever its place or its units, and 60 batches cannot "
    "settle 45 free slopes. "
    "The units of `y` vary too, so a lasso's penalties must follow them.",
    hints=[
        "There are nearly as many predictors as rows. What does that do to a fit's variance?",
        "`RidgeCV` and `LassoCV` tune their own penalties. Mind the units, and the range searched.",
        "Put a scaler and a tuned, penalized regression in a pipeline. Fit it, and predict.",
    ],
)
