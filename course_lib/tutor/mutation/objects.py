"""Mutations for a library's objects: a model never fitted, a result not unpacked, and so on."""

import ast
from collections.abc import Iterator
from typing import Any

import pandas as pd

from course_lib.tutor.flat import is_array
from course_lib.tutor.mutation.advice import COMMON, OBVIOUS, UNCOMMON, Advice, Rarity
from course_lib.tutor.mutation.mutations import Mutation, altered, filled, replacing
from course_lib.tutor.trace import Trace

UNFITTED = Advice("missing step", "{0} sets a model up, and nothing fits it.")
PART = Advice("index", "{0} holds several things. Print it: which part do you need?")
KEYS = Advice("index", "{0} has both labels and values. Which of the two do you need here?")
EXTREME = Advice("index", "In {0}, should labels or values be compared, and which be returned?")
COLUMNS = Advice("columns", "{0} is used with all its columns. Which of them should take part?")
SURPLUS = Advice("extra step", "Does every item in {0} belong there?")
LACKING = Advice("missing term", "{0} lacks an item. Compare it with the exercise's wording.")
LITERAL = Advice("wrong label", "In {0}, `{1}` is read as the label itself, not as your variable.")


def mutations(trace: Trace, node: Any) -> Iterator[Mutation]:
    if isinstance(node, ast.List | ast.Tuple) and isinstance(node.ctx, ast.Load):
        yield from _items(trace, node)
    elif isinstance(node, ast.Name | ast.Call | ast.Attribute | ast.Subscript):
        if node in trace.values and getattr(trace.program.parent[node], "func", None) is not node:
            for form, rarity, advice, *parts in _forms(trace, node, trace.value(node)):
                new = filled(form, node, *parts)
                yield replacing(node, new, rarity, advice, same=f"{form} {parts}")
        yield from _labels(trace, node)
    match node:
        case ast.Call(func=ast.Name(id="min" | "max"), args=[items]):
            table = getattr(getattr(items, "func", None), "value", items)  # of `table.values()`
            if isinstance(trace.value(table), dict):
                for form in ("A(B, key=B.get)", "A(B.values())"):
                    yield replacing(node, filled(form, node.func, table), COMMON, EXTREME)


def _forms(trace: Trace, node: Any, value: Any) -> Iterator[tuple[Any, ...]]:
    above, is_made = trace.program.parent[node], not isinstance(node, ast.Name)
    is_whole = getattr(above, "value", None) is not node or isinstance(above, ast.stmt)
    if hasattr(value, "exog") and hasattr(value, "fit"):
        if is_made and getattr(above, "attr", "") != "fit":
            yield "A.fit()", OBVIOUS, UNFITTED
    elif isinstance(value, tuple) and is_made and is_whole:
        yield from ((f"A[{place}]", COMMON, PART) for place in range(min(len(value), 3)))
    elif isinstance(value, dict) and isinstance(above, ast.Call | ast.For | ast.comprehension):
        yield "list(A.values())", COMMON, KEYS
    elif isinstance(value, pd.Series) and is_whole and not isinstance(above, ast.BinOp):
        has_labels = value.index.name is not None or value.index.dtype.kind not in "iu"
        yield from [("A.index", UNCOMMON, KEYS)] * has_labels
    if is_array(value) and is_made and is_whole and value.ndim == 2 and value.shape[1] == 2:
        forms = ["[0, 1]"] if len(value) == 2 else ["[:, 1]", "[:, 0]"]
        yield from ((f"np.asarray(A){form}", COMMON, PART) for form in forms)
    if isinstance(value, pd.DataFrame) and not is_made and is_whole:
        for name, labels in trace.variables(node):
            if isinstance(labels, list | pd.Index) and _are_columns(labels, value):
                yield "A[B]", COMMON, COLUMNS, name


def _are_columns(labels: Any, table: pd.DataFrame) -> bool:
    return all(isinstance(label, str) and label in table for label in labels)


def _labels(trace: Trace, node: Any) -> Iterator[Mutation]:
    """`table.column` and `assign(column=...)`, where `column` holds the label."""
    texts = {name for name, value in trace.variables(node) if isinstance(value, str)}
    if isinstance(node, ast.Attribute) and node.attr in texts:
        yield replacing(
            node, filled("A[B]", node.value, node.attr), OBVIOUS, LITERAL, node, node.attr
        )
    for keyword in getattr(node, "keywords", ()):
        if keyword.arg in texts & trace.unused:
            new = ast.keyword(None, filled("{A: B}", keyword.arg, keyword.value))
            yield replacing(keyword, new, OBVIOUS, LITERAL, node, keyword.arg)


def _items(trace: Trace, node: Any) -> Iterator[Mutation]:
    items = node.elts
    if isinstance(node, ast.Tuple) and not isinstance(trace.program.parent[node], ast.Return):
        return

    def having(new: list[Any], rarity: Rarity, advice: Advice) -> Mutation:
        return replacing(node, altered(node, elts=new), rarity, advice)

    for item in items if 1 < len(items) <= 8 else ():
        yield having([other for other in items if other is not item], UNCOMMON, SURPLUS)
    held = [trace.value(item) for item in items]
    if isinstance(node, ast.Tuple) or not held:
        return
    if all(isinstance(value, str) for value in held):
        for table in trace.arguments.values():
            if isinstance(table, pd.DataFrame) and _are_columns(held, table):
                for label in table.columns.difference(held)[:12]:
                    yield having([*items, ast.Constant(label)], UNCOMMON, LACKING)
    for name in sorted(trace.unused & {name for name, _ in trace.variables(node)}):
        yield having([*items, filled("A", name)], COMMON, LACKING)
