"""The course folder: an nbgrader course, plus a secret, a ledger, scores and locks."""

import json
import secrets
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from autograder.store.ledger import Ledger
from autograder.store.nbgrader_gradebook import Recorded, open_gradebook, read_marks
from autograder.store.standing import result_of
from autograder.values import Result
from course_lib.errors import WorkbookError
from course_lib.files import unfinished_name, write_atomic

FORMAT = 1
SETTINGS = "workbook-course.json"
SECONDS_TO_WAIT = 15  # for a brief use of the files, such as `mark` saving the scores
_FILES_LOCK, _MARKS_LOCK = ".files.lock", ".marks.lock"
_NOT_CONTENT = {_FILES_LOCK, _MARKS_LOCK, unfinished_name(Path(SETTINGS)).name, ".DS_Store"}


class GradingFolder:
    def __init__(self, folder: Path | str = "course") -> None:
        self.folder = Path(folder)
        self.gradebook_file = self.folder / "gradebook.db"

    @property
    def exists(self) -> bool:
        return (self.folder / SETTINGS).is_file()

    @property
    def secret(self) -> str:
        return self._settings()["secret"]

    def roster(self, notebook: str) -> Path | None:
        """A copy of the notebook's own worksheet, or else of the last roster given to `grade`."""
        folders = (self.ledger(notebook).folder, self.folder)
        return next((file for folder in folders for file in folder.glob("roster.*")), None)

    def keep_roster(self, roster: Path, notebook: str, *, is_worksheet: bool) -> None:
        """Moodle's worksheet holds for one assignment. Any other roster serves them all."""
        own, content = self.ledger(notebook).folder, roster.read_bytes()
        folder = own if is_worksheet else self.folder
        copy = folder / f"roster{roster.suffix.lower() or '.csv'}"
        write_atomic(copy, content)
        for earlier in {*folder.glob("roster.*"), *own.glob("roster.*")} - {copy}:
            earlier.unlink()

    def notebooks(self) -> list[str]:
        return sorted(path.parent.name for path in self.folder.glob("ledger/*/scheme.json"))

    def ledger(self, notebook: str) -> Ledger:
        return Ledger(self.folder / "ledger" / notebook)

    def recorded(self, notebook: str) -> dict[str, dict[str, Recorded]]:
        with open_gradebook(self.gradebook_file) as book:
            return read_marks(book, notebook, self.ledger(notebook).parts)

    def results(self, notebook: str) -> list[Result]:
        """Every student's standing now, with the marks and comments given in the formgrader."""
        ledger, recorded = self.ledger(notebook), self.recorded(notebook)
        return [result_of(ledger, e, recorded.get(e.student.id, {})) for e in ledger.entries()]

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

    def require_course(self) -> None:
        if not self.exists:
            raise WorkbookError(
                f"There is no course in {self.folder}. Run `workbook grade` first, or name the "
                "course's folder with --course."
            )
        self._settings()

    def require_course_or_room(self) -> None:
        if self.exists:
            self._settings()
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
        with ExitStack() as stack:
            try:
                stack.enter_context(FileLock(self.folder / name, timeout=seconds))
            except Timeout:
                message = f"{who} running on {self.folder}. Let it end or stop it, then try again."
                raise WorkbookError(message) from None
            yield

    def _settings(self) -> dict[str, str]:
        path = self.folder / SETTINGS
        try:
            settings = json.loads(path.read_bytes())
            found, _ = settings["format"], settings["secret"]
        except (ValueError, KeyError, TypeError) as error:
            raise WorkbookError(f"{path} is damaged. Restore it from a backup.") from error
        if found != FORMAT:
            raise WorkbookError(
                f"{self.folder} has format {found}, but this version of the workbook reads format "
                f"{FORMAT}. Use the version that made it."
            )
        return settings


@contextmanager
def course_for_grading(folder: Path | str) -> Iterator[GradingFolder]:
    """A course under both of its locks, made if there is none."""
    course = GradingFolder(folder)
    course.require_course_or_room()
    course.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    with course.changing_marks(), course.using_files():
        if not course.exists:
            settings = {"format": FORMAT, "secret": secrets.token_hex(32)}
            write_atomic(course.folder / SETTINGS, json.dumps(settings))
            (course.folder / SETTINGS).chmod(0o600)
        if not (config := course.folder / "nbgrader_config.py").exists():
            write_atomic(config, Path(__file__).with_name(config.name).read_bytes())
        yield course
