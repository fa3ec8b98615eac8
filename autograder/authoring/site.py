"""The course as a static book, in which all but the code exercises can be answered."""

import json
import shutil
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory

import nbformat

from autograder.authoring.book.pages import DOWNLOADS, LessonPage, page_title
from autograder.authoring.book.practice import write_practice
from autograder.authoring.release import public_notebook
from autograder.authoring.rendering import TEMPLATES, render
from autograder.authoring.staleness import require_built
from autograder.material.exams import without_exams
from autograder.material.workbook import ENGINE_FILES, Lesson, Workbook
from course_lib.batch import as_batch
from course_lib.errors import WorkbookError
from course_lib.explore.page import script as figures_script
from course_lib.files import write_atomic
from course_lib.spaced_practice.mastery_map import RULE_OF_MASTERY
from course_lib.student.terms import Term, terms

_NEEDS = ("jupyter_server_mathjax", "myst_nb", "sphinx_book_theme")
_MARKER = ".workbook-site"
_AS_THEY_ARE = "_extra"  # Sphinx copies this folder's files into the book


def build_site(workbook: Workbook, out: Path) -> Path:
    """Build the book into `out`, replacing an earlier one. Returns its first page."""
    if not all(map(find_spec, _NEEDS)):
        raise WorkbookError("The site needs its extra. Install again, with [site] after the path.")
    if out.exists() and any(out.iterdir()) and not (out / _MARKER).exists():
        raise WorkbookError(f"{out} holds other files. Choose a new or empty folder.")
    with TemporaryDirectory() as scratch:
        source, built = Path(scratch) / "source", Path(scratch) / "built"
        with as_batch():
            _stage(without_exams(workbook), source)
        sphinx = [sys.executable, "-m", "sphinx", "--quiet", "--fail-on-warning"]
        if subprocess.run([*sphinx, "-d", Path(scratch) / "doctrees", source, built]).returncode:
            raise WorkbookError("The site was not built. Sphinx gave its reasons above.")
        # What the last build wrote goes; what the owner added, such as .git or CNAME, stays.
        earlier = (
            (out / _MARKER).read_text("utf-8").splitlines() if (out / _MARKER).exists() else []
        )
        for name in earlier:
            (out / name).unlink(missing_ok=True)
        (built / ".nojekyll").touch()  # or GitHub Pages drops the folders that start with _
        files = [path.relative_to(built).as_posix() for path in built.rglob("*") if path.is_file()]
        (built / _MARKER).write_text("\n".join(sorted(files)), encoding="utf-8")
        shutil.copytree(built, out, dirs_exist_ok=True)
    return out / "index.html"


def _glossary_page(taught: list[Term]) -> str:
    from myst_parser.mdit_to_docutils.base import default_slugify

    lines = [
        f"- **{term.name}.** {term.meaning} "
        f"[{term.section}]({term.notebook}.ipynb#{default_slugify(term.section)})"
        for term in taught
    ]
    return "\n".join(["# Glossary", "", *lines, ""])


def _stage(workbook: Workbook, source: Path) -> None:
    """Write what Sphinx builds the book from."""
    parts = {heading: names for heading, names in workbook.book.items() if names}
    published = {name: workbook.lessons[name] for names in parts.values() for name in names}
    require_built(published.values())
    shutil.copytree(TEMPLATES / "site", source, ignore=shutil.ignore_patterns("__pycache__"))
    (source / _AS_THEY_ARE).mkdir()
    write_atomic(source / "title.txt", workbook.title)
    write_atomic(source / "_static" / "book" / "figures.js", figures_script())
    bundled = {name for name, lesson in published.items() if lesson.home == ENGINE_FILES}
    if taught := [term for term in terms() if term.notebook in bundled]:
        write_atomic(source / "glossary.md", _glossary_page(taught))
    titles = {name: page_title(lesson) for name, lesson in published.items()}
    for name, lesson in published.items():
        page = LessonPage(lesson, titles)
        with lesson.at_home():
            notebook = page.notebook([term for term in taught if term.notebook == name])
        nbformat.write(notebook, source / lesson.master.name)
        if page.can_be_downloaded:
            _stage_download(lesson.master.name, public_notebook(workbook, lesson), source)
    has_practice = _stage_practice(published, titles, source)
    index = render(
        "site/index.md",
        workbook=workbook,
        parts=parts,
        first=next(iter(published), ""),
        has_glossary=bool(taught),
        has_practice=has_practice,
    )
    write_atomic(source / "index.md", index)
    shutil.copyfile(ENGINE_FILES / "docs" / "reference" / "api.md", source / "api.md")
    shutil.copyfile(ENGINE_FILES / "LICENSE.md", source / "licenses.md")


def _stage_download(name: str, notebook: str, source: Path) -> None:
    """Write a notebook, and the script that saves it where the book is read with no server."""
    folder = source / _AS_THEY_ARE / DOWNLOADS
    write_atomic(folder / name, notebook)
    write_atomic(folder / f"{name}.js", f"Downloads.save(...{json.dumps([name, notebook])});\n")


def _stage_practice(published: dict[str, Lesson], titles: dict[str, str], source: Path) -> bool:
    """Returns whether any of these lessons has problems to practice on."""
    with_banks = [lesson for lesson in published.values() if lesson.bank.exists()]
    if with_banks:
        bank = write_practice(with_banks, titles, source / _AS_THEY_ARE)
        page = render("book_practice.md", bank=bank, rule=RULE_OF_MASTERY)
        write_atomic(source / "practice.md", page)
    return bool(with_banks)
