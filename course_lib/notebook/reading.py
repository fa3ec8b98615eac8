"""Reading a notebook that a student saved, trusting nothing in it but the text of its cells."""

import json
from dataclasses import dataclass
from typing import Any

from nbformat import NotebookNode, from_dict

from course_lib.errors import WorkbookError
from course_lib.notebook.banners import is_banner
from course_lib.notebook.cells import (
    BANNER,
    grade_id,
    has_flag,
    set_flag,
    set_memos,
    set_shown_score,
    stated_edition,
)
from course_lib.notebook.dealt_copies import shown_deal, stated_deal, with_deal
from course_lib.notebook.links import relinked
from course_lib.notebook.pictures import Pictures
from course_lib.notebook.recognition import is_released
from course_lib.notebook.saved_cards import card_memos, last_card_score
from course_lib.notebook.setup_cell import added_to_setup, is_setup

MAX_CELLS = 2_000
MAX_CHARACTERS = 2_000_000


class Unreadable(WorkbookError):
    """The file is not a notebook, or is damaged."""


@dataclass(frozen=True)
class SavedFile:
    """A notebook's JSON, of which nothing has been checked but that it has a list of cells."""

    cells: list[Any]
    metadata: Any


def read_notebook(content: bytes) -> NotebookNode:
    """The cells' types, sources, ids, labels, pasted pictures and the scores on their cards.

    Of the notebook's metadata, only its edition and its deal are kept.
    Outputs, tags and the like are left behind, and so is our part of a set-up cell.
    nbformat's reader would refuse or rewrite what editors really produce, such as repeated ids.
    """
    saved = parse_notebook(content)
    cells = plain_cells(saved.cells)
    kept = [cell for cell in cells if cell.source or not has_flag(cell, "standalone")]
    edition = stated_edition({"metadata": saved.metadata})
    metadata = from_dict({} if edition is None else {"workbook": {"edition": edition}})
    notebook = NotebookNode(cells=kept, metadata=metadata, nbformat=4, nbformat_minor=5)
    deal = shown_deal(saved.cells) or stated_deal({"metadata": saved.metadata})
    return with_deal(notebook, deal) if deal else notebook


def parse_notebook(content: bytes) -> SavedFile:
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
            return SavedFile(cells, data.get("metadata"))
    raise Unreadable("The file is JSON, but it has no cells, so it is not a notebook.")


def plain_cells(saved: list[Any]) -> list[NotebookNode]:
    """One for each saved cell, with only the parts that `read_notebook` keeps."""
    pictures = Pictures()
    cells = [_cell(data, pictures) for data in saved]
    if sum(len(cell["source"]) for cell in cells) > MAX_CHARACTERS:
        raise Unreadable(f"The notebook's cells hold more than {MAX_CHARACTERS:,} characters.")
    return [from_dict(cell) for cell in cells]


def saved_source(data: Any) -> str:
    """A saved cell's text, exactly."""
    source = data.get("source", data.get("input", "")) if isinstance(data, dict) else None
    if isinstance(source, list) and all(isinstance(line, str) for line in source):
        source = "".join(source)
    if not isinstance(source, str):
        raise Unreadable("The notebook is damaged: one of its cells holds no text.")
    return source


def _cell(data: Any, pictures: Pictures) -> dict[str, Any]:
    # JSON can spell half of a character, or a NUL, which no later stage could store or run.
    source = saved_source(data).encode("utf-8", "replace").decode()
    source = source.replace("\r\n", "\n").replace("\0", "")
    source = source if data.get("cell_type") == "code" else relinked(source)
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
    if is_setup({**data, "source": source}):
        source = cell["source"] = added_to_setup(source)
        set_flag(cell, "standalone")
    if (score := last_card_score(source, data.get("outputs"))) is not None:
        set_shown_score(cell, score)
        set_memos(cell, card_memos(data.get("outputs")))
    if cell["cell_type"] == "markdown" and not is_released(NotebookNode(cell)):
        if not grade_id(cell) and is_banner(source):
            set_flag(cell, BANNER)
        cell["source"], pasted = pictures.take(source, data.get("attachments"))
        cell |= {"attachments": pasted} if pasted else {}
    return cell
