"""`workbook undo`: the ledger as it was before the last `grade`, with every mark given by hand."""

import shutil
from dataclasses import dataclass
from pathlib import Path

from autograder.store.folder import GradingFolder
from autograder.store.journal import UNDOING, Step
from autograder.store.ledger import read_entry
from autograder.store.marks import follow_scheme
from autograder.store.nbgrader_gradebook import connect
from autograder.store.recording import Books
from autograder.values import Result
from autograder.workflows.opening import publish_notebooks
from course_lib.errors import WorkbookError
from course_lib.files import write_atomic


@dataclass(frozen=True)
class Undone:
    download: str
    before: dict[str, list[Result]]  # by notebook
    after: dict[str, list[Result]]


def undo(folder: Path) -> Undone:
    course = GradingFolder(folder)
    course.require_course(to_undo=True)
    with course.changing_marks(), course.using_files():
        if not (steps := course.journal.steps()):
            raise WorkbookError(f"There is no `workbook grade` to take back in {folder}.")
        step, download = steps[-1], steps[-1].download
        names = sorted({path.parts[1] for path, _ in step.files() if path.parts[0] == "ledger"})
        before = {name: course.results(name) for name in names}
        step.set_state(UNDOING)
        _restore(course, step)
        for name in names:
            _tidy(course, name)
        publish_notebooks(course, course.notebooks())
        step.discard()
        return Undone(download, before, {name: course.results(name) for name in names})


def _restore(course: GradingFolder, step: Step) -> None:
    """Each part can be done twice, so an undo that was killed is finished by the next."""
    with connect(course.gradebook_file) as db:
        for path, earlier in step.files():
            match path.parts:
                case ("ledger", notebook, "students", _):
                    books = Books(course, course.ledger(notebook), db)
                    books.put(path.stem, read_entry(earlier) if earlier else None)
                case _ if earlier:
                    write_atomic(course.folder / path, earlier.read_bytes())
                case _:
                    (course.folder / path).unlink(missing_ok=True)


def _tidy(course: GradingFolder, notebook: str) -> None:
    ledger = course.ledger(notebook)
    ledger.forget_scores()
    present = {entry.student.id for entry in ledger.entries() if entry.hand_in}
    for page in course.folder.glob(f"feedback/*/{notebook}"):
        if page.parent.name not in present:
            shutil.rmtree(page)
    if notebook not in course.notebooks():
        course.scores_file(notebook).unlink(missing_ok=True)
        return
    with connect(course.gradebook_file) as db:
        Books(course, ledger, db).recorder.set_parts(ledger.all_parts)
    follow_scheme(course, notebook)
