"""The methods that a procedure's scheme lists, and their results on its studies."""

import warnings
from collections.abc import Iterator, Sequence
from copy import deepcopy
from dataclasses import dataclass
from itertools import islice
from typing import Any

from autograder.kinds.parts import Method, Mistake, Right, methods_of
from course_lib.checks.arguments import decode
from course_lib.checks.studies.pacing import repeatable
from course_lib.checks.studies.simulation import StudyPlan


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


class StudyRunner:
    """Runs an author's methods on a plan's studies, which it decodes only once."""

    def __init__(self, plan: StudyPlan) -> None:
        self._plan, self._calls = plan, plan.arguments()
        self._decoded: dict[int, Any] = {}
        self._results: dict[int, tuple[Method, list[Any]]] = {}  # by the method's id

    def arguments(self, number: int) -> tuple[Any, ...]:
        """Copy one study's arguments."""
        if number not in self._decoded:
            self._decoded[number] = decode(self._calls[number])
        return deepcopy(self._decoded[number])

    def first_results(self, method: Method, count: int | None) -> list[Any]:
        studies = map(self.arguments, range(len(self._calls)))
        with warnings.catch_warnings(action="ignore"), repeatable(method):
            return list(islice(self._plan.results(method, studies), count))

    def results(self, method: Method) -> list[Any]:
        """All that an attempt would hold. A method is run only once."""
        if id(method) not in self._results:
            self._results[id(method)] = method, self.first_results(method, None)
        return self._results[id(method)][1]
