"""Making a student's notebook whole and current, with their work kept."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from itertools import count
from pathlib import Path

import nbformat
from nbformat import NotebookNode

from course_lib.errors import WorkbookError
from course_lib.files import write_atomic
from course_lib.notebook.cells import grade_id, is_answer, is_question
from course_lib.notebook.reading import Unreadable, read_notebook
from course_lib.notebook.recognition import recognize
from course_lib.notebook.repair import rebuild

BACKUPS = "backups"


@dataclass(frozen=True)
class Restored:
    notes: list[str]
    backup: Path | None  # None if nothing had to change


def restore(path: Path, student_copies: Mapping[str, NotebookNode]) -> Restored:
    """Rebuild the notebook at `path` on today's student copy. The old file is kept whole."""
    content = path.read_bytes()
    try:
        theirs = read_notebook(content)
    except Unreadable as error:
        checkpoint = path.parent / ".ipynb_checkpoints" / f"{path.stem}-checkpoint.ipynb"
        advice = f" JupyterLab kept an earlier save: {checkpoint}" if checkpoint.is_file() else ""
        raise WorkbookError(f"{path} was left as it is. {error}{advice}") from error
    name = recognize(theirs, student_copies) or path.stem
    if name not in student_copies:
        raise WorkbookError(f"{path} is not one of the course's notebooks.")
    rebuilt = rebuild(theirs, student_copies[name], current=True)
    if _inputs(rebuilt.notebook) == _inputs(theirs):
        return Restored([], None)
    had = {cell.source for cell in theirs.cells}
    lesson = [c for c in student_copies[name].cells if not is_answer(c) and not is_question(c)]
    fresh = sum(cell.source not in had for cell in lesson)
    notes = [f"Lesson cells put back or brought up to date: {fresh}."] if fresh else []
    backup = _backup_name(path)
    write_atomic(backup, content)
    write_atomic(path.resolve(), nbformat.writes(rebuilt.notebook) + "\n")
    return Restored(
        notes + [note for note in rebuilt.notes if not note.startswith("Deleted")], backup
    )


def _inputs(notebook: NotebookNode) -> list[tuple[str, str, object]]:
    return [(cell.cell_type, cell.source, grade_id(cell)) for cell in notebook.cells]


def _backup_name(path: Path) -> Path:
    stem = f"{path.stem} {datetime.now():%Y-%m-%d %H.%M}"
    names = (f"{stem}{f' ({number})' if number > 1 else ''}.ipynb" for number in count(1))
    return next(p for name in names if not (p := path.parent / BACKUPS / name).exists())
