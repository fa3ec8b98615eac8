"""Generators for lesson 09: building the sandwich, and what it does and does not repair."""

import numpy as np
import pandas as pd
from numpy.random import Generator

from autograder.exercises.bank.option_sets import Statement, all_that_apply, by_signs
from autograder.exercises.bank.quick_fits import quick_fit
from autograder.exercises.bank.shared_stories import (
    GROUPINGS,
    STUDIES,
)
from autograder.exercises.bank.shown_numbers import listed, plain
from autograder.scheme import Figure, Layer, Mistake, Panel, Variant, pick


def sandwich_by_hand(rng: Generator) -> Variant | None:
    step, start = int(rng.integers(1, 4)), int(rng.integers(1, 9))
    offsets = step * np.arange(-2, 3)
    # Whole multiples of these patterns sum to 0 and are uncorrelated with x, as residuals are.
    residuals = rng.integers(-3, 4, 3) @ np.array(
        [[1, -2, 1, 0, 0], [0, 1, -2, 1, 0], [0, 0, 1, -2, 1]]
    )
    if np.count_nonzero(residuals) < 4:
        return None
    spread = offsets @ offsets
    pulls = offsets * residuals / spread
    answer = np.sqrt(pulls @ pulls)
    return Variant(
        prompt=(
            "A line was fitted to these five rows by least squares. What is the HC0 standard "
            "error of its slope? (Five rows are too few to trust it. This is for practice.)"
        ),
        table=pd.DataFrame({"x": offsets + 2 * step + start, "Residual": residuals}),
        answer=answer,
        mistakes=[
            Mistake(
                "classical",
                np.sqrt(residuals @ residuals / 3 / spread),
                "That is the classical standard error, which gives every row the same variance.",
            ),
            Mistake("variance", answer**2, "That is the variance."),
            Mistake(
                "one slice of bread",
                answer * spread**0.5,
                "Each weight has Σ(x − x̄)² below the line, and the whole weight is squared.",
            ),
        ],
        solution=(
            f"The mean of x is {2 * step + start}, and Σ(x − x̄)² = {spread}. So row i has the "
            f"weight a = (x − x̄) / {spread}, and HC0's variance is Σa²e². The products (x − x̄)e "
            f"are {listed(offsets * residuals)}. The standard error is "
            f"√{np.sum((offsets * residuals) ** 2)} / {spread} = {plain(answer)}."
        ),
    )


def pulls_of_groups(rng: Generator) -> Variant | None:
    story = pick(rng, GROUPINGS)
    pulls = rng.integers(-2, 3, (4, 3)) + rng.permutation([-3, -1, 1, 3])[:, None]
    if pulls.sum():
        return None
    pulls = pulls / 10
    sums, is_clustered = pulls.sum(axis=1), bool(rng.integers(2))
    by_row, by_group = np.sqrt(np.sum(pulls**2)), np.sqrt(sums @ sums)
    answer = by_group if is_clustered else by_row
    if is_clustered:
        other = Mistake(
            "squared first",
            by_row,
            "That squares each row's pull, as HC0 does. It treats the rows as independent.",
        )
        working = (
            f"Clustering adds each group's pulls first, which gives {listed(sums.round(1))}. Their "
            "squares"
        )
    else:
        other = Mistake(
            "added first",
            by_group,
            "That adds each group's pulls before squaring, which is clustering.",
        )
        working = "HC0 takes no notice of the groups. The squares of the twelve pulls"
    return Variant(
        prompt=(
            "A row's pull on a slope is its weight times its residual. Here are the pulls of "
            f"twelve {story.rows} from four {story.groups}. What is the slope's "
            f"**{'clustered' if is_clustered else 'HC0'}** standard error, with no correction for "
            "a small sample?"
        ),
        table=pd.DataFrame({story.group.capitalize(): list("ABCD"), "Pulls": map(listed, pulls)}),
        answer=answer,
        mistakes=[
            other,
            Mistake("variance", answer**2, "That is the variance."),
            Mistake(
                "averaged",
                answer / (4 if is_clustered else 12) ** 0.5,
                "The squares are added, and not averaged. The weights already allow for the "
                "number of rows.",
            ),
        ],
        solution=f"{working} add up to {answer**2:.2f}, whose root is {plain(answer)}.",
    )


def where_the_noise_is(rng: Generator) -> Variant | None:
    study, n = pick(rng, STUDIES), int(rng.integers(100, 130))
    place = np.linspace(-1, 1, n) + rng.uniform(-0.01, 0.01, n)
    # For each outcome: the errors' SD, the range of HC3 over classical, and where the noise is.
    cases = {
        "The slope stays, and its standard error grows": (
            0.15 + 1.8 * place**2,
            (1.3, 9),
            "widest at both ends of x",
        ),
        "The slope stays, and its standard error shrinks": (
            0.15 + 1.8 * (1.01 - np.abs(place)) ** 1.5,
            (0, 0.7),
            "widest in the middle of x",
        ),
        "The slope stays, and its standard error hardly changes": (
            np.full(n, 0.8),
            (0.96, 1.05),
            "even along x",
        ),
    }
    right = pick(rng, list(cases))
    spreads, (low, high), seen = cases[right]
    x = np.interp(place, [-1.01, 1.01], study.x_range)
    fit = quick_fit(study.mean_y(x) + 0.06 * study.typical_y * rng.normal(0, spreads), {study.x: x})
    weights = (x - x.mean()) / (n * x.var())
    leverage = 1 / n + weights * (x - x.mean())
    robust = float(np.linalg.norm(weights * fit.residuals / (1 - leverage)))
    if not low < robust / fit.errors[1] < high:
        return None
    explanations = by_signs(
        {option: f"That happens when the noise is {case[2]}." for option, case in cases.items()},
        right,
    )
    explanations["The slope moves toward what the quiet rows say"] = (
        "That is what weighting does. A sandwich changes no coefficient."
    )
    return Variant(
        prompt=(
            f"These are the residuals of `{study.y} ~ {study.x}`, for {n} independent "
            f"{study.rows}. You switch from classical standard errors to HC3. What happens?"
        ),
        figure=Figure(
            [Panel([Layer.level(0), Layer.points(x, fit.residuals)], study.x_label, "residual")],
            alt=f"The residuals are centered on zero. Their spread is {seen}.",
        ),
        answer=right,
        explanations=explanations,
        solution=(
            "Rows far from the mean of x tilt the line most, and the classical formula gives them "
            f"the average variance. Here the noise is {seen}. The standard error goes from "
            f"{plain(fit.errors[1], 3)} to {plain(robust, 3)}."
        ),
    )


def left_after_hc3(rng: Generator) -> Variant | None:
    study, n = pick(rng, STUDIES), 20 * int(rng.integers(20, 60))
    is_curved, is_grouped, is_omitted, wants_one = map(bool, rng.integers(2, size=4))
    z = pick(rng, study.others)
    facts = [
        f"The residuals fan out as `{study.x}` grows, "
        f"and their middle {'bends in a U' if is_curved else 'stays at zero'}.",
        f"The {study.rows} were drawn "
        f"{'in 40 batches, and are alike within each' if is_grouped else 'one by one, at random'}.",
        f"The report wants the slope at equal `{z}`, which goes with both `{study.x}` and "
        f"{study.y}.",
        f"It also gives the usual prediction interval for each single {study.row}."
        if wants_one
        else f"It gives an interval for that slope, and none for any single {study.row}.",
    ]
    formula = f"{study.y} ~ {study.x}" + ("" if is_omitted else f" + {z}")
    statements = [
        Statement(
            "The mean has the wrong shape",
            is_curved,
            "A sandwich changes no coefficient, so the U remains."
            if is_curved
            else "The residuals are level, so the shape looks right.",
        ),
        Statement(
            "The standard errors wrongly take the rows to be independent",
            is_grouped,
            "HC3 assumes independent rows. Batches need clustering."
            if is_grouped
            else "These rows are independent, as HC3 assumes.",
        ),
        Statement(
            "The formula leaves out a variable that the question needs",
            is_omitted,
            f"No standard error makes up for leaving out `{z}`."
            if is_omitted
            else f"`{z}` is in the model, as the question needs.",
        ),
        Statement(
            "Intervals for single rows have the wrong widths",
            wants_one,
            "One s is too wide for quiet rows and too narrow for noisy ones, with or without HC3."
            if wants_one
            else "The report gives no such intervals.",
        ),
        Statement(
            "The slope's standard error assumes one variance for all rows",
            False,
            "That is the one fault that HC3 does repair.",
        ),
    ]
    left = sum(it.is_true for it in statements)
    return all_that_apply(
        statements,
        prompt="\n- ".join(
            [f"A report fits `{formula}` to {n} {study.rows}, with HC3 standard errors.", *facts]
        )
        + "\n\nWhich faults does it still have?",
        solution=(
            "HC3 repairs the coefficients' standard errors for unequal variance, and nothing "
            f"else. Check the shape, the sampling, the formula and the intervals in turn: {left} "
            f"of the four {'is' if left == 1 else 'are'} at fault."
        ),
    )
