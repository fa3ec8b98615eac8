"""The one judge, for practice and for grading: an attempt and a key give a verdict."""

import math
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np

from course_lib.checks.attempts import Attempt
from course_lib.checks.drawings import Drawing, Wanted, boxes_used
from course_lib.checks.keys import Key, Outcome, QuestionKey
from course_lib.checks.matching import Pair, WrongForm, agree, agree_when_rounded, pair_up
from course_lib.checks.results import in_words, is_plain, parts_of

Status = Literal["not started", "not yet", "correct"]
FIGURE_TOLERANCE = 1e-4


@dataclass(frozen=True)
class Verdict:
    status: Status
    message: str  # text, with code between backticks
    score: float = 0.0
    mistake: str | None = None
    review: bool = False  # plausible, but of no known method: a TA should look
    lines: tuple[int, ...] = ()  # of the answer's cell, from 1: those that a diagnosis points at
    fault: str = ""  # the kind of fault that a diagnosis found, as the class report counts it


def judge(key: Key, attempt: Attempt) -> Verdict:
    if not attempt.started:
        return Verdict("not started", f"Fill in `{key.function}`, then run its cell and this one.")
    if attempt.failure:
        return Verdict("not yet", attempt.failure)
    if len(attempt.results) != len(key.calls):
        return Verdict("not yet", "Your function did not finish every test call.")
    with np.errstate(all="ignore"):
        return (_judge_drawings if key.is_plot else _judge_values)(key, attempt.results)


def best_attempt(key: Key, attempts: list[Attempt]) -> tuple[Verdict, Attempt]:
    """The attempt with the most points; among equals, the one whose verdict says the most."""

    def worth(judged: tuple[Verdict, Attempt]) -> tuple[float | bool, ...]:
        verdict, tried = judged
        right, named = verdict.status == "correct", verdict.mistake is not None
        return verdict.score, right, named, verdict.review, tried.started, not tried.failure

    attempts = attempts or [Attempt(failure="The notebook stopped before this exercise.")]
    return max(((judge(key, tried), tried) for tried in attempts), key=worth)


def judge_choice(key: QuestionKey, choice: Any) -> Verdict:
    letter = choice.strip(" ().").lower() if isinstance(choice, str) else None
    if letter not in key.explanations:
        letters = ", ".join(f'`"{option}"`' for option in key.explanations)
        status: Status = "not started" if choice == "?" else "not yet"
        return Verdict(status, f"Answer with one of {letters}, then run this cell again.")
    return Verdict("correct" if letter == key.answer else "not yet", key.explanations[letter])


def _verdict(key: Key, outcome: Outcome) -> Verdict:
    status: Status = "correct" if outcome.mistake is None else "not yet"
    return Verdict(status, outcome.message, key.points * outcome.share, outcome.mistake)


def _judge_values(key: Key, results: list[Any]) -> Verdict:
    if not all(is_plain(result) for result in results):
        return Verdict("not yet", "The results of your function could not be read.")
    comparable = [
        (outcome, pairs)
        for outcome in key.outcomes
        for variant in outcome.variants
        if (pairs := _pairs(variant, results)) is not None
    ]
    for outcome, pairs in comparable:
        if all(agree(*pair, key.tolerance) for pair in pairs):
            return _verdict(key, outcome)
    rounded = [outcome for outcome, pairs in comparable if agree_when_rounded(pairs, key.tolerance)]
    if len({(outcome.share, outcome.mistake) for outcome in rounded}) == 1:
        return _verdict(key, rounded[0])
    if rounded or any(
        outcome.mistake is None and agree_when_rounded(pairs, key.tolerance, sensibly=False)
        for outcome, pairs in comparable
    ):
        message = "This is rounded too far to tell which method you used. Return it unrounded."
        share = min((outcome.share for outcome in rounded), default=0.0)
        return Verdict("not yet", message, key.points * share, review=True)
    return _first_fault(key, results)


def _pairs(variant: list[Any], results: list[Any]) -> list[Pair] | None:
    try:
        return [pair for both in zip(variant, results, strict=True) for pair in pair_up(*both)]
    except WrongForm:
        return None


def _first_fault(key: Key, results: list[Any]) -> Verdict:
    """For a result that matches nothing known: its type, else its shape, else its value."""
    right = key.outcomes[0].variants[0]
    for expected, found in zip(right, results, strict=True):
        if found is None:
            return Verdict("not yet", "Your function returned `None`. Does it end with `return`?")
        if _pairs([expected], [found]) is None:
            fault = (
                f"Your function returned {in_words(found)}. It should return {in_words(expected)}."
            )
            if in_words(found) == in_words(expected):
                fault = (
                    "Your result has the right size, but its parts have the wrong type or order."
                )
            return Verdict("not yet", fault)
    numbers = [found for _, found in _pairs(right, results) or [] if isinstance(found, float)]
    if any(math.isnan(number) for number in numbers):
        message = "Your result holds NaN. Look for 0/0, a log of a negative, or mismatched indexes."
        return Verdict("not yet", f"{message} {key.otherwise}".strip())
    if all(result == results[0] for result in results):
        message = "Your function gives the same result for every input. Work from its arguments."
        return Verdict("not yet", message)
    form = "type" if parts_of(right[0]) is None else "shape"
    verdict = Verdict(
        "not yet", f"The {form} is right, but the value is not. {key.otherwise}".strip()
    )
    if key.plausible and all(key.plausible[0] <= number <= key.plausible[1] for number in numbers):
        return replace(verdict, review=True)
    return verdict


def _judge_drawings(key: Key, results: list[Any]) -> Verdict:
    try:
        drawings = [Drawing.from_json(result) for result in results]
    except ValueError:
        return Verdict("not yet", "Your figure holds too much to check. Draw only what is asked.")
    tolerance = max(key.tolerance, FIGURE_TOLERANCE)
    # A figure may show the right boxes twice over, say raw and logged, but no box besides.
    explained: list[set[int]] = [set() for _ in drawings]
    for outcome in key.outcomes:
        for variant in outcome.variants:
            used = _boxes_used(variant, drawings, tolerance)
            if used is None:
                continue
            if outcome.mistake is None:
                used = explained = [old | new for old, new in zip(explained, used, strict=True)]
            if not variant[0]["boxes"] or all(
                len(boxes) == len(drawing.boxes)
                for boxes, drawing in zip(used, drawings, strict=True)
            ):
                return _verdict(key, outcome)
    fault = _drawing_fault(Wanted(**key.outcomes[0].variants[0][0]), drawings[0], explained[0])
    return Verdict("not yet", f"{fault} {key.otherwise}".strip())


def _boxes_used(
    variant: list[Any], drawings: list[Drawing], tolerance: float
) -> list[set[int]] | None:
    used = []
    for wanted, drawing in zip(variant, drawings, strict=True):
        boxes = boxes_used(Wanted(**wanted), drawing, tolerance)
        if boxes is None:
            return None
        used.append(boxes)
    return used


def _drawing_fault(wanted: Wanted, drawing: Drawing, explained: set[int]) -> str:
    if drawing == Drawing():
        return "Your function drew nothing."
    if explained:
        return f"The right boxes are there, but so are {len(drawing.boxes) - len(explained)} more."
    if wanted.boxes and len(drawing.boxes) != len(wanted.boxes):
        return f"Your figure has {len(drawing.boxes)} boxes. It should have {len(wanted.boxes)}."
    if wanted.histograms and not drawing.bars:
        return "Your figure has no bars. It should have a histogram."
    return "The data in your figure is not what the exercise asks for."
