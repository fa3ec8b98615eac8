"""Code that works with Colab's libraries. `.ci/colab` checks the cards that it gets there."""

import re
import warnings
from importlib import import_module

import pytest

from course_lib import check
from course_lib.checks.attempts import attempt_calls
from course_lib.checks.key_files import practice_key
from course_lib.checks.libraries import changes
from course_lib.checks.libraries.changes import changes_in_code
from course_lib.checks.libraries.removed import GRADER_VERSIONS, REMOVED
from course_lib.checks.verdicts import Cause, Verdict
from course_lib.student.readiness import Readiness
from tests.colab.older_code import BROKEN_SINCE, STILL_FINE, WRONG_ANYWHERE, as_answer
from tests.course.catalog import ROOT


def seen_at_the_grader(line):
    answer = as_answer(line)
    tried = attempt_calls(answer, lambda: [answer([1.0], [1.0])])
    return tried.library_changes + changes_in_code(line)


@pytest.mark.parametrize("line", BROKEN_SINCE)
def test_the_grader_knows_what_has_changed(line):
    assert seen_at_the_grader(line)


@pytest.mark.parametrize("line", STILL_FINE + WRONG_ANYWHERE)
def test_other_code_is_not_put_down_to_the_libraries(line):
    assert not seen_at_the_grader(line)


def test_the_list_of_removed_names_is_about_the_pinned_versions():
    pins = (ROOT / "constraints.txt").read_text("utf-8").replace("scikit-learn", "sklearn")
    for library, version in GRADER_VERSIONS.items():
        assert re.search(rf"^{library}=={version[0]}\.{version[1]}\.", pins, re.MULTILINE)
    for name in re.findall(r"\bnumpy\.(\w+)", REMOVED["numpy"]):
        assert not hasattr(import_module("numpy"), name)


def test_a_card_cautions_only_where_the_library_is_older(monkeypatch):
    def mse(y, predictions):
        warnings.warn("Conversion of an array with ndim > 0", DeprecationWarning, stacklevel=1)
        return ((y - predictions) ** 2).mean()

    assert not check("mse", mse).cautions
    monkeypatch.setattr(changes, "_installed", lambda library: (0, 1))
    card = check("mse", mse)
    assert card.status == "correct"
    assert "no longer allows using an array" in card.html.partition("<details")[0]
    verdicts = [(practice_key("mse"), Verdict(Cause.RIGHT, ""))]
    readiness = Readiness("00", verdicts, {}, [], library_changes={"mse": list(card.cautions)})
    assert not readiness.is_ready
    assert "The grader lacks" in str(readiness)
