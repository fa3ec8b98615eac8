"""The last cell of a notebook, which says whether it is ready to hand in."""

import json
import os
import time
from html import escape
from pathlib import Path

from course_lib.batch import in_batch
from course_lib.checks import kernel, progress_log
from course_lib.checks.cards.card import (
    Card,
    folded,
    framed,
    link,
    listed,
    paragraph,
    small,
    with_code,
)
from course_lib.checks.feedback import NoSuchName, judged, obstacle_to, record
from course_lib.checks.key_files import practice_keys, scored
from course_lib.checks.keys import Key
from course_lib.checks.outline import Outline, outlines
from course_lib.checks.running_copy import key_as_asked
from course_lib.checks.verdicts import Verdict
from course_lib.errors import WorkbookError
from course_lib.locations import LIBRARY, STUDENT_COPIES
from course_lib.student.cli import skip_address_checks
from course_lib.student.outlining import notebooks_called, title_of, write_missing_outlines
from course_lib.student.readiness import Readiness
from course_lib.student.saved import saved_cells, written_in
from course_lib.student.start import COPIES_VARIABLE

SAVE_SECONDS = 4
_UNSAVED = (
    "The saved file lacks your latest work. Save the notebook with Ctrl+S (Cmd+S on a Mac), then "
    "run this cell again."
)


def ready_to_hand_in(notebook: str | int) -> Card | None:
    """Say whether a notebook is ready to hand in, and if it is not, why.

    The saved file is run from a clean start, as the grader will run it. Where the file cannot be
    read, as in Colab, the answers that Python now holds are checked instead.

    Returns
    -------
    Card or None
        Its `status` is "correct" if the notebook is ready. None while the notebook is being graded.
    """
    if in_batch() or os.environ.get("NBGRADER_EXECUTION"):
        return None
    asked = time.time()
    write_missing_outlines(LIBRARY.parent)
    known = outlines()
    names = notebooks_called(str(notebook), known)
    if len(names) != 1:
        raise NoSuchName(f'Name one notebook, not "{notebook}". There are: {", ".join(known)}.')
    outline = known[names[0]]
    path = _saved_file(outline.notebook, asked)
    try:
        readiness = _of_file(path, outline) if path else None
    except WorkbookError as error:
        readiness = Readiness(outline.notebook, [], {}, [str(error)])
    if readiness is None:
        return _card(_of_session(outline, path), outline, path, clean=False)
    for key, verdict in readiness.verdicts:
        record(key, verdict)
    return _card(readiness, outline, path, clean=True)


def _saved_file(notebook: str, asked: float) -> Path | None:
    """The file that this kernel belongs to, which may have been renamed."""
    named = kernel.namespace().get("__vsc_ipynb_file__") or os.environ.get("JPY_SESSION_NAME", "")
    session, folder = Path(named), progress_log.LOG.parent
    call = json.dumps(f'ready_to_hand_in("{notebook}")')[1:-1].encode()

    def latest(since: float) -> Path | None:
        times = {path: path.stat().st_mtime for path in folder.glob("*.ipynb") if path.is_file()}
        files = sorted((p for p in times if times[p] >= since), key=times.__getitem__, reverse=True)
        return next((p for p in files if p.stem == notebook or call in p.read_bytes()), None)

    # Under `workbook start`, running this cell saves the notebook.
    while COPIES_VARIABLE in os.environ and time.time() < asked + SAVE_SECONDS:
        if saved := latest(asked - 2):
            time.sleep(0.5)  # for the save to end
            return latest(asked - 2) or saved
        time.sleep(0.1)
    return session if session.suffix == ".ipynb" and session.is_file() else latest(0)


def _of_file(path: Path, outline: Outline) -> Readiness | None:
    """None without the student copy, on which the grader rebuilds a notebook."""
    folder = Path(os.environ.get(COPIES_VARIABLE) or LIBRARY.parent / STUDENT_COPIES)
    copy = folder / f"{outline.notebook}.ipynb"
    if not copy.is_file():
        return None
    if _is_behind(path, outline):
        raise WorkbookError(_UNSAVED)
    skip_address_checks()
    import nbformat

    from course_lib.student.precheck import precheck

    print(f"Running {path.name} from a clean start. This may take a minute.", flush=True)
    try:
        return precheck(path, {outline.notebook: nbformat.read(copy, as_version=4)})
    finally:
        if kernel.is_live():
            from IPython.display import clear_output

            clear_output()


def _is_behind(path: Path, outline: Outline) -> bool:
    """Whether an answer has been run since the last save, in a form that the file lacks."""
    watcher = kernel.watcher()
    runs = [watcher.definitions.get(entry.variable) for entry in outline.entries] if watcher else []
    later = [run for run in runs if run and run.time > path.stat().st_mtime]
    saved = {cell["source"].strip() for cell in saved_cells(path) or ()}
    return any(run.source.replace("\r\n", "\n").strip() not in saved for run in later)


def _of_session(outline: Outline, path: Path | None) -> Readiness:
    def verdict(key: Key) -> Verdict:
        obstacle = obstacle_to(kernel.Named(key.function))
        return obstacle or judged(key, kernel.namespace()[key.function])[1]

    keys = scored(map(key_as_asked, practice_keys(outline.notebook)))
    prose = [entry for entry in outline.entries if entry.kind == "written" and not entry.optional]
    filled = written_in(path) if path else None
    written = {} if filled is None else {entry.name: entry.name in filled for entry in prose}
    problems = [_UNSAVED] if path and filled is not None and _is_behind(path, outline) else []
    return Readiness(outline.notebook, [(key, verdict(key)) for key in keys], written, problems)


def _card(readiness: Readiness, outline: Outline, path: Path | None, *, clean: bool) -> Card:
    entries = {entry.name.rpartition("/")[2]: entry for entry in outline.entries}

    def named(name: str) -> str:
        entry = entries.get(name)
        return link(title_of(entry), entry.heading or entry.section) if entry else escape(name)

    reasons = [f"{named(name)}: {with_code(why)}" for name, why in readiness.unfinished]
    body = listed([*reasons, *map(with_code, readiness.problems)])
    if readiness.is_ready:
        body += paragraph(f"Hand in the file `{path.name}`." if path else "Download this notebook.")
    if readiness.points:
        body += paragraph(f"{readiness.points} The grader uses other data.")
    if readiness.unfinished and readiness.score:
        body += paragraph("You can still hand it in, for the parts that are done.")
    for entry in outline.entries if not clean else ():
        if entry.kind == "written" and not entry.optional and entry.name not in readiness.written:
            body += f"<div>This cell cannot see text. Make sure of {named(entry.name)}.</div>"
    if readiness.remarks:
        body += folded("What the grader will tidy", listed([*map(with_code, readiness.remarks)]))
    if not clean:
        advice = "These are the answers that Python holds now. To be sure of a clean run, restart "
        body += small(advice + "the kernel and run all cells.")
    elif path and readiness.verdicts:
        body += small(with_code(f"The saved file `{path.name}` was run from a clean start."))
    status = "correct" if readiness.is_ready else "not yet"
    heading = "Ready to hand in" if readiness.is_ready else "Not ready"
    why = [f"{name}: {reason}" for name, reason in readiness.unfinished] + readiness.problems
    text = "\n".join([heading, *why])
    return Card(framed(status, heading, body), text, status, readiness.score, text)
