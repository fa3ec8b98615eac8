"""What must hold for every exercise. Choose one notebook with, say, `-k 07_homework`."""

import pytest

from autograder.authoring.selftests import SELF_TESTS, BuiltNotebook, no_wrong_answer_passes
from course_lib.checks.key_files import read_keys, scored
from course_lib.checks.kinds.problem import ProblemKey
from tests.course.catalog import LESSONS, NOTEBOOKS, every_notebook
from tests.course.grading_keys import SECRET
from tests.sampling import sampled

ATTACKED = ["00_start_here", "04_bootstrap", "07_homework"]


@pytest.fixture
def subject(name, grading_keys, pytestconfig):
    secrets = [f"secret {number}" for number in range(pytestconfig.getoption("--secrets"))]
    built = BuiltNotebook(LESSONS[name], secrets)
    built._grading |= {(key.id, SECRET): key for key in grading_keys(LESSONS[name])}
    return built


@pytest.mark.parametrize("name", sampled(NOTEBOOKS, always=ATTACKED))
def test_no_wrong_answer_passes(subject):
    assert list(no_wrong_answer_passes(subject)) == []


@every_notebook
def test_what_else_every_workbook_is_tested_for(subject):
    others = (test for test in SELF_TESTS if test is not no_wrong_answer_passes)
    assert [fault for test in others for fault in test(subject)] == []


@every_notebook
def test_every_exercise_has_hints_and_named_mistakes(name):
    for key in scored(read_keys(LESSONS[name].keys)):
        # Those explain every choice, and test_bank.py looks at the mistakes of problems.
        if not (key.offered or isinstance(key, ProblemKey)):
            assert key.hints, key.id
            assert any(outcome.mistake for outcome in key.outcomes), key.id
