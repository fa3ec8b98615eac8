"""Taking a download into the ledger: keeping the originals, and deciding which attempt counts."""

from dataclasses import replace
from pathlib import Path

from autograder.collect.owners import settle_ids
from autograder.lms.names import read_label
from autograder.lms.roster import match, read_roster
from autograder.store.folder import GradingFolder
from autograder.store.ledger import HandIn, Ledger, LedgerEntry
from autograder.values import Student, Submission
from course_lib.files import digest, write_atomic
from course_lib.notebook.reading import Unreadable


def known_students(course: GradingFolder) -> list[Student]:
    ledgers = map(course.ledger, course.notebooks())
    return list({e.student.id: e.student for ledger in ledgers for e in ledger.entries()}.values())


def take_in(course: GradingFolder, ledger: Ledger, submission: Submission) -> bool:
    """Make `submission` the student's attempt, unless it is older than the one that we have."""
    student = submission.student
    entry = ledger.find(student.id) or LedgerEntry(student)
    old, new = entry.hand_in, _keep_original(course, submission)
    if old and not new.from_lms:
        # A TA's mended copy stands in for the attempt, and is as late as that was.
        new = replace(old, original=new.original, refused_because=new.refused_because)
        new = replace(new, notes=list(submission.notes))
    elif old and _is_older(new, old, entry.replaced):
        return False
    elif old and old.content != new.content and (roster := course.roster(submission.notebook)):
        new = replace(new, came_after_roster=digest(roster.read_bytes()))
    elif old:
        new = replace(new, came_after_roster=old.came_after_roster)
    if old is None or old.content != new.content:
        entry = replace(
            entry,
            grading=entry.grading and replace(entry.grading, version=""),
            held_because=new.refused_because,
            replaced=[*entry.replaced, old.content] if old else [],
        )
    ledger.save(replace(entry, student=student, hand_in=new))
    return True


def update_missing(course: GradingFolder, notebook: str, roster: Path | None) -> None:
    """List who is on `roster` and has handed nothing in. With none, only strike off latecomers."""
    ledger, listed = course.ledger(notebook), roster or course.roster(notebook)
    students = [(entry.student, entry.hand_in is not None) for entry in ledger.entries()]
    were_missing = {student.id for student, handed_in in students if not handed_in}
    if listed is None or not (roster or were_missing):
        return
    present = [student for student, handed_in in students if handed_in]
    absent = [person.student for person in match(read_roster(listed), present).absent]
    missing = {s.id: s for s in settle_ids(absent, known_students(course)).values()}
    for student in were_missing - missing.keys():
        ledger.remove(student)
    if roster:
        for student in missing.keys() - {student.id for student in present}:
            ledger.save(LedgerEntry(missing[student]))


def _keep_original(course: GradingFolder, submission: Submission) -> HandIn:
    original, refused_because = "", submission.held_because
    try:
        content = submission.read()
    except Unreadable as error:
        content, refused_because = b"", refused_because or str(error)
    if content or not refused_because:
        original = f"{digest(content)}.ipynb"
        path = course.original_file(submission.student.id, submission.notebook, original)
        write_atomic(path, content)
    labels = [label for part in submission.file.split("/") if (label := read_label(part))]
    when = submission.submitted_at
    order = when.timestamp() if when else labels[0].upload if labels else 0
    return HandIn(
        file=submission.file,
        original=original,
        submitted_at=when.isoformat() if when else None,
        marked_late=submission.marked_late,
        from_lms=bool(labels and submission.student.lms),
        order=order,
        refused_because=refused_because,
        notes=list(submission.notes),
    )


def _is_older(new: HandIn, old: HandIn, replaced: list[str]) -> bool:
    if new.order and old.order and new.order != old.order:
        return new.order < old.order
    return new.content != old.content and new.content in replaced
