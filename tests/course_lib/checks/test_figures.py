import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
import seaborn as sns
import statsmodels.api as sm
from scipy import stats
from sklearn.metrics import RocCurveDisplay, roc_curve

from autograder.scheme import figure
from course_lib.checks.plots.reader import recording
from tests.course_lib.checks.schemes import key_for, verdict_on


def large_samples(rng):
    for n in (60, 85):
        yield (rng.normal(5, 2, n).round(1),)  # rounding puts values on the edges of bins


def labels_and_scores(rng):
    for n in (30, 41):
        labels = rng.integers(2, size=n)
        yield labels, labels + rng.normal(size=n)


def normal_quantiles(x):
    return stats.norm.ppf(np.arange(1, len(x) + 1) / (len(x) + 1))


HISTOGRAM = key_for(lambda x: figure(histograms=[x]), calls=large_samples)
SCATTER = key_for(lambda x: figure(points=(x, x**2)))
CURVE = key_for(lambda x: figure(curves=[(np.sort(x), np.sin(np.sort(x)))]))
QQ = key_for(lambda x: figure(points=(normal_quantiles(x), np.sort(x))))
ROC = key_for(
    lambda y, s: figure(curves=[roc_curve(y, s, drop_intermediate=False)[:2]]),
    calls=labels_and_scores,
)


@pytest.mark.parametrize(
    ("key", "answer"),
    [
        (HISTOGRAM, plt.hist),
        (HISTOGRAM, lambda x: plt.hist(x, bins=np.arange(-5, 15), density=True, rwidth=0.8)),
        (
            HISTOGRAM,
            lambda x: plt.hist(x, bins=[-9, 3, 4, 5, 7, 19], density=True, histtype="step"),
        ),
        (HISTOGRAM, lambda x: plt.hist(x, orientation="horizontal")),
        (HISTOGRAM, lambda x: plt.stairs(*np.histogram(x))),
        (HISTOGRAM, lambda x: pd.Series(x).hist(bins=20)),
        (HISTOGRAM, lambda x: sns.histplot(x, stat="percent", kde=True, shrink=0.9)),
        (HISTOGRAM, lambda x: sns.histplot(x, element="step")),
        (HISTOGRAM, lambda x: sns.histplot(x, element="step", fill=False)),
        (SCATTER, lambda x: (plt.scatter(x, x**2), plt.axhline(0), plt.show(), plt.clf())),
        (SCATTER, lambda x: plt.plot(x[::-1], x[::-1] ** 2, "o")),
        (SCATTER, lambda x: [plt.scatter(part, part**2) for part in (x[:4], x[4:])]),
        (SCATTER, lambda x: sns.scatterplot(x=x, y=x**2, hue=x > 5)),
        (CURVE, lambda x: sns.lineplot(x=x, y=np.sin(x))),
        (CURVE, lambda x: plt.semilogx(np.sort(x)[::-1], np.sin(np.sort(x))[::-1], "o-")),
        (QQ, lambda x: sm.qqplot(x, line="s")),
        (ROC, RocCurveDisplay.from_predictions),
        (ROC, lambda y, s: (plt.plot([0, 1], [0, 1]), plt.plot(*roc_curve(y, s)[:2]))),
    ],
)
def test_the_right_data_passes_however_it_is_drawn(key, answer):
    assert verdict_on(answer, key).status == "correct"
    assert plt.get_fignums() == []


@pytest.mark.parametrize(
    ("key", "answer", "message"),
    [
        (HISTOGRAM, lambda x: None, "drew nothing"),
        (HISTOGRAM, plt.plot, "no bars"),
        (HISTOGRAM, lambda x: plt.hist(x[1:]), "not what the exercise asks"),
        (HISTOGRAM, lambda x: plt.hist(x, cumulative=True), "not what the exercise asks"),
        (HISTOGRAM, lambda x: plt.hist(x, range=(4, 6)), "not what the exercise asks"),
        (SCATTER, lambda x: plt.scatter(x, x**3), "not what the exercise asks"),
        (CURVE, lambda x: plt.plot(x, np.sin(x), "o-"), "not what the exercise asks"),
        (ROC, lambda y, s: plt.plot(*roc_curve(y, s > 0.5)[:2]), "not what the exercise asks"),
    ],
)
def test_other_data_fails(key, answer, message):
    verdict = verdict_on(answer, key)
    assert verdict.score == 0
    assert message in verdict.message


def test_a_boxs_whiskers_and_outliers_are_not_read_as_curves_or_points():
    with recording() as drawing:
        plt.plot([0, 2], [3, 3])
        plt.boxplot([1, 2, 3, 4, 50])
    assert (drawing.boxes, drawing.lines, drawing.points) == ([[2, 3, 4]], [[[0, 3], [2, 3]]], [])


@pytest.mark.parametrize(("bins", "share"), [(4, 0.5), (9, 0.5), (10, 1), (30, 1)])
def test_a_histogram_needs_the_bins_that_were_asked_for(bins, share):
    key = key_for(lambda x: figure(histograms=[x], min_bins=10), calls=large_samples)
    verdict = key.judge(key.attempt(lambda x: plt.hist(x, bins=bins)))
    assert verdict.score == key.points * share
    assert (f"{bins} bins" in verdict.message) == (share < 1)
