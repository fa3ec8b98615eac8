"""An analysis by any method, judged by how it behaves over many simulated studies."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from course_lib.checks.attempts import Attempt, Failure, attempt_calls
from course_lib.checks.keys import Key, Outcome
from course_lib.checks.matching import WrongForm
from course_lib.checks.records import as_json, from_json
from course_lib.checks.studies.findings import Finding, chief_shortfall, findings_of
from course_lib.checks.studies.new_rows import DEPENDS_ON_OTHER_ROWS, depends_on_other_rows
from course_lib.checks.studies.pacing import Pace, repeatable
from course_lib.checks.studies.promise import PRACTICE_MARGIN, Array, Promise, Scores
from course_lib.checks.studies.simulation import StudyPlan
from course_lib.checks.verdicts import ANSWERED, Cause, Review, Verdict

# In standard errors. At grading, a miss that chance could explain is never a silent zero.
CLOSE = 3.0
# A sound method may fail to converge now and then. Studies without an answer are left out.
MAX_UNANSWERED = 0.02
STUDIES_KEPT = 3  # in a form-only key


@dataclass(frozen=True, kw_only=True)
class ProcedureKey(Key):
    KIND = "procedure"
    HAS_UNSEEN_DATA = True

    plan: StudyPlan
    promise: Promise
    # Each study's truth and kind. A practice key simulates its own.
    truths: list[Any] = field(default_factory=list)
    kinds: list[str] = field(default_factory=list)
    sound: list[Any] = field(default_factory=list)  # the scores of each compared right method

    @property
    def inputs(self) -> Any:
        return as_json(self.plan)

    @property
    def sample_inputs(self) -> Any:
        """Unseen studies stop answers that are fitted to the practice ones.

        An answer that passed those, and that gives a listed sound method's very results on the
        first unseen studies, is that method. The other studies could only refuse it by chance.
        """
        count, share = self.promise.recognized_by
        if share < 1 or not self.plan.calls:
            return None
        first = self.plan.calls[:count]
        return as_json(replace(self.plan, count=count, calls=first, new_rows=None))

    def preload(self) -> None:
        if not self.plan.calls:
            self.plan.decode_ahead()

    def judge(self, attempt: Attempt) -> Verdict:
        is_sample = self.truths and (len(attempt.results), 1) == self.promise.recognized_by
        if is_sample and all(map(self._is_readable, attempt.results)):
            listed = self._listed(attempt.results)
            if listed and not listed.mistake:
                return Verdict(Cause.RIGHT, listed.message, self.points)
        return super().judge(attempt)

    @classmethod
    def run(cls, answer: Any, inputs: Any) -> Attempt:
        plan = from_json(StudyPlan, inputs)
        studies = plan.fresh_arguments()
        count = plan.count + plan.repeats
        pace = Pace(count, plan.seconds * count / plan.count)

        def results() -> list[Any]:
            found = []
            with pace:
                for result in plan.results(answer, studies):
                    found.append(result)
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
        truths = self.true_values()
        return self.promise.table(results[: len(truths)], truths)

    def findings(self, table: Array) -> Iterator[Finding]:
        """Measure the studies that have an answer against every pass line."""
        sound = self._sound_tables.reshape(-1, *table.shape)
        answered = ~np.isnan(table).any(axis=1) & ~np.isnan(sound).any(axis=(0, 2))
        kinds = np.array(self.kinds or self.plan.simulated().kinds)[answered].tolist()
        return findings_of(self.promise, Scores(table[answered], sound[:, answered]), kinds)

    def falls_short(self, finding: Finding) -> bool:
        return finding.clearance < (0.0 if self.truths else PRACTICE_MARGIN)

    @cached_property
    def _sound_tables(self) -> Array:
        return np.array(self.sound, float)

    def _result_count(self) -> int:
        return len(self.true_values()) + self.plan.repeats

    def _judge(self, attempt: Attempt) -> Verdict:
        try:
            table = self.table_of(attempt.results)
        except WrongForm as fault:
            return Verdict(Cause.WRONG_FORM, str(fault))
        if self.is_form_only:
            return ANSWERED
        results, repeats = attempt.results[: len(table)], attempt.results[len(table) :]
        unanswered = np.isnan(table).any(axis=1)
        if unanswered.mean() > MAX_UNANSWERED:
            message = f"Your result is NaN in {unanswered.sum()} of {len(table)} studies."
            return Verdict(Cause.NOT_FINITE, message)
        if all(result == results[0] for result in results):
            return Verdict(Cause.CONSTANT, "Your function gives the same result for every study.")
        if repeats and depends_on_other_rows(results, repeats):
            return Verdict(
                Cause.BROKEN_PROMISE, DEPENDS_ON_OTHER_ROWS, mistake="fitted to new rows"
            )
        findings, listed = list(self.findings(table)), self._listed(results)
        missed = [finding for finding in findings if self.falls_short(finding)]
        if not missed:
            return self._kept(findings, listed)
        if listed is None and (misreading := self.promise.misreading(results)):
            return Verdict(Cause.WRONG_FORM, misreading, review=Review.UNREAD)
        return self._broken(findings, missed, listed)

    def _kept(self, findings: list[Finding], listed: Outcome | None) -> Verdict:
        scores, kinds = findings[-1].scores, {finding.kind for finding in findings} - {""}
        reading = self.promise.reading(scores)
        where = f"each of the {len(kinds)} kinds of study" if kinds else "these studies"
        words = [f"{reading[0].upper()}{reading[1:]}."]
        words += [self.promise.ALSO_SEEN] if self.sound and self.promise.ALSO_SEEN else []
        words += [f"Your method passed in {where}."]
        words += [listed.message] if listed and not listed.mistake else []
        return Verdict(
            Cause.RIGHT, " ".join(words), self.points, figure=self.promise.figure(scores)
        )

    def _broken(
        self, findings: list[Finding], missed: list[Finding], listed: Outcome | None
    ) -> Verdict:
        chief = chief_shortfall(missed)
        measure, figure = chief.measure, self.promise.figure(chief.scores)
        where = "Over all the studies" if findings[0].kind else "In these studies"
        where = f"In studies with {chief.kind}" if chief.kind else where
        reading = f"{where}, {measure.evidence or self.promise.reading(chief.scores)}."
        verdict = Verdict(Cause.BROKEN_PROMISE, reading, mistake=measure.mistake, figure=figure)
        if listed and listed.mistake:
            # A slip that earns a share is no fault of the method, and its symptom would mislead.
            words = [reading, *([] if listed.share else [measure.advice]), listed.message]
            score = self.points * listed.share
            return replace(verdict, message=" ".join(words), score=score, mistake=listed.mistake)
        message = f"{reading} {measure.advice}"
        message = message if measure.is_whole_cause else self._advised(message)
        close = bool(self.truths) and all(finding.clearance >= -CLOSE for finding in missed)
        is_only_weak = bool(self.truths) and all(it.measure.may_be_sound for it in missed)
        review = Review.CHANCE if close else Review.WEAK if is_only_weak else None
        return replace(verdict, message=message, review=review, close=close)

    def _listed(self, results: list[Any]) -> Outcome | None:
        """Find the one listed method whose results on the first studies these are."""

        def agreement(variant: list[Any]) -> float:
            return self.promise.agreement(variant, results[: len(variant)], self.tolerance)

        shares = [max(map(agreement, outcome.variants)) for outcome in self.outcomes]
        best = max(shares, default=0.0)
        is_known = best >= self.promise.recognized_by[1] and shares.count(best) == 1
        return self.outcomes[shares.index(best)] if is_known else None

    def _form_fields(self) -> dict[str, Any]:
        # The budget is the whole run's, so the pace of these few studies is the pace of all.
        few = self.plan.arguments()[:STUDIES_KEPT]
        return {
            "plan": StudyPlan(count=self.plan.count, seconds=self.plan.seconds, calls=few),
            "promise": self.promise.form_only(),
            "truths": [np.zeros_like(it).tolist() for it in self.true_values()[:STUDIES_KEPT]],
        }
