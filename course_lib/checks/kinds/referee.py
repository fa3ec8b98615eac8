"""A report's function, which the student repairs or finds sound."""

from dataclasses import dataclass, field, replace
from typing import Any

from course_lib.checks.attempts import Attempt
from course_lib.checks.kinds.function import FunctionKey
from course_lib.checks.matching import agree, agree_when_rounded, pairs_of
from course_lib.checks.verdicts import Cause, Verdict

APPROVAL = ".is_sound = True"  # after the function's name, it says that nothing is wrong


@dataclass(frozen=True, kw_only=True)
class RefereeKey(FunctionKey):
    KIND = "referee"
    EDIT_IS_AN_ANSWER = True

    untouched: list[Any]  # the report's results. The first call is on its own data
    conclusion: str = ""  # a format for the parts of a result
    report: dict[str, list[str]] = field(default_factory=dict)  # its sound and flawed statements
    may_be_sound: bool = False  # then untouched code is no answer, and is told nothing

    @property
    def given_statements(self) -> dict[str, list[str]]:
        return self.report

    @classmethod
    def run(cls, answer: Any, inputs: list[Any]) -> Attempt:
        finds_sound = getattr(answer, "is_sound", None) is True
        return replace(super().run(answer, inputs), finds_sound=finds_sound)

    def example_attempt(self, variant: list[Any]) -> Attempt:
        return Attempt(variant, finds_sound=self.may_be_sound)

    def is_own_work(self, verdict: Verdict) -> bool:
        flaws = [one.mistake for one in self.outcomes if self.untouched in one.variants]
        return self.may_be_sound or verdict.mistake not in flaws

    def _not_started(self) -> Verdict:
        task = f"Repair `{self.function}`"
        if self.may_be_sound:
            task = (
                f"`{self.function}` gives the report's own results. Repair it or, if nothing is "
                f"wrong, add the line `{self.function}{APPROVAL}` below it, unindented"
            )
        return Verdict(Cause.BLANK, f"{task}, then run its cell and this one.")

    def _judge(self, attempt: Attempt) -> Verdict:
        # Where the card must not tell a flawed report from a sound one, both wait for an answer.
        is_undecided = not attempt.finds_sound if self.may_be_sound else self.is_form_only
        if is_undecided and self._is_unmoved(attempt.results):
            return self._not_started()
        return super()._judge(attempt)

    def _is_unmoved(self, results: list[Any]) -> bool:
        """Whether these are the report's own results, perhaps rounded."""
        pairs = pairs_of(self.untouched, self._ordered(results))
        if pairs is None:
            return False
        is_exact = all(agree(*pair, self.tolerance) for pair in pairs)
        return is_exact or agree_when_rounded(pairs, self.tolerance)

    def _judge_results(self, results: list[Any]) -> Verdict:
        """Give the usual verdict, after saying how the report's conclusion has moved."""
        verdict, results = super()._judge_results(results), self._ordered(results)
        first = pairs_of(self.untouched[:1], results[:1])
        if self.is_form_only or not first:
            return verdict
        try:
            before, after = (self.conclusion.format(*side) for side in zip(*first, strict=True))
        except (IndexError, TypeError, ValueError):  # the result has too few parts to be worded
            return verdict
        moved = "and so does your code" if before == after else f"and your code finds {after}"
        moved = f"The report {'finds' if before == after else 'found'} {before}, {moved}."
        return replace(verdict, message=f"{moved} {verdict.message}")

    def _form_fields(self) -> dict[str, Any]:
        kept = {"untouched": self.untouched, "may_be_sound": self.may_be_sound}
        return super()._form_fields() | kept
