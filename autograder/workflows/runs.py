"""A run of `grade` as one change to the record, which a later run can finish or `undo` retract."""

import getpass
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from autograder.store.facts import RunFinished, RunStarted
from autograder.store.folder import CourseFolder
from autograder.store.notebook_record import CLASS, NotebookRecord
from autograder.store.record import Change, Fact


def new_change() -> Change:
    with suppress(KeyError, OSError):  # a container's user may have no name
        return Change(getpass.getuser())
    return Change("")


def unfinished_runs(course: CourseFolder) -> list[Fact]:
    """The start of each, for each notebook that no run has finished since."""
    finished = {fact.notebook: fact.number for fact in course.record.of_kind(RunFinished)}
    starts = course.record.of_kind(RunStarted)
    return [fact for fact in starts if fact.number > finished.get(fact.notebook, 0)]


class RunRecorder:
    """A run that changes nothing is not recorded. One that finishes a killed run is that run."""

    def __init__(self, course: CourseFolder, download: Path) -> None:
        self._start, self._change = RunStarted(str(download.resolve())), new_change()
        for last in course.record.of_kind(RunStarted)[-1:]:
            if last in unfinished_runs(course) and course.record.body(last) == self._start:
                self._change = replace(self._change, id=last.change)

    def add(self, record: NotebookRecord, bodies: Sequence[tuple[str, Any]]) -> None:
        if bodies:
            start = [] if self._has_started(record) else [(CLASS, self._start)]
            record.add(self._change, [*start, *bodies])

    def add_for_course(self, record: NotebookRecord, body: Any) -> None:
        record.source.add(self._change, "", [(CLASS, body)])
        record.refresh()

    def finish(self, record: NotebookRecord, end: RunFinished, *, was_cut_short: bool) -> None:
        if self._has_started(record):
            record.add(self._change, [(CLASS, end)])
        elif was_cut_short or end != record.last(RunFinished):
            record.add(new_change(), [(CLASS, end)])

    def _has_started(self, record: NotebookRecord) -> bool:
        return any(fact.change == self._change.id for fact in record.of_kind(RunStarted))
