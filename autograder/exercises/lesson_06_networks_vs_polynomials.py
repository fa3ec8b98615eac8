"""Marking scheme of 06_networks_vs_polynomials. No key trains a network, since those fits vary."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd
from scipy import special, stats
from sklearn.linear_model import LinearRegression

from autograder.scheme import (
    Array,
    Exercise,
    Gaps,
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
    figure,
)
from course_lib import load

logistic = stats.logistic.cdf


def networks(rng: np.random.Generator) -> Iterator[tuple[Array, Array, Array, float, Array]]:
    for n, p, width, c in ((6, 1, 4, 10), (9, 3, 2, -10), (5, 2, 5, 0.5)):
        X, a, W, v = (rng.normal(size=s).round(2) for s in ((n, p), width, (p, width), width))
        yield X, a, W, round(c * rng.uniform(0.8, 1.2), 2), 2 * v
    a, W, v = (rng.normal(size=shape).round(2) for shape in (3, (3, 3), 3))
    yield rng.integers(-2, 3, (3, 3)), a, W, 0.0, v  # no shape tells rows from columns


def output(X: Array, a: Array, W: Array, c: float, v: Array, g: Method = logistic) -> Array:
    return c + np.sum([v[j] * g(a[j] + X.dot(W[:, j])) for j in range(len(v))], axis=0)


NETWORK_OUTPUT = Exercise(
    id="network_output",
    points=2,
    calls=networks,
    edge_cases=[
        *edge.any_units("v", "c"),
        edge.large_units("X", by=8),
        edge.small_units("X"),
        edge.given(
            "one row and one unit",
            X=lambda X: X[:1],
            a=lambda a: a[:1],
            W=lambda W: W[:, :1],
            v=lambda v: v[:1],
        ),
        edge.whole_numbers("X", "a", "W", "v"),
        edge.given(
            "twenty units or more",
            a=lambda a: np.tile(a, 10),
            W=lambda W: np.tile(W, 10),
            v=lambda v: np.tile(v, 10),
        ),
    ],
    right=[Right(output, "That is all that a trained network does.")],
    mistakes=[
        Mistake(
            "no logistic function",
            partial(output, g=np.asarray),
            "Your hidden units are linear, and a sum of lines is just another line. Pass each "
            "unit through the logistic function.",
        ),
        Mistake(
            "output squashed",
            lambda *network: logistic(output(*network)),
            "Your predictions all lie between 0 and 1. In regression only the hidden units use "
            "the logistic function; the output is a plain sum.",
        ),
        Mistake(
            "an intercept left out",
            [
                lambda X, a, W, c, v: output(X, a, W, 0, v),
                lambda X, a, W, c, v: output(X, 0 * a, W, c, v),
            ],
            "Either `a` or `c` is missing. Each hidden unit has an intercept, as has the output.",
            share=0.5,
        ),
        Mistake(
            "sign in the exponent",
            partial(output, g=stats.logistic.sf),
            "Your steps fall from 1 to 0. Check the sign in the exponent, or use `expit`.",
            share=0.5,
        ),
        Mistake(
            "intercept added for every unit",
            lambda X, a, W, c, v: output(X, a, W, c * len(v), v),
            "You add `c` once for each hidden unit. It belongs outside the sum.",
            share=0.5,
        ),
        Mistake(
            "parentheses in the exponent",
            lambda X, a, W, c, v: output(X, a, -W, c, v),
            "The minus sign in your exponent reaches `a` but not the predictors. Put the whole "
            "sum in parentheses, or use `expit`.",
            share=0.5,
        ),
        Mistake(
            "another activation",
            [partial(output, g=np.tanh), partial(output, g=lambda z: np.maximum(z, 0))],
            "Your hidden units use tanh or ReLU, as many libraries do. This lesson's use the "
            "logistic function.",
            share=0.5,
        ),
        Mistake(
            "intercepts outside the units",
            lambda X, a, W, c, v: c + (a + logistic(X @ W)) @ v,
            "`a` is added after the logistic function, so it lifts each step and does not move it "
            "sideways. It belongs inside.",
        ),
        Mistake(
            "units merged",
            [
                lambda X, a, W, c, v: c + logistic((a + X @ W) @ v),
                lambda X, a, W, c, v: c + logistic((a + X @ W) * v).sum(axis=1),
            ],
            "`v` is applied before the logistic function here. Each unit is passed through it "
            "first, and weighted afterward.",
        ),
        Mistake(
            "units not weighted and added",
            [
                lambda X, a, W, c, v: output(X, a, W, c, np.ones(len(v))),
                lambda X, a, W, c, v: output(X, a, W, c, v / len(v)),
                lambda X, a, W, c, v: c + v * logistic(a + X @ W),
            ],
            "The hidden units are right. Each prediction should be `c` plus their sum, with each "
            "unit multiplied by its entry of `v`.",
            share=0.5,
        ),
    ],
    steps=[
        Step("the inputs of the hidden units", lambda X, a, W, c, v: a + X @ W),
        Step("the outputs of the hidden units", lambda X, a, W, c, v: special.expit(a + X @ W)),
    ],
    hints=[
        "First find the value of every hidden unit for every row: a table of n rows and H columns.",
        "`@` multiplies matrices, and `expit` works on a whole array.",
        "Multiply the predictors by their weights, add the units' intercepts, and apply `expit`. "
        "Then weight the columns, sum them, and add the last intercept.",
    ],
    otherwise="If `a` and `W` are all 0, every hidden unit equals 0.5.",
)


def penguins_and_steps(rng: np.random.Generator) -> Iterator[tuple[Array, Array, Array, Array]]:
    penguins = load("penguins")[["flipper_length_mm", "body_mass_g"]]
    for n, centers in ((40, [192, 214]), (55, [188, 202, 217])):
        flipper, mass = penguins.sample(n, random_state=rng).to_numpy(float).T
        w = rng.uniform(0.25, 0.4, len(centers)).round(2)
        yield flipper, mass, (-w * centers).round(2), w
    x, w = rng.uniform(-3, 3, 30).round(2), np.array([3.0, -2.0])  # every sign occurs
    yield x, (-5 - 2 * x + rng.normal(0, 0.5, 30)).round(2), np.array([-3.0, -2.5]), w


def output_weights(x: Array, y: Array, a: Array, w: Array, *, intercept: bool = True) -> Array:
    units = np.transpose([logistic(a[j] + w[j] * x) for j in range(len(a))])
    fit = LinearRegression(fit_intercept=intercept).fit(units, y)
    return np.append(fit.intercept_, fit.coef_) if intercept else fit.coef_


def regressed_on(columns: Method) -> Method:
    """The coefficients of `columns(x, a, w)`, intercept first, where `x` is a column."""
    return lambda x, y, a, w: np.linalg.lstsq(
        np.insert(columns(x[:, None], a, w), 0, 1, axis=1), y
    )[0]


def one_unit_at_a_time(x: Array, y: Array, a: Array, w: Array) -> list[float]:
    units = logistic(a + np.outer(x, w))
    heights = [np.polyfit(unit, y, 1)[0] for unit in units.T]
    return [y.mean() - units.mean(axis=0) @ heights, *heights]


OUTPUT_WEIGHTS = Exercise(
    id="fit_output_weights",
    points=3,
    optional=True,
    calls=penguins_and_steps,
    edge_cases=[
        *edge.any_numbers("y"),
        edge.whole_numbers("y") & edge.repeated_rows("x", "y"),
        edge.many_rows("x", "y"),
        edge.given("one hidden unit", a=lambda a: a[:1], w=lambda w: w[:1]),
        edge.given("integers in `x`", x=lambda x: x.round().astype(int)),
        edge.given(
            "six hidden units",
            a=lambda x: -np.quantile(x, np.arange(1, 7) / 7).round() / 2,
            w=np.full(6, 0.5),
        ),
    ],
    right=[Right(output_weights, "With its hidden units fixed, a network is a linear model.")],
    mistakes=[
        Mistake(
            "no intercept fitted",
            partial(output_weights, intercept=False),
            "This fit has no intercept, so the steps must also make up the overall level. "
            "`sm.OLS` does not add one for you.",
        ),
        Mistake(
            "intercept not first",
            [
                lambda *data: output_weights(*data)[1:],
                lambda *data: np.roll(output_weights(*data), -1),
            ],
            "The fit is right, but your result does not start with its intercept.",
            share=0.5,
        ),
        Mistake(
            "sign in the exponent",
            lambda x, y, a, w: output_weights(x, y, -a, -w),
            "Your steps fall from 1 to 0, which flips the sign of every height. Check the "
            "exponent, or use `expit`.",
            share=0.5,
        ),
        Mistake(
            "another activation",
            [
                regressed_on(lambda x, a, w: np.tanh(a + w * x)),
                regressed_on(lambda x, a, w: np.maximum(a + w * x, 0)),
            ],
            "Your hidden units use tanh or ReLU, as many libraries do. This lesson's use the "
            "logistic function.",
            share=0.5,
        ),
        Mistake(
            "no logistic function",
            regressed_on(lambda x, a, w: a + w * x),
            "Your hidden units are linear, so together they can fit only a line. Pass each "
            "through the logistic function.",
        ),
        Mistake(
            "x among the predictors",
            regressed_on(lambda x, a, w: np.hstack([x, logistic(a + w * x)])),
            "This regression has `x` itself as a predictor. The output sees only the hidden units.",
        ),
        Mistake(
            "one unit at a time",
            one_unit_at_a_time,
            "Each height here comes from a fit to one unit alone. The units overlap, so fit them "
            "all together.",
        ),
    ],
    steps=[
        Step("the inputs of the hidden units", lambda x, y, a, w: a + np.outer(x, w)),
        Step(
            "the outputs of the hidden units", lambda x, y, a, w: special.expit(a + np.outer(x, w))
        ),
    ],
    hints=[
        "Make one column for each hidden unit. What remains is multiple regression.",
        "`np.column_stack` joins columns, and `sm.add_constant` puts a column of ones first.",
        "Compute each unit at every `x`, regress `y` on those columns and an intercept, and return "
        "the coefficients.",
    ],
    otherwise="The predictors are the H hidden units only. `x` itself is not one of them.",
)


# Only the mean of the two middle values puts widths 2 and 4, and no other, near the best.
UNEVEN_WIDTHS = pd.DataFrame(
    {
        "model": [1, 1, 2, 2, 2, 2, 4, 4, 8, 8],
        "resample": [0, 1, 0, 1, 2, 3, 0, 1, 0, 1],
        "train_mse": [5.0, 6.0, 4.0, 5.0, 4.5, 5.5, 3.0, 4.0, 2.0, 3.0],
        "val_mse": [6.0, 20.0, 13.0, 15.0, 7.0, 5.0, 10.0, 11.0, 11.0, 12.0],
    }
)


def width_tables(rng: np.random.Generator) -> Iterator[tuple[pd.DataFrame, float]]:
    widths = [1, 2, 3, 5, 8, 12, 20]
    for count, slack, level in ((7, 0.1, 0.2), (9, 0.25, 6), (5, 0.15, 30)):
        typical = level * np.repeat([3, 1.4, 1.05, 1, 1.1, 1.2, 1.5], count)
        stalled = np.where(rng.random(len(typical)) < 0.12, 5, 1)
        model = np.repeat(widths, count)
        table = {
            "model": model,
            "resample": np.tile(np.arange(count), len(widths)),
            "train_mse": level * rng.uniform(0.9, 1.1, len(model)) / model**0.3,
            "val_mse": typical * stalled * rng.lognormal(0, 0.1, len(model)),
        }
        yield pd.DataFrame(table).round(4), slack
    # Shuffled rows. One median is exactly 1.25 times the best, and poor widths lie between.
    medians = 4.0 * rng.integers(2, 9) * np.array([1.25, 2, 1.5, 1, 3, 1.375, 1.125])
    errors = pd.DataFrame({"model": np.repeat(widths, 3), "resample": np.tile(range(3), 7)})
    errors["train_mse"] = rng.uniform(4, 6, 21).round(4)
    errors["val_mse"] = np.add.outer(medians, [-1, 0, 2]).ravel()
    yield errors.sample(frac=1, random_state=rng), 0.25


def near_best(
    errors: pd.DataFrame,
    slack: float,
    *,
    column: str = "val_mse",
    center: Method = np.median,
    relative: bool = True,
) -> set[int]:
    centers = {H: center(errors.loc[errors["model"] == H, column]) for H in set(errors["model"])}
    best = min(centers.values())
    return {H for H in centers if centers[H] - best <= slack * (best if relative else 1)}


def medians_of(errors: pd.DataFrame) -> pd.Series:
    return errors.groupby("model")["val_mse"].median()


def positions_of_best(errors: pd.DataFrame, slack: float) -> set[int]:
    return set(np.flatnonzero(medians_of(errors).index.isin(near_best(errors, slack))).tolist())


GOOD_WIDTHS = Exercise(
    id="good_widths",
    points=2,
    optional=True,
    calls=width_tables,
    edge_cases=[
        *edge.any_units("val_mse"),
        edge.given(slack=0.0),
        edge.given(slack=4.0),
        edge.given("even and unequal numbers of resamples", errors=UNEVEN_WIDTHS, slack=0.1),
        edge.given(
            "a width of 0 as the best, and another that mostly stalls",
            errors=pd.DataFrame(
                {
                    "model": [0, 2, 4] * 3,
                    "resample": np.repeat([0, 1, 2], 3),
                    "train_mse": 0.05,
                    "val_mse": [0.1, 0.104, 0.1, 0.1, 0.104, 50, 0.1, 0.3, 90],
                }
            ),
            slack=0.1,
        ),
    ],
    never=[Negative()],
    right=[Right(near_best, "Any of these predicts well, and the smallest is the simplest.")],
    mistakes=[
        Mistake(
            "mean, not median",
            partial(near_best, center=np.mean),
            "You compared means. One stalled fit can push a good width out of the range, which is "
            "why this exercise asks for medians.",
            share=0.5,
        ),
        Mistake(
            "training error used",
            partial(near_best, column="train_mse"),
            "These widths have the lowest training error, which always favors wide networks. "
            "Which column measures prediction?",
        ),
        Mistake(
            "slack added",
            partial(near_best, relative=False),
            "You added `slack` to the best median, so the answer depends on the units of y. It is "
            "a share of the best median.",
            share=0.5,
        ),
        Mistake(
            "width on the limit left out",
            lambda errors, slack: near_best(errors, slack - 1e-9),
            "A width whose median is exactly at the limit also counts: the exercise says 'at "
            "most'.",
            share=0.5,
        ),
        Mistake(
            "positions, not widths",
            positions_of_best,
            "These are the positions of the right widths. Return the widths themselves, which are "
            "the labels.",
            share=0.5,
        ),
        Mistake(
            "best single fit",
            partial(near_best, center=np.min),
            "This compares each width's best single fit, which rewards luck. Use the median over "
            "the resamples.",
        ),
        Mistake(
            "one width only",
            [
                lambda errors, slack: [min(near_best(errors, slack))],
                lambda errors, slack: [medians_of(errors).idxmin()],
            ],
            "This is just one of the good widths. Return every width that is within the limit.",
        ),
        Mistake(
            "the other widths",
            lambda errors, slack: set(errors["model"]) - near_best(errors, slack),
            "These are the widths beyond the limit. Lower error is better.",
        ),
        Mistake(
            "limit from all the rows",
            lambda errors, slack: set(
                (medians := medians_of(errors)).index[
                    medians <= (1 + slack) * errors["val_mse"].median()
                ]
            ),
            "Your limit starts from the median of all the rows together. It should start from the "
            "lowest of the widths' own medians.",
        ),
    ],
    steps=[
        Step(
            "the median error of each model",
            lambda errors, slack: medians_of(errors),
        ),
        Step(
            "the cutoff",
            lambda errors, slack: (1 + slack) * medians_of(errors).min(),
        ),
    ],
    hints=[
        "Reduce each width to one number, and then compare those numbers with the best of them.",
        "`groupby` and `.median()` give a Series whose index holds the widths.",
        "Compute the cutoff from the lowest median. Keep the index labels at or below it.",
    ],
    otherwise="Return the widths themselves, and not their positions or their errors.",
)


def shapes(rng: np.random.Generator) -> Iterator[tuple[int, list[int]]]:
    for depth in (1, 2, 3, 5):
        yield int(rng.integers(2, 9)), rng.integers(2, 12, depth).tolist()


def links(p: int, widths: list[int]) -> int:
    return int(np.dot([p, *widths], [*widths, 1]))


def weights(p: int, widths: list[int]) -> int:
    return links(p, widths) + sum(widths) + 1


COUNT_WEIGHTS = Exercise(
    id="count_network_weights",
    points=2,
    optional=True,
    calls=shapes,
    edge_cases=[
        edge.given(p=1, widths=[3, 3, 1]),
        edge.given(p=784, widths=[300, 300]),
        edge.given(p=2, widths=[1] * 12),
        edge.given(p=3, widths=[]).or_an_error(),
    ],
    right=[Right(weights, "Two neighboring layers cost about the product of their widths.")],
    mistakes=[
        Mistake(
            "intercepts not counted",
            [
                links,
                lambda p, widths: links(p, widths) + 1,
                lambda p, widths: weights(p, widths) - 1,
                lambda p, widths: links(p, widths) + len(widths) + 1,
                lambda p, widths: links(p, widths) + len(widths),
            ],
            "The links are all there, but some intercepts are not. Every hidden unit has one, and "
            "so has the output.",
            share=0.5,
        ),
        Mistake(
            "output not counted",
            lambda p, widths: weights(p, widths) - widths[-1] - 1,
            "Your count stops at the last hidden layer. The output has weights too.",
            share=0.5,
        ),
        Mistake(
            "layers side by side",
            [
                lambda p, widths: weights(p, [sum(widths)]),
                lambda p, widths: weights(p, widths[:1]),
            ],
            "This is the count for a single hidden layer. In a deep network, each layer takes its "
            "inputs from the layer before.",
        ),
        Mistake(
            "intercepts for the inputs",
            [
                lambda p, widths: weights(p, widths) + p,
                lambda p, widths: weights(p, widths) + p - 1,
            ],
            "The links are all there, but this also gives the predictors intercepts. Only the "
            "hidden units and the output have one.",
            share=0.5,
        ),
        Mistake(
            "predictors not counted",
            [
                lambda p, widths: weights(1, widths),
                lambda p, widths: weights(widths[0], widths[1:]),
            ],
            "This count does not depend on `p`. Each unit of the first hidden layer has a weight "
            "for every predictor.",
        ),
        Mistake(
            "every layer fed by the predictors",
            [
                lambda p, widths: (p + 1) * sum(widths) + widths[-1] + 1,
                lambda p, widths: sum(weights(p, [width]) for width in widths),
            ],
            "Every hidden layer takes `p` inputs here. Only the first does: each later one takes "
            "the units of the layer before.",
        ),
    ],
    steps=[
        Step("the sizes of the layers", lambda p, widths: [p, *widths, 1]),
    ],
    hints=[
        "Each unit is a small regression on the layer before it. How many coefficients is that?",
        "List the sizes of all the layers, from the predictors to the one output.",
        "For each neighboring pair of sizes, multiply the later by one more than the earlier. Add.",
    ],
    otherwise="With 2 predictors and widths [3, 2], the layers have 9, 8 and 3 weights.",
)


def contests(rng: np.random.Generator) -> Iterator[tuple[pd.DataFrame, str, str]]:
    names = ["Degree 5", "H = 2", "H = 6"]
    for count, first, second in ((40, "H = 6", "Degree 5"), (105, "Degree 5", "H = 2")):
        hardness = rng.uniform(1, 3, count)
        table = pd.DataFrame(
            {
                "model": np.repeat(names, count),
                "resample": np.tile(np.arange(count), len(names)),
                "train_mse": rng.uniform(0.5, 1, 3 * count),
                "val_mse": (hardness + rng.normal([0.5, 0.2, 0.0], 0.2, (count, 3)).T).ravel(),
            }
        )
        table.loc[table["resample"] < 3, "val_mse"] = 2.0  # ties, which count too
        if first == "Degree 5":
            table.loc[5, "val_mse"] += 1.5  # and so does one bad fit
        yield table.round(3).sample(frac=1, random_state=rng, ignore_index=True), first, second


def histogram(
    combine: Method, *, column: str = "val_mse", order: str | None = "resample"
) -> Method:
    """The figure of `combine(first, second)`, with each model's rows sorted by `order`."""

    def draw(errors: pd.DataFrame, *names: str) -> object:
        rows = errors.sort_values(order) if order else errors
        samples = [rows.loc[rows["model"] == name, column].to_numpy() for name in names]
        return figure(
            histograms=np.atleast_2d(combine(*samples)),
            min_bins=10,
            xlabel="difference minus MSE",
            ylabel="count resamples density",
        )

    return draw


DIFFERENCES = Exercise(
    id="plot_error_differences",
    points=2,
    optional=True,
    calls=contests,
    edge_cases=[
        edge.given(
            "a model whose name begins another's, and resamples numbered 1, 3, 5 and so on",
            errors=lambda errors: errors.assign(
                model=errors["model"].replace("H = 2", "H = 60"),
                resample=2 * errors["resample"] + 1,
            ),
        )
    ],
    never=[Gaps()],
    right=[Right(histogram(np.subtract), "Each difference comes from one shared resample.")],
    mistakes=[
        Mistake(
            "pairing lost",
            [histogram(np.subtract, order=order) for order in (None, "val_mse")],
            "You subtracted errors from different resamples, so the spread is wrong. The rows may "
            "come in any order: match them by `resample`.",
        ),
        Mistake(
            "order reversed",
            histogram(lambda first, second: second - first),
            "This is the second model minus the first, so the winner appears as the loser.",
            share=0.5,
        ),
        Mistake(
            "two histograms",
            histogram(lambda first, second: [first, second]),
            "These are the two models' own errors, which hide the pairing. Subtract within each "
            "resample, and draw one histogram.",
        ),
        Mistake(
            "training error used",
            histogram(np.subtract, column="train_mse"),
            "These are differences in training error, which rewards overfitting.",
        ),
        Mistake(
            "signs dropped",
            histogram(lambda first, second: abs(first - second)),
            "These are the sizes of the differences, which hide which model won. Keep their signs.",
            share=0.5,
        ),
        Mistake(
            "ratios, not differences",
            histogram(np.divide),
            "These are ratios of the two errors. The exercise asks for the first minus the second.",
            share=0.5,
        ),
        Mistake(
            "mean subtracted",
            histogram(lambda first, second: first - second.mean()),
            "This subtracts the second model's average error, so each resample's luck stays in. "
            "Subtract its error on the same resample.",
        ),
    ],
    steps=[
        Step(
            "the difference in each resample",
            lambda errors, first, second: (
                errors.pivot(index="resample", columns="model", values="val_mse")[
                    [first, second]
                ].to_numpy()
                @ [1, -1]
            ),
        )
    ],
    hints=[
        "Each resample gives one difference. Line up the two models by resample first.",
        "`pivot` makes a table with a row for each resample and a column for each model.",
        "Pivot, subtract one named column from the other, and pass the result to `plt.hist`.",
    ],
    otherwise="pandas subtracts by index label, so the index must be the resample.",
)


def differences_and_ratios(rng: np.random.Generator) -> Iterator[tuple[Array, float]]:
    for count, ratio, mean in ((12, 0.25, 6), (40, 0.68, 0.5), (20, 0.11, -6)):
        yield rng.normal(mean, 3, count).round(2), ratio


def interval(
    differences: Array, ratio: float, *, ddof: int = 1, multiplier: Method = stats.t.isf
) -> Array:
    count = len(differences)
    se = stats.sem(differences, ddof=ddof) * np.sqrt(1 + count * ratio)
    return differences.mean() + np.array([-se, se]) * multiplier(0.025, count - 1)


def with_error(error: Method) -> Method:
    """The t interval whose standard error is `error(SD, B, ratio)`."""

    def ends(differences: Array, ratio: float) -> Array:
        se = error(differences.std(ddof=1), len(differences), ratio)
        return differences.mean() + np.array([-se, se]) * special.stdtrit(
            len(differences) - 1, 0.975
        )

    return ends


WRONG_MULTIPLIERS: list[Method] = [
    lambda tail, df: stats.norm.isf(tail),
    lambda tail, df: 1.96,
    lambda tail, df: stats.t.isf(2 * tail, df),
]
CORRECTED_INTERVAL = Exercise(
    id="corrected_interval",
    points=3,
    calls=differences_and_ratios,
    edge_cases=[
        *edge.any_numbers("differences"),
        edge.around_zero("differences") & edge.many_rows("differences"),
        edge.few_rows(2, "differences"),
        edge.given(ratio=3.0),
        edge.given(ratio=0.001),
        edge.given(ratio=0.0),
        edge.zero_sum("differences"),
    ],
    parts=("lower", "upper"),
    right=[Right(interval, "No number of resamples can shrink this interval to a point.")],
    mistakes=[
        Mistake(
            "no correction",
            lambda differences, ratio: interval(differences, 0),
            "This is the ordinary interval, which treats each resample as new data. Where does "
            "`ratio` enter?",
        ),
        Mistake(
            "ratio divided by B",
            lambda differences, ratio: interval(differences, ratio / len(differences)),
            "You divided `ratio` by B as well, so your interval still shrinks to a point as B "
            "grows. Check the parentheses.",
        ),
        Mistake(
            "variance divided by B",
            partial(interval, ddof=0),
            "Your variance divides by B, as NumPy's does by default. Look at `ddof`.",
            share=0.5,
        ),
        Mistake(
            "wrong multiplier",
            [partial(interval, multiplier=wrong) for wrong in WRONG_MULTIPLIERS],
            "The standard error is right, but its multiplier is not. Use the t distribution, with "
            "2.5% in each tail.",
            share=0.5,
        ),
        Mistake(
            "ends swapped",
            lambda *data: interval(*data)[::-1],
            "The upper end comes first. `stats.t.ppf(0.025, ...)` is negative: check your signs.",
            share=0.5,
        ),
        Mistake(
            "divided by the root of B again",
            partial(interval, multiplier=lambda tail, df: stats.t.isf(tail, df) / (df + 1) ** 0.5),
            "You divided by the square root of B as well. The lesson's formula is already the "
            "variance of the mean.",
        ),
        Mistake(
            "root misplaced",
            [
                with_error(lambda s, B, ratio: s**2 * (1 / B + ratio)),
                with_error(lambda s, B, ratio: s * (1 / B + ratio)),
                with_error(lambda s, B, ratio: s**2 * np.sqrt(1 / B + ratio)),
                with_error(lambda s, B, ratio: np.sqrt(s * (1 / B + ratio))),
                with_error(lambda s, B, ratio: s * (1 / np.sqrt(B) + ratio)),
            ],
            "A square root is missing or misplaced. The lesson's formula, with the variance of "
            "the differences in it, is a variance. Take the root of all of it.",
        ),
        Mistake(
            "ratio not scaled",
            with_error(lambda s, B, ratio: np.sqrt(s**2 / B + ratio)),
            "`ratio` is added to a variance, though it has no units. The variance of the "
            "differences multiplies both terms.",
        ),
        Mistake(
            "another correction",
            [
                with_error(lambda s, B, ratio: s * np.sqrt(ratio)),
                with_error(lambda s, B, ratio: s * np.sqrt(1 + ratio)),
                with_error(lambda s, B, ratio: s * np.sqrt(1 / B + 1 / ratio)),
                with_error(lambda s, B, ratio: s * np.sqrt(1 / B + ratio / (1 - ratio))),
                with_error(lambda s, B, ratio: s / np.sqrt(B + ratio)),
                with_error(lambda s, B, ratio: s * np.sqrt(ratio / B)),
            ],
            "The variance of the differences is multiplied by the wrong factor. It has two terms: "
            "one over B, and `ratio` just as it is given.",
        ),
        Mistake(
            "percentiles of the differences",
            lambda differences, ratio: np.quantile(differences, [0.025, 0.975]),
            "This range holds 95% of the single differences. The exercise asks for a t interval "
            "for their mean.",
        ),
    ],
    steps=[
        Step("the mean difference", lambda d, ratio: d.mean()),
        Step(
            "the corrected standard error",
            lambda d, ratio: d.std(ddof=1) * np.sqrt(1 / len(d) + ratio),
        ),
        Step("the t quantile", lambda d, ratio: stats.t.ppf(0.975, len(d) - 1)),
    ],
    hints=[
        "It is the usual t interval for a mean, with a larger standard error.",
        "`stats.t.ppf` gives the multiplier, and `np.var` takes `ddof`.",
        "Take the root of the corrected variance, multiply it by the t quantile, and go that far "
        "to each side of the mean.",
    ],
    otherwise="Test it: differences of 0 and 2, with a ratio of 0.5, have an SE of 1.41.",
)

MISS_RATIO = Value(
    id="miss_ratio",
    points=2,
    answer=1.58,
    within=0.06,
    message="Point by point, the fit is worse on what it has not seen. The validation sum was "
    "smaller only because it has fewer terms.",
    mistakes=[
        Mistake(
            "sums compared",
            0.71,
            "This divides one sum by the other. How many squared misses does each sum hold?",
        ),
        Mistake(
            "sums compared, upside down",
            1.41,
            "This divides the training sum by the validation sum. How many squared misses does "
            "each hold?",
        ),
        Mistake(
            "upside down",
            0.63,
            "Both averages are right. Which of them goes on top?",
            share=0.5,
        ),
        Mistake(
            "distinct rows counted",
            1.06,
            "The training sum counts a point each time it is drawn. How many draws are there?",
        ),
        Mistake(
            "counts swapped",
            0.31,
            "Each sum is divided by the other's number of terms. Which set is the smaller?",
        ),
    ],
    otherwise="Find a typical squared miss for each set, and divide validation by training.",
    hints=[
        "Both numbers are sums. Do they add up equally many misses?",
        "The training sum has a term for each of the 90 draws.",
        "Divide each sum by its number of terms, and then divide the two results.",
    ],
)


def with_ties(runs: pd.DataFrame) -> pd.DataFrame:
    tied = runs["val_mse"].mask(runs["resample"] % 4 == 0, runs["rival_val_mse"])
    return runs.assign(val_mse=tied, resample=2 * runs["resample"] + 1)


def restarts(rng: np.random.Generator) -> Iterator[tuple[pd.DataFrame]]:
    """Networks about as good as their rival. A stalled start is poor in training too."""
    for count, starts in ((60, 5), (37, 4), (49, 6)):
        resample, start = np.indices((count, starts)).reshape(2, -1)
        hardness = rng.lognormal(-2.4, 0.2, count)
        stalled = np.where(rng.random(len(start)) < 0.2, rng.uniform(2, 5, len(start)), 1)
        table = {
            "resample": resample,
            "start": start,
            "train_mse": stalled * rng.lognormal(-2.9, 0.05, len(start)),
            "val_mse": stalled * hardness[resample] * rng.lognormal(0, 0.1, len(start)),
            "rival_val_mse": (hardness * rng.lognormal(0, 0.05, count))[resample],
        }
        runs = pd.DataFrame(table).round(7)
        yield (runs.sample(frac=1, random_state=rng) if starts == 4 else runs,)


def by_start(runs: pd.DataFrame, column: str) -> Array:
    return runs.pivot(index="resample", columns="start", values=column).to_numpy()


def kept_errors(runs: pd.DataFrame, by: str = "train_mse", pick: Method = np.argmin) -> Array:
    errors = by_start(runs, "val_mse")
    return errors[np.arange(len(errors)), pick(by_start(runs, by), axis=1)]


def kept_by(score: Method) -> Method:
    """The validation errors of the starts with the lowest `score(training, validation)`."""

    def errors(runs: pd.DataFrame) -> Array:
        train, val = by_start(runs, "train_mse"), by_start(runs, "val_mse")
        return val[np.arange(len(val)), score(train, val).argmin(axis=-1)]

    return errors


def win_rate(errors: Method) -> Method:
    """The share of wins, if `errors(runs)` has a row of the network's errors for each resample."""
    return lambda runs: np.mean(by_start(runs, "rival_val_mse")[:, 0] > errors(runs).T)


WIN_RATE = Referee(
    id="network_win_rate",
    points=4,
    calls=restarts,
    never=[Gaps()],
    edge_cases=[
        edge.small_units("train_mse", "val_mse", "rival_val_mse"),
        edge.given("some ties, and resamples numbered 1, 3, 5 and so on", runs=with_ties),
    ],
    conclusion="a win in {0:.0%} of the resamples of a practice table",
    right=[
        Right(
            win_rate(kept_errors),
            "The start is now chosen without the validation points. In the report, the network had "
            "five tries at them and the polynomial one.",
        )
    ],
    flawed=Mistake(
        "start chosen by validation error",
        win_rate(partial(kept_errors, by="val_mse")),
        "Could you choose among the starts in this way if the points left out were truly new? "
        "Count how many looks at them each side gets.",
    ),
    mistakes=[
        Mistake(
            "restarts not used",
            [
                win_rate(lambda runs: by_start(runs, "val_mse")),
                win_rate(lambda runs: by_start(runs, "val_mse")[:, 0]),
                win_rate(lambda runs: by_start(runs, "val_mse").mean(axis=1)),
                win_rate(lambda runs: np.median(by_start(runs, "val_mse"), axis=1)),
                win_rate(lambda runs: by_start(runs, "val_mse")[:, -1]),
            ],
            "The network no longer peeks, but now its stalled fits count against it. One good fit "
            "should be kept. How can you tell a stalled fit without the validation points?",
            share=0.5,
        ),
        Mistake(
            "worst start kept",
            [
                win_rate(partial(kept_errors, by=by, pick=np.argmax))
                for by in ("train_mse", "val_mse")
            ],
            "This keeps the start with the highest error, which is often a stalled one.",
        ),
        Mistake(
            "training error against validation error",
            win_rate(lambda runs: by_start(runs, "train_mse").min(axis=1)),
            "You compare the network's training error with the polynomial's validation error. "
            "Choosing a fit and judging it need different columns.",
        ),
        Mistake(
            "chosen by both errors",
            [
                win_rate(kept_by(np.add)),
                win_rate(kept_by(lambda train, val: val - train)),
                win_rate(kept_by(lambda train, val: abs(val - train))),
            ],
            "The validation errors still have a say in which start is kept, so they still flatter "
            "it. Choose without them.",
        ),
        Mistake(
            "one start for all resamples",
            [
                win_rate(kept_by(lambda train, val: train.mean(axis=0))),
                win_rate(kept_by(lambda train, val: val.mean(axis=0))),
            ],
            "This keeps the same start in every resample, so its stalled fits count against the "
            "network. Choose within each resample.",
            share=0.5,
        ),
        Mistake(
            "the rival's wins",
            lambda runs: 1 - win_rate(kept_errors)(runs),
            "The contest is fair now, but this is the share that the polynomial wins. Lower error "
            "is better.",
            share=0.5,
        ),
        Mistake(
            "count, not share",
            lambda runs: win_rate(kept_errors)(runs) * runs["resample"].nunique(),
            "The contest is fair now, but this is the number of wins. Return their share of the "
            "resamples.",
            share=0.5,
        ),
    ],
    steps=[Step("the validation errors of the fits that are kept", kept_errors)],
    hints=[
        "Choosing among the starts is a part of fitting. Which points may fitting use?",
        "A stalled fit is poor on its own training draws too.",
        "Keep each resample's start with the lowest training error. Judge it by validation error.",
    ],
    otherwise="Keep one row for each resample, and return a share from 0 to 1.",
)

HEADLINE = Value(
    id="headline",
    points=2,
    answer="d",
    explanations={
        "a": "Look at all three intervals. Does each one exclude 0?",
        "b": "Two of the regressions bend. Check the interval of each.",
        "c": "An interval that holds 0 holds other differences too. Can it show equality?",
        "d": "Against a regression with both curves and products, no lead is shown. Even the lead "
        "over the lines is under a tenth of the MSE: age and sex say little about one person.",
    },
    hints=[
        "A lead is clear when a difference of 0 is ruled out.",
        "Parallel curves have no interaction. Products of age and sex supply one.",
        "Mark the rivals whose interval lies wholly above 0. What do they have in common?",
    ],
)

ITEMS = [
    NETWORK_OUTPUT,
    MISS_RATIO,
    Question(
        id="early_stopping_hides",
        answer="a",
        explanations={
            "a": "Either one keeps a wide network from using its spare units to fit noise.",
            "b": "It very likely has, but that would not explain why it also validates well.",
            "c": "More resamples would measure the same restrained networks more precisely.",
            "d": "If the curve needed 64 steps, 4 units would not have done as well.",
        },
    ),
    WIN_RATE,
    CORRECTED_INTERVAL,
    Question(
        id="resamples_not_new_data",
        answer="c",
        explanations={
            "a": "Every resample shares the accidents of one sample. Equally good models gave "
            "small p-values too.",
            "b": "With 10,000 resamples, even a tiny lead gives a tiny p-value.",
            "c": "That is all it shows. It may also lead on new data, but this test cannot say.",
            "d": "The paired test allows for that by taking differences. Its limit is that all "
            "the resamples come from one data set.",
        },
    ),
    OwnWords(
        id="why_resamples_are_not_new",
        model="More resamples tell him more exactly which model does better on these 100 patients. "
        "But every resample is drawn from those patients, and shares their accidents. His p-value "
        "will shrink toward 0 even if the models are equally good for patients in general. To "
        "learn about those, he needs more patients, or a test that allows for the luck of the "
        "sample, such as the corrected one.",
        look_for=[
            "You separate the luck of the resampling from the luck of the sample.",
            "You say that his p-value will become small even for equally good models.",
            "You say what would help: new patients, or a standard error that does not vanish.",
        ],
    ),
    HEADLINE,
    OUTPUT_WEIGHTS,
    GOOD_WIDTHS,
    COUNT_WEIGHTS,
    DIFFERENCES,
]
