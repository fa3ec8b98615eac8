"""The tutor helps with a student's own changes to a report, and keeps the report's flaw secret."""

import pytest

from autograder.kinds.report_code import report_statements
from course_lib.checks.key_files import practice_key
from course_lib.checks.kinds.referee import RefereeKey
from tests.course_lib.tutor.cells import told

REPORT = """
def f(y, p):
    sse = np.sum((y - p) ** 2)
    df = len(y) - 1
    return np.sqrt(sse / df)
"""
SOLUTION = """
def f(y, p):
    return np.sqrt(np.sum((y - p) ** 2) / (len(y) - 2))
"""


@pytest.fixture
def report_key(stepped_key):
    report = report_statements(f"{REPORT}### BEGIN SOLUTION{SOLUTION}### END SOLUTION")
    return RefereeKey(**vars(stepped_key), untouched=[None] * 3, report=report)


def test_a_key_sorts_the_reports_statements_and_an_exam_hides_that(report_key):
    assert report_key.report == {
        "sound": ["sse = np.sum((y - p) ** 2)", "return np.sqrt(sse / df)"],
        "flawed": ["df = len(y) - 1"],
    }
    built = practice_key("father_estimate")
    assert built.report["flawed"]
    assert not built.form_only().report


@pytest.mark.parametrize(("old", "new"), [("df", "count"), ("y - p", "y + p"), ("sqrt", "log")])
def test_a_change_elsewhere_does_not_give_the_flaw_away(report_key, stepped_key, old, new):
    cell = REPORT.replace(old, new)
    assert 3 in told(stepped_key, cell).lines
    verdict = told(report_key, cell)
    assert 3 not in verdict.lines
    assert "len(y)" not in verdict.message and "degrees of freedom" not in verdict.message


def test_a_slip_in_the_repair_is_located(report_key):
    assert told(report_key, REPORT.replace("- 1", "- 3")).lines == (3,)


def test_a_sound_line_that_was_spoiled_is_located(report_key):
    cell = REPORT.replace("- 1", "- 2").replace("(y - p) ** 2", "(y - p % 3) ** 6")
    assert told(report_key, cell).lines == (2,)
