"""Bringing masters and practice keys into step with their sources, and changing nothing else."""

import json
import math
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import nbformat
from nbformat import NotebookNode

from autograder.authoring.execution import execute
from autograder.authoring.pools import are_pools_current, write_pools
from autograder.authoring.revising import Version, number_checks, revised
from autograder.authoring.sources import master_from
from autograder.material.build_record import data_digests, has_new_data, write_record
from autograder.material.deals import current_deals
from autograder.material.editions import released_editions
from autograder.material.exams import exam_folders
from autograder.material.keys import make_practice_keys
from autograder.material.student_copies import student_source
from autograder.material.workbook import Lesson, Workbook
from course_lib.checks.key_files import key_from, read_key, read_keys, to_json
from course_lib.checks.outline import OUTLINE
from course_lib.checks.revisions import REVISIONS, History, history_text, read_history
from course_lib.data.files import data_files
from course_lib.errors import WorkbookError
from course_lib.files import write_atomic
from course_lib.notebook.cells import CHANGES
from course_lib.student.outlining import outline_of

_LOADS = re.compile(r"""\b(?:load|describe)\(\s*["']([^"']+)""")


def build(
    workbook: Workbook, names: Sequence[str] = (), *, force: bool = False
) -> Iterator[tuple[str, bool]]:
    """Build the named notebooks, or all of its own. Yields each name, and whether it changed."""
    if workbook.is_installed:
        raise WorkbookError("There is no workbook here. Make one with `workbook new DIR`.")
    for lesson in workbook.choose(names) if names else workbook.own_lessons:
        if lesson.home != workbook.root:
            raise WorkbookError(f"{lesson.name} is included from the bundled course, ready built.")
        master, changes = _planned(lesson, workbook)
        stale = force or _differs(lesson, master, changes)
        data = _rerun(lesson, master, changes) if stale else data_digests(lesson)
        write_record(lesson, data)
        if stale:  # a corrected answer reaches the deals before a later build can reword it
            current_deals(lesson, exam_folders(workbook, lesson))
        if redraw := force or not are_pools_current(lesson):
            write_pools(lesson)
        yield lesson.name, stale or redraw


def is_stale(lesson: Lesson) -> bool:
    if not lesson.master.exists():
        return True
    return _differs(lesson, *_planned(lesson))


def _planned(
    lesson: Lesson, among: Workbook | None = None
) -> tuple[NotebookNode, dict[Path, str | None]]:
    """The master that a build would write, and the changes that it would make among the keys."""
    master, keys = master_from(lesson), practice_key_changes(lesson, among)
    before = read_history(lesson.keys)
    history = _history_after(lesson, before, master, keys)
    number_checks(master.cells, history)
    # Written first, so that no key is replaced before it has been kept.
    kept = {lesson.keys / REVISIONS: history_text(history) or None} if history != before else {}
    return master, kept | keys | outline_changes(lesson, master)


def _history_after(
    lesson: Lesson, history: History, master: NotebookNode, changes: dict[Path, str | None]
) -> History:
    released = released_editions(lesson)
    if not (released and lesson.master.exists()):
        return history
    keys = {key.id: key for key in read_keys(lesson.keys)}
    changed = {path.stem: key_from(json.loads(text)) for path, text in changes.items() if text}
    old = Version(nbformat.read(lesson.master, as_version=4), keys)
    new, items = Version(master, keys | changed), {item.id: item for item in lesson.items()}
    with lesson.at_home():
        return revised(history, old, new, items, released, has_new_data=has_new_data(lesson))


def _differs(lesson: Lesson, master: NotebookNode, changes: dict[Path, str | None]) -> bool:
    return bool(changes) or not in_step(master, lesson.master) or has_new_data(lesson)


def _rerun(lesson: Lesson, master: NotebookNode, changes: dict[Path, str | None]) -> set[str]:
    """Returns the data sets that the notebook loads, or tells the student to load."""
    before = {key: key.read_text("utf-8") if key.exists() else None for key in changes}
    _write_keys(changes)
    try:
        loaded = execute(master, lesson)
    except BaseException:
        _write_keys(before)  # or the next build would take the old master for current
        raise
    write_atomic(lesson.master, nbformat.writes(master) + "\n")
    with lesson.at_home():
        named = {name for cell in master.cells for name in _LOADS.findall(student_source(cell))}
        return loaded | (named & data_files().keys())


def in_step(master: NotebookNode, path: Path) -> bool:
    """Whether the notebook at `path` is `master` with outputs."""

    def inputs(notebook: NotebookNode) -> list[Any]:
        cells = [(c.id, c.cell_type, c.source, {**c.metadata, CHANGES: []}) for c in notebook.cells]
        return [notebook.metadata, cells]

    return path.exists() and inputs(nbformat.read(path, as_version=4)) == inputs(master)


def practice_key_changes(lesson: Lesson, among: Workbook | None = None) -> dict[Path, str | None]:
    """The new text of each key file that is out of date, or None for one to delete."""
    changes: dict[Path, str | None] = dict.fromkeys(lesson.keys.glob("*.json"))
    others = [other for other in among.lessons.values() if other != lesson] if among else []
    for key in make_practice_keys(lesson):
        path, text = lesson.keys / f"{key.id}.json", to_json(key)
        for twin in (other.keys / path.name for other in others):
            if twin.exists() and not (key.reused or read_key(twin).reused):
                fault = f"{twin.parent.name} has that id."
                raise WorkbookError(f"{lesson.name}, exercise {key.id}: {fault}")
        precision = key.tolerance / 10
        if path in changes and _same(json.loads(text), json.loads(path.read_bytes()), precision):
            del changes[path]
        else:
            changes[path] = text
    return changes


def outline_changes(lesson: Lesson, master: NotebookNode) -> dict[Path, str | None]:
    path, text = lesson.keys / OUTLINE, outline_of(lesson.name, master.cells).to_text()
    return {} if path.exists() and path.read_text("utf-8") == text else {path: text}


def _write_keys(texts: dict[Path, str | None]) -> None:
    for path, text in texts.items():
        if text is None:
            path.unlink(missing_ok=True)
        else:
            write_atomic(path, text)


def _same(new: Any, old: Any, precision: float) -> bool:
    """Equal JSON, but for the last digits of results, which differ between computers."""
    if isinstance(new, dict) and isinstance(old, dict):
        # An author's settings must be equal. A list of "points" is a scatterplot's, so a result.
        return new.keys() == old.keys() and all(
            new[name] == old[name]
            if name in ("points", "share", "tolerance") and not isinstance(new[name], list)
            else _same(new[name], old[name], precision)
            for name in new
        )
    if isinstance(new, list) and isinstance(old, list):
        return len(new) == len(old) and all(map(_same, new, old, [precision] * len(new)))
    if isinstance(new, float) and isinstance(old, float):
        both_missing = math.isnan(new) and math.isnan(old)
        return both_missing or math.isclose(new, old, rel_tol=precision, abs_tol=precision * 1e-3)
    return bool(new == old)
