"""The course folder: the record, the files that it names, and the views that are made from it."""

import json
import shlex
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from autograder.lms.lateness import SeenTable
from autograder.store.facts import Scheme
from autograder.store.notebook_record import NotebookRecord
from autograder.store.record import Record
from course_lib.errors import WorkbookError
from course_lib.files import digest, replacing, unfinished_name, write_atomic

FORMAT = 3
SETTINGS = "workbook-course.json"
SECONDS_TO_WAIT = 15  # for a brief use of the files, such as `mark` saving the scores
_FILES_LOCK, _MARKS_LOCK = ".files.lock", ".marks.lock"
_FIRST_FILES = {_FILES_LOCK, _MARKS_LOCK, unfinished_name(Path(SETTINGS)).name, ".DS_Store"}
_RECORD = ("record.db", "record.db-journal")


class CourseFolder:
    def __init__(self, folder: Path | str = "course") -> None:
        self.folder = Path(folder)
        self.gradebook_file, self.backup = self.folder / "gradebook.db", self.folder / "backup"
        self.deals = self.folder / "deals"  # copies, so that the folder can be regraded anywhere
        kept, self._spare_tables = self.folder / "kept", self.backup / "kept"
        self.record = Record(self.folder / "record.db", kept, self.backup / "record.db")

    @property
    def exists(self) -> bool:
        return (self.folder / SETTINGS).is_file()

    @property
    def secret(self) -> str:
        return self._settings()["secret"]

    @property
    def option(self) -> str:
        """What a command needs in order to find this folder."""
        return "" if self.folder == Path("course") else f" --course {shlex.quote(str(self.folder))}"

    def notebooks(self) -> list[str]:
        return sorted({fact.notebook for fact in self.record.of_kind(Scheme)})

    def record_of(self, notebook: str) -> NotebookRecord:
        return NotebookRecord(self.record, notebook)

    def roster(self, notebook: str) -> Path | None:
        """The last roster given for this notebook, or else for the course."""
        last = {fact.notebook: fact for fact in self.record.of_kind(SeenTable)}
        fact = last.get(notebook) or last.get("")
        return self.record.body(fact).path if fact else None

    def keep(self, name: str, content: bytes) -> Path:
        """Store a file for a fact to name. It gets a name like `name`, made from its content."""
        path = self.record.kept / f"{Path(name).stem}-{digest(content)}{Path(name).suffix.lower()}"
        write_atomic(path, content)
        return path

    def keep_table(self, name: str, content: bytes) -> Path:
        """Keep a roster or another table. No run could make it again, so it is backed up."""
        path = self.keep(name, content)
        write_atomic(self._spare_tables / path.name, content)
        return path

    def scores_file(self, notebook: str) -> Path:
        return self.folder / "scores" / f"{notebook}.csv"

    def master_file(self, notebook: str) -> Path:
        return self.folder / "source" / notebook / f"{notebook}.ipynb"

    def original_file(self, student: str, notebook: str, original: str) -> Path:
        return self.folder / "submitted" / student / notebook / original

    def marking_file(self, student: str, notebook: str) -> Path:
        return self.folder / "autograded" / student / notebook / f"{notebook}.ipynb"

    def feedback_file(self, student: str, notebook: str) -> Path:
        return self.folder / "feedback" / student / notebook / f"{notebook}.html"

    @property
    def format(self) -> int:
        return self._settings()["format"]

    def require_course(self) -> None:
        if not self.exists:
            raise WorkbookError(
                f"There is no course in {self.folder}. Run `workbook grade` first, or name the "
                "course's folder with --course."
            )

    def mend(self) -> None:
        """Make the record and its backup whole."""
        if {path.name for path in self.folder.iterdir()} <= {*_FIRST_FILES, SETTINGS, *_RECORD}:
            self.record.create()  # nothing has been graded yet
        self.record.is_made = True
        self.record.mend()
        for spare in self._spare_tables.glob("[!.]*"):
            if not (table := self.record.kept / spare.name).exists():
                write_atomic(table, spare.read_bytes())
        if not (self.backup / SETTINGS).exists():
            self.write_settings(self.secret, self.backup)

    def require_room(self) -> None:
        """For a folder that holds no course."""
        if (self.backup / SETTINGS).exists():
            raise WorkbookError(f"{self.folder / SETTINGS} is missing. Copy it from {self.backup}.")
        if self.folder.exists() and (
            not self.folder.is_dir() or {path.name for path in self.folder.iterdir()} - _FIRST_FILES
        ):
            raise WorkbookError(
                f"{self.folder} holds other files and is not a course that `workbook grade` made. "
                "Name a new or empty folder with --course."
            )
        self.record.is_made = False

    def write_settings(self, secret: str, folder: Path) -> None:
        with replacing(folder / SETTINGS) as unfinished:
            unfinished.touch(0o600)
            unfinished.write_text(json.dumps({"format": FORMAT, "secret": secret}), "utf-8")

    @contextmanager
    def using_files(self, seconds: float = SECONDS_TO_WAIT) -> Iterator[None]:
        with self._locked(_FILES_LOCK, seconds, "Another `workbook` command is"):
            yield

    @contextmanager
    def changing_marks(self) -> Iterator[None]:
        """For `grade` and `mark`, so that no TA reads an answer that is being replaced."""
        with self._locked(_MARKS_LOCK, 0, "`workbook grade` or `workbook mark` is already"):
            yield

    @contextmanager
    def _locked(self, name: str, seconds: float, who: str) -> Iterator[None]:
        from filelock import FileLock, Timeout  # it imports asyncio

        with ExitStack() as stack:
            try:
                stack.enter_context(FileLock(self.folder / name, timeout=seconds))
            except Timeout:
                message = f"{who} running on {self.folder}. Let it end or stop it, then try again."
                raise WorkbookError(message) from None
            yield

    def _settings(self) -> dict[str, Any]:
        path = self.folder / SETTINGS
        try:
            settings = json.loads(path.read_bytes())
            found, _ = settings["format"], settings["secret"]
        except (ValueError, KeyError, TypeError) as error:
            raise WorkbookError(f"{path} is damaged. Copy it from {self.backup}.") from error
        if found not in range(1, FORMAT + 1):
            raise WorkbookError(
                f"{self.folder} has format {found}, but this version of the workbook reads formats "
                f"up to {FORMAT}. Use the version that made it."
            )
        return settings
