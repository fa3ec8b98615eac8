"""Mutations of the numbers and the text that are written into the code."""

import ast
import re
from collections.abc import Iterator
from difflib import get_close_matches
from typing import Any

import pandas as pd

from course_lib.tutor.flat import is_array, is_number
from course_lib.tutor.flow import names_set_by
from course_lib.tutor.mutation.advice import COMMON, OBVIOUS, RARE, UNCOMMON, Advice
from course_lib.tutor.mutation.mutations import Mutation, altered, filled, replacing
from course_lib.tutor.mutation.names import counts
from course_lib.tutor.mutation.vocabulary import OPTIONS
from course_lib.tutor.program import LOOPS, names_in
from course_lib.tutor.trace import Trace

FIXED = Advice("fixed value", "{0} is fixed here. Should it depend on the arguments?")
NUMBER = Advice("wrong number", "Check the number {0} in {1}.")
NAMED = Advice("wrong number", "Check {1}, and how it is used. The fault may be in either.")
POWER = Advice("power", "Check the power in {1}.")
POSITION = Advice("index", "Check which item {1} picks. Python counts from 0.")
SETTING = Advice("option", "Check the setting {1}.")
TEXT = Advice("wrong label", "Check {0} against the exercise's wording.")
QUOTED = Advice("wrong label", "In quotes, {0} is a piece of text, not the variable of that name.")
FORMULA = Advice("model formula", "Check the formula {0} against the model that is asked for.")
ALONE = Advice("shape", "{0} is one piece of text. Is that the kind of thing that is needed?")
TAILS = Advice("wrong number", "Check what share {0} leaves in each tail.")
_ENDS = (0.025, 0.975, 0.05, 0.95, 0.1, 0.9, 2.5, 97.5, 5, 95, 10, 90)


def mutations(trace: Trace, node: Any) -> Iterator[Mutation]:
    match node:
        case ast.Constant(value=bool(value)):
            flipped = ast.Constant(not value)
            yield replacing(node, flipped, COMMON, SETTING, node, _context(trace, node))
        case ast.Constant(value=int() | float()):
            yield from _number(trace, node)
        case ast.Constant(value=str()):
            yield from _text(trace, node)
        case ast.Name(ctx=ast.Load()) if any(map(_is_usual_level, trace.flow.setters(node))):
            for form in ("A / 2", "A * 2", "(1 + A) / 2"):
                new, context = filled(form, node), _context(trace, node)
                yield replacing(node, new, COMMON, TAILS, context, same=f"level {form}")


def _is_usual_level(statement: Any) -> bool:
    """Such as `alpha = 0.05`, which is less often wrong than its use is."""
    is_named = isinstance(statement, ast.Assign) and isinstance(statement.value, ast.Constant)
    return is_named and statement.value.value in (0.05, 0.95)


def _is_step_size(trace: Trace, assignment: ast.Assign) -> bool:
    """Whether it scales a loop's updates. Tuning it can make up for a wrong method."""
    name = names_set_by(assignment)
    updates = [s for s in trace.program.of_type(ast.Assign) if names_set_by(s) & names_in(s.value)]
    return any(
        name & names_in(s.value)
        and not name & names_set_by(s)
        and trace.program.enclosing(s, LOOPS)
        for s in (*updates, *trace.program.of_type(ast.AugAssign))
    )


def _number(trace: Trace, node: Any) -> Iterator[Mutation]:
    value, context = node.value, _context(trace, node)
    above = trace.program.parent[node]
    advice = NUMBER
    if isinstance(above, ast.keyword):
        advice = SETTING
    elif isinstance(above, ast.BinOp) and isinstance(above.op, ast.Pow) and above.right is node:
        advice = POWER
    elif isinstance(context, ast.Subscript):
        advice = POSITION
    if isinstance(value, int):
        others = {2 * value: RARE, 0.5: UNCOMMON, -value: UNCOMMON, 2: UNCOMMON}
        others |= dict.fromkeys([value + 1, value - 1, 0, 1], COMMON)
    else:
        others = dict.fromkeys([0, 0.5, 1, 2, 0.05, value * 10], UNCOMMON)
        near = [1 - value, value / 2, value * 2, (1 + value) / 2, 2 * value - 1, value / 10]
        others |= dict.fromkeys(near, COMMON)
    if isinstance(above, ast.Assign) and isinstance(value, float):
        advice = NAMED
        if _is_step_size(trace, above):
            others = {}
        elif _is_usual_level(above):
            others = dict.fromkeys(others, UNCOMMON)
    for other, rarity in others.items():
        if other != value:
            same = f"{value} to {other} in {type(above).__name__}"
            yield replacing(node, ast.Constant(other), rarity, advice, node, context, same=same)
    is_end = value in _ENDS and others and not _is_usual_level(above)
    for share in (0.5, 2) if is_end else ():  # two ends must change together
        whole = 0 if value in _ENDS[::2] else 1 if value < 1 else 100
        new = ast.Constant(whole + (value - whole) * share)
        yield replacing(node, new, COMMON, TAILS, context, same=f"tails {share}")
    given = [each for call in trace.calls for each in call if is_number(each)]
    for name, held in trace.variables(node):
        if is_number(held) and (name in trace.unused or advice is not POWER):
            is_likely = name in trace.unused or (name in trace.arguments and value in given)
            rarity = COMMON if is_likely else RARE
            for form in ["A", "1 - A", "(1 + A) / 2", "(1 - A) / 2"] if 0 < value < 1 else ["A"]:
                yield replacing(
                    node, filled(form, name), rarity, FIXED, same=f"{value} {form} {name}"
                )
    for name, held in trace.arguments.items():
        if value == 0 and advice in (NUMBER, NAMED) and is_array(held) and held.ndim == 1:
            yield replacing(node, filled("np.mean(A)", name), UNCOMMON, FIXED, same=f"mean {name}")
    if isinstance(value, int) and value and advice is not POWER:
        yield from counts(trace, node, COMMON if value > 2 else UNCOMMON, FIXED)
    if isinstance(above, ast.Assign) and (loop := trace.program.enclosing(node, ast.For)):
        items = (
            n for n in ast.walk(loop) if type(n) is ast.Subscript and is_number(trace.value(n))
        )
        yield from (replacing(node, altered(n), COMMON, FIXED, above) for n in items)


def _text(trace: Trace, node: Any) -> Iterator[Mutation]:
    text = node.value
    above = trace.program.parent[node]
    if isinstance(getattr(above, "ctx", None), ast.Store):
        return  # a new column may have any name
    if "~" in text or isinstance(above, ast.JoinedStr):
        for rarity, texts in (
            (COMMON, _formulas(text)),
            (UNCOMMON, _with_other_columns(trace, node)),
        ):
            yield from (replacing(node, ast.Constant(each), rarity, FORMULA) for each in texts)
        return
    if "'str'" in str(trace.error) and isinstance(above, ast.Call | ast.keyword):
        yield replacing(node, filled("[A]", node), OBVIOUS, ALONE)
    for name, value in trace.variables(node):
        if isinstance(value, str):
            rarity = OBVIOUS if name == text else COMMON if name in trace.unused else UNCOMMON
            advice = QUOTED if name == text else FIXED
            yield replacing(node, filled("A", name), rarity, advice, same="quoted" * (name == text))
    others = dict.fromkeys(w for family in OPTIONS if text.lower() in family for w in family)
    for family in _labels(trace):
        near = get_close_matches(text, family, 12, cutoff=0) if text in family else []
        others |= dict.fromkeys(near or get_close_matches(text, family))
    hinted = re.findall(r'"(\w+)"', trace.advice)
    hinted += [word for family in OPTIONS for word in family if len(text) > 3 and text in word]
    others = dict.fromkeys(get_close_matches(text, hinted, cutoff=0.5)) | others
    for rank, other in enumerate(word for word in others if word != text):
        spelled = other.upper() if text.isupper() and text.lower() in others else other
        rarity = COMMON if rank < 6 else UNCOMMON
        change = sorted(set(text.split("_")) ^ set(other.split("_")))
        yield replacing(node, ast.Constant(spelled), rarity, TEXT, same=f"words {change}")


def _labels(trace: Trace) -> Iterator[list[str]]:
    """The words, column names and categories in the arguments."""
    yield sorted({word for call in trace.calls for word in call if isinstance(word, str)})
    for value in trace.arguments.values():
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


def _with_other_columns(trace: Trace, node: Any) -> Iterator[str]:
    """The formula with a column added, made a category, or put in place of one with a like name."""
    text = node.value
    tables = [table for _, table in trace.variables(node) if isinstance(table, pd.DataFrame)]
    for label in dict.fromkeys(str(it) for table in tables for it in table.columns[:16]):
        if re.search(word := rf"\b{re.escape(label)}\b", text):
            yield re.sub(word, f"C({label})", text)
        elif "~" in text:
            yield f"{text} + {label}"
            yield from (
                text.replace(it, label) for it in re.findall(r"\w{3,}", text) if it in label
            )


def _context(trace: Trace, node: Any) -> Any:
    """The smallest piece of code around a constant that a reader would recognize."""
    partial = (ast.Tuple, ast.List, ast.UnaryOp, ast.Slice, ast.arguments)
    return next(above for above in trace.program.ancestors(node) if not isinstance(above, partial))
