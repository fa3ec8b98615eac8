"""A copy whose problems are dealt: the cell for the student's id, and which deal it is from."""

from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any

from nbformat import NotebookNode, from_dict

from course_lib.locations import DEAL_MARK, deal_mark
from course_lib.notebook.cells import Cell, has_flag

ID_CELL_METADATA = {"workbook": {"student_id": True}}


def is_id_cell(cell: Cell) -> bool:
    return has_flag(cell, "student_id")


def stated_deal(notebook: Mapping[str, Any]) -> str:
    """The deal that a copy was handed out with, if any."""
    match notebook:
        case {"metadata": {"workbook": {"deal": str(name)}}} if DEAL_MARK.match(deal_mark(name)):
            return name
    return ""


def with_deal(notebook: NotebookNode, name: str) -> NotebookNode:
    ours = {**notebook.metadata.get("workbook", {}), "deal": name}
    return NotebookNode(notebook, metadata=from_dict({**notebook.metadata, "workbook": ours}))


def shown_deal(saved_cells: list[Any]) -> str:
    """The deal that most saved outputs came from. A student may have added a later release."""
    found = Counter(name for cell in saved_cells for name in set(_marks_in(cell)))
    return next((name for name, _ in found.most_common(1)), "")


def _marks_in(cell: Any) -> Iterator[str]:
    outputs = cell.get("outputs")
    for output in outputs if isinstance(outputs, list) else []:
        match output:
            case {"data": {"text/html": text} | {"text/plain": text}} | {"text": text}:
                yield from DEAL_MARK.findall(str(text))
