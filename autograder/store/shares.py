"""A share: one file with some students' work, for a TA to mark on another computer.

It is a gradebook of those students, with their part of the grading folder packed inside. It never
holds the course's secret. Marking saves into the file itself, and its history is what is merged.
"""

import io
import secrets
import shutil
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile

from autograder.store.folder import GradingFolder
from autograder.store.history import History, Papers
from autograder.store.marks import MarkBook, reading, writing
from course_lib.errors import WorkbookError
from course_lib.files import replacing

FORMAT = 1
_ONLY_THESE_STUDENTS = """
DELETE FROM submitted_assignment WHERE student_id NOT IN kept
    OR assignment_id NOT IN (SELECT id FROM assignment WHERE name = :notebook);
DELETE FROM student WHERE id NOT IN kept;
DELETE FROM submitted_notebook WHERE assignment_id NOT IN (SELECT id FROM submitted_assignment);
DELETE FROM grade WHERE notebook_id NOT IN (SELECT id FROM submitted_notebook);
DELETE FROM comment WHERE notebook_id NOT IN (SELECT id FROM submitted_notebook);
DELETE FROM workbook_ticks WHERE student NOT IN kept OR notebook != :notebook;
DELETE FROM workbook_changes;
DELETE FROM workbook_conflicts;
DELETE FROM workbook_shares;
CREATE TABLE workbook_share (format INTEGER, id TEXT, notebook TEXT, who TEXT);
CREATE TABLE workbook_files (zip BLOB)
"""


@dataclass(frozen=True)
class Share:
    id: str
    notebook: str
    who: str


def write_share(
    course: GradingFolder, notebook: str, who: str, students: Sequence[str], path: Path
) -> None:
    name = secrets.token_hex(12)
    with writing(course, notebook) as book:
        row = name, notebook, who, len(students)
        book.db.execute("INSERT INTO workbook_shares VALUES (?, ?, ?, ?, NULL)", row)
    with replacing(path) as unfinished, closing(sqlite3.connect(unfinished)) as db:
        with reading(course, notebook) as book:
            book.db.backup(db)
        db.execute("CREATE TEMPORARY TABLE kept (id TEXT)")
        db.executemany("INSERT INTO kept VALUES (?)", zip(students))
        for statement in _ONLY_THESE_STUDENTS.split(";"):
            db.execute(statement, {"notebook": notebook})
        db.execute("INSERT INTO workbook_share VALUES (?, ?, ?, ?)", (FORMAT, name, notebook, who))
        packed = (_pack(course, notebook, [student]) for student in students)
        db.executemany("INSERT INTO workbook_files VALUES (?)", zip(packed))
        db.execute("INSERT INTO workbook_files VALUES (?)", [_pack(course, notebook, [])])
        db.commit()
        db.execute("VACUUM")  # or the other students' rows could still be read from the file


@contextmanager
def open_share(path: Path) -> Iterator[tuple[Share, GradingFolder]]:
    """The share as a grading folder, whose gradebook is the file itself."""
    with TemporaryDirectory(prefix="workbook-share-") as folder:
        with _connected(path) as (share, db):
            for (packed,) in db.execute("SELECT zip FROM workbook_files"):
                ZipFile(io.BytesIO(packed)).extractall(folder)
        course = GradingFolder(folder)
        course.gradebook_file = path.resolve()
        yield share, course


def read_share(course: GradingFolder, path: Path) -> Share:
    """One that was split from this course."""
    with _connected(path) as (share, _):
        pass
    if share.notebook in course.notebooks():
        with reading(course, share.notebook) as book:
            if book.db.execute("SELECT 1 FROM workbook_shares WHERE id = ?", [share.id]).fetchone():
                return share
    raise WorkbookError(
        f"{path} was not split from {course.folder}. Name its course with --course."
    )


def merge_share(course: GradingFolder, path: Path, papers: Papers) -> tuple[int, int]:
    """Counts the marks and items that were taken in, and the conflicts."""
    with _connected(path) as (share, db):
        changes = History(MarkBook(db, share.notebook, []), {}).changes()
    with writing(course, share.notebook) as book:
        now = datetime.now().astimezone().isoformat("T", "seconds")
        book.db.execute("UPDATE workbook_shares SET merged_at = ? WHERE id = ?", (now, share.id))
        counts = History(book, papers).merge(reversed(changes))
    for student in book.touched:
        course.keep_marks(share.notebook, student)
    return counts


def shares_of(book: MarkBook) -> list[tuple[str, int, str | None]]:
    """Whose each is, its number of students, and when it was last merged."""
    query = "SELECT who, students, merged_at FROM workbook_shares WHERE notebook = ?"
    return book.db.execute(query + " ORDER BY rowid", (book.notebook,)).fetchall()


@contextmanager
def _connected(path: Path) -> Iterator[tuple[Share, sqlite3.Connection]]:
    if not path.is_file():
        raise WorkbookError(f"There is no share at {path}. For a course folder, use --course.")
    try:
        with closing(sqlite3.connect(path)) as db:
            found, *fields = db.execute("SELECT * FROM workbook_share").fetchone()
            if found > FORMAT:
                raise WorkbookError(f"{path} is from a later version of the workbook. Upgrade.")
            yield Share(*fields), db
    except (sqlite3.DatabaseError, BadZipFile) as error:
        raise WorkbookError(
            f"{path} is not a whole share from `workbook mark --split`. Have it sent again."
        ) from error


def _pack(course: GradingFolder, notebook: str, students: Sequence[str]) -> bytes:
    """These students' files or, with none, the notebook's own."""
    ledger, packed = course.ledger(notebook), io.BytesIO()
    with TemporaryDirectory() as folder, ZipFile(packed, "w", ZIP_DEFLATED) as archive:
        small = GradingFolder(folder)
        files = [
            (course.marking_file(s, notebook), small.marking_file(s, notebook)) for s in students
        ]
        for entry in filter(None, map(ledger.find, students)):
            small.ledger(notebook).save(entry)
        if not students:
            small.ledger(notebook).set_scheme(ledger.version, ledger.all_parts, ledger.asked)
            files.append((course.master_file(notebook), small.master_file(notebook)))
        for source, copy in files:
            if source.exists():
                copy.parent.mkdir(parents=True)
                shutil.copy(source, copy)
        for path in Path(folder).rglob("*"):
            archive.write(path, path.relative_to(folder))
    return packed.getvalue()
