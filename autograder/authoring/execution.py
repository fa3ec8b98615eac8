"""Running a master, and refusing one whose outputs are not fit to publish."""

import json
import os
import re
from tempfile import TemporaryDirectory

from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError, CellTimeoutError, DeadKernelError
from nbformat import NotebookNode, v4

from autograder.kinds.item import ItemError
from autograder.material.workbook import Lesson
from autograder.safe_html import plain_text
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
from course_lib.runner.environment import INLINE_BACKEND

_REPORT_DATA = (
    "import builtins, json, course_lib.data.catalog as catalog\n"
    "from autograder.authoring import cell_effects\n"
    "builtins.print(json.dumps([[*catalog.used], cell_effects.changes]))"
)
CELL_SECONDS = 600
MAY_WARN = "may-warn"  # a tag: the cell's warnings are left out of the master
MAY_RAISE = "raises-exception"  # Jupyter's own tag
_ADVICE = {
    "FileNotFoundError": ' Put the file in the folder data, and name it as in "data/rents.csv".',
    "StdinNotImplementedError": " Nobody can answer `input` in a build.",
}
_WIDGET = "application/vnd.jupyter.widget-view+json"


def execute(master: NotebookNode, lesson: Lesson) -> set[str]:
    """Fill in the master's outputs, leaving out what would differ from run to run.

    Returns the names of the data sets that it loaded.
    """
    where = lesson.shown(lesson.source)
    language_info = master.metadata.language_info
    master.cells.append(v4.new_code_cell(_REPORT_DATA))
    with TemporaryDirectory() as scratch, lesson.at_home():
        client, started = client_for(master, "autograder.authoring.cell_effects")
        try:
            client.execute(cwd=scratch, env=kernel_environment())
        except (CellExecutionError, CellTimeoutError, DeadKernelError) as error:
            advice = _ADVICE.get(getattr(error, "ename", ""), "")
            raise _error_at(started[-1], where, why_it_stopped(error) + advice) from error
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
        if MAY_WARN in cell.metadata.get("tags", ()) and "outputs" in cell:
            cell.outputs = [output for output in cell.outputs if output.get("name") != "stderr"]
        if fault := cell_fault(cell):
            raise _error_at(cell, where, fault)
    return set(loaded)


def client_for(notebook: NotebookNode, extension: str) -> tuple[NotebookClient, list[NotebookNode]]:
    """Make a client that runs the notebook, and the list in which it notes each cell it starts."""
    started: list[NotebookNode] = []
    client = NotebookClient(
        notebook,
        timeout=CELL_SECONDS,
        record_timing=False,
        coalesce_streams=True,
        on_cell_start=lambda cell, cell_index: started.append(cell),
    )
    # This Python, even if the user has registered another kernel as "python3".
    client.km = client.create_kernel_manager()
    client.km.kernel_spec_manager.kernel_dirs = []
    client.extra_arguments = ["--log-level=ERROR", f"--ext={extension}"]
    return client, started


def kernel_environment() -> dict[str, str]:
    """The author's environment, but not their backend, which could leave the figures out."""
    return os.environ | {BATCH_VARIABLE: "1", "MPLBACKEND": INLINE_BACKEND}


def why_it_stopped(error: Exception) -> str:
    """Say in a sentence why a cell did not finish."""
    if isinstance(error, CellTimeoutError):
        return f"it ran for more than {CELL_SECONDS} seconds."
    if not isinstance(error, CellExecutionError):
        return "it ended or crashed Python."
    said = error.evalue.strip().partition("\n")[0][:160]
    return f"it raised {error.ename}: {said}".rstrip(":. ") + "."


def first_line(cell: NotebookNode) -> str:
    """The line by which a message names a cell: its first that is no comment, nor the build's."""
    lines = (line.strip() for line in cell.source.split("\n") if "copy_files" not in line)
    return next((line for line in lines if line and not line.startswith("#")), "")[:80]


def _error_at(cell: NotebookNode, where: str, fault: str) -> WorkbookError:
    if name := exercise_of(cell):
        return ItemError(f"{where}, exercise {name}: {fault}", name)
    return WorkbookError(f"{where}, in the cell `{first_line(cell)}`: {fault}")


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
    card = data[-1] if data else {}
    if is_check(cell) and card.get("text/plain") != repr(float(points_of(cell))):
        shown = re.sub(r"(?s)<(details|style|svg)\b.*</\1>", "", card.get("text/html", ""))
        words = " ".join(plain_text(re.sub("<(?=/?(div|p)\\b)", " <", shown)).split())
        return f"the solution does not earn full marks. Its card says: {words}"
    if MAY_RAISE in cell.metadata.get("tags", ()):
        return _output_fault([it for it in cell.outputs if it.output_type != "error"])
    return _output_fault(cell.outputs)


def _output_fault(outputs: list[NotebookNode]) -> str | None:
    for output in outputs:
        if output["output_type"] == "error":
            return f"it raised {output['ename']}: {output['evalue']}"
        if output.get("name") == "stderr" or WAITING in output.get("text", ""):
            said = re.sub(r"^\S+:\d+: ", "", output["text"].strip()).partition("\n")[0]
            return f'it printed a warning, `{said}`. Mend that, or add `tags=["{MAY_WARN}"]`.'
    return None
