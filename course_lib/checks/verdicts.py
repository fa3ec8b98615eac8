"""What the judge says of an answer."""

from dataclasses import dataclass
from typing import Any, Literal

from course_lib.checks.keys import Key, Outcome

# "answered" is all that a form-only key can say of an answer that has the right form.
Status = Literal["not started", "not yet", "correct", "answered"]


@dataclass(frozen=True)
class Verdict:
    status: Status
    message: str  # text, with code between backticks
    score: float = 0.0
    mistake: str | None = None
    review: bool = False  # plausible, but of no known method: a TA should look
    lines: tuple[int, ...] = ()  # of the answer's cell, from 1: those that a diagnosis points at
    fault: str = ""  # the kind of fault that a diagnosis found, as the class report counts it
    figure: dict[str, Any] | None = None  # for `charts.figure_html`; the message reads it
    case_id: str = ""  # the id that chose a case for credit: no two students should share one
    # Only the luck of this data, by chance or by rounding, may have kept it from being correct.
    # An answer that is correct on the practice data then keeps its marks.
    close: bool = False


ANSWERED = Verdict(
    "answered", "Your answer has the right form. This check does not say whether it is right."
)


def verdict_for(key: Key, outcome: Outcome) -> Verdict:
    status: Status = "correct" if outcome.mistake is None else "not yet"
    return Verdict(status, outcome.message, key.points * outcome.share, outcome.mistake)


def quoted(options: list[str]) -> str:
    return ", ".join(f'`"{option}"`' for option in options)
