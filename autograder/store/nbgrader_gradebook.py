"""The only module that writes nbgrader's gradebook. A student's marks are one transaction."""

import os
import re
import sysconfig
from collections import defaultdict
from collections.abc import Set
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from unittest.mock import patch

from nbgrader import api
from sqlalchemy import URL

from autograder.values import Mark, Part, Student
from course_lib.files import replacing


@dataclass(frozen=True)
class Recorded:
    """One exercise of one student, as the gradebook has it."""

    auto_score: float | None
    manual_score: float | None
    extra_credit: float | None
    needs_a_look: bool
    comment: str


def database_url(path: Path) -> str:
    return URL.create("sqlite", database=str(path.resolve())).render_as_string()


def open_gradebook(path: Path) -> api.Gradebook:
    if not path.exists():
        # nbgrader makes a new gradebook in several steps, one of which runs `alembic` from PATH.
        scripts = os.pathsep.join([sysconfig.get_path("scripts"), os.environ.get("PATH", "")])
        with replacing(path) as unfinished, patch.dict(os.environ, PATH=scripts):
            api.Gradebook(database_url(unfinished)).close()
    return api.Gradebook(database_url(path))


def read_marks(
    book: api.Gradebook, notebook: str, parts: list[Part]
) -> dict[str, dict[str, Recorded]]:
    """By student, then exercise. Two queries, where nbgrader's objects would make thousands."""

    def rows(table: Any, *columns: Any) -> Any:
        return (
            book.db.query(api.SubmittedAssignment.student_id, api.BaseCell.name, *columns)
            .select_from(table)
            .join(table.cell)
            .join(table.notebook)
            .join(api.SubmittedNotebook.assignment)
            .join(api.SubmittedAssignment.assignment)
            .filter(api.Assignment.name == notebook)
        )

    said = rows(api.Comment, api.Comment.manual_comment).filter(api.Comment.manual_comment != "")
    comments = {(student, cell): text for student, cell, text in said}
    exercises = {part.graded_cell: part.id for part in parts}
    grade = api.Grade
    columns = grade.auto_score, grade.manual_score, grade.extra_credit, grade.needs_manual_grade
    marks: dict[str, dict[str, Recorded]] = defaultdict(dict)
    for student, cell, auto, manual, extra, needs_a_look in rows(grade, *columns):
        if exercise := exercises.get(cell):
            comment = comments.get((student, exercise), "")
            marks[student][exercise] = Recorded(auto, manual, extra, needs_a_look, comment)
    return dict(marks)


class Recorder:
    """Writes one notebook's marks. Each notebook is an nbgrader assignment of the same name."""

    def __init__(self, book: api.Gradebook, notebook: str, parts: list[Part]) -> None:
        self._book, self._db, self._name = book, book.db, notebook
        book.update_or_create_assignment(notebook)
        row = book.update_or_create_notebook(notebook, notebook)
        graded = {cell.name: cell for cell in row.grade_cells}
        commented = {cell.name: cell for cell in row.solution_cells}
        for part in parts:
            cell = graded.setdefault(part.graded_cell, api.GradeCell(name=part.graded_cell))
            cell.max_score, cell.cell_type = part.points, "markdown" if part.written else "code"
            answer = commented.setdefault(part.id, api.SolutionCell(name=part.id))
            cell.notebook_id = answer.notebook_id = row.id
            self._db.add_all([cell, answer])
        # An exercise that was taken out is worth nothing, but a TA's marks for it are kept.
        retired = [graded[name] for name in graded.keys() - {part.graded_cell for part in parts}]
        for cell in retired:
            cell.max_score = 0
            self._db.query(api.Grade).filter_by(cell_id=cell.id).update(
                {"auto_score": 0, "needs_manual_grade": False}
            )
        self._db.commit()
        self._assignment_id, self._notebook_id = row.assignment_id, row.id
        self._grade_cells = {part.id: graded[part.graded_cell].id for part in parts}
        self._comment_cells = {part.id: commented[part.id].id for part in parts}

    def save(
        self, student: Student, marks: list[Mark], changed: Set[str], outdated: dict[str, float]
    ) -> dict[str, float]:
        """Save automatic marks. A TA's marks and comments stay.

        A TA's mark for a `changed` exercise is flagged for marking again. Returns all the marks
        that are so flagged, given those that were (`outdated`).
        """
        submitted = self._submitted(student.id) or self._new_submission(student)
        grades = self._rows(api.Grade, submitted, self._grade_cells)
        self._rows(api.Comment, submitted, self._comment_cells)
        flagged = {}
        for mark in marks:
            grade, is_new = grades[mark.exercise], mark.exercise in changed
            manual = grade.manual_score
            if manual is None:
                unseen = is_new or grade.auto_score is None or grade.needs_manual_grade
                grade.needs_manual_grade = mark.score is None or (mark.review and unseen)
            else:
                still = grade.needs_manual_grade and outdated.get(mark.exercise) == manual
                grade.needs_manual_grade = (is_new or still) and manual != mark.score
                if grade.needs_manual_grade:
                    flagged[mark.exercise] = manual
            grade.auto_score = mark.score
        self._db.commit()
        return flagged

    def withdraw(self, student: str) -> None:
        """Take back the automatic marks of an attempt that has been replaced by a held one."""
        if submitted := self._submitted(student):
            for grade in self._rows(api.Grade, submitted, self._grade_cells).values():
                grade.auto_score = None
                grade.needs_manual_grade = grade.needs_manual_grade or grade.manual_score is None
            self._db.commit()

    def _submitted(self, student: str) -> str | None:
        return (
            self._db.query(api.SubmittedNotebook.id)
            .join(api.SubmittedNotebook.assignment)
            .filter(api.SubmittedNotebook.notebook_id == self._notebook_id)
            .filter(api.SubmittedAssignment.assignment_id == self._assignment_id)
            .filter(api.SubmittedAssignment.student_id == student)
            .scalar()
        )

    def _new_submission(self, student: Student) -> str:
        if not self._db.query(api.Student.id).filter_by(id=student.id).scalar():
            self._db.add(api.Student(id=student.id, lms_user_id=student.lms_id, **_names(student)))
        whole = api.SubmittedAssignment(assignment_id=self._assignment_id, student_id=student.id)
        submitted = api.SubmittedNotebook(notebook_id=self._notebook_id, assignment=whole)
        self._db.add(submitted)
        self._db.flush()
        return submitted.id

    def _rows(self, table: Any, submitted: str, cells: dict[str, str]) -> dict[str, Any]:
        """The student's row for each of `cells`, made if need be."""
        # nbgrader's index starts with the cell, so naming the cells avoids a scan of the class.
        query = self._db.query(table).filter(table.cell_id.in_(cells.values()))
        found = {row.cell_id: row for row in query.filter_by(notebook_id=submitted)}
        for cell in cells.values():
            if cell not in found:
                found[cell] = table(cell_id=cell, notebook_id=submitted)
                self._db.add(found[cell])
        return {exercise: found[cell] for exercise, cell in cells.items()}


def _names(student: Student) -> dict[str, str | None]:
    name = re.sub(r"[<>&]", "", student.name)  # the formgrader puts names in a page unescaped
    if "," in name:
        last, _, first = name.partition(",")
    else:
        first, _, last = name.rpartition(" ")
    return {"first_name": first.strip() or None, "last_name": last.strip() or None}
