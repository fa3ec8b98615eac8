"""A report may be sound, and then nothing but the student's verdict tells it from a flawed one."""

import json
from dataclasses import replace

import numpy as np
import pytest

from autograder.kinds.item import KeyRequest
from autograder.scheme import Mistake, Referee, Right
from course_lib.checks.attempts import Attempt

SOUND = Referee(
    id="center",
    points=2,
    calls=lambda rng: [(rng.exponential(5, n),) for n in (9, 14)],
    conclusion="a center of {0:.1f}",
    right=[Right(np.mean, "The total depends on the mean.")],
    flawed=None,
    may_be_sound=True,
    mistakes=[Mistake("median", np.median, "A median does not scale up to a total.")],
)
FLAWED = replace(
    SOUND,
    right=[Right(np.median, "Half lie below it.")],
    flawed=Mistake("mean", np.mean, "A few large values pull it up."),
    mistakes=[],
)


def told(report, method, *, is_sound=False, in_exam=False):
    def center(values):
        return method(values)

    if is_sound:
        center.is_sound = True
    key = report.key(KeyRequest())
    key = key.form_only() if in_exam else key
    sent = json.dumps(key.attempt(center).without_words().to_json())
    return key.judge(Attempt.from_json(json.loads(sent)))


@pytest.mark.parametrize("in_exam", [False, True])
@pytest.mark.parametrize("method", [np.mean, lambda values: round(np.mean(values), 3)])
def test_untouched_code_earns_nothing_and_does_not_tell_which_it_is(method, in_exam):
    verdict = told(SOUND, method, in_exam=in_exam)
    assert verdict == told(FLAWED, method, in_exam=in_exam)
    assert (verdict.status, verdict.score) == ("not started", 0)
    assert "`center.is_sound = True`" in verdict.message


def test_nothing_is_wrong_is_right_only_of_the_sound_report():
    assert told(SOUND, np.mean, is_sound=True).score == 2
    verdict = told(FLAWED, np.mean, is_sound=True)
    assert (verdict.score, verdict.mistake) == (0, "mean")


@pytest.mark.parametrize("is_sound", [False, True])
def test_a_repair_is_judged_by_its_results_so_hedging_gains_nothing(is_sound):
    assert told(SOUND, np.median, is_sound=is_sound).mistake == "median"
    assert told(FLAWED, np.median, is_sound=is_sound).score == 2


def test_an_exam_key_is_the_same_for_both():
    sound, flawed = (report.key(KeyRequest()).form_only() for report in (SOUND, FLAWED))
    assert sound == flawed
    assert told(SOUND, np.mean, is_sound=True, in_exam=True).status == "answered"


def test_a_sound_report_must_allow_its_own_answer():
    assert not list(SOUND.definition_faults())
    assert "may_be_sound" in next(replace(SOUND, may_be_sound=False).definition_faults())
