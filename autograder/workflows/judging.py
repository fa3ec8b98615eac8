"""One notebook's keys and runs. It is slow to import, so only a run with work to do imports it."""

import json
import logging
from collections.abc import Iterator
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from pathlib import Path

from nbformat import NotebookNode

from autograder.collect.dealt_class import DealtClass, owners_of, rosters_of
from autograder.coursework import Part
from autograder.marking.marking_copy import marking_copy, result_digests
from autograder.material.assignment import Assignment, assignment_of, mark_run, work_on
from autograder.material.deals import deals_digest
from autograder.material.digests import judge_digest
from autograder.material.editions import released_editions
from autograder.material.rereading import sections_to_reread
from autograder.material.student_copies import edition_of, make_student_copy
from autograder.material.workbook import Lesson
from autograder.reports.scores import require_distinct_columns
from autograder.store.attempts import HandIn
from autograder.store.facts import Asked, Grading, Scheme
from autograder.store.notebook_record import CLASS
from autograder.store.record import encode
from autograder.store.rubrics import with_ids
from autograder.workflows.intake import Intake
from autograder.workflows.kept_files import kept_files
from autograder.workflows.maxima import Copy, copy_of, decide
from autograder.workflows.runs import RunRecorder
from course_lib.checks.dealing import DealtKey
from course_lib.files import digest
from course_lib.notebook.cells import check_id
from course_lib.notebook.dealt_copies import stated_deal
from course_lib.notebook.reading import Unreadable, read_notebook
from course_lib.notebook.repair import rebuild
from course_lib.runner import Limits, Probe, Run
from course_lib.runner.own_files import attach_files
from course_lib.runner.saved_outputs import saved_outputs

NO_TRACE = "the copy has no trace of it, and may be of an earlier release."
_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Job:
    judging: "Judging"
    student: str
    original: str
    repairs: tuple[str, ...]
    assignment: Assignment  # as this student's copy asks it
    deal: str  # that the copy names
    files: tuple[str, ...]  # the student's data files


class Judging:
    def __init__(
        self,
        intake: Intake,
        run: RunRecorder,
        student_copy: NotebookNode,
        limits: Limits,
        *,
        is_exam: bool,
    ) -> None:
        self.course, self.record, self._run = intake.course, intake.record, run
        self.lesson, self.name, self.limits = intake.lesson, intake.name, asdict(limits)
        self.assignment = assignment_of(self.lesson, student_copy, self.course.secret)
        self.parts = _described_parts(self.assignment, self.lesson, is_exam=is_exam)
        require_distinct_columns(self.name, self.parts)
        self.students_run: list[str] = []
        self._before = self._asked_before()
        self._in_doubt: dict[str, list[str]] = {}
        self._intake = intake
        self._entered: dict[str, dict[str, str]] = {}  # the ids in each student's latest attempt
        self._checks_ids = any(isinstance(key, DealtKey) for key in self.assignment.keys)

    @cached_property
    def _dealt(self) -> DealtClass:
        deals, listed = self._intake.deals, self._checks_ids and self._intake.roster()
        students = [own.received[-1].student for own in self.record.present.values()]
        rosters = [*rosters_of(deals), *([listed] if listed else [])]
        return DealtClass(self.assignment.keys, deals, owners_of(students, rosters))

    def set_scheme(self) -> None:
        """Once the download is in the record, settle what the class is scored on."""
        copies = {}
        for student, attempts in self.record.present.items():
            latest = self.record.grading_of(student, attempts.latest.original)
            self._entered[student] = _ids_in(latest)
            copies[student] = [
                it for one in attempts.candidates if (it := self._copy(student, one))
            ]
        released = released_editions(self.lesson)
        decision = decide(copies, self.assignment.student_copy, released, self._before)
        self._in_doubt = decision.in_doubt
        version = f"{self.assignment.version} {judge_digest(self.lesson)}"
        scheme = Scheme(
            digest(f"{version}{deals_digest(self._intake.deals)}".encode()),
            self.parts,
            decision.asked,
            {p.id: with_ids(p, self.record.known_items(p.id)) for p in self.parts if p.rubric},
            self.course.keep(f"{self.name}.ipynb", self.lesson.master.read_bytes()),
            self._checks_ids,
        )
        if scheme != self.record.last(Scheme):
            self._run.add(self.record, [(CLASS, scheme)])

    def prepare(
        self, student: str, original: str
    ) -> Iterator[tuple[Job, NotebookNode, list[Probe]]]:
        """The attempt's job for the runner, or none if it is held."""
        try:
            submitted = self._read(student, original)
            own = self._dealt.assignment_for(
                self.assignment.for_copy(submitted), submitted, student
            )
            rebuilt = rebuild(submitted, own.student_copy)
            files = kept_files(self._path(student, original))
            attach_files(rebuilt.notebook, self.name, files)
        except (Unreadable, FileNotFoundError) as error:
            self._hold(student, original, str(error))
        except Exception as error:  # whatever one file does, the rest of the class is graded
            why = f"It could not be rebuilt: {type(error).__name__}: {error}"
            self._hold(student, original, why)
        else:
            deal, paths = stated_deal(submitted), tuple(file.path for file in files)
            job = Job(self, student, original, tuple(rebuilt.notes), own, deal, paths)
            yield job, rebuilt.notebook, own.probes

    def judge(self, job: Job, run: Run) -> None:
        marks = mark_run(job.assignment, run)
        saved = saved_outputs(self._path(job.student, job.original).read_bytes(), run.notebook)
        copy = json.dumps(marking_copy(job.assignment, run, saved, job.files), ensure_ascii=False)
        grading = Grading(
            original=job.original,
            version=self.record.last(Scheme).version,
            limits=self.limits,
            repairs=self._on_what_was_asked(job),
            incidents=list(run.notes),
            marks=marks,
            deal=job.deal,
            answers=work_on(self.assignment, run.notebook),
            results=result_digests(run, (m for m in marks if m.status != "correct")),
            copy=self.course.keep("run.ipynb", copy.encode("utf-8", "replace")),
        )
        attempts = self.record.attempts(job.student)
        if attempts and attempts.latest.original == job.original:
            self._entered[job.student] = ids = _ids_in(grading)
            for other in self._first_to_share(job.student, ids):
                self._compare(other)  # now, since the run may be killed before its end
        self._save(job.student, self._compared(job.student, grading))
        self.students_run.append(job.student)
        _log.debug("%s, %s: %s", self.name, job.student, {m.exercise: m.score for m in marks})

    def compare_all(self) -> None:
        """One student's new work can raise or settle a doubt about another's."""
        for student in self._entered:
            self._compare(student)

    def _first_to_share(self, student: str, ids: dict[str, str]) -> list[str]:
        """The classmates who entered one of these ids, and until now were alone in it."""
        others = {name: theirs for name, theirs in self._entered.items() if name != student}
        sharers = ([it for it in others if pair in others[it].items()] for pair in ids.items())
        return sorted({found[0] for found in sharers if len(found) == 1})

    def _compare(self, student: str) -> None:
        attempts = self.record.attempts(student)
        for attempt in attempts.candidates if attempts else ():
            if grading := self.record.grading_of(student, attempt.original):
                self._save(student, self._compared(student, grading))

    def _compared(self, student: str, grading: Grading) -> Grading:
        """With the doubts that the rest of the class raises."""
        short = {mark.exercise for mark in grading.marks if (mark.score or 0) < mark.points}
        unasked = self._in_doubt.get(grading.original, [])
        doubts = {name: NO_TRACE for name in unasked if name in short}
        on_dealt = self._dealt.doubts(student, grading.deal, grading.marks, self._entered)
        doubts |= {exercise: doubt.reason for exercise, doubt in on_dealt.items()}
        same_case = {
            exercise: [other.student or other.name for other in doubt.others]
            for exercise, doubt in on_dealt.items()
            if doubt.others
        }
        return replace(grading, doubts=doubts, same_case=same_case)

    def _save(self, student: str, grading: Grading) -> None:
        before = self.record.grading_of(student, grading.original)
        if before is None or encode(before) != encode(grading):
            self._run.add(self.record, [(student, grading)])

    def _on_what_was_asked(self, job: Job) -> list[str]:
        """An exercise that the student's copy never had was not deleted from it."""
        had = self.record.asked.of_attempt(job.student, job.original)[-1]
        new = [part.id for part in self.parts if part.id not in had]
        starts = tuple(f"{name}:" for exercise in new for name in (exercise, check_id(exercise)))
        starts += ("Deleted lesson cells",) * bool(new)
        return [note for note in job.repairs if not note.startswith(starts)]

    def _asked_before(self) -> Asked:
        """A folder from format 1 lists no editions. Its master is the one that it knew."""
        asked, master = self.record.asked, self.record.master
        if asked.editions or not master.exists():
            return asked
        originals = [attempts.latest.original for attempts in self.record.present.values()]
        editions = [replace(edition_of(make_student_copy(master)), name="")]
        return replace(asked, editions=editions, known_then=dict.fromkeys(originals, 1))

    def _copy(self, student: str, hand_in: HandIn) -> Copy | None:
        if hand_in.refused_because:
            return None
        try:
            notebook = self._read(student, hand_in.original)
        except (Unreadable, FileNotFoundError):
            return None
        return copy_of(hand_in.original, notebook, self.assignment.student_copy)

    def _read(self, student: str, original: str) -> NotebookNode:
        return read_notebook(self._path(student, original).read_bytes())

    def _path(self, student: str, original: str) -> Path:
        return self.course.original_file(student, self.name, original)

    def _hold(self, student: str, original: str, reason: str) -> None:
        _log.debug("%s, %s: held: %s", self.name, student, reason)
        self._save(student, Grading(original, "", held_because=reason))


def _ids_in(grading: Grading | None) -> dict[str, str]:
    marks = grading.marks if grading else []
    return {mark.exercise: mark.case_id for mark in marks if mark.case_id}


def _described_parts(assignment: Assignment, lesson: Lesson, *, is_exam: bool) -> list[Part]:
    """The parts, with what marking and feedback need to know of the scheme."""
    rubrics = {item.id: getattr(item, "rubric", ()) for item in lesson.items()}
    keys, sections = {key.id: key for key in assignment.keys}, sections_to_reread(lesson)
    return [
        replace(
            part,
            rubric=[[line.text, line.points] for line in rubrics.get(part.id, ())],
            takes_several=part.id in keys and keys[part.id].takes_several,
            is_secret=is_exam or (part.id in keys and keys[part.id].for_credit),
            reread=[list(section) for section in sections.get(part.id, [(lesson.name, "")])],
        )
        for part in assignment.parts
    ]
