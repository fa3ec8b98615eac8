"""A number, a choice or all the choices that apply."""

from dataclasses import dataclass, field, replace
from typing import Any

from course_lib.checks.attempts import Attempt
from course_lib.checks.fixed_answers import (
    FixedAnswerKey,
    as_choices,
    as_number,
    is_blank,
    is_within,
)
from course_lib.checks.results import in_words
from course_lib.checks.verdicts import ANSWERED, Cause, Review, Verdict, quoted


@dataclass(frozen=True, kw_only=True)
class ValueKey(FixedAnswerKey):
    """Each outcome's variants hold a number or, where there are options, a sorted list of them."""

    KIND = "value"
    EDIT_IS_AN_ANSWER = True
    MAY_BUILD_ON_EARLIER = True

    within: float = 0  # of a number
    options: list[str] = field(default_factory=list)
    is_all_that_apply: bool = False
    explanations: dict[str, str] = field(default_factory=dict)  # by option

    @property
    def offered(self) -> list[str]:
        return self.options

    @property
    def right_options(self) -> list[str]:
        return self.outcomes[0].variants[0][0] if self.options and self.outcomes else []

    @property
    def takes_several(self) -> bool:
        return self.is_all_that_apply

    def needs_review(self, verdict: Verdict, attempt: Attempt) -> Review | None:
        is_unread = verdict.cause is Cause.WRONG_FORM  # such as `2,5`, with a decimal comma
        return Review.UNREAD if is_unread else super().needs_review(verdict, attempt)

    def solution_notes(self) -> list[str]:
        return [f"- **{option}.** {why}" for option, why in self.explanations.items()]

    def _not_started(self) -> Verdict:
        return Verdict(Cause.BLANK, f"Set `{self.function}`, then run its cell and this one.")

    def _judge(self, attempt: Attempt) -> Verdict:
        (result,) = attempt.results
        if is_blank(result):
            return self._not_started()
        return self._judge_choices(result) if self.options else self._judge_number(result)

    def _judge_number(self, result: Any) -> Verdict:
        number = as_number(result)
        if number is None:
            found = "not finite" if isinstance(result, float) else in_words(result)
            fault = f"`{self.function}` is {found}. It should be one number, such as `0.25`."
            return Verdict(Cause.WRONG_FORM, fault)
        if self.is_form_only:
            return ANSWERED
        for outcome in self.outcomes:
            if any(is_within(number, value, self.within) for (value,) in outcome.variants):
                return self._verdict_for(outcome)
        return Verdict(Cause.WRONG_VALUE, self._advised("That is not the number asked for."))

    def _judge_choices(self, result: Any) -> Verdict:
        chosen = as_choices(result, self.options)
        if chosen is None or not (self.is_all_that_apply or len(chosen) == 1):
            wanted = "a list of all that apply among" if self.is_all_that_apply else "one of"
            fault = f"Set `{self.function}` to {wanted} {quoted(self.options)}."
            return Verdict(Cause.WRONG_FORM, fault)
        if self.is_form_only:
            return ANSWERED
        listed = next((one for one in self.outcomes if [sorted(chosen)] in one.variants), None)
        if listed and listed.mistake is None:
            return self._verdict_for(listed)
        rights = [set(one.variants[0][0]) for one in self.outcomes if one.mistake is None]
        nearest = min(rights, key=lambda right: len(right ^ chosen))
        extra = tuple(sorted(chosen - nearest))
        missed = tuple(sorted(nearest - chosen)) if self.is_all_that_apply else ()
        verdict = self._verdict_for(listed) if listed else self._unlisted(chosen, extra, missed)
        return replace(verdict, wrongly_chosen=extra, missed=missed)

    def _unlisted(
        self, chosen: set[str], extra: tuple[str, ...], missed: tuple[str, ...]
    ) -> Verdict:
        if not extra:
            fault = (
                f"{'Those apply, but at' if chosen else 'At'} least one that applies is missing."
            )
            return Verdict(Cause.NAMED_MISTAKE, self._advised(fault), mistake="one missing")
        said = [self.explanations[option] for option in extra]
        if self.is_all_that_apply:
            said = [f'`"{it}"` does not belong. {self.explanations[it]}' for it in extra]
            said += ["At least one that applies is also missing."] if missed else []
        return Verdict(Cause.NAMED_MISTAKE, " ".join(said), mistake=f"chose {', '.join(extra)}")

    def _form_fields(self) -> dict[str, Any]:
        return {"options": self.options, "is_all_that_apply": self.is_all_that_apply}
