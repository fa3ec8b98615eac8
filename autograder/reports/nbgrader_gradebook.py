"""nbgrader's gradebook, as a view of the record.

It is written through sqlite3, since nbgrader takes seconds to import. Triggers note what nbgrader
changes in it, and those changes become facts too.
"""

import json
import re
import sqlite3
from collections.abc import Iterable
from dataclasses import replace
from itertools import groupby
from pathlib import Path
from typing import Any

from autograder.coursework import Part, Result, Student
from autograder.store.editing import PageEdit, answer_shown, mark_edits
from autograder.store.folder import CourseFolder
from autograder.store.hand_marks import HandMark, MarkState
from autograder.store.notebook_record import NotebookRecord
from autograder.store.record import Change, connected
from course_lib.files import digest, replacing

_SCRIPTS = ("gradebook.sql", "gradebook_edits.sql")


def has_edits(course: CourseFolder) -> bool:
    """Whether nbgrader has changed something that the record does not have yet."""
    with connected(course.gradebook_file) as db:
        return bool(db.execute("SELECT 1 FROM workbook_edits").fetchone())


def take_in_edits(course: CourseFolder) -> None:
    """Record what was changed through nbgrader. With no gradebook, make an empty one."""
    if not course.gradebook_file.exists():
        with replacing(course.gradebook_file) as unfinished, connected(unfinished) as db:
            scripts = (Path(__file__).with_name(name).read_text("utf-8") for name in _SCRIPTS)
            db.execute("PRAGMA journal_mode = MEMORY")  # a killed run leaves nothing to roll back
            db.executescript("".join(scripts))
    with connected(course.gradebook_file) as db:
        edits = db.execute("SELECT * FROM workbook_edits ORDER BY notebook, rowid").fetchall()
        for notebook, own in groupby(edits, key=lambda edit: edit[1]):
            record = course.record_of(notebook)
            for name, _, *rest in own:
                _record_edit(record, Change("nbgrader", name), *rest)
                db.execute("DELETE FROM workbook_edits WHERE id = ?", [name])


def _record_edit(
    record: NotebookRecord,
    change: Change,
    student: str,
    answers: str,
    cell: str,
    column: str,
    value: Any,
    awaits: bool,
) -> None:
    exercise, work = json.loads(answers).get(cell, ("", ""))
    found = answer_shown(record, PageEdit(exercise, None, None, student, work=work))
    if found is None or change.id in record.changes:
        return
    now = found.state
    if column == "comment":
        after = replace(now, comment=value or "")
    elif column == "extra":
        after = replace(now, extra=value or 0.0)
    elif value is None:
        is_open = awaits or found.automatic.score is None
        after = MarkState("open" if is_open else "auto", comment=now.comment, extra=now.extra)
    elif now.status == "marked" and value == now.total(found.rubric):
        return
    else:
        after = MarkState("marked", score=value, comment=now.comment, extra=now.extra)
    record.add(change, [(student, edit) for edit in mark_edits(found, now, after)])


def write_marks(db: sqlite3.Connection, record: NotebookRecord, results: Iterable[Result]) -> None:
    """Write the rows of these students. Each notebook is an nbgrader assignment of its name."""
    name, parts = record.name, record.all_parts
    assignment, notebook = _id("assignment", name), _id("notebook", name)
    _insert(db, "assignment", id=assignment, name=name, course_id="default_course")
    _insert(db, "notebook", id=notebook, name=name, assignment_id=assignment)
    _write_cells(db, notebook, parts)
    for result in results:
        student = result.student.id
        if result.score is None:
            remove_marks(db, name, student)
            continue
        _write_student(db, result.student)
        whole, work = _id("whole", name, student), _id("work", name, student)
        _insert(db, "submitted_assignment", id=whole, assignment_id=assignment, student_id=student)
        _insert(
            db, "submitted_notebook", id=work, assignment_id=whole, notebook_id=notebook, flagged=0
        )
        by_hand, answers = record.hand_marks(student, result.original), {}
        for part in (part for part in parts if part.id in by_hand):
            found = by_hand[part.id]
            _write_mark(db, work, *_cells(notebook, part), found)
            answers[part.graded_cell] = part.id, found.grading.work(found.automatic)
            answers[part.id] = answers[part.graded_cell]
        row = work, name, student, json.dumps(answers)
        db.execute("REPLACE INTO workbook_answers VALUES (?, ?, ?, ?)", row)


def remove_marks(db: sqlite3.Connection, notebook: str, student: str) -> None:
    names = {"whole": _id("whole", notebook, student), "work": _id("work", notebook, student)}
    if not db.execute("DELETE FROM workbook_answers WHERE id = :work", names).rowcount:
        return
    others = "SELECT 1 FROM workbook_answers WHERE student = :student"
    for rows in (
        "grade WHERE cell_id IN (SELECT id FROM grade_cells) AND notebook_id = :work",
        "comment WHERE cell_id IN (SELECT id FROM solution_cells) AND notebook_id = :work",
        "submitted_notebook WHERE id = :work",
        "submitted_assignment WHERE id = :whole",
        f"student WHERE id = :student AND NOT EXISTS ({others})",
    ):
        db.execute(f"DELETE FROM {rows}", names | {"student": student})


def _write_cells(db: sqlite3.Connection, notebook: str, parts: list[Part]) -> None:
    current = {cell for part in parts for cell in _cells(notebook, part)}
    written = db.execute("SELECT id FROM base_cell WHERE notebook_id = ?", [notebook]).fetchall()
    gone = [row for row in written if row[0] not in current]
    for table in ("grade", "comment"):
        db.executemany(f"DELETE FROM {table} WHERE cell_id = ?", gone)
    for table in ("grade_cells", "solution_cells", "base_cell"):
        db.executemany(f"DELETE FROM {table} WHERE id = ?", gone)
    for part in parts:
        graded, answer = _cells(notebook, part)
        cells = [(graded, part.graded_cell, "GradeCell"), (answer, part.id, "SolutionCell")]
        for cell, name, kind in cells:
            _insert(db, "base_cell", id=cell, name=name, notebook_id=notebook, type=kind)
        row = graded, 0 if part.optional else part.points, "markdown" if part.written else "code"
        db.execute("REPLACE INTO grade_cells VALUES (?, ?, ?)", row)
        _insert(db, "solution_cells", id=answer)


def _write_mark(db: sqlite3.Connection, work: str, graded: str, cell: str, found: HandMark) -> None:
    # REPLACE fires none of the triggers, which watch for updates.
    state, awaits = found.state, found.state.status in ("open", "outdated")
    manual = state.total(found.rubric) if state.status in ("marked", "outdated") else None
    row = work + graded, work, graded, found.automatic.score, manual, state.extra or None, awaits
    db.execute("REPLACE INTO grade VALUES (?, ?, ?, ?, ?, ?, ?)", row)
    said = work + cell, work, cell, state.comment or None
    db.execute("REPLACE INTO comment VALUES (?, ?, ?, NULL, ?)", said)


def _write_student(db: sqlite3.Connection, student: Student) -> None:
    name = re.sub(r"[<>&]", "", student.name)  # stock nbgrader's pages do not escape names
    if "," in name:
        last, _, first = name.partition(",")
    else:
        first, _, last = name.rpartition(" ")
    _insert(db, "student", id=student.id)
    db.execute(
        "UPDATE student SET first_name = ?, last_name = ?, lms_user_id = ? WHERE id = ?",
        [first.strip(), last.strip(), student.lms_id, student.id],
    )


def _cells(notebook: str, part: Part) -> tuple[str, str]:
    """The cell that holds the part's score, and the one that holds its comment."""
    return _id("graded", notebook, part.graded_cell), _id("answer", notebook, part.id)


def _insert(db: sqlite3.Connection, table: str, **row: Any) -> None:
    values = ", ".join("?" * len(row))
    db.execute(
        f"INSERT OR IGNORE INTO {table} ({', '.join(row)}) VALUES ({values})", [*row.values()]
    )


def _id(*names: str) -> str:
    return digest(repr(names).encode())
