"""Opening a course folder, whichever release made it."""

import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from autograder.store.folder import CourseFolder
from autograder.upgrade import upgrade_folder
from course_lib.files import write_atomic


def existing_course(folder: Path | str) -> CourseFolder:
    """In today's format, and with its record whole."""
    course = CourseFolder(folder)
    course.require_course()
    upgrade_folder(course)
    course.mend()
    return course


def course_or_room(folder: Path) -> CourseFolder:
    """An existing course, or a place for a new one. Nothing is made yet."""
    course = CourseFolder(folder)
    if course.exists:
        return existing_course(folder)
    course.require_room()
    return course


@contextmanager
def open_course(folder: Path | str) -> Iterator[CourseFolder]:
    """An existing course, under its lock, with its views up to date."""
    from autograder.reports.publish import publish

    course = existing_course(folder)
    with course.using_files():
        publish(course)
        yield course


@contextmanager
def course_for_grading(course: CourseFolder) -> Iterator[CourseFolder]:
    """The course under both of its locks, made if there is none."""
    course.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    with course.changing_marks(), course.using_files():
        if not course.exists:
            course.write_settings(secrets.token_hex(32), course.folder)
        course.mend()
        if not (config := course.folder / "nbgrader_config.py").exists():
            write_atomic(config, Path(__file__).with_name(config.name).read_bytes())
        yield course
