"""A student's function as a syntax tree, with the helpers and constants that it uses."""

import ast
import inspect
import linecache
import re
from collections.abc import Iterator
from functools import cached_property
from types import FunctionType, ModuleType
from typing import Any

import numpy as np

MAX_NODES = 3_000
MAX_QUOTED = 70
FUNCTIONS = (ast.FunctionDef, ast.Lambda)
LOOPS = (ast.For, ast.While)
COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)


class Unreadable(Exception):
    """The answer's source is not at hand, or is not of a form that can be run again."""


class Program:
    """`statements` come from the answer's cell. `borrowed` helpers are run but never blamed."""

    def __init__(self, answer: Any) -> None:
        function = inspect.unwrap(answer)
        if not isinstance(function, FunctionType):
            raise Unreadable
        self.namespace = function.__globals__
        self._filename = function.__code__.co_filename
        self.source = "".join(linecache.getlines(self._filename))
        self._cell = _parse(self.source)
        self.name, main = _definition(function, self._cell)
        self.main: Any = main.value if isinstance(main, ast.Assign) else main
        self.statements, self.borrowed = [main], list[ast.stmt]()
        self.globals: dict[str, Any] = {}
        self._follow(main, {self.name})
        for word in {"np", *re.findall(r"\w+", self.source)} & self.namespace.keys():
            if _is_from_a_library(self.namespace[word]):  # a model formula may name it
                self.globals.setdefault(word, self.namespace[word])
        self.statements.sort(key=lambda statement: statement.lineno)
        self.tree = ast.Module(self.statements, [])
        self.nodes: list[Any] = list(_in_order(self.tree))
        if len(self.nodes) > MAX_NODES:
            raise Unreadable
        self.parent: dict[Any, Any] = {
            child: node for node in self.nodes for child in ast.iter_child_nodes(node)
        }

    def _follow(self, statement: ast.stmt, known: set[str]) -> None:
        for name in sorted(free_names(statement) & self.namespace.keys()):
            if name in known:
                continue
            known.add(name)
            value = self.namespace[name]
            found = next((s for s in reversed(self._cell) if _defines(s, name, value)), None)
            if found:
                self.statements.append(found)
            elif getattr(value, "__globals__", None) is self.namespace:
                cell = _parse("".join(linecache.getlines(value.__code__.co_filename)))
                defined, found = _definition(value, cell)
                if defined != name:
                    raise Unreadable
                self.borrowed.append(found)
            elif callable(value) and getattr(value, "__module__", "") == "__main__":
                raise Unreadable  # a copy of it would still reach the student's own variables
            else:
                self.globals[name] = value
                continue
            self._follow(found, known)

    @cached_property
    def parameters(self) -> list[str]:
        return [argument.arg for argument in (*self.main.args.posonlyargs, *self.main.args.args)]

    def ancestors(self, node: Any) -> Iterator[Any]:
        while node := self.parent.get(node):
            yield node

    def enclosing(self, node: Any, kinds: Any) -> Any:
        return next((above for above in self.ancestors(node) if isinstance(above, kinds)), None)

    def statement_of(self, node: Any) -> Any:
        return node if isinstance(node, ast.stmt) else self.enclosing(node, ast.stmt)

    def of_type(self, kinds: Any) -> list[Any]:
        return [node for node in self.nodes if isinstance(node, kinds)]

    @cached_property
    def outside_names(self) -> list[ast.Name]:
        """Where the code reads data that belongs to the notebook and not to a function."""
        data = {
            name
            for name, value in self.globals.items()
            if not callable(value) and not isinstance(value, ModuleType)
        }
        constants = [s for s in self.statements if isinstance(getattr(s, "value", 0), ast.Constant)]
        data |= {name for statement in constants for name in names_in(statement, ast.Store)}
        return [
            node
            for statement in self.statements
            for free in [free_names(statement) & data]
            for node in _in_order(statement)
            if isinstance(node, ast.Name) and node.id in free
        ]

    def quote(self, node: Any) -> str:
        """The student's own text for a node, between backticks."""
        return _quoted(ast.get_source_segment(self.source, node) or ast.unparse(node))

    def quote_line(self, number: int) -> str:
        """A statement that runs over several lines is quoted from its start."""
        simple = (s for s in self.of_type(ast.stmt) if not hasattr(s, "body"))
        whole = next((s for s in simple if s.lineno <= number <= s.end_lineno), None)
        if whole and whole.lineno < whole.end_lineno:
            return self.quote(whole)
        return _quoted(self.source.split("\n")[number - 1])


def callee(node: Any) -> str:
    """The last word of what is called: `mean` for both `np.mean(x)` and `x.mean()`."""
    match node:
        case ast.Call(func=ast.Name(id=name) | ast.Attribute(attr=name)):
            return name
    return ""


def names_in(node: Any, context: Any = ast.Load) -> set[str]:
    names = (part for part in ast.walk(node) if isinstance(part, ast.Name))
    return {name.id for name in names if isinstance(name.ctx, context)}


def free_names(statement: ast.stmt) -> set[str]:
    """The names that a top-level statement takes from the notebook."""
    if isinstance(statement, ast.Assign) and not isinstance(statement.value, ast.Lambda):
        return names_in(statement)
    own, shared = names_in(statement, ast.Store), set()
    for node in ast.walk(statement):
        match node:
            case ast.arg(arg=name):
                own.add(name)
            case ast.Global(names=names):
                shared |= set(names)
    arguments = (node for node in ast.walk(statement) if isinstance(node, ast.arguments))
    at_definition = [part for node in arguments for part in node.defaults]
    return (names_in(statement) - own).union(shared, *map(names_in, at_definition))


def _is_from_a_library(value: Any) -> bool:
    return isinstance(value, ModuleType | np.ufunc)


def _quoted(code: str) -> str:
    code = " ".join(code.split()).replace("`", "'")
    return f"`{code if len(code) <= MAX_QUOTED else code[: MAX_QUOTED - 1] + '…'}`"


def _parse(source: str) -> list[ast.stmt]:
    try:
        return ast.parse(source).body
    except (SyntaxError, ValueError) as error:
        raise Unreadable from error


def _definition(function: FunctionType, cell: list[ast.stmt]) -> tuple[str, ast.stmt]:
    first = function.__code__.co_firstlineno
    for statement in cell:
        match statement:
            case ast.FunctionDef(name=name, decorator_list=above) if name == function.__name__:
                if first == (above[0] if above else statement).lineno:
                    return name, statement
            case ast.Assign(targets=[ast.Name(id=name)], value=ast.Lambda(lineno=line)):
                if first == line:
                    return name, statement
    raise Unreadable


def _defines(statement: ast.stmt, name: str, value: Any) -> bool:
    """Whether this is the helper of that name, or the constant that the name still holds."""
    match statement:
        case ast.FunctionDef(name=defined) | ast.ClassDef(name=defined):
            return defined == name and callable(value)
        case ast.Assign(targets=[ast.Name(id=defined)], value=ast.Lambda()):
            return defined == name and callable(value)
        case ast.Assign(targets=[ast.Name(id=defined)], value=ast.Constant(value=constant)):
            return defined == name and type(value) is type(constant) and value == constant
    return False


def _in_order(node: ast.AST) -> Iterator[ast.AST]:
    yield node
    for child in ast.iter_child_nodes(node):
        if child._fields:  # operators and contexts are shared objects, with no place of their own
            yield from _in_order(child)
