"""The `workbook` command as students have it. The staff's command adds to this one."""

import errno
import io
import logging
import sys
import traceback
from argparse import ArgumentParser, Namespace, _SubParsersAction
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import TypeAlias

from course_lib.errors import WorkbookError
from course_lib.locations import STUDENT_COPIES
from course_lib.student.releases import add_release, remove_old_modules
from course_lib.student.start import StudentCopies, open_lab, write_missing

Commands: TypeAlias = "_SubParsersAction[ArgumentParser]"
ROOT = Path(__file__).parents[2]
_FULL_DISK = "The disk is full. Nothing was lost: make room, and run the same command again."


def main(arguments: Sequence[str] | None = None) -> int:
    parser, commands = make_parser(_released_copies)
    add = commands.add_parser("add", help="add a later release of the course; your work is kept")
    add.add_argument("release", type=Path, metavar="ZIP", help="the zip, or its unpacked folder")
    add.set_defaults(run=_add)
    return run(parser, arguments)


def _released_copies() -> StudentCopies:
    remove_old_modules(ROOT)
    paths = sorted((ROOT / STUDENT_COPIES).glob("*.ipynb"))
    return {path.stem: partial(path.read_text, "utf-8") for path in paths}


def make_parser(copies: Callable[[], StudentCopies]) -> tuple[ArgumentParser, Commands]:
    parser = ArgumentParser("workbook", description="The Regression Workbook.")
    parser.add_argument("--verbose", action="store_true", help="log each step, with its time")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)

    start = commands.add_parser("start", help="write your notebooks, open JupyterLab (default)")
    start.add_argument("folder", nargs="?", type=Path, default=Path("my-workbook"), metavar="DIR")
    start.add_argument("--no-lab", action="store_true", help="only write the notebooks")
    start.set_defaults(run=partial(_start, copies))

    precheck = commands.add_parser("precheck", help="see what the grader will see in your notebook")
    precheck.add_argument("notebook", type=Path, metavar="NOTEBOOK")
    precheck.set_defaults(run=partial(_precheck, copies))
    return parser, commands


def run(parser: ArgumentParser, arguments: Sequence[str] | None) -> int:
    """Run the chosen command. Its function returns an exit status, or None for success."""
    words = list(sys.argv[1:] if arguments is None else arguments)
    if verbose := "--verbose" in words:  # before or after the command's name
        words.remove("--verbose")
        _log_steps()
    if not words or words[0] == "--no-lab":
        words.insert(0, "start")
    # With this optional package, which checks web addresses, nbformat takes a second to import.
    sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # a console may lack a letter of someone's name
            stream.reconfigure(errors="backslashreplace")
    options = parser.parse_args(words)
    try:
        return options.run(options) or 0
    except (WorkbookError, OSError) as error:
        if verbose:
            traceback.print_exc()
        is_full = isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT)
        print(f"workbook: {_FULL_DISK if is_full else error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130


def _log_steps() -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(logging.Formatter("%(relativeCreated)7.0f ms %(name)s: %(message)s"))
    for package in ("autograder", "course_lib"):
        logging.getLogger(package).setLevel(logging.DEBUG)
        logging.getLogger(package).handlers = [handler]


def _add(options: Namespace) -> None:
    names = add_release(options.release, ROOT)
    added = f"Added: {', '.join(names)}." if names else "You have these notebooks, or later ones."
    print(f"{added} Now run `python run.py`.")


def _start(find: Callable[[], StudentCopies], options: Namespace) -> None:
    copies = find()
    written = write_missing(options.folder, copies)
    kept = len(copies) - len(written)
    print(
        f"Notebooks in {options.folder}: {len(written)} new, {kept} left as they are.", flush=True
    )
    if not options.no_lab:
        open_lab(options.folder, first=next(iter(copies), None))


def _precheck(copies: Callable[[], StudentCopies], options: Namespace) -> int:
    import nbformat

    from course_lib.student.precheck import precheck

    if not options.notebook.is_file():
        raise WorkbookError(f"There is no file {options.notebook}. Yours are in my-workbook.")
    student_copies = {name: nbformat.reads(text(), as_version=4) for name, text in copies().items()}
    result = precheck(options.notebook, student_copies)
    print(result)
    return 0 if result.is_ready else 1
