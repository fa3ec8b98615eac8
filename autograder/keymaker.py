"""Keys from a marking scheme: practice keys from a public seed, grading keys from a secret."""

import hashlib
import json
import warnings
from dataclasses import replace
from itertools import combinations
from typing import Any

import numpy as np

from autograder.scheme import Exercise, Method, Mistake, Question, Right, items_of, scheme_module
from course_lib.checks.arguments import decode, encode
from course_lib.checks.attempts import Attempt
from course_lib.checks.drawings import Wanted
from course_lib.checks.judge import judge
from course_lib.checks.keys import Key, Outcome, QuestionKey, practice_keys
from course_lib.checks.matching import WrongForm, agree, pair_up
from course_lib.checks.results import plain
from course_lib.errors import WorkbookError

MOST_DRAWS = 40
# Outcomes stay this far apart somewhere, so that a result rounded to 3 decimals still shows which.
LEAST_GAP = 0.002
_PRACTICE_SEED = "practice"


class _Unusable(Exception):
    """This draw of the data would not give a fair check."""


def make_practice_keys(notebook: str) -> list[Key | QuestionKey]:
    keys: list[Key | QuestionKey] = []
    for position, item in enumerate(items_of(notebook)):
        if isinstance(item, Question):
            keys.append(QuestionKey(item.id, notebook, position, item.answer, item.explanations))
        elif isinstance(item, Exercise):
            keys.append(make_key(item, notebook, position, _PRACTICE_SEED, None))
    return keys


def make_grading_keys(notebook: str, secret: str) -> list[Key]:
    """The same secret always gives the same keys, and the practice answers fail every one."""
    practice = {key.id: key for key in practice_keys(notebook) if isinstance(key, Key)}
    return [
        make_key(item, notebook, position, secret, practice.get(item.id))
        for position, item in enumerate(items_of(notebook))
        if isinstance(item, Exercise)
    ]


def example_attempt(key: Key, variant: list[Any]) -> Attempt:
    """The attempt of a student whose results are exactly `variant`."""
    return Attempt([vars(Wanted(**item).example()) for item in variant] if key.draws else variant)


def methods_of(entry: Right | Mistake) -> list[Method]:
    return [entry.methods] if callable(entry.methods) else list(entry.methods)


def make_key(
    exercise: Exercise, notebook: str, position: int, secret: str, practice: Key | None
) -> Key:
    where = f"{scheme_module(notebook).replace('.', '/')}.py, exercise {exercise.id}"
    digest = hashlib.sha256(f"{secret}/{exercise.id}".encode()).digest()
    rng = np.random.default_rng(int.from_bytes(digest))
    for _ in range(MOST_DRAWS):
        try:
            key = _draw_key(exercise, notebook, position, rng)
            _require_fair(key, practice)
            return key
        except _Unusable as error:
            reason = error
        except Exception as error:
            raise WorkbookError(f"{where}: {type(error).__name__}: {error}") from error
    raise WorkbookError(f"{where}: no usable data in {MOST_DRAWS} draws. In the last, {reason}.")


def _draw_key(exercise: Exercise, notebook: str, position: int, rng: np.random.Generator) -> Key:
    drawn = list(exercise.calls(rng))
    if len(drawn) < 2 or not all(isinstance(arguments, tuple) for arguments in drawn):
        raise ValueError("`calls` must yield two or more tuples of arguments, such as (x,)")
    calls = [encode(arguments) for arguments in drawn]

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
        draws=isinstance(first, dict) and "curves" in first,
        outcomes=outcomes,
        tolerance=exercise.tolerance,
        hints=list(exercise.hints),
        otherwise=exercise.otherwise,
        plausible=list(exercise.plausible) if exercise.plausible else None,
    )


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
        if practice.draws == key.draws
    ):
        raise _Unusable("the practice results were right again")


def _confusable(key: Key, one: Outcome, other: Outcome) -> bool:
    """Whether the judge, which tries `one` first, could take `other` for it."""
    if key.draws:
        only_one = replace(key, outcomes=[one], tolerance=max(LEAST_GAP, 10 * key.tolerance))
        verdicts = (judge(only_one, example_attempt(key, variant)) for variant in other.variants)
        return any(verdict.message == one.message for verdict in verdicts)
    return any(_close(a, b, 10 * key.tolerance) for a in one.variants for b in other.variants)


def _close(variant: list[Any], other: list[Any], tolerance: float) -> bool:
    try:
        return all(
            agree(*pair, tolerance, LEAST_GAP)
            for results in zip(variant, other, strict=True)
            for pair in pair_up(*results)
        )
    except WrongForm:
        return False
