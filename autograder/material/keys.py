"""Keys from a marking scheme: practice keys from a public seed, grading keys from a secret."""

import hashlib
import json
import warnings
from dataclasses import replace
from itertools import combinations
from typing import Any

import numpy as np

from autograder.material.workbook import Lesson, origin_of
from autograder.scheme import Exercise, Method, Mistake, Question, Right, Written
from course_lib.checks.arguments import decode, encode, require_faithful
from course_lib.checks.attempts import Attempt
from course_lib.checks.drawings import Wanted
from course_lib.checks.judge import judge
from course_lib.checks.keys import Key, Outcome, QuestionKey, StepValues, read_keys
from course_lib.checks.matching import WrongForm, agree, pair_up
from course_lib.checks.results import plain
from course_lib.errors import WorkbookError

MAX_KEY_ATTEMPTS = 40
# Outcomes stay this far apart somewhere, so that a result rounded to 3 decimals still shows which.
MIN_GAP = 0.002
_PRACTICE_SEED = "practice"


class _Unusable(Exception):
    """A draw of the data that would not give a fair check."""


def make_practice_keys(lesson: Lesson) -> list[Key | QuestionKey]:
    return [
        practice_key_of(lesson, item, position)
        for position, item in enumerate(lesson.items())
        if not isinstance(item, Written)
    ]


def practice_key_of(lesson: Lesson, item: Exercise | Question, position: int) -> Key | QuestionKey:
    if isinstance(item, Question):
        where = item.id, lesson.name, position
        return QuestionKey(*where, item.answer, item.explanations, item.reused)
    return _key_in(lesson, item, position)


def make_grading_keys(lesson: Lesson, secret: str) -> list[Key]:
    """The same secret always gives the same keys, and the practice answers fail every one."""
    practice = {key.id: key for key in read_keys(lesson.keys) if isinstance(key, Key)}
    return [
        _key_in(lesson, item, position, secret, practice.get(item.id))
        for position, item in enumerate(lesson.items())
        if isinstance(item, Exercise)
    ]


def _key_in(
    lesson: Lesson,
    exercise: Exercise,
    position: int,
    secret: str = _PRACTICE_SEED,
    practice: Key | None = None,
) -> Key:
    try:
        with (origin_of(exercise.id) if exercise.reused else lesson).at_home():
            return make_key(exercise, lesson.name, position, secret, practice)
    except WorkbookError as error:
        raise WorkbookError(f"{lesson.shown(lesson.scheme)}, {error}") from error


def example_attempt(key: Key, variant: list[Any]) -> Attempt:
    """The attempt of a student whose results are exactly `variant`."""
    return Attempt([vars(Wanted(**item).example()) for item in variant] if key.is_plot else variant)


def methods_of(entry: Right | Mistake) -> list[Method]:
    return [entry.methods] if callable(entry.methods) else list(entry.methods)


def make_key(
    exercise: Exercise, notebook: str, position: int, secret: str, practice: Key | None
) -> Key:
    where = f"exercise {exercise.id}"
    digest = hashlib.sha256(f"{secret}/{exercise.id}".encode()).digest()
    rng = np.random.default_rng(int.from_bytes(digest))
    for _ in range(MAX_KEY_ATTEMPTS):
        try:
            key = _draw_key(exercise, notebook, position, rng)
            _require_fair(key, practice)
            return _with_steps(key, exercise) if secret == _PRACTICE_SEED else key
        except _Unusable as error:
            reason = error
        except Exception as error:
            raise WorkbookError(f"{where}: {type(error).__name__}: {error}") from error
    raise WorkbookError(
        f"{where}: no usable data in {MAX_KEY_ATTEMPTS} draws. In the last, {reason}."
    )


def _draw_key(exercise: Exercise, notebook: str, position: int, rng: np.random.Generator) -> Key:
    drawn = list(exercise.calls(rng))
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
    outcomes += [Outcome(m.name, m.share, m.message, results(m)) for m in exercise.mistakes]
    first = outcomes[0].variants[0][0]
    return Key(
        id=exercise.id,
        notebook=notebook,
        position=position,
        function=exercise.name,
        points=exercise.points,
        calls=calls,
        is_plot=isinstance(first, dict) and "curves" in first,
        outcomes=outcomes,
        tolerance=exercise.tolerance,
        hints=list(exercise.hints),
        otherwise=exercise.otherwise,
        plausible=list(exercise.plausible) if exercise.plausible else None,
        reused=exercise.reused,
        optional=exercise.optional,
    )


def _with_steps(key: Key, exercise: Exercise) -> Key:
    steps = tuple(
        StepValues(step.name, [_stored(step.method(*decode(call))) for call in key.calls])
        for step in exercise.steps
    )
    return replace(key, steps=steps)


def _stored(result: Any) -> Any:
    """A method's result as a key holds it. The last digits, which vary, are left off."""
    text = json.dumps(vars(result) if isinstance(result, Wanted) else plain(result))
    if '{"other":' in text:
        raise TypeError(
            f"a method returned {type(result).__name__}, which is not data or too large"
        )
    if "NaN" in text:
        raise _Unusable("a method returned NaN")
    return json.loads(text, parse_float=lambda number: float(f"{float(number):.12g}"))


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
        return any(verdict.message == one.message for verdict in verdicts)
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
