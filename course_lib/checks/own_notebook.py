"""The saved file of the notebook that this kernel serves, as far as a card needs to know it."""

import json
import os
import re
from dataclasses import dataclass
from pathlib import Path

_IMPORTS_CHECK = re.compile(r"^from course_lib import (\([^)]*|.*)\bcheck\b", re.MULTILINE)


@dataclass(frozen=True)
class OwnNotebook:
    lesson: str  # its name in the course; empty for a notebook that the student made
    code: str

    @property
    def lacks_imports(self) -> bool:
        return not _IMPORTS_CHECK.search(self.code)


def own_notebook() -> OwnNotebook | None:
    """None where the editor does not say which file it is, or the file has been renamed."""
    try:
        saved = json.loads(Path(os.environ["JPY_SESSION_NAME"]).read_bytes())
        sources = ("".join(c["source"]) for c in saved["cells"] if c["cell_type"] == "code")
        lesson = saved["metadata"].get("workbook", {}).get("notebook", "")
        return OwnNotebook(str(lesson), "\n".join(sources))
    except (OSError, ValueError, LookupError, TypeError, AttributeError):
        return None
