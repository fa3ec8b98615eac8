"""The record of a student's checks, kept beside their notebooks.

One JSON object a line, only ever appended, so that two kernels cannot undo each other's work.
"""

import json
from contextlib import suppress
from pathlib import Path

from course_lib.batch import in_batch

# A kernel starts in its notebook's folder. Fixing the path now survives a later os.chdir.
LOG = Path.cwd() / ".workbook-progress.jsonl"


def save_status(exercise: str, status: str) -> None:
    if in_batch() or saved_statuses().get(exercise, "not started") == status:
        return
    # A read-only folder must not cost the student their feedback.
    with suppress(OSError), LOG.open("a", encoding="utf-8") as log:
        # The newline comes first, to close a line that a crash cut short.
        log.write("\n" + json.dumps({"format": 1, "exercise": exercise, "status": status}))


def saved_statuses() -> dict[str, str]:
    """The latest status of each exercise that has been checked."""
    if in_batch() or not LOG.is_file():
        return {}
    statuses = {}
    for line in LOG.read_bytes().splitlines():
        with suppress(ValueError):
            match json.loads(line):
                case {
                    "exercise": str(name),
                    "status": "correct" | "not yet" | "not started" as now,
                }:
                    statuses[name] = now
    return statuses
