"""From a class's results to the report's findings on its questions and its TAs."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from autograder.coursework import Mark, Result
from autograder.reports.exercise_summaries import Wording
from autograder.reports.item_analysis import (
    MIN_STUDENTS,
    NoDiscrimination,
    OptionBeatsKey,
    QuestionResponses,
    Response,
    faulty_questions,
)
from autograder.reports.marker_gaps import MarkerComparison, MarkGiven, compare_markers

Asking = tuple[str, int | None]  # an exercise, and its revision if that is an earlier one


@dataclass(frozen=True)
class FaultyQuestion:
    wording: Wording
    students: int
    no_discrimination: NoDiscrimination | None
    beaten_by: list[tuple[OptionBeatsKey, bool]]  # each, and whether the key has that option


@dataclass(frozen=True)
class Findings:
    faulty: list[FaultyQuestion]
    most_answers: int  # to any one question
    markers: list[str]
    comparison: MarkerComparison
    students_needed: int = MIN_STUDENTS


def findings_on(graded: Sequence[Result], wordings: Mapping[Asking, Wording]) -> Findings:
    awaited = {exercise for result in graded for exercise in result.awaiting_marks}
    responses: dict[Asking, list[Response]] = {asking: [] for asking in wordings}
    left_out, given = set(), []
    for result in graded:
        scored = [mark for mark in result.counted if mark.exercise not in awaited]
        automatic = _share([mark for mark in result.counted if not mark.written])
        for mark in (mark for mark in result.marks if mark.points and mark.score is not None):
            asking = mark.exercise, mark.revision
            if mark.written and mark.marked_by:
                own = _share([mark]), automatic
                given.append(MarkGiven(mark.marked_by, result.student.id, mark.exercise, *own))
            elif not mark.written and mark.status != "not started":
                strength = _share([other for other in scored if other is not mark])
                errors = frozenset(wordings[asking].errors_of(mark))
                responses[asking].append(Response(strength, _share([mark]) >= 1, errors))
                left_out |= {(asking, option) for option in mark.missed}
    questions = {
        a: QuestionResponses(own, wordings[a].takes_several) for a, own in responses.items()
    }
    faulty = [
        FaultyQuestion(
            wordings[asking],
            len(responses[asking]),
            next((sign for sign in signs if isinstance(sign, NoDiscrimination)), None),
            [(s, (asking, s.option) in left_out) for s in signs if isinstance(s, OptionBeatsKey)],
        )
        for asking, signs in faulty_questions(questions).items()
    ]
    most = max(map(len, responses.values()), default=0)
    return Findings(faulty, most, sorted({mark.marker for mark in given}), compare_markers(given))


def _share(marks: Sequence[Mark]) -> float:
    """Of these marks' points. It is rounded, so that equal shares tie."""
    points = sum(mark.points for mark in marks)
    return round(sum(mark.score or 0 for mark in marks) / (points or 1), 9)
