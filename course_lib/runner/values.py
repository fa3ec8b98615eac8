"""What the runner is given, and what it gives back."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from nbformat import NotebookNode

from course_lib.checks.attempts import Attempt
from course_lib.errors import WorkbookError


@dataclass(frozen=True)
class Limits:
    """Seconds are spent computing or sleeping. Waiting for a busy processor is not counted."""

    cell_seconds: float = 30  # also for all the calls of one probe
    submission_seconds: float = 300  # after that, a cell gets a tenth of its usual time
    memory_mb: int = 2048  # of all the submission's processes, beyond what they start with
    output_kb: int = 5000  # kept for the whole notebook; text gets a fiftieth of it in one cell
    file_mb: int = 100
    disk_mb: int = 500
    processes: int = 256

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            if not 0 < value < math.inf:
                raise WorkbookError(f"The limit {name} must be a number above 0, not {value}.")


@dataclass(frozen=True)
class Probe:
    """A function to call. Only `function`, `calls` and `draws` reach the student's process."""

    exercise: str
    function: str
    calls: list[Any]
    is_plot: bool = False
    is_right: Callable[[Attempt], bool] | None = None  # a right attempt is not made again


@dataclass(frozen=True)
class Run:
    notebook: NotebookNode  # outputs are plain text and PNG images, so none can act in a page
    attempts: dict[str, list[Attempt]]  # where the test cell stands, then at the end
    notes: list[str]
