"""What a card says of an answer that works only in the student's older libraries."""

import linecache
import re
import sys
from collections.abc import Sequence
from typing import Any

from course_lib.checks import kernel
from course_lib.checks.attempts import Attempt
from course_lib.checks.keys import Key
from course_lib.checks.libraries.changes import (
    THROUGH_A_VIEW,
    LibraryChange,
    changes_in_code,
    is_older,
)
from course_lib.checks.libraries.noticing import of_concern_here
from course_lib.checks.libraries.removed import GRADER_VERSIONS

_MAY_WRITE_IN_PLACE = re.compile(r"\] *=(?!=)|[-+*/]=|inplace|shuffle|sort\(|fill_diagonal|out=")


def cautions_for(key: Key, answer: Any, tried: Attempt) -> list[LibraryChange]:
    """From the answer's own run, and from the cells that it rests on."""
    if not any(map(is_older, GRADER_VERSIONS)):
        return []
    watcher = kernel.watcher()
    runs = watcher.runs_behind(key.function) if watcher else []
    code = getattr(answer, "__code__", None)
    sources = [run.source for run in runs]
    sources += ["".join(linecache.getlines(code.co_filename))] if code and not runs else []
    found = [*tried.library_changes, *(change for run in runs for change in run.library_changes)]
    found += [change for source in sources for change in changes_in_code(source)]
    if not found and _needs_views(key, answer, tried, sources):
        found.append(THROUGH_A_VIEW)
    return of_concern_here(found)


def _needs_views(key: Key, answer: Any, tried: Attempt, sources: Sequence[str]) -> bool:
    """Pandas 2 gives no warning of this, but it can be told to behave as pandas 3 does."""
    pandas = sys.modules.get("pandas")
    if pandas is None or not pandas.__version__.startswith("2."):
        return False
    is_quick = key.HAS_UNSEEN_DATA and not key.seconds
    if not is_quick or tried.failure or not any(map(_MAY_WRITE_IN_PLACE.search, sources)):
        return False
    with pandas.option_context("mode.copy_on_write", True):
        again = key.attempt(answer)
    return key.judge(again).score < key.judge(tried).score or again.failure is not None
