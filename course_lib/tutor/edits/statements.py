"""Edits of whole statements: what a loop holds, what is kept, and what is returned."""

import ast
from collections.abc import Iterator
from typing import Any

from course_lib.tutor.edits.arithmetic import CONDITION
from course_lib.tutor.edits.edit import (
    UNKNOWN,
    Edit,
    Fault,
    Scene,
    altered,
    filled,
    replacing,
)
from course_lib.tutor.flow import names_set_by
from course_lib.tutor.program import LOOPS, callee, names_in

OVERWRITTEN = Fault(
    "loop", "{1} is overwritten at every turn of the loop, so only the last turn counts."
)
ACCUMULATED = Fault("loop", "{1} keeps what it held before. Should it?")
UPDATE = Fault("operator", "{1} is updated with the wrong operation.")
EARLY_RETURN = Fault(
    "loop", "This `return` is inside the loop, so the function ends before the loop has finished."
)
INSIDE = Fault(
    "loop", "This line is inside the block above it. Check its indentation: when should it run?"
)
OUTSIDE = Fault(
    "loop", "This line is outside the block above it. Check its indentation: when should it run?"
)
RESET = Fault(
    "loop", "This line starts afresh at every turn of the loop, which loses what came before."
)
NOT_RESET = Fault(
    "loop", "This line runs only once, so each turn of the loop carries on from the last."
)
SURPLUS = Fault("extra step", "This line changes a value that should stay as it is.")
TOO_EARLY = Fault("order", "This line and the next run in the wrong order.")
DISCARDED = Fault(
    "result thrown away",
    "{0} makes a new value, which is thrown away. It changes nothing in place.",
)
IN_PLACE = Fault("result thrown away", "{0} changes its object in place and returns `None`.")
PRINTED = Fault(
    "no return",
    "This shows the result but does not hand it back. The check sees only what you `return`.",
)
NO_RETURN = Fault("no return", "The function ends here without `return`, so its result is lost.")
_UPDATES: dict[type, list[type]] = {ast.Add: [ast.Sub], ast.Sub: [ast.Add]}


def edits(scene: Scene, node: Any) -> Iterator[Edit]:
    in_loop = isinstance(node, ast.stmt) and scene.program.enclosing(node, LOOPS)
    match node:
        case ast.Assign(targets=[ast.Name() | ast.Subscript() as target], value=value):
            if in_loop and ast.unparse(target) not in map(ast.unparse, ast.walk(value)):
                added = ast.AugAssign(target, ast.Add(), value)
                cost = 1.6 if _is_set_before(scene, node, in_loop) else 4.5
                yield replacing(node, added, cost, OVERWRITTEN, node, target, same="accumulate")
            if callee(value) in ("sort", "append") and scene.value(value) is None:
                sorts = callee(value) == "sort"
                form = "np.sort(A)" if sorts else "A + [B]"
                yield replacing(value, filled(form, value.func.value, *value.args), 1, IN_PLACE)  # type: ignore[attr-defined]
        case ast.AugAssign(target=target, value=value):
            yield replacing(node, ast.Assign([target], value), 3.2, ACCUMULATED, node, target)
            for op in _UPDATES.get(type(node.op), [ast.Mult, ast.Div, ast.Add]):
                yield replacing(node, altered(node, op=op()), 2.8, UPDATE, node, target)
        case ast.Expr(value=value):
            yield from _kept(scene, node, value)
        case ast.If(test=test):
            yield replacing(test, filled("not A", test), 3.4, CONDITION)
            yield replacing(test, ast.Constant(True), 4.4, CONDITION)
    if isinstance(node, ast.stmt) and node not in scene.program.statements:
        yield from _moved(scene, node)


def _is_set_before(scene: Scene, statement: Any, loop: Any) -> bool:
    earlier = (s for s in scene.program.of_type(ast.Assign) if s.lineno < loop.lineno)
    return any(names_set_by(other) & names_set_by(statement) for other in earlier)


def _kept(scene: Scene, statement: Any, value: Any) -> Iterator[Edit]:
    is_last = statement is getattr(scene.program.parent[statement], "body", [None])[-1]
    if callee(value) == "print":
        printed = [
            part for part in value.args if not isinstance(part, ast.Constant | ast.JoinedStr)
        ]
        if printed and is_last:
            result = printed[0] if len(printed) == 1 else ast.Tuple(printed, ast.Load())
            yield replacing(statement, ast.Return(result), 1, PRINTED)
    elif scene.value(value) is not None:
        owners = [name for name, _ in scene.variables(value) if name in names_in(value)]
        for name in owners:
            kept = ast.Assign([ast.Name(name, ast.Store())], value)
            cost = 4.5 if scene.value(value) is UNKNOWN or callee(value) == "fit" else 1.4
            yield replacing(statement, kept, cost, DISCARDED, value)
        if is_last:
            yield replacing(statement, ast.Return(value), 1.2, NO_RETURN)


def _moved(scene: Scene, node: Any) -> Iterator[Edit]:
    above = scene.program.parent[node]
    block = next((b for _, b in ast.iter_fields(above) if isinstance(b, list) and node in b), [])
    place, is_assignment = block.index(node), isinstance(node, ast.Assign)
    before, after = [None, *block][place], [*block, None][place + 1]

    def moving(to: Any, statements: list[Any], cost: float, fault: Fault) -> Edit:
        return Edit(cost, fault, {to: statements}, (node,))

    if isinstance(above, (*LOOPS, ast.If)) and len(block) > 1 and block is above.body:
        rest = altered(above, body=[other for other in block if other is not node])
        if after is None:
            early = isinstance(node, ast.Return) and isinstance(above, LOOPS)
            yield moving(
                above, [rest, node], 0.8 if early else 2.6, EARLY_RETURN if early else INSIDE
            )
        elif isinstance(above, LOOPS) and is_assignment and not names_in(node) & _set_in(above):
            later = (s for s in scene.program.of_type(ast.stmt) if s.lineno > above.end_lineno)
            is_needed = any(names_in(s) & names_set_by(node) for s in later)
            yield moving(above, [node, rest], 2 if is_needed else 4, RESET)
    if isinstance(before, (*LOOPS, ast.If)) and not isinstance(node, ast.Return):
        longer = altered(before, body=[*before.body, node])
        yield Edit(2.4, OUTSIDE, {before: [longer], node: [ast.Pass()]}, (node,))
    loop = next((s for s in block[place:] if isinstance(s, LOOPS)), None)
    if loop and is_assignment and names_set_by(node) & _set_in(loop):
        yield moving(loop, [altered(loop, body=[node, *loop.body])], 2.8, NOT_RESET)
    rebinds = isinstance(node, ast.Assign) and names_set_by(node) & names_in(node.value)
    if rebinds or isinstance(node, ast.AugAssign | ast.Break | ast.Continue | ast.Expr | ast.If):
        yield moving(node, [ast.Pass()], 3.3, SURPLUS)
    if after is not None and names_set_by(after) & names_in(node):
        yield Edit(3.6, TOO_EARLY, {node: [ast.Pass()], after: [after, altered(node)]}, (node,))
    elif after is not None and rebinds and names_set_by(node) & names_in(after):
        yield Edit(3.8, TOO_EARLY, {node: [ast.Pass()], after: [after, altered(node)]}, (node,))
    if above is scene.program.main and after is None and isinstance(node, ast.Assign):
        result = ast.parse(ast.unparse(node.targets[0]), mode="eval").body
        yield moving(node, [node, ast.Return(result)], 1.2 if not _returns(above) else 9, NO_RETURN)


def _set_in(loop: Any) -> set[str]:
    return {name for node in ast.walk(loop) for name in names_set_by(node)}


def _returns(function: Any) -> bool:
    return any(isinstance(node, ast.Return) for node in ast.walk(function))
