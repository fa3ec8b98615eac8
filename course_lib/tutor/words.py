"""Lists, values and arguments as a sentence gives them."""

from typing import Any

import numpy as np
import pandas as pd

from course_lib.checks.results import parts_of, plain

MAX_SHOWN = 10  # values


def listed(items: list[str], word: str = "and") -> str:
    return f"{', '.join(items[:-1])} {word} {items[-1]}" if len(items) > 1 else "".join(items)


def joined(*sentences: str) -> str:
    return " ".join(sentence for sentence in sentences if sentence)


def capitalized(text: str) -> str:
    """Leaves a name such as scikit-learn's as it is spelled."""
    return text if "-" in text.split(" ")[0] else text[:1].upper() + text[1:]


def described(value: Any) -> str:
    """A value if it is small, else its start or its size. Nothing for a model or the like."""
    shape: Any = value.shape if isinstance(value, np.ndarray | pd.Series | pd.DataFrame) else ()
    if len(shape) > 1 and value.size > MAX_SHOWN:
        return f"a table of {shape[0]} rows and {shape[1]} column{'s' * (shape[1] != 1)}"
    if len(shape) == 1 and value.dtype == bool:
        return f"true for {value.sum()} of {len(value)} entries"
    if isinstance(value, dict):
        return f"a dict with the keys {shown(plain(value.keys()))}"
    if isinstance(value, bool | np.bool_):
        return f"`{value}`"
    parts = parts_of(plain(value)) or [plain(value)]
    return "" if all(map(_is_other, parts)) else shown(plain(value))


def arguments_in_words(arguments: tuple[Any, ...], names: list[str]) -> str:
    """The arguments of a call, by name where the names are known."""
    if len(names) < len(arguments):
        return f"as arguments {listed([described(argument) for argument in arguments])}"
    pairs = zip(names, map(described, arguments), strict=False)
    return listed([f"`{n}` = {it}" if it[:1] in "`" else f"`{n}` ({it})" for n, it in pairs])


def shown(value: Any) -> str:
    """A plain result between backticks, cut short if it is long."""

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


def is_small(arguments: tuple[Any, ...]) -> bool:
    """Whether a sentence can give these arguments in full."""

    def size(value: Any) -> int:
        parts = parts_of(value)
        return 1 if parts is None else sum(map(size, parts))

    tables = any(isinstance(argument, pd.DataFrame) for argument in arguments)
    return not tables and all(
        size(value) <= MAX_SHOWN and not _is_other(value) for value in map(plain, arguments)
    )


def _is_other(value: Any) -> bool:
    return isinstance(value, dict) and "other" in value
