"""The runs of cells in a live session, from which a check works out where a variable came from."""

import traceback
from dataclasses import dataclass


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
