"""A master's code cells, for the kinds that take their answer from running them."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

from course_lib.checks.reruns.rerun import Reruns
from course_lib.checks.reruns.slicing import CodeCell, Role
from course_lib.checks.reruns.workspace import Workspace


@dataclass(frozen=True)
class MasterCell:
    source: str
    exercise: str = ""
    starter: str = ""  # an exercise's cell as students get it


class MasterCode:
    """It is read only if a key needs it. Keys of one notebook share what has been worked out."""

    def __init__(self, read: Callable[[], list[MasterCell]] = list) -> None:
        self._read = read
        self.reruns = Reruns()
        self.second_reruns = Reruns()  # to see whether a result repeats

    @cached_property
    def cells(self) -> list[MasterCell]:
        return self._read()

    def cell(self, exercise: str) -> MasterCell:
        return next(cell for cell in self.cells if cell.exercise == exercise)

    def workspace(self, exercise: str, code: str | None = None) -> Workspace:
        """The cells down to an exercise's, with `code` in the place of its solution."""
        own = self.cell(exercise)
        above = self.cells[: self.cells.index(own)]
        cells = [CodeCell(cell.source, exercise=cell.exercise) for cell in above]
        cells.append(CodeCell(own.source if code is None else code, Role.ANSWER, exercise))
        return Workspace(cells, {}, self.reruns)
