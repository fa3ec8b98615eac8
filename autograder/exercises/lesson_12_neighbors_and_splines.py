"""Marking scheme of 12_neighbors_and_splines."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import statsmodels.api as sm
from scipy import stats
from scipy.interpolate import CubicSpline, make_lsq_spline
from scipy.spatial.distance import cdist
from sklearn.neighbors import KNeighborsRegressor

from autograder.exercises.procedures.predict_growth import PREDICT_GROWTH
from autograder.exercises.smoothing_judgment import CHOLESTEROL_GAP
from autograder.exercises.telling_calls import across_zero
from autograder.exercises.wine_samples import wine_sample
from autograder.scheme import (
    Array,
    Exercise,
    Method,
    Mistake,
    OwnWords,
    Question,
    Right,
    Step,
    Unsorted,
    Where,
    edge,
    figure,
)
from course_lib.checks.plots.drawings import Wanted


def wave(rng: np.random.Generator, n: int, shift: int = 0) -> tuple[Array, Array]:
    """Unsorted points at distinct multiples of 0.01, spread over all of 0 to 6.

    `shift` moves them across, and three times as far up.
    """
    x = rng.permutation(np.linspace(0.2, 5.8, n) + rng.uniform(-2, 2, n) / n).round(2)
    y = 10 + 4 * np.sin(1.5 * x) + rng.normal(0, 1, n)
    return (x + shift).round(2), (y + 3 * shift).round(2)


def points_and_targets(rng: np.random.Generator) -> Iterator[tuple[Array, Array, Array, int]]:
    for n, targets, m, shift in ((15, 4, 3, 0), (24, 6, 5, -4), (19, 3, 4, 0)):
        # The extra 0.002 keeps every target off the midpoint of two rows, so no distances tie.
        yield (
            *wave(rng, n, shift),
            (shift + rng.uniform(0, 6, targets).round(2) + 0.002).round(3),
            m,
        )


def library_average(x: Array, y: Array, x_new: Array, m: int) -> Array:
    return KNeighborsRegressor(m).fit(x[:, None], y).predict(x_new[:, None])


def ranked_average(distances: Array, values: Array, m: int, skip: int = 0) -> Array:
    return values[distances.argsort(axis=1)[:, skip : skip + m]].mean(axis=1)


def of_neighbors(*summaries: Method) -> list[Method]:
    """Each summary takes the neighbors' responses and distances, with a row for each new point."""

    def apply(summary: Method, x: Array, y: Array, x_new: Array, m: int) -> Array:
        distances = abs(x - x_new[:, None])
        return summary(y[distances.argsort(axis=1)[:, :m]], np.sort(distances)[:, :m])

    return [partial(apply, summary) for summary in summaries]


NEIGHBOR_AVERAGE = Exercise(
    id="neighbor_average",
    points=2,
    calls=points_and_targets,
    edge_cases=[
        *edge.any_numbers("y"),
        *edge.any_units("x", "x_new"),
        edge.far_below_zero("x", "x_new"),
        edge.given(m=1),
        edge.given("`m` as large as `x`", m=lambda x: len(x)),
        edge.given(
            "new points outside the data", x_new=lambda x: np.array([x.max() + 50, x.min() - 9])
        ),
        edge.given(
            "new points that are in `x`, one of them twice", x_new=lambda x: x[[4, 1, 4]], m=1
        ),
        edge.given("integers in `x_new`", x_new=lambda x: np.array([1, 2]) + int(x.min())),
        edge.given(
            "250 points, and `m=60`",
            x=np.arange(250) * 37 % 250 / 8,
            y=np.arange(250) % 17 / 2,
            x_new=np.array([20.01, 3.3]),
            m=60,
        ),
    ],
    from_scratch=["KNeighborsRegressor", "NearestNeighbors"],
    right=[Right(library_average, "There was nothing to fit: the training data are the model.")],
    mistakes=[
        Mistake(
            "signed distances",
            [
                lambda x, y, new, m: ranked_average(x - new[:, None], y, m),
                lambda x, y, new, m: ranked_average(new[:, None] - x, y, m),
            ],
            "Every prediction comes from the same end of the data. A large negative difference "
            "sorts first, but it is no small distance.",
        ),
        Mistake(
            "x averaged",
            lambda x, y, new, m: library_average(x, x, new, m),
            "You found the right neighbors, but averaged their `x`. What are you predicting?",
            share=0.5,
        ),
        Mistake(
            "nearest point skipped",
            [
                lambda x, y, new, m: ranked_average(abs(x - new[:, None]), y, m, skip=1),
                lambda x, y, new, m: ranked_average(abs(x - new[:, None]), y, m - 1, skip=1),
            ],
            "You leave out the very nearest point. A new point is not in the training data, so "
            "there is nothing to skip. Where does your slice start?",
            share=0.5,
        ),
        Mistake(
            "not the plain mean",
            of_neighbors(
                lambda y, d: np.median(y, axis=1),
                lambda y, d: y.sum(axis=1),
                lambda y, d: np.average(y, axis=1, weights=1 / d),
            ),
            "You found the right neighbors, but this is not the plain mean of their responses. "
            "Each should count equally.",
            share=0.5,
        ),
        Mistake(
            "distances averaged",
            of_neighbors(lambda y, d: d.mean(axis=1)),
            "These are the mean distances to the neighbors. The distances only say which rows to "
            "use. What are you predicting?",
        ),
        Mistake(
            "farthest points",
            lambda x, y, new, m: ranked_average(-abs(x - new[:, None]), y, m),
            "These are the means of the `m` farthest points. `np.argsort` puts the smallest "
            "distances first.",
        ),
        Mistake(
            "responses out of step",
            [
                lambda x, y, new, m: library_average(np.sort(x), y, new, m),
                lambda x, y, new, m: np.full(len(new), y[:m].mean()),
            ],
            "These responses come from other rows than the nearest ones. That happens when `x` or "
            "the distances are sorted, and `y` is not put in the same order.",
        ),
        Mistake(
            "wrong number of neighbors",
            [
                lambda x, y, new, m: library_average(x, y, new, m + 1),
                lambda x, y, new, m: library_average(x, y, new, m - 1),
                lambda x, y, new, m: library_average(x, y, new, 1),
            ],
            "These are means over the nearest points, but not over `m` of them. Count the rows "
            "that go into one prediction.",
            share=0.5,
        ),
    ],
    steps=[
        Step(
            "the distances from each new point", lambda x, y, x_new, m: np.abs(x_new[:, None] - x)
        ),
        Step("the responses of each new point's neighbors", of_neighbors(lambda y, d: y)[0]),
    ],
    hints=[
        "Start with one new point. How far is it from each training point?",
        "`np.argsort` gives the positions that would sort an array, smallest first.",
        "For each new point, rank the distances, keep the first m positions, and average the "
        "responses there.",
    ],
    otherwise="With m equal to the number of rows, every prediction should be the mean of `y`.",
)


def fits_and_truths(rng: np.random.Generator) -> Iterator[tuple[Array, Array]]:
    for samples, points in ((12, 5), (8, 11), (20, 7)):
        truth = rng.normal(-1 if points > 10 else 5, 3, points)
        fits = truth + rng.normal(0.5, 2, points) + rng.normal(0, 1.5, (samples, points))
        yield fits.round(2), truth.round(2)
    yield rng.normal(np.arange(6), 1, (6, 6)).round(2), rng.normal(2, 2, 6).round(2)  # a square


def error_parts(fits: Array, truth: Array) -> dict[str, float]:
    """The squared bias comes by subtraction here, from the identity that the lesson states."""
    misses = fits - truth
    total, variance = np.mean(misses**2), np.mean(stats.moment(fits, 2))
    return {
        "total": total,
        "bias²": total - variance,
        "variance": variance,
        "pooled bias²": misses.mean() ** 2,
        "bias": misses.mean(),
        "absolute bias": np.abs(misses.mean(axis=0)).mean(),
        "pooled variance": fits.var(),
        "variance along the curve": fits.var(axis=1).mean(),
        "pooled variance of the misses": misses.var(),
        "variance of the mean fit": fits.mean(axis=0).var(),
        "SD": fits.std(axis=0).mean(),
        "sample SD": fits.std(axis=0, ddof=1).mean(),
        "summed bias²": (total - variance) * len(truth),
        "summed variance": variance * len(truth),
        "bias² by sample": np.mean(misses.mean(axis=1) ** 2),
        "sample variance": np.mean(stats.tvar(fits)),
    }


def reported(firsts: list[str], seconds: list[str]) -> list[Method]:
    def pair(first: str, second: str, fits: Array, truth: Array) -> tuple[float, float]:
        parts = error_parts(fits, truth)
        return parts[first], parts[second]

    return [partial(pair, first, second) for first in firsts for second in seconds]


VARIANCES = ["variance", "sample variance"]
BIAS_AND_VARIANCE = Exercise(
    id="bias_and_variance",
    points=2,
    optional=True,
    calls=fits_and_truths,
    edge_cases=[
        *edge.any_numbers("truth", "fits"),
        edge.wild_value("fits"),
        edge.many_rows("fits"),
        edge.few_rows(2, "fits"),
        edge.given("one grid point", fits=lambda fits: fits[:, :1], truth=lambda truth: truth[:1]),
        edge.repeated_rows("fits"),
        edge.given(
            "integers in `fits`, which all agree at one point",
            fits=np.array([[0, 1], [0, 4], [0, 2]]),
            truth=np.array([0.5, 1.5]),
        ),
    ],
    parts=("bias bias2", "variance"),
    right=[Right(reported(["bias²"], VARIANCES), "Add the noise variance to get the test MSE.")],
    mistakes=[
        Mistake(
            "each fit's error as bias",
            reported(["total"], VARIANCES),
            "Your first number is the mean squared miss of single fits, which includes their "
            "variance. Bias belongs to the mean fit, so average over the samples before squaring.",
        ),
        Mistake(
            "biases cancel",
            reported(["pooled bias²", "bias", "bias² by sample"], VARIANCES),
            "You averaged the bias over the grid before any squaring, so too high in one place "
            "cancels too low in another. Square it at each grid point.",
        ),
        Mistake(
            "bias not squared",
            reported(["absolute bias"], VARIANCES),
            "This is the mean size of the bias. To add to a variance, it must be in squared units.",
            share=0.5,
        ),
        Mistake(
            "variance across the grid",
            reported(
                ["bias²"],
                [
                    "pooled variance",
                    "variance along the curve",
                    "variance of the mean fit",
                    "pooled variance of the misses",
                ],
            ),
            "The squared bias is right. Your variance counts differences along the curve. It "
            "should compare different samples at one grid point. Check `axis`.",
            share=0.5,
        ),
        Mistake(
            "variance around the truth",
            reported(["bias²"], ["total"]),
            "The squared bias is right. Your second number measures the fits' spread around the "
            "truth, so it holds the bias too. Variance is their spread around their own mean.",
            share=0.5,
        ),
        Mistake(
            "SD, not variance",
            reported(["bias²"], ["SD", "sample SD"]),
            "The squared bias is right. The second number is a mean SD, and only variances add to "
            "a squared bias.",
            share=0.5,
        ),
        Mistake(
            "summed over the grid",
            reported(["summed bias²"], ["summed variance"]),
            "These are totals over the grid, so a finer grid would raise them. Take the means.",
            share=0.5,
        ),
    ],
    steps=[
        Step("the average fit at each point", lambda fits, truth: fits.mean(axis=0)),
        Step(
            "the squared bias at each point", lambda fits, truth: (fits.mean(axis=0) - truth) ** 2
        ),
        Step("the variance of the fits at each point", lambda fits, truth: fits.var(axis=0)),
    ],
    hints=[
        "A column holds many predictions of one true value. It has one bias and one variance.",
        "With `axis=0`, NumPy's `mean` and `var` give one number for each column.",
        "Compare the column means with the truth, square, and average. Then average the variances "
        "of the columns.",
    ],
    otherwise="Return the squared bias first. If all rows of `fits` are equal, the variance is 0.",
)


def known_and_new_wines(
    rng: np.random.Generator,
) -> Iterator[tuple[pd.DataFrame, pd.Series, pd.DataFrame, int]]:
    for n, new, p, m in ((30, 6, 3, 4), (40, 8, 4, 7)):
        X, y = wine_sample(rng, n + new, p)
        # The measurements are coarse. Jitter keeps distances from being tied or zero.
        X = (X + rng.normal(0, 0.02, X.shape) * X.std().to_numpy()).round(4)
        X, y = (across_zero(X), across_zero(y)) if p > 3 else (X, y)
        yield X.iloc[:n], y.iloc[:n], X.iloc[n:], m


def weighted_vote(
    X: pd.DataFrame, y: pd.Series, X_new: pd.DataFrame, m: int, *, scale: str = "X", power: int = 1
) -> Array:
    if scale == "each":
        X, X_new = X.apply(stats.zscore), X_new.apply(stats.zscore)
    if scale == "X alone":
        X = X.apply(stats.zscore)
    spreads = {
        "X": X.std(),
        "both": pd.concat([X, X_new]).std(),
        "range": X.max() - X.min(),
        "variance": X.var(),
    }
    spread = spreads.get(scale, 1)
    distances = cdist(X_new / spread, X / spread)
    nearest = distances.argsort(axis=1)[:, :m]
    weights = np.take_along_axis(distances, nearest, axis=1).clip(1e-30) ** -power
    return np.average(y.to_numpy()[nearest], weights=weights, axis=1)


SCALED_NEIGHBORS = Exercise(
    id="scaled_neighbors",
    points=2,
    optional=True,
    calls=known_and_new_wines,
    edge_cases=[
        edge.whole_numbers("y", spread=10) & edge.repeated_rows("X_new") & edge.given(m=1),
        edge.small_units("X", "X_new") & edge.wild_value("y") & edge.few_rows(1, "X_new"),
        edge.wild_value("X_new") & edge.given(m=25),
        edge.given("new rows that are in `X`", X_new=lambda X: X[:2]),
        edge.wild_value("X"),
        edge.given(m=8) & edge.many_rows("X", "y", count=120),
        edge.more_columns("X", "X_new", count=2, response="y"),
    ],
    right=[Right(weighted_vote, "Now no column rules the distance through its units.")],
    mistakes=[
        Mistake(
            "not standardized",
            [partial(weighted_vote, scale="none", power=power) for power in (0, 1)],
            "These distances are in raw units, so the column with the largest numbers picks the "
            "neighbors almost alone.",
        ),
        Mistake(
            "scaler fitted to new rows",
            [partial(weighted_vote, scale=scale) for scale in ("each", "both")],
            "The new rows helped to set the scale, so one wine's prediction depends on which "
            "others came with it. Learn the means and SDs from `X` only.",
        ),
        Mistake(
            "equal weights",
            partial(weighted_vote, power=0),
            "The neighbors are right, but each has an equal vote. Look at `weights=`.",
            share=0.5,
        ),
        Mistake(
            "new rows not standardized",
            partial(weighted_vote, scale="X alone"),
            "The training rows are standardized but the new ones are still raw, so they lie far "
            "from all of them. Both need the same transformation.",
        ),
        Mistake(
            "another scaling",
            [partial(weighted_vote, scale=scale) for scale in ("range", "variance")],
            "Each column is divided by its range or its variance, which weights the columns "
            "differently. Standardizing divides by the SD.",
        ),
        Mistake(
            "other distance weights",
            [partial(weighted_vote, power=power) for power in (2, -1)],
            "The neighbors are right, but their weights are not one over the distance. Look at "
            "`weights=`.",
            share=0.5,
        ),
        Mistake(
            "five neighbors",
            lambda X, y, X_new, m: weighted_vote(X, y, X_new, 5),
            "This always uses five neighbors, which is the default. Pass on `m`.",
            share=0.5,
        ),
    ],
    steps=[
        Step("the standardized training rows", lambda X, y, X_new, m: stats.zscore(np.asarray(X))),
        Step(
            "the standardized new rows",
            lambda X, y, X_new, m: stats.zmap(np.asarray(X_new), np.asarray(X)),
        ),
    ],
    hints=[
        "There are two steps, and both must learn from the training rows only.",
        "`make_pipeline` chains a `StandardScaler` and a `KNeighborsRegressor`.",
        "Build the pipeline with m neighbors and distance weights, fit it, and predict.",
    ],
    otherwise="Multiplying a column by 1,000 in both tables should change no prediction.",
)


def points_and_knots(rng: np.random.Generator) -> Iterator[tuple[Array, Array, Array, Array]]:
    for n, knots, targets, shift in (
        (30, [2, 4], 5, 0),
        (41, [1.5, 3, 4.5], 7, -4),
        (22, [3], 4, 0),
    ):
        moved = knots + rng.uniform(-0.3, 0.3, len(knots))
        x_new = rng.permutation(np.linspace(0.8, 5.2, targets) + rng.uniform(-0.3, 0.3, targets))
        yield *wave(rng, n, shift), (moved + shift).round(1), (x_new + shift).round(2)


def b_spline_fit(x: Array, y: Array, knots: Array, x_new: Array) -> Array:
    order = x.argsort()
    return make_lsq_spline(x[order], y[order], np.r_[[x.min()] * 4, knots, [x.max()] * 4])(x_new)


def hinge_fit(
    x: Array,
    y: Array,
    knots: Array,
    x_new: Array,
    *,
    powers: tuple[int, ...] = (0, 1, 2, 3),
    hinge: Method = lambda past: past.clip(0) ** 3,
) -> Array:
    old, new = (np.c_[at[:, None] ** powers, hinge(at[:, None] - knots)] for at in (x, x_new))
    return new @ np.linalg.lstsq(old, y)[0]


def powers_past(powers: tuple[int, ...], past: Array) -> Array:
    return np.hstack([(past > 0) * past**power for power in powers])


def natural_spline(x: Array, y: Array, knots: Array, x_new: Array) -> Array:
    every_knot = np.r_[x.min(), knots, x.max()]
    basis = CubicSpline(every_knot, np.eye(len(every_knot)), bc_type="natural")
    return basis(x_new) @ np.linalg.lstsq(basis(x), y)[0]


def spline_columns(at: Array, knots: Array) -> Array:
    return np.c_[at[:, None] ** np.arange(4), (at[:, None] - knots).clip(0) ** 3]


CUBIC_SPLINE = Exercise(
    id="cubic_spline",
    points=3,
    calls=points_and_knots,
    edge_cases=[
        *edge.any_numbers("y"),
        edge.repeated_rows("x", "y"),
        edge.many_rows("x", "y"),
        edge.given(
            "new points at the ends and at a knot",
            x_new=lambda x, knots: np.array([x.max(), knots[0], x.min(), x.max()]),
        ),
        edge.given("six knots", knots=lambda x: np.quantile(x, np.arange(1, 7) / 7).round(2))
        & edge.around_zero("knots", "x", "x_new"),
        edge.whole_numbers("x", "knots", "x_new", spread=8),
    ],
    never=[Where(lambda x: x.max() > x.mean() + 4 * x.std())],
    right=[Right(b_spline_fit, "Each knot costs one coefficient, and the joins stay smooth.")],
    mistakes=[
        Mistake(
            "knot columns not cut off",
            lambda x, y, knots, x_new: np.polyval(np.polyfit(x, y, 3), x_new),
            "This is one plain cubic, so the knots did nothing. Each knot's column must be 0 to "
            "the left of its knot.",
        ),
        Mistake(
            "knot columns not cubed",
            [
                partial(hinge_fit, hinge=lambda past: past.clip(0)),
                partial(hinge_fit, powers=(0, 1), hinge=lambda past: past.clip(0)),
            ],
            "Your curve has a corner at each knot. Which power keeps the slope and the second "
            "derivative from jumping there?",
            share=0.5,
        ),
        Mistake(
            "no intercept",
            partial(hinge_fit, powers=(1, 2, 3)),
            "Your curve is forced through the origin. `sm.OLS` and `lstsq` add no column of ones.",
            share=0.5,
        ),
        Mistake(
            "powers of x missing",
            [partial(hinge_fit, powers=powers) for powers in ((0,), (0, 1), (0, 1, 2), (0, 3))],
            "Left of the first knot, your curve is not a full cubic. The knot columns are added to "
            "all three powers of x.",
        ),
        Mistake(
            "pieces not joined smoothly",
            [
                partial(hinge_fit, hinge=partial(powers_past, powers))
                for powers in ((0, 1, 2, 3), (1, 2, 3), (0,), (2,))
            ],
            "Your curve, its slope or its bend can jump at a knot, as when each piece has a cubic "
            "of its own. A cubic spline adds one column for each knot, and only the formula's "
            "keeps all three smooth.",
        ),
        Mistake(
            "natural spline",
            natural_spline,
            "This is a natural spline, which is forced to straighten at both ends and has two "
            "coefficients fewer. Use the columns in the formula.",
        ),
        Mistake(
            "fitted values returned",
            lambda x, y, knots, x_new: b_spline_fit(x, y, knots, x),
            "The fit is right, but these are its values at `x`. Build the same columns from "
            "`x_new`.",
            share=0.5,
        ),
    ],
    steps=[
        Step(
            "the cubed distances past each knot",
            lambda x, y, knots, x_new: (x[:, None] - knots).clip(0) ** 3,
        ),
        Step(
            "the columns for the training points",
            lambda x, y, knots, x_new: spline_columns(x, knots),
        ),
        Step(
            "the columns for the new points",
            lambda x, y, knots, x_new: spline_columns(x_new, knots),
        ),
    ],
    hints=[
        "This is multiple regression. With two knots there are six columns, counting the ones.",
        "`np.maximum(a, 0)` turns negative values to 0. `np.column_stack` joins columns.",
        "Write a small function that builds the columns from any array. Fit on the columns of `x`, "
        "and predict on those of `x_new`.",
    ],
    otherwise="If `y` is exactly a cubic in `x`, the spline should reproduce it.",
    tolerance=1e-5,
)


def points_and_windows(rng: np.random.Generator) -> Iterator[tuple[Array, Array, float, float]]:
    for n, x0, radius, shift in ((30, 0.4, 1.5, 0), (40, -0.9, 0.85, -4), (25, 5.4, 2.0, 0)):
        yield *wave(rng, n, shift), round(x0 + rng.uniform(-0.2, 0.2), 2) + 0.005, radius
    x = rng.permutation(12) / 2  # beyond the last point, the line rises above every response
    yield x, rng.normal(3 * x, 0.2).round(2), 6.5, 4.2


def tricube(u: Array) -> Array:
    return np.where(abs(u) < 1, (1 - abs(u) ** 3) ** 3, 0)


def local_height(
    x: Array, y: Array, x0: float, radius: float, *, weigh: Method = tricube, degree: int = 1
) -> float:
    return sm.WLS(y, np.vander(x - x0, degree + 1), weigh((x - x0) / radius)).fit().params[-1]


def local_coefficients(x: Array, y: Array, x0: float, radius: float) -> Array:
    """The intercept, then the slope."""
    return np.polyfit(x, y, 1, w=tricube((x - x0) / radius) ** 0.5)[::-1]


def fading(inner: int, outer: float, u: Array) -> Array:
    return (1 - abs(u) ** inner).clip(0) ** outer


def with_negative_weights(offsets: Array, y: Array, radius: float) -> float:
    design = np.vander(offsets, 2)
    weighted = design.T * (1 - abs(offsets / radius) ** 3) ** 3
    return np.linalg.solve(weighted @ design, weighted @ y)[1]


OTHER_KERNELS: list[Method] = [
    *(partial(fading, *powers) for powers in ((1, 1), (2, 1), (2, 2), (3, 1), (1, 3))),
    lambda u: np.exp(-(u**2) / 2),
]
LOCAL_LINE = Exercise(
    id="local_line",
    points=3,
    optional=True,
    calls=points_and_windows,
    edge_cases=[
        *edge.any_numbers("y"),
        edge.small_units("x", "x0", "radius", by=1000),
        edge.large_units("x", "x0", "radius", by=1000),
        edge.many_rows("x", "y"),
        edge.given(radius=500.0),
        edge.given("`x0` at one of the points", x0=lambda x: np.sort(x)[len(x) // 2]),
        edge.given(x0=0.0, radius=6.0),
        edge.given(
            "integers in `x`, some of them tied",
            x=lambda x: (3 * x).round().astype(int),
            x0=7,
            radius=6,
        ),
        edge.given(
            "only three points within the radius",
            x=np.array([1.0, 2.0, 4.0, 9.0, -6.0]),
            y=np.array([3.0, 8.0, 7.0, 1.0, 2.0]),
            x0=1.5,
            radius=3.0,
        ),
        edge.given(
            "only two points within the radius, and one far beyond it",
            x=np.array([0.0, 1, 5, 900]),
            y=np.array([0.0, 10, 3, 8000]),
            x0=0.25,
            radius=1.0,
        ),
    ],
    right=[Right(local_height, "Repeat that along a grid, and you have the whole curve.")],
    mistakes=[
        Mistake(
            "weighted mean",
            partial(local_height, degree=0),
            "This is a weighted mean, which is biased at the edges. Fit a line with these weights.",
        ),
        Mistake(
            "weights ignored",
            [
                partial(local_height, weigh=lambda u: 1.0 * (abs(u) < 1)),
                partial(local_height, weigh=np.ones_like),
            ],
            "Every point in your fit counts equally. The weights must fade with distance, or the "
            "curve jumps whenever a point enters the window.",
        ),
        Mistake(
            "weights squared",
            partial(local_height, weigh=lambda u: tricube(u) ** 2),
            "Your weights act twice. `np.polyfit` multiplies the residuals by `w` before it "
            "squares them, while `sample_weight` multiplies the squares.",
            share=0.5,
        ),
        Mistake(
            "signed distances",
            [
                partial(local_height, weigh=lambda u: (1 - u**3).clip(0) ** 3),
                partial(local_height, weigh=lambda u: (abs(u) < 1) * (1 - u**3) ** 3),
            ],
            "Points to the left of `x0` get more weight the farther away they are. A distance is "
            "never negative.",
        ),
        Mistake(
            "intercept, not height",
            lambda *given: local_coefficients(*given)[0],
            "The line is right, but this is its intercept, the height at 0. Predict at `x0`.",
            share=0.5,
        ),
        Mistake(
            "another shape of weights",
            [partial(local_height, weigh=weigh) for weigh in OTHER_KERNELS],
            "This is a local line, but its weights fade in another shape than the lesson's. Half a "
            "radius away, the weight should be about 0.67.",
        ),
        Mistake(
            "root of the weights",
            partial(local_height, weigh=partial(fading, 3, 1.5)),
            "Your fit uses the square roots of the weights. `sample_weight` and `sm.WLS` multiply "
            "the squared residuals, so they take the weights as they are.",
            share=0.5,
        ),
        Mistake(
            "weights not cut off",
            [
                partial(local_height, weigh=lambda u: abs(1 - abs(u) ** 3) ** 3),
                lambda x, y, x0, radius: with_negative_weights(x - x0, y, radius),
            ],
            "Points beyond the radius get huge weights, so the far ends of the data decide your "
            "line. Their weights should be 0.",
        ),
        Mistake(
            "slope, not height",
            lambda *given: local_coefficients(*given)[1],
            "The line is right, but this is its slope. Predict at `x0`.",
            share=0.5,
        ),
    ],
    steps=[
        Step(
            "the distances as shares of the radius",
            lambda x, y, x0, radius: np.abs(x - x0) / radius,
        ),
        Step("the weights", lambda x, y, x0, radius: tricube((x - x0) / radius)),
        Step("the line's coefficients", local_coefficients),
    ],
    hints=[
        "Find the weights first. They are 1 at `x0`, and 0 from one radius away.",
        "`np.where` or `np.clip` can set the far weights to 0. scikit-learn needs `x` as a column.",
        "Divide the absolute distances by the radius, turn them into weights, fit the weighted "
        "line, and predict at `x0`.",
    ],
    otherwise="A point half a radius away has a weight of about 0.67. No weight is negative.",
)


def wines_and_values(
    rng: np.random.Generator,
) -> Iterator[tuple[pd.DataFrame, pd.Series, str, Array]]:
    for n, p, count in ((61, 2, 7), (75, 3, 9)):
        X, y = wine_sample(rng, n, p)
        X, y = (across_zero(X), across_zero(y)) if p > 2 else (X, y)
        column = X.columns.drop("proline")[0]
        low, high = X[column].quantile([0.1, 0.9])
        yield X, y, column, np.linspace(low, high, count).round(3)
    X = pd.DataFrame({"age": 20 + rng.permutation(41), "dose": rng.uniform(0, 5, 41).round(2)})
    y = (X["age"] / 4 + X["dose"] + rng.normal(size=41)).round(2)
    yield X, y, "age", np.linspace(21.5, 57.5, 7)  # between the integers


def mean_predictions(
    X: pd.DataFrame,
    y: pd.Series,
    column: str,
    values: Array,
    *,
    knot: Method = pd.DataFrame.median,
    others: Method = lambda X: X,
) -> Array:
    """Of three knots, one is interior. `others` gives the rows that are averaged over."""
    center, spread = knot(X).to_numpy(), X.std().to_numpy()

    def design(rows: Array) -> Array:
        # Beyond the data, `SplineTransformer` stays level.
        z = (rows.clip(X.min().to_numpy(), X.max().to_numpy()) - center) / spread
        return np.c_[np.ones(len(z)), z, z**2, z**3, z.clip(0) ** 3]

    fit = sm.OLS(y.to_numpy(), design(X.to_numpy())).fit()
    rows = np.atleast_2d(others(X))
    heights = [fit.predict(design(np.where(X.columns == column, v, rows))).mean() for v in values]
    return np.array(heights)


def dependence(
    X: pd.DataFrame,
    y: pd.Series,
    column: str,
    values: Array,
    *,
    heights: Method = mean_predictions,
    **slip: Method,
) -> Wanted:
    curve = values, heights(X, y, column, values, **slip)
    return figure(curves=[curve], xlabel=column, ylabel="prediction dependence")


def linear_predictions(X: pd.DataFrame, y: pd.Series, column: str, values: Array) -> Array:
    slope = sm.OLS(y, sm.add_constant(X)).fit().params[column]
    return y.mean() + slope * (values - X[column].mean())


def centered_predictions(level: Method, X: pd.DataFrame, y: pd.Series, *rest: Any) -> Array:
    heights = mean_predictions(X, y, *rest)
    return heights - level(heights, y)


DEPENDENCE = Exercise(
    id="plot_dependence",
    points=4,
    optional=True,
    calls=wines_and_values,
    edge_cases=[
        edge.wild_value("y"),
        edge.repeated_rows("X", "y") & edge.many_rows("X", "y", count=300),
    ],
    never=[Unsorted("values")],
    from_scratch=["PartialDependenceDisplay"],
    right=[Right(dependence, "The same recipe draws a curve for any model that can predict.")],
    mistakes=[
        Mistake(
            "other predictors left out",
            lambda X, y, column, values: dependence(X[[column]], y, column, values),
            "This spline was fitted to one column, so it takes credit for whatever is correlated "
            "with that column. Fit to all of `X`.",
        ),
        Mistake(
            "one typical row",
            [
                partial(dependence, others=pd.DataFrame.mean),
                partial(dependence, others=pd.DataFrame.median),
                partial(dependence, others=lambda X: X.iloc[0]),
            ],
            "The shape is right, but you held the other predictors at one set of values. Partial "
            "dependence predicts for every row, and then averages.",
            share=0.5,
        ),
        Mistake(
            "evenly spaced knots",
            partial(dependence, knot=lambda X: (X.min() + X.max()) / 2),
            "Your knots are evenly spaced, which is the default. Look at `knots=`.",
            share=0.5,
        ),
        Mistake(
            "no splines",
            partial(dependence, heights=linear_predictions),
            "This is the straight line of a plain linear regression. The columns should pass "
            "through the spline step first.",
        ),
        Mistake(
            "curve centered",
            [
                partial(dependence, heights=partial(centered_predictions, level))
                for level in (
                    lambda heights, y: heights.mean(),
                    lambda heights, y: y.mean(),
                    lambda heights, y: heights[0],
                )
            ],
            "The shape is right, but the curve is shifted to pass near 0, as some programs draw "
            "it. Here each height is a mean prediction, in the units of `y`.",
            share=0.5,
        ),
        Mistake(
            "flat at the mean",
            partial(
                dependence, heights=lambda X, y, column, values: np.full(len(values), y.mean())
            ),
            "This line is flat at the mean of `y`. Either the changed column never reaches "
            "`predict`, or the model is fitted again after each change.",
        ),
    ],
    steps=[Step("the mean prediction at each value", mean_predictions)],
    hints=[
        "What would the model predict, on average, if every wine had this value in that column?",
        "`X.copy()` gives a table that is safe to change. Assigning a number to a column fills it.",
        "Fit once. For each value, fill the column in a copy, predict all rows and take the mean. "
        "Plot the means against the values.",
    ],
    otherwise="Fit once, before you change any column, and draw one height for each value.",
)

ITEMS = [
    NEIGHBOR_AVERAGE,
    Question(
        id="steady_but_wrong",
        answer="c",
        explanations={
            "a": "The fits with 30 neighbors agreed closely, and all of them missed the bump.",
            "b": "That is the wrong way round. Change from sample to sample is variance.",
            "c": "Refitting shows variance. An error that every fit shares stays hidden.",
            "d": "That needs a low bias too, and refitting cannot show the bias.",
        },
    ),
    CUBIC_SPLINE,
    CHOLESTEROL_GAP,
    Question(
        id="what_additive_misses",
        answer="a",
        explanations={
            "a": "That is an interaction. An additive model has one fertilizer curve for all "
            "weather, and rainfall only shifts it up or down.",
            "b": "Each curve may rise and fall as it likes. That is what the spline is for.",
            "c": "The fertilizer curve would simply be flat.",
            "d": "Correlated predictors make the curves less precise, as in linear regression. "
            "Their effects can still add up.",
        },
    ),
    PREDICT_GROWTH,
    OwnWords(
        id="why_not_one_neighbor",
        model="One neighbor copies that row's noise along with its signal, so another sample "
        "would give quite another prediction. That is high variance, and the training "
        "error hides it, because each row is its own neighbor. Averaging all the rows "
        "cancels the noise, but it mixes in rows where the truth is different, so it "
        "misses in the same way in every sample. That is high bias. Error on new rows "
        "includes both, so the best number lies between.",
        look_for=[
            "You tie one neighbor to variance: the fit follows this sample's noise.",
            "You tie many neighbors to bias: distant rows have another true mean.",
            "You do not take a training error of 0, or a steady fit, as a sign of good "
            "predictions.",
        ],
    ),
    BIAS_AND_VARIANCE,
    SCALED_NEIGHBORS,
    LOCAL_LINE,
    DEPENDENCE,
]
