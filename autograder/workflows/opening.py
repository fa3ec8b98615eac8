"""Opening a grading folder to read its marks."""

import os
from collections.abc import Iterable, Iterator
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
        if not is_published(course):
            publish_notebooks(course, course.notebooks())
        yield course


def is_published(course: GradingFolder) -> bool:
    """Whether the scores files and feedback pages were written after the last change of a mark."""
    require_gradebook(course.gradebook_file)
    marked = course.gradebook_file.stat().st_mtime_ns
    files = map(course.scores_file, course.notebooks())
    is_current = all(file.exists() and file.stat().st_mtime_ns >= marked for file in files)
    return is_current and (course.folder / "feedback").exists()


def publish_notebooks(course: GradingFolder, notebooks: Iterable[str]) -> None:
    """Write the scores and feedback of `notebooks`. Those of any other must be up to date."""
    from autograder.reports.publish import publish, publish_term

    marked = course.gradebook_file.stat().st_mtime_ns
    publish_term(course, {notebook: publish(course, notebook) for notebook in notebooks})
    for file in map(course.scores_file, course.notebooks()):
        os.utime(file, ns=(marked, marked))
