"""Putting today's lesson back around a student's work, for them to go on with.

The grader's repair guesses where an answer was meant to go. This guesses nothing: a cell that the
student made or changed stays exactly as it was saved.
"""

import re
from collections.abc import Iterator
from copy import deepcopy
from dataclasses import dataclass
from textwrap import indent
from typing import Any

from nbformat import NotebookNode

from course_lib.notebook.cells import Cell, checksum_of, grade_id, is_answer, is_question
from course_lib.notebook.dealt_copies import is_id_cell
from course_lib.notebook.editions import brought_up_to_date, is_another_edition
from course_lib.notebook.reading import SavedFile, plain_cells, saved_source
from course_lib.notebook.recognition import is_released, squeezed
from course_lib.notebook.setup_cell import is_setup
from course_lib.notebook.slots import Slot, slots_for

JsonCell = dict[str, Any]
_LABELS = ("nbgrader", "deletable", "editable")


@dataclass(frozen=True)
class Restoration:
    notebook: dict[str, Any]
    notes: list[str]
    is_changed: bool


def restoration(saved: SavedFile, student_copy: NotebookNode) -> Restoration:
    """The saved notebook, with the cells of the lesson whole and current."""
    plain, whole = plain_cells(saved.cells), [_well_formed(cell) for cell in saved.cells]
    originals = {id(cell): original for cell, original in zip(plain, whole, strict=True)}
    slots = slots_for(student_copy.cells, plain)
    if is_another_edition(student_copy.cells, plain):
        slots = brought_up_to_date(slots, student_copy.cells)
    labels = {grade_id(cell) for cell in student_copy.cells}
    cells: list[JsonCell] = []
    notes: list[str] = []
    for slot in slots:
        theirs = None if slot.theirs is None else originals.get(id(slot.theirs), slot.theirs)
        cells += _cells_for(slot, theirs, labels)
        notes += _notes_on(slot, theirs)
    had = {cell["source"] for cell in whole}
    if fresh := sum(cell["source"] not in had for cell in cells):
        notes.insert(0, f"Cells put back or brought up to date: {fresh}.")
    own = saved.metadata if isinstance(saved.metadata, dict) else {}
    course = {name: part for name, part in student_copy.metadata.items() if name == "workbook"}
    metadata = {**student_copy.metadata, **own, **course}
    notebook = {"cells": _with_ids(cells), "metadata": metadata, "nbformat": 4, "nbformat_minor": 5}
    return Restoration(notebook, notes, _inputs(cells) != _inputs(whole))


def _cells_for(slot: Slot, theirs: JsonCell | None, labels: set[str | None]) -> list[JsonCell]:
    if slot.ours is None:
        if theirs is None or _is_as_handed_out(theirs):
            return [theirs] if theirs and _holds_more_than_text(theirs, outputs=False) else []
        return [theirs if grade_id(theirs) in labels else _unlabeled(theirs)]
    ours: JsonCell = deepcopy(dict(slot.ours))
    if theirs is None:
        return [ours]
    is_same_type = theirs["cell_type"] == ours["cell_type"]
    labeled = {"id": ours["id"], "metadata": theirs["metadata"] | ours["metadata"]}
    if is_same_type and theirs["source"] == ours["source"]:
        return [theirs | labeled]
    takes_input = is_answer(ours) or is_question(ours) or is_id_cell(ours)
    only_spacing = not takes_input and squeezed(theirs["source"]) == squeezed(ours["source"])
    if only_spacing or not theirs["source"].strip() or _is_as_handed_out(theirs):
        return [ours]
    if is_setup(theirs):  # merged with the cell below it, which may need the library
        return [theirs, ours]
    if takes_input and is_same_type:
        return [theirs | labeled]
    if takes_input and not _holds_more_than_text(theirs, outputs=True):
        return [ours | {"source": theirs["source"]}]
    return [ours, _unlabeled(theirs)]


def _notes_on(slot: Slot, theirs: JsonCell | None) -> Iterator[str]:
    ours = slot.ours
    if ours is None or theirs is None or not slot.is_work or not theirs["source"].strip():
        return
    if _is_as_handed_out(theirs):
        return
    if not (is_answer(ours) or is_question(ours) or is_id_cell(ours)):
        start = ours.source.strip().partition("\n")[0][:40]
        yield f"You changed the cell that starts `{start}`. Yours is now below the lesson's."
    elif ours.cell_type == "code" and _checksum_in(theirs) not in (None, _checksum_in(ours)):
        yield (
            f"{grade_id(ours)}: your answer was left as it is, but the code that comes with this "
            f"exercise has changed. It is now:\n{indent(ours.source, '      ')}"
        )


def _is_as_handed_out(cell: JsonCell) -> bool:
    """Whether some release had this very text, as its id or nbgrader's checksum shows."""
    if (checksum := _checksum_in(cell)) is None:
        return is_released(NotebookNode(cell))
    try:
        return checksum == checksum_of(cell)
    except (KeyError, TypeError, ValueError):  # the label is damaged
        return False


def _checksum_in(cell: Cell) -> object:
    return cell["metadata"].get("nbgrader", {}).get("checksum")


def _holds_more_than_text(cell: JsonCell, *, outputs: bool) -> bool:
    return bool(cell.get("attachments") or (outputs and cell.get("outputs")))


def _unlabeled(cell: JsonCell) -> JsonCell:
    """As a cell of the student's own, which they can edit and delete."""
    metadata = {name: part for name, part in cell["metadata"].items() if name not in _LABELS}
    return cell | {"id": "", "metadata": metadata}


def _well_formed(saved: Any) -> JsonCell:
    """A saved cell with the fields that every editor needs."""
    cell = {**saved, "source": saved_source(saved)}
    if cell.get("cell_type") not in ("code", "raw"):
        cell["cell_type"] = "markdown"
    metadata = cell["metadata"] if isinstance(cell.get("metadata"), dict) else {}
    match metadata:
        case {"nbgrader": {"grade_id": str()}}:
            cell["metadata"] = metadata
        case _:
            cell["metadata"] = {name: it for name, it in metadata.items() if name != "nbgrader"}
    name = cell.get("id", metadata.get("id"))  # the second is Colab's
    cell["id"] = name if isinstance(name, str) and re.fullmatch(r"[\w-]{1,64}", name) else ""
    if cell["cell_type"] == "code":
        is_format_4 = "input" not in cell and isinstance(cell.get("outputs"), list)
        cell["outputs"] = cell["outputs"] if is_format_4 else []
        cell.setdefault("execution_count", None)
    return cell


def _with_ids(cells: list[JsonCell]) -> list[JsonCell]:
    """Each cell with an id of its own."""
    reserved, taken, named = {cell["id"] for cell in cells}, {""}, []
    spare = (name for n in range(2 * len(cells)) if (name := f"student-{n}") not in reserved)
    for cell in cells:
        named.append(cell | {"id": next(spare) if cell["id"] in taken else cell["id"]})
        taken.add(cell["id"])
    return named


def _inputs(cells: list[JsonCell]) -> list[tuple[str, str, str | None]]:
    return [(cell["cell_type"], cell["source"], grade_id(cell)) for cell in cells]
