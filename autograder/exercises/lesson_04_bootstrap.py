"""Marking scheme of 04_bootstrap."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats
from sklearn.metrics import mean_absolute_error

from autograder.exercises.procedures.cutoff_interval import CUTOFF_INTERVAL
from autograder.scheme import (
    Array,
    Exercise,
    Gaps,
    Method,
    Mistake,
    OwnWords,
    Question,
    Right,
    Step,
    Value,
    edge,
    figure,
)
from course_lib import load

SD_DIVISORS = (1, 0)  # as NumPy's ddof


def lines_and_resamples(rng: np.random.Generator) -> Iterator[tuple[Array, Array, Array]]:
    """In the third, the resampled slopes have both signs."""
    for n, count, least, slope in ((18, 30, 1, 3), (25, 16, 1, -3), (32, 21, -2, 0)):
        x = rng.uniform(least, least + 4, n).round(2)
        noise = rng.normal(0, 2 * (1 + x - least))
        y = 5 + slope * x + noise - np.polyfit(x, noise, 1)[0] * x
        yield x, y.round(2), rng.integers(n, size=(count, n))
    # One resample holds only two close rows, so its slope lies far from all the others.
    x, y = np.r_[0, 0.1, rng.uniform(0, 4, 8)], np.r_[0, 9, rng.normal(4, 1, 8)]
    resamples = rng.integers(2, 10, size=(24, 10))
    resamples[0] = np.arange(10) % 2
    yield x.round(3), y.round(2), resamples


def resampled_lines(x: Array, y: Array, resamples: Array, *, part: str = "slope") -> Array:
    """The slope, intercept or usual standard error of the slope, for each resample."""
    x, y = x[resamples], y[resamples]
    centered = x - x.mean(axis=1, keepdims=True)
    slope = np.mean(centered * y, axis=1) / x.var(axis=1)
    return {
        "slope": slope,
        "intercept": y.mean(axis=1) - slope * x.mean(axis=1),
        "stderr": np.sqrt((y.var(axis=1) / x.var(axis=1) - slope**2) / (x.shape[1] - 2)),
    }[part]


def slopes_from_residuals(x: Array, y: Array, resamples: Array) -> Array:
    fitted = np.polyval(np.polyfit(x, y, 1), x)
    return np.polyfit(x, (fitted + (y - fitted)[resamples]).T, 1)[0]


def slopes_without_repeats(x: Array, y: Array, resamples: Array) -> list[float]:
    return [np.polyfit(x[rows], y[rows], 1)[0] for rows in map(np.unique, resamples)]


def spreads(estimates: Method, spread: Method = np.std) -> list[Method]:
    """The spread of the resampled estimates, with each divisor."""
    return [lambda *data, ddof=ddof: spread(estimates(*data), ddof=ddof) for ddof in SD_DIVISORS]


SLOPE_SE = Exercise(
    id="slope_bootstrap_se",
    points=2,
    calls=lines_and_resamples,
    edge_cases=[
        edge.wild_value("x"),
        *edge.any_units("y"),
        edge.small_units("x", by=1000) & edge.wild_value("y"),
        edge.whole_numbers("x", spread=30) & edge.whole_numbers("y"),
        edge.far_below_zero("x", sds=30) & edge.far_below_zero("y"),
        edge.many_rows("resamples", count=600),
        edge.few_rows(2, "resamples"),
    ],
    right=[
        Right(
            spreads(resampled_lines), "The SD of the resampled slopes estimates the standard error."
        )
    ],
    mistakes=[
        Mistake(
            "divided by the root of B",
            spreads(resampled_lines, stats.sem),
            "This is the SD of the slopes over the square root of their number. It would shrink "
            "to 0 with enough resamples, though no data was added. What does the SD alone measure?",
        ),
        Mistake(
            "variance, not SD",
            spreads(resampled_lines, np.var),
            "This is the variance of the slopes. A standard error has the slope's own units.",
            share=0.5,
        ),
        Mistake(
            "pairs broken",
            spreads(lambda x, y, resamples: [stats.linregress(x, y[r]).slope for r in resamples]),
            "You resampled `y` but not `x`, which destroys the relation between them. A resample "
            "draws whole rows.",
        ),
        Mistake(
            "intercept, not slope",
            spreads(partial(resampled_lines, part="intercept")),
            "This is the standard error of the intercept. Check the order of your coefficients: "
            "`np.polyfit` puts the highest power first.",
            share=0.5,
        ),
        Mistake(
            "formula, not bootstrap",
            [
                lambda x, y, resamples: stats.linregress(x, y).stderr,
                lambda x, y, resamples: resampled_lines(x, y, resamples, part="stderr").mean(),
            ],
            "This comes from the usual formula, which assumes that all errors have one SD. The "
            "bootstrap looks at how the slope itself varies from one resample to the next.",
        ),
        Mistake(
            "divided by the root of n",
            spreads(lambda x, y, resamples: resampled_lines(x, y, resamples) / len(x) ** 0.5),
            "You divided the SD by the square root of n. That suits the SD of single observations, "
            "but each slope already comes from n rows.",
        ),
        Mistake(
            "no intercept",
            spreads(lambda x, y, resamples: [x[r] @ y[r] / (x[r] @ x[r]) for r in resamples]),
            "Your lines are forced through the origin. `sm.OLS` does not add an intercept for you.",
        ),
        Mistake(
            "x and y swapped",
            spreads(lambda x, y, resamples: resampled_lines(y, x, resamples)),
            "These slopes predict `x` from `y`. Check the order of the arguments in your fit.",
        ),
        Mistake(
            "repeats dropped",
            spreads(slopes_without_repeats),
            "Each drawn row counts only once here, which makes the slopes vary too little. A row "
            "drawn twice counts twice.",
        ),
        Mistake(
            "residuals resampled",
            spreads(slopes_from_residuals),
            "This resamples the residuals and keeps `x` fixed, which assumes that all errors have "
            "one SD. Here a resample draws whole rows.",
            share=0.5,
        ),
        Mistake(
            "mean, not spread",
            lambda *data: resampled_lines(*data).mean(),
            "This is the mean of the resampled slopes, which estimates the slope. A standard "
            "error is their spread.",
        ),
        Mistake(
            "slopes not summarized",
            resampled_lines,
            "These are the resampled slopes, and they are right. Return one number for their "
            "spread.",
            share=0.5,
        ),
    ],
    steps=[
        Step("the slope of each resample", resampled_lines),
    ],
    hints=[
        "A standard error says how much an estimate varies between samples. Resamples stand in.",
        "`x[rows]` picks one resample's values. `np.polyfit` with degree 1 fits a line.",
        "Loop over `resamples`, keep each fitted slope in a list, and measure the list's spread.",
    ],
    otherwise="Draw nothing at random: index `x` and `y` with each row of `resamples`.",
)


def estimates_and_levels(rng: np.random.Generator) -> Iterator[tuple[Array, float]]:
    for count, level, least in ((120, 0.9, 5), (200, 0.95, -6), (75, 0.8, -30)):
        yield (least + rng.gamma(3, 2, count)).round(3), level


def middle(estimates: Array, level: float) -> Array:
    return stats.scoreatpercentile(estimates, [50 - 50 * level, 50 + 50 * level])


def bell_intervals(spread: Method) -> list[Method]:
    def interval(ddof: int, values: Array, level: float) -> tuple[float, float]:
        return stats.norm.interval(level, values.mean(), spread(values, ddof=ddof))

    return [partial(interval, ddof) for ddof in SD_DIVISORS]


def by_position(estimates: Array, level: float, back: int) -> Array:
    """Two of the sorted estimates, the upper one taken `back` places earlier."""
    low, high = (len(estimates) * np.array([(1 - level) / 2, (1 + level) / 2])).astype(int)
    return np.sort(estimates)[[low, high - back]]


def by_rule(estimates: Array, level: float, rule: Any) -> Array:
    return np.quantile(estimates, [(1 - level) / 2, (1 + level) / 2], method=rule)


PERCENTILE_INTERVAL = Exercise(
    id="percentile_interval",
    points=1,
    calls=estimates_and_levels,
    edge_cases=[
        *edge.any_numbers("estimates"),
        edge.many_rows("estimates"),
        edge.few_rows(5, "estimates"),
        edge.given(level=0.9995),
        edge.given(level=0.3),
        edge.given(level=0.975),
    ],
    parts=("lower", "upper"),
    right=[Right(middle, "The interval follows the estimates, so it need not be symmetric.")],
    mistakes=[
        Mistake(
            "tails not halved",
            lambda estimates, level: middle(estimates, 2 * level - 1),
            "Each of your tails holds `1 - level` of the estimates, so the interval is too short. "
            "The two tails must hold that much between them.",
        ),
        Mistake(
            "fractions as percents",
            lambda estimates, level: np.percentile(estimates, [(1 - level) / 2, (1 + level) / 2]),
            "Both ends lie among the very smallest estimates. `np.percentile` counts from 0 to "
            "100, and `np.quantile` from 0 to 1.",
            share=0.5,
        ),
        Mistake(
            "level ignored",
            lambda estimates, level: middle(estimates, 0.95),
            "This is always the 95% interval. Work out the ends from `level`.",
            share=0.5,
        ),
        Mistake(
            "normal interval",
            [
                *bell_intervals(np.std),
                *bell_intervals(stats.sem),
                lambda e, level: stats.t.interval(level, len(e) - 1, e.mean(), stats.sem(e)),
                lambda e, level: stats.t.interval(level, len(e) - 1, e.mean(), stats.tstd(e)),
            ],
            "This interval is symmetric about the mean, so it ignores any skew. A percentile "
            "interval reads its ends from the sorted estimates.",
        ),
        Mistake(
            "another rule for quantiles",
            [
                *(partial(by_position, back=back) for back in (0, 1)),
                *(
                    partial(by_rule, rule=rule)
                    for rule in ("nearest", "lower", "higher", "midpoint")
                ),
            ],
            "These ends are close, but they follow another rule for quantiles. NumPy's default "
            "interpolates between two sorted estimates.",
            share=0.5,
        ),
        Mistake(
            "interval reflected",
            [
                lambda e, level: 2 * e.mean() - middle(e, level)[::-1],
                lambda e, level: 2 * np.median(e) - middle(e, level)[::-1],
            ],
            "This is the percentile interval reflected about the center, as in the basic "
            "bootstrap, so its skew points the other way. Return the quantiles as they are.",
        ),
        Mistake(
            "all in one tail",
            [
                lambda e, level: np.quantile(e, [0, level]),
                lambda e, level: np.quantile(e, [1 - level, 1]),
            ],
            "This holds the right share of the estimates, but all the rest lie on one side. Leave "
            "an equal share outside each end.",
        ),
        Mistake(
            "level halved",
            lambda e, level: middle(e, 1 - level),
            "This holds only the middle `1 - level` of the estimates. `level` is the share inside "
            "the interval.",
        ),
        Mistake(
            "estimates not sorted",
            lambda e, level: e[(len(e) * np.array([(1 - level) / 2, (1 + level) / 2])).astype(int)],
            "These two estimates are taken from the array in its original order, so they could be "
            "any two. Quantiles come from the sorted values.",
        ),
    ],
    steps=[
        Step("the share in each tail", lambda estimates, level: (1 - level) / 2),
        Step("the share below the upper end", lambda estimates, level: (1 + level) / 2),
    ],
    hints=[
        "At a level of 0.9, what share of the estimates lies below the lower end?",
        "`np.quantile` takes a list of shares between 0 and 1.",
        "Split what `level` leaves over between two tails. Ask for the quantile at each cut.",
    ],
    otherwise="For the numbers 0 to 100 at a level of 0.9, the ends are 5 and 95.",
)


MARGIN = Value(
    id="margin_for_300",
    points=2,
    answer=0.364,
    within=0.015,
    message="The number of men sets the precision. The number of resamples has no part in it.",
    mistakes=[
        Mistake(
            "one standard error",
            0.184,
            "That is her standard error. How many of those does 95% confidence take?",
            share=0.5,
        ),
        Mistake(
            "sample size ignored",
            0.115,
            "That is the margin of the survey above. She has fewer men. What does that do?",
        ),
        Mistake(
            "our standard error copied",
            0.058,
            "That is the standard error of the survey above. Hers is a smaller survey.",
        ),
        Mistake(
            "resamples counted as men",
            0.210,
            "This takes `count` for the size of the survey. What does that line count?",
        ),
        Mistake(
            "no square root",
            1.15,
            "This makes the error ten times as large for a tenth of the men. It is the variance "
            "that grows so.",
            share=0.5,
        ),
        Mistake(
            "SD of estimates taken for SD of men",
            0.007,
            "This divides `std` by the root of a sample size. But `std` describes whole surveys, "
            "and is a standard error already.",
        ),
    ],
    otherwise="Find this survey's standard error in the output, then carry it over to hers.",
    hints=[
        "Which line of the output says how much the ratio varies between surveys of this size?",
        "A standard error is proportional to one over the square root of the number of rows.",
        "Scale the standard error from this survey's size to hers, and allow about two of them.",
    ],
)


def correlated_estimates(rng: np.random.Generator) -> Iterator[tuple[Array, Array]]:
    for signs, correlation in (((1, 1), 0.6), ((1, -1), -0.7), ((-1, 1), 0.4)):
        b = signs * rng.uniform([8, 2], [15, 3])
        sd = rng.uniform([1, 0.2], [2, 0.5])
        yield b.round(2), (np.outer(sd, sd) * [[1, correlation], [correlation, 1]]).round(4)
    yield np.array([0.004, 0.0002]), np.array([[1e-6, -1e-8], [-1e-8, 4e-10]])  # small units


def ratio_variance(b: Array, cov: Array, covariances: int = 2) -> float:
    """The textbook form, in relative variances, which needs no gradient."""
    relative = cov / np.outer(b, b)
    return (b[0] / b[1]) ** 2 * (np.trace(relative) - covariances * relative[0, 1])


def with_gradient(gradient: Method) -> Method:
    """The delta method for u / v, where `gradient(u, v)` gives the two derivatives."""
    return lambda b, cov: np.sqrt(np.dot(gradient(*b), cov @ gradient(*b)))


RATIO_SE = Exercise(
    id="ratio_delta_se",
    points=2,
    optional=True,
    calls=correlated_estimates,
    edge_cases=[
        edge.small_units("b") & edge.small_units("cov", by=1e18),
        edge.given("a numerator near zero", b=lambda b: b * [1e-07, 1]),
        edge.given("very small estimates", b=lambda b: b / 1e7, cov=lambda cov: cov / 1e14),
        edge.given("a very large denominator", b=lambda b: b * [1, 1e6]),
        edge.given("integers", b=np.array([3, -2]), cov=np.array([[2, -1], [-1, 3]])),
        edge.given(
            "a correlation near 1", b=np.array([2.0, 2.1]), cov=np.array([[1, 0.9995], [0.9995, 1]])
        ),
    ],
    from_scratch=["delta_method"],
    right=[
        Right(
            lambda b, cov: ratio_variance(b, cov) ** 0.5,
            "Both variances count, and so does the covariance.",
        )
    ],
    mistakes=[
        Mistake(
            "covariance ignored",
            lambda b, cov: ratio_variance(b, cov, 0) ** 0.5,
            "This treats the two estimates as uncorrelated. Coefficients from one fit seldom are. "
            "Use all of `cov`, and not only its diagonal.",
        ),
        Mistake(
            "sign of a derivative",
            lambda b, cov: ratio_variance(b, cov, -2) ** 0.5,
            "The covariance enters with the wrong sign. Does a positive ratio rise or fall as its "
            "denominator grows?",
            share=0.5,
        ),
        Mistake(
            "variance, not SE",
            ratio_variance,
            "This is the variance of the ratio. One step remains.",
            share=0.5,
        ),
        Mistake(
            "ratio of standard errors",
            lambda b, cov: (cov[0, 0] / cov[1, 1]) ** 0.5,
            "This divides one standard error by the other. A more precise denominator would then "
            "make the ratio less precise. Start from the derivatives.",
        ),
        Mistake(
            "negative standard error",
            lambda b, cov: np.sign(b[0] / b[1]) * ratio_variance(b, cov) ** 0.5,
            "The size is right, but your result has the ratio's sign. An SE is never negative.",
            share=0.5,
        ),
        Mistake(
            "wrong derivatives",
            [
                with_gradient(lambda u, v: [1 / v, -u / v]),
                with_gradient(lambda u, v: [1 / v, -1 / v**2]),
                with_gradient(lambda u, v: [-u / v**2, 1 / v]),
                with_gradient(lambda u, v: [1 / u, -v / u**2]),
                with_gradient(lambda u, v: [-v / u**2, 1 / u]),
                with_gradient(lambda u, v: [v, u]),
                with_gradient(lambda u, v: [1, -1]),
            ],
            "This is the delta method with another gradient. Differentiate `b[0] / b[1]` by "
            "`b[0]` and then by `b[1]`, and keep them in that order.",
        ),
        Mistake(
            "covariance counted once",
            lambda b, cov: ratio_variance(b, cov, 1) ** 0.5,
            "The covariance enters only once here. It stands in the matrix twice, once on each "
            "side of the diagonal.",
            share=0.5,
        ),
        Mistake(
            "relative error",
            [
                lambda b, cov, count=count: ratio_variance(b, cov, count) ** 0.5 / abs(b[0] / b[1])
                for count in (0, 2)
            ],
            "This is an error as a share of the ratio, so it has no units. A standard error has "
            "the units of the ratio.",
        ),
        Mistake(
            "denominator taken as known",
            [lambda b, cov: cov[0, 0] ** 0.5 / abs(b[1]), lambda b, cov: cov[0, 0] ** 0.5 / b[1]],
            "This allows only for the error in `b[0]`. The denominator is an estimate too.",
        ),
        Mistake(
            "standard errors added",
            lambda b, cov: abs(b[0] / b[1]) * np.sum(np.sqrt(np.diag(cov)) / abs(b)),
            "This adds the two estimates' errors, as if they always pushed the same way. It is "
            "variances that add, along with the covariance.",
        ),
    ],
    steps=[
        Step("the gradient of the ratio", lambda b, cov: [1 / b[1], -b[0] / b[1] ** 2]),
        Step("the variance of the ratio", ratio_variance),
    ],
    hints=[
        "Differentiate u / v by u with v held fixed, then by v with u held fixed.",
        "`@` multiplies vectors and matrices. A 1-D array needs no transposing.",
        "Put the two derivatives in an array, multiply it on both sides of `cov`, take the root.",
    ],
    otherwise="If `b[1]` had no variance, the answer would be the SE of `b[0]` over `abs(b[1])`.",
)


def states_and_resamples(rng: np.random.Generator) -> Iterator[tuple[pd.DataFrame, Array]]:
    for n, count in ((24, 80), (31, 60)):
        yield load("statecrime").sample(n, random_state=rng), rng.integers(n, size=(count, n))


def correlations(pick: Method, power: int = 1) -> Method:
    """A histogram of correlations, where `pick(murder, urban, rows)` gives one resample."""

    def histogram(states: pd.DataFrame, resamples: Array) -> object:
        columns = states["murder"].to_numpy(), states["urban"].to_numpy()
        first, second = zip(*(pick(*columns, rows) for rows in resamples), strict=True)
        return figure(
            histograms=[stats.pearsonr(first, second, axis=1).statistic ** power],
            min_bins=10,
            xlabel="correlation",
            ylabel="count resamples density",
        )

    return histogram


def whole_rows(murder: Array, urban: Array, rows: Array) -> tuple[Array, Array]:
    return murder[rows], urban[rows]


def ranked_rows(murder: Array, urban: Array, rows: Array) -> tuple[Array, Array]:
    return stats.rankdata(murder[rows]), stats.rankdata(urban[rows])


def histogram_of(statistic: Method) -> Method:
    """A histogram of `statistic(murder, urban, rows)` over the resamples."""

    def histogram(states: pd.DataFrame, resamples: Array) -> object:
        columns = states["murder"].to_numpy(), states["urban"].to_numpy()
        return figure(histograms=[[statistic(*columns, rows) for rows in resamples]])

    return histogram


CORRELATIONS = Exercise(
    id="plot_resampled_correlations",
    points=3,
    optional=True,
    calls=states_and_resamples,
    never=[Gaps()],
    edge_cases=[edge.wild_value("murder"), edge.many_rows("resamples", count=240)],
    right=[
        Right(correlations(whole_rows), "That is the bootstrap distribution of the correlation.")
    ],
    mistakes=[
        Mistake(
            "pairs broken",
            [
                correlations(lambda murder, urban, rows: (murder[rows], urban)),
                correlations(lambda murder, urban, rows: (murder, urban[rows])),
            ],
            "Only one column was resampled, so these correlations scatter around 0 whatever the "
            "data say. Keep each state's two values together.",
        ),
        Mistake(
            "R squared drawn",
            correlations(whole_rows, power=2),
            "These are squared correlations, which hide the sign. Draw them unsquared.",
            share=0.5,
        ),
        Mistake(
            "repeats dropped",
            histogram_of(
                lambda x, y, rows: np.corrcoef(x[np.unique(rows)], y[np.unique(rows)])[0, 1]
            ),
            "Each drawn state counts only once here, as with `isin`, so the correlations vary too "
            "little. A state drawn twice counts twice.",
        ),
        Mistake(
            "ranks, not values",
            correlations(ranked_rows),
            "These are Spearman's correlations, of the ranks. The exercise asks for Pearson's.",
            share=0.5,
        ),
        Mistake(
            "covariances drawn",
            histogram_of(lambda x, y, rows: np.cov(x[rows], y[rows])[0, 1]),
            "These are covariances, which have units. A correlation lies between -1 and 1.",
        ),
    ],
    steps=[
        Step(
            "the correlation in each resample",
            lambda states, resamples: [
                stats.pearsonr(*states[["murder", "urban"]].to_numpy()[rows].T).statistic
                for rows in resamples
            ],
        )
    ],
    hints=[
        "Each resample gives one correlation. The histogram shows all of them.",
        "`states.iloc[rows]` picks rows by position. A Series has a `.corr` method.",
        "Collect one number per resample in a list, and pass the list to `plt.hist`.",
    ],
    otherwise="Pick rows by position, keep the repeats, and draw one number for each resample.",
)


def bagged_predictions(rng: np.random.Generator) -> Iterator[tuple[Array, Array, Array]]:
    for n, count, mean in ((15, 4, 50), (22, 6, 0), (30, 3, 50)):
        y = rng.normal(mean, 10, n).round(1)
        yield y, (y + rng.normal(1, 5, (count, n))).round(1), rng.integers(n, size=(count, n))
    # Whole numbers. The first two rows are always out of bag, and one is predicted exactly.
    whole, misses = rng.integers(10, 40, 8), rng.integers(1, 6, (8, 8)) * (np.arange(8) > 0)
    yield whole, whole + misses, rng.integers(2, 8, size=(8, 8))


def never_drawn(rows: Array) -> Array:
    return np.bincount(rows, minlength=len(rows)) == 0


def bag_scores(
    y: Array,
    predictions: Array,
    resamples: Array,
    *,
    pick: Method = never_drawn,
    score: Method = mean_absolute_error,
) -> list[float]:
    picks = (pick(np.resize(rows, len(y))) for rows in resamples)  # a short one is repeated
    return [score(y[rows], row[rows]) for row, rows in zip(predictions, picks, strict=True)]


OUT_OF_BAG = Exercise(
    id="out_of_bag_mae",
    points=3,
    optional=True,
    calls=bagged_predictions,
    edge_cases=[
        *edge.any_numbers("y", "predictions"),
        edge.few_rows(1, "predictions", "resamples"),
        edge.given(
            "resamples that are shorter than `y`", resamples=lambda resamples: resamples[:, :-3]
        ),
        edge.many_rows("predictions", "resamples", count=240),
        edge.given(
            "a last row that is never drawn, and is once the only one left out",
            y=np.array([1.0, 2, 3, 10]),
            predictions=np.array([[2.0, 1, 5, 4], [0, 5, 2, 7]]),
            resamples=np.array([[0, 1, 2, 2], [0, 0, 2, 2]]),
        ),
    ],
    right=[Right(bag_scores, "Each model is scored only on observations that it never saw.")],
    mistakes=[
        Mistake(
            "negative indexes",
            [partial(bag_scores, pick=pick) for pick in (np.invert, np.negative)],
            'On an array of positions, `~` and `-` do not mean "all but these". They count from '
            'the end, and pick many training rows. `~` means "not" only on a Boolean array.',
        ),
        Mistake(
            "scored in the bag",
            [partial(bag_scores, pick=pick) for pick in (np.asarray, np.unique)],
            "These are errors on the rows that were drawn, which reward overfitting. Which rows "
            "did each model never see?",
        ),
        Mistake(
            "scored on all rows",
            partial(bag_scores, pick=lambda rows: slice(None)),
            "These errors cover every observation, and about 63% of those were used in the fit. "
            "Use `resamples` to leave them out.",
        ),
        Mistake(
            "squared errors",
            [
                partial(bag_scores, score=lambda y, predicted: np.mean((y - predicted) ** 2)),
                partial(
                    bag_scores, score=lambda y, predicted: np.mean((y - predicted) ** 2) ** 0.5
                ),
            ],
            "The rows are right, but these come from squared errors. This exercise asks for MAE.",
            share=0.5,
        ),
        Mistake(
            "resamples averaged",
            lambda *data: np.mean(bag_scores(*data)),
            "This is the mean over the resamples. Return them all: their spread matters too.",
            share=0.5,
        ),
        Mistake(
            "signs kept",
            [
                partial(bag_scores, score=lambda y, predicted: np.mean(y - predicted)),
                partial(bag_scores, score=lambda y, predicted: np.mean(predicted - y)),
                partial(bag_scores, score=lambda y, predicted: abs(np.mean(y - predicted))),
            ],
            "The rows are right, but misses above and below cancel in these means. Take absolute "
            "values before you average.",
        ),
        Mistake(
            "wrong divisor",
            [
                partial(bag_scores, score=lambda y, predicted: np.sum(abs(y - predicted))),
                lambda y, predictions, resamples: np.mean(
                    abs(y - predictions) * [never_drawn(rows) for rows in resamples], axis=1
                ),
            ],
            "The right misses are added up, but each sum is not divided by the number of its "
            "out-of-bag rows. That number differs between resamples.",
            share=0.5,
        ),
        Mistake(
            "one model for all",
            [
                lambda y, predictions, resamples: bag_scores(
                    y, predictions[[0] * len(resamples)], resamples
                ),
                lambda y, predictions, resamples: bag_scores(
                    y, np.tile(predictions.mean(axis=0), (len(resamples), 1)), resamples
                ),
            ],
            "Every resample is scored with the same predictions here. Row `b` of `predictions` "
            "goes with `resamples[b]`.",
        ),
    ],
    steps=[
        Step(
            "the rows that each resample never drew",
            lambda y, predictions, resamples: [never_drawn(rows) for rows in resamples],
        ),
    ],
    hints=[
        "For each resample, which of the positions 0 to n - 1 does it lack?",
        "`np.isin` says which values of one array occur in another. `np.setdiff1d` also helps.",
        "Loop over the two arrays with `zip`. Keep the misses at the positions never drawn, and "
        "average their absolute values.",
    ],
    otherwise="If a resample of 4 rows is [0, 0, 2, 2], only positions 1 and 3 count.",
)


def contests(rng: np.random.Generator) -> Iterator[tuple[Array, Array, Array]]:
    """The winner comes first, then last, then in between."""
    for n, count, place, mean in ((20, 12, 0, 20), (31, 9, -1, 20), (26, 15, 6, 0)):
        y, is_validation = rng.normal(mean, 2, n).round(1), rng.permutation(n) < 0.4 * n
        predictions = (y + rng.normal(0, 2, (count, n))).round(6)  # so that no two scores tie
        winner = np.abs(predictions - y)[:, is_validation].mean(axis=1).argmin()
        yield y, np.roll(predictions, place - winner, axis=0), is_validation


def chosen_by_squares(measure: Method, y: Array, predictions: Array, is_validation: Array) -> float:
    """The honest MAE of the candidate whose squared misses have the least `measure`."""
    misses = np.abs(predictions - y)
    return misses[measure(misses[:, is_validation] ** 2, axis=1).argmin(), ~is_validation].mean()


def judged_by(measure: Method, pick: Method = np.argmin) -> Method:
    """The test score of the candidate that `pick` takes, where `measure` scores some misses."""

    def score(y: Array, predictions: Array, is_validation: Array) -> float:
        misses = y - predictions
        return measure(
            misses[pick([measure(row[is_validation]) for row in misses]), ~is_validation]
        )

    return score


def mae_table(y: Array, predictions: Array, rows: Array) -> Array:
    return np.abs(y - predictions)[:, rows].mean(axis=1)


def contest(choose_on: str, judge_on: str, loss: Method = np.abs) -> Method:
    def winning_score(y: Array, predictions: Array, is_validation: Array) -> float:
        weights = {"validation": is_validation, "test": ~is_validation, "all": None}
        scores = {
            name: np.average(loss(predictions - y), axis=1, weights=part)
            for name, part in weights.items()
        }
        return min(zip(scores[choose_on], scores[judge_on], strict=True))[1]

    return winning_score


CHOOSE_THEN_JUDGE = Exercise(
    id="choose_then_judge",
    points=3,
    calls=contests,
    edge_cases=[
        (edge.small_units("y", "predictions")).of_call(1),
        (edge.large_units("y", "predictions")).of_call(2),
        (edge.far_below_zero("y", "predictions")).of_call(1),
        edge.whole_numbers("y"),
        edge.wild_value("y"),
        edge.few_rows(1, "predictions"),
        edge.given(
            "as many candidates as observations",
            predictions=lambda y, predictions: np.resize(predictions, (len(y), len(y))),
        ),
        edge.given(
            "40 candidates, of which the best makes some exact predictions",
            predictions=lambda y: y + np.arange(40, 0, -1)[:, None] * (np.arange(len(y)) % 2),
        ),
    ],
    right=[Right(contest("validation", "test"), "The test set had no say in the choice.")],
    mistakes=[
        Mistake(
            "winning score reported",
            [contest("validation", "validation"), contest("validation", "validation", np.square)],
            "This is the score that won the contest, so it includes the winner's luck. Which "
            "observations played no part in the choice?",
        ),
        Mistake(
            "chosen on the test set",
            [contest("test", "test"), contest("all", "test"), contest("all", "all")],
            "The test observations helped to choose this candidate, so they flatter it. Make the "
            "choice without them.",
        ),
        Mistake(
            "judged on all rows",
            contest("validation", "all"),
            "The choice is right, but the score includes the observations that made it.",
        ),
        Mistake(
            "sets swapped",
            contest("test", "validation"),
            "You kept the two jobs apart, but swapped the sets. `True` marks the ones that choose.",
            share=0.5,
        ),
        Mistake(
            "squared errors",
            [contest("validation", "test", np.square), judged_by(lambda e: np.sqrt(np.mean(e**2)))],
            "The two sets are used well, but this squares the misses, which makes large ones cost "
            "extra. Which measure counts every unit of a miss alike?",
            share=0.5,
        ),
        Mistake(
            "chosen by another measure",
            [partial(chosen_by_squares, measure) for measure in (np.mean, np.median)],
            "The score is an honest MAE, but the candidate was chosen by another measure. "
            "Choose by the one that suits the cost.",
            share=0.5,
        ),
        Mistake(
            "signs kept",
            [
                judged_by(np.mean),
                judged_by(lambda e: -np.mean(e)),
                judged_by(lambda e: abs(np.mean(e))),
            ],
            "Misses above and below cancel in this score, so a wild candidate can win. Remove the "
            "signs before you average.",
        ),
        Mistake(
            "median or sum",
            [judged_by(lambda e: np.median(abs(e))), judged_by(lambda e: np.sum(abs(e)))],
            "The two sets are used well, but this is the median or the sum of the misses. The "
            "cost of a miss, on average, is their mean.",
            share=0.5,
        ),
        Mistake(
            "worst candidate chosen",
            judged_by(lambda e: np.mean(abs(e)), np.argmax),
            "This judges the candidate with the highest validation error. Lower is better.",
        ),
        Mistake(
            "no candidate chosen",
            [
                lambda y, predictions, chosen: mae_table(y, predictions, ~chosen).mean(),
                lambda y, predictions, chosen: mae_table(y, predictions, ~chosen),
            ],
            "This covers the test errors of all the candidates. Choose one on the validation set, "
            "and judge it alone.",
        ),
        Mistake(
            "position, not error",
            lambda *call: mae_table(*call).argmin(),
            "This is the position of the right candidate. Return its error on the test set.",
            share=0.5,
        ),
    ],
    steps=[
        Step(
            "each model's validation MAE",
            mae_table,
        ),
        Step(
            "the position of the winner",
            lambda *call: mae_table(*call).argmin(),
        ),
    ],
    hints=[
        "One set of observations picks the candidate. The other scores that candidate alone.",
        "`table[:, mask]` keeps the columns where `mask` is true. `argmin` gives a position.",
        "Take the absolute errors. Find the row with the lowest mean over one set of columns, and "
        "return its mean over the other.",
    ],
    otherwise="Use MAE both to choose and to judge. Return the error, not the winner's position.",
)

FEWER_MARGIN = Value(
    id="fewer_margin",
    points=4,
    answer=2.83,
    within=0.28,
    message="The survey sampled people, so each person's two readings stay together. Most who are "
    "high once are high twice, and that cancels in the comparison. The margin is less than 3.9, so "
    "the fall is more than chance.",
    mistakes=[
        Mistake(
            "the two readings taken as separate samples",
            [7.0, 7.3, 7.6],
            "That is the margin if the two counts came from two separate sets of adults. If the "
            "survey were run again and found more high first readings, what would the second do?",
        ),
        Mistake(
            "one count held fixed",
            [5.0, 5.3],
            "That is the margin if only one of the two counts could change. Another survey would "
            "change both.",
        ),
        Mistake(
            "one standard error",
            1.44,
            "That is the standard error. How many of them does 95% confidence take?",
            share=0.5,
        ),
        Mistake(
            "percent of all adults",
            0.65,
            "That is a margin in percent of all the adults. The 3.9 is a percent of those who were "
            "high at first.",
            share=0.5,
        ),
    ],
    otherwise="Find how much the 3.9 would vary if the survey were run again. Give the distance "
    "from the estimate to one end of the interval, in percent.",
    hints=[
        "If the survey were run again, what would be drawn afresh?",
        "Write a function that gives the 3.9 from a table like `readings`. What tables should you "
        "try it on?",
    ],
)

ITEMS = [
    SLOPE_SE,
    PERCENTILE_INTERVAL,
    Question(
        id="more_resamples",
        answer="c",
        explanations={
            "a": "That would take 100 times as many beds. Resamples reuse the same 60.",
            "b": "Resamples center on the sample's estimate. They know nothing more of the truth.",
            "c": "The ends settle on their exact values, but the width reflects the 60 beds.",
            "d": "The most extreme resample gets more extreme, but the middle 95% stays put.",
        },
    ),
    MARGIN,
    CUTOFF_INTERVAL,
    CHOOSE_THEN_JUDGE,
    Question(
        id="reused_test_set",
        answer="c",
        explanations={
            "a": "Choosing among 200 models is a kind of fitting, and the test set did it.",
            "b": "The score of one model, named in advance, is fair. The lowest of 200 is not.",
            "c": "The lowest of 200 noisy scores is likely to be one that noise pushed down.",
            "d": "That happened in our simulation because all candidates were alike. In general "
            "the winner may really be better, only by less than its score suggests.",
        },
    ),
    FEWER_MARGIN,
    OwnWords(
        id="why_resampling_works",
        model="It tells me how much my estimate would vary from one sample to another. The sample "
        "is a picture of the population, so resamples differ from the sample in about the way that "
        "new samples would differ from the population, if I draw them as the study did. The "
        "skeptic is right that it adds no information. The resamples center on my estimate, so "
        "they cannot bring it nearer to the truth, or mend a sample that was badly chosen.",
        look_for=[
            "You say that it measures the estimate's spread, and does not improve the estimate.",
            "You say that the sample stands in for the population.",
            "You name a limit: more resamples are not more data, or a biased sample stays biased.",
        ],
    ),
    CORRELATIONS,
    RATIO_SE,
    OUT_OF_BAG,
]
