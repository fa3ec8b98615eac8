"""`workbook grade`, from a path to scores and feedback.

Every step is saved as it is done, and what remains is worked out from the record alone.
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
from autograder.coursework import Result
from autograder.material.editions import released_editions
from autograder.material.exams import exam_folders, is_sealed
from autograder.material.student_copies import make_student_copy
from autograder.material.workbook import Workbook, choose_notebooks
from autograder.reports.publish import publish
from autograder.store.facts import RunFinished
from autograder.store.folder import CourseFolder
from autograder.store.notebook_record import NotebookRecord
from autograder.workflows.intake import Intake, known_students
from autograder.workflows.opening import course_for_grading, course_or_room
from autograder.workflows.runs import RunRecorder, unfinished_runs
from course_lib.errors import WorkbookError

if TYPE_CHECKING:
    from autograder.sandbox.runner import Runner
    from autograder.workflows.judging import Judging

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class GradeOptions:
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
    uncounted: list[str]  # exercises that the class's copies did not have


@dataclass(frozen=True)
class GradingRun:
    course: CourseFolder
    notebooks: dict[str, Graded]
    unused: dict[str, str]
    remarks: list[str]


def grade(workbook: Workbook, path: Path, folder: Path, settings: GradeOptions) -> GradingRun:
    course, lessons = course_or_room(folder), workbook.built_lessons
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
        unfinished = [fact for fact in unfinished_runs(course) if fact.notebook in lessons]
        cut_short = {fact.notebook for fact in unfinished}
        _log.debug("%s: %d submissions of %s", path, len(collection.submissions), sorted(given))
        chosen = [lessons[name] for name in sorted(given | cut_short)]
        require_built(chosen)

        intakes = []
        for lesson in chosen:
            record = course.record_of(lesson.name)
            folders = exam_folders(workbook, lesson)
            intakes.append(
                Intake(
                    course,
                    record,
                    lesson,
                    settings.limits,
                    again=settings.again,
                    exam_folders=folders,
                )
            )
            own = [one for one in collection.submissions if one.notebook == lesson.name]
            intakes[-1].consider(own, settings.roster, insist=settings.replace)
            if not named and len(lessons) > 1:
                intakes[-1].require_meant(own, path)
        busy = [one for one in intakes if one.name in cut_short or one.needs_keys()]
        # The sandbox warms up while the keys are made.
        hidden = [folder, path]
        runner = _start(stack, workbook, busy, student_copies, hidden, settings) if busy else None
        if is_new:
            stack.enter_context(course_for_grading(course))
            if course.notebooks():
                raise WorkbookError(f"Another `workbook grade` has just made {folder}. Try again.")
        run, records = RunRecorder(course, path), {one.name: one.record for one in intakes}
        judgings = {
            one.name: _judging(workbook, one, run, student_copies, settings) for one in busy
        }

        if runner:  # it is still warming up, so there is time to look for damage that lies unread
            course.record.mend(thoroughly=True)
        publish(course, records)  # which first takes in any marks given through nbgrader
        before, groups = {}, {}
        for one in intakes:
            killed = [fact.change for fact in unfinished]
            one.record.refresh()
            earlier = NotebookRecord(course.record, one.name, killed) if killed else one.record
            before[one.name] = {result.student.id: result.score for result in earlier.results()}
            groups[one.name] = one.take_in(run, settings.roster if one.name in given else None)
        limits = _run(runner, [(one, judgings[one.name]) for one in busy]) if runner else None

        publish(course, records)
        graded, unused = {}, dict(collection.unused)
        for one in intakes:
            name, record = one.name, one.record
            ran = list(judgings[name].students_run) if name in judgings else []
            uncounted = [
                part.id for part in record.all_parts if part.id not in record.asked.of_class
            ]
            graded[name] = Graded(record.results(), ran, before[name], groups[name], uncounted)
            unused |= one.passed_over
            end = one.ending(limits or record.last(RunFinished).default_limits)
            run.finish(record, end, was_cut_short=name in cut_short)
        remarks = [runner.confinement] if runner else []
        return GradingRun(
            course, graded, unused, remarks + [it for one in busy for it in one.remarks]
        )


def _start(
    stack: ExitStack,
    workbook: Workbook,
    intakes: list[Intake],
    student_copies: StudentCopies,
    hidden: list[Path],
    settings: GradeOptions,
) -> "Runner":
    from autograder.material.assignment import opening_of
    from autograder.material.public_files import public_folder
    from autograder.sandbox.runner import Runner
    from course_lib.runner import Limits

    lessons, deals = [one.lesson for one in intakes], {one.name: one.deals for one in intakes}
    records = [path for one in intakes for path in one.deal_folders if path.is_dir()]
    return stack.enter_context(
        Runner(
            Limits(**settings.limits),
            confined=settings.confined,
            container=settings.container,
            hidden=[*workbook.secret_paths, *records, *hidden],
            canaries=workbook.canaries,
            material=stack.enter_context(public_folder(lessons, deals)),
            openings=[opening_of(student_copies[one.name]) for one in intakes],
            expected=sum(len(one.due(asdict(Limits()))) for one in intakes),
        )
    )


def _judging(
    workbook: Workbook,
    intake: Intake,
    run: RunRecorder,
    student_copies: StudentCopies,
    settings: GradeOptions,
) -> "Judging":
    from autograder.workflows.judging import Judging
    from course_lib.runner import Limits

    limits, is_exam = Limits(**settings.limits), is_sealed(workbook, intake.lesson)
    return Judging(intake, run, student_copies[intake.name], limits, is_exam=is_exam)


def _run(runner: "Runner", work: list[tuple[Intake, "Judging"]]) -> dict[str, float]:
    """Run and judge all that is due. Returns the default limits."""
    from tqdm import tqdm

    from course_lib.runner import Limits

    defaults = asdict(Limits())
    for _, judging in work:
        judging.set_scheme()
    due = [(judging, attempt) for intake, judging in work for attempt in intake.due(defaults)]
    jobs = (job for judging, attempt in due for job in judging.prepare(*attempt))
    with tqdm(total=len(due), desc="Grading", unit=" notebooks", disable=not due) as bar:
        for job, run in runner.run_all(jobs):
            job.judging.judge(job, run)
            bar.update()
        bar.update(len(due) - bar.n)
    for _, judging in work:
        judging.compare_all()
    return defaults
