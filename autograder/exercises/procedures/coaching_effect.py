"""Lesson 16: an effect, among a confounder, a mediator and a collider."""

from collections.abc import Sequence
from functools import partial

import numpy as np
import pandas as pd
from scipy import special

from autograder.exercises.fault_signs import Fit
from autograder.exercises.procedures.fresh_units import fresh_unit
from autograder.exercises.procedures.grouped_fits import MANY, around
from autograder.scheme import Array, Interval, Mistake, Procedure, Right


def clinic(
    rng: np.random.Generator, daily_sd: float, tilt: float, kilos: float, kilos_sd: float = 2
) -> tuple[tuple[pd.DataFrame], float]:
    """Simulate one clinic's patients.

    A reading varies by `daily_sd` around a patient's usual pressure. The log odds of coaching
    rise by `tilt` for each SD of the first reading. Coaching changes weight by about `kilos`,
    and weight changes by `kilos_sd` of itself.
    """
    n, spread = int(rng.integers(140, 320)), fresh_unit(rng, 0.2)
    usual = rng.normal(140, 11 * spread, n)
    before = (usual + rng.normal(0, daily_sd * spread, n)).round()
    coached = 1 * (
        rng.random(n) < special.expit(tilt * (before - 141) / (spread * np.hypot(11, daily_sd)))
    )
    kilos, direct = kilos + rng.uniform(-1, 1), rng.uniform(-20, 12)
    weight_change = (kilos * coached + rng.normal(0, kilos_sd, n)).round(1)
    usual += rng.uniform(-8, 8)  # the season has changed, for everyone
    after = usual + direct * coached + 1.5 * weight_change + rng.normal(0, daily_sd * spread, n)
    visits = (3 + 3 * coached + (after - 135) / 8 + rng.normal(0, 1, n)).round().clip(0)
    patients = pd.DataFrame(
        {
            "before": before,
            "coached": coached,
            "weight_change": weight_change,
            "after": after.round(),
            "visits": visits,
        }
    )
    return (patients,), direct + 1.5 * kilos


def coaching_interval(
    patients: pd.DataFrame, adjusted: Sequence[str] = ("before",), *, change: bool = False
) -> Array:
    y = patients["after"].to_numpy() - change * patients["before"].to_numpy()
    fit = Fit(y, *(patients[name].to_numpy() for name in ("coached", *adjusted)))
    return around(fit.slope, fit.classical_error(), fit.df)


def with_robust_error(patients: pd.DataFrame) -> Array:
    fit = Fit(*(patients[name].to_numpy() for name in ("after", "coached", "before")))
    return around(fit.slope, fit.hc3_error(), MANY)


def weighted_by_odds(patients: pd.DataFrame, *, odds_known: bool, overlap: bool = False) -> Array:
    """Weigh each patient by the inverse of the fitted chance of being in that group.

    Overlap weights are the chance of being in the other group instead.
    The usual robust error takes those chances as known, which errs on the wide side.
    """
    before, coached, after = (patients[it].to_numpy() for it in ("before", "coached", "after"))
    X, slopes = np.column_stack([np.ones(len(before)), before - before.mean()]), np.zeros(2)
    for _ in range(6):
        chance = special.expit(X @ slopes)
        slopes += np.linalg.solve(X.T * chance * (1 - chance) @ X, X.T @ (coached - chance))
    weights = abs(coached - chance) if overlap else 1 / (1 - abs(coached - chance))
    treated, others = (w / w.sum() for w in (coached * weights, (1 - coached) * weights))
    pulls = treated * (after - treated @ after) - others * (after - others @ after)
    if not odds_known:
        pulls = Fit(pulls, X * (coached - chance)[:, None]).residuals
    return around((treated - others) @ after, float(np.linalg.norm(pulls)), MANY)


def fall_among_coached(patients: pd.DataFrame) -> Array:
    before, coached, after = (patients[it].to_numpy() for it in ("before", "coached", "after"))
    change = (after - before)[coached == 1]
    return around(change.mean(), change.std(ddof=1) / np.sqrt(len(change)), len(change) - 1)


COACHING_EFFECT = Procedure(
    id="coaching_effect",
    points=4,
    study={
        "readings that vary much from day to day": partial(clinic, daily_sd=13, tilt=1.2, kilos=-5),
        "steady readings": partial(clinic, daily_sd=3, tilt=1.25, kilos=-2, kilos_sd=5),
        "a lottery that is nearly even": partial(clinic, daily_sd=9, tilt=0.3, kilos=-4),
    },
    promise=Interval(width=1.3, narrowest=0.93),
    studies=210,
    seconds=30,
    right=[
        Right(
            coaching_interval,
            "Among patients with the same first reading, only the lottery decided who was coached.",
        ),
        Right(
            with_robust_error,
            "The first reading is the one confounder, and your errors need no equal variances.",
        ),
        Right(
            partial(weighted_by_odds, odds_known=False),
            "The weights undo the lottery's tilt, so the two groups become comparable.",
        ),
        Right(
            partial(weighted_by_odds, odds_known=True),
            "The weights undo the lottery's tilt. Taking them as known errs on the wide side.",
        ),
        Right(
            partial(weighted_by_odds, odds_known=True, overlap=True),
            "Overlap weights balance the first readings. Taking them as known errs on the "
            "wide side.",
        ),
    ],
    mistakes=[
        Mistake(
            "no adjustment",
            partial(coaching_interval, adjusted=()),
            "This compares the two groups as they are. Were they alike before any coaching?",
        ),
        Mistake(
            "change scores",
            partial(coaching_interval, adjusted=(), change=True),
            "This compares the groups' changes. The coached were more often picked on a bad "
            "day, so their pressure would have fallen further anyway.",
        ),
        Mistake(
            "before and after, with no control group",
            fall_among_coached,
            "This is the change among the coached. What would patients with such high first "
            "readings have done with no coaching?",
        ),
        Mistake(
            "sign reversed",
            lambda patients: -np.flip(coaching_interval(patients)),
            "This is a sound interval for the fall in pressure. An effect that lowers pressure "
            "is negative.",
            share=0.5,
        ),
        Mistake(
            "mediator adjusted for",
            partial(coaching_interval, adjusted=("before", "weight_change")),
            "This compares patients who lost the same weight. How does diet coaching work?",
        ),
        Mistake(
            "collider adjusted for",
            partial(coaching_interval, adjusted=("before", "visits")),
            "This compares patients with equally many later visits. What causes those?",
        ),
        Mistake(
            "every column adjusted for",
            partial(coaching_interval, adjusted=("before", "weight_change", "visits")),
            "This adjusts for every column. Which of them could coaching itself have changed?",
        ),
    ],
    otherwise="Which patients are fair to compare, and what has coaching not yet touched?",
    hints=[
        "Draw the five columns with an arrow for each cause. Which arrows lead into `coached`?",
        "Compare patients who had the same odds in the lottery, and hold nothing later fixed.",
        "Regress the final reading on coaching and the one confounder. `conf_int()` has a row "
        "for each coefficient.",
    ],
)
