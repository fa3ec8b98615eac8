"""Making a student's notebook whole and current, with their work kept."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from nbformat import NotebookNode

from course_lib.checks.revisions import history_of
from course_lib.errors import WorkbookError
from course_lib.files import write_atomic
from course_lib.notebook.reading import Unreadable, parse_notebook, read_notebook
from course_lib.notebook.recognition import recognize
from course_lib.notebook.restoring import restoration
from course_lib.student.as_asked import answered_in, as_asked, differences
from course_lib.student.course_files import BACKUPS, unused_name


@dataclass(frozen=True)
class Restored:
    notes: list[str]
    backup: Path | None  # None if nothing had to change


def restore(path: Path, student_copies: Mapping[str, NotebookNode]) -> Restored:
    """Put today's lesson back into the notebook at `path`. The old file is kept whole."""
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
    # A question that has been replaced stays once it is answered, or the answer would turn wrong.
    found = differences(theirs, student_copies[name], history_of(name))
    student_copy = as_asked(student_copies[name], found.only(answered_in(theirs, found)))
    restored = restoration(parse_notebook(content), student_copy)
    if not restored.is_changed:
        return Restored([], None)
    backup = unused_name(path.parent / BACKUPS, path.stem, ".ipynb")
    write_atomic(backup, content)
    text = json.dumps(restored.notebook, indent=1, sort_keys=True, ensure_ascii=False) + "\n"
    write_atomic(path.resolve(), text.encode(errors="backslashreplace"))
    backup.touch()  # by this, `start` can tell that nobody has worked in the notebook since
    return Restored(restored.notes, backup)
