"""Moodle's worksheets: one for each assignment, and each with the times of its own day."""

from zipfile import ZipFile

from autograder.lms.marks import RESUBMITTED
from autograder.store.record import Change
from autograder.workflows.rosters import keep_roster
from tests.autograder.classroom import NAME, SUM, read_rows, workbook

LATE = ["--due", "2026-10-01", "--penalty", "10%"]


def worksheet(room, name, number=101, day="1 October"):
    (room.folder / name).write_text(
        "Identifier,Full name,Grade,Maximum Grade,Last modified (submission)\n"
        f'Participant {number},Bo Ray,,5.00,"{day} 2026, 9:00 AM"\n',
        encoding="utf-8",
    )
    return room.folder / name


def download(room, *work):
    files = {"Bo Ray_101_assignsubmission_file/a.ipynb": room.work(*work, why="")}
    return room.download("lab.zip", files)


def exported(room, *options):
    said = workbook("export", *options, "--course", room.course.folder)
    rows = read_rows(room.course.folder / "export" / f"{NAME}.csv", key="Identifier")
    return rows["Participant 101"]["Grade"], said


def test_another_assignments_worksheet_does_not_replace_this_ones(room):
    room.grade("--roster", worksheet(room, "lab.csv"), path=download(room))
    other = room.course.record_of("07_homework")
    own, for_course = keep_roster(room.course, other, worksheet(room, "homework.csv", 201))
    other.add(Change("ta"), [("", own)])
    assert for_course is None
    assert exported(room)[0] == "1"
    assert "Participant 201" in room.course.roster("07_homework").read_text(encoding="utf-8")
    assert room.course.roster("05_cross_validation") is None


def test_a_new_attempt_does_not_inherit_the_old_ones_time(room):
    room.grade("--roster", worksheet(room, "first.csv"), path=download(room, SUM))
    for _ in range(2):
        room.grade(path=download(room))
        mark, said = exported(room, *LATE)
        assert mark == "" and RESUBMITTED in said
    assert exported(room, "--forget", "due")[0] == "1"
    later = worksheet(room, "later.csv", day="5 October")
    assert exported(room, later, *LATE)[0] == "0.6"
    room.grade("--roster", later, path=download(room))
    assert exported(room, *LATE)[0] == "0.6"


def test_an_emailed_notebook_gets_a_page_that_moodle_can_route(room):
    room.hand_in("Bo Ray", why="")
    room.grade("--roster", worksheet(room, "lab.csv"))
    assert exported(room)[0] == "1"
    with ZipFile(room.course.folder / "export" / f"{NAME}-feedback.zip") as pages:
        assert pages.namelist() == ["Bo Ray_101_assignsubmission_file_feedback.html"]
