"""Taking a student's data files to their run: inside the notebook, then over the run's channel.

So they reach only that student's scratch folder, wherever the process is confined.
"""

import base64
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from course_lib.data.notebook_files import course_files
from course_lib.data.own_files import OwnFile

if TYPE_CHECKING:  # slow to import, and a student's process does not need it
    from nbformat import NotebookNode

_FIELD = "workbook_own_files"  # `rebuild` keeps none of a student's metadata, so only we set it


def attach_files(notebook: "NotebookNode", name: str, files: Iterable[OwnFile]) -> None:
    """Make a rebuilt copy of the notebook `name` carry the files that it is to be run with."""
    if packed := {file.path: base64.b64encode(file.read()).decode() for file in files}:
        notebook.metadata[_FIELD] = {"notebook": name, "own_files": packed}


def placing_request(notebook: "NotebookNode") -> dict[str, Any] | None:
    """The request that has a new process call `place_files`, if the notebook carries any."""
    return notebook.get("metadata", {}).get(_FIELD)


def place_files(notebook: str, own_files: Mapping[str, str]) -> dict[str, Any]:
    """Write the files into the working folder, but none in place of one of the course's."""
    ours, notes = course_files(notebook, own_files), []
    for name, packed in own_files.items():
        path, content = Path(name), base64.b64decode(packed)
        namesakes = [it for at, it in ours.items() if Path(at).name.lower() == path.name.lower()]
        if namesakes and content not in namesakes:
            notes.append(f"`{name}` was left out, since a file of the course has that name.")
        elif name not in ours:
            try:
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(content)
            except OSError as error:
                notes.append(f"`{name}` was left out. It could not be written: {error.strerror}.")
    return {"notes": notes}
