"""What can be seen in the code without comparing any result."""

import ast
from collections.abc import Iterator

from course_lib.tutor.edits import names, statements
from course_lib.tutor.edits.edit import Scene, is_array, is_number
from course_lib.tutor.finding import Finding, listed
from course_lib.tutor.program import LOOPS, callee, names_in

_FITTED = ("params", "get_params", "get_n_splits")  # a model or a splitter has one of these
_DRAWS = "choice integers normal permutation randint rand randn sample shuffle train_test_split"


def faults_in_code(scene: Scene) -> Iterator[Finding]:
    yield from _notebook_variables(scene)
    program = scene.program
    for node in scene.live:
        above = program.parent.get(node)
        if isinstance(node, ast.Return) and isinstance(above, ast.For):
            fault = statements.EARLY_RETURN
            yield Finding(fault.kind, fault.text, (node.lineno,))
        elif isinstance(node, ast.Assign) and isinstance(above, LOOPS):
            yield from _overwritten(scene, node, above)
        elif callee(node) in _DRAWS.split() and node in scene.values:
            text = (
                f"{program.quote(node)} draws at random, but this exercise has one right result "
                "for given arguments."
            )
            yield Finding("random draws", text, (node.lineno,))
        elif callee(node) in ("load", "read_csv"):
            text = (
                f"{program.quote(node)} loads data of its own. The check passes in other data, so "
                "work from the arguments."
            )
            yield Finding(names.OUTSIDE.kind, text, (node.lineno,))


def unused(scene: Scene) -> str:
    """A remark, since the line that lacks a name cannot be told."""
    arguments = [f"`{name}`" for name in scene.arguments if name in scene.unused]
    if arguments:
        return f"Your function never uses {listed(arguments, 'or')}."
    assigned = [s.targets[0] for s in scene.program.of_type(ast.Assign)]
    idle = [f"`{t.id}`" for t in assigned if isinstance(t, ast.Name) and t.id in scene.unused]
    return f"You work out {listed(idle[:3])} but make no use of the result." if idle else ""


def _notebook_variables(scene: Scene) -> Iterator[Finding]:
    program, seen = scene.program, set()
    for node in program.outside_names:
        value = program.globals.get(node.id)
        is_setting = node.id.isupper() and len(node.id) > 1
        is_data = is_array(value) or is_number(value) or any(hasattr(value, a) for a in _FITTED)
        is_data = is_data or not scene.unused.isdisjoint(scene.arguments)
        if node in scene.live and is_data and not is_setting and node.id not in seen:
            seen.add(node.id)
            text = names.OUTSIDE.text.format(program.quote(node))
            yield Finding(names.OUTSIDE.kind, text, (node.lineno,))


def _overwritten(scene: Scene, statement: ast.Assign, loop: ast.stmt) -> Iterator[Finding]:
    target = statement.targets[0]
    if isinstance(target, ast.Name) and target.id not in names_in(loop):
        uses = [n for n in scene.live if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Load)]
        if any(use.id == target.id and statement in scene.flow.setters(use) for use in uses):
            text = statements.OVERWRITTEN.text.format("", scene.program.quote(target))
            yield Finding(statements.OVERWRITTEN.kind, text, (statement.lineno,))
