"""In the student's process: calling an answer, and asking the tutor about it."""

import builtins
from collections.abc import Iterator
from contextlib import contextmanager
from types import ModuleType
from typing import Any

from course_lib.checks.arguments import decode
from course_lib.checks.attempts import Attempt, attempt, explain
from course_lib.checks.judge import judge
from course_lib.checks.keys import Key, practice_key


class Answers:
    """`defined` has what each name was last imported or defined as, whatever it holds now."""

    def __init__(self, namespace: dict[str, Any], defined: dict[str, Any]) -> None:
        self._namespace, self._defined = namespace, defined
        self._last: tuple[Any, Attempt, dict[str, Any]] | None = None

    def call(self, function: str, calls: list[Any], is_plot: bool) -> dict[str, Any]:
        self._last = None
        if function not in self._namespace:
            return {"missing": True}
        tried = self._attempt(function, calls, is_plot, {})
        # After `stats, p = stats.kruskal(...)`, a function that was right when written fails.
        if tried.started and tried.failure and (lost := self._overwritten()):
            as_it_is, again = self._last, self._attempt(function, calls, is_plot, lost)
            if not again.failure:
                blamed = max(lost, key=lambda name: name in tried.failure or name == function)
                return {"attempt": vars(again), "restored": blamed}
            self._last = as_it_is
        return {"attempt": vars(tried)}

    def diagnose(self, name: str) -> dict[str, Any]:
        """What the tutor says of the last call, which was on the practice key `name`."""
        from course_lib.tutor import diagnose_answer  # right answers never need it

        key = practice_key(name)
        if self._last is None or not isinstance(key, Key):
            return {}
        answer, tried, restored = self._last
        verdict = judge(key, tried)
        if verdict.status != "not yet":
            return {}
        with self._holding(restored):
            found = diagnose_answer(key, answer, tried, verdict)
        words = {"message": found.message, "fault": found.fault, "lines": list(found.lines)}
        return {} if found == verdict else words

    def draw(self, function: str, call: Any) -> None:
        import matplotlib.pyplot as plt  # slow to import

        self._namespace[function](*decode(call))
        plt.show()

    def _attempt(
        self, function: str, calls: list[Any], is_plot: bool, restored: dict[str, Any]
    ) -> Attempt:
        with self._holding(restored):
            answer = self._namespace[function]
            try:
                tried = attempt(answer, calls, is_plot=is_plot)
            except BaseException as error:
                tried = Attempt(failure=explain(error, answer))
        self._last = answer, tried, restored
        return tried

    def _overwritten(self) -> dict[str, Any]:
        """The modules and functions, Python's own among them, whose names now hold mere data."""
        return {
            name: original
            for name, original in (vars(builtins) | self._defined).items()
            if _is_code(original) and not _is_code(self._namespace.get(name, original))
        }

    @contextmanager
    def _holding(self, names: dict[str, Any]) -> Iterator[None]:
        before = {name: self._namespace[name] for name in names}
        self._namespace.update(names)
        try:
            yield
        finally:
            self._namespace.update(before)


def _is_code(value: Any) -> bool:
    return callable(value) or isinstance(value, ModuleType)
