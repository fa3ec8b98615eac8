"""A master as its readers give it, whichever tool it was written for."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from autograder.authoring.execution import MAY_RAISE
from course_lib.errors import WorkbookError
from course_lib.notebook.cells import (
    BEGIN_HIDDEN,
    BEGIN_SOLUTION,
    END_HIDDEN,
    END_SOLUTION,
    STARTER,
)


@dataclass(eq=False)
class Asked:
    """What an answer's cell is worth, and how the master marked it."""

    name: str
    points: float = 0
    tests: str = ""  # with its hidden parts between our markers
    has_assertions: bool = True  # otherwise its tests only name what to compare
    has_partial_credit: bool = False
    mark_scheme: str = ""
    is_only_tests: bool = False  # of earlier answers, so there is nothing to write
    earlier: "list[ImportedCell]" = field(default_factory=list)  # answers that its tests cover too


@dataclass(eq=False)
class ImportedCell:
    """A cell on its way into the source. Its solution stands between our markers."""

    source: str
    is_code: bool
    number: int = 0  # in the master, from 1
    asked: Asked | None = None
    is_test: bool = False  # the part of a test that students saw
    tags: list[str] = field(default_factory=list)
    alt: str = ""
    attachments: dict[str, Any] = field(default_factory=dict)

    @classmethod
    def of(cls, cell: Any, source: str | None = None) -> "ImportedCell":
        """Take over a notebook's cell, with another text if one is given."""
        outputs = cell.get("outputs", ())
        raised = any(output.get("output_type") == "error" for output in outputs)
        is_meant = raised or MAY_RAISE in cell.metadata.get("tags", ())
        return cls(
            cell.source if source is None else source,
            cell.cell_type == "code",
            cell.number,
            tags=[MAY_RAISE] if is_meant else [],
            attachments=cell.get("attachments", {}),
        )


@dataclass
class Master:
    tool: str
    cells: list[ImportedCell] = field(default_factory=list)
    files: list[str] = field(default_factory=list)  # that its settings hand to students
    notes: list[str] = field(default_factory=list)  # for the author's eye

    @property
    def answers(self) -> list[tuple[ImportedCell, Asked]]:
        return [(cell, cell.asked) for cell in self.cells if cell.asked]

    def note(self, text: str) -> None:
        self.notes += [] if text in self.notes else [text]


def solution_region(lines: Iterable[str], starter: Iterable[str] = (), spaces: str = "") -> str:
    """Put a solution between our markers, with the lines that a student gets in its place."""
    given = [f"{spaces_of(line)}{STARTER} {line.lstrip()}".rstrip() for line in starter]
    return "\n".join([spaces + BEGIN_SOLUTION, *given, *lines, spaces + END_SOLUTION])


def hidden_region(code: str) -> str:
    return f"{BEGIN_HIDDEN}\n{code}\n{END_HIDDEN}"


def spaces_of(line: str) -> str:
    return line[: len(line) - len(line.lstrip())]


def tests_only(asked: Asked, number: int) -> ImportedCell:
    """Make the cell for a question that only tests earlier answers."""
    asked.is_only_tests = True
    starter = "# There is nothing to write here. The next cell checks your work above."
    return ImportedCell(solution_region([], [starter]), True, number, asked)


def points_in(value: Any, number: int) -> float:
    """Read points as a number, or as text that spells one."""
    if isinstance(value, bool) or not re.fullmatch(r"\s*(\d+\.?\d*|\.\d+)\s*", str(value)):
        raise fault_in(number, f"its points must be a number, 0 or more, and not {value!r}.")
    return float(value)


def fault_in(number: int, fault: str) -> WorkbookError:
    return WorkbookError(f"cell {number}: {fault}")
