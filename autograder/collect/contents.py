"""What a file holds: which notebook, and whether any work."""

import re
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from functools import cache

from nbformat import NotebookNode

from autograder.collect.archives import ArchiveFile
from course_lib.files import cell_digest
from course_lib.notebook.banners import only_prepares, without_links
from course_lib.notebook.cells import (
    BANNER,
    BEGIN_SOLUTION,
    CHECK_LINE,
    END_SOLUTION,
    grade_id,
    has_flag,
)
from course_lib.notebook.reading import Unreadable, read_notebook
from course_lib.notebook.recognition import is_released, recognize

StudentCopies = Mapping[str, NotebookNode]
_WHOLE_LESSON = 10  # cells


@dataclass(frozen=True)
class Content:
    notebook: str | None = None
    work: int = 0  # cells that are not in the notebook as it was handed out
    problem: str = ""
    is_broken: bool = False  # it may well be the work, but cannot be read
    is_notebook: bool = True  # of any course
    is_master: bool = False


Examine = Callable[[ArchiveFile], Content]


def is_named_as_notebook(entry: ArchiveFile) -> bool:
    return ".ipynb" in entry.parts[-1].lower()


def examiner(student_copies: StudentCopies, earlier: Callable[[str], Collection[str]]) -> Examine:
    """`earlier` gives the digests of the cells that a notebook's earlier editions had."""

    @cache
    def given(name: str) -> set[str]:
        sources = ["", *(cell.source for cell in student_copies[name].cells)]
        return {*map(cell_digest, sources), *earlier(name)}

    def likeliest(notebook: NotebookNode) -> StudentCopies:
        """Most files are plainly one notebook, and a close look at all would take long."""
        cells = {cell_digest(cell.source) for cell in notebook.cells}
        plain = [name for name in student_copies if 2 * len(cells & given(name)) > len(cells)]
        is_plain = len(plain) == 1 and len(cells) >= _WHOLE_LESSON
        return {plain[0]: student_copies[plain[0]]} if is_plain else student_copies

    @cache
    def examine(entry: ArchiveFile) -> Content:
        is_work = is_named_as_notebook(entry)
        is_work = is_work and not re.search(r"(?i)\.(pdf|html?|py)$", entry.name)
        if entry.problem:
            is_work = is_work or entry.name.lower().endswith(".zip")
            return Content(problem=entry.problem, is_broken=is_work, is_notebook=False)
        try:
            notebook = read_notebook(entry.read())
        except Unreadable as error:
            return Content(problem=str(error), is_broken=is_work, is_notebook=False)
        name = recognize(notebook, likeliest(notebook))
        if name is None:
            return Content(problem="It is not one of this course's notebooks.")
        work = sum(_is_work(cell, given(name)) for cell in notebook.cells)
        is_master = any(
            BEGIN_SOLUTION in cell.source and END_SOLUTION in cell.source for cell in notebook.cells
        )
        return Content(name, work, is_master=is_master)

    return examine


def _is_work(cell: NotebookNode, given: Collection[str]) -> bool:
    """Whether the cell holds something that came neither from us nor from an editor."""
    if is_released(cell) or CHECK_LINE.fullmatch(cell.source) or cell_digest(cell.source) in given:
        return False
    if grade_id(cell):
        return True
    if cell.cell_type == "code":
        return not only_prepares(cell.source)
    return not has_flag(cell, BANNER) and cell_digest(without_links(cell.source)) not in given
