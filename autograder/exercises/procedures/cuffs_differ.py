"""The review: a test on readings that are both paired and grouped."""

from functools import partial

import numpy as np
import pandas as pd
from scipy.special import bdtr, stdtr

from autograder.exercises.procedures.fresh_units import fresh_unit
from autograder.exercises.review_sections import GROUPS, PAIRS
from autograder.scheme import Array, HypothesisTest, Mistake, Procedure, Right

PATIENTS, VISITS = 25, 8


def cuff_trial(
    rng: np.random.Generator, fit_sd: float, patient_sd: float, share_real: float
) -> tuple[tuple[pd.DataFrame], bool]:
    """The new cuff's own error varies by `fit_sd` between arms. A reading's noise has SD 2."""
    patient, is_real = np.repeat(np.arange(PATIENTS), VISITS), bool(rng.random() < share_real)
    pressure = rng.normal(130, patient_sd, PATIENTS)[patient] + rng.normal(0, 5, len(patient))
    # Most differences are a few standard errors, where a wasteful test shows. Some are plain.
    size = 8 if rng.random() < 0.3 else rng.uniform(2.6, 3.4)
    shift = is_real * rng.choice([-1, 1]) * size * np.hypot(fit_sd, 1) / np.sqrt(PATIENTS)
    old, new = pressure + rng.normal(0, 2, (2, len(patient)))
    new += rng.normal(shift, fit_sd, PATIENTS)[patient]
    unit = fresh_unit(rng)
    return (pd.DataFrame({"patient": patient + 1, "old": unit * old, "new": unit * new}),), is_real


def readings(visits: pd.DataFrame, *, by_patient: bool) -> list[Array]:
    rows = PATIENTS if by_patient else len(visits)
    return [visits[name].to_numpy().reshape(rows, -1).mean(axis=1) for name in ("old", "new")]


def t_test(visits: pd.DataFrame, *, paired: bool, by_patient: bool) -> float:
    old, new = readings(visits, by_patient=by_patient)
    variance = np.var(new - old, ddof=1) if paired else old.var(ddof=1) + new.var(ddof=1)
    t = np.mean(new - old) / np.sqrt(variance / len(old))
    return 2 * stdtr((len(old) - 1) * (1 if paired else 2), -abs(t))


def sign_test(visits: pd.DataFrame) -> float:
    old, new = readings(visits, by_patient=True)
    return min(1, 2 * bdtr(min(np.sum(new > old), np.sum(new < old)), PATIENTS, 0.5))


CUFFS_DIFFER = Procedure(
    id="cuffs_differ",
    points=4,
    study={
        "a new cuff that suits all arms nearly alike": partial(
            cuff_trial, fit_sd=0.2, patient_sd=20, share_real=0.5
        ),
        "a new cuff that suits some arms a little better": partial(
            cuff_trial, fit_sd=1, patient_sd=16, share_real=0.15
        ),
        "a new cuff that suits some arms far better": partial(
            cuff_trial, fit_sd=8, patient_sd=12, share_real=0.15
        ),
    },
    promise=HypothesisTest(smallest=0.75, weakest=1.3, power=0.45),
    studies=480,
    seconds=90,
    right=[
        Right(
            partial(t_test, paired=True, by_patient=True),
            "Pairing removes each patient's own pressure, and the patient is the unit.",
        ),
        Right(sign_test, "Each patient gives one sign, and the patients are independent."),
    ],
    mistakes=[
        Mistake(
            "visits taken as independent",
            partial(t_test, paired=True, by_patient=False),
            "Pairing is right. But a cuff that fits an arm badly does so at every visit." + GROUPS,
        ),
        Mistake(
            "pairing ignored",
            [partial(t_test, paired=False, by_patient=by) for by in (False, True)],
            "The gaps between patients count as noise here, though both cuffs share them." + PAIRS,
        ),
    ],
    otherwise="The difference may have either sign. What do two readings in a row share, and what "
    "do two rows share?" + GROUPS,
    hints=[
        "Which readings are linked, and what did the clinic draw at random?",
        "Subtracting removes what two readings share. `groupby` can give one row a patient.",
        "Test whether the patients' mean differences are centered on zero." + GROUPS,
    ],
)
