"""Which statements are likeliest to hold a fault that no edit has mended."""

import ast
import re
from typing import Any

from course_lib.tutor.edits.edit import Scene
from course_lib.tutor.flow import header, is_routine, names_set_by
from course_lib.tutor.program import callee, names_in
from course_lib.tutor.report import Standing

# The share of all suspicion that one line, or two together, must bear to be named.
FOR_ONE, FOR_TWO = 0.62, 0.85
_STANDINGS: dict[Any, float] = {Standing.SOUND: 0.02, Standing.SPOILED: 4, Standing.UNTRIED: 0}
# Calls that arrange or hand on values, and seldom embody an idea.
_CLERICAL = (
    "add_constant append arange array asarray boxplot column_stack concat concatenate copy empty "
    "enumerate extend fit float hist hstack int len list ones plot predict range ravel reshape "
    "scatter subplots to_numpy tuple vstack zeros zip"
)
_VAGUE = {"the", "each", "for", "that", "and", "with", "value", "first", "model", "row", "fit"}
_SHORT = {"se": "standard error", "sd": "standard deviation", "df": "degrees freedom"}


def suspicion(
    scene: Scene, nodes: list[Any], cleared: set[Any], step: str, *, is_step: bool = False
) -> dict[Any, float]:
    """A weight for each statement behind these wrong values.

    `step` names the first step that is missing, and with `is_step` the values should be that step.
    """
    own = {*map(scene.program.statement_of, nodes)} - cleared
    parts = {s: [n for n in nodes if scene.program.statement_of(n) is s] for s in own}
    parts |= {s: header(s) for s in scene.flow.behind(nodes) - cleared}
    room = {s: _room(scene, s, heads, cleared) for s, heads in parts.items()}
    for statement in room:
        standing = scene.standings.get(statement)
        if standing is Standing.SPOILED or (is_step and statement in own):
            room[statement] = max(room[statement], 1)
        room[statement] *= _STANDINGS.get(standing, 1) * _by_branch(scene, statement)
    weights = {}
    for statement in sorted(room, key=lambda s: (s.lineno, s.col_offset)):
        # A value that follows a doubtful one would be wrong whatever its own line did.
        doubt = sum(min(room.get(s, 0), 1) for s in scene.flow.behind([statement]) - {statement})
        weight = room[statement] * (0.45 if step and not is_step else 0.8) ** min(doubt, 3)
        weight *= 4 if _is_named_for(statement, step) and not is_step else 1
        weights[statement] = weight * (3 if _passes_over(scene, statement) else 1)
    return {statement: weight for statement, weight in weights.items() if weight}


def likeliest(weights: dict[Any, float]) -> tuple[int, ...]:
    """One line or two, or none if suspicion is spread more widely."""
    ranked, total = sorted(weights, key=lambda s: -weights[s]), sum(weights.values())
    for count, share in ((1, FOR_ONE), (2, FOR_TWO)):
        if sum(weights[statement] for statement in ranked[:count]) >= share * total:
            return tuple(sorted({statement.lineno for statement in ranked[:count]}))
    return ()


def _room(scene: Scene, statement: Any, heads: list[Any], cleared: set[Any]) -> float:
    """How much a statement could get wrong. The search has tried what one operation can."""
    if isinstance(statement, ast.Assign) and isinstance(statement.value, ast.Name | ast.Constant):
        text = getattr(statement.value, "value", "")
        is_start = text in (0, None) or statement.lineno < scene.program.main.lineno
        return 0 if is_start else 2 if "~" in str(text) else 0.4
    heads = [head for head in heads if not isinstance(getattr(head, "ctx", None), ast.Store)]
    if all(map(is_routine, heads)) and not isinstance(statement, ast.AugAssign):
        return 0
    parts = [part for head in heads for part in ast.walk(head) if part not in cleared]
    work = sum(map(_work, parts)) + isinstance(statement, ast.AugAssign) / 2
    if isinstance(statement, ast.For | ast.If):
        return 0.3 * min(work, 3)
    is_summary = work <= 1 and set().union(*map(names_in, heads)) <= {*scene.arguments, "np"}
    return 0.05 + min(work, 4) * (0.4 if is_summary else 1)


def _work(node: Any) -> float:
    match node:
        case ast.BinOp() | ast.Compare() | ast.UnaryOp():
            return 0.8
        case ast.Call():
            is_set_up = re.match("[A-Z][a-z]|make_", callee(node))  # edits have tried its options
            return 0.15 if is_set_up or callee(node) in _CLERICAL.split() else 1
        case ast.JoinedStr():
            return 1
        case ast.Constant(value=str(text)):
            return "~" in text
        case ast.Subscript(slice=ast.Constant(value=str())):
            return 0.05
        case ast.Subscript() | ast.keyword():
            return 0.25
        case ast.Attribute(value=ast.Name(id=owner)) if owner not in ("np", "pd", "sm", "plt"):
            return 0.15
    return 0


def _by_branch(scene: Scene, statement: Any) -> float:
    """Where some calls come out right, a statement that only the others reach stands out."""
    calls = {call for head in header(statement) for call in scene.calls_reaching(head)}
    if not (calls and scene.right_calls):
        return 1
    return 0 if calls <= scene.right_calls else 1 if calls & scene.right_calls else 8


def _is_named_for(statement: Any, step: str) -> bool:
    """Whether its variable's name says that it is meant to hold the step."""

    def stems(text: str) -> set[str]:
        words = {word.removesuffix("s") for word in re.findall("[a-z]{3,}", text.lower())}
        return {word[:6] for word in words - _VAGUE}

    words = [word for name in names_set_by(statement) for word in name.split("_")]
    return not stems(" ".join(_SHORT.get(word, word) for word in words)).isdisjoint(stems(step))


def _passes_over(scene: Scene, statement: Any) -> bool:
    """Whether it comes straight after a variable that is worked out and then never used."""
    block = getattr(scene.program.parent[statement], "body", [])
    before = block[block.index(statement) - 1] if statement in block[1:] else None
    made = names_set_by(before) if isinstance(before, ast.Assign) else set()
    return bool(made) and made <= scene.unused
