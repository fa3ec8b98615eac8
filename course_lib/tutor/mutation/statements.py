"""Mutations of whole statements: what a loop holds, what is kept, and what is returned."""

import ast
from collections.abc import Iterator
from typing import Any

import numpy as np

from course_lib.tutor.flat import is_number
from course_lib.tutor.flow import names_set_by
from course_lib.tutor.mutation.advice import COMMON, OBVIOUS, RARE, UNCOMMON, Advice, Rarity
from course_lib.tutor.mutation.arithmetic import CONDITION
from course_lib.tutor.mutation.mutations import Mutation, altered, filled, replacing
from course_lib.tutor.program import LOOPS, callee, names_in
from course_lib.tutor.trace import UNKNOWN, Trace

OVERWRITTEN = Advice(
    "loop", "{1} is overwritten at each turn of the loop, so only the last counts."
)
ACCUMULATED = Advice("loop", "{1} keeps what it held before. Should it?")
UPDATE = Advice("operator", "Check the operator that updates {1}.")
EARLY_RETURN = Advice("loop", "{0} is inside the loop, so the function ends before the loop has.")
INDENTED = Advice("loop", "Check the indentation of {0}. When should it run?")
RESET = Advice("loop", "{0} starts afresh at each turn of the loop, which loses what came before.")
NOT_RESET = Advice("loop", "{0} is above the loop, so each turn carries on from the last.")
NOT_UPDATED = Advice("loop", "{0} is the same at every turn of the loop. Should it be?")
NOT_REDONE = Advice("loop", "{0} is above the loop, though the loop changes what it is made from.")
SURPLUS = Advice("extra step", "Does the exercise ask for {0}?")
SPECIAL_CASE = Advice("extra step", "{0} runs only in some cases. Should those be treated apart?")
BOUND_LATE = Advice("loop", "{0} looks up `{1}` when it is called, not when it is made.")
TOO_EARLY = Advice("order", "Should {0} run before the next line, or after it?")
DISCARDED = Advice("result thrown away", "{0} makes a new value, and nothing keeps it.")
PRINTED = Advice("no return", "{0} shows the result, but the check sees only what you `return`.")
NO_RETURN = Advice("no return", "The function ends after {0} without a `return`.")
_UPDATES: dict[type, list[type]] = {ast.Add: [ast.Sub], ast.Sub: [ast.Add]}


def mutations(trace: Trace, node: Any) -> Iterator[Mutation]:
    found = _mutations(trace, node)
    return (each for each in found if each.advice is not SURPLUS or not _is_shared(trace, node))


def _mutations(trace: Trace, node: Any) -> Iterator[Mutation]:
    in_loop = isinstance(node, ast.stmt) and trace.program.enclosing(node, LOOPS)
    match node:
        case ast.Assign(targets=[ast.Name() | ast.Subscript() as target], value=value):
            if in_loop and ast.unparse(target) not in map(ast.unparse, ast.walk(value)):
                added = ast.AugAssign(target, ast.Add(), value)
                yield replacing(node, added, COMMON, OVERWRITTEN, node, target, same="accumulate")
            # Tried early, since many other changes switch a surplus step off by accident.
            if isinstance(target, ast.Subscript):
                yield replacing(node, ast.Pass(), COMMON, SURPLUS)
            elif isinstance(trace.value(value), float) and not isinstance(value, ast.Constant):
                yield replacing(value, ast.Constant(1), COMMON, SURPLUS, node)
        case ast.Name(ctx=ast.Load()) if is_number(trace.value(node)):
            yield from _updated(trace, node)
        case ast.AugAssign(target=target, value=value):
            yield replacing(node, ast.Assign([target], value), UNCOMMON, ACCUMULATED, node, target)
            for op in _UPDATES.get(type(node.op), [ast.Mult, ast.Div, ast.Add]):
                yield replacing(node, altered(node, op=op()), COMMON, UPDATE, node, target)
        case ast.Expr(value=value):
            yield from _kept(trace, node, value)
        case ast.Lambda():
            yield from _bound_late(trace, node)
        case ast.If(test=test):
            yield from _without_a_branch(trace, node)
            yield replacing(test, filled("not A", test), UNCOMMON, CONDITION)
            yield replacing(test, ast.Constant(True), RARE, CONDITION)
    if isinstance(node, ast.stmt) and node not in trace.program.statements:
        yield from _moved(trace, node)


def _without_a_branch(trace: Trace, choice: ast.If) -> Iterator[Mutation]:
    """Tried early, since a change to the condition may switch the faulty branch off by accident."""
    outcomes = {bool(it) for it in trace.every_value(choice.test) if np.ndim(it) == 0}
    for branch, outcome in ((choice.body, False), (choice.orelse, True)):
        if len(outcomes) > 1 and branch and branch[0] in trace.executed:
            yield replacing(choice.test, ast.Constant(outcome), COMMON, SPECIAL_CASE, branch[0])


def _bound_late(trace: Trace, function: ast.Lambda) -> Iterator[Mutation]:
    """A function that is made in a loop, and called after the loop has moved on."""
    for name in sorted(trace.counters(function) & names_in(function.body)):
        bound = filled(f"(lambda {name}: A)(B)", function, name)
        yield replacing(function, bound, COMMON, BOUND_LATE, function, name)


def _updated(trace: Trace, use: ast.Name) -> Iterator[Mutation]:
    """A variable that is set before a loop and read in it, and that each turn should hand on."""
    loop, user = trace.program.enclosing(use, LOOPS), trace.program.statement_of(use)
    if loop and user is not loop and use.id not in _set_in(loop) and trace.flow.setters(use):
        block = user if isinstance(user, ast.If) else loop
        for name in sorted(_set_in(loop) & {n for n, v in trace.variables(use) if is_number(v)}):
            update = ast.Assign([ast.Name(use.id, ast.Store())], filled("A", name))
            longer = altered(block, body=[*block.body, update])
            yield replacing(block, longer, UNCOMMON, NOT_UPDATED, use)


def _kept(trace: Trace, statement: Any, value: Any) -> Iterator[Mutation]:
    above = trace.program.parent[statement]
    is_last = statement in (*getattr(above, "body", [])[-1:], *getattr(above, "orelse", [])[-1:])
    if callee(value) == "print":
        printed = [p for p in value.args if not isinstance(p, ast.Constant | ast.JoinedStr)]
        printed = printed or value.args
        if printed and is_last:
            result = printed[0] if len(printed) == 1 else ast.Tuple(printed, ast.Load())
            yield replacing(statement, ast.Return(result), OBVIOUS, PRINTED, same="print")
    elif trace.value(value) is not None:
        owners = [name for name, _ in trace.variables(value) if name in names_in(value)]
        for name in owners:
            kept = ast.Assign([ast.Name(name, ast.Store())], value)
            rarity = RARE if trace.value(value) is UNKNOWN or callee(value) == "fit" else OBVIOUS
            yield replacing(statement, kept, rarity, DISCARDED, value)
        if is_last:
            yield replacing(statement, ast.Return(value), OBVIOUS, NO_RETURN)


def _is_shared(trace: Trace, statement: Any) -> bool:
    """Whether it is in a helper with several callers, of which only one may be at fault."""
    helper = trace.program.enclosing(statement, ast.FunctionDef)
    calls = map(callee, trace.program.of_type(ast.Call))
    return helper is not None and [*calls].count(helper.name) > 1


def _moved(trace: Trace, node: Any) -> Iterator[Mutation]:
    above = trace.program.parent[node]
    block = next((b for _, b in ast.iter_fields(above) if isinstance(b, list) and node in b), [])
    place, is_assignment = block.index(node), isinstance(node, ast.Assign)
    before, after = [None, *block][place], [*block, None][place + 1]

    def moving(to: Any, statements: list[Any], rarity: Rarity, advice: Advice) -> Mutation:
        return Mutation(rarity, advice, {to: statements}, (node,))

    if isinstance(above, (*LOOPS, ast.If)) and len(block) > 1 and block is above.body:
        rest = altered(above, body=[other for other in block if other is not node])
        if after is None:
            early = isinstance(node, ast.Return) and isinstance(above, LOOPS)
            yield moving(
                above,
                [rest, node],
                OBVIOUS if early else COMMON,
                EARLY_RETURN if early else INDENTED,
            )
        elif isinstance(above, LOOPS) and is_assignment and not names_in(node) & _set_in(above):
            yield moving(above, [node, rest], COMMON, RESET)
    if isinstance(before, (*LOOPS, ast.If)) and not isinstance(node, ast.Return):
        longer = altered(before, body=[*before.body, node])
        yield Mutation(COMMON, INDENTED, {before: [longer], node: [ast.Pass()]}, (node,))
    loop = next((s for s in block[place:] if isinstance(s, LOOPS)), None)
    if loop and is_assignment and names_set_by(node) & _set_in(loop):
        yield moving(loop, [altered(loop, body=[node, *loop.body])], COMMON, NOT_RESET)
    elif loop and is_assignment and names_in(node) & _set_in(loop):
        yield moving(loop, [altered(loop, body=[node, *loop.body])], COMMON, NOT_REDONE)
    rebinds = isinstance(node, ast.Assign) and names_set_by(node) & names_in(node.value)
    if rebinds or isinstance(node, ast.AugAssign | ast.Break | ast.Continue | ast.Expr | ast.If):
        # Early where a variable is remade: a change within the line can undo it by accident.
        yield moving(node, [ast.Pass()], COMMON if rebinds else UNCOMMON, SURPLUS)
    if after and (
        names_set_by(after) & names_in(node) or (rebinds and names_set_by(node) & names_in(after))
    ):
        yield Mutation(
            UNCOMMON, TOO_EARLY, {node: [ast.Pass()], after: [after, altered(node)]}, (node,)
        )
    if above is trace.program.main and after is None and isinstance(node, ast.Assign):
        result = filled(ast.unparse(node.targets[0]), "A", "B", "C")
        yield moving(node, [node, ast.Return(result)], OBVIOUS, NO_RETURN)


def _set_in(loop: Any) -> set[str]:
    return {name for node in ast.walk(loop) for name in names_set_by(node)}
