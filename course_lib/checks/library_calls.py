"""The names by which an answer reaches into libraries, read from its compiled code."""

import dis
import inspect
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from itertools import chain
from types import CodeType, FunctionType, ModuleType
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
    names = set()
    if answer.__globals__.get("__package__"):
        names.add(answer.__name__)  # it may be the library's own function, under another name
    for function, steps in _with_helpers(answer, draws):
        names |= _attributes(steps)
        for used in _reached(function, steps):
            if _module_of(used) != answer.__module__:
                names.add(str(getattr(used, "__name__", "")))
    return sorted(names)[:MAX_NAMES]


def uses_module(answer: Any, module: ModuleType) -> bool:
    """Whether an answer or a helper mentions it, and does not merely sit below its import."""
    answer = _inner(answer)
    return isinstance(answer, FunctionType) and any(
        any(step.opname == "IMPORT_NAME" and step.argval == module.__name__ for step in steps)
        or any(it is module for it in _outside_values(function, steps))
        or module.__name__ in map(_module_of, _reached(function, steps))
        for function, steps in _with_helpers(answer, draws=False)
    )


def ignores_arguments(answer: Any) -> bool:
    """Whether its code reads no variable of its own, as in `return 1`."""
    if not isinstance(answer, FunctionType):
        return False
    return not any(
        word in step.opname for step in _instructions(answer.__code__) for word in ("FAST", "DEREF")
    )


def _with_helpers(
    answer: FunctionType, draws: bool
) -> Iterator[tuple[FunctionType, list[dis.Instruction]]]:
    """The answer and each helper of the student's, with the steps that work toward the result."""
    seen, waiting = {answer}, [answer]
    while waiting:
        function = waiting.pop()
        code = function.__code__
        steps = [
            it for it in _instructions(code) if not is_in_self_check(code, it.positions, draws)
        ]
        yield function, steps
        for used in _reached(function, steps):
            if _module_of(used) == answer.__module__:
                helpers = [helper for helper in _functions_of(used) if helper not in seen]
                seen.update(helpers)
                waiting += helpers


def _module_of(value: Any) -> Any:
    return getattr(value, "__module__", None)


def _attributes(steps: list[dis.Instruction]) -> set[str]:
    names = {step.argval for step in steps if step.opname in _BY_NAME}
    if any(step.argval == "getattr" for step in steps):
        names |= {step.argval for step in steps if step.opname == "LOAD_CONST"}
    return {name for name in names if isinstance(name, str) and name.isidentifier()}


def _reached(function: FunctionType, steps: list[dis.Instruction]) -> list[Any]:
    """The functions, classes and models that it gets from outside its own body."""
    return [_inner(it if callable(it) else type(it)) for it in _outside_values(function, steps)]


def _outside_values(function: FunctionType, steps: list[dis.Instruction]) -> list[Any]:
    outside = {}
    for name, cell in zip(function.__code__.co_freevars, function.__closure__ or (), strict=True):
        with suppress(ValueError):  # it has no value yet
            outside[name] = cell.cell_contents
    found = [function.__globals__.get(it.argval) for it in steps if it.opname == "LOAD_GLOBAL"]
    found += [outside.get(it.argval) for it in steps if it.opname == "LOAD_DEREF"]
    found += [*(function.__defaults__ or ()), *(function.__kwdefaults__ or {}).values()]
    return [it for it in found if it is not None]


def _functions_of(own: Any) -> list[FunctionType]:
    """A function of the student's, or the methods of a class of theirs."""
    owner = own if isinstance(own, type) else type(own)
    members = (getattr(it, "fget", getattr(it, "__func__", it)) for it in vars(owner).values())
    return [it for it in (own, *members) if isinstance(it, FunctionType)]


def _inner(function: Any) -> Any:
    return inspect.unwrap(getattr(function, "func", function))


@lru_cache(maxsize=64)
def _instructions(code: CodeType) -> list[dis.Instruction]:
    inner = (_instructions(it) for it in code.co_consts if isinstance(it, CodeType))
    return [*dis.get_instructions(code), *chain.from_iterable(inner)]
