"""A student's result now: the ledger's verdicts, with what a TA has done in the formgrader."""

from dataclasses import replace
from datetime import datetime

from autograder.spreadsheet import number
from autograder.store.ledger import Ledger, LedgerEntry
from autograder.store.nbgrader_gradebook import Recorded
from autograder.values import Mark, Result

UNFINISHED = "Grading did not finish. Run `workbook grade` again."


def is_graded(ledger: Ledger, entry: LedgerEntry, recorded: dict[str, Recorded]) -> bool:
    """Whether the latest attempt was judged by today's scheme, and the gradebook says the same."""
    if entry.grading is None or entry.grading.version != ledger.version:
        return False
    automatic = {exercise: row.auto_score for exercise, row in recorded.items()}
    return automatic == {mark.exercise: mark.score for mark in entry.grading.marks}


def result_of(ledger: Ledger, entry: LedgerEntry, recorded: dict[str, Recorded]) -> Result:
    max_score = sum(part.points for part in ledger.parts)
    result = Result(entry.student, ledger.folder.name, "missing", max_score)
    hand_in, grading = entry.hand_in, entry.grading
    if hand_in is None:
        return result
    when = datetime.fromisoformat(hand_in.submitted_at) if hand_in.submitted_at else None
    result = replace(result, status="held", submitted_at=when, marked_late=hand_in.marked_late)
    notes = list(hand_in.notes)
    if entry.held_because or grading is None or not is_graded(ledger, entry, recorded):
        if entry.held_because and grading and grading.original != hand_in.original:
            notes.append("An earlier attempt was graded. Its marks are kept, but do not count.")
        return replace(result, notes=(entry.held_because or UNFINISHED, *notes))
    marks = [
        _current(mark, recorded[mark.exercise], grading.outdated.get(mark.exercise))
        for mark in grading.marks
    ]
    notes += grading.repairs + grading.incidents
    notes += [
        f"{mark.exercise}: changed since it was given {number(grading.outdated[mark.exercise])}."
        for mark in marks
        if mark.score is None and mark.exercise in grading.outdated
    ]
    return replace(
        result,
        status="repaired" if grading.repairs else "graded",
        marks=tuple(marks),
        notes=tuple(notes),
        extra_credit=sum(row.extra_credit or 0 for row in recorded.values()),
    )


def _current(mark: Mark, row: Recorded, outdated: float | None) -> Mark:
    if row.manual_score is None:
        review = mark.review and row.needs_a_look
        return replace(mark, score=row.auto_score, review=review, comment=row.comment)
    if row.needs_a_look and row.manual_score == outdated:
        return replace(mark, score=None, review=False)  # the comment, too, is about other work
    return replace(mark, score=row.manual_score, review=False, comment=row.comment)
