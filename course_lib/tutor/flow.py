"""Which statements a value depends on, going by names alone."""

import ast
from collections.abc import Iterable
from typing import Any

from course_lib.tutor.program import FUNCTIONS, LOOPS, Program, callee, names_in

_ROUTINE = "len list append zeros empty array asarray subplots figure to_numpy copy float int range"
_MUTATORS = {"fit", "fit_transform", "fit_predict", "pop"}


class Flow:
    def __init__(self, program: Program) -> None:
        self._program = program
        self._setters: dict[str, list[Any]] = {}
        for statement in program.of_type(ast.stmt):
            for name in names_set_by(statement):
                self._setters.setdefault(name, []).append(statement)
        self._sources: dict[Any, set[Any]] = {}

    def behind(self, nodes: Iterable[Any], *, past_choices: bool = True) -> set[Any]:
        """The statements that feed these nodes. A loop or an `if` stands for its first line."""
        found: set[Any] = set()
        waiting = list(nodes)
        while waiting:
            node = waiting.pop()
            if past_choices or not _is_choice(node):
                new = self._direct(node) - found
                found |= new
                waiting += new
        return found

    def setters(self, name: ast.Name) -> list[Any]:
        """The statements whose value this use of a name may see."""
        program, user = self._program, self._program.statement_of(name)
        around = {*program.ancestors(name)}
        loops = {node for node in around if isinstance(node, LOOPS)}
        found = []
        for setter in reversed(self._setters.get(name.id, [])):
            scope = program.enclosing(setter, FUNCTIONS)
            if scope is not None and scope not in around:
                continue
            earlier = (setter.lineno, setter.col_offset) < (user.lineno, user.col_offset)
            if earlier or scope is None or loops & {*program.ancestors(setter)}:
                found.append(setter)
            if earlier and _replaces(setter, name.id) and _always_before(program, setter, around):
                return [s for s in found if self._may_intervene(s, setter, user)]
        return found

    def _may_intervene(self, other: Any, setter: Any, user: Any) -> bool:
        """A later statement is seen only through a loop that does not pass `setter` again."""
        if other.lineno < user.lineno:
            return True
        loop = self._program.enclosing(other, LOOPS)
        return loop is not setter and loop not in self._program.ancestors(setter)

    def _direct(self, node: Any) -> set[Any]:
        if node not in self._sources:
            parts = [part for head in header(node) for part in ast.walk(head)]
            names = [part for part in parts if isinstance(part, ast.Name)]
            if isinstance(node, ast.Assign | ast.For):
                names = [name for name in names if isinstance(name.ctx, ast.Load)]
            found = {setter for name in names for setter in self.setters(name)}
            above = self._program.ancestors(self._program.statement_of(node))
            found |= {s for s in above if isinstance(s, (ast.If, *LOOPS))}
            if isinstance(node, ast.FunctionDef):
                found |= {part for part in ast.walk(node) if isinstance(part, ast.Return)}
            self._sources[node] = found
        return self._sources[node]


def header(node: Any) -> list[Any]:
    """The parts of a node that are not statements of their own."""
    if not isinstance(node, ast.stmt):
        return [node]
    return [part for part in ast.iter_child_nodes(node) if isinstance(part, ast.expr)]


def names_set_by(statement: Any) -> set[str]:
    """The names that a statement binds, or whose objects it changes."""
    targets: list[Any] = []
    match statement:
        case ast.FunctionDef(name=name):
            return {name}
        case ast.Assign():
            targets = list(statement.targets)
        case ast.AugAssign() | ast.AnnAssign() | ast.For():
            targets = [statement.target]
        case ast.Expr(value=ast.Call(func=ast.Attribute(value=receiver))):
            targets = [receiver]
    calls: list[Any] = [part for head in header(statement) for part in ast.walk(head)]
    targets += [getattr(c.func, "value", None) for c in calls if callee(c) in _MUTATORS]
    return {name for target in targets for name in _roots(target)}


def is_routine(node: Any) -> bool:
    """Whether an expression only names, counts or collects values."""
    match node:
        case ast.Name() | ast.Constant(value=0 | None):
            return True
        case ast.Tuple(elts=parts) | ast.List(elts=parts):
            return all(map(is_routine, parts))
        case ast.Attribute(attr="shape" | "values" | "inf") | ast.Dict(keys=[]):
            return True
        case ast.Subscript(value=ast.Attribute(attr="shape")):
            return True
        case ast.Call() if callee(node) in _ROUTINE.split():
            receiver = [node.func.value] if isinstance(node.func, ast.Attribute) else []
            return all(map(is_routine, [*node.args, *receiver]))
    return False


def _is_choice(node: Any) -> bool:
    """The place of the best of several numbers may be right although the numbers are not."""
    parts = (part for head in header(node) for part in ast.walk(head))
    return any(callee(part) in ("argmin", "argmax", "idxmin", "idxmax") for part in parts)


def _roots(target: Any) -> list[str]:
    match target:
        case ast.Name(id=name):
            return [name]
        case ast.Tuple(elts=parts) | ast.List(elts=parts):
            return [name for part in parts for name in _roots(part)]
        case ast.Subscript(value=inner) | ast.Attribute(value=inner) | ast.Starred(value=inner):
            return _roots(inner)
    return []


def _replaces(setter: Any, name: str) -> bool:
    targets = [setter.target] if isinstance(setter, ast.For) else getattr(setter, "targets", [])
    return any(name in names_in(target, ast.Store) for target in targets)


def _always_before(program: Program, setter: Any, around: set[Any]) -> bool:
    if isinstance(setter, ast.For):
        return setter in around
    block = program.parent[setter]
    return block in around and not (isinstance(block, ast.If) and block.orelse)
