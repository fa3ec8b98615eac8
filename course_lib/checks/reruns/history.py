"""The runs of cells in a live session, from which a check works out where a variable came from."""

import re
import traceback
from collections.abc import Sequence
from dataclasses import dataclass

from course_lib.checks.reruns.slicing import CodeCell, Role

_ONLY_ASKS = re.compile(r"\s*(?:(?:(?:check|hint|progress|ready_to_hand_in)\(|#).*+\s*)*")


@dataclass(frozen=True)
class CellRun:
    """One run of a cell in a live session."""

    source: str
    cell: object = None  # the front end's id for it. An answer's cell has its exercise's.
    failed_at: int | None = None

    @classmethod
    def of(cls, source: str, cell: object, error: BaseException | None) -> "CellRun":
        frames = traceback.walk_tb(error.__traceback__) if error else ()
        lines = (line for frame, line in frames if frame.f_code.co_name == "<module>")
        return cls(source, cell, next(lines, 0) if error else None)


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


def outdated_sources(history: Sequence[CellRun]) -> set[str]:
    """The code of cells that have since been run with other code in them."""
    named = [run for run in history if isinstance(run.cell, str)]
    latest = {run.cell: run.source for run in named}
    return {run.source for run in named} - set(latest.values())
