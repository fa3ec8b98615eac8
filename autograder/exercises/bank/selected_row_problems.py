"""Generators for lesson 16: regression to the mean, and rows that are lost."""

import numpy as np
import pandas as pd
from numpy.random import Generator

from autograder.exercises.bank.option_sets import Statement, all_that_apply, by_signs
from autograder.exercises.bank.shared_stories import STUDIES
from autograder.exercises.bank.shown_numbers import plain
from autograder.scheme import Mistake, Variant, pick

# Who is measured, what, its unit, and its usual mean and SD. A high value is a bad one.
SCREENINGS = [
    ("patients", "blood pressure", "mmHg", 130, 15),
    ("patients", "cholesterol", "mg/dL", 200, 35),
    ("junctions", "yearly count of accidents", "accidents", 24, 6),
    ("typists", "count of errors on a test", "errors", 40, 10),
    ("clinics", "mean wait", "minutes", 45, 11),
    ("machines", "monthly downtime", "hours", 32, 8),
    ("golfers", "score for a round", "strokes", 90, 7),
]


def fall_beyond_chance(rng: Generator) -> Variant:
    rows, what, unit, usual, sd = pick(rng, SCREENINGS)
    mean, r = usual + int(rng.integers(-3, 4)), round(rng.uniform(0.3, 0.8), 2)
    first = mean + round(sd * rng.uniform(1.4, 2.2))
    expected = mean + r * (first - mean)
    second = round(expected - sd * pick(rng, [rng.uniform(0.2, 0.6), -rng.uniform(0.1, 0.25)]))
    answer = second - expected
    return Variant(
        prompt=(
            f"Among all {rows}, the {what} averages {mean}. With nothing done, two measurements "
            f"have the same mean and SD, and a correlation of {r}. The {rows} with the highest "
            f"first values, which average {first}, are given a remedy. Their second values average "
            f"{second}. Estimate the remedy's effect, in {unit}, to one decimal. A lowering is "
            "negative."
        ),
        answer=answer,
        within=0.06,
        mistakes=[
            Mistake(
                "the whole change",
                second - first,
                "Some of that fall would have come with no remedy, since they were picked for "
                "being extreme.",
            ),
            Mistake(
                "all the way to the mean",
                second - mean,
                "Left alone, they would come only part of the way back to the mean.",
            ),
            Mistake(
                "share swapped",
                second - mean - (1 - r) * (first - mean),
                "The correlation is the share of the gap that stays, and not the share that goes.",
            ),
            Mistake("wrong sign", -answer, "Take what happened minus what was expected."),
        ],
        solution=(
            f"With no remedy, expect {mean} + {r} × ({first} − {mean}) = {expected:.2f}, by "
            f"regression to the mean. They averaged {second}, so the estimate is {second} − "
            f"{expected:.2f} = {answer:.2f}."
        ),
    )


def change_in_the_worst(rng: Generator) -> Variant:
    rows, what, unit, usual, sd = pick(rng, SCREENINGS)
    # For each verdict: the remedy's effect in SDs, and how that shows.
    cases = {
        "The remedy helped, by less than the treated group's fall": (
            -0.5,
            "That needs the treated to fall clearly further than equally bad ones left alone.",
        ),
        "The remedy did little or nothing: the fall is regression to the mean": (
            0,
            "That needs the treated to fall about as far as equally bad ones left alone.",
        ),
        "The remedy did harm, although the treated group improved": (
            0.5,
            "That needs the treated to fall clearly less than equally bad ones left alone.",
        ),
        "This table cannot separate the remedy from regression to the mean": (
            rng.uniform(-0.3, 0.3),
            "That is so when no untreated group was picked in the same way.",
        ),
    }
    right = pick(rng, list(cases))
    has_control, high = right != list(cases)[-1], rng.uniform(1.6, 1.9)
    low = high if has_control else 0
    first = usual + sd * (np.array([high, low]) + rng.normal(0, 0.01, 2))
    second = first + sd * (
        np.array([cases[right][0] - high / 2, -low / 2]) + rng.uniform(-0.02, 0.02, 2)
    )
    first, second = first.round(1), second.round(1)
    treated, untreated = second - first
    design = (
        "A lottery gave half of that tenth a remedy, and the table compares the two halves"
        if has_control
        else (
            "All of that tenth got a remedy, and the table compares them with a random sample "
            "from a like population"
        )
    )
    found = (
        f"The untreated were picked alike, and changed by {untreated:.1f} with no remedy. So its "
        f"effect is about {treated:.1f} − ({untreated:.1f}) = {treated - untreated:.1f} {unit}."
        if has_control
        else (
            f"The untreated were not extreme, so their change of {untreated:.1f} does not show "
            "what the treated would have done."
        )
    )
    return Variant(
        prompt=(
            f"From thousands of {rows}, the tenth with the highest {what} was picked out. Lower is "
            f"better. {design}. Each mean change has a standard error of about "
            f"{plain(0.07 * sd, 1)}. What do you conclude?"
        ),
        table=pd.DataFrame({"Mean before": first, "Mean after": second}, ["Treated", "Untreated"]),
        answer=right,
        explanations=by_signs({option: case[1] for option, case in cases.items()}, right),
        solution=(
            f"The treated changed by {treated:.1f}, but a group picked for being extreme falls "
            f"back anyway. {found}"
        ),
    )


def losses_of_rows(rng: Generator) -> Variant | None:
    study = pick(rng, STUDIES)
    middles = {study.x: sum(study.x_range) / 2, study.y: study.typical_y}
    response, predictor = map(str, rng.permutation(list(middles)))
    # Each loss, and what it selects rows by.
    ways = [
        ("Rows with `{name}` above {cut} could not be recorded", "high values"),
        (
            "Of the rows with `{name}` below {cut}, a random four in five were lost",
            "low values",
        ),
        (
            "`dropna()` removed rows for gaps in an unused column, left blank when `{name}` is "
            "below {cut}",
            "gaps that mark low values",
        ),
    ]
    statements = [
        Statement(
            f"A random {rng.integers(25, 50)}% of the forms were destroyed",
            False,
            "A random loss leaves a smaller sample of the same kind.",
        )
    ]
    for told, selects in ways:
        name = pick(rng, [response, predictor])
        cut = plain(middles[name] * rng.uniform(0.95, 1.05), 2)
        harm = (
            "the response, which tilts the line"
            if name == response
            else "the predictor. With a true line, that costs only precision"
        )
        statements.append(
            Statement(
                told.format(name=name, cut=cut),
                name == response,
                f"That drops rows for {selects} of {harm}.",
            )
        )
    return all_that_apply(
        statements,
        prompt=(
            f"You fit `{response} ~ {predictor}` to {study.rows}. That model is right, and its "
            f"slope is positive. Typical values are {middles[response]:g} for `{response}` and "
            f"{middles[predictor]:g} for `{predictor}`. Which of these losses of rows, each by "
            "itself, would bias the slope?"
        ),
        solution=(
            f"The response is `{response}`. Ask whether, among rows with equal `{predictor}`, the "
            f"chance of being lost depends on `{response}`. If it does, the slope is biased. If "
            "not, the "
            "loss costs only precision."
        ),
    )
