"""The course folder: an nbgrader course, plus a secret, a ledger, scores and locks."""

import json
import secrets
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from autograder.store.hand_marks import HandMarks
from autograder.store.history import History
from autograder.store.journal import UNDOING, Journal
from autograder.store.ledger import Ledger
from autograder.store.marks import reading
from autograder.store.nbgrader_gradebook import Recorded, connect, create_gradebook, read_marks
from autograder.store.standing import result_of
from autograder.values import Result
from course_lib.errors import WorkbookError
from course_lib.files import replacing, unfinished_name, write_atomic

FORMAT = 2  # a folder of format 1 lacks only files and fields that have defaults
SETTINGS = "workbook-course.json"
SECONDS_TO_WAIT = 15  # for a brief use of the files, such as `mark` saving the scores
_FILES_LOCK, _MARKS_LOCK = ".files.lock", ".marks.lock"
_NOT_CONTENT = {_FILES_LOCK, _MARKS_LOCK, unfinished_name(Path(SETTINGS)).name, ".DS_Store"}


class GradingFolder:
    def __init__(self, folder: Path | str = "course") -> None:
        self.folder = Path(folder)
        self.gradebook_file = self.folder / "gradebook.db"
        self.journal = Journal(self.folder)

    @property
    def exists(self) -> bool:
        return (self.folder / SETTINGS).is_file()

    @property
    def secret(self) -> str:
        return self._settings()["secret"]

    def roster(self, notebook: str) -> Path | None:
        """A copy of the last roster given for this notebook, or else for any other."""
        folders = (self.folder / "ledger" / notebook, self.folder)
        return next((file for folder in folders for file in folder.glob("roster.*")), None)

    def keep_roster(self, roster: Path, notebook: str, *, is_worksheet: bool) -> None:
        """Moodle's worksheet holds for one assignment. Any other roster serves later ones too."""
        own, content = self.folder / "ledger" / notebook, roster.read_bytes()
        for folder in [own] if is_worksheet else [own, self.folder]:
            copy = folder / f"roster{roster.suffix.lower() or '.csv'}"
            self.journal.write(copy, content)
            for earlier in set(folder.glob("roster.*")) - {copy}:
                self.journal.remove(earlier)

    def notebooks(self) -> list[str]:
        return sorted(path.parent.name for path in self.folder.glob("ledger/*/scheme.json"))

    def ledger(self, notebook: str) -> Ledger:
        return Ledger(self.folder / "ledger" / notebook, self.journal)

    def recorded(self, notebook: str, student: str | None = None) -> dict[str, dict[str, Recorded]]:
        with connect(self.gradebook_file) as db:
            return read_marks(db, notebook, self.ledger(notebook).all_parts, student)

    def results(self, notebook: str) -> list[Result]:
        """Every student's standing now, with the marks and comments given by hand."""
        ledger, recorded = self.ledger(notebook), self.recorded(notebook)
        results = [result_of(ledger, e, recorded.get(e.student.id, {})) for e in ledger.entries()]
        return self._with_disputes(notebook, results)

    def result(self, notebook: str, student: str) -> Result:
        ledger = self.ledger(notebook)
        if (entry := ledger.find(student)) is None:
            raise WorkbookError(f"{notebook} has no student {student!r}.")
        result = result_of(ledger, entry, self.recorded(notebook, student).get(student, {}))
        return self._with_disputes(notebook, [result])[0]

    def _with_disputes(self, notebook: str, results: list[Result]) -> list[Result]:
        """A mark on which two TAs disagree awaits review, and so is not exported."""
        with reading(self, notebook) as book:
            disputed = History(book, {}).disputed()

        def held_back(result: Result) -> Result:
            marks = (
                replace(mark, review=True)
                if (result.student.id, mark.exercise) in disputed
                else mark
                for mark in result.marks
            )
            return replace(result, marks=tuple(marks))

        return [*map(held_back, results)] if disputed else results

    def hand_marks(self, notebook: str, student: str) -> HandMarks:
        return HandMarks(self.folder / "marks" / notebook / f"{student}.json")

    def keep_marks(self, notebook: str, student: str) -> None:
        """Copy the student's marks by hand out of the gradebook, so that its loss costs none."""
        entry = self.ledger(notebook).find(student)
        if entry and entry.grading:
            hand_marks = self.hand_marks(notebook, student)
            hand_marks.keep(entry.grading, self.recorded(notebook, student).get(student, {}))
            hand_marks.save()

    def migrate(self) -> None:
        """Bring the folder to today's format. Only a command that changes marks does this."""
        settings = self._settings()
        if settings["format"] == FORMAT:
            return
        for notebook in self.notebooks():
            for entry in self.ledger(notebook).entries():
                self.keep_marks(notebook, entry.student.id)
            if roster := self.roster(notebook):  # a later roster is no longer this notebook's
                write_atomic(self.ledger(notebook).folder / roster.name, roster.read_bytes())
        self.write_settings(settings["secret"])

    def write_settings(self, secret: str) -> None:
        with replacing(self.folder / SETTINGS) as unfinished:
            unfinished.touch(0o600)
            unfinished.write_text(json.dumps({"format": FORMAT, "secret": secret}), "utf-8")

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

    def require_course(self, *, to_undo: bool = False) -> None:
        if not self.exists:
            raise WorkbookError(
                f"There is no course in {self.folder}. Run `workbook grade` first, or name the "
                "course's folder with --course."
            )
        self._settings()
        if not to_undo and any(step.state == UNDOING for step in self.journal.steps()[-1:]):
            raise WorkbookError(f"An undo did not finish in {self.folder}. Run it again.")

    def require_course_or_room(self) -> None:
        if self.exists:
            self.require_course()
        elif self.folder.exists() and (
            not self.folder.is_dir() or {path.name for path in self.folder.iterdir()} - _NOT_CONTENT
        ):
            raise WorkbookError(
                f"{self.folder} holds other files and is not a course that `workbook grade` made. "
                "Name a new or empty folder with --course."
            )

    @contextmanager
    def using_files(self, seconds: float = SECONDS_TO_WAIT) -> Iterator[None]:
        with self._locked(_FILES_LOCK, seconds, "Another `workbook` command is"):
            yield

    @contextmanager
    def changing_marks(self) -> Iterator[None]:
        """For `grade` and `mark`. Together, a mark could land on work that was just replaced."""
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
            raise WorkbookError(f"{path} is damaged. Restore it from a backup.") from error
        if found not in (1, FORMAT):
            raise WorkbookError(
                f"{self.folder} has format {found}, but this version of the workbook reads formats "
                f"up to {FORMAT}. Use the version that made it."
            )
        return settings


@contextmanager
def course_for_grading(course: GradingFolder) -> Iterator[GradingFolder]:
    """The course under both of its locks, made if there is none."""
    course.require_course_or_room()
    course.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    with course.changing_marks(), course.using_files():
        if not course.exists:
            course.write_settings(secrets.token_hex(32))
        if not (course.notebooks() or course.gradebook_file.exists()):
            create_gradebook(course.gradebook_file)
        if not (config := course.folder / "nbgrader_config.py").exists():
            write_atomic(config, Path(__file__).with_name(config.name).read_bytes())
        yield course
