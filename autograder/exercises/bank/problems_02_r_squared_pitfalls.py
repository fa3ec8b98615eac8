"""Problems on lesson 02: what R² and adjusted R² show, and what they leave open."""

import numpy as np
from numpy.random import Generator

from autograder.exercises.bank.adjusted_r2_problems import (
    adjust_an_r2,
    after_one_more_column,
    ranking_by_adjusted_r2,
)
from autograder.exercises.bank.fit_summaries import r_squared
from autograder.exercises.bank.option_sets import by_signs
from autograder.exercises.bank.overfitting_problems import (
    bundles_of_fits,
    error_from_its_parts,
    error_with_more_runs,
    errors_against_degree,
    models_by_their_errors,
    what_holds_it_back,
)
from autograder.exercises.bank.quick_fits import quick_fit
from autograder.exercises.bank.shared_stories import STUDIES
from autograder.exercises.bank.shown_numbers import plain, rounded
from autograder.scheme import Figure, Layer, Mistake, Panel, Problem, Variant, pick


def r2_in_another_range(rng: Generator) -> Variant | None:
    study, r2 = pick(rng, STUDIES), round(rng.uniform(0.35, 0.85), 2)
    old = rounded(np.ptp(study.x_range) * rng.uniform(0.15, 0.25), 2)
    factor = pick(rng, [rng.uniform(0.3, 0.7), rng.uniform(1.3, 1.8)])
    new = rounded(old * factor, 2)
    line, unsquared = r2 * (new / old) ** 2, r2 * new / old
    answer = line / (line + 1 - r2)
    return Variant(
        prompt=(
            f"A large study regresses the {study.y} of {study.rows} on `{study.x}`, whose SD is "
            f"{old:g} {study.x_unit}. It finds R² = {r2}. You will study {study.rows} whose "
            f"`{study.x}` has an SD of {new:g}. The line, and the scatter around it, are the same "
            "for them. What R² should you expect?"
        ),
        answer=answer,
        mistakes=[
            Mistake(
                "unchanged",
                r2,
                "R² is no property of the line alone. It moves with the spread of x.",
            ),
            Mistake(
                "SD for variance",
                unsquared / (unsquared + 1 - r2),
                "The line's part goes with the variance of x, and not with its SD.",
            ),
            Mistake("old total", line, "The total variance of y changes too."),
        ],
        solution=(
            f"Call the first study's variance of y 1. The line's part is {r2}, and the error's is "
            f"{1 - r2:.2f}. For you, the line's part becomes {r2} × ({new:g} / {old:g})² = "
            f"{plain(line)}, and the error's stays. So R² = {plain(line)} / ({plain(line)} + "
            f"{1 - r2:.2f}) = {plain(answer, 3)}."
        ),
    )


def two_values_of_r2(rng: Generator) -> Variant:
    study, n = pick(rng, STUDIES), int(rng.integers(30, 45))
    low = rng.uniform(0.4, 0.6)
    high, (start, end), extra = (
        low + rng.uniform(0.06, 0.1),
        study.x_range,
        int(rng.integers(6, 10)),
    )
    line, third = f"`{study.y} ~ {study.x}`", (end - start) // 5
    # For each verdict: the two fits that call for it, and why.
    cases = {
        "No: the two are shares of the variance of different responses": (
            [
                (
                    f"{line}, scored on its {n} rows",
                    f"`np.log({study.y}) ~ {study.x}`, scored in logs on the same rows",
                ),
                (
                    f"`np.sqrt({study.y}) ~ {study.x}`, scored in roots on {n * 9} held-out rows",
                    f"{line}, scored on the same held-out rows",
                ),
            ],
            "This applies when the two scores are on different scales of the response.",
        ),
        "No: more columns would raise this R² even if they were noise": (
            [
                (
                    f"{line}, scored on its {n} rows",
                    f"the same with {extra} more predictors, fitted to and scored on those rows",
                ),
                (
                    f"a line in `{study.x}`, scored on its {n} rows",
                    f"a polynomial of degree {extra} in `{study.x}`, fitted to and scored on "
                    "those rows",
                ),
            ],
            "This applies when a larger model is scored on its own training rows.",
        ),
        "No: a wider spread of the predictor raises R² by itself": (
            [
                (
                    f"{line}, scored on {n * 9} held-out rows with `{study.x}` from "
                    f"{start + third} to {end - third}",
                    f"another line in `{study.x}`, scored on {n * 9} held-out rows with values "
                    f"from {start} to {end}",
                )
            ],
            "This applies when the scores come from rows that differ in the spread of x.",
        ),
        "Yes, as far as these rows can tell": (
            [
                (
                    f"{line}, scored on {n * 30} held-out rows",
                    f"the same with {extra} more predictors, scored on the same held-out rows",
                ),
                (
                    f"{line}, scored on {n * 30} held-out rows",
                    f"a model of the log, whose predictions are turned back into {study.unit} and "
                    "scored on the same held-out rows",
                ),
            ],
            "A comparison is fair when both scores are for the same response, on the same unseen "
            "rows.",
        ),
    }
    right = pick(rng, list(cases))
    first, second = pick(rng, cases[right][0])
    return Variant(
        prompt=(
            f"A report compares two models of {study.rows}.\n"
            f"- A has R² = {low:.2f}. It is {first}.\n"
            f"- B has R² = {high:.2f}. It is {second}.\n\n"
            f"Does that show that B predicts {study.y} with smaller squared errors, in "
            f"{study.unit}?"
        ),
        answer=right,
        explanations=by_signs({option: case[1] for option, case in cases.items()}, right),
        solution=(
            f"R² is 1 − SSE / SST. So {high:.2f} against {low:.2f} ranks errors of prediction only "
            f"if the SST is the same in both, and neither model has seen the rows. {right}."
        ),
    )


def behind_a_high_r2(rng: Generator) -> Variant | None:
    study, n = pick(rng, STUDIES), int(rng.integers(60, 90))
    is_curved, is_close = bool(rng.integers(2)), bool(rng.integers(2))
    place = rng.uniform(-1, 1, n)
    bend = is_curved * pick(rng, [-0.1, 0.1]) * place**2
    y = study.typical_y * (
        1 + 0.45 * place + bend + rng.normal(0, 0.014 if is_curved else 0.033, n)
    )
    x = np.interp(place, [-1, 1], study.x_range)
    fit = quick_fit(y, {study.x: x})
    misses = np.abs(fit.residuals)
    limit = rounded(1.3 * misses.max() if is_close else np.median(misses), 2)
    within = int(np.sum(misses <= limit))
    shape = (
        "The residuals form a bow, so a line is the wrong shape."
        if is_curved
        else "The residuals form a level band, so a line is a fair shape."
    )
    size = f"{'All' if within == n else f'Only {within}'} of the {n} misses are within {limit:g}."

    def option(curved: bool, close: bool) -> str:
        return (
            f"The shape {'is wrong' if curved else 'looks right'}, and the misses are "
            f"{'small enough' if close else 'too large'}"
        )

    def why(curved: bool, close: bool) -> str:
        return (
            f"That {'matches' if curved == is_curved else 'misreads'} the pattern of the "
            f"residuals, and {'matches' if close == is_close else 'misreads'} their size."
        )

    return Variant(
        prompt=(
            f"A line for the {study.y} of {n} {study.rows} has R² = {r_squared(fit):.3f}. Its user "
            f"needs nine predictions in ten to be within {limit:g} {study.unit}. What do its "
            "residuals show?"
        ),
        figure=Figure(
            [
                Panel(
                    [Layer.level(0), Layer.points(x, fit.residuals)],
                    study.x_label,
                    f"residual ({study.unit})",
                )
            ],
            alt=(
                f"The residuals form {'a bow' if is_curved else 'a level band'}. Half are within "
                f"{plain(np.median(misses), 2)} of zero, and the largest miss is "
                f"{plain(misses.max(), 2)}."
            ),
        ),
        answer=option(is_curved, is_close),
        explanations={option(a, b): why(a, b) for a in (True, False) for b in (True, False)},
        solution=f"A high R² settles neither question. {shape} {size}",
    )


ITEMS = [
    Problem(
        id="r2_in_another_range",
        draw=r2_in_another_range,
        section="R² moves with the spread of x",
        objectives=[1],
    ),
    Problem(
        id="two_values_of_r2",
        draw=two_values_of_r2,
        section="R² belongs to one response",
        objectives=[1],
        is_decision=True,
    ),
    Problem(
        id="behind_a_high_r2",
        draw=behind_a_high_r2,
        section="A high R² from the wrong shape",
        objectives=[1],
        is_decision=True,
    ),
    Problem(
        id="models_by_their_errors",
        draw=models_by_their_errors,
        section="Underfitting and overfitting",
        objectives=[2],
        is_decision=True,
    ),
    Problem(
        id="errors_against_degree",
        draw=errors_against_degree,
        section="Underfitting and overfitting",
        objectives=[2],
        is_decision=True,
    ),
    Problem(
        id="what_holds_it_back",
        draw=what_holds_it_back,
        section="Bias and variance",
        objectives=[2, 3],
        is_decision=True,
    ),
    Problem(
        id="error_from_its_parts",
        draw=error_from_its_parts,
        section="Bias and variance",
        objectives=[3],
    ),
    Problem(
        id="error_with_more_runs",
        draw=error_with_more_runs,
        section="Bias and variance",
        objectives=[3],
    ),
    Problem(
        id="bundles_of_fits",
        draw=bundles_of_fits,
        section="Bias and variance",
        objectives=[3],
        is_decision=True,
    ),
    Problem(id="adjust_an_r2", draw=adjust_an_r2, section="Adjusted R²", objectives=[4]),
    Problem(
        id="after_one_more_column",
        draw=after_one_more_column,
        section="Adjusted R²",
        objectives=[4],
        is_decision=True,
    ),
    Problem(
        id="ranking_by_adjusted_r2",
        draw=ranking_by_adjusted_r2,
        section="Adjusted R²",
        objectives=[4],
    ),
]
