"""Bringing masters and practice keys into step with their sources, and changing nothing else."""

import json
import math
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import nbformat
from nbformat import NotebookNode

from autograder.authoring.execution import execute
from autograder.authoring.sources import master_from
from autograder.keymaker import make_practice_keys
from autograder.paths import MASTERS, SOURCES, choose_notebooks
from course_lib.checks.keys import PRACTICE_FOLDER, to_json
from course_lib.errors import WorkbookError


def build(names: Sequence[str] = (), *, force: bool = False) -> Iterator[tuple[str, bool]]:
    """Build the named notebooks, or all. Yields each one's name and whether it changed."""
    for source in choose_notebooks(names, SOURCES.glob("*.py")):
        master = master_from(source)
        path = MASTERS / f"{source.stem}.ipynb"
        changes = practice_key_changes(source.stem)
        stale = force or bool(changes) or not in_step(master, path)
        if stale:
            before = {key: key.read_text("utf-8") if key.exists() else None for key in changes}
            _write_keys(changes)
            try:
                execute(master)
            except BaseException:
                _write_keys(before)  # or the next build would take the old master for current
                raise
            path.write_text(nbformat.writes(master) + "\n", encoding="utf-8", newline="\n")
        yield source.stem, stale


def in_step(master: NotebookNode, path: Path) -> bool:
    """Whether the notebook at `path` is `master` with outputs."""

    def inputs(notebook: NotebookNode) -> list[Any]:
        cells = [(c.id, c.cell_type, c.source, c.metadata) for c in notebook.cells]
        return [notebook.metadata, cells]

    return path.exists() and inputs(nbformat.read(path, as_version=4)) == inputs(master)


def practice_key_changes(notebook: str) -> dict[Path, str | None]:
    """The new text of each key file that is out of date, or None for one to delete."""
    folder = PRACTICE_FOLDER / notebook
    changes: dict[Path, str | None] = dict.fromkeys(folder.glob("*.json"))
    for key in make_practice_keys(notebook):
        path, text = folder / f"{key.id}.json", to_json(key)
        for other in set(PRACTICE_FOLDER.glob(f"*/{path.name}")) - {path}:
            raise WorkbookError(f"{notebook}, exercise {key.id}: {other.parent.name} has that id.")
        precision = getattr(key, "tolerance", 0) / 10
        if path in changes and _same(json.loads(text), json.loads(path.read_bytes()), precision):
            del changes[path]
        else:
            changes[path] = text
    return changes


def _write_keys(texts: dict[Path, str | None]) -> None:
    for path, text in texts.items():
        if text is None:
            path.unlink(missing_ok=True)
        else:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text, encoding="utf-8", newline="\n")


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
