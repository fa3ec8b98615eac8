"""Who was late, and by how many days, from a due date and a table of times and extensions."""

import math
import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from pathlib import Path

from autograder.lms.dates import Span, day_comes_first, read_time
from autograder.lms.names import system_named
from autograder.lms.roster import HEADINGS, Matches, Person, Roster, match, roster_of
from autograder.lms.system import Times
from autograder.lms.tables import comparison_key, is_blank, read_number, read_sheet
from autograder.values import Result, Student
from course_lib.errors import WorkbookError

_SUBMITTED = {"submitted", "submittedat", "submissiontime", "submissiondate", "time", "timestamp"}
_SUBMITTED |= {"handedin", "lastmodifiedsubmission"}
_EXTENSION = {"extension", "extensions", "due", "duedate", "newduedate", "extendedto"}
_EXTENSION_DAYS = {"extensiondays", "extradays"}
_DAY = timedelta(days=1)


@dataclass(frozen=True)
class Policy:
    due: Span
    percent_per_day: float = 0.0
    times: Mapping[str, Times] = field(default_factory=dict)  # by the id of a student or group
    resubmitted: Collection[str] = ()  # since the worksheet was made, so its time is not theirs
    others_on_time: bool = False  # the TA's word for work of which nothing else is known

    def days_late(self, result: Result, member: Person | None = None) -> int | None:
        """Each day begun counts. None if nothing says when the work came."""
        own = self.times.get(member.student.id if member else result.student.id, Times())
        submitted = own.submitted
        if submitted is None and result.submitted_at:
            submitted = Span(result.submitted_at, result.submitted_at)
        if own.waived:
            return 0
        if submitted is None:
            is_doubtful = result.marked_late or result.student.id in self.resubmitted
            is_vouched = self.others_on_time or system_named(result.student.lms).flags_late_work
            return 0 if is_vouched and not is_doubtful else None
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


def late_policy(
    due: Span,
    percent: float,
    table: Path | None,
    results: Sequence[Result],
    roster: Roster | None,
    resubmitted: Collection[str] = (),
) -> tuple[Policy, list[str]]:
    """The policy, with times from `table` or else from the roster, and remarks on the table."""
    students = {result.student.id: result.student for result in results}
    present = [result.student for result in results if result.status != "missing"]
    matches = match(roster, present) if roster else Matches()
    rows = dict(matches.people)
    if roster:  # those who have handed in nothing may have an extension too
        others = set(roster.people) - set(rows.values())
        rows |= {p.student.id: p for p in others if p.student.id not in rows}
        students = {s.id: s for s in [*(p.student for p in others), *present]}
    given: dict[str, Times] = {}
    remarks: list[str] = []
    if table:
        aliases = {student: person.keys for student, person in rows.items()}
        aliases |= {id: frozenset([team[0].group]) for id, team in matches.teams.items()}
        given, remarks = read_times(table, list(students.values()), aliases)
    listed = roster.system.times(roster.table) if roster else {}

    def from_roster(person: Person, work: str) -> Times:
        found = listed.get(person.row.line, Times())
        has_more_time = found.due and found.due.last > due.last.replace(tzinfo=None)
        return Times(
            None if work in resubmitted else found.submitted, found.due if has_more_time else None
        )

    times = dict(given)
    for work, person in matches.people.items():
        times[work] = _merged(given.get(work), from_roster(person, work))
    for work, team in matches.teams.items():
        # A group hands in once, but an extension is for whoever was given it.
        typed = [given.get(id, Times()).submitted for id in (work, *(p.student.id for p in team))]
        shared = Times(next(filter(None, typed), None))
        for person in team:
            own = given.get(person.student.id)
            times[person.student.id] = _merged(
                own, given.get(work), shared, from_roster(person, work)
            )
    return Policy(due, percent, times, resubmitted), remarks


def _merged(*sources: Times | None) -> Times:
    """The first time and the first extension that any of them gives."""
    known = [times for times in sources if times]
    extension = next((t for t in known if t.due or t.extra or t.waived), Times())
    return replace(extension, submitted=next((t.submitted for t in known if t.submitted), None))


def read_times(
    path: Path, students: Collection[Student], aliases: Mapping[str, Collection[str]]
) -> tuple[dict[str, Times], list[str]]:
    """Each student's times by id, and a remark on each row that is nobody's."""
    table = read_sheet(path, HEADINGS | _SUBMITTED | _EXTENSION | _EXTENSION_DAYS)
    submitted, extension = table.column(_SUBMITTED), table.column(_EXTENSION | _EXTENSION_DAYS)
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
    unused = matches.absent + matches.unplaced
    for student, doubt in matches.doubts.items():
        raise WorkbookError(f"{student} {doubt}. Give each student one row, with their id.")
    remarks = []
    for person in unused:
        remark = f"{table.where(person.row)}: {person.student.name or person.student.id}"
        if not is_blank(person.row.get(extension)):
            raise WorkbookError(
                f"{remark} has an extension, but is not in the class under that name, or is listed "
                "twice. Use the student's id from the scores file."
            )
        if not is_blank(person.row.get(submitted)):
            remarks.append(f"{remark} is not in the class, or is listed twice.")
    order = day_comes_first(row.get(at) for row in table.rows for at in (submitted, extension))
    times = {
        id: _times(p.row.get(submitted), p.row.get(extension), in_days, table.where(p.row), order)
        for id, p in matches.people.items()
    }
    return times, remarks


def _times(submitted: str, extension: str, in_days: bool, where: str, order: bool | None) -> Times:
    time = None if is_blank(submitted) else read_time(submitted, where, order)
    if is_blank(extension) or read_number(extension) == 0:
        return Times(time)
    if comparison_key(extension) in ("waived", "excused"):
        return Times(time, waived=True)
    length = re.fullmatch(r"(?i)\+?([\d.,]+) ?(d|days?|h|hours?|)", extension)
    amount = read_number(length[1]) if length else None
    if length is None or amount is None:
        return Times(time, due=read_time(extension, where, order))
    hours = amount if length[2].lower().startswith("h") else 24 * amount
    if not (length[2] or in_days) or hours > 366 * 24:
        raise WorkbookError(
            f"{where}: write the extension {extension!r} as a new due date, or like 2 days or "
            "12 hours, up to a year."
        )
    return Times(time, extra=timedelta(hours=hours))


def _days(submitted: datetime, due: datetime) -> int:
    return max(0, math.ceil((submitted.replace(microsecond=0) - due) / _DAY))
