"""Ticks, rubrics and the history, over the weeks of a term."""

from pathlib import Path
from zipfile import ZipFile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from autograder.coursework import Part
from autograder.marking import history
from autograder.store.editing import save_edits
from autograder.store.record import Change
from autograder.store.rubrics import rubric_of, with_ids
from autograder.workflows.opening import existing_course
from course_lib.errors import WorkbookError
from tests.autograder.classroom import NAME, SUM, open_gradebook, result_of, workbook
from tests.autograder.marking.markers import RUBRIC, UNLISTED, Marker, use_scheme


def test_ticks_and_comments_are_in_nbgraders_gradebook(trio):
    Marker(trio.course).mark("ann", 1, 3, comment="Good.")
    assert trio.export() == {"ann": "4", "bo": "", "cy": ""}
    with open_gradebook(trio.course.gradebook_file) as book:
        assert book.find_grade("why", NAME, NAME, "ann").score == 3
        assert book.find_comment("why", NAME, NAME, "ann").comment == "Good."


def test_changing_an_item_rescores_all_who_have_it_and_can_be_undone(trio):
    ta = Marker(trio.course)
    ta.mark("ann", 1, 2), ta.mark("bo", 2), ta.mark("cy", 1, score=2.5)
    change = ta.set_item(1, points=0.5)
    assert trio.export() == {"ann": "2.5", "bo": "2", "cy": "3.5"}
    ta.undo(change)
    removal = ta.set_item(2)
    assert trio.export() == {"ann": "3", "bo": "1", "cy": "3.5"}
    ta.undo(removal)
    assert trio.export() == {"ann": "4", "bo": "2", "cy": "3.5"}


@pytest.mark.parametrize(("points", "ticks", "total"), [(3, (1, 2, 4), "5"), (-3, (2, 4), "1")])
def test_ticks_add_up_to_no_more_than_the_points_and_no_less_than_0(trio, points, ticks, total):
    ta = Marker(trio.course)
    ta.set_item(4, text="Another", points=points)
    ta.mark("ann", *ticks)
    assert trio.export()["ann"] == total


def test_a_mark_that_the_answer_cannot_have_is_refused(trio):
    ta = Marker(trio.course)
    wrong = [{"score": score} for score in (300, 4.01, -1, float("nan"), "2", True)]
    for fields in [*wrong, {"extra": 4}, {"status": "auto"}, {"status": "outdated"}]:
        with pytest.raises(WorkbookError):
            ta.mark("ann", **fields)
    for fields in [{"points": 5}, {"text": " "}, {"removed": True}]:
        with pytest.raises(WorkbookError):
            ta.set_item(1, **fields)
    assert trio.export()["ann"] == ""


def test_a_change_sent_twice_is_made_once(trio):
    ta = Marker(trio.course)
    first, edits = Change("ta"), [ta.edit("ann", 1)]
    save_edits(ta.view.record, first, edits)
    ta.mark("ann", 2)
    assert save_edits(ta.view.record, first, edits) == 0
    assert len(history.changes(ta.view.record)) == 2
    assert trio.export()["ann"] == "2"


@pytest.mark.parametrize(("take", "total"), [(True, "2"), (False, "3")])
def test_a_change_from_a_page_that_is_out_of_date_is_set_aside(trio, take, total):
    ana, ben = Marker(trio.course, "ana"), Marker(trio.course, "ben")
    late = ben.edit("ann", 2)
    ana.mark("ann", 1)
    ben.send(late)
    assert [conflict.other.fact.who for conflict in ana.conflicts] == ["ben"]
    assert result_of(trio.course, NAME, "ann").marks[-1].score == 2 and trio.export()["ann"] == ""
    ana.settle(take)
    assert not ana.conflicts and trio.export()["ann"] == total


def test_identical_results_are_one_group_and_a_review_can_be_taken_back(room, monkeypatch):
    use_scheme(monkeypatch)
    codes = [UNLISTED, "return 1.07 * sum((y - predictions) ** 2) / len(y)", UNLISTED + "5", SUM]
    for student, code in zip("abcd", codes, strict=True):
        room.hand_in(student, code, why=None)
    room.grade()
    ta = Marker(room.course, exercise="mse")
    a, b, c, d = (ta.row(student)["group"] for student in "abcd")
    assert a == b and len({a, c, d}) == 3
    ta.mark("a", score=1), ta.mark("b", status="auto"), ta.mark("d", score=0.5)
    assert room.export() == {"a": "1", "b": "0", "c": "", "d": "0.5"}
    ta.mark("a", status="open"), ta.mark("d", status="auto")
    assert room.export() == {"a": "", "b": "0", "c": "", "d": "0"}
    assert result_of(room.course, NAME, "a").awaiting_review == ["mse"]


def test_undoing_a_resubmission_brings_back_the_ticks_of_the_first_answer(trio):
    Marker(trio.course).mark("ann", 1, comment="First.")
    first = Marker(trio.course).row("ann")["state"]
    trio.hand_in("ann", why="A second try.")
    trio.grade()
    ta = Marker(trio.course)
    assert ta.row("ann")["state"]["status"] == "outdated" and trio.export()["ann"] == ""
    ta.mark("ann", 2, 3, comment="Second.")  # the same score, by other items
    ta.set_item(1, points=1.5)
    workbook("undo", "--course", trio.course.folder)
    assert trio.export()["ann"] == "2.5"
    assert Marker(trio.course).row("ann")["state"] == first


def test_ticks_outlast_the_undoing_and_repeating_of_a_whole_grade(trio):
    trio.hand_in("di")
    trio.grade()
    Marker(trio.course).mark("di", 1, 2)
    workbook("undo", "--course", trio.course.folder)
    trio.grade()
    Marker(trio.course).set_item(2, points=0.5)
    assert trio.export()["di"] == "3.5"


def test_marks_follow_a_scheme_that_is_reworded_reordered_and_reweighted(trio, monkeypatch):
    ta = Marker(trio.course)
    ta.set_item(4, text="Ours", points=0.5)
    ta.mark("ann", 1, 4), ta.mark("bo", 2), ta.mark("cy", score=3)
    rubric = {"Names the units used": 1, "Says that misses cancel": 5, "Mentions $e^2$": 2}
    use_scheme(monkeypatch, rubric, points=8)
    trio.set_written(why=8)
    trio.grade()
    assert trio.export() == {"ann": "7", "bo": "2", "cy": "7"}
    assert [item["text"] for item in Marker(trio.course).items.values()] == [*rubric, "Ours"]
    workbook("undo", "--course", trio.course.folder)
    assert trio.export() == {"ann": "3.5", "bo": "2", "cy": "4"}


def test_a_score_given_by_nbgrader_itself_outranks_earlier_ticks(trio):
    Marker(trio.course).mark("ann", 1)
    trio.export()
    trio.mark("ann", "why", 3.5)
    Marker(trio.course).set_item(1, points=1)
    assert trio.export()["ann"] == "4.5" and "Not met" not in trio.page("ann")


TEXTS = st.sampled_from([*RUBRIC, "Names the unit", "Says misses cancel", "Quite another thing"])
SCHEMES = st.lists(st.tuples(TEXTS, st.integers(-1, 3)), max_size=4, unique_by=lambda one: one[0])


@settings(max_examples=150, derandomize=True)
@given(st.lists(SCHEMES, min_size=1, max_size=4))
def test_any_schemes_give_their_own_items_and_lose_none_that_could_be_ticked(schemes):
    known = {}
    for scheme in schemes:
        part = Part("why", "", 4, True, rubric=scheme)
        listed = with_ids(part, known)
        known |= {item.id: item for item in listed}
        rubric = rubric_of(4, listed, known, {})
        assert rubric.items.keys() == known.keys()
        assert [(rubric.items[i].text, rubric.items[i].points) for i in rubric.offered] == scheme
        assert with_ids(part, known) == listed


def test_a_folder_from_1_0_0_is_marked_on_with_its_extra_credit(tmp_path):
    with ZipFile(Path(__file__).parents[2] / "formats/1/course.zip") as archive:
        archive.extractall(tmp_path)
    student, homework = "sample001_4101", "07_homework"
    with open_gradebook(tmp_path / "gradebook.db") as book:
        book.find_grade("discussion", homework, homework, student).extra_credit = 2
        book.db.commit()
    course = existing_course(tmp_path)
    before = result_of(course, homework, student)
    ta = Marker(course, notebook=homework, exercise="discussion")
    state = ta.row(student)["state"]
    assert (state["extra"], state["comment"]) == (2, "Name the limits too.")
    assert result_of(course, homework, student) == before and before.score == 19
    ta.set_item(1, text="Compares", points=state["score"] - 1)
    ta.mark(student, 1)
    assert result_of(course, homework, student).score == 18
    ta.undo(ta.mark(student, 1, extra=0))
    assert result_of(course, homework, student).extra_credit == 2

    assert b"image/png" in course.marking_file(student, homework).read_bytes()
    workbook("export", "--course", tmp_path)
    page = course.feedback_file(student, homework).read_text("utf-8")
    assert "<math" in page and "$H" not in page and "<img" not in page


def test_a_tas_items_and_ticks_outlast_a_voiding_and_the_undoing_of_new_points(trio, monkeypatch):
    ta = Marker(trio.course)
    ta.set_item(1, points=1.5), ta.set_item(4, text="Ours", points=0.5)
    ta.mark("ann", 1, 4), ta.mark("bo", score=2.5)
    for points, ann, bo in [(0, "1", "1"), (8, "5", "6")]:
        use_scheme(monkeypatch, {text: n * points / 4 for text, n in RUBRIC.items()}, points)
        trio.set_written(why=points)
        trio.grade()
        assert [trio.export()[student] for student in ("ann", "bo")] == [ann, bo]
    trio.undo(), trio.undo()
    assert trio.export() == {"ann": "3", "bo": "3.5", "cy": ""}


def test_an_item_that_came_after_a_mark_is_not_held_against_the_student(trio):
    ta = Marker(trio.course)
    ta.mark("ann", 1)
    ta.set_item(4, text="Came later", points=1)
    assert trio.export()["ann"] == "3" and "Came later" not in trio.page("ann")
    assert ta.row("ann")["state"]["unseen"] == ["new-ta"]
    ta.mark("ann", 1)
    trio.export()
    assert "Came later" in trio.page("ann") and not ta.row("ann")["state"]["unseen"]
