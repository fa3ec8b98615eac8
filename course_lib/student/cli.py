"""The `workbook` command as students have it. The staff's command adds to this one."""

import atexit
import errno
import gc
import io
import logging
import os
import sys
import traceback
from argparse import ArgumentParser, Namespace, _SubParsersAction
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any, TypeAlias

from course_lib.errors import WorkbookError
from course_lib.files import write_atomic
from course_lib.student.outlining import notebooks_called
from course_lib.student.releases import add_release, released_copies, write_solutions
from course_lib.student.start import StudentCopies, open_lab, write_missing

Commands: TypeAlias = "_SubParsersAction[ArgumentParser]"
ROOT = Path(__file__).parents[2]
FOLDER = Path("my-workbook")
_LAST_FOLDER = Path(".workbook-folder")  # names the folder of the last `start DIR`
_FULL_DISK = "The disk is full. Nothing was lost: make room, and run the same command again."


def main(arguments: Sequence[str] | None = None) -> int:
    parser, commands = make_parser(partial(released_copies, ROOT))
    add = commands.add_parser("add", help="add a later release of the course; your work is kept")
    add.add_argument("release", type=Path, metavar="ZIP", help="the zip, or its unpacked folder")
    add.set_defaults(run=_add)
    return run(parser, arguments)


def make_parser(copies: Callable[[], StudentCopies]) -> tuple[ArgumentParser, Commands]:
    parser = ArgumentParser("workbook", description="The Regression Workbook.")
    parser.add_argument("--verbose", action="store_true", help="log each step, with its time")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)

    start = commands.add_parser("start", help="write your notebooks, open JupyterLab (default)")
    start.add_argument("folder", nargs="?", type=Path, default=FOLDER, metavar="DIR")
    start.add_argument("--no-lab", action="store_true", help="only write the notebooks")
    start.set_defaults(run=partial(_start, copies))

    precheck = commands.add_parser("precheck", help="see what the grader will see in your notebook")
    precheck.add_argument("notebook", type=Path, metavar="NOTEBOOK")
    precheck.set_defaults(run=partial(_precheck, copies))

    restore = commands.add_parser(
        "restore", help="put back lesson cells and bring in corrections; your work is kept"
    )
    restore.add_argument("notebook", type=Path, metavar="NOTEBOOK")
    restore.set_defaults(run=partial(_restore, copies))
    return parser, commands


def run(parser: ArgumentParser, arguments: Sequence[str] | None) -> int:
    """Run the chosen command. Its function returns an exit status, or None for success."""
    words = list(sys.argv[1:] if arguments is None else arguments)
    if verbose := "--verbose" in words:  # before or after the command's name
        words.remove("--verbose")
        _log_steps()
    if not words or words[0] == "--no-lab":
        words.insert(0, "start")
    skip_address_checks()
    collect_garbage_seldom()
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


def skip_address_checks() -> None:
    """With this optional package, which checks web addresses, nbformat takes a second to import."""
    sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]


def collect_garbage_seldom() -> None:
    """The collector would walk the libraries many times as they load, and again at the exit."""
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)


def _log_steps() -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(logging.Formatter("%(relativeCreated)7.0f ms %(name)s: %(message)s"))
    for package in ("autograder", "course_lib"):
        logging.getLogger(package).setLevel(logging.DEBUG)
        logging.getLogger(package).handlers = [handler]


def _add(options: Namespace) -> None:
    added = add_release(options.release, ROOT)
    names = added.notebooks
    said = f"Added: {', '.join(names)}." if names else "You have these notebooks, or later ones."
    print(f"{said} Now run `python run.py`.")
    if added.remark:
        print(added.remark)
    for name in (name for name in names if _own_notebook(name)):
        print(f"To bring any corrections into yours: python run.py restore {name}")


def _start(find: Callable[[], StudentCopies], options: Namespace) -> None:
    copies = find()
    written = write_missing(options.folder, copies)
    write_solutions(ROOT, options.folder)
    _remember(options.folder)
    kept = len(copies) - len(written)
    print(
        f"Notebooks in {options.folder}: {len(written)} new, {kept} left as they are.", flush=True
    )
    if not options.no_lab:
        open_lab(options.folder, copies)


def _precheck(copies: Callable[[], StudentCopies], options: Namespace) -> int:
    from course_lib.student.precheck import precheck

    result = precheck(*_with_copies(options.notebook, copies()))
    print(result)
    return 0 if result.is_ready else 1


def _restore(copies: Callable[[], StudentCopies], options: Namespace) -> None:
    from course_lib.student.restore import restore

    path, student_copies = _with_copies(options.notebook, copies())
    result = restore(path, student_copies)
    if result.backup is None:
        print(f"{path} is whole and current. Nothing was changed.")
        return
    print(f"Restored {path}, with all your work.", *result.notes, sep="\n  ")
    print(f"The notebook as it was: {result.backup}")
    print("If it is open, choose File > Reload Notebook from Disk. Then run its cells again.")


def _remember(folder: Path) -> None:
    with suppress(OSError):  # the folder that the command is run in may be read-only
        if folder != FOLDER:
            write_atomic(_LAST_FOLDER, os.fsencode(folder.resolve()))
        else:
            _LAST_FOLDER.unlink(missing_ok=True)


def _own_folders() -> list[Path]:
    """Where the student's notebooks may be, the likeliest first."""
    last = [Path(os.fsdecode(_LAST_FOLDER.read_bytes()))] if _LAST_FOLDER.is_file() else []
    return [*last, FOLDER, Path()]


def _own_notebook(name: str) -> Path | None:
    paths = (folder / f"{name}.ipynb" for folder in _own_folders())
    return next((path for path in paths if path.is_file()), None)


def _with_copies(wanted: Path, copies: StudentCopies) -> tuple[Path, dict[str, Any]]:
    """A notebook's file, given its path, name or number, and the student copies as notebooks."""
    import nbformat

    names = notebooks_called(str(wanted), copies)
    path = wanted if wanted.is_file() else _own_notebook(names[0]) if len(names) == 1 else None
    if path is None and len(names) > 1:
        raise WorkbookError(f"{wanted} could be any of {', '.join(names)}. Name one.")
    if path is None:
        raise WorkbookError(f"There is no file {wanted}. Yours are in {_own_folders()[0]}.")
    return path, {name: nbformat.reads(text(), as_version=4) for name, text in copies.items()}
