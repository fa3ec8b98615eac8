"""Giving a student their notebooks, and opening JupyterLab where they left off."""

import glob
import json
import os
import re
import site
import sys
from collections.abc import Callable, Mapping
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Thread
from urllib.parse import quote

from course_lib.checks.outline import outlines
from course_lib.checks.progress_log import LOG_NAME, read_log
from course_lib.files import digest, write_atomic
from course_lib.locations import FOLDER_VARIABLE, LIBRARY, STUDENT_COPIES, own_folder
from course_lib.student.course_files import BACKUPS
from course_lib.student.course_order import COPIES_VARIABLE, ORDER

StudentCopies = Mapping[str, Callable[[], str]]  # a notebook's name, and how to get its text

_EXTENSION = "regression-workbook"
_HIDDEN_PLUGINS = [
    "@jupyter-notebook/lab-extension",
    "@jupyter/nbgrader",
    "@jupyterlab/apputils-extension:announcements",
    "@jupyterlab/extensionmanager-extension",
    "jupyterlab-jupytext",
]
# As builtins, these work before a notebook's first cell has been run.
_KERNEL_START = (
    "(lambda names: vars(__import__('builtins')).update("
    "{name: getattr(__import__('course_lib'), name) for name in names}))"
    "(['check', 'hint', 'practice', 'progress', 'when_answered'])"
)


def write_missing(folder: Path, copies: StudentCopies) -> list[str]:
    """Write the notebooks that `folder` lacks. One that is there is never touched."""
    folder.mkdir(parents=True, exist_ok=True)
    missing = [name for name in copies if not os.path.lexists(folder / f"{name}.ipynb")]
    for name in missing:
        write_atomic(folder / f"{name}.ipynb", copies[name]())
    return missing


def left_off(folder: Path) -> tuple[str, str] | None:
    """The notebook that was worked in last, and the heading of the last exercise checked there."""
    places = {
        entry.name: (outline.notebook, entry.heading or entry.section)
        for outline in outlines().values()
        for entry in outline.entries
    }
    checked = [places[name] for name in read_log(folder / LOG_NAME) if name in places]
    times = {path: path.stat().st_mtime for path in folder.glob("*.ipynb") if path.is_file()}
    last = folder / f"{checked[-1][0]}.ipynb" if checked else None
    if last is not None and last in times:
        times[last] = max(times[last], (folder / LOG_NAME).stat().st_mtime)
    headings = dict(checked)
    for path in sorted(times, key=times.__getitem__, reverse=True):
        # Next week's notebooks are newer still, but none of their cells has been run.
        if path == last or (_has_been_run(path) and not _was_last_written_by_restore(path)):
            return path.stem, headings.get(path.stem, "")
    return None


def _has_been_run(path: Path) -> bool:
    return bool(re.search(rb'"execution_count": *\d', path.read_bytes()))


def _was_last_written_by_restore(path: Path) -> bool:
    backups = (path.parent / BACKUPS).glob(f"{glob.escape(path.stem)} *.ipynb")
    return any(backup.stat().st_mtime >= path.stat().st_mtime for backup in backups)


def open_lab(folder: Path, copies: StudentCopies) -> None:
    """Serve `folder` to this computer only, until Ctrl+C. JupyterLab prints its address."""
    from jupyterlab.labapp import LabApp

    notebook, heading = left_off(folder) or (next(iter(copies), ""), "")
    with TemporaryDirectory(prefix="workbook-lab-") as scratch:
        _prepare(Path(scratch), copies)
        # Once these are named, no others are loaded: nbgrader's are slow, and are for staff.
        LabApp.serverapp_config["jpserver_extensions"] = {"jupyter_server_terminals": True}
        resume = json.dumps({"path": f"{notebook}.ipynb", "heading": heading})
        arguments = [
            f"--ServerApp.root_dir={folder.resolve()}",
            "--ServerApp.ip=127.0.0.1",
            "--ServerApp.allow_root=True",
            # Not the tabs of the user's other projects.
            f"--LabApp.workspaces_dir={folder.resolve() / '.workbook-tabs'}",
            "--LabApp.extension_manager=readonly",
            *([f"--LabApp.default_url=/lab/tree/{quote(notebook)}.ipynb"] if notebook else []),
        ]
        settings = {"page_config_data": {"workbookResume": resume}}
        LabApp.initialize_server(arguments, tornado_settings=settings).start()


def _prepare(scratch: Path, copies: StudentCopies) -> None:
    """Give this run of JupyterLab our extension and our kernel. Nothing is installed."""
    script = Path(__file__).with_name("lab.js").read_bytes()
    extension, name = scratch / "labextensions" / _EXTENSION, f"lab.{digest(script)}.js"
    settings = {"_build": {"load": name, "extension": "./"}, "disabledExtensions": _HIDDEN_PLUGINS}
    package = {"name": _EXTENSION, "version": "1.0.0", "jupyterlab": settings}
    write_atomic(extension / name, script)
    write_atomic(extension / "package.json", json.dumps(package))

    # It is this environment's Python, even if the user has registered another "python3".
    command = [sys.executable, "-Xfrozen_modules=off", "-m", "ipykernel_launcher"]
    command += ["-f", "{connection_file}", f"--IPKernelApp.code_to_run={_KERNEL_START}"]
    student_copies = LIBRARY.parent / STUDENT_COPIES
    if not student_copies.is_dir():  # the staff's are made from masters, which takes a moment
        student_copies = scratch / "copies"
        write_atomic(student_copies / ORDER, "\n".join(copies))
        Thread(target=write_missing, args=(student_copies, copies), daemon=True).start()
    variables = {COPIES_VARIABLE: str(student_copies)}
    variables |= {FOLDER_VARIABLE: str(home)} if (home := own_folder()) else {}
    if str(LIBRARY.parent) not in site.getsitepackages():
        variables["PYTHONPATH"] = _before(LIBRARY.parent, "PYTHONPATH")
    kernel = {"argv": command, "env": variables, "display_name": "Python 3", "language": "python"}
    write_atomic(scratch / "kernels/python3/kernel.json", json.dumps(kernel))
    os.environ["JUPYTER_PATH"] = _before(scratch, "JUPYTER_PATH")


def _before(folder: Path, search_path: str) -> str:
    return os.pathsep.join(filter(None, [str(folder), os.environ.get(search_path)]))
