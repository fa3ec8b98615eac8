"""From a lesson's text source to its master, not yet executed."""

import ast
import math
import re
from collections import Counter
from collections.abc import Iterator

import jupytext
from nbformat import NotebookNode, v4

from autograder.authoring.guidance import Predictions, choice_cell, with_guidance
from autograder.authoring.reuse import reused_cells
from autograder.material.workbook import Lesson, origin_of
from autograder.scheme import (
    Case,
    Checked,
    Item,
    Procedure,
    Question,
    Referee,
    Value,
    Written,
    as_marked,
)
from course_lib.checks.behavior import LOSSES
from course_lib.errors import WorkbookError
from course_lib.notebook.cells import (
    BEGIN_HIDDEN,
    BEGIN_SOLUTION,
    END_HIDDEN,
    END_SOLUTION,
    answer_metadata,
    check_metadata,
    grade_id,
    lesson_cell_id,
    with_starter,
)

_MARKER_LIKE = re.compile(
    r"(?im)^[^\w\n]*#+[ \t]*(?:BEGIN|END)[ _]*(?:SOLUTION|HIDDEN[ _]*TEST).*$"
)
_EXACT_MARKERS = {BEGIN_SOLUTION, END_SOLUTION, BEGIN_HIDDEN, END_HIDDEN}
MAX_HINTS = 3
MIN_STUDIES = 20
FOLDED = "hide-input"  # the book reads this tag; JupyterLab needs metadata of its own
_MARKERS: dict[str, type] = {"exercise": Checked, "question": Question, "written": Written}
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
        if fault := _definition_fault(item):
            raise WorkbookError(f"{scheme_file}, exercise {item.id}: {fault}")
    cells: list[NotebookNode] = []
    placed: list[str] = []
    predictions = Predictions(name, str(source_file))
    for cell in _with_reused(_read(lesson), source_file):
        marker = next((key for key in _MARKERS if key in cell.metadata), None)
        if marker is None:
            cells += predictions.cells_for(cell) or [_lesson_cell(cell)]
            continue
        wanted, kind = cell.metadata[marker], _MARKERS[marker]
        where = f"{source_file}, exercise {wanted}"
        marked = next((i for i in items if i.id == wanted and isinstance(i, kind)), None)
        if marked is None:
            raise WorkbookError(f"{where}: ITEMS in {scheme_file} has no such {marker.title()}.")
        if fault := _cell_fault(cell, marked):
            raise WorkbookError(f"{where}: {fault}")
        cells += _item_cells(cell, marked, name)
        placed.append(wanted)
    if placed != [item.id for item in items] or len(set(placed)) < len(placed):
        raise WorkbookError(
            f"{source_file} has the exercises {placed}, but ITEMS in {scheme_file} "
            f"has {[item.id for item in items]}. Each must stand once in both, in the same order."
        )
    predictions.require_outcomes()
    cells = with_guidance(cells, name)
    _give_stable_ids(cells)
    return v4.new_notebook(cells=cells, metadata={**_METADATA, "workbook": {"notebook": name}})


def _read(lesson: Lesson) -> list[NotebookNode]:
    text, where = lesson.source.read_text("utf-8-sig"), lesson.shown(lesson.source)
    cells = jupytext.reads(text, fmt="py:percent").cells
    for cell in cells:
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


def _definition_fault(item: Item) -> str | None:
    if not (item.id.isidentifier() and item.id.isascii()):
        return "an id may hold only letters, digits and underscores."
    if isinstance(item, Question) and item.answer not in item.explanations:
        return "the answer has no explanation."
    item = as_marked(item)
    if isinstance(item, Question):
        return "`for_credit` needs `points`." if item.for_credit else None
    if not 0 <= item.points < math.inf:
        return "points must be 0 or more."
    if isinstance(item, Written):
        most = sum(line.points for line in item.rubric if line.points > 0)
        if item.rubric and most < item.points - 1e-6:
            return f"the rubric adds up to {most:g}, so no answer could earn {item.points:g}."
        return None
    if not getattr(item, "right", True):
        return "`right` lists no answer."
    if isinstance(item, Procedure) and not (item.studies >= MIN_STUDIES and item.seconds > 0):
        return f"`studies` must be at least {MIN_STUDIES}, and `seconds` above 0."
    if getattr(getattr(item, "promise", None), "loss", "squared") not in LOSSES:
        return f"`loss` must be one of {', '.join(LOSSES)}."
    mistakes = [
        *getattr(item, "mistakes", ()),
        *([item.flawed] if isinstance(item, Referee) else []),
    ]
    if isinstance(item.hints, str) or len(item.hints) > MAX_HINTS:
        return f"`hints` must be a list of at most {MAX_HINTS}."
    if len({mistake.name for mistake in mistakes}) < len(mistakes):
        return "two mistakes have the same name."
    if not all(0 <= mistake.share < 1 for mistake in mistakes):
        return "a mistake's share must be at least 0 and below 1."
    return None


def _cell_fault(cell: NotebookNode, item: Item) -> str | None:
    kind = "code" if isinstance(item, Checked) else "markdown"
    if cell.cell_type != kind:
        return f"this must be a {kind} cell."
    if not isinstance(item, Checked):
        return None
    if not 0 < cell.source.count(BEGIN_SOLUTION) == cell.source.count(END_SOLUTION):
        return f"the solution must stand between `{BEGIN_SOLUTION}` and `{END_SOLUTION}`."
    try:
        body = ast.parse(cell.source).body
    except SyntaxError as error:
        return f"the solution is not valid Python: {error}."
    defined = [getattr(node, "name", "") for node in body]
    if isinstance(item, Value | Case):
        names = (name for node in body for name in ast.walk(node) if isinstance(name, ast.Name))
        defined = [name.id for name in names if isinstance(name.ctx, ast.Store)]
    if item.name not in defined:
        return f"the cell does not define `{item.name}`."
    given = cell.source.partition(BEGIN_SOLUTION)[0]
    if isinstance(item, Referee) and (f"def {item.name}(" not in given or given.endswith(" ")):
        return f"the flawed `{item.name}` must stand whole above the solution's own."
    return None


def _lesson_cell(cell: NotebookNode) -> NotebookNode:
    if BEGIN_SOLUTION in cell.source:
        raise WorkbookError(
            f'A solution stands in a cell not marked `# %% exercise="ID"`:\n{cell.source}'
        )
    metadata = {"tags": cell.metadata.tags} if "tags" in cell.metadata else {}
    if FOLDED in metadata.get("tags", ()):
        metadata["jupyter"] = {"source_hidden": True}
    if "alt" in cell.metadata:
        metadata["mystnb"] = {"image": {"alt": cell.metadata.alt}}
    new_cell = v4.new_code_cell if cell.cell_type == "code" else v4.new_markdown_cell
    return new_cell(cell.source, metadata=metadata)


def _item_cells(cell: NotebookNode, item: Item, notebook: str) -> list[NotebookNode]:
    checked = f"{notebook}/{item.id}" if item.reused else item.id
    if isinstance(item, Question) and item.points is not None:
        solution = f'{BEGIN_SOLUTION}\n{item.id} = "{item.answer}"\n{END_SOLUTION}'
        answer = _item_cells(v4.new_code_cell(solution), as_marked(item), notebook)
        return [v4.new_markdown_cell(cell.source), *answer]
    if isinstance(item, Question):
        return [v4.new_markdown_cell(cell.source), choice_cell(checked)]
    if isinstance(item, Written):
        metadata = answer_metadata(item.id, item.points, optional=item.optional)
        return [v4.new_markdown_cell(cell.source, metadata=metadata)]
    worth = f"{item.points:g} point{'' if item.points == 1 else 's'}"
    worth += ", optional" if item.optional else ""
    source, metadata = cell.source, answer_metadata(item.id, optional=item.optional)
    if isinstance(item, Referee | Value | Case):
        metadata = with_starter(metadata)
        if not isinstance(item, Referee):
            given, begin, rest = source.partition(BEGIN_SOLUTION)
            source = f"{given}{_starter(item, checked)}\n{begin}{rest}"
    return [
        v4.new_code_cell(source, metadata=metadata),
        v4.new_code_cell(
            f'check("{checked}", {item.name})  # {worth}',
            metadata=check_metadata(item.id, item.points),
        ),
    ]


def _starter(item: Value | Case, checked: str) -> str:
    """What a student finds in the answer's cell, and edits."""
    if isinstance(item, Case):
        whose = "your student id" if item.for_credit else "any id. Change it to draw another case"
        return (
            "from course_lib import draw_case\n\n"
            f'my_id = ""  # Between the quotes, enter {whose}.\n'
            f'case_data = draw_case("{checked}", my_id)\n\n'
            "# Study case_data in cells of your own, then type your findings over the dots.\n"
            f'{item.name} = {{"id": my_id, "diagnosis": ..., "remedy": ..., "estimate": ...}}'
        )
    if not item.explanations:
        return f"{item.name} = ...  # Put your number in place of the dots."
    if isinstance(item.answer, str):
        return f'{item.name} = "?"  # Put your choice in place of the ?'
    return f"{item.name} = ...  # In place of the dots, list all that apply, each in quotes."


def _give_stable_ids(cells: list[NotebookNode]) -> None:
    """A cell keeps its id from build to build, and when the cells around it change."""
    seen: Counter[str] = Counter()
    for cell in cells:
        seen[cell.source] += 1
        digest = lesson_cell_id(cell.source, seen[cell.source])
        cell.id = grade_id(cell) or digest
