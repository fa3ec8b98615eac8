"""Generators for lesson 12: additive models and their curves."""

import numpy as np
from numpy.random import Generator

from autograder.exercises.bank.option_sets import (
    all_that_apply,
    by_signs,
    either_way,
)
from autograder.exercises.bank.shown_numbers import listed, plain
from autograder.scheme import Figure, Layer, Mistake, Panel, Variant, pick

SURFACES = [
    ("harvest (tons)", 60, "nitrogen", "rain"),
    ("growth (mm)", 45, "light", "warmth"),
    ("strength (MPa)", 40, "cement", "curing"),
    ("sales (crates)", 70, "advertising", "discount"),
    ("yield (grams)", 55, "heat", "pressure"),
]


def prediction_by_addition(rng: Generator) -> Variant:
    response, typical, first, second = pick(rng, SURFACES)
    a, b = np.sort(rng.choice(np.arange(1, 10), (2, 2), replace=False)) * 10
    base, changes = (
        typical + rng.integers(-50, 50) / 10,
        rng.choice([-1, 1], 2) * rng.integers(40, 150, 2) / 10,
    )
    rows = np.array([[a[0], b[0]], [a[1], b[0]], [a[0], b[1]], [a[1], b[1]]])
    fitted, asked = np.array([0, *changes, changes.sum()]) + base, int(rng.integers(4))
    fitted = fitted.round(1)
    shown = rng.permutation(np.delete(np.arange(4), asked))
    # The rows that share one predictor with the row asked for, and the row that shares neither.
    one, two, far = fitted[asked ^ 1], fitted[asked ^ 2], fitted[asked ^ 3]
    return Variant(
        prompt=(
            f"`gam` is an additive spline model of {response}. Its columns are {first}, then "
            f"{second}. What does it predict for {first} = {rows[asked, 0]} and {second} = "
            f"{rows[asked, 1]}?"
        ),
        printed=f">>> print(gam.predict({rows[shown].tolist()}).round(1))\n{fitted[shown]}",
        answer=fitted[asked],
        mistakes=[
            Mistake(
                "one change",
                [one, two],
                "That is a printed prediction, for a row that differs from this one in one "
                "predictor.",
            ),
            Mistake(
                "averaged",
                (one + two) / 2,
                "That averages two rows. In an additive model, the two changes add.",
            ),
            Mistake(
                "sum of predictions",
                one + two,
                "That adds two whole predictions, and so counts the intercept twice.",
            ),
        ],
        solution=(
            f"With {second} = {rows[asked ^ 2, 1]}, moving {first} from {rows[asked ^ 1, 0]} to "
            f"{rows[asked, 0]} changes the prediction by {two} − {far} = {plain(two - far)}. In an "
            f"additive model it does the same at any {second}. So the answer is {one} + "
            f"({plain(two - far)}) = {fitted[asked]}."
        ),
    )


def claims_from_two_curves(rng: Generator) -> Variant | None:
    response, _, *names = pick(rng, SURFACES)
    grid, peaks, heights = (
        np.linspace(0, 100, 21),
        rng.choice([25, 30, 70, 75], 2),
        rng.permutation([8, 20]) * rng.uniform(0.9, 1.1, 2),
    )
    curves = heights[:, None] * np.exp(-(((grid - peaks[:, None]) / 30) ** 2))
    curves -= curves.mean(axis=1, keepdims=True)
    (a, b), (c, d), it = (
        rng.choice([2, 6, 10, 14, 18], 2, replace=False),
        rng.choice([2, 6, 10, 14, 18], 2, replace=False),
        int(rng.integers(2)),
    )
    changes = curves[0, b] - curves[0, a], curves[1, d] - curves[1, c]
    if abs(sum(changes)) < 4 or changes[0] * changes[1] > 0:
        return None
    move = (
        f"Going from {names[0]} {5 * a} and {names[1]} {5 * c} to {names[0]} {5 * b} and "
        f"{names[1]} {5 * d}"
    )
    statements = [
        either_way(
            rng,
            f"{move} raises the prediction",
            f"{move} lowers the prediction",
            sum(changes) > 0,
            f"The two curves change by {changes[0]:.0f} and {changes[1]:.0f}, and the changes add.",
        ),
        either_way(
            rng,
            f"The prediction is highest with {names[it]} below 50",
            f"The prediction is highest with {names[it]} above 50",
            peaks[it] < 50,
            f"That curve peaks at {peaks[it]}.",
        ),
        either_way(
            rng,
            f"Over the range shown, {names[0]} moves the prediction more",
            f"Over the range shown, {names[1]} moves the prediction more",
            heights[0] > heights[1],
            f"The curves span {np.ptp(curves[0]):.0f} and {np.ptp(curves[1]):.0f}.",
        ),
        either_way(
            rng,
            f"In this model, the best {names[0]} is the same at every {names[1]}",
            f"The curves show that the true best {names[0]} is the same at every {names[1]}",
            True,
            "An additive model assumes that. Its curves could not show an interaction if there "
            "were one.",
        ),
    ]
    panels = [
        Panel([Layer.line(grid, curve)], f"{name} (index)", f"Term for {response}")
        for name, curve in zip(names, curves, strict=True)
    ]
    alt = " ".join(
        f"At 10, 30, 50, 70 and 90, the curve for {name} is {listed(curve[2::4].round() + 0.0)}."
        for name, curve in zip(names, curves, strict=True)
    )
    return all_that_apply(
        statements,
        prompt=f"These are the two curves of an additive model of {response}. Which are true?",
        figure=Figure(panels, alt=alt, same_y=True),
        solution=(
            "Each curve shows how the prediction changes with one predictor while the other stays "
            "fixed. To compare two cases, read the change on each curve and add: here "
            f"{changes[0]:.0f} and {changes[1]:.0f}."
        ),
    )


def model_for_two_slices(rng: Generator) -> Variant:
    response, typical, first, second = pick(rng, SURFACES)
    grid, gap = np.linspace(0, 1, 15), rng.uniform(0.5, 0.8) * pick(rng, [-1, 1])
    bend, other = (
        np.exp(-(((grid - peak) / 0.25) ** 2))
        for peak in rng.permutation([rng.uniform(0.25, 0.35), rng.uniform(0.65, 0.75)])
    )
    models = {
        f"A spline in {first} alone": (bend, bend, "two curves that coincide"),
        f"A linear model in {first} and {second}": (
            grid,
            grid + gap,
            "two parallel straight lines",
        ),
        f"An additive spline model in {first} and {second}": (
            bend,
            bend + gap,
            "two curves with a constant gap",
        ),
        "None of these: it needs an interaction": (
            *pick(rng, [(bend, other), (bend, 2.2 * bend + 0.2), (grid, 0.8 - 0.5 * grid)]),
            "two lines or curves whose gap changes",
        ),
    }
    right = pick(rng, list(models))
    low, high, seen = models[right]
    layers = [
        Layer.line(100 * grid, typical * (1 + 0.3 * low), f"{second} = {rng.integers(10, 30)}"),
        Layer.points(100 * grid, typical * (1 + 0.3 * high), f"{second} = {rng.integers(70, 90)}"),
    ]
    return Variant(
        prompt=(
            f"The plot shows the true mean {response} against {first}, at two values of {second}. "
            "Which is the simplest model that can match both?"
        ),
        figure=Figure([Panel(layers, f"{first} (index)", response)], alt=f"The plot shows {seen}."),
        answer=right,
        explanations=by_signs(
            {name: f"That is the choice for {it[2]}." for name, it in models.items()}, right
        ),
        solution=(
            f"In an additive model, {second} can only shift the whole curve up or down. A linear "
            f"model also needs that curve to be straight. The plot shows {seen}."
        ),
    )
