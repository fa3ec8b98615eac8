"""The record: one SQLite table of facts, to which rows are only ever added, and its backup."""

import errno
import json
import logging
import secrets
import sqlite3
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from autograder.store.facts import KINDS
from course_lib.checks.records import as_json, from_json
from course_lib.errors import WorkbookError

_TABLE = """
CREATE TABLE IF NOT EXISTS facts (
    number INTEGER PRIMARY KEY, id TEXT UNIQUE, change TEXT, who TEXT, at TEXT, note TEXT,
    notebook TEXT, student TEXT, kind TEXT, retracts TEXT, body TEXT);
CREATE INDEX IF NOT EXISTS facts_by_notebook ON facts (notebook);
CREATE INDEX IF NOT EXISTS facts_by_kind ON facts (kind);
CREATE INDEX IF NOT EXISTS facts_by_change ON facts (change);
"""
_INSERT = "INSERT OR IGNORE INTO facts VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)"
_COPY = """
INSERT INTO main.facts SELECT * FROM other.facts
WHERE number > (SELECT coalesce(max(number), 0) FROM main.facts)
"""
# SQLite does not check text, and counts its length only up to a zero byte.
_ZEROED = "SELECT 1 FROM facts WHERE length(body) != length(CAST(body AS BLOB))"
_TYPES = {name: kind for kind, name in KINDS.items()}
_log = logging.getLogger(__name__)
T = TypeVar("T")


class Damaged(WorkbookError):
    """A file is not the database that it should be."""

    def __init__(self, path: Path, message: str) -> None:
        super().__init__(f"{path} {message}")
        self.path = path


@dataclass(frozen=True)
class Change:
    """What one person did in one step. Its facts are undone and merged together."""

    who: str
    id: str = field(default_factory=lambda: secrets.token_hex(12))
    note: str = ""
    at: str = field(default_factory=lambda: datetime.now().astimezone().isoformat("T", "seconds"))


class Fact(NamedTuple):
    number: int  # its place in this file
    id: str  # the same in every file
    change: str
    who: str
    at: str
    note: str
    notebook: str  # empty if it holds for the whole course
    student: str  # empty if it holds for the whole class
    kind: str
    retracts: str  # the id of a fact of the same kind. A retraction has no body
    body: str


def in_force(facts: Sequence[Fact]) -> list[Fact]:
    """Those that are not retracted, oldest first. A retraction can itself be retracted."""
    retracted, kept = set(), []
    for fact in reversed(facts):
        if fact.id not in retracted:
            retracted.add(fact.retracts)
            kept.append(fact)
    return kept[::-1]


def encode(body: Any) -> str:
    return json.dumps(as_json(body))


@contextmanager
def connected(path: Path) -> Iterator[sqlite3.Connection]:
    """A connection whose work is saved whole when the block ends, or not at all."""
    try:
        with closing(sqlite3.connect(path, timeout=30)) as db, db:
            yield db
    except sqlite3.DatabaseError as error:
        name = getattr(error, "sqlite_errorname", "")
        if name == "SQLITE_FULL":
            raise OSError(errno.ENOSPC, str(error)) from error
        if name.startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB", "SQLITE_ERROR")):
            raise Damaged(path, f"is damaged: {error}.") from error
        raise WorkbookError(f"{path} cannot be used: {error}.") from error


def set_aside(path: Path) -> None:
    """Rename a damaged database, so that nothing in it is lost for good."""
    for file in path.parent.glob(f"{path.name}*"):  # with its journal
        file.rename(file.with_name(f"damaged-{datetime.now():%Y%m%d-%H%M%S}-{file.name}"))


class Record:
    def __init__(self, path: Path, kept: Path, backup: Path | None = None) -> None:
        self.path, self.kept, self.backup = path, kept, backup
        self.is_made = True  # one that is not reads as empty, and makes no file

    def create(self) -> None:
        with connected(self.path) as db:
            db.executescript(f"BEGIN; {_TABLE}")

    def read(self, where: str = "1", *values: Any) -> list[Fact]:
        """The facts that meet an SQL condition, oldest first, whether in force or not."""
        query = f"SELECT * FROM facts WHERE {where} ORDER BY number"
        if not self.is_made:
            return []
        return self._use(lambda db: [*map(Fact._make, db.execute(query, values))])

    @property
    def size(self) -> int:
        return self._use(_count)

    def of_kind(self, kind: type) -> list[Fact]:
        """Those in force, of every notebook."""
        return [fact for fact in in_force(self.read("kind = ?", KINDS[kind])) if fact.body]

    def body(self, fact: Fact) -> Any:
        try:
            return from_json(_TYPES[fact.kind], json.loads(fact.body), self.kept)
        except (ValueError, TypeError) as error:
            if self.backup:
                self.mend(thoroughly=True)
                if (restored := self.read("id = ?", fact.id)) != [fact]:
                    return self.body(*restored)
            advice = " Move it away, and it is restored from its backup." * bool(self.backup)
            raise Damaged(self.path, f"is damaged at fact {fact.number}.{advice}") from error

    def add(self, change: Change, notebook: str, bodies: Iterable[tuple[str, Any]]) -> None:
        """Record each body as a fact about the student beside it."""
        self._add(change, [(notebook, s, KINDS[type(one)], "", encode(one)) for s, one in bodies])

    def retract(self, change: Change, facts: Iterable[Fact]) -> None:
        self._add(change, [(f.notebook, f.student, f.kind, f.id, "") for f in facts])

    def take(self, facts: Sequence[Fact]) -> None:
        """Add facts from another record. Those that this one has are passed over."""
        self._write(lambda db: db.executemany(_INSERT, [fact[1:] for fact in facts]))

    def mend(self, *, thoroughly: bool = False) -> None:
        """Make the record and its backup whole from each other. `thoroughly` reads all of both."""
        assert self.backup
        sizes = {file: _size(file, thoroughly) for file in (self.path, self.backup)}
        if set(sizes.values()) == {None}:
            raise WorkbookError(
                f"{self.path} and {self.backup} are both missing or damaged, so nothing was "
                "changed. Restore one of them from a backup of your own."
            )
        behind, ahead = sorted(sizes, key=lambda file: (sizes[file] is not None, sizes[file]))
        if sizes[behind] is None:
            behind.parent.mkdir(exist_ok=True)
            set_aside(behind)
            Record(behind, self.kept).create()
        if sizes[behind] != sizes[ahead]:
            _copy(ahead, behind, wait=True)
            if behind == self.path:
                _log.warning("%s was lost or damaged, and is restored from %s.", behind, ahead)

    def _add(self, change: Change, rows: list[tuple[str, str, str, str, str]]) -> None:
        def insert(db: sqlite3.Connection) -> None:
            [start] = db.execute(
                "SELECT count(*) FROM facts WHERE change = ?", [change.id]
            ).fetchone()
            made, numbered = (change.id, change.who, change.at, change.note), enumerate(rows, start)
            db.executemany(_INSERT, [(f"{change.id}/{n}", *made, *row) for n, row in numbered])

        self._write(insert)

    def _write(self, work: Callable[[sqlite3.Connection], object]) -> None:
        self._use(work)
        if self.backup:
            try:
                _copy(self.path, self.backup, wait=False)
            except Damaged:
                self.mend(thoroughly=True)

    def _use(self, work: Callable[[sqlite3.Connection], T]) -> T:
        try:
            with connected(self.path) as db:
                return work(db)
        except Damaged:
            if not self.backup:
                raise
        self.mend(thoroughly=True)
        with connected(self.path) as db:
            return work(db)


def _count(db: sqlite3.Connection) -> int:
    return db.execute("SELECT max(number) FROM facts").fetchone()[0] or 0


def _size(path: Path, thoroughly: bool) -> int | None:
    """The number of facts. None if the file is missing or damaged."""
    if not path.exists():
        return None
    try:
        with connected(path) as db:
            if thoroughly and (
                db.execute("PRAGMA integrity_check").fetchone() != ("ok",)
                or db.execute(_ZEROED).fetchone()
            ):
                return None
            return _count(db)
    except Damaged:
        return None


def _copy(source: Path, target: Path, *, wait: bool) -> None:
    """Add to `target` the facts that `source` has beyond it, and `wait` for the disk or not."""
    if not target.exists():
        raise Damaged(target, "is missing.")
    with connected(target) as db:
        if not wait:  # safe against a kill. After a power cut, the record itself is whole
            db.execute("PRAGMA synchronous = OFF")
        db.execute("ATTACH ? AS other", [str(source)])
        db.execute(_COPY)
