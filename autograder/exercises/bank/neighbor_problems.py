"""Generators for lesson 12: nearest neighbors, and their bias and variance."""

import numpy as np
import pandas as pd
from numpy.random import Generator

from autograder.exercises.bank.option_sets import (
    by_signs,
)
from autograder.exercises.bank.profile_stories import PROFILES
from autograder.exercises.bank.shared_stories import STUDIES
from autograder.exercises.bank.shown_numbers import column, listed, plain, rounded, rounded_alike
from autograder.scheme import Figure, Layer, Mistake, Panel, Variant, pick


def error_of_a_neighbor_fit(rng: Generator) -> Variant:
    study, m = pick(rng, STUDIES), int(rng.integers(2, 6))
    scale = max(1, round(study.typical_y / 40))
    sigma, truth = scale * int(rng.integers(2, 6)), int(study.typical_y)
    means = truth + pick(rng, [-1, 1]) * scale * np.sort(rng.integers(0, 6, m))
    bias, variance = means.mean() - truth, sigma**2 / m
    error = bias**2 + variance + sigma**2
    return Variant(
        prompt=(
            f"You predict {study.y} at one value of {study.x}, where its true mean is {truth}, "
            f"by averaging the responses of the {m} nearest training rows. The true means at those "
            f"rows are {listed(means)}. All errors are independent, with an SD of {sigma}. What is "
            f"the expected squared error on a new {study.row} there?"
        ),
        answer=error,
        mistakes=[
            Mistake("no noise", error - sigma**2, "That leaves out the new response's own error."),
            Mistake(
                "no bias",
                error - bias**2,
                "That leaves out the bias. The neighbors' true means are not centered on the "
                "truth.",
            ),
            Mistake(
                "no variance",
                error - variance,
                "That leaves out the variance of the fit, which averages noisy responses.",
            ),
            Mistake("bias not squared", error - bias**2 + abs(bias), "The bias must be squared."),
        ],
        solution=(
            f"The mean prediction is {plain(means.mean(), 5)}, so the bias is {plain(bias)}. The "
            f"variance is {sigma}² / {m} = {plain(variance)}. Squared bias, variance and σ² add up "
            f"to {plain(bias**2)} + {plain(variance)} + {sigma**2} = {plain(error)}."
        ),
    )


def count_from_biases(rng: Generator) -> Variant | None:
    study, counts = pick(rng, STUDIES), np.array([1, 3, 9, 27, 81])
    sigma, best = rounded(study.error_sd(rng), 2), pick(rng, list(counts))
    biases = rounded_alike(sigma * rng.uniform(0.7, 1.1) / best**0.5 * (counts / best) ** 0.8, 4)
    errors = biases**2 + sigma**2 / counts
    first, second = np.argsort(errors)[:2]
    if errors[second] < 1.15 * errors[first] or biases[-1] > study.typical_y / 2:
        return None
    options = [f"m = {m}" for m in counts]
    return Variant(
        prompt=(
            f"In a simulation of {study.y}, the errors are independent, with an SD of "
            f"{plain(sigma)}. The table gives the bias, at one value of {study.x}, of the mean of "
            "the m nearest neighbors. Which m has the lowest expected squared error there?"
        ),
        table=pd.DataFrame({"m": counts, "Bias": column(biases, 4)}),
        answer=options[first],
        explanations={
            option: (
                f"For {option}, squared bias plus variance is {plain(bias)}² + {plain(sigma)}² / "
                f"{m} = {plain(error, 3)}."
            )
            for option, bias, m, error in zip(options, biases, counts, errors, strict=True)
        },
        shuffle=False,
        solution=(
            "A mean of m errors has variance σ² / m. Add the squared bias; the noise adds the "
            f"same to all. The sums are {listed([rounded(it) for it in errors])}, so "
            f"{options[first]} is best."
        ),
    )


def refits_around_a_truth(rng: Generator) -> Variant:
    study, grid = pick(rng, PROFILES), np.linspace(0, 1, 21)
    peak = rng.uniform(0.35, 0.65)
    truth = np.exp(-(((grid - peak) / 0.16) ** 2))
    is_biased, is_unsteady = (bool(it) for it in rng.random(2) < 0.5)
    noise = rng.normal(0, 0.2 if is_unsteady else 0.02, (5, 21))
    fits = (0.2 + 0.12 * truth if is_biased else truth) + noise - noise.mean(axis=0)
    x = np.interp(grid, [0, 1], study.x_range)
    layers = [Layer.line(x, study.typical_y * (0.8 + 0.4 * it), "Five fits") for it in fits]
    layers.append(Layer.line(x, study.typical_y * (0.8 + 0.4 * truth), "Truth", dashed=True))
    sizes, centers, spreads = (
        ("small", "large"),
        ("are centered on the truth", "all fall far below the peak"),
        ("lie close together", "differ widely"),
    )
    options = {
        (a, b): f"The bias is {sizes[a]}, and the variance is {sizes[b]}"
        for a in (False, True)
        for b in (False, True)
    }
    seen = f"The fits {spreads[is_unsteady]}, and {centers[is_biased]}."
    return Variant(
        prompt=(
            f"One method was fitted to five simulated samples, each of {rng.integers(60, 300)} "
            f"{study.rows}. Which describes it **near the peak**, compared with the peak's height?"
        ),
        figure=Figure(
            [Panel(layers, study.x_label, study.y_label)],
            alt=f"A true curve with one peak, and five fits. {seen}",
        ),
        answer=options[is_biased, is_unsteady],
        explanations={
            text: f"That describes fits that {spreads[b]}, and {centers[a]}."
            for (a, b), text in options.items()
        },
        solution=(
            "Bias is how far the mean of the fits lies from the truth. Variance is how much they "
            f"differ from each other. {seen}"
        ),
    )


def prediction_from_neighbors(rng: Generator) -> Variant | None:
    study, m = pick(rng, STUDIES), int(rng.integers(2, 5))
    x = rng.choice(np.arange(*study.x_range), 8, replace=False)
    at, x = x[0], x[1:]
    y = np.round(study.mean_y(x) + rng.normal(0, study.error_sd(rng), 7))
    order, distances = np.argsort(np.abs(x - at)), np.sort(np.abs(x - at))
    if distances[m - 1] == distances[m] or distances[0] == distances[1]:
        return None
    near = order[:m]
    return Variant(
        prompt=(
            f"`KNeighborsRegressor({m})` is fitted to these seven {study.rows}, to predict "
            f"{study.y} from {study.x}. What does it predict at {study.x} = {at}?"
        ),
        table=pd.DataFrame({study.x: x, study.y: y.astype(int)}),
        answer=y[near].mean(),
        mistakes=[
            Mistake(
                "nearest alone", y[order[0]], f"That is the nearest row alone. This model uses {m}."
            ),
            Mistake("all rows", y.mean(), "That averages all seven rows."),
            Mistake(
                "predictor averaged",
                x[near].mean(),
                f"That averages the neighbors' {study.x}. Average their responses.",
            ),
        ],
        solution=(
            f"The {m} rows nearest to {at} have {study.x} {listed(x[near])}. Their responses are "
            f"{listed(y[near])}, with a mean of {plain(y[near].mean())}."
        ),
    )


def nearest_row(rng: Generator) -> Variant | None:
    rows, names, sds, center = pick(
        rng,
        [
            ("apartments", ["area", "rooms"], [20, 1], [80, 4]),
            ("workers", ["pay", "tenure"], [400, 4], [3000, 12]),
            ("cars", ["mass", "age"], [200, 2], [1400, 8]),
            ("farms", ["hectares", "staff"], [30, 2], [120, 7]),
        ],
    )
    steps = np.column_stack([rng.integers(-25, 26, 4) / 10, rng.integers(-2, 3, 4)])
    offsets, is_scaled = np.round(steps * sds).astype(int), bool(rng.random() < 0.65)
    raw, scaled = np.hypot(*offsets.T), np.hypot(*steps.T)
    distances, options = scaled if is_scaled else raw, [f"Row {it}" for it in "ABCD"]
    best, second = np.argsort(distances)[:2]
    if raw.argmin() == scaled.argmin() or distances[second] < 1.2 * distances[best]:
        return None
    model = (
        "make_pipeline(StandardScaler(), KNeighborsRegressor(1))"
        if is_scaled
        else "KNeighborsRegressor(1)"
    )
    how = (
        "The scaler divides each difference by its column's SD"
        if is_scaled
        else f"Nothing standardizes the columns, so the large units of {names[0]} dominate"
    )
    return Variant(
        prompt=(
            f"`{model}` was fitted to many {rows}. In them, {names[0]} has an SD of {sds[0]}, and "
            f"{names[1]} of {sds[1]}. A new row has {names[0]} = {center[0]} and {names[1]} = "
            f"{center[1]}. Which of these training rows does the model take to be nearest?"
        ),
        table=pd.DataFrame(center + offsets, options, names),
        answer=options[best],
        explanations={
            option: f"To this model, {option} is at a distance of {plain(it, 3)}."
            for option, it in zip(options, distances, strict=True)
        },
        shuffle=False,
        solution=(
            f"{how}. The straight-line distances are {listed([rounded(it) for it in distances])}, "
            f"so {options[best]} is nearest."
        ),
    )


def line_or_neighbors(rng: Generator) -> Variant:
    study, n, extra = pick(rng, PROFILES), 10 * int(rng.integers(40, 70)), int(rng.integers(40, 70))
    is_bent, is_wide = (bool(it) for it in rng.random(2) < [0.6, 0.4])
    place = rng.uniform(0, 1, 70)
    shape = np.cos(4 * np.pi * place) * pick(rng, [-1, 1]) if is_bent else 2 * place - 1
    y = study.typical_y * (1 + 0.25 * shape + rng.normal(0, 0.04, 70))
    cases = {
        "The line does far better than neighbors": (
            "With a straight truth and many useless columns, the line copes, but the nearest rows "
            "are not near."
        ),
        "Neighbors do far better than the line": (
            "With a curved truth and one predictor, neighbors follow bends that a line cannot."
        ),
        "Both stay far above the noise floor": (
            "With a curved truth and many useless columns, the line is biased and the nearest "
            "rows are not near."
        ),
        "Both are close to the noise floor": (
            "With a straight truth, one predictor and hundreds of rows, both methods do well."
        ),
    }
    right = list(cases)[(2 if is_wide else 1) if is_bent else (0 if is_wide else 3)]
    given = (
        f"position and {extra} columns of pure noise, all standardized"
        if is_wide
        else "position alone"
    )
    return Variant(
        prompt=(
            f"The plot shows 70 of the {n} {study.rows} in a training set. A least-squares linear "
            f"fit and a well-tuned nearest-neighbor model are each given {given}. What should you "
            "expect of their test MSEs? The noise floor is σ²."
        ),
        figure=Figure(
            [
                Panel(
                    [Layer.points(np.interp(place, [0, 1], study.x_range), y)],
                    study.x_label,
                    study.y_label,
                )
            ],
            alt=f"The points lie close to {'two full waves' if is_bent else 'a rising line'}.",
        ),
        answer=right,
        explanations=by_signs(cases, right),
        solution=(
            "Ask whether a line is the right formula, and whether the nearest rows are near in "
            f"the column that matters. {cases[right]}"
        ),
    )
