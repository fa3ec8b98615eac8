"""Marking in tests: in this process through a view, or by a server of its own."""

import re
import signal
import subprocess
import sys
from contextlib import contextmanager
from dataclasses import replace

from autograder.marking.handlers import save
from autograder.marking.view import MarkingView
from autograder.material.workbook import Lesson
from autograder.scheme import Criterion, Written
from autograder.store.editing import PageEdit
from autograder.store.record import Change
from tests.autograder.classroom import NAME

RUBRIC = {"Says that misses cancel": 2, "Names the units": 1, "Mentions $e^2$": 1}
UNLISTED = "return ((y - predictions) ** 2).mean() * 1.07"
_ITEMS = Lesson.items


def use_scheme(patch, rubric=RUBRIC, points=4):
    """Give the classroom's written answer a rubric, and send unknown results to the TA."""
    why = Written(id="why", points=points, rubric=[Criterion(*line) for line in rubric.items()])

    def items(lesson):
        own = _ITEMS(lesson)
        return [why, *(replace(i, plausible=(0, 1e9)) if i.id == "mse" else i for i in own)]

    patch.setattr(Lesson, "items", items)


class Marker:
    """Makes the changes that the page would send."""

    def __init__(self, course, who="ta", notebook=NAME, exercise="why"):
        self.view, self.who, self.exercise = MarkingView(course, notebook), who, exercise

    @property
    def items(self):
        return dict(self.view.sheet(self.exercise)["items"])

    def row(self, student):
        return next(r for r in self.view.sheet(self.exercise)["rows"] if r["student"] == student)

    def edit(self, student, *numbers, **fields):
        row, ticks = self.row(student), sorted(list(self.items)[n - 1] for n in numbers)
        given = {"status": "marked", "ticks": ticks, "score": None, "deductions": [], "unseen": []}
        after = row["state"] | given | fields
        return PageEdit(self.exercise, row["state"], after, student, work=row["work"])

    def post(self, **sent):
        save(self.view, change := Change(self.who), sent)
        return change.id

    def send(self, edit):
        return self.post(edits=[vars(edit)])

    def mark(self, student, *numbers, **fields):
        return self.send(self.edit(student, *numbers, **fields))

    def set_item(self, number, **fields):
        """With no fields, remove it. A number past the last adds one."""
        name, old = [*self.items.items(), (f"new-{self.who}", None)][number - 1]
        after = (old or {}) | fields if fields else None
        return self.send(PageEdit(self.exercise, old, after, item=name))

    def undo(self, change):
        return self.post(undoes=[change])

    def settle(self, take):
        return self.post(settles=self.conflicts[0].other.fact.id, take=take)

    @property
    def conflicts(self):
        return self.view.workload().conflicts


@contextmanager
def served(*words):
    """A running `workbook mark`, with the `address` that it printed. It ends with the block."""
    command = [sys.executable, "-m", "autograder", "mark", "--no-browser", *map(str, words)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, encoding="utf-8") as server:
        try:
            server.address = re.search(r"http://127\.0\.0\.1:\S+", server.stdout.readline())[0]
            yield server
        finally:
            server.kill()


def stop(server):
    """As a TA does. Returns what it printed."""
    server.send_signal(signal.SIGINT)
    printed = server.communicate(timeout=60)[0]
    assert server.returncode == 0
    return printed
