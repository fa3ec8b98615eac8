"""Generators for lesson A2: t, chi-squared and F statistics."""

import numpy as np
import pandas as pd
from numpy.random import Generator

from autograder.exercises.bank.shared_stories import STUDIES
from autograder.exercises.bank.shown_numbers import column, listed, plain, rounded_alike
from autograder.scheme import Mistake, Variant, pick


def t_for_two_groups(rng: Generator) -> Variant:
    study = pick(rng, STUDIES)
    sizes = rng.permutation([rng.integers(8, 16), rng.integers(25, 50)])
    sds = rounded_alike(study.error_sd(rng) * rng.permutation([1, rng.uniform(1.6, 2.4)]))
    means = rounded_alike(study.typical_y + rng.permutation([0, rng.uniform(0.4, 1.2) * sds.max()]))
    gap, error = means[0] - means[1], np.sqrt(np.sum(sds**2 / sizes))
    pooled = np.sqrt((sizes - 1) @ sds**2 / (sizes.sum() - 2) * np.sum(1 / sizes))
    return Variant(
        prompt=(
            f"The table sums up the {study.y_label} of two independent samples of {study.rows}. "
            f"What is Welch's t statistic for `{study.levels[0]}` minus `{study.levels[1]}`?"
        ),
        table=pd.DataFrame(
            {"n": sizes, "Mean": column(means), "SD": column(sds)}, list(study.levels)
        ),
        answer=gap / error,
        mistakes=[
            Mistake(
                "pooled",
                gap / pooled,
                "That is the pooled statistic, which assumes one SD for both groups.",
            ),
            Mistake(
                "errors added",
                gap / np.sum(sds / np.sqrt(sizes)),
                "That adds the two standard errors. It is their squares that add.",
            ),
            Mistake(
                "no sample sizes",
                gap / np.hypot(*sds),
                "That uses the SDs of single values. Each mean varies less.",
            ),
            Mistake("wrong way round", -gap / error, "That subtracts in the other order."),
        ],
        solution=(
            f"The gap is {plain(gap)}. Its standard error is √({plain(sds[0])}² / {sizes[0]} + "
            f"{plain(sds[1])}² / {sizes[1]}) = {plain(error)}. So t = {plain(gap / error)}."
        ),
    )


def statistic_for_counts(rng: Generator) -> Variant | None:
    things, names = pick(
        rng,
        [
            ("flowers", ["red", "pink", "white"]),
            ("orders", ["small", "medium", "large"]),
            ("commuters", ["bus", "car", "bicycle"]),
            ("visits", ["morning", "afternoon", "evening"]),
        ],
    )
    shares, n = (
        rng.permutation(pick(rng, [[50, 25, 25], [50, 30, 20], [60, 25, 15], [40, 40, 20]])),
        20 * pick(rng, [3, 4, 6, 7, 8, 10, 12]),
    )
    observed, expected = rng.multinomial(n, rng.dirichlet(shares)), n * shares / 100
    squares = (observed - expected) ** 2
    statistic = np.sum(squares / expected)
    if statistic < 1 or observed.min() < 5:
        return None
    return Variant(
        prompt=(
            f"A theory states the shares of three kinds of {things}. The table also counts a "
            f"random sample of {n}. What is Pearson's chi-squared statistic for the theory?"
        ),
        table=pd.DataFrame({"Stated share": [f"{it}%" for it in shares], "Count": observed}, names),
        answer=statistic,
        mistakes=[
            Mistake(
                "divided by O",
                np.sum(squares / observed),
                "That divides by the observed counts. Divide by the expected ones.",
            ),
            Mistake(
                "percentages",
                statistic * 100 / n,
                "That compares percentages. The statistic needs counts.",
            ),
            Mistake(
                "equal shares",
                np.sum((observed - n / 3) ** 2) / (n / 3),
                "That expects a third in each kind, which is not what the theory states.",
            ),
        ],
        solution=(
            f"The expected counts are {listed(expected)}. The terms (O − E)² / E are "
            f"{listed((squares / expected).round(3))}, and they add up to {plain(statistic)}."
        ),
    )


def ratio_for_groups(rng: Generator) -> Variant | None:
    study, groups, size = pick(rng, STUDIES), int(rng.integers(3, 5)), int(rng.integers(5, 16))
    scale = max(1, round(study.typical_y / 30))
    means, sds = (
        int(study.typical_y) + scale * rng.integers(-4, 5, groups),
        scale * rng.integers(3, 6, groups),
    )
    squares, within = np.sum((means - means.mean()) ** 2), float(np.mean(sds**2))
    between = size * squares / (groups - 1)
    if not squares:
        return None
    return Variant(
        prompt=(
            f"The table sums up the {study.y_label} of {groups} independent groups, each of {size} "
            f"{study.rows}. What is the F statistic of a one-way ANOVA?"
        ),
        table=pd.DataFrame({"Mean": means, "SD": sds}, [f"Group {it + 1}" for it in range(groups)]),
        answer=between / within,
        mistakes=[
            Mistake(
                "no group size",
                between / size / within,
                "That leaves the group size out of the top of F.",
            ),
            Mistake(
                "divided by G",
                size * squares / groups / within,
                "That divides the top by the number of groups. It has one degree of freedom fewer.",
            ),
            Mistake(
                "SDs not squared",
                between / sds.mean(),
                "The bottom of F averages the variances, and not the SDs.",
            ),
        ],
        solution=(
            f"The overall mean is {plain(means.mean(), 6)}, and the groups' squared distances from "
            f"it add up to {plain(squares, 6)}. The top is {size} × {plain(squares, 6)} / "
            f"{groups - 1} = {plain(between)}. With equal sizes, the bottom is the mean of the "
            f"squared SDs, {plain(within)}. So F = {plain(between / within)}."
        ),
    )
