"""Tries edits on the practice calls, until a budget of counted work is spent."""

import ast
import math
from contextlib import suppress
from dataclasses import dataclass, field
from types import CodeType
from typing import Any

import numpy as np
import pandas as pd

from course_lib.checks.arguments import decode
from course_lib.checks.attempts import Attempt
from course_lib.checks.verdicts import Verdict
from course_lib.tutor.expected import Expected, Stage, smallest_first
from course_lib.tutor.flat import SCALARS, Seen, close, flat, is_fit
from course_lib.tutor.program import Program, Unreadable
from course_lib.tutor.running.isolation import Stopped
from course_lib.tutor.running.machine import Machine, Run, magnitude
from course_lib.tutor.running.rewriting import Changes, Rewriter, has_value
from course_lib.tutor.running.sketch import same_data

# Work is counted in function calls, so a slow computer tries the same edits as a fast one.
BUDGET = 2_000_000
COMPILING, PER_NODE, PER_TICK, PER_COMPARISON, PER_FIGURE = 500, 12, 4, 3, 2_000
MAX_TICKS = 100_000
LEAST = 1_800_000  # left for the search, however much the first runs of a slow function cost


@dataclass
class Reached:
    """How far a copy gets, on all the calls."""

    ran: bool = False
    right_calls: frozenset[int] = frozenset()
    verdict: Verdict | None = None
    distance: float = math.inf  # from the right results, where they have the same size
    stages: dict[Stage, list[Any]] = field(default_factory=dict)  # and the nodes that hold each
    is_akin: bool = False  # one call's result is a step from the right one, such as its square

    @property
    def is_right(self) -> bool:
        return self.verdict is not None and self.verdict.status == "correct"

    @property
    def mistake(self) -> str | None:
        return self.verdict.mistake if self.verdict else None


class Trials:
    """`runs` are of the code as it stands, with every value noted; `start` is how far it gets."""

    def __init__(self, program: Program, expected: Expected, tried: Attempt) -> None:
        self.program, self.expected, self.left = program, expected, BUDGET
        self.arguments = [decode(call) for call in expected.key.calls]
        self._order = smallest_first(expected.key)
        self._machine = machine = Machine(program, is_plot=expected.key.DRAWS)
        code = Rewriter(program, set(filter(has_value, program.nodes))).compile({})
        if machine.sketching:
            run = machine.run(code, self.arguments[0], MAX_TICKS)
            drawn = tried.results[0] if tried.results else None
            agreed = not run.error and drawn and same_data(run.result, drawn)
            machine.sketching &= bool(agreed or (tried.failure and run.error))
        self.runs: list[Run] = []
        for arguments in self.arguments:
            self.runs.append(machine.run(code, arguments, MAX_TICKS, copying=True))
            if isinstance(self.runs[-1].error, Stopped):
                raise Unreadable
        self.start = self._reached(self.runs, expected.stages)
        if self.start.is_right or self.start.ran == bool(tried.failure):
            raise Unreadable  # the copy does not behave as the student's function did
        self.probe = self.first_wrong(self.start)
        self.values = self.runs[self.probe].values
        for number, node in enumerate(program.nodes):
            seen = (value for run in self.runs for value in run.values.get(node, ())[-50:])
            machine.largest[number] = min(max(map(magnitude, seen), default=0), 10**12)
        if not expected.is_continuous and (counts := flat(expected.right)) is not None:
            machine.usual_largest += min(np.abs(counts).max(initial=0), 1e6)
        self._sought = [stage for stage in expected.stages if stage not in self.start.stages]
        watched = self._worth_watching() if self._sought else set()
        self._rewriter = Rewriter(program, watched.union(*self.start.stages.values()))
        plain = self._rewriter.compile({})
        self._profile = machine.run(plain, self.arguments[self.probe], MAX_TICKS, profiled=True)
        self.left -= (2 * len(self.runs) + 3) * self._cost(self._profile, self._profile.ticks)
        self.left = max(self.left, LEAST)

    @property
    def is_spent(self) -> bool:
        return self.left <= 0

    def first_wrong(self, reached: Reached) -> int:
        """The smallest call that fails or, if none does, that gives a wrong result."""
        wrong = [call for call in self._order if call not in reached.right_calls] or self._order
        return next((c for c in wrong if not reached.ran and self.runs[c].error), wrong[0])

    def attempt(self, changes: Changes, since: Reached) -> Reached | None:
        """Runs the other calls only if the first gains something. None if it gains nothing."""
        self.left -= COMPILING + PER_NODE * len(self.program.nodes)
        try:
            code = self._rewriter.compile(changes)
        except (SyntaxError, TypeError, ValueError):
            return None
        probe = self.first_wrong(since)
        first = self._run(code, probe)
        sought = [stage for stage in self._sought if stage not in since.stages]
        found = [stage for stage, nodes in self._holders(sought, first, probe).items() if nodes]
        outcome = None if first.error else self.expected.outcome_on(probe, first.result)
        is_news = outcome and (outcome.mistake is None or since is self.start)
        if not (found or is_news):
            is_akin = since is self.start and self.expected.is_akin(probe, first.result)
            now_runs = not first.error and not since.ran
            return Reached(ran=True, is_akin=is_akin) if now_runs or is_akin else None
        runs = [first if n == probe else self._run(code, n) for n in range(len(self.arguments))]
        return self._reached(runs, [*found, *since.stages])

    def result_on(self, arguments: tuple[Any, ...]) -> Any:
        """What the unchanged code returns, or None if it fails."""
        return self._machine.run(self._rewriter.compile({}), arguments, MAX_TICKS).result

    def _run(self, code: CodeType, call: int) -> Run:
        profile, give = self._profile, _Giver(self.expected.stages, call)
        usual = self._cost(profile, profile.ticks)
        most = max(5 * self.runs[call].ticks, min(20_000, profile.ticks * 200_000 // usual))
        # What follows an exception has not been measured yet.
        run = self._machine.run(
            code, self.arguments[call], most, give=give, profiled=bool(profile.error)
        )
        cost = self._cost(run if profile.error else profile, run.ticks)
        self.left -= max(cost - run.spared, cost // 100) * (2 if profile.error else 1)
        if profile.error and not run.error:
            self._profile = run
        return run

    def _cost(self, profile: Run, ticks: int) -> int:
        calls = profile.calls
        made = calls[ticks] if ticks < len(calls) else calls[-1] * ticks // len(calls)
        return made + PER_TICK * ticks + PER_FIGURE * self.expected.key.DRAWS + 1

    def _reached(self, runs: list[Run], sought: list[Stage]) -> Reached:
        outcomes = [
            None if run.error else self.expected.outcome_on(call, run.result)
            for call, run in enumerate(runs)
        ]
        right = frozenset(n for n, found in enumerate(outcomes) if found and not found.mistake)
        verdict = self.expected.verdict([run.result for run in runs]) if all(outcomes) else None
        distance = self.expected.distance([run.result for run in runs])
        stages = {}
        held = [self._holders(sought, run, call) for call, run in enumerate(runs)]
        for stage, some in held[0].items():
            if nodes := [node for node in some if all(node in others[stage] for others in held)]:
                stages[stage] = nodes
        return Reached(not any(run.error for run in runs), right, verdict, distance, stages)

    def _holders(self, stages: list[Stage], run: Run, call: int) -> dict[Stage, list[Any]]:
        tolerance = self.expected.tolerance
        # A table on its side is as good, unless that may be why the run failed.
        turned = not run.error
        noted = {node: Seen(values) for node, values in run.values.items()} if stages else {}
        self.left -= PER_COMPARISON * len(noted) * (len(stages) + 3)
        return {
            stage: [
                node
                for node, seen in noted.items()
                if stage.is_among(seen, call, tolerance, turned=turned)
                or _are_rows_of(stage.forms[call][0], seen.values, self.arguments[call])
            ]
            for stage in stages
        }

    def _worth_watching(self) -> set[Any]:
        """Expressions that may become a stage. A name is of interest only if it accumulates."""
        updated = {s.target for s in self.program.of_type(ast.AugAssign)}
        totals = {target.id for target in updated if isinstance(target, ast.Name)}

        def may_hold(node: Any) -> bool:
            value = self.values.get(node, [0.0])[-1]
            if isinstance(node, ast.Name) and not isinstance(value, list):
                above = self.program.parent[node]
                return node.id in totals or isinstance(above, ast.Tuple | ast.Assign | ast.Call)
            return flat(value) is not None or is_fit(value) or isinstance(value, pd.DataFrame)

        return {node for node in self.program.nodes if has_value(node) and may_hold(node)}


def _are_rows_of(column: Any, values: list[Any], arguments: tuple[Any, ...]) -> bool:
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


class _Giver:
    """Gives a stage's right value in place of the student's, piece by piece within a loop."""

    def __init__(self, stages: list[Stage], call: int) -> None:
        self._stages, self._call, self._given = stages, call, dict[int, int]()

    def __call__(self, number: int, form: int, own: Any) -> Any:
        numbers, mine = self._stages[number].forms[self._call][form], flat(own)
        start = self._given.get(number, 0) % numbers.size
        if mine is None or start + mine.size > numbers.size:
            return numbers.copy()
        self._given[number] = start + mine.size
        piece = numbers[start : start + mine.size].reshape(np.shape(own))
        if np.asarray(own).dtype.kind in "biu" and (piece == piece.round()).all():
            piece = piece.astype(np.asarray(own).dtype)
        if isinstance(own, pd.Series):
            return pd.Series(piece, own.index, name=own.name, copy=True)
        if isinstance(own, pd.DataFrame):
            return pd.DataFrame(piece, own.index, own.columns, copy=True)
        return piece.tolist() if isinstance(own, (*SCALARS, list)) else piece.copy()
