"""The vocabulary of a marking scheme. Each scheme lists its notebook's ITEMS with it."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from course_lib.checks.drawings import Wanted

Array = NDArray[Any]
XY = tuple[ArrayLike, ArrayLike]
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
    methods: Any  # a method or a list of them; for a `Value`, the wrong answer itself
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
class Checked:
    """What every item that is marked by a check has."""

    id: str
    points: float
    hints: Sequence[str] = ()
    function: str = ""  # the name that the student defines, if it is not the id
    otherwise: str = ""  # advice for a wrong answer that matches no mistake
    optional: bool = False  # checked and reported, but outside the maximum
    reused: bool = False  # set for an item that a `Reuse` brought in

    @property
    def name(self) -> str:
        return self.function or self.id


@dataclass(frozen=True, kw_only=True)
class Exercise(Checked):
    """A function that the student writes. `calls` yields a tuple of arguments per test call."""

    calls: Callable[[np.random.Generator], Iterable[tuple[Any, ...]]]
    right: Sequence[Right]
    mistakes: Sequence[Mistake] = ()
    tolerance: float = 1e-6
    plausible: tuple[float, float] | None = None  # unknown results in this range go to the TA
    steps: Sequence[Step] = ()  # in order
    parts: Sequence[str] = ()  # words for each part of a returned tuple, to read a dict's labels by
    from_scratch: Sequence[str] = ()  # the libraries' names that would do the work


@dataclass(frozen=True, kw_only=True)
class Referee(Exercise):
    """A report's code, which the student repairs. `flawed` is what it does untouched."""

    flawed: Mistake
    conclusion: str  # a format for the result's parts, such as "a slope of {0:.2f} (p = {1:.3f})"
    report: Callable[[], tuple[Any, ...]] | None = None  # its arguments; by default the first call


@dataclass(frozen=True, kw_only=True)
class Value(Checked):
    """A number, a choice, or a set of all the choices that apply."""

    answer: float | str | Collection[str]
    within: float | None = None  # of a number; by default 0.5% of it
    explanations: dict[str, str] = field(default_factory=dict)  # for each option of a choice
    message: str = ""  # for the right answer
    mistakes: Sequence[Mistake] = ()
    for_credit: bool = False  # then a release holds no key, and the card confirms only the form


@dataclass(frozen=True)
class Fault:
    """One thing that may be wrong with a case's data set, or that nothing is."""

    name: str
    draw: Callable[[np.random.Generator], tuple[Any, float]]  # a DataFrame and the true value
    shows: Method | None  # whether a data set plainly shows it; None for a sound one
    remedy: str | Sequence[str]
    estimate: Method  # from a data set, with the remedy applied
    message: str
    resembles: Collection[str] = ()  # other faults whose signs it cannot help showing


@dataclass(frozen=True, kw_only=True)
class Case(Checked):
    """A data set for each id, from a pool, on which to give a diagnosis, remedy and estimate."""

    faults: Sequence[Fault]
    within: float  # of the true value
    size: int = 48
    for_credit: bool = False


@dataclass(frozen=True, kw_only=True)
class Interval:
    """The answer returns an interval for the truth, or a row for each of several truths."""

    level: float = 0.95
    coverage: float = 0.82  # the least that passes
    width: float = 1.75  # the most that passes, in mean widths of the first right method
    narrowest: float = 0.87  # the least, in those widths, for an estimate that is as precise


@dataclass(frozen=True, kw_only=True)
class HypothesisTest:
    """The answer returns a p-value. The truth is whether the effect is real."""

    level: float = 0.05
    false_alarms: float = 0.13  # the most that passes
    power: float = 0.5  # the least that passes
    decision: bool = False  # then the answer returns True where it finds an effect


@dataclass(frozen=True, kw_only=True)
class ClaimedError:
    """The answer returns the error that it expects, and the truth is the error on new data.

    Where the truth is the new responses, the answer returns its predictions and its claim.
    """

    within: float = 0.25  # neither mean error may exceed the other by more than this share
    loss: str = "squared"  # or root, absolute or misclassified


@dataclass(frozen=True, kw_only=True)
class Prediction:
    """The answer returns predictions, and the truth is the new responses."""

    baseline: Method  # takes the answer's arguments; students can read its code
    ratio: float = 0.9  # the most that passes, in the baseline's mean errors
    loss: str = "squared"


@dataclass(frozen=True, kw_only=True)
class Procedure(Checked):
    """An analysis by any method, scored by how it behaves over many simulated studies."""

    # Gives a tuple of arguments and the truth. Students can read its code.
    study: Callable[[np.random.Generator], tuple[tuple[Any, ...], Any]]
    promise: Interval | HypothesisTest | ClaimedError | Prediction
    right: Sequence[Right]
    mistakes: Sequence[Mistake] = ()
    studies: int = 200
    seconds: float = 20  # for all of them


@dataclass(frozen=True, kw_only=True)
class Question:
    """Multiple choice, for points or not. Each option's letter has its explanation."""

    id: str
    answer: str
    explanations: dict[str, str] = field(default_factory=dict)
    points: float | None = None
    optional: bool = False
    for_credit: bool = False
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


Item = Checked | Question | Written


def as_marked(item: Item) -> Item:
    """A question with points is marked as a `Value`; any other item as itself."""
    return Value(**vars(item)) if isinstance(item, Question) and item.points is not None else item


def methods_of(entry: Right | Mistake) -> list[Method]:
    return [entry.methods] if callable(entry.methods) else list(entry.methods)


def figure(
    *,
    boxes: Iterable[ArrayLike] | Mapping[str, ArrayLike] = (),
    boxes_are_logs: bool = False,
    points: XY | None = None,
    curves: Iterable[XY] | Mapping[str, XY] = (),
    histograms: Iterable[ArrayLike] = (),
    xlabel: str = "",
    ylabel: str = "",
) -> Wanted:
    """What a plot exercise's method returns in place of drawing.

    `boxes` and `histograms` take samples, `points` one (x, y), and `curves` an (x, y) for each.
    Given as a dict, curves or boxes have names. Those and the axes' labels are words that a
    student's own labels must not contradict.
    """
    names = [str(name) for some in (curves, boxes) if isinstance(some, Mapping) for name in some]
    boxes = boxes.values() if isinstance(boxes, Mapping) else boxes
    curves = curves.values() if isinstance(curves, Mapping) else curves

    def rows(xy: XY) -> list[list[float]]:
        return np.column_stack(xy).astype(float).tolist()

    return Wanted(
        boxes=[np.quantile(np.asarray(box, float), [0.25, 0.5, 0.75]).tolist() for box in boxes],
        boxes_are_logs=boxes_are_logs,
        points=rows(points) if points is not None else [],
        curves=[rows(curve) for curve in curves],
        histograms=[np.asarray(sample, float).tolist() for sample in histograms],
        names=names,
        axes=[xlabel, ylabel] if xlabel or ylabel else [],
    )
