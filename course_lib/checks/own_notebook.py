"""The saved file of the notebook that this kernel serves, read without nbformat, which is slow."""

import json
import os
import re
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

_IMPORTS_CHECK = re.compile(r"^from course_lib import (\([^)]*|.*)\bcheck\b", re.MULTILINE)


@dataclass(frozen=True)
class SavedNotebook:
    lesson: str  # its name in the course; empty for a notebook that the student made
    cells: list[dict[str, Any]]

    @classmethod
    def read(cls, path: Path) -> "SavedNotebook | None":
        """None if there is no such notebook to read."""
        try:
            saved = json.loads(path.read_bytes())
            cells = [
                {"metadata": {}, **it, "source": "".join(it["source"])} for it in saved["cells"]
            ]
            return cls(
                str(saved.get("metadata", {}).get("workbook", {}).get("notebook", "")), cells
            )
        except (OSError, ValueError, LookupError, TypeError, AttributeError):
            return None

    @property
    def code(self) -> str:
        return "\n".join(cell["source"] for cell in self.cells if cell.get("cell_type") == "code")

    @property
    def lacks_imports(self) -> bool:
        return not _IMPORTS_CHECK.search(self.code)


def own_file() -> Path:
    """The file that the editor named when this kernel started. It may since have been renamed."""
    in_vs_code = getattr(sys.modules["__main__"], "__vsc_ipynb_file__", "")
    return Path(in_vs_code or os.environ.get("JPY_SESSION_NAME", ""))


def saved_cells(path: Path) -> list[dict[str, Any]] | None:
    notebook = SavedNotebook.read(path)
    return notebook.cells if notebook else None
