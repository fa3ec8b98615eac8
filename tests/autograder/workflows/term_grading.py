"""What students, `grade`, `undo` and the author do in a term that is played at random.

Two assignments are handed in on Canvas by two students and by a team of two.
"""

import io
import json
import os
import tempfile
from collections import Counter
from contextlib import ExitStack, redirect_stderr, redirect_stdout
from copy import deepcopy
from dataclasses import replace
from datetime import datetime
from itertools import count
from pathlib import Path

import pytest
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    precondition,
    rule,
)
from nbformat import v4

from autograder.cli import main as command
from autograder.exercises import lesson_00_start_here as scheme
from autograder.material.student_copies import make_student_copy
from autograder.material.workbook import Lesson
from autograder.scheme import Criterion, Written
from autograder.store.facts import RunStarted
from course_lib.notebook.cells import answer_metadata, check_metadata
from tests.autograder.classroom import (
    NAME,
    RIGHT,
    SUM,
    contents,
    killed_at,
    small_course,
    written_cell,
)
from tests.autograder.lms_samples import zipped
from tests.autograder.workflows.term_model import (
    DOUBTFUL,
    SCHEME_ITEMS,
    Attempt,
    Graded,
    Said,
    right_mark,
)
from tests.course.catalog import LESSONS, WORKBOOK

WEEKS = ["01_first", "02_second"]
MEMBERS = {"leeann": ["4101"], "wubo": ["4102"], "teamred": ["4103", "4104"]}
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
        "code": st.sampled_from([RIGHT, SUM, DOUBTFUL]),
        "essay": st.sampled_from(["Because.", "On second thoughts."]),
        "form": st.sampled_from(["notebook", "notebook", "whole folder", "cut off"]),
    }
)


essay_marks = st.sampled_from([0, 0.25, 1]) | st.frozensets(
    st.sampled_from([*SCHEME_ITEMS, "ours"]), min_size=1
)


def owner_of(result):
    return result.student.id.partition("_")[0]


def about(mark, right):
    """A penalty is rounded to two decimals."""
    return mark == right or (None not in (mark, right) and abs(mark - right) < 0.006)


class GradedTerm(RuleBasedStateMachine):
    seen = Counter()

    def __init__(self):
        super().__init__()
        self.stack, self.numbers = ExitStack(), count(9001)
        self.folder = Path(self.stack.enter_context(tempfile.TemporaryDirectory()))
        self.course = self.stack.enter_context(small_course(self.folder)).course
        patch = self.stack.enter_context(pytest.MonkeyPatch.context())
        lessons = {w: replace(LESSONS[NAME], name=w, master=self.folder / w) for w in WEEKS}
        patch.setattr(command, "find_workbook", lambda _: replace(WORKBOOK, lessons=lessons))
        patch.setattr(Lesson, "items", lambda lesson: self.scheme(lesson.name))
        (self.folder / "roster.csv").write_text(ROSTER, encoding="utf-8")
        (self.folder / "groups.csv").write_bytes(b"Student,Group\ncng,Team Red\ndoz,Team Red\n")
        self.points, self.lms, self.downloads = {}, {week: {} for week in WEEKS}, []
        self.graded, self.earlier = Graded(), []
        self.said, self.past_due, self.share = Said(), set(), None
        self.exported = set()
        self.credit_for_sum, self.wording = dict.fromkeys(WEEKS, 0), dict.fromkeys(WEEKS, "")
        for week in WEEKS:
            self.write_master(week, 4)

    def teardown(self):
        self.stack.close()

    def run(self, *words):
        with redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()) as self.printed:
            return command.main([*map(str, words), "--course", str(self.course.folder)])

    def work(self, week, attempt):
        notebook = make_student_copy(self.folder / week)
        notebook.cells[-4].source = f"def mse(y, predictions):\n    {attempt.code}"
        notebook.cells[-1].source = attempt.essay
        notebook.cells.insert(1, v4.new_code_cell(f"# saved at {attempt.order}", id="saved"))
        return json.dumps(notebook).encode()

    def scheme(self, week):
        points, code = self.points[week], scheme.ITEMS[0]
        summed = replace(code.mistakes[0], share=self.credit_for_sum[week])
        rubric = [
            Criterion(f"{name} {name} {name}{self.wording[week]}", share * points)
            for name, share in SCHEME_ITEMS.items()
        ]
        code = replace(code, plausible=(0, 1e9), mistakes=[summed])
        return [code, Written(id="why", points=points, rubric=rubric)]

    def marks_now(self, week):
        finals = self.course.record_of(week).finals() if self.last_run() else []
        return {owner_of(f.result): f.mark for f in finals if f.result.status != "missing"}

    @initialize(first=st.lists(attempts, min_size=6, max_size=6))
    def everyone_hands_in(self, first):
        for week in WEEKS:
            for owner in MEMBERS:
                self.hand_in(week, owner, first.pop(), 0)
        self.grade(2, True, None, False)
        self.mark_on_the_page(WEEKS[0], frozenset(["cause", "ours"]), 0.5)

    @rule(week=weeks, owner=owners, attempt=attempts, member=picks)
    def resubmit_and_grade(self, week, owner, attempt, member):
        self.hand_in(week, owner, attempt, member)
        self.grade(len(self.downloads) - 1, False, None, False)

    @rule(week=weeks, owner=owners, attempt=attempts, member=picks)
    def hand_in(self, week, owner, attempt, member):
        attempt = Attempt(next(self.numbers), **attempt, late=week in self.past_due)
        content, ending = self.work(week, attempt), "ipynb"
        if attempt.form == "cut off":
            content = content[:300]
        elif attempt.form == "whole folder":
            [other] = set(WEEKS) - {week}
            practice = self.work(other, replace(attempt, code="return 7", essay="Practice."))
            content, ending = zipped({f"{week}.ipynb": content, f"{other}.ipynb": practice}), "zip"
        user = MEMBERS[owner][member % len(MEMBERS[owner])]
        label = owner + "_LATE" * attempt.late
        self.lms[week][owner] = attempt, f"{label}_{user}_{attempt.order}_{week}.{ending}", content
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
        assert "--notebook" in self.printed.getvalue()
        assert contents(self.course.folder) == before
        self.seen["refusal"] += 1

    def last_run(self):
        exists = (self.course.backup / "record.db").exists()
        return [fact.change for fact in exists and self.course.record.of_kind(RunStarted) or []][
            -1:
        ]

    def take(self, path, week, held, options, kill, give_up):
        after, steps = deepcopy(self.graded), self.last_run()
        after.points[week], after.credit_for_sum[week] = (
            self.points[week],
            self.credit_for_sum[week],
        )
        for owner, attempt in held.items():
            after.attempts.setdefault((week, owner), set()).add(attempt)
        if kill is not None:
            with killed_at(kill):
                was_killed = self.run("grade", path, *options) == 130
            self.seen["kill"] += was_killed
            for owner, mark in self.marks_now(week).items():
                either = (right_mark(one, self.said, week, owner) for one in (self.graded, after))
                assert mark is None or any(about(mark, right) for right in either)
            if give_up and self.last_run() != steps:
                assert self.run("undo") == 0
                return
        assert self.run("grade", path, *options) == 0, self.printed.getvalue()
        if self.last_run() != steps:
            self.earlier.append(self.graded)
        else:
            assert after == self.graded
        self.graded = after

    @precondition(lambda self: self.earlier)
    @rule(kill=st.none() | st.integers(0, 12))
    def undo(self, kill):
        with killed_at(1000 if kill is None else kill):
            status = self.run("undo")
        assert status == 0 or self.run("undo") == 0
        self.graded = self.earlier.pop()
        self.seen["undo"] += 1

    # ----- What the author does

    @rule(week=weeks, points=st.sampled_from([0, 2, 4, 8]))
    def change_points(self, week, points):
        self.write_master(week, points)
        self.grade_the_latest(week)

    @rule(week=weeks, credit=st.sampled_from([0, 0.5]))
    def edit_the_questions(self, week, credit):
        """Reword the prompt and the rubric, and correct the key."""
        self.wording[week], self.credit_for_sum[week] = " too" * (not self.wording[week]), credit
        self.write_master(week, self.points[week])
        self.grade_the_latest(week)

    def grade_the_latest(self, week):
        latest = max(n for n, (_, its_week, _) in enumerate(self.downloads) if its_week == week)
        self.grade(latest, True, None, False)

    def write_master(self, week, points):
        cells = [v4.new_markdown_cell(f"Paragraph {n} of the lesson {week}, " * 2) for n in "abc"]
        answer = "def mse(y, predictions):\n    ### BEGIN SOLUTION\n    ### END SOLUTION"
        cells.append(v4.new_code_cell(answer, metadata=answer_metadata("mse")))
        cells.append(v4.new_code_cell('check("mse", mse)', metadata=check_metadata("mse", 1)))
        cells.append(v4.new_markdown_cell(f"Say why{self.wording[week]}."))
        cells.append(written_cell("why", points))
        for number, cell in enumerate(cells):
            cell.id = f"cell-{number}"
        (self.folder / week).write_text(json.dumps(v4.new_notebook(cells=cells)), encoding="utf-8")
        self.points[week] = points
