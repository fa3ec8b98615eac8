"""Making a lost gradebook again from the rest of the course folder."""

import csv
import shutil
from contextlib import suppress
from dataclasses import replace

from autograder.store.folder import GradingFolder
from autograder.store.ledger import Ledger, LedgerEntry
from autograder.store.marks import follow_scheme
from autograder.store.nbgrader_gradebook import connect, create_gradebook
from autograder.store.recording import Books
from course_lib.files import replacing


def rebuild_gradebook(course: GradingFolder) -> list[str]:
    """Returns what to tell the TA."""
    rescued = course.folder / "rescued" / str(len(list(course.folder.glob("rescued/*"))) + 1)
    for name in ("scores", "feedback"):
        if (course.folder / name).exists():
            shutil.copytree(course.folder / name, rescued / name)
    with replacing(course.gradebook_file) as unfinished:
        create_gradebook(unfinished)
        with connect(unfinished) as db:
            for notebook in course.notebooks():
                books = Books(course, course.ledger(notebook), db)
                books.recorder.set_parts(books.ledger.all_parts)
                published = _published(course, books.ledger)
                for entry in books.ledger.entries():
                    student = entry.student.id
                    is_stale = _was_marked_since_published(course, notebook, student)
                    books.put(student, entry)
                    _restore_scores(books, entry, {} if is_stale else published.get(student, {}))
    for notebook in course.notebooks():
        follow_scheme(course, notebook)
    return [
        f"{course.gradebook_file.name} was missing, and has been rebuilt with the marks given by "
        f"hand. The scores and feedback pages as they were are in {rescued}."
    ]


def _published(course: GradingFolder, ledger: Ledger) -> dict[str, dict[str, str]]:
    """The last scores file. It also has the marks that were given through nbgrader."""
    path = course.scores_file(ledger.folder.name)
    if ledger.was_cut_short or not path.exists():
        return {}
    with path.open(encoding="utf-8-sig", errors="replace", newline="") as file:
        return {row.get("student", "").removeprefix("'"): row for row in csv.DictReader(file)}


def _was_marked_since_published(course: GradingFolder, notebook: str, student: str) -> bool:
    kept, scores = course.hand_marks(notebook, student).path, course.scores_file(notebook)
    return kept.exists() and scores.exists() and kept.stat().st_mtime > scores.stat().st_mtime


def _restore_scores(books: Books, entry: LedgerEntry, published: dict[str, str]) -> None:
    if entry.grading is None:
        return
    rows = books.rows(entry)
    for name, row in rows.items():
        with suppress(KeyError, TypeError, ValueError):
            score = float(published[name])
            now = row.auto_score if row.manual_score is None else row.manual_score
            if now is None or abs(score - now) > 0.005:
                rows[name] = replace(row, manual_score=score, needs_a_look=False)
    books.save_rows(entry, rows)
