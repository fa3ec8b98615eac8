"""nbgrader's gradebook, through sqlite3, since nbgrader takes seconds to import."""

import errno
import re
import sqlite3
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any
from uuid import NAMESPACE_OID, uuid5

from autograder.values import Part, Student
from course_lib.errors import WorkbookError
from course_lib.files import replacing

if TYPE_CHECKING:
    from nbgrader.api import Gradebook

# CROSS JOIN keeps this order, in which each step has an index.
_ROWS = """
    SELECT whole.student_id, cell.name, {0} FROM assignment
    CROSS JOIN submitted_assignment AS whole ON whole.assignment_id = assignment.id
    CROSS JOIN notebook ON notebook.assignment_id = assignment.id AND notebook.name = :notebook
    CROSS JOIN submitted_notebook AS work
        ON work.assignment_id = whole.id AND work.notebook_id = notebook.id
    CROSS JOIN base_cell AS cell ON cell.notebook_id = notebook.id
    CROSS JOIN {1} ON {1}.cell_id = cell.id AND {1}.notebook_id = work.id
    WHERE assignment.name = :notebook
"""


@dataclass(frozen=True)
class Recorded:
    """One exercise of one student, as the gradebook has it."""

    auto_score: float | None
    manual_score: float | None
    extra_credit: float | None
    needs_a_look: bool
    comment: str

    def is_outdated(self, earlier: float | None) -> bool:
        """Whether the row still holds the score `earlier`, which was for another answer."""
        return earlier is not None and self.needs_a_look and self.manual_score == earlier


def database_url(path: Path) -> str:
    from sqlalchemy import URL

    return URL.create("sqlite", database=str(path.resolve())).render_as_string()


def open_gradebook(path: Path) -> "Gradebook":
    """The gradebook through nbgrader's own API."""
    from nbgrader.api import Gradebook

    require_gradebook(path)
    return Gradebook(database_url(path))


def has_gradebook(path: Path) -> bool:
    return path.is_file() and path.stat().st_size > 0


def require_gradebook(path: Path) -> None:
    if not has_gradebook(path):
        raise WorkbookError(
            f"{path} is missing, so nothing was changed. Restore it from a backup, or run "
            "`workbook grade` on any download to rebuild it from the rest of the folder."
        )


def create_gradebook(path: Path) -> None:
    with replacing(path) as unfinished, _connected(unfinished) as db:
        db.execute("PRAGMA journal_mode = MEMORY")  # a killed run leaves nothing to roll back
        db.executescript(Path(__file__).with_name("gradebook.sql").read_text("utf-8"))


@contextmanager
def connect(path: Path) -> Iterator[sqlite3.Connection]:
    require_gradebook(path)
    with _connected(path) as db:
        yield db


@contextmanager
def _connected(path: Path) -> Iterator[sqlite3.Connection]:
    try:
        with closing(sqlite3.connect(path, timeout=30)) as db:
            yield db
    except sqlite3.DatabaseError as error:
        name = getattr(error, "sqlite_errorname", "")
        if name == "SQLITE_FULL":
            raise OSError(errno.ENOSPC, str(error)) from error
        is_damaged = name in ("SQLITE_CORRUPT", "SQLITE_NOTADB")
        advice = "Restore it from a backup, or move it away and run `workbook grade` to rebuild it."
        raise WorkbookError(
            f"{path} cannot be used: {error}. {advice * is_damaged}".strip()
        ) from error


def read_marks(
    db: sqlite3.Connection, notebook: str, parts: Iterable[Part], student: str | None = None
) -> dict[str, dict[str, Recorded]]:
    """By student, then exercise."""
    which = "" if student is None else " AND whole.student_id = :student"
    names = {"notebook": notebook, "student": student}
    said = db.execute(_ROWS.format("manual_comment", "comment") + which, names)
    comments = {(who, cell): text or "" for who, cell, text in said}
    exercises = {part.graded_cell: part.id for part in parts}
    columns = "auto_score, manual_score, extra_credit, needs_manual_grade"
    marks: dict[str, dict[str, Recorded]] = defaultdict(dict)
    for who, cell, auto, manual, extra, needs_a_look in db.execute(
        _ROWS.format(columns, "grade") + which, names
    ):
        if exercise := exercises.get(cell):
            comment = comments.get((who, exercise), "")
            marks[who][exercise] = Recorded(auto, manual, extra, bool(needs_a_look), comment)
    return dict(marks)


class Recorder:
    """Writes one notebook's marks. Each notebook is an nbgrader assignment of the same name."""

    def __init__(self, db: sqlite3.Connection, notebook: str) -> None:
        self.db, self._name = db, notebook

    def set_parts(self, parts: list[Part]) -> None:
        with self.db:
            # The cell of an exercise that was taken out stays, and is worth nothing.
            self.db.execute(
                "UPDATE grade_cells SET max_score = 0 "
                "WHERE id IN (SELECT id FROM base_cell WHERE notebook_id = ?)",
                [self._notebook()[1]],
            )
            for part in parts:
                self.db.execute(
                    "UPDATE grade_cells SET max_score = ?, cell_type = ? WHERE id = ?",
                    [0 if part.optional else part.points, _type(part), self._cells(part)[0]],
                )

    def save(
        self, student: Student, rows: Mapping[str, Recorded], parts: list[Part], gone: list[Part]
    ) -> None:
        """One transaction, in which the student's rows for the exercises `gone` are dropped."""
        with self.db:
            self._row("student", id=student.id)
            self._name_student(student)
            assignment, notebook = self._notebook()
            whole = self._row(
                "submitted_assignment", assignment_id=assignment, student_id=student.id
            )
            work = self._row(
                "submitted_notebook", {"flagged": False}, assignment_id=whole, notebook_id=notebook
            )
            for part in gone:
                for table, cell in zip(("grade", "comment"), self._cells(part), strict=True):
                    query = f"DELETE FROM {table} WHERE cell_id = ? AND notebook_id = ?"
                    self.db.execute(query, [cell, work])
            for part in parts:
                row, (graded, answer) = rows[part.id], self._cells(part)
                grade = self._row(
                    "grade", {"needs_manual_grade": True}, cell_id=graded, notebook_id=work
                )
                self.db.execute(
                    "UPDATE grade SET auto_score = ?, manual_score = ?, extra_credit = ?, "
                    "needs_manual_grade = ? WHERE id = ?",
                    [row.auto_score, row.manual_score, row.extra_credit, row.needs_a_look, grade],
                )
                self.db.execute(
                    "UPDATE comment SET manual_comment = ? WHERE id = ?",
                    [row.comment or None, self._row("comment", cell_id=answer, notebook_id=work)],
                )

    def rename(self, students: Iterable[Student]) -> None:
        with self.db:
            for student in students:
                self._name_student(student)

    def remove(self, student: str) -> None:
        whole = (
            "SELECT id FROM submitted_assignment WHERE student_id = :student "
            "AND assignment_id = (SELECT id FROM assignment WHERE name = :notebook)"
        )
        work = f"SELECT id FROM submitted_notebook WHERE assignment_id IN ({whole})"
        others = "SELECT 1 FROM submitted_assignment WHERE student_id = :student"
        with self.db:
            for rows in (
                f"grade WHERE notebook_id IN ({work})",
                f"comment WHERE notebook_id IN ({work})",
                f"submitted_notebook WHERE id IN ({work})",
                f"submitted_assignment WHERE id IN ({whole})",
                f"student WHERE id = :student AND NOT EXISTS ({others})",
            ):
                self.db.execute(f"DELETE FROM {rows}", {"student": student, "notebook": self._name})

    def _name_student(self, student: Student) -> None:
        name = re.sub(r"[<>&]", "", student.name)  # stock nbgrader's pages do not escape names
        if "," in name:
            last, _, first = name.partition(",")
        else:
            first, _, last = name.rpartition(" ")
        self.db.execute(
            "UPDATE student SET first_name = ?, last_name = ?, lms_user_id = ? WHERE id = ?",
            [first.strip(), last.strip(), student.lms_id, student.id],
        )

    def _notebook(self) -> tuple[str, str]:
        assignment = self._row("assignment", {"course_id": "default_course"}, name=self._name)
        return assignment, self._row("notebook", name=self._name, assignment_id=assignment)

    def _cells(self, part: Part) -> tuple[str, str]:
        """The cell that holds the part's score, and the one that holds its comment."""
        where: dict[str, Any] = {"notebook_id": self._notebook()[1]}
        graded = self._row("base_cell", name=part.graded_cell, type="GradeCell", **where)
        answer = self._row("base_cell", name=part.id, type="SolutionCell", **where)
        self._row("grade_cells", {"max_score": 0, "cell_type": _type(part)}, id=graded)
        self._row("solution_cells", id=answer)
        return graded, answer

    def _row(self, table: str, others: Mapping[str, Any] = {}, **key: Any) -> str:
        """The id of the row with `key`, which is made if need be."""
        where = " AND ".join(f"{column} = :{column}" for column in key)
        if found := self.db.execute(f"SELECT id FROM {table} WHERE {where}", key).fetchone():
            return found[0]
        # A row that is dropped and made again has the same id, and so the same rubric ticks.
        row = {"id": uuid5(NAMESPACE_OID, repr((table, key))).hex, **others, **key}
        values = ", ".join(f":{column}" for column in row)
        self.db.execute(f"INSERT INTO {table} ({', '.join(row)}) VALUES ({values})", row)
        return row["id"]


def _type(part: Part) -> str:
    return "markdown" if part.written else "code"
