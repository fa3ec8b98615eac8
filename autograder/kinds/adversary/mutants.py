"""Wrong functions, each of which differs from the solution in one expression.

The tutor's edits mend a wrong answer, and so add what is missing. These take away, and assume.
"""

import ast
import copy
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from autograder.kinds.adversary.solution import Solution, Trace
from autograder.kinds.inputs import has_both_signs, numbers_in

_OPERATORS: dict[type, list[type]] = {
    ast.Add: [ast.Sub],
    ast.Sub: [ast.Add],
    ast.Mult: [ast.Div],
    ast.Div: [ast.Mult, ast.FloorDiv],
}
_BOUNDARIES: dict[type, type] = {ast.Lt: ast.LtE, ast.LtE: ast.Lt, ast.Gt: ast.GtE, ast.GtE: ast.Gt}
_CONFUSED = {
    "mean": "median",
    "median": "mean",
    "min": "max",
    "max": "min",
    "argmin": "argmax",
    "argmax": "argmin",
    "idxmin": "idxmax",
    "idxmax": "idxmin",
    "std": "var",
    "var": "std",
    "sort": "unique",
    "iloc": "loc",
}
# Steps that a student may leave out, when the test calls make them needless.
_SKIPPED = {
    *("abs", "clip", "maximum", "minimum"),
    *("sort", "sorted", "sort_values", "sort_index", "unique"),
    *("dropna", "fillna", "drop_duplicates", "reset_index", "to_numpy"),
}
_DRAWING = {
    "set",
    "xlabel",
    "ylabel",
    "title",
    "legend",
    "subplots",
    "figure",
    "axhline",
    "axvline",
}


@dataclass(frozen=True, eq=False)
class Mutant:
    old: ast.expr
    new: ast.expr
    # Whether it can differ on a call that the solution ran with this trace. It saves most runs.
    may_differ: Callable[[Trace], bool] = lambda _: True
    # An assumption shows only on some data, so that one call may catch it by luck.
    is_assumption: bool = False

    def __str__(self) -> str:
        return f"`{ast.unparse(self.new)}` in place of `{ast.unparse(self.old)}`"

    def compared(self, trace: Trace) -> list[Any]:
        """If it changes a comparison, the values that were compared."""
        match self.old:
            case ast.Compare(left=left, comparators=others):
                parts = [left, *others]
            case ast.Call(func=ast.Attribute(attr="between", value=column)):
                parts = [column]
            case _:
                parts = []
        return [trace[p][0] if trace[p] else getattr(p, "value", None) for p in parts]


def mutants_of(solution: Solution, traces: Sequence[Trace]) -> list[Mutant]:
    """`traces` are the solution's on the practice calls, and show what each expression holds."""
    found: list[Mutant] = []
    arguments = [value for t in traces for node in solution.arguments for value in t[node]]
    given = np.concatenate([[0, 1], *map(numbers_in, arguments)])
    for node in solution.expressions:
        values = [value for trace in traces for value in trace[node]]
        if isinstance(solution.parent[node], ast.Expr) or _is_decoration(solution, node):
            continue
        if node in solution.arguments:
            forms = list(_assumptions(values))
        else:
            forms = list(_distortions(solution, node, values, given))
            found += _slips(node)
            forms += [repr(values[0])] if values and _callee(node) == "len" else []
        found += [_applying(form, node) for form in forms]
    return found


def guarded_mutants(solution: Solution, traces: Sequence[Trace]) -> list[Mutant]:
    """Those with a needless guard, which does no harm on ordinary data."""
    found = []
    for node in solution.expressions:
        values = [value for trace in traces for value in trace[node]]
        match solution.parent[node], values[0] if values else None:
            case _, np.ndarray(ndim=1) as data if node in solution.arguments and _is_measured(data):
                found.append(_applying("np.minimum(A, A.mean() + 4 * A.std())", node))
            case _, pd.DataFrame() as table if node in solution.arguments and _is_measured(table):
                found.append(_applying("A.select_dtypes('float')", node))
            case _, float() if node in solution.arguments and has_both_signs(values):
                found.append(_applying("A or 1", node))
            case ast.BinOp(op=ast.Div(), right=divisor), value if divisor is node:
                found += [_applying("A + 1e-12", node)] if _is_measured(value) else []
    return found


def _assumptions(values: list[Any]) -> Iterator[str]:
    """What may be taken for granted about an argument, `A`."""
    match values[0] if values else None:
        case pd.DataFrame() | pd.Series():
            yield from ("A.dropna()", "A.reset_index(drop=True)")
        case np.ndarray(ndim=1):
            yield "np.sort(A)"
        case list() as items if all(isinstance(item, int | float | str) for item in items):
            yield from ("sorted(A)", repr(items))
        case bool() | str() as option:
            yield repr(option)
        case int() | float() as number:
            yield from (repr(number), "abs(A)")


def _distortions(
    solution: Solution, node: ast.expr, values: list[Any], given: Any
) -> Iterator[str]:
    """What may be done to a value, `A`, that the solution works out."""
    above = solution.parent[node]
    is_result = isinstance(above, ast.Return) or (
        isinstance(above, ast.Tuple) and isinstance(solution.parent[above], ast.Return)
    )
    if not values or not all(map(_is_measured, values)):
        return
    if isinstance(node, ast.Name) and not is_result:
        return  # it was tried where it was worked out
    numbers = np.concatenate([numbers_in(value) for value in values])
    if np.ndim(values[0]) and np.isin(numbers, given).all():
        return  # the data itself, or some of it
    yield "np.abs(A)"
    if is_result or not np.ndim(values[0]):
        yield "np.maximum(A, 0)"
    if is_result and (numbers <= 0).all():
        yield "-np.abs(A)"
    if is_result and (np.abs(numbers) < 100).all():  # or else the judge allows it, as 3 digits
        yield "np.round(A)"


def _slips(node: ast.expr) -> Iterator[Mutant]:
    slip = partial(Mutant, node)
    match node:
        case ast.Compare(left=left, ops=operators, comparators=others):
            for place, operator in enumerate(operators):
                if other := _BOUNDARIES.get(type(operator)):
                    changed = [*operators[:place], other(), *operators[place + 1 :]]
                    yield slip(ast.Compare(left, changed, others), is_assumption=True)
        case ast.BinOp(left=left, op=operator, right=right):
            yield from (
                slip(ast.BinOp(left, o(), right)) for o in _OPERATORS.get(type(operator), ())
            )
            if type(operator) in _OPERATORS:
                yield slip(left)
        case ast.Constant(value=bool(value)):
            yield slip(ast.Constant(not value))
        case ast.Constant(value=int(value)):
            yield slip(ast.Constant(value + 1))
        case ast.Constant(value=float(value)):
            yield slip(ast.Constant(2 * value))
        case ast.Attribute(value=owner, attr=name) if name in _CONFUSED:
            yield slip(ast.Attribute(owner, _CONFUSED[name], ast.Load()))
        case ast.Call():
            yield from map(slip, _simpler_calls(node))


def _simpler_calls(call: ast.Call) -> Iterator[ast.expr]:
    name, subject = _callee(call), _subject(call)
    if subject and name in _SKIPPED:
        yield subject
    if subject and name in ("min", "max") and not call.keywords and len(call.args) < 2:
        yield _filled(f"np.ravel(A)[{-(name == 'max')}]", subject)
    if name == "between":
        yield _with(call, keywords=[ast.keyword("inclusive", ast.Constant("neither"))])
    for keyword in call.keywords:
        yield _with(call, keywords=[other for other in call.keywords if other is not keyword])


def _applying(form: str, node: ast.expr) -> Mutant:
    """The mutant that puts `form` in place of the expression, which `A` stands for."""
    change = eval(f"lambda A: {form}", {"np": np})

    def may_differ(trace: Trace) -> bool:
        try:
            return not all(_is_same(change(value), value) for value in trace[node])
        except (AttributeError, TypeError, ValueError):  # the value is of another type in this call
            return True

    return Mutant(node, _filled(form, node), may_differ, is_assumption=True)


def _filled(form: str, part: ast.expr) -> ast.expr:
    class Filler(ast.NodeTransformer):
        def visit_Name(self, name: ast.Name) -> ast.expr:
            return part if name.id == "A" else name

    filled: ast.expr = Filler().visit(ast.parse(form, mode="eval").body)
    return filled


def _with(call: ast.Call, keywords: list[ast.keyword]) -> ast.Call:
    changed = copy.copy(call)
    changed.keywords = keywords
    return changed


def _is_same(one: Any, other: Any) -> bool:
    if isinstance(one, pd.DataFrame | pd.Series):
        return one.equals(other)
    return np.array_equal(one, other)


def _is_measured(value: Any) -> bool:
    """Whether it is made of numbers that may have a sign or a fraction."""
    if isinstance(value, list | tuple):
        return bool(value) and all(isinstance(item, float) for item in value)
    if isinstance(value, np.ndarray | pd.Series | pd.DataFrame):
        return np.asarray(value).dtype.kind == "f"
    return isinstance(value, Real) and not isinstance(value, bool)


def _callee(node: ast.AST) -> str:
    match node:
        case ast.Call(func=ast.Name(id=name) | ast.Attribute(attr=name)):
            return name
    return ""


def _subject(call: ast.Call) -> ast.expr | None:
    """What a call works on: `x`, for both `np.sort(x)` and `x.sort_values()`."""
    match call.func:
        case ast.Name() | ast.Attribute(value=ast.Name(id="np" | "pd")):
            return call.args[0] if call.args else None
        case ast.Attribute(value=owner):
            return owner
    return None


def _is_decoration(solution: Solution, node: ast.AST) -> bool:
    """Whether it only sets a figure's looks, as the options of a call such as `ax.plot` do."""
    above = solution.parent.get(node)
    if above is None:
        return False
    is_option = isinstance(node, ast.keyword) and isinstance(solution.parent[above], ast.Expr)
    return is_option or _callee(node) in _DRAWING or _is_decoration(solution, above)
