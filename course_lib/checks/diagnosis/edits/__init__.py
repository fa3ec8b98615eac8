"""The small edits that might mend an answer. None of them knows any exercise."""

from collections import defaultdict
from dataclasses import replace

from course_lib.checks.diagnosis.edits import (
    arithmetic,
    calls,
    constants,
    names,
    omissions,
    statements,
)
from course_lib.checks.diagnosis.edits.edit import Edit, Scene

_SOURCES = (names, constants, arithmetic, calls, omissions, statements)


def edits_for(scene: Scene) -> list[Edit]:
    """In a fixed order. An edit that fits several places is also offered for all at once."""
    edits = [e for node in scene.live for source in _SOURCES for e in source.edits(scene, node)]
    alike: dict[tuple[str, str], list[Edit]] = defaultdict(list)
    for edit in filter(lambda edit: edit.signature, edits):
        alike[edit.signature, ""].append(edit)
        alike[edit.signature, scene.text(edit.shown[0])].append(edit)
    for group in dict.fromkeys(map(tuple, alike.values())):
        if len(group) > 1:
            changes = {node: new for edit in group for node, new in edit.changes.items()}
            edits.append(replace(group[0], cost=group[0].cost + 0.3, changes=changes))
    return edits
