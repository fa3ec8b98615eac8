"""What can be seen in the values while the function runs."""

import ast
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from course_lib.tutor.edits import arithmetic, omissions, statements
from course_lib.tutor.edits.edit import Fault, Scene, element_kind, is_array, is_number
from course_lib.tutor.finding import Finding
from course_lib.tutor.flat import flat
from course_lib.tutor.program import callee

BROADCAST = Fault(
    "broadcasting",
    "{0} combines shapes {1} and {2}. NumPy pairs every entry of one with every entry of the "
    "other, and gets {3}.",
)
INVERTED = Fault(
    "index",
    "{0} negates whole numbers, and gives other positions. `~` means not only for True and False.",
)
ALIGNED = Fault(
    "alignment",
    "In {0}, pandas matches the two sides by index label. Their labels differ, so it fills in NaN.",
)
TRUNCATED = Fault(
    "whole numbers",
    "{0} holds whole numbers only, so the fractions that you store in it are cut off.",
)
WRAPPED = Fault("index", "{0} is reached with the index -1, which Python takes as the last item.")
SINGLE = Fault(
    "shape", "{0} has one axis, so `.T` changes nothing, and this product is a single number."
)


def faults_in_values(scene: Scene, cleared: set[Any]) -> Iterator[Finding]:
    for node in scene.live:
        if node not in cleared and (found := _fault_at(scene, node)):
            fault, *shown = found
            words = [scene.program.quote(x) if isinstance(x, ast.AST) else x for x in shown]
            # A variable of the wrong type is put right where it is made.
            is_variable = fault in (omissions.MASK, TRUNCATED) and isinstance(shown[0], ast.Name)
            setters = scene.flow.setters(shown[0]) if is_variable else []
            made = [s for s in setters if isinstance(getattr(s, "targets", [0])[0], ast.Name)]
            place = made[0] if len(made) == 1 else node
            yield Finding(fault.kind, fault.text.format(*words), (place.lineno,))


def _fault_at(scene: Scene, node: Any) -> tuple[Any, ...] | None:
    value = scene.value(node)
    match node:
        case ast.BinOp(left=left, right=right):
            return _operation(scene, node, scene.value(left), scene.value(right))
        case ast.UnaryOp(op=ast.Invert()) if element_kind(value) == "i":
            return INVERTED, node
        case ast.Subscript(value=whole, slice=index):
            positions = scene.value(index)
            is_flags = element_kind(positions) == "i" and set(np.ravel(positions)) == {0, 1}
            if is_flags and positions.size == np.size(scene.value(whole)) > 4:
                return omissions.MASK, index
            turns = scene.values.get(index, [])
            if isinstance(index, ast.BinOp) and len(turns) > 2 and is_number(turns[0]):
                return (WRAPPED, node) if turns[:2] == [-1, 0] else None
        case ast.Assign(targets=[ast.Subscript(value=array)]):
            stored = flat(scene.values.get(node.value, []) or [0.0])
            is_whole = (
                isinstance(scene.value(array), np.ndarray)
                and element_kind(scene.value(array)) == "i"
            )
            if is_whole and stored is not None and (stored != stored.round()).any():
                return TRUNCATED, array
        case ast.Expr(value=made) if callee(made) not in ("pop", "hist", "fit_transform"):
            is_last = node is scene.program.main.body[-1]
            if is_array(scene.value(made)) and not is_last and "plot" not in ast.unparse(made):
                return statements.DISCARDED, made
    return None


def _operation(scene: Scene, node: Any, left: Any, right: Any) -> tuple[Any, ...] | None:
    value = scene.value(node)
    if isinstance(node.op, ast.BitXor) and isinstance(node.right, ast.Constant):
        return arithmetic.CARET, node
    if not (is_array(left) and is_array(right)):
        return None
    if isinstance(node.op, ast.MatMult):
        is_turned = isinstance(node.right, ast.Attribute) and node.right.attr == "T"
        return (SINGLE, node.right.value) if is_turned and left.ndim == right.ndim == 1 else None
    if {left.shape, right.shape} == {(len(left),), (len(left), 1)} and len(left) > 1:
        is_meant = any(word in ast.unparse(node) for word in ("None", "newaxis", "reshape"))
        if not is_meant and not np.array_equal(np.ravel(left), np.ravel(right)):
            return BROADCAST, node, left.shape, right.shape, f"{len(left)} by {len(left)} values"
    if all(isinstance(side, pd.Series) for side in (left, right, value)) and value.hasnans:
        is_new = not (left.hasnans or right.hasnans or left.index.equals(right.index))
        return (ALIGNED, node) if is_new else None
    return None


def first_nan(scene: Scene) -> str:
    """A remark, since the cause may lie in any line before it."""
    for node in scene.values:  # in the order in which they were reached
        if isinstance(node, ast.BinOp | ast.Call) and has_nan(scene.values[node]):
            parts = (part for part in ast.walk(node) if part is not node and part in scene.values)
            if not any(has_nan(scene.values[part]) for part in parts):
                return (
                    f"The first NaN comes from {scene.program.quote(node)} on line {node.lineno}."
                )
    return ""


def has_nan(values: list[Any]) -> bool:
    return any((numbers := flat(v)) is not None and np.isnan(numbers).any() for v in values[:50])
