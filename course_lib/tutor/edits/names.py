"""Edits of what a line refers to: variables and indexes."""

import ast
import builtins
from collections.abc import Iterator
from difflib import SequenceMatcher
from itertools import combinations, permutations
from typing import Any

import numpy as np
import pandas as pd

from course_lib.tutor.edits.edit import (
    UNKNOWN,
    Edit,
    Fault,
    Scene,
    altered,
    element_kind,
    filled,
    is_array,
    is_integer,
    is_number,
    replacing,
)
from course_lib.tutor.program import callee, names_in

OUTSIDE = Fault(
    "notebook's variable",
    "{0} is a variable of the notebook, not of your function. It stays the same when the check "
    "passes in other data, so work from the arguments.",
)
VARIABLE = Fault("wrong variable", "{0} is not the variable that is needed here.")
ONE_OF_TWO = Fault("wrong variable", "One use of {0} on this line should be something else.")
EXCHANGED = Fault("wrong variable", "Check which role each variable plays in {0}.")
TOO_MUCH = Fault("extra step", "{0} does more than is needed here.")
EXPRESSION = Fault("wrong variable", "{0} is not the quantity that is needed here.")
ALL_ROWS = Fault("rows", "{0} is used whole here. Which of its rows or entries should take part?")
SOME_ROWS = Fault("rows", "{0} does not select the rows or entries that are needed here.")
OTHER_ROWS = Fault("rows", "{0} is given the wrong set of rows.")
AXIS = Fault(
    "index", "{0} selects along the wrong axis. Which index counts rows, and which columns?"
)
BY_LABEL = Fault("index", "{0} mixes up labels and positions, which differ in this table.")


def edits(scene: Scene, node: Any) -> Iterator[Edit]:
    match node:
        case ast.Name(ctx=ast.Load()):
            yield from _name(scene, node)
        case ast.Subscript():
            yield from _subscript(scene, node)
        case ast.Call(args=[ast.Name() as one, ast.Name() as other, *_]):
            yield from _other_rows(scene, node, one, other)
        case ast.Assign(value=ast.expr() as whole) | ast.Return(value=ast.expr() as whole):
            yield from _exchanges(scene, whole)
    is_compound = isinstance(node, ast.Call | ast.BinOp | ast.Subscript | ast.Attribute)
    if is_compound and (value := scene.value(node)) is not UNKNOWN and not callable(value):
        for name, other in scene.variables(node):
            if other is not UNKNOWN and _distance(value, other) == 0:
                is_inside = name in names_in(node)
                cost = 3.2 if name in scene.unused else 4.0 if is_inside else 5.8
                cost = min(cost, 3.9) if name in scene.counters(node) and is_number(value) else cost
                yield replacing(
                    node, filled("A", name), cost, TOO_MUCH if is_inside else EXPRESSION
                )
        if is_integer(value):
            yield from counts(scene, node, 5.2, EXPRESSION)


def _name(scene: Scene, node: ast.Name) -> Iterator[Edit]:
    program, value, above = scene.program, scene.value(node), scene.program.parent[node]
    own = dict(scene.variables(node))
    is_outside = node in program.outside_names
    is_undefined = value is UNKNOWN and node.id not in {*own, *program.namespace, *vars(builtins)}
    if not (is_outside or is_undefined or node.id in own):
        return
    value = program.namespace[node.id] if is_outside else own.get(node.id, value)
    value = value if scene.value(node) is UNKNOWN else scene.value(node)
    repeated = sum(_is_name(n, node.id) and n.lineno == node.lineno for n in scene.live) > 1
    fault = OUTSIDE if is_outside else ONE_OF_TWO if repeated else VARIABLE
    loops = [s for s in scene.flow.setters(node) if isinstance(s, ast.For)]
    is_left_over = bool(loops) and node.id not in scene.counters(node)  # from a loop that has ended
    for name, other in own.items():
        distance = _distance(value, other)
        if name == node.id or distance is None:
            continue
        distance *= not (callee(above) == "len" and hasattr(other, "__len__"))
        cost = 1.2 + distance / 3 if is_outside or is_undefined else 3.3 + distance
        cost -= (0.9 if is_outside else 1.8) * (name in scene.unused)
        cost -= 0.8 * SequenceMatcher(None, name, node.id).ratio()
        cost -= 1.5 * is_left_over
        if name in scene.unused and _are_unpacked_together(scene, node, name):
            cost = max(cost, 2.8)  # the order of the names in that line is the likelier fault
        yield replacing(node, filled("A", name), cost, fault, same=f"{node.id} to {name}")
    if is_integer(value) or is_undefined:
        yield from counts(scene, node, 1.0 if is_outside or is_undefined else 4.6, fault)
    if is_outside or is_undefined:
        for name, column in _columns(scene, own):
            yield replacing(
                node, filled("A[B]", name, column), 2.5, fault, same=f"{node.id} {name}"
            )
    elif is_array(value) and not isinstance(above, ast.Subscript) and callee(above) != "len":
        yield from _selections(scene, node, value, own)


def _are_unpacked_together(scene: Scene, node: ast.Name, other: str) -> bool:
    targets = [t for setter in scene.flow.setters(node) for t in getattr(setter, "targets", ())]
    return any(other in names_in(target, ast.Store) for target in targets)


def _other_rows(scene: Scene, call: Any, one: ast.Name, other: ast.Name) -> Iterator[Edit]:
    """Two arguments that go together, such as a model's X and y, from another set of rows."""
    given = scene.value(one), scene.value(other)
    arrays = {name: value for name, value in scene.variables(call) if is_array(value)}
    for names in permutations(sorted(arrays), 2) if all(map(is_array, given)) else ():
        values = [arrays[name] for name in names]
        is_alike = all(a.ndim == b.ndim for a, b in zip(given, values, strict=True))
        is_other = len(values[0]) != len(given[0]) or scene.unused.issuperset(names)
        if is_alike and is_other and len(values[0]) == len(values[1]):
            changes = {one: filled("A", names[0]), other: filled("A", names[1])}
            yield Edit(3.2 - 0.7 * len(scene.unused & {*names}), OTHER_ROWS, changes, (call,))


def _exchanges(scene: Scene, whole: Any) -> Iterator[Edit]:
    uses = [node for node in ast.walk(whole) if _is_name(node) and node in scene.values]
    own = {node.id: scene.value(node) for node in uses if node.id not in scene.program.globals}  # type: ignore[attr-defined]
    for one, other in combinations(own, 2):
        if _distance(own[one], own[other]) == 0 and not callable(own[one]):
            changes = {node: filled("A", other) for node in uses if _is_name(node, one)}
            changes |= {node: filled("A", one) for node in uses if _is_name(node, other)}
            yield Edit(3.2, EXCHANGED, changes, (whole, one, other))


def counts(scene: Scene, node: Any, cost: float, fault: Fault) -> Iterator[Edit]:
    """With the length of an argument in place of `node`."""
    seen = {scene.value(node)} if is_integer(scene.value(node)) and fault is not OUTSIDE else set()
    for name, value in scene.arguments.items():
        if is_array(value) or isinstance(value, list):
            for axis, size in enumerate(value.shape if is_array(value) else [len(value)]):
                if size not in seen:
                    seen.add(size)
                    new = filled(f"A.shape[{axis}]" if axis else "len(A)", name)
                    yield replacing(node, new, cost, fault, same=f"{ast.unparse(node)} {size}")


def _columns(scene: Scene, own: dict[str, Any]) -> Iterator[tuple[str, Any]]:
    for name, table in own.items():
        if isinstance(table, pd.DataFrame):
            yield from ((name, other) for other, text in own.items() if isinstance(text, str))
            yield from ((name, ast.Constant(column)) for column in table.columns[:8])


def _selections(scene: Scene, node: Any, value: Any, own: dict[str, Any]) -> Iterator[Edit]:
    indexes = {
        n.id
        for s in scene.program.of_type(ast.Subscript)
        for n in ast.walk(s.slice)
        if isinstance(n, ast.Name)
    }
    for name, index in own.items():
        kind = element_kind(index)
        if name == node.id or not (name in indexes | scene.unused or kind in ("b", "i")):
            continue
        if kind in ("b", "i") or is_integer(index) or index is UNKNOWN:
            by_position = isinstance(value, pd.Series | pd.DataFrame) and kind != "b"
            cost = 3.4 - (name in scene.unused) + (name not in indexes)
            for form in (
                ["A[B]", "A[~B]"] if kind == "b" else ["A.iloc[B]" if by_position else "A[B]"]
            ):
                yield replacing(
                    node, filled(form, node, name), cost, ALL_ROWS, same=f"{form} {name}"
                )


def _subscript(scene: Scene, node: Any) -> Iterator[Edit]:
    index, whole = node.slice, node.value
    if isinstance(node.ctx, ast.Load) and not isinstance(index, ast.Constant):
        by_indexer = isinstance(whole, ast.Attribute) and whole.attr in ("loc", "iloc")
        new = whole.value if by_indexer else whole
        yield replacing(node, new, 3.8, SOME_ROWS, same=f"without {ast.unparse(index)}")
    if isinstance(scene.value(whole), pd.Series | pd.DataFrame):
        yield replacing(
            node, altered(node, value=filled("A.iloc", whole)), 3.4, BY_LABEL, same="iloc"
        )
    if isinstance(whole, ast.Attribute) and whole.attr in ("loc", "iloc"):
        yield replacing(node, altered(node, value=whole.value), 3.2, BY_LABEL, same="no indexer")
    if isinstance(index, ast.Tuple) and len(index.elts) == 2:
        yield replacing(node, altered(node, slice=altered(index, elts=index.elts[::-1])), 3, AXIS)
    elif np.ndim(scene.value(whole) if is_array(scene.value(whole)) else 0) == 2:
        columns = ast.Tuple([ast.Slice(), index], ast.Load())
        yield replacing(node, altered(node, slice=columns), 3.6, AXIS)
    for part in index.elts if isinstance(index, ast.Tuple) else [index]:
        if isinstance(part, ast.Slice):
            yield from _slice(scene, node, part)


def _slice(scene: Scene, node: Any, part: Any) -> Iterator[Edit]:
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
            yield replacing(part, other, 3.4, SOME_ROWS, node)
    for name, value in scene.variables(node):
        may_count = is_integer(value) or (value is UNKNOWN and name in scene.unused)
        if may_count and not (part.lower or part.upper):
            yield replacing(
                part, filled("A", name), 2 if name in scene.unused else 4.5, SOME_ROWS, node
            )
        elif is_integer(value) and part.upper and not part.lower:
            window = altered(part, lower=filled("A - B", part.upper, name))
            yield replacing(part, window, 4.5, SOME_ROWS, node, same=f"window {name}")


def _distance(value: Any, other: Any) -> float | None:
    """How unlike two values are in type and shape. None if one cannot stand for the other."""
    if value is UNKNOWN or other is UNKNOWN:
        return 0.6
    if is_number(value) and is_number(other):
        return 0.7 * (is_integer(value) != is_integer(other))
    if is_array(value) and is_array(other):
        unlike = (value.shape != other.shape) / 2 + 1.5 * (value.ndim != other.ndim)
        kinds = {element_kind(value), element_kind(other)}
        return unlike + (0 if len(kinds) == 1 else 0.5 if kinds == {"i", "f"} else 1.2)
    if type(value) is type(other):
        return 0
    sized = [is_array(v) or isinstance(v, list | tuple) for v in (value, other)]
    return (
        1.5
        if all(sized)
        else 2.5
        if any(sized) and (is_number(value) or is_number(other))
        else None
    )


def _is_name(node: Any, name: str = "") -> bool:
    return isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load) and name in ("", node.id)
