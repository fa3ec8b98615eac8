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


def _stage(folder: Path, masters: list[Path]) -> None:
    library = Path(course_lib.__file__).parent
    files = [
        *library.rglob("*.py"),
        *library.glob("datasets/*.csv"),
        *library.glob("datasets/*.toml"),
    ]
    files += [key for master in masters for key in PRACTICE_FOLDER.glob(f"{master.stem}/*.json")]
    for file in files:
        copy = folder / file.relative_to(library.parent)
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
    needs = [
        need
        for need in metadata.requires(DISTRIBUTION) or []
        if "extra ==" not in need and re.split(r"[^\w-]", need)[0] not in _STAFF_ONLY
    ]
    template = (_TEMPLATES / "student_pyproject.txt").read_text(encoding="utf-8")
    return template.format(
        version=metadata.version(DISTRIBUTION), needs=json.dumps(needs, indent=4)
    )
