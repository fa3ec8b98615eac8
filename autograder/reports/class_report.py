"""The class report: one page, with no script and nothing to fetch."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from jinja2 import Environment, StrictUndefined
from markupsafe import Markup

from autograder.spreadsheet import number
from autograder.values import Mark, Result
from course_lib.checks.cards import with_code

MAX_BARS = 12
MISTAKES_TO_RETEACH = 3


@dataclass(frozen=True)
class Distribution:
    out_of: float
    is_partial: bool  # written answers are left out, since not all are marked
    quartiles: list[float]
    mean: float
    bars: list[tuple[float, int]]  # the lowest score in each, and its number of students


@dataclass(frozen=True)
class CommonMistake:
    exercise: str
    name: str
    message: str
    students: int


@dataclass(frozen=True)
class ExerciseSummary:
    title: str
    points: float
    written: bool
    scores: list[float]
    awaiting: int
    not_started: int
    other_errors: int
    mistakes: list[CommonMistake]

    @property
    def passed(self) -> int:
        return sum(score >= self.points for score in self.scores)


@dataclass(frozen=True)
class NotebookSummary:
    name: str
    statuses: Counter[str]
    distribution: Distribution | None
    exercises: list[ExerciseSummary]
    reteach: list[CommonMistake]
    attention: dict[str, list[tuple[Result, str]]]


def report_page(notebooks: Sequence[NotebookSummary]) -> str:
    environment = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True)
    environment.filters["points"] = lambda value: number(round(value, 1))
    environment.filters["with_code"] = lambda text: Markup(with_code(text))
    template = Path(__file__).with_name("report.html.jinja").read_text(encoding="utf-8")
    return environment.from_string(template).render(notebooks=notebooks)


def summarize(name: str, results: Sequence[Result], titles: Mapping[str, str]) -> NotebookSummary:
    """`titles` gives each exercise's heading, by its id."""
    graded = [result for result in results if result.score is not None]
    marks: dict[str, list[Mark]] = {}
    for result in graded:
        for mark in result.marks:
            marks.setdefault(mark.exercise, []).append(mark)
    exercises = [_exercise(titles.get(exercise, exercise), own) for exercise, own in marks.items()]
    mistakes = [mistake for exercise in exercises for mistake in exercise.mistakes]
    reteach = sorted(mistakes, key=lambda mistake: -mistake.students)[:MISTAKES_TO_RETEACH]
    statuses = Counter[str](result.status for result in results)
    distribution = _distribution(graded) if graded else None
    return NotebookSummary(name, statuses, distribution, exercises, reteach, _attention(results))


def _distribution(graded: list[Result]) -> Distribution:
    # Totals with and without a written mark are not on one scale.
    awaited = {exercise for result in graded for exercise in result.awaiting_marks}
    counted = [[mark for mark in r.marks if mark.exercise not in awaited] for r in graded]
    scores = [
        sum(mark.score or 0 for mark in own) + result.extra_credit
        for own, result in zip(counted, graded, strict=True)
    ]
    out_of = sum(mark.points for mark in counted[0])
    step = max(1, math.ceil(out_of / MAX_BARS))
    last = int(out_of // step)
    counts = Counter(min(last, max(0, int(round(score, 6) // step))) for score in scores)
    bars = [(float(bar * step), counts[bar]) for bar in range(last + 1)]
    quartiles = np.quantile(scores, [0.25, 0.5, 0.75]).tolist()
    return Distribution(out_of, bool(awaited), quartiles, float(np.mean(scores)), bars)


def _exercise(title: str, marks: list[Mark]) -> ExerciseSummary:
    messages = {mark.mistake: mark.message for mark in marks}
    named = Counter(mark.mistake for mark in marks if mark.mistake)
    short = [mark for mark in marks if mark.score is not None and mark.score < mark.points]
    return ExerciseSummary(
        title=title,
        points=marks[0].points,
        written=marks[0].written,
        scores=[mark.score for mark in marks if mark.score is not None],
        awaiting=sum(mark.score is None for mark in marks),
        not_started=sum(mark.status == "not started" for mark in short),
        other_errors=sum(mark.status == "not yet" and not mark.mistake for mark in short),
        mistakes=[CommonMistake(title, name, messages[name], n) for name, n in named.most_common()],
    )


def _attention(results: Sequence[Result]) -> dict[str, list[tuple[Result, str]]]:
    """Those whom a TA should look at or write to, by what there is to do."""
    held, unusual, struggling, missing, unmarked = [], [], [], [], []
    for result in results:
        if result.status == "held":
            held.append((result, " ".join(result.notes)))
        elif result.status == "missing":
            missing.append((result, ""))
        if review := [mark.exercise for mark in result.marks if mark.review]:
            unusual.append((result, ", ".join(review)))
        possible = sum(mark.points for mark in result.marks if mark.score is not None)
        if result.score is not None and result.score < possible / 2:
            so_far = " so far" if result.awaiting_marks else ""
            struggling.append((result, f"{number(result.score)} of {number(possible)}{so_far}"))
        if result.awaiting_marks:
            unmarked.append((result, ""))
    groups = {
        "Held: no score until you act": held,
        "An answer to check by hand": unusual,
        "Under half of the points": sorted(struggling, key=lambda item: item[0].score or 0),
        "Handed in nothing": missing,
        "Awaiting a mark from you": unmarked,
    }
    return {heading: students for heading, students in groups.items() if students}
