"""Who was late, and by how many days, from a due date and a table of times and extensions."""

import math
import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from pathlib import Path

from autograder.lms.dates import Span, read_time
from autograder.lms.roster import HEADINGS, match, roster_of
from autograder.lms.tables import comparison_key, read_number, read_sheet
from autograder.values import Result, Student
from course_lib.errors import WorkbookError

SUBMITTED = {"submitted", "submittedat", "submissiontime", "submissiondate", "time", "timestamp"}
SUBMITTED |= {"handedin", "lastmodifiedsubmission"}
_EXTENSION = {"extension", "extensions", "due", "duedate", "newduedate", "extendedto"}
_EXTENSION_DAYS = {"extensiondays", "extradays"}
_DAY = timedelta(days=1)


@dataclass(frozen=True)
class Times:
    """What a table says of one student."""

    submitted: Span | None = None
    due: Span | None = None
    extra: timedelta = timedelta()
    waived: bool = False


@dataclass(frozen=True)
class Policy:
    due: Span
    percent_per_day: float = 0.0
    times: Mapping[str, Times] = field(default_factory=dict)  # by student id
    resubmitted: Collection[str] = ()  # since the worksheet was made, so its time is not theirs

    def days_late(self, result: Result) -> int | None:
        """Each day begun counts. None if nothing says when the work came."""
        own = self.times.get(result.student.id, Times())
        submitted = own.submitted
        if submitted is None and result.submitted_at:
            submitted = Span(result.submitted_at, result.submitted_at)
        if own.waived:
            return 0
        if submitted is None:
            return 0 if result.student.lms == "canvas" and not result.marked_late else None
        due = (own.due or self.due).last + own.extra
        if (due.tzinfo is None) != (submitted.first.tzinfo is None):
            raise WorkbookError(
                f"{result.student.id} handed in at {submitted.first}, against {due}, and "
                "only one has a time zone. Give both an offset, such as -04:00, or neither."
            )
        days = _days(submitted.first, due)
        if submitted.last - submitted.first > _DAY / 2 and days != _days(submitted.last, due):
            raise WorkbookError(
                f"{result.student.id} handed in on {submitted.first.date()}, and how late that is "
                "depends on the time of day. Add it to the table of times."
            )
        return days

    def percent_off(self, days: int) -> float:
        return min(100.0, days * self.percent_per_day)


def read_penalty(text: str) -> float:
    found = re.fullmatch(r"([\d.,]+)\s*(%?)\s*(?:(?:/|per |a )\s*day)?", text.strip().lower())
    percent = read_number(found[1]) if found else None
    if not found or percent is None or percent > 100 or (0 < percent <= 1 and not found[2]):
        raise WorkbookError(
            f"--penalty {text}: give the percentage of the score lost each day, such as 10%."
        )
    return percent


def read_times(
    path: Path, students: Collection[Student], aliases: Mapping[str, Collection[str]]
) -> tuple[dict[str, Times], list[str]]:
    """Each student's times by id, and a remark on each row that is nobody's."""
    table = read_sheet(path, HEADINGS | SUBMITTED | _EXTENSION | _EXTENSION_DAYS)
    submitted, extension = table.column(SUBMITTED), table.column(_EXTENSION | _EXTENSION_DAYS)
    if not table.columns(HEADINGS) or (submitted is None and extension is None):
        raise WorkbookError(
            f"{path} needs a column headed Student, and one headed Submitted or Extension."
        )
    in_days = bool(table.columns(_EXTENSION_DAYS))
    roster = roster_of(table)
    named = {person.row.line for person in roster.people}
    for row in table.rows:
        if row.line not in named and (row.get(submitted) or row.get(extension)):
            raise WorkbookError(f"{table.where(row)} names no student.")
    matches = match(roster, students, aliases)
    for student, doubt in matches.doubts.items():
        raise WorkbookError(f"{student} {doubt}. Give each student one row, with their id.")
    remarks = []
    for person in matches.absent:
        remark = f"{table.where(person.row)}: {person.student.name or person.student.id}"
        if not is_blank(person.row.get(extension)):
            raise WorkbookError(
                f"{remark} has an extension, but is not in the class under that name, or is listed "
                "twice. Use the student's id from the scores file."
            )
        if not is_blank(person.row.get(submitted)):
            remarks.append(f"{remark} is not in the class, or is listed twice.")
    times = {
        student: _times(p.row.get(submitted), p.row.get(extension), in_days, table.where(p.row))
        for student, p in matches.people.items()
    }
    return times, remarks


def is_blank(text: str) -> bool:
    return comparison_key(text) in ("", "na", "none", "null")


def _times(submitted: str, extension: str, in_days: bool, where: str) -> Times:
    time = None if is_blank(submitted) else read_time(submitted, where)
    if is_blank(extension) or read_number(extension) == 0:
        return Times(time)
    if comparison_key(extension) in ("waived", "excused"):
        return Times(time, waived=True)
    length = re.fullmatch(r"(?i)\+?([\d.,]+) ?(d|days?|h|hours?|)", extension)
    amount = read_number(length[1]) if length else None
    if length is None or amount is None:
        return Times(time, due=read_time(extension, where))
    hours = amount if length[2].lower().startswith("h") else 24 * amount
    if not (length[2] or in_days) or hours > 366 * 24:
        raise WorkbookError(
            f"{where}: write the extension {extension!r} as a new due date, or like 2 days or "
            "12 hours, up to a year."
        )
    return Times(time, extra=timedelta(hours=hours))


def _days(submitted: datetime, due: datetime) -> int:
    return max(0, math.ceil((submitted.replace(microsecond=0) - due) / _DAY))
