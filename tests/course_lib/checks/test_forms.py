import re
from dataclasses import asdict

import matplotlib.pyplot as plt
import numpy as np
import pytest

from autograder.material.keys import example_attempt
from course_lib.checks.attempts import Attempt
from course_lib.checks.forms import form_only
from course_lib.checks.judge import judge, judge_choice
from course_lib.checks.keys import Key, practice_key, practice_keys
from tests.course.catalog import every_notebook
from tests.course_lib.checks.schemes import verdict_on
from tests.course_lib.checks.test_judge import MEAN, POINTS, POSITIONS, SQUARES


@every_notebook
def test_a_form_only_key_accepts_every_right_answer_and_holds_none(name):
    for key in (key for key in practice_keys(name) if isinstance(key, Key)):
        bare = form_only(key)
        kept = asdict(bare) | {"calls": None, "rules": {}}
        assert not re.search("[1-9]", str([outcome["variants"] for outcome in kept["outcomes"]]))
        words = [*key.hints, key.otherwise, *(outcome.message for outcome in key.outcomes)]
        assert [text for text in words if text and text in f"{kept} {bare.rules}"] == []
        assert not bare.steps
        assert judge(bare, Attempt(started=False)).status == "not started"
        for outcome in key.outcomes if key.kind != "procedure" else ():
            for variant in outcome.variants if outcome.mistake is None else ():
                verdict = judge(bare, example_attempt(key, variant))
                assert (verdict.status, verdict.score) == ("answered", 0), key.id


@pytest.mark.parametrize(
    ("key", "right", "wrong", "malformed"),
    [
        (MEAN, np.mean, np.median, np.square),
        (SQUARES, np.square, np.sqrt, np.mean),
        (POSITIONS, lambda x: np.flatnonzero(x > 5), lambda x: [0], print),
        (POINTS, plt.hist, plt.plot, print),
    ],
)
def test_right_and_wrong_are_told_the_same(key, right, wrong, malformed):
    bare = form_only(key)
    assert verdict_on(right, bare) == verdict_on(wrong, bare)
    assert verdict_on(right, bare).status == "answered"
    assert verdict_on(malformed, bare).status == "not yet"


def test_a_question_keeps_only_its_letters():
    bare = form_only(practice_key("mse_units"))
    assert {judge_choice(bare, letter).status for letter in bare.explanations} == {"answered"}
    assert not bare.answer and not any(bare.explanations.values())
