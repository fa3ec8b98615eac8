"""Which cells of a notebook ask each of its questions."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from course_lib.notebook.cells import Cell, grade_id, is_check, is_question

HEADING = re.compile(r"^#+ (?:Exercise|Question)\b.*\n?", re.MULTILINE)
_ASKED = re.compile(r"""check\(["'](?:[\w-]+/)?(\w+)""")


@dataclass(frozen=True)
class Prompt:
    cells: list[Cell]  # from its heading or, with none, the text just above
    answer: Cell  # the cell in which the student answers

    @property
    def text_cells(self) -> list[Cell]:
        return [cell for cell in self.cells if cell["cell_type"] == "markdown"]

    @property
    def texts(self) -> list[str]:
        return [cell["source"] for cell in self.text_cells]


def prompts_in(cells: Sequence[Cell]) -> dict[str, Prompt]:
    """By the id of the exercise, question or written answer."""
    prompts, above, has_heading = {}, list[Cell](), False
    for cell in cells:
        if grade_id(cell) and not is_check(cell):  # a submission's labels say no more than that
            prompts[str(grade_id(cell))] = Prompt(above, cell)
        elif is_question(cell) and (found := _ASKED.match(cell["source"])):
            prompts.setdefault(found[1], Prompt(above, cell))
        if grade_id(cell) or is_question(cell):
            above, has_heading = [], False
        elif cell["cell_type"] == "code":
            above += [cell] if has_heading else []
        elif HEADING.search(cell["source"]):
            above, has_heading = [cell], True
        else:
            above = [*(above if has_heading else []), cell]
    return prompts
