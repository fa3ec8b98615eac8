"""Edits that put in something that was left out: a root, a factor, a sign, a sort."""

import ast
from collections.abc import Iterator
from typing import Any

import pandas as pd

from course_lib.tutor.edits.arithmetic import NEGATED, OFF_BY_ONE
from course_lib.tutor.edits.edit import (
    UNKNOWN,
    Edit,
    Fault,
    Scene,
    element_kind,
    filled,
    is_array,
    is_integer,
    is_number,
    is_numeric,
    replacing,
)
from course_lib.tutor.flat import flat
from course_lib.tutor.flow import is_routine
from course_lib.tutor.program import callee
from course_lib.tutor.running.rewriting import has_value

POWER = Fault("power", "{0} enters with the wrong power. Check its squares and square roots.")
SIGN = Fault("sign", "{0} has the wrong sign.")
SIZE = Fault("sign", "{0} can be negative. Should its sign matter here?")
SCALE = Fault(
    "missing step",
    "{0} is not yet on the scale that is needed here. Which transformation is missing?",
)
COMPLEMENT = Fault("missing step", "{0} is the complement of what is needed here.")
RECIPROCAL = Fault("missing step", "{0} is upside down.")
FACTOR = Fault(
    "missing factor",
    "A factor or a divisor is missing from {0}. Compare it with the formula, term by term.",
)
TERM = Fault(
    "missing term", "A term is missing from {0}. Compare it with the formula, term by term."
)
CENTER = Fault("missing step", "{0} is measured from zero. From what should it be measured?")
SPREAD = Fault("missing step", "{0} is still in its original units.")
REDUCE = Fault("missing step", "{0} holds many values, where one that sums them up is needed.")
UNSORTED = Fault("order", "The values of {0} are not in the order that is needed here.")
SHAPE = Fault(
    "shape", "{0} does not have the shape that this operation needs. Print the shapes involved."
)
DIAGONAL = Fault("shape", "{0} is a whole matrix, and only some of its entries are needed.")
MASK = Fault(
    "index",
    "{0} holds whole numbers, which select by position. Only True and False select as a mask.",
)
LABELS = Fault(
    "alignment", "pandas matches {0} with the other side by index label, and not by position."
)
LIST = Fault("shape", "{0} is a plain list, which does not do arithmetic entry by entry.")
INTERCEPT = Fault(
    "intercept", "The model that is fitted to {0} lacks a column. Does it have an intercept?"
)
SHARED = Fault(
    "shared object", "{0} is not copied here, so a later change to it shows under both names."
)
UNSCALED = Fault("missing step", "{0} is given the predictors as they are. Do their units matter?")
GAPS = Fault("rows", "{0} holds missing values, which have to be dealt with first.")

_ANY = [
    ("np.sqrt(A)", 3.0, POWER),
    ("A ** 2", 3.0, POWER),
    ("-A", 3.7, SIGN),
    ("1 - A", 3.6, COMPLEMENT),
    ("2 * A", 3.9, FACTOR),
    ("A / 2", 3.9, FACTOR),
    ("np.log(A)", 4.2, SCALE),
    ("np.exp(A)", 4.6, SCALE),
    ("1 / A", 4.8, RECIPROCAL),
    ("A ** 3", 5.2, POWER),
    ("np.log10(A)", 5.4, SCALE),
    ("A * 100", 5.6, FACTOR),
    ("A / 100", 5.6, FACTOR),
]
_ARRAYS = [
    ("A - A.mean(axis=0)", 4.0, CENTER),
    ("A / A.std(axis=0)", 5.4, SPREAD),
    ("(A - A.mean(axis=0)) / np.std(A, axis=0)", 5.0, SPREAD),
    ("np.sum(A)", 4.6, REDUCE),
    ("np.mean(A)", 4.6, REDUCE),
]


def edits(scene: Scene, node: Any) -> Iterator[Edit]:
    above = scene.program.parent.get(node)
    is_constant = isinstance(node, ast.Constant) and isinstance(above, ast.Assign | ast.Call)
    if not (has_value(node) or is_constant) or getattr(above, "func", None) is node:
        return
    value = scene.value(node)
    if isinstance(above, ast.Attribute) and (value is UNKNOWN or above.attr in ("shape", "T")):
        return
    if callee(above) in ("len", "range") and not is_integer(value):
        return
    if value is UNKNOWN and isinstance(node, ast.Name) and node.id in scene.program.globals:
        return
    extra = _unlikeliness(scene, node) + 0.8 * (value is UNKNOWN)
    text = scene.pattern(node)
    for form, cost, fault, *parts in _forms(scene, node, value):
        new = filled(form, node, *parts)
        yield replacing(node, new, cost + extra, fault, same=f"{text} {form} {parts}")


def _unlikeliness(scene: Scene, node: Any) -> float:
    """An omission can be made good in many places, of which a tutor would choose few."""
    above, statement = scene.program.parent[node], scene.program.statement_of(node)
    if isinstance(statement, ast.For) and callee(statement.iter) != "range":
        return 0.8
    if isinstance(statement, ast.Assign) and _is_looked_up(statement.value):
        return 0.8
    if isinstance(statement, ast.Assign) and is_routine(statement.value):
        return 0.2 if isinstance(statement.value, ast.Name | ast.Constant) else 0.8
    if isinstance(node, ast.Name) and scene.flow.setters(node):
        return 0.25  # the line that works a quantity out comes before one that only uses it
    is_right = any(node in nodes for nodes in scene.stages.values())
    return 0.4 * is_right + 0.1 * isinstance(above, ast.BinOp)


def _is_looked_up(node: Any) -> bool:
    """Whether this is a column of a table, or what a fit holds."""
    match node:
        case (
            ast.Call(func=ast.Attribute(attr="to_numpy", value=inner))
            | ast.Attribute(attr="values", value=inner)
        ):
            return _is_looked_up(inner)
        case ast.Attribute():
            return True
    return isinstance(node, ast.Subscript) and isinstance(getattr(node.slice, "value", 0), str)


def _forms(scene: Scene, node: Any, value: Any) -> Iterator[tuple[Any, ...]]:
    above, kind = scene.program.parent[node], element_kind(value)
    selects = isinstance(above, ast.Slice | ast.Subscript) or callee(above) == "range"
    if is_integer(value) or value is UNKNOWN or kind == "i":
        cost = 3.2 if is_integer(value) else 4.2
        yield from [("A - 1", cost, OFF_BY_ONE), ("A + 1", cost, OFF_BY_ONE)]
        yield from [("A - 2", cost + 1.4, OFF_BY_ONE), ("A + 2", cost + 1.4, OFF_BY_ONE)]
    if kind == "b":
        yield "~A", 2.8, NEGATED
    if kind == "i" and (selects or isinstance(above, ast.UnaryOp)):
        yield "A.astype(bool)", 2.0, MASK
    if isinstance(value, list):
        yield from [
            ("np.array(A)", 3.0, LIST),
            ("A[::-1]", 4.4, UNSORTED),
            ("sorted(A)", 3.8, UNSORTED),
        ]
    if isinstance(node, ast.Name) and isinstance(above, ast.Assign) and hasattr(value, "copy"):
        yield "A.copy()", 2.5, SHARED
    if isinstance(node, ast.Call) and hasattr(value, "get_params") and hasattr(value, "predict"):
        scaler = "__import__('sklearn.preprocessing').preprocessing.StandardScaler()"
        yield f"__import__('sklearn.pipeline').pipeline.make_pipeline({scaler}, A)", 3.0, UNSCALED
    if is_array(value):
        yield from _arranged(scene, node, value)
    if (selects and getattr(above, "value", None) is not node) or kind == "b":
        return
    if is_numeric(value) or value is UNKNOWN:
        yield from _ANY
        seen = flat(scene.every_value(node))
        if seen is not None and seen.size and (seen < 0).all():
            yield "-A", 3.0, SIGN
        elif seen is None or value is UNKNOWN or (seen < 0).any():
            yield "abs(A)", 3.1, SIZE
        if not is_integer(value):
            yield from [("A + 1", 5.0, TERM), ("A - 1", 5.0, TERM)]
        yield from _ARRAYS if is_array(value) else ()
        yield from _combined(scene, node, value)


def _arranged(scene: Scene, node: Any, value: Any) -> Iterator[tuple[Any, ...]]:
    above = scene.program.parent[node]
    is_pandas = isinstance(value, pd.Series | pd.DataFrame)
    if value.ndim == 1:
        yield from [("np.sort(A)", 4.2, UNSORTED), ("A[::-1]", 4.4, UNSORTED)]
        if isinstance(above, ast.BinOp | ast.Call):
            yield "np.asarray(A)[:, None]", 4.4, SHAPE
    else:
        yield "A.T", 3.0, SHAPE
        if 1 in value.shape:
            yield "np.ravel(A)", 2.0, SHAPE
        elif value.shape[0] == value.shape[1]:
            yield "np.diag(A)", 3.0, DIAGONAL
    if is_pandas and isinstance(above, ast.BinOp):
        yield "A.to_numpy()", 3.0, LABELS
    if is_pandas and value.isna().any(axis=None):
        yield "A.dropna()", 3.4, GAPS
    if callee(above) in ("OLS", "WLS", "Logit", "lstsq", "predict"):
        yield "np.column_stack([np.ones(len(A)), A])", 2.4, INTERCEPT


def _combined(scene: Scene, node: Any, value: Any) -> Iterator[tuple[Any, ...]]:
    """With another variable or a count. A whole product or sum stands for its parts."""
    above = scene.program.parent[node]
    op = type(above.op) if isinstance(above, ast.BinOp) else None
    factors = [] if op in (ast.Mult, ast.Div) else ["A * {}", "A / {}"]
    terms = [] if op in (ast.Add, ast.Sub) else ["A - {}", "A + {}"]
    counts = set()
    for name, other in scene.variables(node):
        is_spare = name in scene.unused
        fits = is_number(other) or (is_numeric(other) and (is_array(value) or is_spare))
        if getattr(node, "id", None) != name and (fits or (other is UNKNOWN and is_spare)):
            cost = 2.7 if is_spare else 4.9 + 0.3 * is_array(other)
            yield from ((form.format("B"), cost, FACTOR, name) for form in factors)
            yield from ((form.format("B"), cost + 0.4, TERM, name) for form in terms)
            if terms and name in scene.centers:
                yield "A - B", 3.6, CENTER, name
            if is_spare or is_integer(other):
                yield from (
                    (form.format("np.sqrt(B)"), cost + 0.6, FACTOR, name) for form in factors
                )
            if is_spare:
                yield from ((form.format("B ** 2"), cost + 1, FACTOR, name) for form in factors)
        if name in scene.arguments and is_array(other) and len(other) not in counts:
            counts.add(len(other))
            for count, cost in (
                ("len(B)", 4.3),
                ("np.sqrt(len(B))", 5.0),
                ("(1 - 1 / len(B))", 5.6),
            ):
                yield from ((form.format(count), cost, FACTOR, name) for form in factors)
