"""Edits for a library's objects: a model never fitted, a result not unpacked, a list of labels."""

import ast
import inspect
from collections.abc import Iterator
from typing import Any

import pandas as pd

from course_lib.tutor.edits.edit import (
    Edit,
    Fault,
    Scene,
    altered,
    filled,
    is_array,
    is_number,
    replacing,
)
from course_lib.tutor.program import callee

UNFITTED = Fault("missing step", "{0} sets a model up, and nothing fits it.")
CLASS = Fault("brackets", "{0} is a kind of model. Without brackets after it, none is made.")
PART = Fault("index", "{0} holds several things, and only a part of it is needed here. Print it.")
KEYS = Fault("index", "{0} has both labels and values. Which of the two are needed here?")
EXTREME = Fault(
    "index", "In {0}, should the labels or the values be compared, and which of them be returned?"
)
COLUMNS = Fault("columns", "{0} is used with all its columns. Which of them should take part?")
ONE_ITEM = Fault("index", "{0} takes an item by its place. Is the one that you need always there?")
SEPARATE = Fault("shape", "{0} is passed as one argument, where each of its items should be one.")
TOGETHER = Fault("shape", "{0} holds a list inside a list.")
SURPLUS = Fault("extra step", "{0} has an item that does not belong in it.")
LACKING = Fault("missing term", "{0} lacks an item. Compare it with the exercise's wording.")
LITERAL = Fault(
    "wrong label", "In {0}, `{1}` is taken as the label itself, and not as the variable's value."
)
AVERAGE = Fault("missing factor", "{0} divides by its own length. Is that the count that you need?")


def edits(scene: Scene, node: Any) -> Iterator[Edit]:
    if isinstance(node, ast.List | ast.Tuple) and isinstance(node.ctx, ast.Load):
        yield from _items(scene, node)
    elif isinstance(node, ast.Name | ast.Call | ast.Attribute | ast.Subscript):
        if node in scene.values and getattr(scene.program.parent[node], "func", None) is not node:
            for form, cost, fault, *parts in _forms(scene, node, scene.value(node)):
                new = filled(form, node, *parts)
                yield replacing(node, new, cost, fault, same=f"{form} {parts}")
        yield from _labels(scene, node)
    match node:
        case ast.Subscript(value=whole, slice=ast.Constant() | ast.UnaryOp(), ctx=ast.Load()):
            whole = whole.value if getattr(whole, "attr", "") in ("loc", "iloc") else whole  # type: ignore[attr-defined]
            if is_number(scene.value(node)):
                for form in ("np.min(A)", "np.max(A)", "np.mean(A)"):
                    yield replacing(node, filled(form, whole), 3.6, ONE_ITEM)
        case ast.Call(func=ast.Name(id="min" | "max"), args=[items]):
            table = getattr(getattr(items, "func", None), "value", items)  # of `table.values()`
            if isinstance(scene.value(table), dict):
                for form in ("A(B, key=B.get)", "A(B.values())"):
                    yield replacing(node, filled(form, node.func, table), 2, EXTREME)
        case ast.Call(args=[items]) if callee(node) == "mean":
            for name, value in scene.arguments.items():
                if is_array(value):
                    yield replacing(node, filled("np.sum(A) / len(B)", items, name), 4.2, AVERAGE)
            is_product = isinstance(items, ast.BinOp) and isinstance(items.op, ast.Mult)
            for weights in (items.left, items.right) if is_product else ():  # type: ignore[attr-defined]
                yield replacing(node, filled("np.sum(A) / np.sum(B)", items, weights), 3, AVERAGE)


def _forms(scene: Scene, node: Any, value: Any) -> Iterator[tuple[Any, ...]]:
    above, is_made = scene.program.parent[node], not isinstance(node, ast.Name)
    is_whole = getattr(above, "value", None) is not node or isinstance(above, ast.stmt)
    if inspect.isclass(value):
        if hasattr(value, "fit") and is_whole:
            yield "A()", 1.0, CLASS
    elif hasattr(value, "exog") and hasattr(value, "fit"):
        if is_made and getattr(above, "attr", "") != "fit":
            yield "A.fit()", 1.0, UNFITTED
    elif isinstance(value, tuple) and is_made and is_whole:
        yield from ((f"A[{place}]", 3.0, PART) for place in range(min(len(value), 3)))
    elif isinstance(value, dict) and isinstance(above, ast.Call | ast.For | ast.comprehension):
        yield "list(A.values())", 2.0, KEYS
    elif isinstance(value, pd.Series) and is_whole and not isinstance(above, ast.BinOp):
        has_labels = value.index.name is not None or value.index.dtype.kind not in "iu"
        yield from [("A.index", 3.0 + 0.3 * is_made, KEYS)] * has_labels
    elif hasattr(value, "named_steps") and not hasattr(value, getattr(above, "attr", "steps")):
        yield from ((f"A[{place}]", 1.5, PART) for place in range(len(value)))
    if is_array(value) and is_made and is_whole and value.ndim == 2 and value.shape[1] == 2:
        forms = ["[0, 1]"] if len(value) == 2 else ["[:, 1]", "[:, 0]"]
        yield from ((f"np.asarray(A){form}", 3.0, PART) for form in forms)
    if isinstance(value, pd.DataFrame) and not is_made and is_whole:
        for name, labels in scene.variables(node):
            if isinstance(labels, list | pd.Index) and _are_columns(labels, value):
                yield "A[B]", 2.9, COLUMNS, name


def _are_columns(labels: Any, table: pd.DataFrame) -> bool:
    return all(isinstance(label, str) and label in table for label in labels)


def _labels(scene: Scene, node: Any) -> Iterator[Edit]:
    """`table.column` and `assign(column=...)`, where `column` holds the label."""
    texts = {name for name, value in scene.variables(node) if isinstance(value, str)}
    if isinstance(node, ast.Attribute) and node.attr in texts:
        yield replacing(node, filled("A[B]", node.value, node.attr), 1, LITERAL, node, node.attr)
    for keyword in getattr(node, "keywords", ()):
        if keyword.arg in texts & scene.unused:
            new = ast.keyword(None, filled("{A: B}", keyword.arg, keyword.value))
            yield replacing(keyword, new, 1, LITERAL, node, keyword.arg)
    match node:
        case ast.Call(args=[only]) if isinstance(items := scene.value(only), list):
            if len(items) > 1 and is_array(items[0]):
                spread = altered(node, args=[ast.Starred(only, ast.Load())])
                yield replacing(node, spread, 2.9, SEPARATE, only)


def _items(scene: Scene, node: Any) -> Iterator[Edit]:
    items = node.elts
    if isinstance(node, ast.Tuple) and not isinstance(scene.program.parent[node], ast.Return):
        return

    def having(new: list[Any], cost: float, fault: Fault) -> Edit:
        return replacing(node, altered(node, elts=new), cost, fault)

    for place, item in enumerate(items if len(items) <= 8 else ()):
        before, after = items[:place], items[place + 1 :]
        if len(items) > 1:
            yield having([*before, *after], 3.2, SURPLUS)
        if isinstance(item, ast.Name) and isinstance(scene.value(item), list):
            yield having([*before, ast.Starred(item, ast.Load()), *after], 2.8, TOGETHER)
    held = [scene.value(item) for item in items]
    if isinstance(node, ast.Tuple) or not held:
        return
    if all(isinstance(value, str) for value in held):
        for table in scene.arguments.values():
            if isinstance(table, pd.DataFrame) and _are_columns(held, table):
                for label in table.columns.difference(held)[:12]:
                    yield having([*items, ast.Constant(label)], 3.3, LACKING)
    powers = [i for i in items if isinstance(i, ast.BinOp) and isinstance(i.op, ast.Pow)]
    for form in ("np.ones(len(A))", "A", "A ** 2", "A ** 3") if powers else ():
        yield having([*items, filled(form, powers[0].left)], 3.3, LACKING)
    for name in sorted(scene.unused & {name for name, _ in scene.variables(node)}):
        yield having([*items, filled("A", name)], 2.6, LACKING)
