"""Generators for lesson 11: reading a coefficient path."""

import numpy as np
from numpy.random import Generator

from autograder.exercises.bank.option_sets import (
    Statement,
    all_that_apply,
    either_way,
)
from autograder.exercises.bank.shared_stories import STUDIES
from autograder.exercises.bank.shown_numbers import plain
from autograder.scheme import Array, Figure, Layer, Panel, Variant, pick

NAMES = ["x1", "x2", "x3", "x4"]
LOG_PENALTIES = np.linspace(0, 3, 25)


def _paths(rng: Generator) -> Array:
    """Four lasso slopes at each penalty, for 100 rows, by coordinate descent."""
    correlations = np.eye(4)
    correlations[0, 1] = correlations[1, 0] = rng.uniform(-0.6, 0.6)
    least_squares = (
        rng.permutation([0.45, 1, 2.1, 4.2]) * rng.uniform(0.9, 1.1, 4) * rng.choice([-1, 1], 4)
    )
    covariances, pull = correlations @ least_squares, 10**LOG_PENALTIES / 200
    slopes = np.zeros((4, len(pull)))
    for at in [2, 3, *[0, 1] * 15]:
        free = covariances[at] - correlations[at] @ slopes + slopes[at]
        slopes[at] = np.sign(free) * np.maximum(np.abs(free) - pull, 0)
    return slopes[rng.permutation(4)]


def _figure(slopes: Array) -> Figure:
    layers = [Layer.line(LOG_PENALTIES, it, name) for name, it in zip(NAMES, slopes, strict=True)]
    told = []
    for name, path in zip(NAMES, slopes, strict=True):
        end = "stays away from 0" if path[-1] else f"is 0 from {_exit(path):.1f} on"
        told.append(f"{name} starts at {path[0]:.1f} and {end}")
    return Figure(
        [Panel([Layer.level(0), *layers], "log₁₀ λ", "Slope")],
        alt=f"Four paths against log₁₀ λ: {'; '.join(told)}.",
    )


def _exit(path: Array) -> float:
    """The first log penalty from which this slope stays at 0."""
    return float(LOG_PENALTIES[np.flatnonzero(path)[-1]] + LOG_PENALTIES[1])


def _is_plain(slopes: Array, at: int) -> bool:
    """Whether each slope is visibly away from 0 here, or has been 0 for a while."""
    return bool(
        np.all((np.abs(slopes[:, at]) > 0.3) | (slopes[:, at - 1] == 0) & (slopes[:, at] == 0))
    )


def _opening(rng: Generator) -> str:
    study = pick(rng, STUDIES)
    return (
        f"The plot shows the lasso's path for four standardized predictors of the {study.y} of 100 "
        f"{study.rows}."
    )


def predictors_at_a_penalty(rng: Generator) -> Variant | None:
    slopes, at = _paths(rng), int(rng.integers(16, 23))
    if not _is_plain(slopes, at):
        return None
    penalty, place = plain(10 ** LOG_PENALTIES[at], 2), LOG_PENALTIES[at]
    statements = [
        Statement(name, bool(it), f"There the slope of {name} is {plain(it + 0.0, 2)}.")
        for name, it in zip(NAMES, slopes[:, at], strict=True)
    ]
    return all_that_apply(
        statements,
        prompt=f"{_opening(rng)} With λ = {penalty}, which must be measured to make a prediction?",
        figure=_figure(slopes),
        shuffle=False,
        solution=(
            f"log₁₀ {penalty} is about {place:.1f}. A predictor is needed if its path is away from "
            "0 there, above or below. That holds for "
            f"{', '.join(np.array(NAMES)[slopes[:, at] != 0])}."
        ),
    )


def claims_from_a_path(rng: Generator) -> Variant | None:
    slopes = _paths(rng)
    exits = np.array([_exit(it) for it in slopes])
    (one, two), signed, first = (
        rng.choice(4, 2, replace=False),
        int(rng.integers(4)),
        NAMES[exits.argmin()],
    )
    if (
        abs(exits[one] - exits[two]) < 0.24
        or np.sum(exits == exits.min()) > 1
        or np.any(slopes * slopes[:, :1] < 0)
    ):
        return None
    statements = [
        either_way(
            rng,
            f"As λ grows, {NAMES[one]} leaves the model before {NAMES[two]}",
            f"As λ grows, {NAMES[two]} leaves the model before {NAMES[one]}",
            exits[one] < exits[two],
            "λ grows to the right, and a predictor leaves where its path reaches 0.",
        ),
        either_way(
            rng,
            f"Least squares would give {NAMES[signed]} a positive slope",
            f"Least squares would give {NAMES[signed]} a negative slope",
            slopes[signed, 0] > 0,
            f"The left end is close to least squares, and this slope is {slopes[signed, 0]:.1f} "
            "there.",
        ),
        either_way(
            rng,
            f"{first} may be related to the response, though it leaves first",
            f"{first} leaves first, so its true slope is 0",
            True,
            "A zero means only that a predictor does not pay its penalty in this sample.",
        ),
        either_way(
            rng,
            "The training SSE is higher at λ = 100 than at λ = 10",
            "The training SSE is lower at λ = 100 than at λ = 10",
            True,
            "A larger penalty pulls the fit farther from least squares, which has the lowest SSE.",
        ),
    ]
    return all_that_apply(
        statements,
        prompt=f"{_opening(rng)} Which are true?",
        figure=_figure(slopes),
        solution=(
            f"Read from least squares, on the left, toward larger penalties. {first} reaches 0 "
            "first. The path shows what the penalty does to this sample's fit, and not which true "
            "slopes are 0."
        ),
    )


def penalty_for_a_short_list(rng: Generator) -> Variant | None:
    slopes = _paths(rng)
    by_count = {
        np.count_nonzero(slopes[:, at]): at
        for at in rng.permutation(np.arange(6, 25))
        if _is_plain(slopes, at)
    }
    counts = sorted(by_count, reverse=True)
    places, right = [by_count[it] for it in counts], int(rng.integers(4))
    if len(counts) < 4 or not counts[right]:
        return None
    options = [f"λ = {plain(10 ** LOG_PENALTIES[at], 2)}" for at in places]
    return Variant(
        prompt=(
            f"{_opening(rng)} You want a model that uses exactly {counts[right]} of them. Which "
            "penalty gives one?"
        ),
        figure=_figure(slopes),
        answer=options[right],
        explanations={
            option: (
                f"With {option}, log₁₀ λ is {LOG_PENALTIES[at]:.1f}, and the number of slopes away "
                f"from 0 is {count}."
            )
            for option, at, count in zip(options, places, counts, strict=True)
        },
        solution=(
            "Take log₁₀ of each penalty, and count the paths that are away from 0 there. At "
            f"{LOG_PENALTIES[places[right]]:.1f}, which is {options[right]}, the count is "
            f"{counts[right]}."
        ),
    )
