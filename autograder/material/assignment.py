"""From a run to its marks. Nothing here needs a course folder."""

import hashlib
import json
import re
from dataclasses import asdict, dataclass, replace
from itertools import takewhile
from typing import cast

from nbformat import NotebookNode

from autograder.values import Mark, Part
from course_lib.checks.judge import Status, Verdict, best_attempt
from course_lib.checks.keys import Key
from course_lib.notebook.cells import grade_id, is_answer, is_question, points_of
from course_lib.notebook.recognition import functions_in
from course_lib.runner import Probe, Run
from course_lib.runner.causes import likely_cause
from course_lib.runner.probes import probes_for

NO_ANSWER = "No answer was given."
_EXERCISE_HEADING = re.compile(r"^#+ (Exercise .*?)(?: \(\d+ minutes?\))?$", re.MULTILINE)
_NUMBER = re.compile(r"(?<![\w.])\d+(?:\.\d*)?(?:e[-+]?\d+)?")


@dataclass(frozen=True)
class Assignment:
    """A student copy, and the keys that its exercises are judged by."""

    student_copy: NotebookNode
    keys: list[Key]

    @property
    def probes(self) -> list[Probe]:
        return probes_for(self.keys)

    @property
    def parts(self) -> list[Part]:
        points = {key.id: key.points for key in self.keys}
        parts, title = [], ""
        for cell in self.student_copy.cells:
            if is_answer(cell):
                name, written = str(grade_id(cell)), cell.cell_type == "markdown"
                worth = points_of(cell) if written else points[name]
                parts.append(Part(name, title or name, worth, written))
                title = ""
            elif cell.cell_type == "markdown":
                title = [title, *_EXERCISE_HEADING.findall(cell.source)][-1]
        return parts

    @property
    def version(self) -> str:
        """Changes with anything that could change a mark or its message."""
        code = [cell.source for cell in self.student_copy.cells if cell.cell_type == "code"]
        keys = [asdict(replace(key, hints=[])) for key in self.keys]
        parts = [(part.id, part.points) for part in self.parts]
        return hashlib.sha256(json.dumps([code, keys, parts]).encode()).hexdigest()


def opening_of(student_copy: NotebookNode) -> list[str]:
    """The code above the first cell in which a student answers."""
    code = (cell for cell in student_copy.cells if cell.cell_type == "code")
    given = takewhile(lambda cell: not (is_answer(cell) or is_question(cell)), code)
    return [cell.source for cell in given]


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
    """A mark for every part. Its message is fit to show to the student."""
    keys = {key.id: key for key in assignment.keys}
    answers, stubs = answers_in(run.notebook), answers_in(assignment.student_copy)
    own_numbers = set(_NUMBER.findall("\n".join(cell.source for cell in run.notebook.cells)))
    outputs = [output for cell in run.notebook.cells for output in cell.get("outputs", [])]
    errors = [f"{o.ename}: {o.evalue}" for o in outputs if o.output_type == "error"]
    marks = []
    for part in assignment.parts:
        if part.written:
            marks.append(_written_mark(part, answers[part.id], stubs[part.id]))
            continue
        verdict, tried = best_attempt(keys[part.id], run.attempts.get(part.id, []))
        message = NO_ANSWER if verdict.status == "not started" else verdict.message
        # Code that needs the student's own computer may be right, though it cannot run here.
        failed = tried.started and bool(tried.failure)
        unlucky = failed and any(map(likely_cause, [tried.failure, *errors]))
        marks.append(
            Mark(
                part.id,
                part.points,
                verdict.score,
                status=verdict.status,
                message=_without_inputs(message, own_numbers) if tried.failure else message,
                mistake=verdict.mistake,
                review=verdict.review or unlucky,
            )
        )
    return marks


def verdict_of(mark: Mark) -> Verdict:
    status = cast(Status, mark.status)
    return Verdict(status, mark.message, mark.score or 0.0, mark.mistake, mark.review)


def _written_mark(part: Part, answer: str, stub: str) -> Mark:
    if answer.replace(stub, "").strip():
        return Mark(part.id, part.points, None if part.points else 0.0, written=True)
    return Mark(part.id, part.points, 0.0, written=True, status="not started", message=NO_ANSWER)


def _without_inputs(failure: str, own_numbers: set[str]) -> str:
    """An exception may quote the unseen data, so only numbers from the notebook itself stay."""

    def masked(quoted: re.Match[str]) -> str:
        return _NUMBER.sub(lambda found: found[0] if found[0] in own_numbers else "…", quoted[0])

    return re.sub(r"`[^`]*`?", masked, failure)
