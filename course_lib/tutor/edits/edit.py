"""An edit, and what is known about the code when edits are proposed."""

import ast
import copy
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, cached_property
from types import FunctionType, ModuleType
from typing import Any

import numpy as np
import pandas as pd

from course_lib.tutor.flat import SCALARS, flat
from course_lib.tutor.flow import Flow, is_routine, names_set_by
from course_lib.tutor.program import COMPREHENSIONS, FUNCTIONS, callee, names_in
from course_lib.tutor.report import standings
from course_lib.tutor.running.rewriting import is_decoration
from course_lib.tutor.running.trials import Trials

_AVERAGES = ("mean", "average", "median")
UNKNOWN: Any = object()  # the value of an expression that was not reached


@dataclass(frozen=True)
class Fault:
    """A kind of fault, and a sentence about it. `{0}` is the student's code, never the mended."""

    kind: str
    text: str


@dataclass(frozen=True, eq=False)
class Edit:
    cost: float  # low for an edit that a tutor would think of first
    fault: Fault
    changes: dict[Any, Any]
    shown: tuple[Any, ...]  # the nodes and words that the sentence quotes; the first is the place
    signature: str = ""  # the same for the same edit in another place


def replacing(node: Any, new: Any, cost: float, fault: Fault, *shown: Any, same: str = "") -> Edit:
    return Edit(cost, fault, {node: new}, shown or (node,), same)


def altered(node: Any, **fields: Any) -> Any:
    new = copy.copy(node)
    vars(new).update(fields)
    return new


def filled(template: str, *parts: Any) -> Any:
    """An expression in which `A`, `B` and `C` stand for the parts."""

    def fill(node: Any) -> Any:
        if isinstance(node, list):
            return [fill(item) for item in node]
        if isinstance(node, ast.Name) and node.id in ("A", "B", "C"):
            part = parts["ABC".index(node.id)]
            return ast.Name(part, ast.Load()) if isinstance(part, str) else part
        if not isinstance(node, ast.AST) or not node._fields:
            return node
        return type(node)(**{name: fill(part) for name, part in ast.iter_fields(node)})

    return fill(_template(template))


@cache
def _template(text: str) -> ast.expr:
    return ast.parse(text.replace("np.", "_np_."), mode="eval").body


def is_number(value: Any) -> bool:
    return isinstance(value, SCALARS) and not isinstance(value, bool | np.bool_)


def is_integer(value: Any) -> bool:
    return isinstance(value, int | np.integer) and not isinstance(value, bool)


def is_array(value: Any) -> bool:
    return isinstance(value, np.ndarray | pd.Series | pd.DataFrame) and value.ndim > 0


def is_numeric(value: Any) -> bool:
    return is_number(value) or (is_array(value) and flat(value) is not None)


def element_kind(value: Any) -> str:
    """NumPy's letter for what an array holds, or nothing for any other value."""
    return np.asarray(value).dtype.kind if is_array(value) else ""


class Scene:
    """A program, with the values that it took on one call."""

    def __init__(self, trials: Trials) -> None:
        self.program, self.flow = trials.program, Flow(trials.program)
        self.values, self._runs = trials.values, trials.runs
        self.stages, self.right_calls = trials.start.stages, trials.start.right_calls
        key = trials.expected.key
        self.advice = " ".join([*key.hints, key.otherwise, *(step.name for step in key.steps)])
        self.standings = standings(self.program, getattr(key, "report", {}))
        self.hinted = set(re.findall(r"\w+", self.advice.lower()))
        self.text = cache(ast.unparse)
        self.calls = trials.arguments
        given = trials.arguments[trials.probe]
        self.arguments = dict(zip(self.program.parameters, given, strict=False))

    def pattern(self, node: Any) -> str:
        """The same for pieces of code that differ only in their names, as parallel lines do."""
        whole = self.program.parent[node] if isinstance(node, ast.Name) else node
        text = self.text(whole) if isinstance(whole, ast.expr) else ""
        if whole is not node:
            text = re.sub(rf"\b{node.id}\b", "@", text) or node.id
        return re.sub(r"(?<![.\w])[A-Za-z_]\w*(?![\w(])", "", text) or self.text(node)

    def every_value(self, node: Any) -> list[Any]:
        """On all calls, and at the first turns of a loop."""
        return [value for run in self._runs for value in run.values.get(node, [])[:30]]

    def calls_reaching(self, node: Any) -> set[int]:
        return {call for call, run in enumerate(self._runs) if node in run.values}

    def value(self, node: Any) -> Any:
        if isinstance(node, ast.Constant):
            return node.value
        return self.values.get(node, [UNKNOWN])[-1]

    @cached_property
    def live(self) -> list[Any]:
        """The nodes that can bear on the result."""
        dead = [s for s in self.program.of_type(ast.stmt) if _is_inert(s)]
        dead += [node.annotation for node in self.program.of_type(ast.arg) if node.annotation]
        skipped = {part for node in dead for part in ast.walk(node)}
        return [node for node in self.program.nodes if node not in skipped]

    @cached_property
    def unused(self) -> set[str]:
        """The arguments and variables that nothing reads."""
        names = [node for node in self.live if isinstance(node, ast.Name)]
        read = {name.id for name in names if isinstance(name.ctx, ast.Load)}
        texts = [node.value for node in self.live if isinstance(node, ast.Constant)]
        read |= {name for text in texts for name in re.findall(r"@(\w+)", str(text))}  # in a query
        return {n for n in (*self.arguments, *(n.id for n in names)) if n not in read and n != "_"}

    @cached_property
    def centers(self) -> set[str]:
        """The variables that hold an average."""
        averages = (s for s in self.program.of_type(ast.Assign) if callee(s.value) in _AVERAGES)
        return {name for statement in averages for name in names_set_by(statement)}

    @cached_property
    def copies(self) -> set[Any]:
        """Assignments that work out just what an earlier one did."""
        first: dict[str, Any] = {}
        worked = [s for s in self.program.of_type(ast.Assign) if not is_routine(s.value)]
        return {s for s in worked if first.setdefault(self.text(s.value), s) is not s}

    def counters(self, node: Any) -> set[str]:
        """The variables of the loops around a node."""
        above = list(self.program.ancestors(node))
        loops = [*above, *(loop for part in above for loop in getattr(part, "generators", ()))]
        targets = [loop.target for loop in loops if isinstance(loop, ast.For | ast.comprehension)]
        return {name for target in targets for name in names_in(target, ast.Store)}

    @cached_property
    def _held(self) -> dict[str, Any]:
        held = dict(self.arguments)
        for node in self.values:
            match node, self.program.parent[node]:
                case (ast.Name(id=name), _) | (_, ast.Assign(targets=[ast.Name(id=name)])):
                    held[name] = self.value(node)
        return held

    def variables(self, node: Any) -> Iterator[tuple[str, Any]]:
        """The function's own variables that have a value where `node` is, and their values."""
        program, names = self.program, []
        line = program.statement_of(node).lineno
        for above in program.ancestors(node):
            if isinstance(above, COMPREHENSIONS):
                names += [
                    n for g in above.generators for n in sorted(names_in(g.target, ast.Store))
                ]
            elif isinstance(above, FUNCTIONS):
                names += [argument.arg for argument in above.args.args]
                names += [name for at, name in self._bindings.get(above, ()) if at < line]
        for name in dict.fromkeys(names):
            if not isinstance(value := self._held.get(name, UNKNOWN), ModuleType | FunctionType):
                yield name, value

    @cached_property
    def _bindings(self) -> dict[Any, list[tuple[int, str]]]:
        found: dict[Any, list[tuple[int, str]]] = {}
        for statement in self.program.of_type(ast.Assign | ast.AnnAssign | ast.For):
            scope = found.setdefault(self.program.enclosing(statement, FUNCTIONS), [])
            scope += [(statement.lineno, name) for name in sorted(names_set_by(statement))]
        return found


def _is_inert(statement: Any) -> bool:
    is_docstring = isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)
    return is_docstring or is_decoration(statement) or isinstance(statement, ast.Assert | ast.Raise)
