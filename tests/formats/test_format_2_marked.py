"""A generated class that release 2.0.0 left in mid-marking. Never regenerate the sample.

The marks here are those that 2.0.0 itself gives after the same commands.
"""

import errno
import shutil
from itertools import count
from pathlib import Path
from zipfile import ZipFile

import pytest

from autograder.cli.main import main
from autograder.marking import history
from autograder.store.folder import CourseFolder
from autograder.store.shares import open_share
from autograder.upgrade import upgrade_share
from tests.autograder.classroom import NAME, killed_at, read_rows, result_of, workbook
from tests.autograder.marking.markers import Marker

# ann is late, and has a changed and an added item. bo has a free score and an override, and cy an
# accepted review and extra credit. di handed in again, and ed's mark is in conflict. flo's share
# was merged once, and marked on since.
MARKS = {"ann": "2.7", "bo": "3", "cy": "3.5", "di": "", "ed": "", "flo": "2", "gus": ""}


def unpacked(folder):
    shutil.rmtree(folder, ignore_errors=True)
    with ZipFile(Path(__file__).parent / "2/marked.zip") as archive:
        archive.extractall(folder)
    return CourseFolder(folder)


@pytest.fixture
def course(tmp_path):
    return unpacked(tmp_path / "course")


def exported_marks(course):
    workbook("export", "--course", course.folder)
    rows = read_rows(course.folder / "export" / f"{NAME}.csv")
    return {student: row["score"] for student, row in rows.items()}


def merge(course):
    return workbook("mark", "--course", course.folder, "--merge", share_of(course))


def share_of(course):
    return course.folder / "shares" / f"{NAME}-sam.share"


def test_every_mark_tick_comment_and_option_is_kept_with_who_gave_it(course):
    assert exported_marks(course) == MARKS
    ta = Marker(course)
    assert [item["points"] for item in ta.items.values()] == [1.5, 1, 1, -0.5]
    states = {student: ta.row(student)["state"] for student in MARKS}
    assert [len(state["ticks"]) for state in states.values()] == [3, 1, 2, 1, 1, 1, 0]
    assert [states["di"][name] for name in ("status", "comment")] == ["outdated", "First thoughts."]
    marks = result_of(course, NAME, "bo").marks
    assert [(mark.marked_by, mark.comment) for mark in marks] == [("ben", "Nearly."), ("ana", "")]
    assert [line.fact.who for line, *_ in history.changes(ta.view.record, "flo")] == ["sam"]
    ta.set_item(4, points=-1)
    ta.settle(take=True)
    assert exported_marks(course) == MARKS | {"ann": "2.25", "ed": "4.5"}


def test_only_the_rest_of_a_half_merged_share_is_taken_in(course):
    before = share_of(course).read_bytes()
    assert "conflict" not in merge(course) and "taken in: 0" in merge(course)
    assert exported_marks(course) == MARKS | {"flo": "2.5"}
    assert share_of(course).read_bytes() == before


def test_an_old_share_is_marked_on_and_merged(course):
    upgrade_share(share_of(course))
    with open_share(share_of(course)) as (_, inside):
        ta = Marker(inside, "sam")
        assert ta.row("flo")["state"]["comment"] == "Good source."
        ta.mark("flo", 2, 3, 5), ta.mark("gus", 1), ta.set_item(1, points=2)
    assert "conflict" not in merge(course)
    assert exported_marks(course) == MARKS | {"ann": "3.15", "cy": "4", "flo": "3.5", "gus": "3"}


def test_undo_brings_back_the_earlier_answer_with_its_mark(course):
    workbook("undo", "--course", course.folder)
    assert Marker(course).row("di")["state"]["comment"] == "First thoughts."
    assert result_of(course, NAME, "di").score == 2
    assert exported_marks(course) == MARKS | {"di": "2"}


def test_with_its_gradebook_lost_it_keeps_the_scores_and_comments(course):
    course.gradebook_file.unlink()
    marks = exported_marks(course)
    assert [marks[student] for student in ("ann", "bo", "cy", "flo")] == ["2.7", "3", "3.5", "2"]
    assert result_of(course, NAME, "bo").marks[0].comment == "Nearly."


def test_an_upgrade_that_meets_a_full_disk_is_finished_by_the_next_command(tmp_path):
    for save in count(0, 5):
        course = unpacked(tmp_path / "course")
        with killed_at(save, OSError(errno.ENOSPC, "No space left on device")):
            if main(["export", "--course", str(course.folder)]) == 0:
                break
        assert exported_marks(course) == MARKS, save
    assert save > 40
