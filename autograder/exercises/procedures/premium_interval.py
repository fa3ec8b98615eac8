"""Homework 17: an interval for a percent, from men who share towns."""

from collections.abc import Sequence
from functools import partial

import numpy as np
import pandas as pd

from autograder.exercises.procedures import grouped_fits as fits
from autograder.exercises.procedures.fresh_units import fresh_unit
from autograder.scheme import Array, Interval, Method, Mistake, Procedure, Right


def town_survey(
    rng: np.random.Generator,
    town_sd: float,
    own_sd: float,
    raise_per_year: float,
    schooling_sds: tuple[float, float] = (2, 0.8),
) -> tuple[tuple[pd.DataFrame], float]:
    """The SDs are those of log pay: the part that a town's men share, and each man's own.

    `schooling_sds` are the same two for years of schooling.
    """
    count = rng.integers(38, 45)
    town = np.repeat(np.arange(count), rng.integers(10, 16, count))
    n = len(town)
    between, within = schooling_sds
    education = 13 + rng.normal(0, between, count)[town] + rng.normal(0, within, n)
    education = education.round().clip(6, 20)
    age = (34 + rng.normal(0, 3, count)[town] + rng.normal(0, 2.5, n)).round()
    experience = (age - education - 6).clip(0)
    slope, noise = rng.uniform(0.02, 0.22), fresh_unit(rng, 0.2)
    error = noise * (rng.normal(0, town_sd, count)[town] + rng.normal(0, own_sd, n))
    log_wage = slope * education + raise_per_year * experience + error
    wage = np.exp(log_wage) * 20 * fresh_unit(rng)
    columns = {"wage": wage, "education": education, "experience": experience, "town": town}
    return (pd.DataFrame(columns),), 100 * np.expm1(4 * slope)


def as_percent(slopes: Array) -> Array:
    return 100 * np.expm1(4 * slopes)


def premium(
    survey: pd.DataFrame,
    method: Method = fits.clustered,
    adjusted: Sequence[str] = ("experience",),
    convert: Method = as_percent,
) -> Array:
    town, wage, *others = (survey[it].to_numpy() for it in ("town", "wage", "education", *adjusted))
    return convert(method(town, np.log(wage), *others))


def clustered_with(**options: Method | Sequence[str]) -> list[Method]:
    """The clustered interval with a t and with a normal quantile, as statsmodels can give it."""
    methods = [partial(fits.clustered, use_t=use_t) for use_t in (True, False)]
    return [partial(premium, method=method, **options) for method in methods]  # type: ignore[arg-type]


PREMIUM_INTERVAL = Procedure(
    id="premium_interval",
    points=5,
    study={
        "towns that differ little": partial(
            town_survey, town_sd=0.09, own_sd=0.22, raise_per_year=0.02
        ),
        "schooling that varies mostly within towns": partial(
            town_survey, town_sd=0.25, own_sd=0.15, raise_per_year=0.08, schooling_sds=(1, 2.2)
        ),
        "towns that differ greatly": partial(
            town_survey, town_sd=0.3, own_sd=0.07, raise_per_year=0.05, schooling_sds=(2, 0.4)
        ),
    },
    promise=Interval(width=1.25, narrowest=0.92, widest=1.05),
    studies=165,
    seconds=150,
    right=[
        Right(
            clustered_with(),
            "The survey drew towns, so its precision rests on the number of towns.",
        ),
        Right(
            partial(premium, method=fits.jackknife),
            "Leaving out whole towns shows how much the slope owes to each.",
        ),
        Right(
            partial(premium, method=fits.between),
            "One row for each town makes the rows independent.",
        ),
        Right(
            partial(premium, method=fits.within),
            "Comparing men within a town removes all that they share.",
        ),
        Right(
            partial(premium, method=fits.random_effects),
            "A random effect for each town models what its men share.",
        ),
        Right(
            partial(premium, method=partial(fits.random_effects, count_groups=True)),
            "A random effect models what a town's men share, and your t counts towns.",
        ),
    ],
    mistakes=[
        Mistake(
            "men taken as independent",
            [partial(premium, method=fits.classical), partial(premium, method=fits.hc3)],
            "This counts every man as a fresh draw. What did the survey draw at random?",
        ),
        Mistake(
            "log points read as percent",
            clustered_with(convert=lambda slopes: 400 * slopes),
            "This is a sound interval for the difference in logs, times 100. Undo the log.",
            share=0.5,
        ),
        Mistake(
            "fraction, not percent",
            clustered_with(convert=lambda slopes: np.expm1(4 * slopes)),
            "This is a sound interval for the difference as a fraction. Give it in percent.",
            share=0.5,
        ),
        Mistake(
            "experience not held fixed",
            partial(premium, adjusted=()),
            "Men with more schooling started work later. Which men are to be compared?",
        ),
    ],
    hints=[
        "Settle the scale of the response, what is held fixed, and what is independent.",
        "What did the survey draw at random? Lesson 09 has a section on that.",
        "Find the interval for a slope first. Then convert both of its ends, as in Exercise 5.",
    ],
    otherwise="The interval is for a percent, over four years, and must reflect how the survey "
    "was drawn.",
)
