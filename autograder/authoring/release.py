"""The folder that students are given. It is made of listed parts, so nothing else can slip in."""

import json
import re
import shutil
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from importlib import metadata
from pathlib import Path
from tempfile import TemporaryDirectory

import nbformat
from nbformat import NotebookNode, v4

from autograder.authoring.dealing import (
    DealOptions,
    deal_for,
    deal_report,
    keep_deal,
    require_unspoiled,
)
from autograder.authoring.paper import printout
from autograder.authoring.pools import require_pools
from autograder.authoring.rendering import render
from autograder.authoring.solutions import worked_solutions
from autograder.authoring.staleness import require_built
from autograder.authoring.standalone import with_setup_cell
from autograder.material.build_record import DISTRIBUTION
from autograder.material.deals import Deal
from autograder.material.editions import record_edition
from autograder.material.exams import Disclosure, disclosures, exam_folders, seal
from autograder.material.public_files import copy_file, copy_public_files, write_keys
from autograder.material.student_copies import make_student_copy
from autograder.material.workbook import ENGINE_FILES, Lesson, Workbook
from course_lib.checks.keys import Key
from course_lib.errors import WorkbookError
from course_lib.files import digest, write_atomic
from course_lib.locations import LIBRARY, RELEASE_DATA, RELEASE_KEYS, STUDENT_COPIES
from course_lib.notebook.dealt_copies import with_deal
from course_lib.spaced_practice.pools import POOLS
from course_lib.student.course_order import ORDER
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
_STAFF_ONLY |= {"nbgrader", "nbval", "pytest", "pyyaml", "sqlalchemy"}
_ORDER = (STUDENT_COPIES / ORDER).as_posix()
_START_PAGE = "start.ipynb"
_STANDALONE_MARKER = ".workbook-standalone"
_PAPER_MARKER = ".workbook-paper"
_SHOWN: dict[Disclosure, Callable[[Key], Key]] = {
    Disclosure.EXAM: lambda key: key.form_only(),
    Disclosure.PRACTICE: lambda key: key.for_release(),
    Disclosure.SOLUTIONS: lambda key: key.for_solutions(),
}
_UNDEALT = DealOptions()
Tell = Callable[[str], object]  # is given what the instructor should know of each deal


@dataclass(frozen=True)
class _Outgoing:
    lesson: Lesson
    disclosure: Disclosure
    deal: Deal | None


def release(
    workbook: Workbook,
    out: Path,
    names: Sequence[str] = (),
    wanted: Disclosure = Disclosure.PRACTICE,
    dealing: DealOptions = _UNDEALT,
    tell: Tell = str,
) -> Path:
    """Write the students' folder `out` with the named notebooks, or all. Returns its zip."""
    out = out.resolve()
    _require_room(out, (out / STUDENT_COPIES).is_dir() and not (out / "autograder").exists())
    outgoing = _chosen(workbook, names, wanted, dealing)
    with TemporaryDirectory() as scratch:
        staged = Path(scratch) / DISTRIBUTION
        library = _stage_notebooks(staged, outgoing)
        library += _stage_launchers(staged, workbook, [one.lesson for one in outgoing])
        now = datetime.now(UTC).isoformat(timespec="microseconds")
        version = [int(number) for number in re.findall(r"\d+", metadata.version(DISTRIBUTION))]
        material = dict.fromkeys(material_in(staged), now)
        Manifest(FORMAT, version[:3], now, library, material, digests_in(staged)).write(staged)
        _record(workbook, outgoing, tell)
        shutil.rmtree(out / "course_lib", ignore_errors=True)
        merge_release(staged, out)
        # Zipped from the stage: an instructor's own trial answers in `out` stay out of it.
        return Path(shutil.make_archive(str(out), "zip", scratch, DISTRIBUTION))


def release_standalone(
    workbook: Workbook,
    out: Path,
    names: Sequence[str] = (),
    wanted: Disclosure = Disclosure.PRACTICE,
    dealing: DealOptions = _UNDEALT,
    tell: Tell = str,
) -> list[Path]:
    """Write notebooks into `out` that each run with no other file. Returns them."""
    marker = out / _STANDALONE_MARKER
    _require_room(out, marker.exists())
    outgoing = _chosen(workbook, names, wanted, dealing)
    written = dict(map(_standalone, outgoing))
    earlier = json.loads(marker.read_bytes()) if marker.exists() else {}
    for name, known in earlier.items():
        if (out / name).exists() and digest((out / name).read_bytes()) != known:
            raise WorkbookError(f"{out / name} has been worked in. Choose another folder.")
    for name in earlier.keys() - written.keys():
        (out / name).unlink(missing_ok=True)
    _record(workbook, outgoing, tell)
    for name, text in written.items():
        write_atomic(out / name, text)
    write_atomic(marker, json.dumps({name: digest(it.encode()) for name, it in written.items()}))
    return [out / name for name in written]


def public_notebook(workbook: Workbook, lesson: Lesson) -> str:
    """The text of a standalone notebook for anyone to download. It holds no class's deal."""
    outgoing = _Outgoing(lesson, Disclosure.PRACTICE, None)
    _record(workbook, [outgoing], str)
    return _standalone(outgoing)[1]


def release_on_paper(
    workbook: Workbook, out: Path, names: Sequence[str], dealing: DealOptions, tell: Tell = str
) -> tuple[list[Path], list[Path]]:
    """Write pages to print into `out`, and their keys into a folder beside it. Returns both."""
    out = out.resolve()
    staff = out.with_name(f"{out.name}-staff")
    for folder in (out, staff):
        _require_room(folder, (folder / _PAPER_MARKER).exists())
    if not names:
        raise WorkbookError("Name the notebook to print, as in `workbook release OUT 19 --paper`.")
    outgoing = _chosen(workbook, names, Disclosure.EXAM, dealing)
    printed = [printout(one.lesson, one.deal) for one in outgoing if one.deal]
    _record(workbook, outgoing, tell)
    pages, keys = [], []
    for one in printed:
        pages.append(out / f"{one.name}.html")
        keys.append(staff / f"{one.name}_key.html")
        for path, text in (pages[-1], one.pages), (keys[-1], one.key):
            write_atomic(path.with_name(_PAPER_MARKER), "")
            write_atomic(path, text)
        if one.left_out:
            tell(f"Only problems are printed. These are not: {', '.join(one.left_out)}.")
    return pages, keys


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


def _standalone(one: _Outgoing) -> tuple[str, str]:
    """The file name and the text of a notebook that runs with no other file."""
    with TemporaryDirectory() as scratch:
        staged = Path(scratch)
        _stage_notebooks(staged, [one])
        folder = SOLUTIONS if one.disclosure is Disclosure.SOLUTIONS else STUDENT_COPIES
        (source,) = (staged / folder).glob("*.ipynb")
        notebook = nbformat.read(source, as_version=4)
        shutil.rmtree(staged / SOLUTIONS, ignore_errors=True)
        return source.name, nbformat.writes(with_setup_cell(notebook, staged)) + "\n"


def _record(workbook: Workbook, outgoing: Sequence[_Outgoing], tell: Tell) -> None:
    """Seal the exams, and keep each edition and deal, so that `grade` knows their copies."""
    for one in outgoing:
        lesson = one.lesson
        if lesson.home == workbook.root and not workbook.is_installed:
            record_edition(lesson)
        if one.disclosure is Disclosure.EXAM:
            seal(workbook, lesson)
        if one.deal:
            record = keep_deal(one.deal, one.disclosure, exam_folders(workbook, lesson))
            if one.disclosure is not Disclosure.SOLUTIONS:
                tell(deal_report(one.deal, record))


def _chosen(
    workbook: Workbook, names: Sequence[str], wanted: Disclosure, dealing: DealOptions
) -> list[_Outgoing]:
    lessons = disclosures(workbook, names, wanted)
    if not lessons:
        raise WorkbookError(f"{workbook.root} has no notebook to release.")
    require_built(lessons)
    outgoing = [
        _Outgoing(lesson, disclosure, deal_for(workbook, lesson, disclosure, dealing))
        for lesson, disclosure in lessons.items()
    ]
    for one in outgoing:
        if one.deal and wanted is Disclosure.EXAM:
            require_unspoiled(one.deal)
    if dealing != _UNDEALT and not any(one.deal for one in outgoing):
        listed = ", ".join(lesson.name for lesson in lessons)
        raise WorkbookError(
            f"There is nothing to deal, since {listed} has no problem, and no case for credit."
        )
    return outgoing


def _require_room(out: Path, is_earlier_release: bool) -> None:
    if out.exists() and any(out.iterdir()) and not is_earlier_release:
        raise WorkbookError(f"{out} holds other files. Choose a new or empty folder.")


def _stage_notebooks(folder: Path, outgoing: Sequence[_Outgoing]) -> list[str]:
    library = stage_library(folder, [one.lesson for one in outgoing])
    for one in outgoing:
        lesson, copy = one.lesson, make_student_copy(one.lesson.master)
        copy = with_deal(copy, one.deal.name) if one.deal else copy
        _write(copy, folder / STUDENT_COPIES / lesson.master.name)
        write_keys(lesson, folder / RELEASE_KEYS / lesson.name, _SHOWN[one.disclosure], one.deal)
        if one.disclosure is not Disclosure.EXAM and lesson.bank.exists():
            require_pools(lesson)
            copy_file(lesson.keys / POOLS, folder / RELEASE_KEYS / lesson.name / POOLS)
        if one.disclosure is Disclosure.SOLUTIONS:
            _write(worked_solutions(lesson), folder / SOLUTIONS / f"{lesson.name}_solutions.ipynb")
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
        _ORDER: "\n".join(name for part in workbook.book.values() for name in part),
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
    return [".gitignore", _ORDER, _START_PAGE]


def _is_for_students(need: str) -> bool:
    return re.split(r"[^\w-]", need)[0] not in _STAFF_ONLY


def _write(notebook: NotebookNode, path: Path) -> None:
    write_atomic(path, nbformat.writes(notebook) + "\n")
