"""`workbook undo`."""

import errno
import shutil
from itertools import count

from autograder.cli.main import main
from tests.autograder.classroom import NAME, RIGHT, SUM, killed_at, open_gradebook


def wrong_zip(room):
    files = {"ann.ipynb": room.work(SUM, why="Last year's."), "zed.ipynb": room.work()}
    return room.download("last year.zip", files)


def marked_then_spoiled(room):
    room.hand_in("ann")
    room.hand_in("bob", SUM)
    room.grade()
    room.mark("ann", "why", 3, "Nearly.")
    room.grade(path=wrong_zip(room))
    room.mark("ann", "why", 1, "Vague.")
    room.mark("zed", "why", 4)
    room.mark("bob", "why", 2)


def test_undo_takes_back_the_wrong_zip_and_no_mark_given_by_hand(room):
    marked_then_spoiled(room)
    room.grade(path=wrong_zip(room))  # it changes nothing, so it is not what is taken back
    printed = room.undo()
    assert "last year.zip" in printed and "ann: 1 -> 4" in printed and "\n  zed\n" in printed
    assert room.scores == room.export() == {"ann": "4", "bob": "2"}
    assert "Nearly." in room.page("ann") and "Vague." not in room.page("ann")
    assert not room.course.feedback_file("zed", NAME).exists()
    with open_gradebook(room.course.gradebook_file) as book:
        assert {s.student_id: s.score for s in book.assignment_submissions(NAME)} == {
            "ann": 4,
            "bob": 2,
        }
    assert "Run now: 0" in room.grade()

    room.grade(path=wrong_zip(room))
    assert room.export() == {"ann": "1", "bob": "2", "zed": "5"} and "Vague." in room.page("ann")


def test_undo_goes_back_step_by_step_to_an_empty_course(room, capsys):
    (room.folder / "class.csv").write_bytes(b"student\nann\nbob\n")
    room.hand_in("ann", RIGHT)
    room.grade()
    room.grade("--roster", room.folder / "class.csv")
    assert list(room.scores) == ["ann", "bob"]
    room.undo()
    assert (list(room.scores), room.course.roster(NAME)) == (["ann"], None)
    room.undo()
    assert room.course.notebooks() == [] and not room.course.scores_file(NAME).exists()
    assert main(["undo", "--course", str(room.course.folder)]) == 1
    assert "no `workbook grade` to take back" in capsys.readouterr().err
    room.grade()
    assert room.scores == {"ann": "1"}


def test_undo_that_meets_a_full_disk_at_any_save_is_finished_by_the_next(room, capsys):
    marked_then_spoiled(room)
    shutil.copytree(room.course.folder, room.folder / "before")
    where = ["--course", str(room.course.folder)]
    for save in count():
        shutil.rmtree(room.course.folder)
        shutil.copytree(room.folder / "before", room.course.folder)
        with killed_at(save, OSError(errno.ENOSPC, "No space left on device")):
            if main(["undo", *where]) == 0:
                break
        assert "The disk is full" in capsys.readouterr().err
        room.undo()
        assert room.scores == {"ann": "4", "bob": "2"}, save
    assert save > 4
