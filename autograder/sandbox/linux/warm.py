"""Work that a fork server does once, so that no submission has to."""

import _multiprocessing
import ctypes
import gc
import mmap
import multiprocessing.synchronize
import os
import warnings
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from autograder.sandbox.linux.kernel import call
from course_lib.checks.key_files import read_key
from course_lib.locations import DEFAULT_PATHS, FOLDER_VARIABLE
from course_lib.runner.interface import Limits
from course_lib.runner.shell import Shell
from course_lib.runner.worker import serve

_FIRST = "import course_lib, matplotlib.pyplot as plt; plt.close(plt.figure())"
# Worth its seconds only for a class. It runs beside the opening's names, and not among them.
_THE_REST = """
import io, ipywidgets, pandas, seaborn
import course_lib, course_lib.tutor, course_lib.checks.plots.reader
import matplotlib.pyplot as plt
import scipy.optimize, scipy.stats
import sklearn.linear_model, sklearn.model_selection, sklearn.pipeline, sklearn.preprocessing
import statsmodels.api, statsmodels.formula.api

[getattr(course_lib, name) for name in course_lib.__all__]
plt.figure(layout="constrained").gca().set(yscale="log", title="$x^2$")
pandas.DataFrame({"x": [0.001, 1, 1000]}).boxplot()
plt.savefig(io.BytesIO())
plt.close()
"""


class _Semaphore(_multiprocessing.SemLock):
    """Lives in memory that forks share. The usual kind needs /dev/shm, which all programs share."""

    def __new__(cls, kind: int, value: int, most: int, name: str, unlink: bool) -> Any:
        memory = mmap.mmap(-1, mmap.PAGESIZE)
        address = ctypes.addressof(ctypes.c_char.from_buffer(memory))
        call("sem_init", address, 1, value)
        semaphore = cls._rebuild(address, kind, most, None)
        semaphore.memory = memory
        return semaphore


def _draw_faster() -> None:
    """Showing a student's figures is most of the work of grading."""
    from matplotlib import rc_context
    from matplotlib.backends import backend_agg
    from matplotlib.figure import Figure

    # Each figure would have a parser of its own, and so typeset its tick labels anew.
    backend_agg.MathTextParser = cache(backend_agg.MathTextParser)  # type: ignore[misc,assignment]
    shell: Any = Shell.instance()
    formatter = shell.display_formatter.formatters["image/png"]
    as_png = formatter.lookup_by_type(Figure)

    def laid_out_once(figure: Figure) -> Any:
        """A constrained layout measures every label three times. For plain panels, once will do."""
        is_plain = not (figure.legends or figure.subfigs or figure.texts) and all(
            ax.get_subplotspec() is not None and ax.get_label() != "<colorbar>"
            for ax in figure.axes
        )
        if not (is_plain and figure.get_constrained_layout()):
            return as_png(figure)
        engine = figure.get_layout_engine()
        with warnings.catch_warnings(action="ignore"):
            figure.tight_layout(pad=0.4)
        with rc_context({"figure.autolayout": False, "figure.constrained_layout.use": False}):
            figure.set_layout_engine(None)
        try:
            return as_png(figure)
        finally:
            figure.set_layout_engine(engine)

    formatter.for_type(Figure, laid_out_once)


class WarmShell:
    _opening: list[str] | None
    _replies: list[dict[str, Any]]

    def __init__(self, limits: dict[str, Any]) -> None:
        multiprocessing.set_start_method("fork")
        _multiprocessing.SemLock = _Semaphore
        self._shell = Shell.start(Limits(**limits))
        self._shell.run(_FIRST)

        import matplotlib  # only now, so that it finds the shell and draws inline

        _draw_faster()
        self._style = matplotlib.rcParams
        self._first_style, self._first_filters = self._style.copy(), list(warnings.filters)
        self._reset()
        gc.freeze()  # or each child's collector would touch, and so copy, every page

    def prepare(self, opening: list[str]) -> None:
        """Leave the shell as it is after these cells, which are a master's and so are trusted."""
        if not opening or opening == self._opening:
            return
        if self._opening:
            gc.unfreeze()
            self._reset()
            gc.collect()
        self._opening = opening
        files = set(os.listdir())
        self._replies = [self._shell.run(source) for source in opening]
        # A file would be gone by the second submission.
        if set(os.listdir()) != files or any(reply["error"] for reply in self._replies):
            self._reset()
            self._opening = opening
        gc.freeze()

    def load_the_rest(self) -> None:
        with warnings.catch_warnings():
            exec(_THE_REST, {})
            for path in Path(os.environ[FOLDER_VARIABLE], DEFAULT_PATHS["keys"]).glob("*/*.json"):
                read_key(path).preload()
        gc.freeze()

    def _reset(self) -> None:
        self._opening, self._replies = None, []
        self._shell.reset()
        self._shell.forget_definitions()
        self._style.update(self._first_style)
        warnings.filters[:] = self._first_filters  # type: ignore[index]

    def serve(self, channel: int, opening: list[str]) -> None:
        if not opening and self._replies:
            self._reset()  # in the child only: the next submission may start as its master does
        gc.set_threshold(20_000)
        gc.enable()
        np.random.seed()  # forks would otherwise share one stream
        serve(self._shell, channel, os.dup(channel), self._replies)
