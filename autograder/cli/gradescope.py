"""The command that writes Gradescope's zip."""

from argparse import Namespace
from pathlib import Path

from course_lib.student.cli import Commands


def add_commands(commands: Commands) -> None:
    parser = commands.add_parser("gradescope", help="write the autograder zip for one notebook")
    parser.add_argument("notebook", metavar="NOTEBOOK", help="such as 07")
    parser.add_argument("--out", type=Path, metavar="ZIP", help="default: gradescope-NOTEBOOK.zip")
    parser.set_defaults(run=_gradescope)


def _gradescope(options: Namespace) -> None:
    from autograder.gradescope.bundle import write_bundle

    (lesson,) = options.workbook().choose([options.notebook])
    out = write_bundle(lesson, options.out)
    print(f"Wrote {out}. It holds the grading keys: upload it to Gradescope, and nowhere else.")
