"""What a student's tries show that they have mastered."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from enum import IntEnum, auto
from itertools import takewhile

from course_lib.checks import progress_log
from course_lib.spaced_practice.pools import BankProblem, LessonBank

DAYS_TO_MASTER = 3
REVIEW_DAYS = 7  # a mastered objective is asked again after so many


@dataclass(frozen=True)
class Try:
    """The one answer that a student gave to a variant."""

    problem: str
    variant: int
    is_right: bool
    day: date


class Urgency(IntEnum):
    """Why an objective would be practiced today, the most pressing first."""

    MISSED = auto()
    DUE = auto()
    NEW = auto()
    RESTING = auto()  # it was right today, or is mastered and not yet due


@dataclass(frozen=True)
class Objective:
    """An objective of a lesson, with the tries at its problems, the oldest first."""

    bank: LessonBank
    text: str
    problems: list[BankProblem]
    tries: list[Try]

    @property
    def days_right(self) -> int:
        """On how many different days it has been right since the last miss."""
        return len({it.day for it in takewhile(lambda it: it.is_right, reversed(self.tries))})

    @property
    def is_mastered(self) -> bool:
        return self.days_right >= DAYS_TO_MASTER

    def urgency(self, today: date) -> Urgency:
        if not self.tries:
            return Urgency.NEW
        if not self.tries[-1].is_right:
            return Urgency.MISSED
        rest = REVIEW_DAYS if self.is_mastered else 1
        return Urgency.DUE if (today - self.tries[-1].day).days >= rest else Urgency.RESTING


def objectives_of(banks: Iterable[LessonBank], tries: Sequence[Try]) -> list[Objective]:
    """Each objective that has problems. Those that serve none count as one more."""
    found = []
    for bank in banks:
        groups = [
            (text, [problem for problem in bank.problems if number in problem.objectives])
            for number, text in enumerate(bank.objectives, 1)
        ]
        others = [problem for problem in bank.problems if not problem.objectives]
        groups.append(("other problems" if bank.objectives else "its problems", others))
        for text, problems in groups:
            ids = {problem.id for problem in problems}
            if problems:
                own = [it for it in tries if it.problem in ids]
                found.append(Objective(bank, text, problems, own))
    return found


def save_try(tried: Try) -> None:
    progress_log.append_row(vars(tried) | {"day": tried.day.isoformat()})


def saved_tries() -> list[Try]:
    tries = []
    for row in progress_log.read_rows():
        match row:
            case {"problem": str(id), "variant": int(number), "is_right": bool(is_right)}:
                with suppress(ValueError):
                    tries.append(Try(id, number, is_right, date.fromisoformat(str(row.get("day")))))
    return tries
