"""A submission laid beside its student copy, cell by cell."""

from dataclasses import dataclass

from nbformat import NotebookNode

from course_lib.notebook.alignment import align
from course_lib.notebook.cells import BANNER, has_flag, is_answer
from course_lib.notebook.recognition import is_released, squeezed


@dataclass(eq=False)
class Slot:
    """A cell of the rebuilt notebook: ours, the student's, or the student's version of ours."""

    ours: NotebookNode | None
    theirs: NotebookNode | None

    @property
    def is_edited(self) -> bool:
        if self.ours is None or self.theirs is None:
            return False
        # This is asked of every cell for every answer, and a node's attributes are slow to read.
        ours, theirs = self.ours["source"], self.theirs["source"]
        same_text = ours == theirs or squeezed(ours) == squeezed(theirs)
        return not same_text or self.ours["cell_type"] != self.theirs["cell_type"]

    @property
    def is_added(self) -> bool:
        """Whether the student made this cell."""
        return self.ours is None and self.theirs is not None and not is_released(self.theirs)

    @property
    def is_work(self) -> bool:
        """Whether the student wrote in this cell."""
        return self.is_added or (self.is_edited and not is_released(self.theirs))

    @property
    def is_banner(self) -> bool:
        return self.theirs is not None and has_flag(self.theirs, BANNER)

    @property
    def added_lines(self) -> str:
        given = self.ours.source if self.ours else ""
        known = {squeezed(line) for line in given.split("\n")} - {""}
        lines = self.theirs.source.split("\n") if self.theirs else []
        return "\n".join(line for line in lines if squeezed(line) not in known).strip()


def slots_for(student_copy: list[NotebookNode], cells: list[NotebookNode]) -> list[Slot]:
    """The student's cells in order, with each missing cell of ours put back where it belongs."""
    slots = [Slot(None, cell) for cell in cells]
    placed = {place: slots[position] for place, position in align(student_copy, cells).items()}
    for place, slot in placed.items():
        slot.ours = student_copy[place]
    for place, ours in enumerate(student_copy):
        if place in placed:
            continue
        before, after = placed.get(place - 1), placed.get(place + 1)
        position = slots.index(before) + 1 if before else 0
        if before and before.ours and is_answer(before.ours):  # what follows may be more of it
            while position < len(slots) and slots[position].is_added:
                position += 1
        if after and after.ours and is_answer(after.ours):  # a prompt, which must stay with it
            released = [i for i in range(slots.index(after)) if not slots[i].is_added]
            position = max(released, default=-1) + 1
        placed[place] = Slot(ours, None)
        slots.insert(position, placed[place])
    return slots


def new_cell(kind: str, source: str) -> NotebookNode:
    """It is numbered at the end, so that the same file always gives the same notebook."""
    cell = NotebookNode(cell_type=kind, source=source, id="", metadata=NotebookNode())
    return NotebookNode(cell, outputs=[], execution_count=None) if kind == "code" else cell
