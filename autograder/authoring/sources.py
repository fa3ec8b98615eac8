"""From a lesson's text source to its master, not yet executed."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

import jupytext
from nbformat import NotebookNode, v4

from autograder.authoring.companions import embed_pictures, with_files
from autograder.authoring.guidance import Predictions, with_guidance, with_invitation
from autograder.authoring.reuse import reused_cells
from autograder.authoring.revising import number_checks
from autograder.kinds.dealt import with_id_cell
from autograder.kinds.item import ItemError
from autograder.material.workbook import Lesson, origin_of
from autograder.scheme import Item
from course_lib.checks.revisions import read_history
from course_lib.errors import WorkbookError
from course_lib.notebook.cells import (
    BEGIN_HIDDEN,
    BEGIN_SOLUTION,
    END_HIDDEN,
    END_SOLUTION,
    grade_id,
    is_answer,
    lesson_cell_id,
)

_MARKER_LIKE = re.compile(
    r"(?im)^[^\w\n]*#+[ \t]*(?:BEGIN|END)[ _]*(?:SOLUTION|HIDDEN[ _]*TEST).*$"
)
_EXACT_MARKERS = {BEGIN_SOLUTION, END_SOLUTION, BEGIN_HIDDEN, END_HIDDEN}
FOLDED = "hide-input"  # the book reads this tag; JupyterLab needs metadata of its own
_MARKERS = sorted(Item.markers())
_METADATA = {
    "kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"},
    "language_info": {"name": "python", "pygments_lexer": "ipython3"},
}


def master_from(lesson: Lesson) -> NotebookNode:
    """The source's cells, with nbgrader's metadata and a test cell after each answer."""
    name, source_file, scheme_file = lesson.name, *map(lesson.shown, (lesson.source, lesson.scheme))
    if not re.fullmatch(r"\w[\w-]*", name):
        raise WorkbookError(f"{source_file}: a name may hold only letters, digits, _ and -.")
    items = lesson.items()
    for item in items:
        if not isinstance(item, Item):
            raise WorkbookError(f"{scheme_file}: ITEMS holds {item!r:.60}, which is no exercise.")
        try:
            fault = next(item.definition_faults(), None)
        except (TypeError, AttributeError) as error:
            fault = f"one of its fields holds the wrong kind of value ({error})."
        if fault:
            raise ItemError(f"{scheme_file}, exercise {item.id}: {fault}", item.id)
    cells: list[NotebookNode] = []
    placed: list[str] = []
    predictions = Predictions(name, str(source_file))
    for cell in _with_reused(_read(lesson), source_file):
        marker = next((key for key in _MARKERS if key in cell.metadata), None)
        if marker is None:
            cells += predictions.cells_for(cell) or [_lesson_cell(cell)]
            continue
        wanted = cell.metadata[marker]
        where = f"{source_file}, exercise {wanted}"
        marked = next((i for i in items if (wanted, marker) == (i.id, i.MARKER)), None)
        if marked is None:
            raise WorkbookError(f"{where}: ITEMS in {scheme_file} has no such {marker.title()}.")
        if cell.cell_type != marked.CELL_TYPE:
            raise WorkbookError(f"{where}: this must be a {marked.CELL_TYPE} cell.")
        if fault := next(marked.cell_faults(cell.source), None):
            raise ItemError(f"{where}: {fault}", wanted)
        made = marked.cells(cell.source, name)
        for answer in filter(is_answer, made):
            answer.metadata.update(_display_metadata(cell))
        cells += made
        placed.append(wanted)
    if placed != [item.id for item in items] or len(set(placed)) < len(placed):
        raise WorkbookError(
            f"{source_file} has the exercises {placed}, but ITEMS in {scheme_file} "
            f"has {[item.id for item in items]}. Each must stand once in both, in the same order."
        )
    predictions.require_outcomes()
    if lesson.bank.exists():
        cells = with_invitation(cells, name)
    cells = with_guidance(with_id_cell(cells, items, name), name)
    cells = with_files(cells, lesson)
    embed_pictures(cells, lesson)
    _give_stable_ids(cells)
    number_checks(cells, read_history(lesson.keys))
    return v4.new_notebook(cells=cells, metadata={**_METADATA, "workbook": {"notebook": name}})


def _read(lesson: Lesson) -> list[NotebookNode]:
    where = lesson.shown(lesson.source)
    try:
        cells = jupytext.reads(lesson.source.read_text("utf-8-sig"), fmt="py:percent").cells
    except UnicodeDecodeError:
        raise WorkbookError(f"{where}: save it in the encoding UTF-8.") from None
    except (TypeError, ValueError) as error:
        raise WorkbookError(
            f"{where}: a line that starts `# %%` cannot be read: {error}."
        ) from None
    for cell in cells:
        if line := cell.metadata.get("incorrectly_encoded_metadata"):
            raise WorkbookError(f'{where}: write `# %% {line}` as in `# %% exercise="ID"`.')
        if not isinstance(cell.metadata.get("tags", []), list):
            raise WorkbookError(f'{where}: tags are a list, as in `# %% tags=["hide-input"]`.')
        # A marker that is misspelled or left open would let what it guards reach the students.
        markers = [line.strip() for line in _MARKER_LIKE.findall(cell.source)]
        for marker in set(markers) - _EXACT_MARKERS:
            spellings = ", ".join(f"`{exact}`" for exact in sorted(_EXACT_MARKERS))
            raise WorkbookError(f"{where}: `{marker}` must be exactly one of {spellings}.")
        closings = [marker.replace("BEGIN", "END") for marker in markers[::2] if "BEGIN" in marker]
        if (markers[1::2], len(markers) % 2) != (closings, 0):
            name = next(
                (f", exercise {cell.metadata[k]}" for k in _MARKERS if k in cell.metadata), ""
            )
            raise WorkbookError(
                f"{where}{name}: the solution must stand between `{BEGIN_SOLUTION}` and "
                f"`{END_SOLUTION}`, and hidden tests between `{BEGIN_HIDDEN}` and `{END_HIDDEN}`, "
                "within one cell."
            )
    return cells


def _with_reused(cells: list[NotebookNode], where: str) -> Iterator[NotebookNode]:
    """Each `reuse` cell gives way to the bundled prompt, the cells below it, and the answer."""
    for cell in cells:
        if "reuse" not in cell.metadata:
            yield cell
            continue
        if cell.source.strip():
            raise WorkbookError(f'{where}: leave the cell `reuse="{cell.metadata.reuse}"` empty.')
        yield from reused_cells(_read(origin_of(cell.metadata.reuse)), cell.metadata)


def _lesson_cell(cell: NotebookNode) -> NotebookNode:
    if BEGIN_SOLUTION in cell.source:
        line = cell.source.replace(BEGIN_SOLUTION, "").strip().partition("\n")[0]
        raise WorkbookError(
            f'A solution stands in a cell not marked `# %% exercise="ID"`: the one with `{line}`.'
        )
    new_cell = v4.new_code_cell if cell.cell_type == "code" else v4.new_markdown_cell
    return new_cell(cell.source, metadata=_display_metadata(cell))


def _display_metadata(cell: NotebookNode) -> dict[str, Any]:
    metadata = {"tags": cell.metadata.tags} if "tags" in cell.metadata else {}
    if cell.cell_type == "code" and "@moving_figure(" in cell.source:
        # A master stores the figure without its script, so a rerun's output is not the same.
        metadata["tags"] = sorted({*metadata.get("tags", ()), "nbval-ignore-output"})
    if FOLDED in metadata.get("tags", ()):
        metadata["jupyter"] = {"source_hidden": True}
    if "alt" in cell.metadata:
        metadata["mystnb"] = {"image": {"alt": cell.metadata.alt}}
    return metadata


def _give_stable_ids(cells: list[NotebookNode]) -> None:
    """A cell keeps its id from build to build, and when the cells around it change."""
    seen: Counter[str] = Counter()
    for cell in cells:
        seen[cell.source] += 1
        digest = lesson_cell_id(cell.source, seen[cell.source])
        cell.id = grade_id(cell) or digest
