"""What happens to real submissions, and what each accident should cost."""

import json
from collections.abc import Callable
from copy import deepcopy
from dataclasses import dataclass, field
from textwrap import indent

from nbformat import NotebookNode

from autograder.workflows.samples.answers import ANSWERS
from course_lib.notebook.cells import grade_id


def saved(notebook: NotebookNode) -> bytes:
    return json.dumps(notebook, indent=1).encode()


@dataclass
class SampleWork:
    """One student's notebook and file, with the points that each exercise deserves."""

    notebook: NotebookNode
    points: dict[str, float] = field(default_factory=dict)
    file: str = "07_homework.ipynb"
    save: Callable[[NotebookNode], bytes] = saved
    earlier_attempt: bytes = b""
    held: bool = False
    late: bool = False

    def at(self, name: str) -> int:
        return next(i for i, cell in enumerate(self.notebook.cells) if grade_id(cell) == name)

    def cell(self, name: str) -> NotebookNode:
        return self.notebook.cells[self.at(name)]

    def answer(self, exercise: str, body: str, points: float) -> None:
        cell = self.cell(exercise)
        cell.source = cell.source.partition("\n")[0] + "\n" + indent(body, "    ")
        self.points[exercise] = points

    def add_after(self, name: str, cell: NotebookNode) -> None:
        self.notebook.cells.insert(self.at(name) + 1, cell)


def copied_answer_cell(work: SampleWork) -> None:
    work.add_after("anova", NotebookNode(deepcopy(work.cell("anova")), id="pasted"))


def file_cut_off(work: SampleWork) -> None:
    work.save, work.held = lambda notebook: saved(notebook)[:5000], True


def personal_file_path(work: SampleWork) -> None:
    """It may have worked on the student's computer, so it goes to the TA for review."""
    body = 'import pandas as pd\nsse = pd.read_csv("C:/Users/me/Downloads/sse.csv")\n'
    work.answer("anova", body + ANSWERS["anova"][0].body, 0)


Accident = Callable[[SampleWork], None]
ACCIDENTS: dict[str, Accident] = {
    "copied answer cell": copied_answer_cell,
    "personal file path": personal_file_path,
    "file cut off": file_cut_off,
}
