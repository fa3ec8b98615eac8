"""The folded cell that carries the library of a standalone notebook. No grader runs it."""

import re

from course_lib.notebook.cells import SETUP_TITLE, Cell, has_flag

# A formatter may have changed the quotes, or broken the call over several lines.
_OURS = re.compile(
    rf"^{re.escape(SETUP_TITLE).replace('@', ' ?@')}.*\n?"
    r"|^# It unpacks the course's library.*\n?"
    r"|^def _set_up\(.*(?:\n(?:[ \t].*)?$)*\n?"
    r"""|^_set_up\(\s*["'][\w+/=]*["']?,?\s*\)?(?: *; *)?""",
    re.MULTILINE,
)


def is_setup(cell: Cell) -> bool:
    source = cell["source"]
    has_its_text = SETUP_TITLE in source or "def _set_up(packed)" in source
    return has_flag(cell, "standalone") or has_its_text or source.lstrip().startswith("_set_up(")


def added_to_setup(source: str) -> str:
    """What a student wrote in the set-up cell, above or below our code."""
    return _OURS.sub("", source).strip()
