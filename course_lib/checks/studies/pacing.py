"""Running an answer over many studies: repeatably, and within a budget of time."""

import random
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import FrameType
from typing import Any
from unittest.mock import patch

import numpy as np

from course_lib.checks.watchdog import Limit, Moment

FIRST_STUDY_SECONDS = 5.0  # it also pays for the answer's imports
PATIENCE_SECONDS = 3.0  # a rate is not judged on less than this
# Time spent waiting is not counted, so that a busy computer fails nobody. This ends a wait.
WAITING_FACTOR = 20


class Pace(Limit):
    """A block that ends once the studies fall behind their budget of seconds."""

    def __init__(self, count: int, seconds: float) -> None:
        self._count, self._seconds, self._done = count, seconds, 0

    def finish_study(self) -> None:
        if not self._done:
            self._started = Moment.now()
        self._done += 1

    def _is_over(self, frames: list[FrameType]) -> bool:
        due = self._seconds * (self._done + 1) / self._count
        least = min(self._seconds, PATIENCE_SECONDS) if self._done else FIRST_STUDY_SECONDS
        allowed, elapsed = max(due, least), self._started.elapsed()
        return elapsed.computed > allowed or elapsed.by_clock > WAITING_FACTOR * allowed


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
        # A generator that is made without a seed takes its entropy from this private name. If
        # NumPy drops it, such a generator is merely left unseeded.
        entropy = random.Random(0).getrandbits
        with patch("numpy.random.bit_generator.randbits", entropy, create=True):
            yield
    finally:
        random.setstate(python_state)
        np.random.set_state(numpy_state)
        for stream, state in zip(streams, states[0], strict=True):
            stream.state = state
        for old, old_state in zip(legacy, states[1], strict=True):
            old.set_state(old_state)
