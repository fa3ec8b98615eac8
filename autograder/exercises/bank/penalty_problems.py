"""Generators for lesson 11: what the ridge and lasso penalties do."""

import numpy as np
import pandas as pd
from numpy.random import Generator

from autograder.exercises.bank.shared_stories import STUDIES
from autograder.exercises.bank.shown_numbers import listed, plain
from autograder.scheme import Mistake, Variant, pick


def slope_under_a_penalty(rng: Generator) -> Variant:
    study, n = pick(rng, STUDIES), int(rng.integers(20, 90))
    product, penalty = (
        round(n * study.error_sd(rng) * rng.uniform(1, 2)),
        5 * int(rng.integers(2, 20)),
    )
    slope = product / (n + penalty)
    return Variant(
        prompt=(
            f"`Z` has one column: the {study.x} of {n} {study.rows}, standardized. `y` is their "
            f"{study.y}. Ridge minimizes SSE + λβ², with a free intercept. What is its slope for λ "
            f"= {penalty}?"
        ),
        printed=(
            ">>> print((Z.T @ Z).round(), (Z.T @ (y - y.mean())).round())\n"
            f"{np.array([[float(n)]])} {np.array([float(product)])}"
        ),
        answer=slope,
        mistakes=[
            Mistake("no penalty", product / n, "That is the least-squares slope, for λ = 0."),
            Mistake(
                "lasso",
                (product - penalty / 2) / n,
                "That subtracts a fixed amount, as the lasso does. Ridge shrinks by a factor.",
            ),
            Mistake(
                "penalty on the mean",
                product / n / (1 + penalty),
                "That adds the penalty to the mean squared error. Here it is added to the SSE.",
            ),
        ],
        solution=(
            f"The slope is (ZᵀZ + λ)⁻¹ Zᵀ(y − ȳ) = {product} / ({n} + {penalty}) = {plain(slope)}. "
            f"Least squares gives {plain(product / n)}, and no finite λ brings it to 0."
        ),
    )


def slope_worth_its_penalty(rng: Generator) -> Variant:
    study, n, best = pick(rng, STUDIES), 16 * int(rng.integers(2, 6)), int(rng.integers(3, 9))
    method, slopes = pick(rng, ["ridge", "the lasso"]), best * np.array([0, 0.25, 0.5, 0.75, 1])
    sses = 10 * int(rng.integers(20, 90)) + n * (slopes - best) ** 2
    if method == "ridge":
        penalty, sizes = round(n * pick(rng, [0.05, 0.33, 1, 3])), slopes**2
    else:
        penalty, sizes = round(2 * n * best * pick(rng, [0.03, 0.25, 0.5, 0.75, 1.2, 1.5])), slopes
    totals, sign = sses + penalty * sizes, pick(rng, [-1, 1])
    options = [f"β = {plain(sign * it + 0.0)}" for it in slopes]
    return Variant(
        prompt=(
            f"The table gives the SSE of five slopes for one standardized predictor of {study.y}. "
            f"With λ = {penalty}, which of the five does **{method}** prefer? Its penalty is added "
            "to the SSE."
        ),
        table=pd.DataFrame({"Slope": options, "SSE": sses.astype(int)}),
        answer=options[totals.argmin()],
        explanations={
            option: (
                f"For {option}, SSE plus penalty is {plain(error, 7)} + {penalty} × "
                f"{plain(size, 6)} = {plain(total, 7)}."
            )
            for option, error, size, total in zip(options, sses, sizes, totals, strict=True)
        },
        shuffle=False,
        solution=(
            f"Add {penalty} × {'β²' if method == 'ridge' else '|β|'} to each SSE. The totals are "
            f"{listed(totals)}, and the lowest is at {options[totals.argmin()]}. Near 0, β² costs "
            "almost nothing while |β| keeps its full price, so only the lasso ever prefers "
            "exactly 0 to every small slope."
        ),
    )


def method_behind_the_slopes(rng: Generator) -> Variant:
    study, n = pick(rng, STUDIES), 8 * int(rng.integers(4, 12))
    ols = (
        study.error_sd(rng)
        * rng.permutation([0.2, 0.5, 0.9, 1.5, 2.2])
        * rng.uniform(0.9, 1.1, 5)
        * rng.choice([-1, 1], 5)
    )
    sizes, cuts = np.abs(ols), np.sort(np.abs(ols))
    # With uncorrelated standardized columns, both methods have a closed form.
    fits = {
        "Ridge, with the smaller λ": ols * rng.uniform(0.7, 0.85),
        "Ridge, with the larger λ": ols * rng.uniform(0.2, 0.4),
        "The lasso, with the smaller λ": np.sign(ols) * np.maximum(sizes - cuts[:2].mean(), 0),
        "The lasso, with the larger λ": np.sign(ols) * np.maximum(sizes - cuts[2:4].mean(), 0),
        "Least squares": ols,
    }
    order, asked = [str(it) for it in rng.permutation(list(fits))], int(rng.integers(5))
    letters = dict(zip(order, "ABCDE", strict=True))
    signs = [
        "every slope shrunk a little, and none to 0",
        "every slope shrunk a lot, and none to 0",
        "one zero",
        "three zeros",
        "the largest slopes of all",
    ]
    return Variant(
        prompt=(
            f"Five models of {study.y} were fitted to the same {n} {study.rows}, on five "
            "standardized, uncorrelated predictors: least squares, two ridge fits and two lasso "
            f"fits. Which is model {letters[order[asked]]}?"
        ),
        printed="\n".join(
            f">>> print({letters[it]}.coef_.round(2))\n{fits[it].round(2)}" for it in order
        ),
        answer=order[asked],
        explanations={
            name: f"That is model {letters[name]}, which has {sign}."
            for name, sign in zip(fits, signs, strict=True)
        },
        shuffle=False,
        solution=(
            "Least squares has the largest slopes. Ridge shrinks them and keeps them all, and "
            "only the lasso sets some to exactly 0. A larger λ shrinks more. So model "
            f"{letters[order[asked]]} is {order[asked][0].lower()}{order[asked][1:]}."
        ),
    )
