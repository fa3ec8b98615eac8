"""`workbook grade`, from a path to scores and feedback.

Every step is saved as it is done, and what remains is worked out from the course folder alone.
So a run that was killed is finished by the next one.
"""

import logging
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from autograder.authoring.staleness import require_built
from autograder.collect.archives import ArchiveLimits
from autograder.collect.attempts import collect
from autograder.collect.contents import StudentCopies
from autograder.lms.roster import read_roster
from autograder.material.editions import released_editions
from autograder.material.student_copies import make_student_copy
from autograder.material.workbook import Workbook, choose_notebooks
from autograder.store.folder import GradingFolder, course_for_grading
from autograder.store.marks import follow_scheme
from autograder.store.nbgrader_gradebook import connect, has_gradebook
from autograder.store.recording import Books
from autograder.values import Result
from autograder.workflows.intake import apply_roster, known_students
from autograder.workflows.opening import is_published, publish_notebooks
from autograder.workflows.plan import Plan
from autograder.workflows.recovery import rebuild_gradebook
from course_lib.errors import WorkbookError

if TYPE_CHECKING:
    from autograder.sandbox.runner import Runner
    from autograder.workflows.batch import Batch

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Settings:
    roster: Path | None = None
    notebooks: Sequence[str] = ()  # what the download is for
    confined: bool = True
    container: bool = False
    again: bool = False  # run even the submissions that have not changed
    replace: bool = False  # the download's attempts count, whatever came before
    limits: Mapping[str, Any] = field(default_factory=dict)  # those that are not the default
    archive_limits: ArchiveLimits = field(default_factory=ArchiveLimits)


@dataclass(frozen=True)
class Graded:
    """What one run did for one notebook."""

    results: list[Result]
    run: list[str]  # the students whose work was run
    scores_before: dict[str, float | None]
    unknown_groups: list[str]


@dataclass(frozen=True)
class GradingRun:
    course: GradingFolder
    notebooks: dict[str, Graded]
    unused: dict[str, str]
    remarks: list[str]


def grade(workbook: Workbook, path: Path, folder: Path, settings: Settings) -> GradingRun:
    course, lessons = GradingFolder(folder), workbook.built_lessons
    course.require_course_or_room()
    if not lessons:
        raise WorkbookError(f"{workbook.root} has no built notebook. Run `workbook build`.")
    named = choose_notebooks(settings.notebooks, lessons) if settings.notebooks else []
    student_copies = {name: make_student_copy(one.master) for name, one in lessons.items()}
    with ExitStack() as stack:
        # A first run makes no folder until it is known that there is something to grade.
        if not (is_new := not course.exists):
            stack.enter_context(course_for_grading(course))
        collection = stack.enter_context(
            collect(
                path,
                student_copies,
                settings.roster,
                settings.archive_limits,
                known_students(course),
                notebooks=named,
                earlier=lambda n: [c for one in released_editions(lessons[n]) for c in one.cells],
                kept_roster=course.roster,
            )
        )
        given = {submission.notebook for submission in collection.submissions} | set(named)
        given &= {*course.notebooks(), *(one.notebook for one in collection.submissions)}
        unfinished = {name for name in lessons if course.ledger(name).was_cut_short}
        _log.debug("%s: %d submissions of %s", path, len(collection.submissions), sorted(given))
        chosen = [lessons[name] for name in sorted(given | unfinished)]
        require_built(chosen)
        remarks = (
            [] if is_new or has_gradebook(course.gradebook_file) else rebuild_gradebook(course)
        )

        plans = [Plan(course, one, settings.limits, again=settings.again) for one in chosen]
        for plan in plans:
            own = [one for one in collection.submissions if one.notebook == plan.name]
            plan.consider(own, settings.roster, insist=settings.replace)
            if not named and len(lessons) > 1:
                plan.require_meant(own, path)
        busy, runner = [plan for plan in plans if plan.needs_keys()], None
        if busy:  # the sandbox warms up while the keys are made
            runner = _start(stack, workbook, busy, student_copies, [folder, path], settings)
            remarks.append(runner.confinement)
        if is_new:
            stack.enter_context(course_for_grading(course))
            if course.notebooks():
                raise WorkbookError(f"Another `workbook grade` has just made {folder}. Try again.")
        db = stack.enter_context(connect(course.gradebook_file))
        books = {plan.name: Books(course, plan.ledger, db) for plan in plans}
        batches = {p.name: _batch(books[p.name], p, student_copies, settings) for p in busy}

        stale = set() if is_published(course) else set(course.notebooks())
        course.migrate()
        course.journal.begin(path)
        before, groups = {}, {}
        for plan in plans:
            before[plan.name] = {one.student.id: one.score for one in course.results(plan.name)}
            if plan in busy:
                before[plan.name] = plan.ledger.remember_scores(before[plan.name])
            plan.take_in()
            if settings.roster and plan.name in given:
                is_worksheet = read_roster(settings.roster).is_for_one_assignment
                course.keep_roster(settings.roster, plan.name, is_worksheet=is_worksheet)
            groups[plan.name] = apply_roster(books[plan.name])
        if runner:
            _run(runner, [(plan, batches[plan.name]) for plan in busy])

        if stale or busy or course.journal.has_changes:
            publish_notebooks(course, stale | books.keys())
        course.journal.end()
        graded, unused = {}, dict(collection.unused)
        for plan in plans:
            name = plan.name
            run = batches[name].run if name in batches else []
            graded[name] = Graded(course.results(name), run, before[name], groups[name])
            unused |= plan.passed_over
            plan.ledger.forget_scores()
        return GradingRun(course, graded, unused, remarks)


def _start(
    stack: ExitStack,
    workbook: Workbook,
    plans: list[Plan],
    student_copies: StudentCopies,
    hidden: list[Path],
    settings: Settings,
) -> "Runner":
    from autograder.material.assignment import opening_of
    from autograder.material.public_files import public_folder
    from autograder.sandbox.runner import Runner
    from course_lib.runner import Limits

    return stack.enter_context(
        Runner(
            Limits(**settings.limits),
            confined=settings.confined,
            container=settings.container,
            hidden=[*workbook.secret_paths, *hidden],
            bait=workbook.bait,
            material=stack.enter_context(public_folder(plan.lesson for plan in plans)),
            openings=[opening_of(student_copies[plan.name]) for plan in plans],
        )
    )


def _batch(books: Books, plan: Plan, student_copies: StudentCopies, settings: Settings) -> "Batch":
    from autograder.workflows.batch import Batch
    from course_lib.runner import Limits

    return Batch(books, plan.lesson, student_copies[plan.name], Limits(**settings.limits))


def _run(runner: "Runner", work: list[tuple[Plan, "Batch"]]) -> None:
    from tqdm import tqdm

    from course_lib.runner import Limits

    defaults = asdict(Limits())
    for _, batch in work:
        batch.set_scheme()
    due = [(batch, student) for plan, batch in work for student in plan.due(defaults)]
    jobs = (job for batch, student in due for job in batch.prepare(student))
    with tqdm(total=len(due), desc="Grading", unit=" notebooks", disable=not due) as bar:
        for job, run in runner.run_all(jobs):
            job.batch.record(job, run)
            bar.update()
        bar.update(len(due) - bar.n)
    for plan, batch in work:
        batch.compare_all()
        follow_scheme(plan.course, plan.name)
        plan.ledger.note_current(plan.inputs, defaults)
