"""Generators for lesson A3: a line in matrices, and as a projection."""

import numpy as np
from numpy.random import Generator

from autograder.exercises.bank.fit_summaries import sse
from autograder.exercises.bank.option_sets import (
    Statement,
    all_that_apply,
)
from autograder.exercises.bank.quick_fits import quick_fit
from autograder.exercises.bank.shared_stories import STUDIES
from autograder.exercises.bank.shown_numbers import plain
from autograder.exercises.bank.small_samples import few_points, vector
from autograder.scheme import Mistake, Variant, pick


def entry_of_a_product(rng: Generator) -> Variant:
    story, x, y, table = few_points(rng)
    entries = {
        "the bottom right entry of XᵀX": (x @ x, "`x` with itself, Σx²"),
        "the top right entry of XᵀX": (x.sum(), "the ones with `x`, Σx"),
        "the first entry of Xᵀy": (y.sum(), "the ones with `y`, Σy"),
        "the second entry of Xᵀy": (x @ y, "`x` with `y`, Σxy"),
    }
    asked = pick(rng, list(entries))
    value, product = entries[asked]
    mistakes = [
        Mistake(name, float(it[0]), f"That is {name}.")
        for name, it in entries.items()
        if name != asked
    ]
    return Variant(
        prompt=f"{story} The design matrix X holds a column of ones, then `x`. What is {asked}?",
        table=table,
        answer=float(value),
        mistakes=[
            *mistakes,
            Mistake(
                "product of sums",
                [float(x.sum() ** 2), float(x.sum() * y.sum())],
                "That adds first and multiplies after. A dot product multiplies entry by entry, "
                "and then adds.",
            ),
        ],
        solution=(
            f"Each entry is the dot product of two columns. This one is that of {product}, which "
            f"is {value}."
        ),
    )


def coefficients_from_products(rng: Generator) -> Variant | None:
    story, x, _, _ = few_points(rng)
    if x.mean() not in (3, 4, 5):
        return None
    X, best = (
        np.column_stack([np.ones(len(x), int), x]),
        np.array([rng.integers(10, 16), rng.integers(2, 5)]),
    )
    products, right_side = X.T @ X, X.T @ X @ best
    # Two rivals meet the first equation, so that checking it alone is not enough.
    tilt = np.array([-x.mean(), 1])
    shifts = [tilt * it for it in pick(rng, [(-2, -1), (-1, 1), (1, 2)])]
    rivals = [
        best,
        *(best + it for it in shifts),
        best + np.array([pick(rng, [-2, -1, 1, 2]), pick(rng, [-1, 0, 1])]),
    ]
    return Variant(
        prompt=(
            f"{story} `X` holds a column of ones, then `x`. Which b = (b₀, b₁) is the "
            "least-squares fit?"
        ),
        printed=f">>> print(X.T @ X)\n{products}\n>>> print(X.T @ y)\n{right_side}",
        answer=f"b = {vector(best)}",
        explanations={
            f"b = {vector(b)}": f"For this b, XᵀXb is {vector(products @ b)}." for b in rivals
        },
        solution=(
            f"The fit must meet both normal equations: {len(x)} b₀ + {x.sum()} b₁ = "
            f"{right_side[0]}, and {x.sum()} b₀ + {x @ x} b₁ = {right_side[1]}. Only "
            f"{vector(best)} does."
        ),
    )


def residuals_times_a_column(rng: Generator) -> Variant | None:
    story, x, y, _ = few_points(rng)
    X, b = (
        np.column_stack([np.ones(len(x), int), x]),
        np.array([rng.integers(1, 7), rng.integers(1, 4)]),
    )
    e = y - X @ b
    if not x @ e:
        return None
    return Variant(
        prompt=(
            f"{story} You try the coefficients b = {vector(b)}. What is the second entry of Xᵀe, "
            "where e = y − Xb?"
        ),
        printed=f">>> print(X)\n{X}\n>>> print(y)\n{y}",
        answer=float(x @ e),
        mistakes=[
            Mistake(
                "first entry",
                float(e.sum()),
                "That is the first entry, which comes from the column of ones.",
            ),
            Mistake(
                "sign",
                float(-x @ e),
                "That takes fitted minus actual. A residual is actual minus fitted.",
            ),
            Mistake(
                "responses for residuals",
                float(x @ y),
                "That is the second entry of Xᵀy. Subtract the fitted values first.",
            ),
        ],
        solution=(
            f"Xb = {vector(X @ b)}, so e = {vector(e)}. Its dot product with the second column, "
            f"{vector(x)}, is {x @ e}. That is not 0, so this b is not the least-squares fit."
        ),
    )


def entry_of_a_projection(rng: Generator) -> Variant:
    x, y, at = rng.integers(1, 7, 3), rng.integers(1, 13, 3), int(rng.integers(3))
    b = float((x @ y) / (x @ x))
    return Variant(
        prompt=(
            f"Three students practiced x = {vector(x)} hours, and scored y = {vector(y)}. Project "
            f"y on the direction x. What is the **{('first', 'second', 'third')[at]}** entry of "
            "the projection?"
        ),
        answer=b * x[at],
        mistakes=[
            Mistake("coefficient", b, "That is the multiple b. The projection is b times x."),
            Mistake("x on y", (x @ y) / (y @ y) * y[at], "That projects x on y."),
            Mistake(
                "residual",
                y[at] - b * x[at],
                "That is the residual, the part of y that the projection leaves.",
            ),
            Mistake("not divided", float(x @ y * x[at]), "That leaves out the division by Σx²."),
        ],
        solution=(
            f"The residual y − bx must be at right angles to x, so b = Σxy / Σx² = {x @ y} / "
            f"{x @ x} = {plain(b)}. The projection is bx, and this entry is {plain(b)} × {x[at]} = "
            f"{plain(b * x[at])}."
        ),
    )


def possible_residuals(rng: Generator) -> Variant | None:
    x = np.sort(rng.choice(np.arange(1, 8), 4, replace=False))
    vectors = rng.integers(-4, 5, (1500, 4))
    vectors = vectors[np.count_nonzero(vectors, axis=1) > 2]
    is_level, is_balanced = vectors.sum(axis=1) == 0, vectors @ x == 0
    pools = [
        vectors[is_level & is_balanced],
        vectors[is_level & ~is_balanced],
        vectors[~is_level & is_balanced],
    ]
    if not all(map(len, pools)):
        return None
    offered = {
        vector(e): e
        for e in (pick(rng, list(pools[it])) for it in [0, 1, *rng.integers(3, size=2)])
    }
    has_intercept = bool(rng.random() < 0.6)
    if len(offered) < 4:
        return None
    statements = [
        Statement(
            f"e = {name}",
            not e @ x and not (has_intercept and e.sum()),
            f"For {name}, Σe = {e.sum()} and Σxe = {e @ x}.",
        )
        for name, e in offered.items()
    ]
    needs = (
        "both the ones and x: Σe = 0 and Σxe = 0"
        if has_intercept
        else "x, the only column: Σxe = 0. With no column of ones, Σe need not be 0"
    )
    return all_that_apply(
        statements,
        prompt=(
            f"The line {'ŷ = b₀ + b₁x' if has_intercept else 'ŷ = bx, with no intercept,'} is "
            f"fitted by least squares to four points with x = {vector(x)}. Which of these could be "
            "its residuals?"
        ),
        solution=f"The fit is a projection, so its residuals are at right angles to {needs}.",
    )


def side_of_the_triangle(rng: Generator) -> Variant:
    study, n = pick(rng, STUDIES), int(rng.integers(8, 20))
    x, y = study.sample(rng, n)
    fit = quick_fit(y, {study.x: x})
    explained, left = np.round([np.sum((fit.fitted - y.mean()) ** 2), sse(fit)], 1)
    sides = {
        "y - y.mean()": round(explained + left, 1),
        "fitted - y.mean()": explained,
        "y - fitted": left,
    }
    asked = pick(rng, list(sides))
    shown = {name: value for name, value in sides.items() if name != asked}
    first, second = shown.values()
    sign = 1 if sides[asked] > first else -1
    return Variant(
        prompt=(
            f"`y` holds the {study.y} of {n} {study.rows}, and `fitted` holds the values of its "
            f"least-squares line on {study.x}, with an intercept. What is `np.sum(({asked}) ** 2)`?"
        ),
        printed="\n".join(
            f">>> print(np.sum(({name}) ** 2).round(1))\n{value}" for name, value in shown.items()
        ),
        answer=sides[asked],
        mistakes=[
            Mistake(
                "wrong longest side",
                abs(first - sign * second),
                "That puts the right angle in the wrong corner. It lies at the least-squares fit.",
            ),
            Mistake(
                "lengths combined",
                (first**0.5 + sign * second**0.5) ** 2,
                "That combines the lengths, as if the three points lay on one line.",
            ),
            Mistake(
                "squared again",
                abs(first**2 + sign * second**2) ** 0.5,
                "The printed numbers are squared lengths already.",
            ),
        ],
        solution=(
            "The residuals are at right angles to the plane that holds both the flat fit and the "
            f"line. By Pythagoras, total = explained + SSE. So the answer is {first} "
            f"{'+' if sign > 0 else '−'} {second} = {sides[asked]}."
        ),
    )
