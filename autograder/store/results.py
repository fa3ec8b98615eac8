"""A student's result: the verdicts on their attempt, with what TAs have done by hand."""

from collections import defaultdict
from dataclasses import replace
from datetime import datetime
from typing import TYPE_CHECKING

from autograder.coursework import Mark, Result
from autograder.spreadsheet import number
from autograder.store.attempts import HandIn
from autograder.store.facts import Grading, Scheme

if TYPE_CHECKING:
    from autograder.store.notebook_record import NotebookRecord

UNFINISHED = "Grading did not finish. Run `workbook grade` again."
UNDECIDED = (
    "An emailed file was graded, and the LMS has another attempt, {}, which may be later. "
    "Grade the one that should count by itself, with --replace."
)


def result_of(record: "NotebookRecord", student: str) -> Result:
    """Of the latest attempt, with those of the earlier ones that could count in its place."""
    attempts = record.attempts(student)
    assert attempts
    *earlier, latest = (_result(record, student, one) for one in attempts.candidates)
    if attempts.is_undecided:
        notes = (UNDECIDED.format(attempts.latest.file), *attempts.latest.notes)
        return replace(latest, status="held", marks=(), notes=notes)
    if attempts.set_aside:
        note = f"An earlier attempt counts. {attempts.set_aside.fault}"
        latest = replace(latest, notes=(*latest.notes, note), set_aside=note)
    runnable = (r for r in earlier if not _held_because(record, student, r.original))
    return replace(latest, earlier_attempts=tuple(runnable)) if earlier else latest


def _held_because(record: "NotebookRecord", student: str, original: str) -> str:
    grading = record.grading_of(student, original)
    return grading.held_because if grading else ""


def _result(record: "NotebookRecord", student: str, hand_in: HandIn) -> Result:
    max_score = sum(part.points for part in record.parts if not part.optional)
    result = Result(
        record.student(student),
        record.name,
        "held",
        max_score,
        submitted_at=datetime.fromisoformat(hand_in.submitted_at) if hand_in.submitted_at else None,
        marked_late=hand_in.marked_late,
        attempt=hand_in.id,
        original=hand_in.original,
    )
    grading, notes = record.grading_of(student, hand_in.original), list(hand_in.notes)
    why = hand_in.refused_because or _held_because(record, student, hand_in.original)
    if why or grading is None or grading.version != record.last(Scheme).version:
        return replace(result, notes=(why or UNFINISHED, *notes))

    by_hand = record.hand_marks(student, hand_in.original).values()
    editions = record.asked.of_attempt(student, hand_in.original)
    marks = _as_asked(editions, [one.mark for one in by_hand])
    asked = sum(mark.points for mark in marks if not mark.optional)
    scale = max_score / asked if asked and asked != max_score else 1.0
    if scale != 1:
        notes.append(
            f"This copy is of another release than the class's, so its {number(asked)} points "
            f"are scaled to {number(max_score)}."
        )
    notes += grading.repairs + grading.incidents
    for mark in marks:
        if mark.earlier is not None:
            notes.append(f"{mark.exercise}: changed since it was given {number(mark.earlier)}.")
    doubted = [mark.exercise for mark in marks if mark.review and mark.exercise in grading.doubts]
    notes += _doubt_notes(record, grading, [it for it in doubted if it not in grading.same_case])
    return replace(
        result,
        status="repaired" if grading.repairs else "graded",
        marks=tuple(marks),
        notes=tuple(notes),
        staff_notes=_doubt_notes(
            record, grading, [it for it in doubted if it in grading.same_case]
        ),
        extra_credit=sum(one.state.extra for one in by_hand),
        scale=scale,
    )


def _doubt_notes(
    record: "NotebookRecord", grading: Grading, exercises: list[str]
) -> tuple[str, ...]:
    """One note for each reason, since a wrong id puts all of an exam in doubt."""
    by_reason = defaultdict(list)
    for exercise in exercises:
        others = [
            record.attempts(who) and record.student(who).name or who
            for who in grading.same_case.get(exercise, [])
        ]
        named = f" See {'; '.join(others)}." if others else ""
        by_reason[grading.doubts[exercise] + named].append(exercise)
    return tuple(f"{', '.join(names)}: {reason}" for reason, names in by_reason.items())


def _as_asked(editions: list[dict[str, bool]], marks: list[Mark]) -> list[Mark]:
    """The marks of the edition on which the student is scored.

    Of two, it is the one on which they can still do best. So a score that is final under one
    could not have been beaten under the other.
    """

    def under(asked: dict[str, bool]) -> list[Mark]:
        kept = (mark for mark in marks if mark.exercise in asked)
        return [m if asked[m.exercise] else replace(m, optional=True) for m in kept]

    def best_share(own: list[Mark]) -> float:
        counted = [mark for mark in own if not mark.optional]
        return round(sum(m.at_best for m in counted) / (sum(m.points for m in counted) or 1), 9)

    return max(map(under, editions), key=best_share)
