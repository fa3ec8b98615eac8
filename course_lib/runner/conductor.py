"""Taking a notebook through its cells and probes, so that a fault costs only its own step.

A step that passes a limit or ends Python costs the process its life. A new process then replays
the cells so far, without the statement that was stopped.
"""

import logging
import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, ExitStack
from copy import deepcopy
from functools import partial
from threading import Event
from typing import Any

from nbformat import NotebookNode

from course_lib.checks.attempts import MAX_OUTPUT, Attempt
from course_lib.locations import own_folder
from course_lib.notebook.cells import check_id, grade_id, is_answer, is_check
from course_lib.runner.causes import likely_cause
from course_lib.runner.outputs import error_output, vetted
from course_lib.runner.session import WHOLE_CELL, Session, Stopped, fresh_session
from course_lib.runner.values import Limits, Probe, Run

Launch = Callable[[], AbstractContextManager[Session]]

TRIES_PER_CELL = 5
MAX_STOPS = 12  # then only definitions run outside the answer cells; at twice this, nothing
MAX_NOTES = 20

_log = logging.getLogger(__name__)


def run_notebook(
    notebook: NotebookNode, probes: Sequence[Probe], limits: Limits | None = None
) -> Run:
    """One unconfined run, in a new interpreter."""
    limits = limits or Limits()
    return execute_notebook(
        notebook, probes, limits, partial(fresh_session, limits, Event(), own_folder())
    )


def execute_notebook(
    notebook: NotebookNode, probes: Sequence[Probe], limits: Limits, launch: Launch
) -> Run:
    with ExitStack() as life:
        return _Conductor(deepcopy(notebook), limits, launch, life).run(probes)


class _Conductor:
    def __init__(
        self, notebook: NotebookNode, limits: Limits, launch: Launch, life: ExitStack
    ) -> None:
        self.notebook, self.limits, self.launch, self.life = notebook, limits, launch, life
        self.cells = [cell for cell in notebook.cells if cell.cell_type == "code"]
        self.session: Session | None = None
        self.reached = 0  # how many cells the present process has been through
        self.stops: dict[int, list[int]] = defaultdict(list)  # by cell: its stopped statements
        self.stop_count = 0
        self.seconds: dict[int, float] = {}  # by cell: its time when it last ran to the end
        self.errors: dict[int, str] = {}
        self.output_sizes: dict[int, int] = {}
        self.notes: list[str] = []

    def run(self, probes: Sequence[Probe]) -> Run:
        attempts: dict[str, list[Attempt]] = {probe.exercise: [] for probe in probes}
        waiting = {check_id(probe.exercise): probe for probe in probes}
        for cell in self.cells:
            cell.outputs, cell.execution_count = [], None
        for index, cell in enumerate(self.cells):
            if probe := waiting.pop(grade_id(cell) or "", None):
                attempts[probe.exercise].append(self._probe(probe, index))
        self._reach(len(self.cells))
        for probe in probes:
            earlier = attempts[probe.exercise]
            if not (earlier and probe.is_right and probe.is_right(earlier[0])):
                earlier.append(self._probe(probe, len(self.cells)))
        for index, error in self.errors.items():
            self.cells[index].outputs.append(error_output(error))
        return Run(self.notebook, attempts, list(dict.fromkeys(self.notes))[:MAX_NOTES])

    def _reach(self, position: int) -> Session:
        """A live process that has been through the cells before `position`."""
        while self.session is None or self.reached < position:
            if self.session is None:
                self.session = self.life.enter_context(self.launch())
                self.reached = len(self.session.opening)
                for index, reply in enumerate(self.session.opening):
                    self._keep(index, reply)
                continue
            try:
                self._run_cell(self.session, self.reached)
                self.reached += 1
            except Stopped as stop:
                self._stop_cell(self.reached, stop)
        return self.session

    def _run_cell(self, session: Session, index: int) -> None:
        cell, stopped = self.cells[index], self.stops[index]
        if is_check(cell) or not cell.source.strip() or len(stopped) >= TRIES_PER_CELL:
            return
        seconds = self.limits.cell_seconds
        if index in self.seconds:
            seconds *= 2  # a replay must not fail because it was close to the limit before
        elif not is_answer(cell):
            if self.stop_count >= 2 * MAX_STOPS:
                return
            if self.stop_count >= MAX_STOPS:
                self.notes.append("Many cells were stopped, so later ones were run only in part.")
                stopped[:] = stopped or [WHOLE_CELL]
            if sum(self.seconds.values()) > self.limits.submission_seconds:
                seconds = self._hurry(stopped)
        reply = session.ask({"source": cell.source, "stopped": stopped}, seconds)
        self.seconds[index] = session.meter.seconds
        self._keep(index, reply)

    def _hurry(self, stopped: list[int]) -> float:
        allowed = self.limits.submission_seconds
        self.notes.append(
            f"The notebook ran for more than {allowed:g} seconds, so later cells were cut short. "
            "Each answer still had its full time."
        )
        if sum(self.seconds.values()) > 2 * allowed:
            stopped[:] = stopped or [WHOLE_CELL]
        return max(self.limits.cell_seconds / 10, min(self.limits.cell_seconds, 1))

    def _keep(self, index: int, reply: dict[str, Any]) -> None:
        self.output_sizes[index] = 0
        room = self.limits.output_kb * 1000 - sum(self.output_sizes.values())
        cell = self.cells[index]
        cell.outputs, left = vetted(reply.get("outputs"), room)
        cell.execution_count = index + 1
        self.output_sizes[index] = room - left
        error = reply.get("error")
        if isinstance(error, str) and error.strip():
            self.errors.setdefault(index, error.strip()[:MAX_OUTPUT])
            if cause := likely_cause(self.errors[index]):
                self.notes.append(f"{self._name(index)} {cause}.")

    def _stop_cell(self, index: int, stop: Stopped) -> None:
        self._end_session()
        self.stop_count += 1
        _log.debug("code cell %d %s; replaying", index + 1, stop.reason)
        stopped = self.stops[index]
        # A statement that is blamed again may be paying for memory that an earlier one took.
        doubtful = stop.statement in stopped and WHOLE_CELL not in stopped
        stopped.append(WHOLE_CELL if doubtful else stop.statement)
        self.errors[index] = f"Stopped: This cell {stop.reason}."
        self.notes.append(f"{self._name(index)} was stopped: it {stop.reason}.")

    def _end_session(self) -> None:
        self.life.close()
        self.session = None

    def _name(self, index: int) -> str:
        start = " ".join(self.cells[index].source.strip().partition("\n")[0].split())
        return f"Code cell {index + 1} (`{start[:40].replace('`', '')}`)"

    def _probe(self, probe: Probe, position: int) -> Attempt:
        request = {"function": probe.function, "calls": probe.calls, "is_plot": probe.is_plot}
        session = self._reach(position)
        try:
            reply = session.ask(request, self.limits.cell_seconds)
        except Stopped as stop:
            self._end_session()
            self.notes.append(f"`{probe.function}` was stopped: it {stop.reason}.")
            advice = " Look for a loop that never ends." if "seconds" in stop.reason else ""
            return Attempt(failure=f"Your function was stopped: it {stop.reason}.{advice}")
        if reply.get("missing"):
            return Attempt(failure=self._why_missing(probe.function))
        tried = Attempt.from_json(reply.get("attempt"))
        if cause := likely_cause(tried.failure):
            self.notes.append(f"`{probe.function}` {cause}.")
        return tried

    def _why_missing(self, function: str) -> str:
        defines = re.compile(rf"\bdef\s+{re.escape(function)}\b")
        for index, error in self.errors.items():
            if defines.search(self.cells[index].source):
                summary = " ".join(error.replace("`", "'").split())[:400]
                return f"`{function}` was never defined, since its cell failed with `{summary}`."
        return f"Your notebook does not define `{function}`. Keep the name that the exercise gives."
