"""Lesson 14: its figures against its prose, its keys, and answers as students write them."""

import re

import matplotlib.pyplot as plt
import numpy as np
import pytest
import seaborn as sns
import statsmodels.formula.api as smf
from sklearn.metrics import log_loss, precision_score, recall_score, roc_auc_score, roc_curve

from course_lib import check
from tests.course.catalog import code_cells
from tests.lessons.lesson_cells import prose, run_cells

NAME = "14_classification"

SURVEY = "surveyed = "


def test_weighting_or_halving_keeps_the_auc_and_raises_the_log_loss():
    lesson = run_cells(NAME, SURVEY, "weighted = ")
    y, (q, weighted) = lesson["y_test"], lesson["versions"].values()
    assert q.mean() == pytest.approx(y.mean(), abs=0.01)
    for other in (weighted, q / 2):
        assert roc_auc_score(y, other) == pytest.approx(roc_auc_score(y, q), abs=0.005)
        assert log_loss(y, other) > log_loss(y, q)


def test_a_curve_in_age_explains_the_miscalibration_and_changes_no_verdict():
    assert "the log odds are not quite straight in age" in prose(NAME)
    people = run_cells(NAME, SURVEY)["people"]
    y = people["diabetes"]
    straight, curved = (
        smf.logit("diabetes ~ age + bmi" + more, people).fit(disp=False).predict(people)
        for more in ("", " + I(age**2)")
    )
    for rows, sign in [(straight < 0.05, -1), (straight.between(0.15, 0.25), 1)]:
        gap = (y - straight)[rows].mean()
        assert sign * gap > 2 * y[rows].sem()
        assert abs((y - curved)[rows].mean()) < abs(gap) / 2
    assert roc_auc_score(y, curved) == pytest.approx(roc_auc_score(y, straight), abs=0.01)
    assert np.mean(curved[y == 1] >= 0.5) < 0.1


def test_the_share_of_letters_follows_from_the_curve_however_it_is_read():
    lesson = run_cells(NAME, SURVEY)
    rates, recalls, _ = roc_curve(lesson["y_test"], lesson["q_test"])
    for misread in (-0.035, 0, 0.035):
        percent = 100 * 40 / (40 + 950 * (rates[recalls >= 0.8][0] + misread))
        assert check("percent_of_letters", round(percent)).status == "correct"


def test_statsmodels_repairs_the_report():
    def invitation_scores(train, test):
        invited = smf.logit("diabetes ~ age + bmi", train).fit(disp=False).predict(test) >= 0.2
        return precision_score(test["diabetes"], invited), recall_score(test["diabetes"], invited)

    assert check("invitation_scores", invitation_scores).status == "correct"


def roc_points(y, q):
    flagged = q >= np.r_[np.inf, np.unique(q)[::-1]][:, None]
    return flagged[:, y == 0].mean(axis=1), flagged[:, y == 1].mean(axis=1)


def test_the_librarys_roc_curve_is_not_from_scratch():
    card = check("plot_roc", lambda y, q: plt.plot(*roc_curve(y, q)[:2]))
    assert (card.mistake, card.score) == ("library's version used", 0)


@pytest.mark.parametrize(("estimator", "verdict"), [(None, "Correct"), ("mean", "vertical pieces")])
def test_seaborn_draws_an_roc_curve_only_if_it_does_not_average(estimator, verdict):
    def plot_roc(y, q):
        rates, recalls = roc_points(y, q)
        sns.lineplot(x=rates, y=recalls, estimator=estimator)

    assert verdict in check("plot_roc", plot_roc).html


def test_steps_are_not_the_roc_curve_of_tied_scores():
    card = check("plot_roc", lambda y, q: plt.step(*roc_points(y, q)))
    assert "Not yet" in card.html and "not steps" in card.html


def test_the_threshold_figure_has_the_counts_that_the_lesson_quotes():
    draw = run_cells(NAME, SURVEY, "def move_the_threshold")["move_the_threshold"]
    well, ill, _ = draw(0.2)
    assert (well.title, ill.title) == (
        "No diabetes: 432 false alarms",
        "Diabetes: 213 found, 113 missed",
    )
    assert "213 of the 326" in prose(NAME) and "432 of the 1,743" in prose(NAME)
    assert draw(0.11)[-1].startswith("Recall 0.90")


def test_the_lesson_names_no_penalty_argument_that_scikit_learn_is_removing():
    assert not any(re.search(r"\b(C|penalty)=", cell.source) for cell in code_cells(NAME))
