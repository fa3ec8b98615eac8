"""One run of a copy of the student's code, and what it cost."""

import copy
import random
import sys
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field
from functools import partial
from types import CodeType, ModuleType
from typing import Any

import numpy as np
import pandas as pd

from course_lib.tutor.program import Program
from course_lib.tutor.running.isolation import Stopped, read_only
from course_lib.tutor.running.memo import Memo, Meter
from course_lib.tutor.running.rewriting import Rewriter
from course_lib.tutor.running.sketch import Sketch

MAX_NOTED = 3_000  # values of one expression in one run
MAX_CALLS = 1_500_000  # of functions, in a run that is profiled
_MUTABLE = (np.ndarray, pd.Series, pd.DataFrame, list, dict, set)


@dataclass
class Run:
    result: Any = None  # for a plot, its drawing
    error: BaseException | None = None
    values: dict[Any, list[Any]] = field(default_factory=dict)  # each time that a node was reached
    ticks: int = 0  # statements, and turns of comprehensions
    calls: list[int] = field(default_factory=list)  # if profiled: the running total at each tick
    spared: int = 0  # function calls that remembered results made needless


class Machine:
    """Runs copies in a namespace of their own, which holds copies of the notebook's data."""

    def __init__(self, program: Program, *, is_plot: bool) -> None:
        self._program, self._is_plot = program, is_plot
        self._borrowed = Rewriter(program, ()).compile_borrowed()
        self._is_random = "random" in program.source
        self._memo = Memo()
        self.sketching = is_plot
        self.largest: dict[int, float] = {}  # by node: what an edit's integers and lengths may be
        self.usual_largest = 2_000.0

    def run(
        self,
        code: CodeType,
        arguments: tuple[Any, ...],
        max_ticks: int,
        *,
        give: Callable[..., Any] | None = None,
        profiled: bool = False,
        copying: bool = False,
    ) -> Run:
        """With `copying`, noted values stay as they were, whatever later lines do to them."""
        run, meter = Run(), Meter(profiled)
        noted: dict[int, list[Any]] = defaultdict(list)

        def tick() -> bool:
            run.ticks += 1
            if run.ticks > max_ticks or meter.calls > MAX_CALLS:
                raise Stopped
            if profiled:
                run.calls.append(meter.calls)
            return True

        def note(number: int, value: Any) -> Any:
            if len(noted[number]) < MAX_NOTED:
                noted[number].append(_snapshot(value) if copying else value)
            return value

        def count(frame: Any, event: str, argument: Any) -> None:
            meter.calls += event[-1] == "l"  # "call" and "c_call"

        def counted(made: Any) -> Any:
            return (item for item in made if tick()) if isinstance(made, Iterator) else made

        sketch, profiler = Sketch(), sys.getprofile()
        namespace: dict[str, Any] = {"_tick_": tick, "_note_": note, "_counted_": counted}
        namespace |= {"_stage_": give, "_memo_": partial(self._memo.wrapped, meter)}
        namespace |= {"_limit_": self._limit, "_exponent_": _exponent}
        if self._is_random:
            random.seed(0)
            np.random.seed(0)
        try:
            with self._recording(sketch) as drawing, read_only():
                if profiled:
                    sys.setprofile(count)
                self._fill(namespace, sketch)
                exec(code, namespace)
                run.result = namespace[self._program.name](*copy.deepcopy(arguments))
            run.result = vars(drawing) if self._is_plot else run.result
        except (Exception, SystemExit, Stopped) as error:
            run.error = error
        finally:
            if profiled:
                sys.setprofile(profiler)
                run.calls.append(meter.calls)
        if self.sketching and (plt := sys.modules.get("matplotlib.pyplot")) and plt.get_fignums():
            plt.close("all")
            self.sketching = False  # the code has a way to pyplot that the sketch does not see
        run.spared = meter.spared
        run.values = {self._program.nodes[number]: values for number, values in noted.items()}
        return run

    def _recording(self, sketch: Sketch) -> AbstractContextManager[Any]:
        if self.sketching:
            return sketch.taking_pandas_plots()
        if not self._is_plot:
            return nullcontext(sketch.drawing)
        from course_lib.checks.plots.reader import recording

        return recording()

    def _fill(self, namespace: dict[str, Any], sketch: Sketch) -> None:
        namespace.update(
            __name__="__tutor__", _np_=np, input=_refuse, display=lambda *_, **__: None
        )
        for name, value in self._program.globals.items():
            if isinstance(value, ModuleType):
                is_pyplot = value.__name__ == "matplotlib.pyplot"
                drawn = self._is_plot and not self.sketching
                namespace[name] = sketch if is_pyplot and not drawn else value
            elif _is_artist(value):
                namespace[name] = np.full(value.shape, sketch) if np.ndim(value) else sketch
            elif name != "display":
                namespace[name] = copy.deepcopy(value)
        exec(self._borrowed, namespace)

    def _limit(self, number: int, value: Any) -> Any:
        """An edit must not make a count or a list so large that one later call never ends."""
        most = max(self.usual_largest, 10 * self.largest.get(number, 0))
        if magnitude(value) > most or (isinstance(value, np.ndarray) and value.size > 500 * most):
            raise Stopped
        return value


def magnitude(value: Any) -> int:
    """How much work a value could ask for: an integer's size, or a collection's length."""
    if isinstance(value, int | np.integer):
        return abs(int(value))
    if isinstance(value, np.ndarray):
        return max(value.shape, default=0)
    return len(value) if isinstance(value, (*_MUTABLE, str, tuple, range)) else 0


def _snapshot(value: Any) -> Any:
    return value.copy() if isinstance(value, _MUTABLE) and magnitude(value) < 20_000 else value


def _is_artist(value: Any) -> bool:
    if isinstance(value, np.ndarray) and value.dtype == object and value.size:
        value = value.flat[0]
    return type(value).__module__.startswith("matplotlib.") and hasattr(value, "get_figure")


def _exponent(value: Any) -> Any:
    if isinstance(value, int) and value > 2_000:
        raise Stopped
    return value


def _refuse(*_: Any) -> None:
    raise Stopped
