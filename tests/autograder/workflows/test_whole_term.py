"""Whole terms, played at random against a simple model of the right marks.

Two assignments are handed in on Canvas by two students and by a team of two.
"""

import io
import json
import os
import sqlite3
import tempfile
from collections import Counter
from contextlib import ExitStack, closing, redirect_stderr, redirect_stdout
from copy import deepcopy
from dataclasses import dataclass, field, replace
from datetime import datetime
from itertools import count
from pathlib import Path

import pytest
from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)
from nbformat import v4

from autograder.cli import main as command
from autograder.exercises import lesson_00_start_here as scheme
from autograder.material.student_copies import make_student_copy
from autograder.store.facts import RunStarted
from course_lib.notebook.cells import answer_metadata, check_metadata
from tests.autograder.classroom import (
    NAME,
    RIGHT,
    SUM,
    contents,
    killed_at,
    read_rows,
    small_course,
    written_cell,
)
from tests.autograder.lms_samples import zipped
from tests.course.catalog import LESSONS, WORKBOOK

WEEKS = ["01_first", "02_second"]
MEMBERS = {"leeann": ["4101"], "wubo": ["4102"], "teamred": ["4103", "4104"]}
DOUBTFUL = f"{RIGHT} * 1.3"
AUTOMATIC = {RIGHT: 1, SUM: 0, DOUBTFUL: 0}
ROSTER = """\
Student,ID,SIS Login ID,Section,01_first (11),02_second (12)
    Points Possible,,,,5,5
"Lee, Ann",4101,alee,A,,
"Wu, Bo",4102,bwu,A,,
"Ng, Cy",4103,cng,A,,
"Oz, Di",4104,doz,A,,
"""
weeks, owners = st.sampled_from(WEEKS), st.sampled_from(list(MEMBERS))
picks = st.integers(0, 50)
attempts = st.fixed_dictionaries(
    {
        "code": st.sampled_from(list(AUTOMATIC)),
        "essay": st.sampled_from(["Because.", "On second thoughts."]),
        "form": st.sampled_from(["notebook", "notebook", "whole folder", "cut off"]),
    }
)


@dataclass(frozen=True)
class Attempt:
    order: float
    code: str
    essay: str
    form: str


@dataclass
class Graded:
    """All that `grade` decides, and so all that `undo` takes back."""

    attempts: dict = field(default_factory=dict)  # by week and owner: every one that was given
    points: dict = field(default_factory=dict)  # by week, of the essay

    def counting(self, week, owner):
        readable = [a for a in self.attempts.get((week, owner), ()) if a.form != "cut off"]
        latest = max(readable, key=lambda attempt: attempt.order, default=None)
        # Canvas does not say whether an attempt came before an email, so a person must.
        is_undecided = any(a.form == "emailed" for a in readable) and latest.form != "emailed"
        return None if is_undecided else latest


class Term(RuleBasedStateMachine):
    seen = Counter()

    def __init__(self):
        super().__init__()
        self.stack, self.numbers = ExitStack(), count(9001)
        self.folder = Path(self.stack.enter_context(tempfile.TemporaryDirectory()))
        self.course = self.stack.enter_context(small_course(self.folder)).course
        patch = self.stack.enter_context(pytest.MonkeyPatch.context())
        lessons = {w: replace(LESSONS[NAME], name=w, master=self.folder / w) for w in WEEKS}
        patch.setattr(command, "find_workbook", lambda _: replace(WORKBOOK, lessons=lessons))
        patch.setattr(scheme, "ITEMS", [replace(scheme.ITEMS[0], plausible=(0, 1e9))])
        (self.folder / "roster.csv").write_text(ROSTER, encoding="utf-8")
        (self.folder / "groups.csv").write_bytes(b"Student,Group\ncng,Team Red\ndoz,Team Red\n")
        self.points, self.lms, self.downloads = {}, {week: {} for week in WEEKS}, []
        self.graded, self.earlier = Graded(), []
        self.shares, self.overrides = {}, {}  # by week, owner and the text that was marked
        for week in WEEKS:
            self.change_points(week, 4)

    def teardown(self):
        self.stack.close()

    def run(self, *words):
        with redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()) as self.said:
            return command.main([*map(str, words), "--course", str(self.course.folder)])

    def work(self, week, attempt):
        notebook = make_student_copy(self.folder / week)
        notebook.cells[-3].source = f"def mse(y, predictions):\n    {attempt.code}"
        notebook.cells[-1].source = attempt.essay
        notebook.cells.insert(1, v4.new_code_cell(f"# saved at {attempt.order}", id="saved"))
        return json.dumps(notebook).encode()

    def right_mark(self, week, owner, graded=None):
        """The mark, or None if there must be none. Also whether the TA may be asked first."""
        graded = graded or self.graded
        if (attempt := graded.counting(week, owner)) is None:
            return None, False
        share = self.shares.get((week, owner, attempt.essay)) if graded.points[week] else 0
        override = self.overrides.get((week, owner, attempt.code))
        if share is None or (attempt.code == DOUBTFUL and override is None):
            return None, False
        code = AUTOMATIC[attempt.code] if override is None else override
        was_overridden = any(key[:2] == (week, owner) for key in self.overrides)
        return code + share * graded.points[week], was_overridden and override is None

    def marks_now(self, week):
        results = self.course.record_of(week).results() if self.last_run() else []
        return {r.student.id.partition("_")[0]: r for r in results if r.status != "missing"}

    @initialize(first=st.lists(attempts, min_size=6, max_size=6))
    def everyone_hands_in(self, first):
        for week in WEEKS:
            for owner in MEMBERS:
                self.hand_in(week, owner, first.pop(), 0)
        self.grade(2, True, None, False)
        self.mark_by_hand(WEEKS[0], 0.75, 0.5)

    @rule(week=weeks, owner=owners, attempt=attempts, member=picks)
    def resubmit_and_grade(self, week, owner, attempt, member):
        self.hand_in(week, owner, attempt, member)
        self.grade(len(self.downloads) - 1, False, None, False)

    @rule(week=weeks, owner=owners, attempt=attempts, member=picks)
    def hand_in(self, week, owner, attempt, member):
        attempt = Attempt(next(self.numbers), **attempt)
        content, ending = self.work(week, attempt), "ipynb"
        if attempt.form == "cut off":
            content = content[:300]
        elif attempt.form == "whole folder":
            [other] = set(WEEKS) - {week}
            practice = self.work(other, replace(attempt, code="return 7", essay="Practice."))
            content, ending = zipped({f"{week}.ipynb": content, f"{other}.ipynb": practice}), "zip"
        user = MEMBERS[owner][member % len(MEMBERS[owner])]
        self.lms[week][owner] = attempt, f"{owner}_{user}_{attempt.order}_{week}.{ending}", content
        path = self.folder / f"{attempt.order}.zip"
        path.write_bytes(zipped({name: file for _, name, file in self.lms[week].values()}))
        self.downloads.append((path, week, {who: own[0] for who, own in self.lms[week].items()}))

    @precondition(lambda self: self.course.exists)
    @rule(week=weeks, code=st.sampled_from([RIGHT, SUM]), essay=st.just("Because."))
    def email_a_correction(self, week, code, essay):
        if given := self.graded.attempts.get((week, "leeann")):
            order = max(attempt.order for attempt in given) + next(self.numbers) / 1e6
            attempt, path = Attempt(order, code, essay, "emailed"), self.folder / "alee.ipynb"
            path.write_bytes(self.work(week, attempt))
            os.utime(path, (datetime(2026, 10, 1).timestamp(),) * 2)  # the day of every zip
            self.take(path, week, {"leeann": attempt}, ["--notebook", week], None, False)

    @rule(
        week=weeks, owner=owners, attempt=attempts, kill=st.integers(0, 25), give_up=st.booleans()
    )
    def resubmit_and_be_killed(self, week, owner, attempt, kill, give_up):
        self.hand_in(week, owner, attempt, 0)
        self.grade(len(self.downloads) - 1, True, kill, give_up)

    @rule(pick=picks, named=st.booleans(), kill=st.none() | picks, give_up=st.booleans())
    def grade(self, pick, named, kill, give_up):
        path, week, held = self.downloads[pick % len(self.downloads)]
        options = ["--roster", self.folder / "roster.csv"]
        if not named and 2 * sum(one.form == "whole folder" for one in held.values()) >= len(held):
            self.be_refused(path, *options)
            named = True
        self.take(path, week, held, options + ["--notebook", week] * named, kill, give_up)

    @rule(week=weeks, attempt=attempts)
    def two_zip_their_whole_folders(self, week, attempt):
        for owner in ("leeann", "wubo"):
            self.hand_in(week, owner, attempt | {"form": "whole folder"}, 0)
        self.be_refused(self.downloads[-1][0])

    def be_refused(self, *words):
        before = contents(self.course.folder)
        assert self.run("grade", *words) == 1
        assert "--notebook" in self.said.getvalue()
        assert contents(self.course.folder) == before
        self.seen["refusal"] += 1

    def last_run(self):
        exists = (self.course.backup / "record.db").exists()
        return [fact.change for fact in exists and self.course.record.of_kind(RunStarted) or []][
            -1:
        ]

    def take(self, path, week, held, options, kill, give_up):
        after, steps = deepcopy(self.graded), self.last_run()
        after.points[week] = self.points[week]
        for owner, attempt in held.items():
            after.attempts.setdefault((week, owner), set()).add(attempt)
        if kill is not None:
            with killed_at(kill):
                was_killed = self.run("grade", path, *options) == 130
            self.seen["kill"] += was_killed
            for owner, result in self.marks_now(week).items():
                either = [self.right_mark(week, owner, one)[0] for one in (self.graded, after)]
                assert not result.is_final or result.score in either
            if give_up and self.last_run() != steps:
                assert self.run("undo") == 0
                return
        assert self.run("grade", path, *options) == 0, self.said.getvalue()
        if self.last_run() != steps:
            self.earlier.append(self.graded)
        else:  # an older attempt, which no later download could make count
            assert all(after.counting(week, who) == self.graded.counting(week, who) for who in held)
        self.graded = after

    @precondition(lambda self: self.earlier)
    @rule(kill=st.none() | st.integers(0, 12))
    def undo(self, kill):
        with killed_at(1000 if kill is None else kill):
            status = self.run("undo")
        assert status == 0 or self.run("undo") == 0
        self.graded = self.earlier.pop()
        self.seen["undo"] += 1

    @rule(week=weeks, share=st.sampled_from([0, 0.25, 0.75, 1]), settle=st.sampled_from([0, 0.5]))
    def mark_by_hand(self, week, share, settle):
        for owner, result in self.marks_now(week).items():
            if (attempt := self.graded.counting(week, owner)) is None:
                continue
            if points := self.graded.points[week]:
                self.type_in(week, result.student.id, "why", share * points)
                self.shares[week, owner, attempt.essay] = share
            if "mse" in result.awaiting_review + result.awaiting_marks:
                self.type_in(week, result.student.id, "mse_check", settle)
                self.overrides[week, owner, attempt.code] = settle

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

    @rule(week=weeks, points=st.sampled_from([0, 2, 4, 8]))
    def change_points(self, week, points):
        cells = [v4.new_markdown_cell(f"Paragraph {n} of the lesson {week}, " * 2) for n in "abc"]
        answer = "def mse(y, predictions):\n    ### BEGIN SOLUTION\n    ### END SOLUTION"
        cells.append(v4.new_code_cell(answer, metadata=answer_metadata("mse")))
        cells.append(v4.new_code_cell('check("mse", mse)', metadata=check_metadata("mse", 1)))
        cells.append(written_cell("why", points))
        for number, cell in enumerate(cells):
            cell.id = f"cell-{number}"
        (self.folder / week).write_text(json.dumps(v4.new_notebook(cells=cells)), encoding="utf-8")
        self.points[week] = points

    @precondition(lambda self: self.graded.points)
    @rule(pick=picks)
    def lose_the_gradebook(self, pick):
        self.course.gradebook_file.unlink()
        self.grade(pick, True, None, False)

    @precondition(lambda self: self.graded.points)
    @rule(pick=picks)
    def export(self, pick):
        week = sorted(self.graded.points)[pick % len(self.graded.points)]
        options = ["--notebook", week, "--groups", self.folder / "groups.csv", "--no-scale"]
        assert self.run("export", *options) == 0, self.said.getvalue()
        rows = read_rows(self.course.folder / "export" / f"{week}.csv", key="ID")
        for owner, users in MEMBERS.items():
            right, may_ask = self.right_mark(week, owner)
            for user in users:
                cell = rows.get(user, {}).get(f"{week} ({11 + WEEKS.index(week)})")
                assert (float(cell) if cell else None) in ({right, None} if may_ask else {right})
                self.seen["exported" if len(users) == 1 else "exported to a team"] += bool(cell)

    @invariant()
    def every_mark_is_right(self):
        for week in WEEKS:
            results = self.marks_now(week)
            assert results.keys() == {who for at, who in self.graded.attempts if at == week}
            for owner, result in results.items():
                right, may_ask = self.right_mark(week, owner)
                final = result.score if result.is_final else None
                assert final == right or (may_ask and final is None), (week, owner, result)
                assert result.max_score == 1 + self.graded.points[week]


def test_a_whole_term_has_no_wrong_mark_and_no_lost_one(pytestconfig):
    terms = settings(
        max_examples=pytestconfig.getoption("terms"),
        stateful_step_count=20,
        suppress_health_check=list(HealthCheck),
        phases=[Phase.generate],  # shrinking a term takes minutes
    )
    run_state_machine_as_test(Term, settings=terms)
    assert (+Term.seen).keys() == {"refusal", "kill", "undo", "exported", "exported to a team"}
