"""Finding a written answer, wherever it was typed."""

import re
from itertools import takewhile
from textwrap import indent

from nbformat import NotebookNode

from course_lib.notebook.answer_code import parsed
from course_lib.notebook.cells import grade_id, is_answer
from course_lib.notebook.slots import Slot, new_cell

MIN_WORDS = 6  # of text far from the question: fewer is a name, a date or a heading
MIN_WORDS_IN_CODE = 25  # fewer is an ordinary comment


def mend_prose(slot: Slot, slots: list[Slot]) -> list[str]:
    """Gather what was typed between the prompt and our next cell. Returns what was done."""
    assert slot.ours is not None
    stub, at = slot.ours.source, slots.index(slot)
    start = max((i for i in range(at) if slots[i].ours is not None), default=-1)
    end = next((i for i in range(at + 1, len(slots)) if slots[i].ours is not None), len(slots))
    notes = [] if slot.theirs else ["the written answer's cell was missing."]
    if slot.theirs and slot.theirs.cell_type == "code":
        notes.append("the written answer had become a code cell.")
    parts, between = [], slots[start + 1 : end]
    for other in between + [s for s in slots[end:] + slots[: start + 1] if s.ours is None]:
        if other.theirs is None or (other.is_banner and other is slots[-1] and other is not slot):
            continue
        nearby = other.theirs.cell_type == "markdown" and other in between
        if other is slot or nearby or grade_id(other.theirs) == grade_id(slot.ours):
            text = other.theirs.source.replace(stub, "").strip()
            parts += [text] if text else []
            if other is not slot:
                other.theirs = None
                notes += ["text from another cell was added to the written answer."] if text else []
    if not parts and (parts := _nearby(slots, start, end, stub)):
        notes.append("the answer cell was blank, so text from nearby is offered for marking.")
    if not parts and (parts := _anywhere(slots)):
        notes.append("the answer cell was blank, so text from elsewhere is offered for marking.")
    slot.theirs = new_cell("markdown", "\n\n".join(dict.fromkeys(parts)) or stub)
    return list(dict.fromkeys(notes))


def mend_task(slot: Slot, slots: list[Slot]) -> list[str]:
    """Take code for a TA from the cells added around a blank answer. Returns what was done."""
    assert slot.ours is not None
    if slot.theirs and slot.theirs.cell_type == "code" and slot.is_edited:
        return []
    at = slots.index(slot)
    above, below = (
        list(takewhile(lambda it: it.is_added, side))
        for side in (slots[:at][::-1], slots[at + 1 :])
    )
    beside = [*above[::-1], *[slot] * slot.is_edited, *below]
    parts = [_as_code(it.theirs) for it in beside if it.theirs and not it.is_banner]
    for other in (it for it in beside if not it.is_banner):
        other.theirs = None
    found = "\n\n".join(part for part in parts if part.strip())
    slot.theirs = new_cell("code", found or slot.ours.source)
    return ["the answer was not in its code cell, so what stood nearby is offered."] * bool(found)


def _as_code(cell: NotebookNode) -> str:
    return cell.source if cell.cell_type == "code" else indent(cell.source, "# ")


def _nearby(slots: list[Slot], prompt: int, following: int, stub: str) -> list[str]:
    """What was typed into our cells on either side, or into new cells from there on."""
    texts = []
    for place, slot in enumerate(slots[max(prompt, 0) :], max(prompt, 0)):
        if slot.ours is not None and is_answer(slot.ours):
            if place >= following:
                break
        elif slot.is_added and slot.theirs and not slot.is_banner:
            if slot.theirs.cell_type == "markdown" or place < following:
                texts.append(slot.theirs.source)
        elif slot.is_work and place in (prompt, following):
            texts.append(slot.added_lines)
    return [text for raw in texts if (text := raw.replace(stub, "").strip())]


def _anywhere(slots: list[Slot]) -> list[str]:
    """Whatever else the student wrote in words. Whether it answers the question is for a person."""
    texts = []
    for slot in slots:
        if not slot.is_work or not slot.theirs or (slot.ours and is_answer(slot.ours)):
            continue
        if slot.is_banner:
            continue
        text, least = slot.added_lines, MIN_WORDS
        if slot.theirs.cell_type == "code":
            least = MIN_WORDS_IN_CODE
            if parsed(slot.theirs.source):
                said = re.findall(
                    r"#+(.*)|(?:'''|\"\"\")([\s\S]*?)(?:'''|\"\"\")|\"(.{80,})\"", text
                )
                text = "\n".join("".join(parts).strip() for parts in said)
        if len(re.findall(r"[^\W\d_]{2,}", text)) >= least or "attachment:" in text:
            texts.append(text)
    return texts
