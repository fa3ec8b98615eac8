"""Generators for lesson 13: the steps of boosting, and when to stop."""

import numpy as np
import pandas as pd
from numpy.random import Generator

from autograder.exercises.bank.option_sets import (
    by_signs,
)
from autograder.exercises.bank.shared_stories import STUDIES
from autograder.exercises.bank.shown_numbers import listed, plain
from autograder.scheme import Array, Figure, Layer, Mistake, Panel, Variant, pick


def residual_after_a_step(rng: Generator) -> Variant:
    study, rate, split = (
        pick(rng, STUDIES),
        pick(rng, [0.1, 0.2, 0.3, 0.4]),
        int(rng.integers(1, 4)),
    )
    x = np.sort(rng.choice(np.arange(*study.x_range, 2), 4, replace=False))
    is_left, at = np.arange(4) < split, int(rng.integers(4))
    y = int(study.typical_y) + (rng.integers(-1, 2, 4) + rng.integers(6, 12) * ~is_left) * (
        10 if study.typical_y > 100 else 1
    )
    first = y - y.mean()
    leaf = first[is_left == is_left[at]].mean()
    residual = first[at] - rate * leaf
    return Variant(
        prompt=(
            f"You boost stumps on these four {study.rows}, starting from the mean {study.y}, at a "
            f"learning rate of {rate}. The first stump splits at {study.x} = "
            f"{(x[split - 1] + x[split]) // 2}. For the row with {study.x} = {x[at]}, what value "
            "is the **second** stump fitted to?"
        ),
        table=pd.DataFrame({study.x: x, study.y: y}),
        answer=residual,
        mistakes=[
            Mistake(
                "no rate",
                first[at] - leaf,
                "That adds the whole of the first stump. Multiply it by the learning rate.",
            ),
            Mistake("first residual", first[at], "That is what the first stump was fitted to."),
            Mistake(
                "prediction",
                y[at] - residual,
                "That is the current prediction. The next stump is fitted to what it leaves.",
            ),
        ],
        solution=(
            f"The mean is {plain(y.mean(), 6)}, which leaves residuals of {listed(first)}. The "
            f"stump predicts their mean on this row's side, {plain(leaf)}. The prediction becomes "
            f"{plain(y.mean(), 6)} + {rate} × ({plain(leaf)}) = {plain(y[at] - residual, 5)}, and "
            f"the new residual is {plain(residual)}."
        ),
    )


def _validation_curve(trees: Array, best: float) -> Array:
    """A relative MSE that falls fast, is lowest at `best` trees, and then climbs slowly."""
    return 1 + 1.2 * np.exp(-3 * trees / best) + 0.36 * np.log1p(trees / best)


def trees_from_two_curves(rng: Generator) -> Variant:
    study, most = pick(rng, STUDIES), pick(rng, [200, 400, 600, 1000])
    trees, stops = np.linspace(0, most, 41), [most // 20, most // 5, most // 2]
    right = int(rng.integers(4))
    best, noise = [*stops, 4 * most][right], study.error_sd(rng) ** 2
    validation, training = (
        noise * _validation_curve(trees, best),
        noise * 2.15 / (1 + 1.3 * trees / best),
    )
    options = [
        *(f"Stop at about {it} trees" for it in stops),
        f"Fit more than {most} trees, and look again",
    ]
    low = (
        "is still falling at the right edge"
        if right == 3
        else f"is lowest near {best} trees, and then rises"
    )
    heights = [plain(np.interp(it, trees, validation), 3) for it in [*stops, most]]
    return Variant(
        prompt=(
            f"The plot follows a boosted model of {study.y}, at a learning rate of "
            f"{pick(rng, [0.02, 0.05, 0.1])}. What should you do?"
        ),
        figure=Figure(
            [
                Panel(
                    [
                        Layer.line(trees, training, "Training"),
                        Layer.line(trees, validation, "Validation"),
                    ],
                    "Trees",
                    "MSE",
                )
            ],
            alt=f"The training curve falls throughout. The validation curve {low}.",
        ),
        answer=options[right],
        explanations={
            option: (
                f"At {count} trees the validation MSE is {height}, which is "
                f"{'' if option == options[right] else 'not '}the lowest shown."
            )
            for option, count, height in zip(options, [*stops, most], heights, strict=True)
        },
        shuffle=False,
        solution=(
            "Training error falls with every tree, so it cannot say when to stop. The validation "
            f"error {low}."
        ),
    )


def change_to_an_ensemble(rng: Generator) -> Variant:
    study, trees, factor = pick(rng, STUDIES), 100 * int(rng.integers(2, 7)), pick(rng, [5, 10])
    rate, is_forest = pick(rng, [0.1, 0.2]), bool(rng.random() < 0.25)
    outcomes = {
        "It rises, because the model now overfits": (
            "That happens when boosting runs far past its best number of trees for the rate."
        ),
        "It rises, because the model now underfits": (
            "That happens when boosting stops far short of its best number of trees for the rate."
        ),
        "It stays about the same, or falls a little": (
            "That happens when a forest gains trees, or when boosting takes more steps that are "
            "smaller in proportion."
        ),
    }
    changes = [
        (trees * factor, rate, 0),
        (trees * 2 * factor, rate, 0),
        (trees, rate / factor, 1),
        (trees // factor, rate, 1),
        (trees * factor, rate / factor, 2),
    ]
    new_trees, new_rate, outcome = pick(rng, changes)
    if is_forest:
        before, after = (
            f"RandomForestRegressor({it}, max_features=0.33)" for it in (trees, trees * factor)
        )
        told, outcome = "", 2
        work = "A forest's trees are averaged, so more of them only steady the mean."
    else:
        before, after = (
            f"GradientBoostingRegressor(n_estimators={count}, learning_rate={plain(step)})"
            for count, step in ((trees, rate), (new_trees, new_rate))
        )
        told = " Its number of trees was chosen by early stopping, at a clear minimum."
        work = (
            f"Boosting gets about as far as trees × rate. That was best at {plain(trees * rate)}, "
            f"and is now {plain(new_trees * new_rate)}."
        )
    right = list(outcomes)[outcome]
    return Variant(
        prompt=(
            f"You predict {study.y} from noisy data with `{before}`.{told} You change it to "
            f"`{after}`. What should you expect of the validation MSE?"
        ),
        answer=right,
        explanations=by_signs(
            outcomes
            | {
                "It falls to nearly 0": (
                    "That could happen only to the training error, since new rows bring new noise."
                )
            },
            right,
        ),
        solution=f"{work} {outcomes[right]}",
    )
