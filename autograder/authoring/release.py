"""The folder that students are given. It is made of listed parts, so nothing else can slip in."""

import json
import re
import shutil
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from importlib import metadata
from pathlib import Path
from tempfile import TemporaryDirectory

import nbformat
from nbformat import NotebookNode, v4

from autograder.authoring.rendering import render
from autograder.authoring.solutions import worked_solutions
from autograder.authoring.staleness import require_built
from autograder.authoring.standalone import with_setup_cell
from autograder.material.build_record import DISTRIBUTION
from autograder.material.editions import record_edition
from autograder.material.exams import Disclosure, disclosures, seal
from autograder.material.public_files import copy_file, copy_public_files, write_keys
from autograder.material.student_copies import make_student_copy
from autograder.material.workbook import ENGINE_FILES, Lesson, Workbook
from course_lib.errors import WorkbookError
from course_lib.files import digest, write_atomic
from course_lib.locations import LIBRARY, RELEASE_DATA, RELEASE_KEYS, STUDENT_COPIES
from course_lib.student.releases import (
    FORMAT,
    SOLUTIONS,
    Manifest,
    digests_in,
    material_in,
    merge_release,
)

_CODE = ("py", "pyi", "typed", "js", "css", "md")
_STAFF_ONLY = {"filelock", "jupytext", "latex2mathml", "markdown-it-py", "mdit-py-plugins"}
_STAFF_ONLY |= {"nbgrader", "nbval", "pytest", "sqlalchemy"}
_START_PAGE = "start.ipynb"
_STANDALONE_MARKER = ".workbook-standalone"


def release(
    workbook: Workbook,
    out: Path,
    names: Sequence[str] = (),
    wanted: Disclosure = Disclosure.PRACTICE,
) -> Path:
    """Write the students' folder `out` with the named notebooks, or all. Returns its zip."""
    lessons, out = _chosen(workbook, names, wanted), out.resolve()
    _require_room(out, (out / STUDENT_COPIES).is_dir() and not (out / "autograder").exists())
    with TemporaryDirectory() as scratch:
        staged = Path(scratch) / DISTRIBUTION
        library = _stage_notebooks(staged, lessons)
        library += _stage_launchers(staged, workbook, list(lessons))
        now = datetime.now(UTC).isoformat(timespec="microseconds")
        version = [int(number) for number in re.findall(r"\d+", metadata.version(DISTRIBUTION))]
        material = dict.fromkeys(material_in(staged), now)
        Manifest(FORMAT, version[:3], now, library, material, digests_in(staged)).write(staged)
        _record(workbook, lessons)
        shutil.rmtree(out / "course_lib", ignore_errors=True)
        merge_release(staged, out)
        # Zipped from the stage: an instructor's own trial answers in `out` stay out of it.
        return Path(shutil.make_archive(str(out), "zip", scratch, DISTRIBUTION))


def release_standalone(
    workbook: Workbook,
    out: Path,
    names: Sequence[str] = (),
    wanted: Disclosure = Disclosure.PRACTICE,
) -> list[Path]:
    """Write notebooks into `out` that each run with no other file. Returns them."""
    lessons, marker = _chosen(workbook, names, wanted), out / _STANDALONE_MARKER
    _require_room(out, marker.exists())
    written = {}
    for lesson, disclosure in lessons.items():
        with TemporaryDirectory() as scratch:
            staged = Path(scratch)
            _stage_notebooks(staged, {lesson: disclosure})
            folder = SOLUTIONS if disclosure is Disclosure.SOLUTIONS else STUDENT_COPIES
            (source,) = (staged / folder).glob("*.ipynb")
            notebook = nbformat.read(source, as_version=4)
            shutil.rmtree(staged / SOLUTIONS, ignore_errors=True)
            written[source.name] = nbformat.writes(with_setup_cell(notebook, staged)) + "\n"
    earlier = json.loads(marker.read_bytes()) if marker.exists() else {}
    for name, known in earlier.items():
        if (out / name).exists() and digest((out / name).read_bytes()) != known:
            raise WorkbookError(f"{out / name} has been worked in. Choose another folder.")
    for name in earlier.keys() - written.keys():
        (out / name).unlink(missing_ok=True)
    _record(workbook, lessons)
    for name, text in written.items():
        write_atomic(out / name, text)
    write_atomic(marker, json.dumps({name: digest(it.encode()) for name, it in written.items()}))
    return [out / name for name in written]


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
    return [need for need in needs if staff or _is_for_students(need)]


def _record(workbook: Workbook, lessons: Mapping[Lesson, Disclosure]) -> None:
    """Seal the exams, and note each edition, so that `grade` knows its copies after an edit."""
    for lesson, disclosure in lessons.items():
        if lesson.home == workbook.root and not workbook.is_installed:
            record_edition(lesson)
        if disclosure is Disclosure.EXAM:
            seal(workbook, lesson)


def _chosen(
    workbook: Workbook, names: Sequence[str], wanted: Disclosure
) -> dict[Lesson, Disclosure]:
    lessons = disclosures(workbook, names, wanted)
    if not lessons:
        raise WorkbookError(f"{workbook.root} has no notebook to release.")
    require_built(lessons)
    return lessons


def _require_room(out: Path, is_earlier_release: bool) -> None:
    if out.exists() and any(out.iterdir()) and not is_earlier_release:
        raise WorkbookError(f"{out} holds other files. Choose a new or empty folder.")


def _stage_notebooks(folder: Path, lessons: Mapping[Lesson, Disclosure]) -> list[str]:
    library = stage_library(folder, list(lessons))
    for lesson, disclosure in lessons.items():
        _write(make_student_copy(lesson.master), folder / STUDENT_COPIES / lesson.master.name)
        keys = folder / RELEASE_KEYS / lesson.name
        if disclosure is Disclosure.SOLUTIONS:
            _write(worked_solutions(lesson), folder / SOLUTIONS / f"{lesson.name}_solutions.ipynb")
            # Whole keys, so that each student sees the truth of their own case.
            write_keys(lesson, keys, lambda key: key)
        elif disclosure is Disclosure.EXAM:
            write_keys(lesson, keys, lambda key: key.form_only())
    return library


def _stage_launchers(folder: Path, workbook: Workbook, lessons: list[Lesson]) -> list[str]:
    """Returns those of the files that a release of format 1 does not have."""
    for name in ("LICENSE.md", "constraints.txt", "run.py"):
        copy_file(ENGINE_FILES / name, folder / name)
    conda = re.findall(
        r"^  - (\S+>.*|pip)$", (ENGINE_FILES / "environment.yml").read_text("utf-8"), re.M
    )
    texts = {
        "README.md": render("student_readme.md", title=workbook.title, example=lessons[-1].name),
        "environment.yml": render("student_environment.txt", needs=filter(_is_for_students, conda)),
        "pyproject.toml": render(
            "student_pyproject.txt",
            mark=digest(" ".join(lesson.name for lesson in lessons).encode())[:8],
            version=metadata.version(DISTRIBUTION),
            needs=json.dumps(runtime_needs(), indent=4),
        ),
        ".gitignore": render("student_gitignore.txt"),
    }
    for name, text in texts.items():
        write_atomic(folder / name, text)
    cells = [
        v4.new_markdown_cell(
            f"# {workbook.title}\n\nOn a JupyterHub or Binder, click the next cell and press "
            "**Shift+Enter** to get your notebooks. Do so again whenever new ones are released.",
            id="about",
        ),
        v4.new_code_cell("from course_lib.student.hub import start_here\n\nstart_here()", id="run"),
    ]
    kernel = {"display_name": "Python 3", "language": "python", "name": "python3"}
    _write(v4.new_notebook(cells=cells, metadata={"kernelspec": kernel}), folder / _START_PAGE)
    return [".gitignore", _START_PAGE]


def _is_for_students(need: str) -> bool:
    return re.split(r"[^\w-]", need)[0] not in _STAFF_ONLY


def _write(notebook: NotebookNode, path: Path) -> None:
    write_atomic(path, nbformat.writes(notebook) + "\n")
