"""Mutations that put in something that was left out: a root, a factor, a sign, a sort."""

import ast
from collections.abc import Iterator
from typing import Any

import pandas as pd

from course_lib.tutor.flat import element_kind, flat, is_array, is_integer, is_number, is_numeric
from course_lib.tutor.mutation.advice import COMMON, RARE, UNCOMMON, Advice
from course_lib.tutor.mutation.arithmetic import NEGATED, OFF_BY_ONE
from course_lib.tutor.mutation.constants import TAILS
from course_lib.tutor.mutation.mutations import Mutation, filled, replacing
from course_lib.tutor.program import callee
from course_lib.tutor.running.instrumenting import has_value
from course_lib.tutor.trace import UNKNOWN, Trace

POWER = Advice("power", "Check the squares and square roots around {0}.")
SIGN = Advice("sign", "Check the sign of {0}.")
SIZE = Advice("sign", "{0} can be negative. Should its sign matter here?")
SCALE = Advice("missing step", "Is {0} on the scale that you need here?")
COMPLEMENT = Advice("missing step", "Do you need {0} here, or its complement?")
RECIPROCAL = Advice("missing step", "Is {0} the right way up?")
FACTOR = Advice("missing factor", "Is a factor or a divisor missing from {0}?")
TERM = Advice("missing term", "Is a term missing from {0}?")
CENTER = Advice("missing step", "From what should {0} be measured?")
SPREAD = Advice("missing step", "Check the units of {0}.")
REDUCE = Advice("missing step", "{0} holds many values. Do you need them all, or one summary?")
UNSORTED = Advice("order", "Check the order of the values in {0}.")
SHAPE = Advice("shape", "Print the shape of {0}. Is that the shape that you need here?")
DIAGONAL = Advice("shape", "{0} is a whole matrix. Which of its entries do you need?")
MASK = Advice(
    "index", "{0} holds whole numbers, which select by position. A mask needs True and False."
)
LABELS = Advice("alignment", "pandas matches {0} with the other side by label, not by position.")
LIST = Advice("shape", "{0} is a plain list, which does not work entry by entry as an array does.")
SET = Advice("index", "{0} is a set, which cannot do the work of a list or an array.")
INTERCEPT = Advice("intercept", "Does {0} have a column for the intercept?")
SHARED = Advice(
    "shared object", "{0} is not copied here, so a later change shows under both names."
)
UNSCALED = Advice("missing step", "Are the predictors of {0} scaled, and by the right rows?")
GAPS = Advice("rows", "{0} holds missing values. What should happen to them?")

_ANY = [
    ("np.sqrt(A)", COMMON, POWER),
    ("A ** 2", COMMON, POWER),
    ("-A", UNCOMMON, SIGN),
    ("1 - A", UNCOMMON, COMPLEMENT),
    ("2 * A", UNCOMMON, FACTOR),
    ("A / 2", UNCOMMON, FACTOR),
    ("np.log(A)", UNCOMMON, SCALE),
    ("np.exp(A)", UNCOMMON, SCALE),
    ("1 / A", RARE, RECIPROCAL),
    ("A ** 3", RARE, POWER),
    ("np.log10(A)", RARE, SCALE),
    ("A * 100", RARE, FACTOR),
    ("A / 100", RARE, FACTOR),
]
_ARRAYS = [
    ("A - A.mean(axis=0)", UNCOMMON, CENTER),
    ("A / A.std(axis=0)", RARE, SPREAD),
    ("(A - A.mean(axis=0)) / np.std(A, axis=0)", RARE, SPREAD),
    ("np.sum(A)", UNCOMMON, REDUCE),
    ("np.mean(A)", UNCOMMON, REDUCE),
]


def mutations(trace: Trace, node: Any) -> Iterator[Mutation]:
    above = trace.program.parent.get(node)
    is_constant = isinstance(node, ast.Constant) and isinstance(above, ast.Assign | ast.Call)
    if not (has_value(node) or is_constant) or getattr(above, "func", None) is node:
        return
    value = trace.value(node)
    if isinstance(above, ast.Attribute) and (value is UNKNOWN or above.attr in ("shape", "T")):
        return
    if callee(above) in ("len", "range") and not is_integer(value):
        return
    if value is UNKNOWN and isinstance(node, ast.Name) and node.id in trace.program.from_notebook:
        return
    text, place = trace.pattern(node), _place(trace, node)
    for form, rarity, advice, *parts in _forms(trace, node, value):
        if advice is POWER and is_array(value) and value.ndim > 1:
            rarity = max(rarity, UNCOMMON)  # the entries that are picked from it come first
        new = filled(form, node, *parts)
        yield replacing(node, new, rarity, advice, place, same=f"{text} {form} {parts}")


def _place(trace: Trace, node: Any) -> Any:
    """What a variable lacks as it is returned, it lacked on the line that worked it out."""
    if isinstance(node, ast.Name) and node in trace.outputs:
        uses = [n for n in trace.live if getattr(n, "id", None) == node.id]
        match uses, trace.flow.setters(node):
            case [_, _], [ast.Assign(targets=[ast.Name()], value=value)]:
                return value
    return node


def _forms(trace: Trace, node: Any, value: Any) -> Iterator[tuple[Any, ...]]:
    above, kind = trace.program.parent[node], element_kind(value)
    selects = isinstance(above, ast.Slice | ast.Subscript) or callee(above) == "range"
    if is_integer(value) or value is UNKNOWN or kind == "i":
        yield from [("A - 1", COMMON, OFF_BY_ONE), ("A + 1", COMMON, OFF_BY_ONE)]
        yield from [("A - 2", RARE, OFF_BY_ONE), ("A + 2", RARE, OFF_BY_ONE)]
    if kind == "b":
        yield "~A", COMMON, NEGATED
    if kind == "i" and (selects or isinstance(above, ast.UnaryOp)):
        yield "A.astype(bool)", COMMON, MASK
    if isinstance(value, set) and trace.error:
        yield "sorted(A)", COMMON, SET
    if isinstance(value, list):
        yield from [
            ("np.array(A)", COMMON, LIST),
            ("A[::-1]", RARE, UNSORTED),
            ("sorted(A)", UNCOMMON, UNSORTED),
        ]
    if isinstance(node, ast.Name) and isinstance(above, ast.Assign) and hasattr(value, "copy"):
        yield "A.copy()", COMMON, SHARED
    if isinstance(node, ast.Call) and hasattr(value, "get_params") and hasattr(value, "predict"):
        scaler = "__import__('sklearn.preprocessing').preprocessing.StandardScaler()"
        yield (
            f"__import__('sklearn.pipeline').pipeline.make_pipeline({scaler}, A)",
            COMMON,
            UNSCALED,
        )
    if is_array(value):
        yield from _arranged(trace, node, value)
    if (selects and getattr(above, "value", None) is not node) or kind == "b":
        return
    if is_numeric(value) or value is UNKNOWN:
        # One side of a comparison can be bent in many ways until all of it is true.
        yield from () if isinstance(above, ast.Compare) else _ANY
        if is_number(value) and 0.5 < value < 1 and isinstance(above, ast.Call | ast.keyword):
            yield "(1 + A) / 2", COMMON, TAILS
        if is_number(value) and callee(above) == "predict":
            yield "[[A]]", COMMON, SHAPE
        seen = flat(trace.every_value(node))
        if seen is not None and seen.size and (seen < 0).all():
            yield "-A", COMMON, SIGN
        elif seen is None or value is UNKNOWN or (seen < 0).any():
            yield "abs(A)", UNCOMMON, SIZE
        if not is_integer(value):
            yield from [("A + 1", RARE, TERM), ("A - 1", RARE, TERM)]
        is_summary = callee(node) in ("mean", "median", "std")
        yield from _ARRAYS if is_array(value) and not is_summary else ()
        yield from _combined(trace, node, value)


def _arranged(trace: Trace, node: Any, value: Any) -> Iterator[tuple[Any, ...]]:
    above = trace.program.parent[node]
    is_pandas = isinstance(value, pd.Series | pd.DataFrame)
    if value.ndim == 1:
        yield from [("np.sort(A)", UNCOMMON, UNSORTED), ("A[::-1]", RARE, UNSORTED)]
        if isinstance(above, ast.BinOp | ast.Call):
            yield "np.asarray(A)[:, None]", RARE, SHAPE
    else:
        yield "A.T", COMMON, SHAPE
        if 1 in value.shape:
            yield "np.ravel(A)", COMMON, SHAPE
        elif value.shape[0] == value.shape[1]:
            yield from ((f, COMMON, DIAGONAL) for f in ("np.diag(A)", "np.diag(np.diag(A))"))
    if is_pandas and isinstance(above, ast.BinOp):
        yield "A.to_numpy()", COMMON, LABELS
    if is_pandas and value.isna().any(axis=None):
        yield "A.dropna()", UNCOMMON, GAPS
    if callee(above) in ("OLS", "WLS", "Logit", "lstsq", "predict"):
        yield "np.column_stack([np.ones(len(A)), A])", COMMON, INTERCEPT


def _combined(trace: Trace, node: Any, value: Any) -> Iterator[tuple[Any, ...]]:
    """With another variable or a count. A whole product or sum stands for its parts."""
    above = trace.program.parent[node]
    op = type(above.op) if isinstance(above, ast.BinOp) else None
    factors = [] if op in (ast.Mult, ast.Div) else ["A * {}", "A / {}"]
    terms = [] if op in (ast.Add, ast.Sub) else ["A - {}", "A + {}"]
    counts = set()
    for name, other in trace.variables(node):
        is_spare = name in trace.unused
        fits = is_number(other) or (is_numeric(other) and (is_array(value) or is_spare))
        if getattr(node, "id", None) != name and (fits or (other is UNKNOWN and is_spare)):
            rarity = COMMON if is_spare else RARE
            yield from ((form.format("B"), rarity, FACTOR, name) for form in factors)
            yield from ((form.format("B"), rarity, TERM, name) for form in terms)
            if is_spare or is_integer(other):
                yield from (
                    (form.format("np.sqrt(B)"), max(rarity, UNCOMMON), FACTOR, name)
                    for form in factors
                )
            if is_spare:
                yield from ((form.format("B ** 2"), UNCOMMON, FACTOR, name) for form in factors)
        if name in trace.arguments and is_array(other) and len(other) not in counts:
            counts.add(len(other))
            yield from ((form.format("len(B)"), UNCOMMON, FACTOR, name) for form in factors)
            for count in ("np.sqrt(len(B))", "(1 - 1 / len(B))"):
                yield from ((form.format(count), RARE, FACTOR, name) for form in factors)
