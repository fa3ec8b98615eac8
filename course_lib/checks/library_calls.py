"""The names by which an answer reaches into libraries, read from its compiled code."""

import dis
import inspect
from collections.abc import Iterator
from types import CodeType, FunctionType
from typing import Any

MAX_NAMES = 500
_BY_NAME = ("LOAD_ATTR", "LOAD_METHOD", "IMPORT_FROM")


def library_names(answer: Any) -> list[str]:
    """The attributes and imported functions that it mentions, as do the helpers that it calls."""
    answer = _inner(answer)
    if not isinstance(answer, FunctionType):
        return [name] if isinstance(name := getattr(answer, "__name__", None), str) else []
    home, names, seen, waiting = answer.__globals__, set(), {answer}, [answer]
    if home.get("__package__"):
        names.add(answer.__name__)  # it may be the library's own function, under another name
    while waiting:
        for instruction in _instructions(waiting.pop().__code__):
            if instruction.opname in _BY_NAME:
                names.add(instruction.argval)
            elif instruction.opname == "LOAD_GLOBAL" and callable(home.get(instruction.argval)):
                used = _inner(home[instruction.argval])
                if getattr(used, "__module__", None) != answer.__module__:
                    names.add(str(getattr(used, "__name__", "")))
                elif isinstance(used, FunctionType) and used not in seen:
                    seen.add(used)
                    waiting.append(used)
    return sorted(names)[:MAX_NAMES]


def ignores_arguments(answer: Any) -> bool:
    """Whether its code reads no variable of its own, as in `return 1`."""
    if not isinstance(answer, FunctionType):
        return False
    return not any(
        word in step.opname for step in _instructions(answer.__code__) for word in ("FAST", "DEREF")
    )


def _inner(function: Any) -> Any:
    return inspect.unwrap(getattr(function, "func", function))


def _instructions(code: CodeType) -> Iterator[dis.Instruction]:
    yield from dis.get_instructions(code)
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _instructions(constant)
