"""Whether a student's wrong answers are right for someone else, by more than chance.

In a large class almost any wrong answer fits somebody. So a fit counts only if a class of this
size would seldom give one as close.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

import numpy as np
from numpy.typing import NDArray

from course_lib.checks.dealing import DealtKey
from course_lib.checks.verdicts import VariantFinding

# How many such fits chance may be expected to give, over all of one student's classmates.
ONE_NUMBER, SEVERAL_ANSWERS = 0.1, 0.005
_NEIGHBORS = 0.2  # the share of right answers by which their density near a number is estimated


class RightAnswers:
    """Those of one pool. The build's pool adds to what is known of how they are spread."""

    def __init__(self, key: DealtKey, built: DealtKey) -> None:
        pools = [key] if key.deal == built.deal else [key, built]
        rights = [one.right_finding(place) for one in pools for place in range(len(one.pool))]
        self._labels = np.array([right.label for right in rights])
        self._numbers = np.array([right.number for right in rights], float)
        self._margins = np.array([right.within for right in rights], float)

    def chances(self, given: VariantFinding, places: NDArray[Any]) -> NDArray[Any]:
        """For each place, the chance of a fit this close by accident. NaN where it does not fit."""
        is_alike = self._labels == given.label
        chances = np.where(is_alike[places], is_alike.mean(), np.nan)
        if given.number is None:
            return chances
        gaps = np.abs(self._numbers - given.number)
        chances[~(gaps[places] <= self._margins[places] * (1 + 1e-9))] = np.nan
        nearest = np.sort(gaps[is_alike])
        for at in np.flatnonzero(~np.isnan(chances)):
            reach = max(gaps[places[at]], min(_rounding(given.number), self._margins[places[at]]))
            chances[at] *= _share_within(nearest, reach)
        return chances


@dataclass(frozen=True)
class Resemblance:
    classmate: int  # their position among those compared
    exercises: list[str]


def resemblance(
    wrong: Mapping[str, VariantFinding],
    rights: Mapping[str, RightAnswers],
    places: Mapping[str, Sequence[int]],
) -> Resemblance | None:
    """The classmate whose variants these answers fit too well. `places` has each one's variant."""
    names = list(wrong)
    if not names or not (count := len(places[names[0]])):
        return None
    chances = np.array([rights[it].chances(wrong[it], np.array(places[it])) for it in names])
    fits = ~np.isnan(chances)
    sizes = fits.sum(axis=0)
    ways = np.array([math.comb(len(names), size) for size in range(len(names) + 1)])
    together = np.where(sizes > 1, ways[sizes] * np.nanprod(chances, axis=0), np.inf)
    is_number = np.array([[wrong[name].number is not None] for name in names])
    alone = np.where(fits & is_number, chances, np.inf).min(axis=0)
    for chance, limit in (together, SEVERAL_ANSWERS), (alone, ONE_NUMBER):
        if count * chance[best := int(chance.argmin())] < limit:
            return Resemblance(best, [names[at] for at in np.flatnonzero(fits[:, best])])
    return None


def _rounding(number: float) -> float:
    """Half a unit in the last place that was typed."""
    return 0.5 * 10.0 ** min(0, int(Decimal(repr(number)).normalize().as_tuple().exponent))


def _share_within(gaps: NDArray[Any], reach: float) -> float:
    """Estimate the share of right answers within `reach`, from their sorted distances."""
    rank = min(len(gaps), max(4, round(_NEIGHBORS * len(gaps))))
    smooth = rank / len(gaps) * reach / gaps[rank - 1] if gaps[rank - 1] else 1.0
    counted = (np.searchsorted(gaps, reach, side="right") - 1) / len(gaps)  # but for the one found
    return float(min(1.0, max(smooth, counted)))
