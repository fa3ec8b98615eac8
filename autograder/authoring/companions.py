"""Putting a source's pictures and files into its master, so that they go wherever it goes."""

import base64
import json

from nbformat import NotebookNode, v4

from autograder.material.notebook_files import (
    files_of,
    picture_addresses,
    picture_file,
    shared_files,
)
from autograder.material.workbook import Lesson
from course_lib.errors import WorkbookError
from course_lib.notebook.cells import grade_id
from course_lib.notebook.pictures import MAX_PICTURE_MB, picture_kind


def embed_pictures(cells: list[NotebookNode], lesson: Lesson) -> None:
    """Write each picture into its cell's text, which JupyterLab, Colab and a page all show."""
    for cell in (cell for cell in cells if cell.cell_type == "markdown"):
        for address, place in reversed(picture_addresses(cell.source)):
            before, after = cell.source[: place.start], cell.source[place.stop :]
            cell.source = before + _data_address(lesson, address) + after


def with_files(cells: list[NotebookNode], lesson: Lesson) -> list[NotebookNode]:
    """Begin the code with the call that puts the notebook's files beside it, if it has any."""
    code = [cell for cell in cells if cell.cell_type == "code"]
    if not (code and files_of(lesson)):
        return cells
    arguments = ", ".join(
        json.dumps(name, ensure_ascii=False) for name in [lesson.name, *shared_files(lesson)]
    )
    call = (
        "from course_lib import copy_files\n\n"
        f"copy_files({arguments})  # puts this notebook's files beside it"
    )
    if grade_id(code[0]) or code[0].source.startswith(("%%", "from __future__")):
        at = cells.index(code[0])
        return [*cells[:at], v4.new_code_cell(call), *cells[at:]]
    code[0].source = f"{call}\n\n{code[0].source}"
    return cells


def _data_address(lesson: Lesson, address: str) -> str:
    where, path = lesson.shown(lesson.source), picture_file(lesson, address)
    if path is None:
        raise WorkbookError(f"{where}: there is no picture {address} beside it.")
    content = path.read_bytes()
    if not (kind := picture_kind(content)):
        raise WorkbookError(f"{where}: save the picture {address} as PNG, JPEG, GIF or WebP.")
    if len(content) > MAX_PICTURE_MB * 1e6:
        raise WorkbookError(f"{where}: the picture {address} is over {MAX_PICTURE_MB} MB.")
    return f"data:image/{kind};base64,{base64.b64encode(content).decode()}"
