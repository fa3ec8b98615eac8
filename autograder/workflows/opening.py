"""Opening a grading folder to read its marks."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from autograder.reports.publish import publish_all
from autograder.store.folder import GradingFolder


@contextmanager
def open_course(folder: Path | str) -> Iterator[GradingFolder]:
    """An existing course, under its lock, with its scores and feedback up to date."""
    course = GradingFolder(folder)
    course.require_course()
    with course.using_files():
        publish_all(course)
        yield course
