"""Problems on lesson A1: probabilities, samples and their sources, plots, and means."""

import numpy as np
from numpy.random import Generator
from scipy import special

from autograder.exercises.bank.data_plot_problems import (
    claims_from_a_histogram,
    claims_from_boxplots,
    correlation_from_a_plot,
    shape_from_quantiles,
)
from autograder.exercises.bank.probability_problems import (
    call_for_a_chance,
    chance_in_a_range,
    chance_of_a_count,
    sample_and_its_source,
    variance_from_printed_sd,
    variance_of_four_values,
)
from autograder.exercises.bank.shared_stories import STUDIES
from autograder.exercises.bank.shown_numbers import plain, rounded
from autograder.scheme import Figure, Layer, Mistake, Panel, Problem, Variant, pick


def chance_for_a_mean(rng: Generator) -> Variant:
    study, n = pick(rng, STUDIES), int(rng.integers(40, 150))
    mu, sigma = study.typical_y, rounded(2 * study.error_sd(rng), 2)
    error, sign = sigma / n**0.5, pick(rng, [-1, 1])
    cutoff = round(mu + sign * rng.uniform(0.5, 2.2) * error, 1)
    z, side = abs(cutoff - mu) / error, "above" if sign > 0 else "below"
    chance = special.ndtr(-z)
    return Variant(
        prompt=(
            f"Among all {study.rows} of one kind, {study.y_label} has mean {mu} and SD "
            f"{plain(sigma)}. You draw {n} independently. By the central limit theorem, what is "
            f"the probability that their mean is {side} {cutoff}? Use `scipy.stats`, and give a "
            "number from 0 to 1."
        ),
        answer=chance,
        mistakes=[
            Mistake(
                "SD of one value",
                special.ndtr(-z / n**0.5),
                f"That uses the SD of one {study.row}. A mean varies less.",
            ),
            Mistake(
                "other tail",
                1 - chance,
                f"That is the chance that the mean is not {side} {cutoff}.",
            ),
            Mistake(
                "both tails", 2 * chance, "That counts both tails, and the question asks about one."
            ),
        ],
        solution=(
            f"The standard error is {plain(sigma)} / √{n} = {plain(error)}. The cutoff is "
            f"{plain(z)} of those {side} {mu}. The normal tail beyond that is "
            f"`stats.norm.sf({plain(z)})` = {plain(chance, 3)}."
        ),
    )


def size_for_a_precision(rng: Generator) -> Variant:
    study, n = pick(rng, STUDIES), int(rng.integers(20, 90))
    error = rounded(2 * study.error_sd(rng) / n**0.5, 2)
    wanted = rounded(error / rng.uniform(1.6, 4), 2)
    ratio = error / wanted
    return Variant(
        prompt=(
            f"In a pilot study of {n} independent {study.rows}, the mean {study.y} has a standard "
            f"error of {plain(error)} {study.unit}. About how many {study.rows} in all would bring "
            f"it down to {plain(wanted)}? Give a whole number."
        ),
        answer=n * ratio**2,
        within=max(1, n * ratio**2 / 200),
        mistakes=[
            Mistake(
                "in proportion",
                n * ratio,
                "That takes the standard error to fall in proportion to n. It falls with √n.",
            ),
            Mistake(
                "root of the ratio",
                n * ratio**0.5,
                "That takes the root of the ratio of the errors. It is n that stands under a root.",
            ),
            Mistake(
                "pilot's error as the SD",
                ratio**2,
                f"That treats {plain(error)} as the SD of one {study.row}. It is the SD of a mean "
                f"of {n}.",
            ),
        ],
        solution=(
            f"The standard error is s / √n. It must fall by a factor of {plain(error)} / "
            f"{plain(wanted)} = {plain(ratio)}, so n must grow by the square of that: {n} × "
            f"{plain(ratio**2)} is about {n * ratio**2:.0f}."
        ),
    )


def histogram_of_a_study(rng: Generator) -> Variant:
    mu, n = int(rng.integers(6, 40)), pick(rng, [36, 49, 64, 81, 100])
    waiting = pick(rng, ["for a taxi", "at a clinic", "on a help line", "at a border post"])
    # A mean of m exponential waits has a gamma distribution.
    sources = {
        "1,000 single waits": 1,
        "1,000 means of 4 waits each": 4,
        f"1,000 means of {n} waits each": n,
        f"1,000 means of {n * n:,} waits each": n * n,
    }
    right = pick(rng, list(sources))
    size = sources[right]
    means = rng.gamma(size, mu / size, 1000)
    low, high = (plain(it, 3) for it in np.quantile(means, [0.025, 0.975]))
    return Variant(
        prompt=(
            f"Waits {waiting} are independent and skewed to the right, with a mean of {mu} minutes "
            f"and an SD of {mu}. What does this histogram show?"
        ),
        figure=Figure(
            [Panel([Layer.histogram(means, 24)], "Minutes", "Count")],
            alt=f"A histogram whose middle 95% runs from {low} to {high}.",
        ),
        answer=right,
        explanations={
            name: f"Those would have an SD of {mu} / √{m} = {plain(mu / m**0.5, 2)}."
            for name, m in sources.items()
        },
        solution=(
            f"The middle 95% runs from {low} to {high}, which is roughly four SDs. So the SD is "
            f"near {plain(means.std(), 2)}. A mean of n waits has an SD of {mu} / √n, and n = "
            f"{size} fits."
        ),
    )


ITEMS = [
    Problem(
        id="chance_of_a_count",
        draw=chance_of_a_count,
        section="Three distributions",
        objectives=[1],
    ),
    Problem(
        id="call_for_a_chance",
        draw=call_for_a_chance,
        section="Three distributions",
        objectives=[1],
        is_decision=True,
    ),
    Problem(
        id="chance_in_a_range",
        draw=chance_in_a_range,
        section="Three distributions",
        objectives=[1],
    ),
    Problem(
        id="variance_of_four_values",
        draw=variance_of_four_values,
        section="Random variables",
        objectives=[2],
        is_decision=True,
    ),
    Problem(
        id="variance_from_printed_sd",
        draw=variance_from_printed_sd,
        section="Random variables",
        objectives=[2],
    ),
    Problem(
        id="sample_and_its_source",
        draw=sample_and_its_source,
        section="Random variables",
        objectives=[2],
        is_decision=True,
    ),
    Problem(
        id="shape_from_quantiles",
        draw=shape_from_quantiles,
        section="Q-Q plots",
        objectives=[3],
        is_decision=True,
    ),
    Problem(
        id="claims_from_a_histogram",
        draw=claims_from_a_histogram,
        section="Histograms",
        objectives=[3],
        is_decision=True,
    ),
    Problem(
        id="claims_from_boxplots",
        draw=claims_from_boxplots,
        section="Quantiles and boxplots",
        objectives=[3],
        is_decision=True,
    ),
    Problem(
        id="correlation_from_a_plot",
        draw=correlation_from_a_plot,
        section="Scatterplots and correlation",
        objectives=[3],
        is_decision=True,
    ),
    Problem(
        id="chance_for_a_mean",
        draw=chance_for_a_mean,
        section="Sampling distributions",
        objectives=[4],
    ),
    Problem(
        id="size_for_a_precision",
        draw=size_for_a_precision,
        section="Sampling distributions",
        objectives=[4],
    ),
    Problem(
        id="histogram_of_a_study",
        draw=histogram_of_a_study,
        section="Sampling distributions",
        objectives=[4],
        is_decision=True,
    ),
]
