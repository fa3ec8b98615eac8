"""The tutor on an answer that is a cell. Its statements are studied as a function's would be."""

import ast
import re
from dataclasses import replace
from typing import Any

from course_lib.checks.keys import Key
from course_lib.checks.kinds.variables import PLOT, CellResult, VariablesKey
from course_lib.checks.reruns.slicing import CodeCell, DataFlow, Role
from course_lib.checks.reruns.workspace import Workspace
from course_lib.checks.snapshots import snapshot_of
from course_lib.checks.verdicts import Cause, Shown, TutorDiagnosis, Verdict
from course_lib.tutor.diagnosis import MAX_SECONDS, TutorDeadline
from course_lib.tutor.exceptions import meaning_of
from course_lib.tutor.expected import StepGiver
from course_lib.tutor.mutation import mutations_of
from course_lib.tutor.mutation.advice import RARE
from course_lib.tutor.mutation.constants import FIXED
from course_lib.tutor.mutation.mutations import Mutation
from course_lib.tutor.program import MAX_NODES, ParsedProgram, in_order, is_data
from course_lib.tutor.running.execution import Execution, Executor, counting_calls, magnitude
from course_lib.tutor.running.instrumenting import Instrumenter
from course_lib.tutor.running.isolation import isolated
from course_lib.tutor.trace import Trace
from course_lib.tutor.words import joined

# Work is counted in calls and returns, so that a busy machine finds what an idle one does.
BUDGET, LEAST_COST = 700_000, 10_000
_FUNCTION = "_cell_"
_STUDIED = (Cause.WRONG_VALUE, Cause.WRONG_FORM, Cause.NOT_FINITE, Cause.RAISED)


def diagnose_cell(key: Key, workspace: Workspace, verdict: Verdict) -> TutorDiagnosis | None:
    """Find one small change that makes a cell right, or the line at which it fails."""
    if not isinstance(key, VariablesKey) or verdict.cause not in _STUDIED:
        return None
    uses = [it for it in workspace.flow.behind(key.names) if it.cell.role is Role.ANSWER]
    if PLOT in key.task.names or not uses or any(use.cell is not uses[0].cell for use in uses):
        return None
    cell, found = uses[0].cell, None
    statements = [use.statement.node for use in uses]
    if cell.failed_at is None and sum(1 for it in statements for _ in in_order(it)) < MAX_NODES:
        found = _CellSearch(key, workspace, cell, statements).diagnosis()
    if found is None:
        return None
    opening = verdict.message.removesuffix(key.otherwise).strip()
    lines = found.lines if cell.source == workspace.source else ()
    return replace(found, message=joined(opening, found.message), lines=lines)


class _CellSearch:
    def __init__(
        self, key: VariablesKey, workspace: Workspace, cell: CodeCell, statements: list[Any]
    ) -> None:
        self._key, self._workspace, self._cell = key, workspace, cell
        self._words = set(re.findall(r"\w+", cell.source))
        above = DataFlow(workspace.cells[: self._place])
        values = workspace.reruns.on(None).run(above, self._words).values
        given = [name for name in sorted(self._words & values.keys()) if is_data(values[name])]
        self._arguments = tuple(values[name] for name in given)
        function: Any = ast.parse(f"def {_FUNCTION}({', '.join(given)}): pass").body[0]
        result = ast.parse(f"return [{', '.join(key.names)}]").body[0]
        function.body = [*statements, ast.increment_lineno(result, statements[-1].end_lineno)]
        function.end_lineno = result.lineno
        self._program = ParsedProgram(_FUNCTION, [function], [cell.source + "\n\n"], values)
        self._result = result

    @property
    def _place(self) -> int:
        return next(at for at, cell in enumerate(self._workspace.cells) if cell is self._cell)

    def diagnosis(self) -> TutorDiagnosis | None:
        program, trace, repair = self._program, None, None
        with isolated(program.namespace, self._words), TutorDeadline(MAX_SECONDS):
            self._executor = Executor(program, is_plot=False)
            watched = Instrumenter(program, set(program.nodes), {}).compile({})
            run = self._run(watched, None)
            trace = Trace(program, [run], [self._arguments], 0, " ".join(self._key.hints))
            repair = self._repair_on_the_data(trace)
        if repair and self._holds_on_altered_data(repair):
            return self._advice(repair)
        if trace and trace.error and (failed := trace.statements_under_way(trace.error)):
            line, meaning = failed[-1].lineno, meaning_of(trace.error)
            if failed[-1] is not self._result:
                text = joined(f"That is on line {line}.", meaning.text)
                return TutorDiagnosis(Shown.PLACE, text, (line,), meaning.fault)
        return None

    def _repair_on_the_data(self, trace: Trace) -> Mutation | None:
        """The first mutation after which the cell gives the right values."""
        program, usual = self._program, trace.runs[0]
        sizes = {n: max([0, *map(magnitude, trace.every_value(n))]) for n in trace.live}
        largest = max([0, *map(magnitude, self._arguments)])
        mutants = Instrumenter(program, set(), {n: max(largest, it) for n, it in sizes.items()})
        with counting_calls() as events:
            self._run(mutants.compile({}), 5 * usual.ticks + 50_000)
        tries = BUDGET // (LEAST_COST + next(events))
        own = [n for n in trace.live[1:] if program.statement_of(n) is not self._result]
        likely = [it for it in mutations_of(trace, own) if it.rarity < RARE]
        for mutation in likely[:tries]:
            try:
                code = mutants.compile(mutation.replacements)
            except (SyntaxError, TypeError, ValueError):
                continue
            if self._is_right(self._run(code, 5 * usual.ticks + 50_000)):
                return mutation
        return None

    def _run(self, code: Any, max_ticks: int | None) -> Execution:
        no_steps = StepGiver([], 0)
        return self._executor.run(self._program, code, self._arguments, no_steps, max_ticks)

    def _is_right(self, run: Execution) -> bool:
        if run.error or not isinstance(run.result, list):
            return False
        found = CellResult(dict(zip(self._key.names, map(snapshot_of, run.result), strict=False)))
        return any(not self._key.difference(it[0], found) for it in self._key.outcomes[0].variants)

    def _holds_on_altered_data(self, mutation: Mutation) -> bool:
        body = self._program.mutated(mutation.replacements).main.body[:-1]
        source = "\n".join(["import numpy as _np_", *map(ast.unparse, body)])
        cells = list(self._workspace.cells)
        cells[self._place] = replace(self._cell, source=source)
        tried = self._key.attempt(Workspace(cells, {}, self._workspace.reruns))
        # One right count or one right name may be chance.
        return bool(self._key.task.alterations) and self._key.judge(tried).cause is Cause.RIGHT

    def _advice(self, mutation: Mutation) -> TutorDiagnosis:
        shown = [
            self._program.quote(it) if isinstance(it, ast.AST) else it for it in mutation.shown
        ]
        words = mutation.advice.text
        if mutation.advice is FIXED:  # a cell has no arguments
            words = "{0} is fixed here. Should it come from the data?"
        line = mutation.shown[0].lineno
        text = f"Line {line}: {words.format(*shown)} A small change there makes your results right."
        return TutorDiagnosis(Shown.REPAIR, text, (line,), mutation.advice.fault)
