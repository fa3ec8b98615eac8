"""Lifting one exercise, with its prompt, out of a bundled lesson's source."""

import ast
import re
from collections.abc import Mapping
from typing import Any

from nbformat import NotebookNode, v4

from autograder.kinds.problem import Problem

_HEADING = re.compile(r"^#+ (Exercise|Question)(?: \d+)?\b", re.MULTILINE)


def reused_cells(source: list[NotebookNode], marker: Mapping[str, Any]) -> list[NotebookNode]:
    """The prompt from its heading on, the imports that its lesson made, and the answer.

    `marker` gives the id as `reuse`, and may give the heading's new `number`.
    """
    number = f" {marker['number']}" if "number" in marker else ""
    end = next((at for at, it in enumerate(source) if marker["reuse"] in _marked_ids(it)), None)
    if end is None:  # it is in the lesson's bank, and brings its own prompt
        problem = v4.new_code_cell(metadata={Problem.MARKER: marker["reuse"]})
        return [v4.new_markdown_cell(f"### Exercise{number}"), problem] if number else [problem]
    start = max(
        (
            at
            for at, cell in enumerate(source[: end + 1])
            if cell.cell_type == "markdown" and _HEADING.search(cell.source)
        ),
        default=end,
    )
    cells = source[start : end + 1]
    for heading in list(_HEADING.finditer(cells[0].source))[-1:]:
        cells[0].source = f"### {heading[1]}{number}{cells[0].source[heading.end() :]}"
    if cells[-1].cell_type == "code":
        setup = next(cell for cell in source if cell.cell_type == "code")
        cells[-1:-1] = _imports(setup.source, "\n".join(cell.source for cell in cells))
    return cells


def _marked_ids(cell: NotebookNode) -> list[Any]:
    return [value for name, value in cell.metadata.items() if name not in ("alt", "tags")]


def _imports(setup: str, text: str) -> list[NotebookNode]:
    """A cell with those of the lesson's imports that the prompt or the answer mentions."""
    words, lines = set(re.findall(r"\w+", text)) | {"np"}, []
    for node in ast.parse(setup).body:
        if isinstance(node, ast.Import | ast.ImportFrom):
            node.names = [n for n in node.names if (n.asname or n.name).split(".")[0] in words]
            lines += [ast.unparse(node)] if node.names else []
    return [v4.new_code_cell("\n".join(lines))] if lines else []
