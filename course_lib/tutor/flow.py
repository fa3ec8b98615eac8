"""Backward slices: which statements a value depends on, going by names alone."""

import ast
from collections.abc import Callable, Collection, Iterable
from typing import Any

from course_lib.tutor.program import FUNCTIONS, LOOPS, ParsedProgram, callee, names_in

_MUTATORS = {"fit", "fit_transform", "fit_predict", "pop"}
_CHOICES = ("argmin", "argmax", "idxmin", "idxmax", "min", "max")


class Flow:
    """In a slice, a loop, an `if` or a `def` stands for its first line."""

    def __init__(self, program: ParsedProgram) -> None:
        self._program = program
        self._functions = {node.name: node for node in program.of_type(ast.FunctionDef)}
        self._setters: dict[str, list[Any]] = {}
        for statement in program.of_type(ast.stmt):
            for name in names_set_by(statement) | self._passed_to_a_helper(statement):
                self._setters.setdefault(name, []).append(statement)
        self._sources: dict[Any, set[Any]] = {}

    def behind(
        self, nodes: Iterable[Any], ends: Callable[[Any], bool] = lambda _: False
    ) -> set[Any]:
        """The statements that feed these nodes, as far back as those at which the slice `ends`."""
        found: set[Any] = set()
        waiting = list(nodes)
        while waiting:
            if not ends(node := waiting.pop()):
                new = self._direct(node) - found
                found |= new
                waiting += new
        return found

    def slice_of(self, nodes: Iterable[Any], right: Collection[Any] = ()) -> set[Any]:
        """The statements that hold, call or feed these nodes, back to any `right` ones."""
        nodes, program = list(nodes), self._program
        helpers = {above for node in nodes for above in program.ancestors(node)} - {program.main}
        calls = [call for call in program.of_type(ast.Call) if self._called_by(call) in helpers]
        nodes += [part for call in calls for part in (*call.args, *call.keywords)]
        feeding = self.behind(nodes, lambda node: node in right and node not in nodes)
        return feeding.difference(right) | {*map(program.statement_of, nodes)}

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
            is_outer = scope is not program.enclosing(name, FUNCTIONS)
            earlier = (setter.lineno, setter.col_offset) < (user.lineno, user.col_offset)
            if earlier or is_outer or loops & {*program.ancestors(setter)}:
                found.append(setter)
            if earlier and _replaces(setter, name.id) and _always_before(program, setter, around):
                return [s for s in found if is_outer or self._may_intervene(s, setter, user)]
        return found

    def _may_intervene(self, other: Any, setter: Any, user: Any) -> bool:
        """A later statement is seen only through a loop that does not pass `setter` again."""
        if other.lineno < user.lineno:
            return True
        loop = self._program.enclosing(other, LOOPS)
        return loop is not setter and loop not in self._program.ancestors(setter)

    def _called_by(self, call: Any) -> Any:
        """The student's function or method of that name."""
        is_method = isinstance(getattr(call, "func", None), ast.Attribute)
        found = self._functions.get(callee(call))
        return (
            found
            if is_method == isinstance(self._program.parent.get(found), ast.ClassDef)
            else None
        )

    def _passed_to_a_helper(self, statement: Any) -> set[str]:
        """A helper that is called for no result may change what it is given."""
        is_helper = isinstance(statement, ast.Expr) and self._called_by(statement.value)
        return names_in(statement) - self._functions.keys() if is_helper else set()

    def _direct(self, node: Any) -> set[Any]:
        if node not in self._sources:
            self._sources[node] = self._read_by(node) | self._controlling(node)
        return self._sources[node]

    def _read_by(self, node: Any) -> set[Any]:
        found: set[Any] = set()
        for part in parts_in(node):
            match part:
                case ast.Name(id="self"):
                    pass
                case ast.Name(ctx=ast.Load()):
                    found.update(self.setters(part))
                case ast.Name() if isinstance(node, ast.AugAssign):
                    found.update(self.setters(part))
                case ast.Attribute(attr=name):  # of an object of the student's own class
                    found.update(self._setters.get(f"self.{name}", ()))
                    method = self._functions.get(name)
                    if isinstance(self._program.parent.get(method), ast.ClassDef):
                        found.add(method)
        if isinstance(node, ast.FunctionDef):
            inside = [s for s in ast.walk(node) if isinstance(s, ast.stmt) and s is not node]
            exits = [s for s in inside if isinstance(getattr(s, "value", s), ast.Yield)]
            found.update(exits + [s for s in inside if isinstance(s, ast.Return)] or inside)
        return found

    def _controlling(self, node: Any) -> set[Any]:
        """The loops and conditions around a node, and the jumps out of those loops."""
        above = list(self._program.ancestors(self._program.statement_of(node)))
        loops = [block for block in above if isinstance(block, LOOPS)]
        inside = (part for loop in loops for part in ast.walk(loop))
        jumps = {part for part in inside if isinstance(part, ast.Break | ast.Continue)}
        return jumps | {block for block in above if isinstance(block, (ast.If, *LOOPS))}


def is_choice(node: Any) -> bool:
    """Whether it picks among values, which may come out right although the values are not."""
    return isinstance(node, ast.If) or any(callee(part) in _CHOICES for part in parts_in(node))


def header(node: Any) -> list[Any]:
    """The parts of a node that are not statements of their own."""
    if not isinstance(node, ast.stmt):
        return [node]
    if isinstance(node, ast.FunctionDef):
        return node.args.defaults
    return [part for part in ast.iter_child_nodes(node) if isinstance(part, ast.expr)]


def parts_in(node: Any) -> list[Any]:
    """Every node within the header."""
    return [part for head in header(node) for part in ast.walk(head)]


def names_set_by(statement: Any) -> set[str]:
    """The names that a statement binds, or whose objects it changes."""
    targets: list[Any] = []
    match statement:
        case ast.FunctionDef(name=name) | ast.ClassDef(name=name):
            return {name}
        case ast.Assign():
            targets = list(statement.targets)
        case ast.AugAssign() | ast.AnnAssign() | ast.For():
            targets = [statement.target]
        case ast.Expr(value=ast.Call(func=ast.Attribute(value=receiver), args=given)):
            targets = [receiver, *(given if callee(statement.value) == "shuffle" else ())]
    calls = (part for part in parts_in(statement) if callee(part) in _MUTATORS)
    targets += [getattr(call.func, "value", None) for call in calls]
    return {name for target in targets for name in _roots(target)}


def _roots(target: Any) -> list[str]:
    match target:
        case ast.Name(id=name):
            return [name]
        case ast.Attribute(value=ast.Name(id="self"), attr=name):
            return [f"self.{name}"]
        case ast.Tuple(elts=parts) | ast.List(elts=parts):
            return [name for part in parts for name in _roots(part)]
        case ast.Subscript(value=inner) | ast.Attribute(value=inner) | ast.Starred(value=inner):
            return _roots(inner)
    return []


def _replaces(setter: Any, name: str) -> bool:
    targets = [setter.target] if isinstance(setter, ast.For) else getattr(setter, "targets", [])
    return any(name in names_in(target, ast.Store) for target in targets)


def _always_before(program: ParsedProgram, setter: Any, around: set[Any]) -> bool:
    if isinstance(setter, ast.For):
        return setter in around
    block = program.parent[setter]
    return block in around and not (isinstance(block, ast.If) and block.orelse)
