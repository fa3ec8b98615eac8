"""Unsound procedures, made from the listed ones, that a student could tune until they pass."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from autograder.kinds.adversary.tunings import Tuned, tunings_for
from autograder.kinds.item import Built, Faults
from autograder.kinds.listed_methods import StudyRunner, listed_methods
from autograder.kinds.parts import Method, methods_of
from autograder.kinds.procedure import Procedure, runner_for
from course_lib.checks.attempts import Attempt
from course_lib.checks.kinds.procedure import ProcedureKey
from course_lib.checks.verdicts import Cause

_MORE_KINDS = "Add a kind of study in which it fails, and draw each study's units afresh."
_TIGHTER = "Tighten the promise, or use more studies."


def passing_procedures(item: Procedure, built: Built) -> Faults:
    """Name each family of unsound answers of which the card accepts a member."""
    key: ProcedureKey = built.key(item)
    runner, first_right = runner_for(key), methods_of(item.right[0])[0]
    tunings = tunings_for(key, runner)
    listed = list(listed_methods(item.right, item.mistakes))
    rights = [one.method for one in listed if one.is_sound]

    def passing(family: Iterator[Tuned]) -> list[str]:
        with np.errstate(all="ignore"):
            passed = (
                tuned.label
                for tuned in family
                if not any(map(key.falls_short, key.findings(tuned.table)))
            )
            return [label for label in [next(passed, "")] if label]

    for label in passing(tunings.constants(first_right)):
        yield f"{label} passes. {_MORE_KINDS}"
    for label in passing(tunings.wrong_levels(first_right)):
        yield f"right answer 1 passes {label}. {_TIGHTER}"
    for mistake in (one for one in listed if not one.is_sound):
        for label in passing(tunings.repairs(mistake.method, rights)):
            yield f"{mistake.label} passes {label}. {_MORE_KINDS}"
    for position in _ignorable_arguments(key, runner, first_right):
        yield (
            f"right answer 1 passes though its argument {position + 1} is scrambled, so an answer "
            "can ignore that. Add a kind of study in which it matters."
        )


def _ignorable_arguments(key: ProcedureKey, runner: StudyRunner, right: Method) -> Iterator[int]:
    example = runner.arguments(0)
    for position in range(len(example) if len(example) > 1 else 0):

        def without(*arguments: Any, at: int = position) -> Any:
            given = list(arguments)
            given[at] = _scrambled(given[at], example[at])
            return right(*given)

        try:
            results = runner.first_results(without, None)
        except Exception:  # it cannot do without that argument
            continue
        has_changed = not _are_alike(key, results, runner.results(right))
        if has_changed and key.judge(Attempt(results)).cause is Cause.RIGHT:
            yield position


def _scrambled(argument: Any, fixed: Any) -> Any:
    """Part an array's rows from the other arguments'. Anything else takes a fixed value."""
    if not np.ndim(argument):
        return fixed
    order = np.random.default_rng(0).permutation(len(argument))
    if hasattr(argument, "iloc"):
        return argument.iloc[order].set_axis(argument.index)
    return np.asarray(argument)[order]


def _are_alike(key: ProcedureKey, results: list[Any], others: list[Any]) -> bool:
    """Where the order of rows does not matter, as in two samples, scrambling shows nothing."""
    return np.allclose(key.table_of(results), key.table_of(others), atol=0, equal_nan=True)
