"""In the student's process: calling an answer, and asking the tutor about it."""

import builtins
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from types import ModuleType
from typing import Any

from course_lib.checks.arguments import decode
from course_lib.checks.attempts import Attempt, Failure
from course_lib.checks.key_files import practice_key
from course_lib.checks.keys import Key
from course_lib.checks.reruns.rerun import Reruns
from course_lib.checks.reruns.slicing import CodeCell, Role
from course_lib.checks.reruns.workspace import Workspace
from course_lib.checks.tutoring import diagnosis_of
from course_lib.checks.verdicts import Cause


class Answers:
    """`defined` has what each name was last imported or defined as, whatever it holds now."""

    def __init__(self, namespace: dict[str, Any], defined: dict[str, Any]) -> None:
        self._namespace, self._defined = namespace, defined
        self._last: tuple[Any, Attempt, dict[str, Any]] | None = None
        self._reruns = Reruns()

    def call(
        self,
        function: str,
        kind: str,
        inputs: Any,
        cells: Sequence[Any] = (),
        is_live: bool = False,
    ) -> dict[str, Any]:
        """Try an answer. Given `cells`, it is worked out from them, unless its values are live."""
        self._last = None
        if cells:
            code = [CodeCell(**cell | {"role": Role(cell["role"])}) for cell in cells]
            workspace = Workspace(code, self._namespace if is_live else {}, self._reruns)
            return self._rerun(workspace, function, Key.of_kind(kind), inputs)
        if function not in self._namespace:
            return {"missing": True}
        run = partial(self._attempt, function, Key.of_kind(kind), inputs)
        tried = run({})
        failure = tried.failure
        # After `stats, p = stats.kruskal(...)`, a function that was right when written fails.
        if failure and failure.cause is not Cause.BLANK and (lost := self._overwritten()):
            as_it_is, again = self._last, run(lost)
            if not again.failure:
                blamed = max(lost, key=lambda name: name in failure.message or name == function)
                return {"attempt": again.to_json(), "restored": blamed}
            self._last = as_it_is
        return {"attempt": tried.to_json()}

    def diagnose(self, name: str) -> dict[str, Any]:
        """Ask the tutor about the last call, which was on the practice key `name`."""
        if self._last is None:
            return {}
        key, (answer, tried, restored) = practice_key(name), self._last
        with self._holding(restored):
            found = diagnosis_of(key, answer, tried, key.judge(tried))
        return vars(found) if found else {}

    def draw(self, function: str, call: Any) -> None:
        import matplotlib.pyplot as plt  # slow to import

        self._namespace[function](*decode(call))
        plt.show()

    def _rerun(
        self, workspace: Workspace, function: str, kind: type[Key], inputs: Any
    ) -> dict[str, Any]:
        answer: Any = workspace
        try:
            if not kind.READS_CELLS:
                names = {function, *re.findall(r"\w+", str(inputs) if kind.READS_ANY_NAME else "")}
                values = self._reruns.on(None).run(workspace.flow, names).values
                # This process is asked for no live value again.
                self._namespace.update({name: values[name] for name in names & values.keys()})
                answer = values[function]
            tried = kind.run(answer, inputs)
        except BaseException as error:
            tried = Attempt(failure=Failure.of(error))
        self._last = answer, tried, {}
        return {"attempt": tried.to_json()}

    def _attempt(
        self, function: str, kind: type[Key], inputs: Any, restored: dict[str, Any]
    ) -> Attempt:
        with self._holding(restored):
            answer = self._namespace[function]
            try:
                tried = kind.run(answer, inputs)
            except BaseException as error:
                tried = Attempt(failure=Failure.of(error, answer))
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
