"""An explanation in the student's own words. It is not marked: they compare it with a model."""

import re
from dataclasses import dataclass, field
from typing import Any

from course_lib.checks.attempts import Attempt
from course_lib.checks.fixed_answers import is_blank
from course_lib.checks.keys import Key
from course_lib.checks.verdicts import ANSWERED, Cause, Verdict

# A real attempt has this many different words, and this many that the question did not use.
MIN_WORDS, MIN_NEW_WORDS = 10, 4
NOT_WRITTEN = Verdict(
    Cause.BLANK, "Write two or three sentences, as you would say them to a classmate."
)
TOO_BRIEF = Verdict(
    Cause.WRONG_FORM, "Say a little more first: two or three sentences, with the reason in them."
)
COPIED = Verdict(
    Cause.WRONG_FORM,
    "Those are nearly all the question's words. Give the reason in words of your own.",
)


def words_in(text: str) -> set[str]:
    """The different words of a text. Numbers and single letters are not words."""
    return set(re.findall(r"[^\W\d_]{2,}", text.lower()))


@dataclass(frozen=True, kw_only=True)
class OwnWordsKey(Key):
    KIND = "own_words"
    IS_SCORED = False

    model: str = ""
    look_for: list[str] = field(default_factory=list)
    prompt_words: list[str] = field(default_factory=list)

    @property
    def compared(self) -> Verdict:
        """The verdict on any real attempt."""
        return Verdict(Cause.ANSWERED, self.model)

    @classmethod
    def run(cls, answer: Any, inputs: Any) -> Attempt:
        """Take all of the text, where another kind's result is cut short."""
        return Attempt([answer if isinstance(answer, str) else ""])

    def solution_notes(self) -> list[str]:
        points = [f"- {point}" for point in self.look_for]
        return [f"**A model answer.** {self.model}", "", "**What to look for**", "", *points]

    def _judge(self, attempt: Attempt) -> Verdict:
        (text,) = attempt.results
        if is_blank(text.strip()):
            return NOT_WRITTEN
        words = words_in(text)
        if len(words) < MIN_WORDS:
            return TOO_BRIEF
        if len(words - set(self.prompt_words)) < MIN_NEW_WORDS:
            return COPIED
        return ANSWERED if self.is_form_only else self.compared

    def _form_fields(self) -> dict[str, Any]:
        return {"prompt_words": self.prompt_words}
