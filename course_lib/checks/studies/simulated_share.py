"""The promise that a student's own simulation measures a chance, such as an interval's coverage."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from course_lib.checks.studies.promise import (
    BENEFIT_OF_DOUBT,
    Array,
    Measure,
    Method,
    Promise,
    Scores,
    drawn,
    mean_and_se,
    numbers_in,
    sized,
)

# The columns: the true chance, and the share that the simulation found.
TRUE, FOUND = range(2)
# A sound simulation must pass with any random stream, so both lines lie far beyond chance.
MAX_BIAS = 5.5  # in standard errors
MAX_SCATTER = 4.5  # the mean squared miss, as a multiple of a sound simulation's
ROUNDING = 0.005
_ALIKE = 2.2  # such a multiple, below which results are taken for a listed method's
_LEAST_SE = 0.2  # of a mean gap, in SDs of one share: a reused seed leans this much


@dataclass(frozen=True, kw_only=True)
class SimulatedShare(Promise):
    """The answer returns the share of its `repeats` samples in which something happened.

    The truth is the exact chance of that.
    """

    KIND = "simulated_share"
    repeats: int = 100

    def form_only(self) -> Self:
        return self

    def form(self, truth: Array) -> str:
        return "one number, a share from 0 to 1"

    def compared_method(self, right: Method) -> None:
        return None

    @property
    def recognized_by(self) -> tuple[int, float]:
        return 200, 1 / (1 + _ALIKE)

    def agreement(self, listed: list[Any], results: list[Any], tolerance: float) -> float:
        """Two random streams never agree, so ask whether chance explains the differences."""
        theirs, own = (numbers_in(shares).ravel() for shares in (listed, results))
        variance = np.maximum(theirs * (1 - theirs), 1 / self.repeats) / self.repeats
        gaps = np.nan_to_num((own - theirs) / np.sqrt(variance))
        # Small gaps are not chance either, if they keep to one side among the low or high shares.
        parts = 3 if theirs.var() > variance.mean() else 1  # else only noise would sort them
        for part in np.array_split(gaps[np.argsort(theirs)], parts):
            lean, se = mean_and_se(part)
            if abs(lean) > BENEFIT_OF_DOUBT * max(se, _LEAST_SE):
                return 0.0
        return float(1 / (1 + np.mean(gaps**2)))

    def misreading(self, results: list[Any]) -> str:
        is_percent = np.nanmedian(numbers_in(results)) > 1
        advice = "Your results are above 1, like percents or counts. Return a share from 0 to 1."
        return advice if is_percent else ""

    def row(self, result: Any, truth: Array) -> list[float]:
        return [float(truth), *np.clip(sized(result, 1), -1e6, 1e6)]

    def measures(self, scores: Scores) -> Iterator[Measure]:
        true, found = scores.own.T
        variance = np.mean(true * (1 - true)) / self.repeats
        bias, se = mean_and_se(found - true)
        se = max(se, np.sqrt(variance / len(scores)))
        allowed = MAX_BIAS * se + ROUNDING
        yield Measure(allowed - bias, se, "share too high", "That is too high to be chance.")
        yield Measure(allowed + bias, se, "share too low", "That is too low to be chance.")
        advice = (
            f"But from one study to the next, your shares miss by more than {self.repeats} "
            "independent samples would."
        )
        scatter = np.mean((found - true) ** 2) / variance
        yield Measure(MAX_SCATTER - scatter, np.sqrt(2 / len(scores)), "shares scatter", advice)

    def reading(self, scores: Scores) -> str:
        true, found = scores.own.mean(axis=0)
        return f"your shares averaged {found:.2f}, and the true chances {true:.2f}"

    def figure(self, scores: Scores) -> dict[str, Any]:
        labels = ["True chance", "Share you found"]
        return {"chart": "pairs", "rows": drawn(scores.own), "labels": labels}
