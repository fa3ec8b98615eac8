"""What the items of a scheme are made of."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

Method = Callable[..., Any]


@dataclass(frozen=True)
class Right:
    """A method, or several, that earns every point."""

    methods: Method | Sequence[Method]
    message: str


@dataclass(frozen=True)
class Mistake:
    """A wrong method, or several forms of it. `name` is what the class report calls it."""

    name: str
    methods: Any  # a method or a list of them; for a `Value`, the wrong answer itself
    message: str
    share: float = 0.0


@dataclass(frozen=True)
class Criterion:
    """An item of a written answer's rubric, and the points for meeting it."""

    text: str
    points: float


def methods_of(entry: Right | Mistake) -> list[Method]:
    return [entry.methods] if callable(entry.methods) else list(entry.methods)
