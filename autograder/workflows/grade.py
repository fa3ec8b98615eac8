"""`workbook grade`, from a path to scores and feedback.

Every step is saved as it is done, and what remains is worked out from the course folder alone.
So a run that was killed is finished by the next one.
"""

import logging
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import asdict, dataclass, field, replace
from json import dumps
from pathlib import Path

from nbformat import NotebookNode
from nbgrader.api import Gradebook
from tqdm import tqdm

from autograder.authoring.staleness import require_built
from autograder.collect.archives import ArchiveLimits
from autograder.collect.attempts import collect
from autograder.lms.roster import read_roster
from autograder.marking.marking_copy import marking_copy
from autograder.material.assignment import assignment_of, mark_run, opening_of, work_on
from autograder.material.public_files import public_folder
from autograder.material.student_copies import make_student_copy
from autograder.material.workbook import Lesson, Workbook
from autograder.reports.publish import publish_all
from autograder.reports.scores import require_distinct_columns
from autograder.safe_html import code_html, prose_html
from autograder.sandbox.runner import Runner
from autograder.store.folder import GradingFolder, course_for_grading
from autograder.store.ledger import Grading, LedgerEntry
from autograder.store.nbgrader_gradebook import Recorder, open_gradebook
from autograder.store.standing import is_graded
from autograder.values import Result
from autograder.workflows.intake import known_students, take_in, update_missing
from course_lib.errors import WorkbookError
from course_lib.files import write_atomic
from course_lib.notebook.reading import Unreadable, read_notebook
from course_lib.notebook.repair import rebuild
from course_lib.runner import Limits, Probe, Run

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Settings:
    roster: Path | None = None
    confined: bool = True
    again: bool = False  # run even the submissions that have not changed
    limits: Limits = field(default_factory=Limits)
    archive_limits: ArchiveLimits = field(default_factory=ArchiveLimits)


@dataclass(frozen=True)
class Graded:
    """What one run did for one notebook."""

    results: list[Result]
    run: list[str]  # the students whose work was run
    scores_before: dict[str, float | None]
    outdated: dict[str, list[str]]  # by student: the answers that changed after a TA marked them


@dataclass(frozen=True)
class GradingRun:
    course: GradingFolder
    notebooks: dict[str, Graded]
    unused: dict[str, str]
    confinement: str


@dataclass(frozen=True)
class _Job:
    batch: "_Batch"
    student: str
    repairs: tuple[str, ...]


def grade(workbook: Workbook, path: Path, folder: Path, settings: Settings) -> GradingRun:
    GradingFolder(folder).require_course_or_room()
    lessons = workbook.built_lessons
    if not lessons:
        raise WorkbookError(f"{workbook.root} has no built notebook. Run `workbook build`.")
    student_copies = {name: make_student_copy(one.master) for name, one in lessons.items()}
    with ExitStack() as stack:
        # A first run makes no folder until it is known that there is something to grade.
        course = (
            stack.enter_context(course_for_grading(folder))
            if GradingFolder(folder).exists
            else None
        )
        known = known_students(course) if course else []
        collection = stack.enter_context(
            collect(path, student_copies, settings.roster, settings.archive_limits, known)
        )
        names = {submission.notebook for submission in collection.submissions}
        graded_before = course.notebooks() if course else []
        unfinished = {n for n in graded_before if course and course.ledger(n).was_cut_short}
        chosen = [lessons[name] for name in sorted(names | (unfinished & lessons.keys()))]
        _log.debug("%s: %d submissions of %s", path, len(collection.submissions), sorted(names))
        require_built(chosen)
        runner = stack.enter_context(
            Runner(
                settings.limits,
                confined=settings.confined,
                hidden=[*workbook.secret_paths, folder, path],
                bait=workbook.bait,
                material=stack.enter_context(public_folder(chosen)),
                openings=[opening_of(student_copies[lesson.name]) for lesson in chosen],
            )
        )
        course = course or stack.enter_context(course_for_grading(folder))
        book = stack.enter_context(open_gradebook(course.gradebook_file))
        batches = {
            lesson.name: _Batch(course, book, lesson, student_copies[lesson.name], settings)
            for lesson in chosen
        }
        unused = dict(collection.unused)
        for submission in collection.submissions:
            if not take_in(course, batches[submission.notebook].ledger, submission):
                unused[submission.file] = "A later attempt has been graded already."
        for name in names:
            write_atomic(course.master_file(name), lessons[name].master.read_bytes())
            update_missing(course, name, settings.roster)
            if settings.roster:
                is_worksheet = read_roster(settings.roster).kind == "worksheet"
                course.keep_roster(settings.roster, name, is_worksheet=is_worksheet)

        due = [(batch, student) for batch in batches.values() for student in batch.plan()]
        jobs = (job for batch, student in due for job in batch.prepare(student))
        with tqdm(total=len(due), desc="Grading", unit=" notebooks", disable=not due) as bar:
            for job, run in runner.run_all(jobs):
                job.batch.record(job, run)
                bar.update()
            bar.update(len(due) - bar.n)

        results = publish_all(course)
        graded = {name: batch.finish(results[name]) for name, batch in batches.items()}
        return GradingRun(course, graded, unused, runner.confinement)


class _Batch:
    """The work on one notebook."""

    def __init__(
        self,
        course: GradingFolder,
        book: Gradebook,
        lesson: Lesson,
        student_copy: NotebookNode,
        settings: Settings,
    ) -> None:
        name = lesson.name
        self.course, self.name, self.again = course, name, settings.again
        self.assignment = assignment_of(lesson, student_copy, course.secret)
        self.limits = asdict(settings.limits)
        self.ledger = course.ledger(name)
        self.run: list[str] = []
        parts = self.assignment.parts
        require_distinct_columns(name, parts)
        scores = {result.student.id: result.score for result in course.results(name)}
        self.scores_before = self.ledger.remember_scores(scores)
        self.recorder = Recorder(book, name, parts)
        self.ledger.set_scheme(self.assignment.version, parts)

    def plan(self) -> Iterator[str]:
        """The students whose work must be run."""
        recorded = self.course.recorded(self.name)
        for entry in self.ledger.entries():
            student = entry.student.id
            if entry.hand_in is None:
                continue
            if entry.hand_in.refused_because:
                self._hold(entry, entry.hand_in.refused_because)
            elif (
                self.again
                or entry.held_because
                or not is_graded(self.ledger, entry, recorded.get(student, {}))
                or not self.course.marking_file(student, self.name).exists()
                or self._may_gain_from_limits(entry.grading)
            ):
                yield student

    def prepare(self, student: str) -> Iterator[tuple[_Job, NotebookNode, list[Probe]]]:
        """The student's job for the runner, or none if they are held."""
        entry = self.ledger.find(student)
        assert entry and entry.hand_in
        original = self.course.original_file(student, self.name, entry.hand_in.original)
        try:
            rebuilt = rebuild(read_notebook(original.read_bytes()), self.assignment.student_copy)
        except Unreadable as error:
            self._hold(entry, str(error))
        except Exception as error:  # whatever one file does, the rest of the class is graded
            self._hold(entry, f"It could not be rebuilt: {type(error).__name__}: {error}")
        else:
            job = _Job(self, student, tuple(rebuilt.notes))
            yield job, rebuilt.notebook, self.assignment.probes

    def record(self, job: _Job, run: Run) -> None:
        """The ledger is written last, so until then the student is still due."""
        entry = self.ledger.find(job.student)
        assert entry and entry.hand_in
        marks, texts = mark_run(self.assignment, run), work_on(self.assignment, run.notebook)
        answers = {
            mark.exercise: (prose_html if mark.written else code_html)(texts[mark.exercise])
            for mark in marks
        }
        new = Grading(
            original=entry.hand_in.original,
            version=self.ledger.version,
            limits=self.limits,
            repairs=list(job.repairs),
            incidents=list(run.notes),
            marks=marks,
            answers=answers,
        )
        notes = [*entry.hand_in.notes, *new.repairs, *new.incidents]
        copy = marking_copy(self.assignment, run.notebook, marks, notes)
        write_atomic(
            self.course.marking_file(job.student, self.name), dumps(copy, ensure_ascii=False)
        )
        old = entry.grading
        outdated = self.recorder.save(
            entry.student, marks, _changed(old, new), old.outdated if old else {}
        )
        self.ledger.save(replace(entry, grading=replace(new, outdated=outdated), held_because=""))
        self.run.append(job.student)
        _log.debug("%s, %s: %s", self.name, job.student, {m.exercise: m.score for m in marks})

    def finish(self, results: list[Result]) -> Graded:
        self.ledger.forget_scores()
        awaiting = {result.student.id: result.awaiting_marks for result in results}
        outdated = {
            entry.student.id: [e for e in awaiting[entry.student.id] if e in entry.grading.outdated]
            for entry in self.ledger.entries()
            if entry.grading
        }
        return Graded(results, self.run, self.scores_before, outdated)

    def _hold(self, entry: LedgerEntry, reason: str) -> None:
        _log.debug("%s, %s: held: %s", self.name, entry.student.id, reason)
        self.ledger.save(replace(entry, held_because=reason))
        self.course.marking_file(entry.student.id, self.name).unlink(missing_ok=True)
        self.recorder.withdraw(entry.student.id)

    def _may_gain_from_limits(self, grading: Grading | None) -> bool:
        if grading is None or not grading.incidents:
            return False
        return any(limit > grading.limits.get(name, limit) for name, limit in self.limits.items())


def _changed(old: Grading | None, new: Grading) -> set[str]:
    """The exercises on which a TA's earlier mark would be a mark for something else."""
    before = {mark.exercise: mark for mark in old.marks} if old else {}
    changed = set()
    for mark in new.marks:
        name, earlier = mark.exercise, before.get(mark.exercise)
        if old is None or earlier is None or earlier.points != mark.points:
            changed.add(name)
        elif old.original != new.original:
            same_text = old.answers[name].split() == new.answers[name].split()
            if not same_text or earlier.score != mark.score:
                changed.add(name)
    return changed
