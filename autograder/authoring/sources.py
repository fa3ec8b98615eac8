"""From a lesson's text source to its master, not yet executed."""

import ast
from collections import Counter
from pathlib import Path

import jupytext
from nbformat import NotebookNode, v4

from autograder.scheme import Exercise, Item, Question, Written, items_of, scheme_module
from course_lib.errors import WorkbookError
from course_lib.student.recognition import lesson_cell_id

BEGIN, END = "### BEGIN SOLUTION", "### END SOLUTION"
MOST_HINTS = 3
_MARKERS: dict[str, type] = {"exercise": Exercise, "question": Question, "written": Written}
_METADATA = {
    "kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"},
    "language_info": {"name": "python", "pygments_lexer": "ipython3"},
}


def master_from(source: Path) -> NotebookNode:
    """The source's cells, with nbgrader's metadata and a test cell after each answer."""
    name = source.stem
    scheme_file = f"{scheme_module(name).replace('.', '/')}.py"
    items = items_of(name)
    for item in items:
        if fault := _definition_fault(item):
            raise WorkbookError(f"{scheme_file}, exercise {item.id}: {fault}")
    cells: list[NotebookNode] = []
    placed: list[str] = []
    for cell in jupytext.read(source, fmt="py:percent").cells:
        marker = next((key for key in _MARKERS if key in cell.metadata), None)
        if marker is None:
            cells.append(_lesson_cell(cell))
            continue
        wanted, kind = cell.metadata[marker], _MARKERS[marker]
        where = f"notebooks/src/{source.name}, exercise {wanted}"
        marked = next((i for i in items if i.id == wanted and isinstance(i, kind)), None)
        if marked is None:
            raise WorkbookError(f"{where}: ITEMS in {scheme_file} has no such {kind.__name__}.")
        if fault := _cell_fault(cell, marked):
            raise WorkbookError(f"{where}: {fault}")
        cells += _item_cells(cell, marked)
        placed.append(wanted)
    if placed != [item.id for item in items] or len(set(placed)) < len(placed):
        raise WorkbookError(
            f"notebooks/src/{source.name} has the exercises {placed}, but ITEMS in {scheme_file} "
            f"has {[item.id for item in items]}. Each must stand once in both, in the same order."
        )
    _give_stable_ids(cells)
    return v4.new_notebook(cells=cells, metadata={**_METADATA, "workbook": {"notebook": name}})


def _definition_fault(item: Item) -> str | None:
    if not (item.id.isidentifier() and item.id.isascii()):
        return "an id may hold only letters, digits and underscores."
    if isinstance(item, Question):
        return None if item.answer in item.explanations else "the answer has no explanation."
    if not item.points > 0:
        return "points must be above 0."
    if isinstance(item, Written):
        return None
    if not item.right:
        return "`right` lists no answer."
    if isinstance(item.hints, str) or len(item.hints) > MOST_HINTS:
        return f"`hints` must be a list of at most {MOST_HINTS}."
    if len({mistake.name for mistake in item.mistakes}) < len(item.mistakes):
        return "two mistakes have the same name."
    if not all(0 <= mistake.share < 1 for mistake in item.mistakes):
        return "a mistake's share must be at least 0 and below 1."
    return None


def _cell_fault(cell: NotebookNode, item: Item) -> str | None:
    kind = "code" if isinstance(item, Exercise) else "markdown"
    if cell.cell_type != kind:
        return f"this must be a {kind} cell."
    if not isinstance(item, Exercise):
        return None
    if not 0 < cell.source.count(BEGIN) == cell.source.count(END):
        return f"the solution must stand between `{BEGIN}` and `{END}`."
    try:
        defined = [getattr(node, "name", "") for node in ast.parse(cell.source).body]
    except SyntaxError as error:
        return f"the solution is not valid Python: {error}."
    return None if item.name in defined else f"the cell does not define `{item.name}`."


def _lesson_cell(cell: NotebookNode) -> NotebookNode:
    if BEGIN in cell.source:
        raise WorkbookError(
            f'A solution stands in a cell not marked `# %% exercise="ID"`:\n{cell.source}'
        )
    metadata = {"tags": cell.metadata.tags} if "tags" in cell.metadata else {}
    if "alt" in cell.metadata:
        metadata["mystnb"] = {"image": {"alt": cell.metadata.alt}}
    new_cell = v4.new_code_cell if cell.cell_type == "code" else v4.new_markdown_cell
    return new_cell(cell.source, metadata=metadata)


def _item_cells(cell: NotebookNode, item: Item) -> list[NotebookNode]:
    if isinstance(item, Question):
        choose = f'check("{item.id}", "?")  # Put your letter in place of the ?'
        return [v4.new_markdown_cell(cell.source), v4.new_code_cell(choose)]
    if isinstance(item, Written):
        metadata = _nbgrader(item.id, solution=True, points=item.points)
        return [v4.new_markdown_cell(cell.source, metadata=metadata)]
    worth = f"{item.points:g} point{'' if item.points == 1 else 's'}"
    return [
        v4.new_code_cell(cell.source, metadata=_nbgrader(item.id, solution=True)),
        v4.new_code_cell(
            f'check("{item.id}", {item.name})  # {worth}',
            metadata=_nbgrader(f"{item.id}_check", solution=False, points=item.points),
        ),
    ]


def _nbgrader(grade_id: str, *, solution: bool, points: float | None = None) -> dict[str, object]:
    fields = {
        "grade": points is not None,
        "grade_id": grade_id,
        "locked": not solution,
        "schema_version": 3,
        "solution": solution,
        "task": False,
    }
    return {"nbgrader": fields if points is None else {**fields, "points": points}}


def _give_stable_ids(cells: list[NotebookNode]) -> None:
    """A cell keeps its id from build to build, and when the cells around it change."""
    seen: Counter[str] = Counter()
    for cell in cells:
        seen[cell.source] += 1
        digest = lesson_cell_id(cell.source, seen[cell.source])
        cell.id = cell.metadata.get("nbgrader", {}).get("grade_id", digest)
