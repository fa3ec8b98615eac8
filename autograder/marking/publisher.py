"""Keeping scores and feedback pages in step with the marks, without making a TA wait for it."""

import logging
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from queue import SimpleQueue
from threading import Event, Thread

from autograder.reports.publish import publish, publish_term
from autograder.store.folder import GradingFolder
from autograder.values import Result
from course_lib.errors import WorkbookError

SECONDS_BETWEEN_ROUNDS = 2.0
# Given a notebook, and the students whose marks changed; None if a rubric did, and so every page.
Changed = Callable[[str, Collection[str] | None], None]
_log = logging.getLogger(__name__)


@contextmanager
def publishing(course: GradingFolder) -> Iterator[Changed]:
    """Yields what to call after each change."""
    queue: SimpleQueue[tuple[str, Collection[str] | None]] = SimpleQueue()
    ended, known = Event(), dict[str, list[Result]]()

    def catch_up() -> None:
        changes = [queue.get() for _ in range(queue.qsize())]
        try:
            with course.using_files(0):
                for notebook in {name for name, _ in changes}:
                    touched = [students for name, students in changes if name == notebook]
                    students = {student for own in touched for student in own or ()}
                    for student in students:
                        course.keep_marks(notebook, student)
                    known[notebook] = publish(
                        course, notebook, None if None in touched else students
                    )
                known.update({n: course.results(n) for n in course.notebooks() if n not in known})
                publish_term(course, known)
        except (WorkbookError, OSError) as error:
            # An export has the lock, or a spreadsheet has a file. The next round will do.
            _log.debug("not published yet: %s", error)
            for change in changes:
                queue.put(change)

    def follow() -> None:
        while not ended.wait(SECONDS_BETWEEN_ROUNDS):
            if not queue.empty():
                catch_up()

    thread = Thread(target=follow, daemon=True)
    thread.start()
    try:
        yield lambda notebook, students: queue.put((notebook, students))
    finally:
        ended.set()
        thread.join()
    if not queue.empty():
        catch_up()
