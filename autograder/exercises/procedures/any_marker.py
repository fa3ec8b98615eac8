"""Lesson 10: one p-value after a search of 30 markers."""

from functools import partial

import numpy as np
import pandas as pd

from autograder.exercises.procedures import screening_tests as tests
from autograder.exercises.procedures.fresh_units import fresh_unit
from autograder.exercises.procedures.screening_tests import any_column
from autograder.scheme import HypothesisTest, Mistake, Procedure, Right


def marker_study(
    rng: np.random.Generator, copies: int
) -> tuple[tuple[pd.DataFrame, pd.Series], bool]:
    """`copies` of the markers come in sets of up to six that are nearly alike."""
    markers, is_real = rng.normal(size=(100, 30)), bool(rng.random() < 0.3)
    active = any_column(rng, 30)
    alike = rng.permutation(30)[:copies]
    sets = rng.normal(size=(100, 5))[:, np.arange(copies) // 6]
    markers[:, alike] = 0.25 * markers[:, alike] + sets
    slope = is_real * rng.choice([-1, 1]) * rng.uniform(0.7, 1.4)
    outcome = (slope * markers[:, active] + rng.normal(rng.uniform(0, 9), 1, 100)) * fresh_unit(rng)
    markers = (markers + rng.uniform(0, 9, 30)) * [fresh_unit(rng) for _ in range(30)]
    names = [f"x{j}" for j in range(1, 31)]
    return (pd.DataFrame(markers, columns=names), pd.Series(outcome, name="y")), is_real


def tested_on_other_rows(X: pd.DataFrame, y: pd.Series) -> float:
    markers, outcome = X.to_numpy(), y.to_numpy()
    best = tests.single_p_values(markers[:50], outcome[:50]).argmin()
    return tests.single_p_values(markers[50:], outcome[50:])[best]


def tested_after_screening(X: pd.DataFrame, y: pd.Series) -> float:
    return tests.overall_f(X.to_numpy()[:, tests.single_p_values(X, y).argsort()[:3]], y)


ANY_MARKER = Procedure(
    id="any_marker",
    points=3,
    study={
        "markers that are unrelated to each other": partial(marker_study, copies=0),
        "markers that come in closely related sets": partial(marker_study, copies=30),
        "just two markers that are closely related": partial(marker_study, copies=2),
    },
    # Sound tests here are exact or cautious, so little below their p-values can be excused.
    promise=HypothesisTest(smallest=0.9, largest=2),
    studies=540,
    seconds=55,
    right=[
        Right(
            tests.bonferroni, "Your p-value counts all 30 tries, so a lucky marker cannot fool it."
        ),
        Right(tests.simes, "Your p-value counts all 30 tries, and pools their evidence."),
        Right(tests.overall_f, "One test of all 30 markers, fixed in advance, involves no search."),
        Right(tested_on_other_rows, "The rows that tested the marker had no say in choosing it."),
        Right(tests.simulated_maximum, "Noise gets the same 30 tries as the real outcome."),
        Right(tests.simulated_sum, "All 30 markers add to one statistic, which noise calibrates."),
    ],
    mistakes=[
        Mistake(
            "smallest p-value",
            tests.smallest_p_value,
            "This is the best of 30 tries, reported as if it were the only one. How often does at "
            "least one of 30 useless markers fall below 0.05?",
        ),
        Mistake(
            "tested after selection",
            tested_after_screening,
            "The rows that chose the markers also test them, so noise looks like a finding.",
        ),
        Mistake(
            "each slope beside the others",
            tests.bonferroni_beside_others,
            "The correction is right, but each of these t tests asks what a marker adds to the "
            "other 29. Beside its close relatives, even the one that matters adds little.",
        ),
        Mistake(
            "p-values averaged",
            lambda X, y: tests.single_p_values(X, y).mean(),
            "An average of p-values is not a p-value, and the 29 useless markers drown a real one.",
        ),
        Mistake(
            "tests combined as if independent",
            tests.fisher_combination,
            "Fisher's method needs independent p-values. Related markers repeat one another.",
        ),
    ],
    otherwise="The p-value must allow for all 30 markers, and for any search among them.",
    hints=[
        "Looking at 30 markers is a search. Either allow for it, or ask one question of them all.",
        "`f_regression(X, y)[1]` gives each marker's own p-value. A fit from `sm.OLS` has "
        "`f_pvalue`, for all its predictors at once.",
        "One way: take the smallest of the markers' own p-values, and correct it for the number "
        "of tries.",
    ],
)
