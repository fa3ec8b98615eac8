"""The editions of a notebook that have been handed out, so that a copy of each can be known."""

import json
from dataclasses import asdict

from nbformat import NotebookNode

from autograder.material.student_copies import make_student_copy
from autograder.material.workbook import Lesson
from autograder.values import Edition
from course_lib.files import digest, write_atomic
from course_lib.notebook.cells import grade_id, is_answer, is_optional
from course_lib.notebook.recognition import squeezed


def cell_digest(source: str) -> str:
    return digest(squeezed(source).encode(errors="replace"))[:8]


def edition_of(student_copy: NotebookNode) -> Edition:
    cells = student_copy.cells
    asked = {str(grade_id(cell)): not is_optional(cell) for cell in cells if is_answer(cell)}
    return Edition(asked, sorted({cell_digest(cell.source) for cell in cells}))


def released_editions(lesson: Lesson) -> list[Edition]:
    """Oldest first."""
    lines = lesson.editions.read_bytes().splitlines() if lesson.editions.exists() else []
    return [Edition(**json.loads(line)) for line in lines if line.strip()]


def record_edition(lesson: Lesson, student_copy: NotebookNode | None = None) -> None:
    """Note that the lesson is being handed out: as it is built now, or as `student_copy`."""
    editions = released_editions(lesson)
    if (new := edition_of(student_copy or make_student_copy(lesson.master))) not in editions:
        lines = (json.dumps(asdict(edition), separators=(",", ":")) for edition in [*editions, new])
        write_atomic(lesson.editions, "".join(f"{line}\n" for line in lines))
