"""`workbook export`. It imports what it needs only when it is run."""

from argparse import ArgumentParser, BooleanOptionalAction, Namespace
from pathlib import Path

from course_lib.student.cli import Commands

_LATE = ["due", "penalty", "times", "others_on_time"]
_REMEMBERED = ["column", "replaces", "scale", *_LATE, "groups", "drafts"]
# What --forget drops. A penalty means nothing without its due date.
_FORGET = {name.replace("_", "-"): [name] for name in _REMEMBERED}
_FORGET |= {"due": _LATE, "column": ["column", "replaces", "scale"], "all": _REMEMBERED}


def add_commands(commands: Commands) -> None:
    export = commands.add_parser("export", help="write the marks and feedback for the LMS")
    export.add_argument(
        "gradebook",
        nargs="?",
        type=Path,
        metavar="GRADEBOOK",
        help="the LMS's own export, as CSV or .xlsx (default: the last one given)",
    )
    add_output_options(export, "the marks file (default: DIR/export/NOTEBOOK.csv)")
    export.add_argument(
        "--unseal", action="store_true", help="give every verdict, though some may still hand in"
    )
    _add_remembered(export)
    export.set_defaults(run=_export)


def add_output_options(parser: ArgumentParser, out: str) -> None:
    parser.add_argument(
        "--course", type=Path, default=Path("course"), metavar="DIR", help="default: course"
    )
    parser.add_argument("--notebook", metavar="N", help="such as 07, if several were graded")
    parser.add_argument("--out", type=Path, metavar="FILE", help=out)


def _add_remembered(export: ArgumentParser) -> None:
    add = export.add_argument_group("remembered for each notebook").add_argument
    add("--column", metavar="HEADING", help="the column that takes the marks")
    add("--replaces", metavar="N", help="this is a make-up for notebook N, and takes its column")
    add("--scale", action=BooleanOptionalAction, help="convert marks to the column's own maximum")
    add("--due", metavar="DATE", help='such as 2026-10-01 or "2026-10-01 17:00"')
    add("--penalty", metavar="PERCENT", help="of the score, lost each day late")
    add("--times", type=Path, metavar="FILE", help="a table of Student, Submitted and Extension")
    add("--others-on-time", action=BooleanOptionalAction, help="work with no time was not late")
    add("--groups", type=Path, metavar="FILE", help="a table of Student and Group")
    add("--drafts", action=BooleanOptionalAction, help="count drafts that were never submitted")
    add(
        "--forget",
        action="append",
        default=[],
        choices=_FORGET,
        metavar="OPTION",
        help=f"drop what is remembered: {', '.join(_FORGET)}",
    )


def _export(options: Namespace) -> None:
    from autograder.lms.settings import ExportOptions
    from autograder.terminal import printable
    from autograder.workflows.export import export

    given = ExportOptions(**{name: getattr(options, name) for name in _REMEMBERED})
    forget = [name for choice in options.forget for name in _FORGET[choice]]
    done = export(
        options.course,
        options.notebook,
        given,
        options.gradebook,
        options.out,
        forget,
        unseal=options.unseal,
    )
    finals, column = done.plan.finals, done.plan.column
    exported = sum(final.mark is not None for final in finals)
    where = f", in the column {column.heading!r}" if column else ""
    print(f"{done.notebook}: exported {exported} of {len(finals)} marks{where}.")
    if done.remembered:
        flags = " ".join(_as_typed(*option) for option in done.remembered.items())
        print(f"As before: {flags} (see --forget)")
    for line in done.notes:
        print(printable(line))
    print(f"Marks:    {done.marks_file}\nFeedback: {done.feedback_file}")
    if exported and column and column.roster.system.upload_steps:
        print(column.roster.system.upload_steps)


def _as_typed(name: str, value: object) -> str:
    flag = name.replace("_", "-")
    if isinstance(value, bool):
        return f"--{flag}" if value else f"--no-{flag}"
    return f'--{flag} "{value}"' if " " in str(value) else f"--{flag} {value}"
