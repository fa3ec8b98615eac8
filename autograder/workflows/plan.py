"""What a download leaves to do for one notebook, worked out before anything is written."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from autograder.collect.identities import same_as_emailed, same_group
from autograder.material.digests import inputs_digest
from autograder.material.workbook import Lesson
from autograder.store.folder import GradingFolder
from autograder.store.ledger import Grading, LedgerEntry
from autograder.store.standing import is_graded
from autograder.values import Submission
from autograder.workflows.intake import keep_original, roster_for, taken_in
from course_lib.errors import WorkbookError

FEW = 2  # students: too few for what they sent to show which assignment it was for


class Plan:
    def __init__(
        self, course: GradingFolder, lesson: Lesson, limits: Mapping[str, float], *, again: bool
    ) -> None:
        self.course, self.lesson, self.name = course, lesson, lesson.name
        self.ledger, self.inputs = course.ledger(self.name), inputs_digest(lesson)
        self.passed_over: dict[str, str] = {}  # each file that does not count, and why
        self._limits, self._again = limits, again
        self._changes: dict[str, tuple[LedgerEntry, Submission]] = {}

    def consider(self, submissions: list[Submission], given: Path | None, *, insist: bool) -> None:
        """`given` is the roster that came with them."""
        roster = self.course.roster(self.name)
        present = {
            entry.student.id: entry.student for entry in self.ledger.entries() if entry.hand_in
        }
        here = {submission.student.id for submission in submissions}
        gone = [student for student in present.values() if student.id not in here]
        listed = roster_for(self.course, self.name, given) if gone else None
        for submission in submissions:
            if listed and submission.student.id not in present:
                student = same_group(submission.student, gone, listed)
                submission = replace(submission, student=same_as_emailed(student, gone, listed))
            old = self.ledger.find(submission.student.id)
            entry = old or LedgerEntry(submission.student)
            new, why = taken_in(entry, submission, roster, insist=insist)
            if why:
                self.passed_over[submission.file] = why
            if new != old or (old and old.held_because):
                self._changes[submission.student.id] = new, submission

    def require_meant(self, submissions: list[Submission], path: Path) -> None:
        """One or two students may all have sent the wrong notebook. Call it after `consider`."""
        if not self._changes or sum(not one.held_because for one in submissions) > FEW:
            return
        entries = {entry.student.id: entry for entry in self.ledger.entries() if entry.hand_in}
        attempts = [a for e in entries.values() for a in (e.hand_in, e.set_aside, e.rival) if a]
        from_lms = [one for one in submissions if one.from_lms]
        if not from_lms:
            earlier = (entries.get(student) for student in self._changes)
            has_mark = any(e and e.grading and not (e.held_because or e.rival) for e in earlier)
            is_meant = not has_mark or self.course.notebooks() == [self.name]
        elif (names := {one.assignment for one in from_lms} - {""}) and (
            known := {one.assignment for one in attempts} - {""}
        ):
            is_meant = bool(names & known)
        else:  # a download has everyone who has handed in
            students = {one.student.id for one in submissions} | self._changes.keys()
            in_lms = {s for s, e in entries.items() if e.hand_in and e.hand_in.from_lms}
            is_meant = in_lms <= students and self.course.notebooks() == [self.name]
        if entries and not (is_meant or {o.file for o in from_lms} & {a.file for a in attempts}):
            raise WorkbookError(
                f"Nothing was changed: {path} holds {self.name}, which has marks already, and "
                "one or two students may have sent the wrong notebook. Say which assignment it is "
                f"for, as in --notebook {self.name}"
            )

    def needs_keys(self) -> bool:
        defaults = self.ledger.default_limits_if_current(self.inputs)
        return defaults is None or self.ledger.was_cut_short or bool(self.due(defaults))

    def take_in(self) -> None:
        for entry, submission in self._changes.values():
            keep_original(self.course, submission)
            self.ledger.save(entry)
        self._changes = {}

    def due(self, default_limits: Mapping[str, float]) -> list[str]:
        """The students whose work must be run."""
        recorded = self.course.recorded(self.name) if self.ledger.version else {}
        entries = {entry.student.id: _brief(entry) for entry in self.ledger.entries()}
        entries |= {student: entry for student, (entry, _) in self._changes.items()}
        limits = {**default_limits, **self._limits}
        return [
            student
            for student, entry in entries.items()
            if entry.hand_in
            and not entry.hand_in.refused_because
            and (
                self._again
                or entry.held_because
                or not is_graded(self.ledger, entry, recorded.get(student, {}))
                or not self.course.marking_file(student, self.name).exists()
                or _may_gain(entry.grading, limits)
            )
        ]


def _brief(entry: LedgerEntry) -> LedgerEntry:
    return replace(entry, grading=entry.grading and replace(entry.grading, answers={}))


def _may_gain(grading: Grading | None, limits: Mapping[str, float]) -> bool:
    """Whether a run that was stopped had lower limits."""
    if grading is None or not grading.incidents:
        return False
    return any(limit > grading.limits.get(name, limit) for name, limit in limits.items())
