"""What every item of a marking scheme provides to the build, the grader and `workbook test`."""

import ast
import hashlib
import math
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from numbers import Real
from typing import Any, ClassVar, Protocol, Self

from nbformat import NotebookNode, v4

from autograder.kinds.master_code import MasterCode
from autograder.kinds.parts import Criterion, Mistake
from autograder.kinds.rewrites import Rewrite
from course_lib.checks.keys import Key
from course_lib.checks.reruns.workspace import Workspace
from course_lib.errors import WorkbookError
from course_lib.notebook.answer_code import parsed
from course_lib.notebook.cells import BEGIN_SOLUTION, END_SOLUTION, answer_metadata, check_metadata

MAX_HINTS = 3
PRACTICE_SECRET = "practice"
Faults = Iterator[str]


class ItemError(WorkbookError):
    """A fault that lies with one item of a scheme."""

    def __init__(self, message: str, id: str) -> None:
        super().__init__(message)
        self.id = id


@dataclass(frozen=True)
class KeyRequest:
    """Where an item stands, and which of its keys is wanted."""

    notebook: str = ""
    position: int = 0
    secret: str = PRACTICE_SECRET
    practice: Key | None = None  # the practice key as it was built, when a grading key is wanted
    cell: str = ""  # the item's cell in the lesson's source
    master: MasterCode = field(default_factory=MasterCode, kw_only=True)

    @property
    def is_practice(self) -> bool:
        return self.secret == PRACTICE_SECRET

    def seed(self, id: str) -> int:
        return int.from_bytes(hashlib.sha256(f"{self.secret}/{id}".encode()).digest())


class Built(Protocol):
    """An item's notebook as it was built, for the item's own tests."""

    @property
    def secrets(self) -> Sequence[str]: ...

    @property
    def master(self) -> NotebookNode: ...

    def key(self, item: "Item", secret: str = PRACTICE_SECRET) -> Any:
        """The stored practice key, or the grading key under a secret."""

    def solution(self, item: "Checked") -> Any:
        """What the master's cell defines."""

    def workspace(self, item: "Checked", *, untouched: bool = False) -> Workspace:
        """The master's code down to this item's cell, or with the student copy's in its place."""

    def solution_cell(self, item: "Checked") -> ast.Module:
        """The master's cell, parsed."""

    def untouched(self, item: "Checked") -> Any:
        """What the student copy's cell defines."""


@dataclass(frozen=True, kw_only=True)
class Item(ABC):
    MARKER: ClassVar[str]  # marks its cell in a source, as in `# %% exercise="ID"`
    CELL_TYPE: ClassVar[str]

    id: str
    optional: bool = False  # checked and reported, but outside the maximum
    reused: bool = False  # set for an item that a `Reuse` brought in

    @classmethod
    def markers(cls) -> set[str]:
        """The markers of all the kinds."""
        own = {cls.MARKER} if hasattr(cls, "MARKER") else set()
        return own.union(*(kind.markers() for kind in cls.__subclasses__()))

    def as_marked(self) -> "Item":
        """The item that it is marked as."""
        return self

    def reused_for(self, points: float | None) -> Self:
        """Copy it for another notebook. With no `points`, it keeps its own."""
        changes: dict[str, Any] = {} if points is None else {"points": points}
        return replace(self, reused=True, **changes)

    def taught_in(self, lesson: str) -> Self:
        """Copy it for a notebook that does not teach it, as `lesson` does."""
        return self

    def check_name(self, notebook: str) -> str:
        return f"{notebook}/{self.id}" if self.reused else self.id

    def definition_faults(self) -> Faults:
        """What is wrong with its fields."""
        if not (self.id.isidentifier() and self.id.isascii()):
            yield "an id may hold only letters, digits and underscores."

    def cell_faults(self, source: str) -> Faults:
        """What is wrong with its cell in the lesson's source."""
        yield from ()

    @abstractmethod
    def cells(self, source: str, notebook: str) -> list[NotebookNode]:
        """The master's cells that its cell in the source becomes."""

    @abstractmethod
    def key(self, request: KeyRequest) -> Key | None:
        """Make its key. One that a TA marks has none."""

    def is_another_question(self, rewrite: Rewrite) -> bool:
        """Whether copies from before this rewrite need their old key."""
        return False

    def section_to_reread(self) -> str:
        """The heading that teaches it, where it names one itself."""
        return ""

    def criteria(self) -> Sequence[Criterion]:
        """The rubric by which a TA marks it."""
        return ()

    def holes(self, built: Built) -> Faults:
        """The wrong answers that its kind's adversary gets past its check."""
        yield from ()

    def self_test(self, built: Built) -> Faults:
        """What `workbook test` finds wrong with its check."""
        yield from ()


@dataclass(frozen=True, kw_only=True)
class Checked(Item):
    """An item whose answer is in a code cell, and gets its points from a check."""

    MARKER = "exercise"
    CELL_TYPE = "code"

    points: float
    hints: Sequence[str] = ()
    function: str = ""  # the name that the student defines, if it is not the id
    otherwise: str = ""  # advice for a wrong answer that matches no mistake

    @property
    def name(self) -> str:
        return self.function or self.id

    def named_mistakes(self) -> Sequence[Mistake]:
        return ()

    def definition_faults(self) -> Faults:
        yield from super().definition_faults()
        yield from points_faults(self.points)
        if isinstance(self.hints, str) or len(self.hints) > MAX_HINTS:
            yield f"`hints` must be a list of at most {MAX_HINTS}."
        mistakes = self.named_mistakes()
        if len({mistake.name for mistake in mistakes}) < len(mistakes):
            yield "two mistakes have the same name."
        if not all(0 <= mistake.share < 1 for mistake in mistakes):
            yield "a mistake's share must be at least 0 and below 1."

    def cell_faults(self, source: str) -> Faults:
        yield from marker_faults(source)
        try:
            if self.name not in self._names_defined(parsed(source) or ast.parse(source)):
                yield f"the cell does not define `{self.name}`."
        except SyntaxError as error:
            yield f"the solution is not valid Python: {error}."

    def cells(self, source: str, notebook: str) -> list[NotebookNode]:
        worth = f"{self.points:g} point{'' if self.points == 1 else 's'}"
        worth += ", optional" if self.optional else ""
        check = f'check("{self.check_name(notebook)}", {self.name})  # {worth}'
        return [
            self._answer_cell(source, notebook),
            v4.new_code_cell(check, metadata=check_metadata(self.id, self.points)),
        ]

    @abstractmethod
    def key(self, request: KeyRequest) -> Key: ...

    def self_test(self, built: Built) -> Faults:
        key: Key = built.key(self)
        if len({outcome.message for outcome in key.outcomes}) < len(key.outcomes):
            yield "two outcomes have the same message."
        blank = built.workspace(self, untouched=True) if key.READS_CELLS else built.untouched(self)
        tried = key.attempt(blank)
        verdict = key.judge(tried)
        if verdict.score or (verdict.status != "not started" and key.is_own_work(verdict)):
            yield f"an untouched answer is told: {verdict.message}"
        if key.form_only().judge(tried).status != "not started":
            yield "in an exam, an untouched answer counts as started."
        prose = (cell.source for cell in built.master.cells if cell.cell_type == "markdown")
        shown = " ".join(" ".join(prose).split())
        for option in key.offered:
            if (f"- **{option}.**" if len(option) == 1 else option) not in shown:
                yield f'the prompt does not offer "{option}".'

    def _names_defined(self, cell: ast.Module) -> set[str]:
        return {getattr(node, "name", "") for node in cell.body}

    def _answer_cell(self, source: str, notebook: str) -> NotebookNode:
        return v4.new_code_cell(source, metadata=answer_metadata(self.id, optional=self.optional))

    def _key_fields(self, request: KeyRequest) -> dict[str, Any]:
        """The fields that every kind's key has."""
        shared = ("id", "points", "otherwise", "reused", "optional")
        return {name: getattr(self, name) for name in shared} | {
            "notebook": request.notebook,
            "position": request.position,
            "function": self.name,
            "hints": list(self.hints),
        }


def marker_faults(source: str) -> Faults:
    if not 0 < source.count(BEGIN_SOLUTION) == source.count(END_SOLUTION):
        yield f"the solution must stand between `{BEGIN_SOLUTION}` and `{END_SOLUTION}`."


def points_faults(points: float) -> Faults:
    if not (isinstance(points, Real) and 0 <= float(points) < math.inf):
        yield "points must be 0 or more, as a number."


def outcome_faults(key: Key) -> Faults:
    """Each right answer and named mistake must get its own message and score."""
    for outcome in key.outcomes:
        wanted = (outcome.mistake, True, key.points * outcome.share)
        for variant in outcome.variants:
            verdict = key.judge(key.example_attempt(variant))
            if (verdict.mistake, outcome.message in verdict.message, verdict.score) != wanted:
                yield f"{outcome.mistake or 'right'} is told: {verdict.message}"
