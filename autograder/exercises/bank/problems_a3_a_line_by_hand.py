"""Problems on lesson A3: the SSE, the two formulas, matrices and projections."""

import numpy as np
import pandas as pd
from numpy.random import Generator

from autograder.exercises.bank.line_matrix_problems import (
    coefficients_from_products,
    entry_of_a_product,
    entry_of_a_projection,
    possible_residuals,
    residuals_times_a_column,
    side_of_the_triangle,
)
from autograder.exercises.bank.option_sets import (
    Statement,
    all_that_apply,
)
from autograder.exercises.bank.shown_numbers import listed, plain
from autograder.exercises.bank.small_samples import few_points, vector
from autograder.scheme import Figure, Layer, Mistake, Panel, Problem, Variant, pick


def score_of_a_line(rng: Generator) -> Variant | None:
    story, x, y, table = few_points(rng)
    intercept, slope = int(rng.integers(2, 8)), pick(rng, [1, 1.5, 2])
    e = y - intercept - slope * x
    if np.abs(e).max() > 6:
        return None
    term = "x" if slope == 1 else f"{slope}x"
    return Variant(
        prompt=f"{story} What is the SSE of the line ŷ = {intercept} + {term}?",
        table=table,
        answer=float(e @ e),
        mistakes=[
            Mistake(
                "sum squared",
                float(e.sum() ** 2),
                "That adds the residuals and then squares, so misses cancel. Square each one "
                "first.",
            ),
            Mistake(
                "absolute misses",
                float(np.abs(e).sum()),
                "That adds the sizes of the misses, without squaring them.",
            ),
            Mistake(
                "mean", float(e @ e / 4), "That is the mean of the squares. The SSE is their sum."
            ),
        ],
        solution=(
            f"The fitted values are {listed(y - e)}, so the residuals are {listed(e)}. Their "
            f"squares add up to {plain(e @ e, 6)}."
        ),
    )


def best_of_four_lines(rng: Generator) -> Variant | None:
    story, x, y, table = few_points(rng)
    slope, intercept = np.polyfit(x, y, 1)
    tilts = rng.permutation([-1, -0.5, 0, 0.5, 1])[:4] + pick(rng, [-0.5, 0, 0.5])
    slopes = np.round(2 * slope) / 2 + tilts
    intercepts = np.round(intercept + (slope - slopes) * x.mean() + rng.uniform(-2.5, 2.5, 4))
    residuals = y - intercepts[:, None] - slopes[:, None] * x
    scores, names = (residuals**2).sum(axis=1), [f"Line {it}" for it in "ABCD"]
    best, second = np.argsort(scores)[:2]
    # The line whose misses cancel best must not win, or adding them up would do.
    if scores[second] < scores[best] + 2 or np.abs(residuals.sum(axis=1)).argmin() == best:
        return None
    for name, e in zip(names, residuals, strict=True):
        table[name] = [plain(it) for it in y - e]
    return Variant(
        prompt=(
            f"{story} The table also gives the fitted values of four lines. Which line has the "
            "lowest SSE?"
        ),
        table=table,
        answer=names[best],
        explanations={
            name: f"{name} has residuals {listed(e)}, and an SSE of {plain(e @ e, 6)}."
            for name, e in zip(names, residuals, strict=True)
        },
        shuffle=False,
        solution=(
            "Subtract each line's values from y, square and add. In order, the SSEs are "
            f"{listed(scores)}, so {names[best]} wins. Residuals that add up to nearly 0 do not "
            "make a line good."
        ),
    )


def score_from_a_plot(rng: Generator) -> Variant:
    story, x, _, _ = few_points(rng, 5)
    intercept, e = int(rng.integers(3, 6)), rng.integers(-3, 4, 5)
    fitted = intercept + x
    y = fitted + e
    points = ", ".join(vector(it) for it in zip(x, y, strict=True))
    layers = [
        Layer.line([0, 10], [intercept, intercept + 10], f"ŷ = {intercept} + x"),
        Layer.ranges(x, np.minimum(y, fitted), np.maximum(y, fitted), "Miss"),
        Layer.points(x, y, "Data"),
    ]
    return Variant(
        prompt=f"{story} The points are {points}. What is the SSE of the line in the plot?",
        figure=Figure(
            [Panel(layers, "x", "y")],
            alt=f"Five points, each joined by an upright stroke to the line ŷ = {intercept} + x.",
        ),
        answer=float(e @ e),
        mistakes=[
            Mistake(
                "shortest distances",
                float(e @ e / 2),
                "That measures at right angles to the line. A residual is a vertical miss.",
            ),
            Mistake(
                "absolute misses",
                float(np.abs(e).sum()),
                "That adds the lengths of the strokes, without squaring them.",
            ),
            Mistake(
                "sum squared",
                float(e.sum() ** 2),
                "That adds the residuals and then squares, so misses cancel.",
            ),
        ],
        solution=(
            f"From left to right, the vertical misses are {listed(e)}. Their squares add up to "
            f"{e @ e}."
        ),
    )


def coefficient_by_hand(rng: Generator) -> Variant | None:
    story, x, y, table = few_points(rng)
    dx, dy = x - x.mean(), y - y.mean()
    if dx @ dy <= 0:
        return None
    slope = (dx @ dy) / (dx @ dx)
    intercept, asks_slope = y.mean() - slope * x.mean(), rng.random() < 0.5
    if abs(intercept) < 0.5:
        return None
    if asks_slope:
        mistakes = [
            Mistake(
                "not centered",
                (x @ y) / (x @ x),
                "That does not subtract the means, so it fits a line through the origin.",
            ),
            Mistake(
                "x on y",
                (dx @ dy) / (dy @ dy),
                "That divides by the spread of y, and so predicts x from y.",
            ),
            Mistake("intercept", intercept, "That is the intercept."),
        ]
    else:
        mistakes = [
            Mistake(
                "sign",
                y.mean() + slope * x.mean(),
                "That adds b₁x̄. The line must pass through the point of the two means.",
            ),
            Mistake(
                "mean of y",
                y.mean(),
                "That is the line's height at x̄. The intercept is its height at 0.",
            ),
            Mistake("slope", slope, "That is the slope."),
        ]
    return Variant(
        prompt=(
            f"{story} What is the **{'slope' if asks_slope else 'intercept'}** of the "
            "least-squares line that predicts y from x?"
        ),
        table=table,
        answer=slope if asks_slope else intercept,
        mistakes=mistakes,
        solution=(
            f"x̄ = {plain(x.mean())} and ȳ = {plain(y.mean())}. Σ(x − x̄)(y − ȳ) = "
            f"{plain(dx @ dy, 6)} and Σ(x − x̄)² = {plain(dx @ dx, 6)}, so b₁ = {plain(slope)}. "
            f"Then b₀ = ȳ − b₁x̄ = {plain(intercept)}."
        ),
    )


def way_to_move_a_line(rng: Generator) -> Variant | None:
    story, x, _, _ = few_points(rng)
    tries = rng.integers(-3, 4, (400, 4))
    signs = pick(rng, [(0, 1), (0, -1), (1, 0), (-1, 0), (1, 1), (-1, -1), (1, -1), (-1, 1)])
    fitting = tries[(np.sign(tries.sum(axis=1)) == signs[0]) & (np.sign(tries @ x) == signs[1])]
    if not len(fitting):
        return None
    e = fitting[0]
    sums = {"intercept": ("Σe", e.sum()), "slope": ("Σxe", e @ x)}
    statements = [
        Statement(
            f"{verb} only the {name}, by a tiny amount",
            bool(sign * total > 0),
            f"The SSE's derivative for the {name} is −2{symbol} = {-2 * total}. To {verb.lower()} "
            f"it helps only if that is {'negative' if sign > 0 else 'positive'}.",
        )
        for name, (symbol, total) in sums.items()
        for verb, sign in (("Raise", 1), ("Lower", -1))
    ]
    return all_that_apply(
        statements,
        prompt=(
            f"{story} A guessed line leaves these residuals, e = y − ŷ. Which changes would lower "
            "its SSE?"
        ),
        table=pd.DataFrame({"x": x, "e": e}),
        solution=(
            f"Σe = {e.sum()} and Σxe = {e @ x}. The SSE's derivatives are −2 times those. A "
            "positive sum calls for raising its coefficient, and a negative one for lowering it. "
            "At 0, no change of that coefficient alone can help."
        ),
    )


def line_after_a_correction(rng: Generator) -> Variant | None:
    story, x, y, table = few_points(rng, 5)
    at, change = int(rng.integers(5)), pick(rng, [-3, -2, 2, 3, 4])
    offset = x[at] - x.mean()
    if x.sum() % 5 or y[at] + change < 1:
        return None
    tilt = offset * change / np.sum((x - x.mean()) ** 2)
    slopes, heights = {1: "rises", 0: "stays the same", -1: "falls"}, {1: "rises", -1: "falls"}
    options = {
        (a, b): f"The slope {slopes[a]}, and the height at x̄ {heights[b]}"
        for a in slopes
        for b in heights
    }
    return Variant(
        prompt=(
            f"{story} At x = {x[at]}, y is corrected from {y[at]} to {y[at] + change}. What "
            "happens to the least-squares line?"
        ),
        table=table,
        answer=options[int(np.sign(tilt)), int(np.sign(change))],
        explanations={
            text: (
                f"That would happen if y were {'raised' if b > 0 else 'lowered'} at an x "
                f"{('equal to', 'above', 'below')[a * b]} x̄."
            )
            for (a, b), text in options.items()
        },
        solution=(
            f"The line passes through (x̄, ȳ), and ȳ changes by {plain(change / 5)}. With x̄ = "
            f"{plain(x.mean())}, the slope's numerator changes by (x − x̄) × the correction = "
            f"{plain(offset)} × {change} = {plain(offset * change + 0.0)}. Its denominator stays "
            "the same."
        ),
    )


ITEMS = [
    Problem(
        id="score_of_a_line",
        draw=score_of_a_line,
        section="Five points and a guess",
        objectives=[1],
    ),
    Problem(
        id="best_of_four_lines",
        draw=best_of_four_lines,
        section="Five points and a guess",
        objectives=[1],
        is_decision=True,
    ),
    Problem(
        id="score_from_a_plot",
        draw=score_from_a_plot,
        section="Five points and a guess",
        objectives=[1],
    ),
    Problem(
        id="coefficient_by_hand",
        draw=coefficient_by_hand,
        section="Find the bottom by algebra",
        objectives=[2],
    ),
    Problem(
        id="way_to_move_a_line",
        draw=way_to_move_a_line,
        section="Find the bottom by algebra",
        objectives=[2],
        is_decision=True,
    ),
    Problem(
        id="line_after_a_correction",
        draw=line_after_a_correction,
        section="Find the bottom by algebra",
        objectives=[2],
        is_decision=True,
    ),
    Problem(
        id="entry_of_a_product",
        draw=entry_of_a_product,
        section="The same steps in matrices",
        objectives=[3],
    ),
    Problem(
        id="coefficients_from_products",
        draw=coefficients_from_products,
        section="The same steps in matrices",
        objectives=[3],
        is_decision=True,
    ),
    Problem(
        id="residuals_times_a_column",
        draw=residuals_times_a_column,
        section="The same steps in matrices",
        objectives=[3],
    ),
    Problem(
        id="entry_of_a_projection",
        draw=entry_of_a_projection,
        section="Least squares is a projection",
        objectives=[4],
    ),
    Problem(
        id="possible_residuals",
        draw=possible_residuals,
        section="Least squares is a projection",
        objectives=[4],
        is_decision=True,
    ),
    Problem(
        id="side_of_the_triangle",
        draw=side_of_the_triangle,
        section="Least squares is a projection",
        objectives=[4],
    ),
]
