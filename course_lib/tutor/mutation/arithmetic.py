"""Mutations of operators, and of the brackets that group them."""

import ast
from collections.abc import Iterator
from itertools import combinations
from typing import Any

from course_lib.tutor.flat import is_array
from course_lib.tutor.mutation.advice import COMMON, OBVIOUS, RARE, UNCOMMON, Advice, Rarity
from course_lib.tutor.mutation.calls import operand_of, with_operand
from course_lib.tutor.mutation.mutations import Mutation, altered, filled, replacing, swapped
from course_lib.tutor.program import callee
from course_lib.tutor.trace import Trace

BRACKETS = Advice("brackets", "Check the brackets in {0}. In what order does Python work it out?")
NESTING = Advice("brackets", "In {0}, what belongs inside the call, and what outside it?")
OPERATOR = Advice("operator", "Check the operator in {0}.")
PRODUCT = Advice("operator", "Check the kind of product in {0}: entry by entry, or of matrices?")
SHAPE = Advice("operator", "Print the shape of {0}. Which kind of product does the formula have?")
SIGN = Advice("sign", "Check the signs in {0}.")
ORDER = Advice("order", "Check which side is which in {0}.")
PARTS = Advice("order", "Check the order of the items in {0}, and that each holds what you meant.")
EXTRA = Advice("extra step", "Does every part of {0} belong there?")
EXTRA_POWER = Advice("power", "Check the power in {0}.")
ADDED = Advice("power", "Can the parts of {0} be added as they are?")
OFF_BY_ONE = Advice("off by one", "Check the count {0}. Try it on a tiny example.")
NEGATED = Advice("condition", "Check which entries {0} selects.")
BOUNDARY = Advice("condition", "In {0}, what should happen when the two sides are equal?")
CONDITION = Advice("condition", "Check the condition {0}. When should it be true?")
JOINING = Advice("operator", "In {0}, `+` adds entry by entry. It joins only two lists.")
KEYWORD = Advice("condition", "In {0}, `and`, `or` and `not` work on single values, not on arrays.")

_SWAPS: dict[type, dict[type, Rarity]] = {
    ast.Add: {ast.Sub: COMMON, ast.Mult: UNCOMMON, ast.Div: RARE},
    ast.Sub: {ast.Add: COMMON, ast.Div: UNCOMMON, ast.Mult: UNCOMMON},
    ast.Mult: {ast.Div: COMMON, ast.Pow: COMMON, ast.Add: UNCOMMON, ast.Sub: RARE},
    ast.Div: {ast.Mult: COMMON, ast.Sub: UNCOMMON, ast.FloorDiv: UNCOMMON, ast.Add: RARE},
    ast.FloorDiv: {ast.Div: COMMON},
    ast.Pow: {ast.Mult: UNCOMMON},
    ast.BitAnd: {ast.BitOr: COMMON},
    ast.BitOr: {ast.BitAnd: COMMON},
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


def mutations(trace: Trace, node: Any) -> Iterator[Mutation]:
    match node:
        case ast.BinOp():
            yield from _operator(trace, node)
            yield from _brackets(trace, node)
        case ast.UnaryOp(op=op, operand=operand):
            yield replacing(node, operand, COMMON, SIGN if isinstance(op, ast.USub) else NEGATED)
            if isinstance(op, ast.Not) and is_array(trace.value(operand)):
                yield replacing(node, altered(node, op=ast.Invert()), OBVIOUS, KEYWORD)
            if isinstance(operand, ast.BinOp):
                inner = altered(operand, left=altered(node, operand=operand.left))
                yield replacing(node, inner, COMMON, BRACKETS)
        case ast.Compare():
            yield from _comparison(node)
            sides = (node.left, node.comparators[0])
            if isinstance(node.ops[0], ast.Eq) and all(is_array(trace.value(s)) for s in sides):
                yield replacing(node, filled("np.logical_and(A, B)", *sides), COMMON, CONDITION)
        case ast.BoolOp(op=op, values=[one, other]):
            is_and = isinstance(op, ast.And)
            yield replacing(
                node, altered(node, op=ast.Or() if is_and else ast.And()), COMMON, CONDITION
            )
            yield replacing(
                node, filled("A & B" if is_and else "A | B", one, other), COMMON, KEYWORD
            )
            yield from (replacing(node, part, UNCOMMON, CONDITION) for part in (one, other))
        case ast.IfExp():
            yield replacing(node, altered(node, body=node.orelse, orelse=node.body), COMMON, PARTS)
        case ast.Tuple(elts=items) | ast.List(elts=items) if len(items) <= 5:
            if not isinstance(trace.program.parent[node], ast.Subscript):
                for places in combinations(range(len(items)), 2):
                    yield replacing(
                        node, altered(node, elts=swapped(items, *places)), COMMON, PARTS
                    )
    if (inner := operand_of(trace, node)) is not None:
        yield from _out_of_call(trace, node, inner)


def _operator(trace: Trace, node: Any) -> Iterator[Mutation]:
    left, right, op = node.left, node.right, type(node.op)
    values, text = (trace.value(left), trace.value(right)), trace.pattern(node)
    for other, rarity in _SWAPS.get(op, {}).items():
        advice = SIGN if {op, other} == {ast.Add, ast.Sub} else OPERATOR
        yield replacing(node, altered(node, op=other()), rarity, advice, same=f"{text} {other}")
    if op is ast.Add and isinstance(left, ast.List) and is_array(values[1]):
        yield replacing(node, filled("np.r_[A, B]", left, right), COMMON, JOINING)
    if op is ast.Add and all(isinstance(value, float) for value in values):
        yield replacing(node, filled("np.hypot(A, B)", left, right), COMMON, ADDED)
    if op is ast.MatMult or (op is ast.Mult and not any(map(_is_scalar, values))):
        other = ast.Mult if op is ast.MatMult else ast.MatMult
        yield replacing(node, altered(node, op=other()), UNCOMMON, PRODUCT, same=str(other))
        yield replacing(node, filled("np.outer(A, B)", left, right), UNCOMMON, SHAPE)
    if op in (ast.Sub, ast.Div, ast.MatMult, ast.Pow):
        rarity = RARE if op is ast.Pow else COMMON
        yield replacing(
            node, altered(node, left=right, right=left), rarity, ORDER, same=f"swap {text}"
        )
    for kept, dropped in ((left, right), (right, left)):
        is_constant = isinstance(dropped, ast.Constant)
        if op is ast.Pow:
            if kept is left:
                yield replacing(
                    node, kept, COMMON, EXTRA_POWER, same=f"no power {ast.unparse(right)}"
                )
        elif is_constant and op in (ast.Add, ast.Sub) and kept is left:
            yield replacing(node, kept, COMMON, OFF_BY_ONE, same=f"drop {text}")
        else:
            rarity = COMMON if is_constant else UNCOMMON
            yield replacing(node, kept, rarity, EXTRA, same=f"drop {ast.unparse(dropped)} {op}")


def _brackets(trace: Trace, node: Any) -> Iterator[Mutation]:
    """Every other way to move one pair of brackets within this operation."""
    text = trace.pattern(node)
    for number, new in enumerate([*_into_left(node), *_into_right(node)]):
        yield replacing(node, new, COMMON, BRACKETS, same=f"{text} {number}")
    for start, stop, new in _spans(node):
        yield replacing(node, new, COMMON, BRACKETS, same=f"{text} {start} {stop}")
    left, right = node.left, node.right
    if isinstance(left, ast.UnaryOp):
        yield replacing(
            node, altered(left, operand=altered(node, left=left.operand)), COMMON, BRACKETS
        )
    if (inner := operand_of(trace, left)) is not None:
        inside = with_operand(trace, left, altered(node, left=inner))
        yield replacing(node, inside, COMMON, NESTING, same="into the call")
    if inner and callee(left) == callee(right) and (below := operand_of(trace, right)):
        joined = with_operand(trace, left, altered(node, left=inner, right=below))
        yield replacing(node, joined, COMMON, NESTING)  # a ratio of sums for a sum of ratios
    if (inner := operand_of(trace, right)) is not None:
        yield replacing(
            node, with_operand(trace, right, altered(node, right=inner)), UNCOMMON, NESTING
        )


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


def _into_left(node: Any, depth: int = 0) -> Iterator[Any]:
    """(a ∘ b) • c as a ∘ (b • c), and so on down the left operand's right edge."""
    left = node.left
    if isinstance(left, ast.BinOp) and depth < 3:
        inner = altered(node, left=left.right)
        if not (type(left.op) in (ast.Add, ast.Mult) and _rank(left) == _rank(node)):
            yield altered(left, right=inner)
        yield from (altered(left, right=new) for new in _into_left(inner, depth + 1))
        if isinstance(left.left, ast.BinOp) and not depth:  # ((a ∘ b) ∘ c) • d as a ∘ (b ∘ c • d)
            rest = altered(node, left=altered(left, left=left.left.right))
            yield altered(left.left, right=rest)


def _into_right(node: Any, depth: int = 0) -> Iterator[Any]:
    right = node.right
    if isinstance(right, ast.BinOp) and depth < 3:
        inner = altered(node, right=right.left)
        if not (type(node.op) in (ast.Add, ast.Mult) and _rank(right) == _rank(node)):
            yield altered(right, left=inner)
        yield from (altered(right, left=new) for new in _into_right(inner, depth + 1))


def _out_of_call(trace: Trace, call: Any, inner: Any) -> Iterator[Mutation]:
    if isinstance(inner, ast.BinOp):
        yield replacing(
            call,
            altered(inner, left=with_operand(trace, call, inner.left)),
            COMMON,
            NESTING,
            same="out of the call",
        )
        yield replacing(
            call, altered(inner, right=with_operand(trace, call, inner.right)), UNCOMMON, NESTING
        )
        apart = {
            side: with_operand(trace, call, getattr(inner, side)) for side in ("left", "right")
        }
        yield replacing(call, altered(inner, **apart), UNCOMMON, NESTING)
    elif (deeper := operand_of(trace, inner)) is not None:
        yield replacing(
            call, with_operand(trace, inner, with_operand(trace, call, deeper)), COMMON, NESTING
        )


def _comparison(node: Any) -> Iterator[Mutation]:
    for place, op in enumerate(map(type, node.ops)):
        others = [(_BOUNDARIES[op], BOUNDARY)] if op in _BOUNDARIES else []
        others += [(other, CONDITION) for other in _OPPOSITES.get(op, [])]
        for other, advice in others:
            ops = [*node.ops[:place], other(), *node.ops[place + 1 :]]
            same = "boundary" if advice is BOUNDARY else f"{op} {other}"
            yield replacing(node, altered(node, ops=ops), COMMON, advice, same=same)


def _rank(node: Any) -> int:
    return _RANKS.get(type(node.op), 2)


def _is_scalar(value: Any) -> bool:
    return isinstance(value, int | float)
