import sys
import threading

import numpy as np

from course_lib import check
from course_lib.checks.watchdog import Deadline
from tests.course_lib.checks.test_procedures import PRACTICE, interval


def spin():
    while True:
        try:
            sum(range(100))
        except Exception:
            continue


def test_nested_limits_share_one_thread_and_each_ends_its_own_block():
    before = set(threading.enumerate())
    with Deadline(600) as outer:
        with Deadline(0.05) as inner:
            assert len(set(threading.enumerate()) - before) <= 1
            spin()
        went_on = True
    assert went_on and inner.overran and not outer.overran


def test_an_outer_limit_ends_the_inner_block_too():
    went_on = False
    with Deadline(0.05) as outer:
        with Deadline(600) as inner:
            spin()
        went_on = True
    assert outer.overran and not (went_on or inner.overran)


def test_the_verdict_appears_though_the_tutor_cannot_be_imported(monkeypatch):
    monkeypatch.setitem(sys.modules, "course_lib.tutor", None)
    card = check("mse", lambda y, p: np.cos(y - p).mean())
    assert card.status == "not yet" and "the value is not" in card.message


def test_a_procedure_is_not_blamed_for_a_private_name_that_numpy_drops(monkeypatch):
    monkeypatch.delattr("numpy.random.bit_generator.randbits")
    assert PRACTICE.judge(PRACTICE.attempt(interval)).status == "correct"
