"""Taking a download into the ledger: keeping the originals, and deciding which attempt counts."""

from dataclasses import replace
from pathlib import Path

from autograder.collect.identities import settle_ids
from autograder.lms.roster import Roster, match, read_roster
from autograder.lms.settings import with_groups
from autograder.store.folder import GradingFolder
from autograder.store.ledger import HandIn, LedgerEntry
from autograder.store.recording import Books
from autograder.values import Student, Submission
from course_lib.files import digest, write_atomic
from course_lib.notebook.reading import Unreadable

SUPERSEDED = "A later attempt has been graded already. To count this one, add --replace."
_PLACE = ("file", "submitted_at", "marked_late", "from_lms", "order", "packed", "assignment")
_CLOCKS_DIFFER = (
    24 * 3600
)  # seconds: a zip's times are in its server's zone, which it does not name


def known_students(course: GradingFolder) -> list[Student]:
    ledgers = map(course.ledger, course.notebooks())
    return list({e.student.id: e.student for ledger in ledgers for e in ledger.entries()}.values())


def taken_in(
    entry: LedgerEntry, submission: Submission, roster: Path | None, *, insist: bool = False
) -> tuple[LedgerEntry, str]:
    """The student's entry after `submission`, and why that is not used, if it is not.

    `roster` is the one that was kept before this download.
    """
    old, new = entry.hand_in, _hand_in(submission)
    entry = replace(entry, student=submission.student)
    if old is None:
        return _counting(entry, new), ""
    is_seen = new.content == old.content or new.content in entry.replaced
    if not new.from_lms:
        if new.content == old.content and not insist:
            return entry, ""
        # A TA's mended copy stands in for the latest attempt, and is as late as that was.
        attempts = [one for one in (entry.set_aside, entry.rival, old) if one and one.from_lms]
        new = _in_place_of(new, max(attempts, key=lambda one: one.order)) if attempts else new
    elif roster and not is_seen:
        new = replace(new, came_after_roster=digest(roster.read_bytes()))
    if insist:
        return _counting(entry, new), ""

    in_order = submission.order and old.order and submission.order != old.order
    if new.content == old.content:
        # Work that was handed in twice was handed in the first time.
        first = new if not old.from_lms or in_order and new.order < old.order else old
        if entry.rival and entry.rival.order <= new.order:
            entry = replace(entry, rival=None)
        later = entry.set_aside if entry.set_aside and entry.set_aside.order >= new.order else None
        same = replace(first, order=max(new.order, old.order), packed=max(new.packed, old.packed))
        return replace(entry, hand_in=same, set_aside=later if new.order else entry.set_aside), ""
    is_from_older_zip = 0 < new.packed < old.packed
    if new.order < old.order if in_order else is_seen or is_from_older_zip:
        if old.fault and not new.fault and not is_seen:
            return replace(_counting(entry, new), set_aside=old), ""
        return entry, SUPERSEDED
    if new.fault and not old.fault:
        if not (entry.set_aside and new.order < entry.set_aside.order):
            entry = replace(entry, set_aside=new)
        return entry, "It does not replace the earlier attempt, which still counts."
    if old.saved and new.from_lms and not new.saved and not old.fault:
        return _beside_emailed(entry, old, new)
    return _counting(entry, new), ""


def keep_original(course: GradingFolder, submission: Submission) -> None:
    if original := _hand_in(submission).original:
        path = course.original_file(submission.student.id, submission.notebook, original)
        write_atomic(path, submission.read())


def roster_for(course: GradingFolder, notebook: str, given: Path | None = None) -> Roster | None:
    path = given or course.roster(notebook)
    return with_groups(read_roster(path), course.folder, notebook) if path else None


def apply_roster(books: Books) -> list[str]:
    """List who has handed nothing in, and name the others. Returns groups with no members."""
    course, ledger = books.course, books.ledger
    if (roster := roster_for(course, books.name)) is None:
        return []
    entries = {entry.student.id: entry for entry in ledger.entries()}
    present = {name: entry for name, entry in entries.items() if entry.hand_in}
    found = match(roster, [entry.student for entry in present.values()])
    absent = [person.student for person in found.absent]
    settled = settle_ids(absent, known_students(course)) if absent else {}
    missing = {student.id: student for student in settled.values() if student.id not in present}
    for name in entries.keys() - present.keys() - missing.keys():
        ledger.remove(name)
    for student in missing.values():
        ledger.save(LedgerEntry(student))
    names = found.names
    renamed = [
        replace(entry, name=names[name])
        for name, entry in present.items()
        if names.get(name, entry.name) != entry.name
    ]
    for entry in renamed:
        ledger.save(entry)
    books.recorder.rename(entry.named_student for entry in renamed)
    return list(found.unknown_groups)


def _in_place_of(emailed: HandIn, attempt: HandIn) -> HandIn:
    return replace(emailed, **{n: getattr(attempt, n) for n in (*_PLACE, "came_after_roster")})


def _beside_emailed(entry: LedgerEntry, emailed: HandIn, new: HandIn) -> tuple[LedgerEntry, str]:
    """An attempt that is first seen after an emailed file may still have been made before it."""
    if entry.rival and new.order < entry.rival.order:
        return entry, SUPERSEDED
    if new.submitted_at and new.order > emailed.saved:
        return _counting(entry, new), ""
    if new.submitted_at or 0 < new.packed < emailed.saved - _CLOCKS_DIFFER:
        replaced = [*entry.replaced, new.content]
        return replace(entry, hand_in=_in_place_of(emailed, new), replaced=replaced), SUPERSEDED
    return replace(entry, rival=new), ""


def _counting(entry: LedgerEntry, new: HandIn) -> LedgerEntry:
    later = entry.set_aside if entry.set_aside and entry.set_aside.order > new.order else None
    others = entry.hand_in, entry.set_aside, entry.rival
    passed_over = [one.content for one in others if one and one != later]
    return replace(
        entry,
        hand_in=new,
        grading=entry.grading and replace(entry.grading, version=""),
        held_because=new.refused_because,
        replaced=list(dict.fromkeys([*entry.replaced, *passed_over])),
        set_aside=later,
        rival=None,
    )


def _hand_in(submission: Submission) -> HandIn:
    refused_because = submission.held_because
    try:
        content = submission.read()
    except Unreadable as error:
        content, refused_because = b"", refused_because or str(error)
    when = submission.submitted_at
    return HandIn(
        file=submission.file,
        original=f"{digest(content)}.ipynb" if content or not refused_because else "",
        submitted_at=when.isoformat() if when else None,
        marked_late=submission.marked_late,
        from_lms=submission.from_lms,
        order=submission.order,
        refused_because=refused_because,
        notes=list(submission.notes),
        packed=submission.packed,
        is_blank=submission.is_blank,
        saved=submission.saved,
        assignment=submission.assignment,
    )
