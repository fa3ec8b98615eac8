from functools import partial

import numpy as np
import pandas as pd
from scipy import stats

from autograder.scheme import (
    Case,
    Fault,
    Interval,
    Mistake,
    Procedure,
    Question,
    Referee,
    Right,
    Value,
)


def patients(rng):
    for n, change in ((12, -2), (20, 1.5)):  # a fall and a rise, with p-values well above 0
        before, noise = rng.normal(140, 15, n).round(), rng.normal(0, 4, n)
        yield before, before + (change + noise - noise.mean()).round()


def classes(rng, between):
    mean, unit = rng.uniform(4, 8), 10 ** rng.uniform(0, 2)
    scores = mean + rng.normal(0, between, (25, 1)) + rng.normal(0, 1, (25, 12))
    return (unit * scores,), unit * mean


def interval(values):
    return values.mean() + np.array([-2, 2]) * values.std(ddof=1) / np.sqrt(values.size)


def draw(rng, bend=0, jump=0):
    x, slope = rng.uniform(-1, 2, 40), rng.uniform(-5, 5)
    y = slope * x + bend * x**2 + jump * (x == x.max()) + rng.normal(0, 0.5, 40)
    return pd.DataFrame({"x": x, "y": y}), slope


def slope_of(data, degree=1):
    return np.polyfit(data.x, data.y, degree)[-2]


def tame(data):
    return data[data.x < data.x.max()]


def is_curved(data):
    return abs(np.polyfit(tame(data).x, tame(data).y, 2)[0]) > 0.5


def has_wild_row(data):
    return abs(data.y - np.polyval(np.polyfit(tame(data).x, tame(data).y, 2), data.x)).max() > 3


ITEMS = [
    Value(
        id="t_value",
        points=1,
        answer=2.5,
        within=0.01,
        message="The slope is 2.5 standard errors from zero.",
        mistakes=[Mistake("upside down", 0.4, "Which of the two is the yardstick?")],
        for_credit=True,
    ),
    Question(
        id="which_test",
        points=2,
        answer="b",
        explanations={"a": "The samples share their patients.", "b": "Each is their own control."},
    ),
    Referee(
        id="drug_effect",
        points=3,
        calls=patients,
        right=[
            Right(
                lambda b, a: (a.mean() - b.mean(), stats.ttest_1samp(a - b, 0).pvalue),
                "Pairing removes the differences between patients.",
            )
        ],
        flawed=Mistake(
            "paired design tested as unpaired",
            lambda b, a: (a.mean() - b.mean(), stats.ttest_ind(a, b).pvalue),
            "The flaw is still there. Are the two samples independent?",
        ),
        conclusion="a change of {0:.1f} (p = {1:.3f})",
    ),
    Procedure(
        id="mean_interval",
        points=4,
        study={
            "classes that differ little": partial(classes, between=0.2),
            "classes that differ greatly": partial(classes, between=2),
        },
        promise=Interval(),
        right=[Right(lambda scores: interval(scores.mean(axis=1)), "The class is the unit.")],
        mistakes=[Mistake("pupils as independent", interval, "What do classmates share?")],
    ),
    Case(
        id="own_data",
        points=5,
        within=0.3,
        for_credit=True,
        faults=[
            Fault(
                "curvature",
                partial(draw, bend=1),
                is_curved,
                "add a square",
                partial(slope_of, degree=2),
                "The residuals form a U.",
            ),
            Fault(
                "a wild row",
                partial(draw, jump=9),
                has_wild_row,
                "drop the row",
                lambda data: slope_of(tame(data)),
                "One row tilts the line.",
            ),
            Fault("nothing wrong", draw, None, "none", slope_of, "The plain fit is sound."),
        ],
    ),
]
