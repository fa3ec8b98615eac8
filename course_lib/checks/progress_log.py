"""The record of a student's checks and choices, kept beside their notebooks.

One JSON object a line, only ever appended, so that two kernels cannot undo each other's work.
"""

import json
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from course_lib.batch import in_batch

LOG_NAME = ".workbook-progress.jsonl"
# A kernel starts in its notebook's folder. Fixing the path now survives a later os.chdir.
LOG = Path.cwd() / LOG_NAME


@dataclass(frozen=True)
class Saved:
    status: str
    choice: str = ""


_unwritten: list[dict[str, Any]] = []  # where the folder is read-only, kept until the kernel ends


def save(exercise: str, status: str, choice: str = "") -> None:
    """Record a check. A blank answer is not, so running a fresh copy loses no progress."""
    latest = list(read_log().items())[-1:]
    if status != "not started" and latest != [(exercise, Saved(status, choice))]:
        append_row(
            {"exercise": exercise, "status": status} | ({"choice": choice} if choice else {})
        )


def save_memo(exercise: str, memo: str) -> None:
    if memo != last_memo(exercise):
        append_row({"exercise": exercise, "memo": memo})


def last_memo(exercise: str) -> str:
    memos = (row.get("memo") for row in reversed(read_rows()) if row.get("exercise") == exercise)
    return next((memo for memo in memos if isinstance(memo, str)), "")


def append_row(row: dict[str, Any]) -> None:
    if in_batch():
        return
    try:
        with LOG.open("a", encoding="utf-8") as log:
            # The newline comes first, to close a line that a crash cut short.
            log.write("\n" + json.dumps({"format": 1, **row}))
    except OSError:
        _unwritten.append(row)


def read_rows(path: Path | None = None) -> list[dict[str, Any]]:
    """The log's whole lines, the oldest first."""
    if in_batch():
        return []
    rows = []
    with suppress(OSError):
        for line in (path or LOG).read_bytes().splitlines():
            with suppress(ValueError):
                rows.append(json.loads(line))
    return [row for row in rows if isinstance(row, dict)] + _unwritten


def read_log(path: Path | None = None) -> dict[str, Saved]:
    """The latest record of each exercise. The one that was worked on last comes last."""
    saved: dict[str, Saved] = {}
    for row in read_rows(path):
        match row:
            case {"exercise": str(name), "status": "correct" | "not yet" | "answered" as status}:
                saved.pop(name, None)
                saved[name] = Saved(status, str(row.get("choice", "")))
    return saved


def saved_statuses() -> dict[str, str]:
    return {name: saved.status for name, saved in read_log().items()}
