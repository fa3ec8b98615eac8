"""One run of a mutant on one practice call. It belongs inside `isolated`."""

import copy
import random
import sys
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass, field
from itertools import count
from types import CodeType, ModuleType
from typing import Any

import numpy as np
import pandas as pd

from course_lib.tutor.flat import flat
from course_lib.tutor.program import ParsedProgram
from course_lib.tutor.running.fake_pyplot import FakePyplot
from course_lib.tutor.running.isolation import MutantStopped, private_copy, read_only

MAX_NOTED = 3_000  # values of one expression in one run
MAX_TICKS = 1_000_000
MAX_ENTRIES = 20_000_000
_MUTABLE = (np.ndarray, pd.Series, pd.DataFrame, list, dict, set)


@dataclass
class Execution:
    result: Any = None  # for a plot, its drawing
    error: BaseException | None = None
    values: dict[Any, list[Any]] = field(default_factory=dict)  # each time that a node was reached
    ticks: int = 0  # turns of loops and comprehensions


class Executor:
    """Gives each run fresh copies of its arguments and of the notebook's data that it reads."""

    def __init__(self, program: ParsedProgram, *, is_plot: bool) -> None:
        self._namespace, self._is_plot = program.namespace, is_plot
        self._given = {name: program.namespace[name] for name in program.from_notebook}
        self._is_random = "random" in program.source
        self.fakes_plots = is_plot
        self.work = 0  # of all runs so far, in calls and returns

    def run(
        self,
        program: ParsedProgram,
        code: CodeType,
        arguments: tuple[Any, ...],
        right_step: Callable[..., Any],
        max_ticks: int | None = None,
    ) -> Execution:
        """A run without `max_ticks` is for a trace: it copies each value that it notes."""
        run, pyplot = Execution(), FakePyplot()
        noted: dict[int, list[Any]] = defaultdict(list)

        def tick() -> bool:
            run.ticks += 1
            if run.ticks > (max_ticks or MAX_TICKS):
                raise MutantStopped
            return True

        def note(number: int, value: Any) -> Any:
            values = noted[number]
            if len(values) < MAX_NOTED:
                values.append(value if max_ticks else _snapshot(value))
            else:
                values[-1] = value
            return value

        def counted(made: Any) -> Any:
            return (item for item in made if tick()) if isinstance(made, Iterator) else made

        namespace = self._namespace
        namespace.update(_tick_=tick, _note_=note, _counted_=counted, _step_=right_step)
        namespace.update(
            _limit_=_limit, _size_=_size, _caught_=sys.exception, _np_=np, input=_refuse
        )
        namespace.update({name: self._fresh(value, pyplot) for name, value in self._given.items()})
        if self._is_random:
            random.seed(0)
            np.random.seed(0)
        try:
            with self._recording(pyplot) as drawing, read_only():
                exec(code, namespace)
                run.result = namespace[program.name](*copy.deepcopy(arguments))
            run.result = vars(drawing) if self._is_plot else run.result
        except (Exception, SystemExit, MutantStopped) as error:
            run.error = error
        if (plt := sys.modules.get("matplotlib.pyplot")) and plt.get_fignums():
            plt.close("all")
            self.fakes_plots = False  # the code has a way to pyplot that the fake does not see
        run.values = {program.nodes[number]: values for number, values in noted.items()}
        return run

    def _fresh(self, value: Any, pyplot: FakePyplot) -> Any:
        if isinstance(value, ModuleType) and value.__name__ == "matplotlib.pyplot":
            return value if self._is_plot and not self.fakes_plots else pyplot
        return pyplot if isinstance(value, FakePyplot) else private_copy(value)

    def _recording(self, pyplot: FakePyplot) -> AbstractContextManager[Any]:
        if self.fakes_plots:
            return pyplot.taking_pandas_plots()
        if not self._is_plot:
            return nullcontext(pyplot.drawing)
        from course_lib.checks.plots.reader import recording  # matplotlib is slow to import

        return recording()


@contextmanager
def counting_calls() -> Iterator[Iterator[int]]:
    """Counts each call and return in the block: a measure of work that no load changes."""
    events, earlier = count(), sys.getprofile()
    sys.setprofile(lambda *_: next(events))
    try:
        yield events
    finally:
        sys.setprofile(earlier)


def magnitude(value: Any) -> int:
    """How much work a value could ask for: an integer's size, or a collection's length."""
    if isinstance(value, int | np.integer):
        return abs(int(value))
    if isinstance(value, np.ndarray):
        return max(value.shape, default=0)
    return len(value) if isinstance(value, (*_MUTABLE, str, tuple, range)) else 0


def _limit(most: int, value: Any) -> Any:
    """Stops a mutant that makes a count or a list so large that one later call might never end."""
    if magnitude(value) > most or (isinstance(value, np.ndarray) and value.size > 500 * most):
        raise MutantStopped
    return value


def _size(value: Any) -> Any:
    """Stops a mutant that may ask for an array which would fill the memory."""
    size = flat(value) if isinstance(value, float | int | np.number | tuple) else None
    if size is not None and MAX_ENTRIES < abs(size.prod()) < np.inf:
        raise MutantStopped
    return value


def _snapshot(value: Any) -> Any:
    return value.copy() if isinstance(value, _MUTABLE) and magnitude(value) < 20_000 else value


def _refuse(*_: Any) -> None:
    raise MutantStopped
