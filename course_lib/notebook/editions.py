"""A submission made from another release of its lesson, whose cells differ from today's."""

import ast
from collections.abc import Sequence

from nbformat import NotebookNode

from course_lib.notebook.answer_code import parsed
from course_lib.notebook.cells import grade_id, is_answer
from course_lib.notebook.names import names_bound, names_needed, suppliers
from course_lib.notebook.recognition import is_released, squeezed
from course_lib.notebook.slots import Slot, new_cell

MIN_REWRITTEN = 5  # text cells, by which another release is known once its ids are lost
_CARRIED_OVER = "# From an earlier version of this lesson, since your work uses it."


def is_another_edition(student_copy: Sequence[NotebookNode], cells: Sequence[NotebookNode]) -> bool:
    ours = {squeezed(cell.source): cell for cell in student_copy}
    theirs = {squeezed(cell.source): cell for cell in cells}
    foreign = [theirs[text] for text in theirs.keys() - ours.keys()]
    if any(map(is_released, cells)):
        return any(map(is_released, foreign))
    lacking = [ours[text] for text in ours.keys() - theirs.keys()]
    counts = (sum(c.cell_type == "markdown" for c in some) for some in (foreign, lacking))
    return min(counts) >= MIN_REWRITTEN


def as_it_was_run(slots: list[Slot]) -> list[Slot]:
    """Keep the code that the answers were written against. Add ours only where it is needed."""
    for slot in filter(_is_lesson_code, slots):
        slot.ours = None if slot.is_edited else slot.ours
    absent = [slot for slot in slots if _is_lesson_code(slot) and slot.theirs is None]
    present = _tree([slot.theirs for slot in slots])
    needed = suppliers(
        names_needed(present), [_tree([slot.ours]) for slot in absent], names_bound(present)
    )
    unwanted = set(absent) - {absent[position] for position in needed}
    return [slot for slot in slots if slot not in unwanted]


def brought_up_to_date(slots: list[Slot], student_copy: Sequence[NotebookNode]) -> list[Slot]:
    """Today's lesson in today's order, with the work and whatever it needs of the earlier one."""
    earlier = [s.theirs for s in slots if s.ours is None and s.theirs and is_released(s.theirs)]
    slots = [s for s in _in_our_order(slots, student_copy) if s.ours or s.is_added]
    work = [slot for slot in slots if slot.is_work]
    at_hand = names_bound(_tree([*student_copy, *(slot.theirs for slot in work)]))
    statements = [(cell, node) for cell in earlier for node in _tree([cell]).body]
    wanted = names_needed(_tree([slot.theirs for slot in work]))
    chosen = [statements[i][1] for i in suppliers(wanted, [n for _, n in statements], at_hand)]
    supplied = {name for node in chosen for name in names_bound(node)}
    for slot in work:
        if names_needed(_tree([slot.theirs])) & supplied - at_hand:
            code = "\n".join([_CARRIED_OVER, *map(ast.unparse, chosen)])
            slots.insert(slots.index(slot), Slot(None, new_cell("code", code)))
            break
    return slots


def _in_our_order(slots: list[Slot], student_copy: Sequence[NotebookNode]) -> list[Slot]:
    """An added cell stays below the cell of ours that it followed, or else above the next one."""
    places = {id(cell): place for place, cell in enumerate(student_copy)}
    order: dict[Slot, float] = {}
    waiting: list[Slot] = []
    anchor: float | None = -1
    for slot in slots:
        if slot.ours is not None:
            order[slot] = places[id(slot.ours)]
            if slot.theirs is not None:
                anchor = order[slot]
                order |= dict.fromkeys(waiting, anchor - 0.25)
                waiting = []
        elif slot.is_added and anchor is not None:
            order[slot] = anchor + 0.25
        else:
            anchor = None
            waiting.append(slot)
    order |= dict.fromkeys(waiting, len(student_copy) - 1.25)
    return sorted(slots, key=order.__getitem__)


def _is_lesson_code(slot: Slot) -> bool:
    ours = slot.ours
    return bool(ours and ours.cell_type == "code" and not (grade_id(ours) or is_answer(ours)))


def _tree(cells: Sequence[NotebookNode | None]) -> ast.Module:
    trees = (parsed(cell.source) for cell in cells if cell and cell.cell_type == "code")
    return ast.Module([node for tree in trees if tree for node in tree.body], [])
