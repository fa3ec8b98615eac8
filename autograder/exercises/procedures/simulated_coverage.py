"""Lesson 09: the student's own simulation of how often a classical interval covers."""

from functools import partial

import numpy as np
from scipy import special

from autograder.exercises.procedures.fresh_units import fresh_unit
from autograder.exercises.procedures.grouped_fits import MANY
from autograder.scheme import Array, Method, Mistake, Procedure, Right, SimulatedShare

REPEATS = 400  # for listed methods, so that their own noise hardly blurs the comparison


def exact_coverage(x: Array, groups: Array, group_sd: float, own_sd: float) -> float:
    """The interval covers when a quadratic form in the errors is negative: Imhof's integral."""
    n, unit = len(x), (x - x.mean()) / np.linalg.norm(x - x.mean())
    slope = np.outer(unit, unit)
    form = slope - special.stdtrit(n - 2, 0.975) ** 2 / (n - 2) * (np.eye(n) - 1 / n - slope)
    covariance = group_sd**2 * np.equal.outer(groups, groups) + own_sd**2 * np.eye(n)
    root = np.linalg.cholesky(covariance)
    roots = np.linalg.eigvalsh(root.T @ form @ root)
    step = 0.05
    scaled = np.outer(np.exp(np.arange(-12, 6, step)), roots / roots.max())
    angle, size = np.arctan(scaled).sum(axis=1) / 2, np.log1p(scaled**2).sum(axis=1) / 4
    return round(0.5 - step * np.sum(np.sin(angle) * np.exp(-size)) / np.pi, 4)


def planned_study(
    rng: np.random.Generator,
    ratio: float,
    counts: tuple[int, int],
    sizes: tuple[int, int],
    x_is_shared: float,
) -> tuple[tuple[Array, Array, float, float], float]:
    """`ratio` is about that of the groups' SD to the rows' own.

    `counts` and `sizes` are the ranges for the number of groups, and for the rows in each.
    `x_is_shared` is the chance that all the rows of a group have the same `x`.
    """
    count = rng.integers(*counts, endpoint=True)
    groups = rng.permutation(
        np.repeat(np.arange(count), rng.integers(*sizes, count, endpoint=True))
    )
    x = rng.normal(size=len(groups))
    x = x[groups] if rng.random() < x_is_shared else x
    own_sd = 3 * fresh_unit(rng)
    group_sd = own_sd * ratio * rng.uniform(0.8, 1.25)
    arguments = fresh_unit(rng) * (x + 4), groups, group_sd, own_sd
    return arguments, exact_coverage(*arguments)


def simulate(
    x: Array,
    groups: Array,
    group_sd: float,
    own_sd: float,
    *,
    quantile: float = 0.975,
    df: float | None = None,
    scale: Method = lambda sd: sd,
) -> float:
    rng, n, centered = np.random.default_rng(), len(x), x - x.mean()
    shared = rng.normal(0, scale(group_sd), (REPEATS, groups.max() + 1))[:, groups]
    errors = shared + rng.normal(0, scale(own_sd), (REPEATS, n))
    explained = (errors @ centered) ** 2 / (centered @ centered)
    variance = (n * errors.var(axis=1) - explained) / (n - 2)
    return float(np.mean(explained <= special.stdtrit(df or n - 2, quantile) ** 2 * variance))


SIMULATED_COVERAGE = Procedure(
    id="simulated_coverage",
    points=4,
    study={
        "groups that share little": partial(
            planned_study, ratio=0.38, counts=(4, 7), sizes=(10, 16), x_is_shared=1
        ),
        "a few groups that share much": partial(
            planned_study, ratio=3, counts=(3, 4), sizes=(8, 16), x_is_shared=0.8
        ),
        "only a handful of rows": partial(
            planned_study, ratio=1, counts=(2, 2), sizes=(2, 3), x_is_shared=0.3
        ),
    },
    promise=SimulatedShare(repeats=100),
    studies=60,
    seconds=90,
    right=[Right(simulate, "You can now test any interval on a design like your own.")],
    mistakes=[
        Mistake(
            "nothing shared within a group",
            lambda x, groups, group_sd, own_sd: simulate(x, groups, 0, own_sd),
            "Your shares are near 95% whatever the groups share. That happens if the rows of a "
            "group do not get the same draw, or if the interval is not the classical one.",
        ),
        Mistake(
            "misses counted",
            lambda *study: 1 - simulate(*study),
            "These are close to the share of intervals that miss the true slope. Coverage is the "
            "share that hold it.",
            share=0.5,
        ),
        Mistake(
            "the two SDs swapped",
            lambda x, groups, group_sd, own_sd: simulate(x, groups, own_sd, group_sd),
            "Swapping the two SDs gives shares like yours. Which one do a group's rows share?",
        ),
        Mistake(
            "variances for SDs",
            [partial(simulate, scale=scale) for scale in (np.square, np.sqrt)],
            "Errors drawn with each SD squared, or with its root, give shares like yours. Does "
            "`rng.normal` get the SD itself?",
        ),
        Mistake(
            "no error of the row's own",
            lambda x, groups, group_sd, own_sd: simulate(x, groups, group_sd, 0),
            "Rows with only their group's error give shares like yours. Has each its own too?",
        ),
        Mistake(
            "a 90% interval",
            partial(simulate, quantile=0.95),
            "A 90% interval gives shares like yours. A 95% interval leaves 2.5% in each tail.",
            share=0.5,
        ),
        Mistake(
            "a large-sample multiplier",
            partial(simulate, df=MANY),
            "About two standard errors on each side give shares like yours. The classical "
            "interval takes its multiplier from a t distribution, and with few rows that matters.",
            share=0.5,
        ),
        Mistake(
            "one standard error",
            partial(simulate, quantile=0.84),
            "One standard error on each side gives shares like yours. Where is the multiplier?",
        ),
    ],
    hints=[
        "Invent a truth, draw a sample from it, analyze it as if you did not know, and keep score.",
        "Draw one number for each group. Indexing those draws by `groups` gives each row its "
        "group's. `sm.OLS(y, X).fit().conf_int()` has a row for each coefficient.",
        "In a loop: draw both kinds of error afresh, make `y` from your true line, fit, and note "
        "whether the slope's interval holds your true slope. Return the mean of the notes.",
    ],
    otherwise="Does each sample draw new errors of both kinds, and estimate its own standard "
    "error? And is the slope's interval compared with the slope that you used to make `y`?",
)
