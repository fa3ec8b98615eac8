import re

import matplotlib.pyplot as plt
import numpy as np
import pytest

from course_lib.checks.attempts import Attempt, Failure
from course_lib.checks.key_files import practice_key, practice_keys, scored
from course_lib.checks.records import as_json
from course_lib.checks.verdicts import Cause
from tests.course.catalog import every_notebook
from tests.course_lib.checks.schemes import verdict_on
from tests.course_lib.checks.test_judge import MEAN, POINTS, POSITIONS, SQUARES


@every_notebook
def test_a_form_only_key_accepts_every_right_answer_and_holds_none(name):
    for key in scored(practice_keys(name)):
        bare = key.form_only()
        kept = as_json(bare)
        assert not re.search("[1-9]", str([outcome.variants for outcome in bare.outcomes]))
        words = [*key.hints, key.otherwise, *(outcome.message for outcome in key.outcomes)]
        assert [text for text in words if text and text in str(kept)] == []
        assert not {"steps", "report", "explanations", "faults", "within", "sound"} & set(kept)
        assert bare.judge(Attempt(failure=Failure(Cause.BLANK, ""))).status == "not started"
        for outcome in key.outcomes if key.KIND != "procedure" else ():
            for variant in outcome.variants if outcome.mistake is None else ():
                verdict = bare.judge(key.example_attempt(variant))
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
    bare = key.form_only()
    assert verdict_on(right, bare) == verdict_on(wrong, bare)
    assert verdict_on(right, bare).status == "answered"
    assert verdict_on(malformed, bare).status == "not yet"


def test_a_question_keeps_only_its_letters():
    bare = practice_key("mse_units").form_only()
    assert {verdict_on(letter, bare).status for letter in bare.explanations} == {"answered"}
    assert not bare.right and not any(bare.explanations.values())
