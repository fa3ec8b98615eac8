"""`workbook export`: one notebook's final marks and feedback, as files for the LMS."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path

from autograder.lms.marks import Plan, plan_export
from autograder.lms.settings import Options, edited_tables, read_settings, save_settings
from autograder.lms.summary import summary
from autograder.lms.uploads import feedback_zip, marks_file, with_corrections
from autograder.material.workbook import choose_notebooks
from autograder.reports.feedback import FeedbackPages
from autograder.reports.publish import publish_all
from autograder.store.folder import GradingFolder
from autograder.values import Result
from autograder.workflows.opening import open_course
from course_lib.errors import WorkbookError
from course_lib.files import write_atomic


@dataclass(frozen=True)
class Export:
    notebook: str
    plan: Plan
    remembered: dict[str, object]  # the options that were used without being given this time
    notes: list[str]
    marks_file: Path
    feedback_file: Path


def export(
    folder: Path,
    name: str | None,
    given: Options,
    gradebook: Path | None = None,
    out: Path | None = None,
    forget: Sequence[str] = (),
) -> Export:
    """Write both files, and remember `given` and `gradebook` for this notebook.

    The options named in `forget` are dropped first, even if the export then stops with a question.
    """
    with open_course(folder) as course:
        notebook = _one_notebook(course, name)
        settings = read_settings(course.folder, notebook)
        if forget:
            settings = replace(settings, options=settings.options.without(*forget))
            save_settings(course.folder, notebook, settings)
        plan = plan_export(course, notebook, course.results(notebook), settings, given, gradebook)
        notes = [*summary(plan.finals, plan.column, plan.policy), *plan.remarks]
        notes += [
            f"{file} has changed since it was remembered. To use it, add --{option} {file}"
            for option, file in edited_tables(settings).items()
            if option not in given.given
        ]
        inputs = [gradebook, course.roster(notebook), given.times, given.groups]
        default = course.folder / "export" / f"{notebook}.csv"
        marks = destination(out, default, [*inputs, course.scores_file(notebook)])
        feedback = marks.with_name(f"{marks.stem}-feedback.zip")

        # Remembered first, so that no file for upload is ever made from options that are lost.
        kind = plan.roster.kind if plan.roster else ""
        record = with_corrections(settings.exported, plan.finals, datetime.now(UTC))
        if gradebook and plan.roster:
            is_own = plan.roster.is_for_one_assignment or plan.roster.system.takes_new_column
            course.keep_roster(gradebook, notebook, is_worksheet=is_own)
        settings = replace(settings, options=plan.options, table_kind=kind, exported=record)
        save_settings(course.folder, notebook, settings)
        write_atomic(feedback, _feedback(course, notebook, plan))
        write_atomic(marks, marks_file(plan.finals, plan.column, record))
        publish_all(course)
    reused = plan.options.without("column", *given.given).given
    remembered = {name: settings.originals.get(name, value) for name, value in reused.items()}
    return Export(notebook, plan, remembered, notes, marks, feedback)


def graded_notebooks(course: GradingFolder, name: str | None) -> list[str]:
    """The one that `name` chooses, or else all."""
    graded = course.notebooks()
    if not graded:
        raise WorkbookError(f"Nothing has been graded in {course.folder}. Run `workbook grade`.")
    return choose_notebooks([name] if name else [], graded)


def _one_notebook(course: GradingFolder, name: str | None) -> str:
    notebook, *others = graded_notebooks(course, name)
    if others:
        choices = "".join(f"\n  --notebook {name}" for name in (notebook, *others))
        raise WorkbookError(f"Which notebook? Add one of:{choices}")
    return notebook


def _feedback(course: GradingFolder, notebook: str, plan: Plan) -> bytes:
    ledger = course.ledger(notebook)

    def file_of(result: Result) -> str:
        entry = ledger.find(result.student.id)
        return entry.hand_in.file if entry and entry.hand_in else ""

    return feedback_zip(plan.finals, FeedbackPages(course, notebook).page, file_of)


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
