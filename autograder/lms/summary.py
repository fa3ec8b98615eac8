"""What a TA should know before uploading an export."""

from collections import defaultdict
from collections.abc import Sequence

from autograder.coursework import Result
from autograder.lms.columns import Column
from autograder.lms.lateness import Policy
from autograder.lms.marks import Final, days
from autograder.lms.tables import is_blank, read_number
from autograder.spreadsheet import number

UNTIMED = (
    "Late, with an earlier attempt that has no time and may be better (to count it, grade it by "
    "itself with --replace, and give its time)"
)


def summary(finals: Sequence[Final], column: Column | None, policy: Policy | None) -> list[str]:
    """Under a heading each: who has no mark and why, who was late, and which marks change."""
    groups = defaultdict(list)
    for final in finals:
        who = _who(final)
        if final.which_attempt:
            groups["Handed in more than once"].append(f"{who}: {final.which_attempt}")
        elif final.percent_off and any(
            r.at_best * final.out_of > (final.mark or 0) * r.max_score
            for r in _untimed(final, policy)
        ):
            groups[UNTIMED].append(who)
        if policy and final.result.student.id in policy.resubmitted and final.mark is not None:
            groups["Handed in again since their time was given, so it was not used"].append(who)
        if final.mark is None:
            groups[final.withheld].append(f"{who}: {final.detail}" if final.detail else who)
            continue
        if final.percent_off:
            groups["Late"].append(f"{who}: {final.working} The mark is {number(final.mark)}.")
        elif final.days_late or (final.days_late is None and final.result.marked_late):
            when = f": {days(final.days_late)}" if final.days_late else ""
            groups["Late, with nothing taken off (see --due and --penalty)"].append(who + when)
        elif policy and final.days_late is None:
            groups["No time is known (see --times)"].append(who)
        before = column.cell(final.person.row) if column and final.person else ""
        if not is_blank(before) and read_number(before) != round(final.mark, 4):
            groups["Marks replaced"].append(f"{who}: {before} is now {number(final.mark)}")
    lines = []
    for heading, items in groups.items():
        shown = items if any(": " in item for item in items) else ["; ".join(items)]
        lines += [f"{heading} ({len(items)}):", *(f"  {item}" for item in shown)]
    return lines


def _untimed(final: Final, policy: Policy | None) -> list[Result]:
    earlier = final.result.earlier_attempts
    return [attempt for attempt in earlier if policy and policy.days_late(attempt) is None]


def _who(final: Final) -> str:
    """The roster's name, and the id where it tells more."""
    name = final.person.student.name if final.person else ""
    return f"{name} ({final.id})" if name and name != final.id else final.id
