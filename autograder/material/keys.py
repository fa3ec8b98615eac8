"""Keys from a marking scheme: practice keys from a public seed, grading keys from a secret."""

import hashlib
import json
import warnings
from dataclasses import replace
from itertools import combinations
from typing import Any

import numpy as np

from autograder.material.judgment_keys import blank_key, case_key, procedure_key, value_key
from autograder.material.report_code import report_statements
from autograder.material.workbook import Lesson, origin_of
from autograder.scheme import (
    Case,
    Checked,
    Exercise,
    Mistake,
    Procedure,
    Question,
    Referee,
    Right,
    Value,
    Written,
    as_marked,
    methods_of,
)
from course_lib.checks.arguments import decode, encode, require_faithful
from course_lib.checks.attempts import Attempt
from course_lib.checks.drawings import Wanted
from course_lib.checks.judge import judge
from course_lib.checks.keys import Key, Outcome, QuestionKey, StepValues, read_keys
from course_lib.checks.matching import WrongForm, agree, pair_up
from course_lib.checks.results import in_words, parts_of, plain, shortened
from course_lib.errors import WorkbookError

MAX_KEY_ATTEMPTS = 40
# Outcomes stay this far apart somewhere, so that a result rounded to 3 decimals still shows which.
MIN_GAP = 0.002
_PRACTICE_SEED = "practice"
_ROUNDINGS = (".2f", ".3f", ".3g")
_FAIR_DRAWS = 10


class _Unusable(Exception):
    """A draw of the data that would not give a fair check."""


def make_practice_keys(lesson: Lesson) -> list[Key | QuestionKey]:
    return [
        practice_key_of(lesson, item, position)
        for position, item in enumerate(lesson.items())
        if not isinstance(item, Written)
    ]


def practice_key_of(lesson: Lesson, item: Checked | Question, position: int) -> Key | QuestionKey:
    if isinstance(marked := as_marked(item), Checked):
        return _key_in(lesson, marked, position)
    assert isinstance(item, Question)
    return QuestionKey(item.id, lesson.name, position, item.answer, item.explanations, item.reused)


def make_grading_keys(lesson: Lesson, secret: str, kinds: type = Checked) -> list[Key]:
    """The same secret always gives the same keys, and a function's practice results fail them."""
    practice = {key.id: key for key in read_keys(lesson.keys) if isinstance(key, Key)}
    return [
        _key_in(lesson, item, position, secret, practice.get(item.id))
        for position, item in enumerate(map(as_marked, lesson.items()))
        if isinstance(item, Checked) and isinstance(item, kinds)
    ]


def _key_in(
    lesson: Lesson,
    exercise: Checked,
    position: int,
    secret: str = _PRACTICE_SEED,
    practice: Key | None = None,
) -> Key:
    try:
        origin = origin_of(exercise.id) if exercise.reused else lesson
        with origin.at_home():
            key = make_key(exercise, lesson.name, position, secret, practice)
    except WorkbookError as error:
        raise WorkbookError(f"{lesson.shown(lesson.scheme)}, {error}") from error
    if isinstance(exercise, Referee) and secret == _PRACTICE_SEED:
        return replace(key, rules=key.rules | {"report": report_statements(origin, exercise.id)})
    return key


def example_attempt(key: Key, variant: list[Any]) -> Attempt:
    """The attempt of a student whose results are exactly `variant`."""
    return Attempt([vars(Wanted(**item).example()) for item in variant] if key.is_plot else variant)


def make_key(item: Checked, notebook: str, position: int, secret: str, practice: Key | None) -> Key:
    try:
        return _make_key(item, notebook, position, secret, practice)
    except _Unusable as reason:
        fault = f"no usable data in {MAX_KEY_ATTEMPTS} draws. In the last, {reason}."
        raise WorkbookError(f"exercise {item.id}: {fault}") from None
    except Exception as error:
        raise WorkbookError(f"exercise {item.id}: {type(error).__name__}: {error}") from error


def _make_key(
    item: Checked, notebook: str, position: int, secret: str, practice: Key | None
) -> Key:
    def seed(text: str) -> int:
        return int.from_bytes(hashlib.sha256(f"{text}/{item.id}".encode()).digest())

    key, is_practice = blank_key(item, notebook, position), secret == _PRACTICE_SEED
    if isinstance(item, Value):
        return value_key(item, key)
    if isinstance(item, Case):
        # Students analyze the pool that they were given, so no secret changes it.
        if practice:
            return replace(key, rules=practice.rules)
        return case_key(item, key, np.random.default_rng(seed(_PRACTICE_SEED)))
    if isinstance(item, Procedure):
        if not (is_practice or practice):
            practice = procedure_key(item, key, seed(_PRACTICE_SEED), None)
        return procedure_key(item, key, seed(secret), practice)
    assert isinstance(item, Exercise)
    rng = np.random.default_rng(seed(secret))
    fair: list[Key] = []
    for _ in range(MAX_KEY_ATTEMPTS):
        try:
            drawn = _draw_key(item, key, rng)
            _require_fair(drawn, practice)
        except _Unusable as error:
            reason = error
            continue
        fair.append(_with_steps(drawn, item) if is_practice else drawn)
        # Should no draw do, `Verdict.close` still gives a rounded answer the marks of its card.
        if not practice or _accepts_same_rounding(drawn, practice) or len(fair) == _FAIR_DRAWS:
            break
    if not fair:
        raise reason
    return fair[-1]


def _accepts_same_rounding(key: Key, practice: Key) -> bool:
    def accepts(judged_by: Key, form: str) -> bool:
        results = shortened(judged_by.outcomes[0].variants[0], form)
        return judge(judged_by, Attempt(results)).status == "correct"

    return key.is_plot or all(accepts(key, f) or not accepts(practice, f) for f in _ROUNDINGS)


def _draw_key(exercise: Exercise, blank: Key, rng: np.random.Generator) -> Key:
    drawn, mistakes = list(exercise.calls(rng)), list(exercise.mistakes)
    if isinstance(exercise, Referee):
        mistakes.insert(0, exercise.flawed)
        drawn[:0] = [exercise.report()] if exercise.report else []
    if len(drawn) < 2 or not all(isinstance(arguments, tuple) for arguments in drawn):
        raise ValueError("`calls` must yield two or more tuples of arguments, such as (x,)")
    calls = [encode(arguments) for arguments in drawn]
    require_faithful(drawn)

    def results(entry: Right | Mistake) -> list[list[Any]]:
        with warnings.catch_warnings():
            if isinstance(entry, Mistake):
                warnings.simplefilter("ignore")  # a wrong method may well warn
            return [[_stored(m(*decode(call))) for call in calls] for m in methods_of(entry)]

    outcomes = [Outcome(None, 1.0, right.message, results(right)) for right in exercise.right]
    outcomes += [Outcome(m.name, m.share, m.message, results(m)) for m in mistakes]
    first = outcomes[0].variants[0][0]
    if exercise.parts and len(parts_of(first) or ()) != len(exercise.parts):
        raise ValueError(f"`parts` names {len(exercise.parts)}, but a result is {in_words(first)}")
    stated = {
        "parts": list(exercise.parts),
        "from_scratch": [name.rpartition(".")[2] for name in exercise.from_scratch],
    }
    rules: dict[str, Any] = {name: words for name, words in stated.items() if words}
    if isinstance(exercise, Referee):
        untouched = outcomes[len(exercise.right)].variants[0]
        exercise.conclusion.format(*(part for part, _ in pair_up(untouched[0], untouched[0])))
        rules |= {"untouched": untouched, "conclusion": exercise.conclusion}
    return replace(
        blank,
        calls=calls,
        is_plot=isinstance(first, dict) and "curves" in first,
        outcomes=outcomes,
        tolerance=exercise.tolerance,
        plausible=list(exercise.plausible) if exercise.plausible else None,
        rules=rules,
    )


def _with_steps(key: Key, exercise: Exercise) -> Key:
    steps = tuple(
        StepValues(step.name, [_stored(step.method(*decode(call))) for call in key.calls])
        for step in exercise.steps
    )
    return replace(key, steps=steps)


def _stored(result: Any) -> Any:
    """A method's result as a key holds it. The last digits, which vary, are left off."""
    if isinstance(result, Wanted):
        shown = {k: v for k, v in vars(result).items() if v or k not in ("names", "axes")}
    text = json.dumps(shown if isinstance(result, Wanted) else plain(result))
    if '{"other":' in text:
        raise TypeError(
            f"a method returned {type(result).__name__}, which is not data or too large"
        )
    if "NaN" in text:
        raise _Unusable("a method returned NaN")
    return shortened(json.loads(text))


def _require_fair(key: Key, practice: Key | None) -> None:
    right = key.outcomes[0].variants[0]
    if all(result == right[0] for result in right):
        raise _Unusable("every call had the same right result")
    for one, other in combinations(key.outcomes, 2):
        if _confusable(key, one, other):
            names = [f'"{o.mistake}"' if o.mistake else "a right answer" for o in (one, other)]
            raise _Unusable(f"{names[0]} and {names[1]} gave nearly the same results")
    if practice and any(
        judge(key, example_attempt(practice, variant)).status == "correct"
        for variant in practice.outcomes[0].variants
        if practice.is_plot == key.is_plot
    ):
        raise _Unusable("the practice results were right again")


def _confusable(key: Key, one: Outcome, other: Outcome) -> bool:
    """Whether the judge, which tries `one` first, could take `other` for it."""
    if key.is_plot:
        only_one = replace(key, outcomes=[one], tolerance=max(MIN_GAP, 10 * key.tolerance))
        verdicts = (judge(only_one, example_attempt(key, variant)) for variant in other.variants)
        return any(verdict.message.startswith(one.message) for verdict in verdicts)
    return any(_close(a, b, 10 * key.tolerance) for a in one.variants for b in other.variants)


def _close(variant: list[Any], other: list[Any], tolerance: float) -> bool:
    try:
        return all(
            agree(*pair, tolerance, MIN_GAP)
            for results in zip(variant, other, strict=True)
            for pair in pair_up(*results)
        )
    except WrongForm:
        return False
