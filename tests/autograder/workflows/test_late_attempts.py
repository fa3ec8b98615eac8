"""Under a penalty: which attempt counts, and which attempts a stated time is about."""

from zipfile import ZipFile

import pytest

from autograder.lms.marks import RESUBMITTED, TIME_UNKNOWN
from autograder.lms.summary import UNTIMED
from tests.autograder.classroom import NAME, RIGHT, SUM, read_rows, workbook
from tests.autograder.marking.markers import Marker

LATE = ["--due", "2026-10-01", "--penalty", "10%"]


def blackboard(day):
    return f"HW_ann_attempt_2026-10-{day:02}-09-00-00_a.ipynb"


def hand_in(room, files, *options):
    return room.grade(*options, path=room.download("a.zip", files))


def exported(room, *options):
    said = workbook("export", *options, "--course", room.course.folder)
    rows = read_rows(room.course.folder / "export" / f"{NAME}.csv")
    assert [row[NAME] for row in read_rows(room.course.scores_file("term")).values()] == [
        row["score"] for row in rows.values()
    ]
    return [row["score"] for row in rows.values()], said


def times(room, text):
    (room.folder / "times.csv").write_text(f"Student,Submitted\n{text}\n", encoding="utf-8")
    return ["--times", room.folder / "times.csv"]


@pytest.mark.parametrize("together", [False, True], ids=["two downloads", "one download"])
@pytest.mark.parametrize(("day", "mark", "counts"), [(2, "4.5", 2), (5, "4", 1), (13, "4", 1)])
def test_the_best_attempt_after_its_penalty_counts(room, together, day, mark, counts):
    files = {blackboard(1): room.work(SUM), blackboard(day): room.work(RIGHT)}
    for download in [files] if together else [dict([one]) for one in files.items()]:
        hand_in(room, download)
    Marker(room.course).mark("ann", score=4)
    marks, said = exported(room, *LATE)
    assert marks == [mark] and f"ann: Attempt {counts} of 2 counts" in said
    with ZipFile(room.course.folder / "export" / f"{NAME}-feedback.zip") as pages:
        for page in (pages.read("ann.html").decode(), room.page("ann")):
            assert f"Attempt {counts} of 2 counts" in page and ("sum()" in page) == (counts == 1)
    assert exported(room, "--forget", "due")[0] == ["5"]


def test_an_earlier_essay_is_marked_only_if_it_could_come_out_better(room):
    hand_in(room, {blackboard(1): room.work(why="First."), blackboard(3): room.work(why="Second.")})
    exported(room, *LATE)

    def mark(score):
        ta = Marker(room.course)
        ta.mark("ann", score=score)
        return ta.view.papers["ann"].grading.answers["why"], exported(room)[0]

    assert mark(3.5) == ("First.", ["4.5"])  # the second could earn 4 at the most
    assert mark(1) == ("First.", [""])
    assert mark(4) == ("Second.", ["4"])


def test_of_attempts_that_are_equally_late_the_last_counts(room):
    hand_in(room, {blackboard(1): room.work(RIGHT, None), blackboard(2): room.work(SUM, None)})
    assert exported(room, "--due", "2026-10-05", "--penalty", "10%")[0] == ["0"]


def test_an_earlier_attempt_follows_a_change_of_points_and_replace_rules_it_out(room):
    late = {blackboard(9): room.work(RIGHT)}
    hand_in(room, {blackboard(1): room.work(SUM)} | late)
    Marker(room.course).mark("ann", score=2)
    room.set_written(why=8)
    hand_in(room, late)
    assert exported(room, *LATE)[0] == ["4"]
    hand_in(room, late, "--replace")
    assert exported(room)[0] == ["1"]


def test_a_stated_time_is_no_later_attempts_even_if_the_table_is_given_again(room):
    hand_in(room, {blackboard(2): room.work(SUM, None)})
    table = times(room, "ann,2026-10-01 23:50")
    exported(room, *LATE, *table)
    hand_in(room, {blackboard(4): room.work(RIGHT, None)})
    for options in ([], table):
        marks, said = exported(room, *options)
        assert marks == ["0.7"] and "since their time was given" in said
    assert exported(room, *times(room, "ann,2026-10-02 10:00"))[0] == ["0.9"]


def test_work_with_no_time_of_its_own_waits_for_a_new_one(room):
    room.hand_in("ann", SUM, None)
    room.grade()
    exported(room, *LATE, *times(room, "ann,2026-10-01 23:50"))
    room.hand_in("ann", RIGHT, None)
    room.grade()
    marks, said = exported(room, "--others-on-time")
    assert marks == [""] and RESUBMITTED in said
    assert exported(room, "--forget", "times", *times(room, "ann,2026-10-01 23:50"))[0] == ["1"]


def test_others_on_time_vouches_for_no_work_that_comes_later(room):
    room.hand_in("ann", SUM, None), room.hand_in("bo", RIGHT, None)
    room.grade()
    exported(room, *LATE, "--others-on-time")
    room.hand_in("ann", RIGHT, None), room.hand_in("cy", RIGHT, None)
    room.grade()
    marks, said = exported(room)
    assert marks == ["", "1", ""] and f"{TIME_UNKNOWN} (2):\n  ann; cy" in said
    assert exported(room, "--others-on-time")[0] == ["1"] * 3


def test_the_ta_is_told_of_an_earlier_attempt_that_has_no_time(room):
    for code in (RIGHT, f"{RIGHT}  # again"):
        room.hand_in("ann", code, None)
        room.grade()
    marks, said = exported(room, *LATE, *times(room, "ann,2026-10-03 09:00"))
    assert marks == ["0.8"] and UNTIMED in said
