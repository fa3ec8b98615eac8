"""Generators for lesson 08: transforming a response, and bringing predictions back."""

import numpy as np
import pandas as pd
from numpy.random import Generator

from autograder.exercises.bank.quick_fits import as_printed, quick_fit
from autograder.exercises.bank.shared_stories import STUDIES
from autograder.exercises.bank.shown_numbers import column, listed, plain, rounded_alike
from autograder.scheme import Mistake, Variant, pick


def back_from_logs(rng: Generator) -> Variant:
    study, n = pick(rng, STUDIES), int(rng.integers(150, 400))
    x = rng.uniform(*study.x_range, n)
    fit = quick_fit(np.log(study.mean_y(x)) + rng.normal(0, rng.uniform(0.3, 0.5), n), {study.x: x})
    intercept, slope = (float(as_printed(it)) for it in fit.estimates)
    factor, at = round(np.exp(fit.residuals).mean(), 3), int(rng.integers(*study.x_range))
    log = intercept + slope * at
    answer = np.exp(log) * factor
    return Variant(
        prompt=(
            f"This is the fit of `np.log({study.y}) ~ {study.x}`. Its residuals `e` have an even "
            f"spread. `np.exp(e.mean())` is 1.000, and `np.exp(e).mean()` is {factor:.3f}. What "
            f"**mean** {study.y} do you predict, in {study.unit}, for {study.rows} with "
            f"`{study.x}` = {at}?"
        ),
        printed=fit.printed(),
        answer=answer,
        mistakes=[
            Mistake(
                "no smearing",
                answer / factor,
                "Undoing the log gives a typical value, which lies below the mean.",
            ),
            Mistake(
                "divided by the factor",
                answer / factor**2,
                "The mean lies above the typical value, so the correction must raise it.",
            ),
            Mistake(
                "still in logs", [log, log * factor], "The prediction is still on the log scale."
            ),
        ],
        solution=(
            f"The predicted log is {intercept:g} + {slope:g} × {at} = {log:.4f}, so a typical "
            f"{study.y} is {plain(np.exp(log))}. The smearing factor, {factor:.3f}, turns that "
            f"into a mean of {plain(answer)} {study.unit}."
        ),
    )


def back_from_roots(rng: Generator) -> Variant:
    counted, x = pick(
        rng,
        [
            ("calls in an hour", "staff"),
            ("weeds in a plot", "rain"),
            ("faults in a roll of cloth", "speed"),
            ("birds at a feeder", "seed"),
            ("visitors in a day", "warmth"),
        ],
    )
    intercept, slope = round(rng.uniform(1.2, 2.5), 2), round(rng.uniform(0.1, 0.3), 2)
    at, squared = int(rng.integers(4, 13)), round(rng.uniform(0.4, 0.85), 2)
    root = intercept + slope * at
    answer = root**2 + squared
    return Variant(
        prompt=(
            f"The square root of the number of {counted} is fitted by {intercept} + {slope} × "
            f"`{x}`. The residuals have an even spread, and their mean square is {squared}. What "
            f"is the **mean** number of {counted} when `{x}` = {at}?"
        ),
        answer=answer,
        mistakes=[
            Mistake(
                "only squared",
                root**2,
                "Squaring gives a typical count, which lies below the mean. Put the misses back.",
            ),
            Mistake(
                "added before squaring",
                (root + squared) ** 2,
                "The correction is added after squaring.",
            ),
            Mistake(
                "multiplied",
                root**2 * squared,
                "A factor is the correction after a log. After a root, it is a sum.",
            ),
            Mistake("still a root", root, "That is on the scale of the square root."),
        ],
        solution=(
            f"The predicted root is {intercept} + {slope} × {at} = {root:.2f}. Square it, and add "
            f"the mean squared residual: {root:.2f}² + {squared} = {plain(answer)}."
        ),
    )


def scale_for_a_response(rng: Generator) -> Variant | None:
    study, n = pick(rng, STUDIES), 3 * int(rng.integers(150, 250))
    place, noise = np.linspace(0, 1, n), rng.normal(size=n)
    names = ["y", "sqrt(y)", "log(y)"]
    options = [
        f"Leave {study.y} as it is",
        "Take its square root",
        "Take its log",
        "None of the three evens the spread",
    ]
    right = int(rng.integers(4))
    shapes = [
        0.2 + 1.6 * place + 0.04 * noise,
        (0.45 + place + 0.04 * noise) ** 2,
        np.exp(2.2 * place - 1.3 + 0.12 * noise),
        0.6 + 0.8 * place + (0.13 - 0.11 * place) * noise,
    ]
    y = study.typical_y * np.abs(shapes[right])
    spreads = np.array(
        [
            quick_fit(it, {"x": place, "square": place**2}).residuals.reshape(3, -1).std(axis=1)
            for it in (y, np.sqrt(y), np.log(y))
        ]
    )
    spreads = np.array([rounded_alike(row) for row in spreads])
    ratios = spreads.max(axis=1) / spreads.min(axis=1)
    if any(ratio > 1.12 if at == right else ratio < 1.6 for at, ratio in enumerate(ratios)):
        return None
    explanations = {
        option: f"For {name}, the largest SD is {ratio:.1f} times the smallest."
        for option, name, ratio in zip(options, names, ratios, strict=False)
    }
    explanations[options[3]] = (
        f"In the most even row, the largest SD is {ratios.min():.2f} times the smallest."
    )
    return Variant(
        prompt=(
            f"You model y, the {study.y} of {n} {study.rows}, on three scales, each with a curve "
            "that fits its mean. The table gives the SD of the residuals among the lowest, middle "
            "and highest third of the fitted values. You want errors of equal variance. What do "
            "you do?"
        ),
        table=pd.DataFrame(
            [column(row) for row in spreads], names, ["Lowest", "Middle", "Highest"]
        ),
        answer=options[right],
        explanations=explanations,
        shuffle=False,
        solution=(
            "Each scale has its own units, so the smallest SDs mean nothing. Look along each row "
            f"for SDs that stay level. The largest over the smallest is {listed(ratios.round(1))} "
            "in the three rows, and 1 is even."
        ),
    )
