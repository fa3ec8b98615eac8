"""A notebook's code down to an answer."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from course_lib.checks import kernel
from course_lib.checks.reruns.history import cells_in, outdated_sources, until_last_check
from course_lib.checks.reruns.rerun import Reruns
from course_lib.checks.reruns.slicing import CodeCell, DataFlow, Role
from course_lib.checks.stubs import STUB


@dataclass(frozen=True)
class Workspace:
    """What is judged of an answer that is a cell."""

    cells: Sequence[CodeCell]
    values: Mapping[str, Any] = field(default_factory=dict)  # as those cells left them, if known
    reruns: Reruns = field(default_factory=Reruns)
    outdated: Collection[str] = ()  # the sources of those that have since been edited

    @cached_property
    def flow(self) -> DataFlow:
        return DataFlow(self.cells)

    @property
    def own_cells(self) -> list[CodeCell]:
        return [cell for cell in self.cells if cell.role is Role.ANSWER]

    @property
    def source(self) -> str:
        """The answer's code, if it is in one cell."""
        return self.own_cells[0].source if len(self.own_cells) == 1 else ""

    def is_outdated(self, names: Collection[str]) -> bool:
        uses = self.flow.behind(names) if self.outdated else []
        return any(use.cell.source in self.outdated for use in uses)


def session_workspace(exercise: str, *, as_last_checked: bool = False) -> Workspace:
    """Take the session as it is now, or as it was at this exercise."""
    watcher = kernel.watcher()
    history = watcher.history if watcher else []
    if as_last_checked:
        return Workspace(cells_in(until_last_check(history, exercise), exercise))
    cells = cells_in(history, exercise)
    is_live = not any(STUB in cell.source for cell in cells if cell.role is Role.ANSWER)
    return Workspace(
        cells, kernel.namespace() if is_live else {}, outdated=outdated_sources(history)
    )
