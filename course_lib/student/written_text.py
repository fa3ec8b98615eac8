"""The written answers in a saved notebook."""

import re
from collections.abc import Iterable
from pathlib import Path

from course_lib.checks.own_notebook import saved_cells
from course_lib.checks.stubs import STUB, TEXT_STUB
from course_lib.notebook.cells import Cell, grade_id

_BLANK = re.compile(rf"{re.escape(STUB)}|^\s*(\w+ *= *)?\.\.\.\s*\Z")  # of code for a TA


def written_answers_in(path: Path) -> dict[str, str] | None:
    cells = saved_cells(path)
    return None if cells is None else written_answers(cells)


def written_answers(cells: Iterable[Cell]) -> dict[str, str]:
    """By id, the text of each labeled cell that holds more than a written answer's stub."""
    texts = ((grade_id(cell), cell["source"].replace(TEXT_STUB, "").strip()) for cell in cells)
    return {name: text for name, text in texts if name and text and not _BLANK.search(text)}
