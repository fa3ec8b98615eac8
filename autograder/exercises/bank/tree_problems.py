"""Generators for lesson 13: single trees, bagging and forests."""

import numpy as np
import pandas as pd
from numpy.random import Generator

from autograder.exercises.bank.option_sets import (
    Statement,
    all_that_apply,
    either_way,
)
from autograder.exercises.bank.shared_stories import STUDIES, Study
from autograder.exercises.bank.shown_numbers import column, listed, plain, rounded, rounded_alike
from autograder.scheme import Array, Mistake, Variant, pick


def _rows(rng: Generator, n: int) -> tuple[Study, Array, Array]:
    """A few rows of whole numbers, sorted by x, with a step somewhere."""
    study = pick(rng, STUDIES)
    x = np.sort(rng.choice(np.arange(study.x_range[0], study.x_range[1], 2), n, replace=False))
    steps = rng.integers(-4, 5, n) + rng.integers(4, 9) * (np.arange(n) > rng.integers(n - 1))
    return study, x, int(study.typical_y) + steps * (10 if study.typical_y > 100 else 1)


def _sse(y: Array) -> float:
    return float(np.sum((y - y.mean()) ** 2))


def threshold_of_a_stump(rng: Generator) -> Variant | None:
    study, x, y = _rows(rng, 5)
    sides = [(_sse(y[:at]), _sse(y[at:])) for at in range(1, 5)]
    totals = np.sum(sides, axis=1)
    best, second = np.argsort(totals)[:2]
    # Most tables whose largest jump gives the answer away are passed over.
    if totals[second] <= 1.2 * totals[best] or (
        best == np.abs(np.diff(y)).argmax() and rng.random() < 0.7
    ):
        return None
    options = [f"{study.x} ≤ {it}" for it in (x[1:] + x[:-1]) // 2]
    return Variant(
        prompt=(
            f"A regression tree predicts {study.y} from {study.x}, for these five {study.rows}. "
            "Which split does it make first?"
        ),
        table=pd.DataFrame({study.x: x, study.y: y}),
        answer=options[best],
        explanations={
            option: (
                f"{option} leaves an SSE of {plain(left)} + {plain(right)} = {plain(left + right)}."
            )
            for option, (left, right) in zip(options, sides, strict=True)
        },
        shuffle=False,
        solution=(
            "Each side predicts its own mean, and the split with the lowest total SSE wins. In "
            f"order, the totals are {listed([rounded(it, 4) for it in totals])}. So it splits at "
            f"{options[best]}."
        ),
    )


def prediction_from_a_tree(rng: Generator) -> Variant:
    study = pick(rng, STUDIES)
    (low, high), other = study.x_range, study.others[0]
    root, cuts = (
        int(rng.integers(low + 5, high - 5)) + 0.5,
        rng.choice(np.arange(3, 12), 2, replace=False) + 0.5,
    )
    leaves = np.round(study.typical_y * np.sort(rng.uniform(0.6, 1.4, 4)), 2)
    at, level = int(rng.integers(low, high)), int(rng.integers(2, 14))
    lines = []
    for side, sign in enumerate(("<=", "> ")):
        lines.append(f"|--- {study.x} {sign} {root:.2f}")
        for inner, inner_sign in enumerate(("<=", "> ")):
            lines += [
                f"|   |--- {other} {inner_sign} {cuts[side]:.2f}",
                f"|   |   |--- value: [{leaves[2 * side + inner]:.2f}]",
            ]
    side = int(at > root)
    leaf = 2 * side + int(level > cuts[side])
    return Variant(
        prompt=(
            f"This regression tree predicts {study.y}. A new {study.row} has {study.x} = {at} and "
            f"{other} = {level}, and its {study.y} turns out to be {study.typical_y}. What is its "
            "residual, actual minus predicted?"
        ),
        printed=f'>>> print(export_text(tree, feature_names=["{study.x}", "{other}"]))\n'
        + "\n".join(lines),
        answer=study.typical_y - leaves[leaf],
        mistakes=[
            Mistake(
                "second split",
                study.typical_y - leaves[leaf ^ 1],
                f"That takes the wrong branch at the split on {other}.",
            ),
            Mistake(
                "first split",
                study.typical_y - leaves[2 - 2 * side : 4 - 2 * side],
                f"That takes the wrong branch at the split on {study.x}.",
            ),
            Mistake("prediction", leaves[leaf], "That is the prediction. One step remains."),
        ],
        solution=(
            f"{at} is {'above' if side else 'below'} {root}, and {level} is "
            f"{'above' if leaf % 2 else 'below'} {cuts[side]}. That leaf's mean is {leaves[leaf]}, "
            f"so the residual is {study.typical_y} − {leaves[leaf]} = "
            f"{plain(study.typical_y - leaves[leaf], 5)}."
        ),
    )


def trees_of_three_depths(rng: Generator) -> Variant | None:
    study, n = pick(rng, STUDIES), int(rng.integers(150, 400))
    noise = rounded(study.error_sd(rng) ** 2, 2)
    trees = {
        "A stump": (
            (2.6, 2.8),
            "Both errors are far above σ²: it is too simple, so its bias is large.",
        ),
        "A tree of moderate depth": ((0.85, 1.3), "Both errors are near σ²."),
        "A tree with one row in each leaf": (
            (0, 2.1),
            "Its training error is 0, and its test error is about twice σ²: it copies the noise.",
        ),
    }
    order = [str(it) for it in rng.permutation(list(trees))]
    errors = noise * np.array([trees[it][0] for it in order]) * rng.uniform(0.96, 1.04, (3, 2))
    stump, middle, deep = ("ABC"[order.index(it)] for it in trees)
    one, two, three = rng.choice(list("ABC"), 3)
    statements = [
        Statement(
            f"Tree {one} has the largest variance",
            one == deep,
            f"That is tree {deep}. {trees[order['ABC'.index(deep)]][1]}",
        ),
        Statement(
            f"Tree {two} has the largest bias",
            two == stump,
            f"That is tree {stump}. {trees['A stump'][1]}",
        ),
        Statement(
            f"Tree {three} is the one to use",
            three == middle,
            f"Tree {middle} has the lowest test error, and that is what counts.",
        ),
        either_way(
            rng,
            f"Tree {deep} is deeper than tree {middle}",
            f"Tree {middle} is deeper than tree {deep}",
            True,
            "Each further split lowers the training error.",
        ),
    ]
    return all_that_apply(
        statements,
        prompt=(
            f"Three trees of different depths were fitted to the same {n} simulated {study.rows}. "
            f"The noise variance, σ², is {plain(noise)}. Which are true?"
        ),
        table=pd.DataFrame(
            np.reshape(column(errors.ravel()), (3, 2)),
            [f"Tree {it}" for it in "ABC"],
            ["Training MSE", "Test MSE"],
        ),
        solution=(
            f"Training error falls with depth, so the order from shallow to deep is {stump}, "
            f"{middle}, {deep}. Bias falls along it and variance grows. A leaf with one row "
            "predicts that row's noise too."
        ),
    )


def prediction_out_of_bag(rng: Generator) -> Variant | None:
    study, row = pick(rng, STUDIES), int(rng.integers(1, 7))
    resamples = np.sort(rng.integers(1, 7, (5, 6)))
    is_out = ~(resamples == row).any(axis=1)
    if is_out.sum() not in (2, 3):
        return None
    predictions = np.round(
        study.typical_y * np.where(is_out, rng.uniform(0.7, 1.3, 5), rng.uniform(0.95, 1.05, 5))
    )
    mean = predictions[is_out].mean()
    return Variant(
        prompt=(
            f"Five trees were bagged on six {study.rows}, numbered 1 to 6. What is the out-of-bag "
            f"prediction of {study.y} for row {row}?"
        ),
        table=pd.DataFrame(
            {
                "Tree": range(1, 6),
                "Rows in its resample": [" ".join(map(str, it)) for it in resamples],
                f"Its prediction for row {row}": predictions.astype(int),
            }
        ),
        answer=mean,
        mistakes=[
            Mistake(
                "all trees",
                predictions.mean(),
                "That is the whole ensemble's prediction. Some of its trees saw this row.",
            ),
            Mistake(
                "trees that saw it",
                predictions[~is_out].mean(),
                "Those are the trees that were fitted to this row.",
            ),
            Mistake(
                "divided by all",
                predictions[is_out].sum() / 5,
                "That divides by all five trees. Average only those that you added.",
            ),
        ],
        solution=(
            f"Row {row} is missing from the resamples of trees "
            f"{listed(np.flatnonzero(is_out) + 1)}. They predict {listed(predictions[is_out])}, "
            f"with a mean of {plain(mean)}."
        ),
    )


def variance_of_a_forest(rng: Generator) -> Variant:
    study, trees, rho = (
        pick(rng, STUDIES),
        pick(rng, [3, 4, 5, 8, 10, 20]),
        int(rng.integers(15, 65)) / 100,
    )
    v = rounded(study.error_sd(rng) ** 2, 2)
    variance = rho * v + (1 - rho) * v / trees
    return Variant(
        prompt=(
            f"Over repeated samples, each tree's prediction of one {study.row}'s {study.y} has "
            f"variance {plain(v)}. Each pair of trees has correlation {rho}. What is the variance "
            f"of the mean of {trees} trees?"
        ),
        answer=variance,
        mistakes=[
            Mistake(
                "independent",
                v / trees,
                "That holds for independent trees. These share part of their error.",
            ),
            Mistake("the limit", rho * v, "That is the limit for endlessly many trees."),
            Mistake(
                "pairs counted once",
                v / trees + rho * v * (trees - 1) / (2 * trees),
                "Each pair's covariance counts twice in the variance of a sum.",
            ),
            Mistake(
                "divided by B",
                variance * trees,
                "That divides the sum's variance by the number of trees. Divide by its square.",
            ),
        ],
        solution=(
            f"The sum has {trees} variances of {plain(v)}, and {trees * (trees - 1)} covariances "
            f"of {plain(rho * v)}. Add them and divide by {trees}², to get {plain(variance)}. No "
            f"number of trees brings it below {plain(rho * v)}."
        ),
    )


def predictors_offered(rng: Generator) -> Variant | None:
    study, offered = pick(rng, STUDIES), [1, 3, 6, 12]
    scale = study.error_sd(rng) ** 2
    # Bias falls steeply up to some setting, and the correlation climbs steeply after it.
    is_past = np.arange(4) > rng.integers(4)
    rho = np.round(np.cumsum(np.where(is_past, 0.16, 0.05) * rng.uniform(0.8, 1.2, 4)), 2)
    falls = np.where(is_past, 0.03, 0.18) * rng.uniform(0.8, 1.2, 4)
    v = rounded_alike(scale * np.sort(rng.uniform(1, 1.5, 4))[::-1], 2)
    squared_bias = rounded_alike(scale * (0.2 + falls.sum() - np.cumsum(falls)), 2)
    errors, options = squared_bias + rho * v, [f"`max_features={it}`" for it in offered]
    best, second = np.argsort(errors)[:2]
    if errors[second] < 1.1 * errors[best]:
        return None
    return Variant(
        prompt=(
            f"A simulation of {study.y}, with 12 predictors, gives these properties of **single** "
            "trees. Which setting gives a forest of thousands of trees the lowest expected test "
            "MSE?"
        ),
        table=pd.DataFrame(
            {
                "max_features": offered,
                "Squared bias": column(squared_bias, 2),
                "Variance": column(v, 2),
                "Correlation of two trees": column(rho, 2),
            }
        ),
        answer=options[best],
        explanations={
            option: (
                f"With {option}, {plain(bias)} + {plain(r)} × {plain(it)} = {plain(error, 3)} "
                "remains, beside the noise."
            )
            for option, bias, r, it, error in zip(
                options, squared_bias, rho, v, errors, strict=True
            )
        },
        shuffle=False,
        solution=(
            "Averaging leaves the bias as it is, and leaves the share of the variance that the "
            "trees have in common. So compare squared bias + correlation × variance: "
            f"{listed([rounded(it) for it in errors])}. Hiding predictors makes each tree worse, "
            "and pays only by lowering the correlation."
        ),
    )
