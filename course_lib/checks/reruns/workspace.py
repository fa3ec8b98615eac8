"""A notebook's code up to an answer, and how a live session's history gives that."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from course_lib.checks import kernel
from course_lib.checks.reruns.history import CellRun
from course_lib.checks.reruns.rerun import Reruns
from course_lib.checks.reruns.slicing import CodeCell, DataFlow, Role

_ONLY_ASKS = re.compile(r"\s*((check|hint|progress|ready_to_hand_in)\(.*\s*|#.*\s*)*")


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
        return Workspace(_cells_in(_until_last_check(history, exercise), exercise))
    cells = _cells_in(history, exercise)
    return Workspace(cells, kernel.namespace(), outdated=_outdated_sources(history))


def _cells_in(history: Sequence[CellRun], exercise: str) -> list[CodeCell]:
    """The runs so far. Where the front end names no cells, the last is taken for the answer."""
    work = [run for run in history if not _ONLY_ASKS.fullmatch(run.source)]
    answer = next((run for run in reversed(work) if run.cell == exercise), work and work[-1])
    return [
        CodeCell(run.source, Role.ANSWER, exercise)  # its rerun will say why it failed
        if run is answer
        else CodeCell(run.source, failed_at=run.failed_at)
        for run in work
    ]


def _until_last_check(history: Sequence[CellRun], exercise: str) -> Sequence[CellRun]:
    """Leave out what has run since this answer, and may have changed its variables."""
    asks = re.compile(rf"""^check\(["']([\w-]+/)?{exercise}["']""", re.MULTILINE)
    ends = [
        at for at, run in enumerate(history, 1) if run.cell == exercise or asks.search(run.source)
    ]
    return history[: ends[-1]] if ends else history


def _outdated_sources(history: Sequence[CellRun]) -> set[str]:
    """The code of cells that have since been run with other code in them."""
    named = [run for run in history if isinstance(run.cell, str)]
    latest = {run.cell: run.source for run in named}
    return {run.source for run in named} - set(latest.values())
