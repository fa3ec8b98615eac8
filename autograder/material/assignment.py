"""From a run to its marks. Nothing here needs a course folder."""

import hashlib
import json
import re
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import takewhile
from pathlib import Path

from nbformat import NotebookNode

from autograder.coursework import Mark, Part
from autograder.material.keys import make_grading_keys
from autograder.material.student_copies import HIDDEN_REGION
from autograder.material.verdicts import NO_ANSWER, final_verdict
from autograder.material.workbook import Lesson
from course_lib.checks.dealing import DealtKey
from course_lib.checks.fixed_answers import as_choices
from course_lib.checks.key_files import read_keys, scored
from course_lib.checks.keys import Key
from course_lib.checks.records import as_json
from course_lib.checks.revisions import FIRST, History, history_text, read_history
from course_lib.checks.verdicts import Cause, Review, Verdict
from course_lib.files import digest
from course_lib.notebook.cells import (
    ABSENT,
    code_to_run,
    grade_id,
    has_flag,
    is_answer,
    is_marked_by_hand,
    is_optional,
    points_of,
)
from course_lib.notebook.dealt_copies import is_id_cell
from course_lib.notebook.recognition import functions_in
from course_lib.runner import Probe, Run
from course_lib.runner.probes import probes_for, public_verdict
from course_lib.student.as_asked import Differences, as_asked, differences

NOT_IN_COPY = "This is not in the notebook that was handed in, which is from another release."
_EXERCISE_HEADING = re.compile(r"^#+ (Exercise .*?)(?: \(\d+ minutes?\))?$", re.MULTILINE)


@dataclass(frozen=True)
class Assignment:
    """A student copy, and the keys that its exercises are judged by."""

    student_copy: NotebookNode
    keys: list[Key]  # of the unseen data, which give the marks
    practice: list[Key]  # of the public data, which give the words
    history: History = field(default_factory=History)
    differences: Differences = field(default_factory=Differences)  # of one student's copy
    solutions: dict[str, str] = field(default_factory=dict)  # the master's cells, by exercise

    def for_copy(self, submitted: NotebookNode) -> "Assignment":
        """The assignment as this student's copy asks it."""
        found = differences(submitted, self.student_copy, self.history)
        if found == Differences():
            return self
        return replace(
            self,
            student_copy=as_asked(self.student_copy, found),
            practice=found.keys_from(self.practice),
            differences=found,
        )

    @cached_property
    def probes(self) -> list[Probe]:
        # The tutor knows only today's keys.
        earlier = self.differences.revisions
        probes = probes_for(self.practice, self.keys, self.solutions)
        return [replace(one, tutor_key="") if one.exercise in earlier else one for one in probes]

    @cached_property
    def parts(self) -> list[Part]:
        points = {key.id: key.points for key in self.keys}
        parts, title = [], ""
        for cell in self.student_copy.cells:
            if is_answer(cell):
                name, written = str(grade_id(cell)), is_marked_by_hand(cell)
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
        past = [history_text(self.history)] if self.history else []
        return hashlib.sha256(json.dumps([code, keys, parts, *past]).encode()).hexdigest()


def assignment_of(lesson: Lesson, student_copy: NotebookNode, secret: str) -> Assignment:
    keys = make_grading_keys(lesson, secret)
    practice = [key.for_public_stage() for key in exercise_keys(lesson.keys)]
    history, solutions = read_history(lesson.keys), solutions_of(lesson)
    return Assignment(student_copy, keys, practice, history, solutions=solutions)


def solutions_of(lesson: Lesson) -> dict[str, str]:
    """The master's code for each exercise, without its hidden tests."""
    cells = json.loads(lesson.master.read_bytes())["cells"]
    return {
        str(grade_id(cell)): HIDDEN_REGION.sub("", "".join(cell["source"]))
        for cell in cells
        if is_answer(cell) and cell["cell_type"] == "code"
    }


def exercise_keys(folder: Path) -> list[Key]:
    return scored(read_keys(folder))


def opening_of(student_copy: NotebookNode) -> list[str]:
    """The code above the first cell that a student fills in."""
    code = (cell for cell in student_copy.cells if cell.cell_type == "code")
    given = takewhile(lambda cell: not (is_answer(cell) or is_id_cell(cell)), code)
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
            found = assignment.differences
            verdict = _verdict_as_asked(keys[part.id], practice[part.id], run, stub, found)
            revision = found.revisions.get(part.id)
            mark = replace(_mark_of(part, verdict), revision=revision.number if revision else None)
            mark = replace(mark, question=_question(assignment, keys[part.id], run))
        marks.append(mark)
    return marks


def _question(assignment: Assignment, key: Key, run: Run) -> str:
    """Name what the student was asked: their variant, or else their revision."""
    if isinstance(key, DealtKey):
        place = key.place_judged(key.id_in(key.counted(run.attempts.get(key.id, []))[1]))
        return digest(json.dumps(None if place is None else key.pool[place]).encode())
    own, history = assignment.differences.revisions.get(key.id), assignment.history.get(key.id)
    return str(own.number if own else history[-1].number if history else FIRST)


def _verdict_as_asked(key: Key, practice: Key, run: Run, stub: str, found: Differences) -> Verdict:
    """Judge a fixed answer by its own revision's key. Today's key has the only unseen data."""
    revision = found.revisions.get(key.id)
    own = key if revision is None or key.HAS_UNSEEN_DATA else revision.key_for(key)
    verdict = final_verdict(own if own.IS_SCORED else key, practice, run, stub)
    if verdict.cause in (Cause.RIGHT, Cause.BLANK):
        return verdict
    # The key may have been corrected when the question was reworded, or since.
    is_right_today = own is not key and _score_today(key, run, stub, found) > verdict.score
    if is_right_today or key.id in found.in_doubt:
        return replace(verdict, review=Review.OTHER_WORDING)
    return verdict


def _score_today(key: Key, run: Run, stub: str, found: Differences) -> float:
    """What today's key gives an earlier revision's answer. Options are known by their text."""
    if (letters := found.todays_letters.get(key.id)) is None:
        return final_verdict(key, key, run, stub).score
    _, tried = public_verdict(key, run)
    chosen = as_choices(tried.results[0], list(letters)) if tried.results else None
    return key.judge(key.attempt([letters[it] for it in chosen])).score if chosen else 0.0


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
        finding=verdict.finding,
    )


def _unanswered(part: Part, why: str) -> Mark:
    return replace(_mark_of(part, Verdict(Cause.BLANK, why)), written=part.written)
