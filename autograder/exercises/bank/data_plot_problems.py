"""Generators for lesson A1: histograms, boxplots, Q-Q plots and scatterplots."""

import numpy as np
from numpy.random import Generator
from scipy import special

from autograder.exercises.bank.option_sets import (
    Statement,
    all_that_apply,
    by_signs,
    either_way,
)
from autograder.exercises.bank.profile_stories import PROFILES
from autograder.exercises.bank.quick_fits import quick_fit
from autograder.exercises.bank.shared_stories import STUDIES
from autograder.exercises.bank.shown_numbers import plain, rounded
from autograder.scheme import Array, Figure, Layer, Panel, Variant, pick


def shape_from_quantiles(rng: Generator) -> Variant:
    study, n = pick(rng, STUDIES), int(rng.integers(70, 110))
    shares = (np.arange(n) + 0.5) / n
    z, near = special.ndtri(shares), (np.arange(n) + rng.uniform(0.25, 0.75, n)) / n
    shapes = {
        "Close to normal": (special.ndtri(near), "follow the line from end to end"),
        "Skewed to the right": (-np.log(1 - near) - 1, "lie above the line at both ends"),
        "Skewed to the left": (np.log(near) + 1, "lie below the line at both ends"),
        "Symmetric, with heavier tails than a normal": (
            special.stdtrit(2.5, near) / 1.7,
            "lie below the line on the left, and above it on the right",
        ),
        "Symmetric, with lighter tails than a normal": (
            3.5 * (near - 0.5),
            "lie above the line on the left, and below it on the right",
        ),
    }
    right = pick(rng, list(shapes))
    values, seen = shapes[right]
    values = np.sort(study.typical_y + study.error_sd(rng) * (values + rng.normal(0, 0.08, n)))
    line = np.polyfit(special.ndtri([0.25, 0.75]), np.quantile(values, [0.25, 0.75]), 1)
    layers = [Layer.points(z, values), Layer.line(z[[0, -1]], np.polyval(line, z[[0, -1]]))]
    return Variant(
        prompt=(
            f"This is a normal Q-Q plot of the {study.y} of {n} {study.rows}, with a line through "
            "the outer quartiles. What shape has the sample?"
        ),
        figure=Figure(
            [Panel(layers, "Standard normal quantile", f"Sorted {study.y_label}")],
            alt=f"A Q-Q plot. The points {seen}.",
        ),
        answer=right,
        explanations=by_signs(
            {name: f"The points would {shape[1]}." for name, shape in shapes.items()}, right
        ),
        solution=(
            "A point above the line is larger than a normal would give in that place, and one "
            f"below it is smaller. These {seen}. So the sample is {right.lower()}."
        ),
    )


def claims_from_a_histogram(rng: Generator) -> Variant | None:
    study, n, is_right = pick(rng, STUDIES), int(rng.integers(200, 500)), bool(rng.random() < 0.5)
    tail = rng.gamma(1.6, 1, n)
    values = study.typical_y * (0.6 + 0.25 * tail if is_right else 1.3 - 0.1 * tail)
    median, cut = np.median(values), rounded(np.quantile(values, pick(rng, [0.15, 0.85])), 2)
    share, side = float(np.mean(values > cut)), "right" if is_right else "left"
    if 0.27 < share < 0.73 or values.min() <= 0:
        return None
    statements = [
        either_way(
            rng,
            "The sample is skewed to the right",
            "The sample is skewed to the left",
            is_right,
            f"Skew is named for the long tail, which is on the {side}.",
        ),
        either_way(
            rng,
            "The mean is above the median",
            "The mean is below the median",
            is_right,
            f"The tail pulls the mean to {plain(values.mean(), 3)}. The median is "
            f"{plain(median, 3)}.",
        ),
        either_way(
            rng,
            f"The median is above {plain(cut)}",
            f"The median is below {plain(cut)}",
            share > 0.5,
            f"About {share:.0%} of the values lie above {plain(cut)}.",
        ),
        either_way(
            rng,
            "Dropping the five values farthest from the mean would change the SD by a larger "
            "percent than the IQR",
            "Dropping the five values farthest from the mean would change the IQR by a larger "
            "percent than the SD",
            True,
            "The SD squares each distance, so far values weigh heavily in it. The quartiles "
            "hardly notice them.",
        ),
    ]
    kept = values[np.argsort(np.abs(values - values.mean()))[:-5]]
    iqr, iqr_kept = (np.ptp(np.quantile(it, [0.25, 0.75])) for it in (values, kept))
    if 1 - kept.std() / values.std() < 2 * abs(1 - iqr_kept / iqr):
        return None
    return all_that_apply(
        statements,
        prompt=f"The histogram shows the {study.y} of {n} {study.rows}. Which are true?",
        figure=Figure(
            [Panel([Layer.histogram(values, 18)], study.y_label, "Count")],
            alt=(
                f"A histogram whose bars peak near one end, and trail off to the {side}. About "
                f"{share:.0%} of their area lies above {plain(cut)}."
            ),
        ),
        solution=(
            f"The long tail is on the {side}. It pulls the mean that way and inflates the SD. The "
            f"median, {plain(median, 3)}, has half of the bars' area on each side."
        ),
    )


def _box(place: int, summary: Array) -> list[Layer]:
    """A boxplot from its five numbers, drawn as one stroke."""
    low, first, median, third, high = summary
    across = np.array([0, 0, -1, -1, 1, -1, -1, 0, 0, 0, 1, 1, 0]) * 0.25 + place
    up = [low, first, first, median, median, median, third, third, high, third, third, first, first]
    return [Layer.line(across, up, "Box and whiskers")]


def claims_from_boxplots(rng: Generator) -> Variant | None:
    study = pick(rng, STUDIES)
    first, second = study.levels
    medians, halves = (
        study.typical_y * rng.uniform(0.8, 1.2, 2),
        study.typical_y * rng.permutation([0.07, 0.14]),
    )
    steps = np.array([-2.6, -1, 0, 1, 2.6]) + rng.uniform(-0.15, 0.15, (2, 5))
    one, two = medians[:, None] + halves[:, None] * steps
    gap = one[2] - two[2]
    if abs(gap) < 0.04 * study.typical_y:
        return None
    at = pick(rng, [1, 3])
    cut, above = plain(two[at], 3), "three quarters" if at == 1 else "a quarter"
    statements = [
        either_way(
            rng,
            f"`{first}` has the higher median",
            f"`{second}` has the higher median",
            gap > 0,
            f"The lines in the boxes are at {plain(one[2], 3)} and {plain(two[2], 3)}.",
        ),
        either_way(
            rng,
            f"`{first}` has the larger IQR",
            f"`{second}` has the larger IQR",
            halves[0] > halves[1],
            "The IQR is the height of the box, without the whiskers.",
        ),
        either_way(
            rng,
            f"About a quarter of `{second}` is above {cut}",
            f"About three quarters of `{second}` is above {cut}",
            at == 3,
            f"{cut} is the {'bottom' if at == 1 else 'top'} of that box, so {above} of the values "
            "lie above it.",
        ),
        Statement(
            f"The plot shows that `{pick(rng, study.levels)}` has more {study.rows}",
            False,
            "A boxplot does not show how many values it holds.",
        ),
    ]
    alt = " ".join(
        f"The box for {name} runs from {plain(it[1], 3)} to {plain(it[3], 3)}, with a line at "
        f"{plain(it[2], 3)}."
        for name, it in zip(study.levels, (one, two), strict=True)
    )
    return all_that_apply(
        statements,
        prompt=(
            f"The boxplots show the {study.y} of some {study.rows}, by `{study.group}`. Which are "
            "true?"
        ),
        figure=Figure(
            [
                Panel(
                    [*_box(0, one), *_box(1, two)],
                    study.group,
                    study.y_label,
                    categories=list(study.levels),
                )
            ],
            alt=alt,
        ),
        solution=(
            "A box runs between the outer quartiles, so a quarter of the values lie beyond each "
            f"end. Its line is the median. {alt}"
        ),
    )


def correlation_from_a_plot(rng: Generator) -> Variant:
    study, n = pick(rng, PROFILES), int(rng.integers(35, 60))
    x, noise, sign = np.linspace(-1, 1, n), rng.normal(size=n), pick(rng, [-1, 1])
    cloud = np.r_[rng.normal(-0.8, 0.05, (n - 1, 2)), [[1, 1]]]
    shapes = {
        "r is near 1, and sums up the points well": (
            x,
            x + 0.15 * noise,
            "a narrow band that rises",
        ),
        "r is near −1, and sums up the points well": (
            x,
            -x + 0.15 * noise,
            "a narrow band that falls",
        ),
        "r is near 0, and no relation can be seen": (
            x,
            0.4 * quick_fit(noise, {"x": x, "square": x**2}).residuals,
            "a level, shapeless cloud",
        ),
        "r is near 0, though the two are closely related": (
            x,
            sign * (2 * x**2 - 1) + 0.12 * noise,
            "a symmetric curve that turns in the middle",
        ),
        "r is far from 0, but only because of one point": (
            cloud[:, 0],
            sign * cloud[:, 1],
            "a small, round cloud and one point far from it in both directions",
        ),
    }
    right = pick(rng, list(shapes))
    across, up, seen = shapes[right]
    points = Layer.points(
        np.interp(across, [-1, 1], study.x_range), study.typical_y * (1 + 0.3 * up)
    )
    return Variant(
        prompt=(
            f"The plot shows {n} {study.rows}. Which is true of r, the correlation of the two "
            "variables?"
        ),
        figure=Figure(
            [Panel([points], study.x_label, study.y_label)], alt=f"The points form {seen}."
        ),
        answer=right,
        explanations=by_signs(
            {name: f"That would fit {shape[2]}." for name, shape in shapes.items()}, right
        ),
        solution=(
            "r measures only how close the points lie to a sloping line, and one far point can "
            f"make it. These form {seen}, and r = {np.corrcoef(across, up)[0, 1]:.2f}."
        ),
    )
