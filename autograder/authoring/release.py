"""The folder that students are given. It is made of listed parts, so nothing else can slip in."""

import json
import re
import shutil
from collections.abc import Sequence
from datetime import UTC, datetime
from importlib import metadata
from pathlib import Path
from tempfile import TemporaryDirectory

import nbformat

from autograder.authoring.rendering import render
from autograder.authoring.staleness import require_built
from autograder.material.build_record import DISTRIBUTION
from autograder.material.public_files import copy_file, copy_public_files
from autograder.material.student_copies import make_student_copy
from autograder.material.workbook import ENGINE_FILES, Lesson, Workbook
from course_lib.errors import WorkbookError
from course_lib.files import write_atomic
from course_lib.locations import LIBRARY, RELEASE_DATA, RELEASE_KEYS, STUDENT_COPIES
from course_lib.student.releases import FORMAT, Manifest, material_in, merge_release

_CODE = ("py", "pyi", "typed", "js", "css")
# What course_lib and the lessons import, and JupyterLab. Students need none of the staff's tools.
_STAFF_ONLY = {
    "filelock",
    "jinja2",
    "jupytext",
    "latex2mathml",
    "markdown-it-py",
    "markupsafe",
    "mdit-py-plugins",
    "nbval",
    "pytest",
    "sqlalchemy",
}


def release(workbook: Workbook, out: Path, names: Sequence[str] = ()) -> Path:
    """Write the students' folder `out` with the named notebooks, or all. Returns its zip."""
    lessons = workbook.choose(names)
    require_built(lessons)
    out = out.resolve()
    is_release = (out / STUDENT_COPIES).is_dir() and not (out / "autograder").exists()
    if out.exists() and any(out.iterdir()) and not is_release:
        raise WorkbookError(f"{out} holds other files. Choose a new or empty folder.")
    with TemporaryDirectory() as scratch:
        staged = Path(scratch) / DISTRIBUTION
        _stage(staged, workbook, lessons)
        shutil.rmtree(out / "course_lib", ignore_errors=True)
        merge_release(staged, out)
        # Zipped from the stage: an instructor's own trial answers in `out` stay out of it.
        return Path(shutil.make_archive(str(out), "zip", scratch, DISTRIBUTION))


def stage_library(folder: Path, lessons: Sequence[Lesson]) -> list[str]:
    """Copy course_lib, with these notebooks' keys and data only. Returns its code's files."""
    files = sorted(path for kind in _CODE for path in LIBRARY.rglob(f"*.{kind}"))
    names = [path.relative_to(LIBRARY.parent).as_posix() for path in files]
    for file, name in zip(files, names, strict=True):
        copy_file(file, folder / name)
    copy_public_files(lessons, keys=folder / RELEASE_KEYS, data=folder / RELEASE_DATA)
    return names


def runtime_needs(*, staff: bool = False) -> list[str]:
    """The packages that a student needs, or that the grader does."""
    needs = [need for need in metadata.requires(DISTRIBUTION) or [] if "extra ==" not in need]
    return [need for need in needs if staff or re.split(r"[^\w-]", need)[0] not in _STAFF_ONLY]


def _stage(folder: Path, workbook: Workbook, lessons: list[Lesson]) -> None:
    library, version = stage_library(folder, lessons), metadata.version(DISTRIBUTION)
    for lesson in lessons:
        copy = nbformat.writes(make_student_copy(lesson.master)) + "\n"
        write_atomic(folder / STUDENT_COPIES / lesson.master.name, copy)
    for name in ("LICENSE.md", "constraints.txt", "environment.yml", "run.py"):
        copy_file(ENGINE_FILES / name, folder / name)
    readme = render("student_readme.md", title=workbook.title, example=lessons[-1].name)
    write_atomic(folder / "README.md", readme)
    needs = json.dumps(runtime_needs(), indent=4)
    project = render("student_pyproject.txt", version=version, needs=needs)
    write_atomic(folder / "pyproject.toml", project)
    now = datetime.now(UTC).isoformat(timespec="microseconds")
    numbers = [int(number) for number in re.findall(r"\d+", version)[:3]]
    Manifest(FORMAT, numbers, now, library, dict.fromkeys(material_in(folder), now)).write(folder)
