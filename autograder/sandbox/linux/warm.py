"""Work that a fork server does once, so that no submission has to."""

import _multiprocessing
import ctypes
import gc
import mmap
import multiprocessing.synchronize
import os
import warnings
from collections.abc import Iterable
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np

from autograder.sandbox.linux.kernel import call
from autograder.sandbox.linux.short_cuts.drawing import draw_faster
from autograder.sandbox.linux.short_cuts.fitting import speed_up_loaded_libraries
from course_lib.checks.key_files import read_key
from course_lib.locations import DEFAULT_PATHS, FOLDER_VARIABLE
from course_lib.runner.interface import Limits
from course_lib.runner.shell import Shell
from course_lib.runner.worker import serve

_FIRST = "import course_lib, matplotlib.pyplot as plt; plt.close(plt.figure())"
# It runs beside the opening's names, and not among them.
_FOR_A_CLASS = """
import io
import course_lib.tutor, course_lib.checks.plots.reader
import matplotlib.pyplot as plt
import pandas as pd

table = pd.DataFrame({"a": [0.001, 1, 1000]})
table.to_html(), table.unstack().to_string()
figure = plt.figure(layout="none")
figure.gca().set(yscale="log", title="$x^2$")
table.boxplot(ax=figure.gca(), backend="matplotlib")
figure.savefig(io.BytesIO())
plt.close(figure)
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


@cache
def _prepare_for_a_class() -> None:
    exec(_FOR_A_CLASS, {})
    for path in Path(os.environ[FOLDER_VARIABLE], DEFAULT_PATHS["keys"]).glob("*/*.json"):
        read_key(path).preload()


class WarmShell:
    _opening: list[str] | None
    _replies: list[dict[str, Any]]

    def __init__(self, limits: dict[str, Any]) -> None:
        multiprocessing.set_start_method("fork")
        _multiprocessing.SemLock = _Semaphore
        self._shell = Shell.start(Limits(**limits))
        self._shell.run(_FIRST)

        import matplotlib  # only now, so that it finds the shell and draws inline

        draw_faster()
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

    def load(self, libraries: Iterable[str], *, for_a_class: bool) -> None:
        """Import these libraries. For a class, also do what each first check or figure would."""
        with warnings.catch_warnings():
            for name in libraries:
                import_module(name)
            if for_a_class:
                _prepare_for_a_class()
        speed_up_loaded_libraries()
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
