"""The `workbook` command for staff: the student's commands, plus grading and authoring."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from autograder.authoring import commands as authoring
from autograder.gradescope import commands as gradescope
from autograder.grading import commands as grading
from autograder.paths import master_paths
from course_lib.student.cli import make_parser, run


def main(arguments: Sequence[str] | None = None) -> int:
    handouts = {name: partial(_handout, path) for name, path in master_paths().items()}
    parser, commands = make_parser(handouts)
    grading.add_commands(commands)
    authoring.add_commands(commands)
    gradescope.add_commands(commands)
    return run(parser, arguments)


def _handout(master: Path) -> str:
    # Imported here so that a start with nothing to write does not wait for nbgrader.
    import nbformat

    from autograder.authoring.student_copies import student_copy

    return nbformat.writes(student_copy(master))
