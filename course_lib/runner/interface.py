"""What the runner is given, and what it gives back."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from course_lib.errors import WorkbookError

if TYPE_CHECKING:  # these are slow to import
    from nbformat import NotebookNode

    from course_lib.checks.attempts import Attempt
    from course_lib.checks.keys import Key
    from course_lib.checks.verdicts import TutorDiagnosis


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
    """An answer to try. Of a key, only its kind and its inputs reach the student's process."""

    exercise: str
    function: str
    inputs: Any
    kind: "type[Key]"
    settles: "Callable[[Attempt], bool] | None" = None  # then the attempt is not made again
    seconds: float = 0  # its time, where that is more than a cell's
    tutor_key: str = ""  # the name of the practice key, by which the tutor finds it
    unseen: "Probe | None" = None  # the same answer, with the inputs that decide its mark
    sample: "Probe | None" = None  # of the unseen inputs, which may be enough to confirm it
    known: int = 0  # a sample leaves out this many first calls, which the public stage has made
    # These three let an answer be tried after the master's earlier cells.
    names: Sequence[str] = ()  # all that it sets
    is_right: "Callable[[Sequence[Attempt]], bool] | None" = None  # by the key that marks it
    solution: str = ""  # the master's cell. It is sent only for the sake of a later answer.


@dataclass(frozen=True)
class AfterSolutions:
    """An answer's attempts with the master's cells in place of earlier answers."""

    builds_on: list[str]  # those of them that were wrong
    attempts: "list[Attempt]"  # to judge, never to show


@dataclass(frozen=True)
class Run:
    """All but `unseen` and `after_solutions` was written down before the unseen stage began."""

    notebook: "NotebookNode"  # outputs are plain text and PNG images, so none can act in a page
    attempts: "dict[str, list[Attempt]]"  # where the test cell stands, then at the end
    notes: list[str]
    unseen: "dict[str, list[Attempt]]" = field(default_factory=dict)  # to judge, never to show
    diagnosed: "dict[str, TutorDiagnosis]" = field(default_factory=dict)  # of each last attempt
    figures: dict[str, list[str]] = field(default_factory=dict)  # what answers drew, as base64 PNG
    after_solutions: dict[str, AfterSolutions] = field(default_factory=dict)
    left_out: frozenset[str] = frozenset()  # the ids of the lesson cells that no answer rests on
