"""Taking a process through a notebook's cells, so that a fault costs only its own step.

A step that passes a limit or ends Python costs the process its life. A new process then replays
the cells so far, without the statement that was stopped.
"""

import logging
import time
from collections import defaultdict
from collections.abc import Callable, Collection
from contextlib import AbstractContextManager, ExitStack
from typing import Any

from nbformat import NotebookNode

from course_lib.checks.attempts import MAX_OUTPUT
from course_lib.notebook.cells import code_to_run, is_answer
from course_lib.notebook.dealt_copies import stated_deal
from course_lib.runner.causes import likely_cause
from course_lib.runner.clock import Clock
from course_lib.runner.interface import Limits
from course_lib.runner.outputs import error_output, vetted
from course_lib.runner.own_files import placing_request
from course_lib.runner.session import WHOLE_CELL, Conversation, Stopped

Launch = Callable[[], AbstractContextManager[Conversation]]

TRIES_PER_CELL = 5
MAX_STOPS = 12  # then only definitions run outside the answer cells; at twice this, nothing

_log = logging.getLogger(__name__)


class CellRunner:
    def __init__(
        self,
        notebook: NotebookNode,
        limits: Limits,
        launch: Launch,
        clock: Clock,
        left_out: Collection[int] = (),
    ) -> None:
        self.notebook, self.limits, self.clock, self.left_out = notebook, limits, clock, left_out
        self.cells = [cell for cell in notebook.cells if cell.cell_type == "code"]
        self.errors: dict[int, str] = {}  # these, and the rest, are by position in `cells`
        self.outputs: dict[int, list[NotebookNode]] = {}
        self.notes: list[str] = []
        self._launch, self._life = launch, ExitStack()
        self._session: Conversation | None = None
        self._placing = placing_request(notebook)
        self._reached = 0  # how many cells the present process has been through
        self._stops: dict[int, list[int]] = defaultdict(list)  # the stopped statements
        self._stop_count = 0
        self._seconds: dict[int, float] = {}  # when it last ran to the end
        self._waited: dict[int, float] = {}  # the same, by the clock
        self._output_sizes: dict[int, int] = {}

    def ask(self, position: int | None, request: dict[str, Any], seconds: float) -> dict[str, Any]:
        """The reply of a process that has been through just the cells before `position`.

        With no position, the process may be anywhere.
        """
        session = self.reach(
            (self._reached if self._session else 0) if position is None else position
        )
        try:
            return session.ask(request, seconds, self.clock.allowance())
        except Stopped:
            self.close()
            raise

    def reach(self, position: int) -> Conversation:
        if self._session and self._reached > max(position, len(self._session.opening)):
            self.close()
        while self._session is None or self._reached < position:
            self.clock.require_time()
            if self._session is None:
                self._session = self._life.enter_context(self._launch())
                self._reached = len(self._session.opening)
                for index, reply in enumerate(self._session.opening):
                    self._keep(index, reply)
                self._place_files(self._session)
                continue
            try:
                self._run_cell(self._session, self._reached)
                self._reached += 1
            except Stopped as stop:
                self._stop_cell(self._reached, stop)
        return self._session

    def stopped_statement(self, position: int) -> int | None:
        """The index of the first statement at which this cell was stopped, if it was."""
        return max(0, min(self._stops[position])) if self._stops.get(position) else None

    def close(self) -> None:
        """End the present process, and remove its files."""
        self._life.close()
        self._session = None

    def notebook_so_far(self) -> NotebookNode:
        """A copy with the outputs, which nothing that is run later can change."""
        notebook = NotebookNode(self.notebook, cells=list(map(NotebookNode, self.notebook.cells)))
        for index, cell in enumerate(cell for cell in notebook.cells if cell.cell_type == "code"):
            errors = [error_output(self.errors[index])] if index in self.errors else []
            cell.outputs = [*self.outputs.get(index, []), *errors]
            cell.execution_count = index + 1 if index in self.outputs else None
        return notebook

    def _place_files(self, session: Conversation) -> None:
        if self._placing is None:
            return
        try:
            reply = session.ask(self._placing, self.limits.cell_seconds, self.clock.allowance())
        except Stopped as stop:
            self.close()
            self._placing = None
            self.notes.append(f"The data files were left out, since copying them {stop.reason}.")
        else:
            self.notes += reply["notes"]  # none of the student's code has run yet

    def _run_cell(self, session: Conversation, index: int) -> None:
        cell, stopped = self.cells[index], self._stops[index]
        if (
            index in self.left_out
            or not code_to_run(cell).strip()
            or len(stopped) >= TRIES_PER_CELL
        ):
            return
        seconds, allowance = self.limits.cell_seconds, self.clock.allowance()
        if index in self._seconds:
            seconds *= 2  # a replay must not fail because it was close to the limit before
        elif not is_answer(cell):
            if self._stop_count >= 2 * MAX_STOPS:
                return
            if self._stop_count >= MAX_STOPS:
                self.notes.append("Many cells were stopped, so later ones were run only in part.")
                stopped[:] = stopped or [WHOLE_CELL]
            if sum(self._seconds.values()) > self.limits.submission_seconds:
                seconds = self._hurry(stopped)
        if self.clock.is_short_for(self._waited.get(index, 0)):
            self.notes.append("The grader's time ran short, so some cells were run only in part.")
            stopped = [*stopped, WHOLE_CELL]
        began = time.monotonic()
        request = {"source": cell.source, "stopped": stopped, "deal": stated_deal(self.notebook)}
        reply = session.ask(request, seconds, allowance)
        self._seconds[index] = session.seconds
        self._waited.setdefault(index, time.monotonic() - began)
        self._keep(index, reply)

    def _hurry(self, stopped: list[int]) -> float:
        allowed = self.limits.submission_seconds
        self.notes.append(
            f"The notebook ran for more than {allowed:g} seconds, so later cells were cut short. "
            "Each answer still had its full time."
        )
        if sum(self._seconds.values()) > 2 * allowed:
            stopped[:] = stopped or [WHOLE_CELL]
        return max(self.limits.cell_seconds / 10, min(self.limits.cell_seconds, 1))

    def _keep(self, index: int, reply: dict[str, Any]) -> None:
        self._output_sizes[index] = 0
        room = self.limits.output_kb * 1000 - sum(self._output_sizes.values())
        self.outputs[index], left = vetted(reply.get("outputs"), room)
        self._output_sizes[index] = room - left
        error = reply.get("error")
        if isinstance(error, str) and error.strip():
            self.errors.setdefault(index, error.strip()[:MAX_OUTPUT])
            if cause := likely_cause(self.errors[index]):
                self.notes.append(f"{self._name(index)} {cause}.")

    def _stop_cell(self, index: int, stop: Stopped) -> None:
        self.close()
        self._stop_count += 1
        _log.debug("code cell %d %s; replaying", index + 1, stop.reason)
        stopped = self._stops[index]
        # A statement that is blamed again may be paying for memory that an earlier one took.
        doubtful = stop.statement in stopped and WHOLE_CELL not in stopped
        stopped.append(WHOLE_CELL if doubtful else stop.statement)
        self.errors[index] = f"Stopped: This cell {stop.reason}."
        self.notes.append(f"{self._name(index)} was stopped: it {stop.reason}.")

    def _name(self, index: int) -> str:
        start = " ".join(self.cells[index].source.strip().partition("\n")[0].split())
        return f"Code cell {index + 1} (`{start[:40].replace('`', '')}`)"
