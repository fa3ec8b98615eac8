"""A run in two stages, so that no word of it comes from a process that has seen unseen data.

The public stage runs the cells, makes the practice calls and asks the tutor. All that a student
will read is then written down. Only after that are unseen arguments sent, and of what comes back,
from that process or from any replay, only the results are kept.
"""

import math
import re
from collections.abc import Sequence
from contextlib import closing, suppress
from dataclasses import replace
from functools import partial
from threading import Event
from typing import Any

from nbformat import NotebookNode

from course_lib.checks.attempts import MAX_OUTPUT, Attempt
from course_lib.checks.judge import Verdict
from course_lib.locations import own_folder
from course_lib.notebook.cells import check_id, grade_id
from course_lib.notebook.recognition import functions_in
from course_lib.runner.causes import likely_cause
from course_lib.runner.clock import OUT_OF_TIME, Clock, OutOfTime
from course_lib.runner.outputs import pictures_in, vetted
from course_lib.runner.player import Launch, Player
from course_lib.runner.session import Stopped, fresh_session
from course_lib.runner.values import Limits, Probe, Run

MAX_NOTES = 20
MAX_FIGURES = 3  # of one exercise
PUBLIC_SHARE = 0.6  # of a time by the clock
UNSEEN_FAILURE = "The function gave no result on the grading data."


def run_notebook(
    notebook: NotebookNode, probes: Sequence[Probe], limits: Limits | None = None
) -> Run:
    """One unconfined run, in a new interpreter."""
    limits = limits or Limits()
    return execute_notebook(
        notebook, probes, limits, partial(fresh_session, limits, Event(), own_folder())
    )


def execute_notebook(
    notebook: NotebookNode,
    probes: Sequence[Probe],
    limits: Limits,
    launch: Launch,
    clock_seconds: float = math.inf,
) -> Run:
    """With `clock_seconds`, the run ends about then, with whatever it has found."""
    whole = Clock(clock_seconds)
    with closing(Player(notebook, limits, launch, Clock(clock_seconds * PUBLIC_SHARE))) as player:
        public = _PublicStage(player, probes)
        run = public.run()
        player.clock = Clock(whole.left)
        return replace(run, unseen=_unseen_results(player, public.unseen_steps(), probes))


class _PublicStage:
    def __init__(self, player: Player, probes: Sequence[Probe]) -> None:
        self.player, self.probes, self.end = player, probes, len(player.cells)
        positions = {grade_id(cell): index for index, cell in enumerate(player.cells)}
        self.checks = {p.exercise: positions.get(check_id(p.exercise), self.end) for p in probes}
        self.attempts: dict[str, list[Attempt]] = {probe.exercise: [] for probe in probes}
        self.right: set[str] = set()
        self.stopped: set[str] = set()  # the exercises whose last attempt was
        self.diagnosed: dict[str, Verdict] = {}
        self.figures: dict[str, list[str]] = {}

    def run(self) -> Run:
        try:
            for probe in sorted(self.probes, key=lambda probe: self.checks[probe.exercise]):
                if self.checks[probe.exercise] < self.end:
                    self._try(probe, self.checks[probe.exercise])
            self.player.reach(self.end)
            for probe in filter(self._deserves_another_try, self.probes):
                self._try(probe, self.end)
                self._diagnose(probe)
            for probe in self.probes:
                self._find_figures(probe)
        except OutOfTime:
            self.player.notes.append("The grader's time ran out before the end of the notebook.")
        notes = list(dict.fromkeys(self.player.notes))[:MAX_NOTES]
        notebook = self.player.notebook_so_far()
        return Run(notebook, self.attempts, notes, diagnosed=self.diagnosed, figures=self.figures)

    def unseen_steps(self) -> list[tuple[str, int]]:
        """Each exercise at the end, where the process is; then at its check, if that may differ."""
        at_end, replayed, last = [], [], []
        for name in sorted(self.attempts, key=self.checks.__getitem__):
            tried, check = self.attempts[name], self.checks[name]
            differs = check < self.end and not (len(tried) == 2 and tried[0] == tried[1])
            if name not in self.stopped:
                at_end.append((name, self.end))
            elif OUT_OF_TIME in tried[-1].failure:  # any other would only be stopped again
                last.append((name, self.end))
            if differs and (name not in self.stopped or not tried[0].failure):
                replayed.append((name, check))
        return at_end + replayed + last

    def _deserves_another_try(self, probe: Probe) -> bool:
        name, check = probe.exercise, self.checks[probe.exercise]
        if name not in self.stopped:
            return name not in self.right
        # A second endless loop is worth the wait only if a later cell may have mended it.
        above = "\n".join(cell.source for cell in self.player.cells[:check])
        later = {found for cell in self.player.cells[check:] for found in functions_in(cell)}
        return bool(later & set(re.findall(r"\w+", above)))

    def _try(self, probe: Probe, position: int) -> None:
        name, notes = probe.function, self.player.notes
        self.stopped.discard(probe.exercise)
        try:
            reply = _call(self.player, probe, position)
        except Stopped as stop:
            self.stopped.add(probe.exercise)
            notes.append(f"`{name}` was stopped: it {stop.reason}.")
            slow = "seconds" in stop.reason or stop.reason == OUT_OF_TIME
            advice = " Look for a loop that never ends." if slow else ""
            tried = Attempt(failure=f"Your function was stopped: it {stop.reason}.{advice}")
        else:
            missing = reply.get("missing")
            tried = self._missing(name) if missing else Attempt.from_json(reply.get("attempt"))
            if not missing and (cause := likely_cause(tried.failure)):
                notes.append(f"`{name}` {cause}.")
            if isinstance(restored := reply.get("restored"), str) and restored.isidentifier():
                notes.append(
                    f"`{restored[:80]}` had been overwritten, and was put back for `{name}`."
                )
        self.attempts[probe.exercise].append(tried)
        if probe.is_right and probe.is_right(tried):
            self.right.add(probe.exercise)

    def _missing(self, function: str) -> Attempt:
        defines = re.compile(rf"\bdef\s+{re.escape(function)}\b|^{re.escape(function)} *=", re.M)
        for index, error in self.player.errors.items():
            if defines.search(self.player.cells[index].source):
                summary = " ".join(error.replace("`", "'").split())[:400]
                why = f"`{function}` was never defined, since its cell failed with `{summary}`."
                return Attempt(failure=why)
        advice = "Keep the name that the exercise gives."
        return Attempt(failure=f"Your notebook does not define `{function}`. {advice}")

    def _diagnose(self, probe: Probe) -> None:
        name = probe.exercise
        if (
            not probe.key
            or name in self.right | self.stopped
            or not self.attempts[name][-1].started
        ):
            return
        match self._ask_besides({"diagnose": probe.key}):
            case {"message": str(message), "fault": str(fault), "lines": list(lines)}:
                numbers = tuple(line for line in lines[:2] if type(line) is int)
                self.diagnosed[name] = Verdict(
                    "not yet", message[:MAX_OUTPUT], lines=numbers, fault=fault[:100]
                )

    def _find_figures(self, probe: Probe) -> None:
        """What the answer drew in the notebook or, if no cell shows that, on the practice data."""
        if not probe.is_plot or all(tried.failure for tried in self.attempts[probe.exercise]):
            return
        calls_it = re.compile(rf"(?<!def )\b{re.escape(probe.function)}\(")
        shown = [
            picture
            for index, outputs in self.player.outputs.items()
            if calls_it.search(self.player.cells[index].source)
            for picture in pictures_in(outputs)
        ]
        if not shown and probe.calls and probe.exercise not in self.stopped:
            reply = self._ask_besides({"draw": probe.function, "call": probe.calls[0]})
            room = self.player.limits.output_kb * 1000
            shown = pictures_in(vetted(reply.get("outputs"), room)[0])
        self.figures[probe.exercise] = shown[:MAX_FIGURES]

    def _ask_besides(self, request: dict[str, Any]) -> dict[str, Any]:
        """A request whose failure is not the student's fault."""
        with suppress(Stopped):
            return self.player.ask(self.end, request, self.player.limits.cell_seconds)
        return {}


def _unseen_results(
    player: Player, steps: list[tuple[str, int]], probes: Sequence[Probe]
) -> dict[str, list[Attempt]]:
    unseen = {probe.exercise: probe.unseen for probe in probes if probe.unseen}
    found: dict[str, list[Attempt]] = {name: [] for name in unseen}
    right = set()
    with suppress(OutOfTime):
        for name, position in steps:
            if name in right or name not in unseen:
                continue
            tried, probe = Attempt(failure=UNSEEN_FAILURE), unseen[name]
            with suppress(Stopped):
                sent = Attempt.from_json(_call(player, probe, position).get("attempt"))
                tried = tried if sent.failure else Attempt(sent.results)
            found[name].append(tried)
            if probe.is_right and probe.is_right(tried):
                right.add(name)
    return found


def _call(player: Player, probe: Probe, position: int) -> dict[str, Any]:
    request = {"function": probe.function, "calls": probe.calls, "is_plot": probe.is_plot}
    return player.ask(position, request, max(player.limits.cell_seconds, probe.seconds))
