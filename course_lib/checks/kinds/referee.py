"""A report's flawed function, which the student repairs."""

from dataclasses import dataclass, field, replace
from typing import Any

from course_lib.checks.kinds.function import FunctionKey
from course_lib.checks.matching import agree, pairs_of
from course_lib.checks.verdicts import Cause, Verdict


@dataclass(frozen=True, kw_only=True)
class RefereeKey(FunctionKey):
    KIND = "referee"

    untouched: list[Any]  # the flawed code's results. The first call is on the report's own data
    conclusion: str = ""  # a format for the parts of a result
    report: dict[str, list[str]] = field(default_factory=dict)  # its sound and flawed statements

    @property
    def given_statements(self) -> dict[str, list[str]]:
        return self.report

    def is_own_work(self, verdict: Verdict) -> bool:
        flaws = [one.mistake for one in self.outcomes if self.untouched in one.variants]
        return verdict.mistake not in flaws

    def _not_started(self) -> Verdict:
        return Verdict(Cause.BLANK, f"Repair `{self.function}`, then run its cell and this one.")

    def _judge_results(self, results: list[Any]) -> Verdict:
        """Give the usual verdict, after saying how the report's conclusion has moved."""
        verdict, results = super()._judge_results(results), self._ordered(results)
        if self.is_form_only:
            pairs = pairs_of(self.untouched, results)
            unmoved = pairs is not None and all(agree(*pair, self.tolerance) for pair in pairs)
            return self._not_started() if unmoved else verdict
        first = pairs_of(self.untouched[:1], results[:1])
        if not first:
            return verdict
        try:
            before, after = (self.conclusion.format(*side) for side in zip(*first, strict=True))
        except (IndexError, TypeError, ValueError):  # the result has too few parts to be worded
            return verdict
        moved = "and so does your code" if before == after else f"and your code finds {after}"
        moved = f"The report {'finds' if before == after else 'found'} {before}, {moved}."
        return replace(verdict, message=f"{moved} {verdict.message}")

    def _form_fields(self) -> dict[str, Any]:
        return super()._form_fields() | {"untouched": self.untouched}
