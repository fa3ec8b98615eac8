"""A grader that is killed, or that meets another."""

import os
import shutil
import signal
import sqlite3
import subprocess
import sys
import time
from contextlib import closing
from itertools import count
from pathlib import Path

import pytest

from autograder.cli.main import main
from autograder.store.record import Record
from tests.autograder.classroom import NAME, RIGHT, SUM, use_only
from tests.course.catalog import LESSONS

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs fork and SIGKILL")


def killed_at(room, step):
    """Grade in a child that is killed just before its `step`th save. False if it ends first."""
    if child := os.fork():
        status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        assert status in (0, -signal.SIGKILL)
        return status != 0
    steps = count()

    def fatal(save):
        def saving(*arguments, **options):
            if next(steps) == step:
                os.kill(os.getpid(), signal.SIGKILL)
            return save(*arguments, **options)

        return saving

    try:
        Path.replace, Record._write = fatal(Path.replace), fatal(Record._write)
        room.grade()
        os._exit(0)
    finally:
        os._exit(1)


@pytest.mark.filterwarnings("ignore:This process .* is multi-threaded")
def test_killed_before_any_save_of_a_first_run(room):
    room.hand_in("ann", why=None)
    room.grade()
    for step in count():
        shutil.rmtree(room.course.folder)
        if not killed_at(room, step):
            break
        room.grade()
        assert room.scores == {"ann": "1"}, step
    assert step > 10


@pytest.mark.filterwarnings("ignore:This process .* is multi-threaded")
def test_killed_before_any_save_of_a_regrade(room):
    room.hand_in("ann", SUM)
    room.hand_in("bob", SUM)
    room.grade()
    room.mark("ann", "why", 3)
    room.mark("bob", "why", 2)
    room.export()
    shutil.copytree(room.course.folder, room.folder / "before")
    room.hand_in("ann", RIGHT)
    room.hand_in("bob", RIGHT, why="Something else.")
    for step in count():
        shutil.rmtree(room.course.folder)
        shutil.copytree(room.folder / "before", room.course.folder)
        if not killed_at(room, step):
            break
        # Meanwhile each student has their old score, their new one or none, and never a mixture.
        ann, bob = room.course.record_of(NAME).results()
        assert ann.score in (3, None, 4)
        assert (bob.score, bob.awaiting_marks) in [(2, []), (None, []), (1, ["why"])]
        assert "ann: 3 -> 4" in room.grade(), step
        assert (room.scores, room.rows["bob"]["why"]) == ({"ann": "4", "bob": "1"}, ""), step
    assert step > 10


def pause_between_writes(grader, record):
    """A process that is paused in a transaction would keep everyone out of the record."""
    while True:
        grader.send_signal(signal.SIGSTOP)
        os.waitpid(grader.pid, os.WUNTRACED)
        try:
            for path in (record.path, record.backup):
                with closing(sqlite3.connect(path, timeout=0)) as db:
                    db.execute("BEGIN EXCLUSIVE")
            return
        except sqlite3.OperationalError:
            grader.send_signal(signal.SIGCONT)
            time.sleep(0.002)


@pytest.mark.thorough
def test_real_grader_refuses_a_second_and_resumes_after_sigkill(room, monkeypatch, capsys):
    use_only(monkeypatch, NAME, LESSONS[NAME].master)
    room.set_written()
    slow = "import time; time.sleep(0.1); "
    for number in range(8):
        room.hand_in(f"s{number}", (slow if number else "") + [RIGHT, SUM][number % 2])
    words = ["grade", str(room.inbox), "--course", str(room.course.folder), "--unconfined"]
    with subprocess.Popen([sys.executable, "-m", "autograder", *words]) as grader:
        try:
            while not any(room.course.record.kept.glob("run-*")):
                assert grader.poll() is None
                time.sleep(0.02)
            pause_between_writes(grader, room.course.record)
            assert main(words) == main(["mark", *words[2:4]]) == 1
            assert capsys.readouterr().err.count("is already running") == 2
        finally:
            grader.kill()
    assert "held" in {result.status for result in room.course.record_of(NAME).results()}
    room.grade()
    assert list(room.scores.values()) == ["1", "0"] * 4
