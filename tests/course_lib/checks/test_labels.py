import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
import seaborn as sns
from scipy import stats
from scipy.stats import sem as standard_error

from autograder.kinds.item import KeyRequest
from autograder.material.keys import make_key
from autograder.scheme import figure
from course_lib.checks.key_files import practice_key
from tests.course.catalog import LESSONS
from tests.course_lib.checks.schemes import key_for, samples, verdict_on


def two_samples(rng):
    return list(samples(rng))[:2]


def errors(x):
    return np.arange(len(x)), np.sort(x), np.sort(x) ** 2


def both_curves(x):
    degree, train, val = errors(x)
    curves = {"training": (degree, train), "validation": (degree, val)}
    return figure(curves=curves, xlabel="degree", ylabel="error MSE")


RANGE = key_for(lambda x: (x.min(), x.max()), parts=("lower", "upper"))
SCORES = key_for(lambda x: {"aic": x.min(), "bic": x.max()})
SEM = key_for(stats.sem, from_scratch=["scipy.stats.sem"])
CURVES = key_for(both_curves, calls=two_samples)
BOXES = key_for(lambda x: figure(boxes={"train_h4": x, "val_h4": x**2}), calls=two_samples)


@pytest.mark.parametrize(
    ("key", "first", "second"),
    [
        (RANGE, "lower", "upper"),
        (RANGE, "ci_low", "ciHigh"),
        (RANGE, "lo", "other end"),
        (SCORES, "AIC", "BIC"),
    ],
)
def test_a_dicts_labels_count_and_its_order_does_not(key, first, second):
    assert verdict_on(lambda x: {second: x.max(), first: x.min()}, key).score == 2
    assert verdict_on(lambda x: pd.Series({first: x.min(), second: x.max()}), key).score == 2
    assert verdict_on(lambda x: {second: x.min(), first: x.max()}, key).score == 0


def test_labels_that_say_nothing_go_by_position():
    assert verdict_on(lambda x: {"one": x.min(), "above the lower": x.max()}, RANGE).score == 2


def through_a_helper(x):
    return standard_error(x)


def imported_inside(x):
    from scipy.stats import sem as spread

    return spread(x)


@pytest.mark.parametrize(
    "answer",
    [lambda x: stats.sem(x), lambda x: through_a_helper(x), imported_inside, stats.sem],
)
def test_the_librarys_version_is_not_from_scratch(answer):
    verdict = verdict_on(answer, SEM)
    assert (verdict.mistake, verdict.score) == ("library's version used", 0)


def test_a_students_own_function_may_have_the_librarys_name():
    notebook = {"__name__": "__main__"}
    exec("def sem(x): return x.std(ddof=1) / len(x) ** 0.5\nanswer = lambda x: sem(x)", notebook)
    assert [verdict_on(notebook[name], SEM).score for name in ("sem", "answer")] == [2, 2]


def lines(names, axes=("Degree", "MSE")):
    def draw(x):
        degree, train, val = errors(x)
        plt.plot(degree, train, degree, val)
        plt.legend(names)
        plt.gca().set(xlabel=axes[0], ylabel=axes[1])

    return draw


def by_hue(names):
    def draw(x):
        table = pd.DataFrame(dict(zip(names, (x, x**2), strict=True))).melt().assign(model="h4")
        sns.boxplot(table, y="model", x="value", hue="variable")

    return draw


def in_panels(names):
    def draw(x):
        for ax, name, sample in zip(plt.subplots(1, 2)[1], names, (x, x**2), strict=True):
            ax.boxplot([sample], tick_labels=["h4"])
            ax.set(title=name, ylabel="SSE")

    return draw


def by_tick(names):
    return lambda x: pd.DataFrame(dict(zip(names, (x, x**2), strict=True))).boxplot(ylabel="SSE")


@pytest.mark.parametrize(
    ("key", "drawn"), [(CURVES, lines), (BOXES, by_hue), (BOXES, in_panels), (BOXES, by_tick)]
)
def test_swapped_names_are_a_named_mistake(key, drawn):
    assert verdict_on(drawn(["Train", "Held out"]), key).message == "Yes."
    verdict = verdict_on(drawn(["Validation", "Training"]), key)
    assert (verdict.mistake, verdict.score) == ("labels contradict the data", 1)


def test_swapped_axes_are_named_mistakes():
    swapped_labels = lines(["train", "val"], ("Mean squared error", "Polynomial degree"))
    assert verdict_on(swapped_labels, CURVES).mistake == "labels contradict the data"
    swapped_data = verdict_on(lambda x: plt.plot(np.c_[errors(x)[1:]], errors(x)[0]), CURVES)
    assert swapped_data.mistake == "axes swapped"


def test_a_missing_label_is_pointed_out_and_costs_nothing():
    verdict = verdict_on(lines([], ("Degree", "")), CURVES)
    assert (verdict.status, verdict.score) == ("correct", 2)
    assert "a label for the vertical axis and each line" in verdict.message


def test_a_curve_in_segments_is_the_same_curve_if_none_is_missing():
    def draw(x, skipped=None):
        degree, *heights = errors(x)
        for at in (at for at in degree[:-1] if at != skipped):
            plt.plot(degree[at : at + 2], np.c_[tuple(heights)][at : at + 2])

    assert verdict_on(draw, CURVES).score == 2
    assert verdict_on(lambda x: draw(x, skipped=3), CURVES).score == 0


def test_rounding_that_the_card_accepts_earns_full_marks_under_every_secret():
    def answer(count, n, q):
        return np.round([stats.binom.sf(count - 1, n, q), stats.poisson.sf(count - 1, n * q)], 2)

    items, practice = (
        LESSONS["a1_data_and_distributions"].items(),
        practice_key("chance_of_at_least"),
    )
    item = next(item for item in items if item.id == practice.id)
    assert verdict_on(answer, practice).status == "correct"
    keys = (
        make_key(item, KeyRequest(secret=f"{secret:064x}", practice=practice))
        for secret in range(25)
    )
    assert {verdict_on(answer, key).score for key in keys} == {practice.points}
