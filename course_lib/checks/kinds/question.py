"""Multiple choice for no points, answered by a click or a typed letter."""

from dataclasses import dataclass, field
from typing import Any

from course_lib.checks.attempts import Attempt
from course_lib.checks.keys import Key
from course_lib.checks.verdicts import ANSWERED, Cause, Verdict, quoted

UNANSWERED = "?"


def letter_in(choice: Any) -> str:
    """The letter of a choice as people type it, such as "(B)"."""
    return choice.strip(" ().").lower() if isinstance(choice, str) else ""


@dataclass(frozen=True, kw_only=True)
class QuestionKey(Key):
    KIND = "question"
    IS_SCORED = False

    explanations: dict[str, str]  # by letter
    right: list[str] = field(default_factory=list)  # any one of these

    @property
    def offered(self) -> list[str]:
        return list(self.explanations)

    @property
    def right_options(self) -> list[str]:
        return self.right[:1]

    def solution_notes(self) -> list[str]:
        options = [f"- **{letter}.** {why}" for letter, why in self.explanations.items()]
        return [f"**The answer is {' or '.join(self.right)}.**", "", *options]

    def _judge(self, attempt: Attempt) -> Verdict:
        (choice,) = attempt.results
        letter = letter_in(choice)
        if letter not in self.explanations:
            cause = Cause.BLANK if choice == UNANSWERED else Cause.WRONG_FORM
            advice = f"Answer with one of {quoted(self.explanations)}, then run this cell again."
            return Verdict(cause, advice)
        if self.is_form_only:
            return ANSWERED
        if letter in self.right:
            return Verdict(Cause.RIGHT, self.explanations[letter])
        return Verdict(Cause.NAMED_MISTAKE, self.explanations[letter], wrongly_chosen=(letter,))

    def _form_fields(self) -> dict[str, Any]:
        return {"explanations": dict.fromkeys(self.explanations, "")}
