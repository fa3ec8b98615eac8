"""Reading a notebook that a student saved, trusting nothing in it but the text of its cells."""

import json
from typing import Any

from nbformat import NotebookNode, from_dict

from course_lib.errors import WorkbookError
from course_lib.notebook.cells import has_flag, is_setup, set_flag, set_shown_score
from course_lib.notebook.pictures import Pictures
from course_lib.notebook.recognition import is_released
from course_lib.notebook.saved_cards import last_card_score

MAX_CELLS = 2_000
MAX_CHARACTERS = 2_000_000


class Unreadable(WorkbookError):
    """The file is not a notebook, or is damaged."""


def read_notebook(content: bytes) -> NotebookNode:
    """The cells' types, sources, ids, labels and pasted pictures.

    Outputs, tags and the like are left behind, and so is a standalone notebook's set-up cell.
    nbformat's reader would refuse or rewrite what editors really produce, such as repeated ids.
    """
    if not content.strip():
        raise Unreadable("The file is empty.")
    try:
        data = json.loads(content)
    except (ValueError, RecursionError) as error:
        if content.lstrip(b"\xef\xbb\xbf \r\n\t").startswith(b"{"):
            raise Unreadable(f"The notebook is damaged or cut off ({error}).") from error
        raise Unreadable("The file is not a notebook. It may be a PDF, page or script.") from error
    match data:
        case {"cells": list(cells)} | {"worksheets": [{"cells": list(cells)}, *_]}:
            if len(cells) > MAX_CELLS:
                raise Unreadable(f"The notebook has more than {MAX_CELLS:,} cells.")
            pictures = Pictures()
            kept = [cell for given in cells if (cell := _cell(given, pictures))]
        case _:
            raise Unreadable("The file is JSON, but it has no cells, so it is not a notebook.")
    if sum(len(cell["source"]) for cell in kept) > MAX_CHARACTERS:
        raise Unreadable(f"The notebook's cells hold more than {MAX_CHARACTERS:,} characters.")
    return from_dict({"cells": kept, "metadata": {}, "nbformat": 4, "nbformat_minor": 5})


def _cell(data: Any, pictures: Pictures) -> dict[str, Any] | None:
    source = data.get("source", data.get("input", "")) if isinstance(data, dict) else None
    if isinstance(source, list) and all(isinstance(line, str) for line in source):
        source = "".join(source)
    if not isinstance(source, str):
        raise Unreadable("The notebook is damaged: one of its cells holds no text.")
    if is_setup({**data, "source": source}):
        return None
    # JSON can spell half of a character, or a NUL, which no later stage could store or run.
    source = source.encode("utf-8", "replace").decode().replace("\r\n", "\n").replace("\0", "")
    cell: dict[str, Any] = {
        "cell_type": "code" if data.get("cell_type") == "code" else "markdown",
        "source": source,
        "id": "",
        "metadata": {},
    }
    match data:
        case {"id": str(name)} | {"metadata": {"id": str(name)}}:  # the second is Colab's
            cell["id"] = name
    match data:
        case {"metadata": {"nbgrader": {"grade_id": str(name)}}}:
            cell["metadata"] = {"nbgrader": {"grade_id": name}}
            if has_flag(data, "optional"):
                set_flag(cell, "optional")
    if (score := last_card_score(source, data.get("outputs"))) is not None:
        set_shown_score(cell, score)
    if cell["cell_type"] == "markdown" and not is_released(NotebookNode(cell)):
        cell["source"], pasted = pictures.take(source, data.get("attachments"))
        cell |= {"attachments": pasted} if pasted else {}
    return cell
