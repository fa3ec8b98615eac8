"""Running a master, and refusing one whose outputs are not fit to publish."""

import json
import os
from tempfile import TemporaryDirectory

from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError
from nbformat import NotebookNode, v4

from autograder.material.workbook import Lesson
from course_lib.batch import BATCH_VARIABLE
from course_lib.checks.feedback import WAITING
from course_lib.errors import WorkbookError
from course_lib.explore.page import stored_figure
from course_lib.notebook.cell_usage import usage_of
from course_lib.notebook.cells import (
    CHANGES,
    SURROUNDINGS,
    code_to_run,
    exercise_of,
    grade_id,
    is_check,
    points_of,
)
from course_lib.notebook.dealt_copies import is_id_cell

_REPORT_DATA = (
    "import builtins, json, course_lib.data.catalog as catalog\n"
    "from autograder.authoring import cell_effects\n"
    "builtins.print(json.dumps([[*catalog.used], cell_effects.changes]))"
)
_WIDGET = "application/vnd.jupyter.widget-view+json"


def execute(master: NotebookNode, lesson: Lesson) -> set[str]:
    """Fill in the master's outputs, leaving out what would differ from run to run.

    Returns the names of the data sets that it loaded.
    """
    where = lesson.shown(lesson.source)
    language_info = master.metadata.language_info
    master.cells.append(v4.new_code_cell(_REPORT_DATA))
    with TemporaryDirectory() as scratch, lesson.at_home():
        client = NotebookClient(master, timeout=600, record_timing=False, coalesce_streams=True)
        # This Python, even if the user has registered another kernel as "python3".
        client.km = client.create_kernel_manager()
        client.km.kernel_spec_manager.kernel_dirs = []
        client.extra_arguments = ["--log-level=ERROR", "--ext=autograder.authoring.cell_effects"]
        try:
            client.execute(cwd=scratch, env={**os.environ, BATCH_VARIABLE: "1"})
        except CellExecutionError as error:
            raise WorkbookError(f"{where}: {error}") from error
    loaded, changes = json.loads(master.cells.pop().outputs[0].text)
    _note_changes(master, changes)
    master.metadata.language_info = language_info
    # A slider's function writes its errors and warnings into the widget, not into the cell.
    for widgets in master.metadata.pop("widgets", {}).values():
        for widget in widgets["state"].values():
            if fault := _output_fault(widget["state"].get("outputs", [])):
                raise WorkbookError(f"{where}, in a slider: {fault}")
    for cell in master.cells:
        if any(_WIDGET in output.get("data", {}) for output in cell.get("outputs", [])):
            cell.outputs = []
        if fault := cell_fault(cell):
            name = exercise_of(cell)
            place = f"exercise {name}" if name else f"in the cell `{cell.source.splitlines()[0]}`"
            raise WorkbookError(f"{where}, {place}: {fault}")
    return set(loaded)


def _note_changes(master: NotebookNode, changes: list[list[str]]) -> None:
    ran = [cell for cell in master.cells if cell.get("execution_count")]
    if len(ran) != len(changes):  # a cell ran others, as %%time does
        return
    for cell, changed in zip(ran, changes, strict=True):
        if code_to_run(cell) and not (grade_id(cell) or is_id_cell(cell)):
            # A cell that seems to do nothing is there for an effect that was not watched.
            is_silent = not (changed or cell.outputs or usage_of(cell.source).binds)
            cell.metadata[CHANGES] = [SURROUNDINGS] if is_silent else changed


def cell_fault(cell: NotebookNode) -> str | None:
    """Why this cell of an executed master may not be published, if there is a reason."""
    if cell.cell_type != "code":
        return None
    if cell.execution_count is None:
        return "it was not executed."
    data = [output.get("data", {}) for output in cell.outputs]
    plain = [output.get("data", {}) for output in cell.outputs if not stored_figure(output)]
    if any("image/png" in bundle for bundle in plain) and "mystnb" not in cell.metadata:
        return 'its figure needs alt text: `# %% alt="What the figure shows."`'
    if is_check(cell) and data[-1].get("text/plain") != repr(float(points_of(cell))):
        return f"the solution does not earn full marks. Its card: {data[-1].get('text/html')}"
    return _output_fault(cell.outputs)


def _output_fault(outputs: list[NotebookNode]) -> str | None:
    for output in outputs:
        if output["output_type"] == "error":
            return f"it raised {output['ename']}: {output['evalue']}"
        if output.get("name") == "stderr" or WAITING in output.get("text", ""):
            return f"it printed a warning: {output['text']}"
    return None
