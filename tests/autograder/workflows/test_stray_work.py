"""Work that comes by email, or from one student alone, must not replace a mark by accident."""

import os
from dataclasses import replace
from datetime import datetime

import pytest

from autograder.cli import main as command
from autograder.store.facts import Scheme
from autograder.store.record import Change
from tests.autograder.classroom import NAME, RIGHT, SUM, contents
from tests.autograder.lms_samples import write_table, write_zip
from tests.course.catalog import LESSONS, WORKBOOK

CANVAS = "leeann_4101_900{}_a.ipynb"
BLACKBOARD = "HW_ann_attempt_2026-10-0{}-20-30-10_a.ipynb"
ROSTER = 'Student,ID,SIS Login ID,Section,00_start_here (1)\n"Lee, Ann",4101,alee,A,\n'


@pytest.fixture
def two_notebooks(room, monkeypatch):
    lessons = {NAME: replace(LESSONS[NAME], master=room.master)}
    lessons["07_homework"] = LESSONS["07_homework"]
    monkeypatch.setattr(command, "find_workbook", lambda _: replace(WORKBOOK, lessons=lessons))


def email(room, student, day, *options):
    path = room.folder / f"{student}.ipynb"
    path.write_bytes(room.work(RIGHT, why=None))
    os.utime(path, (datetime(2026, 10, day).timestamp(),) * 2)
    return room.grade(*options, path=path)


def download(room, name, attempt, day, *options):
    work = room.work(f"{SUM}  # attempt {attempt}", why=None)
    return room.grade(*options, path=write_zip(room.folder, {name.format(attempt): (work, day)}))


@pytest.mark.parametrize(
    ("name", "student", "attempt", "packed", "score"),
    [
        (BLACKBOARD, "ann", 3, 9, "1"),  # made before the email
        (BLACKBOARD, "ann", 7, 9, "0"),  # made after it
        (CANVAS, "leeann_4101", 2, 3, "1"),  # downloaded before it
        (CANVAS, "leeann_4101", 2, 9, ""),  # nothing says
    ],
)
def test_an_attempt_first_seen_after_an_email_counts_only_if_it_is_later(
    room, name, student, attempt, packed, score
):
    download(room, name, 1, 1)
    email(room, student, 5)
    for _ in range(2):
        download(room, name, attempt, packed)
        assert room.export() == {student: score}


def test_the_ta_chooses_between_an_email_and_an_attempt_of_unknown_time(room):
    download(room, CANVAS, 1, 1)
    email(room, "leeann_4101", 5)
    assert "Held, with no score (1)" in download(room, CANVAS, 2, 9)
    email(room, "leeann_4101", 5, "--replace")
    download(room, CANVAS, 2, 9)
    assert room.export() == {"leeann_4101": "1"}


def test_an_email_that_comes_before_any_download_is_the_same_students(room):
    email(room, "alee", 5, "--roster", write_table(room.folder, ROSTER))
    download(room, CANVAS, 1, 1)
    assert room.scores == {"alee": "1"}


@pytest.mark.parametrize(
    ("first", "again", "next_week"),
    [
        ("{}_410{}_9001_a.ipynb", None, "ann_4100_9500_a.ipynb"),
        (
            "HW1_{}_attempt_2026-10-01-20-30-10_{}.ipynb",
            "HW1_ann_attempt_2026-10-02-20-30-10_a.ipynb",
            "HW2_ann_attempt_2026-10-08-20-30-10_a.ipynb",
        ),
        (
            "{}_7{}_assignsubmission_file/a.ipynb",
            "ann_70_assignsubmission_file/b.ipynb",
            "ann_95_assignsubmission_file/a.ipynb",
        ),
        (
            "550{1}-81 - {0} - Oct 1, 2026 926 PM/a.ipynb",
            "5500-81 - ann - Oct 2, 2026 926 PM/a.ipynb",
            "5500-82 - ann - Oct 8, 2026 926 PM/a.ipynb",
        ),
    ],
)
def test_one_student_who_sends_last_weeks_notebook_changes_nothing(
    room, two_notebooks, capsys, first, again, next_week
):
    names = [first.format(name, number) for number, name in enumerate(["ann", "bob"])]
    room.grade(path=write_zip(room.folder, dict.fromkeys(names, room.work(SUM))))
    before = contents(room.course.folder)
    stray = write_zip(room.folder, {next_week: (room.work(RIGHT), 8)})
    assert command.main(["grade", str(stray), "--course", str(room.course.folder)]) == 1
    assert f"--notebook {NAME}" in capsys.readouterr().err
    assert contents(room.course.folder) == before

    options = [] if again else ["--notebook", NAME]
    path = write_zip(room.folder, {again or next_week: (room.work(RIGHT), 8)})
    assert "0 -> 1" in room.grade(*options, path=path)


def test_an_email_replaces_a_mark_unasked_only_while_one_notebook_has_marks(room, two_notebooks):
    room.hand_in("ann", SUM, why=None), room.hand_in("bob", SUM, why=None)
    room.grade()
    assert "ann: 0 -> 1" in email(room, "ann", 5)
    room.course.record.add(Change("ta"), "07_homework", [("", Scheme("graded since"))])
    (room.folder / "bob.ipynb").write_bytes(room.work(RIGHT, why=None))
    words = ["grade", room.folder / "bob.ipynb", "--course", room.course.folder]
    assert command.main([*map(str, words)]) == 1
    assert room.scores == {"ann": "1", "bob": "0"}
