"""Marking scheme of a2_intervals_and_tests."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd
from scipy import special, stats
from statsmodels.stats.contingency_tables import Table
from statsmodels.stats.oneway import anova_generic
from statsmodels.stats.weightstats import CompareMeans, DescrStatsW

from autograder.scheme import (
    Array,
    Exercise,
    Method,
    Mistake,
    Negative,
    OwnWords,
    Question,
    Referee,
    Right,
    Step,
    Value,
    edge,
)
from course_lib import load


def sample_and_level(rng: np.random.Generator) -> Iterator[tuple[Array, float]]:
    for n, level, mean in ((5, 0.95, 60), (12, 0.9, -30), (8, 0.99, 1), (45, 0.8, 25)):
        sample = rng.normal(0, 8, n)
        yield (mean + sample - sample.mean()).round(1), level


def statistics_and_sides(rng: np.random.Generator) -> Iterator[tuple[float, float, str]]:
    for side in ("two-sided", "greater", "less"):
        for sign in (1, -1):
            yield sign * round(rng.uniform(0.8, 2.4), 2), int(rng.integers(4, 16)), side
    yield round(rng.uniform(0.1, 0.6), 2), int(rng.integers(120, 200)), "two-sided"
    yield round(rng.uniform(1.5, 2.4), 2), int(rng.integers(4, 9)) + 0.6, "greater"  # as Welch's


def tail_area(t: float, df: float, side: str) -> float:
    """By way of F, the square of t."""
    both = stats.f.sf(t**2, 1, df)
    if side == "two-sided":
        return both
    return both / 2 if (t > 0) == (side == "greater") else 1 - both / 2


def with_two_sided(wrong: Method) -> Method:
    """Right on one side, but with `wrong(p)` in place of the two-sided p-value."""
    return lambda t, df, side: (
        wrong(tail_area(t, df, side)) if side == "two-sided" else tail_area(t, df, side)
    )


OTHER_SIDE = {"greater": "less", "less": "greater", "two-sided": "two-sided"}


def birds_and_species(rng: np.random.Generator) -> Iterator[tuple[pd.DataFrame, str]]:
    groups = load("penguins")[["species", "sex", "body_mass_g"]].groupby(["species", "sex"])
    for species in ("Gentoo", "Adelie", "Chinstrap"):
        parts = [group.sample(rng.integers(4, 13), random_state=rng) for _, group in groups]
        birds = pd.concat(parts).sample(frac=1, random_state=rng)
        if species == "Adelie":  # here the females are the heavier, by 300 g
            gap = np.mean(gap_interval(birds, species))
            birds["body_mass_g"] += (birds["sex"] == "female") * round(gap + 300)
        yield birds, species


def masses_of(birds: pd.DataFrame, species: str | None, sex: str) -> Array:
    chosen = birds[birds["species"] == species] if species else birds
    return chosen["body_mass_g"][chosen["sex"] == sex].to_numpy()


def gap_interval(
    birds: pd.DataFrame,
    species: str | None,
    *,
    sexes: tuple[str, str] = ("male", "female"),
    usevar: str = "unequal",
) -> tuple[float, float]:
    masses = (masses_of(birds, species, sex) for sex in sexes)
    return CompareMeans.from_data(*masses).tconfint_diff(usevar=usevar)


def gap_by_hand(
    birds: pd.DataFrame,
    species: str,
    *,
    cutoff: Method | None = None,
    ddof: int = 1,
    combine: Method = np.hypot,
) -> Array:
    """`cutoff` takes the two sizes, and `combine` the standard errors of the two means."""
    males, females = (masses_of(birds, species, sex) for sex in ("male", "female"))
    sizes = np.array([len(males), len(females)])
    variances = np.array([males.var(ddof=ddof), females.var(ddof=ddof)]) / sizes
    welch_df = variances.sum() ** 2 / np.sum(variances**2 / (sizes - 1))
    multiplier = cutoff(sizes) if cutoff else special.stdtrit(welch_df, 0.975)
    margin = multiplier * combine(*np.sqrt(variances))
    return males.mean() - females.mean() + np.array([-margin, margin])


NORMAL_CUTOFFS: list[Method] = [lambda sizes: 1.96, lambda sizes: special.ndtri(0.975)]
SIMPLE_T_CUTOFFS: list[Method] = [
    lambda sizes: special.stdtrit(sizes.sum() - 2, 0.975),
    lambda sizes: special.stdtrit(sizes.sum() - 1, 0.975),
    lambda sizes: special.stdtrit(sizes.min() - 1, 0.975),
]


def both_readings() -> Array:
    return load("nhanes")[["systolic", "systolic_repeat"]].dropna().to_numpy()


def some_readings(rng: np.random.Generator) -> Iterator[tuple[Array, Array]]:
    """One sample falls and one rises, so that no fixed side can pass."""
    readings = both_readings()
    for n, sign in ((25, -1), (40, 1)):
        first, second = rng.choice(readings, n, replace=False).T
        yield (first, second) if sign * np.mean(second - first) > 0 else (second, first)


def change_and_p(
    first: Array, second: Array, design: str = "paired", sides: int = 2
) -> tuple[float, float]:
    if design == "paired":
        p = DescrStatsW(second - first).ttest_mean()[1]
    else:
        p = CompareMeans.from_data(second, first).ttest_ind(usevar=design)[1]
    return np.mean(second - first), p * sides / 2


def paired_z(first: Array, second: Array) -> tuple[float, float]:
    return np.mean(second - first), DescrStatsW(second - first).ztest_mean()[1]


def paired_summaries(rng: np.random.Generator) -> Iterator[tuple[float, float, float, float, int]]:
    for gap_sign, r_sign, n in ((1, 1, 9), (-1, 1, 16), (1, -1, 40)):
        gap, sd_a, sd_b, r = rng.uniform([1, 3, 3, 0.4], [4, 8, 8, 0.95]).round(2)
        yield gap_sign * gap, sd_a, sd_b, r_sign * r, n


def sd_of_difference(sd_a: float, sd_b: float, r: float) -> float:
    signed = np.array([sd_a, -sd_b])
    return np.sqrt(signed @ [[1, r], [r, 1]] @ signed)


def label_columns(rng: np.random.Generator) -> Iterator[tuple[pd.Series, pd.Series]]:
    penguins = load("penguins")
    penguins["bill"] = np.where(penguins["bill_length_mm"] > 44, "long", "short")
    for n, first, second in ((50, "sex", "bill"), (70, "species", "sex"), (90, "island", "year")):
        birds = penguins.sample(n, random_state=rng)
        yield birds[first], birds[second]


def pearson(counts: pd.DataFrame) -> tuple[float, float]:
    result = Table(counts.to_numpy(), shift_zeros=False).test_nominal_association()
    return result.statistic, result.pvalue


def with_cells_minus_one(first: pd.Series, second: pd.Series) -> tuple[float, float]:
    counts = pd.crosstab(first, second)
    statistic = pearson(counts)[0]
    return statistic, stats.chi2.sf(statistic, counts.size - 1)


def chi_squared(statistic: Method, tail: Method = special.chdtrc) -> Method:
    """The test by `statistic(observed, expected)`. `tail` takes the degrees of freedom first."""

    def test(first: pd.Series, second: pd.Series) -> tuple[float, float]:
        observed = pd.crosstab(first, second).to_numpy()
        value = statistic(observed, stats.contingency.expected_freq(observed))
        return value, tail(np.prod(np.subtract(observed.shape, 1)), value)

    return test


def squared_gaps(observed: Array, expected: Array) -> float:
    return np.sum((observed - expected) ** 2 / expected)


def group_summaries(rng: np.random.Generator) -> Iterator[tuple[Array, Array, Array]]:
    for count, center in ((3, 30), (5, 30), (4, 0)):
        sizes = rng.choice(np.arange(5, 20), count, replace=False)
        means = rng.normal(0, 1.5, count)
        yield (center + means - means.mean()).round(1), rng.uniform(3, 6, count).round(1), sizes
    # Two groups whose means, both below 0, differ so little that F is under 1.
    means = (rng.uniform(-9, -3) + np.array([0, rng.uniform(0.4, 0.8)])).round(1)
    yield means, rng.uniform(3, 6, 2).round(1), rng.choice(np.arange(5, 20), 2, replace=False)
    yield np.array([5, 5, 7]), np.array([0, 2, 2]), np.array([4, 10, 10])  # ties, and no spread


def f_test(
    means: Array,
    sds: Array,
    sizes: Array,
    *,
    weighted_mean: bool = True,
    weighted_variance: bool = True,
    tail: Method = stats.f.sf,
) -> tuple[float, float]:
    center = np.average(means, weights=sizes if weighted_mean else None)
    within = np.average(sds**2, weights=sizes - 1 if weighted_variance else None)
    f = sizes @ (means - center) ** 2 / (len(sizes) - 1) / within
    return f, tail(f, len(sizes) - 1, sizes.sum() - len(sizes))


def f_rescaled(factor: Method) -> Method:
    """F multiplied by `factor(means, sds, sizes)`, with its p-value."""

    def test(means: Array, sds: Array, sizes: Array) -> tuple[float, float]:
        f = f_test(means, sds, sizes)[0] * factor(means, sds, sizes)
        return f, special.fdtrc(len(sizes) - 1, sizes.sum() - len(sizes), f)

    return test


def between_squares(means: Array, sizes: Array) -> Array:
    return (means - np.average(means, weights=sizes)) ** 2


def pooled_anova(means: Array, sds: Array, sizes: Array) -> tuple[float, float]:
    result = anova_generic(means, sds**2, sizes, use_var="equal")
    return result.statistic, result.pvalue


ITEMS = [
    Exercise(
        id="t_interval",
        points=1,
        calls=sample_and_level,
        edge_cases=[
            *edge.any_numbers("sample"),
            edge.around_zero("sample") & edge.many_rows("sample"),
            edge.few_rows(2, "sample"),
            edge.given(level=0.9999),
            edge.given(level=0.3),
            edge.given(level=0.975),
            edge.zero_sum("sample"),
        ],
        parts=("lower", "upper"),
        right=[
            Right(
                lambda x, level: DescrStatsW(x).tconfint_mean(1 - level),
                "That is the t interval. It is for the mean, not for single values.",
            )
        ],
        mistakes=[
            Mistake(
                "normal, not t",
                [
                    lambda x, level: stats.norm.interval(level, x.mean(), stats.sem(x)),
                    lambda x, level: x.mean() + np.array([-1.96, 1.96]) * stats.sem(x),
                    lambda x, level: stats.norm.interval(level, x.mean(), stats.sem(x, ddof=0)),
                    lambda x, level: x.mean() + np.array([-1.96, 1.96]) * stats.sem(x, ddof=0),
                ],
                "This uses a normal cutoff, as if the SD were known. It is estimated, so the "
                "interval is too short for a small sample.",
                share=0.5,
            ),
            Mistake(
                "SD with divisor n",
                lambda x, level: stats.t.interval(
                    level, len(x) - 1, x.mean(), stats.sem(x, ddof=0)
                ),
                "This is a little too short, because NumPy's `std` divides by n. Look at `ddof`.",
                share=0.5,
            ),
            Mistake(
                "one tail only",
                [
                    lambda x, level: DescrStatsW(x).tconfint_mean(2 * (1 - level)),
                    lambda x, level: stats.t.interval(
                        2 * level - 1, len(x) - 1, x.mean(), stats.sem(x, ddof=0)
                    ),
                ],
                "This cutoff has `level` below it, so the interval leaves out twice too much. "
                "What is left out must be split between two tails.",
                share=0.5,
            ),
            Mistake(
                "SD, not standard error",
                [
                    lambda x, level: stats.t.interval(level, len(x) - 1, x.mean(), x.std(ddof=1)),
                    lambda x, level: stats.t.interval(level, len(x) - 1, x.mean(), x.std()),
                    lambda x, level: stats.t.interval(
                        level, len(x) - 1, x.mean(), x.std(ddof=1) * np.sqrt(1 + 1 / len(x))
                    ),
                    lambda x, level: np.quantile(x, [(1 - level) / 2, (1 + level) / 2]),
                ],
                "This uses the spread of single values. A mean of n values varies less than that.",
            ),
            Mistake(
                "ends reversed",
                lambda x, level: DescrStatsW(x).tconfint_mean(1 - level)[::-1],
                "The upper end comes first here. A cutoff from the lower tail is negative.",
                share=0.5,
            ),
            Mistake(
                "level ignored",
                lambda x, level: DescrStatsW(x).tconfint_mean(0.05),
                "This is always a 95% interval. Use the argument `level`.",
                share=0.5,
            ),
            Mistake(
                "wrong degrees of freedom",
                [
                    lambda x, level, lost=lost: stats.t.interval(
                        level, len(x) - lost, x.mean(), stats.sem(x)
                    )
                    for lost in (0, 2)
                ],
                "The standard error is right, but the cutoff has the wrong degrees of freedom. "
                "Estimating the mean uses up one.",
                share=0.5,
            ),
            Mistake(
                "square root left out",
                [
                    lambda x, level, power=power: stats.t.interval(
                        level, len(x) - 1, x.mean(), x.std(ddof=1) ** power / len(x)
                    )
                    for power in (1, 2)
                ],
                "This interval shrinks in proportion to n. A standard error falls only with the "
                "square root of n.",
            ),
        ],
        steps=[
            Step("the sample mean", lambda sample, level: sample.mean()),
            Step("the standard error", lambda sample, level: stats.sem(sample)),
            Step(
                "the t quantile",
                lambda sample, level: stats.t.ppf((1 + level) / 2, len(sample) - 1),
            ),
            Step(
                "the margin of error",
                lambda sample, level: (
                    stats.t.ppf((1 + level) / 2, len(sample) - 1) * stats.sem(sample)
                ),
            ),
        ],
        hints=[
            "You need the mean, its standard error and a cutoff. A 90% interval leaves 5% in each "
            "tail.",
            "`sample.std(ddof=1)` is s. `stats.t.ppf` gives the cutoff.",
            "Find the value with half of `1 - level` above it, multiply by the standard error, and "
            "go that far each way from the mean.",
        ],
        otherwise="Test it: for 1, 2 and 3 at level 0.9, the standard error is 0.577 and the "
        "cutoff is 2.92.",
    ),
    Question(
        id="p_value_meaning",
        answer="c",
        explanations={
            "a": "The p-value is computed by assuming that the mean is 5,000 g, so it cannot also "
            "be the chance of that.",
            "b": "That chance is the power, which depends on the true mean. If the truth equals "
            "this sample's mean, it is only about a half.",
            "c": "It is a statement about samples, given the null hypothesis.",
            "d": "A p-value mixes the size of a gap with the size of the sample. The interval "
            "allows a gap of as little as 1 g.",
        },
    ),
    Exercise(
        id="p_from_t",
        points=2,
        calls=statistics_and_sides,
        edge_cases=[
            edge.given(t=0.0, df=9, alternative="two-sided"),
            edge.given(t=-7.0, df=40, alternative="two-sided"),
            edge.given(t=3.5, df=25000, alternative="greater"),
            edge.given(t=-600.0, df=1, alternative="less"),
            edge.given(t=4.5, df=12, alternative="less"),
            edge.given(t=0.01, df=3, alternative="two-sided"),
            edge.given(t=0.0, df=9, alternative="greater"),
            edge.given(t=0.0, df=1, alternative="less"),
        ],
        right=[
            Right(
                tail_area,
                "When the data point the other way, a one-sided p-value is above 0.5.",
            )
        ],
        mistakes=[
            Mistake(
                "two-sided p halved",
                lambda t, df, side: tail_area(t, df, "two-sided") / (1 + (side != "two-sided")),
                "Your one-sided p-values ignore the sign of `t`. A large negative `t` would then "
                "count as evidence for 'greater'. Use the tail that the alternative names.",
                share=0.5,
            ),
            Mistake(
                "tails swapped",
                lambda t, df, side: tail_area(t, df, OTHER_SIDE[side]),
                "'greater' and 'less' are swapped. Large values of `t` are evidence for 'greater', "
                "so they should give it a small p-value.",
            ),
            Mistake(
                "two-sided p above 1",
                [
                    lambda t, df, side, one=one: (
                        2 * tail_area(t, df, one) if side == "two-sided" else tail_area(t, df, side)
                    )
                    for one in ("greater", "less")
                ]
                + [with_two_sided(lambda p: 2 - p), with_two_sided(lambda p: 1 + p / 2)],
                "The one-sided values are right, but the two-sided one can exceed 1. Find the "
                "smaller tail, whatever the sign of `t`, and then double it.",
                share=0.5,
            ),
            Mistake(
                "two-sided p not doubled",
                with_two_sided(lambda p: p / 2),
                "The one-sided values are right, but the two-sided one counts a single tail. How "
                "many are shaded in the left panel?",
                share=0.5,
            ),
            Mistake(
                "normal, not t",
                lambda t, df, side: tail_area(t, 1e9, side),
                "These are areas under the normal curve, whose tails are too thin for a small "
                "sample. Use `df`.",
                share=0.5,
            ),
            Mistake(
                "degrees of freedom changed",
                [lambda t, df, side, lost=lost: tail_area(t, df - lost, side) for lost in (1, 2)],
                "The tails are right, but the degrees of freedom are too few. `df` is not a "
                "sample size, so use it as it is.",
                share=0.5,
            ),
            Mistake(
                "alternative ignored",
                [lambda t, df, side, one=one: tail_area(t, df, one) for one in OTHER_SIDE],
                "You get the same p-value for all three alternatives. Each counts another part of "
                "the curve.",
            ),
            Mistake(
                "middle area",
                [with_two_sided(lambda p: 1 - p), with_two_sided(lambda p: 1 - p / 2)],
                "The one-sided values are right, but the two-sided one grows as `t` moves away "
                "from 0. It should be the area of the two tails.",
                share=0.5,
            ),
            Mistake(
                "sign of t dropped",
                lambda t, df, side: tail_area(abs(t), df, side),
                "These are right only for a positive `t`. A one-sided p-value depends on the "
                "sign, so keep it.",
                share=0.5,
            ),
        ],
        hints=[
            "Look at the shaded areas in the figure. What would they be if `t` were negative?",
            "The area to the right is one minus the area to the left, or `stats.t.sf`.",
            "Compute both areas. Return one of them for each one-sided case, and twice the smaller "
            "for the two-sided case.",
        ],
        otherwise="Test it: t = 2.01 with 118 degrees of freedom should give the figure's values.",
    ),
    Exercise(
        id="sex_gap_interval",
        points=2,
        calls=birds_and_species,
        edge_cases=[
            edge.gaps_elsewhere("penguins")
            & edge.repeated_rows("penguins")
            & edge.wild_value("body_mass_g"),
            edge.reversed_columns() & edge.many_rows("penguins"),
        ],
        parts=("lower", "upper"),
        right=[
            Right(
                gap_interval,
                "The interval says how much heavier the males are, which a p-value would not.",
            )
        ],
        mistakes=[
            Mistake(
                "pooled, not Welch",
                partial(gap_interval, usevar="pooled"),
                "This is the pooled interval, SciPy's default. It assumes that males and females "
                "have the same SD.",
                share=0.5,
            ),
            Mistake(
                "females minus males",
                partial(gap_interval, sexes=("female", "male")),
                "The sign is reversed. SciPy subtracts its second sample from its first.",
                share=0.5,
            ),
            Mistake(
                "species ignored",
                [
                    lambda birds, species: gap_interval(birds, None),
                    lambda birds, species: gap_interval(birds, None, usevar="pooled"),
                ],
                "This uses every species, so the gaps between species are counted as noise. "
                "Select the named one first.",
            ),
            Mistake(
                "normal, not t",
                [
                    partial(gap_by_hand, cutoff=cutoff, ddof=ddof)
                    for cutoff in NORMAL_CUTOFFS
                    for ddof in (0, 1)
                ],
                "This uses a normal cutoff, as if both SDs were known. They are estimated, so the "
                "interval is too short.",
                share=0.5,
            ),
            Mistake(
                "other degrees of freedom",
                [partial(gap_by_hand, cutoff=cutoff) for cutoff in SIMPLE_T_CUTOFFS],
                "The standard error is Welch's, but the degrees of freedom come from the sizes "
                "alone. Welch's depend on the SDs too, and SciPy works them out.",
                share=0.5,
            ),
            Mistake(
                "SDs with divisor n",
                partial(gap_by_hand, ddof=0),
                "This is a little too short, because its variances divide by n, as NumPy's do by "
                "default. Look at `ddof`.",
                share=0.5,
            ),
            Mistake(
                "standard errors added",
                [
                    partial(gap_by_hand, cutoff=cutoff, combine=np.add)
                    for cutoff in (None, *NORMAL_CUTOFFS, *SIMPLE_T_CUTOFFS)
                ],
                "This adds the standard errors of the two means, so it is too wide. It is their "
                "squares that add.",
            ),
        ],
        steps=[
            Step(
                "the masses of the males", lambda birds, species: masses_of(birds, species, "male")
            ),
            Step(
                "the masses of the females",
                lambda birds, species: masses_of(birds, species, "female"),
            ),
            Step("the difference of the means", lambda *call: gap_by_hand(*call).mean()),
            Step(
                "the standard error of the difference",
                lambda *call: np.ptp(gap_by_hand(*call, cutoff=lambda sizes: 1)) / 2,
            ),
        ],
        hints=[
            "Make two samples of masses, both from the one species.",
            '`table[table["sex"] == "male"]` selects rows. `stats.ttest_ind` compares two samples.',
            "Select the species, split it by sex, run the test without assuming equal variances, "
            "and ask its result for the interval.",
        ],
        otherwise="Use the table that is passed in, and let `stats.ttest_ind` build the interval.",
    ),
    Referee(
        id="second_reading",
        points=3,
        calls=some_readings,
        edge_cases=[
            (edge.small_units("first", "second")).of_call(1),
            (edge.large_units("first", "second")).of_call(1),
            edge.whole_numbers("first", "second") & edge.repeated_rows("first", "second"),
            edge.wild_value("second"),
            edge.many_rows("first", "second"),
            edge.few_rows(3, "first", "second"),
            edge.around_zero("first", "second"),
            edge.given(
                "readings that move in opposite ways",
                first=np.array([120.0, 125, 130, 135]),
                second=np.array([140.0, 136, 137, 131]),
            ),
        ],
        parts=("change mean difference", "p"),
        report=lambda: tuple(both_readings().T),
        conclusion="a change of {0:.2f} mmHg (p = {1:.2g})",
        right=[
            Right(
                change_and_p,
                "People differ far more than one person's two readings do, and pairing removes "
                "that. The fall is real, and also too small to matter to a patient.",
            ),
            Right(
                paired_z,
                "Paired and two-sided, as it should be. Your normal curve serves for thousands of "
                "pairs. With few, use the t distribution.",
            ),
        ],
        flawed=Mistake(
            "unpaired, on the side that the data favor",
            partial(change_and_p, design="unequal", sides=1),
            "Hold the code against the design, and against the question as the report puts it.",
        ),
        mistakes=[
            Mistake(
                "pairing ignored",
                [partial(change_and_p, design=design) for design in ("unequal", "pooled")],
                "The test now fits the question. But are these two separate groups of people?",
                share=0.5,
            ),
            Mistake(
                "side chosen from the data",
                partial(change_and_p, sides=1),
                "The test now fits the design. But which results would the report have counted as "
                "a difference, before it saw the data?",
                share=0.5,
            ),
            Mistake(
                "ranks, for a question about means",
                lambda first, second: (np.mean(second - first), stats.wilcoxon(second, first)[1]),
                "Paired and two-sided, as it should be. But the signed-rank test is about the "
                "typical change, and the report asks about the mean. Use a t test.",
                share=0.75,
            ),
            Mistake(
                "one side, fixed",
                [
                    lambda first, second, side=side: (
                        np.mean(second - first),
                        DescrStatsW(second - first).ttest_mean(alternative=side)[1],
                    )
                    for side in ("smaller", "larger")
                ],
                "The test now fits the design, but it looks in one direction only. Which changes "
                "does the report ask about?",
                share=0.5,
            ),
            Mistake(
                "one mean taken as known",
                [
                    lambda first, second: (
                        np.mean(second - first),
                        DescrStatsW(second).ttest_mean(first.mean())[1],
                    ),
                    lambda first, second: (
                        np.mean(second - first),
                        DescrStatsW(first).ttest_mean(second.mean())[1],
                    ),
                ],
                "This tests one set of readings against the mean of the other, so the gaps "
                "between people still count as noise. What do `first[0]` and `second[0]` have in "
                "common?",
            ),
            Mistake(
                "sign of the change lost",
                [
                    lambda first, second: change_and_p(second, first),
                    lambda first, second: np.abs(change_and_p(first, second)),
                ],
                "The test is right now. Keep the report's sign for the change: the second reading "
                "minus the first.",
                share=0.75,
            ),
            Mistake(
                "ranks, unpaired",
                lambda first, second: (
                    np.mean(second - first),
                    stats.mannwhitneyu(second, first)[1],
                ),
                "This is a rank test for two separate groups of people. Is that how the readings "
                "were taken?",
            ),
        ],
        steps=[Step("each person's change", lambda first, second: second - first)],
        hints=[
            "There are two flaws. What do `first[0]` and `second[0]` have in common?",
            "See `stats.ttest_rel`. What does the line that sets `side` look at?",
            "Test the differences, and count both tails.",
        ],
        otherwise="Use a t test. The change is the second minus the first.",
        plausible=(-10, 10),
    ),
    Exercise(
        id="anova_from_summary",
        points=3,
        calls=group_summaries,
        edge_cases=[
            *edge.any_units("means", "sds"),
            edge.far_below_zero("means"),
            edge.given(
                "groups of thousands", sizes=lambda sizes: 400 * sizes, sds=lambda sds: 20 * sds
            ),
            edge.given("equal means", means=lambda means: 0 * means + 4),
            edge.given("groups of two", sizes=lambda sizes: 0 * sizes + 2),
            edge.whole_numbers("means", "sds", spread=4),
            edge.many_rows("means", "sds", "sizes", count=12),
        ],
        parts=("f statistic", "p"),
        right=[
            Right(
                pooled_anova,
                "That is one-way ANOVA. It sees only these summaries, so it cannot know whether "
                "values were linked across the groups.",
            )
        ],
        mistakes=[
            Mistake(
                "mean of the means",
                partial(f_test, weighted_mean=False),
                "Your overall mean is the plain average of the group means. The groups differ in "
                "size, so that is not the mean of all the values.",
                share=0.5,
            ),
            Mistake(
                "variances averaged without weights",
                partial(f_test, weighted_variance=False),
                "Your denominator is the plain average of the variances. A larger group says more "
                "about the common SD, and should count for more.",
                share=0.5,
            ),
            Mistake(
                "SDs not squared",
                lambda means, sds, sizes: f_test(means, np.sqrt(sds), sizes),
                "The denominator uses the SDs themselves, so F depends on the units. Both parts of "
                "the ratio must be variances.",
            ),
            Mistake(
                "lower tail",
                partial(f_test, tail=stats.f.cdf),
                "F is right, but this is the chance of a smaller one. Unequal means make F large.",
                share=0.5,
            ),
            Mistake(
                "density, not area",
                partial(f_test, tail=stats.f.pdf),
                "F is right, but `pdf` gives the height of the curve. A p-value is an area.",
                share=0.5,
            ),
            Mistake(
                "sizes left out between groups",
                [
                    f_rescaled(
                        lambda m, s, n: between_squares(m, n).sum() / (n @ between_squares(m, n))
                    ),
                    f_rescaled(lambda m, s, n: len(m) * m.var() / (n @ between_squares(m, n))),
                ],
                "The numerator counts each group's squared distance once, so F does not grow with "
                "the samples. It should count once for each member of the group.",
            ),
            Mistake(
                "variances weighted by n",
                [
                    f_rescaled(lambda m, s, n: (n - 1) @ s**2 / (n @ s**2)),
                    f_rescaled(
                        lambda m, s, n: (
                            np.average(s**2, weights=n - 1) / np.average(s**2, weights=n)
                        )
                    ),
                ],
                "The denominator weights each variance by its group's size. What did each SD "
                "divide by?",
                share=0.5,
            ),
            Mistake(
                "sums, not mean squares",
                f_rescaled(lambda m, s, n: (len(n) - 1) / (n.sum() - len(n))),
                "This is the ratio of the two sums of squares. Divide each by its degrees of "
                "freedom first.",
            ),
            Mistake(
                "wrong degrees of freedom",
                [
                    partial(f_test, tail=lambda f, a, b: special.fdtrc(b, a, f)),
                    partial(f_test, tail=lambda f, a, b: special.fdtrc(a + 1, a + b + 1, f)),
                ],
                "F is right, but its p-value has the wrong degrees of freedom. They are the two "
                "divisors in F, the numerator's first.",
                share=0.5,
            ),
            Mistake(
                "p-value doubled",
                [
                    partial(f_test, tail=lambda f, a, b: 2 * special.fdtrc(a, b, f)),
                    partial(
                        f_test,
                        tail=lambda f, a, b: 2 * min(special.fdtrc(a, b, f), special.fdtr(a, b, f)),
                    ),
                ],
                "F is right, but the p-value counts two tails. Gaps in any direction raise F, so "
                "one tail covers them all.",
                share=0.5,
            ),
        ],
        steps=[
            Step("the grand mean", lambda means, sds, sizes: np.average(means, weights=sizes)),
            Step(
                "the sum of squares between groups",
                lambda means, sds, sizes: sizes @ (means - np.average(means, weights=sizes)) ** 2,
            ),
            Step(
                "the sum of squares within groups", lambda means, sds, sizes: (sizes - 1) @ sds**2
            ),
            Step(
                "the degrees of freedom within groups",
                lambda means, sds, sizes: sizes.sum() - len(sizes),
            ),
            Step(
                "the mean square within groups",
                lambda means, sds, sizes: np.average(sds**2, weights=sizes - 1),
            ),
        ],
        hints=[
            "Start with the mean of all n values. How do you get it from the means and sizes?",
            "`np.average` takes `weights=`. `stats.f.sf(F, df1, df2)` is the area above F.",
            "Compute the two sums in the formula, divide each by its degrees of freedom, and take "
            "the ratio. The numerator's degrees of freedom come first.",
        ],
        otherwise="G is the number of groups, and n the total of their sizes. The next cell "
        "should give the F of the left panel.",
    ),
    Value(
        id="smoking_claims",
        points=2,
        answer={"c", "e"},
        message="The interval says which gaps are ruled out, which no p-value does. As for "
        "those who never smoked: more of them are women, whose HDL is higher. Allow for sex and "
        "age, and most of their lead is gone.",
        explanations={
            "a": "ANOVA says that some means differ. Look at the pair that was compared.",
            "b": "The interval holds 0, and other gaps too. Not rejected is not proved.",
            "c": "It lies well outside the interval.",
            "d": "Nobody was assigned to smoke. The groups also differ in sex, age and much else.",
            "e": "The statistic is on that side of 0, so one tail is half of the two.",
        },
        otherwise="Use the interval's ends, and the sign of t.",
        hints=[
            "For each sentence, find the one number that bears on it.",
            "An interval holds the gaps that fit the data. A two-sided p-value adds two tails.",
            "Rule out proof of equality, a claim about every pair, and a claim about a cause.",
        ],
    ),
    Question(
        id="keyboard_test",
        answer="b",
        explanations={
            "a": "The same people give both samples. Welch's test would count the gaps between "
            "fast and slow typists as noise.",
            "b": "Each typist gives one difference, and 'faster' fixes the side in advance.",
            "c": "Choosing the side from the data turns a 5% test into a 10% test.",
            "d": "ANOVA has no direction, and it ignores that the same people give both samples.",
        },
    ),
    OwnWords(
        id="what_a_large_p_means",
        model="If the diet did nothing, about 3 trials in 10 would still show a change this "
        "large, measured in standard errors. So the trial cannot rule out chance. That "
        "does not show that the diet does nothing: with 12 people, the test would often "
        "miss a real effect. I would want the confidence interval, which here runs from a "
        "gain of about 2 kg to a loss of about 6.",
        look_for=[
            "You say that the p-value is computed as if the diet had no effect, and you "
            "do not call it the chance of that.",
            "You say that a small study has little power, so no evidence is not evidence "
            "of no effect.",
            "You ask for an interval, or for a larger trial.",
        ],
    ),
    Exercise(
        id="paired_t_from_summary",
        optional=True,
        points=2,
        calls=paired_summaries,
        edge_cases=[
            *edge.any_units("gap", "sd_a", "sd_b"),
            edge.given(r=0.0),
            edge.given(r=-1.0),
            edge.given(sd_a=4.0, sd_b=4.0, r=0.9999),
            edge.given(sd_a=4.0, sd_b=3.0, r=1.0),
            edge.given(n=2),
            edge.given(n=50000),
            edge.given(gap=0.0),
        ],
        never=[Negative("sd_a", "sd_b")],
        right=[
            Right(
                lambda gap, a, b, r, n: gap * np.sqrt(n) / sd_of_difference(a, b, r),
                "The higher the correlation, the more noise cancels, and the larger t becomes.",
            )
        ],
        mistakes=[
            Mistake(
                "pairing ignored",
                lambda gap, a, b, r, n: stats.ttest_ind_from_stats(gap, a, n, 0, b, n).statistic,
                "This is the t of two independent samples. It leaves out the correlation, which is "
                "all that pairing gains.",
            ),
            Mistake(
                "SD, not standard error",
                lambda gap, a, b, r, n: gap / sd_of_difference(a, b, r),
                "This divides by the SD of one difference. `gap` is the mean of n of them, which "
                "varies less.",
            ),
            Mistake(
                "values counted, not pairs",
                lambda gap, a, b, r, n: gap * np.sqrt(2 * n) / sd_of_difference(a, b, r),
                "This counts 2n values. The test sees only one difference for each pair.",
            ),
            Mistake(
                "variance, not SD",
                [
                    lambda gap, a, b, r, n: gap * np.sqrt(n) / sd_of_difference(a, b, r) ** 2,
                    lambda gap, a, b, r, n: gap * n / sd_of_difference(a, b, r) ** 2,
                ],
                "This divides by a variance, so t would change with the units. A standard error "
                "needs a square root.",
            ),
            Mistake(
                "missing parentheses",
                lambda gap, a, b, r, n: gap / sd_of_difference(a, b, r) / np.sqrt(n),
                "Your t shrinks as n grows. Put parentheses around the whole standard error.",
            ),
            Mistake(
                "wrong term for the correlation",
                [
                    lambda gap, a, b, r, n, times=times: (
                        gap * np.sqrt(n) / sd_of_difference(a, b, times * r)
                    )
                    for times in (-1, 0.5)
                ],
                "The correlation enters with the wrong sign or size. Hold your variance against "
                "the prompt's, term by term.",
            ),
            Mistake(
                "degrees of freedom for n",
                lambda gap, a, b, r, n: gap * np.sqrt(n - 1) / sd_of_difference(a, b, r),
                "This standard error divides by n - 1. That is the test's degrees of freedom, but "
                "the mean is of n differences.",
                share=0.5,
            ),
            Mistake(
                "p-value, not t",
                lambda gap, a, b, r, n: tail_area(
                    gap * np.sqrt(n) / sd_of_difference(a, b, r), n - 1, "two-sided"
                ),
                "This is the p-value of the right test. Return its t statistic.",
                share=0.5,
            ),
        ],
        steps=[
            Step(
                "the variance of a difference",
                lambda gap, sd_a, sd_b, r, n: sd_of_difference(sd_a, sd_b, r) ** 2,
            ),
            Step(
                "the standard error of the mean difference",
                lambda gap, sd_a, sd_b, r, n: sd_of_difference(sd_a, sd_b, r) / np.sqrt(n),
            ),
        ],
        hints=[
            "A paired test is a one-sample test of the differences, against a mean of 0.",
            "The prompt gives the variance of one difference. You need the standard error of "
            "their mean.",
            "Divide that variance by n, take the square root, and divide `gap` by the result.",
        ],
        otherwise="Keep the sign of `gap`, and remember that the formula gives a variance.",
    ),
    Exercise(
        id="pearson_independence",
        optional=True,
        points=2,
        calls=label_columns,
        edge_cases=[
            edge.repeated_rows("first", "second"),
            edge.many_rows("first", "second"),
            edge.given(
                "a pair of labels that never occurs",
                first=pd.Series(list("aaaaabbbbbbb")),
                second=pd.Series(list("uuuuuuuvvvvv")),
            ),
            edge.given(
                "a label that occurs once, and labels that differ only in case",
                first=pd.Series(list("aaaaAAAAAbbbc")),
                second=pd.Series(list("uuuvuvvvvuvuv")),
            ),
        ],
        parts=("statistic chi2 chi", "p"),
        right=[
            Right(
                lambda first, second: pearson(pd.crosstab(first, second)),
                "A small p-value says that the two are related. The table shows how.",
            )
        ],
        mistakes=[
            Mistake(
                "Yates's correction left on",
                lambda first, second: tuple(stats.chi2_contingency(pd.crosstab(first, second)))[:2],
                "This is right except on a 2 by 2 table, where SciPy applies Yates's correction by "
                "default. Look at the arguments of `chi2_contingency`.",
                share=0.5,
            ),
            Mistake(
                "totals counted as cells",
                lambda first, second: pearson(pd.crosstab(first, second, margins=True)),
                "The statistic is right, but your table includes its totals, which adds degrees of "
                "freedom and makes the p-value too large.",
                share=0.5,
            ),
            Mistake(
                "degrees of freedom for goodness of fit",
                with_cells_minus_one,
                "The statistic is right, but the degrees of freedom are the cells minus one. The "
                "expected counts were estimated from the totals, which uses up more.",
                share=0.5,
            ),
            Mistake(
                "shares, not counts",
                chi_squared(lambda o, e: squared_gaps(o, e) / o.sum()),
                "This is the statistic of a table of shares, so more data would add no evidence. "
                "Use the counts.",
            ),
            Mistake(
                "equal counts expected",
                [
                    chi_squared(lambda o, e: squared_gaps(o, o.mean())),
                    lambda first, second: tuple(
                        stats.chisquare(pd.crosstab(first, second), axis=None)
                    ),
                ],
                "This expects the same count in every cell. Under independence, a cell's count "
                "follows its row and column totals.",
            ),
            Mistake(
                "lower tail",
                chi_squared(squared_gaps, special.chdtr),
                "The statistic is right, but this is the chance of a smaller one. A relation "
                "makes it large.",
                share=0.5,
            ),
            Mistake(
                "likelihood ratio",
                chi_squared(lambda o, e: 2 * special.xlogy(o, o / e).sum()),
                "This is the likelihood-ratio statistic, G. It is a sound test, but the exercise "
                "asks for Pearson's sum.",
                share=0.5,
            ),
        ],
        steps=[
            Step(
                "the table of counts", lambda first, second: pd.crosstab(first, second).to_numpy()
            ),
            Step(
                "the expected counts",
                lambda first, second: stats.contingency.expected_freq(pd.crosstab(first, second)),
            ),
        ],
        hints=[
            "First turn the two columns into a table of counts.",
            "`pd.crosstab` counts. Read `help(stats.chi2_contingency)` for its defaults.",
            "Pass the table to the test with the correction turned off, and return the result's "
            "statistic and p-value.",
        ],
        otherwise="The p-value is the area above the statistic. Use counts, not shares.",
    ),
    Question(
        id="fertilizer_test",
        answer="c",
        explanations={
            "a": "Ranks deal with the wild yields, but this ignores the fields, so the soil would "
            "drown the fertilizers.",
            "b": "The smallest of six p-values falls below 0.05 far more often than 1 time in 20.",
            "c": "It ranks the four yields within each field, which removes the soil and limits "
            "what a wild yield can do.",
            "d": "That test needs counts. With yields, its result would change with the units.",
        },
    ),
]
