"""Changing a student's grading in the ledger and the gradebook together."""

import sqlite3
from dataclasses import replace

from autograder.store.folder import GradingFolder
from autograder.store.ledger import Grading, Ledger, LedgerEntry
from autograder.store.nbgrader_gradebook import Recorded, Recorder, read_marks
from autograder.values import Part


class Books:
    """One notebook's ledger and gradebook. A run killed at any step loses no mark given by hand."""

    def __init__(self, course: GradingFolder, ledger: Ledger, db: sqlite3.Connection) -> None:
        self.course, self.ledger, self.name = course, ledger, ledger.folder.name
        self.recorder = Recorder(db, self.name)

    def put(self, student: str, entry: LedgerEntry | None) -> None:
        """Make `entry` the student's, with the marks that a TA gave to its answers."""
        current = self.ledger.find(student)
        old, new = (one.grading if one else None for one in (current, entry))
        hand_marks = self.course.hand_marks(self.name, student)
        if current and old:
            hand_marks.keep(old, self.rows(current))
        hand_marks.leave(old, new)
        if entry and new:
            rows, new = hand_marks.rows_for(new, old)
            gone = [part for part in _parts(old) if part.id not in rows]
            self.recorder.save(entry.named_student, rows, _parts(new), gone)
            hand_marks.arrive(new)
        else:
            self.recorder.remove(student)
        # The ledger is written last, so until then the student is still due.
        if entry:
            self.ledger.save(replace(entry, grading=new))
        else:
            self.ledger.remove(student)

    def rows(self, entry: LedgerEntry) -> dict[str, Recorded]:
        student, parts = entry.student.id, _parts(entry.grading)
        return read_marks(self.recorder.db, self.name, parts, student).get(student, {})

    def save_rows(self, entry: LedgerEntry, rows: dict[str, Recorded]) -> None:
        self.recorder.save(entry.named_student, rows, _parts(entry.grading), [])


def _parts(grading: Grading | None) -> list[Part]:
    return [Part(m.exercise, "", m.points, m.written) for m in grading.marks] if grading else []
