"""The record of a student's checks and choices, kept beside their notebooks.

One JSON object a line, only ever appended, so that two kernels cannot undo each other's work.
"""

import json
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from course_lib.batch import in_batch

LOG_NAME = ".workbook-progress.jsonl"
# A kernel starts in its notebook's folder. Fixing the path now survives a later os.chdir.
LOG = Path.cwd() / LOG_NAME


@dataclass(frozen=True)
class Saved:
    status: str
    choice: str = ""


_unwritten: dict[str, Saved] = {}  # where the folder is read-only, kept until the kernel ends


def save(exercise: str, status: str, choice: str = "") -> None:
    """A blank answer is not recorded, so running a fresh copy loses no progress."""
    latest = list(read_log().items())[-1:]
    if in_batch() or status == "not started" or latest == [(exercise, Saved(status, choice))]:
        return
    row = {"format": 1, "exercise": exercise, "status": status}
    try:
        with LOG.open("a", encoding="utf-8") as log:
            # The newline comes first, to close a line that a crash cut short.
            log.write("\n" + json.dumps(row | ({"choice": choice} if choice else {})))
    except OSError:
        _unwritten[exercise] = Saved(status, choice)


def read_log(path: Path | None = None) -> dict[str, Saved]:
    """The latest record of each exercise. The one that was worked on last comes last."""
    if in_batch():
        return {}
    saved: dict[str, Saved] = {}
    with suppress(OSError):
        for line in (path or LOG).read_bytes().splitlines():
            with suppress(ValueError):
                match json.loads(line):
                    case {
                        "exercise": str(name),
                        "status": "correct" | "not yet" | "answered" as status,
                        **rest,
                    }:
                        saved.pop(name, None)
                        saved[name] = Saved(status, str(rest.get("choice", "")))
    return saved | _unwritten


def saved_statuses() -> dict[str, str]:
    return {name: saved.status for name, saved in read_log().items()}
