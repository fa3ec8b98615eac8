"""Who was late, and by how many days, from a due date and a table of times and extensions."""

import math
import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from pathlib import Path

from autograder.coursework import Result, Student
from autograder.lms.dates import Span, day_comes_first, read_time
from autograder.lms.registry import system_named
from autograder.lms.roster import HEADINGS, Matches, Person, Roster, match, read_roster, roster_of
from autograder.lms.system import Times
from autograder.lms.tables import comparison_key, is_blank, read_number, read_sheet
from course_lib.errors import WorkbookError

_SUBMITTED = {"submitted", "submittedat", "submissiontime", "submissiondate", "time", "timestamp"}
_SUBMITTED |= {"handedin", "lastmodifiedsubmission"}
_EXTENSION = {"extension", "extensions", "due", "duedate", "newduedate", "extendedto"}
_EXTENSION_DAYS = {"extensiondays", "extradays"}
_DAY = timedelta(days=1)


@dataclass(frozen=True)
class SeenTable:
    """A roster or a table of times. Its times are those of the attempts that it saw."""

    path: Path
    attempts: dict[str, str] = field(default_factory=dict)  # each student's latest, at the time

    @classmethod
    def of(cls, path: Path, results: Iterable[Result]) -> "SeenTable":
        return cls(path, {r.student.id: r.attempt for r in results if r.status != "missing"})


@dataclass(frozen=True)
class Policy:
    due: Span
    percent_per_day: float = 0.0
    extensions: Mapping[str, Times] = field(default_factory=dict)  # by student or group
    stated: Mapping[tuple[str, str], Span] = field(default_factory=dict)  # by student and attempt
    resubmitted: Collection[str] = ()  # students whose time in a table is an earlier attempt's
    on_time: Collection[str] = ()  # attempts for which the TA vouched, if nothing else is known

    def deadline(self, student: str) -> datetime:
        own = self.extensions.get(student, Times())
        return (own.due or self.due).last + own.extra

    def days_late(self, result: Result, member: Person | None = None) -> int | None:
        """Each day begun counts. None if nothing says when the work came."""
        who = member.student.id if member else result.student.id
        submitted = self.stated.get((result.student.id, result.attempt))
        if submitted is None and result.submitted_at:
            submitted = Span(result.submitted_at, result.submitted_at)
        if self.extensions.get(who, Times()).waived:
            return 0
        if submitted is None:
            is_vouched = (
                result.attempt in self.on_time and result.student.id not in self.resubmitted
            )
            is_on_time = is_vouched or system_named(result.student.lms).flags_late_work
            return 0 if is_on_time and not result.marked_late else None
        due = self.deadline(who)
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

    def best_attempt(self, latest: Result, member: Person | None = None) -> tuple[Result, str]:
        """The attempt that counts and, if there was a choice, a sentence that says which.

        Of those with one penalty the last stands for all, since the student meant to replace the
        others. The best after its penalty counts. An unmarked answer is taken at its full points,
        so an attempt is passed over only when no mark could make it the best.
        """
        attempts, by_penalty = [*latest.earlier_attempts, latest], {}
        if not (latest.earlier_attempts and (most := self._percent_off(latest, member))):
            return latest, ""
        for number, attempt in enumerate(attempts, 1):
            if (percent := self._percent_off(attempt, member)) is not None and percent <= most:
                by_penalty[percent] = attempt.at_best * (100 - percent), number
        if len(by_penalty) == 1 or latest.score is None:
            return latest, ""
        _, number = max(by_penalty.values())
        note = f"Attempt {number} of {len(attempts)} counts, as the best after any late penalty."
        best = attempts[number - 1]
        return replace(best, notes=(*best.notes, note)), note

    def _percent_off(self, result: Result, member: Person | None) -> float | None:
        days = self.days_late(result, member)
        return None if days is None else self.percent_off(days)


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
    tables: Sequence[SeenTable],
    results: Sequence[Result],
    roster: Roster | None = None,
    rosters: Sequence[SeenTable] = (),
) -> tuple[Policy, list[str]]:
    """The policy, with times from `tables` or else from `rosters`, and remarks on them.

    Both are oldest first, and `roster` is the last roster, read. Extensions are the last table's.
    """
    present = [result.student for result in results if result.status != "missing"]
    students = {result.student.id: result.student for result in results}
    matches = match(roster, present) if roster else Matches()
    rows = dict(matches.people)
    if roster:  # those who have handed in nothing may have an extension too
        others = set(roster.people) - set(rows.values())
        rows |= {p.student.id: p for p in others if p.student.id not in rows}
        students = {s.id: s for s in [*(p.student for p in others), *present]}
    aliases = {student: person.keys for student, person in rows.items()}
    aliases |= {id: frozenset([team[0].group]) for id, team in matches.teams.items()}

    typed, remarks = list[dict[str, Times]](), list[str]()
    for table in tables:
        typed.append({})
        # An earlier table may no longer fit the class. Then it gives no time.
        with suppress(*[WorkbookError] * (table is not tables[-1])):
            typed[-1], remarks = read_times(table.path, list(students.values()), aliases)
    listed = []
    if roster and roster.is_for_one_assignment:
        listed = [_worksheet_times(read_roster(one.path), present) for one in rosters[:-1]]
        listed.append(_worksheet_times(roster, present))

    given, from_roster = (found[-1] if found else {} for found in (typed, listed))
    extensions = {
        student: Times(due=times.due)
        for student, times in from_roster.items()
        if times.due and times.due.last > due.last.replace(tzinfo=None)
    }
    for work, team in matches.teams.items():  # a group's is for all, and a member's is their own
        extensions |= {p.student.id: given[work] for p in team if _extends(given.get(work))}
    extensions |= {student: times for student, times in given.items() if _extends(times)}

    typed, listed = ([_by_work(one, matches) for one in found] for found in (typed, listed))
    stated = _stated(zip(rosters, listed, strict=False), first_stands=True)
    stated |= _stated(zip(tables, typed, strict=True), first_stands=False)
    resubmitted = set()
    for result in (result for result in results if result.status != "missing"):
        student, own = result.student.id, stated.get((result.student.id, result.attempt))
        said = (times[student].submitted for times in typed[-1:] + listed[-1:] if student in times)
        if (time := next(filter(None, said), None)) and own is None:
            resubmitted.add(student)
        elif time and own and own != time:
            remarks.append(
                f"{student} handed in again on {time.first:%Y-%m-%d}. The work that was graded is "
                f"that of {own.first:%Y-%m-%d}, so that time counts. Grade the latest download."
            )
    return Policy(due, percent, extensions, stated, resubmitted), remarks


def _worksheet_times(roster: Roster, present: list[Student]) -> dict[str, Times]:
    by_line, matches = roster.system.times(roster.table), match(roster, present)
    ids = {person: person.student.id for person in roster.people}
    ids |= {person: work for work, person in matches.people.items()}
    return {id: by_line[p.row.line] for p, id in ids.items() if p.row.line in by_line}


def _extends(times: Times | None) -> bool:
    return bool(times and (times.due or times.extra or times.waived))


def _by_work(times: dict[str, Times], matches: Matches) -> dict[str, Times]:
    """A group hands in once, so any member's time is the group's."""
    shared = {}
    for work, team in matches.teams.items():
        own = (times.get(id, Times()) for id in (work, *(person.student.id for person in team)))
        shared[work] = next((one for one in own if one.submitted), Times())
    return times | shared


def _stated(
    tables: Iterable[tuple[SeenTable, dict[str, Times]]], *, first_stands: bool
) -> dict[tuple[str, str], Span]:
    """By student and attempt. A time that was given for one attempt is never a later one's.

    A TA's later table corrects an earlier one. An LMS's later time is that of a later upload.
    """
    stated: dict[str, dict[str, Span]] = {}
    for table, times in tables:
        for student, attempt in table.attempts.items():
            own, time = stated.setdefault(student, {}), times.get(student, Times()).submitted
            if not first_stands:
                own.pop(attempt, None)
            if time and time not in own.values():
                own.setdefault(attempt, time)
    return {(s, attempt): time for s, own in stated.items() for attempt, time in own.items()}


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
