"""The course as a static book: the lessons with their outputs, and exercises without answers."""

import shutil
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory

import nbformat
from nbformat import NotebookNode

from autograder.authoring.student_copies import student_copy
from autograder.paths import ROOT, master_paths
from course_lib.errors import WorkbookError
from course_lib.student.reading import grade_id

_TEMPLATES = Path(__file__).parent / "templates" / "site"
_NEEDS = ("jupyter_server_mathjax", "myst_nb", "sphinx_book_theme")
_MARKER = ".workbook-site"


def build_site(out: Path) -> Path:
    """Build the book into `out`, replacing an earlier one. Returns its first page."""
    if not all(map(find_spec, _NEEDS)):
        raise WorkbookError('The site needs its extra. In the checkout: pip install ".[site]"')
    if out.exists() and any(out.iterdir()) and not (out / _MARKER).exists():
        raise WorkbookError(f"{out} holds other files. Choose a new or empty folder.")
    with TemporaryDirectory() as scratch:
        source, built = Path(scratch) / "source", Path(scratch) / "built"
        _stage(source)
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
    copy = student_copy(master)
    for cell, executed in zip(copy.cells, nbformat.read(master, as_version=4).cells, strict=True):
        uses_answer = grade_id(cell) or "when_answered()" in cell.source
        if cell.cell_type == "code" and not uses_answer:
            cell.outputs = executed.outputs
    # Without a kernel a check can do nothing.
    copy.cells = [cell for cell in copy.cells if not cell.source.startswith('check("')]
    return copy


def _stage(source: Path) -> None:
    shutil.copytree(_TEMPLATES, source, ignore=shutil.ignore_patterns("__pycache__"))
    shutil.copyfile(ROOT / "docs" / "api.md", source / "api.md")
    shutil.copyfile(ROOT / "LICENSE.md", source / "licenses.md")
    for path in master_paths().values():
        page, number = reader_copy(path), path.stem.split("_")[0].upper()
        # Lessons refer to one another by number, and the book shows no file names.
        page.cells[0].source = page.cells[0].source.replace("# ", f"# {number} ", 1)
        nbformat.write(page, source / path.name)
