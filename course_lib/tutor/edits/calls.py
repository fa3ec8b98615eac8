"""Edits of calls: which function, with which arguments, and whether it is needed at all."""

import ast
import builtins
import inspect
import re
import sys
from collections.abc import Iterator
from contextlib import suppress
from difflib import get_close_matches
from itertools import combinations
from types import ModuleType
from typing import Any

import numpy as np

from course_lib.tutor.edits.edit import (
    UNKNOWN,
    Edit,
    Fault,
    Scene,
    altered,
    filled,
    is_array,
    is_number,
    replacing,
)
from course_lib.tutor.edits.vocabulary import FAMILIES, IDLE_SWITCHES, KEYWORDS
from course_lib.tutor.program import callee

SPELLING = Fault("wrong function", "`{1}` is not the name that is needed here. Check its spelling.")
EXTRA = Fault("extra step", "{0} applies `{1}`, which does not belong here.")
SWAPPED = Fault(
    "order", "The arguments of `{1}` are in the wrong order. Look up what it takes first."
)
SURPLUS = Fault("option", "The setting {0} changes the result in a way that is not wanted here.")
SETTINGS = Fault("option", "{0} has settings that are not wanted here.")
CROSSED = Fault("order", "In {0}, two settings have each other's values.")
MISNAMED = Fault("option", "{0} is not the setting that is needed. Look up the options of `{1}`.")
DEFAULT = Fault(
    "option",
    "{0} relies on a default setting that does not fit here. Look up the options of `{1}`.",
)
DIVISOR = Fault(
    "option",
    "{0} does not use the divisor that is needed. Look up its default, and compare n with n - 1.",
)
AXIS = Fault(
    "option",
    "{0} works over the wrong entries. Should it run down the columns, along the rows, or over "
    "all?",
)
NOT_PASSED = Fault(
    "unused argument", "{0} is never told about `{1}`, so it falls back on a default."
)
REFITTED = Fault(
    "wrong function",
    "{0} fits afresh, and forgets the earlier fit. Which rows should it learn from?",
)
RANGE = Fault("off by one", "{0} does not run over the right numbers. Print its first and last.")
POSITIONS = Fault("loop", "{0} runs over positions. Are those needed, or the items?")
NOT_CALLED = Fault("brackets", "{0} is a method. Without brackets after it, it is never called.")
JUXTAPOSED = Fault(
    "operator", "Python reads {0} as a call. It never multiplies unless you write the operator."
)
SQUARE = Fault(
    "brackets", "{0} has the wrong kind of brackets: round ones call, and square ones select."
)


_HOMES = ("scipy.special", "sklearn.linear_model", "sklearn.model_selection")
_OFTEN_SURPLUS = ("abs", "unique", "sort", "sorted", "sqrt", "round", "set", "clip")


def edits(scene: Scene, node: Any) -> Iterator[Edit]:
    match node:
        case ast.Attribute(ctx=ast.Load()):
            yield from _attribute(scene, node)
        case ast.Call():
            yield from _function(scene, node)
            yield from _arguments(scene, node)
            yield from _settings(scene, node)
        case ast.Subscript(ctx=ast.Load()) if inspect.isroutine(scene.value(node.value)):
            yield replacing(node, filled("A(B)", node.value, node.slice), 1, SQUARE)


def operand_of(scene: Scene, call: Any) -> Any:
    """What a call works on: `x` in both `np.mean(x)` and `x.mean()`. None for other nodes."""
    if not isinstance(call, ast.Call) or callee(call) in ("len", "range", "zip", "append"):
        return None
    if _is_method(scene, call):
        return call.func.value  # type: ignore[attr-defined]
    return call.args[0] if call.args and not isinstance(call.args[0], ast.Starred) else None


def with_operand(scene: Scene, call: Any, operand: Any) -> Any:
    if _is_method(scene, call):
        return altered(call, func=altered(call.func, value=operand))
    return altered(call, args=[operand, *call.args[1:]])


def swapped(items: list[Any], one: int, other: int) -> list[Any]:
    items = list(items)
    items[one], items[other] = items[other], items[one]
    return items


def _is_method(scene: Scene, call: Any) -> bool:
    if not isinstance(call.func, ast.Attribute):
        return False
    owner = _resolved(scene, call.func.value)
    return not isinstance(owner, ModuleType) and not type(owner).__name__.endswith("_gen")


def _resolved(scene: Scene, node: Any) -> Any:
    """The value of a node; for a dotted name in a library, even if it was not reached."""
    value = scene.value(node)
    match node:
        case ast.Name(id=name) if value is UNKNOWN:
            return scene.program.globals.get(name, vars(builtins).get(name, UNKNOWN))
        case ast.Attribute() if value is UNKNOWN:
            owner = _resolved(scene, node.value)
            return getattr(owner, node.attr, UNKNOWN) if isinstance(owner, ModuleType) else UNKNOWN
    return value


def _relatives(name: str) -> Iterator[tuple[str, float, Fault]]:
    seen = {name}
    for number, (family, question) in enumerate(f for f in FAMILIES if name in f[0]):
        fault = Fault("wrong function", f"`{{1}}` is not what is needed in {{0}}. {question}")
        for rank, other in enumerate(word for word in family if word not in seen):
            seen.add(other)
            yield other, 2.2 + 0.35 * rank + 0.6 * number, fault


def _attribute(scene: Scene, node: Any) -> Iterator[Edit]:
    owner, above = _resolved(scene, node.value), scene.program.parent[node]
    is_called = isinstance(above, ast.Call) and above.func is node
    whole = above if is_called else node
    known = None if owner is UNKNOWN else dir(owner)
    for other, cost, fault in _relatives(node.attr):
        if known is None or other in known:
            new = altered(node, attr=other)
            cost += 2 * (other == "fit_transform" and _was_fitted(scene, node))
            yield replacing(node, new, cost, fault, whole, node.attr, same=f"{node.attr} {other}")
    if known is not None and node.attr not in known:
        for other in get_close_matches(node.attr, known):
            yield replacing(node, altered(node, attr=other), 1.5, SPELLING, node, node.attr)
    if not is_called and inspect.isroutine(scene.value(node)) and not isinstance(owner, ModuleType):
        yield replacing(node, filled("A()", node), 1, NOT_CALLED, same="call")
    if node.attr == "fit_transform" and _was_fitted(scene, node):
        yield replacing(node, altered(node, attr="transform"), 1.2, REFITTED, whole, same="refit")
    if node.attr == "T":
        yield replacing(node, node.value, 2.8, EXTRA, node, ".T")


def _was_fitted(scene: Scene, method: Any) -> bool:
    setters = scene.flow.setters(method.value) if isinstance(method.value, ast.Name) else []
    others = [s for s in setters if s is not scene.program.statement_of(method)]
    return any(callee(part).startswith("fit") for other in others for part in ast.walk(other))


def _function(scene: Scene, call: Any) -> Iterator[Edit]:
    name, function = callee(call), _resolved(scene, call.func)
    if function is not UNKNOWN and not callable(function):
        if not call.args:
            yield replacing(call, call.func, 1, Fault("brackets", "{0} calls what is no function."))
        elif len(call.args) == 1:
            yield replacing(call, filled("A * B", call.func, call.args[0]), 1, JUXTAPOSED, same="*")
            yield replacing(call, filled("A[B]", call.func, call.args[0]), 1, SQUARE, same="[]")
    if isinstance(call.func, ast.Name):
        package = str(getattr(function, "__module__", "")).split("._")[0]
        homes = [builtins, sys.modules.get(package), np, *map(sys.modules.get, _HOMES)]
        for other, cost, fault in _relatives(name):
            if home := next((home for home in homes if hasattr(home, other)), None):
                new = filled(f"__import__('sys').modules[{home.__name__!r}].{other}")
                yield replacing(call.func, new, cost, fault, call, name, same=f"{name} {other}")
    if (operand := operand_of(scene, call)) is not None:
        before, after = scene.value(operand), scene.value(call)
        alike = is_array(before) == is_array(after) and is_number(before) == is_number(after)
        cost = 2.1 if name in _OFTEN_SURPLUS else 2.8 if alike or after is UNKNOWN else 4.4
        yield replacing(call, operand, cost, EXTRA, call, name, same=f"without {name}")


def _arguments(scene: Scene, call: Any) -> Iterator[Edit]:
    name, given = callee(call), call.args
    for one, other in combinations(range(min(len(given), 4)), 2):
        new = altered(call, args=swapped(given, one, other))
        yield replacing(call, new, 2.5, SWAPPED, call, name, same=f"swap {name} {one} {other}")
    if name in ("range", "arange") and len(given) in (1, 2):
        start, stop = [ast.Constant(0), *given][-2:]
        for low, high in ((1, 1), (-1, -1), (1, 0), (-1, 0), (0, 1), (0, -1)):
            bounds = [filled(f"A + {low}", start), filled(f"A + {high}", stop)]
            yield replacing(call, altered(call, args=bounds), 2.1, RANGE)
    if name == "range" and callee(given[-1] if given else None) == "len":
        yield replacing(call, given[-1].args[0], 3, POSITIONS)
    if name in ("min", "max", "minimum", "maximum") and len(given) == 2:
        yield from (replacing(call, kept, 2.1, EXTRA, call, name) for kept in given)
    if len(given) > (not _is_method(scene, call)) and name not in ("range", "append"):
        fewer = altered(call, args=given[:-1])
        yield replacing(call, fewer, 3.4, SURPLUS, given[-1], same=f"fewer {name}")
    if name == "plot" and len(given) == 1:
        counted = altered(call, args=[filled("np.arange(len(A)) + 1", given[0]), *given])
        text = "{0} is given heights alone, so the horizontal axis counts from 0."
        yield replacing(call, counted, 1.5, Fault("off by one", text))


def _settings(scene: Scene, call: Any) -> Iterator[Edit]:
    name, given = callee(call), {keyword.arg for keyword in call.keywords}

    def adding(parameter: str, value: Any) -> Any:
        return altered(call, keywords=[*call.keywords, ast.keyword(parameter, value)])

    for keyword in call.keywords:
        fewer = altered(call, keywords=[other for other in call.keywords if other is not keyword])
        yield replacing(call, fewer, 3, SURPLUS, keyword, same=f"without {keyword.arg}")
    if len(call.keywords) > 1:
        yield replacing(call, altered(call, keywords=[]), 3.1, SETTINGS, call)
    for one, other in combinations(call.keywords[:4], 2):
        if type(scene.value(one.value)) is type(scene.value(other.value)):
            changes = {one: altered(one, arg=other.arg), other: altered(other, arg=one.arg)}
            yield Edit(3.2, CROSSED, changes, (call,))
    yield from _by_signature(scene, call)
    operand = scene.value(operand_of(scene, call))
    for setting in (s for names, some in KEYWORDS.items() if name in names.split() for s in some):
        parameter, value = setting.split("=")
        is_flat = operand is not UNKNOWN and getattr(operand, "ndim", 2) < 2
        if parameter not in given and not (parameter == "axis" and is_flat):
            fault = {"ddof": DIVISOR, "axis": AXIS}.get(parameter, DEFAULT)
            yield replacing(
                call, adding(parameter, filled(value)), 2.3, fault, call, name, same=setting
            )
    spare = [variable for variable, _ in scene.variables(call) if variable in scene.unused]
    if not (call.args or call.keywords) and inspect.isclass(_resolved(scene, call.func)):
        spare += sorted(scene.counters(call) - scene.unused)  # a model for each value of a setting
    if not spare or is_array(scene.value(call)) and name in dir(np):
        return
    with suppress(TypeError, ValueError):
        parameters = list(inspect.signature(_resolved(scene, call.func)).parameters.values())
        free = [p.name for p in parameters[len(call.args) :] if p.default is not p.empty]
        free = [parameter for parameter in free if parameter not in given | {"n_jobs", "verbose"}]
        for variable in spare:
            named = [p for p in free if variable.lower() in p.split("_") or p in variable]
            for rank, parameter in enumerate(dict.fromkeys(named + free[:3])):
                cost = 1.5 if parameter in named else 3 + rank / 3
                for form in ["A", "1 - A"] if parameter == "alpha" else ["A"]:
                    new = adding(parameter, filled(form, variable))
                    yield replacing(call, new, cost, NOT_PASSED, call, variable)


def _by_signature(scene: Scene, call: Any) -> Iterator[Edit]:
    """Any library's options: a switch left as it is, one that the hints set, or a similar name."""
    try:
        parameters = inspect.signature(_resolved(scene, call.func)).parameters
    except (TypeError, ValueError):
        return
    name, given = callee(call), {keyword.arg for keyword in call.keywords}
    free = {p: parameters[p].default for p in list(parameters)[len(call.args) :] if p not in given}
    settings = {
        (parameter, str(not default)): 4.4
        for parameter, default in free.items()
        if isinstance(default, bool) and parameter not in IDLE_SWITCHES
    }
    hinted = re.findall(r"""(\w+)=("[\w-]*"|[1-9]\d*\b(?!\.)|0\.\d+|True|False)""", scene.advice)
    settings |= {(parameter, value): 2.8 for parameter, value in hinted if parameter in free}
    for (parameter, value), cost in settings.items():
        more = altered(call, keywords=[*call.keywords, ast.keyword(parameter, filled(value))])
        yield replacing(call, more, cost, DEFAULT, call, name, same=f"{parameter}={value}")
    for keyword in call.keywords:
        for other in get_close_matches(keyword.arg or "", list(free), 3, cutoff=0.45):
            cost = 3.6 if keyword.arg in parameters else 1.5
            yield replacing(keyword, altered(keyword, arg=other), cost, MISNAMED, keyword, name)
