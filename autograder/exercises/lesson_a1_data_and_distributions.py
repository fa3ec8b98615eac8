"""Marking scheme of a1_data_and_distributions."""

from functools import partial

import numpy as np
from scipy import special, stats

from autograder.exercises.telling_calls import with_notes
from autograder.scheme import (
    Array,
    Calls,
    Exercise,
    Mistake,
    Negative,
    OwnWords,
    Question,
    Right,
    Step,
    Value,
    edge,
    figure,
)
from course_lib import load
from course_lib.checks.plots.drawings import Wanted


def distributions(rng: np.random.Generator) -> Calls:
    for size, least in ((3, 1), (5, -16), (6, -7)):
        weights = 1 + rng.multinomial(20 - size, rng.dirichlet(np.ones(size)))
        values = least + rng.choice(28, size, replace=False) / 2
        yield np.roll(np.sort(values), size // 4), weights / 20
    yield np.array([0, 5, 10_000]), np.array([0.75, 0.2499, 0.0001])  # a lottery ticket


def moments(values: Array, weights: Array) -> tuple[float, float]:
    return np.average(values, weights=weights), float(np.cov(values, aweights=weights, ddof=0))


def about(center: float, values: Array, weights: Array) -> tuple[float, float]:
    """`center`, and the weighted sum of the squared distances from it."""
    return center, float(weights @ (values - center) ** 2)


DISTRIBUTION_MOMENTS = Exercise(
    id="distribution_moments",
    points=1,
    calls=distributions,
    edge_cases=[
        *edge.any_numbers("values"),
        edge.given(
            "a value that is listed twice",
            values=np.array([2.0, 5.5, 2.0]),
            probabilities=np.array([0.2, 0.5, 0.3]),
        ),
        edge.given(
            "a rare, large value",
            values=np.array([1.0, 3.0, 1e9, 4.0]),
            probabilities=np.array([0.5, 0.5 - 1e-09, 1e-09, 0.0]),
        ),
        edge.given("only one value", values=np.array([3.5]), probabilities=np.array([1.0])),
        edge.given("sixty values", values=np.arange(60), probabilities=np.arange(60) / 1770),
        edge.given(
            "a huge value with no chance",
            values=np.array([-1.0, 1, 1e6]),
            probabilities=np.array([0.496, 0.504, 0]),
        ),
        edge.given(
            "nearly equal probabilities",
            values=np.array([-1.0, 1]),
            probabilities=np.array([0.496, 0.504]),
        ),
    ],
    parts=("mean expected", "variance"),
    right=[Right(moments, "No sample is involved, so there is no n to divide by.")],
    mistakes=[
        Mistake(
            "probabilities ignored",
            [
                lambda v, q: (v.mean(), v.var()),
                lambda v, q: (v.mean(), v.var(ddof=1)),
            ],
            "You treat the values as equally likely. Weight each by its probability, in both sums.",
        ),
        Mistake(
            "variance not weighted",
            [
                lambda v, q: (v @ q, v.var()),
                lambda v, q: (v @ q, v.var(ddof=1)),
                lambda v, q: (v @ q, np.mean((v - v @ q) ** 2)),
            ],
            "The mean is right, but the variance treats the values as equally likely. Weight each "
            "squared distance by its probability.",
            share=0.5,
        ),
        Mistake(
            "mean not subtracted",
            lambda v, q: (v @ q, v**2 @ q),
            "The second number is the mean square. A variance measures distances from the mean.",
            share=0.5,
        ),
        Mistake(
            "SD, not variance",
            lambda v, q: np.power(moments(v, q), [1, 0.5]),
            "The second number is the standard deviation. The variance is its square.",
            share=0.5,
        ),
        Mistake(
            "divided by a count",
            [
                lambda v, q: np.divide(moments(v, q), [1, len(v)]),
                lambda v, q: np.divide(moments(v, q), [1, len(v) - 1]),
                lambda v, q: np.divide(moments(v, q), len(v)),
                lambda v, q: np.divide(about(v @ q / len(v), v, q), [1, len(v)]),
                lambda v, q: about(v @ q / len(v), v, q),
            ],
            "A weighted sum is also divided by a count here. The probabilities add up to 1, so "
            "the sum is an average already.",
        ),
        Mistake(
            "corrected as for a sample",
            [
                lambda v, q: np.multiply(moments(v, q), [1, len(v) / (len(v) - 1)]),
                lambda v, q: (v @ q, np.cov(v, aweights=q).item()),
            ],
            "The mean is right, but the variance is enlarged as a sample's would be. This is a "
            "whole distribution, so there is nothing to correct for.",
            share=0.5,
        ),
        Mistake(
            "distances from the plain average",
            [lambda v, q: (v @ q, about(v.mean(), v, q)[1]), lambda v, q: about(v.mean(), v, q)],
            "The distances are measured from the plain average of the values. The mean of a "
            "distribution weights each value by its probability.",
        ),
        Mistake(
            "probabilities inside the square",
            [
                lambda v, q: (v @ q, q**2 @ (v - v @ q) ** 2),
                lambda v, q: (v @ q, np.sum((q * v - v @ q) ** 2)),
                lambda v, q: (v @ q, np.var(q * v)),
            ],
            "The mean is right, but the variance squares the probabilities too. Square each "
            "distance first, and weight it afterward.",
            share=0.5,
        ),
    ],
    steps=[
        Step("the mean", lambda values, weights: weights @ values),
        Step(
            "the squared distances from the mean",
            lambda values, weights: (values - weights @ values) ** 2,
        ),
    ],
    hints=[
        "Both are weighted sums, and the probabilities are the weights.",
        "`np.sum(a * b)` multiplies two arrays entry by entry, and adds up the products.",
        "Find the mean first. Then weight the squared distances from it in the same way.",
    ],
    otherwise="The probabilities already add up to 1, so do not divide the sums by anything.",
)


def batches(rng: np.random.Generator) -> Calls:
    """One batch is so small that a Poisson count can well exceed it."""
    for count, n in ((2, 12), (3, 5), (5, 40), (4, 150)):
        yield count, n, round(rng.uniform(0.5, 0.9) * count / n, 4)
    for count, n in ((1, 3), (6, 6), (9, 20)):  # at least one, all, and fewer than the mean
        yield count, n, round(rng.uniform(0.55, 0.7), 4)


def chance_of(counts: Array, n: int, q: float) -> Array:
    return np.array([stats.binom.pmf(counts, n, q).sum(), stats.poisson.pmf(counts, n * q).sum()])


CHANCE_OF_AT_LEAST = Exercise(
    id="chance_of_at_least",
    points=2,
    calls=batches,
    edge_cases=[
        edge.given(count=0, n=7, q=0.3),
        edge.given(count=6, n=5, q=0.7),
        edge.given(count=48, n=1020, q=0.04),
        edge.given(count=1, n=50, q=1e-07),
        edge.given(count=9, n=20, q=0.03),
        edge.given(count=3, n=4, q=0.9995),
        edge.given(count=1, n=1, q=0.5),
        edge.given(count=2, n=5, q=1.0),
        edge.given(count=1, n=5, q=0.0),
    ],
    parts=("binomial binom", "poisson"),
    right=[
        Right(
            lambda count, n, q: 1 - chance_of(np.arange(count), n, q),
            'For a count, "at least 3" is the same as "more than 2".',
        )
    ],
    mistakes=[
        Mistake(
            "the count itself left out",
            lambda count, n, q: 1 - chance_of(np.arange(count + 1), n, q),
            "These are the chances of more than `count`. They leave out exactly `count`, which "
            "has a probability of its own.",
            share=0.5,
        ),
        Mistake(
            "lower tail",
            [
                lambda count, n, q: chance_of(np.arange(count + 1), n, q),
                lambda count, n, q: chance_of(np.arange(count), n, q),
            ],
            "These are the chances of few faulty parts. `cdf` adds up from 0, and you want the "
            "other tail.",
            share=0.5,
        ),
        Mistake(
            "wrong Poisson mean",
            [
                lambda count, n, q: (
                    stats.binom.sf(count - 1, n, q),
                    stats.poisson.sf(count - 1, q),
                ),
                lambda count, n, q: (
                    stats.binom.sf(count - 1, n, q),
                    stats.poisson.sf(count - 1, n),
                ),
                lambda count, n, q: (
                    stats.binom.sf(count - 1, n, q),
                    stats.poisson.sf(count - 1, n * q * (1 - q)),
                ),
            ],
            "The binomial is right. The Poisson's mean should be the number of faulty parts that "
            "you expect in a batch.",
            share=0.5,
        ),
        Mistake(
            "Poisson sum stopped at n",
            lambda count, n, q: chance_of(np.arange(count, n + 1), n, q),
            "The binomial is right, but your Poisson sum stops at `n`. A Poisson count has no "
            "upper limit, so work from the counts that you leave out.",
            share=0.5,
        ),
        Mistake(
            "exactly, not at least",
            lambda count, n, q: chance_of(np.array([count]), n, q),
            "These are the chances of exactly `count`. Every larger number counts too.",
        ),
        Mistake(
            "the count left out of one",
            [
                lambda count, n, q: (
                    1
                    - chance_of(np.arange(count), n, q)
                    - chance_of(np.array([count]), n, q) * [1, 0]
                ),
                lambda count, n, q: (
                    1
                    - chance_of(np.arange(count), n, q)
                    - chance_of(np.array([count]), n, q) * [0, 1]
                ),
            ],
            "One of the two is right. The other is the chance of more than `count`, which leaves "
            "out exactly `count`.",
            share=0.5,
        ),
        Mistake(
            "all but one count",
            [
                lambda count, n, q, less=less: 1 - chance_of(np.array([count - less]), n, q)
                for less in (0, 1)
            ],
            "These take the chance of a single count from 1. Every count below `count` must be "
            "left out.",
        ),
        Mistake(
            "zero left in",
            lambda count, n, q: 1 - chance_of(np.arange(1, count), n, q),
            "These are too high by the chance of no faulty part at all. The counts to leave out "
            "start at 0.",
            share=0.5,
        ),
        Mistake(
            "normal approximation",
            [
                lambda count, n, q, half=half: (
                    stats.norm.sf(count - half, n * q, np.sqrt(n * q * (1 - q))),
                    stats.poisson.sf(count - 1, n * q),
                )
                for half in (0, 0.5)
            ],
            "The Poisson is right, but the first number comes from a normal curve, which is poor "
            "for small counts. Use the binomial itself.",
            share=0.5,
        ),
    ],
    steps=[
        Step("the expected count", lambda count, n, q: n * q),
        Step("the binomial chance of fewer", lambda count, n, q: stats.binom.cdf(count - 1, n, q)),
        Step(
            "the Poisson chance of fewer", lambda count, n, q: stats.poisson.cdf(count - 1, n * q)
        ),
    ],
    hints=[
        'Which counts make up "3 or more"? Which are left?',
        "`stats.binom.sf(v, n, q)` is the chance of more than `v`. `stats.poisson.sf(v, mean)` "
        "takes the mean.",
        "Choose `v` so that more than `v` means at least `count`. The table gives the binomial's "
        "mean.",
    ],
    otherwise="With `count=0`, both should be 1. The Poisson's mean is the expected count.",
)


def households(rng: np.random.Generator) -> Calls:
    yield load("engel").sample(70, random_state=rng), "income"
    in_thousands = (load("engel").sample(110, random_state=rng) / 1000).round(6)  # logs below 0
    yield with_notes(in_thousands, rng), "foodexp"


PLOT_LOG_HISTOGRAM = Exercise(
    id="plot_log_histogram",
    points=2,
    calls=households,
    edge_cases=[
        edge.repeated_rows("table")
        & edge.given(
            "values on both sides of 1",
            table=lambda table, column: table.assign(**{column: (table[column] / 900).round(4)}),
        ),
        edge.given(
            "one extreme value",
            table=lambda table, column: table.assign(
                **{column: table[column].mask(np.arange(len(table)) == 9, 6 * table[column].max())}
            ),
        )
        & edge.many_rows("table", count=280),
    ],
    right=[
        Right(
            lambda table, column: figure(
                histograms=[np.log10(table[column])],
                min_bins=8,
                xlabel=f"log log10 {column}",
                ylabel="count density",
            ),
            "On this scale, 3 stands for 1,000, and a step of 0.3 doubles the value.",
        )
    ],
    mistakes=[
        Mistake(
            "natural logs",
            lambda table, column: figure(histograms=[np.log(table[column])]),
            "The shape is right, but these are natural logs, so a reader would misread the axis. "
            "`np.log` uses base e.",
            share=0.5,
        ),
        Mistake(
            "logs not taken",
            lambda table, column: figure(histograms=[table[column]]),
            "These bins hold the raw values. A log axis only redraws the bars. Take the logs "
            "first, and bin those.",
        ),
        Mistake(
            "base 2",
            lambda table, column: figure(histograms=[np.log2(table[column])]),
            "The shape is right, but these logs are in base 2. The exercise asks for base 10.",
            share=0.5,
        ),
        Mistake(
            "1 added first",
            [
                lambda table, column: figure(histograms=[np.log10(1 + table[column])]),
                lambda table, column: figure(histograms=[np.log1p(table[column])]),
            ],
            "These are logs of 1 plus each value, which distorts small values. All the values are "
            "positive, so take their base-10 logs as they are.",
        ),
    ],
    steps=[Step("the base-10 logs", lambda table, column: np.log10(table[column].to_numpy()))],
    hints=[
        "Transform the values, and then draw the histogram of the result.",
        "See `np.log10`, and `plt.hist` with its `bins` argument.",
    ],
    otherwise="Use the column that is passed in, with bins that cover all of its values.",
)


def samples_with_strays(rng: np.random.Generator) -> Calls:
    for n, shift in ((14, 0), (23, -85), (36, -45)):
        strays = [rng.uniform(0, 10), rng.uniform(90, 110), rng.uniform(90, 110)]
        yield (rng.permutation(shift + np.r_[rng.normal(50, 6, n), strays]).round(2),)
    # Of 17 whole numbers the quartiles are two, so the fences are exact. A value lies on each.
    sample = np.sort(rng.integers(20, 60, 17)).astype(float)
    sample[[0, -1]] = fences(sample)[:2]
    yield (rng.permutation(sample.clip(sample[0], sample[-1])),)
    yield (rng.permutation([3] * 9 + [8, 8]),)  # the IQR is 0, and the strays are tied


def with_count(sample: Array, low: float, high: float) -> tuple[float, float, int]:
    return low, high, int(np.sum(sample.clip(low, high) != sample))


def fences(sample: Array, starts: tuple[float, float] = (25, 75)) -> tuple[float, float, int]:
    low, high = np.percentile(sample, starts) + 1.5 * stats.iqr(sample) * np.array([-1, 1])
    return with_count(sample, low, high)


def fences_from(sample: Array, quartiles: Array, reach: float = 1.5) -> tuple[float, float, int]:
    first, third = quartiles
    return with_count(sample, first - reach * (third - first), third + reach * (third - first))


def medians_of_halves(sample: Array, half: int) -> Array:
    ordered = np.sort(sample)
    return np.median([ordered[:half], ordered[-half:]], axis=1)


QUARTILE_RULES = ("weibull", "hazen", "midpoint", "lower", "higher", "nearest", "inverted_cdf")


def whisker_ends(sample: Array) -> tuple[float, float, int]:
    low, high, _ = fences(sample)
    return with_count(sample, sample[sample >= low].min(), sample[sample <= high].max())


BOX_FENCES = Exercise(
    id="box_fences",
    optional=True,
    points=2,
    calls=samples_with_strays,
    edge_cases=[
        *edge.any_units("sample"),
        edge.far_below_zero("sample"),
        edge.wild_value("sample"),
        edge.many_rows("sample"),
        edge.few_rows(4, "sample"),
        edge.constant("sample"),
        edge.given("values on the fences", sample=np.array([12.0, 2, 2, 3, -4, 5, 6, 7, 4])),
    ],
    parts=("lower", "upper", "count outside outliers"),
    right=[Right(fences, "The fences rest on quartiles, so the strays cannot drag them outward.")],
    mistakes=[
        Mistake(
            "measured from the median",
            partial(fences, starts=(50, 50)),
            "Your fences are 1.5 IQRs from the median, so they mark too many ordinary values. "
            "Measure from the ends of the box.",
        ),
        Mistake(
            "one side counted",
            [
                lambda x: (*(found := fences(x))[:2], np.sum(x > found[1])),
                lambda x: (*(found := fences(x))[:2], np.sum(x < found[0])),
                lambda x: (*fences(x)[:2], 0),
            ],
            "The fences are right, but the count is short. A value is outside if it is below the "
            "one or above the other.",
            share=0.5,
        ),
        Mistake(
            "values inside counted",
            [
                lambda x: (*fences(x)[:2], len(x)),
                lambda x: (*(found := fences(x))[:2], len(x) - found[2]),
            ],
            "The fences are right, but the count includes the values between them. For an array "
            "of True and False, `len` counts both, and `np.sum` counts the True ones.",
            share=0.5,
        ),
        Mistake(
            "whiskers, not fences",
            whisker_ends,
            "These are the ends of the whiskers, which are data values. The fences lie beyond.",
            share=0.5,
        ),
        Mistake(
            "values on a fence counted",
            lambda s: (*(ends := fences(s)[:2]), np.sum((s <= ends[0]) | (s >= ends[1]))),
            "The fences are right, but a value that lies exactly on one is not outside it.",
            share=0.5,
        ),
        Mistake(
            "another rule for quartiles",
            [
                *(
                    lambda x, rule=rule: fences_from(x, np.quantile(x, [0.25, 0.75], method=rule))
                    for rule in QUARTILE_RULES
                ),
                lambda x: fences_from(x, medians_of_halves(x, len(x) // 2)),
                lambda x: fences_from(x, medians_of_halves(x, (len(x) + 1) // 2)),
                lambda x: fences_from(x, np.sort(x)[[len(x) // 4, 3 * len(x) // 4]]),
            ],
            "These fences rest on another rule for quartiles. Books differ, so the exercise asks "
            "for `np.quantile` with its default method.",
            share=0.5,
        ),
        Mistake(
            "another reach",
            [
                lambda x, reach=reach: fences_from(x, np.quantile(x, [0.25, 0.75]), reach)
                for reach in (0, 1, 2, 3)
            ],
            "The quartiles are right, but the fences are not 1.5 IQRs beyond them.",
        ),
        Mistake(
            "shares as percents",
            lambda x: fences_from(x, np.percentile(x, [0.25, 0.75])),
            "Both quartiles lie among the very smallest values. `np.percentile` counts from 0 to "
            "100, and `np.quantile` from 0 to 1.",
        ),
        Mistake(
            "measured from the mean",
            [
                lambda x: with_count(x, *(x.mean() + stats.iqr(x) * np.array([-1.5, 1.5]))),
                *(
                    lambda x, sds=sds, ddof=ddof: with_count(
                        x, *(x.mean() + x.std(ddof=ddof) * np.array([-sds, sds]))
                    )
                    for sds in (1.5, 2, 3)
                    for ddof in (0, 1)
                ),
            ],
            "These fences are centered on the mean, which the strays themselves pull. Measure "
            "from the ends of the box.",
        ),
    ],
    steps=[
        Step("the lower quartile", lambda sample: np.quantile(sample, 0.25)),
        Step("the upper quartile", lambda sample: np.quantile(sample, 0.75)),
        Step("the interquartile range", lambda sample: stats.iqr(sample)),
    ],
    hints=[
        "Find the two ends of the box, and the distance between them.",
        "`np.quantile` takes shares such as 0.25. `a | b` is true where either array is.",
        "Go 1.5 IQRs down from the lower quartile and up from the upper. Count the values beyond.",
    ],
    otherwise="Test it: the values 1, 2, 3, 4 and 20 should give -1, 7 and 1.",
)


def skewed_samples(rng: np.random.Generator) -> Calls:
    yield ((20 + rng.gamma(2, 5, 12)).round(2),)
    yield (rng.gamma(2, 3, 25).round() - 6,)  # whole numbers, of which some are tied


def positions(sample: Array, offset: float = 0.5) -> Array:
    return (stats.rankdata(sample, "ordinal") - offset) / (len(sample) + 1 - 2 * offset)


def qq(sample: Array, offset: float = 0.5) -> Wanted:
    return figure(
        points=(special.ndtri(positions(sample, offset)), sample),
        xlabel="normal theoretical",
        ylabel="sample sorted ordered observed",
    )


PLOT_NORMAL_QQ = Exercise(
    id="plot_normal_qq",
    optional=True,
    points=3,
    calls=skewed_samples,
    edge_cases=[
        edge.around_zero("sample") & edge.whole_numbers("sample"),
        edge.wild_value("sample") & edge.small_units("sample"),
        edge.few_rows(6, "sample"),
        edge.many_rows("sample", count=240),
    ],
    from_scratch=["qqplot", "ProbPlot"],
    right=[Right(qq, "For a normal sample, the slope is near the SD and the intercept the mean.")],
    mistakes=[
        Mistake(
            "sample not sorted",
            lambda x: figure(points=(special.ndtri(np.sort(positions(x))), x)),
            "The values are in their original order, so they are paired with the wrong quantiles.",
        ),
        Mistake(
            "probabilities, not quantiles",
            lambda x: figure(points=(positions(x), x)),
            "Your horizontal axis holds the probabilities. That compares the sample with a "
            "uniform distribution. Turn them into normal quantiles.",
        ),
        Mistake(
            "axes swapped",
            lambda x: figure(points=(x, special.ndtri(positions(x)))),
            "The sample is on the horizontal axis, so every bend reads the opposite way.",
            share=0.5,
        ),
        Mistake(
            "other probabilities",
            partial(qq, offset=0),
            "This is a sound Q-Q plot, but its probabilities are i / (n + 1), not (i - 0.5) / n.",
            share=0.75,
        ),
        Mistake(
            "SciPy's plot",
            lambda x: figure(points=stats.probplot(x, fit=False)),
            "These points come from `stats.probplot`, which uses other probabilities. Build them "
            "yourself.",
            share=0.25,
        ),
        Mistake(
            "sample standardized",
            [lambda x, ddof=ddof: qq(stats.zscore(x, ddof=ddof)) for ddof in (0, 1)],
            "The shape is right, but the sample is in standard units, so the plot no longer shows "
            "its mean and SD. Draw it in its own units.",
            share=0.5,
        ),
        Mistake(
            "quantiles of a fitted normal",
            [
                lambda x, ddof=ddof: figure(
                    points=(x.mean() + x.std(ddof=ddof) * special.ndtri(positions(x)), x)
                )
                for ddof in (0, 1)
            ],
            "The shape is right, but the horizontal axis has the sample's mean and SD. It should "
            "hold standard normal quantiles.",
            share=0.5,
        ),
        Mistake(
            "evenly spaced between chosen ends",
            [
                lambda x, end=end: figure(
                    points=(special.ndtri(np.linspace(end, 1 - end, len(x))), np.sort(x))
                )
                for end in (0.001, 0.01)
            ],
            "Your probabilities run between fixed ends, whatever the size of the sample. They "
            "should be (i - 0.5) / n.",
            share=0.5,
        ),
    ],
    steps=[
        Step("the plotting positions", lambda sample: np.sort(positions(sample))),
        Step("the normal quantiles", lambda sample: special.ndtri(np.sort(positions(sample)))),
    ],
    hints=[
        "Each point pairs a sorted value with where a normal sample would have that value.",
        "`np.arange(1, n + 1)` gives every i at once, and `np.sort` orders the sample.",
        "Make the n probabilities, pass them to `stats.norm.ppf`, and scatter the sorted values "
        "against the result.",
    ],
    otherwise="Count i from 1, and do not standardize the sample.",
)


def paired_values(rng: np.random.Generator) -> Calls:
    for n, slope, center in ((6, 2, 10), (11, -3, -2), (20, 1, -50)):
        x = rng.normal(center, 3, n)
        yield x.round(1), (20 + slope * x + rng.normal(0, 2 + n / 7, n)).round(1)


def pearson(x: Array, y: Array) -> float:
    return np.corrcoef(x, y)[0, 1]


CORRELATION = Exercise(
    id="correlation",
    points=1,
    calls=paired_values,
    edge_cases=[
        *edge.any_numbers("x"),
        *edge.any_numbers("y"),
        edge.whole_numbers("x") & edge.whole_numbers("y"),
        edge.many_rows("x", "y"),
        edge.few_rows(3, "x", "y"),
        edge.given("points on a falling line", y=lambda x: 1 - 2 * x),
        edge.given("points very near a line", y=lambda x, y: x + y * x.std() / y.std() / 40),
        edge.zero_sum("x") & edge.zero_sum("y"),
    ],
    from_scratch=["corrcoef", "corr", "pearsonr", "linregress"],
    right=[Right(pearson, "Dividing by the SDs removes the units.")],
    mistakes=[
        Mistake(
            "divisors mixed",
            [
                lambda x, y: pearson(x, y) * len(x) / (len(x) - 1),
                lambda x, y: pearson(x, y) * (len(x) - 1) / len(x),
            ],
            "You divide by n in one place and n - 1 in another, so a perfect line would not give "
            "1. NumPy's `std` and `mean` both divide by n.",
            share=0.5,
        ),
        Mistake(
            "covariance",
            [lambda x, y: np.cov(x, y)[0, 1], lambda x, y: np.cov(x, y, ddof=0)[0, 1]],
            "This is the covariance, which changes with the units. Divide by both SDs.",
        ),
        Mistake(
            "divided by variances",
            [
                lambda x, y: pearson(x, y) / (x.std(ddof=1) * y.std(ddof=1)),
                lambda x, y: np.cov(x, y, ddof=0)[0, 1] / (x.var() * y.var()),
                lambda x, y: pearson(x, y) / (len(x) * x.std() * y.std()),
            ],
            "You divide by variances or sums of squares, so units remain. The formula uses their "
            "roots.",
        ),
        Mistake(
            "means not subtracted",
            [
                lambda x, y: x @ y / np.sqrt((x @ x) * (y @ y)),
                lambda x, y: x @ y / (len(x) * x.std() * y.std()),
                lambda x, y: x @ y / ((len(x) - 1) * x.std(ddof=1) * y.std(ddof=1)),
            ],
            "This multiplies the values as they are, so adding 100 to every x would change it. "
            "Use their distances from their means.",
        ),
        Mistake(
            "products not averaged",
            [lambda x, y: pearson(x, y) * len(x), lambda x, y: pearson(x, y) * (len(x) - 1)],
            "This grows with the number of points, and can pass 1. The sum of the products must "
            "also be divided by a count.",
        ),
        Mistake(
            "slope, not correlation",
            [lambda x, y: np.polyfit(x, y, 1)[0], lambda x, y: np.polyfit(y, x, 1)[0]],
            "This is the slope of a fitted line, which has units. A correlation divides by the "
            "spread of both variables.",
        ),
        Mistake(
            "squares multiplied before adding",
            lambda x, y: (
                (products := (x - x.mean()) * (y - y.mean())).sum() / np.linalg.norm(products)
            ),
            "The denominator multiplies the squared distances point by point, and then adds. Each "
            "variable needs its own sum of squares.",
        ),
        Mistake(
            "ranks, not values",
            lambda x, y: pearson(stats.rankdata(x), stats.rankdata(y)),
            "This is Spearman's correlation, of the ranks. The formula uses the values themselves.",
        ),
        Mistake(
            "squared correlation",
            lambda x, y: pearson(x, y) ** 2,
            "This is the square of the correlation, which hides whether y rises or falls with x.",
        ),
    ],
    steps=[
        Step("the products of the deviations", lambda x, y: (x - x.mean()) * (y - y.mean())),
        Step("the sum of the products", lambda x, y: (x - x.mean()) @ (y - y.mean())),
    ],
    hints=[
        "Put each variable in standard units: its distance from its mean, in SDs.",
        "`x.std(ddof=1)` is the sample SD. Multiply the two arrays, add up, and divide.",
    ],
    otherwise="`correlation(x, x)` should be exactly 1.",
)


def sources(rng: np.random.Generator) -> Calls:
    for n, z, sign in ((9, 0.8, 1), (30, 1.4, -1), (100, -0.6, 1)):
        mu, sigma = sign * round(rng.uniform(20, 60), 1), round(rng.uniform(3, 9), 1)
        yield round(mu + z * rng.uniform(0.7, 1.2) * sigma / n**0.5, 2), mu, sigma, n
    yield 0.12, -0.05, round(rng.uniform(0.3, 0.6), 2), 4
    yield 15, 10, 10, 100  # five standard errors high


def above(cutoff: float, mu: float, spread: float) -> float:
    return special.ndtr((mu - cutoff) / spread)


CHANCE_MEAN_ABOVE = Exercise(
    id="chance_mean_above",
    points=2,
    calls=sources,
    edge_cases=[
        edge.given(cutoff=2.1, mu=1.0, sigma=2.0, n=100),
        edge.given(cutoff=0.0, mu=0.42, sigma=1.0, n=100),
        edge.given(cutoff=3e-08, mu=0.0, sigma=4e-08, n=1),
        edge.given(cutoff=5000010.0, mu=5000000.0, sigma=3000.0, n=250000),
        edge.given(cutoff=7.0, mu=7.0, sigma=2.0, n=36),
    ],
    never=[Negative("sigma")],
    right=[
        Right(
            lambda cutoff, mu, sigma, n: above(cutoff, mu, sigma / n**0.5),
            "A gap that is ordinary for one value can be rare for a mean.",
        )
    ],
    mistakes=[
        Mistake(
            "SD of one value",
            lambda cutoff, mu, sigma, n: above(cutoff, mu, sigma),
            "This uses the spread of single values. A mean of n varies less.",
        ),
        Mistake(
            "square root left out",
            [
                lambda cutoff, mu, sigma, n: above(cutoff, mu, sigma / n),
                lambda cutoff, mu, sigma, n: above(cutoff, mu, sigma**2 / n),
            ],
            "It is the variance that is divided by n. `stats.norm` needs the square root of the "
            "result.",
        ),
        Mistake(
            "lower tail",
            lambda cutoff, mu, sigma, n: 1 - above(cutoff, mu, sigma / n**0.5),
            "This is the chance that the mean falls below the cutoff.",
            share=0.5,
        ),
        Mistake(
            "t, not normal",
            lambda cutoff, mu, sigma, n: stats.t.sf(cutoff, n - 1, mu, sigma / n**0.5),
            "This uses the t distribution, which allows for an estimated SD. Here `sigma` is "
            "known, and the theorem gives a normal curve.",
            share=0.5,
        ),
        Mistake(
            "another standard error",
            [
                lambda cutoff, mu, sigma, n: above(cutoff, mu, (sigma / n) ** 0.5),
                lambda cutoff, mu, sigma, n: above(cutoff, mu, sigma**2 / n**0.5),
            ],
            "This mixes up the SD and the variance, so the result would change with the units. "
            "`sigma` is an SD.",
        ),
        Mistake(
            "spread of a sum",
            lambda cutoff, mu, sigma, n: above(cutoff, mu, sigma * n**0.5),
            "This spread grows with n, as that of a sum does. A mean varies less as n grows.",
        ),
        Mistake(
            "side of the cutoff ignored",
            [
                lambda cutoff, mu, sigma, n, tails=tails: (
                    tails * above(abs(cutoff - mu), 0, sigma / n**0.5)
                )
                for tails in (1, 2)
            ],
            "This is the same for a cutoff below `mu` as for one equally far above it. You want "
            "the area to the right of the cutoff, wherever it lies.",
        ),
        Mistake(
            "density, not area",
            [
                lambda cutoff, mu, sigma, n: stats.norm.pdf(cutoff, mu, sigma / n**0.5),
                lambda cutoff, mu, sigma, n: stats.norm.pdf((cutoff - mu) * n**0.5 / sigma),
                lambda cutoff, mu, sigma, n: 1 - stats.norm.pdf((cutoff - mu) * n**0.5 / sigma),
            ],
            "This uses the height of the normal curve. A probability is an area under it.",
        ),
    ],
    steps=[
        Step("the standard error of the mean", lambda cutoff, mu, sigma, n: sigma / np.sqrt(n)),
        Step("the z-score", lambda cutoff, mu, sigma, n: (cutoff - mu) * np.sqrt(n) / sigma),
    ],
    hints=[
        "The mean is close to normal. What are its mean and its SD?",
        "`stats.norm.sf(value, mean, sd)` is the area to the right of `value`.",
    ],
    otherwise="Test it: `chance_mean_above(11, 10, 2, 4)` is one standard error out, so it "
    "should give about 0.16.",
)

ITEMS = [
    DISTRIBUTION_MOMENTS,
    CHANCE_OF_AT_LEAST,
    PLOT_LOG_HISTOGRAM,
    Value(
        id="qq_readings",
        points=2,
        answer={"b", "c", "d"},
        message="They are age, which the survey caps at 80, lead in the blood, and women's height.",
        explanations={
            "a": "Heavy tails make the ends steeper than the middle. Are these ends steep?",
            "b": "A flat stretch is a run of equal values.",
            "c": "A bowl is a long right tail, which pulls the mean up.",
            "d": "The line rises by about 7 for each unit across.",
            "e": "Find 174 on the plot, and read off how many SDs above the mean it is.",
        },
        otherwise="What does a flat stretch mean? A bowl? The slope of a straight plot?",
        hints=[
            "Each point is one person. Across is where a normal would put them, in SDs.",
            "Compare each shape with the three simulated ones. For a slope, read two points.",
            "Flat means tied values, a bowl means right skew, and the slope is the SD.",
        ],
    ),
    CORRELATION,
    Question(
        id="zero_correlation",
        answer="c",
        explanations={
            "a": "Heating on cold days and cooling on hot ones could be large, and cancel in r.",
            "b": "A curve might predict it well. Look at the middle panel.",
            "c": "That is all that r measures. Only a plot can show whether there is a curve.",
            "d": "That would be a slope. A correlation has no units.",
        },
    ),
    CHANCE_MEAN_ABOVE,
    Question(
        id="what_more_data_changes",
        answer="d",
        explanations={
            "a": "The histogram comes closer to the population's shape, which is skewed. The "
            "theorem is about the mean.",
            "b": "The SD of the incomes estimates the population's SD, which has not changed.",
            "c": "That is how far the mean's variance falls. The standard error is its root.",
            "d": "A hundred times the data divides the standard error by the root of 100.",
        },
    ),
    OwnWords(
        id="sd_or_standard_error",
        model="The SD describes people: a typical adult is about 10 cm from the mean. The "
        "standard error describes the study's mean: if the whole study were repeated, the "
        "mean of 400 would typically miss the population's mean by about 0.5 cm, because "
        "tall and short people partly cancel. With 1,600 adults the SD would stay near "
        "10, and the standard error would halve, to 0.25.",
        look_for=[
            "You say that the SD is about single values, and the standard error about the "
            "mean over repeated samples.",
            "You say that the SD stays about the same in a larger sample.",
            "You say that four times the data halves the standard error.",
        ],
    ),
    BOX_FENCES,
    PLOT_NORMAL_QQ,
]
