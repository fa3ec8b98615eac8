"""Telling which of the course's notebooks a file is, by what it holds and not by its name."""

import re
from collections import Counter
from collections.abc import Mapping

from nbformat import NotebookNode

from course_lib.notebook.cells import grade_id, is_answer, lesson_cell_id

MIN_SHARED_CELLS = 3


def recognize(notebook: NotebookNode, student_copies: Mapping[str, NotebookNode]) -> str | None:
    """The student copy that shares most with `notebook`. None if that is too little, or a tie."""
    exercises, cells = _exercise_marks(notebook), _cell_marks(notebook)
    shared = Counter[str]()
    for name, student_copy in student_copies.items():
        in_common = len(cells & _cell_marks(student_copy))
        answers = [cell for cell in student_copy.cells if is_answer(cell)]
        answered = len(exercises & _exercise_marks(NotebookNode(cells=answers)))
        if answered or in_common >= MIN_SHARED_CELLS:
            shared[name] = MIN_SHARED_CELLS * answered + in_common
    ranked = shared.most_common(2)
    if not ranked or (len(ranked) == 2 and ranked[0][1] == ranked[1][1]):
        return None
    return ranked[0][0]


def is_our_prose(cell: NotebookNode) -> bool:
    """Whether a text cell is as some release had it: its id is then a digest of its text."""
    return cell.cell_type == "markdown" and cell.id == lesson_cell_id(cell.source)


def functions_in(cell: NotebookNode) -> list[str]:
    return re.findall(r"^def\s+(\w+)\s*\(", cell.source, re.MULTILINE)


def squeezed(text: str) -> str:
    """Text without its spacing, which editors and formatters change."""
    return "".join(text.split())


def _exercise_marks(notebook: NotebookNode) -> set[str]:
    names = {f"def {name}" for cell in notebook.cells for name in functions_in(cell)}
    return names | {name for cell in notebook.cells if (name := grade_id(cell))}


def _cell_marks(notebook: NotebookNode) -> set[str]:
    return {squeezed(cell.source) for cell in notebook.cells} - {""}
