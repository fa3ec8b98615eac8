"""Stopping code that overruns, without signals, which Windows lacks.

One thread looks at the running code ten times a second, so code that ends loses no time. Each
`Limit` says when its block has overrun. Blocks may be nested, and share that thread.
"""

import ctypes
import sys
import time
from abc import ABC, abstractmethod
from threading import Event, Thread, get_ident
from types import FrameType, TracebackType
from typing import Any, NamedTuple, Self

_LOOK_SECONDS, _RETRY_SECONDS = 0.1, 0.002


class Overrun(BaseException):
    """Not an Exception, so that an answer's `except Exception` lets it through."""

    def _render_traceback_(self) -> list[str]:
        """What IPython shows in place of a traceback."""
        return ["Stopped."]


class Moment(NamedTuple):
    by_clock: float
    computed: float

    @classmethod
    def now(cls) -> "Moment":
        return cls(time.monotonic(), time.process_time())

    def elapsed(self) -> "Moment":
        """The seconds since then: by the clock, and those of them that were spent computing."""
        now = self.now()
        by_clock = now.by_clock - self.by_clock
        return Moment(by_clock, min(by_clock, now.computed - self.computed))


class Limit(ABC):
    """A block that ends early, with `overran` set, once `_is_over` says so."""

    overran = False

    def __enter__(self) -> Self:
        self._outside = set(_stack(sys._getframe(1)))
        self._started = Moment.now()
        self._watchdog = _watchdogs.get(get_ident()) or _Watchdog()
        self._watchdog.limits.append(self)
        return self

    def __exit__(self, kind: Any, error: Any, trace: TracebackType | None) -> bool:
        self._watchdog.release(self)
        self._outside = set()
        return self.overran and kind is Overrun

    @abstractmethod
    def _is_over(self, frames: list[FrameType]) -> bool:
        """Decide from the frames that the block has called, the outermost first."""

    def _may_interrupt(self, frames: list[FrameType]) -> bool:
        return True


class Deadline(Limit):
    """A block that ends after so many seconds by the clock."""

    def __init__(self, seconds: float) -> None:
        self._seconds = seconds

    def _is_over(self, frames: list[FrameType]) -> bool:
        return self._started.elapsed().by_clock > self._seconds


class _Watchdog:
    def __init__(self) -> None:
        self.limits: list[Limit] = []
        self._watched, self._done = get_ident(), Event()
        _watchdogs[self._watched] = self
        Thread(target=self._watch, daemon=True).start()

    def release(self, limit: Limit) -> None:
        """Stop watching this block, and any inner one that an interruption left open."""
        del self.limits[self.limits.index(limit) :]
        if not self.limits:
            _watchdogs.pop(self._watched, None)
            self._done.set()

    def _watch(self) -> None:
        pause = _LOOK_SECONDS
        while not self._done.wait(pause):
            for limit in list(self.limits):
                limit.overran = limit.overran or limit._is_over(self._frames_within(limit))
            overrun = [limit for limit in self.limits if limit.overran]
            # Raised again at each look, since a bare `except:` may have swallowed it.
            if any(map(self._can_be_stopped, overrun)):
                thread, error = ctypes.c_ulong(self._watched), ctypes.py_object(Overrun)
                ctypes.pythonapi.PyThreadState_SetAsyncExc(thread, error)
            pause = _RETRY_SECONDS if overrun else _LOOK_SECONDS

    def _frames_within(self, limit: Limit) -> list[FrameType]:
        frames = reversed(_stack(sys._current_frames().get(self._watched)))
        return [frame for frame in frames if frame not in limit._outside]

    def _can_be_stopped(self, limit: Limit) -> bool:
        frames = self._frames_within(limit)
        is_tidying = any(frame.f_code.co_filename == __file__ for frame in frames)
        return limit._may_interrupt(frames) and not is_tidying and limit in self.limits


_watchdogs: dict[int, _Watchdog] = {}  # by the thread that each watches


def _stack(frame: FrameType | None) -> list[FrameType]:
    frames = []
    while frame is not None:
        frames.append(frame)
        frame = frame.f_back
    return frames
