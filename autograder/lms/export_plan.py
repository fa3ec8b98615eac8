"""What an export would hold, from the results and from all that the TA has said."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path

from autograder.coursework import Result
from autograder.lms.columns import Column, find_column
from autograder.lms.dates import Span, read_time
from autograder.lms.lateness import Policy, SeenTable, late_policy, read_penalty
from autograder.lms.marks import Final, final_marks
from autograder.lms.roster import Roster, grouped, read_roster
from autograder.lms.settings import ExportOptions, ExportSettings
from course_lib.errors import WorkbookError


@dataclass(frozen=True)
class ExportInputs:
    """What the course's record says about one notebook."""

    notebook: str
    results: list[Result]  # of each student's latest attempt
    settings: ExportSettings
    rosters: Sequence[SeenTable]  # oldest first

    def roster(self) -> Roster | None:
        """The last one, with the groups that were given to `export`."""
        roster = read_roster(self.rosters[-1].path) if self.rosters else None
        groups = self.settings.options.groups
        return grouped(roster or read_roster(groups), groups) if groups else roster

    def policy(self, due: Span, roster: Roster | None) -> tuple[Policy, list[str]]:
        settings, penalty = self.settings, self.settings.options.penalty
        percent = read_penalty(penalty) if penalty else 0.0
        tables = settings.time_tables
        policy, remarks = late_policy(due, percent, tables, self.results, roster, self.rosters)
        return replace(policy, on_time=set(settings.on_time)), remarks


@dataclass(frozen=True)
class ExportPlan:
    finals: list[Final]
    settings: ExportSettings  # with the options that were used
    roster: Roster | None
    column: Column | None
    policy: Policy | None
    remarks: list[str]


def as_exported(inputs: ExportInputs) -> list[Final]:
    """The marks that `export` would give now, with the options that it remembers.

    Where `export` would stop with a question about those options, every mark is withheld.
    """
    try:
        return plan_export(inputs, ExportOptions(), only_known_column=True).finals
    except WorkbookError as error:
        return [Final(r, out_of=r.max_score, withheld=str(error)) for r in inputs.results]


def open_extensions(inputs: ExportInputs, now: datetime) -> list[str]:
    """The students who can still hand in on time. If that cannot be told, it is all of them."""
    students = {result.student.id: result.status for result in inputs.results}
    due, local = inputs.settings.options.due, now.replace(tzinfo=None)
    try:  # with no due date, a worksheet may still show an extension
        span = read_time(due, "--due") if due else Span(local, local)
        policy, _ = inputs.policy(span, inputs.roster())
    except WorkbookError:
        return sorted(students)

    def is_open(student: str) -> bool:
        deadline, own = policy.deadline(student), policy.extensions.get(student)
        has_no_end = own is not None and own.waived and students.get(student) == "missing"
        return has_no_end or deadline > (now.astimezone() if deadline.tzinfo else local)

    return sorted(filter(is_open, {*students, *policy.extensions}))


def plan_export(
    inputs: ExportInputs,
    given: ExportOptions,
    gradebook: Path | None = None,
    taken: Collection[str] = (),
    *,
    only_known_column: bool = False,
) -> ExportPlan:
    """`given` and `gradebook` take the place of what is remembered.

    `taken` are the headings of other notebooks' columns, which are used only if they are named.
    """
    before = inputs.settings
    inputs = replace(inputs, settings=before.with_options(given, inputs.results))
    if gradebook:
        inputs = replace(inputs, rosters=[*inputs.rosters, SeenTable.of(gradebook, inputs.results)])
    options = inputs.settings.options
    if (options.penalty or options.times) and not options.due:
        raise WorkbookError("--penalty and --times need the due date. Give it with --due.")
    due = read_time(options.due, "--due") if options.due else None
    roster, column = inputs.roster(), None
    if inputs.rosters and roster:
        wanted = given.column or _remembered_column(before, roster)
        is_gradebook = gradebook or not roster.system.takes_new_column
        if wanted or (is_gradebook and not only_known_column):
            column = find_column(roster, inputs.notebook, wanted, taken)
    elif given.column:
        raise WorkbookError("--column needs a gradebook file to look in.")
    options = replace(options, column=column.heading if column else None)
    if options.column != before.options.column:  # that answer was about another column
        options = replace(options, scale=given.scale)

    policy, remarks = inputs.policy(due, roster) if due else (None, [])
    drafts = bool(options.drafts)
    finals = final_marks(inputs.results, column, policy, options.scale, roster, drafts)
    settings = replace(inputs.settings, options=options, table_kind=roster.kind if roster else "")
    return ExportPlan(finals, settings, roster, column, policy, remarks)


def _remembered_column(settings: ExportSettings, roster: Roster) -> str | None:
    heading = settings.options.column
    is_ours = roster.system.takes_new_column and settings.table_kind == roster.kind
    return heading if is_ours or heading in roster.table.header else None
