"""A share: some students' facts in a record of their own, for a TA to mark on another computer.

The files that those facts name are packed inside it. It never holds the course's secret. Marking
adds facts to the file itself, and merging takes their union with the course's.
"""

import io
import secrets
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile

from autograder.coursework import Result
from autograder.store.facts import HAND_KINDS, ClassList, Scheme, ShareDealt, ShareMerged
from autograder.store.folder import CourseFolder
from autograder.store.notebook_record import CLASS, NotebookRecord
from autograder.store.record import Change, Damaged, Record, connected
from course_lib.errors import WorkbookError
from course_lib.files import replacing

FORMAT = 3  # as the course folder's. The shares of release 2.0.0 say 1
_TABLES = """
CREATE TABLE workbook_share (format INTEGER, id TEXT, notebook TEXT, who TEXT);
CREATE TABLE workbook_files (zip BLOB);
"""


@dataclass(frozen=True)
class Share:
    id: str
    notebook: str
    who: str


def write_share(record: NotebookRecord, who: str, results: Sequence[Result], path: Path) -> None:
    dealt = ShareDealt(secrets.token_hex(12), who, [result.student.id for result in results])
    change, files = Change(who), [record.master]
    with replacing(path) as unfinished:
        inside = Record(unfinished, record.source.kept)
        inside.create()
        names = {result.student.id: result.student.name for result in results}
        bodies: list[tuple[str, object]] = [(CLASS, ClassList(names=names))]
        # Earlier schemes have the items that were dropped. The one in force comes last.
        schemes = [*reversed([*record.ever(Scheme)]), record.last(Scheme)]
        bodies += ((CLASS, scheme) for scheme in schemes)
        for result in results:
            student, attempts = result.student.id, record.attempts(result.student.id)
            assert attempts and (grading := record.grading(result))
            counting = next(one for one in attempts.candidates if one.id == result.attempt)
            before = attempts.originals_before(counting.original)
            bodies += ((student, one) for one in attempts.received if one.original in before)
            bodies += [(student, replace(counting, insisted=True)), (student, grading)]
            files.append(grading.copy)
        inside.add(change, record.name, bodies)
        own = (fact for name in (CLASS, *dealt.students) for fact in record.facts[name])
        inside.take(sorted(fact for fact in own if fact.kind in HAND_KINDS))
        with connected(unfinished) as db:
            db.executescript(_TABLES)
            about = FORMAT, dealt.id, record.name, who
            db.execute("INSERT INTO workbook_share VALUES (?, ?, ?, ?)", about)
            pack(db, filter(Path.exists, files))
        record.add(change, [(CLASS, dealt)])


@contextmanager
def open_share(path: Path) -> Iterator[tuple[Share, CourseFolder]]:
    """The share as a course folder, whose record is the file itself."""
    if not path.is_file():
        raise WorkbookError(f"There is no share at {path}. For a course folder, use --course.")
    with TemporaryDirectory(prefix="workbook-share-") as folder:
        course = CourseFolder(folder)
        course.record = Record(path.resolve(), course.record.kept)
        try:
            with connected(path) as db:
                found, *fields = db.execute("SELECT * FROM workbook_share").fetchone()
                if found > FORMAT:
                    raise WorkbookError(f"{path} is from a later version of the workbook. Upgrade.")
                unpack(db, course.folder)
            for fact in course.record.read("body != ''"):
                course.record.body(fact)
        except (Damaged, BadZipFile) as error:
            raise WorkbookError(
                f"{path} is not a whole share from `workbook mark --split`. Have it sent again."
            ) from error
        yield Share(*fields), course


def merge_share(record: NotebookRecord, share: Share, source: Record, who: str) -> int:
    """Returns the number of changes that were new."""
    facts = [f for f in source.read() if f.kind in HAND_KINDS and f.change not in record.changes]
    record.source.take(facts)
    record.add(Change(who), [(CLASS, ShareMerged(share.id))])
    return len({fact.change for fact in facts})


def shares_of(record: NotebookRecord) -> list[tuple[ShareDealt, str | None]]:
    """Each, with the time at which it was last merged."""
    merged = {record.source.body(fact).id: fact.at for fact in record.of_kind(ShareMerged)}
    return [(share, merged.get(share.id)) for share in record.every(ShareDealt)]


def unpack(db: sqlite3.Connection, folder: Path) -> None:
    for (packed,) in db.execute("SELECT zip FROM workbook_files"):
        ZipFile(io.BytesIO(packed)).extractall(folder)


def pack(db: sqlite3.Connection, kept: Iterable[Path]) -> None:
    db.executemany("INSERT INTO workbook_files VALUES (?)", zip(map(_zipped, kept)))


def _zipped(file: Path) -> bytes:
    packed = io.BytesIO()
    with ZipFile(packed, "w", ZIP_DEFLATED) as archive:
        archive.writestr(f"{file.parent.name}/{file.name}", file.read_bytes())
    return packed.getvalue()
