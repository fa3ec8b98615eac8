"""Whole terms, played at random against a simple model of the right marks."""

import sqlite3
from contextlib import closing
from datetime import datetime, timedelta

from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from autograder.marking.view import MarkingView
from autograder.store.editing import PageEdit
from autograder.store.shares import open_share
from tests.autograder.classroom import (
    RIGHT,
    SUM,
    read_rows,
)
from tests.autograder.marking.markers import Marker
from tests.autograder.workflows.term_grading import (
    MEMBERS,
    WEEKS,
    GradedTerm,
    about,
    attempts,
    essay_marks,
    owner_of,
    owners,
    picks,
    weeks,
)
from tests.autograder.workflows.term_model import (
    DOUBTFUL,
    right_mark,
)


class Term(GradedTerm):
    # ----- What TAs do

    def papers(self, week, course=None):
        """What a TA sees: each owner's id, code and essay, unless the essay is worth nothing."""
        view = MarkingView(course or self.course, week)
        if self.last_run() and "why" in view.parts and view.parts["why"].points:
            for student, paper in view.papers.items():
                code = paper.grading.answers["mse"].partition("\n")[2].strip()
                yield owner_of(paper.result), student, code, paper.grading.answers["why"]

    def give(self, course, week, student, mark, items):
        """Mark an essay on the page. Returns the mark, with only the items that could be ticked."""
        ta = Marker(course, notebook=week)
        points = ta.view.parts["why"].points
        if not isinstance(mark, frozenset):
            ta.mark(student, score=mark * points)
            return mark
        if "ours" in mark and (week, "ours") not in items:
            ta.send(PageEdit("why", None, {"text": "ours", "points": -points / 4}, item="ours"))
            items[week, "ours"] = -0.25
        names = [item["text"].split()[0] for item in ta.items.values()]
        ta.mark(student, *(number for number, name in enumerate(names, 1) if name in mark))
        return mark & set(names)

    @rule(week=weeks, mark=essay_marks, override=st.sampled_from([0, 0.5]))
    def mark_on_the_page(self, week, mark, override):
        for owner, student, code, essay in self.papers(week):
            if (week, owner, essay) not in self.said.disputed:
                given = self.give(self.course, week, student, mark, self.said.items)
                self.said.essays[week, owner, essay] = given
            if code == DOUBTFUL:
                Marker(self.course, notebook=week, exercise="mse").mark(student, score=override)
                self.said.overrides[week, owner, code] = override

    @rule(week=weeks, share=st.sampled_from([0.125, 0.625]))
    def mark_through_nbgrader(self, week, share):
        self.run("report")
        for owner, student, _, essay in self.papers(week):
            found = self.said.essay_share(week, owner, essay)
            if (week, owner, essay) not in self.said.disputed and found != share:
                self.type_in(week, student, "why", share * self.graded.points[week])
                self.said.essays[week, owner, essay] = share

    @rule(week=weeks, is_undone=st.booleans())
    def take_back(self, week, is_undone):
        for owner, student, code, essay in self.papers(week):
            for exercise, marks, text in [
                ("why", self.said.essays, essay),
                ("mse", self.said.overrides, code),
            ]:
                if (week, owner, text) in marks.keys() - self.said.disputed.keys():
                    ta = Marker(self.course, notebook=week, exercise=exercise)
                    change = ta.mark(student, status="open")
                    ta.undo(change) if is_undone else marks.pop((week, owner, text))
                    self.seen["take back"] += 1

    @rule(week=weeks, pick=picks, share=st.sampled_from([None, 0.125, 0.75, -0.5]))
    def edit_the_rubric(self, week, pick, share):
        ta = Marker(self.course, notebook=week)
        if any(self.papers(week)) and (items := list(ta.items.values())):
            name, number = items[pick % len(items)]["text"].split()[0], pick % len(items) + 1
            if name != "ours" or not self.share:
                points = {} if share is None else {"points": share * self.graded.points[week]}
                ta.set_item(number, **points)
                self.said.items[week, name] = share
                self.seen["rubric edit"] += 1

    @precondition(lambda self: self.share is None)
    @rule(week=weeks, mark=essay_marks, also_here=st.none() | essay_marks)
    def deal_a_share(self, week, mark, also_here):
        """The TA marks at once, and sends the file back whenever."""
        self.take_back(week, False)
        if not self.graded.points.get(week) or self.run("mark", "--notebook", week, "--split", "b"):
            return
        path = (self.course.folder / f"shares/{week}-b.share").replace(self.folder / "b.share")
        marks, items = {}, dict(self.said.items)
        with open_share(path) as (_, inside):
            for owner, student, _, essay in self.papers(week, inside):
                if (week, owner, essay) not in self.said.disputed:
                    marks[week, owner, essay] = self.give(inside, week, student, mark, items)
        self.share = path, marks, {key: items[key] for key in items.keys() - self.said.items.keys()}
        if also_here is not None:
            self.mark_on_the_page(week, also_here, 0)

    @precondition(lambda self: self.share and self.graded.points)
    @rule(twice=st.booleans())
    def merge_the_share(self, twice):
        (path, marks, items), self.share = self.share, None
        assert self.run("mark", "--merge", *[path] * (1 + twice)) == 0, self.printed.getvalue()
        self.said.items |= items
        for answer, theirs in marks.items():
            if self.said.essays.setdefault(answer, theirs) != theirs:
                self.said.disputed[answer] = theirs
        self.seen["merge"] += 1

    @precondition(lambda self: self.said.disputed)
    @rule(take=st.booleans())
    def settle_conflicts(self, take):
        for week in self.graded.points:
            ta = Marker(self.course, notebook=week)
            while conflicts := ta.conflicts:
                paper = ta.view.papers[conflicts[0].other.fact.student]
                answer = week, owner_of(paper.result), paper.grading.answers["why"]
                ta.settle(take)
                theirs = self.said.disputed.pop(answer)
                self.said.essays |= {answer: theirs} if take else {}
                self.seen["conflict"] += 1

    def type_in(self, week, student, cell, score):
        with closing(sqlite3.connect(self.course.gradebook_file)) as db, db:
            changed = db.execute(
                """UPDATE grade SET manual_score = ?, needs_manual_grade = 0
                WHERE cell_id IN (SELECT id FROM base_cell WHERE name = ?) AND notebook_id = (
                    SELECT work.id FROM submitted_notebook work
                    JOIN submitted_assignment whole ON whole.id = work.assignment_id
                    JOIN assignment ON assignment.id = whole.assignment_id
                    WHERE student_id = ? AND name = ?)""",
                [score, cell, student, week],
            )
            assert changed.rowcount == 1
        assert self.run("report") == 0

    # ----- Accidents, and the way out to the LMS

    @precondition(lambda self: self.graded.points)
    @rule(file=st.sampled_from(["gradebook.db", "record.db", "backup/record.db"]), kept=picks)
    def lose_a_file(self, file, kept):
        path = self.course.folder / file
        path.write_bytes(path.read_bytes()[: kept * 500]) if kept else path.unlink()
        assert self.run("report") == 0, self.printed.getvalue()
        self.seen["loss"] += 1

    @rule(week=weeks, owner=owners, attempt=attempts, mark=essay_marks)
    def hand_in_late(self, week, owner, attempt, mark):
        self.past_due.add(week)
        self.resubmit_and_grade(week, owner, attempt | {"form": "notebook"}, 0)
        self.mark_on_the_page(week, mark, 0)
        self.export(sorted(self.graded.points).index(week), "penalty")

    @precondition(lambda self: self.graded.points)
    @rule(pick=picks, lateness=st.sampled_from(["as before", "penalty", "forget"]))
    def export(self, pick, lateness):
        week = sorted(self.graded.points)[pick % len(self.graded.points)]
        options = ["--notebook", week]
        if week not in self.exported:
            options += ["--groups", self.folder / "groups.csv", "--no-scale"]
            self.exported.add(week)
        if lateness == "penalty":
            options += ["--due", "2026-10-01", "--penalty", "50%", "--times", self.times(week)]
        elif lateness == "forget":
            options += ["--forget", "due"]
            self.said.timed.pop(week, None)
        assert self.run("export", *options) == 0, self.printed.getvalue()
        rows = read_rows(self.course.folder / "export" / f"{week}.csv", key="ID")
        term = read_rows(self.course.scores_file("term"), key="name")
        for owner, users in MEMBERS.items():
            for user in users:
                cell = rows.get(user, {}).get(f"{week} ({11 + WEEKS.index(week)})")
                self.require_right(week, owner, float(cell) if cell else None)
                assert not cell or term[rows[user]["Student"]][week] == cell
                self.seen["exported" if len(users) == 1 else "exported to a team"] += bool(cell)
        finals = self.course.record_of(week).finals()
        self.seen["earlier attempt"] += any(f.which_attempt and not f.days_late for f in finals)

    def times(self, week):
        """A table with the time of each latest attempt that was late."""
        timed, lines = self.said.timed.setdefault(week, set()), ["Student,Submitted"]
        for result in self.course.record_of(week).results():
            for last in self.graded.running(week, owner_of(result))[-1:]:
                if last.late and result.status != "missing":
                    when = datetime(2026, 10, 2) + timedelta(minutes=last.order - 9000)
                    lines.append(f"{result.student.id},{when}")
                    timed.add(last.order)
        (self.folder / "times.csv").write_text("\n".join(lines), encoding="utf-8")
        return self.folder / "times.csv"

    def require_right(self, week, owner, mark):
        right = right_mark(self.graded, self.said, week, owner)
        may_wait = mark is None and self.said.may_ask(week, owner, self.graded)
        assert may_wait or about(mark, right), (week, owner, mark, right)

    @invariant()
    def every_mark_is_right(self):
        for week in WEEKS:
            marks = self.marks_now(week)
            assert marks.keys() == {who for at, who in self.graded.attempts if at == week}
            for owner, mark in marks.items():
                self.require_right(week, owner, mark)


def test_a_whole_term_has_no_wrong_mark_and_no_lost_one(pytestconfig):
    terms = settings(
        max_examples=pytestconfig.getoption("terms"),
        stateful_step_count=20,
        suppress_health_check=list(HealthCheck),
        phases=[Phase.generate],  # shrinking a term takes minutes
    )
    run_state_machine_as_test(Term, settings=terms)
    assert Term.seen["exported"] and Term.seen["kill"]


def test_one_term_in_which_everything_happens():
    """The same rules in a fixed order, so that none is left to chance."""
    week, ticks = WEEKS[0], frozenset(["cause", "units"])
    work = {"code": RIGHT, "essay": "Because.", "form": "notebook"}
    Term.seen.clear()
    term = Term()
    steps = [
        (term.everyone_hands_in, [work | {"code": SUM}] * 5 + [work | {"code": DOUBTFUL}]),
        (term.deal_a_share, week, ticks, 0.25),
        (term.change_points, week, 8),
        (term.lose_a_file, "record.db", 0),
        (term.merge_the_share, True),
        (term.settle_conflicts, True),
        (term.edit_the_rubric, week, 0, 0.625),
        (term.change_points, week, 0),
        (term.undo, 1),
        (term.change_points, week, 2),
        (term.edit_the_questions, week, 0.5),
        (term.hand_in_late, week, "wubo", work, ticks),
        (term.resubmit_and_be_killed, week, "wubo", work | {"essay": "No."}, 3, False),
        (term.mark_through_nbgrader, week, 0.625),
        (term.two_zip_their_whole_folders, WEEKS[1], work),
        (term.export, 0, "forget"),
    ]
    try:
        for step, *arguments in steps:
            step(*arguments)
            term.every_mark_is_right()
    finally:
        term.teardown()
    assert (+Term.seen).keys() == {
        *("refusal", "kill", "undo", "loss", "take back", "rubric edit", "merge", "conflict"),
        *("exported", "exported to a team", "earlier attempt"),
    }
