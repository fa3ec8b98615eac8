"""The folder that students are given. It is made of listed parts, so nothing else can slip in."""

import json
import re
import shutil
from collections.abc import Sequence
from importlib import metadata
from pathlib import Path
from tempfile import TemporaryDirectory

import nbformat

import course_lib
from autograder.authoring.student_copies import student_copy
from autograder.paths import ROOT, choose_notebooks, master_paths
from course_lib.checks.keys import PRACTICE_FOLDER
from course_lib.errors import WorkbookError
from course_lib.student.releases import HANDOUTS, copy_release

DISTRIBUTION = "regression-workbook"
_TEMPLATES = Path(__file__).parent / "templates"
_LIBRARY = Path(course_lib.__file__).parent
_STAFF_ONLY = {"jupytext", "nbval", "pytest"}


def release(out: Path, names: Sequence[str] = ()) -> Path:
    """Write the students' folder `out` with the named notebooks, or all. Returns its zip."""
    masters = choose_notebooks(names, master_paths().values())
    out = out.resolve()
    if out.exists() and any(out.iterdir()) and not (out / HANDOUTS).is_dir():
        raise WorkbookError(f"{out} holds other files. Choose a new or empty folder.")
    with TemporaryDirectory() as scratch:
        staged = Path(scratch) / DISTRIBUTION
        _stage(staged, masters)
        shutil.rmtree(out / "course_lib", ignore_errors=True)
        copy_release(staged, out)
        # Zipped from the stage: an instructor's own trial answers in `out` stay out of it.
        return Path(shutil.make_archive(str(out), "zip", scratch, DISTRIBUTION))


def library_files(notebooks: Sequence[str]) -> list[Path]:
    """The files of course_lib, with the practice keys of these notebooks only."""
    files = [path for kind in ("py", "csv", "toml") for path in _LIBRARY.rglob(f"*.{kind}")]
    return files + [key for name in notebooks for key in PRACTICE_FOLDER.glob(f"{name}/*.json")]


def runtime_needs() -> list[str]:
    """What running the notebooks requires, without the tools that build and test them."""
    return [
        need
        for need in metadata.requires(DISTRIBUTION) or []
        if "extra ==" not in need and re.split(r"[^\w-]", need)[0] not in _STAFF_ONLY
    ]


def _stage(folder: Path, masters: list[Path]) -> None:
    for file in library_files([master.stem for master in masters]):
        copy = folder / file.relative_to(_LIBRARY.parent)
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(file, copy)
    (folder / HANDOUTS).mkdir()
    for master in masters:
        nbformat.write(student_copy(master), folder / HANDOUTS / master.name)
    for name in ("LICENSE.md", "constraints.txt", "environment.yml", "run.py"):
        shutil.copyfile(ROOT / name, folder / name)
    shutil.copyfile(_TEMPLATES / "student_readme.md", folder / "README.md")
    (folder / "pyproject.toml").write_text(_student_project(), encoding="utf-8")


def _student_project() -> str:
    template = (_TEMPLATES / "student_pyproject.txt").read_text(encoding="utf-8")
    return template.format(
        version=metadata.version(DISTRIBUTION), needs=json.dumps(runtime_needs(), indent=4)
    )
