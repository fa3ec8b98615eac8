"""A function that the student writes, which returns a result or draws a plot."""

import ast
import inspect
import json
import warnings
from collections.abc import Callable, Iterable, Sequence
from copy import deepcopy
from dataclasses import dataclass, replace
from itertools import combinations
from typing import Any

import numpy as np

from autograder.kinds.code import CodeItem
from autograder.kinds.edge import Arguments, Edge
from autograder.kinds.inputs import Never
from autograder.kinds.item import PRACTICE_SECRET, Built, Faults, KeyRequest, outcome_faults
from autograder.kinds.parts import Method, Mistake, Right, methods_of
from course_lib.checks.arguments import decode, encode, require_faithful
from course_lib.checks.edge_cases import EdgeCase
from course_lib.checks.keys import Key, Outcome
from course_lib.checks.kinds.function import FunctionKey, StepValues
from course_lib.checks.kinds.plot import PlotKey
from course_lib.checks.plots.drawings import Wanted
from course_lib.checks.results import in_words, parts_of, plain, shortened
from course_lib.errors import WorkbookError

MAX_DRAWS = 40
_FAIR_DRAWS = 10
_ENOUGH_ROWS = 20  # for one value to stand out among them


class _Unusable(Exception):
    """A draw of the data that would not give a fair check."""


@dataclass(frozen=True)
class Step:
    """A stage of the computation. `method` takes the exercise's arguments, and gives its value."""

    name: str  # as a tutor would say it, such as "the degrees of freedom"
    method: Method


@dataclass(frozen=True, kw_only=True)
class Exercise(CodeItem):
    """A function that the student writes. `calls` yields a tuple of arguments per test call."""

    calls: Callable[[np.random.Generator], Iterable[tuple[Any, ...]]]
    tolerance: float = 1e-6
    plausible: tuple[float, float] | None = None  # unknown results in this range go to the TA
    steps: Sequence[Step] = ()  # in order
    parts: Sequence[str] = ()  # words for each part of a returned tuple, to read a dict's labels by
    from_scratch: Sequence[str] = ()  # the libraries' names that would do the work
    never: Sequence[Never] = ()  # what its inputs never do, so that no call need show it
    edge_cases: Sequence[Edge] = ()  # unusual calls that the prompt allows

    def key(self, request: KeyRequest) -> FunctionKey:
        """Draw calls until they tell every outcome apart, and the practice results fail them."""
        rng, practice = np.random.default_rng(request.seed(self.id)), request.practice
        fair: list[FunctionKey] = []
        for _ in range(MAX_DRAWS):
            try:
                drawn = self._drawn_key(request, rng)
                _require_fair(drawn, practice)
            except _Unusable as error:
                reason = error
                continue
            fair.append(drawn)
            # Should no draw do, `Verdict.close` still gives a rounded answer the marks of its card.
            if not practice or drawn.accepts_rounding_like(practice) or len(fair) == _FAIR_DRAWS:
                break
        if not fair:
            raise WorkbookError(f"no usable data in {MAX_DRAWS} draws. In the last, {reason}.")
        key = fair[-1]
        if not request.is_practice:
            return key
        return replace(key, steps=self._step_values(key), edge_cases=self._edge_cases(key, request))

    def self_test(self, built: Built) -> Faults:
        yield from super().self_test(built)
        yield from self._solution_faults(built, [PRACTICE_SECRET, *built.secrets])
        practice, grading = built.key(self), built.key(self, built.secrets[0])
        yield from outcome_faults(practice)
        yield from outcome_faults(grading)
        if _is_replayable(grading, practice):
            yield "the practice results pass at grading too."

    def holes(self, built: Built) -> Faults:
        from autograder.kinds.adversary.functions import holes_in  # it imports this module
        from autograder.kinds.adversary.solution import Solution

        cell = built.solution_cell(self)
        is_def = any(isinstance(it, ast.FunctionDef) and it.name == self.name for it in cell.body)
        if is_def and not self.reused:
            solution = Solution(cell, self.name, inspect.unwrap(built.solution(self)).__globals__)
            keys = {"the practice calls": built.key(self)}
            keys |= {f"the calls under {it}": built.key(self, it) for it in built.secrets}
            yield from holes_in(self, solution, keys)

    @property
    def first_call_is_large(self) -> bool:
        return False

    def _drawn_calls(self, rng: np.random.Generator) -> list[tuple[Any, ...]]:
        return list(self.calls(rng))

    def _drawn_key(self, request: KeyRequest, rng: np.random.Generator) -> FunctionKey:
        drawn = self._drawn_calls(rng)
        if len(drawn) < 2 or not all(isinstance(arguments, tuple) for arguments in drawn):
            raise ValueError("`calls` must yield two or more tuples of arguments, such as (x,)")
        calls = [encode(arguments) for arguments in drawn]
        require_faithful(drawn)
        decoded = [decode(call) for call in calls]

        def results(entry: Right | Mistake) -> list[list[Any]]:
            with warnings.catch_warnings():
                if isinstance(entry, Mistake):
                    warnings.simplefilter("ignore")  # a wrong method may well warn
                return [
                    [stored_result(m(*deepcopy(call))) for call in decoded]
                    for m in methods_of(entry)
                ]

        outcomes = [Outcome(None, 1.0, right.message, results(right)) for right in self.right]
        outcomes += [Outcome(m.name, m.share, m.message, results(m)) for m in self.named_mistakes()]
        first = outcomes[0].variants[0][0]
        if self.parts and len(parts_of(first) or ()) != len(self.parts):
            raise ValueError(f"`parts` names {len(self.parts)}, but a result is {in_words(first)}")
        fields = self._key_fields(request) | {
            "calls": calls,
            "outcomes": outcomes,
            "tolerance": self.tolerance,
            "plausible": list(self.plausible) if self.plausible else None,
            "parts": list(self.parts),
            "from_scratch": [name.rpartition(".")[2] for name in self.from_scratch],
        }
        return self._new_key(request, **fields)

    def _new_key(self, request: KeyRequest, **fields: Any) -> FunctionKey:
        first = fields["outcomes"][0].variants[0][0]
        is_figure = isinstance(first, dict) and "curves" in first
        return (PlotKey if is_figure else FunctionKey)(**fields)

    def _edge_cases(self, key: FunctionKey, request: KeyRequest) -> tuple[EdgeCase, ...]:
        if not self.edge_cases:
            return ()
        own = [decode(call) for call in key.calls[self.first_call_is_large :]]
        usual = max(own, key=lambda call: min(_row_count(call), _ENOUGH_ROWS))
        names = _parameters(request.cell, self.name)
        bases = (usual if edge.base is None else own[edge.base] for edge in self.edge_cases)
        named = (dict(zip(names, base, strict=False)) for base in bases)
        return tuple(map(self._edge_case, self.edge_cases, named))

    def _edge_case(self, edge: Edge, base: Arguments) -> EdgeCase:
        call = encode(tuple(edge.change(base).values()))
        methods = [method for right in self.right for method in methods_of(right)]
        try:
            accepted = [stored_result(method(*decode(call))) for method in methods]
        except _Unusable as error:
            raise ValueError(f"in the edge case with {edge.words}, {error}") from error
        return EdgeCase(
            edge.words, edge.advice, call, accepted, edge.has_integers, edge.noise, edge.may_raise
        )

    def _step_values(self, key: FunctionKey) -> tuple[StepValues, ...]:
        return tuple(
            StepValues(step.name, [stored_result(step.method(*decode(call))) for call in key.calls])
            for step in self.steps
        )


def _row_count(call: tuple[Any, ...]) -> int:
    return max((len(value) for value in call if getattr(value, "ndim", 0)), default=0)


def _parameters(cell: str, name: str) -> list[str]:
    for node in ast.parse(cell).body:
        if isinstance(node, ast.FunctionDef) and node.name == name:
            return [it.arg for it in (*node.args.posonlyargs, *node.args.args)]
    raise ValueError(f"`edge_cases` needs the solution's `{name}` to be written with `def`")


def stored_result(result: Any) -> Any:
    """A method's result as a key holds it. The last digits, which vary, are left off."""
    if isinstance(result, Wanted):
        optional = ("names", "axes", "min_bins")
        shown = {k: v for k, v in vars(result).items() if v or k not in optional}
    text = json.dumps(shown if isinstance(result, Wanted) else plain(result))
    if '{"other":' in text:
        raise TypeError(
            f"a method returned {type(result).__name__}, which is not data or too large"
        )
    if "NaN" in text:
        raise _Unusable("a method returned NaN")
    return shortened(json.loads(text))


def _require_fair(key: FunctionKey, practice: Key | None) -> None:
    right = key.outcomes[0].variants[0]
    if all(result == right[0] for result in right):
        raise _Unusable("every call had the same right result")
    for one, other in combinations(key.outcomes, 2):
        if key.could_confuse(one, other):
            names = [f'"{o.mistake}"' if o.mistake else "a right answer" for o in (one, other)]
            raise _Unusable(f"{names[0]} and {names[1]} gave nearly the same results")
    if practice and _is_replayable(key, practice):
        raise _Unusable("the practice results were right again")


def _is_replayable(key: Key, practice: Key) -> bool:
    """Whether an answer that only repeats the practice results would pass `key`."""
    replays = map(practice.example_attempt, practice.outcomes[0].variants)
    # Most are ruled out by the right outcomes alone, which are far fewer.
    rights = replace(key, outcomes=[it for it in key.outcomes if it.mistake is None])
    return type(key) is type(practice) and any(
        all(judge.judge(it).status == "correct" for judge in (rights, key)) for it in replays
    )
