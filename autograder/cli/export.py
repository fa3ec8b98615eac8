"""`workbook export`. It imports what it needs only when it is run."""

from argparse import ArgumentParser, BooleanOptionalAction, Namespace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from autograder.material.workbook import choose_notebooks
from course_lib.errors import WorkbookError
from course_lib.files import write_atomic
from course_lib.student.cli import Commands

if TYPE_CHECKING:
    from autograder.store.folder import GradingFolder
    from autograder.values import Result

_UPLOAD = {
    "canvas": "In Canvas: Grades, Import. For feedback: the assignment, Re-Upload Submissions.",
    "worksheet": "In the Moodle assignment: Upload grading worksheet, then Upload multiple "
    "feedback files in a zip.",
    "moodle": "In Moodle: Grades, Import, CSV file. For feedback: the assignment, Upload multiple "
    "feedback files in a zip.",
}


def add_commands(commands: Commands) -> None:
    export = commands.add_parser("export", help="write the marks and feedback for the LMS")
    export.add_argument(
        "gradebook",
        nargs="?",
        type=Path,
        metavar="GRADEBOOK.csv",
        help="the LMS's own export, to fill in a copy of (default: the roster given to grade)",
    )
    _add_shared(export, "the marks file (default: DIR/export/NOTEBOOK.csv)")
    export.add_argument("--column", metavar="HEADING", help="the column that takes the marks")
    export.add_argument(
        "--scale", action=BooleanOptionalAction, help="convert marks to the column's own maximum"
    )
    export.add_argument("--due", metavar="DATE", help='such as 2026-10-01 or "2026-10-01 17:00"')
    export.add_argument("--penalty", metavar="PERCENT", help="of the score, lost each day late")
    export.add_argument(
        "--times", type=Path, metavar="FILE", help="a table of Student, Submitted and Extension"
    )
    export.set_defaults(run=_export)


def _add_shared(parser: ArgumentParser, out: str) -> None:
    parser.add_argument(
        "--course", type=Path, default=Path("course"), metavar="DIR", help="default: course"
    )
    parser.add_argument("--notebook", metavar="N", help="such as 07, if several were graded")
    parser.add_argument("--out", type=Path, metavar="FILE", help=out)


def _export(options: Namespace) -> None:
    from autograder.collect.archives import printable
    from autograder.lms.dates import read_time
    from autograder.lms.lateness import read_penalty
    from autograder.lms.lms_gradebook import find_column
    from autograder.lms.roster import read_roster
    from autograder.reports.publish import page_of
    from autograder.workflows import export
    from autograder.workflows.opening import open_course

    if (options.penalty or options.times) and not options.due:
        raise WorkbookError("--penalty and --times need the due date. Give it with --due.")
    due = read_time(options.due, "--due") if options.due else None
    percent = read_penalty(options.penalty) if options.penalty else 0.0
    with open_course(options.course) as course:
        notebook, *others = _notebooks(course, options.notebook)
        if others:
            choices = "".join(f"\n  --notebook {name}" for name in (notebook, *others))
            raise WorkbookError(f"Which notebook? Add one of:{choices}")
        results, ledger = course.results(notebook), course.ledger(notebook)
        source = options.gradebook or course.roster(notebook)
        roster = read_roster(source) if source else None
        column, policy, remarks = None, None, list[str]()
        if roster and (options.gradebook or options.column or roster.kind != "plain"):
            column = find_column(roster, notebook, options.column)
        elif options.column:
            raise WorkbookError("--column needs a gradebook file to look in.")
        if due:
            again = ledger.resubmitted_since(source) if source else []
            policy, remarks = export.late_policy(
                due, percent, options.times, results, roster, again
            )
        finals = export.final_marks(results, column, policy, options.scale)

        inputs = [source, course.roster(notebook), options.times, course.scores_file(notebook)]
        marks = _destination(options.out, course.folder / "export" / f"{notebook}.csv", inputs)
        feedback = marks.with_name(f"{marks.stem}-feedback.zip")

        def file_of(result: "Result") -> str:
            entry = ledger.find(result.student.id)
            return entry.hand_in.file if entry and entry.hand_in else ""

        write_atomic(feedback, export.feedback_zip(finals, partial(page_of, course), file_of))
        write_atomic(marks, export.marks_file(finals, column))
    exported = sum(final.mark is not None for final in finals)
    where = f", in the column {column.heading!r}" if column else ""
    print(f"{notebook}: exported {exported} of {len(finals)} marks{where}.")
    for line in (*export.summary(finals, column, policy), *remarks):
        print(printable(line))
    print(f"Marks:    {marks}\nFeedback: {feedback}")
    if exported and column and column.roster.kind in _UPLOAD:
        print(_UPLOAD[column.roster.kind])


def _notebooks(course: "GradingFolder", name: str | None) -> list[str]:
    graded = course.notebooks()
    if not graded:
        raise WorkbookError(f"Nothing has been graded in {course.folder}. Run `workbook grade`.")
    return choose_notebooks([name] if name else [], graded)


def _destination(out: Path | None, default: Path, inputs: list[Path | None]) -> Path:
    path = out or default
    if path.is_dir() or not path.suffix:
        path /= default.name
    if path.suffix.lower() != default.suffix:
        raise WorkbookError(f"--out {out}: give a folder, or a name that ends in {default.suffix}.")
    if path.exists() and any(file and file.exists() and path.samefile(file) for file in inputs):
        raise WorkbookError(f"The export would overwrite {path}. Choose another name with --out.")
    return path
