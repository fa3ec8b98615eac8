"""Telling which of the course's notebooks a file is, by what it holds and not by its name."""

import re
from collections import Counter
from collections.abc import Mapping
from functools import lru_cache

from nbformat import NotebookNode

from course_lib.notebook.cells import Cell, grade_id, is_answer, lesson_cell_id

MIN_SHARED_CELLS = 3
MIN_CELL_LENGTH = 40  # anyone's notebook may have a shorter one, such as `plt.show()`
_REPEATS = 4  # of one text in a lesson, which its ids tell apart


def recognize(notebook: NotebookNode, student_copies: Mapping[str, NotebookNode]) -> str | None:
    """The student copy that shares most with `notebook`. None if that is too little, or a tie."""
    likenesses = Counter({name: likeness(notebook, copy) for name, copy in student_copies.items()})
    ranked = (+likenesses).most_common(2)
    if not ranked or (len(ranked) == 2 and ranked[0][1] == ranked[1][1]):
        return None
    return ranked[0][0]


def likeness(notebook: NotebookNode, student_copy: NotebookNode) -> int:
    """How much the two share, or 0 if an unrelated notebook could share as much."""
    cells = len(_texts(notebook) & _texts(student_copy))
    labels = len(_labels(notebook) & _labels(student_copy))
    answers = NotebookNode(cells=[cell for cell in student_copy.cells if is_answer(cell)])
    functions = _signatures(notebook) & _signatures(answers)
    # Anyone may define `mse`. A file of little else than our functions is a student's answers.
    is_telling = len(functions) > 1 or any("_" in found.partition("(")[0] for found in functions)
    code = [cell for cell in notebook.cells if cell.cell_type == "code" and cell.source.strip()]
    only_answers = is_telling and len(code) <= 2 * len(functions)
    if cells >= MIN_SHARED_CELLS or labels >= 2 or (labels and functions) or only_answers:
        return cells + labels + MIN_SHARED_CELLS * len(functions)
    return 0


def is_released(cell: NotebookNode | None) -> bool:
    """Whether a lesson's cell is as some release had it: its id is then a digest of its text."""
    if cell is None or len(cell.id) != len(lesson_cell_id("")):
        return False
    return cell.id in _ids_for(cell.source)


@lru_cache(maxsize=1024)
def _ids_for(source: str) -> list[str]:
    return [lesson_cell_id(source, n + 1) for n in range(_REPEATS)]


def is_our_prose(cell: NotebookNode) -> bool:
    return cell.cell_type == "markdown" and is_released(cell)


def functions_in(cell: NotebookNode) -> list[str]:
    return re.findall(r"^def\s+(\w+)\s*\(", cell.source, re.MULTILINE)


def checks_in(cell: Cell) -> list[str]:
    """The ids that a cell passes to `check`."""
    return re.findall(r"""^check\(["']([\w/]+)["'],""", cell["source"], re.MULTILINE)


@lru_cache(maxsize=1024)  # most cells are the same for the whole class
def squeezed(text: str) -> str:
    """Text without its spacing, which editors and formatters change."""
    return "".join(text.split())


def _labels(notebook: NotebookNode) -> set[str]:
    checks = {f"check {name}" for cell in notebook.cells for name in checks_in(cell)}
    return checks | {name for cell in notebook.cells if (name := grade_id(cell))}


def _signatures(notebook: NotebookNode) -> set[str]:
    code = "\n".join(cell.source for cell in notebook.cells)
    return set(map(squeezed, re.findall(r"^def\s+(\w+\s*\([^)]{0,500})", code, re.MULTILINE)))


def _texts(notebook: NotebookNode) -> set[str]:
    texts = (squeezed(cell.source) for cell in notebook.cells)
    return {text for text in texts if len(text) >= MIN_CELL_LENGTH}
