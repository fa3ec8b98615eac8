"""A run in two stages, so that no word of it comes from a process that has seen unseen data.

The public stage runs the cells, makes the practice calls and asks the tutor. All that a student
will read is then written down. Only after that are unseen arguments sent, and of what comes back,
from that process or from any replay, only what the judge scores by is kept.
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

from course_lib.checks.attempts import Attempt, Failure
from course_lib.checks.verdicts import Cause, TutorDiagnosis
from course_lib.locations import own_folder
from course_lib.notebook.cell_usage import usage_of
from course_lib.notebook.cells import check_id, grade_id, has_work_to_read, is_answer
from course_lib.notebook.recognition import functions_in, is_released
from course_lib.runner.causes import likely_cause
from course_lib.runner.cell_answers import (
    after_solutions,
    answers_behind,
    cells_for,
    check_position,
    has_run_cleanly,
    request_for,
)
from course_lib.runner.cell_runner import CellRunner, Launch
from course_lib.runner.clock import Clock, OutOfTime
from course_lib.runner.interface import Limits, Probe, Run
from course_lib.runner.needed_cells import needless_cells
from course_lib.runner.outputs import pictures_in, vetted
from course_lib.runner.session import Stopped, fresh_session

MAX_NOTES = 20
MAX_FIGURES = 3  # of one exercise
PUBLIC_SHARE = 0.6  # of a time by the clock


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
    whole, public_time = Clock(clock_seconds), Clock(clock_seconds * PUBLIC_SHARE)
    left_out = needless_cells(notebook, probes)
    while True:
        with closing(CellRunner(notebook, limits, launch, public_time, left_out)) as runner:
            public = _PublicStage(runner, probes)
            run = public.run()
            # A cell that failed has left older values in place, and those may not have been made.
            needless = needless_cells(notebook, probes, runner.errors) if runner.errors else None
            if needless is None or left_out <= needless:
                runner.clock = Clock(whole.left)
                ids = frozenset(runner.cells[index].get("id", "") for index in left_out)
                run = replace(run, unseen=_unseen_results(runner, public), left_out=ids)
                return replace(run, after_solutions=after_solutions(runner, probes, run))
            left_out = left_out & needless


class _PublicStage:
    def __init__(self, runner: CellRunner, probes: Sequence[Probe]) -> None:
        self.runner, self.probes, self.end = runner, probes, len(runner.cells)
        positions = {grade_id(cell): index for index, cell in enumerate(runner.cells)}
        self.checks = {p.exercise: positions.get(check_id(p.exercise), self.end) for p in probes}
        self.attempts: dict[str, list[Attempt]] = {probe.exercise: [] for probe in probes}
        self.cell_answers = {probe.exercise for probe in probes if probe.kind.READS_CELLS}
        self.replaced = {p.exercise for p in probes if self._is_replaced_below(p)}
        self.settled: set[str] = set()  # the exercises that need no further attempt
        self.stopped: set[str] = set()  # those whose last attempt was stopped
        self.diagnosed: dict[str, TutorDiagnosis] = {}
        self.figures: dict[str, list[str]] = {}

    def run(self) -> Run:
        try:
            for probe in sorted(self.probes, key=lambda probe: self.checks[probe.exercise]):
                if self.checks[probe.exercise] < self.end:
                    self._try(probe, self.checks[probe.exercise])
            self.runner.reach(self.end)
            for probe in filter(self._deserves_another_try, self.probes):
                self._try(probe, self.end)
                self._diagnose(probe)
            for probe in self.probes:
                self._find_figures(probe)
        except OutOfTime:
            self.runner.notes.append("The grader's time ran out before the end of the notebook.")
        notes = list(dict.fromkeys(self.runner.notes))[:MAX_NOTES]
        notebook = self.runner.notebook_so_far()
        return Run(notebook, self.attempts, notes, diagnosed=self.diagnosed, figures=self.figures)

    def unseen_steps(self) -> list[tuple[str, int]]:
        """List each exercise with the places in the notebook at which to try it on unseen data.

        The end comes first, since the process is already there. An answer that may differ at its
        check is tried there too, which costs a replay.
        """
        at_end, replayed, last = [], [], []
        for name in sorted(self.attempts, key=self.checks.__getitem__):
            tried, check = self.attempts[name], self.checks[name]
            differs = check < self.end and not (len(tried) == 2 and tried[0] == tried[1])
            if name in self.cell_answers:  # these are rerun from their code, by any process
                places = [check, self.end][: len(tried) if differs else 1]
                at_end += [(name, it) for it in places if name not in self.stopped]
                continue
            if name in self.replaced:
                replayed += [(name, check)] * (name not in self.stopped)
                continue
            if name not in self.stopped:
                at_end.append((name, self.end))
            elif _cause(tried[-1]) is Cause.OUT_OF_TIME:  # any other would only be stopped again
                last.append((name, self.end))
            if differs and (name not in self.stopped or not tried[0].failure):
                replayed.append((name, check))
        return at_end + replayed + last

    def _is_replaced_below(self, probe: Probe) -> bool:
        """Whether its name ends up holding what the course gave, or another question's answer."""
        below = (
            (it, usage_of(it.source)) for it in self.runner.cells[self.checks[probe.exercise] :]
        )
        return any(
            is_released(cell) or (is_answer(cell) and probe.kind.READS_ANY_NAME)
            for cell, usage in below
            if probe.function in usage.sets or probe.function in usage.stateless
        )

    def _deserves_another_try(self, probe: Probe) -> bool:
        name, check = probe.exercise, self.checks[probe.exercise]
        if name in self.replaced:
            return False
        if name not in self.stopped:
            return name not in self.settled
        # A second endless loop is worth the wait only if a later cell may have mended it.
        above = "\n".join(cell.source for cell in self.runner.cells[:check])
        later = {found for cell in self.runner.cells[check:] for found in functions_in(cell)}
        return bool(later & set(re.findall(r"\w+", above)))

    def _try(self, probe: Probe, position: int) -> None:
        name, notes = probe.function, self.runner.notes
        self.stopped.discard(probe.exercise)
        try:
            reply = _call(self.runner, probe, position)
        except Stopped as stop:
            self.stopped.add(probe.exercise)
            notes.append(f"`{name}` was stopped: it {stop.reason}.")
            advice = "" if stop.cause is Cause.CRASHED else " Look for a loop that never ends."
            message = f"Your function was stopped: it {stop.reason}.{advice}"
            tried = Attempt(failure=Failure(stop.cause, message))
        else:
            missing = reply.get("missing")
            tried = self._missing(name) if missing else Attempt.from_json(reply.get("attempt"))
            if not missing and tried.failure and (cause := likely_cause(tried.failure.error)):
                notes.append(f"`{name}` {cause}.")
            if isinstance(restored := reply.get("restored"), str) and restored.isidentifier():
                notes.append(
                    f"`{restored[:80]}` had been overwritten, and was put back for `{name}`."
                )
        self.attempts[probe.exercise].append(tried)
        if probe.settles and probe.settles(tried):
            self.settled.add(probe.exercise)

    def _missing(self, function: str) -> Attempt:
        defines = re.compile(rf"\bdef\s+{re.escape(function)}\b|^{re.escape(function)} *=", re.M)
        for index, error in self.runner.errors.items():
            if defines.search(self.runner.cells[index].source):
                summary = " ".join(error.replace("`", "'").split())[:400]
                why = f"`{function}` was never defined, since its cell failed with `{summary}`."
                return Attempt(failure=Failure(Cause.CELL_FAILED, why, summary))
        why = f"Your notebook does not define `{function}`. Keep the name that the exercise gives."
        return Attempt(failure=Failure(Cause.UNDEFINED, why))

    def _diagnose(self, probe: Probe) -> None:
        name = probe.exercise
        if not probe.tutor_key or name in self.settled | self.stopped:
            return
        wrong = {it.exercise for it in self.probes if it.kind.HAS_UNSEEN_DATA} - self.settled
        if name in self.cell_answers and answers_behind(self.runner.cells, probe) & wrong:
            return  # right code could be bent to make up for the earlier slip
        failure = self.attempts[name][-1].failure
        if not (failure and (failure.cause is Cause.BLANK or likely_cause(failure.error))):
            reply = self._ask_besides({"diagnose": probe.tutor_key})
            if found := TutorDiagnosis.from_json(reply):
                self.diagnosed[name] = found

    def _find_figures(self, probe: Probe) -> None:
        """What the answer drew in the notebook or, if no cell shows that, on the practice data.

        A right figure is not drawn just for show, unless a TA has written answers to read.
        """
        if not probe.kind.DRAWS or all(tried.failure for tried in self.attempts[probe.exercise]):
            return
        calls_it = re.compile(rf"(?<!def )\b{re.escape(probe.function)}\(")
        shown = [
            picture
            for index, outputs in self.runner.outputs.items()
            if calls_it.search(self.runner.cells[index].source)
            for picture in pictures_in(outputs)
        ]
        is_read = has_work_to_read(self.runner.notebook.cells)
        is_wanted = is_read or probe.exercise not in self.settled
        if not shown and is_wanted and probe.inputs and probe.exercise not in self.stopped:
            reply = self._ask_besides({"draw": probe.function, "call": probe.inputs[0]})
            room = self.runner.limits.output_kb * 1000
            shown = pictures_in(vetted(reply.get("outputs"), room)[0])
        self.figures[probe.exercise] = shown[:MAX_FIGURES]

    def _ask_besides(self, request: dict[str, Any]) -> dict[str, Any]:
        """A request whose failure is not the student's fault."""
        with suppress(Stopped):
            return self.runner.ask(self.end, request, self.runner.limits.cell_seconds)
        return {}


def _unseen_results(runner: CellRunner, public: _PublicStage) -> dict[str, list[Attempt]]:
    unseen = {probe.exercise: probe.unseen for probe in public.probes if probe.unseen}
    found: dict[str, list[Attempt]] = {name: [] for name in unseen}
    settled = set()
    with suppress(OutOfTime):
        for name, position in public.unseen_steps():
            if name in settled or name not in unseen:
                continue
            sample = unseen[name].sample if name in public.settled else None
            for probe in filter(None, [sample, unseen[name]]):
                reply = {}
                with suppress(Stopped):
                    reply = _call(runner, probe, position, is_unseen=True)
                tried = Attempt.from_json(reply.get("attempt")).without_words()
                if probe.known and not tried.failure:
                    earlier = public.attempts[name][-1].results[: probe.known]
                    tried = replace(tried, results=earlier + tried.results)
                if probe.settles and probe.settles(tried):
                    settled.add(name)
                    break
            found[name].append(tried)
    return found


def _cause(tried: Attempt) -> Cause | None:
    return tried.failure.cause if tried.failure else None


def _call(
    runner: CellRunner, probe: Probe, position: int, *, is_unseen: bool = False
) -> dict[str, Any]:
    seconds = max(runner.limits.cell_seconds, probe.seconds)
    if not probe.kind.READS_CELLS:
        return runner.ask(position, request_for(probe), seconds)
    cells = cells_for(runner, probe.exercise, position)
    if is_unseen:
        return runner.ask(None, request_for(probe, cells), seconds)
    runner.reach(position)
    is_at_check = position <= check_position(runner, probe.exercise)
    is_live = is_at_check and has_run_cleanly(runner, probe.exercise)
    return runner.ask(position, request_for(probe, cells, is_live=is_live), seconds)
