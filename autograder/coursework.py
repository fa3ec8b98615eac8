"""Students, their work and its marks: the plain values that pass between the stages of grading."""

from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, Literal

from course_lib.checks.verdicts import VariantFinding
from course_lib.data.own_files import OwnFile
from course_lib.notebook.cells import check_id

Status = Literal["graded", "repaired", "held", "missing"]

# Of the scores file, around the exercises' own. No exercise may have one of them as its id.
FIXED_COLUMNS = ["student", "status", "score", "max_score", "notes"]


@dataclass(frozen=True)
class Student:
    id: str  # unique in the class, the same in every download, and safe as a folder's name
    name: str = ""
    lms: str = ""  # canvas, moodle, blackboard or brightspace; empty for a plain folder
    lms_id: str = ""


@dataclass(frozen=True)
class Submission:
    """A student's latest attempt at one notebook."""

    student: Student
    notebook: str
    file: str  # its name in the zip or folder
    read: Callable[[], bytes]  # on demand, so that a large class is never in memory at once
    submitted_at: datetime | None = None
    marked_late: bool = False
    held_because: str = ""
    notes: tuple[str, ...] = ()
    is_blank: bool = False
    order: float = 0  # grows with each attempt; 0 where the LMS does not tell
    packed: float = 0.0  # its time in the zip of such an LMS
    from_lms: bool = False
    saved: float = 0.0  # the time of a file that no LMS named, such as an emailed one
    assignment: str = ""  # the LMS's own name or number for it, where the download has one
    earlier: tuple["Submission", ...] = ()  # their other attempts in the download, oldest first
    files: tuple[OwnFile, ...] = ()  # the data files that it is run with
    files_left_out: tuple[OwnFile, ...] = ()


@dataclass(frozen=True)
class Collection:
    submissions: list[Submission]
    missing: list[Student] = field(default_factory=list)  # on the roster, with nothing handed in
    unused: dict[str, str] = field(default_factory=dict)  # each file left out, and why


@dataclass(frozen=True)
class Part:
    """An exercise or a written answer."""

    id: str
    title: str
    points: float
    written: bool
    optional: bool = False  # checked and reported, but outside the maximum
    rubric: list[list[Any]] = field(default_factory=list)  # each line's text and points
    takes_several: bool = False  # "all that apply"
    # Its verdict would give the answer away to those who may still hand in. True where not known.
    is_secret: bool = True
    reread: list[list[str]] = field(default_factory=list)  # each section's notebook and heading

    @property
    def graded_cell(self) -> str:
        return self.id if self.written else check_id(self.id)


@dataclass(frozen=True)
class Edition:
    """A student copy as it was once handed out."""

    asked: dict[str, bool]  # its exercises, and whether each is required
    cells: list[str]  # a digest of each cell, by which a copy of it is known
    name: str = ""  # what its copies state; those of release 2.0.0 and before state none


@dataclass(frozen=True)
class Mark:
    """One exercise or written answer. A mark given by hand replaces the automatic one."""

    exercise: str
    points: float
    score: float | None  # None while a written answer awaits its mark
    written: bool = False
    status: str = ""  # the verdict's: not started, not yet or correct
    message: str = ""
    mistake: str | None = None
    review: bool = False
    review_reason: str = ""  # a sentence for the TA
    cause: str = ""  # the verdict's `Cause`
    wrongly_chosen: list[str] = field(default_factory=list)  # options
    missed: list[str] = field(default_factory=list)  # of "all that apply"
    comment: str = ""
    fault: str = ""  # the kind that a diagnosis found, where no mistake is named
    lines: list[int] = field(default_factory=list)  # of the answer's cell, that it points at
    figure: dict[str, Any] | None = None  # of the verdict on the public data
    revision: int | None = None  # of the question, if the copy asks an earlier one
    question: str = ""  # its variant or revision; empty if it is written, or not known
    case_id: str = ""  # the id by which the student drew their own variant
    finding: VariantFinding | None = None  # a wrong answer to it, which may be right for another
    optional: bool = False  # outside this student's score and maximum
    by_hand: bool = False
    marked_by: str = ""  # the TA who gave it, where that is known
    earlier: float | None = None  # what a TA gave to an answer that this one has replaced

    @property
    def at_best(self) -> float:
        """Its score, or all of its points while a TA has yet to decide."""
        return self.points if self.score is None or self.review else self.score


@dataclass(frozen=True)
class Result:
    """How one attempt of a student's has fared. Held and missing students have no marks."""

    student: Student
    notebook: str
    status: Status
    max_score: float
    marks: tuple[Mark, ...] = ()
    notes: tuple[str, ...] = ()
    staff_notes: tuple[str, ...] = ()  # they name other students, so the student is not shown them
    submitted_at: datetime | None = None
    marked_late: bool = False
    extra_credit: float = 0.0
    scale: float = 1.0  # to the class's maximum, from that of a copy of another edition
    attempt: str = ""  # its id
    original: str = ""  # the name of the file's unaltered copy
    set_aside: str = ""  # the note that says why a later attempt does not count
    earlier_attempts: tuple["Result", ...] = ()  # oldest first. One may be better, if less late

    @property
    def counted(self) -> list[Mark]:
        return [mark for mark in self.marks if not mark.optional]

    @property
    def score(self) -> float | None:
        """The points so far."""
        if self.status in ("held", "missing"):
            return None
        earned = sum(mark.score or 0 for mark in self.counted)
        return (earned if self.scale == 1 else round(earned * self.scale, 2)) + self.extra_credit

    @property
    def at_best(self) -> float:
        """The most that the score can come to."""
        if self.score is None:
            return self.max_score
        return self.score + self.scale * sum(m.at_best - (m.score or 0) for m in self.counted)

    @property
    def awaiting_marks(self) -> list[str]:
        return [mark.exercise for mark in self.counted if mark.score is None]

    @property
    def awaiting_review(self) -> list[str]:
        return [mark.exercise for mark in self.counted if mark.review]

    @property
    def is_final(self) -> bool:
        """Whether the score may go to the LMS."""
        return self.score is not None and not (self.awaiting_marks or self.awaiting_review)
