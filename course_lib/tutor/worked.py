"""Small cases: one to work by hand, and the smallest practice case worked step by step."""

import inspect
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd

from course_lib.checks.arguments import decode
from course_lib.checks.key_files import practice_key
from course_lib.checks.kinds.function import FunctionKey as Key
from course_lib.checks.results import parts_of, plain
from course_lib.tutor.expected import Expected, is_usable, smallest_first
from course_lib.tutor.finding import capitalized, listed
from course_lib.tutor.flat import flat
from course_lib.tutor.running.trials import Trials

BY_HAND = 4  # rows
MAX_SHOWN = 10  # values


def worked_case(key: Any, answer: Any = None) -> list[str]:
    """The smallest practice case, as sentences with code between backticks.

    `answer` supplies the names of the arguments. There are no sentences for a key without cases.
    """
    if not is_usable(key):
        return []
    expected = Expected(key)
    if isinstance(expected.right[0], str) and not key.steps:
        return []  # a choice among letters has no working, only its answer
    call = smallest_first(key)[0]
    arguments = decode(key.calls[call])
    sentences = [f"Take {_given(arguments, _parameters(answer))}."]
    if not _is_small(arguments):
        fetch = f'from {__package__} import small_case; case = small_case("{key.check_name}")'
        sentences.append(
            f"To follow along, run `{fetch}`. Then `{key.function}(*case)` tries your function on "
            "it."
        )
    stages = [(step.name, step.values) for step in key.steps]
    stages += [
        (s.name, s.values) for s in expected.stages if key.DRAWS and s.name not in dict(stages)
    ]
    sentences += [f"{capitalized(name)}: {_shown(values[call])}." for name, values in stages]
    if not key.DRAWS:
        sentences.append(f"The result: {_shown(expected.right[call])}.")
    elif boxes := expected.right[call]["boxes"]:
        sentences.append(f"The quartiles of each box: {_shown(boxes)}.")
    sentences.append("Print your own values for this case, and find the first that differs.")
    return sentences


def small_case(id: str) -> tuple[Any, ...]:
    """The arguments of the case that an exercise's last hint works through."""
    key = practice_key(id)
    if not isinstance(key, Key) or not is_usable(key):
        raise ValueError(f'"{id}" has no worked case.')
    return decode(key.calls[smallest_first(key)[0]])


def case_by_hand(trials: Trials) -> str:
    """What the student's function gives on a case that is, or can be cut, small enough."""
    if trials.expected.key.DRAWS or trials.runs[trials.probe].error:
        return ""
    arguments, result = trials.arguments[trials.probe], trials.runs[trials.probe].result
    ending = "That is not right. Work it by hand, and find the first line that disagrees with you."
    if not _is_small(arguments):
        arguments = _first_rows(arguments)
        result = trials.result_on(arguments) if _is_small(arguments) else None
        if (numbers := flat(result)) is None or not np.isfinite(numbers).all():
            return ""
        ending = "Work that case by hand, and compare."
    given = _given(arguments, trials.program.parameters)
    return f"For {given}, you return {_shown(plain(result))}. {ending}"


def _first_rows(arguments: tuple[Any, ...]) -> tuple[Any, ...]:
    """Only where rows plainly stand alone: equally long measurements, and no counts or shares."""
    columns = [a for a in arguments if not isinstance(a, float | str)]
    if not all(isinstance(a, np.ndarray | pd.Series) and a.ndim == 1 for a in columns):
        return arguments
    is_positions = any(a.dtype.kind != "f" and len(set(a[:BY_HAND])) != 2 for a in columns)
    if (
        len({len(a) for a in columns}) != 1
        or is_positions
        or any(np.isclose(a.sum(), 1) for a in columns)
    ):
        return arguments
    return tuple(a if isinstance(a, float | str) else a[:BY_HAND].round(2) for a in arguments)


def _is_small(arguments: tuple[Any, ...]) -> bool:
    def size(value: Any) -> int:
        parts = parts_of(value)
        return 1 if parts is None else sum(map(size, parts))

    tables = any(isinstance(argument, pd.DataFrame) for argument in arguments)
    return not tables and all(
        size(value) <= MAX_SHOWN and not _is_other(value) for value in map(plain, arguments)
    )


def _is_other(value: Any) -> bool:
    return isinstance(value, dict) and "other" in value


def _parameters(answer: Any) -> list[str]:
    with suppress(TypeError, ValueError):
        return list(inspect.signature(answer).parameters)
    return []


def _given(arguments: tuple[Any, ...], names: list[str]) -> str:
    def described(argument: Any) -> str:
        if np.ndim(argument if hasattr(argument, "shape") else 0) > 1 and argument.size > MAX_SHOWN:
            return f"a table of {argument.shape[0]} rows and {argument.shape[1]} columns"
        if isinstance(argument, dict):
            return f"a dict with the keys {_shown(plain(argument.keys()))}"
        return _shown(plain(argument))

    if len(names) < len(arguments):
        return f"as arguments {listed([described(argument) for argument in arguments])}"
    return listed([f"`{n}` = {described(a)}" for n, a in zip(names, arguments, strict=False)])


def _shown(value: Any) -> str:
    def text(item: Any, room: int) -> str:
        parts = parts_of(item)
        if parts is None:
            return (
                f"{item:.6g}" if isinstance(item, float) else "…" if _is_other(item) else repr(item)
            )
        kept = parts if len(parts) <= room else parts[: min(room, 4)]
        inner = [text(part, max(3, room // len(kept))) for part in kept]
        return f"[{', '.join(inner + ['…'] * (len(kept) < len(parts)))}]"

    nested = any(parts_of(part) for part in parts_of(value) or [])
    count = len(parts_of(value) or [])
    room = 4 if nested else MAX_SHOWN
    more = f" ({count} {'rows' if nested else 'values'})" if count > room else ""
    return f"`{text(value, room).replace('`', chr(39))}`{more}"
