"""Sharing out a time by the clock, where a run must end by then whatever its code does."""

import math
import time

OUT_OF_TIME = "took more of the grader's time than was left for it"
_SHARE = 1 / 3  # of what is left, for one step: so endless loops never use it all
_LEAST = 1 / 200  # of the whole, so that a sound step at the very end still has its chance


class OutOfTime(Exception):
    """No further step may start."""


class Clock:
    def __init__(self, seconds: float = math.inf) -> None:
        self._seconds, self._end = seconds, time.monotonic() + seconds

    @property
    def left(self) -> float:
        return self._end - time.monotonic()

    def allowance(self) -> float:
        """How long the next step may take."""
        return max(self.left * _SHARE, self._seconds * _LEAST)

    def is_short_for(self, seconds: float) -> bool:
        """Whether there is too little left for a cell that is known to take this long."""
        return self.left * _SHARE < max(2 * seconds, self._seconds * _LEAST)

    def require_time(self) -> None:
        if self.left <= 0:
            raise OutOfTime
