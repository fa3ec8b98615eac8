"""Stories whose response is yes or no, with the yes the rarer."""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from autograder.scheme import Array


@dataclass(frozen=True)
class Screening:
    case: str
    cases: str
    event: str  # a noun, and the name of the response
    x: str
    x_unit: str
    x_range: tuple[int, int]


SCREENINGS = [
    Screening("loan", "loans", "default", "debt", "thousands of dollars", (5, 45)),
    Screening("pump", "pumps", "failure", "age", "months", (6, 60)),
    Screening("patient", "patients", "relapse", "age", "years", (30, 80)),
    Screening("flight", "flights", "delay", "wind", "knots", (2, 40)),
    Screening("claim", "claims", "fraud", "amount", "hundreds of dollars", (3, 50)),
    Screening("parcel", "parcels", "damage", "mass", "kg", (2, 35)),
]


def confusion_counts(rng: Generator) -> Array:
    """A confusion matrix for a rare class, laid out as in scikit-learn."""
    positives, negatives = rng.integers(40, 120), rng.integers(600, 1500)
    found, alarms = (
        round(positives * rng.uniform(0.25, 0.85)),
        round(negatives * rng.uniform(0.01, 0.1)),
    )
    return np.array([[negatives - alarms, alarms], [positives - found, found]])
