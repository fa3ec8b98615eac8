"""Vetting the outputs that a student's process sends."""

import re
from typing import Any

from nbformat import NotebookNode

from course_lib.runner.gathering import CUT, MAX_OUTPUTS

_PNG = re.compile(r"iVBORw0KGg[A-Za-z0-9+/]*={0,2}")


def vetted(items: Any, room: int) -> tuple[list[NotebookNode], int]:
    """Valid notebook outputs from whatever a student's process sent, and the room that is left."""
    outputs: list[NotebookNode] = []
    for item in items[: MAX_OUTPUTS + 1] if isinstance(items, list) else []:
        match item:
            case [str(), str(content)] if len(content) > room:
                return [*outputs, _display("text/plain", CUT)], room
            case ["stdout" | "stderr" as name, str(content)]:
                outputs.append(NotebookNode(output_type="stream", name=name, text=content))
            case ["text", str(content)]:
                outputs.append(_display("text/plain", content))
            case ["image", str(content)] if _PNG.fullmatch(content) and len(content) % 4 == 0:
                outputs.append(_display("image/png", content))
            case _:
                continue
        room -= len(content)
    return outputs, room


def pictures_in(outputs: list[NotebookNode]) -> list[str]:
    return [png for output in outputs if (png := output.get("data", {}).get("image/png"))]


def error_output(summary: str) -> NotebookNode:
    name, _, value = summary.splitlines()[0].partition(": ")
    return NotebookNode(output_type="error", ename=name, evalue=value, traceback=[summary])


def _display(mimetype: str, content: str) -> NotebookNode:
    data = NotebookNode({mimetype: content})
    return NotebookNode(output_type="display_data", data=data, metadata=NotebookNode())
