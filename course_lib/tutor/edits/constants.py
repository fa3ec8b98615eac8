"""Edits of the numbers and the text that are written into the code."""

import ast
import re
from collections.abc import Iterator
from difflib import get_close_matches
from typing import Any

import pandas as pd

from course_lib.tutor.edits.edit import (
    Edit,
    Fault,
    Scene,
    filled,
    is_array,
    is_number,
    replacing,
)
from course_lib.tutor.edits.names import counts
from course_lib.tutor.edits.vocabulary import OPTIONS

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
TAILS = Fault("wrong number", "{0} does not leave the right share in each tail.")


def edits(scene: Scene, node: Any) -> Iterator[Edit]:
    match node:
        case ast.Constant(value=bool(value)):
            flipped = ast.Constant(not value)
            yield replacing(node, flipped, 2.5, SETTING, node, _context(scene, node))
        case ast.Constant(value=int() | float()):
            yield from _number(scene, node)
        case ast.Constant(value=str()):
            yield from _text(scene, node)
        case ast.List(elts=[ast.Constant(value=low), ast.Constant(value=high)]):
            yield from _tails(node, low, high)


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
        cost += isinstance(above, ast.AugAssign)  # a counter's step is seldom the fault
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
        yield from counts(scene, node, 2.2 if value > 2 else 3.9, FIXED)


def _tails(node: Any, low: Any, high: Any) -> Iterator[Edit]:
    """Two ends such as [5, 95], which must change together."""
    if is_number(low) and is_number(high) and (whole := round(low + high, 9)) in (1, 100):
        for tail in (low / 2, low * 2):
            yield replacing(node, filled(f"[{tail}, {whole - tail}]"), 2.2, TAILS)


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
    hinted = re.findall(r'"(\w+)"', scene.advice)
    hinted += [word for family in OPTIONS for word in family if len(text) > 3 and text in word]
    others = dict.fromkeys(get_close_matches(text, hinted, cutoff=0.5)) | others
    for rank, other in enumerate(word for word in others if word != text):
        spelled = other.upper() if text.isupper() and text.lower() in others else other
        cost = 2.4 + rank / 8
        change = sorted(set(text.split("_")) ^ set(other.split("_")))
        yield replacing(node, ast.Constant(spelled), cost, TEXT, same=f"words {change}")


def _labels(scene: Scene) -> Iterator[list[str]]:
    """The words, column names and categories in the arguments."""
    yield sorted({word for call in scene.calls for word in call if isinstance(word, str)})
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
    swaps += [(r"(?<![\w.])2\s*\*(?!\*)", ""), (r"(?<![*\w.])(np\.)?pi\b", r"2*\g<0>")]
    swaps += [("sin", "cos"), ("cos", "sin"), (r"\b[CI]\(", "("), (r"\b2\b", "3"), (r"\b3\b", "2")]
    swaps += [(r"(?<![\w.(])[a-z]\w+(?![\w.(])", r"np.log(\g<0>)")]
    for pattern, new in swaps:
        for found in re.finditer(pattern, text):
            yield text[: found.start()] + found.expand(new).replace("^", "**") + text[found.end() :]


def _context(scene: Scene, node: Any) -> Any:
    """The smallest piece of code around a constant that a reader would recognize."""
    partial = (ast.Tuple, ast.List, ast.UnaryOp, ast.Slice, ast.arguments)
    return next(above for above in scene.program.ancestors(node) if not isinstance(above, partial))
