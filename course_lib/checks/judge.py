"""The one judge, for practice and for grading: an attempt and a key give a verdict."""

import math
from dataclasses import replace
from typing import Any

import numpy as np

from course_lib.checks.attempts import TOO_SLOW, Attempt
from course_lib.checks.cases import judge_case
from course_lib.checks.figures import judge_figures
from course_lib.checks.fixed_answers import judge_value
from course_lib.checks.keys import Key, QuestionKey
from course_lib.checks.labels import in_order
from course_lib.checks.matching import agree, agree_when_rounded, pairs_of
from course_lib.checks.procedures import judge_procedure, truths_of
from course_lib.checks.results import in_words, is_plain, parts_of
from course_lib.checks.verdicts import ANSWERED, Status, Verdict, quoted, verdict_for

__all__ = ["Status", "Verdict", "best_attempt", "judge", "judge_choice"]


_CONSTANT = "Your function gives the same result for every input. Work from its arguments."


def judge(key: Key, attempt: Attempt) -> Verdict:
    if not attempt.started:
        return _not_started(key)
    if attempt.failure:
        # A slow method may well be sound, and a TA can tell.
        return Verdict("not yet", attempt.failure, review=attempt.failure.startswith(TOO_SLOW))
    results = attempt.results
    if len(results) != (len(truths_of(key)) if key.kind == "procedure" else len(key.calls) or 1):
        return Verdict("not yet", "Your function did not finish every test call.")
    if not (key.is_plot or all(is_plain(result) for result in results)):
        return Verdict("not yet", "The results of your function could not be read.")
    with np.errstate(all="ignore"):
        match key.kind:
            case "value":
                return judge_value(key, results[0])
            case "case":
                return judge_case(key, results[0])
            case "procedure":
                return judge_procedure(key, results)
        if key.is_plot:
            verdict = judge_figures(key, results)
        else:
            results = [in_order(result, key.rules.get("parts", [])) for result in results]
            verdict = (_judge_repair if key.kind == "referee" else _judge_values)(key, results)
        if attempt.ignores_arguments and _is_a_guess(key, verdict, results):
            verdict = Verdict("not yet", _CONSTANT)
    barred = [name for name in key.rules.get("from_scratch", ()) if name in attempt.uses]
    if barred and (verdict.score or verdict.status == "correct"):
        message = f"This uses `{barred[0]}`, which does the work for you. Build it from its parts."
        return Verdict("not yet", message, mistake="library's version used")
    return verdict


def best_attempt(key: Key, attempts: list[Attempt]) -> tuple[Verdict, Attempt]:
    """The attempt with the most points; among equals, the one whose verdict says the most."""

    def worth(judged: tuple[Verdict, Attempt]) -> tuple[float | bool, ...]:
        verdict, tried = judged
        right, named = verdict.status in ("correct", "answered"), verdict.mistake is not None
        started = verdict.status != "not started"
        return verdict.score, right, named, verdict.review, started, not tried.failure

    attempts = attempts or [Attempt(failure="The notebook stopped before this exercise.")]
    return max(((judge(key, tried), tried) for tried in attempts), key=worth)


def judge_choice(key: QuestionKey, choice: Any) -> Verdict:
    letter = choice.strip(" ().").lower() if isinstance(choice, str) else None
    if letter not in key.explanations:
        letters = quoted(list(key.explanations))
        status: Status = "not started" if choice == "?" else "not yet"
        return Verdict(status, f"Answer with one of {letters}, then run this cell again.")
    if not key.answer:
        return ANSWERED
    return Verdict("correct" if letter == key.answer else "not yet", key.explanations[letter])


def _not_started(key: Key) -> Verdict:
    task = "Repair" if key.kind == "referee" else "Fill in"
    return Verdict("not started", f"{task} `{key.function}`, then run its cell and this one.")


def _is_constant(results: list[Any]) -> bool:
    return all(result == results[0] for result in results)


def _is_a_guess(key: Key, verdict: Verdict, results: list[Any]) -> bool:
    """`return 1` is not the mistake of which one form happens to give 1 on every call."""
    named = [o for o in key.outcomes if o.mistake and o.mistake == verdict.mistake]
    varies = not all(_is_constant(variant) for outcome in named for variant in outcome.variants)
    return varies and _is_constant(results)


def _judge_repair(key: Key, results: list[Any]) -> Verdict:
    """The usual verdict, and how the conclusion moved on the report's data, the first call."""
    untouched = key.rules["untouched"]
    pairs = pairs_of(untouched, results)
    unmoved = pairs is not None and all(agree(*pair, key.tolerance) for pair in pairs)
    if key.form_only:
        return _not_started(key) if unmoved else _judge_values(key, results)
    verdict, first = _judge_values(key, results), pairs_of(untouched[:1], results[:1])
    if not first:
        return verdict
    try:
        before, after = (key.rules["conclusion"].format(*side) for side in zip(*first, strict=True))
    except (IndexError, TypeError, ValueError):  # the result has too few parts to be worded
        return verdict
    moved = "and so does your code" if before == after else f"and your code finds {after}"
    moved = f"The report {'finds' if before == after else 'found'} {before}, {moved}."
    return replace(verdict, message=f"{moved} {verdict.message}")


def _judge_values(key: Key, results: list[Any]) -> Verdict:
    same_form = (
        (outcome, pairs)
        for outcome in key.outcomes
        for variant in outcome.variants
        if (pairs := pairs_of(variant, results)) is not None
    )
    if key.form_only:
        return ANSWERED if any(same_form) else _first_fault(key, results)
    comparable = []
    for outcome, pairs in same_form:
        if all(agree(*pair, key.tolerance) for pair in pairs):
            return verdict_for(key, outcome)
        comparable.append((outcome, pairs))
    rounded = [outcome for outcome, pairs in comparable if agree_when_rounded(pairs, key.tolerance)]
    if len(results) > 1 and _is_constant(results):  # a guess is near some method by chance
        rounded = [outcome for outcome in rounded if any(map(_is_constant, outcome.variants))]
    if len({(outcome.share, outcome.mistake) for outcome in rounded}) == 1:
        return verdict_for(key, rounded[0])
    may_be_right = any(
        outcome.mistake is None and agree_when_rounded(pairs, key.tolerance, sensibly=False)
        for outcome, pairs in comparable
    )
    if rounded or may_be_right:
        message = "This is rounded too far to tell which method you used. Return it unrounded."
        share = min((outcome.share for outcome in rounded), default=0.0)
        return Verdict("not yet", message, key.points * share, review=True, close=may_be_right)
    return _first_fault(key, results)


def _first_fault(key: Key, results: list[Any]) -> Verdict:
    """For a result that matches nothing known: its type, else its shape, else its value."""
    right = key.outcomes[0].variants[0]
    for expected, found in zip(right, results, strict=True):
        if found is None:
            return Verdict("not yet", "Your function returned `None`. Does it end with `return`?")
        if pairs_of([expected], [found]) is None:
            any_number = key.form_only and parts_of(expected) == []
            wanted = "a collection" if any_number else in_words(expected)
            fault = f"Your function returned {in_words(found)}. It should return {wanted}."
            if in_words(found) == in_words(expected):
                fault = (
                    "Your result has the right size, but its parts have the wrong type or order."
                )
            return Verdict("not yet", fault)
    numbers = [found for _, found in pairs_of(right, results) or [] if isinstance(found, float)]
    if any(math.isnan(number) for number in numbers):
        message = "Your result holds NaN. Look for 0/0, a log of a negative, or mismatched indexes."
        return Verdict("not yet", f"{message} {key.otherwise}".strip())
    if _is_constant(results):
        return Verdict("not yet", _CONSTANT)
    form = "type" if parts_of(right[0]) is None else "shape"
    verdict = Verdict(
        "not yet", f"The {form} is right, but the value is not. {key.otherwise}".strip()
    )
    if key.plausible and all(key.plausible[0] <= number <= key.plausible[1] for number in numbers):
        return replace(verdict, review=True)
    return verdict
