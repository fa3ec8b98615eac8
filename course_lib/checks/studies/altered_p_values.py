"""Finding p-values that a sound test gave, and that were then rescaled, picked or replaced.

Counting false alarms cannot tell a 5% test from a 7% one. Setting the p-values beside a sound
test's, study by study, can. Each function takes an answer's p-values and a row for each sound test.
"""

from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from course_lib.checks.studies.promise import (
    NO_EVIDENCE,
    Array,
    Measure,
    mean_and_se,
    share_se,
)

MIN_COMPARED = 8
SMALLEST_COMPARED = 0.01  # below this, resampling and approximations differ harmlessly
EXACT = 1e-3  # the scatter of log p-values that is only rounding
# The multiples of a sound p-value that pass. One that errs on the safe side is still valid.
LEAST_MULTIPLE, MOST_MULTIPLE = 0.98, 1.15
TWO_TRIES = 1.9  # the least multiple that pays for taking the smaller of two p-values
MAX_AT_FLOOR = 0.3  # with 50 resamples, about this share of slight effects have none beyond them
ROUNDING = 6e-4  # a key holds four digits of each p-value
MIN_SAME = 0.1  # the share of studies in which an answer must match a test, to be built on it
_FAULT = "not a p-value"


def rescaled(own: Array, sound: Array, level: float) -> Measure:
    """Find a multiple or a power of a sound p-value. The card does not say which way it is off."""
    multiples = [it for other in sound if (it := _multiple_at(level, own, other))]
    if not multiples or any(LEAST_MULTIPLE <= it <= MOST_MULTIPLE for it in multiples):
        return NO_EVIDENCE
    evidence = "your p-values rose and fell exactly with a standard test's, but were not its own"
    advice = "A p-value means what it says only as its test gives it. Can you derive each step?"
    return _certain(advice, evidence)


def picked(own: Array, sound: Array, level: float) -> Measure:
    """Find the smaller of two sound p-values, with too little allowance for the second try."""
    for first, second in combinations(sound, 2):
        free = _is_free(np.minimum(first, second))
        wins = [np.sum(free & (a < 0.9 * b)) for a, b in ((first, second), (second, first))]
        multiple = _multiple_at(level, own, np.minimum(first, second))
        if min(wins) >= MIN_COMPARED and multiple and multiple < TWO_TRIES:
            evidence = "your p-value followed whichever of two standard tests gave the smaller"
            advice = "Two tests give chance two tries. Choose the test before you see the data."
            return _certain(advice, evidence)
    return NO_EVIDENCE


def lowered(own: Array, sound: Array) -> Measure:
    """Find a sound test that is bent in its favor in some studies, as by dropping outliers.

    The p-values are those of studies with no effect. An answer that often gives a test's very
    p-value is no approximation to it, so elsewhere it has no excuse for being smaller.
    """
    evidence = (
        "you gave a standard test's p-value in some studies with no effect, and mostly a smaller "
        "one in the others"
    )
    advice = "A step that depends on the data, such as dropping outliers, is part of the test."
    same = np.isclose(own, sound, rtol=ROUNDING, atol=0) & _is_free(sound)
    matched = sound[same.sum(axis=1) >= max(MIN_COMPARED, MIN_SAME * len(own))]
    if not len(matched):
        return NO_EVIDENCE
    # Related tests often coincide, and a p-value that lies between theirs is no bolder.
    logs, others = (np.log(it.clip(SMALLEST_COMPARED)) for it in (own, matched))
    gap, se = mean_and_se(logs - logs.clip(others.min(axis=0), others.max(axis=0)))
    return Measure(gap + EXACT, max(se, EXACT), _FAULT, advice, True, evidence).excused()


def replaced(own: Array, sound: Array, level: float) -> Measure:
    """Find one small number that is reported for any significant result."""
    logs = np.log(np.vstack([own, sound]).clip(SMALLEST_COMPARED))
    nearest = sound[np.abs(logs[1:] - logs[0]).mean(axis=1).argmin()]
    slight = own[(nearest > SMALLEST_COMPARED) & (nearest < level)]
    if len(slight) < MIN_COMPARED:
        return NO_EVIDENCE
    lowest = slight == own.min()
    evidence = (
        f"you gave your very smallest p-value in {lowest.sum()} of the {len(slight)} studies "
        "whose evidence was only just significant"
    )
    advice = "A p-value must tell slight evidence from overwhelming evidence."
    margin, se = MAX_AT_FLOOR - lowest.mean(), share_se(MAX_AT_FLOOR, len(slight))
    return Measure(margin, se, _FAULT, advice, True, evidence).excused()


def _certain(advice: str, evidence: str) -> Measure:
    return Measure(-1.0, 1e-3, _FAULT, advice, True, evidence)


def _is_free(p: Array) -> NDArray[np.bool_]:
    """Whether each p-value is away from the bounds at which it may have been cut off."""
    return np.asarray((p > SMALLEST_COMPARED) & (p < 1))


def _multiple_at(level: float, own: Array, other: Array) -> float | None:
    """If `own` is a constant times a power of `other`, their ratio where `other` is `level`."""
    free = _is_free(own) & _is_free(other)
    if len(np.unique(other[free])) < MIN_COMPARED:
        return None
    x, y = np.log(other[free] / level), np.log(own[free] / level)
    slope, intercept = np.polyfit(x, y, 1)
    is_exact = slope > 0.1 and np.std(y - slope * x) < EXACT
    return float(np.exp(intercept)) if is_exact else None
