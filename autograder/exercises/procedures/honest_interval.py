"""Lesson 09: an interval for a slope, from patients who share clinics."""

from functools import partial

import numpy as np
import pandas as pd

from autograder.exercises.procedures import grouped_fits as fits
from autograder.exercises.procedures.fresh_units import fresh_unit
from autograder.scheme import Array, Interval, Method, Mistake, Procedure, Right


def clinic_study(
    rng: np.random.Generator, clinic_sd: float, x_sd: float = 0.3
) -> tuple[tuple[pd.DataFrame], float]:
    """`clinic_sd` is that of the error which a clinic's patients share. Their own has SD 1.

    `x_sd` is that of `x` within a clinic, where the clinics' means have SD 1.
    """
    count = rng.integers(30, 41)
    clinic = np.repeat(np.arange(count), rng.integers(6, 15, count))
    x = rng.normal(size=count)[clinic] + rng.normal(0, x_sd, len(clinic))
    error = rng.normal(0, clinic_sd, count)[clinic] + rng.normal(size=len(clinic))
    (intercept, slope), x_unit, y_unit = rng.uniform(-3, 3, 2), fresh_unit(rng), fresh_unit(rng)
    columns = {"x": x_unit * x, "y": y_unit * (intercept + slope * x + error), "clinic": clinic}
    return (pd.DataFrame(columns),), slope * y_unit / x_unit


def slope_interval(method: Method, study: pd.DataFrame, **options: bool) -> Array:
    return method(*(study[name].to_numpy() for name in ("clinic", "y", "x")), **options)


HONEST_INTERVAL = Procedure(
    id="honest_interval",
    points=4,
    study={
        "clinics that differ little": partial(clinic_study, clinic_sd=0.3),
        "an x that varies mostly within clinics": partial(clinic_study, clinic_sd=2, x_sd=2.2),
        "clinics that differ greatly": partial(clinic_study, clinic_sd=2.5),
    },
    promise=Interval(width=1.25, narrowest=0.925, widest=1.03),
    studies=180,
    seconds=120,
    right=[
        Right(
            [partial(slope_interval, fits.clustered, use_t=use_t) for use_t in (True, False)],
            "Clustering counts clinics, not patients. With under 40 of them it runs a little "
            "below 95%.",
        ),
        Right(
            partial(slope_interval, fits.jackknife),
            "Leaving out whole clinics shows how much the slope owes to each.",
        ),
        Right(
            partial(slope_interval, fits.between),
            "One row for each clinic makes the rows independent, at a small cost in width.",
        ),
        Right(
            partial(slope_interval, fits.within),
            "A level for each clinic removes its effect, and leaves the comparisons within it.",
        ),
        Right(
            partial(slope_interval, fits.random_effects),
            "A random effect for each clinic models what its patients share.",
        ),
        Right(
            partial(slope_interval, fits.random_effects, count_groups=True),
            "A random effect models what a clinic's patients share, and your t counts clinics.",
        ),
    ],
    mistakes=[
        Mistake(
            "patients taken as independent",
            partial(slope_interval, fits.classical),
            "This is the classical interval, which counts every patient as a fresh look at the "
            "slope. What do the patients of one clinic share?",
        ),
        Mistake(
            "robust to unequal variance only",
            [partial(slope_interval, fits.hc3, use_t=use_t) for use_t in (True, False)],
            "HC3 allows each row its own variance, but still takes the rows to be independent.",
        ),
    ],
    hints=[
        "How many independent looks at the slope does a study hold?",
        'Any method that treats the clinic as the unit will do. See `cov_type="cluster"`.',
        "Fit the line with errors clustered by clinic, and return the `x` row of `conf_int()`.",
    ],
    otherwise="The right width depends on how much a clinic's patients share, in x and in "
    "their errors, and only each study's own data can tell that.",
)
