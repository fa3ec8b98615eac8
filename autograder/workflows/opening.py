"""Opening a grading folder to read its marks."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from autograder.store.folder import GradingFolder
from autograder.store.nbgrader_gradebook import require_gradebook


@contextmanager
def open_course(folder: Path | str) -> Iterator[GradingFolder]:
    """An existing course, under its lock, with its scores and feedback up to date."""
    course = GradingFolder(folder)
    course.require_course()
    with course.using_files():
        bring_up_to_date(course)
        yield course


def bring_up_to_date(course: GradingFolder, *, has_changed: bool = False) -> None:
    """Write the scores files and feedback pages, if the marks have changed since they were."""
    require_gradebook(course.gradebook_file)
    marked = course.gradebook_file.stat().st_mtime_ns
    files = [course.scores_file(notebook) for notebook in course.notebooks()]
    is_current = all(file.exists() and file.stat().st_mtime_ns >= marked for file in files)
    if is_current and not has_changed and (course.folder / "feedback").exists():
        return
    from autograder.reports.publish import publish_all

    publish_all(course)
    for file in files:
        os.utime(file, ns=(marked, marked))
