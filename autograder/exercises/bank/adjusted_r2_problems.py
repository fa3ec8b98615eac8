"""Generators for lesson 02: what adjusted R² repairs, and what it does not."""

import numpy as np
import pandas as pd
from numpy.random import Generator

from autograder.exercises.bank.fit_summaries import p_value
from autograder.exercises.bank.option_sets import Statement, all_that_apply, either_way
from autograder.exercises.bank.quick_fits import quick_fit
from autograder.exercises.bank.shared_stories import STUDIES
from autograder.exercises.bank.shown_numbers import column, plain
from autograder.scheme import Mistake, Variant, pick


def _adjusted(r2: float, n: int, p: int) -> float:
    return 1 - (1 - r2) * (n - 1) / (n - p - 1)


def adjust_an_r2(rng: Generator) -> Variant | None:
    study, n = pick(rng, STUDIES), int(rng.integers(18, 40))
    r2, levels, degree = (
        round(rng.uniform(0.45, 0.75), 2),
        int(rng.integers(3, 7)),
        int(rng.integers(2, 4)),
    )
    p = degree + levels - 1
    answer = _adjusted(r2, n, p)
    if answer < 0.1:
        return None
    return Variant(
        prompt=(
            f"A model of the {study.y} of {n} {study.rows} has an intercept, a polynomial of "
            f"degree {degree} in `{study.x}`, and `C(region)`, with {levels} regions. Its R² is "
            f"{r2}. What is its adjusted R²?"
        ),
        answer=answer,
        mistakes=[
            Mistake(
                "one too many",
                _adjusted(r2, n, p + 1),
                "That counts one predictor too many. Neither the intercept nor the baseline "
                "region is among the p.",
            ),
            Mistake(
                "one too few",
                _adjusted(r2, n, p - 1),
                "That leaves one degree of freedom too many. The SSE is divided by n − p − 1.",
            ),
            Mistake(
                "names counted",
                _adjusted(r2, n, 2),
                "Count the columns of the design matrix, and not the names of variables.",
            ),
        ],
        solution=(
            f"The powers take {degree} columns and the regions {levels - 1}, so p = {p}. Adjusted "
            f"R² is 1 − (1 − {r2}) × {n - 1} / ({n} − {p} − 1) = {plain(answer, 3)}."
        ),
    )


def after_one_more_column(rng: Generator) -> Variant | None:
    study, n = pick(rng, STUDIES), int(rng.integers(40, 150))
    (x, y), z, added = study.sample(rng, n), rng.normal(10, 2, n), pick(rng, study.others)
    y += rng.normal(0, 0.1) * study.typical_y * z / np.sqrt(n)
    fit = quick_fit(y, {study.x: x, added: z})
    t = abs(fit.estimates[2] / fit.errors[2])
    if t < 0.2 or 0.8 < t < 1.2 or 1.8 < t < 2.3:
        return None
    size = f"|t| = {t:.2f} is {'above' if t > 1 else 'below'} 1"
    statements = [
        either_way(
            rng,
            "R² went up",
            "R² went down",
            True,
            "On the same rows, a new column never lowers R².",
        ),
        either_way(
            rng,
            "Adjusted R² went up",
            "Adjusted R² went down",
            t > 1,
            f"Adjusted R² rises just when |t| is above 1, and {size}.",
        ),
        either_way(
            rng,
            "The residual standard error went down",
            "The residual standard error went up",
            t > 1,
            f"s falls just when adjusted R² rises, and {size}.",
        ),
        Statement(
            f"`{added}` is significant at the 5% level",
            t > 2,
            f"Its p-value is {p_value(fit, 2):.3f}.",
        ),
        Statement(
            "The larger model is sure to predict new rows better",
            False,
            "No training figure makes that sure, adjusted or not.",
        ),
    ]
    return all_that_apply(
        statements,
        prompt=(
            f"You fitted `{study.y} ~ {study.x}` to {n} {study.rows}. Then you added `{added}`, on "
            "the same rows, and got this table. What follows, compared with the first fit?"
        ),
        printed=fit.printed(),
        solution=(
            "R² rises with any column. Adjusted R² rises, and s falls, just when the new |t| is "
            f"above 1. Significance takes about 2. Here {size}, and "
            f"{'above' if t > 2 else 'below'} 2."
        ),
    )


def ranking_by_adjusted_r2(rng: Generator) -> Variant | None:
    study, n = pick(rng, STUDIES), int(rng.integers(22, 36))
    sizes, names = np.cumsum(rng.integers(1, 5, 4)), [f"Model {letter}" for letter in "ABCD"]
    distance = np.abs(np.arange(4) - pick(rng, [0, 0, 1, 1, 2, 3]))
    left = (
        rng.uniform(0.35, 0.5)
        * (1 + rng.uniform(0.05, 0.1, 4) * np.sqrt(distance))
        * (n - sizes - 1)
        / (n - 1)
    )
    r2 = np.round(1 - left, 2)
    adjusted = np.array([_adjusted(share, n, p) for share, p in zip(r2, sizes, strict=True)])
    second, best = np.argsort(adjusted)[-2:]
    if np.any(np.diff(r2) <= 0) or adjusted[best] - adjusted[second] < 0.02:
        return None
    return Variant(
        prompt=(
            f"Four models of {study.y} are fitted to the same {n} {study.rows}. Each adds "
            "predictors to the one before, and all have an intercept. Which has the smallest "
            "residual standard error, s?"
        ),
        table=pd.DataFrame({"Predictors": sizes, "R²": column(r2, 2)}, names),
        answer=names[best],
        explanations={
            name: (
                f"{name} has an adjusted R² of 1 − {1 - share:.2f} × {n - 1} / {n - p - 1} = "
                f"{value:.3f}."
            )
            for name, share, p, value in zip(names, r2, sizes, adjusted, strict=True)
        },
        shuffle=False,
        solution=(
            "For one response, the highest adjusted R² marks the lowest s, since both rest on SSE "
            f"/ (n − p − 1). That is {names[best]}, at {adjusted[best]:.3f}. It need not be the "
            "one that predicts new rows best."
        ),
    )
