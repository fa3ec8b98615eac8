"""A problem of which each id draws a variant of its own."""

from dataclasses import dataclass, field, replace
from typing import Any, Self

import pandas as pd

from course_lib.checks import kernel
from course_lib.checks.attempts import Attempt
from course_lib.checks.cards.card import folded
from course_lib.checks.dealing import ID_NAME, DealtKey, entered_id, marked, refusal_card
from course_lib.checks.fixed_answers import as_choices, as_number, is_blank
from course_lib.checks.key_files import practice_key
from course_lib.checks.records import from_json
from course_lib.checks.results import is_plain, plain
from course_lib.checks.variants.display import solution_html, variant_html, variant_text
from course_lib.checks.variants.variant import DrawnVariant
from course_lib.checks.verdicts import Cause, Review, VariantFinding, Verdict
from course_lib.locations import EXAMPLE_ID, deal_mark


@dataclass(frozen=True, kw_only=True)
class ProblemKey(DealtKey):
    """An attempt's result is the pair of the student's id and their answer."""

    KIND = "problem"
    EDIT_IS_AN_ANSWER = True

    variant_answers: list[Any] = field(default_factory=list)  # as JSON, read only when needed
    draw_numbers: list[int] = field(default_factory=list)  # by which each can be made again
    shows_solution: bool = False

    @classmethod
    def run(cls, answer: Any, inputs: Any) -> Attempt:
        return Attempt([[plain(kernel.namespace().get(ID_NAME)), plain(answer)]])

    @property
    def data_name(self) -> str:
        return f"{self.function}_data"

    def variant(self, place: int) -> DrawnVariant:
        answer = {} if self.is_form_only else {"answer": self.variant_answers[place]}
        return from_json(DrawnVariant, self.pool[place] | answer)

    def id_in(self, attempt: Attempt) -> str:
        pair = attempt.results[0] if attempt.results else None
        return entered_id(pair[0]) if self._is_readable(pair) and pair else ""

    def answers(self) -> list[Any]:
        return self.variant_answers

    def right_finding(self, place: int) -> VariantFinding:
        answer = self.variant_answers[place]
        right = answer["outcomes"][0]["variants"][0][0]
        if isinstance(right, list):
            return VariantFinding("".join(right))
        return VariantFinding(number=right, within=answer.get("within", 0))

    def problem_html(self, entered: str) -> str:
        place = self.place_judged(entered)
        return "" if place is None else variant_html(self.variant(place), self.data_name)

    def solution_html(self, entered: str) -> str:
        place = self.place_judged(entered)
        return "" if place is None else solution_html(self.variant(place))

    def needs_review(self, verdict: Verdict, attempt: Attempt) -> Review | None:
        is_unread = verdict.cause is Cause.WRONG_FORM
        return super().needs_review(verdict, attempt) or (Review.UNREAD if is_unread else None)

    def for_solutions(self) -> Self:
        return replace(self, shows_solution=True)

    def solution_notes(self) -> list[str]:
        return [
            f'That answer is for the id "{EXAMPLE_ID}". Enter your own id near the top, and run '
            "that cell and the problem's. Your worked solution is folded below the problem."
        ]

    def _asks_alike(self, dealt: Any, shown: Any) -> bool:
        """A new margin, which changes only the line on rounding, is a correction."""
        return bool(dealt | {"needs_three_digits": True} == shown | {"needs_three_digits": True})

    def _with_answers(self, answers: list[Any]) -> Self:
        return replace(self, variant_answers=answers)

    def _not_started(self) -> Verdict:
        return Verdict(Cause.BLANK, f"Set `{self.function}`, then run its cell and this one.")

    def _is_readable(self, result: Any) -> bool:
        return isinstance(result, list) and len(result) == 2 and all(map(is_plain, result))

    def _judge(self, attempt: Attempt) -> Verdict:
        entered, answer = self.id_in(attempt), attempt.results[0][1]
        if is_blank(answer):
            return self._not_started()
        if (place := self.place_judged(entered)) is None:
            return self._judge_as_dealt(entered, self._refused(entered))
        variant = self.variant(place)
        verdict = variant.judge_attempt(Attempt([answer]), self.function, self.points)
        if verdict.cause is Cause.WRONG_VALUE:
            finding = VariantFinding(number=as_number(answer))
            verdict = replace(verdict, message=self._advised(verdict.message), finding=finding)
        elif verdict.cause is Cause.NAMED_MISTAKE and variant.options:
            letters = sorted(as_choices(answer, list(variant.options)) or ())
            verdict = replace(verdict, finding=VariantFinding("".join(letters)))
        return self._judge_as_dealt(entered, verdict)


@dataclass(frozen=True, repr=False)
class DealtProblem:
    """One student's variant of a problem. A notebook shows it whole.

    Attributes
    ----------
    prompt
        The question, as text.
    options
        The text of each option, by its letter.
    data
        Its data set as a DataFrame, or None.
    """

    prompt: str
    options: dict[str, str]
    data: pd.DataFrame | None
    text: str
    html: str

    def __repr__(self) -> str:
        return self.text

    def _repr_html_(self) -> str:
        return self.html


def draw_problem(id: str, student_id: str | int) -> DealtProblem:
    """The variant of a problem that `student_id` is dealt.

    Parameters
    ----------
    id
        The problem's id.
    student_id
        Any text or whole number. Capitals and spaces make no difference.

    Returns
    -------
    DealtProblem
        The same on any computer. For a blank id, or one that is not on the class list, its
        `prompt` says so.
    """
    key, entered = practice_key(id), entered_id(plain(student_id))
    if not isinstance(key, ProblemKey):
        raise ValueError(f'The exercise "{id}" has no variants to draw.')
    if refusal := key.refusal(entered):
        return DealtProblem(refusal, {}, None, refusal, refusal_card(entered, refusal).html)
    variant = key.variant(key.place_of(entered))
    html = variant_html(variant, key.data_name)
    html += folded("Worked solution", solution_html(variant)) if key.shows_solution else ""
    text = f"{variant_text(variant, key.data_name)} {deal_mark(key.deal)}".strip()
    return DealtProblem(variant.prompt, variant.options, variant.data, text, marked(key, html))
