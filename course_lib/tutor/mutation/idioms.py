"""Mutations of code that older libraries accepted, or that is written as on paper."""

import ast
import re
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from course_lib.tutor.flat import is_array
from course_lib.tutor.mutation.advice import OBVIOUS, Advice
from course_lib.tutor.mutation.mutations import Mutation, altered, filled, replacing
from course_lib.tutor.program import callee
from course_lib.tutor.trace import UNKNOWN, Trace

REMOVED = Advice(
    "removed from a library", "{0} has been removed from its library. Look up what replaced it."
)
GENERATOR = Advice("removed from a library", "`{1}` does not take a generator. Give it a list.")
ONE_NUMBER = Advice("wrong function", "{0} takes one number at a time, and is given an array.")
SQUARE = Advice("brackets", "The square brackets in {0} make a list. To group, use round brackets.")
CARET = Advice("^ for a power", "In {0}, `^` is not a power. Python writes powers with two stars.")
BROADCAST = Advice(
    "broadcasting",
    "{0} combines the shapes {1} and {2}, so NumPy pairs every entry of one with every entry of "
    "the other.",
)

_ATTRIBUTES = {
    "int": "int",
    "float": "float",
    "float_": "float",
    "object": "object",
    "asscalar": "float",
    "NaN": "np.nan",
    "Inf": "np.inf",
    "infty": "np.inf",
    "mat": "np.asmatrix",
    "product": "np.prod",
    "trapz": "np.trapezoid",
    "in1d": "np.isin",
    "round_": "np.round",
    "math": "__import__('math')",
    "ix": "A.loc",
    "as_matrix": "A.to_numpy",
    "iteritems": "A.items",
    "get_feature_names": "A.get_feature_names_out",
}
_KEYWORDS = {"sparse": "sparse_output", "base_estimator": "estimator", "normed": "density"}


def mutations(trace: Trace, node: Any) -> Iterator[Mutation]:
    match node:
        case ast.BinOp(op=ast.BitXor(), right=ast.Constant() | ast.UnaryOp() | ast.BinOp()):
            # `^` binds less tightly than arithmetic, so the student's text has to be read again.
            whole = [node, *(p for p in trace.program.ancestors(node) if isinstance(p, ast.expr))][
                -1
            ]
            meant = ast.parse(ast.unparse(whole).replace("^", "**"), mode="eval").body
            yield replacing(whole, _without_positions(meant), OBVIOUS, CARET, node, same="^")
        case ast.BinOp() if not isinstance(node.op, ast.MatMult):
            yield from _broadcast(trace, node)
        case ast.List(elts=[ast.BinOp() as inner]) if isinstance(
            trace.program.parent[node], ast.BinOp
        ):
            yield replacing(node, inner, OBVIOUS, SQUARE, same="round brackets")
        case ast.Call(func=ast.Attribute(value=ast.Name(id="math"), attr=name) as old, args=[x]):
            if trace.error and is_array(trace.value(x)):
                yield replacing(old, filled(f"np.{name}"), OBVIOUS, ONE_NUMBER, same="math")
    if trace.error and trace.value(node) is UNKNOWN:
        yield from _removed(trace, node)


def _broadcast(trace: Trace, node: ast.BinOp) -> Iterator[Mutation]:
    """A column against a flat array, which on paper are the same vector."""
    left, right = trace.value(node.left), trace.value(node.right)
    if not all(map(is_array, (left, right, trace.value(node)))):
        return
    if {left.shape, right.shape} == {(len(left),), (len(left), 1)} and len(left) > 1:
        is_meant = any(word in ast.unparse(node) for word in ("None", "newaxis", "reshape"))
        if not is_meant and not np.array_equal(np.ravel(left), np.ravel(right)):
            flattened = (filled("np.ravel(A)", side) for side in (node.left, node.right))
            new = altered(node, left=next(flattened), right=next(flattened))
            yield replacing(node, new, OBVIOUS, BROADCAST, node, left.shape, right.shape)


def _removed(trace: Trace, node: Any) -> Iterator[Mutation]:
    message = str(trace.error).partition("\n")[0]
    missing = re.findall(r"\w+(?=['`])", message) if type(trace.error) is AttributeError else []
    match node:
        case ast.Attribute(attr=name) if name in missing and name in _ATTRIBUTES:
            yield replacing(
                node, filled(_ATTRIBUTES[name], node.value), OBVIOUS, REMOVED, same=name
            )
        case ast.Call(func=ast.Attribute(attr="append", value=table) as old, args=[row]):
            if isinstance(trace.value(table), pd.DataFrame):
                longer = "__import__('pandas').concat([A, type(A)([B])], ignore_index=True)"
                yield replacing(node, filled(longer, table, row), OBVIOUS, REMOVED, old)
        case ast.Call(args=[ast.GeneratorExp() as items]) if callee(node).endswith("stack"):
            yield replacing(items, filled("list(A)", items), OBVIOUS, GENERATOR, node, callee(node))
        case ast.keyword(arg=str(name)) if name in _KEYWORDS and name in message:
            yield replacing(node, altered(node, arg=_KEYWORDS[name]), OBVIOUS, REMOVED)
        case ast.Call(keywords=[ast.keyword(arg="squared") as old]) if "squared" in message:
            root = filled("np.sqrt(A)", altered(node, keywords=[]))
            yield replacing(node, root, OBVIOUS, REMOVED, old, same="squared")


def _without_positions(tree: Any) -> Any:
    for node in ast.walk(tree):
        for name in node._attributes:
            delattr(node, name)
    return tree
