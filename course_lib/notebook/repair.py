"""Rebuilding a submission on its student copy: all of the student's work, and all of our cells."""

import ast
import re
from copy import deepcopy
from dataclasses import dataclass

from nbformat import NotebookNode

from course_lib.notebook.answer_code import continues, parsed, runnable
from course_lib.notebook.cells import (
    ABSENT,
    CHANGES,
    CHECK_LINE,
    checked_names,
    exercise_of,
    grade_id,
    has_flag,
    is_answer,
    is_check,
    is_closing,
    is_marked_by_hand,
    is_question,
    set_flag,
    set_memos,
    set_shown_score,
)
from course_lib.notebook.code_answers import mend_code
from course_lib.notebook.dealt_copies import is_id_cell
from course_lib.notebook.editions import as_it_was_run, is_another_edition
from course_lib.notebook.pictures import pictures_for
from course_lib.notebook.recognition import is_our_prose, is_released, squeezed
from course_lib.notebook.saved_cards import best_shown_scores, saved_memos
from course_lib.notebook.slots import Slot, new_cell, slots_for
from course_lib.notebook.written_answers import mend_prose, mend_task


@dataclass(frozen=True)
class Rebuilt:
    notebook: NotebookNode
    notes: list[str]  # what was repaired


def rebuild(submitted: NotebookNode, student_copy: NotebookNode) -> Rebuilt:
    """The notebook to grade: the student copy with the submitted work in it.

    The student's order of cells is kept, since their code may depend on it and their last fixed
    answer counts. A copy from another release also keeps that release's lesson code.
    """
    notes: list[str] = []
    cells = _rejoined(_readable(list(map(_copy, submitted.cells)), notes), notes)
    slots = slots_for(student_copy.cells, cells)
    if outdated := is_another_edition(student_copy.cells, cells):
        slots = as_it_was_run(slots)
    slots = _with_current_prose(slots)
    if not any(map(grade_id, cells)):
        notes.append("The cells had lost their labels and were matched by their text.")
    names = checked_names(student_copy.cells)
    for slot in slots.copy():
        if slot.ours is None or not is_answer(slot.ours):
            continue
        exercise, is_new = str(grade_id(slot.ours)), outdated and slot.theirs is None
        if slot.ours.cell_type == "code" and is_marked_by_hand(slot.ours):
            done = mend_task(slot, slots)
        elif slot.ours.cell_type == "code":
            done = mend_code(slot, slots, names.get(exercise, exercise), names.values())
        else:
            done = mend_prose(slot, slots)
        if is_new and slot.theirs and not slot.is_edited and len(done) == 1:
            done = []
            _leave_out(slot.theirs)
        notes += [f"{exercise}: {note}" for note in done]
    notes += [] if outdated else _lesson_notes(slots)
    rebuilt = _finished([cell for slot in slots for cell in _cells_of(slot)], submitted)
    for cell in rebuilt if outdated else ():
        cell.metadata.pop(CHANGES, None)  # they were seen among other cells than these
    shown = best_shown_scores(submitted.cells)
    for check in filter(is_check, rebuilt):
        if (score := shown.get(str(exercise_of(check)))) is not None:
            set_shown_score(check, score)
            set_memos(check, saved_memos(submitted.cells, str(exercise_of(check))))
    notebook = NotebookNode(
        cells=rebuilt, metadata=deepcopy(student_copy.metadata), nbformat=4, nbformat_minor=5
    )
    return Rebuilt(notebook, list(dict.fromkeys(notes)))


def _copy(cell: NotebookNode) -> NotebookNode:
    """As deep as the repair's changes go. A whole copy of each cell would double its time."""
    return NotebookNode(cell, metadata=NotebookNode(cell.metadata))


def _readable(cells: list[NotebookNode], notes: list[str]) -> list[NotebookNode]:
    for cell in cells:
        if cell.cell_type == "code" and not is_released(cell):
            cell.source, note = runnable(cell.source)
            notes += [note] if note else []
    return cells


def _rejoined(cells: list[NotebookNode], notes: list[str]) -> list[NotebookNode]:
    joined: list[NotebookNode] = []
    for cell in cells:
        upper = joined[-1] if joined else None
        both_code = upper is not None and upper.cell_type == cell.cell_type == "code"
        if upper is not None and both_code and continues(upper.source, cell.source):
            upper.source += f"\n{cell.source}"
            upper.metadata = upper.metadata or cell.metadata
            notes.append("A function that was split over two cells was rejoined.")
        else:
            joined.append(cell)
    return joined


def _with_current_prose(slots: list[Slot]) -> list[Slot]:
    """What an earlier release said is not the student's writing, and needs no repair."""
    for slot in slots:
        if slot.theirs is not None and is_our_prose(slot.theirs):
            slot.theirs = slot.ours
    return [slot for slot in slots if slot.ours is not None or slot.theirs is not None]


def _leave_out(answer: NotebookNode) -> None:
    """An exercise that this copy never had. Its stub might replace a function of that lesson's."""
    set_flag(answer, ABSENT)
    answer.source = "" if answer.cell_type == "code" else answer.source


def _lesson_notes(slots: list[Slot]) -> list[str]:
    notes, deleted, edited = [], 0, 0
    for slot in slots:
        if slot.ours is None or is_answer(slot.ours) or (slot.theirs and not slot.is_edited):
            continue
        if name := grade_id(slot.ours):
            if slot.theirs is None:
                notes.append(f"{name}: the deleted check was restored.")
            elif _call_in(slot.theirs) != _call_in(slot.ours):
                notes.append(f"{name}: the edited check was restored.")
        elif slot.theirs is None:
            deleted += not is_closing(slot.ours)
        elif not (is_question(slot.ours) or is_id_cell(slot.ours)):
            edited += 1
    notes += [f"Deleted lesson cells were put back: {deleted}."] if deleted else []
    notes += (
        [f"Edited lesson cells were put back, each before its edit: {edited}."] if edited else []
    )
    return notes


def _call_in(check: NotebookNode) -> str:
    """A check without its comment, which gives points that may have changed since."""
    return squeezed("".join(line.partition("#")[0] for line in check.source.split("\n")))


def _cells_of(slot: Slot) -> list[NotebookNode]:
    theirs = slot.theirs
    if slot.ours is None:
        kept = [new_cell(theirs.cell_type, theirs.source)] if theirs else []
        return [
            NotebookNode(c, id=theirs.id) if theirs and is_released(theirs) else c for c in kept
        ]
    ours = _copy(slot.ours)
    if theirs is None:
        return [ours]
    if has_flag(theirs, ABSENT):
        set_flag(ours, ABSENT)
    if is_answer(ours) or is_question(ours) or is_id_cell(ours):
        ours.source = theirs.source
        return [ours]
    if squeezed(ours.source) == squeezed(theirs.source):
        return [ours]
    if grade_id(ours):  # code typed into a check's cell runs before the check
        code = _beside_the_check(theirs.source, ours.source)
        return [new_cell(theirs.cell_type, code), ours] if code else [ours]
    text = slot.added_lines if ours.cell_type == theirs.cell_type == "markdown" else theirs.source
    return [ours, new_cell(theirs.cell_type, text)] if text else [ours]


def _beside_the_check(theirs: str, ours: str) -> str:
    """What the student typed into a check's cell: other statements, and comments of their own."""
    our_words = set(re.findall(r"[^\W\d]+", ours)) | {"point", "points"}

    def rest(line: re.Match[str]) -> str:
        tree, comment = parsed(line[0]), line[1] or ""
        if tree and len(tree.body) > 1:
            return "\n".join([*map(ast.unparse, tree.body[1:]), comment])
        return "" if set(re.findall(r"[^\W\d]+", comment)) <= our_words else comment

    return CHECK_LINE.sub(rest, theirs).strip()


def _finished(cells: list[NotebookNode], submitted: NotebookNode) -> list[NotebookNode]:
    """Give each cell an id of its own, and the pictures that its text refers to."""
    pictures = {
        name: picture
        for cell in submitted.cells
        for name, picture in cell.get("attachments", {}).items()
    }
    taken = set()
    for number, cell in enumerate(cells):
        cell.id = cell.id if cell.id and cell.id not in taken else f"student-{number}"
        taken.add(cell.id)
        if cell.cell_type == "markdown" and (shown := pictures_for(cell.source, pictures)):
            cell.attachments = shown
    return cells
