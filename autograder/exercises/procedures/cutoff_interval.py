"""Lesson 04: an interval for a quartile, from a sample of whole classes."""

from functools import cache, partial

import numpy as np
from scipy import special

from autograder.exercises.procedures.fresh_units import fresh_unit
from autograder.exercises.procedures.grouped_fits import MANY, around
from autograder.scheme import Array, Interval, Mistake, Procedure, Right

RESAMPLES = 1000  # for listed methods, so that their own noise hardly blurs the comparison


def tested_classes(
    rng: np.random.Generator, shared: float, skew: float = 0, gifted: float = 0
) -> tuple[tuple[Array], float]:
    """`shared` is the part of ability's variance that lies between classes.

    A share `gifted` of the pupils, in any class, score far above all the others.
    """
    classes, pupils = rng.normal(size=(40, 1)), rng.normal(size=(40, 16))
    middle_score, unit = rng.uniform(5, 15), 10 * fresh_unit(rng)

    def score(ability: Array) -> Array:
        return unit * (middle_score + (np.sign(skew) * np.exp(skew * ability) if skew else ability))

    scores = score(np.sqrt(shared) * classes + np.sqrt(1 - shared) * pupils)
    scores += 12 * unit * (rng.random(scores.shape) < gifted)
    return (scores,), float(score(special.ndtri(0.25 / (1 - gifted))))


def resampled_cutoffs(units: Array) -> Array:
    """The lower quartile of many resamples of the rows of `units`."""
    order = units.argsort(axis=None)[: 5 * units.size // 8]  # no resample's quartile lies higher
    drawn = _times_drawn(len(units))[order * len(units) // units.size]
    position = np.sum(drawn.cumsum(axis=0, dtype=np.int16) <= (units.size - 1) // 4, axis=0)
    return units.ravel()[order][position.clip(max=len(order) - 1)]


@cache
def _times_drawn(count: int) -> Array:
    """How often each of so many rows is in each resample."""
    times = np.random.default_rng(1).multinomial(count, [1 / count] * count, RESAMPLES)
    return np.ascontiguousarray(times.T, np.int16)


def middle(estimates: Array) -> Array:
    return np.quantile(estimates, [0.025, 0.975])


def interval_for_mean(values: Array) -> Array:
    return around(values.mean(), values.std(ddof=1) / np.sqrt(len(values)), len(values) - 1)


def from_percentiles(scores: Array) -> Array:
    return middle(resampled_cutoffs(scores))


def from_reflected_percentiles(scores: Array) -> Array:
    return 2 * np.quantile(scores, 0.25) - from_percentiles(scores)[::-1]


def from_standard_error(scores: Array) -> Array:
    return around(np.quantile(scores, 0.25), resampled_cutoffs(scores).std(), MANY)


def from_shares_below(scores: Array) -> Array:
    """Woodruff's interval: one for the share below the cutoff, turned back into scores."""
    shares = (scores < np.quantile(scores, 0.25)).mean(axis=1)
    return np.quantile(scores, interval_for_mean(shares))


CUTOFF_INTERVAL = Procedure(
    id="cutoff_interval",
    points=5,
    study={
        "similar classes and a tail of low scores": partial(
            tested_classes, shared=0.13, skew=-0.27
        ),
        "a tail of high scores": partial(tested_classes, shared=0.5, skew=0.57, gifted=0.04),
        "classes that differ greatly": partial(tested_classes, shared=0.85),
    },
    studies=180,
    seconds=60,
    promise=Interval(coverage=0.8, width=1.25, narrowest=0.95, widest=1.07),
    right=[
        Right(
            from_shares_below,
            "Each class gives one share below the cutoff, and classes are independent.",
        ),
        Right(
            from_percentiles, "Another study would have picked other classes, as your resamples do."
        ),
        Right(
            from_reflected_percentiles,
            "Resampled classes show how far an estimate strays, and to which side.",
        ),
        Right(
            from_standard_error, "The spread over resampled classes is the cutoff's standard error."
        ),
    ],
    mistakes=[
        Mistake(
            "pupils resampled one by one",
            lambda scores: middle(resampled_cutoffs(scores.ravel())),
            "This treats the pupils as 640 separate draws. What did the state pick at random?",
        ),
        Mistake(
            "divided by the root of B",
            lambda scores: interval_for_mean(resampled_cutoffs(scores)),
            "This treats the resampled cutoffs as new observations, and finds an interval for "
            "their mean. Their own spread is the uncertainty.",
        ),
        Mistake(
            "each class's own cutoff",
            lambda scores: interval_for_mean(np.quantile(scores, 0.25, axis=1)),
            "This is for the average of the classes' own cutoffs. The state's weakest quarter "
            "is not the weakest quarter of each class: some classes hold more of it.",
        ),
        Mistake(
            "range of the classes' cutoffs",
            lambda scores: middle(np.quantile(scores, 0.25, axis=1)),
            "This shows how single classes differ. An estimate from all 40 varies far less.",
        ),
    ],
    otherwise="An interval must follow how much the pooled cutoff would vary if the state picked "
    "its classes again.",
    hints=[
        "If the state ran the study again, what would be different?",
        "`scores[rows]` picks whole rows by position. `np.quantile` pools a 2-D array's values.",
        "Draw 40 row positions with replacement, and find the cutoff of all those pupils. Repeat, "
        "and keep the middle 95% of the cutoffs.",
    ],
)
