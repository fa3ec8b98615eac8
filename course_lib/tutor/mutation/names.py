"""Mutations of what a line refers to: variables and indexes."""

import ast
import builtins
from collections.abc import Iterator
from difflib import SequenceMatcher
from itertools import combinations, permutations
from typing import Any

import numpy as np
import pandas as pd

from course_lib.tutor.flat import element_kind, is_array, is_integer, is_number
from course_lib.tutor.mutation.advice import COMMON, OBVIOUS, RARE, UNCOMMON, Advice, Rarity
from course_lib.tutor.mutation.mutations import Mutation, altered, filled, replacing
from course_lib.tutor.program import callee, names_in
from course_lib.tutor.trace import UNKNOWN, Trace

OUTSIDE = Advice(
    "notebook's variable",
    "{0} is a variable of the notebook, not of your function. It stays the same when the check "
    "passes in other data, so work from the arguments.",
)
VARIABLE = Advice("wrong variable", "Is {0} the variable that you need here?")
ONE_OF_TWO = Advice("wrong variable", "Check each use of {0} on this line.")
EXCHANGED = Advice("wrong variable", "Check which role each variable plays in {0}.")
EXPRESSION = Advice("wrong variable", "Is {0} the quantity that you need here?")
ALL_ROWS = Advice("rows", "{0} is used whole here. Which of its rows or entries should take part?")
SOME_ROWS = Advice("rows", "Check which rows or entries {0} selects.")
OTHER_ROWS = Advice("rows", "Check which rows are given to {0}.")
AXIS = Advice("index", "In {0}, which index counts rows, and which columns?")
BY_LABEL = Advice("index", "In {0}, are these labels or positions? They differ in this table.")


def mutations(trace: Trace, node: Any) -> Iterator[Mutation]:
    match node:
        case ast.Name(ctx=ast.Load()):
            yield from _name(trace, node)
        case ast.Subscript():
            yield from _subscript(trace, node)
        case ast.Call(args=[ast.Name() as one, ast.Name() as other, *_]):
            yield from _other_rows(trace, node, one, other)
        case ast.Assign(value=ast.expr() as whole) | ast.Return(value=ast.expr() as whole):
            yield from _exchanges(trace, whole)
    is_compound = isinstance(node, ast.Call | ast.BinOp | ast.Subscript | ast.Attribute)
    if is_compound and (value := trace.value(node)) is not UNKNOWN and not callable(value):
        for name, other in trace.variables(node):
            if other is not UNKNOWN and _unlikeness(value, other) == 0:
                is_near = name in trace.unused | trace.counters(node) | names_in(node)
                yield replacing(node, filled("A", name), UNCOMMON if is_near else RARE, EXPRESSION)
        if is_integer(value):
            yield from counts(trace, node, RARE, EXPRESSION)


def _name(trace: Trace, node: ast.Name) -> Iterator[Mutation]:
    program, value, above = trace.program, trace.value(node), trace.program.parent[node]
    own = dict(trace.variables(node))
    is_outside = node in program.notebook_variables
    is_undefined = value is UNKNOWN and node.id not in {*own, *program.namespace, *vars(builtins)}
    if not (is_outside or is_undefined or node.id in own):
        return
    value = own.get(node.id, value) if value is UNKNOWN else value
    repeated = sum(_is_name(n, node.id) and n.lineno == node.lineno for n in trace.live) > 1
    advice = OUTSIDE if is_outside else ONE_OF_TWO if repeated else VARIABLE
    for name, other in own.items():
        unlike = _unlikeness(value, other)
        if name == node.id or unlike is None:
            continue
        is_similar = name in trace.unused or SequenceMatcher(None, name, node.id).ratio() > 0.6
        rarity = Rarity(min(RARE, COMMON + unlike + (not is_similar)))
        rarity = OBVIOUS if is_outside or is_undefined else rarity
        yield replacing(node, filled("A", name), rarity, advice, same=f"{node.id} to {name}")
    if is_integer(value) or is_undefined:
        yield from counts(trace, node, OBVIOUS if is_outside or is_undefined else RARE, advice)
    if is_array(value) and not isinstance(above, ast.Subscript) and callee(above) != "len":
        yield from _selections(trace, node, value, own)


def _other_rows(trace: Trace, call: Any, one: ast.Name, other: ast.Name) -> Iterator[Mutation]:
    """Two arguments that go together, such as a model's X and y, from another set of rows."""
    given = trace.value(one), trace.value(other)
    arrays = {name: value for name, value in trace.variables(call) if is_array(value)}
    for names in permutations(sorted(arrays), 2) if all(map(is_array, given)) else ():
        values = [arrays[name] for name in names]
        is_alike = all(a.ndim == b.ndim for a, b in zip(given, values, strict=True))
        is_other = len(values[0]) != len(given[0]) or trace.unused.issuperset(names)
        if is_alike and is_other and len(values[0]) == len(values[1]):
            changes = {one: filled("A", names[0]), other: filled("A", names[1])}
            yield Mutation(COMMON, OTHER_ROWS, changes, (call,))


def _exchanges(trace: Trace, whole: Any) -> Iterator[Mutation]:
    uses: list[Any] = [node for node in ast.walk(whole) if _is_name(node) and node in trace.values]
    own = {n.id: trace.value(n) for n in uses if n.id not in trace.program.from_notebook}
    for one, other in combinations(own, 2):
        if _unlikeness(own[one], own[other]) == 0 and not callable(own[one]):
            changes = {node: filled("A", other) for node in uses if _is_name(node, one)}
            changes |= {node: filled("A", one) for node in uses if _is_name(node, other)}
            yield Mutation(UNCOMMON, EXCHANGED, changes, (whole, one, other))


def counts(trace: Trace, node: Any, rarity: Rarity, advice: Advice) -> Iterator[Mutation]:
    """With the length of an argument in place of `node`."""
    seen = {trace.value(node)} if is_integer(trace.value(node)) and advice is not OUTSIDE else set()
    for name, value in trace.arguments.items():
        if is_array(value) or isinstance(value, list):
            for axis, size in enumerate(value.shape if is_array(value) else [len(value)]):
                if size not in seen:
                    seen.add(size)
                    new = filled(f"A.shape[{axis}]" if axis else "len(A)", name)
                    yield replacing(node, new, rarity, advice, same=f"{ast.unparse(node)} {size}")


def _selections(trace: Trace, node: Any, value: Any, own: dict[str, Any]) -> Iterator[Mutation]:
    indexes = {
        n.id
        for s in trace.program.of_type(ast.Subscript)
        for n in ast.walk(s.slice)
        if isinstance(n, ast.Name)
    }
    for name, index in own.items():
        kind = element_kind(index)
        if name == node.id or not (name in indexes | trace.unused or kind in ("b", "i")):
            continue
        if kind in ("b", "i") or is_integer(index) or index is UNKNOWN:
            by_position = isinstance(value, pd.Series | pd.DataFrame) and kind != "b"
            is_likely = name in trace.unused or (kind and name in trace.counters(node))
            rarity = COMMON if is_likely else UNCOMMON if name in indexes else RARE
            for form in (
                ["A[B]", "A[~B]"] if kind == "b" else ["A.iloc[B]" if by_position else "A[B]"]
            ):
                yield replacing(
                    node, filled(form, node, name), rarity, ALL_ROWS, same=f"{form} {name}"
                )


def _subscript(trace: Trace, node: Any) -> Iterator[Mutation]:
    index, whole = node.slice, node.value
    if (
        isinstance(node.ctx, ast.Load)
        and not isinstance(index, ast.Constant)
        and getattr(whole, "attr", "") not in ("r_", "c_")
    ):
        by_indexer = isinstance(whole, ast.Attribute) and whole.attr in ("loc", "iloc")
        new = whole.value if by_indexer else whole
        yield replacing(node, new, UNCOMMON, SOME_ROWS, same=f"without {ast.unparse(index)}")
    if isinstance(trace.value(whole), pd.Series | pd.DataFrame):
        yield replacing(
            node, altered(node, value=filled("A.iloc", whole)), UNCOMMON, BY_LABEL, same="iloc"
        )
    if isinstance(index, ast.Tuple) and len(index.elts) == 2:
        yield replacing(
            node, altered(node, slice=altered(index, elts=index.elts[::-1])), COMMON, AXIS
        )
    elif np.ndim(trace.value(whole) if is_array(trace.value(whole)) else 0) == 2:
        columns = ast.Tuple([ast.Slice(), index], ast.Load())
        yield replacing(node, altered(node, slice=columns), UNCOMMON, AXIS)
    for part in index.elts if isinstance(index, ast.Tuple) else [index]:
        if isinstance(part, ast.Slice):
            yield from _slice(node, part)


def _slice(node: Any, part: Any) -> Iterator[Mutation]:
    others = [altered(part, lower=part.upper, upper=part.lower), altered(part, lower=None)]
    others += [
        altered(part, upper=None),
        altered(part, step=None if part.step else ast.Constant(-1)),
    ]
    if part.upper and not part.lower:
        others.append(altered(part, lower=filled("-A", part.upper), upper=None))
    if not part.lower:
        others.append(altered(part, lower=ast.Constant(1)))
    if part.upper:
        for step in ("+ 1", "- 1"):
            ends = [filled(f"A {step}", end) for end in (part.lower or ast.Constant(0), part.upper)]
            others.append(altered(part, lower=ends[0], upper=ends[1]))
    for other in others:
        if ast.dump(other) != ast.dump(part):
            yield replacing(part, other, UNCOMMON, SOME_ROWS, node)


def _unlikeness(value: Any, other: Any) -> int | None:
    """0 for values of one type and shape, else 1. None if one cannot stand for the other."""
    if value is UNKNOWN or other is UNKNOWN or (is_number(value) and is_number(other)):
        return 0
    if is_array(value) and is_array(other):
        return int(
            value.ndim != other.ndim or (element_kind(value) == "b") != (element_kind(other) == "b")
        )
    if type(value) is type(other):
        return 0
    both = (value, other)
    return (
        1 if all(is_number(v) or is_array(v) or isinstance(v, list | tuple) for v in both) else None
    )


def _is_name(node: Any, name: str = "") -> bool:
    return isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load) and name in ("", node.id)
