"""One variant of a problem: what a student is shown, and how an answer to it is judged."""

import json
from dataclasses import dataclass, field, replace
from string import ascii_lowercase
from typing import Any

import pandas as pd

from course_lib.checks.arguments import decode
from course_lib.checks.attempts import Attempt
from course_lib.checks.keys import Outcome
from course_lib.checks.kinds.value import ValueKey
from course_lib.checks.records import as_json
from course_lib.checks.results import plain
from course_lib.checks.variants.figure import Figure
from course_lib.checks.verdicts import Verdict


@dataclass(frozen=True, kw_only=True)
class VariantAnswer:
    """All that a release for credit leaves out. Options go by their letters."""

    outcomes: list[Outcome]  # right answers come first
    solution: str
    within: float = 0
    explanations: dict[str, str] = field(default_factory=dict)
    otherwise: str = ""


@dataclass(frozen=True, kw_only=True)
class DrawnVariant:
    """One variant of a problem.

    Attributes
    ----------
    prompt
        The question, as text.
    data
        Its data set as a DataFrame, or None.
    """

    prompt: str
    options: dict[str, str] = field(default_factory=dict)  # the text of each letter
    is_all_that_apply: bool = False
    needs_three_digits: bool = False  # unless the prompt says how far to round
    printed: str = ""
    figure: Figure | None = None
    table: list[list[str]] = field(default_factory=list)  # its headings, then its rows
    encoded_data: Any = None
    answer: VariantAnswer | None = None

    @property
    def data(self) -> pd.DataFrame | None:
        return decode(self.encoded_data)

    @property
    def right(self) -> float | list[str]:
        """The right number, or the right letters."""
        if self.answer is None:
            raise ValueError("This variant came without its answer.")
        return self.answer.outcomes[0].variants[0][0]

    @property
    def content(self) -> str:
        """What is asked, as text that is equal for variants that differ only in their order."""
        lettered = dict(zip(ascii_lowercase, sorted(self.options.values()), strict=False))
        return json.dumps(as_json(replace(self, options=lettered, answer=None)))

    def form_only(self) -> "DrawnVariant":
        return replace(self, answer=None)

    def judge(self, answer: Any, name: str = "answer", points: float = 1) -> Verdict:
        """Give the verdict on a number, a letter or letters. Messages call the answer `name`."""
        return self.judge_attempt(Attempt([plain(answer)]), name, points)

    def judge_attempt(self, attempt: Attempt, name: str, points: float) -> Verdict:
        known = self.answer or VariantAnswer(outcomes=[], solution="")
        key = ValueKey(
            id=name,
            notebook="",
            position=0,
            function=name,
            points=points,
            options=list(self.options),
            is_all_that_apply=self.is_all_that_apply,
            is_form_only=self.answer is None,
            outcomes=known.outcomes,
            within=known.within,
            explanations=known.explanations,
            otherwise=known.otherwise,
        )
        verdict = key.judge(attempt)
        # A letter means something else in each variant, so a class's mistakes go by their words.
        extra = self._quoted(verdict.wrongly_chosen)
        is_listed = verdict.mistake in (outcome.mistake for outcome in known.outcomes)
        return replace(
            verdict,
            mistake=f"chose {', '.join(extra)}" if extra and not is_listed else verdict.mistake,
            wrongly_chosen=extra,
            missed=self._quoted(verdict.missed),
        )

    def _quoted(self, letters: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(f"“{self.options[letter]}”" for letter in letters)
