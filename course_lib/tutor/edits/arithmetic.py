"""Edits of operators, and of the brackets that group them."""

import ast
from collections.abc import Iterator
from itertools import combinations
from typing import Any

from course_lib.tutor.edits.calls import operand_of, swapped, with_operand
from course_lib.tutor.edits.edit import (
    Edit,
    Fault,
    Scene,
    altered,
    filled,
    is_array,
    replacing,
)
from course_lib.tutor.program import callee

BRACKETS = Fault(
    "brackets",
    "Python does not group {0} in the way that the formula does. Follow the order of its "
    "operations, and check the brackets.",
)
NESTING = Fault(
    "brackets",
    "{0} does the right things in the wrong order. What belongs inside the call, and what outside?",
)
OPERATOR = Fault("operator", "In {0}, an operator is not the one that the formula has.")
PRODUCT = Fault(
    "operator",
    "{0} uses the wrong kind of product. `*` works entry by entry, and `@` multiplies matrices.",
)
CARET = Fault(
    "^ for a power", "In {0}, `^` is not a power. In Python it compares bits; powers use two stars."
)
INVERSE = Fault("operator", "{0} works entry by entry, which does not invert a matrix.")
SIGN = Fault("sign", "A sign in {0} is wrong.")
ORDER = Fault("order", "The two sides of {0} are the wrong way around.")
PARTS = Fault("order", "The items in {0} are in the wrong order.")
EXTRA = Fault("extra step", "{0} has a term or factor that the formula does not have.")
EXTRA_POWER = Fault("power", "The power in {0} is not the one that the formula has.")
OFF_BY_ONE = Fault(
    "off by one", "{0} is off by a small whole number. Count again on a tiny example."
)
NEGATED = Fault("condition", "{0} selects the opposite of what is needed.")
BOUNDARY = Fault(
    "condition", "{0} treats equal values wrongly. What should happen on the boundary?"
)
CONDITION = Fault(
    "condition", "The condition {0} is not true in the right cases. Try it on a tiny example."
)
KEYWORD = Fault(
    "condition", "{0} joins conditions with a word that works on single values only, not on arrays."
)

_SWAPS: dict[type, dict[type, float]] = {
    ast.Add: {ast.Sub: 2.4, ast.Mult: 4, ast.Div: 4.8},
    ast.Sub: {ast.Add: 2.4, ast.Div: 4.2, ast.Mult: 4.6},
    ast.Mult: {ast.Div: 2.7, ast.Add: 4, ast.Pow: 3, ast.Sub: 4.8},
    ast.Div: {ast.Mult: 2.7, ast.Sub: 4.2, ast.Add: 4.8},
    ast.FloorDiv: {ast.Div: 1.5},
    ast.Pow: {ast.Mult: 4.2},
    ast.BitAnd: {ast.BitOr: 2.4},
    ast.BitOr: {ast.BitAnd: 2.4},
}
_BOUNDARIES: dict[type, type] = {ast.Lt: ast.LtE, ast.LtE: ast.Lt, ast.Gt: ast.GtE, ast.GtE: ast.Gt}
_OPPOSITES: dict[type, list[type]] = {
    ast.Lt: [ast.Gt, ast.GtE],
    ast.LtE: [ast.GtE, ast.Gt],
    ast.Gt: [ast.Lt, ast.LtE, ast.NotEq],
    ast.GtE: [ast.LtE, ast.Lt],
    ast.Eq: [ast.NotEq, ast.LtE, ast.GtE],
    ast.NotEq: [ast.Eq, ast.Gt],
    ast.In: [ast.NotIn],
    ast.NotIn: [ast.In],
}
_RANKS: dict[type, int] = {ast.Add: 1, ast.Sub: 1, ast.Pow: 3}  # products have rank 2


def edits(scene: Scene, node: Any) -> Iterator[Edit]:
    match node:
        case ast.BinOp():
            yield from _operator(scene, node)
            yield from _brackets(scene, node)
        case ast.UnaryOp(op=op, operand=operand):
            yield replacing(node, operand, 2.6, SIGN if isinstance(op, ast.USub) else NEGATED)
            if isinstance(operand, ast.BinOp):
                inner = altered(operand, left=altered(node, operand=operand.left))
                yield replacing(node, inner, 3, BRACKETS)
        case ast.Compare():
            yield from _comparison(node)
        case ast.BoolOp(op=op, values=[one, other]):
            is_and = isinstance(op, ast.And)
            yield replacing(
                node, altered(node, op=ast.Or() if is_and else ast.And()), 2.5, CONDITION
            )
            yield replacing(node, filled("A & B" if is_and else "A | B", one, other), 2.6, KEYWORD)
            yield from (replacing(node, part, 4, CONDITION) for part in (one, other))
        case ast.IfExp():
            yield replacing(node, altered(node, body=node.orelse, orelse=node.body), 2.7, PARTS)
        case ast.Tuple(elts=items) | ast.List(elts=items) if len(items) <= 5:
            if not isinstance(scene.program.parent[node], ast.Subscript):
                cost = 2.0 if isinstance(node.ctx, ast.Store) else 2.6
                for places in combinations(range(len(items)), 2):
                    yield replacing(node, altered(node, elts=swapped(items, *places)), cost, PARTS)
    if (inner := operand_of(scene, node)) is not None:
        yield from _out_of_call(scene, node, inner)


def _operator(scene: Scene, node: Any) -> Iterator[Edit]:
    left, right, op = node.left, node.right, type(node.op)
    values, text = (scene.value(left), scene.value(right)), scene.pattern(node)
    for other, cost in _SWAPS.get(op, {}).items():
        fault = SIGN if {op, other} == {ast.Add, ast.Sub} else OPERATOR
        yield replacing(node, altered(node, op=other()), cost, fault, same=f"{text} {other}")
    if op is ast.BitXor:
        # `^` binds less tightly than arithmetic, so the student's text has to be read again.
        above = [part for part in scene.program.ancestors(node) if isinstance(part, ast.expr)]
        whole = [node, *above][-1]
        meant = str(ast.get_source_segment(scene.program.source, whole)).replace("^", "**")
        yield replacing(
            whole, ast.parse(f"({meant})", mode="eval").body, 0.5, CARET, node, same="^"
        )
    if op is ast.MatMult or (op is ast.Mult and not any(map(_is_scalar, values))):
        other = ast.Mult if op is ast.MatMult else ast.MatMult
        yield replacing(
            node, altered(node, op=other()), 2.5 + (op is ast.MatMult), PRODUCT, same=str(other)
        )
        yield replacing(node, filled("np.outer(A, B)", left, right), 3.5, PRODUCT)
    if op in (ast.Pow, ast.Div) and (
        matrices := [p for p in (left, right) if _is_square(scene.value(p))]
    ):
        yield replacing(node, filled("np.linalg.inv(A)", matrices[-1]), 2.5, INVERSE)
    if op in (ast.Sub, ast.Div, ast.MatMult, ast.Pow):
        cost = 4.5 if op is ast.Pow else 2.9
        yield replacing(
            node, altered(node, left=right, right=left), cost, ORDER, same=f"swap {text}"
        )
    for kept, dropped in ((left, right), (right, left)):
        is_constant = isinstance(dropped, ast.Constant)
        if op is ast.Pow:
            if kept is left:
                yield replacing(node, kept, 2.8, EXTRA_POWER, same=f"no power {ast.unparse(right)}")
        elif is_constant and op in (ast.Add, ast.Sub) and kept is left:
            yield replacing(node, kept, 2.2, OFF_BY_ONE, same=f"drop {text}")
        else:
            cost = 2.9 if is_constant else 3.4
            yield replacing(node, kept, cost, EXTRA, same=f"drop {ast.unparse(dropped)} {op}")


def _brackets(scene: Scene, node: Any) -> Iterator[Edit]:
    """Every other way to move one pair of brackets within this operation."""
    text = scene.pattern(node)
    for number, (cost, new) in enumerate([*_into_left(node), *_into_right(node)]):
        yield replacing(node, new, cost, BRACKETS, same=f"{text} {number}")
    for start, stop, new in _spans(node):
        yield replacing(node, new, 2.4, BRACKETS, same=f"{text} {start} {stop}")
    left, right = node.left, node.right
    if isinstance(left, ast.UnaryOp):
        yield replacing(
            node, altered(left, operand=altered(node, left=left.operand)), 2.2, BRACKETS
        )
    if (inner := operand_of(scene, left)) is not None:
        yield replacing(node, with_operand(scene, left, altered(node, left=inner)), 2.2, NESTING)
    if inner and callee(left) == callee(right) and (below := operand_of(scene, right)):
        joined = with_operand(scene, left, altered(node, left=inner, right=below))
        yield replacing(node, joined, 2.8, NESTING)  # a ratio of sums for a sum of ratios
    if (inner := operand_of(scene, right)) is not None:
        yield replacing(node, with_operand(scene, right, altered(node, right=inner)), 3.2, NESTING)


def _spans(node: Any) -> Iterator[tuple[int, int, Any]]:
    """With brackets around three or more of the last operands of a chain such as a / b - c - d."""
    chain = _chain(node)
    for start in range(2, min(len(chain) - 4, 12), 2):
        yield start, len(chain), _grouped([*chain[:start], _grouped(chain[start:])])
    if len(chain) > 5 and _rank(node) == 1:  # a + b + c * d as a + (b + c) * d, or (a + b + c) * d
        for start in range(0, min(len(chain) - 3, 12), 2):
            yield start, -2, _grouped([*chain[:start], _grouped(chain[start:-2]), *chain[-2:]])


def _chain(node: Any) -> list[Any]:
    """Operands by turns with the operations between them, as far as no brackets are written."""
    left, right = node.left, node.right
    opens_left = isinstance(left, ast.BinOp) and _rank(node) <= _rank(left) < 3
    opens_right = isinstance(right, ast.BinOp) and _rank(node) < _rank(right) < 3
    return [
        *(_chain(left) if opens_left else [left]),
        node,
        *(_chain(right) if opens_right else [right]),
    ]


def _grouped(chain: list[Any]) -> Any:
    if len(chain) == 1:
        return chain[0]
    last = min(range(len(chain) - 2, 0, -2), key=lambda place: _rank(chain[place]))
    return altered(chain[last], left=_grouped(chain[:last]), right=_grouped(chain[last + 1 :]))


def _into_left(node: Any, depth: int = 0) -> Iterator[tuple[float, Any]]:
    """(a ∘ b) • c as a ∘ (b • c), and so on down the left operand's right edge."""
    left = node.left
    if isinstance(left, ast.BinOp) and depth < 3:
        inner = altered(node, left=left.right)
        if not (type(left.op) in (ast.Add, ast.Mult) and _rank(left) == _rank(node)):
            yield 2 + depth / 2, altered(left, right=inner)
        yield from ((cost, altered(left, right=new)) for cost, new in _into_left(inner, depth + 1))
        if isinstance(left.left, ast.BinOp) and not depth:  # ((a ∘ b) ∘ c) • d as a ∘ (b ∘ c • d)
            rest = altered(node, left=altered(left, left=left.left.right))
            yield 2.2, altered(left.left, right=rest)


def _into_right(node: Any, depth: int = 0) -> Iterator[tuple[float, Any]]:
    right = node.right
    if isinstance(right, ast.BinOp) and depth < 3:
        inner = altered(node, right=right.left)
        if not (type(node.op) in (ast.Add, ast.Mult) and _rank(right) == _rank(node)):
            yield 2 + depth / 2, altered(right, left=inner)
        yield from ((cost, altered(right, left=new)) for cost, new in _into_right(inner, depth + 1))


def _out_of_call(scene: Scene, call: Any, inner: Any) -> Iterator[Edit]:
    if isinstance(inner, ast.BinOp):
        yield replacing(
            call, altered(inner, left=with_operand(scene, call, inner.left)), 2.5, NESTING
        )
        yield replacing(
            call, altered(inner, right=with_operand(scene, call, inner.right)), 3.3, NESTING
        )
        apart = {
            side: with_operand(scene, call, getattr(inner, side)) for side in ("left", "right")
        }
        yield replacing(call, altered(inner, **apart), 3.3, NESTING)
    elif (deeper := operand_of(scene, inner)) is not None:
        yield replacing(
            call, with_operand(scene, inner, with_operand(scene, call, deeper)), 2.5, NESTING
        )


def _comparison(node: Any) -> Iterator[Edit]:
    for place, op in enumerate(map(type, node.ops)):
        others = [(other, 2.6, CONDITION) for other in _OPPOSITES.get(op, [])]
        others += [(_BOUNDARIES[op], 2.2, BOUNDARY)] if op in _BOUNDARIES else []
        for other, cost, fault in others:
            ops = [*node.ops[:place], other(), *node.ops[place + 1 :]]
            same = "boundary" if fault is BOUNDARY else f"{op} {other}"
            yield replacing(node, altered(node, ops=ops), cost, fault, same=same)


def _rank(node: Any) -> int:
    return _RANKS.get(type(node.op), 2)


def _is_scalar(value: Any) -> bool:
    return isinstance(value, int | float)


def _is_square(value: Any) -> bool:
    return is_array(value) and value.ndim == 2 and value.shape[0] == value.shape[1]
