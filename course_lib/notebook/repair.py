"""Rebuilding a submission on its student copy: all of the student's work, and all of our cells."""

import re
from copy import deepcopy
from dataclasses import dataclass, field

from nbformat import NotebookNode, v4

from course_lib.notebook.alignment import align
from course_lib.notebook.answer_code import (
    code_within,
    continues,
    is_untouched_answer,
    without_stale_stub,
)
from course_lib.notebook.cells import (
    CHECK_LINE,
    checked_names,
    grade_id,
    is_answer,
    is_closing,
    is_question,
)
from course_lib.notebook.recognition import functions_in, is_our_prose, squeezed


@dataclass(frozen=True)
class Rebuilt:
    notebook: NotebookNode
    notes: list[str]  # what was repaired


@dataclass
class _Slot:
    """A cell of the rebuilt notebook: ours, the student's, or the student's version of ours."""

    ours: NotebookNode | None
    theirs: NotebookNode | None
    extra: list[NotebookNode] = field(default_factory=list)  # the student's, to follow it


def rebuild(submitted: NotebookNode, student_copy: NotebookNode) -> Rebuilt:
    """The student's order of cells is kept, since their code may depend on it."""
    notes: list[str] = []
    cells = _rejoined(deepcopy(submitted.cells), notes)
    slots = _with_current_prose(_slots(student_copy.cells, cells))
    if not any(map(grade_id, cells)):
        notes.append("The cells had lost their labels and were matched by their text.")
    for slot in slots:
        if slot.ours is not None and is_answer(slot.ours):
            mend = _mend_code if slot.ours.cell_type == "code" else _mend_prose
            notes += [f"{grade_id(slot.ours)}: {note}" for note in mend(slot, slots)]
    notes += _lesson_notes(slots)
    rebuilt = [cell for slot in slots for cell in _cells_of(slot)]
    for number, cell in enumerate(rebuilt):
        cell.id = cell.id or f"student-{number}"
    return Rebuilt(v4.new_notebook(cells=rebuilt, metadata=deepcopy(student_copy.metadata)), notes)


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


def _slots(student_copy: list[NotebookNode], cells: list[NotebookNode]) -> list[_Slot]:
    """The student's cells in order, with each missing cell of ours put back where it belongs."""
    matches = align(student_copy, cells)
    slots = [_Slot(None, cell) for cell in cells]
    placed = {place: slots[position] for place, position in matches.items()}
    for place, slot in placed.items():
        slot.ours = student_copy[place]
    for place, ours in enumerate(student_copy):
        if place not in placed:
            before = placed.get(place - 1)
            position = next((i + 1 for i, slot in enumerate(slots) if slot is before), 0)
            placed[place] = _Slot(ours, None)
            slots.insert(position, placed[place])
    return slots


def _with_current_prose(slots: list[_Slot]) -> list[_Slot]:
    """What an earlier release said is not the student's writing, and needs no repair."""
    current = []
    for slot in slots:
        if slot.theirs is not None and is_our_prose(slot.theirs):
            slot.theirs = deepcopy(slot.ours)
        if slot.ours is not None or slot.theirs is not None:
            current.append(slot)
    return current


def _mend_code(slot: _Slot, slots: list[_Slot]) -> list[str]:
    assert slot.ours is not None
    names = checked_names(s.ours for s in slots if s.ours is not None)
    name, notes = names.get(str(grade_id(slot.ours)), ""), []
    blank = slot.ours.source
    copies = [
        s
        for s in slots
        if s.ours is None and s.theirs and grade_id(s.theirs) == grade_id(slot.ours)
    ]
    if copies:
        notes.append("the answer cell was copied or split; all of its code was kept.")
    if slot.theirs is None:
        # The answer may have been merged into a neighboring cell, such as its prompt.
        texts = [s.theirs.source for s in slots if s.theirs and s.theirs.cell_type == "markdown"]
        found = next((code for text in texts if (code := code_within(text, name))), None)
        slot.theirs = _new_cell("code", found or slot.ours.source)
        notes.append(
            "the answer was found in a text cell." if found else "the answer cell was missing."
        )
    elif (code := code_within(slot.theirs.source, name)) is not None:
        if slot.theirs.cell_type != "code":
            notes.append("the answer cell had become a text cell.")
        if code != slot.theirs.source:
            # A merged prompt is not code. A line that merely does not parse is kept beside it.
            rest = slot.theirs.source.replace(code, "").strip()
            slot.extra.append(_new_cell("markdown", rest))
            imports = re.findall(r"^(?:import|from) [\w., ]+$", rest, re.MULTILINE)
            slot.theirs.source = "\n".join([*imports, code])
            notes.append("the answer was separated from text that is not valid code.")
    definitions = [s.theirs for s in slots if s.theirs and name in functions_in(s.theirs)]
    definitions = [c for c in definitions if c is slot.theirs or c.cell_type == "code"]
    for cell in definitions:
        if is_untouched_answer(cell.source, blank):
            continue
        if (mended := without_stale_stub(cell.source)) != cell.source:
            cell.source = mended
            notes.append("`raise NotImplementedError()` stood above the answer and was removed.")
    worked = [cell for cell in definitions if not is_untouched_answer(cell.source, blank)]
    if worked and definitions[-1] is not worked[-1]:
        for cell in definitions:
            if is_untouched_answer(cell.source, blank):
                cell.source = "# The answer is in another cell."
        notes.append("a blank stub would have replaced the answer written above it.")
    return notes


def _mend_prose(slot: _Slot, slots: list[_Slot]) -> list[str]:
    """Gather a written answer from wherever it was typed between its prompt and our next cell."""
    assert slot.ours is not None
    stub, at = slot.ours.source, next(i for i, other in enumerate(slots) if other is slot)
    start = max((i for i in range(at) if slots[i].ours is not None), default=-1)
    end = min(
        (i for i in range(at + 1, len(slots)) if slots[i].ours is not None), default=len(slots)
    )
    notes = [] if slot.theirs else ["the written answer's cell was missing."]
    if slot.theirs and slot.theirs.cell_type == "code":
        notes.append("the written answer had become a code cell.")
    parts = []
    for other in slots[start + 1 : end] + [
        s for s in slots[end:] + slots[: start + 1] if s.ours is None
    ]:
        if other.theirs is None:
            continue
        nearby = other.theirs.cell_type == "markdown" and any(
            other is s for s in slots[start + 1 : end]
        )
        if other is slot or nearby or grade_id(other.theirs) == grade_id(slot.ours):
            text = other.theirs.source.replace(stub, "").strip()
            parts += [text] if text else []
            if other is not slot:
                other.theirs = None
                notes += ["text from another cell was added to the written answer."] if text else []
    if not parts and (parts := _prose_elsewhere(slots, start, end, stub)):
        notes.append("the answer cell was blank, so text from nearby is offered for marking.")
    slot.theirs = _new_cell("markdown", "\n\n".join(dict.fromkeys(parts)) or stub)
    return list(dict.fromkeys(notes))


def _prose_elsewhere(slots: list[_Slot], prompt: int, following: int, stub: str) -> list[str]:
    """What was typed into our cells on either side, or into new cells from there on."""
    texts = []
    for place, slot in enumerate(slots[max(prompt, 0) :], max(prompt, 0)):
        if slot.theirs is None:
            continue
        if slot.ours is None and (slot.theirs.cell_type == "markdown" or place < following):
            texts.append(slot.theirs.source)
        elif slot.ours is None:
            continue
        elif is_answer(slot.ours) and place >= following:
            break
        elif place in (prompt, following):
            texts.append(_added_lines(slot.ours, slot.theirs))
    return [text for raw in texts if (text := raw.replace(stub, "").strip())]


def _added_lines(ours: NotebookNode, theirs: NotebookNode) -> str:
    known = {squeezed(line) for line in ours.source.split("\n")} - {""}
    return "\n".join(line for line in theirs.source.split("\n") if squeezed(line) not in known)


def _is_edited(slot: _Slot) -> bool:
    assert slot.ours is not None and slot.theirs is not None
    same_type = slot.ours.cell_type == slot.theirs.cell_type
    return not same_type or squeezed(slot.ours.source) != squeezed(slot.theirs.source)


def _lesson_notes(slots: list[_Slot]) -> list[str]:
    notes, deleted, edited = [], 0, 0
    for slot in slots:
        if slot.ours is None or is_answer(slot.ours) or (slot.theirs and not _is_edited(slot)):
            continue
        if name := grade_id(slot.ours):
            notes.append(
                f"{name}: the {'edited' if slot.theirs else 'deleted'} check was restored."
            )
        elif slot.theirs is None:
            deleted += not is_closing(slot.ours)
        elif not is_question(slot.ours):
            edited += 1
    notes += [f"Deleted lesson cells were put back: {deleted}."] if deleted else []
    notes += (
        [f"Edited lesson cells were put back, each before its edit: {edited}."] if edited else []
    )
    return notes


def _cells_of(slot: _Slot) -> list[NotebookNode]:
    if slot.ours is None:
        return [_new_cell(slot.theirs.cell_type, slot.theirs.source)] if slot.theirs else []
    ours = deepcopy(slot.ours)
    if slot.theirs is None:
        return [ours]
    if is_answer(ours) or is_question(ours):
        ours.source = slot.theirs.source
        return [*slot.extra, ours]
    if not _is_edited(slot) or squeezed(ours.source) == squeezed(slot.theirs.source):
        return [ours]
    if grade_id(ours):  # code typed into a check's cell runs before the check
        code = CHECK_LINE.sub("", slot.theirs.source).strip()
        return [_new_cell(slot.theirs.cell_type, code), ours] if code else [ours]
    both_prose = ours.cell_type == slot.theirs.cell_type == "markdown"
    text = _added_lines(ours, slot.theirs).strip() if both_prose else slot.theirs.source
    return [ours, _new_cell(slot.theirs.cell_type, text)] if text else [ours]


def _new_cell(kind: str, source: str) -> NotebookNode:
    cell = (v4.new_code_cell if kind == "code" else v4.new_markdown_cell)(source)
    cell.id = ""  # numbered at the end, so that the same file always gives the same notebook
    return cell
