"""The marks that TAs give.

Scores and comments are in nbgrader's own tables. Rubrics, ticks and the history are in further
tables of the same file, so that one transaction saves a tick together with its score.
"""

import json
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, Literal

from autograder.store.nbgrader_gradebook import connect
from autograder.store.rubrics import Rubric
from autograder.values import Part
from course_lib.files import digest

if TYPE_CHECKING:
    from autograder.store.folder import GradingFolder

ROUNDING = 0.011  # a score that was rescaled with its exercise's points may be this far out
_TABLES = """
CREATE TABLE IF NOT EXISTS workbook_rubrics (
    notebook TEXT, exercise TEXT, rubric TEXT, PRIMARY KEY (notebook, exercise));
CREATE TABLE IF NOT EXISTS workbook_ticks (
    notebook TEXT, exercise TEXT, student TEXT, answer TEXT, items TEXT, share REAL,
    PRIMARY KEY (notebook, exercise, student, answer));
CREATE TABLE IF NOT EXISTS workbook_changes (
    number INTEGER PRIMARY KEY, id TEXT UNIQUE, notebook TEXT, at TEXT, who TEXT, note TEXT,
    edits TEXT);
CREATE TABLE IF NOT EXISTS workbook_conflicts (
    id TEXT PRIMARY KEY, notebook TEXT, who TEXT, why TEXT, edit TEXT);
CREATE TABLE IF NOT EXISTS workbook_shares (
    id TEXT PRIMARY KEY, notebook TEXT, who TEXT, students INTEGER, merged_at TEXT)
"""
_ROWS = """
SELECT whole.student_id AS student, grade.id, comment.id, grade.manual_score,
       grade.needs_manual_grade, grade.extra_credit, comment.manual_comment
FROM assignment
JOIN notebook ON notebook.assignment_id = assignment.id
JOIN base_cell graded ON graded.notebook_id = notebook.id AND graded.name = :graded
JOIN submitted_assignment whole ON whole.assignment_id = assignment.id
JOIN submitted_notebook own ON own.assignment_id = whole.id AND own.notebook_id = notebook.id
JOIN grade ON grade.cell_id = graded.id AND grade.notebook_id = own.id
JOIN base_cell answer ON answer.notebook_id = notebook.id AND answer.name = :exercise
JOIN comment ON comment.cell_id = answer.id AND comment.notebook_id = own.id
WHERE assignment.name = :notebook
"""
# Ticks are kept for each answer that a student has given, and the latest row is the one in force.
_TICKS = "FROM workbook_ticks WHERE notebook = :notebook AND exercise = :exercise"


@dataclass(frozen=True)
class State:
    """What has been decided about one answer.

    It is `open` while it awaits a mark or a review, `auto` where the automatic mark stands, and
    `outdated` once the answer has changed under a TA's mark.
    """

    status: Literal["open", "auto", "marked", "outdated"] = "open"
    ticks: tuple[str, ...] = ()
    score: float | None = None  # a free score; with None, a marked answer's ticks add up to it
    comment: str = ""
    extra: float = 0.0  # extra credit, which nbgrader can give

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> "State":
        return cls(**{**data, "ticks": tuple(sorted(data["ticks"]))})

    def to_json(self) -> dict[str, Any]:
        return {**vars(self), "ticks": list(self.ticks)}

    @property
    def is_by_rubric(self) -> bool:
        return self.status == "marked" and self.score is None

    @property
    def uses_rubric(self) -> bool:
        """A free score with no tick says nothing about the items."""
        return self.is_by_rubric or (self.status == "marked" and bool(self.ticks))


@dataclass(frozen=True)
class _Row:
    student: str
    grade_id: str
    comment_id: str
    answer: str  # a digest of the one that was ticked
    score: float | None
    state: State


class MarkBook:
    """One notebook's rubrics and marks, within one transaction."""

    def __init__(self, db: sqlite3.Connection, notebook: str, parts: list[Part]) -> None:
        self.db, self.notebook = db, notebook
        self.parts = {part.id: part for part in parts}
        found = db.execute("SELECT 1 FROM sqlite_master WHERE name = 'workbook_ticks'")
        self.has_our_tables = bool(found.fetchone())
        self.touched: set[str] = set()  # the students whose marks have been written
        self.has_new_rubric = False

    def rubric(self, exercise: str) -> Rubric:
        query = "SELECT rubric FROM workbook_rubrics WHERE notebook = ? AND exercise = ?"
        row = self.has_our_tables and self.db.execute(query, (self.notebook, exercise)).fetchone()
        return Rubric.from_json(json.loads(row[0])) if row else Rubric(self.parts[exercise].points)

    def states(self, exercise: str, student: str | None = None) -> dict[str, State]:
        """By student: all of them, or only the one."""
        return {row.student: row.state for row in self._rows(exercise, student)}

    def set_state(self, exercise: str, student: str, state: State, answer: str) -> None:
        [row] = self._rows(exercise, student)
        row = replace(row, state=state, answer=_answer_key(answer))
        self._save(exercise, row, self.rubric(exercise))

    def set_rubric(self, exercise: str, rubric: Rubric) -> None:
        """Every score that its ticks add up to follows. A free score stays."""
        stored = self.notebook, exercise, json.dumps(rubric.to_json())
        if rubric != self.rubric(exercise):
            self.db.execute("REPLACE INTO workbook_rubrics VALUES (?, ?, ?)", stored)
            self.has_new_rubric = True
        for row in self._rows(exercise):
            if row.state.is_by_rubric and row.score != rubric.score(row.state.ticks):
                self._save(exercise, row, rubric)

    def recall_ticks(self, exercise: str, student: str, answer: str) -> None:
        """Put back in force the ticks that this very answer was given, if it had any."""
        self.db.execute(
            f"REPLACE INTO workbook_ticks SELECT * {_TICKS} AND student = :student "
            "AND answer = :answer",
            self._names(exercise, student) | {"answer": _answer_key(answer)},
        )

    def _save(self, exercise: str, row: _Row, rubric: Rubric) -> None:
        state = row.state
        score, share = state.score, None
        if state.is_by_rubric:
            # As a share of the points, the total still matches a score that has been rescaled.
            score = rubric.score(state.ticks)
            share = score / (self.parts[exercise].points or 1)
        self.db.execute(
            "UPDATE grade SET manual_score = ?, needs_manual_grade = ?, extra_credit = ? "
            "WHERE id = ?",
            (score, state.status in ("open", "outdated"), state.extra or None, row.grade_id),
        )
        said = state.comment or None, row.comment_id
        self.db.execute("UPDATE comment SET manual_comment = ? WHERE id = ?", said)
        ticks = self.notebook, exercise, row.student, row.answer, json.dumps(state.ticks), share
        self.db.execute("REPLACE INTO workbook_ticks VALUES (?, ?, ?, ?, ?, ?)", ticks)
        self.touched.add(row.student)

    def _names(self, exercise: str, student: str | None) -> dict[str, str | None]:
        graded = self.parts[exercise].graded_cell
        return {
            "notebook": self.notebook,
            "exercise": exercise,
            "graded": graded,
            "student": student,
        }

    def _rows(self, exercise: str, student: str | None = None) -> list[_Row]:
        names, part = self._names(exercise, student), self.parts[exercise]
        one = "" if student is None else " AND student = :student"
        query = f"SELECT student, answer, items, share {_TICKS}{one} ORDER BY rowid"
        found = self.db.execute(query, names) if self.has_our_tables else []
        ticks = {name: rest for name, *rest in found}
        rows = []
        for name, grade, comment, *columns in self.db.execute(_ROWS + one, names):
            answer, items, share = ticks.get(name, ("", "[]", None))
            state = _state(part, tuple(json.loads(items)), share, *columns)
            rows.append(_Row(name, grade, comment, answer, columns[0], state))
        return rows


@contextmanager
def reading(course: "GradingFolder", notebook: str) -> Iterator[MarkBook]:
    with connect(course.gradebook_file) as db:
        db.execute("BEGIN")
        yield MarkBook(db, notebook, course.ledger(notebook).parts)


@contextmanager
def writing(course: "GradingFolder", notebook: str) -> Iterator[MarkBook]:
    """All that is done in the block is saved, or none of it."""
    with connect(course.gradebook_file) as db:
        db.execute("BEGIN IMMEDIATE")
        for statement in _TABLES.split(";"):
            db.execute(statement)
        yield MarkBook(db, notebook, course.ledger(notebook).parts)
        db.commit()


def follow_scheme(course: "GradingFolder", notebook: str) -> None:
    """Bring the rubrics into line with the ledger's scheme, and the scores with the rubrics."""
    gradings = {e.student.id: e.grading for e in course.ledger(notebook).entries() if e.grading}
    with writing(course, notebook) as book:
        for part in (part for part in book.parts.values() if part.written):
            for student, grading in gradings.items():
                book.recall_ticks(part.id, student, grading.answers.get(part.id, ""))
            ticked = {item for state in book.states(part.id).values() for item in state.ticks}
            rubric = book.rubric(part.id).following(part.rubric, part.points, ticked)
            book.set_rubric(part.id, rubric)


def _answer_key(answer: str) -> str:
    return digest(json.dumps(answer.split()).encode())


def _state(
    part: Part,
    ticks: tuple[str, ...],
    share: float | None,
    manual: float | None,
    needs_a_look: bool,
    extra: float | None,
    comment: str | None,
) -> State:
    rest = comment or "", extra or 0.0
    if manual is None:
        return State("open" if needs_a_look else "auto", (), None, *rest)
    if share is not None and abs(manual - share * part.points) > ROUNDING:
        ticks, share = (), None  # the score was given by other means since
    if needs_a_look:
        return State("outdated", ticks, manual, *rest)
    return State("marked", ticks, manual if share is None else None, *rest)
