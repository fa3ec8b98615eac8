"""What makes one edit likelier than another that would mend the results as well."""

import ast
import re
from collections.abc import Iterator
from typing import Any

from course_lib.tutor.edits.edit import Edit, Scene
from course_lib.tutor.flow import names_set_by
from course_lib.tutor.program import callee

# Kinds of fault that are mended by doing something more to a value.
EXTENSIONS = ("missing step", "missing factor", "missing term", "power", "sign")
_ROOTS = {"sd", "se", "std", "rmse", "sigma", "stderr"}
_SQUARES = {"var", "variance", "mse", "sse", "ss", "sq", "squared", "squares"}


def discount(scene: Scene, edit: Edit) -> float:
    """For an edit that the student's own names or the hints suggest, or in a line copied as is.

    It is negative if the line already does what its variable's name says.
    """
    statement = scene.program.statement_of(edit.shown[0])
    made = {word for new in edit.changes.values() for word in _words_added(scene, new)}
    words, belies = set[str](), False
    if isinstance(statement, ast.Assign):
        words = set(re.split(r"[_ ]", " ".join(names_set_by(statement)).lower()))
        is_extended = edit.fault.kind in EXTENSIONS and statement.value in edit.changes
        belies = is_extended and callee(statement.value) in words
        belies = belies or ("sqrt" in made and not words.isdisjoint(_SQUARES))
    is_named = bool(made & words or ("sqrt" in made and words & _ROOTS))
    is_hinted = not made.isdisjoint(scene.hinted)
    merit = 0.9 * is_named + 0.5 * is_hinted + 0.5 * (statement in scene.copies)
    return min(merit, edit.cost / 3) - 0.5 * (belies and not is_named)


def _words_added(scene: Scene, new: Any) -> Iterator[str]:
    if isinstance(new, list) or new in scene.program.parent:
        return
    for part in ast.walk(new):
        if part not in scene.program.parent:
            word = getattr(part, "attr", None) or getattr(part, "arg", None)
            word = part.value if isinstance(part, ast.Constant) else word
            if isinstance(word, str):
                yield word.lower()
