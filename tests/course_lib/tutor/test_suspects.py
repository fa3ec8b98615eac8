"""Lines that are named although no edit mends them."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from sklearn.linear_model import Ridge
from sklearn.model_selection import cross_val_score

from autograder.kinds.report_code import report_statements
from autograder.scheme import Step
from course_lib.checks.attempts import explain
from course_lib.checks.key_files import practice_key
from course_lib.checks.kinds.referee import RefereeKey
from course_lib.tutor.running import trials
from tests.course_lib.tutor.cells import told
from tests.course_lib.tutor.conftest import key_with

REPORT = """
def f(y, p):
    sse = np.sum((y - p) ** 2)
    df = np.ptp(p) * np.cos(p[0]) + 40
    return np.sqrt(sse / df)
"""
SOLUTION = """
def f(y, p):
    return np.sqrt(np.sum((y - p) ** 2) / (len(y) - 2))
"""


@pytest.fixture(autouse=True)
def short_search(monkeypatch):
    monkeypatch.setattr(trials, "BUDGET", 100_000)
    monkeypatch.setattr(trials, "LEAST", 100_000)


@pytest.fixture
def report_key(key):
    cell = f"{REPORT}### BEGIN SOLUTION{SOLUTION}### END SOLUTION"
    return RefereeKey(
        **vars(key), untouched=[None] * len(key.calls), report=report_statements(cell)
    )


def test_a_key_sorts_the_reports_statements_and_an_exam_hides_that(report_key):
    assert report_key.report == {
        "sound": ["sse = np.sum((y - p) ** 2)", "return np.sqrt(sse / df)"],
        "flawed": ["df = np.ptp(p) * np.cos(p[0]) + 40"],
    }
    built = practice_key("father_estimate")
    assert built.report["flawed"]
    assert not built.form_only().report


def test_a_sound_line_that_was_changed_is_named(report_key):
    cell = REPORT.replace("np.ptp(p) * np.cos(p[0]) + 40", "len(y) - 2")
    verdict = told(report_key, cell.replace("(y - p)", "(y - p % 3)").replace("** 2", "** 6"))
    assert verdict.lines == (2,)
    assert "The report had this line right" in verdict.message


def test_an_idle_change_does_not_give_the_flaw_away(report_key, stepped_key):
    cell = REPORT.replace("df", "count")
    assert told(stepped_key, cell).lines == (3,)
    assert 3 not in told(replace(report_key, steps=stepped_key.steps), cell).lines


def test_a_fit_with_the_right_coefficients_clears_its_line():
    steps = [Step("the coefficients", lambda y, p: np.polyfit(p, y, 1))]
    key = key_with(lambda y, p: np.polyval(np.polyfit(p, y, 1), 9), steps=steps)
    cell = """
    def f(y, p):
        fit = smf.ols("y ~ p", pd.DataFrame(dict(y=y, p=p))).fit()
        return np.cos(fit.ssr) * np.ptp(p)
    """
    verdict = told(key, cell, pd=pd, smf=smf)
    assert verdict.lines == (3,)
    assert "Right so far: the coefficients (`fit`)" in verdict.message


def test_a_branch_that_only_wrong_calls_reach_is_named(key):
    cell = """
    def f(y, p):
        sse = np.sum((y - p) ** 2)
        if len(y) < 10:
            return np.sqrt(sse) / 2
        return np.cos(sse) * np.ptp(p) + np.ptp(y)
    """
    assert told(key, cell).lines == (5,)


def test_a_plausible_result_is_told_where_it_departs_and_of_no_fault(stepped_key):
    cell = """
    def f(y, p):
        sse = np.sum((y - p) ** 2)
        return np.log(sse) * np.ptp(p) + np.ptp(y)
    """
    verdict = told(replace(stepped_key, plausible=[0, 1000]), cell)
    assert verdict.review and verdict.lines == (3,)
    assert "departs" in verdict.message and "fault" not in verdict.message


def test_what_a_helper_fails_on_is_traced_to_its_caller(key):
    cell = """
    def f(y, p):
        def share(kinds):
            return pd.Series(y).isin(kinds).mean()

        return share("early")
    """
    assert told(key, cell, pd=pd).lines == (5,)


@pytest.mark.parametrize(
    "fail",
    [
        lambda: Ridge().fit(np.arange(9.0), np.arange(9.0)),
        lambda: cross_val_score(Ridge(), np.arange(9.0), np.arange(9.0), cv=2),
    ],
)
def test_a_librarys_long_message_is_cut_to_its_reason(fail):
    with pytest.raises(ValueError) as caught:
        fail()
    assert explain(caught.value).endswith("Expected 2D array, got 1D array instead`.")
