"""Unusual calls that a prompt allows, which are put to a function that is otherwise right."""

import statistics
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from course_lib.checks.attempts import explain
from course_lib.checks.library_calls import uses_module
from course_lib.checks.matching import Pair, agree
from course_lib.checks.results import MAX_CHARACTERS

EDGE_CASE_SHARE = 0.5
# Unusual data costs a sound method more digits than ordinary data does.
MIN_TOLERANCE = 1e-5
NOISE = 1e-12  # what `1 - cdf` loses, or a sum that should cancel
_TRUNCATING = {"mean", "variance", "pvariance", "stdev", "pstdev"}


@dataclass(frozen=True)
class EdgeCase:
    """One such call, and each right method's result on it."""

    words: str  # they follow "with", as in "`y` in very small units"
    advice: str
    call: Any  # encoded arguments
    accepted: list[Any]
    has_integers: bool = False
    noise: float = NOISE
    may_raise: bool = False

    def excuses(self, result: Any) -> bool:
        return self.may_raise and isinstance(result, dict) and "raised" in result

    def fault(self, result: Any) -> str:
        """What to tell a student whose function gave this wrong result."""
        words = f"Your function is right on ordinary data, but not with {self.words}."
        match result:
            case {"raised": str(error)}:
                return f"{words} {error[: 3 * MAX_CHARACTERS]}"
        return f"{words} {self.advice}".strip()


def result_or_error(answer: Any, result: Callable[[], Any]) -> Any:
    try:
        return result()
    except Exception as error:
        return {"raised": explain(error, answer)}


def agree_at_any_scale(pairs: list[Pair], tolerance: float, noise: float) -> bool:
    """Compare as `agree` does, but without taking a result that is small throughout for 0."""
    largest = max((abs(number) for number, _ in pairs if isinstance(number, float)), default=0)
    unit = min(largest, 1) or 1

    def in_units(value: Any) -> Any:
        return value / unit if isinstance(value, float) else value

    tolerance = max(tolerance, MIN_TOLERANCE)
    return all(agree(in_units(a), in_units(b), tolerance, noise / unit) for a, b in pairs)


def truncates_by_statistics(answer: Any, uses: list[str]) -> bool:
    """Python's `statistics` truncates the mean of NumPy integers, through no fault of its user."""
    return not _TRUNCATING.isdisjoint(uses) and uses_module(answer, statistics)
