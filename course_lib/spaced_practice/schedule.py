"""Choosing the problems of a round.

Gaps that widen do no better than even ones (Latimier, Peyre and Ramus, 2021, Educational
Psychology Review 33), so the schedule is simple: daily until mastered, and then weekly.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from random import Random

from course_lib.spaced_practice.mastery import Objective, Try, Urgency, objectives_of
from course_lib.spaced_practice.pools import BankProblem, LessonBank

ROUND_SIZE = 6  # about ten minutes


@dataclass(frozen=True)
class Task:
    """One variant to ask."""

    bank: LessonBank
    problem: BankProblem
    variant: int


def plan_round(
    banks: Sequence[LessonBank], tries: Sequence[Try], today: date, rng: Random
) -> list[Task]:
    """Choose different problems: the most urgent objectives first, and from different lessons."""
    objectives = objectives_of(banks, tries)
    rng.shuffle(objectives)
    last_tried = {tried.problem: at for at, tried in enumerate(tries)}
    tasks: list[Task] = []

    def unasked(objective: Objective) -> list[BankProblem]:
        return [it for it in objective.problems if it not in (task.problem for task in tasks)]

    def rank(objective: Objective) -> tuple[int, ...]:
        asked = len(objective.problems) - len(unasked(objective))
        lessons = Counter(task.bank.lesson for task in tasks)
        latest = max(last_tried.get(problem.id, -1) for problem in objective.problems)
        urgency = objective.urgency(today)
        # Among new objectives any order will do. Among the others, the longest wait goes first.
        order = (lessons[objective.bank.lesson], latest)
        return (asked, urgency, *(order if urgency is Urgency.NEW else order[::-1]))

    while len(tasks) < ROUND_SIZE and (waiting := list(filter(unasked, objectives))):
        objective = min(waiting, key=rank)
        problems = rng.sample(unasked(objective), len(unasked(objective)))
        missed = [it.problem for it in objective.tries[-1:] if not it.is_right]
        problem = min(problems, key=lambda it: (it.id not in missed, last_tried.get(it.id, -1)))
        tasks.append(Task(objective.bank, problem, _fresh_variant(problem, tries, rng)))
    return tasks


def _fresh_variant(problem: BankProblem, tries: Sequence[Try], rng: Random) -> int:
    """One that has not been seen or, once all have, the one seen longest ago."""
    seen = {it.variant: at for at, it in enumerate(tries) if it.problem == problem.id}
    return min(rng.sample(range(problem.size), problem.size), key=lambda it: seen.get(it, -1))
