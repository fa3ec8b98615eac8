"""A student's result now: the ledger's verdicts, with what a TA has done by hand."""

from dataclasses import replace
from datetime import datetime

from autograder.spreadsheet import number
from autograder.store.ledger import Grading, Ledger, LedgerEntry
from autograder.store.nbgrader_gradebook import Recorded
from autograder.values import Mark, Result

UNFINISHED = "Grading did not finish. Run `workbook grade` again."
UNDECIDED = (
    "An emailed file was graded, and the LMS has another attempt, {}, which may be later. "
    "Grade the one that should count by itself, with --replace."
)
SET_ASIDE = "An earlier attempt counts."


def is_graded(ledger: Ledger, entry: LedgerEntry, recorded: dict[str, Recorded]) -> bool:
    """Whether the latest attempt was judged by today's scheme, and the gradebook says the same."""
    if entry.grading is None or entry.grading.version != ledger.version:
        return False
    automatic = {exercise: row.auto_score for exercise, row in recorded.items()}
    return automatic == {mark.exercise: mark.score for mark in entry.grading.marks}


def result_of(ledger: Ledger, entry: LedgerEntry, recorded: dict[str, Recorded]) -> Result:
    max_score = sum(part.points for part in ledger.parts if not part.optional)
    result = Result(entry.named_student, ledger.folder.name, "missing", max_score)
    hand_in, grading = entry.hand_in, entry.grading
    if hand_in is None:
        return result
    when = datetime.fromisoformat(hand_in.submitted_at) if hand_in.submitted_at else None
    result = replace(result, status="held", submitted_at=when, marked_late=hand_in.marked_late)
    notes = list(hand_in.notes)
    if entry.rival:
        return replace(result, notes=(UNDECIDED.format(entry.rival.file), *notes))
    if entry.held_because or grading is None or not is_graded(ledger, entry, recorded):
        if entry.held_because and grading and grading.original != hand_in.original:
            notes.append("An earlier attempt was graded. Its marks are kept, but do not count.")
        return replace(result, notes=(entry.held_because or UNFINISHED, *notes))

    marks = [_current(grading, mark, recorded[mark.exercise]) for mark in grading.marks]
    marks = _as_asked(ledger, entry.student.id, marks)
    asked = sum(mark.points for mark in marks if not mark.optional)
    scale = max_score / asked if asked and asked != max_score else 1.0
    if entry.set_aside:
        notes.append(f"{SET_ASIDE} {entry.set_aside.fault}")
    if scale != 1:
        notes.append(
            f"This copy is of another release than the class's, so its {number(asked)} points "
            f"are scaled to {number(max_score)}."
        )
    notes += grading.repairs + grading.incidents
    for mark in marks:
        if mark.earlier is not None:
            notes.append(f"{mark.exercise}: changed since it was given {number(mark.earlier)}.")
        if mark.review and mark.exercise in grading.doubts:
            notes.append(f"{mark.exercise}: {grading.doubts[mark.exercise]}")
    return replace(
        result,
        status="repaired" if grading.repairs else "graded",
        marks=tuple(marks),
        notes=tuple(notes),
        extra_credit=sum(row.extra_credit or 0 for row in recorded.values()),
        scale=scale,
    )


def _current(grading: Grading, mark: Mark, row: Recorded) -> Mark:
    if row.manual_score is None:
        review = grading.is_doubted(mark) and row.needs_a_look
        return replace(mark, score=row.auto_score, review=review, comment=row.comment)
    if row.is_outdated(grading.outdated.get(mark.exercise)):  # the comment, too, is of other work
        return replace(mark, score=None, review=False, earlier=row.manual_score)
    return replace(mark, score=row.manual_score, review=False, comment=row.comment, by_hand=True)


def _as_asked(ledger: Ledger, student: str, marks: list[Mark]) -> list[Mark]:
    """The marks of the edition on which the student is scored.

    Of two, it is the one on which they can still do best. So a score that is final under one
    could not have been beaten under the other.
    """

    def under(asked: dict[str, bool]) -> list[Mark]:
        kept = (mark for mark in marks if mark.exercise in asked)
        return [replace(mark, optional=not asked[mark.exercise]) for mark in kept]

    def best_share(own: list[Mark]) -> float:
        counted = [mark for mark in own if not mark.optional]
        hoped = sum(m.points if m.score is None or m.review else m.score for m in counted)
        return round(hoped / (sum(mark.points for mark in counted) or 1), 9)

    return max(map(under, ledger.asked_of(student)), key=best_share)
