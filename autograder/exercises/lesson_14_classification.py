"""Marking scheme of 14_classification."""

from functools import lru_cache, partial
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.cbook import pts_to_poststep, pts_to_prestep
from scipy import special, stats
from sklearn import metrics
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import KFold, StratifiedKFold, train_test_split

from autograder.exercises.telling_calls import across_zero, drawn_until
from autograder.scheme import (
    Array,
    Calls,
    Exercise,
    Gaps,
    Method,
    Mistake,
    Negative,
    OwnWords,
    Question,
    Referee,
    Right,
    Step,
    Value,
    edge,
    figure,
)
from course_lib import load
from course_lib.checks.plots.drawings import Wanted


def scored_cases(rng: np.random.Generator, n: int, decimals: int) -> tuple[Array, Array]:
    """Classes and overlapping probabilities. With one decimal, many are tied."""
    y = rng.permutation(np.arange(n) < 0.4 * n).astype(int)
    q = special.expit(rng.normal(1.1 * y - 0.7, 1))
    return y, q.round(decimals).clip(0.1**decimals, 1 - 0.1**decimals).round(decimals)


def cases_and_thresholds(rng: np.random.Generator) -> Calls:
    for n in (22, 37, 48):
        y, q = scored_cases(rng, n, 2)
        positives = np.sort(q[y == 1])
        threshold = float(positives[len(positives) // 3])
        q[y.argmin()] = round(threshold - 0.0001, 4)  # one case is on it, and this one just below
        yield y, q, threshold


def library_scores(y: Array, flagged: Array) -> Array:
    (_, alarms), (misses, found) = metrics.confusion_matrix(y, flagged.astype(int))
    totals = [found + alarms, found + misses, found + (alarms + misses) / 2]
    return found / np.maximum(totals, 1)


def with_other_shares(
    precision: Method | None, recall: Method | None, y: Array, q: Array, t: float
) -> tuple[float, float, float]:
    """Either share may be replaced by a function of the classes and the flags."""
    first, second, _ = library_scores(y, q >= t)
    first = precision(y, q >= t) if precision else first
    second = recall(y, q >= t) if recall else second
    return first, second, 2 * first * second / (first + second)


FLAG_SCORES = Exercise(
    id="flag_scores",
    points=2,
    calls=cases_and_thresholds,
    edge_cases=[
        edge.many_rows("y", "q"),
        edge.given(threshold=0.0) & edge.some_zeros("q"),
        edge.given(
            "a probability just under the threshold",
            y=np.array([1, 0, 1, 0, 1]),
            q=np.array([0.4999999, 0.5, 0.8, 0.1, 0.9]),
            threshold=0.5,
        ),
        edge.given("no errors", y=np.array([1, 0]), q=np.array([1.0, 0.0]), threshold=1.0),
        edge.given(
            "one positive case in many",
            y=np.array([1] + [0] * 199),
            q=np.full(200, 0.3),
            threshold=0.001,
        ),
        edge.given(
            "a threshold of 1",
            y=np.array([1, 1, 0, 1]),
            q=np.array([1.0, 0.6, 0.3, 1.0]),
            threshold=1.0,
        ),
        edge.given(
            "a threshold with many decimals",
            y=np.array([1, 1, 0, 0]),
            q=np.array([0.9, 0.12344, 0.12346, 0.05]),
            threshold=0.12345,
        ),
    ],
    parts=("precision", "recall", "f1"),
    from_scratch=[
        "precision_score",
        "recall_score",
        "f1_score",
        "precision_recall_fscore_support",
        "classification_report",
    ],
    right=[
        Right(
            lambda y, q, t: library_scores(y, q >= t),
            "None of the three counts the true negatives, so a large well majority cannot flatter "
            "them.",
        )
    ],
    mistakes=[
        Mistake(
            "precision and recall swapped",
            lambda y, q, t: library_scores(y, q >= t)[[1, 0, 2]],
            "Precision and recall have changed places. Both count the true positives. Which one "
            "divides by the number flagged?",
            share=0.5,
        ),
        Mistake(
            "F1 as an ordinary mean",
            lambda y, q, t: (*(both := library_scores(y, q >= t)[:2]), both.mean()),
            "Your F1 is the ordinary mean, which gives at least a half to flagging everyone. Use "
            "the harmonic mean.",
            share=0.5,
        ),
        Mistake(
            "case at the threshold not flagged",
            lambda y, q, t: library_scores(y, q > t),
            "The formulas are right, but a case exactly at the threshold should be flagged.",
            share=0.5,
        ),
        Mistake(
            "class 0 taken as positive",
            lambda y, q, t: library_scores(1 - y, q < t),
            "These are the scores for finding the negative cases. In scikit-learn's matrix, the "
            "top left cell holds the true negatives.",
        ),
        Mistake(
            "F1 halved",
            lambda y, q, t: library_scores(y, q >= t) * [1, 1, 0.5],
            "Precision and recall are right. If both were 1, your F1 would be only a half.",
            share=0.5,
        ),
        Mistake(
            "threshold of a half",
            [
                lambda y, q, t: library_scores(y, q >= 0.5),
                lambda y, q, t: library_scores(y, q > 0.5),
            ],
            "These are the scores at a threshold of 0.5, whatever is passed in. Where does "
            "`threshold` enter?",
        ),
        Mistake(
            "another share for precision",
            [
                partial(with_other_shares, share, None)
                for share in (
                    lambda y, flags: np.mean(y == flags),
                    lambda y, flags: np.mean(~flags[y == 0]),
                    lambda y, flags: np.mean(y * flags),
                )
            ],
            "Recall is right, but your first number also depends on the negative cases that are "
            "not flagged. Precision looks only at the flagged cases.",
        ),
        Mistake(
            "another share for recall",
            [
                partial(with_other_shares, None, share)
                for share in (
                    lambda y, flags: np.mean(~flags[y == 0]),
                    lambda y, flags: np.mean(y * flags),
                    lambda y, flags: y @ flags / (y @ flags + (1 - y) @ ~flags),
                )
            ],
            "Precision is right, but your second number depends on the negative cases. Recall "
            "looks only at the positive ones.",
        ),
        Mistake(
            "F1 as a geometric mean",
            lambda y, q, t: (*(both := library_scores(y, q >= t)[:2]), np.sqrt(both.prod())),
            "Precision and recall are right, but your F1 is their geometric mean. Use the harmonic "
            "mean.",
            share=0.5,
        ),
        Mistake(
            "percents, not shares",
            lambda y, q, t: 100 * library_scores(y, q >= t),
            "These are percents. Return shares from 0 to 1.",
            share=0.5,
        ),
    ],
    steps=[
        Step("the flags", lambda y, q, threshold: q >= threshold),
        Step("the number of true alarms", lambda y, q, threshold: y[q >= threshold].sum()),
        Step("the number of false alarms", lambda y, q, threshold: np.sum(q[y == 0] >= threshold)),
        Step("the number of misses", lambda y, q, threshold: np.sum(q[y == 1] < threshold)),
    ],
    hints=[
        "Count three things: the true positives, the flagged cases and the positive cases.",
        "`(q >= threshold) & (y == 1)` marks the true positives, and `.sum()` counts them.",
        "Divide the true positives by each of the other two counts. Then combine the two shares.",
    ],
    otherwise="Use the `threshold` that is passed in, and return shares, not percentages.",
)


def cases_and_costs(rng: np.random.Generator) -> Calls:
    # No ratio of these costs has three decimals, so no case lies on the threshold.
    for n, miss, alarm in ((25, 5, 2), (40, 10, 3), (31, 4, 7)):
        yield *scored_cases(rng, n, 3), miss, alarm
    # Here two positive cases do, at a threshold that a float holds exactly.
    y, q = scored_cases(rng, 20, 3)
    q[np.flatnonzero(y)[:2]] = 0.25
    yield y, q, 1.5, 0.5


def error_counts(threshold: float, y: Array, q: Array) -> Array:
    """The misses, then the false alarms."""
    return np.array([np.sum(q[y == 1] < threshold), np.sum(q[y == 0] >= threshold)])


def cost_at(threshold: float, y: Array, q: Array, miss: float, alarm: float) -> Array:
    return np.array([threshold, error_counts(threshold, y, q) @ [miss, alarm] / len(y)])


def at_even_costs(y: Array, q: Array, miss: float, alarm: float) -> Array:
    return cost_at(1 / (1 + miss / alarm), y, q, miss, alarm)


def expected_cost(y: Array, q: Array, miss: float, alarm: float) -> tuple[float, float]:
    return alarm / (miss + alarm), np.minimum(q * miss, (1 - q) * alarm).mean()


def cost_over(divisors: Method, y: Array, q: Array, miss: float, alarm: float) -> Array:
    """`divisors` takes the counts of errors and the classes."""
    threshold = alarm / (miss + alarm)
    counts = error_counts(threshold, y, q)
    return np.array([threshold, counts / np.maximum(divisors(counts, y), 1) @ [miss, alarm]])


def cheapest_threshold(y: Array, q: Array, miss: float, alarm: float) -> Array:
    return min((cost_at(cut, y, q, miss, alarm) for cut in np.unique(q)), key=lambda it: it[1])


def at_other_prices(prices: Method, y: Array, q: Array, miss: float, alarm: float) -> Array:
    return cost_at(alarm / (miss + alarm), y, q, *prices(miss, alarm))


THRESHOLD_AND_COST = Exercise(
    id="threshold_and_cost",
    points=2,
    calls=cases_and_costs,
    edge_cases=[
        edge.many_rows("y", "q"),
        *edge.any_units("miss_cost", "alarm_cost", by=1e8),
        edge.given(miss_cost=50000, alarm_cost=1),
        edge.given(miss_cost=1, alarm_cost=50000),
        edge.given("no positive cases", y=lambda y: 0 * y),
        edge.given(miss_cost=3, alarm_cost=3),
        edge.given("probabilities of 0 and 1", q=lambda q: q.round()),
        edge.given(
            "probabilities on both sides of a very low threshold",
            y=np.array([1, 0, 0, 1]),
            q=np.array([0.9, 0.00003, 0.00005, 0.00001]),
            miss_cost=25_000,
            alarm_cost=1,
        ),
    ],
    never=[Negative()],
    parts=("threshold", "cost"),
    right=[Right(at_even_costs, "The dearer a miss, the less evidence it takes to flag a case.")],
    mistakes=[
        Mistake(
            "threshold reversed",
            [
                lambda y, q, miss, alarm: cost_at(miss / (miss + alarm), y, q, miss, alarm),
                lambda y, q, miss, alarm: at_even_costs(y, q, alarm, miss),
            ],
            "Your threshold rises with the cost of a miss, so the worse a miss is, the more "
            "cases you would miss.",
        ),
        Mistake(
            "odds used as a probability",
            lambda y, q, miss, alarm: cost_at(alarm / miss, y, q, miss, alarm),
            "The ratio of the costs gives the odds at which to flag, and can exceed 1. Solve for "
            "the probability.",
        ),
        Mistake(
            "costs on the wrong errors",
            lambda y, q, miss, alarm: cost_at(alarm / (miss + alarm), y, q, alarm, miss),
            "The threshold is right, but each error is charged the other's cost. A miss is a "
            "positive case that is not flagged.",
            share=0.5,
        ),
        Mistake(
            "total, not mean",
            lambda y, q, miss, alarm: at_even_costs(y, q, miss, alarm) * [1, len(y)],
            "The threshold is right, but the cost is a total. Divide by the number of cases.",
            share=0.5,
        ),
        Mistake(
            "expected, not actual cost",
            expected_cost,
            "The threshold is right, but this is the cost that the model expects. Use `y` to "
            "count the errors that really occur.",
            share=0.5,
        ),
        Mistake(
            "case at the threshold not flagged",
            lambda y, q, miss, alarm: at_even_costs(y, q - 1e-9, miss, alarm),
            "The threshold is right. As in Exercise 1, a case exactly at the threshold should be "
            "flagged.",
            share=0.5,
        ),
        Mistake(
            "averaged over too few cases",
            [
                partial(cost_over, lambda counts, y: counts.sum()),
                partial(cost_over, lambda counts, y: np.bincount(y)[::-1]),
            ],
            "The threshold and the errors are right, but their cost is divided by the number of "
            "errors, or by the size of each class. Right decisions are cases too, and cost 0.",
            share=0.5,
        ),
        Mistake(
            "threshold not used",
            lambda y, q, miss, alarm: (alarm / (miss + alarm), cost_at(0.5, y, q, miss, alarm)[1]),
            "The threshold is right, but the cost is that of flagging at 0.5. Flag by your own "
            "threshold.",
            share=0.5,
        ),
        Mistake(
            "threshold searched for",
            cheapest_threshold,
            "This is the threshold that happened to cost least on these cases, so it follows their "
            "luck. The one asked for depends on the two costs alone.",
        ),
        Mistake(
            "costs left out of the mean",
            [
                partial(at_other_prices, prices)
                for prices in (
                    lambda miss, alarm: (1, 1),
                    lambda miss, alarm: (miss, 0),
                    lambda miss, alarm: (0, alarm),
                )
            ],
            "The threshold is right, but a cost is missing from the second number. There are two "
            "kinds of error, and each has its own price.",
            share=0.5,
        ),
    ],
    steps=[
        Step("the flags", lambda y, q, miss, alarm: q >= alarm / (alarm + miss)),
        Step(
            "the total cost", lambda y, q, miss, alarm: len(y) * at_even_costs(y, q, miss, alarm)[1]
        ),
    ],
    hints=[
        "Set the two expected costs equal, and solve for the probability. No search is needed.",
        "The misses are the cases with `y == 1` below the threshold. Which are the false alarms?",
        "Count each kind of error at your threshold, multiply by its cost, add, and divide by n.",
    ],
    otherwise="With equal costs, the threshold is 0.5. Count the errors that occur in `y`.",
)


def confident_cases(rng: np.random.Generator) -> Calls:
    """In the third, two cases are badly misjudged, so that probabilities must not be capped."""
    yield from (scored_cases(rng, n, 3) for n in (9, 16))
    y, q = scored_cases(rng, 25, 3)
    q[[y.argmax(), y.argmin()]] = 0.0008, 0.9992
    yield y, q
    yield np.array([1, 0, 1]), np.array([1e-9, 0.4, 0.7])


def tied_cases(rng: np.random.Generator) -> Calls:
    for n in (18, 27, 35):
        yield scored_cases(rng, n, 1)
    # Scores that no fixed grid of cutoffs tells apart, and that rank the classes the wrong way.
    y, q = drawn_until(
        lambda cases: metrics.roc_auc_score(*cases) > 0.6, lambda: scored_cases(rng, 16, 2)
    )
    yield y, (rng.integers(2, 8) / 10 + 0.0002 - q / 10_000).round(6)


def roc_points(y: Array, q: Array) -> tuple[Array, Array]:
    return metrics.roc_curve(y, q, drop_intermediate=False)[:2]


def one_case_at_a_time(order: Array, y: Array) -> Wanted:
    steps = [np.r_[0, np.cumsum(y[order] == label)] / np.sum(y == label) for label in (0, 1)]
    return figure(curves=[(steps[0], steps[1])])


def recalls_averaged(y: Array, q: Array) -> Wanted:
    rates, recalls = roc_points(y, q)
    means = pd.Series(recalls).groupby(rates).mean()
    return figure(curves=[(means.index, means)])


def in_steps(corners: Method, y: Array, q: Array) -> Wanted:
    across, up = corners(*roc_points(y, q))
    return figure(curves=[(across, up)])


def flagged_counts(y: Array, q: Array, cuts: Array | None = None) -> Array:
    """The false alarms, then the true ones, from flagging nobody down through the `cuts`."""
    flags = q >= np.r_[np.inf, np.unique(q)[::-1] if cuts is None else cuts][:, None]
    return np.array([flags @ (1 - y), flags @ y])


def over_totals(totals: Method, y: Array, q: Array, cuts: Array | None = None) -> Wanted:
    counts = flagged_counts(y, q, cuts)
    across, up = counts / np.maximum(totals(counts), 1)
    return figure(curves=[(across, up)])


def class_sizes(counts: Array) -> Array:
    return counts[:, -1:]


PLOT_ROC = Exercise(
    id="plot_roc",
    points=3,
    optional=True,
    calls=tied_cases,
    edge_cases=[
        edge.given(
            "mostly positive cases, and probabilities that differ very little and reach 1",
            y=lambda y: 1 - y,
            q=lambda q: 1 - (q.max() - q) / 1e8,
        ),
        edge.given(
            "120 distinct probabilities, from 0 up",
            y=1 * (np.arange(130) % 7 < 3),
            q=np.arange(130) * 37 % 120 / 125,
        ),
    ],
    from_scratch=["roc_curve", "RocCurveDisplay"],
    right=[
        Right(
            lambda y, q: figure(
                curves=[roc_points(y, q)], xlabel="false FPR", ylabel="true TPR recall sensitivity"
            ),
            "A sloping piece is a score shared by positive and negative cases.",
        )
    ],
    mistakes=[
        Mistake(
            "axes swapped",
            lambda y, q: figure(curves=[roc_points(y, q)[::-1]]),
            "This curve is mirrored in the diagonal, so a good model would look worse than "
            "guessing. Recall goes on the vertical axis, and class 1 is the positive one.",
            share=0.5,
        ),
        Mistake(
            "true negative rate on the axis",
            lambda y, q: figure(curves=[(1 - (both := roc_points(y, q))[0], both[1])]),
            "Your horizontal axis is the share of negative cases that are not flagged. The false "
            "positive rate is the share that are.",
            share=0.5,
        ),
        Mistake(
            "ties split",
            [
                lambda y, q: one_case_at_a_time(np.argsort(-q, kind="stable"), y),
                lambda y, q: one_case_at_a_time(np.argsort(q, kind="stable")[::-1], y),
            ],
            "You add one case at a time, so the curve depends on the order of tied cases. No "
            "threshold can split a tie. Take each distinct score once.",
            share=0.5,
        ),
        Mistake(
            "drawn in steps",
            [partial(in_steps, corners) for corners in (pts_to_prestep, pts_to_poststep)],
            "Your points are right, but join them with straight lines, not steps. A step counts "
            "every tie for the model, or every tie against it.",
            share=0.5,
        ),
        Mistake(
            "an end is missing",
            [
                lambda y, q: figure(curves=[((r := roc_points(y, q))[0][1:], r[1][1:])]),
                lambda y, q: figure(curves=[((r := roc_points(y, q))[0][:-1], r[1][:-1])]),
            ],
            "The curve stops short. It must run from flagging nobody to flagging everybody.",
            share=0.5,
        ),
        Mistake(
            "vertical pieces averaged",
            recalls_averaged,
            "Your points are right, but `sns.lineplot` averages those that share a false positive "
            "rate, so the vertical pieces are lost. Pass `estimator=None`, or use `plt.plot`.",
            share=0.5,
        ),
        Mistake(
            "counts over the wrong totals",
            [
                partial(over_totals, totals)
                for totals in (
                    lambda counts: 1,
                    lambda counts: class_sizes(counts).sum(),
                    lambda counts: class_sizes(counts)[::-1],
                    lambda counts: [counts.sum(axis=0), np.full(counts.shape[1], counts[1, -1])],
                )
            ],
            "The right cases are flagged, but the curve does not end at (1, 1). Each rate is a "
            "share of one true class, whose size is the same at every threshold.",
        ),
        Mistake(
            "a fixed grid of thresholds",
            [
                partial(over_totals, class_sizes, cuts=np.linspace(1, 0, count))
                for count in (100, 101)
            ],
            "Your curve goes wrong when the scores lie close together and rank the classes "
            "backward. Are the thresholds a fixed grid, or is `q` rounded or flipped? Use the "
            "distinct values of `q` themselves.",
            share=0.5,
        ),
        Mistake(
            "decisions, not scores",
            [
                lambda y, q: figure(curves=[roc_points(y, q >= 0.5)]),
                lambda y, q: figure(curves=[roc_points(y, q > 0.5)]),
            ],
            "This curve comes from the decisions at 0.5, so it has one corner at most. Every "
            "distinct score gives a point.",
        ),
    ],
    hints=[
        "Each threshold gives one point: a share of the negative cases, and one of the positive.",
        "`np.unique(q)` gives the distinct scores, lowest first. `np.mean(q[y == 1] >= t)` is "
        "the recall at `t`.",
        "Start two lists with 0. Go down the distinct scores, and add one rate to each list. Plot "
        "one list against the other.",
    ],
    otherwise="Go from the highest score down, and flag all the cases with a tied score together.",
)


def share_of_pairs(compare: np.ufunc, y: Array, q: Array) -> float:
    return compare.outer(q[y == 1], q[y == 0]).mean()


def wins_over(total: Method, y: Array, q: Array) -> float:
    """The pairs won, with half of the ties, over a `total` of the number of cases."""
    leads = np.subtract.outer(q[y == 1], q[y == 0])
    return np.sum(np.sign(leads) + 1) / 2 / total(len(y))


def paired_in_order(y: Array, q: Array) -> float:
    return np.mean([np.sign(a - b) + 1 for a, b in zip(q[y == 1], q[y == 0], strict=False)]) / 2


AUC_BY_PAIRS = Exercise(
    id="auc_by_pairs",
    points=2,
    calls=tied_cases,
    edge_cases=[
        edge.small_units("q", by=1e10),
        edge.many_rows("y", "q", count=600),
        edge.given("the ranking reversed", q=lambda q: 1 - q),
        edge.constant("q"),
        edge.given("probabilities that differ very little", q=lambda q: 0.5 + q / 1e7),
        edge.given("one positive case", y=lambda y: 1 * (np.arange(len(y)) == 3)),
        edge.given("mostly positive cases", y=lambda y: 1 - y) & edge.some_zeros("q"),
        edge.given("few positive cases", y=lambda y: 1 * (np.arange(len(y)) == 3))
        & edge.many_rows("y", "q", count=1500),
    ],
    from_scratch=["roc_auc_score", "roc_curve", "mannwhitneyu"],
    right=[Right(metrics.roc_auc_score, "This is exactly the area under the ROC curve.")],
    mistakes=[
        Mistake(
            "ties not halved",
            [partial(share_of_pairs, compare) for compare in (np.greater, np.greater_equal)],
            "You count a tie as a full win or a full loss. A model that gave everyone the same "
            "score would get 1 or 0, when it deserves 0.5.",
            share=0.5,
        ),
        Mistake(
            "classes reversed",
            lambda y, q: metrics.roc_auc_score(y, -q),
            "This is the chance that the negative case has the higher score.",
            share=0.5,
        ),
        Mistake(
            "decisions, not scores",
            [
                lambda y, q: metrics.roc_auc_score(y, q >= 0.5),
                lambda y, q: metrics.roc_auc_score(y, q > 0.5),
            ],
            "You turned the scores into decisions at 0.5 first, which loses their order. AUC "
            "uses no threshold.",
        ),
        Mistake(
            "poor ranking turned over",
            lambda y, q: 0.5 + abs(metrics.roc_auc_score(y, q) - 0.5),
            "An AUC can be below 0.5, when the scores rank the classes the wrong way. Report it as "
            "it is.",
            share=0.5,
        ),
        Mistake(
            "wrong number of pairs",
            [
                partial(wins_over, total)
                for total in (
                    lambda n: 1,
                    lambda n: n,
                    lambda n: n**2,
                    lambda n: n * (n - 1),
                    lambda n: n * (n - 1) / 2,
                )
            ],
            "The wins and ties are counted well, but not divided by the number of pairs that were "
            "compared. A perfect ranking should give 1.",
            share=0.5,
        ),
        Mistake(
            "tied pairs left out",
            lambda y, q: share_of_pairs(np.greater, y, q) / share_of_pairs(np.not_equal, y, q),
            "This leaves the tied pairs out altogether, which overstates how well the scores "
            "separate the classes. A tie is a pair too.",
            share=0.5,
        ),
        Mistake(
            "cases paired in order",
            paired_in_order,
            "Each positive case meets only one negative case, as with `zip`, so the result depends "
            "on the order of the rows. It should meet them all.",
        ),
        Mistake(
            "wins minus losses",
            lambda y, q: 2 * metrics.roc_auc_score(y, q) - 1,
            "This is the share of wins minus the share of losses, which is 0 for guessing. An AUC "
            "is then 0.5.",
        ),
    ],
    steps=[
        Step("the scores of the positive cases", lambda y, q: q[y == 1]),
        Step("the scores of the negative cases", lambda y, q: q[y == 0]),
        Step("the number of pairs", lambda y, q: np.sum(y == 1) * np.sum(y == 0)),
    ],
    hints=[
        "Split the scores by class. Each pair earns 1, a half or 0.",
        "Two nested loops will do. So will `a[:, None] > b`, which compares all pairs at once.",
        "Add the wins and half of the ties. Divide by the number of positive-negative pairs.",
    ],
    otherwise="Divide by the number of positive cases times the number of negative ones.",
)

MEAN_LOG_LOSS = Exercise(
    id="mean_log_loss",
    points=1,
    calls=confident_cases,
    edge_cases=[
        edge.many_rows("y", "q"),
        edge.given("no positive cases", y=lambda y: 0 * y),
        edge.given("only positive cases", y=lambda y: 0 * y + 1),
        edge.few_rows(1, "y", "q"),
        edge.given("a probability very near 1", y=np.array([0, 1]), q=np.array([1 - 1e-9, 0.6])),
    ],
    tolerance=1e-4,  # so that a tiny guard against the log of 0 does no harm
    from_scratch=["log_loss"],
    right=[
        Right(
            partial(metrics.log_loss, labels=[0, 1]),
            "A confident wrong answer costs far more than a timid one.",
        )
    ],
    mistakes=[
        Mistake(
            "negative cases ignored",
            [
                lambda y, q: -np.mean(y * np.log(q)),
                lambda y, q: -np.mean(np.log(q[y == 1])),
                lambda y, q: -np.mean(np.log(q)),
            ],
            "Predicting 1 for everyone would make this loss 0. What probability did the model "
            "give to the outcome of a negative case?",
        ),
        Mistake(
            "sign reversed",
            lambda y, q: -metrics.log_loss(y, q),
            "This is the mean log-likelihood, where higher is better. A loss is its negative.",
            share=0.5,
        ),
        Mistake(
            "total, not mean",
            partial(metrics.log_loss, normalize=False),
            "This is a sum, so it grows with the number of cases. Take the mean.",
            share=0.5,
        ),
        Mistake(
            "another base",
            [
                lambda y, q: metrics.log_loss(y, q) / np.log(2),
                lambda y, q: metrics.log_loss(y, q) / np.log(10),
            ],
            "This uses logs to base 2 or 10. The lesson's log-loss uses the natural log.",
            share=0.5,
        ),
        Mistake(
            "classes reversed",
            lambda y, q: metrics.log_loss(1 - y, q),
            "This scores the probability of the class that did not occur, so a good model gets a "
            "high loss. `q` is the probability of class 1.",
        ),
        Mistake(
            "no log of each case",
            [
                lambda y, q: np.mean((y - q) ** 2),
                lambda y, q: np.mean(abs(y - q)),
                lambda y, q: -np.log(1 - np.mean(abs(y - q))),
            ],
            "Here one case can do only limited harm, however sure and wrong it is. Log-loss takes "
            "the log of each case's probability before it averages.",
        ),
        Mistake(
            "the two terms differ in sign",
            [
                lambda y, q: np.mean(np.where(y, -np.log(q), np.log(1 - q))),
                lambda y, q: np.mean(np.where(y, np.log(q), -np.log(1 - q))),
            ],
            "The cases of one class lower your loss when they are predicted badly. The minus sign "
            "belongs to both terms.",
        ),
        Mistake(
            "complement outside the log",
            lambda y, q: -np.mean(np.where(y, np.log(q), 1 - np.log(q))),
            "For a negative case, this takes one minus the log of `q`. Find the probability of its "
            "outcome first, and then take the log.",
        ),
        Mistake(
            "a factor of 2",
            [lambda y, q: metrics.log_loss(y, q) / 2, lambda y, q: 2 * metrics.log_loss(y, q)],
            "This is half or twice the log-loss. Half belongs to squared-error costs, and twice to "
            "the deviance. Take a plain mean.",
            share=0.5,
        ),
    ],
    steps=[
        Step(
            "the logs of the probabilities given to the true classes",
            lambda y, q: np.log(np.where(y == 1, q, 1 - q)),
        ),
    ],
    hints=[
        "For a positive case the model gave the outcome probability `q`. And for a negative one?",
        "`np.where(y == 1, a, b)` picks `a` or `b` for each case. `np.log` is the natural log.",
    ],
    otherwise="Predicting 0.5 for everyone should give ln 2, about 0.693.",
)


def masses(rng: np.random.Generator, benign: int, malignant: int) -> pd.DataFrame:
    classes = [rows for _, rows in load("wdbc").groupby("malignant")]
    drawn = [classes[0].sample(benign, random_state=rng)]
    drawn.append(classes[1].sample(malignant, random_state=rng))
    return pd.concat(drawn).sample(frac=1, random_state=rng)


def masses_and_changes(rng: np.random.Generator) -> Calls:
    # Weak predictors, so that no sample is separated.
    for columns, column, change in (
        (["mean_texture", "mean_smoothness"], "mean_smoothness", 0.01),
        (["mean_texture", "mean_symmetry", "mean_smoothness"], "mean_texture", 3),
    ):
        sample = masses(rng, 55, 35)
        yield sample[columns], sample["malignant"], column, change
    sample = masses(rng, 45, 45)  # a negative slope and a negative change, and then one of them
    X, benign = across_zero(sample[["mean_texture", "mean_symmetry"]]), 1 - sample["malignant"]
    yield from ((X, benign, "mean_texture", change) for change in (-2, 1.5))
    # A 0/1 predictor, whose odds ratio is 16 by design, and a change of more than one unit.
    exposed, ill = np.repeat([[0, 0, 1, 1], [0, 1, 0, 1]], [12, 3, 3, 12], axis=1)
    yield pd.DataFrame({"exposed": exposed}), pd.Series(ill), "exposed", 2


@lru_cache(maxsize=256)
def _fit(
    rows: bytes, classes: bytes, penalized: bool = True, **settings: Any
) -> LogisticRegression:
    y = np.frombuffer(classes)
    # Heavy rows drown the penalty, whose own argument differs between versions of scikit-learn.
    weights = None if penalized else np.full(len(y), 2.0**50)
    X = np.frombuffer(rows).reshape(len(y), -1)
    return LogisticRegression(**settings).fit(X, y, sample_weight=weights)


def logistic(X: Any, y: Any, **settings: Any) -> LogisticRegression:
    """A fit that is made once, however many of an exercise's mistakes need it."""
    return _fit(np.asarray(X, float).tobytes(), np.asarray(y, float).tobytes(), **settings)


def exact_fit(X: pd.DataFrame, y: pd.Series, **settings: Any) -> LogisticRegression:
    return logistic(
        X, y, **{"penalized": False, "solver": "newton-cholesky", "tol": 1e-12} | settings
    )


def logit_slope(X: pd.DataFrame, y: pd.Series, column: str, **settings: Any) -> float:
    return exact_fit(X, y, **settings).coef_[0, X.columns.get_loc(column)]


def linear_slope(X: pd.DataFrame, y: pd.Series, column: str) -> float:
    return np.linalg.lstsq(X - X.mean(), y)[0][X.columns.get_loc(column)]


def of_log_odds(*conversions: Method) -> list[Method]:
    """Each conversion takes the change in the log odds."""

    def apply(convert: Method, X: pd.DataFrame, y: pd.Series, column: str, change: float) -> float:
        return convert(change * logit_slope(X, y, column))

    return [partial(apply, convert) for convert in conversions]


ODDS_RATIO = Exercise(
    id="odds_ratio",
    points=2,
    optional=True,
    calls=masses_and_changes,
    edge_cases=[
        edge.given(change=0),
        edge.repeated_rows("X", "y")
        & edge.given(change=1)
        & edge.given("mostly positive cases", y=lambda y: 1 - y),
        edge.many_rows("X", "y"),
        edge.more_columns("X", count=2) & edge.nested_names() & edge.reversed_columns(),
    ],
    tolerance=1e-3,
    right=[
        Right(
            lambda X, y, column, change: np.exp(logit_slope(X, y, column)) ** change,
            "The odds are multiplied by the same factor wherever you start. The probability is "
            "not.",
        )
    ],
    mistakes=[
        Mistake(
            "penalized fit",
            lambda X, y, column, change: np.exp(change * logit_slope(X, y, column, penalized=True)),
            "This comes from scikit-learn's default penalty, which shrinks the slope by an amount "
            "that depends on the predictor's units.",
        ),
        Mistake(
            "no intercept",
            lambda X, y, column, change: np.exp(
                change * logit_slope(X, y, column, fit_intercept=False)
            ),
            "This fit has no intercept, so it forces a probability of 0.5 where all the "
            "predictors are 0. `sm.Logit` does not add one for you.",
        ),
        Mistake(
            "log odds, not odds",
            lambda X, y, column, change: change * logit_slope(X, y, column),
            "This is the change in the log odds. Undo the log to get a ratio.",
            share=0.5,
        ),
        Mistake(
            "other predictors left out",
            lambda X, y, column, change: np.exp(change * logit_slope(X[[column]], y, column)),
            "This fit has only the one predictor, so the others are not held fixed.",
        ),
        Mistake(
            "change outside the exponential",
            lambda X, y, column, change: change * np.exp(logit_slope(X, y, column)),
            "The fit is right, but the change belongs inside the exponential. A change of 0 "
            "should give a ratio of 1.",
            share=0.5,
        ),
        Mistake(
            "change ignored",
            lambda X, y, column, change: np.exp(logit_slope(X, y, column)),
            "This is the odds ratio for one unit. Where does `change` enter?",
            share=0.5,
        ),
        Mistake(
            "not a ratio of odds",
            of_log_odds(special.expit, np.expm1, lambda log_odds: 100 * np.expm1(log_odds)),
            "The change in the log odds is right, but this turns it into a probability or a "
            "relative change. With no effect, an odds ratio is 1.",
            share=0.5,
        ),
        Mistake(
            "ratio upside down",
            of_log_odds(lambda log_odds: np.exp(-log_odds)),
            "This is the old odds over the new, or the ratio for class 0. A positive slope and "
            "change should give more than 1.",
            share=0.5,
        ),
        Mistake(
            "least squares",
            lambda X, y, column, change: np.exp(change * linear_slope(X, y, column)),
            "This slope comes from least squares, so it is a change in probability and not in log "
            "odds. Fit a logistic model.",
        ),
    ],
    steps=[
        Step(
            "the model's coefficients",
            lambda X, y, *_: np.append(exact_fit(X, y).intercept_, exact_fit(X, y).coef_),
        ),
        Step("the slope", lambda X, y, column, change: logit_slope(X, y, column)),
        Step("the change in the log odds", lambda X, y, name, by: by * logit_slope(X, y, name)),
    ],
    hints=[
        "Adding to a log multiplies the thing itself.",
        "`sm.add_constant(X)` adds the intercept's column, and `params` is labeled by name.",
        "Fit, look up the slope, multiply it by the change, and only then take `np.exp`.",
    ],
    otherwise="The ratio compares the odds of two rows that differ by `change` in `column`, and in "
    "nothing else.",
)


def imbalanced_masses(rng: np.random.Generator) -> Calls:
    for benign, malignant, columns, folds in (
        (36, 10, ["mean_texture", "mean_area"], 3),
        (48, 17, ["mean_radius", "mean_symmetry", "mean_smoothness"], 4),
    ):
        sample = masses(rng, benign, malignant)
        yield sample[columns], sample["malignant"], folds


def fold_losses(X: pd.DataFrame, y: pd.Series, K: int, slip: str = "") -> Array:
    rows, classes, losses = X.to_numpy(), y.to_numpy(), []
    for train, val in (KFold if slip == "plain folds" else StratifiedKFold)(K).split(X, y):
        known = rows if slip in ("scaled first", "all rows fitted") else rows[train]
        scaled = rows if slip == "raw" else stats.zmap(rows, known)
        if slip == "scaled apart":
            scaled[val] = stats.zscore(rows[val])
        fitted = slice(None) if slip == "all rows fitted" else train
        val = train if slip == "training rows" else val
        model = logistic(scaled[fitted], classes[fitted])
        q = model.predict_proba(scaled[val])[:, 1]
        guess = {"decisions": q.round(), "class 0": 1 - q}.get(slip, q)
        given = np.where(classes[val], guess, 1 - guess)
        losses.append(-np.log(given.clip(np.finfo(float).eps)).mean())  # clipped as by log_loss
    return np.array(losses)


STRATIFIED_LOG_LOSSES = Exercise(
    id="stratified_log_losses",
    points=3,
    optional=True,
    calls=imbalanced_masses,
    edge_cases=[
        (edge.small_units("X") & edge.more_columns("X") & edge.given(K=2)).of_call(1),
        (
            edge.given(
                "one case that the predictors get badly wrong",
                y=lambda X, y: y.mask(y.index == X.iloc[:, 0].idxmax(), 0),
            )
            & edge.repeated_rows("X", "y")
            & edge.given(K=6)
        ).of_call(1),
    ],
    tolerance=1e-3,
    right=[Right(fold_losses, "Each fold has the same mix of classes, so the losses compare.")],
    mistakes=[
        Mistake(
            "decisions, not probabilities",
            partial(fold_losses, slip="decisions"),
            "You scored the 0s and 1s from `predict`, so each error counts as a wrong claim of "
            "certainty. Log-loss needs probabilities.",
        ),
        Mistake(
            "scaled before splitting",
            partial(fold_losses, slip="scaled first"),
            "You standardized all the rows before splitting, so the validation rows helped to "
            "set the scale. Put the scaler in the pipeline.",
            share=0.5,
        ),
        Mistake(
            "folds not stratified",
            partial(fold_losses, slip="plain folds"),
            "These are plain folds, where the number of positive cases varies by luck.",
            share=0.5,
        ),
        Mistake(
            "sign reversed",
            lambda *given: -fold_losses(*given),
            "These are negative. scikit-learn's scorers flip a loss, so that higher is better.",
            share=0.5,
        ),
        Mistake(
            "probability of class 0",
            partial(fold_losses, slip="class 0"),
            "You scored the probability of class 0. Class 1 is the second column of "
            "`predict_proba`.",
            share=0.5,
        ),
        Mistake(
            "not standardized",
            partial(fold_losses, slip="raw"),
            "These fits use the raw columns, so the default penalty depends on their units. Put a "
            "scaler in front of the model.",
        ),
        Mistake(
            "validation rows scaled by themselves",
            partial(fold_losses, slip="scaled apart"),
            "Each validation fold is standardized by its own means and SDs. The model learned on "
            "the training rows' scale, so the fold needs that scale too.",
            share=0.5,
        ),
        Mistake(
            "scored on fitted rows",
            [partial(fold_losses, slip=slip) for slip in ("training rows", "all rows fitted")],
            "The model had seen the rows that score it, so these losses are too hopeful. Fit to "
            "one part of each split, and predict the other.",
        ),
        Mistake(
            "folds averaged",
            lambda *given: fold_losses(*given).mean(),
            "This is the mean of the right losses. Return all `K` of them.",
            share=0.5,
        ),
    ],
    steps=[
        Step(
            "the classes held out in each fold",
            lambda X, y, K: [y.to_numpy()[val] for _, val in StratifiedKFold(K).split(X, y)],
        )
    ],
    hints=[
        "Everything that learns, the scaler included, is fitted to a fold's training rows.",
        "`StratifiedKFold(K).split(X, y)` gives positions, so use `.iloc`. `log_loss` takes the "
        "classes and then the probabilities.",
        "For each split, fit a pipeline to the training rows, and score `predict_proba` on the "
        "validation rows.",
    ],
    otherwise="Did you standardize, leave the penalty at its default, and leave the rows in order?",
)

PERCENT_OF_LETTERS = Value(
    id="percent_of_letters",
    points=3,
    answer=10.3,
    within=1.4,
    message="Of 1,000 adults, the letters reach 40 who have diabetes and about 350 who do not.",
    mistakes=[
        Mistake("recall taken for precision", 80, "That is the share of cases who get a letter."),
        Mistake(
            "false positive rate given",
            36.5,
            "That is the share of the well who get a letter. You need it, but it is not a share "
            "of the letters.",
        ),
        Mistake(
            "one minus the false positive rate",
            63.5,
            "That is the share of the well who get no letter. Count the letters of each kind.",
        ),
        Mistake(
            "classes taken as equal",
            68.7,
            "That would hold if half of the town had diabetes. How many are in each class?",
        ),
        Mistake(
            "the survey's share of cases used",
            29.1,
            "That holds for the survey's mix of people. Diabetes is rarer in this town.",
            share=0.5,
        ),
    ],
    otherwise="Picture 1,000 adults, and count the letters to each class. Answer in percent.",
    hints=[
        "Picture 1,000 adults of this town. How many have diabetes, and how many do not?",
        "Find the point of the curve at the recall that the clinic wants. Its other coordinate is "
        "the share of the well who get a letter.",
        "Count the letters to each class. Divide those to people with diabetes by the total.",
    ],
)


def surveyed_adults() -> pd.DataFrame:
    return load("nhanes")[["age", "bmi", "diabetes"]].dropna().astype({"diabetes": int})


def survey_split() -> tuple[pd.DataFrame, ...]:
    people = surveyed_adults()
    return tuple(train_test_split(people, test_size=0.4, stratify=people.diabetes, random_state=0))


def smaller_surveys(rng: np.random.Generator) -> Calls:
    for n in (500, 700):
        people = surveyed_adults().sample(n, random_state=rng)
        yield people[: n // 2], people[n // 2 :]


def invitations(
    train: pd.DataFrame,
    test: pd.DataFrame,
    *,
    evened: bool = False,
    corrected: bool = False,
    risk: float = 0.2,
    **settings: Any,
) -> Array:
    """`corrected` takes a weighted fit's odds back to the training rows' mix of classes."""
    if evened:
        test = evened_out(test)
    model = logistic(train[["age", "bmi"]], train["diabetes"], **settings)
    log_odds = model.decision_function(test[["age", "bmi"]].to_numpy())
    log_odds += corrected * special.logit(train["diabetes"].mean())
    ill, invited = test["diabetes"].to_numpy() == 1, log_odds >= special.logit(risk)
    return np.sum(ill & invited) / np.maximum([invited.sum(), ill.sum()], 1)


def by_any_fit(**choices: Any) -> list[Method]:
    """With no penalty, with the default one, and fully converged as by `sm.Logit`."""
    exact = {"penalized": False, "solver": "newton-cholesky", "tol": 1e-10}
    fits: list[dict[str, Any]] = [{"penalized": False}, {}, exact]
    return [partial(invitations, **choices, **fit) for fit in fits]


def on_other_rows(rows: Method) -> list[Method]:
    """`rows` gives the rows to fit and the rows to score, from `train` and `test`."""

    def apply(method: Method, train: pd.DataFrame, test: pd.DataFrame) -> Array:
        return method(*rows(train, test))

    return [partial(apply, method) for method in by_any_fit()[:2]]


def evened_out(people: pd.DataFrame) -> pd.DataFrame:
    return people[people.groupby("diabetes").cumcount() < people["diabetes"].sum()]


INVITATION_SCORES = Referee(
    id="invitation_scores",
    points=4,
    calls=smaller_surveys,
    edge_cases=[edge.fractions("age").or_an_error()],
    never=[Gaps()],
    report=survey_split,
    parts=("precision", "recall"),
    conclusion="a precision of {0:.2f} and a recall of {1:.2f}",
    plausible=(0.2, 0.9),
    right=[
        Right(
            by_any_fit() + by_any_fit(class_weight="balanced", corrected=True),
            "The rarity of the disease is part of both the risk and the precision. There was "
            "nothing to correct.",
        )
    ],
    flawed=Mistake(
        "classes balanced in the fit and in the test",
        by_any_fit(class_weight="balanced", evened=True),
        "Is a predicted 0.2 really a risk of 20% here? And are the people scored like those whom "
        "the clinic will see?",
    ),
    mistakes=[
        Mistake(
            "test rows still balanced",
            by_any_fit(evened=True),
            "The risks are sound now. But what share of the people that you score have diabetes, "
            "and which measure depends on that?",
            share=0.5,
        ),
        Mistake(
            "fit still weighted",
            by_any_fit(class_weight="balanced"),
            "You now score the right people. But many of those invited have a risk far below 20%. "
            "What inflates the model's probabilities?",
            share=0.5,
        ),
        Mistake(
            "threshold moved to a half",
            by_any_fit(risk=0.5) + by_any_fit(risk=0.5, class_weight="balanced"),
            "This invites people whose predicted probability is at least 0.5, as `predict` does. "
            "The rule is a true risk of 20%, so make the probabilities true and keep the "
            "threshold.",
        ),
        Mistake(
            "training rows balanced",
            on_other_rows(lambda train, test: (evened_out(train), test)),
            "You now score the right people. But dropping well people from the training rows "
            "inflates the risks just as the weights did.",
            share=0.5,
        ),
        Mistake(
            "scored on fitted rows",
            on_other_rows(lambda train, test: (train, train))
            + on_other_rows(lambda train, test: (test, test))
            + on_other_rows(lambda train, test: (pd.concat([train, test]), test)),
            "The classes have their true mix now, but the model has seen the people who score it. "
            "The report was right to hold some out.",
            share=0.5,
        ),
    ],
    steps=[
        Step(
            "the diagnoses of the people who are scored",
            lambda train, test: test["diabetes"].to_numpy(),
        ),
        Step(
            "the predicted risks",
            lambda train, test: logistic(
                train[["age", "bmi"]], train["diabetes"], penalized=False
            ).predict_proba(test[["age", "bmi"]].to_numpy())[:, 1],
        ),
    ],
    hints=[
        "There are two flaws. Find each place where the code treats diabetes as common.",
        "Print the mean of `diabetes` in the rows that are scored, and the mean predicted risk.",
        "Fit to the training rows as they are, and score all the test rows.",
    ],
    otherwise="Fit to `train` alone, keep the threshold of 0.2, and return precision first.",
)

ITEMS = [
    FLAG_SCORES,
    THRESHOLD_AND_COST,
    PERCENT_OF_LETTERS,
    Question(
        id="rarer_positives",
        answer="b",
        explanations={
            "a": "Recall looks only at the ill, and their scores have not changed.",
            "b": "The same share of the well is flagged, and there are now about ten times as many "
            "of them for each ill person.",
            "c": "AUC compares one ill person with one well person. It does not depend on how many "
            "there are of each.",
            "d": "One of these measures mixes the two classes, so it depends on their sizes.",
        },
    ),
    AUC_BY_PAIRS,
    MEAN_LOG_LOSS,
    Question(
        id="same_auc",
        answer="b",
        explanations={
            "a": "Does halving change which of two cases has the higher score?",
            "b": "The ranking is as good as before, but each stated risk is half of the real one.",
            "c": "That is the wrong way round. Which measure uses only the order?",
            "d": "That holds for one of them. The other uses the probabilities themselves.",
        },
    ),
    INVITATION_SCORES,
    OwnWords(
        id="why_not_accuracy",
        model="A test that says no to everyone is also 99% accurate, and it finds nobody. "
        "Accuracy is dominated by the common class, and it counts a miss and a false "
        "alarm alike. I would ask for recall, the share of the ill who are found, and "
        "precision, the share of the flagged who are ill, among people like those who "
        "will be tested. The threshold should come from what a miss costs compared with a "
        "false alarm.",
        look_for=[
            "You compare 99% with the accuracy of flagging nobody.",
            "You ask for a measure of each kind of error, such as recall and precision.",
            "You tie the threshold to the costs of the two errors, and not to 0.5.",
        ],
    ),
    PLOT_ROC,
    ODDS_RATIO,
    STRATIFIED_LOG_LOSSES,
]
