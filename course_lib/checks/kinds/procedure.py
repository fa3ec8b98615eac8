"""An analysis by any method, judged by how it behaves over many simulated studies.

The listed methods only lend their names and messages.
"""

from dataclasses import MISSING, dataclass, field, fields, replace
from typing import Any

import numpy as np

from course_lib.checks.arguments import decode
from course_lib.checks.attempts import Attempt, Failure, attempt_calls
from course_lib.checks.keys import Key, Outcome
from course_lib.checks.matching import WrongForm, agree, pairs_of
from course_lib.checks.records import as_json, from_json
from course_lib.checks.results import in_words, plain
from course_lib.checks.studies.pacing import Pace, repeatable
from course_lib.checks.studies.promises import Array, Intervals, Measure, Promise
from course_lib.checks.studies.simulation import StudyPlan
from course_lib.checks.verdicts import ANSWERED, Cause, Review, Verdict

# In standard errors. A card asks for more than the grader does, so that Correct holds on other
# studies; and at grading, a miss that chance could explain is never a silent zero.
PRACTICE_MARGIN = 1.0
CLOSE = 3.0
# A sound method may fail to converge now and then. Studies without an answer are left out.
MAX_UNANSWERED = 0.02
SAME_FACTOR = 0.01  # a t quantile changes about this much with a study's size
STUDIES_KEPT = 3  # in a form-only key


@dataclass(frozen=True, kw_only=True)
class ProcedureKey(Key):
    KIND = "procedure"
    HAS_UNSEEN_DATA = True

    plan: StudyPlan
    promise: Promise
    truths: list[Any] = field(default_factory=list)  # a practice key simulates its own
    sound: list[list[float]] = field(default_factory=list)  # a sound method's compared columns

    @property
    def inputs(self) -> Any:
        return as_json(self.plan)

    @classmethod
    def run(cls, answer: Any, inputs: Any) -> Attempt:
        plan = from_json(StudyPlan, inputs)
        calls, pace = plan.arguments(), Pace(plan.count, plan.seconds)

        def results() -> list[Any]:
            found = []
            with pace:
                for call in calls:
                    found.append(plain(answer(*decode(call))))
                    pace.finish_study()
            return found

        with repeatable(answer):
            tried = attempt_calls(answer, results)
        if not pace.overran:
            return tried
        message = (
            f"Your function is too slow, so the check stopped it. It has {plan.seconds:g} seconds "
            f"for {plan.count} studies, or {plan.seconds / plan.count:.2g} for each. Use fewer "
            "resamples, or NumPy inside your loop."
        )
        return replace(tried, results=[], failure=Failure(Cause.TOO_SLOW, message))

    def scored(self, public: Verdict, unseen: Verdict) -> Verdict:
        # A method that failed on the practice studies may have been lucky on the others.
        if public.cause is Cause.BROKEN_PROMISE and unseen.cause is Cause.RIGHT:
            return replace(public, review=Review.CHANCE)
        return super().scored(public, unseen)

    def true_values(self) -> list[Any]:
        return self.truths or self.plan.simulated().truths

    def table_of(self, results: list[Any]) -> Array:
        """Score each study, in a row of its own. Raises WrongForm, with a message."""
        rows = []
        for result, truth in zip(results, map(np.array, self.true_values()), strict=True):
            try:
                rows.append(self.promise.row(result, truth))
            except WrongForm:
                found = f"{result:g}" if isinstance(result, float) else in_words(result)
                wanted = self.promise.form(truth)
                fault = f"Your function returned {found}. It should return {wanted}."
                raise WrongForm(fault) from None
        return np.column_stack([rows, *self.sound]).astype(float)

    def _result_count(self) -> int:
        return len(self.true_values())

    def _judge(self, attempt: Attempt) -> Verdict:
        results = attempt.results
        try:
            table = self.table_of(results)
        except WrongForm as fault:
            return Verdict(Cause.WRONG_FORM, str(fault))
        if self.is_form_only:
            return ANSWERED
        unanswered = np.isnan(table).any(axis=1)
        if unanswered.mean() > MAX_UNANSWERED:
            message = f"Your result is NaN in {unanswered.sum()} of {len(table)} studies."
            return Verdict(Cause.NOT_FINITE, message)
        if all(result == results[0] for result in results):
            return Verdict(Cause.CONSTANT, "Your function gives the same result for every study.")
        if self.promise.is_misreported(table):
            message = "Return the p-value itself, not a decision."
            return Verdict(Cause.WRONG_FORM, message, review=Review.UNREAD)
        verdict = self._judge_behavior(table[~unanswered], self._listed(results))
        covers = verdict.cause is Cause.RIGHT and isinstance(self.promise, Intervals)
        if covers and (padding := self._padding(table[:, 1])):
            return Verdict(Cause.BROKEN_PROMISE, padding, mistake="padded", figure=verdict.figure)
        return verdict

    def _padding(self, widths: Array) -> str:
        """Say so if these are a wrong method's widths, or one width, stretched until they cover."""

        def is_multiple_of(others: list[float]) -> bool:
            factors = widths[: len(others)] / np.array(others)
            return bool(np.ptp(factors) < SAME_FACTOR * factors.mean())

        def widths_of(variant: list[Any]) -> list[float]:
            studies = zip(variant, self.true_values(), strict=False)
            return [self.promise.row(one, np.array(truth))[1] for one, truth in studies]

        sources = [
            outcome
            for outcome in self.outcomes
            for variant in outcome.variants
            if is_multiple_of(widths_of(variant))
        ]
        if any(not source.mistake for source in sources):
            return ""
        lucky = "That covers in these simulated studies, but other data would need another"
        if is_multiple_of([1.0] * len(widths)):
            same = "Your intervals have one width in every study."
            return f"{same} {lucky}. Work it out from the data."
        if sources:
            stretched = (
                "Your intervals are a method's that does not hold here, times a fixed factor."
            )
            return self._advised(f"{stretched} {lucky} factor.")
        return ""

    def _judge_behavior(self, table: Array, listed: Outcome | None) -> Verdict:
        is_practice = not self.truths
        needed = PRACTICE_MARGIN if is_practice else 0.0
        missed = [m for m in self.promise.measures(table) if not m.margin >= needed * m.se]
        reading, figure = self.promise.reading(table), self.promise.figure(table)
        if not missed:
            praise = listed.message if listed and not listed.mistake else "Your method holds up."
            return Verdict(Cause.RIGHT, f"{reading} {praise}", self.points, figure=figure)
        advice = {one.mistake: one.advice for one in reversed(missed) if one.advice}
        message = " ".join([reading, *reversed(advice.values())])
        verdict = Verdict(Cause.BROKEN_PROMISE, message, mistake=missed[0].mistake, figure=figure)
        if listed and listed.mistake:
            message, score = f"{message} {listed.message}", self.points * listed.share
            return replace(verdict, message=message, score=score, mistake=listed.mistake)
        close = not is_practice and all(map(_is_close, missed))
        review = Review.CHANCE if close else None
        return replace(verdict, message=self._advised(message), review=review, close=close)

    def _listed(self, results: list[Any]) -> Outcome | None:
        """The one listed method whose results on the first studies these are."""
        found = [
            outcome
            for outcome in self.outcomes
            if any(
                (pairs := pairs_of(variant, results[: len(variant)]))
                and all(agree(*pair, self.tolerance) for pair in pairs)
                for variant in outcome.variants
            )
        ]
        return found[0] if len(found) == 1 else None

    def _form_fields(self) -> dict[str, Any]:
        # The budget is the whole run's, so the pace of these few studies is the pace of all.
        few = self.plan.arguments()[:STUDIES_KEPT]
        stated = [it.name for it in fields(self.promise) if it.default is MISSING]
        return {
            "plan": StudyPlan(count=self.plan.count, seconds=self.plan.seconds, calls=few),
            "promise": type(self.promise)(**{it: getattr(self.promise, it) for it in stated}),
            "truths": [np.zeros_like(it).tolist() for it in self.true_values()[:STUDIES_KEPT]],
        }


def _is_close(measure: Measure) -> bool:
    return bool(measure.margin >= -CLOSE * measure.se)
