"""The review: an interval for a function of two coefficients."""

from functools import partial

import numpy as np

from autograder.exercises.procedures.fresh_units import fresh_unit
from autograder.exercises.review_sections import DELTA, RESAMPLING
from autograder.scheme import Array, Interval, Method, Mistake, Procedure, Right


def cholesterol_survey(
    rng: np.random.Generator, offset: tuple[float, float], noise: float, lopsided: bool = False
) -> tuple[tuple[Array, Array], float]:
    """The peak lies within the range `offset` of years from 50, which is the middle age.

    In a `lopsided` survey, most people's ages lie on the other side of 50.
    """
    side, spread = rng.choice([-1, 1]), rng.random(200) ** (4 if lopsided else 1)
    age = (50 + side * (60 * spread - 30)).round()
    peak = 50 + side * rng.uniform(*offset)
    errors = rng.normal(0, noise * fresh_unit(rng, 0.1), 200)
    return (age, (260 - 0.06 * (age - peak) ** 2 + errors) * fresh_unit(rng)), peak


def peak_interval(variance: Method, age: Array, cholesterol: Array) -> Array:
    """`variance` takes the peak's gradient in the two slopes, and their covariance matrix."""
    design = np.vander(age, 3)
    (square, linear, _), sse, *_ = np.linalg.lstsq(design, cholesterol)
    covariance = np.linalg.inv(design.T @ design)[:2, :2] * sse[0] / (len(age) - 3)
    peak = -linear / (2 * square)
    error = np.sqrt(variance(-np.array([peak, 0.5]) / square, covariance))
    return peak + np.array([-1.96, 1.96]) * error


PEAK_AGE_INTERVAL = Procedure(
    id="peak_age_interval",
    points=4,
    study={
        "a clear peak in middle age": partial(cholesterol_survey, offset=(0, 4), noise=10),
        "a faint peak in middle age": partial(cholesterol_survey, offset=(0, 6), noise=26),
        "a peak far from middle age": partial(cholesterol_survey, offset=(24, 29), noise=22),
        "ages that crowd at one end": partial(
            cholesterol_survey, offset=(-6, 2), noise=10, lopsided=True
        ),
    },
    promise=Interval(width=1.14, narrowest=0.927, widest=1.06),
    studies=240,
    seconds=50,
    right=[
        Right(
            partial(peak_interval, lambda gradient, matrix: gradient @ matrix @ gradient),
            "The peak depends on two coefficients, whose errors largely cancel.",
        )
    ],
    mistakes=[
        Mistake(
            "covariance ignored",
            partial(peak_interval, lambda gradient, matrix: gradient**2 @ np.diag(matrix)),
            "This treats the two coefficients as independent. They are far from it." + DELTA,
        ),
        Mistake(
            "one coefficient taken as known",
            partial(peak_interval, lambda gradient, matrix: gradient[1] ** 2 * matrix[1, 1]),
            "This lets one coefficient vary and holds the other still. They move together." + DELTA,
        ),
        Mistake(
            "standard error divided again",
            partial(peak_interval, lambda gradient, matrix: gradient @ matrix @ gradient / 200),
            "A standard error already allows for the size of the sample." + RESAMPLING,
        ),
    ],
    otherwise="How much would your estimate of the peak change on another sample?" + RESAMPLING,
    hints=[
        "The peak is a function of the coefficients, and no summary prints its error.",
        "The parabola a x² + b x + c peaks at -b / (2a). You know two ways to get its error.",
        "Refit on 200 resamples of the people, and keep the middle 95% of the peaks." + DELTA,
    ],
)
