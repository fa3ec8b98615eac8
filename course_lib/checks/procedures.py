"""Judging a Procedure by its behavior. The listed methods only lend their names and messages."""

from dataclasses import replace
from typing import Any

import numpy as np

from course_lib.checks.behavior import Array, Measure, promise_of
from course_lib.checks.keys import Key, Outcome
from course_lib.checks.matching import WrongForm, agree, pairs_of
from course_lib.checks.results import in_words
from course_lib.checks.studies import simulate
from course_lib.checks.verdicts import ANSWERED, Verdict

# In standard errors. A card asks for more than the grader does, so that Correct holds on other
# studies; and at grading, a miss that chance could explain is never a silent zero.
PRACTICE_MARGIN = 1.0
CLOSE = 3.0
# A sound method may fail to converge now and then. Studies without an answer are left out.
MAX_UNANSWERED = 0.02
SAME_FACTOR = 0.01  # a t quantile changes about this much with a study's size


def truths_of(key: Key) -> list[Any]:
    return (
        key.rules["truths"] if "truths" in key.rules else simulate(key.calls[0]["studies"]).truths
    )


def table_of(key: Key, results: list[Any]) -> Array:
    """A row of scores for each study. Raises WrongForm, with a message."""
    promise, rows = promise_of(key.rules), []
    for result, truth in zip(results, map(np.array, truths_of(key)), strict=True):
        try:
            rows.append(promise.row(result, truth))
        except WrongForm:
            found = f"{result:g}" if isinstance(result, float) else in_words(result)
            fault = f"Your function returned {found}. It should return {promise.form(truth)}."
            raise WrongForm(fault) from None
    return np.column_stack([rows, *key.rules.get("sound", ())]).astype(float)


def judge_procedure(key: Key, results: list[Any]) -> Verdict:
    try:
        table = table_of(key, results)
    except WrongForm as fault:
        return Verdict("not yet", str(fault))
    if key.form_only:
        return ANSWERED
    unanswered = np.isnan(table).any(axis=1)
    if unanswered.mean() > MAX_UNANSWERED:
        return Verdict(
            "not yet", f"Your result is NaN in {unanswered.sum()} of {len(table)} studies."
        )
    if all(result == results[0] for result in results):
        return Verdict("not yet", "Your function gives the same result for every study.")
    if key.rules.get("decision") is False and np.isin(table[:, 2], (0, 1)).all():
        return Verdict("not yet", "Return the p-value itself, not a decision.", review=True)
    verdict = _judge_behavior(key, table[~unanswered], _listed(key, results))
    covers = verdict.status == "correct" and key.rules["promise"] == "Interval"
    if covers and (padding := _padding(key, table[:, 1])):
        return Verdict("not yet", padding, mistake="padded", figure=verdict.figure)
    return verdict


def _padding(key: Key, widths: Array) -> str:
    """Says so if these are a wrong method's widths, or one width, stretched until they cover."""
    promise, truths = promise_of(key.rules), truths_of(key)

    def is_multiple_of(others: list[float]) -> bool:
        with np.errstate(all="ignore"):
            factors = widths[: len(others)] / np.array(others)
            return bool(np.ptp(factors) < SAME_FACTOR * factors.mean())

    sources = [
        outcome
        for outcome in key.outcomes
        for variant in outcome.variants
        if is_multiple_of(
            [promise.row(one, np.array(t))[1] for one, t in zip(variant, truths, strict=False)]
        )
    ]
    if any(not source.mistake for source in sources):
        return ""
    lucky = "That covers in these simulated studies, but other data would need another"
    if is_multiple_of([1.0] * len(widths)):
        return f"Your intervals have one width in every study. {lucky}. Work it out from the data."
    if sources:
        stretched = "Your intervals are a method's that does not hold here, times a fixed factor."
        return f"{stretched} {lucky} factor. {key.otherwise}".strip()
    return ""


def _judge_behavior(key: Key, table: Array, listed: Outcome | None) -> Verdict:
    promise, is_practice = promise_of(key.rules), "truths" not in key.rules
    needed = PRACTICE_MARGIN if is_practice else 0.0
    missed = [m for m in promise.measures(table) if not m.margin >= needed * m.se]
    reading, figure = promise.reading(table), promise.figure(table)
    if not missed:
        praise = listed.message if listed and not listed.mistake else "Your method holds up."
        return Verdict("correct", f"{reading} {praise}", key.points, figure=figure)
    advice = {measure.mistake: measure.advice for measure in reversed(missed) if measure.advice}
    message = " ".join([reading, *reversed(advice.values())])
    verdict = Verdict("not yet", message, mistake=missed[0].mistake, figure=figure)
    if listed and listed.mistake:
        message, score = f"{message} {listed.message}", key.points * listed.share
        return replace(verdict, message=message, score=score, mistake=listed.mistake)
    close = not is_practice and all(map(_is_close, missed))
    return replace(verdict, message=f"{message} {key.otherwise}".strip(), review=close, close=close)


def _is_close(measure: Measure) -> bool:
    return bool(measure.margin >= -CLOSE * measure.se)


def _listed(key: Key, results: list[Any]) -> Outcome | None:
    """The one listed method whose results on the first studies these are."""
    found = [
        outcome
        for outcome in key.outcomes
        if any(
            (pairs := pairs_of(variant, results[: len(variant)]))
            and all(agree(*pair, key.tolerance) for pair in pairs)
            for variant in outcome.variants
        )
    ]
    return found[0] if len(found) == 1 else None
