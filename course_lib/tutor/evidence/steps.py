"""The key's stages, sought among the student's values, and put in place of those values."""

import ast
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from course_lib.tutor.edits.edit import Edit, Fault, Scene, filled
from course_lib.tutor.evidence.suspects import likeliest, suspicion
from course_lib.tutor.expected import HEIGHTS, Stage
from course_lib.tutor.finding import Finding, listed
from course_lib.tutor.flat import close, flat
from course_lib.tutor.flow import header
from course_lib.tutor.program import callee, names_in
from course_lib.tutor.report import Standing
from course_lib.tutor.running.trials import Trials

WRONG_STAGE = Fault("wrong stage", "")
ELIMINATION = "by elimination"
_EITHER = " The fault may be in either line."
_LIKELIEST = "Of the lines that lead to the wrong result, this is the likeliest to hold a fault."
_LIKELIER = "Of the lines that lead to the wrong result, these are the likeliest to hold a fault."
_SPOILED = "The report had this line right. Compare yours with it: was the change needed?"


@dataclass(frozen=True, eq=False)
class Substitution(Edit):
    """Not a change that a student could make: it shows that all which follows is right."""

    stage: Stage | None = None


def substitutions(scene: Scene, trials: Trials) -> Iterator[Substitution]:
    """Earlier stages and earlier lines first."""
    cleared = cleared_by(scene, trials.start.stages)
    for number, stage in enumerate(trials.expected.stages):
        if (stage.is_output and not trials.expected.key.DRAWS) or stage in trials.start.stages:
            continue
        forms = stage.forms[trials.probe]
        for node in scene.live:
            if node not in scene.values or node in cleared or not _is_a_quantity(scene, node):
                continue
            seen = scene.values[node]
            last, whole = flat(seen[-1]), flat(seen)
            if last is None or whole is None or (forms[0].size == 1 and len(set(whole)) != 1):
                continue
            if forms[0].size == last.size and not close(last, flat(seen[0])) and len(seen) > 2:
                continue  # one value for every turn would hide a fault in how they are combined
            if forms[0].size in (last.size, whole.size):
                cost = 0.0
            elif len(seen) == 1 and len(forms) == 1 and min(last.size, forms[0].size) > 3:
                cost = 1.5
            else:
                continue
            cost += 0.0 if isinstance(scene.program.parent[node], ast.Assign) else 0.5
            may_be_turned = len(seen) > 1 or stage.is_output or isinstance(seen[0], list)
            for form in range(len(forms) if may_be_turned else 1):
                new = filled(f"_stage_({number}, {form}, A)", node)
                yield Substitution(cost, WRONG_STAGE, {node: new}, (node,), stage=stage)


def _is_a_quantity(scene: Scene, node: Any) -> bool:
    """A name counts only where it is not simply what one earlier line assigned."""
    if not isinstance(node, ast.Name):
        return not isinstance(node, ast.Tuple)
    setters = scene.flow.setters(node)
    is_plain = len(setters) == 1 and isinstance(getattr(setters[0], "targets", [0])[0], ast.Name)
    return not is_plain


def cleared_by(scene: Scene, stages: dict[Stage, list[Any]]) -> set[Any]:
    """The nodes and statements that a right value vouches for, but for the value itself."""
    held = [(s, n) for s, nodes in stages.items() for n in nodes if _is_a_quantity(scene, n)]
    # A count or a choice can come out right from wrong values.
    holders = [node for stage, node in held if stage.is_continuous or not stage.is_output]
    sure = [node for stage, node in held if stage.is_continuous]
    # A variable vouches for the lines that set it, and not for the loop in which it is read.
    statements = {
        s for node in sure if isinstance(node, ast.Name) for s in scene.flow.setters(node)
    }
    statements |= scene.flow.behind(
        [*statements, *(n for n in sure if not isinstance(n, ast.Name))], past_choices=False
    )
    heads = [head for statement in statements for head in header(statement)]
    read = set().union(*map(names_in, [*heads, *holders]))
    for statement in list(statements):
        match statement:  # in `a, b = f(x), g(x)`, a right value may owe nothing to `b`
            case ast.Assign(targets=[ast.Tuple(elts=names)], value=ast.Tuple(elts=parts) as both):
                pairs = zip(names, parts, strict=False)
                used = [part for name, part in pairs if names_in(name, ast.Store) & read]
                if len(used) < len(parts):
                    statements.remove(statement)
                    heads = [*(head for head in heads if head is not both), *used]
    heads += [part for node in holders for part in ast.iter_child_nodes(node)]
    whole = {scene.program.parent[node] for node in holders}
    # A right value may still be stored in the wrong place, or over an earlier one.
    assigned = (statement for statement in whole if isinstance(statement, ast.Assign))
    statements |= {s for s in assigned if not isinstance(s.targets[0], ast.Subscript)}
    # Right values may have been unpacked into each other's names.
    heads = [h for h in heads if not (isinstance(h, ast.Tuple) and isinstance(h.ctx, ast.Store))]
    return statements | {part for head in heads for part in ast.walk(head)}


def outputs(scene: Scene) -> list[Any]:
    """What the function returns or draws."""
    found = []
    for node in scene.live:
        if isinstance(node, ast.Return) and node.value:
            if scene.program.enclosing(node, ast.FunctionDef) is scene.program.main:
                found += node.value.elts if isinstance(node.value, ast.Tuple) else [node.value]
        elif callee(node) in ("plot", "scatter", "hist", "boxplot", "step", "semilogx"):
            found += node.args or [node]
    return found


def what_is_right(scene: Scene, stages: dict[Stage, list[Any]], blamed: list[int]) -> str:
    """A part of the result counts only where it is returned or drawn as it stands."""
    items, told = [], set[Any]()
    for stage, nodes in stages.items():
        if told.issuperset(nodes):
            continue  # the same value under another name
        is_tainted = any(s.lineno in blamed for s in scene.flow.behind(nodes[:1]))
        is_touched = is_tainted or any(node.lineno in blamed for node in nodes)
        if stage.name == HEIGHTS and (is_touched or not blamed):
            continue  # the right heights may be paired with the wrong places
        if not stage.is_continuous and (stage.is_output or is_tainted):
            continue  # it may be right by chance
        told.update(nodes)
        above = [scene.program.parent[n] for n in nodes if len(scene.values.get(n, ())) == 1]
        names = [a.targets[0] for a in above if isinstance(a, ast.Assign) and len(a.targets) == 1]
        names += [node for node in nodes if len(scene.values.get(node, ())) == 1]
        words = [name.id for name in names if isinstance(name, ast.Name)]
        if any(isinstance(a, ast.Assign) and a.lineno in blamed for a in above):
            words = []  # that variable is meant to hold something else
        if stage.is_output and not {*outputs(scene)} & {*nodes}:
            continue
        items.append(f"{stage.name} (`{words[0]}`)" if words else stage.name)
    return f"Right so far: {listed([*dict.fromkeys(items)][-4:])}." if items else ""


def wrong_stage(scene: Scene, edit: Substitution, cleared: set[Any]) -> Finding:
    [node], program = edit.changes, scene.program
    assert edit.stage
    above = program.parent[node]
    holder = above.targets[0] if isinstance(above, ast.Assign) else node
    if any(node in nodes for nodes in scene.stages.values()):
        text = f"{program.quote(holder)} is used as {edit.stage.name}, but is a step short of that."
        return Finding("missing step", text, (node.lineno,))
    weights = suspicion(scene, [node], cleared, edit.stage.name, is_step=True)
    lines, own = likeliest(weights), program.statement_of(node).lineno
    if not weights:
        lines = (node.lineno,)
    elif len(lines) == 1 and isinstance(node, ast.BinOp):  # sound parts may be put together wrongly
        lines = tuple(sorted({*lines, own}))
    text = f"Here you need {edit.stage.name}, and {program.quote(holder)} has another value."
    if lines and {own, node.lineno}.isdisjoint(lines):
        text = (
            f"{program.quote(holder)} on line {node.lineno} should be {edit.stage.name}, and has "
            "another value. The cause is likely to be here."
        )
    return Finding(
        WRONG_STAGE.kind, text + (_EITHER * (len(lines) > 1) or _among(weights, lines)), lines
    )


def by_elimination(scene: Scene, trials: Trials) -> Finding | None:
    """The fault lies behind a wrong part of the result, in lines that no right value clears."""
    found, step = trials.start.stages, _first_missing(trials)
    wrong = [node for node in outputs(scene) if not any(node in held for held in found.values())]
    if len(scene.flow.behind(wrong) | {*map(scene.program.statement_of, wrong)}) < 2:
        return None  # to name the only line would say nothing
    parts = sum(stage.is_output for stage in trials.expected.stages)
    # Each wrong part has a fault behind it, so the part with the fewest lines says the most.
    is_apart = not trials.expected.key.DRAWS and parts == len(outputs(scene))
    groups = [[node] for node in wrong] if is_apart else [wrong]
    right = [n for n in outputs(scene) if isinstance(n, ast.Name) and n not in wrong]
    cleared = cleared_by(scene, found) | {s for name in right for s in scene.flow.setters(name)}
    each = [suspicion(scene, group, cleared, step) for group in groups]
    # If next to nothing is left, a right value has vouched for a line that also makes a wrong one.
    each = [weights for weights in each if sum(weights.values()) >= 0.3]
    lines = min(filter(None, map(likeliest, each)), key=len, default=())
    if not lines:
        return None
    spoiled = [s.lineno for s, standing in scene.standings.items() if standing is Standing.SPOILED]
    if len(lines) == 1 and lines[0] in spoiled:
        return Finding("sound line changed", _SPOILED, lines)
    return Finding(ELIMINATION, _LIKELIEST if len(lines) == 1 else _LIKELIER, lines)


def first_missing(trials: Trials) -> str:
    step = _first_missing(trials)
    return (
        f"None of your values equals {step}. If your method needs that, check it next."
        if step
        else ""
    )


def _first_missing(trials: Trials) -> str:
    """A step before one that is right has only been skipped."""
    found = {stage.name for stage in trials.start.stages}
    steps = [step.name for step in trials.expected.key.steps]
    sure = {stage.name for stage in trials.start.stages if stage.is_continuous}
    last = max((place for place, name in enumerate(steps) if name in sure), default=0)
    usable = {stage.name for stage in trials.expected.stages} - found
    return next((name for name in steps[last:] + steps[:last] if name in usable), "")


def _among(weights: dict[Any, float], named: tuple[int, ...]) -> str:
    lines = sorted({statement.lineno for statement in weights})
    is_useful = not named and len(lines) < 7
    return f" It depends on lines {listed([*map(str, lines)])}." if is_useful else ""
