"""Inside the kernel that tries a master: what each answer sets, and what its tests make of it."""

import ast
import json
import random
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, field, replace
from functools import wraps
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Any

import numpy as np

from autograder.authoring.importing.leeway import Alter, Leeway, leeway_of
from autograder.kinds.recorded_calls import recorded_calls
from course_lib.checks.arguments import decode, encode
from course_lib.checks.kinds.assertions import borrowed, failed_test, public_part
from course_lib.checks.records import as_json
from course_lib.checks.reruns.quiet import quietly
from course_lib.checks.results import plain
from course_lib.checks.snapshots import Rules, Snapshot, snapshot_of
from course_lib.checks.snapshots.snapshot import Scalar
from course_lib.checks.time_limit import TimeLimit
from course_lib.files import digest
from course_lib.notebook.cell_usage import usage_of

SECONDS_FOR_A_TRY = 10  # of the tests on a blank or an altered answer, which may never end


@dataclass(frozen=True)
class Watched:
    """A tested question, as code."""

    solution: str
    starters: list[str]  # what students are given in the cells that its tests cover
    tests: str
    expected: list[str]  # the names to compare, should the tests name none


@dataclass(frozen=True)
class Findings:
    failure: str = ""  # of the tests, on the solution
    blank_passes: bool = False
    digests: dict[str, str] = field(default_factory=dict)  # of the values to compare
    functions: list[str] = field(default_factory=list)  # that the cell defines and the tests use
    is_comparable: bool = False  # those values, or the results of that one function
    is_random: bool = False
    smallest: float | None = None  # the size of the smallest value that is one number
    leeway: Leeway = field(default_factory=Leeway)


_names: dict[str, Any] = {}  # the notebook's
_blank_passes = False
_before: dict[str, Snapshot] = {}  # what the answer's cell found, and what its starter gives
_given: dict[str, Snapshot] = {}
_streams = ""
_findings: list[Findings] = []
_ran: list[str] = []
_figures: dict[str, str] = {}  # by the cell's code


def load_ipython_extension(shell: Any) -> None:
    global _names
    _names = shell.user_ns
    publish = shell.display_pub.publish
    shell.events.register("pre_run_cell", lambda cell: _ran.append(cell.raw_cell))

    def noting(*given: Any, **named: Any) -> Any:
        _describe_figures(_ran[-1])
        return publish(*given, **named)

    shell.display_pub.publish = noting


def try_blank(question: Watched) -> None:
    """Call this above the first answer that the tests cover."""
    global _blank_passes
    _blank_passes = False
    with _trying("\n".join([question.solution, question.tests])):
        for starter in question.starters:
            with suppress(Exception):
                exec(starter, _names)
        _given.clear()
        _given.update(_snapshots(usage_of(question.solution).binds))
        _blank_passes = not failed_test(question.tests, _names)


def before(question: Watched) -> None:
    global _streams
    usage = usage_of(question.solution)
    _before.clear()
    _before.update(_snapshots(usage.reads | usage.binds))
    _streams = _state_of_streams()


def after(question: Watched, *, thoroughly: bool) -> None:
    usage, tests = usage_of(question.solution), usage_of(question.tests)
    now = _snapshots(usage.binds | usage.reads)
    own = {name for name in now if _digest(now[name]) != _digest(_before.get(name))}
    own |= {name for name in usage.binds if name in _names and name not in _before}
    own |= {name for name in usage.binds if isinstance(_names.get(name), FunctionType | type)}
    own -= {name for name in own if _is_imported(_names[name])}
    tested = own & (tests.reads | tests.used_later) or own & set(question.expected)
    functions = sorted(name for name in tested if isinstance(_names[name], FunctionType | type))
    values = {name: now[name] for name in tested - set(functions)}
    values = {name: it for name, it in values.items() if _digest(it) != _digest(_given.get(name))}
    order = sorted(values, key=question.solution.rfind)
    found = Findings(
        digests={name: _digest(values[name]) for name in order},
        functions=functions,
        is_random=_state_of_streams() != _streams,
    )
    _findings.append(_with_tests(found, question, values) if thoroughly else found)


def report(path: str) -> None:
    found = {"findings": [asdict(it) for it in _findings], "figures": _figures}
    Path(path).write_text(json.dumps(found), encoding="utf-8")


def _with_tests(found: Findings, question: Watched, values: dict[str, Snapshot]) -> Findings:
    failure = "They did not end."
    with _trying(question.tests, seconds=None):
        try:
            failure = failed_test(question.tests, _names)
        except Exception as error:
            failure = f"They raise `{error!r:.200}`."
    found = replace(found, failure=failure, blank_passes=_blank_passes)
    if len(found.functions) == 1 and not values:
        compared = _results_of(found.functions[0], question.tests)
    else:
        is_told_apart = not found.functions and all(map(_is_told_apart, values.values()))
        compared = [_names[name] for name in values] if is_told_apart else []
    if not compared:
        return found

    def passes(alter: Alter) -> bool:
        with _trying(question.tests):
            for name in [*values, *found.functions]:
                _names[name] = _altered(_names[name], alter)
            return not failed_test(question.tests, _names)
        return False

    numbers = [it.value for it in values.values() if isinstance(it, Scalar)]
    sizes = [abs(it) for it in numbers if isinstance(it, float)]
    return replace(
        found,
        is_comparable=True,
        smallest=min(sizes, default=None),
        leeway=Leeway() if failure else leeway_of(compared, passes),
    )


def _results_of(name: str, tests: str) -> list[Any]:
    """The function's results on its tests' calls. None if they are not all that the tests want."""
    nodes = list(ast.walk(ast.parse(tests)))
    calls = [it for it in nodes if isinstance(it, ast.Call)]
    plainly_used = [it.func for it in calls]
    plainly_used += [arg for it in calls if ast.unparse(it.func) == "callable" for arg in it.args]
    handed_on = (it for it in nodes if isinstance(it, ast.Name) and it not in plainly_used)
    wrappers = [it for it in nodes if isinstance(it, ast.FunctionDef)]  # as Otter's tests are
    if any(it.id == name for it in handed_on) and not wrappers:
        return []
    results = []
    with _trying(tests):
        function = _names[name]
        runs = [recorded_calls(name, [public_part(tests), tests], _names) for _ in range(2)]
        for call in runs[0][-1] if runs[0] == runs[1] and runs[0][0] else ():
            arguments = decode(call)
            result = function(*arguments)
            is_pure = encode(arguments) == encode(decode(call)) and not _open_figures()
            if not (is_pure and _is_numeric(result)) or plain(function(*decode(call))) != plain(
                result
            ):
                return []
            results.append(result)
        return results
    return []


def _is_numeric(result: Any) -> bool:
    """A function's check ignores the case of text, and matrices often have other right forms."""
    parts = result if isinstance(result, tuple) else (result,)
    text = json.dumps(plain(result)).replace('"set"', "")
    has_matrix = any(getattr(part, "ndim", 0) > 1 for part in parts)
    return not (has_matrix or any(it in text for it in ('"', "null", "NaN", "Infinity")))


def _is_told_apart(value: Snapshot) -> bool:
    """Whether a check can read it, and would not take what the cell began with for it."""
    others = [value, *_before.values(), *_given.values()]
    is_same = [value.difference(other, "It", Rules()) is None for other in others]
    return is_same[0] and not any(is_same[1:])


def _altered(answer: Any, alter: Alter) -> Any:
    if not isinstance(answer, FunctionType):
        return alter(answer)
    depth = 0

    @wraps(answer)
    def altered(*given: Any, **named: Any) -> Any:
        nonlocal depth
        depth += 1
        try:
            result = answer(*given, **named)
        finally:
            depth -= 1
        return result if depth else alter(result)

    return altered


@contextmanager
def _trying(code: str, seconds: float | None = SECONDS_FOR_A_TRY) -> Iterator[None]:
    """Run a block that leaves no trace in the notebook. An error or an overrun only ends it."""
    limit = TimeLimit(lambda frame: frame.f_globals is _names, seconds)
    with quietly(), borrowed(_names, code), suppress(Exception, SystemExit), limit:
        yield


def _snapshots(names: set[str]) -> dict[str, Snapshot]:
    return {name: snapshot_of(_names[name]) for name in names if name in _names}


def _digest(value: Snapshot | None) -> str:
    return digest(json.dumps(as_json(value), default=str).encode())


def _is_imported(value: Any) -> bool:
    is_code = isinstance(value, FunctionType | type)
    return isinstance(value, ModuleType) or (is_code and value.__module__ != "__main__")


def _state_of_streams() -> str:
    """It changes when the code draws from a stream that other code shares, or makes one."""
    states: list[Any] = [random.getstate(), np.random.get_state()]
    for value in list(_names.values()):
        if isinstance(value, np.random.Generator):
            states.append(value.bit_generator.state)
        elif isinstance(value, np.random.RandomState):
            states.append(value.get_state())
    return repr(states)


def _open_figures() -> list[Any]:
    helpers = sys.modules.get("matplotlib._pylab_helpers")
    return [it.canvas.figure for it in helpers.Gcf.get_all_fig_managers()] if helpers else []


def _describe_figures(cell: str) -> None:
    """Word alt text from the titles and labels of the figures that are about to be shown."""
    for axes in (axes for figure in _open_figures() for axes in figure.axes):
        labels = [label for label in (axes.get_ylabel(), axes.get_xlabel()) if label]
        if words := ": ".join(filter(None, [axes.get_title(), " against ".join(labels)])):
            _figures.setdefault(cell, " ".join(words.split()))
