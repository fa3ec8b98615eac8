from datetime import date, timedelta
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from course_lib.spaced_practice.mastery import Try, Urgency, objectives_of
from course_lib.spaced_practice.pools import BankProblem, LessonBank
from course_lib.spaced_practice.schedule import ROUND_SIZE, plan_round


def bank(lesson):
    """Three objectives, with three problems each."""
    problems = [BankProblem(f"{lesson}{o}{n}", [o], "", 5) for o in (1, 2, 3) for n in "xyz"]
    return LessonBank(lesson, ["one", "two", "three"], problems)


BANKS = [bank(lesson) for lesson in "ABCD"]


def day(number):
    return date(2026, 9, 1) + timedelta(number)


def first_objective(*results):
    tries = [Try("A1x", 0, is_right, day(number)) for number, is_right in results]
    return objectives_of(BANKS, tries)[0]


@pytest.mark.parametrize(
    ("results", "is_mastered"),
    [
        ([(0, True), (1, True), (5, True)], True),
        ([(0, False), (1, True), (2, True), (2, True), (3, True)], True),
        ([(0, True), (0, True), (0, True), (1, True)], False),
        ([(0, True), (1, True), (1, False), (2, True)], False),
        ([(0, True), (1, True), (2, True), (9, False)], False),
    ],
)
def test_mastery_takes_three_days_running_without_a_miss(results, is_mastered):
    assert first_objective(*results).is_mastered == is_mastered


def test_an_objective_is_due_daily_until_mastered_and_then_weekly():
    learning = first_objective((0, True))
    assert [learning.urgency(day(n)) for n in (0, 1)] == [Urgency.RESTING, Urgency.DUE]
    mastered = first_objective((0, True), (1, True), (2, True))
    assert [mastered.urgency(day(n)) for n in (8, 9)] == [Urgency.RESTING, Urgency.DUE]


def test_what_was_missed_comes_first_with_new_numbers_and_then_what_is_due():
    tries = [Try("B2x", 1, True, day(0)), Try("C3y", 4, False, day(0)), Try("D1x", 0, True, day(1))]
    missed, due, *new = plan_round(BANKS, tries, day(1), Random(0))
    assert missed.problem.id == "C3y" and missed.variant != 4
    assert due.problem.id in ("B2y", "B2z")
    assert not any(task.problem.id.startswith("D1") for task in new)


def test_a_first_round_mixes_the_lessons():
    tasks = plan_round(BANKS, [], day(0), Random(0))
    assert len({task.bank.lesson for task in tasks[:4]}) == 4


@given(st.lists(st.booleans(), max_size=60), st.integers(1, 4), st.randoms(use_true_random=True))
def test_a_round_is_full_and_no_variant_returns_before_its_pool_is_used_up(results, lessons, rng):
    tries = []
    for number, is_right in enumerate(results):
        tasks = plan_round(BANKS[:lessons], tries, day(number // 6), rng)
        assert len({task.problem.id for task in tasks}) == ROUND_SIZE
        seen = {it.variant for it in tries if it.problem == tasks[0].problem.id}
        assert tasks[0].variant not in seen or len(seen) == 5
        tries.append(Try(tasks[0].problem.id, tasks[0].variant, is_right, day(number // 6)))
