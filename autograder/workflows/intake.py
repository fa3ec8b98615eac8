"""What a download adds to one notebook's record, worked out before anything is written."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING

from autograder.collect.identities import same_as_emailed, same_group, settle_ids
from autograder.coursework import Student, Submission
from autograder.lms.roster import Roster, grouped, match, read_roster
from autograder.lms.settings import ExportSettings
from autograder.material.digests import deals_by_name, inputs_digest
from autograder.material.workbook import Lesson
from autograder.store.attempts import Attempts, HandIn
from autograder.store.facts import ClassList, Grading, RunFinished, Scheme
from autograder.store.folder import CourseFolder
from autograder.store.notebook_record import CLASS, NotebookRecord
from autograder.workflows.kept_files import (
    keep_files,
    original_name,
    with_earlier_files,
    with_earlier_notebook,
)
from autograder.workflows.rosters import keep_roster
from autograder.workflows.runs import RunRecorder
from course_lib.errors import WorkbookError
from course_lib.files import digest, write_atomic
from course_lib.notebook.reading import Unreadable

if TYPE_CHECKING:
    from autograder.material.deals import Deal

FEW = 2  # students: too few for what they sent to show which assignment it was for
SUPERSEDED = "A later attempt has been graded already. To count this one, add --replace."
NO_WORK = "It does not replace the earlier attempt, which still counts."


def known_students(course: CourseFolder) -> list[Student]:
    record = course.record
    lists = {fact.notebook: fact for fact in record.of_kind(ClassList)}
    known = {one.id: one for fact in lists.values() for one in record.body(fact).missing}
    last = {fact.student: fact for fact in record.of_kind(HandIn)}
    return list((known | {name: record.body(fact).student for name, fact in last.items()}).values())


class Intake:
    def __init__(
        self,
        course: CourseFolder,
        record: NotebookRecord,
        lesson: Lesson,
        limits: Mapping[str, float],
        *,
        again: bool,
        exam_folders: Sequence[Path],
    ) -> None:
        self.course, self.record, self.lesson, self.name = course, record, lesson, lesson.name
        self.deal_folders = [*exam_folders, course.deals]
        self.inputs = inputs_digest(lesson, self.deal_folders)
        self.remarks: list[str] = []
        self._given_roster: Path | None = None
        self.passed_over: dict[str, str] = {}  # each file that does not count, and why
        self._limits, self._again = limits, again
        self._attempts = record.present  # with this download's
        self._given: list[tuple[HandIn, Submission]] = []
        self._new: list[HandIn] = []

    @cached_property
    def deals(self) -> "list[Deal]":
        """What releases have dealt of this notebook, with today's corrections."""
        from autograder.material.deals import current_deals  # slow to import

        deals, self.remarks = current_deals(self.lesson, self.deal_folders)
        return deals

    def consider(self, submissions: list[Submission], given: Path | None, *, insist: bool) -> None:
        """`given` is the roster that came with them."""
        self._given_roster = given
        here = {submission.student.id for submission in submissions}
        gone = [own.received[-1].student for s, own in self._attempts.items() if s not in here]
        listed = self.roster(given) if gone else None
        for submission in submissions:
            student = submission.student
            if listed and student.id not in self._attempts:
                student = same_as_emailed(same_group(student, gone, listed), gone, listed)
            for one in (*(() if insist else submission.earlier), submission):
                known = self._attempts.get(student.id)
                new, whole = self._completed(_hand_in(one, student, insist), one, known)
                self._given.append((new, whole))
                if not (known and known.has(new) and known.received[-1].student == student):
                    self._attempts[student.id] = Attempts([*(known.received if known else ()), new])
                    self._new.append(new)
            attempts = self._attempts[student.id]
            if new.content != attempts.latest.content:
                is_last = attempts.set_aside and attempts.set_aside.content == new.content
                self.passed_over[submission.file] = NO_WORK if is_last else SUPERSEDED

    def _completed(
        self, new: HandIn, submission: Submission, known: Attempts | None
    ) -> tuple[HandIn, Submission]:
        """Add what a resubmission did not repeat: data files, or the notebook that reads them."""
        before = []
        for old in known.received if known else ():
            # One that was seen before is completed as it was then.
            if (old.as_given or old.original, old.order) == (new.original, new.order):
                if not old.as_given:
                    return new, submission
                break
            if old.original and not 0 < new.order < old.order:
                before.append(old)
        path_of, whole = partial(self.course.original_file, new.student.id, self.name), submission
        if last := next((old for old in reversed(before) if not old.fault), None):
            whole = with_earlier_notebook(whole, path_of(last.original), last.file)
        whole = with_earlier_files(whole, [path_of(old.original) for old in before])
        if whole is submission:
            return new, submission
        return replace(_hand_in(whole, new.student, new.insisted), as_given=new.original), whole

    def require_meant(self, submissions: list[Submission], path: Path) -> None:
        """One or two students may all have sent the wrong notebook. Call it after `consider`."""
        if not self._new or sum(not one.held_because for one in submissions) > FEW:
            return
        before, changed = self.record.present, {one.student.id for one in self._new}
        attempts = [one for own in before.values() for one in own.received]
        from_lms = [one for one in submissions if one.from_lms]
        if not from_lms:
            results = map(self.record.latest_result, changed & before.keys())
            has_mark = any(result.score is not None for result in results)
            is_meant = not has_mark or self.course.notebooks() == [self.name]
        elif (names := {one.assignment for one in from_lms} - {""}) and (
            known := {one.assignment for one in attempts} - {""}
        ):
            is_meant = bool(names & known)
        else:  # a download has everyone who has handed in
            students = {one.student.id for one in submissions} | changed
            in_lms = {student for student, own in before.items() if own.latest.from_lms}
            is_meant = in_lms <= students and self.course.notebooks() == [self.name]
        if before and not (is_meant or {o.file for o in from_lms} & {a.file for a in attempts}):
            raise WorkbookError(
                f"Nothing was changed: {path} holds {self.name}, which has marks already, and "
                "one or two students may have sent the wrong notebook. Say which assignment it is "
                f"for, as in --notebook {self.name}"
            )

    def ending(self, default_limits: dict[str, float]) -> RunFinished:
        scheme = "".join(fact.id for fact in self.record.of_kind(Scheme)[-1:])
        roster = (
            self._roster_file(self._given_roster) if self.record.last(Scheme).checks_ids else None
        )
        inputs = self.inputs + (digest(roster.read_bytes()) if roster else "")
        return RunFinished(inputs, scheme, default_limits)

    def needs_keys(self) -> bool:
        last = self.record.last(RunFinished)
        return last != self.ending(last.default_limits) or bool(self.due(last.default_limits))

    def due(self, default_limits: Mapping[str, float]) -> list[tuple[str, str]]:
        """The student and original of each attempt that must be run."""
        limits, version = {**default_limits, **self._limits}, self.record.last(Scheme).version
        attempts = dict.fromkeys(
            (student, one.original)
            for student, own in self._attempts.items()
            for one in own.candidates
            if not one.refused_because
        )
        return [
            attempt
            for attempt in attempts
            if self._again or not _is_current(self.record.grading_of(*attempt), version, limits)
        ]

    def take_in(self, run: RunRecorder, roster: Path | None) -> list[str]:
        """Record the download and its roster. Returns the groups whose members are unknown."""
        for hand_in, submission in self._given:
            path = self.course.original_file(hand_in.student.id, self.name, hand_in.original)
            keep_files(path, submission.files)
            if hand_in.original and not path.exists():
                write_atomic(path, submission.read())
        for name, path in deals_by_name(self.name, self.deal_folders).items():
            write_atomic(self.course.deals / name, path.read_bytes())
        run.add(self.record, [(one.student.id, one) for one in self._new])
        own, for_course = keep_roster(self.course, self.record, roster) if roster else (None, None)
        run.add(self.record, [(CLASS, own)] if own else [])
        if for_course:
            run.add_for_course(self.record, for_course)
        if (listed := self.roster()) is None:
            return []
        found = match(listed, [own.received[-1].student for own in self._attempts.values()])
        absent = [person.student for person in found.absent]
        settled = settle_ids(absent, known_students(self.course)) if absent else {}
        before = self.record.last(ClassList)
        if (now := ClassList([*settled.values()], before.names | found.names)) != before:
            run.add(self.record, [(CLASS, now)])
        return list(found.unknown_groups)

    def _roster_file(self, given: Path | None) -> Path | None:
        return given or next((table.path for table in self.record.rosters[-1:]), None)

    def roster(self, given: Path | None = None) -> Roster | None:
        path = self._roster_file(given)
        roster = read_roster(path) if path else None
        groups = self.record.last(ExportSettings).options.groups
        return grouped(roster, groups) if roster and groups else roster


def _is_current(grading: Grading | None, version: str, limits: Mapping[str, float]) -> bool:
    """A run that was stopped is not, if the limits have been raised since."""
    if grading is None or grading.held_because or grading.version != version:
        return False
    is_raised = any(limit > grading.limits.get(name, limit) for name, limit in limits.items())
    return grading.copy.exists() and not (grading.incidents and is_raised)


def _hand_in(submission: Submission, student: Student, insisted: bool) -> HandIn:
    refused_because = submission.held_because
    try:
        content = submission.read()
    except Unreadable as error:
        content, refused_because = b"", refused_because or str(error)
    when = submission.submitted_at
    return HandIn(
        student=student,
        file=submission.file,
        original=original_name(content, submission.files) if content or not refused_because else "",
        submitted_at=when.isoformat() if when else None,
        marked_late=submission.marked_late,
        from_lms=submission.from_lms,
        order=submission.order,
        refused_because=refused_because,
        notes=submission.notes,
        packed=submission.packed,
        is_blank=submission.is_blank,
        saved=submission.saved,
        assignment=submission.assignment,
        insisted=insisted,
    )
