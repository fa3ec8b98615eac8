"""The vocabulary of a marking scheme. Each module in `exercises` lists a lesson's ITEMS with it."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from importlib import import_module
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from course_lib.checks.drawings import Wanted
from course_lib.errors import WorkbookError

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

    @property
    def name(self) -> str:
        return self.function or self.id


@dataclass(frozen=True, kw_only=True)
class Question:
    """Multiple choice, with no points. Each option's letter has its explanation."""

    id: str
    answer: str
    explanations: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True, kw_only=True)
class Written:
    """An answer in words, which a TA marks."""

    id: str
    points: float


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


def scheme_module(notebook: str) -> str:
    return f"autograder.exercises.lesson_{notebook}"


def items_of(notebook: str) -> list[Item]:
    """The marking scheme of a notebook, such as 07_homework."""
    module = scheme_module(notebook)
    file = f"{module.replace('.', '/')}.py"
    try:
        return list(import_module(module).ITEMS)
    except Exception as error:
        raise WorkbookError(f"{file}: {type(error).__name__}: {error}") from error


def exercises_of(notebook: str) -> list[Exercise]:
    return [item for item in items_of(notebook) if isinstance(item, Exercise)]
