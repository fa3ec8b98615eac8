"""Of two lines on which the same change mends an answer, the one that a tutor would name."""

import ast
from dataclasses import replace

from course_lib.tutor.edits.edit import Edit, Fault, Scene, altered
from course_lib.tutor.edits.likelihood import EXTENSIONS
from course_lib.tutor.edits.omissions import MASK
from course_lib.tutor.running.trials import Trials

MISUSED = Fault("missing step", "{0} is right when it reaches this line, which uses it wrongly.")


def placed(scene: Scene, trials: Trials, edit: Edit) -> Edit:
    """`edit` mends the answer by itself."""
    return _at_origin(scene, trials, edit) or _at_use(scene, edit) or edit


def _at_origin(scene: Scene, trials: Trials, edit: Edit) -> Edit | None:
    """A variable of the wrong type or shape is blamed on the line that makes it."""
    name, new = next(iter(edit.changes.items()))
    if not isinstance(name, ast.Name) or edit.fault.kind not in ("index", "shape"):
        return None
    match scene.flow.setters(name):
        case [ast.Assign(targets=[ast.Name() as target], value=value) as setter]:
            # A line that fails on a value did not expect it. One that runs may just misuse it.
            is_misuse = trials.start.ran and edit.fault is not MASK
            if is_misuse or any(value in nodes for nodes in scene.stages.values()):
                return None
            changes = {setter: [altered(setter), ast.Assign([target], new)]}
            reached = trials.attempt(changes, trials.start)
            if reached and reached.is_right:
                return replace(edit, changes=changes, shown=(value, *edit.shown[1:]))
    return None


def _at_use(scene: Scene, edit: Edit) -> Edit | None:
    """A line that gives a variable a right value is not blamed for what should follow."""
    node = next(iter(edit.changes))
    setter = scene.program.parent[node]
    is_right = any(node in nodes for stage, nodes in scene.stages.items() if not stage.is_output)
    if not (is_right and isinstance(setter, ast.Assign) and edit.fault.kind in EXTENSIONS):
        return None
    names = [n for n in scene.live if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Load)]
    uses = [name for name in names if setter in scene.flow.setters(name)]
    if len({use.lineno for use in uses}) != 1 or isinstance(
        scene.program.parent[uses[0]], ast.Return
    ):
        return None
    return replace(edit, fault=MISUSED, shown=(uses[0],), signature="")
