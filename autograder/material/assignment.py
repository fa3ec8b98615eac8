"""From a run to its marks. Nothing here needs a course folder."""

import hashlib
import json
import re
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import takewhile
from pathlib import Path

from nbformat import NotebookNode

from autograder.material.keys import make_grading_keys
from autograder.material.verdicts import NO_ANSWER, final_verdict
from autograder.material.workbook import Lesson
from autograder.values import Mark, Part
from course_lib.checks.key_files import read_keys, scored
from course_lib.checks.keys import Key
from course_lib.checks.records import as_json
from course_lib.checks.verdicts import Cause, Verdict
from course_lib.notebook.cells import (
    ABSENT,
    code_to_run,
    grade_id,
    has_flag,
    is_answer,
    is_optional,
    points_of,
)
from course_lib.notebook.recognition import functions_in
from course_lib.runner import Probe, Run
from course_lib.runner.probes import probes_for

NOT_IN_COPY = "This is not in the notebook that was handed in, which is from another release."
_EXERCISE_HEADING = re.compile(r"^#+ (Exercise .*?)(?: \(\d+ minutes?\))?$", re.MULTILINE)


@dataclass(frozen=True)
class Assignment:
    """A student copy, and the keys that its exercises are judged by."""

    student_copy: NotebookNode
    keys: list[Key]  # of the unseen data, which give the marks
    practice: list[Key]  # of the public data, which give the words

    @cached_property
    def probes(self) -> list[Probe]:
        return probes_for(self.practice, self.keys)

    @cached_property
    def parts(self) -> list[Part]:
        points = {key.id: key.points for key in self.keys}
        parts, title = [], ""
        for cell in self.student_copy.cells:
            if is_answer(cell):
                name, written = str(grade_id(cell)), cell.cell_type == "markdown"
                worth = points_of(cell) if written else points[name]
                parts.append(Part(name, title or name, worth, written, is_optional(cell)))
                title = ""
            elif cell.cell_type == "markdown":
                title = [title, *_EXERCISE_HEADING.findall(cell.source)][-1]
        return parts

    @cached_property
    def version(self) -> str:
        """Changes with anything that could change a mark or its message."""
        code = [cell.source for cell in self.student_copy.cells if cell.cell_type == "code"]
        keys = [as_json(replace(key, hints=[])) for key in [*self.keys, *self.practice]]
        parts = [(part.id, part.points) for part in self.parts]
        return hashlib.sha256(json.dumps([code, keys, parts]).encode()).hexdigest()


def assignment_of(lesson: Lesson, student_copy: NotebookNode, secret: str) -> Assignment:
    return Assignment(student_copy, make_grading_keys(lesson, secret), exercise_keys(lesson.keys))


def exercise_keys(folder: Path) -> list[Key]:
    return scored(read_keys(folder))


def opening_of(student_copy: NotebookNode) -> list[str]:
    """The code above the first answer."""
    code = (cell for cell in student_copy.cells if cell.cell_type == "code")
    given = takewhile(lambda cell: not is_answer(cell), code)
    return [code_to_run(cell) for cell in given]


def answers_in(notebook: NotebookNode) -> dict[str, str]:
    """The text of each answer cell, by exercise id."""
    return {str(grade_id(cell)): cell.source for cell in notebook.cells if is_answer(cell)}


def work_on(assignment: Assignment, notebook: NotebookNode) -> dict[str, str]:
    """Each answer, with any other cell that defines the same function."""
    work = answers_in(notebook)
    code = [cell for cell in notebook.cells if cell.cell_type == "code" and not is_answer(cell)]
    for key in assignment.keys:
        others = [cell.source for cell in code if key.function in functions_in(cell)]
        work[key.id] = "\n\n".join(dict.fromkeys([work[key.id], *others]))
    return work


def mark_run(assignment: Assignment, run: Run) -> list[Mark]:
    """A mark for every part. Its words are fit to show to the student."""
    keys = {key.id: key for key in assignment.keys}
    practice = {key.id: key for key in assignment.practice}
    cells = {grade_id(cell): cell for cell in run.notebook.cells}
    stubs = answers_in(assignment.student_copy)
    marks = []
    for part in assignment.parts:
        answer, stub = cells[part.id], stubs[part.id]
        if has_flag(answer, ABSENT):
            mark = _unanswered(part, NOT_IN_COPY)
        elif part.written and answer.source.replace(stub, "").strip():
            mark = Mark(part.id, part.points, None if part.points else 0.0, written=True)
        elif part.written:
            mark = _unanswered(part, NO_ANSWER)
        else:
            mark = _mark_of(part, final_verdict(keys[part.id], practice[part.id], run, stub))
        marks.append(mark)
    return marks


def _mark_of(part: Part, verdict: Verdict) -> Mark:
    return Mark(
        part.id,
        part.points,
        verdict.score,
        status=verdict.status,
        cause=verdict.cause.value,
        message=verdict.message,
        mistake=verdict.mistake,
        review=verdict.review is not None,
        review_reason=verdict.review.value if verdict.review else "",
        fault=verdict.fault,
        lines=list(verdict.lines),
        figure=verdict.figure,
        wrongly_chosen=list(verdict.wrongly_chosen),
        missed=list(verdict.missed),
        case_id=verdict.case_id,
    )


def _unanswered(part: Part, why: str) -> Mark:
    return replace(_mark_of(part, Verdict(Cause.BLANK, why)), written=part.written)
