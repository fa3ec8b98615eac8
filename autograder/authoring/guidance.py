"""What the build adds to a notebook to guide the student: choices, instructions, the last cell."""

import re

from nbformat import NotebookNode, v4

from autograder.kinds.question import choice_cell
from course_lib.errors import WorkbookError
from course_lib.notebook.cells import PREDICTION_METADATA, grade_id, is_answer
from course_lib.student.outlining import options_in

HOW_TO_TYPE = (
    "> ✎ **Your answer goes in the next cell.** Click that cell once and press **Enter** to open "
    "it.\n> Type your answer in place of its text, then press **Shift+Enter**."
)
_INVITATION = (
    "**Practice.** The next cell gives ten minutes of fresh problems on this lesson, with one try "
    "at each.\nThey earn no points. On later days, run `practice()` with nothing in the "
    "parentheses: it mixes\nall the lessons that you have begun, and brings back what you missed."
)
_FOLD = "<details>\n<summary><b>Predict first, then open this</b></summary>\n\n{}\n\n</details>"


class Predictions:
    """Turns `predict="ID"` cells into choices, and folds each `outcome="ID"` cell away."""

    def __init__(self, notebook: str, where: str) -> None:
        self._notebook, self._where = notebook, where
        self._has_outcome: dict[str, bool] = {}

    def cells_for(self, cell: NotebookNode) -> list[NotebookNode]:
        """None at all for a cell that has neither marker."""
        name = cell.metadata.get("predict", cell.metadata.get("outcome"))
        if name is None:
            return []
        if cell.cell_type != "markdown" or not str(name).isidentifier():
            raise self._fault(name, "use a markdown cell, and an id of letters, digits and _.")
        if "outcome" in cell.metadata:
            if name not in self._has_outcome:
                raise self._fault(name, f'no cell above its outcome has `predict="{name}"`.')
            self._has_outcome[name] = True
            return [v4.new_markdown_cell(_FOLD.format(cell.source))]
        if name in self._has_outcome:
            raise self._fault(name, "another prediction has that id.")
        if len(options_in(cell.source)) < 2:
            raise self._fault(name, "list two or more options, each as `- **a.** Its text`.")
        self._has_outcome[name] = False
        choice = choice_cell(f"{self._notebook}/predict_{name}")
        choice.metadata.update(PREDICTION_METADATA)
        return [v4.new_markdown_cell(cell.source), choice]

    def require_outcomes(self) -> None:
        for name, has_outcome in self._has_outcome.items():
            if not has_outcome:
                raise self._fault(name, f'no cell below it has `outcome="{name}"`.')

    def _fault(self, name: str, fault: str) -> WorkbookError:
        return WorkbookError(f"{self._where}, prediction {name}: {fault}")


def with_invitation(cells: list[NotebookNode], notebook: str) -> list[NotebookNode]:
    """Invite the student to practice: before a cell that says what is next, or else at the end.

    Where those words only close a longer cell, the invitation follows that cell.
    """
    found = (re.search(r"(?m)^\*\*Next:", cell.source) for cell in cells)
    places = (at + (words.start() > 0) for at, words in enumerate(found) if words)
    place = next(places, len(cells))
    call = f'from course_lib import practice\n\npractice("{notebook}")'
    invitation = [
        v4.new_markdown_cell(_INVITATION, metadata={"tags": ["remove-cell"]}),
        v4.new_code_cell(call, metadata={"tags": ["remove-cell"]}),
    ]
    return [*cells[:place], *invitation, *cells[place:]]


def with_guidance(cells: list[NotebookNode], notebook: str) -> list[NotebookNode]:
    """Say how to type each written answer, and end with the cell that looks the work over."""
    guided: list[NotebookNode] = []
    for cell in cells:
        if is_answer(cell) and cell.cell_type == "markdown":
            # Within the prompt, which thus stays the cell right above the answer.
            if guided and guided[-1].cell_type == "markdown" and not grade_id(guided[-1]):
                guided[-1].source += f"\n\n{HOW_TO_TYPE}"
            else:
                guided.append(v4.new_markdown_cell(HOW_TO_TYPE))
        guided.append(cell)
    closing = (
        "# Run this cell last. It says whether the notebook is ready to hand in.\n"
        f'from course_lib import ready_to_hand_in\n\nready_to_hand_in("{notebook}")'
    )
    return [*guided, v4.new_code_cell(closing, metadata={"tags": ["remove-cell"]})]
