"""A notebook's code up to an answer, and how a live session's history gives that."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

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

    @cached_property
    def flow(self) -> DataFlow:
        return DataFlow(self.cells)


def cells_in(history: Sequence[CellRun], exercise: str) -> list[CodeCell]:
    """The runs so far. Where the front end names no cells, the last is taken for the answer."""
    work = [run for run in history if not _ONLY_ASKS.fullmatch(run.source)]
    answer = next((run for run in reversed(work) if run.cell == exercise), work and work[-1])
    return [
        CodeCell(run.source, Role.ANSWER, exercise)  # its rerun will say why it failed
        if run is answer
        else CodeCell(run.source, failed_at=run.failed_at)
        for run in work
    ]


def until_last_check(history: Sequence[CellRun], exercise: str) -> Sequence[CellRun]:
    """Leave out what has run since this answer, and may have changed its variables."""
    asks = re.compile(rf"""^check\(["']([\w-]+/)?{exercise}["']""", re.MULTILINE)
    ends = [
        at for at, run in enumerate(history, 1) if run.cell == exercise or asks.search(run.source)
    ]
    return history[: ends[-1]] if ends else history


def has_since_changed(history: Sequence[CellRun], sources: set[str]) -> bool:
    """Whether a cell that once held one of these sources was last run with other code."""
    latest: dict[object, str] = {
        run.cell: run.source for run in history if isinstance(run.cell, str)
    }
    return any(
        latest.get(it.cell, it.source) != it.source for it in history if it.source in sources
    )
