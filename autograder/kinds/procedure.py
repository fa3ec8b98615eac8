"""An analysis by any method, scored by how it behaves over many simulated studies."""

import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

import numpy as np

from autograder.kinds.code import CodeItem
from autograder.kinds.item import Built, Faults, KeyRequest
from autograder.kinds.listed_methods import Listed, StudyRunner, listed_methods
from autograder.kinds.parts import Mistake, Right, methods_of
from autograder.kinds.portable import pack
from course_lib.checks.arguments import require_faithful
from course_lib.checks.attempts import Attempt
from course_lib.checks.keys import Outcome
from course_lib.checks.kinds.procedure import ProcedureKey
from course_lib.checks.records import as_json, from_json
from course_lib.checks.results import shortened
from course_lib.checks.studies.promise import Promise
from course_lib.checks.studies.simulation import StudyPlan
from course_lib.checks.verdicts import Cause

Simulator = Callable[[np.random.Generator], tuple[tuple[Any, ...], Any]]
MIN_STUDIES = 20  # of each kind
MAX_STUDY_BYTES = 30_000_000
GRADING_SLACK = 3  # the grader's computer may be this much slower than the student's
# In standard errors: a listed method that is nearer to a pass line owes its verdict to chance.
SAFE_DISTANCE = 2.0


@dataclass(frozen=True, kw_only=True)
class Procedure(CodeItem):
    """An analysis by any method, scored by how it behaves over many simulated studies."""

    # A simulator for each kind of study, under words that can follow "In studies with". It gives
    # a tuple of arguments and the truth. Students can read its code.
    study: Simulator | Mapping[str, Simulator]
    promise: Promise
    studies: int = 200  # of all kinds together
    seconds: float = 20  # for all of them

    @property
    def simulators(self) -> Mapping[str, Simulator]:
        return self.study if isinstance(self.study, Mapping) else {"": self.study}

    def definition_faults(self) -> Faults:
        yield from super().definition_faults()
        if not (self.studies >= MIN_STUDIES * len(self.simulators) > 0 and self.seconds > 0):
            yield f"`studies` must be at least {MIN_STUDIES} for each kind, and `seconds` above 0."
        if len(self.simulators) > 1 and not all(self.simulators):
            yield "each kind of study needs a name."
        yield from self.promise.definition_faults()

    def key(self, request: KeyRequest) -> ProcedureKey:
        plan = self._plan(request.seed(self.id))
        studies, runner = plan.simulated(), StudyRunner(plan)
        matched = min(self.promise.recognized_by[0], self.studies)

        def first(entry: Right | Mistake) -> list[list[Any]]:
            return [shortened(runner.first_results(m, matched), ".8g") for m in methods_of(entry)]

        outcomes = [Outcome(None, 1.0, right.message, first(right)) for right in self.right]
        outcomes += [Outcome(m.name, m.share, m.message, first(m)) for m in self.mistakes]
        key = ProcedureKey(
            **self._key_fields(request),
            plan=plan,
            promise=self.promise.for_key(),
            outcomes=outcomes,
            sound=self._sound_scores(runner, studies.truths),
            tolerance=1e-4,
            seconds=GRADING_SLACK * self.seconds,
        )
        if request.is_practice:
            return key
        unseen = StudyPlan(
            count=self.studies, seconds=key.seconds, calls=studies.calls, new_rows=plan.new_rows
        )
        return replace(key, plan=unseen, truths=studies.truths, kinds=studies.kinds)

    def holes(self, built: Built) -> Faults:
        from autograder.kinds.adversary.procedures import passing_procedures  # it imports this

        return passing_procedures(self, built)

    def self_test(self, built: Built) -> Faults:
        """Each listed method gets its verdict on the card, and does not owe it to chance."""
        yield from super().self_test(built)
        yield from self._solution_faults(built, built.secrets[:1])
        key: ProcedureKey = built.key(self)
        for listed in listed_methods(self.right, self.mistakes):
            verdict = key.judge(Attempt(runner_for(key).results(listed.method)))
            is_judged = verdict.cause in (Cause.RIGHT, Cause.BROKEN_PROMISE)
            if not is_judged or (verdict.cause is Cause.RIGHT) != listed.is_sound:
                yield f"{listed.label} is told: {verdict.message}"
            elif verdict.figure and self._is_near_a_line(listed, built):
                yield (
                    f"{listed.label} is so near a pass line that chance decides its verdict. Move "
                    f"the line, use more studies, or sharpen the contrast. {verdict.message}"
                )

    def _is_near_a_line(self, listed: Listed, built: Built) -> bool:
        """Other studies are drawn only where the practice ones leave doubt."""

        def clearances(key: ProcedureKey) -> list[float]:
            table = key.table_of(runner_for(key).results(listed.method))
            return [min(finding.clearance, 100) for finding in key.findings(table)]

        def distance(clearances: Any) -> float:
            return min(clearances) * (1 if listed.is_sound else -1)

        with np.errstate(all="ignore"):
            practice = clearances(built.key(self))
            if distance(practice) >= SAFE_DISTANCE + 0.5:
                return False
            others = [clearances(built.key(self, f"secret {number}")) for number in range(2)]
            return distance(np.mean([practice, *others], axis=0)) < SAFE_DISTANCE

    def _plan(self, seed: int) -> StudyPlan:
        rights = tuple(method for right in self.right for method in methods_of(right))
        baseline = self.promise.baseline_method()
        plan = StudyPlan(
            count=self.studies,
            seconds=self.seconds,
            simulators={kind: pack(one, rights) for kind, one in self.simulators.items()},
            baseline=pack(baseline, rights) if baseline else None,
            seed=str(seed),
        )
        studies = plan.simulated()
        examples = [one(np.random.default_rng(seed)) for one in self.simulators.values()]
        require_faithful([arguments for arguments, _ in examples])
        if len(json.dumps(studies.calls[0])) * self.studies > MAX_STUDY_BYTES:
            raise ValueError(
                f"the studies hold over {MAX_STUDY_BYTES // 10**6} MB. Use fewer or smaller"
            )
        self.promise.require_fit(studies.truths)
        at = self.promise.new_rows_argument()
        if at is not None and all(_has_a_row_each(given[at], truth) for given, truth in examples):
            return replace(plan, new_rows=at)
        return plan

    def _sound_scores(self, runner: StudyRunner, truths: list[Any]) -> list[Any]:
        """Score the first method of each right answer, for answers to be compared with."""
        tables = []
        for right in self.right:
            if method := self.promise.compared_method(methods_of(right)[0]):
                results = runner.results(method)[: len(truths)]
                studies = zip(results, map(np.array, truths), strict=True)
                rows = [list(map(float, self.promise.sound_row(*study))) for study in studies]
                tables.append(shortened(rows, ".4g"))
        return tables


def runner_for(key: ProcedureKey) -> StudyRunner:
    """The tests of one key share a runner, and with it each listed method's results."""
    return StudyRunner(key.plan) if key.truths else _practice_runner(json.dumps(as_json(key.plan)))


@lru_cache(maxsize=2)
def _practice_runner(plan: str) -> StudyRunner:
    return StudyRunner(from_json(StudyPlan, json.loads(plan)))


def _has_a_row_each(argument: Any, responses: Any) -> bool:
    return np.shape(argument)[:1] == (np.size(responses),) != (1,)
