"""A solution as a syntax tree, to be run with one part replaced or with its values traced."""

import ast
import inspect
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from itertools import count
from typing import Any

import numpy as np

from autograder.kinds.parts import Method

Trace = Mapping[ast.AST, list[Any]]  # the values that each expression took during a call
MAX_TURNS = 100_000  # of its `while` loops, which a mutant may have made endless
_TRACED = (ast.Call, ast.BinOp, ast.UnaryOp, ast.Attribute, ast.Subscript, ast.Name, ast.ListComp)


class Solution:
    """The function `name`, with the helpers that its cell defines.

    The function is made to start with `x = x` for each parameter, so that a change to an argument
    is one more replaced expression.
    """

    def __init__(self, cell: ast.Module, name: str, namespace: Mapping[str, Any]) -> None:
        functions = {s.name: s for s in cell.body if isinstance(s, ast.FunctionDef)}
        self.name, self._namespace = name, {"np": np, **namespace}
        main = functions[name]
        self.parameters = [arg.arg for arg in (*main.args.posonlyargs, *main.args.args)]
        self.defaults = dict(
            zip(
                self.parameters[::-1],
                (inspect.unwrap(namespace[name]).__defaults__ or ())[::-1],
                strict=False,
            )
        )
        self.arguments = [ast.Name(parameter, ast.Load()) for parameter in self.parameters]
        main.body[:0] = [ast.Assign([ast.Name(a.id, ast.Store())], a) for a in self.arguments]
        self._tree = ast.fix_missing_locations(ast.Module(list(functions.values()), []))
        self.parent = {
            child: node for node in ast.walk(self._tree) for child in ast.iter_child_nodes(node)
        }
        self.expressions = [
            node for one in functions.values() for s in one.body for node in _expressions(s)
        ]
        self._values: dict[ast.AST, list[Any]] = defaultdict(list)
        self._traced = self._compiled(self._recording)

    @property
    def texts(self) -> list[str]:
        """Its strings and attributes, which hold the values of options and names of columns."""
        constants = [node.value for node in self.expressions if isinstance(node, ast.Constant)]
        attributes = [node.attr for node in self.expressions if isinstance(node, ast.Attribute)]
        return [text for text in dict.fromkeys(constants + attributes) if isinstance(text, str)]

    def traced(self) -> tuple[Method, Trace]:
        """The function, and the trace that calling it fills."""
        self._values = defaultdict(list)
        return self._traced, self._values

    def with_replaced(self, old: ast.AST, new: ast.AST) -> Method:
        return self._compiled(lambda node, copy: new if node is old else copy)

    def _recording(self, node: ast.AST, copy: Any) -> ast.AST:
        is_read = isinstance(getattr(node, "ctx", ast.Load()), ast.Load)
        if not (isinstance(node, _TRACED) and is_read and node in self.expressions):
            return copy
        place = ast.Constant(self.expressions.index(node))
        return ast.Call(ast.Name("_record", ast.Load()), [place, copy], [])

    def _record(self, place: int, value: Any) -> Any:
        kept = value.copy() if isinstance(value, np.ndarray) else value
        self._values[self.expressions[place]].append(kept)
        return value

    def _compiled(self, change: Callable[[ast.AST, Any], ast.AST]) -> Method:
        def rebuilt(node: Any) -> Any:
            if isinstance(node, list):
                return [rebuilt(item) for item in node]
            if not isinstance(node, ast.AST):
                return node
            copy = type(node)(**{field: rebuilt(part) for field, part in ast.iter_fields(node)})
            if isinstance(copy, ast.While):
                copy.body.insert(0, ast.parse("_turn()").body[0])
            return change(node, copy)

        turns = count()

        def turn() -> None:
            if next(turns) % MAX_TURNS == MAX_TURNS - 1:
                raise TimeoutError("The loop does not end.")

        namespace: dict[str, Any] = {**self._namespace, "_record": self._record, "_turn": turn}
        tree = ast.fix_missing_locations(rebuilt(self._tree))
        exec(compile(tree, "<solution>", "exec"), namespace)
        function: Method = namespace[self.name]
        return function


def _expressions(node: ast.AST) -> Iterator[ast.expr]:
    """Those that compute something: no pattern, assertion or error message."""
    if isinstance(node, ast.pattern | ast.Assert | ast.Raise):
        return
    if isinstance(node, ast.expr):
        yield node
    for child in ast.iter_child_nodes(node):
        yield from _expressions(child)
