"""Generators for lesson 09: which weights to use, and what they gain."""

import numpy as np
import pandas as pd
from numpy.random import Generator

from autograder.exercises.bank.option_sets import by_signs
from autograder.exercises.bank.shared_stories import STUDIES
from autograder.exercises.bank.shown_numbers import column, plain, rounded, rounded_alike
from autograder.scheme import Mistake, Variant, pick


def weight_of_a_row(rng: Generator) -> Variant | None:
    study = pick(rng, STUDIES)
    first, second = (int(it) for it in rng.integers(*study.x_range, 2))
    if 0.75 < first / second < 1.33:
        return None
    rule, power = pick(
        rng,
        [
            ("SD is in proportion to", 2),
            ("variance is in proportion to", 1),
            ("SD is in proportion to the square root of", 1),
        ],
    )
    ratio = second / first
    other = Mistake(
        "one over the SD",
        ratio ** (power / 2),
        "That weights by one over the SD. The best weight is one over the variance.",
    )
    mistakes = [
        other,
        Mistake("upside down", ratio**-power, "That gives the noisier row the larger weight."),
    ]
    if power == 1:
        mistakes.append(
            Mistake(
                "squared once too often",
                ratio**2,
                f"That would be right if the SD were in proportion to `{study.x}`.",
            )
        )
    return Variant(
        prompt=(
            f"In a regression of {study.y}, the errors' {rule} `{study.x}`. You use weighted least "
            f"squares with the best weights, w. A row with `{study.x}` = {second} gets w = 1. "
            f"What is w for a row with `{study.x}` = {first}?"
        ),
        answer=ratio**power,
        mistakes=mistakes,
        solution=(
            "The best weight is one over the variance, which here goes with "
            f"`{study.x}`{' squared' * (power == 2)}. So the weight is ({second} / "
            f"{first}){'²' * (power == 2)} = {plain(ratio**power)}."
        ),
    )


def gain_from_weights(rng: Generator) -> Variant:
    study, n = pick(rng, STUDIES), 10 * int(rng.integers(8, 30))
    x, truth = rng.uniform(*study.x_range, n), rounded(study.slope, 2)
    sds = study.error_sd(rng) * (x / x.mean()) ** rng.uniform(1.5, 2.2)
    centered, weights = x - x.mean(), sds**-2.0
    true_sds = [
        np.linalg.norm(centered * sds) / (centered @ centered),
        (weights @ (x - np.average(x, weights=weights)) ** 2) ** -0.5,
    ]
    slopes = rng.normal(truth, true_sds, (1000, 2))
    ols, wls = rounded_alike(slopes.std(axis=0))
    answer = n * (ols / wls) ** 2
    return Variant(
        prompt=(
            f"You simulate 1,000 samples of {n} {study.rows}, with errors that fan out and a true "
            f"slope of {truth:g}. The table describes the slopes from ordinary and from weighted "
            f"least squares. How many such {study.rows} would OLS need, to be as precise as WLS is "
            f"with {n}?"
        ),
        table=pd.DataFrame(
            {"Mean": column(slopes.mean(axis=0)), "SD": column([ols, wls])}, ["OLS", "WLS"]
        ),
        answer=answer,
        mistakes=[
            Mistake(
                "no square",
                n * ols / wls,
                "An SD falls with the square root of n, so the ratio must be squared.",
            ),
            Mistake(
                "upside down",
                n * (wls / ols) ** 2,
                "OLS is the less precise, so it needs more rows.",
            ),
            Mistake(
                "extra rows", answer - n, "That is how many more it needs. Give the number in all."
            ),
        ],
        solution=(
            f"Both are unbiased, so compare their SDs. An SD falls with √n, so OLS needs {n} × "
            f"({ols:g} / {wls:g})² = {answer:.0f} {study.rows}."
        ),
    )


def weights_from_spreads(rng: Generator) -> Variant:
    study = pick(rng, STUDIES)
    x = round(study.x_range[1] / 4) * np.array([1, 2, 4])
    # For each choice: the power of x that the SD follows, and what four times x does to it.
    cases = {
        "Equal weights: nothing is gained over OLS": (0, "stays the same"),
        f"1 / `{study.x}`": (0.5, "doubles"),
        f"1 / `{study.x}`²": (1, "becomes four times as large"),
        f"`{study.x}`": (-0.5, "halves"),
        f"1 / `{study.x}`⁴": (2, "becomes 16 times as large"),
    }
    right = pick(rng, list(cases))
    cells = column(
        0.6
        * study.error_sd(rng)
        * (x / x[1]) ** float(cases[right][0])
        * rng.uniform(0.97, 1.03, 3)
    )
    return Variant(
        prompt=(
            f"Many {study.rows} were measured at each of three values of `{study.x}`. A line fits "
            f"their mean {study.y} well. The table gives the SD of its residuals. In weighted "
            "least squares, which weights give the most precise slope?"
        ),
        table=pd.DataFrame({study.x: x, "SD of residuals": cells}),
        answer=right,
        explanations=by_signs(
            {
                option: f"That is best if the SD {case[1]} when `{study.x}` is multiplied by 4."
                for option, case in cases.items()
            },
            right,
        ),
        solution=(
            f"From {x[0]} to {x[2]}, the SD goes from {cells[0]} to {cells[2]}. So the variance is "
            f"multiplied by about {4.0 ** (2 * cases[right][0]):g} when `{study.x}` is multiplied "
            "by 4. The best weight is one over the variance."
        ),
    )
