"""The kinds of fact. A path in one names a kept file, which never changes.

A field can be added with a default, or taken away, with no new format. A field at its default is
not stored, so a default must never change.
"""

import json
from dataclasses import dataclass, field
from functools import cached_property
from math import isclose
from pathlib import Path
from typing import Any, Literal

from autograder.coursework import Edition, Mark, Part, Student
from autograder.lms.lateness import SeenTable
from autograder.lms.settings import ExportSettings
from autograder.safe_html import wording
from autograder.store.attempts import HandIn
from course_lib.files import digest

# ----- What `grade` records


@dataclass(frozen=True)
class RunStarted:
    download: str


@dataclass(frozen=True)
class RunFinished:
    inputs: str = ""  # a digest of the files from which `scheme` was made
    scheme: str = ""  # that fact's id
    default_limits: dict[str, float] = field(default_factory=dict)


@dataclass(frozen=True)
class UndoFinished:
    """Without it, the next `undo` finishes the last one, and takes back no more."""


@dataclass(frozen=True)
class Asked:
    """What the students' copies asked. Each dict says of an exercise whether it is required."""

    of_class: dict[str, bool]
    # By student, as formats 1 and 2 had it until the next `grade`. The best counts.
    of_others: dict[str, list[dict[str, bool]]] = field(default_factory=dict)
    editions: list[Edition] = field(default_factory=list)  # all that are known, oldest first
    known_then: dict[str, int] = field(default_factory=dict)  # how many, when an original came
    of_originals: dict[str, dict[str, bool]] = field(default_factory=dict)  # if not the class's

    def of_attempt(self, student: str, original: str) -> list[dict[str, bool]]:
        return self.of_others.get(student, [self.of_originals.get(original, self.of_class)])


@dataclass(frozen=True)
class RubricItem:
    id: str
    text: str
    points: float  # below 0 for a deduction
    out_of: float  # what its exercise was worth


@dataclass(frozen=True)
class Scheme:
    """How a notebook is marked."""

    version: str = ""
    parts: list[Part] = field(default_factory=list)
    asked: Asked = field(default_factory=lambda: Asked({}))
    rubrics: dict[str, list[RubricItem]] = field(default_factory=dict)
    master: Path = Path("none")
    checks_ids: bool = False  # then a new roster can raise or settle a doubt


@dataclass(frozen=True)
class ClassList:
    """What the roster adds to the downloads."""

    missing: list[Student] = field(default_factory=list)
    names: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Grading:
    """One original, run and judged."""

    original: str
    version: str  # the scheme's
    limits: dict[str, float] = field(default_factory=dict)
    repairs: list[str] = field(default_factory=list)
    incidents: list[str] = field(default_factory=list)
    marks: list[Mark] = field(default_factory=list)  # the automatic ones
    answers: dict[str, str] = field(default_factory=dict)  # as the student typed them
    answers_are_html: bool = False  # as format 1 stored them
    results: dict[str, str] = field(default_factory=dict)  # a digest of what each answer returned
    doubts: dict[str, str] = field(default_factory=dict)  # raised by comparing it with the class
    same_case: dict[str, list[str]] = field(default_factory=dict)  # whom a doubt points to
    deal: str = ""  # that the copy says it is from
    copy: Path = Path("none")  # the notebook as it ran
    held_because: str = ""  # why it could not be run

    def is_doubted(self, mark: Mark) -> bool:
        return bool(mark.points) and (mark.review or mark.exercise in self.doubts)

    def work(self, mark: Mark) -> str:
        """A digest by which a page says which answer it showed, and with which verdict."""
        shown = self.answers.get(mark.exercise, "").split(), float(mark.points), mark.score
        return _digest(*shown) + mark.question

    def wording(self, mark: Mark) -> str:
        """A digest that is equal for answers that read alike."""
        text = self.answers.get(mark.exercise, "")
        words = wording(text, written=mark.written, is_html=self.answers_are_html)
        return digest(json.dumps(words).encode())


# ----- What TAs record


@dataclass(frozen=True)
class MarkedAnswer:
    """The answer that a TA had in front of them."""

    original: str  # empty for some answer that has since been replaced
    wording: str
    points: float
    automatic: float | None
    question: str = ""  # see `Mark.question`

    def has_verdict(self, mark: Mark) -> bool:
        return isclose((self.automatic or 0) * mark.points, (mark.score or 0) * self.points)

    def is_same_as(self, grading: Grading, mark: Mark) -> bool:
        if self.original == grading.original:
            return True
        if self.question and mark.question and self.question != mark.question:
            return False
        return self.has_verdict(mark) and self.wording == grading.wording(mark)


@dataclass(frozen=True, kw_only=True)
class HandEdit:
    """A new value for one thing. Two that do not follow each other, and differ, are a conflict."""

    exercise: str
    replaces: tuple[str, ...] = ()  # each `value` that its author saw

    @property
    def value(self) -> str:
        """Equal for two edits that agree, even if the points changed. Empty for no decision."""
        raise NotImplementedError


@dataclass(frozen=True, kw_only=True)
class HandScore(HandEdit):
    answer: MarkedAnswer
    status: Literal["marked", "accepted", "taken back"]
    ticks: tuple[str, ...] = ()
    score: float | None = None  # a free score, out of `answer.points`
    deductions: tuple[str, ...] = ()  # the ticks that are taken off the free score
    seen: tuple[str, ...] = ()  # the items that the rubric had
    total: float = 0.0  # what it came to at the time, for the history

    @cached_property
    def value(self) -> str:
        share = None if self.score is None else _share(self.score, self.answer.points)
        decided = self.status != "taken back"
        return _digest(self.status, self.ticks, share, self.deductions) if decided else ""


@dataclass(frozen=True, kw_only=True)
class HandComment(HandEdit):
    answer: MarkedAnswer
    text: str

    @cached_property
    def value(self) -> str:
        return self.text and _digest(self.text)


@dataclass(frozen=True, kw_only=True)
class ExtraCredit(HandEdit):
    points: float

    @property
    def value(self) -> str:
        return str(float(self.points)) if self.points else ""


@dataclass(frozen=True, kw_only=True)
class ItemEdit(HandEdit):
    item: RubricItem
    removed: bool = False
    in_scheme: RubricItem | None = None  # as the scheme had it at the time

    @cached_property
    def value(self) -> str:
        item = self.item
        return "removed" if self.removed else _digest(item.text, _share(item.points, item.out_of))


@dataclass(frozen=True)
class ShareDealt:
    id: str
    who: str
    students: list[str]


@dataclass(frozen=True)
class ShareMerged:
    id: str


def _share(points: float, out_of: float) -> float:
    return round(points / (out_of or 1), 5)


def _digest(*values: Any) -> str:
    return digest(json.dumps(values).encode())


# The name under which each kind is stored, which must never change.
KINDS: dict[type, str] = {
    RunStarted: "run started",
    RunFinished: "run finished",
    UndoFinished: "undo finished",
    Scheme: "scheme",
    SeenTable: "roster",
    ClassList: "class list",
    HandIn: "attempt",
    Grading: "verdicts",
    HandScore: "score",
    HandComment: "comment",
    ExtraCredit: "extra credit",
    ItemEdit: "rubric item",
    ShareDealt: "share dealt",
    ShareMerged: "share merged",
    ExportSettings: "export",
}
HAND_KINDS = {name for kind, name in KINDS.items() if issubclass(kind, HandEdit)}
