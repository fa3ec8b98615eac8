"""Mutations of calls: which function, with which arguments, and whether it is needed at all."""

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

from course_lib.tutor.flat import is_array, is_number
from course_lib.tutor.mutation.advice import COMMON, OBVIOUS, RARE, UNCOMMON, Advice, Rarity
from course_lib.tutor.mutation.mutations import Mutation, altered, filled, replacing, swapped
from course_lib.tutor.mutation.vocabulary import FAMILIES, KEYWORDS
from course_lib.tutor.program import callee
from course_lib.tutor.trace import UNKNOWN, Trace

SPELLING = Advice("wrong function", "Check the spelling of `{1}`.")
EXTRA = Advice("extra step", "Does `{1}` belong in {0}?")
SWAPPED = Advice("order", "Check the order of the arguments in {0}. What does `{1}` take first?")
SURPLUS = Advice("option", "Check what {0} does in this call.")
MISNAMED = Advice("option", "Check the name of the setting {0}. Look up the options of `{1}`.")
DEFAULT = Advice(
    "option", "{0} relies on a default that does not fit. Look up the options of `{1}`."
)
DIVISOR = Advice("option", "Check what {0} divides by: n, or n - 1?")
AXIS = Advice("option", "Should {0} run down the columns, along the rows, or over all entries?")
NOT_PASSED = Advice("unused argument", "{0} is never told about `{1}`, so it uses a default.")
RANGE = Advice("off by one", "Check the first and the last number that {0} gives.")
DIRECTION = Advice("loop", "Does a turn of the loop over {0} read what an earlier turn changed?")
POSITION = Advice("index", "{0} goes by label. Are you giving it a label, or a position?")
NOT_CALLED = Advice("brackets", "{0} is a method. Without brackets after it, it is never called.")
JUXTAPOSED = Advice("operator", "Python reads {0} as a call. To multiply, write the operator.")
CLASSES = Advice("wrong function", "{0} gives classes. Do you need those, or probabilities?")
HEIGHTS = Advice("off by one", "{0} is given heights alone, so the horizontal axis counts from 0.")

_HOMES = ("scipy.special", "sklearn.linear_model", "sklearn.model_selection")


def mutations(trace: Trace, node: Any) -> Iterator[Mutation]:
    match node:
        case ast.Attribute(ctx=ast.Load()):
            yield from _attribute(trace, node)
        case ast.Call():
            yield from _function(trace, node)
            yield from _arguments(trace, node)
            yield from _settings(trace, node)


def operand_of(trace: Trace, call: Any) -> Any:
    """What a call works on: `x` in both `np.mean(x)` and `x.mean()`. None for other nodes."""
    if not isinstance(call, ast.Call) or callee(call) in ("len", "range", "zip", "append"):
        return None
    if _is_method(trace, call):
        return call.func.value  # type: ignore[attr-defined]
    return call.args[0] if call.args and not isinstance(call.args[0], ast.Starred) else None


def with_operand(trace: Trace, call: Any, operand: Any) -> Any:
    if _is_method(trace, call):
        return altered(call, func=altered(call.func, value=operand))
    return altered(call, args=[operand, *call.args[1:]])


def _is_method(trace: Trace, call: Any) -> bool:
    if not isinstance(call.func, ast.Attribute):
        return False
    owner = _resolved(trace, call.func.value)
    return not isinstance(owner, ModuleType) and not type(owner).__name__.endswith("_gen")


def _resolved(trace: Trace, node: Any) -> Any:
    """The value of a node; for a dotted name in a library, even if it was not reached."""
    value = trace.value(node)
    match node:
        case ast.Name(id=name) if value is UNKNOWN:
            return trace.program.from_notebook.get(name, vars(builtins).get(name, UNKNOWN))
        case ast.Attribute() if value is UNKNOWN:
            owner = _resolved(trace, node.value)
            return getattr(owner, node.attr, UNKNOWN) if isinstance(owner, ModuleType) else UNKNOWN
    return value


def _relatives(name: str) -> Iterator[tuple[str, Rarity, Advice]]:
    seen = {name}
    for number, (family, question) in enumerate(f for f in FAMILIES if name in f[0]):
        advice = Advice("wrong function", f"Check `{{1}}` in {{0}}. {question}")
        for other in (word for word in family if word not in seen):
            seen.add(other)
            yield other, UNCOMMON if number else COMMON, advice


def _attribute(trace: Trace, node: Any) -> Iterator[Mutation]:
    owner, above = _resolved(trace, node.value), trace.program.parent[node]
    is_called = isinstance(above, ast.Call) and above.func is node
    whole = above if is_called else node
    known = None if owner is UNKNOWN else dir(owner)
    for other, rarity, advice in _relatives(node.attr):
        if known is None or other in known:
            new = altered(node, attr=other)
            yield replacing(
                node, new, rarity, advice, whole, node.attr, same=f"{node.attr} {other}"
            )
    if known is not None and node.attr not in known:
        for other in get_close_matches(node.attr, known):
            yield replacing(node, altered(node, attr=other), OBVIOUS, SPELLING, node, node.attr)
    if not is_called and inspect.isroutine(trace.value(node)) and not isinstance(owner, ModuleType):
        yield replacing(node, filled("A()", node), OBVIOUS, NOT_CALLED, same="call")
    if node.attr == "T":
        yield replacing(node, node.value, COMMON, EXTRA, node, ".T")


def _function(trace: Trace, call: Any) -> Iterator[Mutation]:
    name, function = callee(call), _resolved(trace, call.func)
    if is_number(function) and len(call.args) == 1:
        product = filled("A * B", call.func, *call.args)
        yield replacing(call, product, OBVIOUS, JUXTAPOSED, same="*")
    if isinstance(call.func, ast.Name):
        package = str(getattr(function, "__module__", "")).split("._")[0]
        homes = [builtins, sys.modules.get(package), np, *map(sys.modules.get, _HOMES)]
        for other, rarity, advice in _relatives(name):
            if home := next((home for home in homes if hasattr(home, other)), None):
                new = filled(f"__import__('sys').modules[{home.__name__!r}].{other}")
                yield replacing(call.func, new, rarity, advice, call, name, same=f"{name} {other}")
    if (operand := operand_of(trace, call)) is not None:
        if (inner := operand_of(trace, operand)) is not None and callee(operand) == "abs":
            yield replacing(call, inner, COMMON, EXTRA, call, name, same=f"without {name} of abs")
        before, after = trace.value(operand), trace.value(call)
        alike = is_array(before) == is_array(after) and is_number(before) == is_number(after)
        rarity = COMMON if alike or after is UNKNOWN else RARE
        yield replacing(call, operand, rarity, EXTRA, call, name, same=f"without {name}")


def _arguments(trace: Trace, call: Any) -> Iterator[Mutation]:
    name, given = callee(call), call.args
    for one, other in combinations(range(min(len(given), 4)), 2):
        new = altered(call, args=swapped(given, one, other))
        yield replacing(call, new, COMMON, SWAPPED, call, name, same=f"swap {name} {one} {other}")
    if name in ("range", "arange") and len(given) in (1, 2):
        start, stop = [ast.Constant(0), *given][-2:]
        for low, high in ((1, 1), (-1, -1), (1, 0), (-1, 0), (0, 1), (0, -1)):
            bounds = [filled(f"A + {low}", start), filled(f"A + {high}", stop)]
            yield replacing(call, altered(call, args=bounds), COMMON, RANGE)
        yield replacing(call, filled("A[::-1]", call), COMMON, DIRECTION)
    if name == "drop" and len(given) == 1 and _is_method(trace, call):
        label = filled("A.index[B]", call.func.value, *given)
        yield replacing(call, altered(call, args=[label]), COMMON, POSITION)
    if name in ("min", "max", "minimum", "maximum") and len(given) == 2:
        yield from (replacing(call, kept, COMMON, EXTRA, call, name) for kept in given)
    if len(given) > (not _is_method(trace, call)) and name not in ("range", "append"):
        fewer = altered(call, args=given[:-1])
        yield replacing(call, fewer, UNCOMMON, SURPLUS, given[-1], same=f"fewer {name}")
    if name == "predict" and _is_method(trace, call):
        chances = filled("A[:, 1]", altered(call, func=altered(call.func, attr="predict_proba")))
        yield replacing(call, chances, COMMON, CLASSES)
    if name == "plot" and len(given) == 1:
        counted = altered(call, args=[filled("np.arange(len(A)) + 1", given[0]), *given])
        yield replacing(call, counted, COMMON, HEIGHTS)


def _settings(trace: Trace, call: Any) -> Iterator[Mutation]:
    name, given = callee(call), {keyword.arg for keyword in call.keywords}

    def adding(parameter: str, value: Any) -> Any:
        return altered(call, keywords=[*call.keywords, ast.keyword(parameter, value)])

    for keyword in call.keywords:
        fewer = altered(call, keywords=[other for other in call.keywords if other is not keyword])
        yield replacing(call, fewer, COMMON, SURPLUS, keyword, same=f"without {keyword.arg}")
    yield from _by_signature(trace, call)
    operand = trace.value(operand_of(trace, call))
    for setting in (s for names, some in KEYWORDS.items() if name in names.split() for s in some):
        parameter, value = setting.split("=")
        is_flat = is_array(operand) and operand.ndim < 2
        if parameter not in given and not (parameter == "axis" and is_flat):
            advice = {"ddof": DIVISOR, "axis": AXIS}.get(parameter, DEFAULT)
            yield replacing(
                call, adding(parameter, filled(value)), COMMON, advice, call, name, same=setting
            )
    spare = [variable for variable, _ in trace.variables(call) if variable in trace.unused]
    if not (call.args or call.keywords) and inspect.isclass(_resolved(trace, call.func)):
        spare += sorted(trace.counters(call) - trace.unused)  # a model for each value of a setting
    if not spare or is_array(trace.value(call)) and name in dir(np):
        return
    with suppress(TypeError, ValueError):
        parameters = list(inspect.signature(_resolved(trace, call.func)).parameters.values())
        free = [p.name for p in parameters[len(call.args) :] if p.default is not p.empty]
        free = [parameter for parameter in free if parameter not in given | {"n_jobs", "verbose"}]
        for variable in spare:
            named = [p for p in free if variable.lower() in p.split("_") or p in variable]
            for parameter in dict.fromkeys(named + free[:3]):
                rarity = OBVIOUS if parameter in named else UNCOMMON
                for form in ["A", "1 - A"] if parameter == "alpha" else ["A"]:
                    new = adding(parameter, filled(form, variable))
                    yield replacing(call, new, rarity, NOT_PASSED, call, variable)


def _by_signature(trace: Trace, call: Any) -> Iterator[Mutation]:
    """Any library's options: one that the hints set, or one with a similar name."""
    try:
        parameters = inspect.signature(_resolved(trace, call.func)).parameters
    except (TypeError, ValueError):
        return
    name, given = callee(call), {keyword.arg for keyword in call.keywords}
    free = [name for name in list(parameters)[len(call.args) :] if name not in given]
    hinted = re.findall(r"""(\w+)=("[\w-]*"|[1-9]\d*\b(?!\.)|0\.\d+|True|False)""", trace.advice)
    for parameter, value in dict.fromkeys(pair for pair in hinted if pair[0] in free):
        more = altered(call, keywords=[*call.keywords, ast.keyword(parameter, filled(value))])
        yield replacing(call, more, COMMON, DEFAULT, call, name, same=f"{parameter}={value}")
    for keyword in call.keywords:
        first = [each for each in list(parameters)[:1] if each in free]
        for other in (*get_close_matches(keyword.arg or "", free, 3, cutoff=0.45), *first):
            rarity = COMMON if keyword.arg in parameters else OBVIOUS
            yield replacing(keyword, altered(keyword, arg=other), rarity, MISNAMED, keyword, name)
