"""One notebook's keys and runs. It is slow to import, so only a run with work to do imports it."""

import json
import logging
from collections.abc import Iterator
from dataclasses import asdict, dataclass, replace

from nbformat import NotebookNode

from autograder.marking.marking_copy import marking_copy, result_digests
from autograder.material.assignment import Assignment, assignment_of, mark_run, work_on
from autograder.material.digests import judge_digest
from autograder.material.editions import released_editions
from autograder.material.student_copies import edition_of, make_student_copy
from autograder.material.workbook import Lesson
from autograder.reports.scores import require_distinct_columns
from autograder.store.ledger import Asked, Grading, LedgerEntry
from autograder.store.recording import Books
from autograder.values import Mark, Part
from autograder.workflows.maxima import Copy, copy_of, decide
from course_lib.files import digest
from course_lib.notebook.cells import check_id
from course_lib.notebook.reading import Unreadable, read_notebook
from course_lib.notebook.repair import rebuild
from course_lib.runner import Limits, Probe, Run

NO_TRACE = "the copy has no trace of it, and may be of an earlier release."
_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Job:
    batch: "Batch"
    student: str
    repairs: tuple[str, ...]
    assignment: Assignment  # as this student's copy asks it


class Batch:
    def __init__(
        self, books: Books, lesson: Lesson, student_copy: NotebookNode, limits: Limits
    ) -> None:
        self.books, self.course, self.ledger = books, books.course, books.ledger
        self.lesson, self.name, self.limits = lesson, lesson.name, asdict(limits)
        self.assignment = assignment_of(lesson, student_copy, self.course.secret)
        self.parts = _with_rubrics(self.assignment.parts, lesson)
        require_distinct_columns(self.name, self.parts)
        self.run: list[str] = []
        self._before = self._asked_before()
        self._in_doubt: dict[str, list[str]] = {}
        self._cases: dict[str, set[tuple[str, str]]] = {}

    def set_scheme(self) -> None:
        """Once the download is in the ledger, settle what the class is scored on."""
        copies = {}
        for entry in self.ledger.entries():
            self._cases[entry.student.id] = _cases(entry.grading.marks if entry.grading else [])
            if copy := self._copy(entry):
                copies[entry.student.id] = copy
        released = released_editions(self.lesson)
        decision = decide(copies, self.assignment.student_copy, released, self._before)
        self._in_doubt = decision.in_doubt
        version = digest(f"{self.assignment.version} {judge_digest(self.lesson)}".encode())
        self.ledger.set_scheme(version, self.parts, decision.asked)
        self.books.recorder.set_parts(self.ledger.all_parts)
        master = self.lesson.master.read_bytes()
        self.course.journal.write(self.course.master_file(self.name), master)

    def prepare(self, student: str) -> Iterator[tuple[Job, NotebookNode, list[Probe]]]:
        """The student's job for the runner, or none if they are held."""
        entry = self.ledger.find(student)
        assert entry
        try:
            submitted = self._read(entry)
            own = self.assignment.for_copy(submitted)
            rebuilt = rebuild(submitted, own.student_copy)
        except (Unreadable, FileNotFoundError) as error:
            self._hold(entry, str(error))
        except Exception as error:  # whatever one file does, the rest of the class is graded
            self._hold(entry, f"It could not be rebuilt: {type(error).__name__}: {error}")
        else:
            yield Job(self, student, tuple(rebuilt.notes), own), rebuilt.notebook, own.probes

    def record(self, job: Job, run: Run) -> None:
        entry = self.ledger.find(job.student)
        assert entry and entry.hand_in
        marks = mark_run(job.assignment, run)
        self._cases[job.student] = cases = _cases(marks)
        for other, theirs in self._cases.items():
            if other != job.student and cases & theirs:
                self._compare(self.ledger.find(other))
        new = Grading(
            original=entry.hand_in.original,
            version=self.ledger.version,
            limits=self.limits,
            repairs=self._on_what_was_asked(job.student, job.repairs),
            incidents=list(run.notes),
            marks=marks,
            answers=work_on(self.assignment, run.notebook),
            answers_are_html=False,
            results=result_digests(run, (m for m in marks if m.status != "correct")),
            doubts=self._doubts(job.student, marks),
        )
        copy = json.dumps(marking_copy(job.assignment, run), ensure_ascii=False)
        self.course.journal.write(self.course.marking_file(job.student, self.name), copy)
        self.books.put(job.student, replace(entry, grading=new, held_because=""))
        self.run.append(job.student)
        _log.debug("%s, %s: %s", self.name, job.student, {m.exercise: m.score for m in marks})

    def compare_all(self) -> None:
        """One student's new work can raise or settle a doubt about another's."""
        for entry in self.ledger.entries():
            self._compare(entry)

    def _compare(self, entry: LedgerEntry | None) -> None:
        if entry and entry.grading:
            doubts = self._doubts(entry.student.id, entry.grading.marks)
            if doubts != entry.grading.doubts:
                grading = replace(entry.grading, doubts=doubts)
                self.books.put(entry.student.id, replace(entry, grading=grading))

    def _doubts(self, student: str, marks: list[Mark]) -> dict[str, str]:
        short = {mark.exercise for mark in marks if (mark.score or 0) < mark.points}
        doubts = {name: NO_TRACE for name in self._in_doubt.get(student, []) if name in short}
        for exercise, case in sorted(_cases(marks)):
            if any((exercise, case) in own for who, own in self._cases.items() if who != student):
                doubts[exercise] = f"another student also entered the id {case!r}."
        return doubts

    def _on_what_was_asked(self, student: str, notes: tuple[str, ...]) -> list[str]:
        """An exercise that the student's copy never had was not deleted from it."""
        had = self.ledger.asked_of(student)[-1]
        new = [part.id for part in self.parts if part.id not in had]
        starts = tuple(f"{name}:" for exercise in new for name in (exercise, check_id(exercise)))
        starts += ("Deleted lesson cells",) * bool(new)
        return [note for note in notes if not note.startswith(starts)]

    def _asked_before(self) -> Asked:
        """A ledger of format 1 lists no editions. Its master is the one that it knew."""
        asked, master = self.ledger.asked, self.course.master_file(self.name)
        if asked.editions or not master.exists():
            return asked
        originals = [entry.hand_in.original for entry in self.ledger.entries() if entry.hand_in]
        editions = [replace(edition_of(make_student_copy(master)), name="")]
        return replace(asked, editions=editions, known_then=dict.fromkeys(originals, 1))

    def _copy(self, entry: LedgerEntry) -> Copy | None:
        if entry.hand_in is None or entry.hand_in.refused_because:
            return None
        try:
            return copy_of(entry.hand_in.original, self._read(entry), self.assignment.student_copy)
        except (Unreadable, FileNotFoundError):
            return None

    def _read(self, entry: LedgerEntry) -> NotebookNode:
        assert entry.hand_in
        original = self.course.original_file(entry.student.id, self.name, entry.hand_in.original)
        return read_notebook(original.read_bytes())

    def _hold(self, entry: LedgerEntry, reason: str) -> None:
        _log.debug("%s, %s: held: %s", self.name, entry.student.id, reason)
        self.ledger.save(replace(entry, held_because=reason))
        self.course.journal.remove(self.course.marking_file(entry.student.id, self.name))


def _cases(marks: list[Mark]) -> set[tuple[str, str]]:
    return {(mark.exercise, mark.case_id) for mark in marks if mark.case_id}


def _with_rubrics(parts: list[Part], lesson: Lesson) -> list[Part]:
    rubrics = {item.id: getattr(item, "rubric", ()) for item in lesson.items()}
    return [
        replace(part, rubric=[[c.text, c.points] for c in rubrics.get(part.id, ())])
        for part in parts
    ]
