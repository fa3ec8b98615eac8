"""The outputs that a student saved, for the cells of which the grader's run shows nothing.

Anyone can type an output, so these are only ever shown, as plain text and PNG images.
"""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from nbformat import NotebookNode

from course_lib.notebook.cells import code_to_run
from course_lib.notebook.reading import parse_notebook, saved_source
from course_lib.notebook.recognition import squeezed
from course_lib.runner.gathering import CUT, MAX_OUTPUTS
from course_lib.runner.outputs import vetted

MAX_SAVED = 5_000_000  # characters, for the whole notebook
MAX_TEXT = 20_000  # of one output


def saved_outputs(content: bytes, ran: NotebookNode) -> dict[str, list[NotebookNode]]:
    """Find, by cell id, what the file `content` shows for each cell that failed or was not run."""
    by_source: dict[str, list[Any]] = defaultdict(list)
    for cell in parse_notebook(content).cells:
        if cell.get("cell_type") == "code":
            by_source[squeezed(saved_source(cell))].append(cell.get("outputs"))
    found, room, is_after_failure = {}, MAX_SAVED, False
    for cell in (cell for cell in ran.cells if cell.cell_type == "code" and code_to_run(cell)):
        alike, outputs = by_source[squeezed(cell.source)], cell.get("outputs", [])
        saved = alike.pop(0) if alike else None
        has_failed = any(output["output_type"] == "error" for output in outputs)
        is_after_failure |= has_failed
        shows_nothing = not outputs and (is_after_failure or not cell.get("execution_count"))
        if isinstance(saved, list) and (has_failed or shows_nothing):
            found[cell.id], room = vetted(list(_items(saved[:MAX_OUTPUTS])), room)
    return found


def _items(outputs: list[Any]) -> Iterator[list[str]]:
    for output in outputs:
        match output:
            case {"data": {"image/png": picture}}:
                yield ["image", "".join(_joined(picture).split())]
            case {"data": {"text/plain": text}} | {"text": text}:
                yield _text(_joined(text))
            case {"ename": str(name), "evalue": str(value)}:
                yield _text(f"{name}: {value}")


def _text(text: str) -> list[str]:
    return ["text", text[:MAX_TEXT] + CUT * (len(text) > MAX_TEXT)]


def _joined(value: Any) -> str:
    lines = value if isinstance(value, list) else [value]
    return "".join(line for line in lines if isinstance(line, str))
