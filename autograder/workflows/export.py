"""The final marks of one notebook, as a file for the LMS and a zip of feedback pages."""

import io
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from html import escape
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

from autograder.lms.dates import Span, read_time
from autograder.lms.lateness import SUBMITTED, Policy, Times, is_blank, read_times
from autograder.lms.lms_gradebook import Column
from autograder.lms.names import feedback_name
from autograder.lms.roster import Matches, Person, Roster, match
from autograder.lms.tables import read_number
from autograder.spreadsheet import Cell, csv_bytes, number
from autograder.values import Result
from course_lib.errors import WorkbookError

HELD = "Held, so not exported"
UNMARKED = "Not exported until their written answers are marked (workbook mark)"
LATE_UNKNOWN = "Not exported: late in Canvas, but no time is known (give one with --times)"
RESUBMITTED = (
    "Not exported: handed in again since the worksheet was made "
    "(download a new one, and name it: workbook export FILE)"
)
MISSING = "Handed in nothing, so left blank"
UNMATCHED = "Not exported: no single row of the gradebook is theirs"
EXCUSED = "Excused in the gradebook, so left as they are"


@dataclass(frozen=True)
class Final:
    """A student's mark for the LMS, or why they get none."""

    result: Result
    mark: float | None = None
    out_of: float = 0.0
    days_late: int | None = None
    percent_off: float = 0.0
    withheld: str = ""
    detail: str = ""
    person: Person | None = None

    @property
    def working(self) -> str:
        """How the mark follows from the score, if they differ."""
        score, points = self.result.score, self.result.max_score
        if self.mark is None or score is None or not (self.percent_off or self.out_of != points):
            return ""
        steps = [f"The work scored {number(score)} of {number(points)}"]
        if self.percent_off:
            steps.append(f"less {number(self.percent_off)}% for {_days(self.days_late)} late")
        if self.out_of != points:
            steps.append(f"scaled to {number(self.out_of)} points")
        return ", ".join(steps) + "."


def match_results(roster: Roster, results: Sequence[Result]) -> Matches:
    """A row that said `missing` must not compete with the work that came since."""
    return match(roster, [result.student for result in results if result.status != "missing"])


def late_policy(
    due: Span,
    percent: float,
    table: Path | None,
    results: Sequence[Result],
    roster: Roster | None,
    resubmitted: Collection[str] = (),
) -> tuple[Policy, list[str]]:
    """The policy, with times from `table` and from a Moodle worksheet, and remarks on the table."""
    people = match(roster, [result.student for result in results]).people if roster else {}
    times: dict[str, Times] = {}
    remarks: list[str] = []
    if table:
        aliases = {student: person.keys for student, person in people.items()}
        times, remarks = read_times(table, [result.student for result in results], aliases)
    if roster is None or roster.kind != "worksheet":
        return Policy(due, percent, times), remarks
    column = roster.table.column(SUBMITTED)
    for student, person in people.items():
        own, text = times.get(student, Times()), person.row.get(column)
        if own.submitted is None and not is_blank(text) and student not in resubmitted:
            time = read_time(text, roster.table.where(person.row))
            times[student] = replace(own, submitted=time)
    return Policy(due, percent, times, resubmitted), remarks


def final_marks(
    results: Sequence[Result],
    column: Column | None = None,
    policy: Policy | None = None,
    scale: bool | None = None,
) -> list[Final]:
    matches = match_results(column.roster, results) if column else Matches()
    finals = []
    for result in results:
        person = matches.people.get(result.student.id)
        final = Final(result, out_of=_out_of(result, column, scale), person=person)
        if result.status == "missing":
            final = replace(final, withheld=MISSING)
        elif column and person and column.is_excused(person):
            final = replace(final, withheld=EXCUSED)
        elif result.score is None:
            final = replace(final, withheld=HELD, detail=" ".join(result.notes))
        elif result.awaiting_marks:
            final = replace(final, withheld=UNMARKED)
        elif column and not person:
            doubt = matches.doubts.get(result.student.id, "is not listed")
            final = replace(final, withheld=UNMATCHED, detail=doubt)
        else:
            final = _with_mark(final, result.score, policy)
        finals.append(final)
    return finals


def _out_of(result: Result, column: Column | None, scale: bool | None) -> float:
    if column is None or column.out_of is None:
        if scale:
            raise WorkbookError("--scale needs a gradebook that says what the column is out of.")
        return result.max_score
    if column.out_of != result.max_score and scale is None:
        raise WorkbookError(
            f"{result.notebook} is out of {number(result.max_score)}, but {column.heading!r} is "
            f"out of {number(column.out_of)}. Add --scale to convert the marks, or --no-scale to "
            "enter them as they are."
        )
    if scale and not (column.out_of and result.max_score):
        raise WorkbookError("Marks cannot be scaled to or from 0 points. Use --no-scale.")
    return column.out_of if scale else result.max_score


def _with_mark(final: Final, score: float, policy: Policy | None) -> Final:
    result = final.result
    days = policy.days_late(result) if policy else None
    if policy and policy.percent_per_day and days is None:
        if result.marked_late:
            return replace(final, withheld=LATE_UNKNOWN)
        if result.student.id in policy.resubmitted:
            return replace(final, withheld=RESUBMITTED)
    percent = policy.percent_off(days) if policy and days else 0.0
    mark = score
    if final.out_of != result.max_score:
        mark = round(mark * final.out_of / result.max_score, 2)  # an LMS shows two decimals
    if percent:
        mark = min(mark, round(mark * (1 - percent / 100), 2))
    return replace(final, mark=mark, days_late=days, percent_off=percent)


def marks_file(finals: Sequence[Final], column: Column | None) -> bytes:
    if column:
        marks = {f.person.row.line: f.mark for f in finals if f.person and f.mark is not None}
        return column.filled_in(marks)
    rows: list[list[Cell]] = [
        ["student", "name", "status", "score", "max_score", "days_late", "notes"]
    ]
    for final in finals:
        result = final.result
        notes = ": ".join(filter(None, [final.withheld, final.detail])) or final.working
        who = [result.student.id, result.student.name, result.status]
        rows.append([*who, final.mark, final.out_of, final.days_late, notes])
    return csv_bytes(rows)


def feedback_zip(
    finals: Iterable[Final], page_of: Callable[[Result], str], file_of: Callable[[Result], str]
) -> bytes:
    """A page for each exported mark. One whose mark is not its score says so at the top."""
    packed = io.BytesIO()
    with ZipFile(packed, "w", ZIP_DEFLATED) as archive:
        for final in finals:
            if final.mark is not None:
                # Moodle routes a page by its row's number, which an emailed file does not have.
                owner = final.result.student
                if owner.lms != "moodle" and final.person and final.person.student.lms == "moodle":
                    owner = final.person.student
                name = feedback_name(owner, file_of(final.result))
                archive.writestr(name, _with_final_mark(page_of(final.result), final, final.mark))
    return packed.getvalue()


def _with_final_mark(page: str, final: Final, mark: float) -> str:
    if not final.working:
        return page
    banner = (
        '<p style="padding:.7em 1em;border:2px solid #d55e00">'
        f"<strong>Your mark is {number(mark)} of {number(final.out_of)}.</strong> "
        f"{escape(final.working)} The points below are those of the work itself.</p>"
    )
    above, end_of_title, below = page.partition("</h1>")
    return above + end_of_title + banner + below


def summary(finals: Sequence[Final], column: Column | None, policy: Policy | None) -> list[str]:
    """All that the TA should know before uploading."""
    groups = defaultdict(list)
    for final in finals:
        student = final.result.student.id
        if final.mark is None:
            groups[final.withheld].append(f"{student}: {final.detail}" if final.detail else student)
            continue
        if final.percent_off:
            groups["Late"].append(f"{student}: {final.working} The mark is {number(final.mark)}.")
        elif final.days_late or (final.days_late is None and final.result.marked_late):
            when = f": {_days(final.days_late)}" if final.days_late else ""
            groups["Late, with nothing taken off (see --due and --penalty)"].append(student + when)
        elif policy and final.days_late is None:
            groups["No time is known, so nothing was taken off (see --times)"].append(student)
        if any(mark.review for mark in final.result.marks):
            groups["Exported, but an answer deserves a look (workbook mark)"].append(student)
        before = column.cell(final.person.row) if column and final.person else ""
        if not is_blank(before) and read_number(before) != round(final.mark, 4):
            groups["Marks replaced"].append(f"{student}: {before} is now {number(final.mark)}")
    if column and not groups.get(MISSING):
        absent = match_results(column.roster, [final.result for final in finals]).absent
        groups[MISSING] = [person.student.name or person.student.id for person in absent]
    lines = []
    for heading, items in groups.items():
        if items:
            shown = items if any(": " in item for item in items) else [", ".join(items)]
            lines += [f"{heading} ({len(items)}):", *(f"  {item}" for item in shown)]
    return lines


def _days(days: int | None) -> str:
    return "1 day" if days == 1 else f"{days} days"
