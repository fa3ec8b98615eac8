"""How often a course secret would misjudge a method that a procedure's scheme lists."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from autograder.material.judgment_keys import results_of
from autograder.scheme import Method, Procedure, methods_of
from course_lib.checks.behavior import Array, promise_of
from course_lib.checks.keys import Key
from course_lib.checks.procedures import table_of

MAX_RISK = 1e-3
_BATCH = 1_000


@dataclass(frozen=True)
class Listed:
    label: str
    method: Method
    is_sound: bool


def listed_methods(procedure: Procedure) -> Iterator[Listed]:
    entries = [(f"right answer {n}", right, True) for n, right in enumerate(procedure.right, 1)]
    entries += [(f'"{mistake.name}"', mistake, False) for mistake in procedure.mistakes]  # type: ignore[misc]
    for label, entry, is_sound in entries:
        methods = methods_of(entry)
        for number, method in enumerate(methods, 1):
            yield Listed(
                f"{label}, method {number}" if len(methods) > 1 else label, method, is_sound
            )


def scores_of(method: Method, key: Key) -> Array:
    table = table_of(key, results_of(method, key.calls[0]["studies"]))
    return table[~np.isnan(table).any(axis=1)]


def risk(key: Key, scores: Array, is_sound: bool, secrets: int) -> float:
    """The share of simulated secrets that misjudge. Each draws its studies from `scores`."""
    promise, count = promise_of(key.rules), key.calls[0]["studies"]["count"]
    rng, wrong = np.random.default_rng(0), []
    for _ in range(max(1, secrets // _BATCH)):
        tables = scores.take(rng.integers(len(scores), size=(_BATCH, count)), axis=0)
        with np.errstate(all="ignore"):
            passed = np.all([measure.margin >= 0 for measure in promise.measures(tables)], axis=0)
        wrong.append(np.mean(passed != is_sound))
    return float(np.mean(wrong))
