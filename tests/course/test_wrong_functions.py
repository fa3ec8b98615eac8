"""Wrong functions that only a telling call exposes. They are model-written and model-labelled."""

import json
from pathlib import Path

import pytest

from course_lib.checks.key_files import practice_key
from course_lib.checks.verdicts import Cause

ANSWERS = json.loads(Path(__file__).with_name("wrong_functions.json").read_text(encoding="utf-8"))
WRONG_RESULTS = (Cause.WRONG_VALUE, Cause.NAMED_MISTAKE, Cause.WRONG_ON_EDGE_CASE)


@pytest.mark.parametrize("answer", ANSWERS, ids=lambda answer: answer["exercise"])
def test_it_runs_and_is_refused(answer):
    namespace = {}
    exec(answer["source"], namespace)
    key = practice_key(answer["exercise"])
    verdict = key.judge(key.attempt(namespace[answer["function"]]))
    assert verdict.status == "not yet", answer["why"]
    # One answer draws fewer points up than across when values are tied, and so raises.
    if answer["exercise"] != "plot_normal_qq":
        assert verdict.cause in WRONG_RESULTS, verdict.message
