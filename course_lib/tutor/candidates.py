"""A candidate repair: the student's program with some mutations made, and how far it gets."""

import ast
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from types import CodeType
from typing import Any

import pandas as pd

from course_lib.checks.verdicts import Cause, Verdict
from course_lib.tutor.expected import Expected, ExpectedStep, StepGiver
from course_lib.tutor.flat import Flat, NotedValues, close, flat, is_fit
from course_lib.tutor.mutation.mutations import Mutation
from course_lib.tutor.program import ParsedProgram, Replacements
from course_lib.tutor.running.execution import Execution, Executor, counting_calls, magnitude
from course_lib.tutor.running.instrumenting import Instrumenter, has_value
from course_lib.tutor.trace import Trace

RUN_COST, NODE_COST, TICK_COST = 1_500, 15, 30  # the work that no count of calls sees
Holders = dict[ExpectedStep, list[Any]]  # for each step, the nodes that have its value


@dataclass
class Assessment:
    """How a mutant did. Most are run on one call alone, which leaves the later fields empty."""

    run: Execution
    right_calls: frozenset[int] = frozenset()
    verdict: Verdict | None = None  # if every result is one that the key knows
    steps: Holders = field(default_factory=dict)

    @property
    def is_right(self) -> bool:
        return self.verdict is not None and self.verdict.cause is Cause.RIGHT

    @property
    def mistake(self) -> str | None:
        return self.verdict.mistake if self.verdict else None


class Candidate:
    """Runs a program on every call, noting all its values. The student's own has no `mutations`."""

    def __init__(
        self,
        program: ParsedProgram,
        expected: Expected,
        executor: Executor,
        mutations: tuple[Mutation, ...] = (),
    ) -> None:
        self.program, self.expected, self.mutations = program, expected, mutations
        self.executor = executor
        code = Instrumenter(program, set(program.nodes), {}).compile({})
        self._cost = RUN_COST + NODE_COST * len(program.nodes)
        bare = Instrumenter(program, set(), {}).compile({})
        with counting_calls() as events:  # counting is slow, so one run stands for all
            self._run(bare, expected.order[0])
        self._cost += next(events)
        runs = [self._run(code, call) for call in range(len(expected.arguments))]
        self.assessment = self._assessed(runs, expected.steps, 0)
        wrong = [call for call in expected.order if call not in self.assessment.right_calls]
        call = min(wrong or expected.order, key=lambda call: not runs[call].error)
        self.assessment.run = runs[call]
        self.trace = Trace(program, runs, expected.arguments, call, expected.advice)
        self.missing = [step for step in expected.steps if step not in self.assessment.steps]

    def extended(self, mutations: tuple[Mutation, ...]) -> "Candidate":
        program = self.program.mutated(merged(mutations))
        return Candidate(program, self.expected, self.executor, (*self.mutations, *mutations))

    def attempt(self, replacements: Replacements) -> Assessment | None:
        """Runs a mutant on the smallest call that is wrong, and on the rest if that went well."""
        try:
            code = self._instrumenter.compile(replacements)
        except (SyntaxError, TypeError, ValueError):
            return None
        call = self.trace.call
        first = self._run(code, call, is_mutant=True)
        if first.error:
            return Assessment(first)
        gained = [step for step, nodes in self._holders(self.missing, first, call).items() if nodes]
        outcome = self.expected.outcome_on(call, first.result)
        if not gained and not (outcome and (not outcome.mistake or not self.assessment.mistake)):
            return Assessment(first)
        calls = range(len(self.trace.runs))
        runs = [first if n == call else self._run(code, n, is_mutant=True) for n in calls]
        return self._assessed(runs, [*gained, *self.assessment.steps], call)

    @cached_property
    def _instrumenter(self) -> Instrumenter:
        """Watches the expressions that hold a step, or that may come to hold one."""
        trace = self.trace

        def may_hold(node: Any) -> bool:
            value = trace.values.get(node, [0.0])[-1]
            if isinstance(node, ast.Name) and len(trace.values.get(node, ())) > 1:
                return False  # noting it at each turn of a loop would only slow the run
            return flat(value) is not None or is_fit(value) or isinstance(value, pd.DataFrame)

        watched = {n for n in trace.live if self.missing and has_value(n) and may_hold(n)}
        least = self.expected.largest_count
        sizes = {n: max([least, *map(magnitude, trace.every_value(n))]) for n in trace.live}
        return Instrumenter(self.program, watched.union(*self.assessment.steps.values()), sizes)

    def _run(self, code: CodeType, call: int, *, is_mutant: bool = False) -> Execution:
        most = None
        if is_mutant:  # what follows an exception has not been measured
            usual = self.trace.runs[call]
            most = 5 * usual.ticks + (50_000 if usual.error else 1_000)
        giver = StepGiver(self.expected.steps, call)
        run = self.executor.run(self.program, code, self.expected.arguments[call], giver, most)
        self.executor.work += self._cost // (2 if run.error else 1) + TICK_COST * run.ticks
        return run

    def _assessed(self, runs: list[Execution], sought: list[ExpectedStep], call: int) -> Assessment:
        expected = self.expected
        outcomes = [
            None if run.error else expected.outcome_on(n, run.result) for n, run in enumerate(runs)
        ]
        right = frozenset(n for n, found in enumerate(outcomes) if found and not found.mistake)
        verdict = expected.verdict([run.result for run in runs]) if all(outcomes) else None
        held = [self._holders(sought, run, n) for n, run in enumerate(runs)]
        steps = {
            step: nodes
            for step, some in held[0].items()
            if (nodes := [node for node in some if all(node in other[step] for other in held)])
        }
        return Assessment(runs[call], right, verdict, steps)

    def _holders(self, steps: list[ExpectedStep], run: Execution, call: int) -> Holders:
        tolerance, arguments = self.expected.tolerance, self.expected.arguments[call]
        values = run.values.items() if steps else ()
        noted = {node: NotedValues(each) for node, each in values if has_value(node)}
        return {
            step: [
                node
                for node, each in noted.items()
                # A table on its side is as good, unless that may be why the run failed.
                if step.is_among(each, call, tolerance, turned=not run.error)
                or _are_rows_of(step.forms[call][0], each.values, arguments)
            ]
            for step in steps
        }


def merged(mutations: tuple[Mutation, ...]) -> dict[Any, Any]:
    return {node: new for mutation in mutations for node, new in mutation.replacements.items()}


def _are_rows_of(column: Flat, values: list[Any], arguments: tuple[Any, ...]) -> bool:
    """Whether a table is some of an argument's rows, unaltered, and just those with this column."""
    table = values[-1]
    if len(values) > 1 or not isinstance(table, pd.DataFrame) or len(table) != column.size:
        return False
    wholes = [a for a in arguments if isinstance(a, pd.DataFrame) and len(a) > len(table)]
    numeric = (part for _, part in table.items() if part.dtype.kind in "if")
    if not wholes or not any(close(flat(part), column) for part in numeric):
        return False
    with suppress(KeyError, TypeError, ValueError):  # its labels are not the argument's
        return any(whole.loc[table.index, table.columns].equals(table) for whole in wholes)
    return False
