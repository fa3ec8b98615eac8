"""In the student's process: gathering what a cell shows, within limits."""

import base64
import io
from typing import Any

from course_lib.runner.interface import Limits

MAX_OUTPUTS = 100  # in one cell
CUT = "\n[The rest of the output is left out.]\n"


class Gathered:
    """What a cell has shown so far, as [kind, content] pairs."""

    def __init__(self, limits: Limits) -> None:
        self.items: list[list[str]] = []
        self._room = {"text": limits.output_kb * 20, "image": limits.output_kb * 1000}
        self._cut = False

    def add(self, kind: str, content: str) -> None:
        budget = "image" if kind == "image" else "text"
        room = self._room[budget] if len(self.items) < MAX_OUTPUTS else 0
        kept = "" if kind == "image" and len(content) > room else content[:room]
        self._room[budget] -= len(kept)
        if kind in ("stdout", "stderr") and self.items and self.items[-1][0] == kind:
            self.items[-1][1] += kept
        elif kept:
            self.items.append([kind, kept])
        if len(kept) < len(content) and not self._cut:
            self._cut = True
            self.items.append(["text", CUT])

    def show(self, data: dict[str, Any]) -> None:
        """Keep a display as a PNG or as plain text. Markup is shown as its source."""
        if image := data.get("image/png"):
            self.add("image", image if isinstance(image, str) else base64.b64encode(image).decode())
            return
        text = str(data.get("text/plain", ""))
        if not text or text.startswith("<IPython."):
            markup = (data.get(f"text/{kind}") for kind in ("markdown", "latex", "html"))
            text = str(next(filter(None, markup), text))
        self.add("text", text)


class Stream(io.TextIOBase):
    """Stands in for sys.stdout or sys.stderr."""

    encoding = "utf-8"

    def __init__(self, name: str, shell: Any) -> None:
        self.name, self._shell = name, shell

    def write(self, text: str) -> int:
        if not isinstance(text, str):
            raise TypeError(f"write() argument must be str, not {type(text).__name__}")
        self._shell.gathered.add(self.name, text)
        return len(text)

    def writable(self) -> bool:
        return True

    def fileno(self) -> int:
        return 1 if self.name == "stdout" else 2

    def close(self) -> None:
        """Later cells still need it."""
