"""The time that a card allows an answer, and the words for the loop that did not end."""

import ast
import linecache
import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from types import CodeType, FrameType, TracebackType
from typing import Any

from course_lib.checks.watchdog import Limit, Moment

SECONDS = 30.0  # as the grader allows
WHILE_SECONDS = 5.0  # for one `while` loop, which may be filling the memory
SLEEP_FACTOR = 4  # time that is not spent computing counts this much less

# A loop that was stopped early gets the full time at the next try: it may only be slow.
_stopped_early: set[tuple[str, ...]] = set()  # cells, by their lines
_only_slow: set[tuple[str, ...]] = set()
_stops_in_cells: Counter[tuple[str, ...]] = Counter()


@dataclass(frozen=True)
class StoppedAt:
    message: str
    code: CodeType
    lines: tuple[int, ...]


class TimeLimit(Limit):
    """A block that ends early, with `stop` set, if the student's code overruns or is interrupted.

    `is_theirs` tells the student's frames from the library's. Without `seconds`, only a long
    `while` loop is stopped.
    """

    def __init__(self, is_theirs: Callable[[FrameType], bool], seconds: float | None) -> None:
        self._is_theirs, self._seconds = is_theirs, seconds
        self._entered: dict[tuple[FrameType, int], Moment] = {}  # each running `while` loop
        self._excused: set[tuple[str, ...]] = set()
        self.stop: StoppedAt | None = None

    def __exit__(self, kind: Any, error: Any, trace: TracebackType | None) -> bool:
        outside, self._entered = self._outside, {}
        overran = super().__exit__(kind, error, trace)
        if kind is KeyboardInterrupt and self.stop is None:
            places = []
            while trace is not None:
                if trace.tb_frame not in outside and self._is_theirs(trace.tb_frame):
                    places.append((trace.tb_frame, trace.tb_lineno))
                trace = trace.tb_next
            self.stop = _stopped_at(places, "You stopped your function") if places else None
        if self.stop is None:
            _only_slow.update(self._excused)
        return overran or (self.stop is not None and kind is KeyboardInterrupt)

    def _is_over(self, frames: list[FrameType]) -> bool:
        places = [(frame, frame.f_lineno or 0) for frame in frames if self._is_theirs(frame)]
        loops = [
            (frame, loop.lineno)
            for frame, line in places
            for loop in _loops_around(frame, line)
            if _may_be_endless(loop)
        ]
        entered = self._entered = {loop: self._entered.get(loop) or Moment.now() for loop in loops}
        endless = [loop for loop in loops if _spent_since(entered[loop]) > WHILE_SECONDS]
        if places:
            self.stop = self._reason(places, endless, _spent_since(self._started))
        return self.stop is not None

    def _may_interrupt(self, frames: list[FrameType]) -> bool:
        return any(map(self._is_theirs, frames))

    def _reason(
        self,
        places: list[tuple[FrameType, int]],
        endless: list[tuple[FrameType, int]],
        spent: float,
    ) -> StoppedAt | None:
        if self._seconds is not None and spent > self._seconds:
            opening = f"Your function was stopped at the limit of {self._seconds:g} seconds"
            return _stopped_at(endless or places, opening)
        if not endless:
            return None
        cell = tuple(linecache.getlines(endless[-1][0].f_code.co_filename))
        if self._seconds is None:
            return None if cell in _only_slow else _stopped_at(endless, "Your function was stopped")
        if cell in _stopped_early:
            self._excused.add(cell)
            return None
        _stopped_early.add(cell)
        more = f" If it is only slow, check again: it will get {self._seconds:g} seconds."
        return _stopped_at(endless, "Your function was stopped", more)


class CellLimit(TimeLimit):
    """Stops a loop that may be endless in any cell. Each new run of that cell gets longer."""

    def __init__(self) -> None:
        super().__init__(lambda frame: frame.f_globals.get("__name__") == "__main__", None)
        self.advice = ""

    def _is_over(self, frames: list[FrameType]) -> bool:
        is_innermost = self._watchdog.limits[-1:] == [self]  # a check has a limit of its own
        return is_innermost and super()._is_over(frames)

    def _reason(
        self,
        places: list[tuple[FrameType, int]],
        endless: list[tuple[FrameType, int]],
        spent: float,
    ) -> StoppedAt | None:
        if not endless:
            return None
        cell = tuple(linecache.getlines(endless[-1][0].f_code.co_filename))
        stops = _stops_in_cells[cell]
        is_overdue = _spent_since(self._entered[endless[0]]) > SECONDS
        if cell in _only_slow or stops > 1 or (stops == 1 and not is_overdue):
            return None
        _stops_in_cells[cell] += 1
        name = endless[-1][0].f_code.co_name
        stop = _stopped_at(endless, f"It was in `{name}`" if name.isidentifier() else "")
        then = "only the Stop button will end it" if stops else f"it will get {SECONDS:g} seconds"
        self.advice = f"{stop.message} If it is only slow, run the cell again: {then}."
        return stop


def _stopped_at(places: list[tuple[FrameType, int]], opening: str, more: str = "") -> StoppedAt:
    """Names the innermost `while` loop, else the outermost `for` loop, else the running line."""
    loops = [(frame, loop) for frame, line in places for loop in _loops_around(frame, line)]
    if whiles := [(frame, loop) for frame, loop in loops if isinstance(loop, ast.While)]:
        # From outside, an inner loop that never ends looks like one that is entered for ever.
        frame = whiles[-1][0]
        lines = [loop.lineno for other, loop in whiles if other is frame][-2:]
        around = f", or the one around it on line {lines[0]}," if len(lines) > 1 else ""
        said = f"The `while` loop on line {lines[-1]}{around} had not ended. What would end it?"
    elif loops:
        frame, lines = loops[0][0], [loops[0][1].lineno]
        said = f"The `for` loop on line {lines[0]} had not ended. How many rounds does it make?"
    else:
        frame, lines = places[-1][0], [places[-1][1]]
        said = f"Line {lines[0]} was still running."
    return StoppedAt(f"{opening}. {said}{more}".removeprefix(". "), frame.f_code, tuple(lines))


def _may_be_endless(loop: ast.stmt) -> bool:
    """A `while`, or a `for` over an endless iterator or over a list that it makes longer."""
    match loop:
        case ast.For(iter=ast.Call(ast.Name(called) | ast.Attribute(attr=called))):
            return called in ("count", "cycle", "repeat", "iter")
        case ast.For(iter=ast.Name(name)):
            return bool(re.search(rf"\b{name}(\.(append|extend|insert)\(| \+=)", ast.unparse(loop)))
    return isinstance(loop, ast.While)


def _loops_around(frame: FrameType, line: int) -> list[ast.stmt]:
    """Within the frame's own function, the outermost first."""
    code = frame.f_code
    loops = _loops_in("".join(linecache.getlines(code.co_filename)))
    return [it for it in loops if code.co_firstlineno <= it.lineno <= line <= (it.end_lineno or 0)]


@lru_cache(maxsize=16)
def _loops_in(source: str) -> list[ast.stmt]:
    try:
        tree = ast.parse(source)
    except (SyntaxError, ValueError):
        return []
    return [node for node in ast.walk(tree) if isinstance(node, ast.While | ast.For)]


def _spent_since(start: Moment) -> float:
    """Seconds of computing, so that a busy computer does not make a right answer too slow."""
    elapsed = start.elapsed()
    return max(elapsed.computed, elapsed.by_clock / SLEEP_FACTOR)
