"""Marking scheme of 12_neighbors_and_splines."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd
import statsmodels.api as sm
from scipy import stats
from scipy.interpolate import make_lsq_spline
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
    Question,
    Right,
    Step,
    Unsorted,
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


NEIGHBOR_AVERAGE = Exercise(
    id="neighbor_average",
    points=2,
    calls=points_and_targets,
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
    ],
    steps=[
        Step(
            "the distances from each new point", lambda x, y, x_new, m: np.abs(x_new[:, None] - x)
        ),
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
            reported(["pooled bias²", "bias"], VARIANCES),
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
            reported(["bias²"], ["pooled variance", "variance along the curve"]),
            "The squared bias is right. Your variance counts the curve's own ups and downs. It "
            "should compare different samples at one grid point. Check `axis`.",
            share=0.5,
        ),
    ],
    steps=[
        Step("the average fit at each point", lambda fits, truth: fits.mean(axis=0)),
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
    spread = {"X": X.std(), "both": pd.concat([X, X_new]).std()}.get(scale, 1)
    distances = cdist(X_new / spread, X / spread)
    nearest = distances.argsort(axis=1)[:, :m]
    weights = np.take_along_axis(distances, nearest, axis=1) ** -power
    return np.average(y.to_numpy()[nearest], weights=weights, axis=1)


SCALED_NEIGHBORS = Exercise(
    id="scaled_neighbors",
    points=2,
    optional=True,
    calls=known_and_new_wines,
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


CUBIC_SPLINE = Exercise(
    id="cubic_spline",
    points=3,
    calls=points_and_knots,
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
            partial(hinge_fit, hinge=lambda past: past.clip(0)),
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
    ],
    steps=[
        Step(
            "the cubed distances past each knot",
            lambda x, y, knots, x_new: (x[:, None] - knots).clip(0) ** 3,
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


def tricube(u: Array) -> Array:
    return np.where(abs(u) < 1, (1 - abs(u) ** 3) ** 3, 0)


def local_height(
    x: Array, y: Array, x0: float, radius: float, *, weigh: Method = tricube, degree: int = 1
) -> float:
    return sm.WLS(y, np.vander(x - x0, degree + 1), weigh((x - x0) / radius)).fit().params[-1]


LOCAL_LINE = Exercise(
    id="local_line",
    points=3,
    optional=True,
    calls=points_and_windows,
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
            lambda x, y, x0, radius: np.polyfit(x, y, 1, w=tricube((x - x0) / radius) ** 0.5)[1],
            "The line is right, but this is its intercept, the height at 0. Predict at `x0`.",
            share=0.5,
        ),
    ],
    steps=[
        Step(
            "the distances as shares of the radius",
            lambda x, y, x0, radius: np.abs(x - x0) / radius,
        ),
        Step("the weights", lambda x, y, x0, radius: tricube((x - x0) / radius)),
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


def dependence(
    X: pd.DataFrame,
    y: pd.Series,
    column: str,
    values: Array,
    *,
    knot: Method = pd.DataFrame.median,
    others: Method = lambda X: X,
) -> Wanted:
    """Of three knots, one is interior. `others` gives the rows that are averaged over."""
    center, spread = knot(X).to_numpy(), X.std().to_numpy()

    def design(rows: Array) -> Array:
        z = (rows - center) / spread
        return np.c_[np.ones(len(z)), z, z**2, z**3, z.clip(0) ** 3]

    fit = sm.OLS(y.to_numpy(), design(X.to_numpy())).fit()
    rows = np.atleast_2d(others(X))
    heights = [fit.predict(design(np.where(X.columns == column, v, rows))).mean() for v in values]
    return figure(curves=[(values, heights)], xlabel=column, ylabel="prediction dependence")


DEPENDENCE = Exercise(
    id="plot_dependence",
    points=4,
    optional=True,
    calls=wines_and_values,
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
            ],
            "The shape is right, but you held the other predictors at one typical value. Partial "
            "dependence predicts for every row, and then averages.",
            share=0.5,
        ),
        Mistake(
            "evenly spaced knots",
            partial(dependence, knot=lambda X: (X.min() + X.max()) / 2),
            "Your knots are evenly spaced, which is the default. Look at `knots=`.",
            share=0.5,
        ),
    ],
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
    BIAS_AND_VARIANCE,
    SCALED_NEIGHBORS,
    LOCAL_LINE,
    DEPENDENCE,
]
