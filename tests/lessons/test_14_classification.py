"""The conclusions of 14_classification over many seeds."""

from functools import cache

import matplotlib.pyplot as plt
import numpy as np
import pytest
import seaborn as sns
import statsmodels.formula.api as smf
from scipy.optimize import linprog
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss, precision_score, recall_score, roc_auc_score, roc_curve
from sklearn.model_selection import StratifiedKFold, cross_val_predict, train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler, scale

from course_lib import check, load

people = load("nhanes").dropna(subset=["bmi", "diabetes"]).astype({"diabetes": int})


@cache
def screening(seed, **settings):
    """The test classes, and the probabilities that a fit to other people gives them."""
    train, test = train_test_split(
        people[["age", "bmi", "diabetes"]],
        test_size=0.4,
        stratify=people["diabetes"],
        random_state=seed,
    )
    y = train.pop("diabetes")
    model = LogisticRegression(C=np.inf, **settings).fit(train, y)
    return test.pop("diabetes").to_numpy(), model.predict_proba(test)[:, 1]


def test_accuracy_hides_the_misses_and_the_costs_threshold_is_cheaper():
    for seed in range(10):
        y, q = screening(seed)
        assert np.mean((q >= 0.5) == y) == pytest.approx(np.mean(y == 0), abs=0.01)
        assert np.mean(q[y == 1] >= 0.5) < 0.1
        costs = [np.where(q >= cut, 1 - y, 9 * y).mean() for cut in (0.1, 0.5)]
        assert costs[0] < 0.5 * costs[1]


def test_weighting_or_halving_keeps_the_auc_and_raises_the_log_loss():
    for seed in range(10):
        y, q = screening(seed)
        assert q.mean() == pytest.approx(y.mean(), abs=0.01)
        for other in (screening(seed, class_weight="balanced")[1], q / 2):
            assert roc_auc_score(y, other) == pytest.approx(roc_auc_score(y, q), abs=0.005)
            assert log_loss(y, other) > log_loss(y, q)


def test_the_rows_without_a_bmi_do_not_change_the_verdict_on_accuracy():
    everyone = load("nhanes").dropna(subset="diabetes")
    X = everyone[["age", "bmi"]].fillna(everyone["bmi"].median())
    flagged = LogisticRegression(C=np.inf).fit(X, everyone["diabetes"]).predict(X)
    assert flagged[everyone["diabetes"] == 1].mean() < 0.1


def test_a_curve_in_age_explains_the_miscalibration_and_changes_no_verdict():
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
    rates, recalls, _ = roc_curve(*screening(0))
    for misread in (-0.035, 0, 0.035):
        percent = 100 * 40 / (40 + 950 * (rates[recalls >= 0.8][0] + misread))
        assert check("percent_of_letters", round(percent)).status == "correct"


def test_statsmodels_repairs_the_report():
    def invitation_scores(train, test):
        invited = smf.logit("diabetes ~ age + bmi", train).fit(disp=False).predict(test) >= 0.2
        return precision_score(test["diabetes"], invited), recall_score(test["diabetes"], invited)

    assert check("invitation_scores", invitation_scores).status == "correct"


def test_a_plane_separates_the_masses_on_all_thirty_measurements():
    wdbc = load("wdbc")
    signs = 2 * wdbc.pop("malignant").to_numpy()[:, None] - 1
    sides = signs * np.c_[np.ones(len(wdbc)), scale(wdbc)]
    plane = linprog(np.zeros(31), A_ub=-sides, b_ub=-np.ones(len(wdbc)), bounds=(None, None))
    assert (sides @ plane.x > 0).all()


def test_similar_areas_hide_very_different_false_alarm_rates():
    wdbc = load("wdbc")
    y, model = wdbc.pop("malignant"), make_pipeline(StandardScaler(), LogisticRegression())
    for seed in range(5):
        folds, alarms = StratifiedKFold(10, shuffle=True, random_state=seed), []
        for X in (wdbc[["mean_radius", "mean_texture", "mean_smoothness"]], wdbc):
            q = cross_val_predict(model, X.to_numpy(), y, cv=folds, method="predict_proba")[:, 1]
            assert roc_auc_score(y, q) > 0.97
            rates, recalls, _ = roc_curve(y, q)
            alarms.append(rates[recalls >= 0.95][0])
        assert alarms[0] == pytest.approx(1 / 7, abs=0.04)
        assert alarms[1] < 0.02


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
