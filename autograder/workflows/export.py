"""`workbook export`: one notebook's final marks and feedback, as files for the LMS."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path

from autograder.coursework import Result
from autograder.lms.export_plan import ExportPlan, plan_export
from autograder.lms.lateness import SeenTable
from autograder.lms.marks import MADE_UP
from autograder.lms.settings import ExportOptions, ExportSettings
from autograder.lms.summary import summary
from autograder.lms.uploads import feedback_zip, marks_file, with_corrections
from autograder.material.workbook import choose_notebooks
from autograder.reports.feedback import FeedbackPages
from autograder.reports.publish import publish
from autograder.store.folder import CourseFolder
from autograder.store.notebook_record import CLASS, NotebookRecord
from autograder.workflows.opening import open_course
from autograder.workflows.rosters import keep_roster
from autograder.workflows.runs import new_change
from course_lib.errors import WorkbookError
from course_lib.files import write_atomic

_TABLES = ("times", "groups")


@dataclass(frozen=True)
class Export:
    notebook: str
    plan: ExportPlan
    remembered: dict[str, object]  # the options that were used without being given this time
    notes: list[str]
    marks_file: Path
    feedback_file: Path


def export(
    folder: Path,
    name: str | None,
    given: ExportOptions,
    gradebook: Path | None = None,
    out: Path | None = None,
    forget: Sequence[str] = (),
    *,
    unseal: bool = False,
) -> Export:
    """Write both files, and remember `given` and `gradebook` for this notebook.

    The options named in `forget` are dropped first, even if the export then stops with a question.
    """
    with open_course(folder) as course:
        record = course.record_of(notebook := _one_notebook(course, name))
        _remember(record, before := record.last(ExportSettings).without(*forget))
        others = _other_exports(course, notebook)
        given = _with_replaced_column(course, given, others)
        taken = [options.column for options in others.values() if options.column]
        plan = plan_export(record.export_inputs(), given, gradebook, taken)
        for other, options in others.items():
            is_shared = plan.column and plan.column.roster.has_shared_columns
            if is_shared and options.column == plan.settings.options.column:
                plan = _sharing_a_column(plan, notebook, course.record_of(other))
        notes = [*summary(plan.finals, plan.column, plan.policy), *plan.remarks]
        notes += [
            f"{file} has changed since it was remembered. To use it, add --{option} {file}"
            for option, file in before.edited_tables().items()
            if option not in given.given
        ]
        inputs = [gradebook, course.roster(notebook), given.times, given.groups]
        default = course.folder / "export" / f"{notebook}.csv"
        marks = destination(out, default, [*inputs, course.scores_file(notebook)])
        feedback = marks.with_name(f"{marks.stem}-feedback.zip")

        # Remembered first, so that no file for upload is ever made from options that are lost.
        exported = with_corrections(before.exported, plan.finals, datetime.now(UTC))
        if gradebook:
            _remember_roster(course, record, gradebook, plan)
        _remember(record, _with_copies(course, replace(plan.settings, exported=exported), given))
        publish(course, {notebook: record}, whole=[notebook])
        pages = FeedbackPages(course, record, unseal=unseal)
        notes += [_held_back(pages.waiting_for)] if pages.waiting_for else []
        write_atomic(feedback, _feedback(pages, record, plan))
        write_atomic(marks, marks_file(plan.finals, plan.column, exported))
    reused = plan.settings.options.without("column", *given.given).given
    remembered = {name: before.originals.get(name, value) for name, value in reused.items()}
    return Export(notebook, plan, remembered, notes, marks, feedback)


def _remember(record: NotebookRecord, settings: ExportSettings) -> None:
    if settings != record.last(ExportSettings):
        record.add(new_change(), [(CLASS, settings)])


def _remember_roster(
    course: CourseFolder, record: NotebookRecord, gradebook: Path, plan: ExportPlan
) -> None:
    own, for_course = keep_roster(course, record, gradebook)
    if for_course and plan.roster and not plan.roster.system.takes_new_column:
        course.record.add(new_change(), "", [(CLASS, for_course)])
    record.add(new_change(), [(CLASS, own)] if own else [])


def _with_copies(
    course: CourseFolder, settings: ExportSettings, given: ExportOptions
) -> ExportSettings:
    """Tables are copied, since the TA may use the same file's name for the next assignment."""
    files = {name: file for name, file in given.given.items() if name in _TABLES}
    copies = {name: course.keep_table(name + f.suffix, f.read_bytes()) for name, f in files.items()}
    tables = list(settings.time_tables)
    if given.times:
        table = SeenTable(copies["times"], tables.pop().attempts)
        tables += [table] * (table not in tables[-1:])
    return replace(
        settings,
        options=replace(settings.options, **copies),  # type: ignore[arg-type]
        originals=settings.originals | {name: str(file.resolve()) for name, file in files.items()},
        time_tables=tuple(tables),
    )


def _other_exports(course: CourseFolder, notebook: str) -> dict[str, ExportOptions]:
    last = {fact.notebook: fact for fact in course.record.of_kind(ExportSettings)}
    others = (name for name in course.notebooks() if name != notebook and name in last)
    return {name: course.record.body(last[name]).options for name in others}


def _with_replaced_column(
    course: CourseFolder, given: ExportOptions, others: dict[str, ExportOptions]
) -> ExportOptions:
    if not given.replaces:
        return given
    replaced = _one_notebook(course, given.replaces)
    if replaced not in others:
        raise WorkbookError(
            f"--replaces {replaced}: name another notebook, which has been exported already."
        )
    return replace(given, replaces=replaced, column=given.column or others[replaced].column)


def _sharing_a_column(plan: ExportPlan, notebook: str, other: NotebookRecord) -> ExportPlan:
    """Two notebooks can fill one column. For a student who did both, the make-up counts."""
    theirs = {final.key for final in other.finals() if final.result.status != "missing"}
    both = [f for f in plan.finals if f.key in theirs and f.result.status != "missing"]
    heading, finals = plan.settings.options.column, plan.finals
    if plan.settings.options.replaces == other.name:
        pass
    elif other.last(ExportSettings).options.replaces == notebook:
        finals = [replace(f, mark=None, withheld=MADE_UP) if f.key in theirs else f for f in finals]
    elif both:
        raise WorkbookError(
            f"The column {heading!r} has the marks for {other.name}, and {len(both)} of these "
            f"students have work in both, such as {both[0].name or both[0].id}. If {notebook} is a "
            f"make-up that counts in its place, add --replaces {other.name}. If the column was a "
            f"mistake, first run: workbook export --notebook {other.name} --forget column"
        )
    remark = f"The column {heading!r} also has the marks for {other.name}."
    return replace(plan, finals=finals, remarks=[*plan.remarks, remark])


def graded_notebooks(course: CourseFolder, name: str | None) -> list[str]:
    """The one that `name` chooses, or else all."""
    graded = course.notebooks()
    if not graded:
        raise WorkbookError(f"Nothing has been graded in {course.folder}. Run `workbook grade`.")
    return choose_notebooks([name] if name else [], graded)


def _one_notebook(course: CourseFolder, name: str | None) -> str:
    notebook, *others = graded_notebooks(course, name)
    if others:
        choices = "".join(f"\n  --notebook {name}" for name in (notebook, *others))
        raise WorkbookError(f"Which notebook? Add one of:{choices}")
    return notebook


def _held_back(students: list[str]) -> str:
    some = ", ".join(students[:3]) + (f" and {len(students) - 3} more" if students[3:] else "")
    return (
        "The feedback holds back the verdicts on work for credit, since the due date or an "
        f"extension is still open for {some}. Export again afterwards, or add --unseal."
    )


def _feedback(pages: FeedbackPages, record: NotebookRecord, plan: ExportPlan) -> bytes:
    present = record.present

    def file_of(result: Result) -> str:
        return present[result.student.id].latest.file

    return feedback_zip(plan.finals, pages.page, file_of)


def destination(out: Path | None, default: Path, inputs: list[Path | None]) -> Path:
    """The file that `--out` means, unless it is one of the `inputs`."""
    path = out or default
    if path.is_dir() or not path.suffix:
        path /= default.name
    if path.suffix.lower() != default.suffix:
        raise WorkbookError(f"--out {out}: give a folder, or a name that ends in {default.suffix}.")
    if path.exists() and any(file and file.exists() and path.samefile(file) for file in inputs):
        raise WorkbookError(f"The export would overwrite {path}. Choose another name with --out.")
    return path
