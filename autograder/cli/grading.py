"""The commands of a TA. Each imports what it needs only when it is run."""

from argparse import ArgumentTypeError, Namespace
from math import ceil, inf
from pathlib import Path
from typing import Any

from course_lib.student.cli import Commands

# By field of Limits or ArchiveLimits, which hold the defaults: its option, and what it limits.
_RUN_LIMITS = {
    "cell_seconds": ("--cell-seconds", "time for one cell, or for one exercise's test calls"),
    "submission_seconds": ("--submission-seconds", "time for a notebook, then cells are hurried"),
    "memory_mb": ("--memory-mb", "memory of one submission"),
    "output_kb": ("--output-kb", "output kept from one notebook"),
    "file_mb": ("--file-mb", "size of a file that a submission writes"),
    "disk_mb": ("--disk-mb", "size of all that a submission writes"),
    "processes": ("--processes", "processes that a submission starts"),
}
_ARCHIVE_LIMITS = {
    "file_mb": ("--upload-mb", "size of one student's file, unpacked"),
    "archive_mb": ("--archive-mb", "size of the class's zip, unpacked"),
    "files": ("--archive-files", "files in the class's zip or folder"),
    "files_in_own_zip": ("--upload-files", "files in one student's zip"),
}


def add_commands(commands: Commands) -> None:
    grade = commands.add_parser("grade", help="grade a notebook, a folder or an LMS's zip")
    grade.add_argument("path", type=Path, metavar="PATH")
    grade.add_argument("--roster", type=Path, metavar="FILE", help="the LMS's gradebook export")
    grade.add_argument(
        "--notebook",
        action="append",
        default=[],
        metavar="N",
        help="the assignment that PATH is for, such as 07; may be repeated",
    )
    grade.add_argument(
        "--replace", action="store_true", help="count these attempts, even over later ones"
    )
    grade.add_argument("--again", action="store_true", help="rerun unchanged submissions too")
    where = grade.add_mutually_exclusive_group()
    where.add_argument("--container", action="store_true", help="confine with Docker or Podman")
    where.add_argument(
        "--unconfined", action="store_true", help="let students' code do whatever you can"
    )
    grade.set_defaults(run=_grade)
    limits = grade.add_argument_group("limits", "docs/reference gives the defaults")
    for option, meaning in [*_RUN_LIMITS.values(), *_ARCHIVE_LIMITS.values()]:
        limits.add_argument(option, dest=option, type=_positive, metavar="N", help=meaning)

    undo = commands.add_parser("undo", help="take back the last grade; marks by hand are kept")
    undo.set_defaults(run=_undo)
    for parser in (grade, undo):
        parser.add_argument(
            "--course", type=Path, default=Path("course"), metavar="DIR", help="default: course"
        )

    demo = commands.add_parser("demo", help="generate a small class and grade it")
    demo.add_argument(
        "--course", type=Path, default=Path("demo-class"), metavar="DIR", help="default: demo-class"
    )
    demo.set_defaults(run=_demo)


def _positive(text: str) -> float:
    if not 0 < (value := float(text)) < inf:
        raise ArgumentTypeError(f"must be a number above 0, not {text}")
    return int(value) if value.is_integer() else value


def _limits(table: dict[str, tuple[str, str]], options: Namespace) -> dict[str, Any]:
    given = {name: getattr(options, option) for name, (option, _) in table.items()}
    return {name: value for name, value in given.items() if value}


def _grade(options: Namespace) -> None:
    from autograder.cli.summary import after_grading
    from autograder.collect.archives import ArchiveLimits
    from autograder.workflows.grade import GradeOptions, grade

    limits = _limits(_RUN_LIMITS, options)
    settings = GradeOptions(
        roster=options.roster,
        notebooks=options.notebook,
        confined=not options.unconfined,
        container=options.container,
        again=options.again,
        replace=options.replace,
        limits={name: n if name.endswith("seconds") else ceil(n) for name, n in limits.items()},
        archive_limits=ArchiveLimits(**_limits(_ARCHIVE_LIMITS, options)),
    )
    print(after_grading(grade(options.workbook(), options.path, options.course, settings)))


def _undo(options: Namespace) -> None:
    from autograder.cli.summary import after_undoing
    from autograder.workflows.undo import undo

    with undo(options.course) as undone:
        print(after_undoing(undone), flush=True)


def _demo(options: Namespace) -> None:
    from autograder.cli.summary import after_grading
    from autograder.workflows.demo import DOWNLOADS, demo

    print("These submissions are generated, with typical mistakes. No student wrote them.")
    outcome = demo(options.course)
    print(f"The zip and the gradebook export, as Canvas gives them: {options.course / DOWNLOADS}")
    print(after_grading(outcome))
