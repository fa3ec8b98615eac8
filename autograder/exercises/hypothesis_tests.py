"""The tests that a student might run on the homework's table, each giving a p-value.

A key takes thousands of these, so the simple ones are written out: SciPy's wrappers are slow.
"""

from collections.abc import Callable
from functools import partial

import numpy as np
from scipy import special, stats

from autograder.scheme import Array, Method

DRAWS, POINTS = 90, 100

# A test of several models takes a matrix with a row per resample and a column per model.
ManyTest = Callable[[Array], float]
# A test of two takes their errors, the alternative in SciPy's words, and the validation sizes.
TwoTest = Callable[[Array, Array, str, Array], float]


def blocked_anova(errors: Array, *, greenhouse_geisser: bool = False) -> float:
    rows, models = errors.shape
    effects = errors.mean(axis=0) - errors.mean()
    residuals = errors - errors.mean(axis=1, keepdims=True) - effects
    df = np.array([models - 1, (models - 1) * (rows - 1)], dtype=float)
    f = (rows * effects @ effects / df[0]) / ((residuals**2).sum() / df[1])
    if greenhouse_geisser:
        products = residuals.T @ residuals
        df *= np.trace(products) ** 2 / ((models - 1) * (products**2).sum())
    return special.fdtrc(*df, f)


def one_way(errors: Array) -> float:
    rows, models = errors.shape
    f = rows * errors.mean(axis=0).var(ddof=1) / errors.var(axis=0, ddof=1).mean()
    return special.fdtrc(models - 1, models * (rows - 1), f)


def welch_anova(errors: Array) -> float:
    rows, models = errors.shape
    means, weights = errors.mean(axis=0), rows / errors.var(axis=0, ddof=1)
    between = weights @ (means - np.average(means, weights=weights)) ** 2 / (models - 1)
    df = (models**2 - 1) * (rows - 1) / (3 * np.sum((1 - weights / weights.sum()) ** 2))
    return special.fdtrc(models - 1, df, between / (1 + 2 * (models - 2) / (3 * df)))


def partial_f(y: Array, tested: Array, kept: Array) -> float:
    """The F test of the columns `tested`, in a model of full rank that also has `kept`."""
    both = np.hstack([tested, kept])
    full, reduced = (np.linalg.lstsq(columns, y)[1].item() for columns in (both, kept))
    df = tested.shape[1], len(y) - both.shape[1]
    return special.fdtrc(*df, (reduced - full) / df[0] / (full / df[1]))


def kruskal(errors: Array) -> float:
    return stats.kruskal(*errors.T).pvalue


def friedman(errors: Array) -> float:
    return stats.friedmanchisquare(*errors.T).pvalue


BLOCKED: list[ManyTest] = [blocked_anova, partial(blocked_anova, greenhouse_geisser=True), friedman]
UNBLOCKED: list[ManyTest] = [one_way, welch_anova, kruskal]


def _tail(statistic: float, alternative: str, df: float = np.inf) -> float:
    below = special.ndtr(statistic) if df == np.inf else special.stdtr(df, statistic)
    return {"less": below, "greater": 1 - below}.get(alternative, 2 * min(below, 1 - below))


def paired_t(a: Array, b: Array, alternative: str, n_val: Array) -> float:
    return _tail(np.mean(a - b) / np.sqrt(np.var(a - b, ddof=1) / len(a)), alternative, len(a) - 1)


def against_mean(a: Array, b: Array, alternative: str, n_val: Array) -> float:
    return paired_t(a, np.full_like(b, b.mean()), alternative, n_val)


def without_root_n(a: Array, b: Array, alternative: str, n_val: Array) -> float:
    return _tail(np.mean(a - b) / np.std(a - b, ddof=1), alternative, len(a) - 1)


def _two_sample_t(*, pooled: bool) -> TwoTest:
    """With samples of one size, Welch's test differs only in its degrees of freedom."""

    def test(a: Array, b: Array, alternative: str, n_val: Array) -> float:
        variances = np.var([a, b], axis=1, ddof=1) / len(a)
        df = (len(a) - 1) * (2 if pooled else variances.sum() ** 2 / (variances @ variances))
        return _tail(np.mean(a - b) / np.sqrt(variances.sum()), alternative, df)

    return test


def _corrected_t(ratio: Callable[[Array], float]) -> TwoTest:
    def test(a: Array, b: Array, alternative: str, n_val: Array) -> float:
        variance = np.var(a - b, ddof=1) * (1 / len(a) + ratio(n_val))
        return _tail(np.mean(a - b) / np.sqrt(variance), alternative, len(a) - 1)

    return test


def _sign(a: Array, b: Array, alternative: str, n_val: Array) -> float:
    return stats.binomtest(int((a > b).sum()), len(a), alternative=alternative).pvalue


def _normal_sign(continuity: float) -> TwoTest:
    def test(a: Array, b: Array, alternative: str, n_val: Array) -> float:
        excess = (a > b).sum() - len(a) / 2
        toward = {"less": 1, "greater": -1}.get(alternative, -np.sign(excess))
        return _tail((excess + toward * continuity) / np.sqrt(len(a) / 4), alternative)

    return test


def _scipy(test: Method, **options: object) -> TwoTest:
    return lambda a, b, side, n_val: test(a, b, alternative=side, **options).pvalue


PAIRED: list[TwoTest] = [
    paired_t,
    _scipy(stats.wilcoxon, method="exact"),
    _scipy(stats.wilcoxon, method="asymptotic"),
    _scipy(stats.wilcoxon, method="asymptotic", correction=True),
    _sign,
    _normal_sign(0),
    _normal_sign(0.5),
    _corrected_t(lambda n_val: n_val.mean() / (POINTS - n_val.mean())),
    _corrected_t(lambda n_val: np.mean(n_val / (POINTS - n_val))),
    _corrected_t(lambda n_val: n_val.mean() / DRAWS),
    # Round counts in place of the table's own, as in lesson 06.
    _corrected_t(lambda n_val: 40 / 60),
    _corrected_t(lambda n_val: 41 / 59),
    _corrected_t(lambda n_val: 40 / DRAWS),
    # By default SciPy is exact up to 50 rows, and the calls lie on both sides of that.
    _scipy(stats.wilcoxon),
    _scipy(stats.wilcoxon, correction=True),
]
UNPAIRED: list[TwoTest] = [
    _two_sample_t(pooled=True),
    _two_sample_t(pooled=False),
    _scipy(stats.mannwhitneyu),
    _scipy(stats.mannwhitneyu, use_continuity=False),
]
