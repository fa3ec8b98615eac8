"""Lesson 01: one p-value for eight predictors."""

from functools import partial

import numpy as np

from autograder.exercises.procedures import screening_tests as tests
from autograder.exercises.procedures.fresh_units import fresh_unit
from autograder.exercises.procedures.screening_tests import any_column
from autograder.scheme import Array, HypothesisTest, Mistake, Procedure, Right


def blood_study(
    rng: np.random.Generator, copies: int, patients: tuple[int, int] = (40, 60)
) -> tuple[tuple[Array, Array], bool]:
    """`copies` of the substances are nearly alike. `patients` is the range for their number."""
    n, is_real = int(rng.integers(*patients, endpoint=True)), bool(rng.random() < 0.3)
    active, correlation = any_column(rng, 8), 0.95 * (rng.permutation(8) < copies)
    levels = np.sqrt(correlation) * rng.normal(size=(n, 1))
    levels = levels + np.sqrt(1 - correlation) * rng.normal(size=(n, 8))
    slope = is_real * rng.choice([-1, 1]) * rng.uniform(0.7, 1.6)
    score = 10 + slope * levels[:, active] + rng.normal(size=n)
    predictors = (levels + rng.uniform(4, 8, 8)) * [fresh_unit(rng) for _ in range(8)]
    return (predictors, score * fresh_unit(rng)), is_real


ANYTHING_HERE = Procedure(
    id="anything_here",
    points=3,
    optional=True,
    study={
        "substances that are unrelated to each other": partial(blood_study, copies=0),
        "substances that are near copies of each other": partial(blood_study, copies=8),
        "about 40 patients, and just two substances that are near copies": partial(
            blood_study, copies=2, patients=(40, 42)
        ),
    },
    studies=450,
    seconds=30,
    promise=HypothesisTest(false_alarms=0.14, power=0.6, smallest=0.9, largest=2, weakest=1.3),
    right=[
        Right(tests.overall_f, "One question gets one test, however many predictors it covers."),
        Right(tests.bonferroni, "Your p-value counts all eight tries."),
        Right(tests.simes, "Your p-value counts all eight tries, and pools their evidence."),
        Right(tests.simulated_maximum, "Noise gets the same eight tries as the real score."),
    ],
    mistakes=[
        Mistake(
            "smallest of eight p-values",
            tests.smallest_p_value,
            "Eight tests give chance eight tries. The smallest of their p-values is often "
            "below 0.05 when nothing is related.",
        ),
        Mistake(
            "each slope beside the others",
            tests.bonferroni_beside_others,
            "The correction is right, but each of these t tests asks what a substance adds to the "
            "other seven. Beside a near copy, even the one that matters adds little.",
        ),
        Mistake(
            "one predictor only",
            lambda X, y: tests.single_p_values(X, y)[0],
            "A test of one substance misses a relation with any of the other seven.",
        ),
    ],
    otherwise="The question is about all eight slopes, and each may have either sign. Tests of "
    "correlated substances are not independent, and a large-sample formula is too bold for so "
    "few patients.",
    hints=[
        "The lab has one question, about all eight slopes together.",
        "Which line of the table above kept its false alarms near 5%?",
        "Fit all eight predictors with an intercept, and compare that fit with a flat line.",
    ],
)
