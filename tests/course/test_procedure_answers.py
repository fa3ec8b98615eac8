"""Model-written, model-labelled answers that were once misjudged. `why` says what each is."""

import json
from pathlib import Path

import pytest

from course_lib.checks.key_files import practice_key
from course_lib.checks.verdicts import Cause
from tests.sampling import sampled

ANSWERS = json.loads(Path(__file__).with_name("procedure_answers.json").read_text("utf-8"))


@pytest.mark.parametrize(
    "answer", sampled(ANSWERS, always=ANSWERS[::3]), ids=lambda it: it["exercise"]
)
def test_only_the_sound_answers_pass(answer):
    names, key = {}, practice_key(answer["exercise"])
    exec(answer["source"], names)
    verdict = key.judge(key.attempt(names[answer["function"]]))
    wanted = Cause.RIGHT if answer["truth"] == "sound" else Cause.BROKEN_PROMISE
    assert verdict.cause is wanted, (answer["why"], verdict.message)
