"""A program with the values that it took on the practice calls."""

import ast
import re
import traceback
from collections.abc import Iterator, Sequence
from functools import cache, cached_property
from types import FunctionType, ModuleType
from typing import Any

from course_lib.tutor.flow import Flow, names_set_by
from course_lib.tutor.program import COMPREHENSIONS, FUNCTIONS, ParsedProgram, callee, names_in
from course_lib.tutor.running.execution import Execution
from course_lib.tutor.running.instrumenting import FILENAME, is_decoration

UNKNOWN: Any = object()  # the value of an expression that was not reached
_DRAWING = (
    "bar box boxplot errorbar hist histplot line lineplot plot probplot qqplot scatter "
    "scatterplot semilogx step"
)


class Trace:
    """`runs` and `calls` have an entry for each practice call, and `call` is the one to study.

    `advice` is the text of the exercise's hints, whose options and labels are worth trying.
    """

    def __init__(
        self,
        program: ParsedProgram,
        runs: Sequence[Execution],
        calls: Sequence[tuple[Any, ...]],
        call: int,
        advice: str,
    ) -> None:
        self.program, self.flow = program, Flow(program)
        self.runs, self.calls, self.call, self.advice = runs, calls, call, advice
        self.values, self.error = runs[call].values, runs[call].error
        self.arguments = dict(zip(program.parameters, calls[call], strict=False))
        self.text = cache(ast.unparse)

    def value(self, node: Any) -> Any:
        """The last value that a node took on the call that is studied."""
        if isinstance(node, ast.Constant):
            return node.value
        return self.values.get(node, [UNKNOWN])[-1]

    def every_value(self, node: Any) -> list[Any]:
        """A node's values on all calls, and at the first turns of a loop."""
        return [value for run in self.runs for value in run.values.get(node, [])[:30]]

    def pattern(self, node: Any) -> str:
        """The same for pieces of code that differ only in their names, as parallel lines do."""
        whole = self.program.parent[node] if isinstance(node, ast.Name) else node
        text = self.text(whole) if isinstance(whole, ast.expr) else ""
        if whole is not node:
            text = re.sub(rf"\b{node.id}\b", "@", text) or node.id
        return re.sub(r"(?<![.\w])[A-Za-z_]\w*(?![\w(])", "", text) or self.text(node)

    @cached_property
    def live(self) -> list[Any]:
        """The nodes that can bear on the result: no docstring, label, annotation or `assert`."""
        inert = [s for s in self.program.of_type(ast.stmt) if _is_inert(s)]
        inert += [node.annotation for node in self.program.of_type(ast.arg) if node.annotation]
        skipped = {part for node in inert for part in ast.walk(node)}
        return [node for node in self.program.nodes[1:] if node not in skipped]

    @cached_property
    def executed(self) -> set[Any]:
        """The live statements that ran on the call that is studied."""
        return {node for node in self.live if isinstance(node, ast.stmt) and node in self.values}

    @cached_property
    def outputs(self) -> list[Any]:
        """The expressions that the function returns or draws."""
        main, found = self.program.main, list[Any]()
        for node in self.live:
            if self.program.statement_of(node) not in self.executed:
                continue
            if isinstance(node, ast.Return) and self.program.enclosing(node, FUNCTIONS) is main:
                found += node.value.elts if isinstance(node.value, ast.Tuple) else [node.value]
            elif callee(node) in _DRAWING.split():
                found.append(node)
        return [main.body] if isinstance(main, ast.Lambda) else [*filter(None, found)]

    def statements_under_way(self, error: BaseException | None) -> list[Any]:
        """The statements that were running when an exception was raised, the innermost last."""
        frames = traceback.walk_tb(error.__traceback__) if error else ()
        lines = [line for frame, line in frames if frame.f_code.co_filename == FILENAME]
        statements = self.program.of_type(ast.stmt)
        around = ([s for s in statements if s.lineno <= line <= s.end_lineno] for line in lines)
        return [found[-1] for found in around if found]

    @cached_property
    def unused(self) -> set[str]:
        """The arguments and variables that nothing reads."""
        names = [node for node in self.live if isinstance(node, ast.Name)]
        read = {name.id for name in names if isinstance(name.ctx, ast.Load)}
        texts = [node.value for node in self.live if isinstance(node, ast.Constant)]
        read |= {name for text in texts for name in re.findall(r"@(\w+)", str(text))}  # in a query
        known = (*self.program.parameters, *(name.id for name in names))
        return {name for name in known if name not in read and name != "_"}

    def counters(self, node: Any) -> set[str]:
        """The variables of the loops around a node."""
        above = list(self.program.ancestors(node))
        loops = [*above, *(loop for part in above for loop in getattr(part, "generators", ()))]
        targets = [loop.target for loop in loops if isinstance(loop, ast.For | ast.comprehension)]
        return {name for target in targets for name in names_in(target, ast.Store)}

    def variables(self, node: Any) -> Iterator[tuple[str, Any]]:
        """The function's own variables that have a value where `node` is, and their values."""
        program, names = self.program, list[str]()
        line, scopes = program.statement_of(node).lineno, []
        for above in program.ancestors(node):
            if isinstance(above, COMPREHENSIONS):
                targets = (generator.target for generator in above.generators)
                names += [name for each in targets for name in sorted(names_in(each, ast.Store))]
            elif isinstance(above, FUNCTIONS):
                scopes.append(above)
                names += [argument.arg for argument in above.args.args]
                names += [name for at, name in self._bindings.get(above, ()) if at < line]
        for name in dict.fromkeys(names):
            held = (self._held[scope, name] for scope in scopes if (scope, name) in self._held)
            if not isinstance(value := next(held, UNKNOWN), ModuleType | FunctionType):
                yield name, value

    @cached_property
    def _held(self) -> dict[tuple[Any, str], Any]:
        held = {(self.program.main, name): value for name, value in self.arguments.items()}
        for node in self.values:
            if isinstance(node, ast.Name):
                held[self.program.enclosing(node, FUNCTIONS), node.id] = self.value(node)
        return held

    @cached_property
    def _bindings(self) -> dict[Any, list[tuple[int, str]]]:
        found: dict[Any, list[tuple[int, str]]] = {}
        for statement in self.program.of_type(ast.Assign | ast.AnnAssign | ast.For):
            names = sorted(name for name in names_set_by(statement) if name.isidentifier())
            scope = found.setdefault(self.program.enclosing(statement, FUNCTIONS), [])
            scope += [(statement.lineno, name) for name in names]
        return found


def _is_inert(statement: Any) -> bool:
    is_docstring = isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)
    return is_docstring or is_decoration(statement) or isinstance(statement, ast.Assert | ast.Raise)
