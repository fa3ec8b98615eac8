"""A function whose test calls are those that the author's tests make. The solution is its key."""

import ast
import inspect
import json
import random
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import wraps
from textwrap import dedent
from typing import Any

import numpy as np

from autograder.kinds.assertions import Assertions
from autograder.kinds.function import stored_result
from autograder.kinds.item import Built, Faults, KeyRequest, outcome_faults
from autograder.kinds.parts import Mistake, methods_of
from course_lib.checks.arguments import decode, encode, require_faithful
from course_lib.checks.keys import Key, Outcome
from course_lib.checks.kinds.assertions import borrowed, public_part
from course_lib.checks.kinds.recorded_calls import RecordedCallsKey
from course_lib.checks.reruns.quiet import quietly
from course_lib.errors import WorkbookError
from course_lib.notebook.cell_usage import usage_of

MAX_CALLS = 100
MAX_CALL_BYTES = 1_000_000  # of all the arguments, as JSON


@dataclass
class CallRecorder:
    """Notes the distinct calls of a function, but not those that it makes of itself."""

    calls: list[Any] = field(default_factory=list)  # encoded
    fault: str = ""  # why they cannot stand in a key
    _is_inside: bool = False

    def around(self, function: Callable[..., Any]) -> Callable[..., Any]:
        @wraps(function)
        def recorded(*given: Any, **named: Any) -> Any:
            if self._is_inside:
                return function(*given, **named)
            self._note(function, given, named)
            self._is_inside = True
            try:
                return function(*given, **named)
            except Exception:
                self.fault = "a call raises an error"
                raise
            finally:
                self._is_inside = False

        return recorded

    def _note(self, function: Any, given: tuple[Any, ...], named: dict[str, Any]) -> None:
        if self.fault:
            return
        try:
            bound = inspect.signature(function).bind(*given, **named)
            if bound.kwargs:  # one that was skipped takes its default, so that all have a place
                bound.apply_defaults()
            if bound.kwargs:
                raise TypeError("an argument can be given only by name")
            require_faithful(bound.args)
            call = json.loads(json.dumps(encode(bound.args), allow_nan=True))
        except (TypeError, ValueError, RecursionError) as error:
            self.fault = str(error)
            return
        self.calls += [] if call in self.calls else [call]
        if len(self.calls) > MAX_CALLS or len(json.dumps(self.calls)) > MAX_CALL_BYTES:
            self.fault = "its calls are too many, or too large"


@dataclass(frozen=True, kw_only=True)
class RecordedCalls(Assertions):
    """A function that must agree with the solution on each call that its tests make."""

    tolerance: float = 1e-6
    mistakes: Iterable[Mistake] = ()

    def named_mistakes(self) -> list[Mistake]:
        return list(self.mistakes)

    def key(self, request: KeyRequest) -> Key:
        if request.practice:  # it has the hidden calls too
            return request.practice
        tests = dedent(self.tests)
        with quietly():
            names = self._names_for(tests, request)
            solution = names[self.name]
            public, calls = recorded_calls(self.name, [public_part(tests), tests], names)
            if not public:
                raise WorkbookError(f"no public test calls `{self.name}`. Use `Assertions` for it.")

            def results(method: Callable[..., Any]) -> list[Any]:
                return [stored_result(method(*decode(call))) for call in calls]

            outcomes = [Outcome(None, 1.0, "It is right on every test call.", [results(solution)])]
            outcomes += [
                Outcome(it.name, it.share, it.message, list(map(results, methods_of(it))))
                for it in self.mistakes
            ]
        return RecordedCallsKey(
            **self._key_fields(request),
            calls=calls,
            outcomes=outcomes,
            tolerance=self.tolerance,
            hidden_count=len(calls) - len(public),
        )

    def self_test(self, built: Built) -> Faults:
        yield from outcome_faults(built.key(self))

    def _names_for(self, tests: str, request: KeyRequest) -> dict[str, Any]:
        """Run as much of the notebook, down to this answer, as the function and its tests need."""
        usage, workspace = usage_of(tests), request.master.workspace(self.id)
        wanted = sorted({self.name} | usage.reads | usage.used_later)
        values = workspace.reruns.on(None).run(workspace.flow, wanted).values
        if not callable(values.get(self.name)):
            raise WorkbookError(f"the solution does not define a function `{self.name}`.")
        return values


def recorded_calls(name: str, tests: Iterable[str], names: dict[str, Any]) -> list[list[Any]]:
    """Run each piece of code. Returns, for each, the distinct calls of the function so far."""
    recorder, solution, found = CallRecorder(), names[name], []
    for code in tests:
        random.seed(0)
        np.random.seed(0)
        with borrowed(names, code):
            names[name] = recorder.around(solution)
            for statement in ast.parse(code).body:
                # The tests' own opinion is not asked. The build shows that the solution passes.
                with suppress(Exception):
                    exec(compile(ast.Module([statement], []), "<tests>", "exec"), names)
        found.append(list(recorder.calls))
    if recorder.fault:
        raise WorkbookError(f"{recorder.fault}. Use `Assertions` for it.")
    return found
