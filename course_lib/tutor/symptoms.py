"""Faults that a trace shows by itself, with no result to compare."""

import ast
import re
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from course_lib.tutor.flat import element_kind, flat, is_array
from course_lib.tutor.mutation import idioms, names, omissions, statements
from course_lib.tutor.mutation.advice import Advice
from course_lib.tutor.program import callee
from course_lib.tutor.trace import Trace

ALIGNED = Advice(
    "alignment",
    "In {0}, pandas matches the two sides by label. Their labels differ, so it fills in NaN.",
)
TRUNCATED = Advice(
    "whole numbers", "{0} holds whole numbers only, so the fractions that you store are cut off."
)
LOADED = Advice(
    names.OUTSIDE.fault,
    "{0} loads data of its own. The check passes in other data, so work from the arguments.",
)
RANDOM = Advice(
    "random draws", "{0} draws at random, but the arguments alone settle the right result."
)
_DRAWS = ("choice", "choices", "integers", "randint", "permutation", "sample", "resample")

Symptom = tuple[Any, ...]  # the advice, and then the nodes and words that it quotes


def symptoms(trace: Trace, suspected: set[Any]) -> Iterator[Symptom]:
    """What went visibly wrong in these statements, in the order of the code."""
    for node in trace.live:
        if trace.program.statement_of(node) in suspected and (found := _symptom(trace, node)):
            yield found


def first_nan(trace: Trace) -> Any:
    """The first expression that makes NaN out of values that have none."""
    for node, values in trace.values.items():
        if isinstance(node, ast.BinOp | ast.Call) and has_nan(values):
            parts = (part for part in ast.walk(node) if part is not node and part in trace.values)
            if not any(has_nan(trace.values[part]) for part in parts):
                return node
    return None


def has_nan(values: list[Any]) -> bool:
    return any((numbers := flat(v)) is not None and np.isnan(numbers).any() for v in values[:50])


def _symptom(trace: Trace, node: Any) -> Symptom | None:
    value = trace.value(node)
    if idiom := next(idioms.mutations(trace, node), None):
        return idiom.advice, *idiom.shown
    match node:
        case ast.Name() if node in trace.program.notebook_variables:
            is_data = (is_array(value) and value.size > 10) or hasattr(value, "predict")
            return (names.OUTSIDE, node) if is_data else None
        case ast.Call() if callee(node) in ("load", "read_csv"):
            return LOADED, node
        case ast.Call() if _is_random(node) and not re.search("seed|random|rng", trace.advice):
            return RANDOM, node
        case ast.Return() if isinstance(trace.program.parent[node], ast.For):
            return statements.EARLY_RETURN, node
        case ast.BinOp(left=left, right=right) if not isinstance(node.op, ast.MatMult):
            return _misaligned(trace, node, trace.value(left), trace.value(right))
        case ast.Subscript(value=whole, slice=index):
            positions = trace.value(index)
            is_flags = element_kind(positions) == "i" and set(np.ravel(positions)) == {0, 1}
            if (
                is_flags
                and is_array(trace.value(whole))
                and len(positions) == len(trace.value(whole)) > 4
            ):
                return omissions.MASK, index
        case ast.Assign(targets=[ast.Subscript(value=array)]):
            stored, held = flat(trace.values.get(node.value, [0.0])), trace.value(array)
            is_whole = isinstance(held, np.ndarray) and element_kind(held) == "i"
            if is_whole and stored is not None and (stored != stored.round()).any():
                return TRUNCATED, array
    return None


def _is_random(call: ast.Call) -> bool:
    settings = {keyword.arg: getattr(keyword.value, "value", None) for keyword in call.keywords}
    shuffles = settings.get("shuffle", callee(call) == "train_test_split")
    return callee(call) in _DRAWS or shuffles is True


def _misaligned(trace: Trace, node: Any, left: Any, right: Any) -> Symptom | None:
    value = trace.value(node)
    if all(isinstance(side, pd.Series) for side in (left, right, value)) and value.hasnans:
        is_new = not (left.hasnans or right.hasnans or left.index.equals(right.index))
        return (ALIGNED, node) if is_new else None
    return None
