"""What the marks of a term should be, said as plainly as possible. It shares no code with them."""

from dataclasses import dataclass, field, replace

from tests.autograder.classroom import RIGHT, SUM

DOUBTFUL = f"{RIGHT} * 1.3"
SCHEME_ITEMS = {"cause": 0.5, "units": 0.25, "limits": 0.25}  # each one's share of the points
KEPT_IF_LATE = 0.5


@dataclass(frozen=True)
class Attempt:
    order: float
    code: str
    essay: str
    form: str
    late: bool = False


@dataclass
class Graded:
    """All that `grade` decides, and so all that `undo` takes back."""

    attempts: dict = field(default_factory=dict)  # by week and owner: every one that was given
    points: dict = field(default_factory=dict)  # by week, of the essay
    credit_for_sum: dict = field(default_factory=dict)  # by week

    def running(self, week, owner):
        """The attempts that could count, oldest first. An email takes the place of the last."""
        running = []
        for one in sorted(self.attempts.get((week, owner), ()), key=lambda one: one.order):
            if one.form == "emailed":
                last = running.pop()
                one = replace(one, order=last.order, late=last.late)
            running.append(one)
        running = [one for one in running if one.form != "cut off"]
        # Canvas does not say whether an attempt came before an email, so a person must.
        is_undecided = "emailed" in {one.form for one in running} - {
            one.form for one in running[-1:]
        }
        return [] if is_undecided else running


@dataclass
class Said:
    """All that TAs have said. Nothing that `grade` or `undo` does changes it."""

    essays: dict = field(
        default_factory=dict
    )  # by week, owner and text: a share, or a set of items
    disputed: dict = field(default_factory=dict)  # likewise: another TA's mark
    overrides: dict = field(default_factory=dict)  # by week, owner and code
    items: dict = field(default_factory=dict)  # by week and name: a share, or None if removed
    timed: dict = field(default_factory=dict)  # by week with a penalty: late attempts with a time

    def essay_share(self, week, owner, text):
        given = self.essays.get((week, owner, text))
        if (week, owner, text) in self.disputed or not isinstance(given, frozenset):
            return None if (week, owner, text) in self.disputed else given
        total = sum(self.items.get((week, name), SCHEME_ITEMS.get(name)) or 0 for name in given)
        return min(max(total, 0), 1)

    def may_ask(self, week, owner, graded):
        """A TA may be asked whether an override for other code still holds."""
        overridden = any(key[:2] == (week, owner) for key in self.overrides)
        running = graded.running(week, owner)
        return overridden and any((week, owner, a.code) not in self.overrides for a in running)


def score_range(graded, said, week, owner, attempt):
    """Whether the score is settled, and the most that it can be."""
    automatic = {RIGHT: 1, SUM: graded.credit_for_sum[week], DOUBTFUL: None}[attempt.code]
    code = said.overrides.get((week, owner, attempt.code), automatic)
    share = said.essay_share(week, owner, attempt.essay)
    if not graded.points[week] and (week, owner, attempt.essay) not in said.disputed:
        share = 0
    most = (1 if code is None else code) + (1 if share is None else share) * graded.points[week]
    return None not in (code, share), most


def right_mark(graded, said, week, owner):
    """The mark to export, or None if there must be none."""
    if not (running := graded.running(week, owner)):
        return None
    is_settled, mark = score_range(graded, said, week, owner, running[-1])
    if running[-1].late and week in said.timed:
        if running[-1].order not in said.timed[week]:
            return None
        mark *= KEPT_IF_LATE
        for on_time in [one for one in running if not one.late][-1:]:
            if (other := score_range(graded, said, week, owner, on_time))[1] > mark:
                is_settled, mark = other
    return mark if is_settled else None
