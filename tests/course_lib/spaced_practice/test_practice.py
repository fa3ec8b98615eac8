"""`practice` and `progress` on the bundled bank, as a student uses them."""

import shutil
from pathlib import Path

import pytest

from benchmarks.practice import mastered_share
from course_lib import check, practice, progress
from course_lib.checks import progress_log
from course_lib.spaced_practice.controls import RoundControls
from course_lib.spaced_practice.mastery import saved_tries
from course_lib.spaced_practice.pools import banks
from course_lib.spaced_practice.rounds import Round
from course_lib.student import practicing

FORMATS = Path(__file__).parents[2] / "formats"
FIRST = "01_least_squares"


@pytest.fixture(autouse=True)
def a_student_at_work(tmp_path, monkeypatch):
    monkeypatch.delenv("WORKBOOK_BATCH")
    monkeypatch.setattr(progress_log, "LOG", tmp_path / progress_log.LOG_NAME)


def waiting():
    return practicing._typed_round.variant


def wrong_for(variant):
    others = [letter for letter in variant.options if letter not in variant.right]
    return (others or variant.right)[0] if variant.options else -987654.0


def test_a_round_gives_one_try_at_each_and_a_miss_shows_the_solution():
    assert "Problem 1 of 6" in practice("01").text
    missed = waiting()
    assert missed.answer.solution not in practice(answer="no idea").text
    assert not saved_tries()
    card = practice(answer=wrong_for(missed))
    assert card.status == "not yet" and missed.answer.solution in card.text
    assert "Reread" in card.html and "Problem 2 of 6" in card.text
    for _ in range(5):
        card = practice(answer=waiting().right)
    assert "5 of 6 right" in card.text
    assert [tried.is_right for tried in saved_tries()] == [False] + [True] * 5
    assert "No problem is waiting" in practice(answer="a").text


def test_a_miss_comes_back_first_with_new_numbers():
    practice("01")
    missed = waiting()
    practice(answer=wrong_for(missed))
    practice()
    assert waiting() != missed
    practice(answer=waiting().right)
    assert len({tried.problem for tried in saved_tries()}) == 1


def test_only_the_lessons_that_were_begun_are_mixed_and_mapped():
    assert "Answer something in a lesson first" in practice().text
    assert "Practice" not in progress().text
    check("indicator_meaning", "a")
    assert [bank.lesson for bank in practicing.begun_banks()] == [FIRST]
    count = len(banks()[FIRST].objectives)
    assert f"0 of {count} mastered. Objectives for today: {count} not yet tried" in progress().text
    assert progress("01").html.count("not yet tried") == count + 1


def test_a_solution_seen_in_another_cell_earns_nothing():
    one, other = Round([banks()[FIRST]]), Round([banks()[FIRST]])
    other._tasks = one._tasks
    right = one.variant.right
    one.answer(wrong_for(one.variant))
    other.answer(right)
    assert [tried.is_right for tried in saved_tries()] == [False]


def test_a_second_click_is_not_a_second_try():
    round = Round([banks()[FIRST]])
    controls = RoundControls(round)
    for _ in range(6):
        variant, (first, *_, last) = round.variant, controls.box.children[1].children
        if not variant.options or variant.is_all_that_apply:
            first.value = True if variant.options else "1"
        last.click(), last.click()
        onward = controls.box.children[-1]
        onward.click(), onward.click()
    assert len(saved_tries()) == 6 and "Round over" in controls.box.children[0].value


@pytest.mark.parametrize("format", ["1", "2"])
def test_an_old_progress_file_keeps_its_checks_beside_the_tries(format):
    shutil.copy(FORMATS / format / "progress.jsonl", progress_log.LOG)
    before = progress_log.read_log()
    practice("01")
    practice(answer=waiting().right)
    assert progress_log.read_log() == before != {} and len(saved_tries()) == 1


def test_a_lesson_without_problems_is_named():
    with pytest.raises(ValueError, match='no problems for "07"'):
        practice("07")


def test_six_weeks_of_guessing_master_little_and_of_knowing_much():
    core = [bank for name, bank in banks().items() if name < "07"]
    assert mastered_share(core, students=5) < 0.05
    assert mastered_share(core, students=1, knows=1) == 1
