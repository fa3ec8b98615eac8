"""Problems on lesson 12: bias and variance, neighbors, splines and additive models."""

from itertools import permutations

import numpy as np
from numpy.random import Generator

from autograder.exercises.bank.additive_model_problems import (
    claims_from_two_curves,
    model_for_two_slices,
    prediction_by_addition,
)
from autograder.exercises.bank.neighbor_problems import (
    count_from_biases,
    error_of_a_neighbor_fit,
    line_or_neighbors,
    nearest_row,
    prediction_from_neighbors,
    refits_around_a_truth,
)
from autograder.exercises.bank.profile_stories import PROFILES
from autograder.exercises.bank.shared_stories import STUDIES
from autograder.exercises.bank.shown_numbers import listed, plain
from autograder.scheme import Figure, Layer, Mistake, Panel, Problem, Variant, pick


def height_of_a_spline(rng: Generator) -> Variant | None:
    knots = np.sort(rng.choice(np.arange(1, 8), 2, replace=False))
    at, b = (
        int(rng.integers(knots[0] + 1, 10)),
        np.r_[rng.integers(20, 60), rng.integers(2, 9), rng.integers(-9, 10, 4) / 10],
    )
    powers, bends = at ** np.arange(4), (at - knots) ** 3
    row = np.r_[powers, np.maximum(bends, 0)]
    height = row @ b
    if at in knots or not 10 < height < 150 or not b.all():
        return None
    mistakes = [
        Mistake(
            "knots left out",
            powers @ b[:4],
            "That is the cubic before the first knot. This x lies beyond it.",
        ),
        Mistake(
            "knot not subtracted",
            powers @ b[:4] + at**3 * (bends > 0) @ b[4:],
            "A knot's column cubes the distance past the knot, and not x.",
        ),
    ]
    if at < knots[1]:
        mistakes.append(
            Mistake(
                "no cutoff",
                np.r_[powers, bends] @ b,
                "A knot's column is 0 to the left of that knot.",
            )
        )
    else:
        mistakes.append(
            Mistake(
                "last knot alone",
                height - bends[0] * b[4],
                "A knot's column stays on past the next knot.",
            )
        )
    response = pick(
        rng,
        [
            "a pond's depth (cm) in week",
            "a shop's sales (crates) in month",
            "a river's flow (m³/s) on day",
        ],
    )
    return Variant(
        prompt=(
            f"A cubic spline for {response} x has knots at {listed(knots)}. Its columns are 1, x, "
            f"x², x³, (x − {knots[0]})₊³ and (x − {knots[1]})₊³. What does it predict at x = {at}?"
        ),
        printed=f">>> print(fit.params)\n{b}",
        answer=height,
        mistakes=mistakes,
        solution=(
            f"A knot's column is 0 up to the knot. So the row for x = {at} is {listed(row)}. "
            f"Multiply each by its coefficient and add, to get {plain(height)}."
        ),
    )


def coefficients_of_a_spline(rng: Generator) -> Variant:
    study, knots, p = pick(rng, STUDIES), int(rng.integers(4, 15)), int(rng.integers(1, 4))
    with_ends = bool(rng.random() < 0.5)
    interior = knots - 2 * with_ends
    told = (
        f"is made by `SplineTransformer(n_knots={knots}, include_bias=False)`"
        if with_ends
        else f"has {knots} interior knots"
    )
    splines = (
        "a cubic spline in one predictor. The spline",
        "a sum of cubic splines in two predictors. Each spline",
        "a sum of cubic splines in three predictors. Each spline",
    )[p - 1]
    count = 1 + p * (3 + interior)
    mistakes = [
        Mistake(
            "ends",
            count + 2 * p * (1 if with_ends else -1),
            "`n_knots` includes the two ends, which add no column."
            if with_ends
            else "These knots are all interior, so each adds a column.",
        ),
        Mistake(
            "separate cubics",
            4 * p * (interior + 1),
            "That gives each piece four free coefficients. The pieces must join smoothly.",
        ),
        Mistake("no intercept", count - 1, "Count the intercept too."),
    ]
    return Variant(
        prompt=(
            f"You fit {study.y} by least squares on {splines} {told}. How many coefficients does "
            "the model have, with its one intercept? Give a whole number."
        ),
        answer=count,
        within=0.25,
        mistakes=mistakes,
        solution=(
            f"There are {interior} interior knots. A predictor gets x, x², x³ and one column for "
            f"each of those. With the intercept, that is 1 + {p} × (3 + {interior}) = {count}."
        ),
    )


def knots_for_a_curve(rng: Generator) -> Variant | None:
    study, n = pick(rng, PROFILES), 60
    place, grid = (np.arange(n) + rng.uniform(0, 1, n)) / n, np.linspace(0.01, 0.99, 70)
    y = np.sin(rng.uniform(3.5, 4.2) * np.pi * place + rng.uniform(0, 6)) + rng.normal(0, 0.3, n)
    options = {
        "stiff": (0, "cuts through the waves that the points make"),
        "good": (5, "follows the waves, and ignores single points"),
        "loose": (30, "wiggles toward single points"),
    }
    order, panels = [str(it) for it in rng.permutation(list(options))], []
    for letter, name in zip("ABC", order, strict=True):
        knots = np.linspace(0, 1, options[name][0] + 2)[1:-1]
        X, X_grid = (
            np.column_stack([np.vander(it, 4), np.maximum(it[:, None] - knots, 0) ** 3])
            for it in (place, grid)
        )
        curve = X_grid @ np.linalg.lstsq(X, y)[0]
        if np.abs(curve).max() > 2.2:
            return None
        layers = [
            Layer.points(np.interp(place, [0, 1], study.x_range), study.typical_y * (1 + y / 5)),
            Layer.line(np.interp(grid, [0, 1], study.x_range), study.typical_y * (1 + curve / 5)),
        ]
        panels.append(Panel(layers, study.x_label, study.y_label, f"Fit {letter}"))
    stiff, good, loose = ("ABC"[order.index(name)] for name in options)
    pairs = {
        (a, b): f"{a} has the lowest training MSE, and {b} the lowest test MSE"
        for a, b in permutations("ABC", 2)
    }
    seen = " ".join(
        f"Fit {letter} {options[name][1]}." for letter, name in zip("ABC", order, strict=True)
    )
    return Variant(
        prompt=(
            f"Three cubic splines, with different numbers of knots, were fitted to the same {n} "
            f"{study.rows}. Which should you expect?"
        ),
        figure=Figure(panels, alt=seen, same_y=True),
        answer=pairs[loose, good],
        explanations={
            text: (
                f"Fit {a} {options[order['ABC'.index(a)]][1]}. Fit {b} "
                f"{options[order['ABC'.index(b)]][1]}."
            )
            for (a, b), text in pairs.items()
        },
        shuffle=False,
        solution=(
            f"Fit {loose} has the most knots. It comes closest to the training points, by copying "
            f"their noise. Fit {stiff} has too few, and is biased. Fit {good} follows the shape "
            "alone, so it should predict new rows best."
        ),
    )


ITEMS = [
    Problem(
        id="error_of_a_neighbor_fit",
        draw=error_of_a_neighbor_fit,
        section="Bias and variance",
        objectives=[1],
    ),
    Problem(
        id="count_from_biases",
        draw=count_from_biases,
        section="Bias and variance",
        objectives=[1],
        is_decision=True,
    ),
    Problem(
        id="refits_around_a_truth",
        draw=refits_around_a_truth,
        section="Bias and variance",
        objectives=[1],
        is_decision=True,
    ),
    Problem(
        id="prediction_from_neighbors",
        draw=prediction_from_neighbors,
        section="Ask the neighbors",
        objectives=[2],
    ),
    Problem(
        id="nearest_row",
        draw=nearest_row,
        section="When a line is better",
        objectives=[2],
        is_decision=True,
    ),
    Problem(
        id="line_or_neighbors",
        draw=line_or_neighbors,
        section="When a line is better",
        objectives=[2],
        is_decision=True,
    ),
    Problem(id="height_of_a_spline", draw=height_of_a_spline, section="Splines", objectives=[3]),
    Problem(
        id="coefficients_of_a_spline",
        draw=coefficients_of_a_spline,
        section="Splines",
        objectives=[3],
    ),
    Problem(
        id="knots_for_a_curve",
        draw=knots_for_a_curve,
        section="Splines",
        objectives=[3],
        is_decision=True,
    ),
    Problem(
        id="prediction_by_addition",
        draw=prediction_by_addition,
        section="Additive models",
        objectives=[4],
    ),
    Problem(
        id="claims_from_two_curves",
        draw=claims_from_two_curves,
        section="Additive models",
        objectives=[4],
        is_decision=True,
    ),
    Problem(
        id="model_for_two_slices",
        draw=model_for_two_slices,
        section="Additive models",
        objectives=[4],
        is_decision=True,
    ),
]
