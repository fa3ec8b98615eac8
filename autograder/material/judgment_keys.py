"""The keys of a Value, a Case and a Procedure."""

import json
import math
import warnings
from dataclasses import fields, replace
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from autograder.material.portable import pack
from autograder.scheme import Case, Checked, Fault, Method, Procedure, Referee, Value, methods_of
from course_lib.checks.arguments import decode, encode, require_faithful
from course_lib.checks.behavior import promise_of
from course_lib.checks.keys import Key, Outcome
from course_lib.checks.pacing import repeatable
from course_lib.checks.procedures import table_of
from course_lib.checks.results import plain, shortened
from course_lib.checks.studies import Plan, calls_of, simulate

_KINDS = (Referee, Procedure, Value, Case)
MAX_CASE_DRAWS = 200
MAX_STUDY_BYTES = 30_000_000
STUDIES_MATCHED = 6  # a listed method is recognized by its results on these
GRADING_SLACK = 3  # the grader's computer may be this much slower than the student's


def blank_key(item: Checked, notebook: str, position: int) -> Key:
    return Key(
        id=item.id,
        notebook=notebook,
        position=position,
        function=item.name,
        points=item.points,
        calls=[],
        is_plot=False,
        outcomes=[],
        tolerance=1e-6,
        hints=list(item.hints),
        otherwise=item.otherwise,
        plausible=None,
        reused=item.reused,
        optional=item.optional,
        kind=next((k.__name__.lower() for k in _KINDS if isinstance(item, k)), "exercise"),
        for_credit=getattr(item, "for_credit", False),
    )


def value_key(value: Value, key: Key) -> Key:
    if isinstance(value.answer, Real):
        return _number_key(value, key)
    several, options = not isinstance(value.answer, str), list(value.explanations)

    def chosen(answer: Any) -> list[str]:
        names = [answer] if isinstance(answer, str) else sorted(answer)
        if len(options) < 2 or not set(names) <= set(options):
            raise ValueError("`explanations` must give two or more options, the answer among them")
        return names

    right = chosen(value.answer)
    why = value.message or " ".join(value.explanations[option] for option in right)
    outcomes = [Outcome(None, 1.0, why, [[right]])]
    outcomes += [Outcome(m.name, m.share, m.message, [[chosen(m.methods)]]) for m in value.mistakes]
    rules = {"options": options, "several": several, "explanations": dict(value.explanations)}
    return replace(key, outcomes=outcomes, rules=rules)


def _number_key(value: Value, key: Key) -> Key:
    def variants(numbers: Any) -> list[list[float]]:
        return [[shortened(float(number))] for number in np.ravel(numbers)]

    outcomes = [Outcome(None, 1.0, value.message or "That is it.", variants(value.answer))]
    outcomes += [Outcome(m.name, m.share, m.message, variants(m.methods)) for m in value.mistakes]
    right = outcomes[0].variants[0][0]
    within = abs(right) / 200 if value.within is None else value.within
    if not (math.isfinite(right) and 0 <= within < math.inf):
        raise ValueError("`answer` must be finite, and `within` 0 or more")
    for outcome in outcomes[1:]:
        if any(abs(number - right) <= 2 * within for (number,) in outcome.variants):
            raise ValueError(f'"{outcome.mistake}" is too near the answer for `within={within:g}`')
    return replace(key, outcomes=outcomes, rules={"within": shortened(float(within))})


def case_key(case: Case, key: Key, rng: np.random.Generator) -> Key:
    faults = {fault.name: fault for fault in case.faults}
    if not 2 <= len(faults) == len(case.faults) <= case.size:
        raise ValueError("`faults` must have two or more, with different names, and `size` as many")
    # Shuffled, so that a data set's place in the pool says nothing of its fault.
    names = [list(faults)[number % len(faults)] for number in rng.permutation(case.size)]
    pool: list[tuple[Any, float]] = []
    for name, stream in zip(names, rng.spawn(case.size), strict=True):
        taken = [truth for other, (_, truth) in zip(names, pool, strict=False) if other == name]
        pool.append(_verified(case, faults[name], stream, taken))
    remedies = {
        name: [fault.remedy] if isinstance(fault.remedy, str) else list(fault.remedy)
        for name, fault in faults.items()
    }
    rules = {
        "pool": [data for data, _ in pool],
        "diagnoses": sorted(faults),
        "remedies": sorted({remedy for some in remedies.values() for remedy in some}),
        "truths": [[name, truth] for name, (_, truth) in zip(names, pool, strict=True)],
        "faults": {n: {"remedies": remedies[n], "message": f.message} for n, f in faults.items()},
        "within": case.within,
    }
    return replace(key, rules=rules)


def _verified(
    case: Case, fault: Fault, rng: np.random.Generator, taken: list[float]
) -> tuple[Any, float]:
    """A data set that shows this fault and no other, and whose truth the remedy recovers."""
    for number in range(MAX_CASE_DRAWS):
        drawn, truth = fault.draw(rng)
        # Where there is room, no classmate with the same fault has an estimate that would do.
        if number < MAX_CASE_DRAWS // 4 and any(abs(truth - t) < 1.5 * case.within for t in taken):
            continue
        require_faithful(drawn)
        encoded = encode(_as_measured(drawn))
        data = decode(encoded)
        others = (o for o in case.faults if o is not fault and o.name not in fault.resembles)
        if fault.shows and not fault.shows(data):
            reason = "it did not show"
        elif not abs(fault.estimate(data) - truth) <= case.within / 2:
            reason = "its estimate missed the truth by more than half of `within`"
        elif shown := [other.name for other in others if other.shows and other.shows(data)]:
            reason = f'it also showed "{shown[0]}"'
        else:
            return encoded, shortened(float(truth))
    raise ValueError(f'no usable "{fault.name}" in {MAX_CASE_DRAWS} draws. In the last, {reason}')


def _as_measured(data: pd.DataFrame) -> pd.DataFrame:
    """Rounded to a hundredth of each column's SD or finer, which keeps the pool small."""
    spreads = data.select_dtypes(float).std()
    return data.round(
        {name: 2 - math.floor(math.log10(sd)) for name, sd in spreads.items() if sd > 0}
    )


def procedure_key(procedure: Procedure, key: Key, seed: int, practice: Key | None) -> Key:
    """A practice key if `practice` is None. Otherwise a grading key, with that one's pass lines."""
    promise = procedure.promise
    sound = tuple(method for right in procedure.right for method in methods_of(right))
    baseline = getattr(promise, "baseline", None)
    plan = {
        "study": pack(procedure.study, sound),
        "baseline": baseline and pack(baseline, sound),
        "seed": str(seed),
        "count": procedure.studies,
        "seconds": procedure.seconds,
    }
    rules = {f.name: getattr(promise, f.name) for f in fields(promise) if f.name != "baseline"}
    rules["promise"] = type(promise).__name__
    studies = simulate(plan)
    require_faithful(procedure.study(np.random.default_rng(seed))[0])
    if len(json.dumps(studies.calls[0])) * procedure.studies > MAX_STUDY_BYTES:
        raise ValueError(
            f"the studies hold over {MAX_STUDY_BYTES // 10**6} MB. Use fewer or smaller"
        )
    if rules["promise"] == "HypothesisTest" and set(studies.truths) != {0.0, 1.0}:
        raise ValueError("a test's truth must be True in some studies and False in the others")

    def first(entry: Any) -> list[list[Any]]:
        return [shortened(results_of(m, plan, STUDIES_MATCHED)) for m in methods_of(entry)]

    outcomes = [Outcome(None, 1.0, right.message, first(right)) for right in procedure.right]
    outcomes += [Outcome(m.name, m.share, m.message, first(m)) for m in procedure.mistakes]
    seconds = GRADING_SLACK * procedure.seconds
    key = replace(
        key,
        calls=[{"studies": plan}],
        outcomes=outcomes,
        rules=rules,
        tolerance=1e-4,
        seconds=seconds,
    )
    if compared := promise_of(rules).compared:
        table = table_of(key, results_of(sound[0], plan))
        rules["sound"] = [[float(f"{x:.4g}") for x in table[:, column]] for column in compared]
    if rules["promise"] == "Interval":
        width = float(f"{np.nanmean(table[:, 1]):.3g}")
        rules["sound_width"] = practice.rules["sound_width"] if practice else width
    if practice is None:
        return key
    unseen = {"calls": studies.calls, "count": procedure.studies, "seconds": seconds}
    return replace(key, calls=[{"studies": unseen}], rules=rules | {"truths": studies.truths})


def results_of(method: Method, plan: Plan, count: int | None = None) -> list[Any]:
    """What a listed method returns in the first studies, or in all."""
    with warnings.catch_warnings(action="ignore"), repeatable(method):
        return [plain(method(*decode(call))) for call in calls_of(plan)[:count]]
