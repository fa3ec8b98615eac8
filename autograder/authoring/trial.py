"""Trying a made-up answer against a check, with no build and no notebook."""

from pathlib import Path
from typing import Any

from autograder.material.keys import key_of
from autograder.material.master_cells import master_code
from autograder.material.workbook import find_workbook
from course_lib.checks.feedback import judged
from course_lib.checks.verdicts import Verdict
from course_lib.errors import WorkbookError


def try_answer(exercise: str, answer: Any) -> Verdict:
    """What a student would be told about `answer`, by the scheme as it is now.

    Parameters
    ----------
    exercise
        An id in the workbook that holds the current folder.
    answer
        What a student would pass to `check`. For `Variables`, the code of their cell.
    """
    lessons = find_workbook(Path.cwd()).lessons.values()
    # Schemes are slow to import, so those that mention the id are tried first.
    for lesson in sorted(lessons, key=lambda one: exercise not in one.source.read_text("utf-8")):
        for position, item in enumerate(lesson.items()):
            if item.id == exercise and (key := key_of(lesson, item, position)):
                if key.READS_CELLS:
                    answer = master_code(lesson).workspace(exercise, answer)
                with lesson.at_home():
                    return judged(key, answer)[1]
    raise WorkbookError(f"No scheme of this workbook has an exercise or question {exercise!r}.")
