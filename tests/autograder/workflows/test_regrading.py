"""Running `workbook grade` again: what is rerun, and what becomes of a TA's marks."""

from dataclasses import replace

import pytest
from nbformat import v4

from autograder.exercises import lesson_00_start_here as scheme
from autograder.material import digests
from tests.autograder.classroom import NAME, RIGHT, SUM, open_gradebook, result_of
from tests.autograder.lms_samples import write_zip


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
    assert (marked.rows["ann"]["max_score"], marked.rows["ann"].get("more")) == ("5", None)

    marked.set_written()
    marked.grade()
    assert (marked.scores, marked.rows["ann"]["max_score"]) == ({"ann": "1", "bob": "0"}, "1")

    marked.set_written(why=4)
    marked.grade()
    assert marked.export() == {"ann": "4", "bob": "2"} and "Nearly." in marked.page("ann")


def test_marks_follow_a_change_of_points_and_outlast_a_voiding(marked):
    for points, ann, bob in [(2, "2.5", "1"), (0, "1", "0"), (6, "5.5", "3"), (4, "4", "2")]:
        marked.set_written(why=points)
        marked.grade()
        assert marked.export() == {"ann": ann, "bob": bob}
        assert marked.rows["ann"]["max_score"] == str(1 + points)
    assert "Nearly." in marked.page("ann")


def test_voided_exercise_costs_nobody_and_needs_no_review(room, monkeypatch):
    change_exercise(monkeypatch, plausible=(0, 1e9), points=0)
    room.hand_in("ann", f"{RIGHT} * 1.3", why=None)
    room.grade()
    assert (room.export(), room.rows["ann"]["max_score"]) == ({"ann": "0"}, "4")


def test_mended_judge_does_not_leave_a_lower_mark_by_hand_in_force(marked, monkeypatch):
    marked.mark("bob", "mse_check", 0)
    first, *others = scheme.ITEMS[0].mistakes
    change_exercise(monkeypatch, mistakes=[replace(first, share=0.5), *others])
    assert "mark it again (1):\n  bob: mse" in marked.grade()


def test_change_to_the_judge_or_to_a_data_set_regrades(marked, monkeypatch):
    judge = marked.folder / "judge"
    judge.mkdir()
    monkeypatch.setattr(digests, "_JUDGE", [*digests._JUDGE, judge])
    assert "Run now: 0" in marked.grade()
    (judge / "matching.py").write_bytes(b"TOLERANCE = 1")
    assert "Run now: 2" in marked.grade()
    monkeypatch.setattr(digests, "data_digests", lambda _: {"wine": "edited"})
    assert "Run now: 2" in marked.grade()
    assert marked.export() == {"ann": "4", "bob": "2"}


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


@pytest.mark.parametrize("fault", ["cut off", "untouched"])
def test_resubmission_with_no_readable_work_leaves_the_earlier_mark(marked, fault):
    content = marked.work()[:900] if fault == "cut off" else marked.work(None, None)
    (marked.inbox / "ann.ipynb").write_bytes(content)
    for _ in range(2):
        assert "no work that can be graded (1):\n  ann: " in marked.grade()
        assert marked.export()["ann"] == "4" and fault in marked.rows["ann"]["notes"]

    marked.grade("--replace")
    assert marked.scores["ann"] == ("" if fault == "cut off" else "0")
    marked.hand_in("ann")
    marked.grade("--replace")
    assert marked.export()["ann"] == "4"


def test_grading_a_folder_again_leaves_an_emailed_correction(marked):
    (marked.folder / "bob.ipynb").write_bytes(marked.work(RIGHT))
    marked.grade(path=marked.folder / "bob.ipynb")
    assert "A later attempt has been graded already." in marked.grade()
    assert marked.export() == {"ann": "4", "bob": "3"}


def test_moodles_zips_are_put_in_order_by_their_times(room):
    for day, code in [(9, RIGHT), (2, SUM)]:
        files = {"Ann_71_assignsubmission_file/a.ipynb": (room.work(code), day)}
        room.grade(path=write_zip(room.folder, files))
    assert room.scores == {"Ann_71": "1"}


def test_the_same_work_handed_in_again_is_no_later(room):
    for day in (1, 8):
        name = f"HW_ann_attempt_2026-10-0{day}-20-30-10_a.ipynb"
        room.grade(path=room.download("a.zip", {name: room.work()}))
    assert result_of(room.course, NAME, "ann").submitted_at.day == 1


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
    [result] = room.course.record_of(NAME).results()
    assert (result.score, result.marked_late, result.student.lms_id) == (1, True, "4101")
    new = room.download("2.zip", {"leeann_LATE_4101_9002_a.ipynb": room.work(SUM)})
    assert "which may be later" in room.grade(path=new)
    room.grade("--replace", path=new)
    assert room.scores == {"leeann_4101": "0"}


def test_raising_a_limit_reruns_only_those_who_were_stopped(room):
    room.hand_in("ann")
    room.hand_in("bob", cells=[v4.new_code_cell("import os as stopped")])
    room.grade()
    assert "Run now: 1" in room.grade("--cell-seconds", "90")
    assert "Run now: 0" in room.grade()


def test_automatic_mark_altered_in_the_gradebook_is_put_back(marked):
    marked.export()
    with open_gradebook(marked.course.gradebook_file) as book:
        book.find_grade("mse_check", NAME, NAME, "bob").auto_score = 1
        book.db.commit()
    assert marked.export() == {"ann": "4", "bob": "2"}
    with open_gradebook(marked.course.gradebook_file) as book:
        assert book.find_submission(NAME, "bob").score == 2
