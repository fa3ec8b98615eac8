"""How often a course secret would misjudge a method that a procedure's scheme lists."""

import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from autograder.kinds.parts import Method, Mistake, Right, methods_of
from course_lib.checks.arguments import decode
from course_lib.checks.kinds.procedure import ProcedureKey
from course_lib.checks.results import plain
from course_lib.checks.studies.pacing import repeatable
from course_lib.checks.studies.promises import Array
from course_lib.checks.studies.simulation import StudyPlan

MAX_RISK = 1e-3
_BATCH = 1_000


@dataclass(frozen=True)
class Listed:
    label: str
    method: Method
    is_sound: bool


def listed_methods(rights: Sequence[Right], mistakes: Sequence[Mistake]) -> Iterator[Listed]:
    entries = [(f"right answer {n}", right, True) for n, right in enumerate(rights, 1)]
    entries += [(f'"{mistake.name}"', mistake, False) for mistake in mistakes]  # type: ignore[misc]
    for label, entry, is_sound in entries:
        methods = methods_of(entry)
        for number, method in enumerate(methods, 1):
            yield Listed(
                f"{label}, method {number}" if len(methods) > 1 else label, method, is_sound
            )


def results_of(method: Method, plan: StudyPlan, count: int | None = None) -> list[Any]:
    """What a listed method returns in the first studies, or in all."""
    with warnings.catch_warnings(action="ignore"), repeatable(method):
        return [plain(method(*decode(call))) for call in plan.arguments()[:count]]


def scores_of(method: Method, key: ProcedureKey) -> Array:
    table = key.table_of(results_of(method, key.plan))
    return table[~np.isnan(table).any(axis=1)]


def risk(key: ProcedureKey, scores: Array, is_sound: bool, secrets: int) -> float:
    """The share of simulated secrets that misjudge. Each draws its studies from `scores`."""
    promise, count = key.promise, key.plan.count
    rng, wrong = np.random.default_rng(0), []
    for _ in range(max(1, secrets // _BATCH)):
        tables = scores.take(rng.integers(len(scores), size=(_BATCH, count)), axis=0)
        with np.errstate(all="ignore"):
            passed = np.all([measure.margin >= 0 for measure in promise.measures(tables)], axis=0)
        wrong.append(np.mean(passed != is_sound))
    return float(np.mean(wrong))
