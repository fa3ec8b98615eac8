"""The vocabulary of a marking scheme. Each scheme lists its notebook's ITEMS with it."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from autograder.kinds import edge as edge
from autograder.kinds.assertions import Assertions as Assertions
from autograder.kinds.case import Case as Case
from autograder.kinds.case import Fault as Fault
from autograder.kinds.function import Exercise as Exercise
from autograder.kinds.function import Step as Step
from autograder.kinds.inputs import Gaps as Gaps
from autograder.kinds.inputs import Negative as Negative
from autograder.kinds.inputs import Tied as Tied
from autograder.kinds.inputs import Unsorted as Unsorted
from autograder.kinds.inputs import Where as Where
from autograder.kinds.item import Checked as Checked
from autograder.kinds.item import Item as Item
from autograder.kinds.own_words import OwnWords as OwnWords
from autograder.kinds.parts import Criterion as Criterion
from autograder.kinds.parts import Method as Method
from autograder.kinds.parts import Mistake as Mistake
from autograder.kinds.parts import Right as Right
from autograder.kinds.parts import methods_of as methods_of
from autograder.kinds.problem import Problem as Problem
from autograder.kinds.problems.variant import Variant as Variant
from autograder.kinds.problems.variant import pick as pick
from autograder.kinds.procedure import Procedure as Procedure
from autograder.kinds.question import Question as Question
from autograder.kinds.recorded_calls import RecordedCalls as RecordedCalls
from autograder.kinds.referee import Referee as Referee
from autograder.kinds.task import Task as Task
from autograder.kinds.value import Value as Value
from autograder.kinds.variables import Variables as Variables
from autograder.kinds.written import Written as Written
from course_lib.checks.plots.drawings import Wanted
from course_lib.checks.studies.claimed_error import ClaimedError as ClaimedError
from course_lib.checks.studies.hypothesis_test import Decision as Decision
from course_lib.checks.studies.hypothesis_test import HypothesisTest as HypothesisTest
from course_lib.checks.studies.interval import Interval as Interval
from course_lib.checks.studies.prediction import Prediction as Prediction
from course_lib.checks.studies.simulated_share import SimulatedShare as SimulatedShare
from course_lib.checks.variants.figure import Figure as Figure
from course_lib.checks.variants.figure import Layer as Layer
from course_lib.checks.variants.figure import Panel as Panel

Array = NDArray[Any]
XY = tuple[ArrayLike, ArrayLike]
Calls = Iterator[tuple[Any, ...]]  # the arguments of each test call
Splits = list[tuple[Array, Array]]  # training and validation positions


@dataclass(frozen=True)
class Reuse:
    """A bundled exercise or problem, with its prompt. With no `points`, it keeps its own."""

    id: str
    points: float | None = None
    for_credit: bool = False  # for a value, case or problem


def figure(
    *,
    boxes: Iterable[ArrayLike] | Mapping[str, ArrayLike] = (),
    boxes_are_logs: bool = False,
    points: XY | None = None,
    curves: Iterable[XY] | Mapping[str, XY] = (),
    histograms: Iterable[ArrayLike] = (),
    min_bins: int = 0,
    xlabel: str = "",
    ylabel: str = "",
) -> Wanted:
    """What a plot exercise's method returns in place of drawing.

    `boxes` and `histograms` take samples, `points` one (x, y), and `curves` an (x, y) for each.
    Given as a dict, curves or boxes have names. Those and the axes' labels are words that a
    student's own labels must not contradict. A histogram with fewer than `min_bins` earns half.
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
        min_bins=min_bins,
        names=names,
        axes=[xlabel, ylabel] if xlabel or ylabel else [],
    )
