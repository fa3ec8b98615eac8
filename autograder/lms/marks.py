"""The final marks of one assignment: one for each person, after groups, scaling and lateness."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Protocol

from autograder.lms.columns import Column, find_column
from autograder.lms.dates import read_time
from autograder.lms.lateness import Policy, late_policy, read_penalty
from autograder.lms.names import label_name, system_named
from autograder.lms.roster import Matches, Person, Roster, grouped, match, read_roster
from autograder.lms.settings import Options, Settings, read_settings
from autograder.spreadsheet import number
from autograder.values import Result
from course_lib.errors import WorkbookError

HELD = "Held, so not exported"
UNMARKED = "Not exported until their written answers are marked (workbook mark)"
UNREVIEWED = "Not exported until a TA has reviewed an answer (workbook mark)"
LATE_UNKNOWN = "Not exported: flagged late, but no time is known (give one with --times)"
TIME_UNKNOWN = (
    "Not exported: no time is known (give one with --times, or add --others-on-time if none of "
    "these was late)"
)
RESUBMITTED = (
    "Not exported: handed in again since the worksheet was made "
    "(download a new one, and name it: workbook export FILE)"
)
DRAFT = "Not exported: a draft that was never submitted (add --drafts to count drafts)"
TOO_HIGH = "Not exported: above the column's maximum, which the LMS would skip (enter it by hand)"
MISSING = "Handed in nothing, so left as they are"
GROUP_UNKNOWN = (
    "Not exported: they may be in a group that handed in. Say who is in which group with "
    "--groups FILE, a table of Student and Group"
)
UNMATCHED = "Not exported: no single row of the gradebook is theirs"
EXCUSED = "Excused in the gradebook, so left as they are"


@dataclass(frozen=True)
class Final:
    """One person's mark for the LMS, or why they get none."""

    result: Result  # a group's, for each of its members
    mark: float | None = None
    out_of: float = 0.0
    days_late: int | None = None
    percent_off: float = 0.0
    withheld: str = ""
    detail: str = ""
    person: Person | None = None
    is_member: bool = False  # of the group whose result this is

    @property
    def id(self) -> str:
        return self.person.student.id if self.person and self.is_member else self.result.student.id

    @property
    def name(self) -> str:
        return (self.person and self.person.student.name) or self.result.student.name

    @property
    def key(self) -> str:
        """The same for one person in every assignment."""
        student = self.result.student
        if self.person:
            return self.person.term_key
        return (
            student.id if system_named(student.lms).numbers_last_the_term else label_name(student)
        )

    @property
    def working(self) -> str:
        """How the mark follows from the score, if they differ."""
        score, points = self.result.score, self.result.max_score
        if self.mark is None or score is None or not (self.percent_off or self.out_of != points):
            return ""
        steps = [f"The work scored {number(score)} of {number(points)}"]
        if self.percent_off:
            steps.append(f"less {number(self.percent_off)}% for {days(self.days_late)} late")
        if self.out_of != points:
            steps.append(f"scaled to {number(self.out_of)} points")
        return ", ".join(steps) + "."


@dataclass(frozen=True)
class Plan:
    """What an export would hold."""

    finals: list[Final]
    options: Options  # those that were used
    roster: Roster | None
    column: Column | None
    policy: Policy | None
    remarks: list[str]


class _Ledger(Protocol):
    def resubmitted_since(self, roster: Path) -> list[str]: ...


class Course(Protocol):
    """What is needed of the grading folder."""

    folder: Path

    def notebooks(self) -> list[str]: ...
    def roster(self, notebook: str) -> Path | None: ...
    def ledger(self, notebook: str) -> _Ledger: ...


def as_exported(course: Course, notebook: str, results: Sequence[Result]) -> list[Final]:
    """The marks that `export` would give now, with the options that it remembers. Writes nothing.

    Where `export` would stop with a question about those options, every mark is withheld.
    """
    try:
        settings = read_settings(course.folder, notebook)
        return plan_export(course, notebook, results, settings, only_known_column=True).finals
    except WorkbookError as error:
        return [Final(result, out_of=result.max_score, withheld=str(error)) for result in results]


def plan_export(
    course: Course,
    notebook: str,
    results: Sequence[Result],
    settings: Settings,
    given: Options | None = None,
    gradebook: Path | None = None,
    *,
    only_known_column: bool = False,
) -> Plan:
    """`given` and `gradebook` take the place of what `settings` and the course remember."""
    given = given or Options()
    options = replace(settings.options, **given.given)
    if (options.penalty or options.times) and not options.due:
        raise WorkbookError("--penalty and --times need the due date. Give it with --due.")
    due = read_time(options.due, "--due") if options.due else None
    percent = read_penalty(options.penalty) if options.penalty else 0.0
    source = gradebook or course.roster(notebook)
    roster = read_roster(source) if source else None
    if options.groups:
        roster = grouped(roster or read_roster(options.groups), options.groups)

    column = None
    if source and roster:
        wanted = given.column or _remembered_column(settings, roster)
        is_gradebook = gradebook or not roster.system.takes_new_column
        if wanted or (is_gradebook and not only_known_column):
            column = find_column(roster, notebook, wanted, _taken_columns(course, notebook))
    elif given.column:
        raise WorkbookError("--column needs a gradebook file to look in.")
    options = replace(options, column=column.heading if column else None)
    if options.column != settings.options.column:  # that answer was about another column
        options = replace(options, scale=given.scale)

    policy, remarks = None, list[str]()
    if due:
        again = course.ledger(notebook).resubmitted_since(source) if source else []
        policy, remarks = late_policy(due, percent, options.times, results, roster, again)
        policy = replace(policy, others_on_time=bool(options.others_on_time))
    finals = final_marks(results, column, policy, options.scale, roster, bool(options.drafts))
    return Plan(finals, options, roster, column, policy, remarks)


def _remembered_column(settings: Settings, roster: Roster) -> str | None:
    heading = settings.options.column
    is_ours = roster.system.takes_new_column and settings.table_kind == roster.kind
    return heading if is_ours or heading in roster.table.header else None


def _taken_columns(course: Course, notebook: str) -> Mapping[str, str]:
    others = [name for name in course.notebooks() if name != notebook]
    columns = {name: read_settings(course.folder, name).options.column for name in others}
    return {column: name for name, column in columns.items() if column}


def final_marks(
    results: Sequence[Result],
    column: Column | None = None,
    policy: Policy | None = None,
    scale: bool | None = None,
    roster: Roster | None = None,
    count_drafts: bool = False,
) -> list[Final]:
    roster = column.roster if column else roster
    finals = []
    for final in _per_person(results, roster):
        result, person = final.result, final.person
        final = replace(final, out_of=_out_of(result, column, scale))
        is_draft = roster and person and roster.system.is_draft(roster.table, person.row)
        if column and person and column.is_excused(person) and not final.withheld:
            final = replace(final, withheld=EXCUSED)
        elif final.withheld and (column or final.withheld != UNMATCHED):
            pass
        elif result.score is None:
            final = replace(final, withheld=HELD, detail=" ".join(result.notes))
        elif result.awaiting_marks:
            final = replace(final, withheld=UNMARKED, detail="")
        elif result.awaiting_review:
            final = replace(final, withheld=UNREVIEWED, detail=", ".join(result.awaiting_review))
        elif is_draft and not count_drafts:
            final = replace(final, withheld=DRAFT)
        else:
            final = _with_mark(replace(final, withheld="", detail=""), result.score, policy)
        if column and _is_refused(final, column):
            final = replace(final, mark=None, withheld=TOO_HIGH, detail=number(final.mark or 0))
        finals.append(final)
    return finals


def _per_person(results: Sequence[Result], roster: Roster | None) -> Iterator[Final]:
    """Each result with its row or rows, and then each row that has no work."""
    present = [result for result in results if result.status != "missing"]
    if roster is None:
        yield from (Final(r, withheld=MISSING if r.status == "missing" else "") for r in results)
        return
    # A row that said `missing` must not compete with the work that came since.
    matches = match(roster, [result.student for result in present])
    for result in present:
        id = result.student.id
        for person in matches.members(id):
            yield Final(result, person=person, is_member=id in matches.teams)
        if not matches.members(id):
            doubt = matches.doubts.get(id, "is not listed")
            yield Final(result, withheld=UNMATCHED, detail=doubt)
    yield from _without_work(results, matches)


def _without_work(results: Sequence[Result], matches: Matches) -> Iterator[Final]:
    reasons: list[tuple[Collection[Person], str]]
    reasons = [(matches.absent, MISSING), (matches.unplaced, GROUP_UNKNOWN)]
    for result in results[:1]:
        for people, reason in reasons:
            for person in people:
                nothing = Result(person.student, result.notebook, "missing", result.max_score)
                yield Final(nothing, withheld=reason, person=person)


def _is_refused(final: Final, column: Column) -> bool:
    limit = column.out_of if column.roster.system.refuses_extra_credit else None
    return limit is not None and final.mark is not None and round(final.mark, 4) > limit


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
    late = policy.days_late(result, final.person if final.is_member else None) if policy else None
    if policy and policy.percent_per_day and late is None:
        if result.marked_late:
            return replace(final, withheld=LATE_UNKNOWN)
        is_newer = result.student.id in policy.resubmitted
        return replace(final, withheld=RESUBMITTED if is_newer else TIME_UNKNOWN)
    percent = policy.percent_off(late) if policy and late else 0.0
    mark = score
    if final.out_of != result.max_score:
        mark = round(mark * final.out_of / result.max_score, 2)  # an LMS shows two decimals
    if percent:
        mark = min(mark, round(mark * (1 - percent / 100), 2))
    return replace(final, mark=mark, days_late=late, percent_off=percent)


def days(count: int | None) -> str:
    return "1 day" if count == 1 else f"{count} days"
