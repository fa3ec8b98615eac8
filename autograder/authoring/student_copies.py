"""A master without its solutions and outputs, as `nbgrader generate_assignment` would make it."""

from pathlib import Path

import nbformat
from nbformat import NotebookNode
from nbgrader.preprocessors import ClearOutput, ClearSolutions, ComputeChecksums, LockCells


def student_copy(master: Path) -> NotebookNode:
    notebook = nbformat.read(master, as_version=4)
    for step in (LockCells, ClearSolutions, ClearOutput, ComputeChecksums):
        notebook, _ = step().preprocess(notebook, {"language": "python"})
    return notebook
