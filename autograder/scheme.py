"""The vocabulary of a marking scheme. Each scheme lists its notebook's ITEMS with it."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from course_lib.checks.drawings import Wanted

Array = NDArray[Any]
Method = Callable[..., Any]
Calls = Iterator[tuple[Any, ...]]  # the arguments of each test call
Splits = list[tuple[Array, Array]]  # training and validation positions


@dataclass(frozen=True)
class Right:
    """A method, or several, that earns every point."""

    methods: Method | Sequence[Method]
    message: str


@dataclass(frozen=True)
class Mistake:
    """A wrong method, or several forms of it. `name` is what the class report calls it."""

    name: str
    methods: Method | Sequence[Method]
    message: str
    share: float = 0.0


@dataclass(frozen=True)
class Step:
    """A stage of the computation. `method` takes the exercise's arguments, and gives its value."""

    name: str  # as a tutor would say it, such as "the degrees of freedom"
    method: Method


@dataclass(frozen=True)
class Criterion:
    """An item of a written answer's rubric, and the points for meeting it."""

    text: str
    points: float


@dataclass(frozen=True, kw_only=True)
class Exercise:
    """A function that the student writes. `calls` yields a tuple of arguments per test call."""

    id: str
    points: float
    calls: Callable[[np.random.Generator], Iterable[tuple[Any, ...]]]
    right: Sequence[Right]
    mistakes: Sequence[Mistake]
    hints: Sequence[str]
    function: str = ""  # the name that the student defines, if it is not the id
    otherwise: str = ""  # advice for a wrong value that matches no mistake
    tolerance: float = 1e-6
    plausible: tuple[float, float] | None = None  # unknown results in this range go to the TA
    steps: Sequence[Step] = ()  # in order
    optional: bool = False  # checked and reported, but outside the maximum
    reused: bool = False  # set for an item that a `Reuse` brought in

    @property
    def name(self) -> str:
        return self.function or self.id


@dataclass(frozen=True, kw_only=True)
class Question:
    """Multiple choice, with no points. Each option's letter has its explanation."""

    id: str
    answer: str
    explanations: dict[str, str] = field(default_factory=dict)
    reused: bool = False


@dataclass(frozen=True, kw_only=True)
class Written:
    """An answer in words, which a TA marks."""

    id: str
    points: float
    rubric: Sequence[Criterion] = ()
    optional: bool = False
    reused: bool = False


@dataclass(frozen=True)
class Reuse:
    """A bundled exercise, with its prompt and solution. With no `points`, it keeps its own."""

    id: str
    points: float | None = None


Item = Exercise | Question | Written


def figure(
    *,
    boxes: Iterable[ArrayLike] = (),
    boxes_are_logs: bool = False,
    points: tuple[ArrayLike, ArrayLike] | None = None,
    curves: Iterable[tuple[ArrayLike, ArrayLike]] = (),
    histograms: Iterable[ArrayLike] = (),
) -> Wanted:
    """What a plot exercise's method returns in place of drawing.

    `boxes` and `histograms` take samples, `points` one (x, y), and `curves` an (x, y) for each.
    """

    def rows(xy: tuple[ArrayLike, ArrayLike]) -> list[list[float]]:
        return np.column_stack(xy).astype(float).tolist()

    return Wanted(
        boxes=[np.quantile(np.asarray(box, float), [0.25, 0.5, 0.75]).tolist() for box in boxes],
        boxes_are_logs=boxes_are_logs,
        points=rows(points) if points is not None else [],
        curves=[rows(curve) for curve in curves],
        histograms=[np.asarray(sample, float).tolist() for sample in histograms],
    )
