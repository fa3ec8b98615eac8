"""Generators for lesson 04: standard errors by the delta method."""

from collections.abc import Callable

import numpy as np
import pandas as pd
from numpy.random import Generator

from autograder.exercises.bank.option_sets import Statement, all_that_apply
from autograder.exercises.bank.quick_fits import as_printed, quick_fit
from autograder.exercises.bank.shared_stories import STUDIES
from autograder.exercises.bank.shown_numbers import column, listed, plain, rounded, rounded_alike
from autograder.scheme import Mistake, Variant, pick


def error_of_a_function(rng: Generator) -> Variant:
    b = round(rng.uniform(2.5, 9), 1)
    error, c = rounded(b * rng.uniform(0.01, 0.05), 2), 10 * int(rng.integers(3, 13))
    # What is measured, what is wanted, the function, and its derivative in words and in value.
    cases: list[tuple[str, str, Callable[[float], float], str, float]] = [
        (
            "the radius of a pond, in meters,",
            "its area, πb²",
            lambda v: np.pi * v**2,
            "2πb",
            2 * np.pi * b,
        ),
        (
            "the side of a cubic tank, in meters,",
            "its volume, b³",
            lambda v: v**3,
            "3b²",
            3 * b**2,
        ),
        (
            "the speed of a barge, in km/h,",
            f"the hours that {c} km take, {c}/b",
            lambda v: c / v,
            f"−{c}/b²",
            -c / b**2,
        ),
        ("the area of a square bed, in m²,", "its side, √b", np.sqrt, "1/(2√b)", 0.5 / b**0.5),
        (
            "the mean log of a price in dollars",
            "the typical price, exp(b)",
            np.exp,
            "exp(b)",
            np.exp(b),
        ),
        ("the ratio of two yields", "its natural log, ln b", np.log, "1/b", 1 / b),
    ]
    measured, wanted, function, derivative, slope = pick(rng, cases)
    answer, (value, of_error) = abs(slope) * error, map(function, (b, error))
    return Variant(
        prompt=(
            f"You estimate {measured} as b = {b}, with a standard error of {error:g}. By the delta "
            f"method, what is the standard error of {wanted}?"
        ),
        answer=answer,
        mistakes=[
            Mistake(
                "function of the error",
                of_error,
                "That puts the standard error through the function. Use the function's slope at "
                "the estimate.",
            ),
            Mistake(
                "unchanged",
                error,
                "That is the standard error of b. The function stretches or shrinks it.",
            ),
            Mistake("variance", answer**2, "That is the variance."),
            Mistake("the estimate", value, "That is the estimate itself."),
        ],
        solution=(
            f"The tangent's slope is {derivative}, which is {plain(slope)} at b = {b}. Multiply "
            f"the standard error by its size: {plain(abs(slope))} × {error:g} = {plain(answer)}."
        ),
    )


def error_of_a_needed_step(rng: Generator) -> Variant | None:
    study, n = pick(rng, STUDIES), int(rng.integers(40, 120))
    x, y = study.sample(rng, n)
    fit = quick_fit(y, {study.x: x})
    slope, error = float(as_printed(fit.estimates[1])), float(as_printed(fit.errors[1], 3))
    gap = rounded(study.typical_y * rng.uniform(0.1, 0.3), 2)
    if slope < 10 * error:
        return None
    answer = gap / slope**2 * error
    return Variant(
        prompt=(
            f"This is the fit of `{study.y} ~ {study.x}`. With a slope b, two {study.rows} must "
            f"differ in `{study.x}` by {gap:g}/b for their mean {study.y} to differ by {gap:g} "
            f"{study.unit}. What is the delta method's standard error for {gap:g}/b? Use the "
            "printed `std err`."
        ),
        printed=fit.printed(),
        answer=answer,
        mistakes=[
            Mistake(
                "function of the error",
                gap / error,
                "That puts the standard error through the function. Use the function's slope at "
                "the estimate.",
            ),
            Mistake(
                "value for slope",
                gap / slope * error,
                "That multiplies by the function's value. Its derivative has b² below the line.",
            ),
            Mistake("constant lost", answer / gap, "That is the standard error of 1/b."),
            Mistake("the estimate", gap / slope, "That is the estimate itself."),
        ],
        solution=(
            f"The derivative of {gap:g}/b is −{gap:g}/b², of size {plain(gap / slope**2)} at b = "
            f"{slope:g}. Times the standard error, {error:g}, that gives {plain(answer)} "
            f"{study.x_unit}."
        ),
    )


def ratios_by_tangent(rng: Generator) -> Variant | None:
    study, names = pick(rng, STUDIES), [f"Region {letter}" for letter in "ABCD"]
    tops, bottoms = (rounded_alike(rng.lognormal(0.5, 0.6, 4)) for _ in range(2))
    top_errors, bottom_errors = (
        np.array(
            [
                rounded(it * pick(rng, [rng.uniform(0.02, 0.06), rng.uniform(0.7, 1.3)]), 2)
                for it in estimates
            ]
        )
        for estimates in (tops, bottoms)
    )
    distances = bottoms / bottom_errors
    return all_that_apply(
        [
            Statement(
                name,
                distance < 2,
                f"In {name}, b is {distance:.1f} standard errors from 0, so over its plausible "
                "values the ratio "
                f"{'can be huge, and of either sign' if distance < 2 else 'is nearly linear'}.",
            )
            for name, distance in zip(names, distances, strict=True)
        ],
        prompt=(
            f"In each of four regions, a model of {study.y} has two slopes, a and b. You want an "
            "interval for the ratio a/b. Where would the delta method fail badly?"
        ),
        table=pd.DataFrame(
            {
                "a": column(tops),
                "SE of a": top_errors,
                "b": column(bottoms),
                "SE of b": bottom_errors,
            },
            names,
        ),
        shuffle=False,
        solution=(
            "The delta method replaces a/b by its tangent. That is exact in a, however noisy a "
            "is, and fails when b could be near 0. Dividing each b by its standard error gives "
            f"{listed(distances.round(1))}."
        ),
    )
