"""Marking scheme of 13_ensembles. Its data leave no two splits tied, so any tree code agrees."""

from collections.abc import Iterator
from functools import lru_cache, partial
from typing import Any

import numpy as np
import pandas as pd
from sklearn.ensemble import GradientBoostingRegressor, RandomForestRegressor
from sklearn.model_selection import KFold, LeaveOneGroupOut
from sklearn.tree import DecisionTreeRegressor

from autograder.exercises.wine_samples import wine_sample
from autograder.scheme import (
    Array,
    Exercise,
    Gaps,
    Method,
    Mistake,
    Negative,
    OwnWords,
    Question,
    Referee,
    Right,
    Splits,
    Step,
    Value,
    Where,
    edge,
    figure,
)
from course_lib import load
from course_lib.checks.plots.drawings import Wanted


def hill(rng: np.random.Generator, n: int) -> tuple[Array, Array]:
    """One unsorted column of distinct multiples of 1/8, which a tree's float32 holds exactly."""
    x = rng.choice(np.arange(1, 80), n, replace=False) / 8
    return x[:, None], (10 + 5 * np.sin(x / 2) + rng.normal(0, 1.5, n)).round(5)


def targets(rng: np.random.Generator, n: int) -> Array:
    """Thresholds are multiples of 1/16, and these lie between them."""
    return rng.choice(np.arange(8, 152), (n, 1), replace=False) / 16 + 1 / 32


def points(rng: np.random.Generator) -> Iterator[tuple[Array, Array]]:
    for n in (12, 25, 18, 31):
        X, y = below_zero(*hill(rng, n)) if n == 18 else hill(rng, n)
        yield X[:, 0], y
    for end in (np.argmin, np.argmax):  # a wild row at one end is best cut off alone
        X, y = hill(rng, 9)
        y[end(X)] += 40
        yield X[:, 0], y


def library_split(x: Array, y: Array) -> tuple[float, float]:
    """The library's tree is fitted to ranks, since it takes values within 1e-7 as tied."""
    tree = DecisionTreeRegressor(max_depth=1).fit(x.argsort().argsort()[:, None], y).tree_
    on_left = tree.n_node_samples[1]
    return np.sort(x)[on_left - 1 : on_left + 1].mean(), tree.impurity[1:] @ tree.n_node_samples[1:]


def split_by_variances(x: Array, y: Array, ddof: int = 0) -> tuple[float, float]:
    """The best split by the sum of the two sides' variances, with that sum."""
    x, y = np.sort(x), y[x.argsort()]
    sizes = range(1 + ddof, len(x) - ddof)
    score, size = min((y[:k].var(ddof=ddof) + y[k:].var(ddof=ddof), k) for k in sizes)
    return x[size - 1 : size + 1].mean(), score


def sse_at_that_split(x: Array, y: Array) -> tuple[float, float]:
    threshold = split_by_variances(x, y)[0]
    return threshold, library_split((x > threshold).astype(float), y)[1]


def split_at_a_row(side: int, x: Array, y: Array) -> tuple[float, float]:
    threshold, sse = library_split(x, y)
    return (x[x < threshold].max(), x[x > threshold].min())[side], sse


def split_with_y_in_place(x: Array, y: Array) -> tuple[float, float]:
    return library_split(np.sort(x), y)


def sse_at(threshold: float, x: Array, y: Array) -> float:
    sides = y[x <= threshold], y[x > threshold]
    return sum(len(side) * side.var() for side in sides if len(side))


def split_among(thresholds: Method, x: Array, y: Array, pick: Method = min) -> tuple[float, float]:
    threshold = pick(thresholds(x), key=lambda cut: sse_at(cut, x, y))
    return threshold, sse_at(threshold, x, y)


def midpoints(x: Array) -> Array:
    return (x[:-1] + x[1:]) / 2


def candidates(x: Array) -> Array:
    return midpoints(np.sort(x))


def split_and_gain(x: Array, y: Array) -> tuple[float, float]:
    threshold, sse = library_split(x, y)
    return threshold, len(y) * y.var() - sse


BEST_SPLIT = Exercise(
    id="best_split",
    points=2,
    optional=True,
    calls=points,
    edge_cases=[
        *edge.any_units("y", by=10000),
        edge.far_below_zero("y", sds=30),
        edge.wild_value("y"),
        edge.whole_numbers("y", spread=100),
        *edge.any_units("x"),
        edge.far_below_zero("x"),
        edge.few_rows(2, "x", "y"),
        edge.given("integers in `x`", x=lambda x: 3 * x.argsort().argsort() - 20),
        edge.given(
            "200 points",
            x=np.arange(200) * 37 % 200 / 4,
            y=(np.arange(200) * 37 % 200 > 122) * 5.0 + np.arange(200) % 3,
        ),
    ],
    parts=("threshold cut", "sse"),
    from_scratch=["DecisionTreeRegressor"],
    right=[Right(library_split, "A whole tree is this search, repeated within each side.")],
    mistakes=[
        Mistake(
            "sides not weighted by size",
            [*(partial(split_by_variances, ddof=ddof) for ddof in (0, 1)), sse_at_that_split],
            "You add the two sides' variances, so a side of one or two rows counts as much as all "
            "the rest. Add up squared errors, so that every row counts once.",
        ),
        Mistake(
            "threshold on a data point",
            [partial(split_at_a_row, side) for side in (0, 1)],
            "The two groups are right, but your threshold is one of the values of `x`. Put it "
            "halfway across the gap, to be fair to new points that fall there.",
            share=0.5,
        ),
        Mistake(
            "MSE, not SSE",
            lambda x, y: np.divide(library_split(x, y), [1, len(y)]),
            "The threshold is right, but the second number is a mean. Return the sum.",
            share=0.5,
        ),
        Mistake(
            "responses not sorted",
            split_with_y_in_place,
            "You sorted `x` but not `y`, so each row got another row's response.",
        ),
        Mistake(
            "midpoints of unsorted values",
            partial(split_among, midpoints),
            "Your thresholds lie halfway between rows that are next to each other in the array, so "
            "most gaps are never tried. Adjacent values are neighbors in size.",
        ),
        Mistake(
            "a threshold at an end not tried",
            [
                partial(split_among, lambda x: candidates(x)[1:]),
                partial(split_among, lambda x: candidates(x)[:-1]),
                partial(split_among, lambda x: candidates(x)[1:-1]),
            ],
            "This is right unless the best split cuts off a single row at one end. With n values "
            "there are n - 1 thresholds to try.",
            share=0.5,
        ),
        Mistake(
            "gain, not SSE",
            split_and_gain,
            "The threshold is right, but the second number is how much the split lowers the SSE. "
            "Return the SSE that remains.",
            share=0.5,
        ),
        Mistake(
            "no search",
            [
                partial(split_among, lambda x: [np.median(x)]),
                partial(split_among, lambda x: [x.mean()]),
                partial(split_among, lambda x: candidates(x)[-1:]),
            ],
            "This threshold does not depend on `y`: it is the middle of `x`, or the last one "
            "tried. Keep the one with the smallest SSE.",
        ),
        Mistake(
            "worst split",
            partial(split_among, candidates, pick=max),
            "This is the threshold with the largest SSE, which explains least.",
        ),
    ],
    steps=[
        Step("the candidate thresholds", lambda x, y: candidates(x)),
        Step("the SSE at each threshold", lambda x, y: [sse_at(it, x, y) for it in candidates(x)]),
    ],
    hints=[
        "For one threshold, each side is predicted by its own mean. How large are the misses?",
        "`np.sort` puts adjacent values together. `y[x <= t]` is the left side of a threshold `t`.",
        "List the midpoints of the sorted values. For each, add the squared deviations of both "
        "sides. Keep the smallest total and its threshold.",
    ],
    otherwise="Take the midpoints of the sorted values of `x`. Return the threshold first.",
)


def below_zero(X: Array, y: Array) -> tuple[Array, Array]:
    """A hill moved left and down, until `X` is negative, and so is much of `y`."""
    return X - 12, (y - 12).round(5)


def samples_and_resamples(
    rng: np.random.Generator,
) -> Iterator[tuple[Array, Array, Array, Array, int]]:
    yield *hill(rng, 20), rng.integers(0, 20, (4, 20)), targets(rng, 5), 2
    yield *below_zero(*hill(rng, 28)), rng.integers(0, 28, (6, 28)), targets(rng, 9) - 12, 3


def each_tree(X: Array, y: Array, resamples: Any, X_new: Array, depth: int | None) -> Array:
    """A row drawn twice is given a weight of 2, as in scikit-learn's own forests."""
    tree = DecisionTreeRegressor(max_depth=depth)
    counts = [np.bincount(rows, minlength=len(y)) for rows in resamples]
    return np.array([tree.fit(X, y, sample_weight=count).predict(X_new) for count in counts])


def bagged(X: Array, y: Array, resamples: Any, X_new: Array, depth: int | None) -> Array:
    return each_tree(X, y, resamples, X_new, depth).mean(axis=0)


def bagged_with_y_in_place(X: Array, y: Array, resamples: Array, X_new: Array, depth: int) -> Array:
    tree = DecisionTreeRegressor(max_depth=depth)
    return np.mean([tree.fit(X[rows], y).predict(X_new) for rows in resamples], axis=0)


def bagged_without_repeats(X: Array, y: Array, resamples: Array, *rest: Any) -> Array:
    return bagged(X, y, [np.unique(rows) for rows in resamples], *rest)


BAGGED_TREES = Exercise(
    id="bagged_trees",
    points=2,
    calls=samples_and_resamples,
    edge_cases=[
        edge.whole_numbers("y", spread=100)
        & edge.far_below_zero("y", sds=5)
        & edge.given(depth=1)
        & edge.whole_numbers("X_new"),
        edge.wild_value("y") & edge.few_rows(1, "resamples") & edge.given(depth=12),
        edge.small_units("y", by=1000)
        & edge.large_units("X_new", by=50)
        & edge.repeated_rows("resamples")
        & edge.many_rows("resamples", count=30),
    ],
    from_scratch=["BaggingRegressor", "RandomForestRegressor"],
    right=[Right(bagged, "Each tree is noisy in its own way, and the mean keeps what they share.")],
    mistakes=[
        Mistake(
            "resamples unused",
            lambda X, y, resamples, *rest: bagged(X, y, np.arange(len(y))[None], *rest),
            "Every tree was fitted to the original rows, so all are the same tree and averaging "
            "changes nothing. Fit each to its own resample.",
        ),
        Mistake(
            "only the last tree",
            lambda X, y, resamples, *rest: bagged(X, y, resamples[-1:], *rest),
            "These are the last tree's predictions. Either the loop overwrites its result, or your "
            "list holds one model object that was refitted each time.",
        ),
        Mistake(
            "responses not resampled",
            bagged_with_y_in_place,
            "You resampled `X` but not `y`, so each row got another row's response.",
        ),
        Mistake(
            "depth ignored",
            lambda X, y, resamples, X_new, depth: bagged(X, y, resamples, X_new, None),
            "The bagging is right, but your trees are fully grown. Pass on `depth`.",
            share=0.5,
        ),
        Mistake(
            "averaged over the new rows",
            lambda *data: each_tree(*data).mean(axis=1),
            "You have one mean for each tree. Average over the trees, to get one for each new "
            "row. Check `axis`.",
            share=0.5,
        ),
        Mistake(
            "repeats removed",
            bagged_without_repeats,
            "Each tree sees a drawn row only once, as happens with a mask or `isin`. A bootstrap "
            "resample keeps its repeats.",
        ),
        Mistake(
            "one tree on all the resamples",
            lambda X, y, resamples, *rest: bagged(X, y, resamples.reshape(1, -1), *rest),
            "This is a single tree, fitted to all the resamples stacked together, so nothing is "
            "averaged. Each resample needs a tree of its own.",
        ),
        Mistake(
            "not the mean of the trees",
            [
                lambda *data: np.median(each_tree(*data), axis=0),
                lambda *data: each_tree(*data).sum(axis=0),
                lambda *data: each_tree(*data).sum(axis=0) / len(data[1]),
                each_tree,
            ],
            "The trees are right, but this is not their mean prediction. Give each new row one "
            "number, in which every tree counts equally.",
            share=0.5,
        ),
        Mistake(
            "training rows predicted",
            lambda X, y, resamples, X_new, depth: bagged(X, y, resamples, X, depth),
            "The trees are right, but these are their predictions for `X`. Predict the new rows.",
            share=0.5,
        ),
    ],
    steps=[
        Step("the predictions of each tree", each_tree),
    ],
    hints=[
        "Each resample gives one tree, and each tree gives one prediction for every new row.",
        "An array of positions picks rows from an array, repeats included.",
        "Loop over the resamples: fit a new tree to those rows, and keep its predictions. Then "
        "average over the trees, not over the new rows.",
    ],
    otherwise="Keep repeated rows in each resample, and combine the trees by their mean.",
)


def out_of_bag(resamples: Array, n: int | None = None) -> Array:
    n = n or resamples.shape[1]
    return np.array([np.bincount(rows, minlength=n) == 0 for rows in resamples])


def trees_and_resamples(rng: np.random.Generator) -> Iterator[tuple[Array, Array, Array]]:
    for n, count in ((8, 12), (15, 14), (11, 16)):
        resamples = rng.integers(0, n, (count, n))
        while not (out_of_bag(resamples).any(axis=0) & ~out_of_bag(resamples).all(axis=0)).all():
            resamples = rng.integers(0, n, (count, n))
        y = rng.normal(-2 if n == 15 else 20, 5, n)
        misses = rng.normal(0, 2, n) + rng.normal(0, 3, (count, n))
        predictions = y + misses * np.where(out_of_bag(resamples), 1, 0.4)
        yield y.round(1), predictions.round(1), resamples


def error_of_average(y: Array, predictions: Array, used: Array) -> float:
    return np.mean([(y[i] - predictions[used[:, i], i].mean()) ** 2 for i in range(len(y))])


def error_of_singles(axis: int | None, y: Array, predictions: Array, resamples: Array) -> float:
    return np.ma.masked_array((predictions - y) ** 2, ~out_of_bag(resamples)).mean(axis).mean()


def oob_misses(y: Array, predictions: Array, resamples: Array) -> Array:
    return y - predictions.mean(axis=0, where=out_of_bag(resamples))


def error_of_one_tree(end: int, y: Array, predictions: Array, resamples: Array) -> float:
    """Each observation is predicted by the first (0) or last (-1) tree that never saw it."""
    kept = [predictions[unseen, i][end] for i, unseen in enumerate(out_of_bag(resamples).T)]
    return np.mean((y - kept) ** 2)


OUT_OF_BAG = Exercise(
    id="ensemble_oob_mse",
    points=3,
    optional=True,
    calls=trees_and_resamples,
    edge_cases=[
        *edge.any_numbers("y", "predictions"),
        edge.many_rows("predictions", "resamples", count=240),
        edge.given(
            "resamples that are shorter than `y`", resamples=lambda resamples: resamples[:, :-3]
        )
        & edge.some_zeros("predictions"),
        edge.given(
            "as many trees as observations",
            predictions=lambda predictions: predictions[np.arange(15) % 14],
            resamples=lambda resamples: resamples[np.arange(15) % 14],
        ).of_call(1),
        edge.given(
            "a last row that is never drawn",
            y=np.array([1.0, 2, 10]),
            predictions=np.array([[2.0, 5, 4], [4, 1, 7]]),
            resamples=np.array([[0, 0, 0], [1, 1, 1]]),
        ),
    ],
    right=[
        Right(
            lambda y, predictions, rows: error_of_average(y, predictions, out_of_bag(rows, len(y))),
            "Each observation is judged by an average of trees that never saw it.",
        )
    ],
    mistakes=[
        Mistake(
            "single trees scored",
            [partial(error_of_singles, axis) for axis in (None, 0, 1)],
            "This is the out-of-bag error of single trees, which misses all that averaging gains. "
            "Average each observation's predictions before you square.",
        ),
        Mistake(
            "all trees used",
            lambda y, predictions, rows: np.mean((y - predictions.mean(axis=0)) ** 2),
            "This is the training MSE. Most of these trees were fitted to the observation that "
            "they predict.",
        ),
        Mistake(
            "in-bag trees used",
            lambda y, predictions, rows: error_of_average(y, predictions, ~out_of_bag(rows)),
            "You kept the trees that did see each observation. Keep the others.",
        ),
        Mistake(
            "divided by all the trees",
            lambda y, predictions, rows: np.mean(
                (y - (predictions * out_of_bag(rows)).mean(axis=0)) ** 2
            ),
            "You picked the right trees, but counted the others as predictions of 0. How many "
            "trees go into each observation's mean?",
            share=0.5,
        ),
        Mistake(
            "one tree for each observation",
            [partial(error_of_one_tree, end) for end in (0, -1)],
            "Each observation is predicted by just one of the trees that never saw it. Either a "
            "loop stops early, or each tree overwrites the last. Average them all.",
        ),
        Mistake(
            "not a mean square",
            [
                lambda *data: np.sum(oob_misses(*data) ** 2),
                lambda *data: np.sqrt(np.mean(oob_misses(*data) ** 2)),
                lambda *data: np.mean(abs(oob_misses(*data))),
                lambda *data: np.sum(oob_misses(*data) ** 2) / len(data[1]),
            ],
            "The out-of-bag predictions are right, but this is not the mean of their n squared "
            "errors.",
            share=0.5,
        ),
    ],
    steps=[
        Step(
            "the rows that each tree never saw",
            lambda y, predictions, resamples: out_of_bag(resamples),
        ),
        Step(
            "the number of trees that never saw each row",
            lambda y, predictions, resamples: out_of_bag(resamples).sum(axis=0),
        ),
        Step(
            "the out-of-bag prediction for each row",
            lambda y, predictions, resamples: predictions.mean(axis=0, where=out_of_bag(resamples)),
        ),
    ],
    hints=[
        "Work one observation at a time. Which trees never saw it?",
        "`i not in resamples[b]` is true if observation `i` is out of bag for tree `b`.",
        "For each observation, average its column of `predictions` over those trees. Then take the "
        "MSE of the n averages.",
    ],
    otherwise="`resamples` holds positions, not True and False, so `~` does not give the rest.",
)


def tree_variances(rng: np.random.Generator) -> Iterator[tuple[float, float, int]]:
    for count in (2, 5, 40):
        yield round(rng.uniform(2, 9), 1), round(rng.uniform(0.15, 0.7), 2), count
    yield round(rng.uniform(2, 9), 1), round(rng.uniform(-0.3, -0.1), 2), 3
    yield from ((4.5, 0.0, 6), (4.5, 1.0, 6))


VARIANCE_OF_AVERAGE = Exercise(
    id="variance_of_average",
    points=1,
    calls=tree_variances,
    edge_cases=[
        edge.given(B=1),
        edge.given(rho=0.0001, B=1200),
        *edge.any_units("v"),
        edge.given(v=0.0),
    ],
    never=[Negative("v"), Where(lambda rho, B: rho > 1 or rho * (B - 1) < -1)],
    right=[
        Right(
            lambda v, rho, B: np.where(np.eye(B), v, rho * v).mean(),
            "One part shrinks as trees are added. The correlated part never does.",
        )
    ],
    mistakes=[
        Mistake(
            "trees taken as independent",
            lambda v, rho, B: v / B,
            "This holds for independent trees, and promises that enough trees remove all variance. "
            "Add the covariances.",
        ),
        Mistake(
            "covariances miscounted",
            [
                lambda v, rho, B: v / B + rho * v,
                lambda v, rho, B: v / B + rho * v * (B - 1) / (2 * B),
                lambda v, rho, B: v / B + 2 * rho * v * (B - 1) / B,
                lambda v, rho, B: (B * v + 2 * rho * v) / B**2,
                lambda v, rho, B: (B * v + 2 * B * rho * v) / B**2,
                lambda v, rho, B: (B * v + (B - 1) * rho * v) / B**2,
            ],
            "The number of covariances is off. How many entries of a B-by-B matrix lie off its "
            "diagonal?",
            share=0.5,
        ),
        Mistake(
            "sum not scaled to a mean",
            [
                lambda v, rho, B: v + (B - 1) * rho * v,
                lambda v, rho, B: B * v + B * (B - 1) * rho * v,
            ],
            "This grows with the number of trees. Dividing a sum by B divides its variance by how "
            "much?",
        ),
        Mistake(
            "v taken for an SD",
            lambda v, rho, B: rho * v**2 + (1 - rho) * v**2 / B,
            "This squares `v`, as you would the σ in a textbook's formula. Here `v` is already a "
            "variance.",
            share=0.5,
        ),
        Mistake(
            "only the limit",
            lambda v, rho, B: rho * v,
            "This is the limit for endlessly many trees. With one tree, the result should be `v`.",
        ),
        Mistake(
            "wrong covariance",
            [
                lambda v, rho, B: (v + (B - 1) * rho) / B,
                lambda v, rho, B: (v + (B - 1) * rho**2 * v) / B,
                lambda v, rho, B: (v + (B - 1) * rho * v**2) / B,
            ],
            "The terms are counted well, but a pair's covariance is not the one that the prompt "
            "gives.",
        ),
        Mistake(
            "the two parts swapped",
            lambda v, rho, B: (1 - rho) * v + rho * v / B,
            "Here the shared part of the variance shrinks with more trees, and the rest stays. "
            "Which part can averaging remove? Try a correlation of 1.",
        ),
        Mistake(
            "SD, not variance",
            lambda v, rho, B: np.sqrt((v + (B - 1) * rho * v) / B),
            "This is the SD of the mean. The exercise asks for its variance.",
            share=0.5,
        ),
    ],
    steps=[
        Step("the sum of the covariances", lambda v, rho, B: B * (B - 1) * rho * v),
        Step("the variance of the sum", lambda v, rho, B: B * v + B * (B - 1) * rho * v),
    ],
    hints=[
        "Find the variance of the sum first, and then that of the sum over B.",
        "Picture a B-by-B table with `v` on its diagonal, and `rho * v` everywhere else.",
        "Count the entries of each kind and add them up. A constant factor comes out of a variance "
        "squared.",
    ],
    otherwise="With one tree, or with a correlation of 1, the result should be `v`.",
)


def stump(X: Array, y: Array, everywhere: Array, least: int) -> Array:
    """The best stump's predictions, with `least` rows a leaf. Far quicker than a library fit."""
    order, sizes = X.argsort(axis=0), np.arange(1, len(y))[:, None]
    ranked, sums = np.sort(X, axis=0), (y - y.mean())[order].cumsum(axis=0)[:-1]
    allowed = (ranked[:-1] < ranked[1:]) & (np.minimum(sizes, len(y) - sizes) >= least)
    gains = allowed * sums**2 / (sizes * (len(y) - sizes))
    row, column = np.unravel_index(gains.argmax(), gains.shape)
    threshold = ranked[row : row + 2, column].mean()
    left = X[:, column] <= threshold
    return np.where(everywhere[:, column] <= threshold, y[left].mean(), y[~left].mean())


def stages(
    X: Array,
    y: Array,
    X_new: Array,
    B: int,
    rate: float,
    *,
    start: Method = np.mean,
    residual_rate: float | None = None,
    rate_for_new: float | None = None,
    least: int = 1,
    sign: int = 1,
    forgetful: bool = False,
) -> Array:
    """The predictions after each stump. Either set of rows may be given another rate.

    `sign` multiplies the residuals. If `forgetful`, they allow for the latest stump only.
    """
    rows = np.r_[X, X_new].astype(np.float32).astype(float)  # as scikit-learn's trees hold them
    n, residuals, steps = len(y), y - start(y), []
    for _ in range(B):
        step = stump(rows[:n], sign * residuals, rows, least)
        residuals = y - start(y) if forgetful else residuals
        residuals = residuals - (rate if residual_rate is None else residual_rate) * step[:n]
        steps.append((rate_for_new or rate) * step[n:])
    return start(y) + np.cumsum(steps, axis=0)


def samples_and_rates(rng: np.random.Generator) -> Iterator[tuple[Array, Array, Array, int, float]]:
    for n, new, count, rate in ((20, 5, 4, 0.5), (30, 7, 12, 0.15)):
        yield *hill(rng, n), targets(rng, new), count, rate
    yield *below_zero(*hill(rng, 24)), targets(rng, 8) - 12, 7, 0.3


def library_boost(X: Array, y: Array, X_new: Array, B: int, rate: float) -> Array:
    model = GradientBoostingRegressor(n_estimators=B, learning_rate=rate, max_depth=1)
    return model.fit(X, y).predict(X_new)


BOOSTED_STUMPS = Exercise(
    id="boosted_stumps",
    points=4,
    calls=samples_and_rates,
    edge_cases=[
        edge.whole_numbers("y", spread=100)
        & edge.given(B=2, rate=1.0)
        & edge.whole_numbers("X_new"),
        edge.wild_value("y") & edge.given(B=1),
        edge.far_below_zero("y") & edge.large_units("X_new", by=50) & edge.given(B=3, rate=0.001),
        edge.given("110 stumps, and new rows that are in `X`", B=110, rate=0.9, X_new=lambda X: X),
        edge.small_units("y", by=100_000) & edge.given(B=3),
    ],
    from_scratch=["GradientBoostingRegressor"],
    right=[Right(library_boost, "That is all that `GradientBoostingRegressor` does here.")],
    mistakes=[
        Mistake(
            "residuals never updated",
            lambda *data: stages(*data, residual_rate=0)[-1],
            "Every stump is fitted to the same residuals, so you add one stump again and again. "
            "Each must see what the earlier ones left over.",
        ),
        Mistake(
            "learning rate left out",
            [
                lambda *data: stages(*data, rate_for_new=1, residual_rate=1)[-1],
                lambda *data: stages(*data, residual_rate=1)[-1],
                lambda *data: stages(*data, rate_for_new=1)[-1],
            ],
            "Somewhere a stump is added at full strength. The rate applies both to the training "
            "rows and to the new ones.",
        ),
        Mistake(
            "started from zero",
            lambda *data: stages(*data, start=lambda y: 0)[-1],
            "You start from 0, so many small steps are spent just on reaching the level of `y`. "
            "Look at step 1.",
            share=0.5,
        ),
        Mistake(
            "mean not added back",
            lambda X, y, *rest: stages(X, y, *rest)[-1] - y.mean(),
            "The stumps are right, but they are only corrections. What do they correct?",
            share=0.5,
        ),
        Mistake(
            "stumps fitted to the response",
            lambda X, y, X_new, B, rate: (
                stages(X, y, X_new, B, rate, residual_rate=0)[-1] + B * rate * y.mean()
            ),
            "Every stump is fitted to `y` itself, so the predictions drift further with each "
            "round. A stump should learn only what is still unexplained.",
        ),
        Mistake(
            "residuals reversed",
            lambda *data: stages(*data, sign=-1)[-1],
            "Each round moves the predictions away from `y`. Check which way round you take the "
            "residuals, and whether you add the stump or subtract it.",
        ),
        Mistake(
            "earlier stumps forgotten",
            [
                lambda *data: stages(*data, forgetful=True)[-1],
                lambda X, y, *rest: y.mean() + np.diff(stages(X, y, *rest), axis=0)[-1],
            ],
            "One of your running predictions holds only the latest stump. Each round should add to "
            "what the earlier rounds built.",
        ),
        Mistake(
            "stumps averaged",
            lambda X, y, X_new, B, rate: stages(X, y, X_new, B, rate, rate_for_new=rate / B)[-1],
            "The stumps are right, but you average them, as in bagging. Each corrects what the "
            "others left, so they add up.",
        ),
        Mistake(
            "rounds miscounted",
            [
                lambda *data: stages(*data)[-2],
                lambda X, y, X_new, B, rate: stages(X, y, X_new, B + 1, rate)[-1],
            ],
            "The boosting is right, but it has one stump too many or too few. The starting mean is "
            "not one of the `B`.",
            share=0.5,
        ),
        Mistake(
            "training rows predicted",
            lambda X, y, X_new, B, rate: stages(X, y, X, B, rate)[-1],
            "The boosting is right, but these are the predictions for `X`. The new rows need a "
            "running prediction of their own.",
            share=0.5,
        ),
    ],
    steps=[
        Step("the starting prediction", lambda X, y, *_: y.mean()),
        Step("the first residuals", lambda X, y, *_: y - y.mean()),
        Step(
            "the training predictions after each stump",
            lambda X, y, X_new, B, rate: stages(X, y, X, B, rate),
        ),
    ],
    hints=[
        "Keep two running predictions: one for the training rows, and one for the new rows.",
        "`np.full(n, value)` makes a constant prediction. A stump can be fitted to any response, "
        "such as the residuals.",
        "Start both at the mean. In each round, fit a stump to the training residuals, and add its "
        "scaled predictions to both.",
    ],
    otherwise="A residual is `y` minus the prediction. With B = 1 and a rate of 1, you should "
    "get the predictions of one stump.",
)


def wines_and_splits(
    rng: np.random.Generator,
) -> Iterator[tuple[pd.DataFrame, pd.Series, Splits, int, float]]:
    for n, p, folds, count, rate in ((80, 3, 3, 10, 0.5), (90, 2, 4, 14, 0.3)):
        X, y = wine_sample(rng, n, p)
        splitter = KFold(folds, shuffle=True, random_state=int(rng.integers(2**31)))
        # Jitter, since coarse responses can tie two splits.
        yield X, (y + rng.normal(0, 0.01, n)).round(5), list(splitter.split(X)), count, rate


def split_errors(
    X: pd.DataFrame, y: pd.Series, splits: Splits, B: int, rate: float, least: int = 10
) -> Array:
    rows, values = X.to_numpy(), y.to_numpy()
    misses = [
        stages(rows[train], values[train], rows[val], B, rate, least=least) - values[val]
        for train, val in splits
    ]
    return np.array([np.mean(miss**2, axis=1) for miss in misses])


def cv_curve(
    X: pd.DataFrame,
    y: pd.Series,
    splits: Splits,
    B: int,
    rate: float,
    *,
    first: int = 1,
    least: int = 10,
    combine: Method = lambda errors: errors.mean(axis=0),
) -> Wanted:
    errors = combine(split_errors(X, y, splits, B, rate, least))
    return figure(curves=[(np.arange(B) + first, errors)], xlabel="trees", ylabel="MSE error")


BOOSTING_CV = Exercise(
    id="plot_boosting_cv",
    points=4,
    optional=True,
    calls=wines_and_splits,
    edge_cases=[
        edge.more_columns("X", response="y")
        & edge.given(
            "splits that leave some rows unused",
            splits=lambda splits: [(train[3:], held) for train, held in splits],
        )
        & edge.given(B=4, rate=1.0),
        edge.wild_value("y")
        & edge.given("60 trees and two splits", B=60, splits=lambda splits: splits[:2]),
    ],
    right=[Right(cv_curve, "Stop near the lowest point, and refit to all the rows.")],
    mistakes=[
        Mistake(
            "scored on training rows",
            [
                lambda X, y, splits, *rest: cv_curve(X, y, [(t, t) for t, _ in splits], *rest),
                lambda X, y, splits, *rest: cv_curve(
                    X, y, [(np.r_[t, v], v) for t, v in splits], *rest
                ),
            ],
            "The model had seen the rows that scored it, so this curve would never tell you to "
            "stop. Fit to one part of each split, and predict the other.",
        ),
        Mistake(
            "only the last split",
            lambda X, y, splits, *rest: cv_curve(X, y, splits[-1:], *rest),
            "This is the curve of the last split alone. Keep every split's curve, and average.",
        ),
        Mistake(
            "a setting left at its default",
            [
                lambda X, y, splits, B, rate: cv_curve(X, y, splits, B, 0.1),
                partial(cv_curve, least=1),
            ],
            "The method is right, but `learning_rate` or `min_samples_leaf` is at its default.",
            share=0.5,
        ),
        Mistake(
            "trees counted from 0",
            partial(cv_curve, first=0),
            "The heights are right, but your axis starts at 0, so you would stop one tree early. "
            "The first stage already has one tree.",
            share=0.5,
        ),
        Mistake(
            "parts of each split swapped",
            lambda X, y, splits, *rest: cv_curve(X, y, [(v, t) for t, v in splits], *rest),
            "Each model is fitted to the validation rows and scored on the training rows. The "
            "training positions come first in each pair.",
        ),
        Mistake(
            "not the mean MSE",
            [
                partial(cv_curve, combine=combine)
                for combine in (
                    lambda errors: errors.sum(axis=0),
                    lambda errors: -errors.mean(axis=0),
                    lambda errors: np.sqrt(errors).mean(axis=0),
                    lambda errors: np.sqrt(errors.mean(axis=0)),
                )
            ],
            "The predictions are right, but the heights are sums, roots or negatives of the "
            "splits' MSEs. Draw their mean.",
            share=0.5,
        ),
        Mistake(
            "one fit to all the rows",
            lambda X, y, splits, *rest: cv_curve(X, y, [(np.arange(len(y)),) * 2], *rest),
            "This is the training error of one model fitted to every row, as in `train_score_`. It "
            "falls with every tree. Where does `splits` enter?",
        ),
    ],
    steps=[
        Step("the validation MSEs of each split", split_errors),
        Step("the mean MSE after each tree", lambda *given: split_errors(*given).mean(axis=0)),
    ],
    hints=[
        "One fit for each split is enough, since it holds all the shorter ensembles.",
        "`staged_predict` gives the predictions after each tree. The splits hold positions, so use "
        "`.iloc`.",
        "Build a table with a row for each split and a column for each number of trees. Plot its "
        "column means.",
    ],
    otherwise="Check the depth, and take the MSE within each split before you average.",
)

PUPIL_COLUMNS = ["small_class", "girl", "free_lunch", "teacher_experience"]


def pupils_of(schools: Array) -> tuple[pd.DataFrame]:
    star = load("star")
    star = star.assign(small_class=star["class_type"] == "small", girl=star["sex"] == "female")
    rows = star.loc[star["school"].isin(schools), ["school", *PUPIL_COLUMNS, "math"]]
    return (rows.dropna().reset_index(drop=True),)


def five_schools(rng: np.random.Generator) -> Iterator[tuple[pd.DataFrame]]:
    """Five, so that `GroupKFold` with its default folds also holds out one at a time."""
    sizes = load("star").groupby("school")["math"].count()
    (pupils,) = pupils_of(rng.choice(sizes.index[sizes > 30], 5, replace=False))
    # Shuffled, so that a school's rows are not adjacent. With 150, one row is in every tree's bag.
    yield (pupils.sample(152, random_state=rng),)


def pupil_forest(oob: bool = False) -> RandomForestRegressor:
    return RandomForestRegressor(25, min_samples_leaf=5, oob_score=oob, random_state=0)


@lru_cache(maxsize=32)
def forest_misses(values: bytes, how: str) -> list[Array]:
    """Each fold's errors. The table comes as bytes, so that the methods can share their fits."""
    table = np.frombuffer(values).reshape(-1, len(PUPIL_COLUMNS) + 2)
    schools, X, y = table[:, 0], table[:, 1:-1], table[:, -1]
    if how == "one fit":
        forest = pupil_forest(oob=True).fit(X, y)
        return [y - forest.oob_prediction_, y - forest.predict(X)]
    if how == "school known":
        return [y - pupil_forest(oob=True).fit(np.c_[X, schools], y).oob_prediction_]
    splits = {
        "schools": LeaveOneGroupOut().split(X, y, schools),
        "blocks": KFold(5).split(X),
        "shuffled": KFold(5, shuffle=True, random_state=0).split(X),
    }[how]
    return [y[b] - pupil_forest().fit(X[a], y[a]).predict(X[b]) for a, b in splits]


def misses_of(pupils: pd.DataFrame, how: str) -> list[Array]:
    return forest_misses(pupils[["school", *PUPIL_COLUMNS, "math"]].to_numpy(float).tobytes(), how)


def fold_means(how: str) -> list[Method]:
    """The MSE over all pupils, and the mean of the folds' MSEs."""
    return [
        lambda pupils: np.mean(np.concatenate(misses_of(pupils, how)) ** 2),
        lambda pupils: np.mean([np.mean(fold**2) for fold in misses_of(pupils, how)]),
    ]


def one_school_error(place: int, pupils: pd.DataFrame) -> float:
    return np.mean(misses_of(pupils, "schools")[place] ** 2)


FOREST_ERROR = Referee(
    id="forest_error",
    points=4,
    calls=five_schools,
    edge_cases=[
        (
            edge.wild_value("math")
            & edge.given(
                "gaps in a column of `pupils` that it does not need",
                pupils=lambda pupils: pupils.assign(notes=pd.Series("moved", pupils.index[::2])),
            )
        ).or_an_error()
    ],
    never=[Negative(), Gaps()],
    report=lambda: pupils_of(np.arange(1, 6)),
    conclusion="an MSE of {0:,.0f}",
    tolerance=1e-4,
    plausible=(500, 8000),
    right=[
        Right(
            fold_means("schools"),
            "Class size and a teacher's years nearly identify a classroom. The forest had learned "
            "each one's mean, which is no help in another school. Five schools give only a rough "
            "figure for the rest.",
        )
    ],
    flawed=Mistake(
        "out-of-bag error on grouped rows",
        lambda pupils: np.mean(misses_of(pupils, "one fit")[0] ** 2),
        "No tree saw the pupil whom it scores. Whom did it see, that it would not have seen for a "
        "pupil in another school?",
    ),
    mistakes=[
        Mistake(
            "shuffled folds",
            fold_means("shuffled"),
            "Shuffled folds have the same flaw: each pupil's classmates are among the training "
            "rows.",
        ),
        Mistake(
            "folds cut across schools",
            fold_means("blocks"),
            "These folds are equal blocks of rows, so some schools lie on both sides of a split. "
            "Let a column decide the folds.",
            share=0.5,
        ),
        Mistake(
            "training error",
            lambda pupils: np.mean(misses_of(pupils, "one fit")[1] ** 2),
            "This scores the forest on the very pupils that it was fitted to, which flatters it "
            "even more.",
        ),
        Mistake(
            "one school held out",
            [partial(one_school_error, place) for place in (0, -1)],
            "This is the error in one held-out school, which may be an easy or a hard one. Give "
            "every school its turn, and keep the errors of all.",
            share=0.5,
        ),
        Mistake(
            "school added as a predictor",
            lambda pupils: np.mean(misses_of(pupils, "school known")[0] ** 2),
            "Now the forest can learn each school's level, and it is still scored on pupils of "
            "those schools. What will it know about a new one?",
        ),
        Mistake(
            "RMSE for MSE",
            [lambda pupils, mean=mean: np.sqrt(mean(pupils)) for mean in fold_means("schools")],
            "The schools are held out as they should be, but this is the root of the MSE.",
            share=0.5,
        ),
    ],
    steps=[
        Step(
            "the MSE of each part that is held out",
            lambda pupils: [np.mean(part**2) for part in misses_of(pupils, "schools")],
        )
    ],
    hints=[
        "Who will the model be used on? The held-out rows should be new in the same way.",
        "A mask such as `pupils[name] == value` holds out a group. So does `LeaveOneGroupOut`.",
        "For each school, fit the forest to the other four and predict its pupils. Then average "
        "all the squared errors.",
    ],
    otherwise="Does any forest see a row that it could not have seen in real use? Does each forest "
    "get all the rows that it may fairly see? Keep `random_state=0`, and the rows and columns in "
    "their order.",
)

BOOSTING_GAIN = Value(
    id="boosting_gain",
    points=2,
    answer=25,
    within=3.2,
    message="Picking the lowest point flatters it a little, but the curve is flat there and rests "
    "on over 3,000 people.",
    mistakes=[
        Mistake("all the trees kept", 18, "That is with all 200 trees. Would you keep them all?"),
        Mistake(
            "training curve read",
            42,
            "You stopped at a good place, but read the curve of the adults that the trees had "
            "seen. Which curve is like new patients?",
        ),
        Mistake(
            "training curve's end read",
            69,
            "That is the fall in training error, which more trees always lower.",
        ),
        Mistake(
            "what remains, not the gain",
            75,
            "That is the share of the error that remains. How much is removed?",
            share=0.5,
        ),
        Mistake(
            "difference, not percent",
            89,
            "That is the fall in MSE, in its own units. What percent of the start is it?",
            share=0.5,
        ),
    ],
    otherwise="Read two heights from one curve, and give the fall as a percent, such as 60.",
    hints=[
        "Which curve stands for new patients, and where on it is the model that guesses the mean?",
        "With no trees, boosting predicts the mean. Stop where that curve is lowest.",
        "Divide the fall from the start to the lowest point by the height at the start.",
    ],
)

ITEMS = [
    BAGGED_TREES,
    VARIANCE_OF_AVERAGE,
    Question(
        id="why_hide_predictors",
        answer="b",
        explanations={
            "a": "Nothing is dropped. Each split draws afresh, so useless predictors are chosen "
            "more often than before.",
            "b": "Averaging removes only the errors that the trees do not share.",
            "c": "A tree that is denied its best split has, if anything, more bias.",
            "d": "The resamples are as before. Only the choice of columns at a split has changed.",
        },
    ),
    FOREST_ERROR,
    BOOSTED_STUMPS,
    BOOSTING_GAIN,
    Question(
        id="too_many_trees",
        answer="d",
        explanations={
            "a": "Underfitting raises it too. How far do 100 steps go at a tenth of the size?",
            "b": "The rate was not given a fair trial. It and the number of trees work together.",
            "c": "That holds for a forest. Boosting goes on to fit the noise, at any rate.",
            "d": "Each step is a tenth of the size, so the fit stopped far short of the signal.",
        },
    ),
    OwnWords(
        id="bagging_or_boosting",
        model="Each tree of a forest is fitted on its own, to a resample of the same data, and "
        "the trees are averaged. More of them only bring that average closer to a fixed "
        "limit. Each boosted tree is fitted to the residuals that the earlier ones left, "
        "and is added on. Once the signal has been taken, those residuals are noise, so "
        "further trees fit the noise: training error keeps falling while error on new "
        "rows rises.",
        look_for=[
            "You say that a forest's trees are fitted separately and averaged.",
            "You say that a boosted tree is fitted to the residuals so far, which end up as noise.",
            "You do not claim that a forest cannot overfit at all. Only the number of "
            "trees is harmless.",
        ],
    ),
    BEST_SPLIT,
    OUT_OF_BAG,
    BOOSTING_CV,
]
