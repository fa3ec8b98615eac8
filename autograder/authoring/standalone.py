"""Notebooks that each carry their own library, keys and data, in one folded cell."""

import base64
import io
import lzma
import zipfile
from pathlib import Path

from nbformat import NotebookNode, v4

from autograder.authoring.rendering import render
from course_lib.files import digest
from course_lib.locations import FOLDER_VARIABLE
from course_lib.notebook.links import unlinked

# Each editor has its own way to fold a cell: Colab, Kaggle, and JupyterLab with VS Code.
_FOLDED = {"cellView": "form", "_kg_hide-input": True, "jupyter": {"source_hidden": True}}


def with_setup_cell(notebook: NotebookNode, staged: Path) -> NotebookNode:
    """`notebook` without links to others, and with a first code cell that unpacks `staged`."""
    packed = _packed(staged)
    source = render(
        "standalone_cell.txt",
        packed=base64.b64encode(packed).decode(),
        digest=digest(packed),
        folder_variable=FOLDER_VARIABLE,
    )
    metadata = {**_FOLDED, "editable": False, "deletable": False, "workbook": {"standalone": True}}
    cell = v4.new_code_cell(source.strip(), id="workbook-setup", metadata=metadata)
    cells = [
        NotebookNode(one, source=unlinked(one.source)) if one.cell_type == "markdown" else one
        for one in notebook.cells
    ]
    first_code = next((at for at, one in enumerate(cells) if one.cell_type == "code"), 0)
    cells.insert(first_code, cell)
    return NotebookNode(notebook, cells=cells)


def _packed(folder: Path) -> bytes:
    """Compressed as a whole, which for many small files is far smaller than one by one."""
    stored = io.BytesIO()
    with zipfile.ZipFile(stored, "w") as archive:
        for path in sorted(path for path in folder.rglob("*") if path.is_file()):
            archive.writestr(
                zipfile.ZipInfo(path.relative_to(folder).as_posix()), path.read_bytes()
            )
    return lzma.compress(stored.getvalue(), preset=3)
