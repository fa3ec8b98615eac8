"""Keeping scores and feedback pages in step with the marks, without making a TA wait for it."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from queue import SimpleQueue
from threading import Event, Thread

from autograder.reports.nbgrader_gradebook import has_edits
from autograder.reports.publish import publish
from autograder.store.folder import CourseFolder
from autograder.store.notebook_record import NotebookRecord
from course_lib.errors import WorkbookError

SECONDS_BETWEEN_ROUNDS = 2.0
Changed = Callable[[str], None]  # given the notebook whose marks have changed
_log = logging.getLogger(__name__)


@contextmanager
def publishing(course: CourseFolder) -> Iterator[Changed]:
    """Yields what to call after each change. The caller publishes once more at the end."""
    changed, ended = SimpleQueue[str](), Event()
    records: dict[str, NotebookRecord] = {}  # this thread's own

    def follow() -> None:
        names: set[str] = set()
        while not ended.wait(SECONDS_BETWEEN_ROUNDS):
            names.update(changed.get() for _ in range(changed.qsize()))
            try:
                if names or has_edits(course):
                    records.update(
                        {name: course.record_of(name) for name in names - records.keys()}
                    )
                    with course.using_files(0):
                        publish(course, records)
                    names.clear()
            except (WorkbookError, OSError) as error:
                # An export has the lock, or a spreadsheet has a file. The next round will do.
                _log.debug("not published yet: %s", error)

    thread = Thread(target=follow, daemon=True)
    thread.start()
    try:
        yield changed.put
    finally:
        ended.set()
        thread.join()
