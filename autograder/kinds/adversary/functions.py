"""Finding wrong functions that an exercise's calls accept.

A mutant of the solution is a hole in the check if it passes one of the keys, and yet the judge
refuses it on some other valid call. A call is valid if the exercise's `never` allows it, and the
solution and the scheme's right methods agree on it without a warning.
"""

import sys
import warnings
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cache, cached_property
from itertools import count
from typing import Any

import numpy as np
import pandas as pd

from autograder.kinds.adversary.altered_calls import (
    Arguments,
    Call,
    altered_calls,
    calls_on_boundary,
    edge_calls,
    special_calls,
)
from autograder.kinds.adversary.mutants import Mutant, guarded_mutants, mutants_of
from autograder.kinds.adversary.solution import Solution
from autograder.kinds.function import Exercise, stored_result
from autograder.kinds.item import Faults
from autograder.kinds.parts import Method, methods_of
from course_lib.checks.arguments import decode, encode
from course_lib.checks.attempts import Attempt
from course_lib.checks.keys import Outcome
from course_lib.checks.kinds.function import FunctionKey
from course_lib.checks.verdicts import Cause

# A mutant that fails the first practice call is plainly wrong, and is tried on no other key.
# One that assumes something of the data must fail this many first calls.
CALLS_TO_RULE_OUT = 2
# What each half of a search may spend, in calls of Python functions: about half a second. Unlike
# seconds, these do not depend on how busy the computer is.
EFFORT = 600_000
MIN_RUNS = 8


def holes_in(exercise: Exercise, solution: Solution, keys: Mapping[str, FunctionKey]) -> Faults:
    """Describe each call that is missing. `keys` are named, and the practice key comes first."""
    search = _Attack(exercise, solution, keys)
    if false := list(search.false_declarations()):
        yield from false
        return
    passing = search.passing_mutants()
    for call, (mutant, *others) in search.missing_calls(list(passing)).items():
        arguments = ", ".join(f"{name}={_in_brief(it)}" for name, it in call.arguments.items())
        also = f" So {'do' if others[1:] else 'does'} {len(others)} more." if others else ""
        yield (
            f"a wrong function passes {passing[mutant]}: the solution with {mutant}.{also} "
            f"It fails on {call.origin}: `{solution.name}({arguments})`. Make every draw of "
            "`calls` hold such a call, or list it in `edge_cases`. If none can occur, say so in "
            "`never`."
        )


class _Trial:
    """One call, on which the solution has been traced and a mutant can be judged."""

    def __init__(self, search: "_Attack", arguments: Arguments) -> None:
        self._search, self.arguments = search, arguments
        self._encoded = encode(tuple(arguments.values()))
        function, self.trace = search.solution.traced()
        self._solved = search.run(function, self._encoded)

    def exposes(self, mutant: Mutant) -> bool:
        if self._solved.failure or not mutant.may_differ(self.trace):
            return False
        tried = self._search.run(self._search.function_of(mutant), self._encoded)
        if tried.results == self._solved.results or self._key is None:
            return False
        return self._key.judge(tried).cause is not Cause.RIGHT

    @cached_property
    def _key(self) -> FunctionKey | None:
        """A key of this call alone, if the call is valid."""
        methods = [method for right in self._search.exercise.right for method in methods_of(right)]
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")
                warnings.simplefilter("error", RuntimeWarning)
                results = [stored_result(method(*decode(self._encoded))) for method in methods]
        except Exception:  # the scheme's own code, on arguments that it may not be meant for
            return None
        key = _key_of_one_call(self._search.practice, self._encoded, [[it] for it in results])
        return key if key.judge(self._solved).cause is Cause.RIGHT else None


class _Attack:
    def __init__(
        self, exercise: Exercise, solution: Solution, keys: Mapping[str, FunctionKey]
    ) -> None:
        self.exercise, self.solution, self._keys = exercise, solution, keys
        self.practice = next(iter(keys.values()))
        self.function_of = cache(lambda mutant: solution.with_replaced(mutant.old, mutant.new))
        self._runs = 0

    def run(self, function: Method, encoded: Any) -> Attempt:
        self._runs += 1
        return self.practice.run(function, [encoded])

    def false_declarations(self) -> Faults:
        keys = self._keys.values() if self.exercise.never else ()
        calls = [arguments for key in keys for arguments in self._calls_of(key)]
        for never in self.exercise.never:
            if unknown := never.unknown_names(calls):
                yield f"`never` names `{unknown[0]}`, which is no argument or column."
            elif any(map(never.shown_by, calls)):
                yield f"`never` lists {never}, but `calls` gives such a call."

    def passing_mutants(self) -> dict[Mutant, str]:
        """Each mutant that passes a key, and that key's name."""
        traces = [trial.trace for trial in self._practice_trials]
        mutants = mutants_of(self.solution, traces)
        # Only its author knows which unusual calls a prompt allows, so none is demanded unasked.
        mutants += guarded_mutants(self.solution, traces) if self.exercise.edge_cases else []
        last_run, passing = self._runs + self._allowed_runs, {}
        for mutant in sorted(mutants, key=lambda mutant: not mutant.is_assumption):
            # A slow solution soon uses up its runs. Then only the mutants that need none are tried.
            is_idle = not any(mutant.may_differ(trial.trace) for trial in self._practice_trials)
            if (is_idle or self._runs < last_run) and (name := self._key_passed_by(mutant)):
                passing[mutant] = name
        return passing

    def missing_calls(self, mutants: list[Mutant]) -> dict[Call, list[Mutant]]:
        """The valid calls that expose some of these mutants, each with those that it exposes."""
        last_run, exposed = self._runs + self._allowed_runs, defaultdict(list)
        for call in self._other_calls(list(mutants)):
            if not mutants or self._runs >= last_run:
                break
            if not any(never.shown_by(call.arguments) for never in self.exercise.never):
                for mutant in list(filter(_Trial(self, call.arguments).exposes, mutants)):
                    exposed[call].append(mutant)
                    mutants.remove(mutant)
        return exposed

    def _key_passed_by(self, mutant: Mutant) -> str | None:
        function, places, failed = self.function_of(mutant), self._places(self.practice), []
        for place, trial in zip(places, self._practice_trials, strict=True):
            if mutant.may_differ(trial.trace) and not self._passes(function, self.practice, place):
                failed.append(place)
            if failed == places[: CALLS_TO_RULE_OUT if mutant.is_assumption else 1]:
                return None
        practice, *others = self._keys
        if self._fails_an_edge_case(function):
            return None
        if not failed:
            return practice
        for name in others:
            key = self._keys[name]
            likeliest_first = sorted(self._places(key), key=lambda place: place not in failed)
            if all(self._passes(function, key, place) for place in likeliest_first):
                return name
        return None

    def _fails_an_edge_case(self, function: Method) -> bool:
        """Those are put to an answer at grading too, whatever the secret."""
        for case in self.practice.edge_cases:
            if not self.practice.passes_edge_case(case, self.run(function, case.call)):
                return True
        return False

    def _passes(self, function: Method, key: FunctionKey, place: int) -> bool:
        right = [one for one in key.outcomes if one.mistake is None]
        results = [[variant[place]] for one in right for variant in one.variants]
        alone = _key_of_one_call(key, key.calls[place], results)
        return alone.judge(self.run(function, key.calls[place])).cause is Cause.RIGHT

    def _other_calls(self, mutants: Sequence[Mutant]) -> Iterator[Call]:
        own = self._practice_trials
        for mutant in mutants:
            for trial in own:
                yield from calls_on_boundary(trial.arguments, mutant.compared(trial.trace))
        if self.exercise.edge_cases:
            yield from (call for trial in own[:3] for call in edge_calls(trial.arguments))
            yield from special_calls([trial.arguments for trial in own], self.solution)
        yield from altered_calls([trial.arguments for trial in own], self.solution)
        for key in list(self._keys.values())[:2]:
            yield from (Call("a call of another draw", call) for call in self._calls_of(key))

    @cached_property
    def _practice_trials(self) -> list[_Trial]:
        return [_Trial(self, arguments) for arguments in self._calls_of(self.practice)]

    @cached_property
    def _allowed_runs(self) -> int:
        function_calls, profiler = count(1), sys.getprofile()
        sys.setprofile(lambda _, event, __: event == "call" and next(function_calls))
        try:
            _Trial(self, self._practice_trials[0].arguments)
        finally:
            sys.setprofile(profiler)
        return max(MIN_RUNS, EFFORT // next(function_calls))

    def _calls_of(self, key: FunctionKey) -> list[Arguments]:
        calls = (decode(key.calls[place]) for place in self._places(key))
        return [dict(zip(self.solution.parameters, call, strict=False)) for call in calls]

    def _places(self, key: FunctionKey) -> list[int]:
        """The order in which to try a key's calls. A report's own data is large, and comes last."""
        places = list(range(len(key.calls)))
        return places[1:] + places[:1] if self.exercise.first_call_is_large else places


def _key_of_one_call(key: FunctionKey, call: Any, right: list[list[Any]]) -> FunctionKey:
    """A key that accepts any of these variants, with none of a referee's words."""
    return (type(key) if key.DRAWS else FunctionKey)(
        id=key.id,
        notebook=key.notebook,
        position=key.position,
        calls=[call],
        outcomes=[Outcome(None, 1.0, "", right)],
        tolerance=key.tolerance,
        parts=key.parts,
    )


def _in_brief(value: Any) -> str:
    if isinstance(value, pd.DataFrame):
        return f"<a table of {len(value)} rows>"
    if isinstance(value, np.ndarray | pd.Series):
        text = np.array2string(np.asarray(value), precision=3, threshold=6, separator=", ")
        return " ".join(text.split())
    text = f"{value:g}" if isinstance(value, float) else repr(value)
    return text if len(text) <= 60 else f"{text[:57]}..."
