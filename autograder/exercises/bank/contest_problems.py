"""Generators for lesson 06: fair contests between models that share their resamples."""

import numpy as np
import pandas as pd
from numpy.random import Generator

from autograder.exercises.bank.option_sets import ReportStep, Statement, all_that_apply, refereed
from autograder.exercises.bank.shared_stories import STUDIES
from autograder.exercises.bank.shown_numbers import column, plain, rounded
from autograder.scheme import Mistake, Variant, pick


def error_of_a_lead(rng: Generator) -> Variant:
    study, n = pick(rng, STUDIES), 20 * int(rng.integers(5, 25))
    splits, held = pick(rng, [20, 25, 40, 50, 100]), int(n * pick(rng, [0.1, 0.2, 0.25, 0.3]))
    spread = rounded(study.error_sd(rng) ** 2 * rng.uniform(0.05, 0.2), 2)
    ratio = held / (n - held)
    answer = spread * np.sqrt(1 / splits + ratio)
    return Variant(
        prompt=(
            f"A network and a polynomial for {study.y} meet the same {splits} random splits of {n} "
            f"{study.rows}. Each split validates on {held} and trains on the rest. The {splits} "
            f"differences in validation MSE have an SD of {plain(spread)}. What is the corrected "
            "standard error of their mean, by Nadeau and Bengio's rule?"
        ),
        answer=answer,
        mistakes=[
            Mistake(
                "paired error",
                spread / splits**0.5,
                "That is the paired test's standard error, which counts each split as new data.",
            ),
            Mistake(
                "share of all rows",
                spread * np.sqrt(1 / splits + held / n),
                "The ratio sets the validation rows against the training rows, and not against "
                "all rows.",
            ),
            Mistake(
                "ratio upside down",
                spread * np.sqrt(1 / splits + 1 / ratio),
                "The ratio has the validation rows on top.",
            ),
            Mistake(
                "no root",
                spread * (1 / splits + ratio),
                "The factor multiplies the variance, so the SD takes its root.",
            ),
        ],
        solution=(
            f"The ratio is {held} / {n - held} = {ratio:.4f}. The standard error is "
            f"{plain(spread)} × √(1/{splits} + {ratio:.4f}) = {plain(answer)}."
        ),
    )


def leads_that_hold(rng: Generator) -> Variant | None:
    study, splits = pick(rng, STUDIES), pick(rng, [100, 200, 500])
    names = ["Degree 2", "Degree 3", "Degree 5", "Degree 8"]
    spreads = study.error_sd(rng) ** 2 * rng.uniform(0.08, 0.15, 4)
    errors = {"Paired": spreads / splits**0.5, "Corrected": spreads * np.sqrt(1 / splits + 0.25)}
    distances = rng.choice([-3.2, -0.9, 0.8, 1.2, 3, 3.5, 4], 4) * rng.uniform(0.9, 1.1, 4)
    leads = distances * errors["Corrected"]
    table = {"Mean": column(leads)}
    for name in rng.permutation(list(errors)):
        lows, highs = np.reshape(
            column([*(leads - 1.98 * errors[name]), *(leads + 1.98 * errors[name])]), (2, 4)
        )
        table[f"{name} 95% interval"] = [
            f"{low} to {high}" for low, high in zip(lows, highs, strict=True)
        ]

    def why(distance: float) -> str:
        if abs(distance) < 2:
            return "includes 0, so the lead either way may be this sample's accident"
        return (
            "is above 0: the network's error is lower"
            if distance > 0
            else "is below 0: it is the polynomial that wins"
        )

    return all_that_apply(
        [
            Statement(
                name, distance > 2, f"For {name.lower()}, the corrected interval {why(distance)}."
            )
            for name, distance in zip(names, distances, strict=True)
        ],
        prompt=(
            f"A network for {study.y} meets four polynomials on the same {splits} random splits of "
            "one data set. Each row is a polynomial's validation MSE minus the network's. As a "
            f"claim about new samples of {study.rows}, which does the network clearly beat?"
        ),
        table=pd.DataFrame(table, names),
        shuffle=False,
        solution=(
            f"The paired interval only describes this data set, since {splits} splits are not new "
            "data. Use the corrected one. A positive difference favors the network, so look for "
            "intervals wholly above 0."
        ),
    )


def report_of_a_contest(rng: Generator) -> Variant:
    study, resamples = pick(rng, STUDIES), 100 * int(rng.integers(2, 10))
    starts = int(rng.integers(4, 11))
    steps = [
        ReportStep(
            "The network had a look at the validation rows",
            [
                f"On each resample we trained from {starts} random starts, and kept the fit with "
                "the lowest training MSE.",
                "Each network trained for a number of iterations that was fixed in advance.",
            ],
            "Nothing about the network was chosen by the rows that score it.",
            [
                f"On each resample we trained from {starts} random starts, and kept the fit with "
                "the lowest out-of-bag MSE.",
                "Each network was stopped at the iteration with its lowest out-of-bag MSE.",
            ],
            "The rows that score the network also chose among its fits, and the rival had no "
            "such help.",
        ),
        ReportStep(
            "The rival was too weak for the claim",
            [
                "The data bend, so the rival was a polynomial, of a degree that had done well in "
                "an earlier study.",
                "The rival was a regression with the curves and interactions that earlier "
                "studies had found.",
            ],
            "The rival can follow the shape of the data.",
            [
                "The data bend, and the rival, standing for regression, was a straight line.",
                "Earlier studies had found curves and interactions. The rival regression had "
                "neither.",
            ],
            "Beating a regression that was denied the needed terms says little about regression.",
        ),
        ReportStep(
            "The resamples were treated as new data",
            [
                "The corrected resampled t test of the differences gave p = 0.004.",
                "The corrected 95% interval for the mean difference lay wholly on the network's "
                "side.",
            ],
            "The correction allows for all resamples coming from one data set.",
            [
                f"A paired t test of the {resamples} differences gave p = 0.004.",
                "The mean difference was three times its standard error, the SD over "
                f"√{resamples}.",
            ],
            "That standard error vanishes as you resample more. It describes only this data set.",
        ),
    ]
    opening = (
        f"A report compares out-of-bag errors on {resamples} shared resamples. It concludes that "
        f"on new samples of {study.rows}, a network would predict {study.y} better than regression."
    )
    return refereed(
        rng,
        opening,
        steps,
        "A win counts if the contest was fair, the rival was strong, and the test allows for "
        "reusing one data set.",
    )
