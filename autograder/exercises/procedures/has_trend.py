"""Lesson 03: a trend in a series whose months resemble each other."""

from functools import partial

import numpy as np
from scipy.special import ndtr

from autograder.exercises.fault_signs import Fit, carried_over
from autograder.exercises.procedures.fresh_units import fresh_unit
from autograder.scheme import Array, Decision, HypothesisTest, Mistake, Procedure, Right

MONTHS = 240
BIC_LEVEL = 0.0192  # at which one more coefficient pays BIC's price, for this many rows
AIC_LEVEL = 0.1573


def lake(
    rng: np.random.Generator, carryover: tuple[float, float], share_real: float
) -> tuple[tuple[Array], bool]:
    """`carryover` is the range for the share of one month's excess that is left in the next."""
    carried, is_real = rng.uniform(*carryover), bool(rng.random() < share_real)
    errors = carried_over(rng.normal(size=MONTHS + 60), carried)[60:]
    # A trend is about as hard to find in each kind of lake: it is a few standard errors.
    error_of_rise = np.sqrt(12 / MONTHS) / (1 - carried)
    rise = is_real * rng.choice([-1, 1]) * rng.uniform(2.6, 4) * error_of_rise
    level = rng.uniform(30, 90) + errors + rise * np.linspace(0, 1, MONTHS)
    return (level * fresh_unit(rng, 1.5),), is_real


def two_sided(slope: float, error: float) -> float:
    return 2 * ndtr(-abs(slope / error))


def beside_last_month(level: Array) -> float:
    fit = Fit(level[1:], np.arange(MONTHS - 1), level[:-1])
    return two_sided(fit.slope, fit.classical_error())


def as_independent(level: Array) -> float:
    fit = Fit(level, np.arange(MONTHS))
    return two_sided(fit.slope, fit.classical_error())


def newey_west(level: Array, lags: int) -> float:
    fit = Fit(level, np.arange(MONTHS))
    return two_sided(fit.slope, fit.newey_west_error(lags))


def carryover_in(level: Array) -> float:
    residuals = Fit(level, np.arange(MONTHS)).residuals
    return min(0.995, residuals[1:] @ residuals[:-1] / (residuals[:-1] @ residuals[:-1]))


def after_removing_carryover(level: Array) -> float:
    """Cochrane and Orcutt's test."""
    fit = Fit(level[1:] - carryover_in(level) * level[:-1], np.arange(MONTHS - 1))
    return two_sided(fit.slope, fit.classical_error())


def with_first_month(level: Array) -> float:
    """Prais and Winsten's test, which is close to maximum likelihood."""
    carried, rows = carryover_in(level), np.column_stack([np.arange(MONTHS), level**0, level])
    rows = np.vstack([rows[0] * np.sqrt(1 - carried**2), rows[1:] - carried * rows[:-1]])
    inverse = np.linalg.inv(rows[:, :2].T @ rows[:, :2])
    slopes = inverse @ (rows[:, 2] @ rows[:, :2])
    variance = np.sum((rows[:, 2] - rows[:, :2] @ slopes) ** 2) / (MONTHS - 2)
    return two_sided(slopes[0], np.sqrt(variance * inverse[0, 0]))


HAS_TREND = Procedure(
    id="has_trend",
    points=4,
    study={
        "wet spells that pass at once": partial(lake, carryover=(0, 0.05), share_real=0.75),
        "wet spells of a month or two": partial(lake, carryover=(0.2, 0.4), share_real=0.2),
        "wet spells of a few months": partial(lake, carryover=(0.5, 0.75), share_real=0.5),
        "wet spells that last for years": partial(lake, carryover=(0.94, 0.96), share_real=0.1),
    },
    studies=900,
    seconds=120,
    promise=HypothesisTest(decision=True, false_alarms=0.23, power=0.45),
    right=[
        Right(
            [Decision(beside_last_month), Decision(beside_last_month, BIC_LEVEL)],
            "It told a lasting trend from a long wet spell.",
        ),
        Right(Decision(after_removing_carryover), "It did not take a wet spell for a trend."),
        Right(Decision(with_first_month), "It modeled how each month's excess carries over."),
    ],
    mistakes=[
        Mistake(
            "months taken as independent",
            [Decision(as_independent, level) for level in (BIC_LEVEL, 0.05, AIC_LEVEL)],
            "This counts every month as fresh evidence, so a wet spell passes for a trend. "
            "What does last month's level tell you about this month's?",
        ),
        Mistake(
            "Newey-West errors",
            [Decision(partial(newey_west, lags=lags)) for lags in (3, 4)],
            "You decide as a test with Newey-West errors does. Those are sound in a long series, "
            "but too small in this one: a few lags miss most of a lingering spell, and 240 months "
            "are too few to estimate many. Model how each month follows the last.",
        ),
        Mistake(
            "chosen by AIC",
            Decision(beside_last_month, AIC_LEVEL),
            "You decide as AIC does between the right two models. AIC aims at prediction, and "
            "keeps a useless term about one time in six.",
        ),
    ],
    otherwise="The evidence that a trend needs depends on how much each month resembles the last, "
    "and that differs between lakes. Newey-West errors, at any lag, allow too little for it here. "
    "Means over several years allow enough, but leave too few points to find the real trends.",
    hints=[
        "Compare a model that has a trend with one that has none. What else do both need?",
        "`level[1:]` holds each month's level, and `level[:-1]` the level a month before it.",
        "Regress the level on the previous one, with and without the month's number. Choose by "
        "the criterion that is made for identifying.",
    ],
)
