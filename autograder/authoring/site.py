"""The course as a static book: the lessons with their outputs, and exercises without answers."""

import re
import shutil
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory

import nbformat
from nbformat import NotebookNode

from autograder.authoring.guidance import HOW_TO_TYPE
from autograder.authoring.rendering import TEMPLATES, render
from autograder.authoring.staleness import require_built
from autograder.material.exams import without_exams
from autograder.material.student_copies import make_student_copy
from autograder.material.workbook import ENGINE_FILES, Workbook
from course_lib.errors import WorkbookError
from course_lib.files import write_atomic
from course_lib.notebook.cells import BEGIN_HIDDEN, grade_id
from course_lib.student.terms import Term, terms

_LINK = re.compile(r"\[([^\]]*)\]\(([\w-]+)\.ipynb[^)]*\)")
_NEEDS = ("jupyter_server_mathjax", "myst_nb", "sphinx_book_theme")
_MARKER = ".workbook-site"


def build_site(workbook: Workbook, out: Path) -> Path:
    """Build the book into `out`, replacing an earlier one. Returns its first page."""
    if not all(map(find_spec, _NEEDS)):
        raise WorkbookError("The site needs its extra. Install again, with [site] after the path.")
    if out.exists() and any(out.iterdir()) and not (out / _MARKER).exists():
        raise WorkbookError(f"{out} holds other files. Choose a new or empty folder.")
    with TemporaryDirectory() as scratch:
        source, built = Path(scratch) / "source", Path(scratch) / "built"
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


def reader_copy(master: Path) -> NotebookNode:
    """The student copy, with the outputs of every cell that owes nothing to an answer."""
    copy = make_student_copy(master)
    for cell, executed in zip(copy.cells, nbformat.read(master, as_version=4).cells, strict=True):
        is_private = BEGIN_HIDDEN in executed.source or "when_answered()" in cell.source
        uses_answer = grade_id(cell) or is_private
        if cell.cell_type == "code" and not uses_answer:
            cell.outputs = executed.outputs
    # Without a kernel a check can do nothing.
    copy.cells = [cell for cell in copy.cells if not cell.source.startswith('check("')]
    return copy


def _glossary_page(taught: list[Term]) -> str:
    from myst_parser.mdit_to_docutils.base import default_slugify

    lines = [
        f"- **{term.name}.** {term.meaning} "
        f"[{term.section}]({term.notebook}.ipynb#{default_slugify(term.section)})"
        for term in taught
    ]
    return "\n".join(["# Glossary", "", *lines, ""])


def _stage(workbook: Workbook, source: Path) -> None:
    parts = {heading: names for heading, names in workbook.book.items() if names}
    published = {name: workbook.lessons[name] for names in parts.values() for name in names}
    require_built(published.values())
    shutil.copytree(TEMPLATES / "site", source, ignore=shutil.ignore_patterns("__pycache__"))
    write_atomic(source / "title.txt", workbook.title)
    bundled = {name for name, lesson in published.items() if lesson.home == ENGINE_FILES}
    if taught := [term for term in terms() if term.notebook in bundled]:
        write_atomic(source / "glossary.md", _glossary_page(taught))
    index = render("site/index.md", workbook=workbook, parts=parts, has_glossary=bool(taught))
    write_atomic(source / "index.md", index)
    shutil.copyfile(ENGINE_FILES / "docs" / "api.md", source / "api.md")
    shutil.copyfile(ENGINE_FILES / "LICENSE.md", source / "licenses.md")
    for name, lesson in published.items():
        page = reader_copy(lesson.master)
        prose = [cell for cell in page.cells if cell.cell_type == "markdown"]
        for cell in prose:
            cell.source = cell.source.removesuffix(HOW_TO_TYPE)
            cell.source = _LINK.sub(lambda at: at[0] if at[2] in published else at[1], cell.source)
        if not (prose and prose[0].source.startswith("# ")):
            page.cells.insert(0, nbformat.v4.new_markdown_cell(f"# {name}"))
        elif re.match(r"[A-Za-z]?\d+_", name):
            # Lessons refer to one another by number, and the book shows no file names.
            prose[0].source = f"# {name.split('_')[0].upper()}{prose[0].source[1:]}"
        nbformat.write(page, source / lesson.master.name)
