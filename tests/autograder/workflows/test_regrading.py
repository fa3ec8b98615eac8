"""Running `workbook grade` again: what is rerun, and what becomes of a TA's marks."""

from dataclasses import replace

import pytest
from nbformat import v4

from autograder.exercises import lesson_00_start_here as scheme
from autograder.store.nbgrader_gradebook import open_gradebook
from tests.autograder.classroom import NAME, RIGHT, SUM


@pytest.fixture
def marked(room):
    room.hand_in("ann")
    room.hand_in("bob", SUM)
    room.grade()
    room.mark("ann", "why", 3, "Nearly.")
    room.mark("bob", "why", 2)
    return room


def change_exercise(monkeypatch, **changes):
    monkeypatch.setattr(scheme, "ITEMS", [replace(scheme.ITEMS[0], **changes), *scheme.ITEMS[1:]])


def test_only_new_and_changed_work_is_run_and_marks_are_kept(marked):
    printed = marked.grade()
    assert "Run now: 0; unchanged: 2." in printed and "moved" not in printed
    assert marked.scores == {"ann": "4", "bob": "2"}

    marked.hand_in("bob", RIGHT, why="  Because.\n")
    marked.hand_in("cy", why=None)
    printed = marked.grade()
    assert "Run now: 2; unchanged: 1." in printed
    assert "Scores that moved (1):\n  bob: 2 -> 3\n" in printed

    assert "Run now: 3" in marked.grade("--again")
    assert marked.export() == {"ann": "4", "bob": "3", "cy": "1"}
    assert "Nearly." in marked.page("ann")


def test_changed_exercise_reruns_even_students_who_are_not_in_this_download(marked, monkeypatch):
    first, *others = scheme.ITEMS[0].mistakes
    change_exercise(monkeypatch, mistakes=[replace(first, share=0.5), *others])
    (marked.inbox / "bob.ipynb").unlink()
    printed = marked.grade()
    assert "Run now: 2" in printed and "bob: 2 -> 2.5" in printed
    assert marked.export() == {"ann": "4", "bob": "2.5"}


def test_exercise_can_be_added_taken_out_and_put_back(marked):
    marked.set_written(why=4, more=2)
    assert "Run now: 2" in marked.grade()
    assert marked.scores == {"ann": "4", "bob": "2"}
    assert (marked.rows["ann"]["max_score"], marked.rows["ann"]["more"]) == ("7", "0")

    marked.set_written()
    marked.grade()
    assert (marked.scores, marked.rows["ann"]["max_score"]) == ({"ann": "1", "bob": "0"}, "1")

    marked.set_written(why=4)
    marked.grade()
    assert "why: changed since it was given 3" in marked.rows["ann"]["notes"]


def test_mark_out_of_other_points_is_not_exported(marked):
    marked.set_written(why=2)
    marked.grade()
    assert marked.export() == {"ann": "", "bob": ""}


@pytest.mark.parametrize("answer", ["On second thoughts, no.", None])
def test_changed_written_answer_awaits_a_mark_until_the_ta_looks(marked, answer):
    marked.hand_in("ann", why=answer)
    assert "mark it again (1):\n  ann: why" in marked.grade()
    marked.grade("--again")
    assert marked.export() == {"ann": "", "bob": "2"}
    assert marked.rows["ann"]["why"] == "" and "Nearly." not in marked.page("ann")
    with open_gradebook(marked.course.gradebook_file) as book:
        grade = book.find_grade("why", NAME, NAME, "ann")
        assert (grade.manual_score, grade.needs_manual_grade) == (3, True)

    marked.mark("ann", "why", 3)  # the Resolve button
    marked.grade("--again")
    assert marked.export()["ann"] == "4" and "Nearly." in marked.page("ann")


def test_blank_answer_that_is_filled_in_later_awaits_a_mark(room):
    room.hand_in("ann", why=None)
    room.grade()
    assert room.export() == {"ann": "1"}
    room.hand_in("ann")
    room.grade()
    assert room.export() == {"ann": ""}


@pytest.mark.parametrize(
    ("override", "code", "why", "exported"),
    [
        (0.5, SUM, "Because. ", "2.5"),  # the code is as it was
        (0.5, RIGHT, "Because.", ""),  # the old override must not cap the corrected answer
        (1, "return 0.0", "Because.", ""),  # nor pay for a worse one
        (1, RIGHT, "Because.", "3"),  # the TA and the grader agree
    ],
)
def test_override_holds_only_for_the_code_it_was_given_to(marked, override, code, why, exported):
    marked.mark("bob", "mse_check", override)
    marked.hand_in("bob", code, why)
    marked.grade()
    assert marked.export()["bob"] == exported


def test_review_that_a_ta_has_settled_stays_settled(room, monkeypatch):
    change_exercise(monkeypatch, plausible=(0, 1e9))
    room.hand_in("ann", f"{RIGHT} * 1.3", why=None)
    assert "deserve a look (1):\n  ann: mse" in room.grade()
    assert room.rows["ann"]["notes"] == "To review: mse."
    room.mark("ann", "mse_check", None)
    assert "Nothing awaits a mark" in room.grade("--again")


def test_held_resubmission_leaves_no_score_and_loses_no_mark(marked):
    (marked.inbox / "ann.ipynb").write_bytes(marked.work()[:900])
    assert "ann: 4 -> no score" in marked.grade()
    assert marked.rows["ann"]["status"] == "held" and marked.export()["ann"] == ""
    assert "An earlier attempt was graded" in marked.rows["ann"]["notes"]
    assert "no score yet" in marked.page("ann")
    assert not marked.course.marking_file("ann", NAME).exists()

    marked.hand_in("ann")
    marked.grade()
    assert marked.export()["ann"] == "4"


@pytest.mark.parametrize(
    ("older", "newer", "seen_before"),
    [
        ("leeann_4101_9001_a.ipynb", "leeann_LATE_4101_9002_a-1.ipynb", False),
        (
            "HW_ann_attempt_2026-10-01-20-30-10_a.ipynb",
            "HW_ann_attempt_2026-10-02-08-00-45_a.ipynb",
            False,
        ),
        ("Ann_71_assignsubmission_file/a.ipynb", "Ann_71_assignsubmission_file/a.ipynb", True),
    ],
)
def test_older_download_does_not_replace_a_newer_attempt(room, older, newer, seen_before):
    monday = room.download("monday.zip", {older: room.work(SUM)})
    if seen_before:
        room.grade(path=monday)
    room.grade(path=room.download("friday.zip", {newer: room.work(RIGHT)}))
    assert "A later attempt has been graded already." in room.grade(path=monday)
    assert list(room.scores.values()) == ["1"]


def test_tas_mended_copy_outlasts_the_broken_download_but_not_a_new_attempt(room):
    broken = room.download("1.zip", {"leeann_LATE_4101_9001_a.ipynb": room.work()[:900]})
    room.grade(path=broken)
    room.hand_in("leeann_4101")
    room.grade()
    room.grade(path=broken)
    [result] = room.course.results(NAME)
    assert (result.score, result.marked_late, result.student.lms_id) == (1, True, "4101")
    room.grade(path=room.download("2.zip", {"leeann_LATE_4101_9002_a.ipynb": room.work(SUM)}))
    assert room.scores == {"leeann_4101": "0"}


def test_raising_a_limit_reruns_only_those_who_were_stopped(room):
    room.hand_in("ann")
    room.hand_in("bob", cells=[v4.new_code_cell("import os as stopped")])
    room.grade()
    assert "Run now: 1" in room.grade("--cell-seconds", "90")
    assert "Run now: 0" in room.grade()


def test_automatic_mark_altered_in_the_gradebook_is_graded_again(marked):
    with open_gradebook(marked.course.gradebook_file) as book:
        book.find_grade("mse_check", NAME, NAME, "bob").auto_score = 1
        book.db.commit()
    assert marked.export() == {"ann": "4", "bob": ""}
    assert "Run now: 1" in marked.grade()
    assert marked.scores == {"ann": "4", "bob": "2"}


def test_deleted_gradebook_gives_no_zeros_and_is_filled_again(marked):
    marked.course.gradebook_file.unlink()
    assert marked.export() == {"ann": "", "bob": ""}
    marked.grade()
    assert marked.scores == {"ann": "1", "bob": "0"}
