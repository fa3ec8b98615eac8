"""The last cell of a notebook, which says whether it is ready to hand in."""

import os
import time
from html import escape
from importlib.util import find_spec
from pathlib import Path

from course_lib.batch import in_batch
from course_lib.checks import kernel
from course_lib.checks.cards.card import (
    Card,
    caution,
    folded,
    framed,
    link,
    listed,
    paragraph,
    small,
    with_code,
)
from course_lib.checks.feedback import NoSuchName, cells_as_answer, judged, obstacle_to, record
from course_lib.checks.key_files import practice_keys, scored
from course_lib.checks.outline import Outline, outlines
from course_lib.checks.own_notebook import saved_cells
from course_lib.checks.running_copy import key_as_asked
from course_lib.data.own_files import files_to_send
from course_lib.errors import WorkbookError
from course_lib.locations import LIBRARY
from course_lib.student.cli import skip_address_checks
from course_lib.student.course_order import copies_folder
from course_lib.student.outlining import notebooks_called, title_of, write_missing_outlines
from course_lib.student.readiness import Readiness
from course_lib.student.saving import saved_file
from course_lib.student.written_text import written_answers_in

FRESH_SECONDS = 20  # a file that is older may lack what was typed into a text cell
_UNSAVED = (
    "Save first: the file may lack your latest work. Save the notebook with Ctrl+S (Cmd+S on a "
    "Mac), then run this cell again."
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
    has_essays = any(entry.kind == "written" and not entry.optional for entry in outline.entries)
    path = saved_file(outline.notebook, asked, has_essays=has_essays)
    is_old = path is not None and has_essays and path.stat().st_mtime < asked - FRESH_SECONDS
    try:
        if path and (is_old or _is_behind(path, outline)):
            raise WorkbookError(_UNSAVED)
        readiness = _of_file(path, outline) if path else None
    except WorkbookError as error:
        return _card(Readiness(outline.notebook, [], {}, [str(error)]), outline, path, clean=True)
    finally:
        if kernel.is_live():
            from IPython.display import clear_output

            clear_output()
    if readiness is None:
        return _card(_of_session(outline, path), outline, path, clean=False)
    for key, verdict in readiness.verdicts:
        record(key, verdict)
    return _card(readiness, outline, path, clean=True)


def _of_file(path: Path, outline: Outline) -> Readiness | None:
    """None without the student copy or the libraries by which the grader rebuilds a notebook."""
    copy = copies_folder() / f"{outline.notebook}.ipynb"
    if not (copy.is_file() and find_spec("nbformat") and find_spec("psutil")):
        return None
    skip_address_checks()
    import nbformat

    from course_lib.student.precheck import precheck

    print(f"Running {path.name} from a clean start. This may take a minute.", flush=True)
    return precheck(path, {outline.notebook: nbformat.read(copy, as_version=4)})


def _is_behind(path: Path, outline: Outline) -> bool:
    """Whether an answer has been run since the last save, in a form that the file lacks."""
    watcher = kernel.watcher()
    runs = [watcher.definitions.get(entry.variable) for entry in outline.entries] if watcher else []
    later = [run for run in runs if run and run.time > path.stat().st_mtime]
    saved = {cell["source"].strip() for cell in saved_cells(path) or ()}
    return any(run.source.replace("\r\n", "\n").strip() not in saved for run in later)


def _of_session(outline: Outline, path: Path | None) -> Readiness:
    verdicts, changes = [], {}
    for key in scored(map(key_as_asked, practice_keys(outline.notebook))):
        verdict = obstacle_to(kernel.Named(key.function)) if key.names else None
        if verdict is None:
            answer = kernel.namespace().get(key.function)
            answer = cells_as_answer(key, as_last_checked=True) if key.READS_CELLS else answer
            card, verdict = judged(key, answer)
            changes[key.id] = list(card.cautions)
        verdicts.append((key, verdict))
    prose = [entry for entry in outline.entries if entry.kind == "written" and not entry.optional]
    texts = written_answers_in(path) if path else None
    written = {} if texts is None else {entry.name: texts.get(entry.name, "") for entry in prose}
    history = [{"cell_type": "code", "source": it} for it in kernel.namespace().get("_ih", [])]
    files = files_to_send(outline.notebook, Path(), history)
    paths = [file.path for file in files.kept]
    return Readiness(outline.notebook, verdicts, written, files.notes, [], changes, paths)


def _card(readiness: Readiness, outline: Outline, path: Path | None, *, clean: bool) -> Card:
    entries = {entry.name.rpartition("/")[2]: entry for entry in outline.entries}

    def named(name: str) -> str:
        entry = entries.get(name)
        return link(title_of(entry), entry.heading or entry.section) if entry else escape(name)

    reasons = [f"{named(name)}: {with_code(why)}" for name, why in readiness.unfinished]
    body = listed([*reasons, *map(with_code, readiness.problems)])
    body += "".join(caution(f"{named(name)}: {with_code(it)}") for name, it in readiness.cautions)
    if readiness.is_ready and path:
        body += paragraph(f"Hand in the file `{path.name}`, in `{path.resolve().parent}`.")
    elif readiness.is_ready:
        body += paragraph("Download this notebook.")
    if readiness.files:
        body += paragraph(readiness.files_to_send)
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
    why = [f"{name}: {reason}" for name, reason in readiness.unfinished + readiness.cautions]
    text = "\n".join([heading, *why, *readiness.problems, readiness.files_to_send]).rstrip()
    return Card(framed(status, heading, body), text, status, readiness.score, text)
