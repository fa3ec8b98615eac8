"""What a download leaves to do for one notebook, worked out before anything is written."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from autograder.collect.identities import same_group
from autograder.material.digests import inputs_digest
from autograder.material.workbook import Lesson
from autograder.store.folder import GradingFolder
from autograder.store.ledger import Grading, LedgerEntry
from autograder.store.standing import is_graded
from autograder.values import Submission
from autograder.workflows.intake import keep_original, roster_for, taken_in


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
                submission = replace(
                    submission, student=same_group(submission.student, gone, listed)
                )
            old = self.ledger.find(submission.student.id)
            entry = old or LedgerEntry(submission.student)
            new, why = taken_in(entry, submission, roster, insist=insist)
            if why:
                self.passed_over[submission.file] = why
            if new != old or (old and old.held_because):
                self._changes[submission.student.id] = new, submission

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
