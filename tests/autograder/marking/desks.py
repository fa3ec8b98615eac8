"""Marking in tests: in this process through a desk, or by a server of its own."""

import re
import signal
import subprocess
import sys
from contextlib import contextmanager
from dataclasses import replace

from autograder.marking.desk import open_desks
from autograder.material.workbook import Lesson
from autograder.scheme import Criterion, Written
from autograder.store.history import Change, Edit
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
        self.desk, self.who, self.exercise = open_desks(course)[notebook], who, exercise

    @property
    def items(self):
        return {name: item for name, item in self.desk.sheet(self.exercise)["items"] if item}

    def row(self, student):
        return next(r for r in self.desk.sheet(self.exercise)["rows"] if r["student"] == student)

    def edit(self, student, *numbers, **fields):
        row, ticks = self.row(student), sorted(list(self.items)[n - 1] for n in numbers)
        after = row["state"] | {"status": "marked", "ticks": ticks, "score": None} | fields
        return Edit(self.exercise, row["state"], after, student, work=row["work"])

    def send(self, edit):
        change = Change(self.who, [edit])
        with self.desk.history(to_write=True) as history:
            history.require_sound(edit)
            history.make(change)
        return change.id

    def mark(self, student, *numbers, **fields):
        return self.send(self.edit(student, *numbers, **fields))

    def set_item(self, number, **fields):
        """With no fields, remove it. A number past the last adds one."""
        name, old = [*self.items.items(), (f"new-{self.who}", None)][number - 1]
        return self.send(
            Edit(self.exercise, old, (old or {}) | fields if fields else None, item=name)
        )

    def undo(self, change):
        with self.desk.history(to_write=True) as history:
            return history.undo([change], Change(self.who, []))

    def settle(self, take):
        with self.desk.history(to_write=True) as history:
            history.settle(history.conflicts()[0].id, Change(self.who, []), take=take)

    @property
    def conflicts(self):
        return self.desk.standing().conflicts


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
