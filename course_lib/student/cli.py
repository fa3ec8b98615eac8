"""The `workbook` command as students have it. The staff's command adds to this one."""

import sys
from argparse import ArgumentParser, Namespace, _SubParsersAction
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import TypeAlias

from course_lib.errors import WorkbookError
from course_lib.student.releases import HANDOUTS, add_release
from course_lib.student.start import Handouts, open_lab, write_missing

Commands: TypeAlias = "_SubParsersAction[ArgumentParser]"
ROOT = Path(__file__).parents[2]


def main(arguments: Sequence[str] | None = None) -> int:
    paths = sorted((ROOT / HANDOUTS).glob("*.ipynb"))
    parser, commands = make_parser({path.stem: partial(path.read_text, "utf-8") for path in paths})
    add = commands.add_parser("add", help="add a later release of the course; your work is kept")
    add.add_argument("release", type=Path, metavar="ZIP", help="the zip, or its unpacked folder")
    add.set_defaults(run=_add)
    return run(parser, arguments)


def make_parser(handouts: Handouts) -> tuple[ArgumentParser, Commands]:
    parser = ArgumentParser("workbook", description="The Regression Workbook.")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)

    start = commands.add_parser("start", help="write your notebooks, open JupyterLab (default)")
    start.add_argument("folder", nargs="?", type=Path, default=Path("my-workbook"), metavar="DIR")
    start.add_argument("--no-lab", action="store_true", help="only write the notebooks")
    start.set_defaults(run=partial(_start, handouts))

    precheck = commands.add_parser("precheck", help="see what the grader will see in your notebook")
    precheck.add_argument("notebook", type=Path, metavar="NOTEBOOK")
    precheck.set_defaults(run=partial(_precheck, handouts))
    return parser, commands


def run(parser: ArgumentParser, arguments: Sequence[str] | None) -> int:
    """Run the chosen command. Its function returns an exit status, or None for success."""
    words = list(sys.argv[1:] if arguments is None else arguments)
    if not words or words[0] == "--no-lab":
        words.insert(0, "start")
    options = parser.parse_args(words)
    try:
        return options.run(options) or 0
    except (WorkbookError, OSError) as error:
        print(f"workbook: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130


def _add(options: Namespace) -> None:
    names = add_release(options.release, ROOT)
    print(f"Added: {', '.join(names)}. Now run `python run.py`.")


def _start(handouts: Handouts, options: Namespace) -> None:
    written = write_missing(options.folder, handouts)
    kept = len(handouts) - len(written)
    print(
        f"Notebooks in {options.folder}: {len(written)} new, {kept} left as they are.", flush=True
    )
    if not options.no_lab:
        open_lab(options.folder, first=min(handouts, default=None))


def _precheck(handouts: Handouts, options: Namespace) -> int:
    import nbformat

    from course_lib.student.precheck import precheck

    if not options.notebook.is_file():
        raise WorkbookError(f"There is no file {options.notebook}. Yours are in my-workbook.")
    templates = {name: nbformat.reads(text(), as_version=4) for name, text in handouts.items()}
    result = precheck(options.notebook, templates)
    print(result)
    return 0 if result.is_ready else 1
