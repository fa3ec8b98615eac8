"""What is said of an answer. Decisions rest on the typed fields, and never on the message."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from enum import Enum, StrEnum, auto
from typing import Any, Literal

# "answered" is all that a form-only key can say of an answer that has the right form.
Status = Literal["not started", "not yet", "correct", "answered"]
MAX_LINES = 2
MAX_MESSAGE = 4_000


class Cause(StrEnum):
    """Why an answer got its verdict."""

    RIGHT = auto()
    ANSWERED = auto()  # it has the right form, and the key knows no more
    BLANK = auto()
    NOT_RUN = auto()  # Python has not yet run the cell that holds it

    NAMED_MISTAKE = auto()
    BARRED_CALL = auto()
    BROKEN_PROMISE = auto()  # a procedure does not behave as it claims
    WRONG_VALUE = auto()
    WRONG_FORM = auto()
    NOT_FINITE = auto()
    CONSTANT = auto()
    ROUNDED = auto()
    ALREADY_SHOWN = auto()  # a card gave the answer away, so it earns nothing more
    OUTDATED = auto()  # Python holds another answer than the cell shows
    WRONG_ON_EDGE_CASE = auto()  # right on ordinary calls only
    WRONG_ON_UNSEEN = auto()  # right on the practice data only
    WRONG_ON_ALTERED = auto()  # right on the data as they are, and not once they are altered

    RAISED = auto()
    STUB_LEFT = auto()
    NOT_CALLABLE = auto()
    UNDEFINED = auto()
    CELL_FAILED = auto()  # the cell that would have defined it
    TOO_SLOW = auto()  # for a procedure's budget
    STOPPED = auto()  # at a limit of time, memory, files or processes
    CRASHED = auto()
    OUT_OF_TIME = auto()  # the grader's own time ran out
    NOT_REACHED = auto()
    UNREADABLE = auto()


_STATUSES: dict[Cause, Status] = {
    Cause.RIGHT: "correct",
    Cause.ANSWERED: "answered",
    Cause.BLANK: "not started",
    Cause.NOT_RUN: "not started",
}


class Review(Enum):
    """Why a TA should look at an automatic mark. The value is what the TA is told."""

    BELOW_CARD = "The card saved in the notebook gave more points than the grader did."
    BELOW_PRACTICE = "It did worse on the grading data than on the practice data."
    ONLY_ON_ORIGINAL = "It is right on the data, but not on altered data. The method may be sound."
    UNEXPLAINED = "No fault was found that explains the lost points. The method may be sound."
    ROUNDED = "It is rounded too far to tell which method it used."
    EDGE_CASE = "It is right on ordinary data, and wrong on an unusual call."
    CHANCE = "Chance in the simulated studies may have decided the verdict."
    WEAK = "It kept its error rate, but gave up power or precision. It may be sound."
    TOO_SLOW = "It ran out of time. A slow method may be sound."
    UNREAD = "The check could not read the answer. A person may be able to."
    MISPLACED = "The answer may stand in another place, or under another name."
    TWO_ANSWERS = "The notebook gives two answers. The last counts, and the first was better."
    OTHER_WORDING = "The copy is of another release, and its question may have another answer."
    OLDER_LIBRARY = "It uses something that Colab's libraries have and the grader's no longer do."
    NO_ID = "The notebook has no id that draws a variant, so what the student saw is unknown."
    ENVIRONMENT = "It failed here, but may have worked on the student's computer."


class Shown(StrEnum):
    """How much the tutor proved."""

    REPAIR = auto()  # that a small change makes the answer right
    PLACE = auto()  # where it first goes wrong
    TRACE = auto()  # only that it fails on a case, which is shown


@dataclass(frozen=True)
class TutorDiagnosis:
    """What the tutor found in a wrong answer."""

    shown: Shown
    message: str  # it replaces the judge's
    lines: tuple[int, ...] = ()  # of the answer's cell, from 1
    fault: str = ""  # the label under which the class report counts it

    @classmethod
    def from_json(cls, data: Any) -> "TutorDiagnosis | None":
        """Read what a student's process sent, which may be anything."""
        match data:
            case {
                "shown": str(shown),
                "message": str(message),
                "lines": list(lines),
                "fault": str(fault),
            } if shown in list(Shown):
                numbers = tuple(line for line in lines[:MAX_LINES] if type(line) is int)
                return cls(Shown(shown), message[:MAX_MESSAGE], numbers, fault[:100])
        return None


@dataclass(frozen=True)
class VariantFinding:
    """An answer to a dealt variant, in the form in which it is compared with other variants'."""

    label: str = ""  # the letters chosen, or a diagnosis
    number: float | None = None
    within: float = 0  # of a right number


@dataclass(frozen=True)
class Verdict:
    cause: Cause
    message: str  # text, with code between backticks
    score: float = 0.0
    mistake: str | None = None  # its name in the class report
    review: Review | None = None
    lines: tuple[int, ...] = ()  # of the answer's cell, from 1: those that the card points at
    diagnosis: TutorDiagnosis | None = None
    figure: dict[str, Any] | None = None  # for `charts.figure_html`; the message reads it
    wrongly_chosen: tuple[str, ...] = ()  # options
    missed: tuple[str, ...] = ()  # the right options that were not chosen; a card keeps them back
    case_id: str = ""  # the id that drew a variant for credit, which must be the student's own
    finding: VariantFinding | None = None  # a wrong answer to that variant
    memo: str = ""  # kept with the card, for its kind to read at a later check and at grading
    # Only the luck of this data, by chance or by rounding, may have kept it from being correct.
    # An answer that is correct on the practice data then keeps its marks.
    close: bool = False

    @property
    def status(self) -> Status:
        return _STATUSES.get(self.cause, "not yet")

    @property
    def fault(self) -> str:
        return self.diagnosis.fault if self.diagnosis else ""

    def diagnosed(self, diagnosis: TutorDiagnosis | None) -> "Verdict":
        """Put it in the tutor's words, with its cause and score as they were."""
        if diagnosis is None:
            return self
        return replace(self, message=diagnosis.message, lines=diagnosis.lines, diagnosis=diagnosis)


ANSWERED = Verdict(
    Cause.ANSWERED, "Your answer has the right form. This check does not say whether it is right."
)


def quoted(options: Iterable[str]) -> str:
    return ", ".join(f'`"{option}"`' for option in options)
