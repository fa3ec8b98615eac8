"""The marks that TAs give.

Scores and comments are in nbgrader's own tables. Rubrics, ticks and the history are in further
tables of the same file, so that one transaction saves a tick together with its score.
"""

import json
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal

from autograder.store.rubrics import Rubric
from autograder.values import Part

if TYPE_CHECKING:
    from autograder.store.folder import GradingFolder

ROUNDING = 0.011  # a score that was rescaled with its exercise's points may be this far out
_TABLES = """
CREATE TABLE IF NOT EXISTS workbook_rubrics (
    notebook TEXT, exercise TEXT, rubric TEXT, PRIMARY KEY (notebook, exercise));
CREATE TABLE IF NOT EXISTS workbook_ticks (grade_id TEXT PRIMARY KEY, items TEXT, share REAL);
CREATE TABLE IF NOT EXISTS workbook_changes (
    number INTEGER PRIMARY KEY, id TEXT UNIQUE, notebook TEXT, at TEXT, who TEXT, note TEXT,
    edits TEXT);
CREATE TABLE IF NOT EXISTS workbook_conflicts (
    id TEXT PRIMARY KEY, notebook TEXT, who TEXT, why TEXT, edit TEXT);
CREATE TABLE IF NOT EXISTS workbook_shares (
    id TEXT PRIMARY KEY, notebook TEXT, who TEXT, students INTEGER, merged_at TEXT)
"""
_ROWS = """
SELECT whole.student_id, grade.id, comment.id, grade.manual_score, grade.needs_manual_grade,
       grade.extra_credit, comment.manual_comment, {ticks}
FROM assignment
JOIN notebook ON notebook.assignment_id = assignment.id
JOIN base_cell graded ON graded.notebook_id = notebook.id AND graded.name = :graded
JOIN submitted_assignment whole ON whole.assignment_id = assignment.id
JOIN submitted_notebook own ON own.assignment_id = whole.id AND own.notebook_id = notebook.id
JOIN grade ON grade.cell_id = graded.id AND grade.notebook_id = own.id
JOIN base_cell answer ON answer.notebook_id = notebook.id AND answer.name = :exercise
JOIN comment ON comment.cell_id = answer.id AND comment.notebook_id = own.id
{join} WHERE assignment.name = :notebook {student}
"""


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


class MarkBook:
    """One notebook's rubrics and marks, within one transaction."""

    def __init__(self, db: sqlite3.Connection, notebook: str, parts: list[Part]) -> None:
        self.db, self.notebook = db, notebook
        self.parts = {part.id: part for part in parts}
        found = db.execute("SELECT 1 FROM sqlite_master WHERE name = 'workbook_ticks'")
        self.has_our_tables = bool(found.fetchone())

    def rubric(self, exercise: str) -> Rubric:
        query = "SELECT rubric FROM workbook_rubrics WHERE notebook = ? AND exercise = ?"
        row = self.has_our_tables and self.db.execute(query, (self.notebook, exercise)).fetchone()
        return Rubric.from_json(json.loads(row[0])) if row else Rubric(self.parts[exercise].points)

    def states(self, exercise: str, student: str | None = None) -> dict[str, State]:
        """By student: all of them, or only the one."""
        return {name: state for name, _, _, state in self._rows(exercise, student)}

    def set_state(self, exercise: str, student: str, state: State) -> None:
        [(_, grade, comment, _)] = self._rows(exercise, student)
        by_rubric = state.status == "marked" and state.score is None
        score = self.rubric(exercise).score(state.ticks) if by_rubric else state.score
        self.db.execute(
            "UPDATE grade SET manual_score = ?, needs_manual_grade = ?, extra_credit = ? "
            "WHERE id = ?",
            (score, state.status in ("open", "outdated"), state.extra or None, grade),
        )
        said = state.comment or None
        self.db.execute("UPDATE comment SET manual_comment = ? WHERE id = ?", (said, comment))
        self._set_ticks(exercise, grade, state, score if by_rubric else None)

    def set_rubric(self, exercise: str, rubric: Rubric) -> None:
        """Every score that its ticks add up to follows. A free score stays."""
        row = self.notebook, exercise, json.dumps(rubric.to_json())
        if rubric != self.rubric(exercise):
            self.db.execute("REPLACE INTO workbook_rubrics VALUES (?, ?, ?)", row)
        for _, grade, _, state in self._rows(exercise):
            if state.status == "marked" and state.score is None:
                score = rubric.score(state.ticks)
                self.db.execute("UPDATE grade SET manual_score = ? WHERE id = ?", (score, grade))
                self._set_ticks(exercise, grade, state, score)

    def _set_ticks(self, exercise: str, grade: str, state: State, total: float | None) -> None:
        # Kept as a share of the points, the total still matches a score that has been rescaled.
        share = None if total is None else total / (self.parts[exercise].points or 1)
        row = grade, json.dumps(state.ticks), share
        self.db.execute("REPLACE INTO workbook_ticks VALUES (?, ?, ?)", row)

    def _rows(self, exercise: str, student: str | None = None) -> list[tuple[str, str, str, State]]:
        part, ours = self.parts[exercise], self.has_our_tables
        query = _ROWS.format(
            ticks="ticks.items, ticks.share" if ours else "NULL, NULL",
            join="LEFT JOIN workbook_ticks ticks ON ticks.grade_id = grade.id" if ours else "",
            student="" if student is None else "AND whole.student_id = :student",
        )
        names = {"notebook": self.notebook, "exercise": exercise, "graded": part.graded_cell}
        rows = self.db.execute(query, names | {"student": student})
        return [(*row[:3], _state(part, *row[3:])) for row in rows]


@contextmanager
def reading(course: "GradingFolder", notebook: str) -> Iterator[MarkBook]:
    with closing(sqlite3.connect(course.gradebook_file, isolation_level=None)) as db:
        db.execute("BEGIN")
        yield MarkBook(db, notebook, course.ledger(notebook).parts)


@contextmanager
def writing(course: "GradingFolder", notebook: str) -> Iterator[MarkBook]:
    """All that is done in the block is saved, or none of it."""
    with closing(sqlite3.connect(course.gradebook_file, isolation_level=None)) as db:
        db.execute("BEGIN IMMEDIATE")
        for statement in _TABLES.split(";"):
            db.execute(statement)
        yield MarkBook(db, notebook, course.ledger(notebook).parts)
        db.execute("COMMIT")


def follow_scheme(course: "GradingFolder", notebook: str) -> None:
    """Bring the rubrics into line with the ledger's scheme, and the scores with the rubrics."""
    with writing(course, notebook) as book:
        for part in book.parts.values():
            if part.written:
                ticked = {item for state in book.states(part.id).values() for item in state.ticks}
                criteria = getattr(part, "rubric", ())
                rubric = book.rubric(part.id).following(criteria, part.points, ticked)
                book.set_rubric(part.id, rubric)


def _state(
    part: Part,
    manual: float | None,
    needs_a_look: bool,
    extra: float | None,
    comment: str | None,
    ticks: str | None,
    share: float | None,
) -> State:
    rest = comment or "", extra or 0.0
    if manual is None:
        return State("open" if needs_a_look else "auto", (), None, *rest)
    items = tuple(json.loads(ticks or "[]"))
    if needs_a_look:
        return State("outdated", items, manual, *rest)
    by_rubric = share is not None and abs(manual - share * part.points) < ROUNDING
    return State("marked", items, None if by_rubric else manual, *rest)
