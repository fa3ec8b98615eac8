"""The cases that a student has checked, as the memos of their cards record them."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

_SITTING = re.compile(r"(\d{1,9}):(\d{1,9}\.\d{1,9})?:(\w*)")


@dataclass(frozen=True)
class Sitting:
    """One check of a case."""

    place: int  # of its data set in the pool
    score: float | None  # None if it was not judged, and so its truth was not shown
    report: str = ""  # a digest of the report without its id


def memo_of(shown: dict[int, float], latest: Sitting) -> str:
    """Write down the whole history, so that any one saved card tells the grader all of it."""
    sittings = [*(Sitting(place, score) for place, score in shown.items()), latest]
    return "/".join(
        f"{it.place}:{'' if it.score is None else repr(float(it.score))}:{it.report}"
        for it in sittings
    )


def sittings_in(memos: Iterable[str]) -> list[Sitting]:
    """Read memos, the oldest first. They may come from anyone's file."""
    found = filter(None, map(_SITTING.fullmatch, "/".join(memos).split("/")))
    return [Sitting(int(it[1]), float(it[2]) if it[2] else None, it[3]) for it in found]


def shown_cases(sittings: Iterable[Sitting], remembered: int) -> dict[int, float]:
    """The score of the first report on each case whose truth was shown, the oldest first.

    Only the latest so many are kept, so that nobody runs out of cases.
    """
    shown: dict[int, float] = {}
    for sitting in sittings:
        if sitting.score is not None:
            shown.setdefault(sitting.place, sitting.score)
        if len(shown) > remembered:
            del shown[next(iter(shown))]
    return shown
