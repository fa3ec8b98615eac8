"""Code that a TA marks, such as a plot or an open-ended analysis."""

from dataclasses import dataclass

from nbformat import NotebookNode, v4

from autograder.kinds.written import Written
from course_lib.notebook.cells import answer_metadata


@dataclass(frozen=True, kw_only=True)
class Task(Written):
    """Code that a TA marks, beside what it printed and drew. With no points, it only runs."""

    MARKER = "task"
    CELL_TYPE = "code"

    def cells(self, source: str, notebook: str) -> list[NotebookNode]:
        metadata = answer_metadata(self.id, self.points, optional=self.optional)
        return [v4.new_code_cell(source, metadata=metadata)]
