"""The `workbook` command for staff: the student's commands, plus grading and authoring."""

from collections.abc import Sequence
from functools import cache, partial
from pathlib import Path

from autograder.cli import authoring, export, gradescope, grading, marking
from autograder.material.workbook import Workbook, find_workbook
from course_lib.student.cli import make_parser, run
from course_lib.student.start import StudentCopies


def main(arguments: Sequence[str] | None = None) -> int:
    # Opened on first use, so that a fault in its settings is reported as any other is.
    workbook = cache(lambda: find_workbook(Path.cwd()))
    parser, commands = make_parser(lambda: _student_copies(workbook()))
    parser.set_defaults(workbook=workbook)
    for module in (grading, marking, export, authoring, gradescope):
        module.add_commands(commands)
    return run(parser, arguments)


def _student_copies(workbook: Workbook) -> StudentCopies:
    return {name: partial(_text, one.master) for name, one in workbook.built_lessons.items()}


def _text(master: Path) -> str:
    import nbformat  # a start with nothing to write need not wait for it

    from autograder.material.student_copies import make_student_copy

    return nbformat.writes(make_student_copy(master))
