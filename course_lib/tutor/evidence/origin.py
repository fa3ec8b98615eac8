"""Where an exception comes from: often a line before the one that raises it."""

import ast
import re
import traceback
from dataclasses import replace
from typing import Any, TypeGuard

import numpy as np

from course_lib.tutor.edits.edit import Scene
from course_lib.tutor.evidence import exceptions
from course_lib.tutor.finding import Finding, listed
from course_lib.tutor.flow import header, is_routine
from course_lib.tutor.program import callee, names_in
from course_lib.tutor.running.rewriting import FILENAME, has_value

# These are faults in how the failing line is written, whatever values reach it.
_ON_THE_SPOT = ("^ for a power", "undefined name", "operator", "brackets", "option", "condition")


def failing_statements(scene: Scene, error: BaseException | None) -> list[Any]:
    """The statements that were under way when a copy failed, the innermost last."""
    frames = traceback.walk_tb(error.__traceback__) if error else ()
    lines = [line for frame, line in frames if frame.f_code.co_filename == FILENAME]
    statements = scene.program.of_type(ast.stmt)
    around = ([s for s in statements if s.lineno <= line <= s.end_lineno] for line in lines)
    return [found[-1] for found in around if found]


def explained(
    scene: Scene, failure: str, error: BaseException | None, cleared: set[Any]
) -> Finding:
    """What the exception means, at the line that is its likeliest cause, if one stands out."""
    meaning = exceptions.meaning_of(failure, exceptions.line_of(error))
    statements = failing_statements(scene, error)
    if not (meaning.lines and statements) or meaning.fault in _ON_THE_SPOT:
        return meaning
    failed = _failed_part(scene, statements[-1])
    makers = _makers(scene, failed, cleared) - {statements[-1]}
    if named := _named_in(str(error), scene.flow.behind(statements) - cleared, statements[-1]):
        word, line = named
        cause = f"The message names `{word}`, which comes from this line."
        return replace(meaning, text=f"{cause} {meaning.text}".strip(), lines=(line,))
    if given := _passed_in(scene, statements, failed, error):
        cause = f"{scene.program.quote(given)} is passed from here to the line that fails on it."
        return replace(meaning, text=f"{cause} {meaning.text}".strip(), lines=(given.lineno,))
    if maker := _unfit_container(scene, failed, error):
        cause = "The second of these lines needs another kind of object than the first makes."
        text = f"{cause} {meaning.text * isinstance(error, AttributeError)}".strip()
        return replace(meaning, text=text, lines=(maker.lineno, *meaning.lines))
    is_quoted = any(repr(p.value) in str(error) for p in ast.walk(failed) if _is_text(p))
    if is_quoted or not makers or not _only_passes_on(failed):
        return meaning
    lines = sorted({maker.lineno for maker in makers})
    if len(lines) == 1:
        cause = "The line that fails is given what is made here, so start from this one."
        return replace(meaning, text=f"{cause} {meaning.text}".strip(), lines=(*lines,))
    cause = f"The cause may lie in what it is given, by lines {listed([*map(str, lines)])}."
    return replace(meaning, text=f"{meaning.text} {cause}".strip(), lines=())


def _failed_part(scene: Scene, statement: Any) -> Any:
    """The first expression that got no value although its parts did."""

    def first(node: Any) -> Any:
        if has_value(node) and node in scene.values:
            return None
        parts = filter(None, map(first, ast.iter_child_nodes(node)))
        return next(parts, node if has_value(node) else None)

    return next(filter(None, map(first, header(statement))), statement)


def _passed_in(scene: Scene, statements: list[Any], failed: Any, error: Any) -> Any:
    """What a caller gives to a helper, if the message names its type or its value."""
    helper = scene.program.enclosing(failed, ast.FunctionDef)
    if helper is None or helper is scene.program.main or len(statements) < 2:
        return None
    read = {name.id for name in ast.walk(failed) if isinstance(name, ast.Name)}
    read -= names_in(helper, ast.Store)
    callers = [s for s in statements if helper not in scene.program.ancestors(s)]
    parts = (part for s in callers[-1:] for head in header(s) for part in ast.walk(head))
    for call in (part for part in parts if callee(part) == helper.name):
        given = dict(zip((a.arg for a in helper.args.args), call.args, strict=False))  # type: ignore[attr-defined]
        given |= {keyword.arg: keyword.value for keyword in call.keywords}  # type: ignore[attr-defined]
        for name in sorted(read & given.keys()):
            value = scene.value(given[name])
            words = [type(value).__name__, *([value] if isinstance(value, str) else [])]
            if any(re.search(rf"['`.]{re.escape(word)}['`]", str(error)) for word in words):
                return given[name]
    return None


def _unfit_container(scene: Scene, failed: Any, error: BaseException | None) -> Any:
    """The line that makes a variable which lacks the attribute, or a dict which lacks the key."""
    part = getattr(failed, "target", failed)
    name = getattr(part, "value", None)
    if not (isinstance(part, ast.Attribute | ast.Subscript) and isinstance(name, ast.Name)):
        return None
    kinds = {KeyError: (dict,), AttributeError: (np.ndarray, list, tuple, dict, type(None))}
    is_unfit = isinstance(scene.value(name), kinds.get(type(error), ()))
    setters = scene.flow.setters(name) if is_unfit else []
    made = [s for s in setters if isinstance(getattr(s, "targets", [0])[0], ast.Name)]
    return made[0] if len(made) == 1 and made[0].lineno < failed.lineno else None


def _is_text(node: Any) -> TypeGuard[ast.Constant]:
    return isinstance(node, ast.Constant) and isinstance(node.value, str)


def _only_passes_on(node: Any) -> bool:
    """A plain call has little room for a fault that no edit of it would mend."""
    given = [*node.args, *(k.value for k in node.keywords)] if isinstance(node, ast.Call) else None
    return given is not None and not any(isinstance(part, ast.BinOp | ast.List) for part in given)


def _makers(scene: Scene, node: Any, cleared: set[Any]) -> set[Any]:
    """The nearest statements that work out the variables in `node`."""
    found, seen, waiting = set[Any](), set[Any](), [node]
    while waiting:
        names = [n for head in header(waiting.pop()) for n in ast.walk(head)]
        read = [n for n in names if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Load)]
        for setter in {s for name in read for s in scene.flow.setters(name)} - seen - cleared:
            seen.add(setter)
            if all(map(is_routine, header(setter))):
                waiting.append(setter)
            elif not isinstance(setter, ast.For | ast.FunctionDef):
                found.add(setter)
    return found


def _named_in(message: str, upstream: set[Any], failing: Any) -> tuple[str, int] | None:
    """A label or an option that the message objects to, and that one earlier line spells out."""
    complaint = message.partition("Valid")[0]  # what follows lists the right words
    words = set(re.findall(r"(?<=['\"])[\w ]+(?=['\"])|(?<=- )\w+", complaint[:300]))

    def spelled(statement: Any) -> list[tuple[str, int]]:
        parts = [part for head in header(statement) for part in ast.walk(head)]
        texts = [(p.value, p.lineno) for p in parts if isinstance(p, ast.Constant)]
        texts += [(p.arg, p.lineno) for p in parts if isinstance(p, ast.keyword)]
        return [(text, line) for text, line in texts if isinstance(text, str) and text in words]

    found = {place for statement in upstream - {failing} for place in spelled(statement)}
    return found.pop() if len(found) == 1 and not spelled(failing) else None
