"""The names by which an answer reaches into libraries, read from its compiled code."""

import dis
import inspect
from collections.abc import Iterator
from contextlib import suppress
from types import CodeType, FunctionType
from typing import Any

from course_lib.checks.self_checks import is_in_self_check

MAX_NAMES = 500
_BY_NAME = ("LOAD_ATTR", "LOAD_METHOD", "IMPORT_FROM")


def library_names(answer: Any, *, draws: bool = False) -> list[str]:
    """The attributes and imported functions that an answer and its helpers mention.

    Names that serve only to check or print the result are left out.
    """
    answer = _inner(answer)
    if not isinstance(answer, FunctionType):
        return [name] if isinstance(name := getattr(answer, "__name__", None), str) else []
    names, seen, waiting = set(), {answer}, [answer]
    if answer.__globals__.get("__package__"):
        names.add(answer.__name__)  # it may be the library's own function, under another name
    while waiting:
        function = waiting.pop()
        code = function.__code__
        steps = _instructions(code)
        working = [it for it in steps if not is_in_self_check(code, it.positions, draws)]
        names |= _attributes(working)
        for used in map(_inner, _reached(function, working)):
            if getattr(used, "__module__", None) != answer.__module__:
                names.add(str(getattr(used, "__name__", "")))
            else:
                helpers = [helper for helper in _functions_of(used) if helper not in seen]
                seen.update(helpers)
                waiting += helpers
    return sorted(names)[:MAX_NAMES]


def ignores_arguments(answer: Any) -> bool:
    """Whether its code reads no variable of its own, as in `return 1`."""
    if not isinstance(answer, FunctionType):
        return False
    return not any(
        word in step.opname for step in _instructions(answer.__code__) for word in ("FAST", "DEREF")
    )


def _attributes(steps: list[dis.Instruction]) -> set[str]:
    names = {step.argval for step in steps if step.opname in _BY_NAME}
    if any(step.argval == "getattr" for step in steps):
        names |= {step.argval for step in steps if step.opname == "LOAD_CONST"}
    return {name for name in names if isinstance(name, str) and name.isidentifier()}


def _reached(function: FunctionType, steps: list[dis.Instruction]) -> list[Any]:
    """The functions, classes and models that it gets from outside its own body."""
    outside = {}
    for name, cell in zip(function.__code__.co_freevars, function.__closure__ or (), strict=True):
        with suppress(ValueError):  # it has no value yet
            outside[name] = cell.cell_contents
    found = [function.__globals__.get(it.argval) for it in steps if it.opname == "LOAD_GLOBAL"]
    found += [outside.get(it.argval) for it in steps if it.opname == "LOAD_DEREF"]
    found += [*(function.__defaults__ or ()), *(function.__kwdefaults__ or {}).values()]
    return [it if callable(it) else type(it) for it in found if it is not None]


def _functions_of(own: Any) -> list[FunctionType]:
    """A function of the student's, or the methods of a class of theirs."""
    owner = own if isinstance(own, type) else type(own)
    members = (getattr(it, "fget", getattr(it, "__func__", it)) for it in vars(owner).values())
    return [it for it in (own, *members) if isinstance(it, FunctionType)]


def _inner(function: Any) -> Any:
    return inspect.unwrap(getattr(function, "func", function))


def _instructions(code: CodeType) -> Iterator[dis.Instruction]:
    yield from dis.get_instructions(code)
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _instructions(constant)
