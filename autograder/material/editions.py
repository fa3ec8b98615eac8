"""The editions of a notebook that have been handed out, so that a copy of each can be known."""

import json
from dataclasses import asdict

from autograder.coursework import Edition
from autograder.material.student_copies import edition_of, make_student_copy
from autograder.material.workbook import Lesson
from course_lib.files import write_atomic


def released_editions(lesson: Lesson) -> list[Edition]:
    """Oldest first."""
    lines = lesson.editions.read_bytes().splitlines() if lesson.editions.exists() else []
    return [Edition(**json.loads(line)) for line in lines if line.strip()]


def record_edition(lesson: Lesson) -> None:
    """Note that the lesson is being handed out as it is built now."""
    editions = released_editions(lesson)
    if (new := edition_of(make_student_copy(lesson.master))) not in editions:
        rows = ({k: v for k, v in asdict(one).items() if v != ""} for one in [*editions, new])
        lines = (json.dumps(row, separators=(",", ":")) for row in rows)
        write_atomic(lesson.editions, "".join(f"{line}\n" for line in lines))
