"""Marking scheme of 01_least_squares."""

from collections.abc import Iterator
from functools import cache, partial

import numpy as np
import pandas as pd
from scipy import optimize, stats
from statsmodels.regression.linear_model import OLS, RegressionResults

from autograder.exercises.design_edges import ANY_DESIGN, ONE_DEGREE_OF_FREEDOM
from autograder.exercises.procedures.anything_here import ANYTHING_HERE
from autograder.exercises.telling_calls import mirrored
from autograder.scheme import (
    Array,
    Calls,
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
    Variables,
    Where,
    edge,
)
from course_lib import load

SPECIES = ["Adelie", "Chinstrap", "Gentoo"]
FLIPPER, MASS = "flipper_length_mm", "body_mass_g"


def points_and_lines(rng: np.random.Generator) -> Iterator[tuple[Array, Array, float, float]]:
    for n, least, signs in ((6, 0, (1, 1)), (11, 0, (1, -1)), (24, -6, (-1, 1))):
        x = rng.uniform(least, least + 10, n).round(1)
        intercept, slope = signs * rng.uniform([1, 0.5], [5, 2]).round(1)
        yield x, (intercept + slope * x + rng.normal(1, 3, n)).round(1), intercept, slope


def misses(x: Array, y: Array, intercept: float, slope: float) -> Array:
    return y - np.polyval([slope, intercept], x)


def losses(x: Array, y: Array, intercept: float, slope: float) -> Array:
    e = misses(x, y, intercept, slope)
    return np.array([e @ e, np.linalg.norm(e, 1)])


def with_ones(predictors: Array) -> Array:
    return np.insert(predictors, 0, 1, axis=1)


def regressions(rng: np.random.Generator) -> Iterator[tuple[Array, Array]]:
    for n, p, sign in ((12, 2, 1), (9, 1, 1), (25, 3, -1)):
        predictors = (rng.normal(2, 1, (n, p)) + rng.normal(0, 1, (n, 1))).round(1)
        predictors[:, 0] *= sign
        y = sign * (8 + predictors @ rng.uniform(1, 4, p)) + rng.normal(0, 2, n)
        yield predictors, y.round(1)


def one_at_a_time(predictors: Array, y: Array) -> list[float]:
    slopes = [stats.linregress(column, y).slope for column in predictors.T]
    return [y.mean() - predictors.mean(axis=0) @ slopes, *slopes]


def solved(X: Array, y: Array) -> Array:
    return np.linalg.lstsq(X, y)[0]


def intercept_afterward(predictors: Array, y: Array) -> list[float]:
    slopes = solved(predictors, y)
    return [np.mean(y - predictors @ slopes), *slopes]


def by_reciprocals(predictors: Array, y: Array) -> Array:
    X = with_ones(predictors)
    return 1 / (X.T @ X) @ X.T @ y


def designs_and_residuals(rng: np.random.Generator) -> Iterator[tuple[Array, Array]]:
    for predictors, y in regressions(rng):
        X = with_ones(predictors)
        yield X, OLS(y, X).fit().resid.round(10)


def standard_errors(X: Array, residuals: Array, lost: int | None = None) -> Array:
    """With the SSE divided by n - lost. Refitting residuals leaves them as they are."""
    fit = OLS(residuals, X).fit()
    return fit.bse if lost is None else fit.bse * np.sqrt(fit.df_resid / (len(X) - lost))


def residual_sd(X: Array, residuals: Array) -> float:
    return np.sqrt(residuals @ residuals / (len(X) - X.shape[1]))


def errors_one_at_a_time(X: Array, residuals: Array, *, as_a_mean: bool) -> Array:
    """By the formulas for a single predictor. The intercept's may be that of a mean."""
    squares = len(X) * X[:, 1:].var(axis=0)
    intercept = 1 / len(X) + (0 if as_a_mean else np.sum(X[:, 1:].mean(axis=0) ** 2 / squares))
    return residual_sd(X, residuals) * np.sqrt([intercept, *(1 / squares)])


def nested_pairs(rng: np.random.Generator) -> Iterator[tuple[float, float, int, int, int]]:
    for small, extra, n, F in ((2, 2, 16, 2.5), (1, 3, 25, 2.5), (4, 1, 40, 2.5), (3, 4, 90, 0.5)):
        large, sse = small + extra, rng.uniform(20, 200)
        gain = F * rng.uniform(0.6, 1.4) * extra / (n - large)
        yield round(sse * (1 + gain), 1), round(sse, 1), small, large, n
    yield round(rng.uniform(1.096e-4, 1.104e-4), 8), 1.09e-4, 2, 5, 900  # many rows, small units


def f_test(
    sse_small: float, sse_large: float, k_small: int, k_large: int, n: int, slip: str = ""
) -> tuple[float, float]:
    extra, remaining = k_large - k_small, n - k_large - (slip == "intercept twice")
    noise = {
        "small model": sse_small / (n - k_small),
        "small sse": sse_small / remaining,
        "small df": sse_large / (n - k_small),
    }.get(slip, sse_large / remaining)
    F = (sse_small - sse_large) / extra / noise
    degrees = {"swapped": (remaining, extra), "ks": (k_small, k_large)}.get(
        slip, (extra, remaining)
    )
    if slip in ("small model", "small df"):
        degrees = (extra, n - k_small)
    below = stats.f.cdf(F, *degrees)
    wrong = {"lower tail": below, "doubled": 2 * (1 - below), "density": stats.f.pdf(F, *degrees)}
    return F, wrong.get(slip, 1 - below)


def f_test_of(statistic: Method) -> Method:
    """`statistic` takes both SSEs, the number of extra coefficients and the large model's n - k."""

    def test(small: float, large: float, k_small: int, k_large: int, n: int) -> tuple[float, float]:
        degrees = k_large - k_small, n - k_large
        F = statistic(small, large, *degrees)
        return F, stats.f.sf(F, *degrees)

    return test


def colonies(rng: np.random.Generator) -> Iterator[tuple[pd.DataFrame]]:
    """Shuffled subsets, so that the species do not come in alphabetical order."""
    groups = load("penguins")[["species", FLIPPER, MASS]].groupby("species")
    for each, falling in ((15, []), (24, ["Adelie"]), (30, ["Chinstrap", "Gentoo"])):
        rows = groups.sample(each, random_state=rng).sample(frac=1, random_state=rng)
        turned = rows.groupby("species")[MASS].transform(mirrored)
        rows[MASS] = rows[MASS].mask(rows["species"].isin(falling), turned)
        yield (rows[5:] if falling else rows.reset_index(drop=True),)


def indicators(species: pd.Series) -> Array:
    return np.column_stack([species == name for name in SPECIES]).astype(float)


def own_slopes(penguins: pd.DataFrame) -> pd.Series:
    groups = penguins.groupby("species")
    return pd.Series({name: stats.linregress(g[FLIPPER], g[MASS]).slope for name, g in groups})


def for_each_species(measure: Method) -> Method:
    """`measure(flipper lengths, masses)`, in the order of `SPECIES`."""
    return lambda penguins: [
        measure(*penguins.loc[penguins["species"] == name, [FLIPPER, MASS]].to_numpy(float).T)
        for name in SPECIES
    ]


def shifts_added_to_slope(penguins: pd.DataFrame) -> Array:
    intercepts = np.array(for_each_species(lambda x, y: np.polyfit(x, y, 1)[1])(penguins))
    return own_slopes(penguins)["Adelie"] + intercepts - intercepts[0]


def slope_differences(penguins: pd.DataFrame) -> Array:
    slopes = own_slopes(penguins).to_numpy()
    return slopes - [0, slopes[0], slopes[0]]


def shared_slope(penguins: pd.DataFrame) -> Array:
    X = np.column_stack([indicators(penguins["species"]), penguins[FLIPPER]])
    return np.full(3, OLS(penguins[MASS].to_numpy(), X).fit().params[-1])


def slopes_from_one_intercept(penguins: pd.DataFrame) -> Array:
    products = indicators(penguins["species"]) * penguins[[FLIPPER]].to_numpy()
    return OLS(penguins[MASS].to_numpy(), with_ones(products)).fit().params[1:]


FAR_FROM_THE_DATA = Where(lambda penguins, flipper: abs(flipper - penguins[FLIPPER].mean()) > 50)


def new_birds(rng: np.random.Generator) -> Iterator[tuple[pd.DataFrame, int, str, float]]:
    birds = [(218, "Gentoo", 0.9), (188, "Adelie", 0.95), (197, "Chinstrap", 0.8)]
    for (penguins,), (flipper, species, level) in zip(colonies(rng), birds, strict=True):
        yield penguins, flipper + int(rng.integers(-8, 9)), species, level


def interval(
    penguins: pd.DataFrame,
    flipper: int,
    species: str,
    level: float,
    *,
    one_bird: bool = True,
    model: str = "parallel",
) -> Array:
    if model == "one species":
        penguins, model = penguins[penguins["species"] == species], "pooled"
    lengths = np.append(penguins[FLIPPER], flipper)[:, None]
    groups = indicators(pd.Series([*penguins["species"], species]))
    X = {
        "parallel": np.hstack([groups, lengths]),
        "separate": np.hstack([groups, groups * lengths]),
        "pooled": with_ones(lengths),
    }[model]
    prediction = OLS(penguins[MASS].to_numpy(), X[:-1]).fit().get_prediction(X[-1:])
    return prediction.conf_int(obs=one_bird, alpha=1 - level)[0]


def interval_from_s(multiplier: Method) -> Method:
    """The predicted mass, give or take s times `multiplier(share below the upper end, df)`."""

    def ends(penguins: pd.DataFrame, flipper: int, species: str, level: float) -> Array:
        X = np.column_stack([indicators(penguins["species"]), penguins[FLIPPER]])
        fit = OLS(penguins[MASS].to_numpy(), X).fit()
        margin = multiplier((1 + level) / 2, fit.df_resid) * np.sqrt(fit.scale)
        center = fit.params[SPECIES.index(species)] + fit.params[-1] * flipper
        return center + np.array([-margin, margin])

    return ends


@cache
def surveyed_women() -> pd.DataFrame:
    women = load("nhanes").query("sex == 'female' and 40 <= age < 80")
    return women[["age", "height_cm"]].dropna()


def clinics(rng: np.random.Generator) -> Calls:
    women = surveyed_women()
    for n, youngest in ((300, 42), (400, 72)):
        rows = women.sample(n, random_state=rng).reset_index(drop=True)
        yield rows, youngest + int(rng.integers(6))


def height_fit(women: pd.DataFrame) -> RegressionResults:
    return OLS(women["height_cm"].to_numpy(), with_ones(women[["age"]].to_numpy())).fit()


def height_range(
    women: pd.DataFrame, age: int, *, one_woman: bool = True, alpha: float = 0.05
) -> Array:
    return height_fit(women).get_prediction([[1, age]]).conf_int(obs=one_woman, alpha=alpha)[0]


def residual_range(women: pd.DataFrame, age: int) -> Array:
    """The fitted height plus the residuals' own quantiles, which assumes no normality."""
    line = np.polynomial.Polynomial.fit(women["age"], women["height_cm"], 1)
    return line(age) + np.quantile(women["height_cm"] - line(women["age"]), [0.025, 0.975])


def quantile_range(women: pd.DataFrame, age: int) -> Array:
    """Two quantile regressions. Each line is the multipliers of its dual linear program."""
    X, y = with_ones(women[["age"]].to_numpy()), women["height_cm"].to_numpy()
    duals = [optimize.linprog(-y, A_eq=X.T, b_eq=[0, 0], bounds=(q - 1, q)) for q in (0.025, 0.975)]
    return np.array([-dual.eqlin.marginals @ [1, age] for dual in duals])


def stretched_mean_range(women: pd.DataFrame, age: int) -> Array:
    ends = height_range(women, age, one_woman=False)
    return ends.mean() + (ends - ends.mean()) * np.sqrt(len(women))


def variance_range(women: pd.DataFrame, age: int) -> Array:
    fit = height_fit(women)
    return fit.params @ [1, age] + np.array([-1.96, 1.96]) * fit.scale


def sd_range(women: pd.DataFrame, age: int, sds: float, ddof: int) -> Array:
    """With hundreds of rows, the line's own error is too small to matter."""
    fit = OLS(women["height_cm"].to_numpy(), with_ones(women[["age"]].to_numpy())).fit()
    return fit.params @ [1, age] + np.array([-sds, sds]) * fit.resid.std(ddof=ddof)


def hdl_analysis(p_value: str, small: str = "age + sex", rows: str = "people") -> str:
    """An answer cell that fits HDL without smoking and with it, and reports `p_value`."""
    return (
        f"small = smf.ols('hdl ~ {small}', {rows}).fit()\n"
        f"large = smf.ols('hdl ~ {small} + smoking', {rows}).fit()\n"
        f"smoking_p = {p_value}"
    )


SMALL_AGAINST_LARGE = "large.compare_f_test(small)[1]"
SMOKING_T_TESTS = "large.pvalues.filter(like='smoking')"

ITEMS = [
    Exercise(
        id="line_losses",
        points=1,
        calls=points_and_lines,
        edge_cases=[
            *edge.any_numbers("y"),
            *edge.any_units("y", "intercept", "slope"),
            edge.around_zero("x")
            & edge.whole_numbers("x")
            & edge.whole_numbers("y")
            & edge.repeated_rows("x", "y"),
            edge.wild_value("x"),
            edge.many_rows("x", "y"),
            edge.few_rows(1, "x", "y"),
            edge.given(intercept=0.0),
            edge.given(slope=0.0),
        ],
        parts=("squared sse", "absolute abs sae"),
        right=[Right(losses, "Each loss has its own best line. Go further compares the two.")],
        mistakes=[
            Mistake(
                "means, not sums",
                [
                    lambda x, *rest: losses(x, *rest) / len(x),
                    lambda x, *rest: losses(x, *rest) / [len(x), 1],
                    lambda x, *rest: losses(x, *rest) / [1, len(x)],
                    lambda x, *rest: losses(x, *rest) / [2 * len(x), len(x)],
                ],
                "At least one of these is an average. It picks the same line, but the formulas of "
                "this lesson use the sums.",
                share=0.5,
            ),
            Mistake(
                "losses in the other order",
                lambda *call: losses(*call)[::-1],
                "Both numbers are right, but the squared loss should come first.",
                share=0.5,
            ),
            Mistake(
                "misses cancel",
                [
                    lambda *call: (losses(*call)[0], abs(misses(*call).sum())),
                    lambda *call: (losses(*call)[0], misses(*call).sum()),
                    lambda *call: (misses(*call).sum() ** 2, losses(*call)[1]),
                    lambda *call: (misses(*call).sum() ** 2, abs(misses(*call).sum())),
                ],
                "A sum here adds residuals with their signs, so misses above and below the line "
                "cancel and a poor line can score 0. Remove the signs before you add.",
            ),
            Mistake(
                "missing parentheses",
                lambda x, y, intercept, slope: losses(x, y, intercept, -slope),
                "This adds the slope term to `y` instead of subtracting it. Put parentheses "
                "around the whole fitted value.",
            ),
            Mistake(
                "squared loss rescaled",
                [lambda *call: losses(*call) ** [0.5, 1], lambda *call: losses(*call) / [2, 1]],
                "The second number is right. The first is the root or the half of the SSE, as "
                "some books define the loss. Return the plain sum of squares.",
                share=0.5,
            ),
            Mistake(
                "line refitted",
                lambda x, y, intercept, slope: losses(x, y, *np.polyfit(x, y, 1)[::-1]),
                "These are the losses of the least-squares line. Score the line that is passed "
                "in, however poor it is.",
            ),
            Mistake(
                "another line",
                [
                    lambda x, y, intercept, slope: losses(x, y, slope, intercept),
                    lambda x, y, intercept, slope: losses(x, y, 0, slope),
                    lambda x, y, intercept, slope: losses(x, y, intercept * slope, slope),
                ],
                "These are the losses of another line. Yours should have the height `intercept` "
                "at x = 0, and rise by `slope` for each unit of x.",
            ),
            Mistake(
                "distances from the mean",
                [
                    lambda x, y, intercept, slope: losses(x, y, y.mean(), 0),
                    lambda x, y, intercept, slope: losses(
                        x, np.full(len(y), y.mean()), intercept, slope
                    ),
                ],
                "These add up distances from the mean of `y`. A residual is the gap between a "
                "point and the line.",
            ),
        ],
        steps=[
            Step("the fitted values", lambda x, y, intercept, slope: intercept + slope * x),
            Step("the residuals", misses),
        ],
        hints=[
            "A residual is the observed response minus the height of the line at that x.",
            "NumPy works on whole arrays. You need `**`, `np.abs` and `np.sum`.",
            "Compute the array of residuals once. Return its two sums with a comma between them.",
        ],
        otherwise="Try it by hand: residuals of 1 and -3 give 10 and 4.",
    ),
    Exercise(
        id="normal_equations",
        function="least_squares",
        points=2,
        calls=regressions,
        edge_cases=[
            *edge.any_numbers("y"),
            *edge.any_numbers("predictors", by=1000),
            edge.whole_numbers("predictors")
            & edge.whole_numbers("y")
            & edge.repeated_rows("predictors", "y"),
            edge.constant("y"),
            edge.many_rows("predictors", "y"),
            edge.few_rows(4, "predictors", "y"),
            edge.more_columns("predictors", count=9, response="y"),
        ],
        from_scratch=["OLS", "ols", "LinearRegression"],
        right=[
            Right(
                lambda predictors, y: OLS(y, with_ones(predictors)).fit().params,
                "That one formula fits every model in this lesson but the absolute-loss line.",
            )
        ],
        mistakes=[
            Mistake(
                "no intercept",
                lambda predictors, y: OLS(y, predictors).fit().params,
                "This fit has no intercept, so it is forced through the origin and its slopes "
                "are distorted. Which column does the design matrix lack?",
            ),
            Mistake(
                "intercept last",
                lambda predictors, y: np.roll(OLS(y, with_ones(predictors)).fit().params, -1),
                "The fit is right, but the intercept is last. Coefficients come in the order of "
                "the columns.",
                share=0.5,
            ),
            Mistake(
                "one predictor at a time",
                one_at_a_time,
                "Each slope here comes from its own one-predictor fit. Correlated predictors "
                "then take credit for each other. Solve for all the coefficients at once.",
            ),
            Mistake(
                "reciprocal, not inverse",
                by_reciprocals,
                "This takes the reciprocal of each entry, as `** -1` does. That is not the inverse "
                "of a matrix. Look in `np.linalg`.",
            ),
            Mistake(
                "intercept left off",
                lambda predictors, y: solved(with_ones(predictors), y)[1:],
                "The slopes are right, but the intercept is missing. It should come first.",
                share=0.5,
            ),
            Mistake(
                "intercept added afterward",
                [
                    intercept_afterward,
                    lambda predictors, y: [y.mean(), *solved(predictors, y)],
                    lambda predictors, y: [0, *solved(predictors, y)],
                    lambda predictors, y: [1, *solved(predictors, y)],
                ],
                "These slopes come from a fit through the origin, and an intercept put in front "
                "does not mend them. It must be estimated together with them.",
            ),
            Mistake(
                "predictors centered or scaled",
                [
                    lambda predictors, y: solved(
                        with_ones(predictors - predictors.mean(axis=0)), y
                    ),
                    *(
                        lambda predictors, y, ddof=ddof: solved(
                            with_ones(stats.zscore(predictors, ddof=ddof)), y
                        )
                        for ddof in (0, 1)
                    ),
                ],
                "This intercept is the mean of `y`, as it is for centered or standardized "
                "predictors. Return the coefficients of the columns as they are given.",
            ),
            Mistake(
                "coefficients reversed",
                lambda predictors, y: solved(with_ones(predictors), y)[::-1],
                "The fit is right, but its coefficients are in reverse order. The intercept comes "
                "first.",
                share=0.5,
            ),
            Mistake(
                "fitted values",
                lambda predictors, y: with_ones(predictors) @ solved(with_ones(predictors), y),
                "These are the fitted values, one for each row. Return the coefficients that give "
                "them.",
                share=0.5,
            ),
            Mistake(
                "multiplied, not solved",
                lambda predictors, y: (X := with_ones(predictors)).T @ X @ X.T @ y,
                "This multiplies the two sides of the normal equations together. Solve them, or "
                "invert the matrix first.",
            ),
        ],
        steps=[
            Step("the design matrix", lambda predictors, y: with_ones(predictors)),
            Step(
                "the matrix XᵀX",
                lambda predictors, y: with_ones(predictors).T @ with_ones(predictors),
            ),
            Step("the vector Xᵀy", lambda predictors, y: y @ with_ones(predictors)),
        ],
        hints=[
            "Build the design matrix first. The intercept is the coefficient of a column of ones.",
            "`np.column_stack` puts columns side by side. `np.linalg.solve(A, b)` solves Az = b.",
            "The normal equations have the form Az = b, with A of size k by k. Form A and b from "
            "the design matrix with `.T` and `@`, then solve.",
        ],
        otherwise="Check that you multiply matrices with `@`. A `*` works entry by entry.",
    ),
    Question(
        id="indicator_meaning",
        answer="b",
        explanations={
            "a": "That leaves out bill length, which is in the model. Chinstrap bills are much "
            "longer, and the two species' average depths are nearly equal, as the figure shows.",
            "b": "It is the vertical gap between the Chinstrap line and the baseline's line.",
            "c": "An indicator compares its species with the baseline, Adelie, and not with the "
            "overall average.",
            "d": "An indicator shifts a line up or down. All three lines have the slope 0.20.",
        },
    ),
    Value(
        id="gap_at_70",
        points=2,
        answer=-3.97,
        within=0.15,
        message="With an interaction, the coefficient of sex is the gap at age 0, far outside the "
        "data. The two fitted lines cross in the late fifties.",
        mistakes=[
            Mistake(
                "main effect read alone",
                17.74,
                "That is the nurse's number. Write out the line for each sex. At what age is this "
                "the gap between them?",
            ),
            Mistake(
                "women minus men",
                3.97,
                "The size is right. Which sex is the baseline, and which is higher at 70?",
                share=0.5,
            ),
            Mistake(
                "interaction read alone",
                -21.7,
                "That is how much the gap changes in 70 years. Where did it start?",
            ),
            Mistake(
                "interaction not multiplied by age",
                17.43,
                "That is the gap at age 1. The term with a colon is a slope, in mmHg per year.",
            ),
            Mistake(
                "sign of the interaction lost",
                39.44,
                "This widens the gap with age. Look at the sign of the term with a colon.",
            ),
        ],
        otherwise="Write out both fitted lines, and evaluate each at 70.",
        hints=[
            "The fit is two lines, one for each sex. They are not parallel.",
            "The indicator is 1 for men. Two of the four coefficients are multiplied by it.",
            "Compute the fitted value for a man of 70 and for a woman of 70, and subtract.",
        ],
    ),
    Exercise(
        id="coefficient_errors",
        points=3,
        calls=designs_and_residuals,
        edge_cases=[*ANY_DESIGN, edge.many_rows("X", "residuals"), ONE_DEGREE_OF_FREEDOM],
        from_scratch=["bse", "cov_params"],
        right=[
            Right(standard_errors, "One sample has told you how much other samples would vary.")
        ],
        mistakes=[
            Mistake(
                "wrong degrees of freedom",
                [
                    partial(standard_errors, lost=0),
                    partial(standard_errors, lost=1),
                    partial(standard_errors, lost=2),
                    lambda X, e: standard_errors(X, e, X.shape[1] - 1),
                    lambda X, e: standard_errors(X, e, X.shape[1] + 1),
                ],
                "The SSE is divided by the wrong count, which biases the estimate of the error "
                "variance. Each column of `X`, the ones included, uses up one degree of freedom.",
                share=0.5,
            ),
            Mistake(
                "variances",
                lambda X, e: standard_errors(X, e) ** 2,
                "These are variances, in squared units. A standard error has the units of its "
                "coefficient.",
                share=0.5,
            ),
            Mistake(
                "whole matrix",
                lambda X, e: OLS(e, X).fit().cov_params(),
                "This is the whole covariance matrix. Which of its entries are the variances of "
                "single coefficients, and how do you get an SD from a variance?",
            ),
            Mistake(
                "reciprocal, not inverse",
                lambda X, e: np.sqrt(OLS(e, X).fit().scale / np.sum(X**2, axis=0)),
                "This takes the reciprocal of each entry, as `** -1` does. That ignores the "
                "overlap between columns and makes the errors too small. Invert the matrix.",
            ),
            Mistake(
                "s not squared",
                lambda X, e: standard_errors(X, e) / OLS(e, X).fit().scale ** 0.25,
                "The matrix is multiplied by s where the formula has its square, so the result "
                "has the wrong units.",
            ),
            Mistake(
                "one predictor at a time",
                [partial(errors_one_at_a_time, as_a_mean=as_a_mean) for as_a_mean in (False, True)],
                "These come from the formula for a single predictor. With several, it ignores "
                "their overlap and makes the errors too small. Use the inverse matrix.",
            ),
            Mistake(
                "error variance left out",
                lambda X, e: standard_errors(X, e) / residual_sd(X, e),
                "These do not depend on the residuals, so noisy data would look as precise as "
                "clean data. Multiply by the estimate of the error variance.",
            ),
            Mistake(
                "SSE for the variance",
                lambda X, e: standard_errors(X, e, len(X) - 1),
                "This takes the SSE itself for the error variance. Divide it by its degrees of "
                "freedom.",
            ),
            Mistake(
                "divided by the root of n",
                lambda X, e: standard_errors(X, e) / np.sqrt(len(X)),
                "These are divided by the root of n once too often. The inverse matrix already "
                "shrinks as rows are added.",
            ),
            Mistake(
                "matrix not inverted",
                lambda X, e: residual_sd(X, e) * np.linalg.norm(X, axis=0),
                "These grow as rows are added, because they use the diagonal of XᵀX itself. The "
                "formula has its inverse.",
            ),
            Mistake(
                "root of one factor",
                [
                    lambda X, e: standard_errors(X, e) * residual_sd(X, e),
                    lambda X, e: standard_errors(X, e) ** 2 / residual_sd(X, e),
                ],
                "The square root covers only one of the two factors. It should cover both the "
                "error variance and the diagonal entry.",
            ),
            Mistake(
                "robust errors",
                [
                    lambda X, e, kind=kind: OLS(e, X).fit(cov_type=kind).bse
                    for kind in ("HC0", "HC1")
                ],
                "These are robust standard errors, which give each row its own variance. This "
                "exercise assumes one variance for all the rows.",
                share=0.5,
            ),
            Mistake(
                "intercept left off",
                lambda X, e: standard_errors(X, e)[1:],
                "The slopes' standard errors are right, but the intercept's is missing. Return "
                "one for each column.",
                share=0.5,
            ),
        ],
        steps=[
            Step("the SSE", lambda X, e: e @ e),
            Step("the estimate of the error variance", lambda X, e: OLS(e, X).fit().scale),
            Step("the inverse of XᵀX", lambda X, e: np.linalg.inv(X.T @ X)),
            Step("the variances of the coefficients", lambda X, e: standard_errors(X, e) ** 2),
        ],
        hints=[
            "Estimate the error variance first, then put it in the formula for the covariance "
            "matrix. The diagonal of that matrix holds the coefficients' variances.",
            "`X.shape` gives n and k. You also need `np.linalg.inv`, `np.diag` and `np.sqrt`.",
            "Divide the SSE by its degrees of freedom, multiply by the inverse matrix, take the "
            "diagonal, then take square roots.",
        ],
        otherwise="If `X` is only a column of ones, you should get the standard error of a mean.",
    ),
    Value(
        id="at_least_cm",
        points=2,
        answer=2.15,
        within=0.09,  # a one-sided bound, 2.2, is as good an answer
        message="The interval for a 20-year difference is 20 times the interval for the slope.",
        mistakes=[
            Mistake(
                "point estimate",
                2.75,
                "That is the best single estimate. Half of all samples give one that is too "
                "large, so it does not support 'at least'.",
            ),
            Mistake(
                "the other end",
                3.38,
                "That is the most that the table supports. She wants the least.",
                share=0.5,
            ),
            Mistake(
                "one standard error",
                2.42,
                "That allows one standard error. How many does the table's own range allow?",
                share=0.5,
            ),
            Mistake(
                "one year",
                0.12,
                "That is for women one year apart. These are 20 years apart.",
            ),
            Mistake(
                "sign kept",
                -2.1,
                "The size is right. The word 'shorter' already carries the minus sign.",
                share=0.5,
            ),
        ],
        otherwise="Use the row for age. Its numbers are in cm for each year.",
        hints=[
            "Which slopes are compatible with these data?",
            "The last two columns give a range for the difference over one year of age.",
            "Take the end that is nearer to 0, and scale it to the two ages.",
        ],
    ),
    Question(
        id="interval_with_more_data",
        answer="d",
        explanations={
            "a": "More data pins down the line. It does not make the rows more alike, so the "
            "prediction interval keeps its s.",
            "b": "That is true of the prediction interval. The mean, though, is now known far "
            "more precisely.",
            "c": "The variance falls by a factor of 100. The width follows the standard error, "
            "which is its square root.",
            "d": "The standard error falls with the square root of n. The prediction interval is "
            "nearly all s, which stays.",
        },
    ),
    Referee(
        id="usual_heights",
        points=4,
        calls=clinics,
        edge_cases=[
            edge.gaps_elsewhere("women")
            & edge.repeated_rows("women")
            & edge.given(age=88.5)
            & edge.wild_value("height_cm"),
            edge.many_rows("women"),
        ],
        never=[Negative()],
        parts=("lower low", "upper high"),
        report=lambda: (surveyed_women().copy(), 60),
        conclusion="a range of {0:.1f} to {1:.1f} cm",
        tolerance=0.001,
        plausible=(135, 180),
        right=[
            Right(
                [
                    height_range,
                    residual_range,
                    quantile_range,
                    *(partial(sd_range, sds=z, ddof=k) for z in (1.96, 2) for k in (2, 1, 0)),
                ],
                "Women of one age differ by many centimeters, and no sample size changes that. The "
                "report's range was for their mean, and would have flagged almost everyone.",
            )
        ],
        flawed=Mistake(
            "interval for the mean",
            partial(height_range, one_woman=False),
            "Think of the women of 60 whom you know. How many would this range hold? Ask what it "
            "is a range for.",
        ),
        mistakes=[
            Mistake(
                "age ignored",
                [
                    lambda women, age: stats.norm.interval(
                        0.95, women["height_cm"].mean(), women["height_cm"].std()
                    ),
                    lambda women, age: np.quantile(women["height_cm"], [0.025, 0.975]),
                ],
                "This range is about as wide as it should be, but it is the same at every age.",
                share=0.5,
            ),
            Mistake(
                "another level",
                [partial(height_range, alpha=alpha) for alpha in (0.01, 0.2, 0.3173)],
                "This is the right kind of range, but it is not made to hold 95% of women.",
                share=0.5,
            ),
            Mistake(
                "interval for the mean, stretched",
                stretched_mean_range,
                "This is the range for the mean, stretched by the root of n. Its width still "
                "follows the uncertainty in the line, which is not how much women of one age "
                "differ.",
                share=0.5,
            ),
            Mistake(
                "variance, not SD",
                variance_range,
                "This range is far too wide: it goes out by the residuals' variance, which is in "
                "cm². `scale` is the square of s.",
                share=0.5,
            ),
            Mistake(
                "ends of the coefficients' intervals",
                lambda women, age: [1, age] @ height_fit(women).conf_int(),
                "This puts the ends of the coefficients' intervals into the line. Those say how "
                "well the line is known, and not how far one woman lies from it.",
            ),
        ],
        steps=[
            Step("the line's coefficients", lambda women, age: height_fit(women).params),
            Step("the fitted height", lambda women, age: height_fit(women).params @ [1, age]),
        ],
        hints=[
            "Does the clinic need to know about the average woman of an age, or about one woman?",
            "`summary_frame()` of a prediction holds two intervals. The last figure shows both.",
            "Keep the fit. Return the ends of the interval that allows for one woman's own error.",
        ],
        otherwise="Count the share of the table's women who lie inside your range for their age.",
    ),
    Variables(
        id="smoking_p",
        points=4,
        message="Among people of the same age and sex, these data give little evidence that the "
        "groups differ. Their raw means differ mostly because women have higher HDL, and fewer of "
        "them have smoked. That does not prove that smoking has no effect.",
        also_right=[
            hdl_analysis("large.compare_lr_test(small)[1]"),
            hdl_analysis(
                "large.model.fit(cov_type='HC3')"
                ".wald_test_terms(scalar=True).table.pvalue['smoking']"
            ),
        ],
        mistakes=[
            Mistake(
                "age and sex ignored",
                hdl_analysis(SMALL_AGAINST_LARGE, "1"),
                "This compares the groups as they come, whatever their ages and sexes. The doctor "
                "knows that those means differ. Which people does she want to compare?",
            ),
            Mistake(
                "only one of age and sex held equal",
                [hdl_analysis(SMALL_AGAINST_LARGE, kept) for kept in ("age", "sex")],
                "This is the right kind of test, but it compares people who are alike in only one "
                "of the doctor's two ways.",
                share=0.5,
            ),
            Mistake(
                "overall F test",
                hdl_analysis("large.f_pvalue"),
                "This asks whether anything in the model matters, and sex alone would see to that. "
                "Which coefficients is the doctor asking about?",
            ),
            Mistake(
                "one indicator's t test",
                [
                    hdl_analysis(f"{SMOKING_T_TESTS}.{pick}")
                    for pick in ("iloc[0]", "iloc[1]", "min()", "max()")
                ],
                "The model is right, but this p-value compares one group with the baseline. "
                "Another baseline would change it. The doctor asks about all three groups at once.",
                share=0.5,
            ),
            Mistake(
                "rows dropped for gaps in other columns",
                hdl_analysis(SMALL_AGAINST_LARGE, rows="people.dropna()"),
                "The test is right, but it leaves out adults with a gap in any column, even one "
                "that the doctor did not ask about.",
                share=0.75,
            ),
            Mistake(
                "smoking tested first",
                "fit = smf.ols('hdl ~ smoking + sex + age', people).fit()\n"
                "smoking_p = anova_lm(fit).loc['smoking', 'PR(>F)']",
                "Each line of this ANOVA table allows only for the lines above it, and smoking is "
                "the first. So age and sex are not held equal.",
                share=0.25,
            ),
            Mistake(
                "age not yet allowed for",
                "fit = smf.ols('hdl ~ sex + smoking + age', people).fit()\n"
                "smoking_p = anova_lm(fit).loc['smoking', 'PR(>F)']",
                "Each line of this ANOVA table allows only for the lines above it, and age comes "
                "below smoking. So age is not held equal.",
                share=0.5,
            ),
        ],
        otherwise="Write down a model in which the doctor's answer is no, and one in which it is "
        "yes. Use every adult who has a value of HDL.",
        hints=[
            "In a regression, which rows does a coefficient compare?",
            "How many coefficients does a category with three levels take?",
            "Write down a model in which the answer is no, and one in which it is yes.",
        ],
    ),
    Value(
        id="weight_report",
        points=2,
        answer="a",
        explanations={
            "a": "The report is sound. The first range is ten times the slope's interval, and the "
            "second is the interval for a mean. It claims no cause, and nothing about one man.",
            "b": "That range is for the weight of one man. Whose weight is the report estimating?",
            "c": "R² says that men of one height differ widely in weight. The standard errors "
            "already allow for that scatter, and 729 men pin down an average in spite of it.",
            "d": "The intercept is the line's height at 0 cm, far outside the data. It says "
            "nothing of the fit between 150 and 200 cm.",
            "e": "With age in the model, the slope would compare men of the same age. That is "
            "another question, and the report does not claim to answer it.",
        },
        hints=[
            "Take the two claims one at a time. What exactly is each about?",
            "Find each of the report's numbers in the output, and say what that column is for.",
        ],
    ),
    OwnWords(
        id="what_a_standard_error_is",
        model="Another sample would have other errors, and so another slope. The standard error "
        "estimates the SD of the slope over all the samples that we might have drawn. One sample "
        "is enough, because that SD depends only on the size of the errors and on the values of "
        "x: the residuals show the first, and we know the second. This holds if the mean is a "
        "line, and the errors are uncorrelated and equal in variance.",
        look_for=[
            "You say that it is the estimate that varies, from sample to sample. The true slope "
            "stays fixed.",
            "You keep that apart from the scatter of the points around the line.",
            "You say how one sample helps: its residuals estimate the size of the errors.",
            "You mention that the formula rests on assumptions about the errors.",
        ],
    ),
    Question(
        id="gauss_markov_scope",
        answer="d",
        explanations={
            "a": "Unbiasedness needs only errors with mean zero. The heavy-tailed errors were not "
            "normal, and the slopes still averaged 0.5.",
            "b": "The theorem covers linear estimators only. The median of pairs was unbiased, "
            "and it beat least squares under heavy tails.",
            "c": "The likelihood led to the SSE because the normal density has a square in its "
            "exponent. Another density leads to another loss.",
            "d": "Gauss-Markov holds without normality, but only among linear estimators.",
        },
    ),
    Exercise(
        id="nested_f_test",
        points=2,
        optional=True,
        calls=nested_pairs,
        edge_cases=[
            *edge.any_units("sse_small", "sse_large", by=1e12),
            edge.given(sse_small=50.0, sse_large=50.0),
            edge.given(sse_small=1000.2, sse_large=1000.0, k_small=2, k_large=5, n=50000),
            edge.given(sse_small=9000.0, sse_large=2.0, k_small=1, k_large=3, n=4),
            edge.given(sse_small=200.0, sse_large=100.0, k_small=1, k_large=2, n=52),
        ],
        never=[Negative(), Where(lambda sse_small, sse_large: sse_small < sse_large)],
        parts=("f statistic", "p"),
        right=[
            Right(f_test, "F sets the gain per extra coefficient against what noise would give.")
        ],
        mistakes=[
            Mistake(
                "lower tail",
                partial(f_test, slip="lower tail"),
                "F is right, but this p-value is the area below it, which grows as the evidence "
                "gets stronger. Which values of F count against the small model?",
                share=0.5,
            ),
            Mistake(
                "p-value doubled",
                partial(f_test, slip="doubled"),
                "F is right, but the p-value is doubled. Coefficients of either sign raise F, so "
                "one tail already covers both directions.",
                share=0.5,
            ),
            Mistake(
                "density, not area",
                partial(f_test, slip="density"),
                "F is right, but `pdf` gives the height of the curve. A p-value is an area.",
                share=0.5,
            ),
            Mistake(
                "wrong degrees of freedom",
                [
                    partial(f_test, slip=slip)
                    for slip in ("swapped", "ks", "intercept twice", "small df")
                ],
                "The degrees of freedom are off. First comes the number of extra coefficients. "
                "Then comes n - k for the large model, whose k already counts the intercept.",
                share=0.5,
            ),
            Mistake(
                "noise from the small model",
                [partial(f_test, slip=slip) for slip in ("small model", "small sse")],
                "The denominator uses the small model's SSE. If the extra terms matter, that SSE "
                "holds signal as well as noise, and F comes out too low.",
            ),
            Mistake(
                "a divisor left out",
                [
                    f_test_of(lambda small, large, extra, df: (small - large) / (large / df)),
                    f_test_of(lambda small, large, extra, df: (small - large) / extra / large),
                    f_test_of(lambda small, large, extra, df: (small - large) / large),
                ],
                "A sum of squares is not divided by its degrees of freedom. F is a ratio of two "
                "mean squares.",
            ),
            Mistake(
                "SSEs subtracted backward",
                f_test_of(lambda small, large, extra, df: (large - small) / extra / (large / df)),
                "F is negative here, which it never can be. Which model has the larger SSE?",
            ),
            Mistake(
                "two variances compared",
                [
                    f_test_of(lambda small, large, extra, df: small / (df + extra) / (large / df)),
                    f_test_of(lambda small, large, extra, df: small / extra / (large / df)),
                    f_test_of(lambda small, large, extra, df: small / large),
                ],
                "The numerator holds the small model's whole SSE, most of which the two models "
                "share. It should hold only what the extra terms remove.",
            ),
            Mistake(
                "chi-squared, not F",
                [
                    lambda a, b, k, m, n: (F := f_test(a, b, k, m, n)[0], stats.chi2.sf(F, m - k)),
                    lambda a, b, k, m, n: (
                        F := f_test(a, b, k, m, n)[0],
                        stats.chi2.sf(F * (m - k), m - k),
                    ),
                ],
                "F is right, but this p-value comes from a chi-squared distribution. The error "
                "variance is estimated, so use the F distribution.",
                share=0.5,
            ),
        ],
        steps=[
            Step("the fall in SSE per extra coefficient", lambda a, b, k, m, n: (a - b) / (m - k)),
            Step("the large model's error variance", lambda a, b, k, m, n: b / (n - m)),
            Step("F", lambda *call: f_test(*call)[0]),
        ],
        hints=[
            "The numerator is the fall in SSE per extra coefficient. The denominator is the large "
            "model's estimate of the error variance.",
            "`stats.f.sf(value, dfn, dfd)` is the area to the right of `value`.",
            "Name the two degrees of freedom first. Use each twice: once in F and once in `sf`.",
        ],
        otherwise="Check the parentheses: each sum of squares is divided by its own count first.",
    ),
    ANYTHING_HERE,
    Exercise(
        id="mass_slopes",
        points=3,
        optional=True,
        calls=colonies,
        edge_cases=[
            edge.gaps_elsewhere("penguins")
            & edge.repeated_rows("penguins")
            & edge.wild_value("body_mass_g"),
            edge.fractions("flipper_length_mm")
            & edge.reversed_columns()
            & edge.many_rows("penguins"),
        ],
        right=[
            Right(
                own_slopes,
                "A full interaction gives the same lines as fitting each species separately.",
            )
        ],
        mistakes=[
            Mistake(
                "differences read as slopes",
                slope_differences,
                "The last two numbers are interaction coefficients. They say how far each slope "
                "is from Adelie's, so one step remains.",
                share=0.5,
            ),
            Mistake(
                "no interaction",
                shared_slope,
                "All three slopes are the same. Adding species with `+` only shifts the lines "
                "up or down. What lets their slopes differ?",
            ),
            Mistake(
                "one shared intercept",
                slopes_from_one_intercept,
                "These lines share one intercept, so they must meet at a flipper length of 0 and "
                "their slopes come out alike. Compare `:` with `*` in a formula.",
            ),
            Mistake(
                "species out of order",
                lambda penguins: own_slopes(penguins)[penguins["species"].unique()].to_numpy(),
                "The slopes are right, but they follow the order in which the species first "
                "appear in the table. Return Adelie, Chinstrap, Gentoo.",
                share=0.5,
            ),
            Mistake(
                "response and predictor swapped",
                lambda penguins: own_slopes(
                    penguins.rename(columns={FLIPPER: MASS, MASS: FLIPPER})
                ),
                "These slopes predict flipper length from mass. The response goes on the left "
                "of the `~`.",
            ),
            Mistake(
                "species ignored",
                lambda penguins: [np.polyfit(penguins[FLIPPER], penguins[MASS], 1)[0]] * 3,
                "All three are the slope of one line through every bird. Each species needs a "
                "line of its own.",
            ),
            Mistake(
                "no intercepts",
                for_each_species(lambda x, y: x @ y / (x @ x)),
                "These lines are forced through the origin, so each slope is about a mass over a "
                "flipper length. A formula adds an intercept, but `sm.OLS` does not.",
            ),
            Mistake(
                "intercepts, not slopes",
                for_each_species(lambda x, y: np.polyfit(x, y, 1)[1]),
                "The lines are right, but these are their intercepts. Check the order of the "
                "coefficients.",
                share=0.5,
            ),
            Mistake(
                "indicators added to the slope",
                shifts_added_to_slope,
                "The last two add a shift in the intercept to Adelie's slope. The shifts in the "
                "slope are the coefficients with a colon.",
            ),
            Mistake(
                "differences accumulated",
                lambda penguins: np.cumsum(slope_differences(penguins)),
                "The first two are right, but Gentoo's also includes Chinstrap's difference. Each "
                "interaction is measured from the baseline, Adelie.",
                share=0.5,
            ),
        ],
        steps=[
            Step("the slope for Adelie", lambda penguins: own_slopes(penguins)["Adelie"]),
        ],
        hints=[
            "You need an interaction. Its coefficients are differences from the baseline's slope.",
            "Fit a formula with `*` and print `.params` to see the coefficients' names.",
            "Adelie's slope is the plain flipper coefficient. For each other species, combine it "
            "with the coefficient whose name has a colon.",
        ],
        otherwise="Fit the table that is passed in. To check a slope, fit that species alone.",
    ),
    Exercise(
        id="mass_interval",
        points=3,
        optional=True,
        calls=new_birds,
        edge_cases=[
            edge.gaps_elsewhere("penguins")
            & edge.repeated_rows("penguins")
            & edge.wild_value("body_mass_g")
            & edge.given(level=0.9975),
            edge.fractions("flipper_length_mm")
            & edge.given(flipper=236.5, level=0.4)
            & edge.many_rows("penguins"),
        ],
        never=[Negative(), FAR_FROM_THE_DATA],
        parts=("lower", "upper"),
        right=[Right(interval, "Most of that width is the variation from one bird to the next.")],
        mistakes=[
            Mistake(
                "confidence interval",
                [
                    partial(interval, one_bird=False),
                    lambda table, mm, species, level: interval(
                        table, mm, species, 0.95, one_bird=False
                    ),
                    lambda table, mm, species, level: interval(
                        table, mm, species, 1 - level, one_bird=False
                    ),
                ],
                "This interval is for the mean mass of all such penguins. Most single birds fall "
                "outside it. Which interval allows for one bird's own error?",
            ),
            Mistake(
                "level ignored",
                lambda penguins, flipper, species, _: interval(penguins, flipper, species, 0.95),
                "This is always a 95% interval. Use the argument `level`.",
                share=0.5,
            ),
            Mistake(
                "level passed as alpha",
                [
                    lambda table, mm, species, level: interval(table, mm, species, 1 - level),
                    lambda table, mm, species, level: interval(table, mm, species, (1 + level) / 2),
                ],
                "This interval has another level. `alpha` is the whole share left outside it, "
                "in both tails together: 0.05 for a 95% interval.",
                share=0.5,
            ),
            Mistake(
                "another model",
                [partial(interval, model=model) for model in ("pooled", "separate", "one species")],
                "This is the right kind of interval, from another model. Fit all the rows, on "
                "both flipper length and species, with no interaction.",
                share=0.5,
            ),
            Mistake(
                "coefficients taken as known",
                [
                    interval_from_s(stats.t.ppf),
                    interval_from_s(lambda share, df: stats.norm.ppf(share)),
                    interval_from_s(lambda share, df: 1.96),
                ],
                "This allows for the bird's own error, and not for the error in the fitted line. "
                "`get_prediction` allows for both.",
                share=0.5,
            ),
        ],
        steps=[
            Step("the predicted mass", lambda *call: interval(*call).mean()),
        ],
        hints=[
            "Is the question about the mean of many penguins, or about one penguin?",
            "`get_prediction` takes a table of new rows, with the same column names as the data. "
            "Its `summary_frame(alpha=...)` holds both intervals.",
            "Fit the formula. Build a one-row DataFrame, with each value in a list. Work out "
            "`alpha` from `level`, and return two entries of the summary's first row.",
        ],
        otherwise="Fit the table that is passed in, and let `get_prediction` build the interval.",
    ),
]
