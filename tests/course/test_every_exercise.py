"""What must hold for every exercise. Choose one notebook with, say, `-k 07_homework`."""

from functools import cache

import pytest

from autograder.authoring.selftests import SELF_TESTS, BuiltNotebook
from course_lib.checks.key_files import scored
from course_lib.checks.kinds.problem import ProblemKey
from tests.course.catalog import LESSONS, every_notebook


@cache
def subject_of(name, secrets):
    return BuiltNotebook(LESSONS[name], [f"secret {number}" for number in range(secrets)])


@pytest.fixture
def subject(name, request):
    return subject_of(name, request.config.getoption("--secrets"))


@pytest.mark.parametrize("self_test", SELF_TESTS)
@every_notebook
def test_what_every_workbook_is_tested_for(subject, self_test):
    assert list(self_test(subject)) == []


@every_notebook
def test_every_exercise_has_hints_and_named_mistakes(subject):
    for key in scored(subject.practice.values()):
        # Those explain every choice, and test_bank.py looks at the mistakes of problems.
        if not (key.offered or isinstance(key, ProblemKey)):
            assert key.hints, key.id
            assert any(outcome.mistake for outcome in key.outcomes), key.id
