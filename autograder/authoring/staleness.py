"""Refusing to grade or hand out a notebook that was edited and not built."""

from collections.abc import Iterable

from autograder.material.build_record import is_unchanged
from autograder.material.workbook import Lesson
from course_lib.errors import WorkbookError


def require_built(lessons: Iterable[Lesson]) -> None:
    for lesson in lessons:
        if is_unchanged(lesson):
            continue
        # Slow to import and to run, so only for a notebook whose files have been touched.
        from autograder.authoring.build import is_stale

        if is_stale(lesson):
            raise WorkbookError(
                f"{lesson.name} has not been built since its source, scheme or data changed. "
                f"Run `workbook build {lesson.name}`, then try again."
            )
