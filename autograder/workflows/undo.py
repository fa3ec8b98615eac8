"""`workbook undo`: retracting the facts of the last `grade`. No mark by hand is among them."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from autograder.coursework import Result
from autograder.reports.publish import publish
from autograder.store.facts import KINDS, RunStarted, UndoFinished
from autograder.store.folder import CourseFolder
from autograder.store.notebook_record import CLASS, NotebookRecord
from autograder.store.record import Fact
from autograder.workflows.opening import existing_course
from autograder.workflows.runs import new_change
from course_lib.errors import WorkbookError


@dataclass(frozen=True)
class Undone:
    download: str
    before: dict[str, list[Result]]  # by notebook
    after: dict[str, list[Result]]


@contextmanager
def undo(folder: Path) -> Iterator[Undone]:
    """It is finished once the block has told the TA. Until then, another takes back no more."""
    course = existing_course(folder)
    with course.changing_marks(), course.using_files():
        if not _unfinished(course):
            if not (starts := course.record.of_kind(RunStarted)):
                raise WorkbookError(f"There is no `workbook grade` to take back in {folder}.")
            course.record.retract(new_change(), course.record.read("change = ?", starts[-1].change))
        retractions = _unfinished(course)
        [start] = course.record.read("id = ?", retractions[0].retracts)
        publish(course)
        names, without = sorted({fact.notebook for fact in retractions}), [retractions[0].change]
        yield Undone(
            course.record.body(start).download,
            {name: NotebookRecord(course.record, name, without).results() for name in names},
            {name: course.record_of(name).results() for name in names},
        )
        course.record.add(new_change(), names[0], [(CLASS, UndoFinished())])


def _unfinished(course: CourseFolder) -> list[Fact]:
    """The retractions of a run's starts, if neither their end nor another run came after them."""
    facts = course.record.read("kind IN (?, ?)", KINDS[RunStarted], KINDS[UndoFinished])
    return [fact for fact in facts if fact.retracts and fact.change == facts[-1].change]
