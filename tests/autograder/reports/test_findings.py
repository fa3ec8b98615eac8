"""The report's findings on questions and on TAs, and what it will not claim."""

from dataclasses import replace

import numpy as np
import pytest
import statsmodels.formula.api as smf
from bs4 import BeautifulSoup
from pandas import DataFrame
from scipy import stats

from autograder.coursework import Mark
from autograder.reports import item_analysis
from autograder.reports.class_report import report_page, summarize
from autograder.reports.exercise_summaries import Wording
from autograder.reports.marker_gaps import compare_markers
from benchmarks import class_report as simulated
from tests.autograder.lms_samples import HOMEWORK, result

OPTIONS = {"a": "It doubles.", "b": "It halves.", "c": "It stays."}


def report(marks, takes_several=False):
    """The report's text, for a class in which each student has one mark or a list of them."""
    lists = [own if isinstance(own, list) else [own] for own in marks]
    results = [replace(result(f"s{n}"), marks=tuple(own)) for n, own in enumerate(lists)]
    wordings = {("q", None): Wording("Question 1", OPTIONS, takes_several)}
    page = BeautifulSoup(report_page([summarize(HOMEWORK, results, wordings)]), "html.parser")
    return " ".join(page.body.get_text().split())


def choice(wrong="", missed="", **more):
    is_right = not (wrong or missed)
    status, errors = "correct" if is_right else "not yet", {"missed": list(missed)}
    return Mark(
        "q", 1, float(is_right), status=status, wrongly_chosen=list(wrong), **errors, **more
    )


def test_every_wrong_and_missed_option_is_counted_and_quoted():
    text = report([choice("b")] * 7 + [choice("bc", "a")] * 2 + [choice()], takes_several=True)
    assert "Chose b, It halves: 9 of 10" in text and "Left out a, It doubles: 2 of 10" in text


def test_reteaching_quotes_no_private_case_and_marks_what_is_optional():
    wrong = Mark("case", 5, 0, status="not yet", mistake="missed a curve", optional=True)
    text = report([replace(wrong, message=f"The truth is {n}.") for n in range(3)])
    assert "in case (optional)" in text and "The truth" not in text
    assert "The truth" not in report([replace(wrong, message="The truth", case_id="x")] * 2)
    assert "They were told: Square it." in report([replace(wrong, message="Square it.")] * 2)


@pytest.mark.parametrize(
    ("wrong", "right", "said"),
    [(19, 0, "Too few students"), (17, 13, "None stands out"), (25, 5, "25 chose b, It halves")],
)
def test_an_option_must_beat_the_key_beyond_chance(wrong, right, said):
    assert said in report([choice("b")] * wrong + [choice()] * right)


def test_letters_of_other_revisions_and_variants_are_not_pooled():
    assert "None stands out" in report(
        [choice("b", revision=1)] * 15 + [choice("b")] * 15 + [choice()] * 15
    )
    assert "None stands out" in report([choice("b", case_id="own")] * 30)


def test_a_question_that_strong_students_miss_is_named_and_blanks_do_not_hide_it():
    def student(ability, own):
        others = [Mark(f"e{n}", 1, float(ability > n), status="not yet") for n in range(5)]
        return [own, *others]

    blank = Mark("q", 1, 0, status="not started")
    marks = [student(n % 6, choice("bc"[n % 2]) if n % 6 > 2 else choice()) for n in range(48)]
    text = report(marks + [student(0, blank)] * 40)
    assert text.count("does not favor") == 1
    assert "100% of the strongest third missed it, and 0% of the weakest" in text


def test_the_statistics_agree_with_scipy():
    responses = simulated.answered(np.random.default_rng(0), 70, 6)["1"].responses
    passed, missed = ([r.strength for r in responses if r.passed == it] for it in (True, False))
    theirs = stats.mannwhitneyu(passed, missed, alternative="greater", use_continuity=False)
    ours = item_analysis._discrimination(responses)
    assert ours.auc == pytest.approx(theirs.statistic / len(passed) / len(missed))
    assert stats.norm.sf((ours.auc - 0.5) / ours.error) == pytest.approx(theirs.pvalue)
    exact = stats.binomtest(25, 34, alternative="greater").pvalue
    assert item_analysis._sign_test(25, 9) == pytest.approx(exact)


def test_a_harsh_ta_is_named_alone_with_the_gap_that_statsmodels_finds():
    marks = simulated.hand_marks(np.random.default_rng(0), 150, 3, harshness=0.25)
    (found,) = compare_markers(marks).apart
    table = DataFrame(marks).assign(harsh=lambda rows: 1.0 * (rows.marker == "0"))
    clusters = {"groups": table.student.astype(int), "use_correction": False}
    fit = smf.ols("share ~ harsh + question * automatic", table).fit("pinv", "cluster", clusters)
    margin = stats.t.ppf(1 - 0.05 / 6, 49) * fit.bse["harsh"] * (50 / 49) ** 0.5
    assert found.marker == "0"
    assert (found.gap, found.margin) == pytest.approx((fit.params["harsh"], margin))


@pytest.mark.parametrize(
    ("students", "by_question", "said"),
    [
        (18, False, "Too few marks to compare al, bo"),
        (40, True, "Too few marks to compare al, bo"),
        (40, False, "al marks lower than bo, by 50% of the points"),
    ],
)
def test_tas_are_compared_only_on_enough_of_the_same_questions(students, by_question, said):
    def essay(student, question):
        marker = ("al", "bo")[(question if by_question else student) % 2]
        score = 1 + 2 * (marker == "bo") + student // 2 % 2
        return Mark(f"essay{question}", 4, score, written=True, marked_by=marker)

    assert said in report([[essay(n, 0), essay(n, 1)] for n in range(students)])


def test_sound_classes_seldom_raise_an_alarm():
    rng = np.random.default_rng(3)
    assert sum(simulated.blames_any(rng, 60, 8) for _ in range(150)) <= 8
    assert sum(simulated.names_any(rng, 60, 3) for _ in range(150)) <= 14
