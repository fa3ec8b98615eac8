"""Generators for lesson 05: whether more rows or a better model would help."""

import numpy as np
import pandas as pd
from numpy.random import Generator

from autograder.exercises.bank.option_sets import Statement, all_that_apply, by_signs, either_way
from autograder.exercises.bank.shared_stories import STUDIES
from autograder.exercises.bank.shown_numbers import column, plain, rounded, rounded_alike
from autograder.scheme import Array, Figure, Layer, Mistake, Panel, Variant, pick


def _learning_curves(limit: float, k: float, rows: Array) -> tuple[Array, Array]:
    """The usual training and validation RMSE of least squares with k coefficients."""
    return limit * np.sqrt(1 - k / rows), limit * np.sqrt(1 + k / (rows - k))


def advice_from_a_curve(rng: Generator) -> Variant:
    study, n = pick(rng, STUDIES), 50 * int(rng.integers(3, 9))
    limit, rows = study.error_sd(rng), np.linspace(n / 2, n, 6)
    # For each advice: the coefficients per row, the target over the curves' limit, and its sign.
    cases = {
        "It meets the target already": (
            pick(rng, [0.04, 0.25]),
            1.35,
            "That needs a validation curve that ends below the target.",
        ),
        "More rows should bring it to the target": (
            0.36,
            1.13,
            "That needs a wide gap, closing toward a level below the target.",
        ),
        "It needs a better model: more rows would change very little": (
            0.04,
            0.8,
            "That needs almost no gap, at a level above the target.",
        ),
        "It needs a better model: more rows would help a lot, but not enough": (
            0.3,
            0.68,
            "That needs a wide gap, with even the training curve ending above the target.",
        ),
    }
    right = pick(rng, list(cases))
    share, height, _ = cases[right]
    if share < 0.1:
        rows = np.linspace(n / 10, n, 10)
    train, validation = _learning_curves(limit, share * n, rows)
    target = rounded(limit * height * rng.uniform(0.98, 1.02))
    layers = [
        Layer.line(rows, validation, "validation"),
        Layer.line(rows, train, "training"),
        Layer.level(target, "target"),
    ]
    ends = (
        f"At {n} rows, validation RMSE is {plain(validation[-1], 3)} and training RMSE is "
        f"{plain(train[-1], 3)}."
    )
    return Variant(
        prompt=(
            f"This is the learning curve of a model of {study.y}, up to the {n} {study.rows} that "
            f"you have. You need an RMSE below {target:g} {study.unit} on new ones. What do you "
            "advise?"
        ),
        figure=Figure(
            [Panel(layers, "training rows", f"RMSE ({study.unit})")],
            alt=f"The validation curve falls and the training curve rises. {ends}",
        ),
        answer=right,
        explanations=by_signs({option: case[2] for option, case in cases.items()}, right),
        solution=(
            f"{ends} More rows bring the two together in between, near {plain(limit, 2)}, and no "
            f"further. The target is {target:g}."
        ),
    )


def cheapest_plan(rng: Generator) -> Variant | None:
    study, rows = pick(rng, STUDIES), np.array([50, 100, 200, 400, 800])
    sigma, prices = study.error_sd(rng), rng.integers(4, 16) * np.array([1, pick(rng, [3, 5, 6])])
    plain_limit = sigma * rng.uniform(1.05, 1.3)
    curves = [
        _learning_curves(*model, rows)
        for model in ((plain_limit, rng.uniform(10, 20)), (sigma, rng.uniform(25, 38)))
    ]
    train, validation = rounded_alike(curves).transpose(1, 0, 2)
    target, costs = rounded(sigma * rng.uniform(1.03, 1.4)), np.outer(prices, rows)
    meets = validation < target
    if not meets.any() or np.abs(validation / target - 1).min() < 0.008:
        return None
    answer = costs[meets].min()
    model, size = np.argwhere(meets & (costs == answer))[0]
    names = ["Plain", "Rich"]
    mistakes = [
        Mistake(
            "training error",
            costs[train < target].min(),
            "That plan meets the target on its training rows. New rows will fare worse.",
        )
    ]
    if meets.all(axis=0).any():
        mistakes.append(
            Mistake(
                "dearer model",
                costs[1 - model][meets[1 - model]].min(),
                "That plan meets the target, but a cheaper one does too.",
            )
        )
    cells = np.reshape(column([*train.ravel(), *validation.ravel()]), (2, 2, 5))
    table = {
        f"{names[at]}, {kind}": cells[part, at]
        for at in (0, 1)
        for part, kind in enumerate(["training", "validation"])
    }
    return Variant(
        prompt=(
            f"The table gives learning curves, as RMSE, for two models of {study.y}. Measuring one "
            f"{study.row} costs ${prices[0]} for the plain model and ${prices[1]} for the rich "
            "one. You "
            f"need an RMSE below {target:g} {study.unit} on new {study.rows}. Of the sizes shown, "
            "what does the cheapest plan that should reach it cost, in dollars?"
        ),
        table=pd.DataFrame({"Rows": rows, **table}),
        answer=int(answer),
        within=0.5,
        mistakes=mistakes,
        solution=(
            "Read the validation columns, and cost the first size at which each model is below "
            f"{target:g}, if any. The cheapest is the {names[model].lower()} model with "
            f"{rows[size]} rows, whose RMSE is {cells[1, model, size]}. It costs ${answer}."
        ),
    )


def two_learning_curves(rng: Generator) -> Variant | None:
    study, n = pick(rng, STUDIES), 100 * int(rng.integers(2, 7))
    rows, limits = np.linspace(0.6 * n, n, 6), study.error_sd(rng) * rng.uniform(1, 1.7, 2)
    shares = [pick(rng, [0.015, 0.45]) for _ in "AB"]
    curves = [
        _learning_curves(limit, share * n, rows)
        for limit, share in zip(limits, shares, strict=True)
    ]
    now = [validation[-1] for _, validation in curves]
    if np.ptp(np.log(now)) < 0.08 or np.ptp(np.log(limits)) < 0.17:
        return None
    panels, ends, statements = [], [], []
    for name, share, (train, validation) in zip("AB", shares, curves, strict=True):
        layers = [Layer.line(rows, validation, "validation"), Layer.line(rows, train, "training")]
        panels.append(Panel(layers, "training rows", f"RMSE ({study.unit})", name))
        ends.append(
            f"{name} ends with validation at {plain(validation[-1], 3)} and training at "
            f"{plain(train[-1], 3)}."
        )
        statements.append(
            Statement(
                f"More rows would clearly help {name}",
                share > 0.1,
                f"{name}'s curves {'are still far apart' if share > 0.1 else 'have all but met'}.",
            )
        )
    statements += [
        either_way(
            rng,
            f"With {n} rows, A predicts better",
            f"With {n} rows, B predicts better",
            now[0] < now[1],
            f"The validation curve ends lower for {'AB'[int(np.argmin(now))]}.",
        ),
        either_way(
            rng,
            "With very many rows, A should predict better",
            "With very many rows, B should predict better",
            limits[0] < limits[1],
            f"Each pair of curves meets about midway, which is lower for {'AB'[limits.argmin()]}.",
        ),
    ]
    return all_that_apply(
        statements,
        prompt=(
            f"These are the learning curves of two least-squares models of {study.y}, on one "
            "scale. Which "
            "statements do they support?"
        ),
        figure=Figure(panels, alt=" ".join(ends), same_y=True),
        solution=(
            "The validation curve says how a model predicts now. The gap says how much more rows "
            f"can help, and the curves will meet about midway across it. {' '.join(ends)}"
        ),
    )
