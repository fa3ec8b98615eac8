"""An analysis by any method, scored by how it behaves over many simulated studies."""

import json
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from autograder.kinds.code import CodeItem
from autograder.kinds.item import PRACTICE_SECRET, Built, Faults, KeyRequest
from autograder.kinds.misjudgment import MAX_RISK, listed_methods, results_of, risk, scores_of
from autograder.kinds.parts import Method, Mistake, Right, methods_of
from autograder.kinds.portable import pack
from course_lib.checks.arguments import require_faithful
from course_lib.checks.attempts import Attempt
from course_lib.checks.keys import Outcome
from course_lib.checks.kinds.procedure import ProcedureKey
from course_lib.checks.records import from_json
from course_lib.checks.results import shortened
from course_lib.checks.studies.promises import LOSSES, Intervals, Promise, Tests
from course_lib.checks.studies.simulation import StudyPlan

MIN_STUDIES = 20
MAX_STUDY_BYTES = 30_000_000
STUDIES_MATCHED = 6  # a listed method is recognized by its results on these
GRADING_SLACK = 3  # the grader's computer may be this much slower than the student's
_MORE_SECRETS = 10  # whose studies settle the risk of misjudging, where the practice ones do not


@dataclass(frozen=True, kw_only=True)
class Interval:
    """The answer returns an interval for the truth, or a row for each of several truths."""

    level: float = 0.95
    coverage: float = 0.82  # the least that passes
    width: float = 1.75  # the most that passes, in mean widths of the first right method
    narrowest: float = 0.87  # the least, in those widths, for an estimate that is as precise


@dataclass(frozen=True, kw_only=True)
class HypothesisTest:
    """The answer returns a p-value. The truth is whether the effect is real."""

    level: float = 0.05
    false_alarms: float = 0.13  # the most that passes
    power: float = 0.5  # the least that passes
    decision: bool = False  # then the answer returns True where it finds an effect


@dataclass(frozen=True, kw_only=True)
class ClaimedError:
    """The answer returns the error that it expects, and the truth is the error on new data.

    Where the truth is the new responses, the answer returns its predictions and its claim.
    """

    within: float = 0.25  # neither mean error may exceed the other by more than this share
    loss: str = "squared"  # or root, absolute or misclassified


@dataclass(frozen=True, kw_only=True)
class Prediction:
    """The answer returns predictions, and the truth is the new responses."""

    baseline: Method  # takes the answer's arguments; students can read its code
    ratio: float = 0.9  # the most that passes, in the baseline's mean errors
    loss: str = "squared"


@dataclass(frozen=True, kw_only=True)
class Procedure(CodeItem):
    """An analysis by any method, scored by how it behaves over many simulated studies."""

    # Gives a tuple of arguments and the truth. Students can read its code.
    study: Callable[[np.random.Generator], tuple[tuple[Any, ...], Any]]
    promise: Interval | HypothesisTest | ClaimedError | Prediction
    studies: int = 200
    seconds: float = 20  # for all of them

    def definition_faults(self) -> Faults:
        yield from super().definition_faults()
        if not (self.studies >= MIN_STUDIES and self.seconds > 0):
            yield f"`studies` must be at least {MIN_STUDIES}, and `seconds` above 0."
        if getattr(self.promise, "loss", "squared") not in LOSSES:
            yield f"`loss` must be one of {', '.join(LOSSES)}."

    def key(self, request: KeyRequest) -> ProcedureKey:
        key = self._simulated_key(request)
        if request.is_practice:
            return key
        practice = request.practice or self._simulated_key(replace(request, secret=PRACTICE_SECRET))
        assert isinstance(practice, ProcedureKey)
        if isinstance(key.promise, Intervals) and isinstance(practice.promise, Intervals):
            key = replace(
                key, promise=replace(key.promise, sound_width=practice.promise.sound_width)
            )
        studies = key.plan.simulated()
        unseen = StudyPlan(count=self.studies, seconds=key.seconds, calls=studies.calls)
        return replace(key, plan=unseen, truths=studies.truths)

    def self_test(self, built: Built) -> Faults:
        """Each listed method gets its verdict on the card, and under 999 secrets in 1,000."""
        yield from super().self_test(built)
        yield from self._solution_faults(built, built.secrets[:1])
        key: ProcedureKey = built.key(self)
        for listed in listed_methods(self.right, self.mistakes):
            results = results_of(listed.method, key.plan)
            verdict = key.judge(Attempt(results))
            if (verdict.status == "correct") != listed.is_sound or not verdict.figure:
                yield f"{listed.label} is told: {verdict.message}"
                continue
            scores = key.table_of(results)
            scores = scores[~np.isnan(scores).any(axis=1)]
            if not risk(key, scores, listed.is_sound, 3_000):
                continue
            more = [built.key(self, str(number)) for number in range(_MORE_SECRETS)]
            scores = np.vstack([scores, *(scores_of(listed.method, other) for other in more)])
            if (chance := risk(key, scores, listed.is_sound, 20_000)) >= MAX_RISK:
                yield (
                    f"{chance:.1%} of secrets would misjudge {listed.label}. Move the pass line, "
                    f"use more studies, or sharpen the contrast. {verdict.message}"
                )

    def _simulated_key(self, request: KeyRequest) -> ProcedureKey:
        seed = request.seed(self.id)
        sound = tuple(method for right in self.right for method in methods_of(right))
        baseline = getattr(self.promise, "baseline", None)
        plan = StudyPlan(
            count=self.studies,
            seconds=self.seconds,
            study=pack(self.study, sound),
            baseline=baseline and pack(baseline, sound),
            seed=str(seed),
        )
        promise = from_json(Promise, vars(self.promise) | {"kind": type(self.promise).__name__})
        studies = plan.simulated()
        require_faithful(self.study(np.random.default_rng(seed))[0])
        if len(json.dumps(studies.calls[0])) * self.studies > MAX_STUDY_BYTES:
            raise ValueError(
                f"the studies hold over {MAX_STUDY_BYTES // 10**6} MB. Use fewer or smaller"
            )
        if isinstance(promise, Tests) and set(studies.truths) != {0.0, 1.0}:
            raise ValueError("a test's truth must be True in some studies and False in the others")

        def first(entry: Right | Mistake) -> list[list[Any]]:
            return [shortened(results_of(m, plan, STUDIES_MATCHED)) for m in methods_of(entry)]

        outcomes = [Outcome(None, 1.0, right.message, first(right)) for right in self.right]
        outcomes += [Outcome(m.name, m.share, m.message, first(m)) for m in self.mistakes]
        key = ProcedureKey(
            **self._key_fields(request),
            plan=plan,
            promise=promise,
            outcomes=outcomes,
            tolerance=1e-4,
            seconds=GRADING_SLACK * self.seconds,
        )
        if not promise.compared:
            return key
        table = key.table_of(results_of(sound[0], plan))
        columns = [[float(f"{x:.4g}") for x in table[:, column]] for column in promise.compared]
        if isinstance(promise, Intervals):
            promise = replace(promise, sound_width=float(f"{np.nanmean(table[:, 1]):.3g}"))
        return replace(key, promise=promise, sound=columns)
