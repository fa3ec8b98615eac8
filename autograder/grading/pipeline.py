"""`workbook grade`, from a path to scores and feedback.

Every step is saved as it is done, and what remains is worked out from the course folder alone.
So a run that was killed is finished by the next one.
"""

from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import asdict, dataclass, field, replace
from json import dumps
from pathlib import Path

from nbformat import NotebookNode
from nbgrader.api import Gradebook
from tqdm import tqdm

from autograder.authoring.student_copies import student_copy
from autograder.grading.archives import ArchiveLimits
from autograder.grading.collect import collect
from autograder.grading.course import Course, course_for_grading
from autograder.grading.files import write_whole
from autograder.grading.inert import code_html, prose_html
from autograder.grading.intake import known_students, take_in, update_missing
from autograder.grading.judging import Assignment, mark_run, work_on
from autograder.grading.ledger import Entry, Grading
from autograder.grading.marking_copy import marking_copy
from autograder.grading.record import Recorder, open_gradebook
from autograder.grading.run import Runner
from autograder.grading.scores import require_distinct_columns
from autograder.grading.standing import is_graded
from autograder.grading.values import Result
from autograder.keymaker import make_grading_keys
from autograder.paths import master_paths
from course_lib.student.reading import Unreadable, read_notebook
from course_lib.student.repair import rebuild
from course_lib.student.runner import Limits, Probe, Run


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
class Outcome:
    course: Course
    notebooks: dict[str, Graded]
    unused: dict[str, str]
    confinement: str


@dataclass(frozen=True)
class _Job:
    batch: "_Batch"
    student: str
    repairs: tuple[str, ...]


def grade(path: Path, folder: Path, settings: Settings) -> Outcome:
    Course(folder).require_course_or_room()
    masters = master_paths()
    templates = {name: student_copy(master) for name, master in masters.items()}
    with ExitStack() as stack:
        # A first run makes no folder until it is known that there is something to grade.
        course = stack.enter_context(course_for_grading(folder)) if Course(folder).exists else None
        known = known_students(course) if course else []
        collection = stack.enter_context(
            collect(path, templates, settings.roster, settings.archive_limits, known)
        )
        runner = stack.enter_context(
            Runner(settings.limits, confined=settings.confined, hidden=[folder, path])
        )
        course = course or stack.enter_context(course_for_grading(folder))
        book = stack.enter_context(open_gradebook(course.gradebook_file))

        names = {submission.notebook for submission in collection.submissions}
        unfinished = {n for n in course.notebooks() if course.ledger(n).was_cut_short}
        batches = {
            name: _Batch(course, book, name, templates[name], settings)
            for name in sorted(names | (unfinished & templates.keys()))
        }
        unused = dict(collection.unused)
        for submission in collection.submissions:
            if not take_in(course, batches[submission.notebook].ledger, submission):
                unused[submission.file] = "A later attempt has been graded already."
        for name in names:
            write_whole(course.master_file(name), masters[name].read_bytes())
            update_missing(course, name, settings.roster)
            if settings.roster:
                course.keep_roster(settings.roster, name)

        due = [(batch, student) for batch in batches.values() for student in batch.plan()]
        jobs = (job for batch, student in due for job in batch.prepare(student))
        with tqdm(total=len(due), desc="Grading", unit=" notebooks", disable=not due) as bar:
            for job, run in runner.run_all(jobs):
                job.batch.record(job, run)
                bar.update()
            bar.update(len(due) - bar.n)

        results = course.publish_all()
        graded = {name: batch.finish(results[name]) for name, batch in batches.items()}
        return Outcome(course, graded, unused, runner.confinement)


class _Batch:
    """The work on one notebook."""

    def __init__(
        self, course: Course, book: Gradebook, name: str, template: NotebookNode, settings: Settings
    ) -> None:
        self.course, self.name, self.again = course, name, settings.again
        self.assignment = Assignment(template, make_grading_keys(name, course.secret))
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
            rebuilt = rebuild(read_notebook(original.read_bytes()), self.assignment.template)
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
        write_whole(
            self.course.marking_file(job.student, self.name), dumps(copy, ensure_ascii=False)
        )
        old = entry.grading
        outdated = self.recorder.save(
            entry.student, marks, _changed(old, new), old.outdated if old else {}
        )
        self.ledger.save(replace(entry, grading=replace(new, outdated=outdated), held_because=""))
        self.run.append(job.student)

    def finish(self, results: list[Result]) -> Graded:
        self.ledger.forget_scores()
        awaiting = {result.student.id: result.awaiting_marks for result in results}
        outdated = {
            entry.student.id: [e for e in awaiting[entry.student.id] if e in entry.grading.outdated]
            for entry in self.ledger.entries()
            if entry.grading
        }
        return Graded(results, self.run, self.scores_before, outdated)

    def _hold(self, entry: Entry, reason: str) -> None:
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
