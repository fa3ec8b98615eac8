"""The key of a question as the running notebook asks it, which may be older than the library."""

import re
import traceback

from course_lib.checks import progress_log
from course_lib.checks.keys import Key
from course_lib.checks.own_notebook import own_file, saved_cells
from course_lib.checks.revisions import Revision, history_of, possible_revisions, stated_numbers
from course_lib.files import cell_digest

_HANDED_OUT = re.compile(r"check\(.*\)  # (Run and click|[\d.]+ point)")
_named_last: dict[str, int] = {}  # for `hint`, which names no revision


def key_as_asked(current: Key, number: int | None = None) -> Key:
    revision = earlier_revision(current, number)
    return revision.key_for(current) if revision else current


def earlier_revision(current: Key, number: int | None = None) -> Revision | None:
    """The one that the notebook asks, or None if that is the current one.

    A check that names no `number` is from a first revision, or was typed by hand. The saved
    notebook's prompt tells which, or else the comment that the check was handed out with.
    """
    if number is not None:
        _named_last[current.check_name] = number
    revisions = history_of(current.notebook).get(current.id, [])
    if len(revisions) < 2:
        return None
    saved = [] if number is not None else _saved_sources(current)
    if number is None:
        running = [frame.line or "" for frame in traceback.extract_stack()]
        stated = stated_numbers([*saved, *filter(_HANDED_OUT.match, running)])
        number = stated.get(current.id, _named_last.get(current.check_name))
    asked = possible_revisions(revisions, set(map(cell_digest, saved)), number)[-1]
    return None if asked is revisions[-1] else asked


def _saved_sources(key: Key) -> list[str]:
    """The cells of the student's saved notebook that has this check, if there is one."""
    here, usual = progress_log.LOG.parent, f"{key.notebook}.ipynb"
    for path in (here / own_file().name, here / usual, here / "my-workbook" / usual):
        sources = [cell["source"] for cell in saved_cells(path) or ()]
        if key.id in stated_numbers(sources):
            return sources
    return []
