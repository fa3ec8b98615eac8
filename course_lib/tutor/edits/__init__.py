"""The small edits that might mend an answer. None of them knows any exercise."""

from collections import defaultdict
from dataclasses import replace
from typing import Any

from course_lib.tutor.edits import (
    arithmetic,
    calls,
    constants,
    names,
    objects,
    omissions,
    statements,
)
from course_lib.tutor.edits.edit import Edit, Scene
from course_lib.tutor.edits.likelihood import discount

_SOURCES = (names, constants, arithmetic, calls, objects, omissions, statements)


def edits_for(scene: Scene) -> list[Edit]:
    """In a fixed order. An edit that fits several places is also offered for all at once."""
    edits = [e for node in scene.live for source in _SOURCES for e in source.edits(scene, node)]
    edits = [replace(edit, cost=edit.cost - discount(scene, edit)) for edit in edits]
    alike: dict[tuple[str, Any], list[Edit]] = defaultdict(list)
    for edit in filter(lambda edit: edit.signature, edits):
        alike[edit.signature, ""].append(edit)
        alike[edit.signature, scene.text(edit.shown[0])].append(edit)
        alike[edit.signature, scene.program.statement_of(edit.shown[0])].append(edit)
    for group in dict.fromkeys(map(tuple, alike.values())):
        if len(group) > 1:
            changes = {node: new for edit in group for node, new in edit.changes.items()}
            # The rows of a model's two arguments are chosen together or not at all.
            is_one_call = len({scene.program.parent[node] for node in changes}) == 1
            extra = -0.8 if is_one_call and group[0].fault is names.ALL_ROWS else 0.3
            edits.append(replace(group[0], cost=group[0].cost + extra, changes=changes))
    return edits
