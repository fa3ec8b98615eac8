"""A procedure's key of format 2, which students hold, still gives a sensible card."""

import json
from functools import partial
from pathlib import Path
from zipfile import ZipFile

from autograder.exercises.procedures.grouped_fits import classical
from autograder.exercises.procedures.premium_interval import premium
from course_lib.checks.cards.card import verdict_html
from course_lib.checks.key_files import key_from
from course_lib.checks.verdicts import Cause


def test_a_sound_method_passes_and_a_listed_mistake_is_named():
    with ZipFile(Path(__file__).parent / "2" / "release.zip") as release:
        name = next(it for it in release.namelist() if it.endswith("/premium_interval.json"))
        key = key_from(json.loads(release.read(name)))
    assert key.judge(key.attempt(premium)).cause is Cause.RIGHT
    wrong = key.judge(key.attempt(partial(premium, method=classical)))
    assert wrong.mistake == "men taken as independent" and "too narrow" in wrong.message
    assert "<img" in verdict_html(wrong, key.points)
