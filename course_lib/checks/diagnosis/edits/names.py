"""Edits of what a line refers to: variables, constants, text and indexes."""

import ast
import builtins
import re
from collections.abc import Iterator
from difflib import SequenceMatcher, get_close_matches
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from course_lib.checks.diagnosis.edits.edit import (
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
from course_lib.checks.diagnosis.edits.vocabulary import OPTIONS
from course_lib.checks.diagnosis.program import names_in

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
FIXED = Fault("fixed value", "{0} is fixed, where the value should depend on the arguments.")
NUMBER = Fault("wrong number", "{0} is not the number that is needed in {1}.")
POWER = Fault("power", "The power in {1} is not the one that the formula has.")
POSITION = Fault(
    "index", "{1} picks the wrong item. Print it, and remember that Python counts from 0."
)
SETTING = Fault("option", "The setting {1} is not the one that this exercise needs.")
TEXT = Fault(
    "wrong label", "{0} is not the right choice here. Compare it with the exercise's wording."
)
QUOTED = Fault(
    "wrong label", "In quotes, {0} is a fixed piece of text, and not the variable of that name."
)
FORMULA = Fault("model formula", "The formula {0} does not describe the model that is asked for.")
ALL_ROWS = Fault("rows", "{0} is used whole here. Which of its rows or entries should take part?")
SOME_ROWS = Fault("rows", "{0} does not select the rows or entries that are needed here.")
AXIS = Fault(
    "index", "{0} selects along the wrong axis. Which index counts rows, and which columns?"
)
BY_LABEL = Fault("index", "{0} mixes up labels and positions, which differ in this table.")


def edits(scene: Scene, node: Any) -> Iterator[Edit]:
    match node:
        case ast.Name(ctx=ast.Load()):
            yield from _name(scene, node)
        case ast.Constant(value=bool(value)):
            yield replacing(
                node, ast.Constant(not value), 2.5, SETTING, node, _context(scene, node)
            )
        case ast.Constant(value=int() | float()):
            yield from _number(scene, node)
        case ast.Constant(value=str()):
            yield from _text(scene, node)
        case ast.Subscript():
            yield from _subscript(scene, node)
        case ast.Assign(value=ast.expr() as whole) | ast.Return(value=ast.expr() as whole):
            yield from _exchanges(scene, whole)
    is_compound = isinstance(node, ast.Call | ast.BinOp | ast.Subscript | ast.Attribute)
    if is_compound and (value := scene.value(node)) is not UNKNOWN and not callable(value):
        for name, other in scene.variables(node):
            if other is not UNKNOWN and _distance(value, other) == 0:
                is_inside = name in names_in(node)
                cost = 3.2 if name in scene.unused else 4.0 if is_inside else 5.8
                yield replacing(
                    node, filled("A", name), cost, TOO_MUCH if is_inside else EXPRESSION
                )
        if is_integer(value):
            yield from _counts(scene, node, 5.2, EXPRESSION)


def _name(scene: Scene, node: ast.Name) -> Iterator[Edit]:
    program, value = scene.program, scene.value(node)
    own = dict(scene.variables(node))
    is_outside = node in program.outside_names
    is_undefined = value is UNKNOWN and node.id not in {*own, *program.namespace, *vars(builtins)}
    if not (is_outside or is_undefined or node.id in own):
        return
    value = program.namespace[node.id] if is_outside else own.get(node.id, value)
    value = value if scene.value(node) is UNKNOWN else scene.value(node)
    repeated = sum(_is_name(n, node.id) and n.lineno == node.lineno for n in scene.live) > 1
    fault = OUTSIDE if is_outside else ONE_OF_TWO if repeated else VARIABLE
    for name, other in own.items():
        distance = _distance(value, other)
        if name == node.id or distance is None:
            continue
        cost = 1.2 + distance / 3 if is_outside or is_undefined else 3.3 + distance
        cost -= (0.9 if is_outside else 1.8) * (name in scene.unused)
        cost -= 0.8 * SequenceMatcher(None, name, node.id).ratio()
        yield replacing(node, filled("A", name), cost, fault, same=f"{node.id} to {name}")
    if is_integer(value) or is_undefined:
        yield from _counts(scene, node, 1.0 if is_outside or is_undefined else 4.6, fault)
    if is_outside or is_undefined:
        for name, column in _columns(scene, own):
            yield replacing(
                node, filled("A[B]", name, column), 2.5, fault, same=f"{node.id} {name}"
            )
    elif is_array(value) and not isinstance(program.parent[node], ast.Subscript):
        yield from _selections(scene, node, value, own)


def _exchanges(scene: Scene, whole: Any) -> Iterator[Edit]:
    uses = [node for node in ast.walk(whole) if _is_name(node) and node in scene.values]
    own = {node.id: scene.value(node) for node in uses if node.id not in scene.program.globals}  # type: ignore[attr-defined]
    for one, other in combinations(own, 2):
        if _distance(own[one], own[other]) == 0 and not callable(own[one]):
            changes = {node: filled("A", other) for node in uses if _is_name(node, one)}
            changes |= {node: filled("A", one) for node in uses if _is_name(node, other)}
            yield Edit(3.2, EXCHANGED, changes, (whole, one, other))


def _counts(scene: Scene, node: Any, cost: float, fault: Fault) -> Iterator[Edit]:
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


def _number(scene: Scene, node: Any) -> Iterator[Edit]:
    value, context = node.value, _context(scene, node)
    above = scene.program.parent[node]
    fault = NUMBER
    if isinstance(above, ast.keyword):
        fault = SETTING
    elif isinstance(above, ast.BinOp) and isinstance(above.op, ast.Pow) and above.right is node:
        fault = POWER
    elif isinstance(context, ast.Subscript):
        fault = POSITION
    others: dict[float, float]
    # The likeliest come last, so that their cost is the one kept.
    if isinstance(value, int):
        others = {2 * value: 4.4, -value: 3.8, 2: 3.4, 1: 3, 0: 3, value + 1: 2.6, value - 1: 2.6}
        others |= {0.5: 3.4 if fault is POWER else 4.6}
    else:
        others = dict.fromkeys([0, 0.5, 1, 2], 3.6) | {0.05: 3.2, value / 10: 3, value * 10: 3}
        related = [1 - value, value / 2, value * 2, (1 + value) / 2, 2 * value - 1]
        others |= dict.fromkeys(related, 2.8)
    for other, cost in others.items():
        if other != value:
            same = f"{value} to {other} in {type(above).__name__}"
            yield replacing(node, ast.Constant(other), cost, fault, node, context, same=same)
    for name, other in scene.variables(node):
        if is_number(other) and (name in scene.unused or fault is not POWER):
            forms = ["A", "1 - A", "(1 + A) / 2", "(1 - A) / 2"] if 0 < value < 1 else ["A"]
            for form in forms:
                cost = (1.4 if name in scene.unused else 4.2) + 0.3 * (form != "A")
                yield replacing(
                    node, filled(form, name), cost, FIXED, same=f"{value} {form} {name}"
                )
    for name, other in scene.arguments.items():
        if value == 0 and fault is NUMBER and is_array(other) and other.ndim == 1:
            yield replacing(node, filled("np.mean(A)", name), 3.6, FIXED, same=f"mean {name}")
    if isinstance(value, int) and value and fault is not POWER:
        yield from _counts(scene, node, 2.2 if value > 2 else 3.9, FIXED)


def _text(scene: Scene, node: Any) -> Iterator[Edit]:
    text = node.value
    if "~" in text or isinstance(scene.program.parent[node], ast.JoinedStr):
        yield from (replacing(node, ast.Constant(other), 3, FORMULA) for other in _formulas(text))
        return
    for name, value in scene.variables(node):
        if isinstance(value, str):
            cost = 1 if name == text else 1.5 if name in scene.unused else 4
            fault = QUOTED if name == text else FIXED
            yield replacing(node, filled("A", name), cost, fault, same="quoted" * (name == text))
    others = dict.fromkeys(w for family in OPTIONS if text.lower() in family for w in family)
    for family in _labels(scene):
        near = get_close_matches(text, family, 12, cutoff=0) if text in family else []
        others |= dict.fromkeys(near or get_close_matches(text, family))
    for rank, other in enumerate(word for word in others if word != text):
        spelled = other.upper() if text.isupper() and text.lower() in others else other
        cost = 2.4 + rank / 8
        change = sorted(set(text.split("_")) ^ set(other.split("_")))
        yield replacing(node, ast.Constant(spelled), cost, TEXT, same=f"words {change}")


def _labels(scene: Scene) -> Iterator[list[str]]:
    """The column names and categories in the arguments."""
    for value in scene.arguments.values():
        if isinstance(value, pd.DataFrame):
            yield [str(name) for name in value.columns]
            for _, column in value.select_dtypes(exclude=["number", "bool"]).items():
                yield [str(label) for label in column.dropna().unique()[:12]]


def _formulas(text: str) -> Iterator[str]:
    left, _, right = text.partition("~")
    if left.strip() and right.strip():
        yield from (f"{right} ~ {left}", f"{text} - 1")
    swaps = [
        (r"\+", "*"),
        (r"(?<!\*)\*(?!\*)", "+"),
        (":", "*"),
        (r"-\s*1\b", ""),
        (r"\b0\s*\+", ""),
    ]
    swaps += [(r"\+[^+]+", ""), (r"\w+\s*(\*\*|\^)\s*\d", r"I(\g<0>)"), (r"log10|log2", "log")]
    swaps += [(r"(?<![\w.(])[a-z]\w+(?![\w.(])", r"np.log(\g<0>)")]
    for pattern, new in swaps:
        for found in re.finditer(pattern, text):
            yield text[: found.start()] + found.expand(new).replace("^", "**") + text[found.end() :]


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


def _context(scene: Scene, node: Any) -> Any:
    """The smallest piece of code around a constant that a reader would recognize."""
    partial = (ast.Tuple, ast.List, ast.UnaryOp, ast.Slice, ast.arguments)
    return next(above for above in scene.program.ancestors(node) if not isinstance(above, partial))


def _distance(value: Any, other: Any) -> float | None:
    """How unlike two values are in type and shape. None if one cannot stand for the other."""
    if value is UNKNOWN or other is UNKNOWN:
        return 0.6
    if is_number(value) and is_number(other):
        return 0.7 * (is_integer(value) != is_integer(other))
    if is_array(value) and is_array(other):
        unlike = (value.shape != other.shape) / 2 + 1.5 * (value.ndim != other.ndim)
        return unlike + 1.2 * (element_kind(value) != element_kind(other))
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
