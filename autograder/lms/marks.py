"""The final marks of one assignment: one for each person, after groups, scaling and lateness."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace

from autograder.coursework import Result
from autograder.lms.columns import Column
from autograder.lms.lateness import Policy
from autograder.lms.registry import label_name, system_named
from autograder.lms.roster import Matches, Person, Roster, match
from autograder.spreadsheet import number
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
    "Not exported: handed in again since their time was given (give the new time with --times, or "
    "download a new worksheet and name it: workbook export FILE)"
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
MADE_UP = "Not exported: their make-up counts in this column"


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
    which_attempt: str = ""  # a sentence, where lateness made it a choice
    has_namesake: bool = False  # from whom only this assignment's id tells them apart

    @property
    def id(self) -> str:
        return self.person.student.id if self.person and self.is_member else self.result.student.id

    @property
    def name(self) -> str:
        return (self.person and self.person.student.name) or self.result.student.name

    @property
    def key(self) -> str:
        """The same for one person in every assignment, and no classmate's."""
        student = self.result.student
        if self.has_namesake:
            return self.id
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
        result, person, which = final.result, final.person, ""
        if policy and policy.percent_per_day:
            result, which = policy.best_attempt(result, person if final.is_member else None)
        out_of = _out_of(result, column, scale)
        final = replace(final, result=result, which_attempt=which, out_of=out_of)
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
    uses = Counter(final.key for final in finals)
    return [replace(f, has_namesake=True) if uses[f.key] > 1 else f for f in finals]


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
