"""Running an answer over many studies: repeatably, and within a budget of time."""

import ctypes
import random
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any
from unittest.mock import patch

import numpy as np

FIRST_STUDY_SECONDS = 5.0  # it also pays for the answer's imports
PATIENCE_SECONDS = 3.0  # a rate is not judged on less than this
# Time spent waiting is not counted, so that a busy computer fails nobody. This ends a wait.
WAITING_FACTOR = 20


class TooSlow(BaseException):
    """Not an Exception, so that an answer's own `except Exception` does not swallow it."""


class Pace:
    """Stops the thread that made it once the studies fall behind their budget of seconds."""

    def __init__(self, count: int, seconds: float) -> None:
        self.count, self.seconds, self.done = count, seconds, 0
        self._thread, self._started = threading.get_ident(), self._clocks()
        self._over, self._lock = threading.Event(), threading.Lock()

    def __enter__(self) -> "Pace":
        threading.Thread(target=self._watch, daemon=True).start()
        return self

    def __exit__(self, *error: Any) -> None:
        with self._lock:
            self._over.set()

    def finish_study(self) -> None:
        if not self.done:
            self._started = self._clocks()
        self.done += 1

    def _is_behind(self) -> bool:
        due = self.seconds * (self.done + 1) / self.count
        allowed = max(
            due, min(self.seconds, PATIENCE_SECONDS) if self.done else FIRST_STUDY_SECONDS
        )
        computed, passed = np.subtract(self._clocks(), self._started)
        return min(computed, passed) > allowed or passed > WAITING_FACTOR * allowed

    def _watch(self) -> None:
        while not self._over.wait(0.1):
            with self._lock:
                if not self._over.is_set() and self._is_behind():
                    stop = ctypes.pythonapi.PyThreadState_SetAsyncExc
                    stop(ctypes.c_ulong(self._thread), ctypes.py_object(TooSlow))

    @staticmethod
    def _clocks() -> tuple[float, float]:
        return time.process_time(), time.monotonic()


@contextmanager
def repeatable(answer: Callable[..., Any]) -> Iterator[None]:
    """Fix every usual source of random numbers for the block, then put each back as it was."""
    names = getattr(answer, "__globals__", {})
    defaults = getattr(answer, "__defaults__", None) or ()
    own = [*names.values(), *defaults]
    streams = [item.bit_generator for item in own if isinstance(item, np.random.Generator)]
    legacy = [item for item in own if isinstance(item, np.random.RandomState)]
    states = [stream.state for stream in streams], [old.get_state() for old in legacy]
    python_state, numpy_state = random.getstate(), np.random.get_state()
    try:
        random.seed(0)
        np.random.seed(0)
        for stream in streams:
            stream.state = type(stream)(0).state
        for old in legacy:
            old.seed(0)
        # A generator that is made without a seed takes its entropy from here.
        with patch("numpy.random.bit_generator.randbits", random.Random(0).getrandbits):
            yield
    finally:
        random.setstate(python_state)
        np.random.set_state(numpy_state)
        for stream, state in zip(streams, states[0], strict=True):
            stream.state = state
        for old, old_state in zip(legacy, states[1], strict=True):
            old.set_state(old_state)
