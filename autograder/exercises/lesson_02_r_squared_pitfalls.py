"""Marking scheme of 02_r_squared_pitfalls."""

from collections.abc import Callable, Iterator
from functools import cache, partial

import numpy as np
import pandas as pd
from numpy.polynomial.polynomial import polyvander
from scipy import optimize, stats
from sklearn import metrics
from statsmodels.regression.linear_model import OLS

from autograder.exercises.telling_calls import across_zero, drawn_until, with_notes
from autograder.scheme import (
    Array,
    Exercise,
    Gaps,
    Method,
    Mistake,
    OwnWords,
    Question,
    Referee,
    Right,
    Step,
    Value,
    Variables,
    Where,
    edge,
    figure,
)
from course_lib import load
from course_lib.checks.plots.drawings import Wanted


def r2_score(y: Array, predictions: Array) -> float:
    """As scikit-learn's, whose checks of its input take most of the time that keys take to make."""
    return 1 - np.mean((y - predictions) ** 2) / np.var(y)


def biased_predictions(rng: np.random.Generator) -> Iterator[tuple[Array, Array]]:
    """Not least-squares fits, for which the formulas that students confuse would all agree."""
    for n, mean, bias in ((8, 20, 2), (15, -4, -1.5), (30, 20, 12)):
        y = rng.normal(mean, 5, n).round(1)
        yield y, (0.2 * mean + 0.8 * y + rng.normal(bias, 2, n)).round(1)


# What is left in SSE / SST, for n rows, when the two are divided by different counts.
MIXED_DIVISORS: list[Method] = [
    lambda n: n,
    lambda n: n - 1,
    lambda n: 1 / n,
    lambda n: (n - 1) / n,
    lambda n: (n - 1) / (n - 2),
]


def targets(rng: np.random.Generator) -> Iterator[tuple[float, float, float]]:
    for target, slope, sigma in ((0.85, 2.0, 3.0), (0.25, -0.4, 1.6), (0.65, 3.0, 6.0)):
        target_now, slope_now, sigma_now = rng.uniform(0.85, 1.15, 3) * [target, slope, sigma]
        yield round(target_now, 2), round(slope_now, 2), round(sigma_now, 1)


def spread(target: float, slope: float, sigma: float) -> float:
    def gap(log_sd: float) -> float:
        signal = (slope * np.exp(log_sd)) ** 2
        return signal / (signal + sigma**2) - target

    return np.exp(optimize.brentq(gap, -50, 50))


def flipper_ranges(rng: np.random.Generator) -> Iterator[tuple[pd.DataFrame, int, int]]:
    penguins = load("penguins")[["flipper_length_mm", "body_mass_g"]]
    for n in (50, 70, 90):
        rows = penguins.sample(n, random_state=rng).reset_index(drop=True)
        # Both ends are lengths that occur, so that leaving them out shows.
        low, high = np.quantile(rows["flipper_length_mm"], [0.2, 0.8], method="nearest")
        yield rows, int(low), int(high)


FLIPPER_AND_MASS = ["flipper_length_mm", "body_mass_g"]


def range_fit(penguins: pd.DataFrame, low: float, high: float, lost: int = 2) -> Array:
    """R², and the root of SSE / (n - lost)."""
    rows = penguins[FLIPPER_AND_MASS].to_numpy(float)
    x, y = rows[(low <= rows[:, 0]) & (rows[:, 0] <= high)].T
    r2 = squared_correlation(y, x)
    return np.array([r2, np.sqrt((1 - r2) * y.var() * len(y) / (len(y) - lost))])


def in_range(summary: Method) -> Method:
    """`summary(flipper lengths, masses, R², s)` of the birds in the range."""

    def result(penguins: pd.DataFrame, low: float, high: float) -> tuple[float, float]:
        x, y = (
            penguins.loc[penguins["flipper_length_mm"].between(low, high), FLIPPER_AND_MASS]
            .to_numpy(float)
            .T
        )
        return summary(x, y, *range_fit(penguins, low, high))

    return result


def scored_in_range(penguins: pd.DataFrame, low: float, high: float) -> tuple[float, float]:
    x, y = penguins[FLIPPER_AND_MASS].to_numpy(float).T
    fitted, kept = np.polyval(np.polyfit(x, y, 1), x), (low <= x) & (x <= high)
    sse = np.sum((y - fitted)[kept] ** 2)
    return r2_score(y[kept], fitted[kept]), np.sqrt(sse / (kept.sum() - 2))


def with_slope_error(penguins: pd.DataFrame, low: float, high: float) -> tuple[float, float]:
    rows = penguins[penguins["flipper_length_mm"].between(low, high)]
    line = stats.linregress(*rows.to_numpy(float).T)
    return line.rvalue**2, line.stderr


def through_origin(penguins: pd.DataFrame, low: float, high: float) -> tuple[float, float]:
    x, y = penguins[penguins["flipper_length_mm"].between(low, high)].to_numpy(float).T
    fit = OLS(y, x).fit()
    return fit.rsquared, np.sqrt(fit.scale)


def curved_samples(
    rng: np.random.Generator,
) -> Iterator[tuple[pd.DataFrame, pd.DataFrame, list[int]]]:
    def sample(n: int) -> pd.DataFrame:
        x = rng.permutation(np.linspace(-1, 1, n)) + rng.uniform(-0.03, 0.03, n)
        return pd.DataFrame({"x": x, "y": 5 * np.cos(3 * x + 1) + rng.normal(0, 2, n)}).round(2)

    for n_train, n_test, degrees in (
        (14, 20, [1, 2, 5]),
        (25, 12, [0, 1, 3, 6]),
        (18, 30, [4, 2, 3]),
    ):
        columns = ["y", "x"] if 0 in degrees else ["x", "y"]
        yield sample(n_train)[columns], sample(n_test)[columns], degrees


def mean_squares(fitted_to: pd.DataFrame, scored_on: pd.DataFrame, degrees: list[int]) -> Array:
    x, y = fitted_to[["x", "y"]].to_numpy().T
    curves = [np.poly1d(np.polyfit(x, y, d)) for d in degrees]
    x, y = scored_on[["x", "y"]].to_numpy().T
    return np.array([np.mean((y - curve(x)) ** 2) for curve in curves])


def both_errors(train: pd.DataFrame, test: pd.DataFrame, degrees: list[int]) -> Array:
    return np.array([mean_squares(train, part, degrees) for part in (train, test)])


def errors_with(*, basis: Method = polyvander, loss: Method = lambda e: np.mean(e**2)) -> Method:
    """Both lists, where `basis(x, degree)` gives the columns and `loss` scores the misses."""

    def errors(train: pd.DataFrame, test: pd.DataFrame, degrees: list[int]) -> list[list[float]]:
        parts = [(part["x"].to_numpy(), part["y"].to_numpy()) for part in (train, test)]
        fits = {d: np.linalg.lstsq(basis(parts[0][0], d), parts[0][1])[0] for d in degrees}
        return [[loss(y - basis(x, d) @ fits[d]) for d in degrees] for x, y in parts]

    return errors


def residual_mean_squares(train: pd.DataFrame, test: pd.DataFrame, degrees: list[int]) -> Array:
    n = np.array([[len(train)], [len(test)]])
    return both_errors(train, test, degrees) * n / (n - np.array(degrees) - 1)


def reports(rng: np.random.Generator) -> Iterator[tuple[float, int, int]]:
    for n, p in ((12, 4), (25, 1), (40, 15)):
        yield round(rng.uniform(0.6, 0.85), 2), n + int(rng.integers(4)), p
    yield round(rng.uniform(0.05, 0.2), 2), int(rng.integers(16, 21)), 6  # it adjusts to below 0
    yield round(rng.uniform(0.05, 0.2), 2), 10, 7  # and this to below -1
    yield 0.0, 12, 0


def adjusted(r2: float, n: int, p: int) -> float:
    return r2 - (1 - r2) * p / (n - p - 1)


def wine_splits(
    rng: np.random.Generator,
) -> Iterator[tuple[pd.DataFrame, pd.DataFrame, str, list[str]]]:
    wine = load("wine")
    for n, (response, *predictors) in (
        (20, ["alcohol", "proline", "color_intensity", "ash", "hue"]),
        (28, ["flavanoids", "hue", "od_ratio", "alcohol", "total_phenols", "malic_acid"]),
    ):
        columns = sorted([response, *predictors, "magnesium"])
        rows = wine[columns].sample(n + 30, random_state=rng)
        yield rows.iloc[:n], rows.iloc[n:], response, predictors
    # Weak predictors, with which the adjusted and the test R² are negative.
    weak = ["ash", "malic_acid", "hue"]
    noise = with_notes(across_zero(wine[["proline", *weak]]), rng)

    def draw() -> tuple[pd.DataFrame, pd.DataFrame, str, list[str]]:
        rows = noise.sample(36, random_state=rng)
        return rows.iloc[:16], rows.iloc[16:], "proline", weak

    yield drawn_until(lambda call: np.max(np.array(paths(*call).curves)[1:, 0, 1]) < -0.02, draw)


def paths(
    train: pd.DataFrame,
    test: pd.DataFrame,
    response: str,
    predictors: list[str],
    *,
    score: Callable[[Array, Array], float] = r2_score,
    slip: str = "",
) -> Wanted:
    counts = np.arange(1, len(predictors) + 1)
    y, y_test = train[response].to_numpy(), test[response].to_numpy()
    tables = [part[predictors].to_numpy(float) for part in (train, test)]
    rows = []
    for p in counts:
        used = np.arange(p - 1 if slip == "alone" else 0, p)
        X, X_test = (np.insert(table[:, used], 0, 1, axis=1) for table in tables)
        coefficients = np.linalg.lstsq(X, y)[0]
        r2 = r2_score(y, X @ coefficients)
        if slip == "refit":
            coefficients = np.linalg.lstsq(X_test, y_test)[0]
        on_test = score(y_test, X_test @ coefficients)
        if slip == "training mean":
            on_test = 1 - (1 - on_test) * y_test.var() / np.mean((y_test - y.mean()) ** 2)
        if slip == "test adjusted":
            on_test = adjusted(on_test, len(y_test), len(used))
        n = len(y_test if slip == "test rows" else y)
        charged = len(predictors) if slip == "all for p" else len(used) + (slip == "k for p")
        rows.append([r2, adjusted(r2, n, charged), on_test])
    lines = [(counts - (slip == "from 0"), line) for line in np.transpose(rows)]
    curves = dict(zip(["training", "adjusted", "test"], lines, strict=True))
    return figure(curves=curves, xlabel="predictors", ylabel="R2 R squared")


def squared_correlation(y: Array, predictions: Array) -> float:
    return np.corrcoef(y, predictions)[0, 1] ** 2


def swapped_r2(y: Array, predictions: Array) -> float:
    return r2_score(predictions, y)


@cache
def lead_readings() -> pd.DataFrame:
    return load("nhanes")[["blood_lead", "age", "sex"]].dropna()


def lead_samples(rng: np.random.Generator) -> Iterator[tuple[pd.DataFrame]]:
    """The first model's predictions are all positive, so that an answer can take their logs."""

    def is_telling(adults: pd.DataFrame, sign: int) -> bool:
        y, fitted, logs = lead_fits(adults)
        return fitted.min() > 0 and sign * r2_score(y, np.exp(logs)) > 0.01

    readings = lead_readings()
    for n, sign in ((120, 1), (170, 1), (40, -1)):  # in the last, the second R² is negative
        draw = partial(readings.sample, n, random_state=rng, ignore_index=True)
        yield (drawn_until(partial(is_telling, sign=sign), draw),)

    def stays_negative(adults: pd.DataFrame) -> bool:
        """Even when the predictions are scaled up to estimate means."""
        y, fitted, logs = lead_fits(adults)
        return fitted.min() > 0 and r2_score(y, np.exp(logs) * np.mean(y / np.exp(logs))) < -0.005

    draw = partial(readings.sample, 20, random_state=rng, ignore_index=True)
    yield (drawn_until(stays_negative, draw),)


def lead_fits(adults: pd.DataFrame) -> tuple[Array, Array, Array]:
    """The readings, the first model's fitted values, and the second's, which are logarithms."""
    X = np.column_stack([np.ones(len(adults)), adults["age"], adults["sex"] == "male"])
    y = adults["blood_lead"].to_numpy()
    fitted, logs = (X @ np.linalg.lstsq(X, np.column_stack([y, np.log(y)]))[0]).T
    return y, fitted, logs


def adjusted_scores(adults: pd.DataFrame) -> list[float]:
    y, fitted, logs = lead_fits(adults)
    return [adjusted(r2, len(y), 2) for r2 in (r2_score(y, fitted), r2_score(np.log(y), logs))]


def both_in_logs(adults: pd.DataFrame) -> Array:
    y, fitted, logs = lead_fits(adults)
    return np.array([r2_score(np.log(y), np.log(fitted)), r2_score(np.log(y), logs)])


def second_scored(score: Callable[[Array, Array], float]) -> Callable[[pd.DataFrame], Array]:
    """Both scores, where the second is `score(readings, fitted logarithms)`."""

    def both(adults: pd.DataFrame) -> Array:
        y, fitted, logs = lead_fits(adults)
        return np.array([r2_score(y, fitted), score(y, logs)])

    return both


def scaled_back(factor: Callable[[Array, Array], float]) -> Callable[[pd.DataFrame], Array]:
    """The exponential predicts a median, which `factor(readings, medians)` may raise to a mean."""
    return second_scored(lambda y, logs: r2_score(y, np.exp(logs) * factor(y, np.exp(logs))))


def by_age_group(figure: str, formula: str = "systolic_repeat ~ systolic") -> str:
    """An answer cell that fits each age group's line, and reports `figure` of each `fit`."""
    return (
        "groups = people.query('age < 40'), people.query('age >= 60')\n"
        f"fits = [smf.ols('{formula}', group).fit() for group in groups]\n"
        f"under_40, from_60 = [{figure} for fit in fits]"
    )


SIZES_OF_A_MISS = [
    "np.sqrt(fit.scale)",
    "fit.scale",
    "np.sqrt(np.mean(fit.resid**2))",
    "np.mean(fit.resid**2)",
    "fit.resid.std()",
    "fit.resid.abs().mean()",
    "fit.resid.abs().median()",
]

ITEMS = [
    Exercise(
        id="r_squared",
        points=1,
        calls=biased_predictions,
        edge_cases=[
            *edge.any_numbers("y", "predictions"),
            edge.small_units("y", "predictions", by=1e12),
            edge.wild_value("predictions"),
            edge.many_rows("y", "predictions"),
            edge.few_rows(2, "y", "predictions"),
            edge.given("perfect predictions", predictions=lambda y: y),
            edge.given(
                "nearly perfect predictions",
                predictions=lambda y, predictions: y + (predictions - y) / 50,
            ),
            edge.constant("predictions"),
            edge.zero_sum("y"),
        ],
        right=[Right(metrics.r2_score, "scikit-learn has this as `r2_score(y, predictions)`.")],
        mistakes=[
            Mistake(
                "squared correlation",
                squared_correlation,
                "This is the squared correlation. It would call predictions perfect even if each "
                "were 100 too high. Work from the errors themselves.",
            ),
            Mistake(
                "explained over total",
                [
                    lambda y, p: np.mean((p - y.mean()) ** 2) / y.var(),
                    lambda y, p: p.var() / y.var(),
                    lambda y, p: (
                        (ess := np.sum((p - y.mean()) ** 2)) / (ess + np.sum((y - p) ** 2))
                    ),
                ],
                "This measures how much the predictions vary, so wild ones can score well. It "
                "equals R² only for a least-squares fit on its own rows. Use the SSE and the SST.",
            ),
            Mistake(
                "share left unexplained",
                lambda y, p: 1 - r2_score(y, p),
                "This is the share of the variation that is left over, so perfect predictions "
                "would score 0.",
                share=0.5,
            ),
            Mistake(
                "variance of the errors",
                metrics.explained_variance_score,
                "Taking the variance of the errors subtracts their mean, which forgives "
                "predictions that are all too high. Square the errors as they are.",
            ),
            Mistake(
                "baseline from the predictions",
                [swapped_r2, lambda y, p: 1 - np.sum((y - p) ** 2) / np.sum((y - p.mean()) ** 2)],
                "Your SST involves the predictions. It should depend on `y` alone, so that every "
                "model faces the same baseline.",
            ),
            Mistake(
                "mean not subtracted",
                lambda y, p: 1 - np.sum((y - p) ** 2) / (y @ y),
                "Your SST is measured from 0, so adding 100 to everything would raise the score. "
                "The baseline predicts the mean of `y`.",
            ),
            Mistake(
                "divisors mixed",
                [
                    lambda y, p, ratio=ratio: 1 - (1 - r2_score(y, p)) * ratio(len(y))
                    for ratio in MIXED_DIVISORS
                ],
                "The two sums of squares are not divided by the same count. Use two sums, or two "
                "plain means. pandas' `var` divides by n - 1.",
            ),
            Mistake(
                "not in squared units",
                [
                    lambda y, p: 1 - np.sum(abs(y - p)) / np.sum(abs(y - y.mean())),
                    lambda y, p: 1 - np.sqrt(1 - r2_score(y, p)),
                ],
                "This compares sizes of misses in the units of `y`. R² compares sums of their "
                "squares, with no root.",
            ),
            Mistake(
                "correlation",
                lambda y, p: np.corrcoef(y, p)[0, 1],
                "This is the correlation. It would call predictions perfect even if each were 100 "
                "too high. Work from the errors themselves.",
            ),
            Mistake(
                "negative value hidden",
                [lambda y, p: max(r2_score(y, p), 0), lambda y, p: abs(r2_score(y, p))],
                "R² is negative for predictions that do worse than the mean. Report it as it is.",
                share=0.5,
            ),
        ],
        steps=[
            Step("the sum of squared errors", lambda y, p: np.sum((y - p) ** 2)),
            Step("the total sum of squares", lambda y, p: len(y) * y.var()),
        ],
        hints=[
            "You need two sums of squares: of the model's misses, and of the mean's misses.",
            "`y.mean()` is the baseline's prediction for every row.",
            "Compute SSE and SST on separate lines, then combine them as in the formula.",
        ],
        otherwise="Test it: predicting the mean for every row should give exactly 0.",
    ),
    Question(
        id="r2_after_adding",
        answer="a",
        explanations={
            "a": "There were 28 degrees of freedom left. On average, five noise columns remove "
            "5/28 of the unexplained 0.59, which is 0.11.",
            "b": "R² rises for unrelated columns too. An F test, as in lesson 01, asks whether it "
            "rose by more than chance would give.",
            "c": "In the figure, test R² fell while training R² rose. Nothing here was measured "
            "on new rows.",
            "d": "It may be, but a rise in R² cannot show that. Useful predictors raise it too.",
        },
    ),
    Value(
        id="clinic_r2",
        points=2,
        answer=0.153,
        within=0.012,
        message="The same line, with the same errors, would be called a failure. The clinic "
        "should compare slopes and s. (The survey's own adults in this range give 0.25. Their "
        "line is a little steeper than the whole survey's, and their scatter a little smaller.)",
        mistakes=[
            Mistake(
                "R² taken as fixed",
                0.82,
                "That is the survey's R², from adults of every size. How much is there for BMI to "
                "explain among these patients?",
            ),
            Mistake(
                "SDs used as variances",
                0.30,
                "That is a share of standard deviations. It is variances that add up to a total.",
                share=0.5,
            ),
            Mistake(
                "correlation, not its square",
                0.39,
                "That is the correlation that the clinic should expect. It asked for R².",
                share=0.5,
            ),
            Mistake(
                "line's part over the error's",
                0.182,
                "That sets the line's part against the error's. R² is a share of both together.",
                share=0.5,
            ),
            Mistake(
                "slope left out, or the survey's total kept",
                0.036,
                "Too low. The line's part needs the slope, to be in cm². And the total must be "
                "that of these patients' waists, which vary less than the survey's.",
            ),
        ],
        otherwise="Which of the printed numbers carry over to the clinic, and which does not?",
        hints=[
            "The patients' waists vary for two reasons. Only one of them is smaller in the clinic.",
            "The slope turns a spread of BMI into a spread of waists. s estimates sigma.",
            "Find the variance due to the line, and that due to error. Take the line's share.",
        ],
    ),
    Question(
        id="r2_across_studies",
        answer="d",
        explanations={
            "a": "More rows pin down the line, but they do not change its share of the variance. "
            "The formula has no n.",
            "b": "Adding a constant to every response changes neither SSE nor SST.",
            "c": "With the same slope and the same spread of x, larger errors lower R².",
            "d": "So the first study's predictions need not be any closer. To compare errors, "
            "compare s.",
        },
    ),
    Referee(
        id="lead_scores",
        points=4,
        calls=lead_samples,
        never=[Gaps()],
        edge_cases=[edge.repeated_rows("adults") & edge.wild_value("blood_lead")],
        parts=("first", "second"),
        report=lambda: (lead_readings().copy(),),
        conclusion="shares of {0:.2f} and {1:.2f}",
        right=[
            Right(
                scaled_back(lambda y, medians: 1),
                "In µg/dL, the second model's lead is gone. It even trails, partly because undoing "
                "a logarithm predicts the median, which lies below the mean. Logs may still be "
                "the better scale for these skewed readings, but R² cannot say so.",
            ),
            Right(
                [
                    scaled_back(lambda y, medians: float(np.mean(y / medians))),
                    scaled_back(lambda y, medians: np.exp(np.log(y / medians).var(ddof=3) / 2)),
                    scaled_back(lambda y, medians: np.exp(np.log(y / medians).var(ddof=1) / 2)),
                    scaled_back(lambda y, medians: np.exp(np.log(y / medians).var() / 2)),
                    scaled_back(lambda y, medians: y @ medians / (medians @ medians)),
                    second_scored(lambda y, logs: squared_correlation(y, np.exp(logs))),
                ],
                "In µg/dL the two models are about level. Undoing a logarithm predicts too low on "
                "average, and your score does not hold that against the second model.",
            ),
        ],
        flawed=Mistake(
            "R² of y against R² of log y",
            second_scored(lambda y, logs: r2_score(np.log(y), logs)),
            "Each number is a share of some total. Is it the same total, in the report's units?",
        ),
        mistakes=[
            Mistake(
                "both scored in logs",
                both_in_logs,
                "These two are shares of one total, so they can be compared. But it is the "
                "variation in the logarithms. Which units does the report name?",
                share=0.5,
            ),
            Mistake(
                "predictions left in logs",
                [second_scored(r2_score), second_scored(squared_correlation)],
                "This sets readings in µg/dL against the second model's raw predictions. What "
                "units are those in?",
            ),
            Mistake(
                "responses and predictions swapped",
                second_scored(lambda y, logs: swapped_r2(y, np.exp(logs))),
                "The units are right now, but your SST comes from the predictions. `r2_score` "
                "takes the responses first.",
                share=0.5,
            ),
            Mistake(
                "second model replaced by the first",
                lambda adults: [r2_score(*lead_fits(adults)[:2])] * 2,
                "Both numbers now come from the first model. Keep the second, and change how it "
                "is scored.",
            ),
            Mistake(
                "adjusted R²",
                adjusted_scores,
                "These are adjusted for the number of predictors, which is the same in both "
                "models. Is each a share of the same total, in the report's units?",
            ),
            Mistake(
                "logarithm undone wrongly",
                [
                    second_scored(lambda y, logs: r2_score(y, 10**logs)),
                    second_scored(lambda y, logs: r2_score(y, np.expm1(logs))),
                ],
                "You turn the predictions back, but not by the inverse of `np.log`, which is the "
                "natural logarithm.",
                share=0.5,
            ),
            Mistake(
                "readings left in logs",
                second_scored(lambda y, logs: r2_score(np.log(y), np.exp(logs))),
                "The second model's predictions are in µg/dL now, but they are scored against the "
                "logs of the readings.",
            ),
            Mistake(
                "spread of the predictions",
                [
                    second_scored(lambda y, logs: np.exp(logs).var() / y.var()),
                    second_scored(
                        lambda y, logs: np.mean((np.exp(logs) - y.mean()) ** 2) / y.var()
                    ),
                ],
                "The units are right now, but the second number measures how much the predictions "
                "vary. That is R² only for a least-squares fit on this scale. Use their errors.",
                share=0.5,
            ),
            Mistake(
                "first model replaced by the second",
                lambda adults: [r2_score(np.log((fits := lead_fits(adults))[0]), fits[2])] * 2,
                "Both numbers now come from the model in logs. Keep both models, and score them "
                "in the report's units.",
            ),
            Mistake(
                "score exponentiated",
                second_scored(lambda y, logs: np.exp(r2_score(np.log(y), logs))),
                "This undoes the logarithm on R², which has no units. It is the predictions that "
                "are in logs.",
            ),
        ],
        steps=[
            Step("the second model's predictions in logs", lambda adults: lead_fits(adults)[2]),
            Step(
                "the second model's predictions in µg/dL",
                lambda adults: np.exp(lead_fits(adults)[2]),
            ),
        ],
        otherwise="Keep both fits. Score each one's predictions of `blood_lead` itself.",
        plausible=(0, 0.4),
        hints=[
            "What does each model predict, and what does the report say that it predicts?",
            "`fittedvalues` are on the scale of the formula's left side. `r2_score` scores any "
            "predictions.",
            "Turn the second model's fitted values into µg/dL. Score them against the readings.",
        ],
    ),
    Exercise(
        id="errors_by_degree",
        points=3,
        calls=curved_samples,
        never=[Gaps()],
        edge_cases=[
            edge.small_units("y")
            & edge.repeated_rows("train", "test")
            & edge.given(degrees=[2, 1, 2]),
            edge.wild_value("y") & edge.given(degrees=[0, 9]),
            edge.whole_numbers("y") & edge.given(degrees=[1]) & edge.many_rows("train", "test"),
        ],
        parts=("training", "test"),
        right=[Right(both_errors, "One fit, scored twice. The next cell draws both errors.")],
        mistakes=[
            Mistake(
                "refitted to the test data",
                [
                    lambda a, b, degrees: [mean_squares(t, t, degrees) for t in (a, b)],
                    lambda a, b, degrees: [
                        mean_squares(pd.concat([a, b]), t, degrees) for t in (a, b)
                    ],
                ],
                "These test errors come from fits that saw the test rows, so they are training "
                "errors again. Call `fit` once for each degree, on `train` alone.",
            ),
            Mistake(
                "sums or roots, not means",
                [
                    lambda a, b, degrees: both_errors(a, b, degrees) * [[len(a)], [len(b)]],
                    lambda a, b, degrees: np.sqrt(both_errors(a, b, degrees)),
                ],
                "The fits are right, but these are sums of squares or root mean squares. Return "
                "mean squared errors, which can be set against the noise variance.",
                share=0.5,
            ),
            Mistake(
                "divided by n - k",
                [
                    residual_mean_squares,
                    lambda *call: [residual_mean_squares(*call)[0], both_errors(*call)[1]],
                ],
                "The fits are right, but an SSE is divided by n - k, as in `fit.mse_resid`. The "
                "MSE divides by the number of rows.",
                share=0.5,
            ),
            Mistake(
                "R², not MSE",
                lambda a, b, degrees: [
                    1 - mean_squares(a, t, degrees) / np.var(t["y"]) for t in (a, b)
                ],
                "These are R² values, which is what `score` returns. Compute the errors from "
                "`predict`.",
                share=0.5,
            ),
            Mistake(
                "results arranged another way",
                [lambda *call: both_errors(*call).T, lambda *call: both_errors(*call)[::-1]],
                "The numbers are right, but not their order. Return two lists: all the training "
                "errors, then all the test errors.",
                share=0.5,
            ),
            Mistake(
                "wrong powers",
                [
                    errors_with(basis=lambda x, d: polyvander(x, d)[:, :-1]),
                    errors_with(basis=lambda x, d: polyvander(x, d + 1)),
                    errors_with(basis=lambda x, d: polyvander(x, d)[:, 1:]),
                    errors_with(basis=lambda x, d: polyvander(x, d)[:, [0, d]]),
                    errors_with(basis=lambda x, d: polyvander(x, 1)),
                ],
                "These curves have the wrong powers of x. A polynomial of degree d has an "
                "intercept and every power from 1 to d.",
            ),
            Mistake(
                "another loss",
                [
                    errors_with(loss=lambda e: np.mean(abs(e))),
                    errors_with(loss=np.var),
                    errors_with(loss=partial(np.var, ddof=1)),
                ],
                "The fits are right, but these are mean absolute errors or variances of the "
                "errors. Square each miss as it is, and average.",
                share=0.5,
            ),
            Mistake(
                "positions, not degrees",
                [
                    lambda a, b, degrees, first=first: both_errors(
                        a, b, list(range(first, first + len(degrees)))
                    )
                    for first in (0, 1)
                ],
                "These are the errors of consecutive degrees, counted from 0 or 1. Use the "
                "degrees in the list, in their order.",
            ),
            Mistake(
                "one n for both tables",
                lambda a, b, degrees: both_errors(a, b, degrees) * [[1], [len(b) / len(a)]],
                "The training errors are right, but the test SSE is divided by the number of "
                "training rows. Each MSE divides by the rows that it scores.",
                share=0.5,
            ),
        ],
        steps=[
            Step("the training errors", lambda a, b, degrees: mean_squares(a, a, degrees)),
            Step("the test errors", mean_squares),
        ],
        hints=[
            "For each degree there is one fit and two sets of predictions.",
            'Pass `table[["x"]]` to `fit` and `predict`. The responses are `table["y"]`.',
            "Start two empty lists. In a loop over `degrees`, fit to `train` and append one MSE "
            "to each list.",
        ],
        otherwise="At degree 0, every prediction should be the mean of the training responses.",
    ),
    Value(
        id="runs_needed",
        points=2,
        answer=7,
        within=0.01,
        message="More data shrinks variance and leaves bias. So the best degree is not a fact "
        "about the curve alone: it grows with the sample.",
        mistakes=[
            Mistake(
                "rounded down",
                6,
                "Nearly. Work out both errors at that many runs. Which is still ahead?",
                share=0.5,
            ),
            Mistake(
                "the cubic's variance ignored",
                11,
                "That sets degree 9's variance against the cubic's bias alone. The cubic has "
                "variance too.",
            ),
            Mistake(
                "only one variance shrinks",
                3,
                "That would do if the cubic were still fitted to one run. It gets new rows too.",
            ),
            Mistake(
                "bias alone compared",
                1,
                "With one run, degree 9 has less bias. Add up all the parts of each one's error.",
            ),
            Mistake(
                "rows, not runs",
                140,
                "That is the number of rows. Each run has 20.",
                share=0.5,
            ),
        ],
        otherwise="Write out both test errors for 2 runs, then for 4. Give a whole number of runs.",
        hints=[
            "Which of the three parts of the test error change when there are more rows?",
            "Twice the rows halve a variance. The average fit stays where it was.",
            "Write each degree's error for m runs, and find the first m at which they swap.",
        ],
    ),
    Exercise(
        id="adjusted_r_squared",
        points=1,
        calls=reports,
        edge_cases=[
            edge.given(r2=1.0),
            edge.given(r2=0.9999, n=30, p=4),
            edge.given(r2=0.1, n=200, p=198),
            edge.given(r2=0.002, n=60000, p=250),
            edge.given(r2=0.0, n=11, p=2),
        ],
        never=[Where(lambda n, p: n <= p + 1)],
        right=[Right(adjusted, "The unexplained share is scaled up, by more as p nears n.")],
        mistakes=[
            Mistake(
                "intercept miscounted",
                [
                    lambda r2, n, p: adjusted(r2, n, p - 1),
                    lambda r2, n, p: adjusted(r2, n, p + 1),
                    lambda r2, n, p: 1 - (1 - r2) * n / (n - p - 1),
                    lambda r2, n, p: adjusted(r2, n + 1, p),
                    lambda r2, n, p: 1 - (1 - r2) * n / (n - p),
                    lambda r2, n, p: 1 - (1 - r2) * (n - 1) / (n - p + 1),
                ],
                "A count of degrees of freedom is off. `p` leaves out the intercept, which costs "
                "one in both sums of squares.",
                share=0.5,
            ),
            Mistake(
                "ratio upside down",
                lambda r2, n, p: 1 - (1 - r2) * (n - p - 1) / (n - 1),
                "This is higher than R², so it rewards extra predictors. Which way up do the "
                "degrees of freedom go?",
            ),
            Mistake(
                "R² used as SSE / SST",
                lambda r2, n, p: adjusted(1 - r2, n, p),
                "This falls as R² rises. SSE / SST is the share that is left unexplained.",
            ),
            Mistake(
                "negative value hidden",
                [lambda *call: max(adjusted(*call), 0), lambda *call: abs(adjusted(*call))],
                "Adjusted R² can be negative: the predictors then explain less than useless ones "
                "usually do. Report it as it is.",
                share=0.5,
            ),
            Mistake(
                "R² itself rescaled",
                [
                    lambda r2, n, p: r2 * (n - 1) / (n - p - 1),
                    lambda r2, n, p: r2 * (n - p - 1) / (n - 1),
                ],
                "This scales R² itself by the degrees of freedom. The adjustment scales the share "
                "that is left unexplained.",
            ),
            Mistake(
                "share left unexplained",
                lambda *call: 1 - adjusted(*call),
                "This is the adjusted share that is left over, so a perfect fit would score 0.",
                share=0.5,
            ),
            Mistake(
                "R² squared again",
                lambda r2, n, p: adjusted(r2**2, n, p),
                "This squares `r2`, which is R² already.",
                share=0.5,
            ),
        ],
        steps=[
            Step("the unexplained share", lambda r2, n, p: 1 - r2),
            Step("the residual degrees of freedom", lambda r2, n, p: n - p - 1),
            Step("the adjusted unexplained share", lambda r2, n, p: 1 - adjusted(r2, n, p)),
        ],
        hints=[
            "You do not need SSE and SST, only their ratio.",
            "The definition of R² gives SSE / SST.",
            "Write the fraction as SSE / SST times a ratio of degrees of freedom.",
        ],
        otherwise="Test it: with p = 0 the adjustment should change nothing.",
    ),
    Question(
        id="adjusted_r2_rose",
        answer="a",
        explanations={
            "a": "SST and n are fixed, so adjusted R² ranks models exactly as s does.",
            "b": "It rises once |t| passes 1, a p-value of about 0.32. Significance at 5% needs "
            "|t| near 2.",
            "c": "It may not. Estimating one more coefficient adds error of its own, which "
            "adjusted R² does not count.",
            "d": "About a third of pure noise columns raise it too.",
        },
    ),
    Variables(
        id="where_to_skip",
        points=4,
        names=["under_40", "from_60"],
        within=0.05,
        message="The predictions come closer for those under 40, although their R² is the lower "
        "one: 0.89 against 0.93. Older people's pressures differ more from each other, which "
        "raises R² and makes no prediction better.",
        also_right=[
            *map(by_age_group, SIZES_OF_A_MISS[1:]),
            *(by_age_group(f"{multiple} * np.sqrt(fit.scale)") for multiple in (1.96, 2)),
            # Dropping every row with a gap changes the figures by less than 2%.
            *(by_age_group(it).replace("people", "people.dropna()") for it in SIZES_OF_A_MISS),
        ],
        mistakes=[
            Mistake(
                "R² compared across groups",
                [
                    by_age_group(share)
                    for share in ("fit.rsquared", "np.sqrt(fit.rsquared)", "100 * fit.rsquared")
                ],
                "These say how each line compares with its own group's mean. Look at how widely "
                "the first readings vary in each group. Would equal figures mean equal misses?",
            ),
            Mistake(
                "sums of squares",
                by_age_group("fit.ssr"),
                "These are sums over each group's rows, so the larger group looks worse.",
                share=0.5,
            ),
            Mistake(
                "first reading predicted from the second",
                [by_age_group(size, "systolic ~ systolic_repeat") for size in SIZES_OF_A_MISS],
                "This is the right kind of figure, for predicting the first reading from the "
                "second. Which one will the clinic have?",
                share=0.5,
            ),
            Mistake(
                "standard error of the slope",
                by_age_group("fit.bse.iloc[1]"),
                "These say how well each slope is known, which improves with more rows. The clinic "
                "asks about one patient's reading.",
            ),
        ],
        otherwise="Fit each line to all of that group's adults who have both readings. Then ask "
        "what your figure says about one patient's prediction.",
        hints=[
            "What would a nurse notice, if the predictions were poor?",
            "For each figure that you could report, ask what else would make it change.",
        ],
    ),
    Value(
        id="concrete_report",
        points=2,
        answer="d",
        explanations={
            "a": "More rows lower a fit's variance. How much variance does this line have? The gap "
            "between its two errors is a clue, and so is kσ²/n.",
            "b": "Test error is usually a little above training error. Two coefficients cannot "
            "follow the noise of 400 rows, and the only simpler model is a flat line.",
            "c": "Predict each block by the true mean for its curing time. What would the MSE of "
            "that be? The report gives the number.",
            "d": "The noise is 9, and two coefficients on 400 rows add almost no variance. So the "
            "other 15 or so is squared bias: the line has the wrong shape, and no number of blocks "
            "will bend it.",
            "e": "Split the 25 into its three parts. Which of them shrinks with more rows, and how "
            "large is that part now?",
        },
        hints=[
            "What are the parts of a test MSE?",
            "Put a rough number on each part, from the report. Which would the plan change?",
        ],
    ),
    OwnWords(
        id="why_training_fit_misleads",
        model="The fit can always give a new predictor a coefficient of 0, so R² on the same rows "
        "cannot fall, and it nearly always rises by matching some of their noise. That noise will "
        "not recur in new rows. Each coefficient also has to be estimated, which adds variance to "
        "the predictions, so a predictor helps only if it removes more bias than that. I would "
        "compare the models by their error on rows that were not used to fit them.",
        look_for=[
            "You say that training R² rises even for a useless predictor, and why.",
            "You say what the extra coefficients fit: noise that new rows do not share.",
            "You propose error on new rows. Adjusted R² alone is not enough.",
            "You do not claim that every added predictor does harm.",
        ],
    ),
    Exercise(
        id="spread_for_r_squared",
        function="spread_for",
        points=2,
        optional=True,
        calls=targets,
        edge_cases=[
            *edge.any_units("slope", by=1e6),
            *edge.any_units("sigma", by=1e6),
            edge.given(target=0.999999),
            edge.given(target=1e-08),
            edge.given(target=0.5, slope=-1, sigma=3),
            edge.small_units("slope", "sigma"),
        ],
        right=[Right(spread, "Any slope other than 0 can be given any R², by choice of sample.")],
        mistakes=[
            Mistake(
                "variance, not SD",
                lambda *call: spread(*call) ** 2,
                "This is the variance of x. The exercise asks for its standard deviation.",
                share=0.5,
            ),
            Mistake(
                "negative SD",
                lambda target, slope, sigma: np.sign(slope) * spread(target, slope, sigma),
                "A negative slope gives you a negative SD. The formula holds the slope's square, "
                "so its sign should not matter.",
                share=0.5,
            ),
            Mistake(
                "sigma used as a variance",
                lambda target, slope, sigma: spread(target, slope, np.sqrt(sigma)),
                "This treats `sigma` as the variance of the errors. It is their SD.",
            ),
            Mistake(
                "ratio upside down",
                lambda target, slope, sigma: spread(1 - target, slope, sigma),
                "Your SD shrinks as the target rises. The slider showed the opposite.",
            ),
            Mistake(
                "sigma taken as the total",
                [
                    lambda target, slope, sigma: sigma * np.sqrt(target) / abs(slope),
                    lambda target, slope, sigma: sigma * np.sqrt(target) / slope,
                ],
                "This takes `sigma` for the SD of y. The total variance is the line's part plus "
                "the error's, so var(x) is in the denominator too.",
            ),
            Mistake(
                "slope misplaced",
                [
                    lambda target, slope, sigma, power=power: spread(
                        target, abs(slope) ** power, sigma
                    )
                    for power in (-1, 0, 0.5, 2)
                ],
                "The slope enters with the wrong power, or not at all. A line twice as steep "
                "should need half the SD.",
            ),
            Mistake(
                "target taken as a correlation",
                [
                    lambda target, slope, sigma: spread(target**2, slope, sigma),
                    lambda target, slope, sigma: sigma / abs(slope) * target / (1 - target),
                ],
                "This treats `target` as if it compared SDs. R² is a share of variance, and is "
                "squared already.",
            ),
        ],
        steps=[
            Step(
                "the ratio of explained to unexplained variance",
                lambda target, slope, sigma: target / (1 - target),
            ),
            Step(
                "the variance of x", lambda target, slope, sigma: spread(target, slope, sigma) ** 2
            ),
        ],
        hints=[
            "Solve the formula for var(x) on paper first.",
            "R² divided by 1 - R² is the line's part of the variance divided by the error's part.",
            "From that ratio get the line's part, from that var(x), and from that the SD.",
        ],
        otherwise="Test it: a target of 0.8 with slope 4 and sigma 3 needs an SD of 1.5.",
    ),
    Exercise(
        id="narrow_fit",
        points=2,
        optional=True,
        calls=flipper_ranges,
        edge_cases=[
            edge.repeated_rows("penguins") & edge.wild_value("body_mass_g"),
            edge.fractions("flipper_length_mm")
            & edge.given(
                "ends between whole numbers",
                low=189.4,
                high=lambda penguins: penguins["flipper_length_mm"].iloc[1::8].max() - 0.05,
            )
            & edge.many_rows("penguins"),
            edge.given(low=0, high=400) & edge.reversed_columns() & edge.gaps_elsewhere("penguins"),
        ],
        parts=("r2 r rsquared", "s rse sigma residual"),
        right=[Right(range_fit, "Run the next cell, and see which of the two numbers moves.")],
        mistakes=[
            Mistake(
                "ends left out",
                [
                    lambda table, low, high: range_fit(table, low + 0.5, high - 0.5),
                    lambda table, low, high: range_fit(table, low, high - 0.5),
                    lambda table, low, high: range_fit(table, low + 0.5, high),
                ],
                "This drops birds whose flippers are exactly at an end of the range. Keep them.",
                share=0.5,
            ),
            Mistake(
                "variance, not s",
                lambda *call: range_fit(*call) ** [1, 2],
                "The second number is in grams squared. `fit.scale` is the square of s.",
                share=0.5,
            ),
            Mistake(
                "wrong degrees of freedom",
                [partial(range_fit, lost=0), partial(range_fit, lost=1)],
                "The second number is the plain SD of the residuals, which runs low. For s, "
                "allow for both fitted coefficients, as in lesson 01.",
                share=0.5,
            ),
            Mistake(
                "slope's standard error",
                with_slope_error,
                "The second number is the standard error of the slope, in grams per mm. The "
                "residual standard error s comes from the SSE, as in lesson 01.",
                share=0.5,
            ),
            Mistake(
                "no intercept",
                through_origin,
                "This line has no intercept. A formula adds one, but `sm.OLS` needs "
                "`sm.add_constant`.",
            ),
            Mistake(
                "all rows fitted",
                [lambda table, low, high: range_fit(table, 0, 1000), scored_in_range],
                "This line is fitted to the whole table. Pass only the rows in the range to the "
                "model.",
            ),
            Mistake(
                "response and predictor swapped",
                in_range(lambda x, y, r2, s: (r2, s * x.std() / y.std())),
                "R² is the same either way, but this s is in mm: the line predicts flipper length "
                "from mass. Mass is the response.",
                share=0.5,
            ),
            Mistake(
                "another measure of fit",
                [
                    in_range(lambda x, y, r2, s: (np.corrcoef(x, y)[0, 1], s)),
                    in_range(lambda x, y, r2, s: (adjusted(r2, len(y), 1), s)),
                ],
                "s is right, but the first number is the correlation or the adjusted R². Return "
                "plain R².",
                share=0.5,
            ),
            Mistake(
                "SD of the masses",
                [
                    in_range(lambda x, y, r2, s, ddof=ddof: (r2, y.std(ddof=ddof)))
                    for ddof in (0, 1)
                ],
                "The second number is the spread of the masses about their mean. s is their "
                "spread about the line.",
                share=0.5,
            ),
            Mistake(
                "SSE not averaged",
                [
                    in_range(lambda x, y, r2, s: (r2, s * np.sqrt(len(y) - 2))),
                    in_range(lambda x, y, r2, s: (r2, s**2 * (len(y) - 2))),
                ],
                "The second number is the SSE or its root, which grows with the number of birds. "
                "Divide by the degrees of freedom before you take the root.",
                share=0.5,
            ),
        ],
        steps=[
            Step(
                "the masses of the birds in range",
                lambda birds, low, high: birds.loc[
                    birds["flipper_length_mm"].between(low, high), "body_mass_g"
                ].to_numpy(),
            ),
            Step(
                "the residual variance",
                lambda birds, low, high: range_fit(birds, low, high)[1] ** 2,
            ),
        ],
        hints=[
            "Select the rows first, then fit a formula to them as in lesson 01.",
            "`column.between(low, high)` marks the rows, and includes both ends.",
            "A statsmodels fit has `.rsquared`, and `.scale`, which is the square of s.",
        ],
        otherwise="Mass is the response, and n counts only the rows kept. Return R² first.",
    ),
    Exercise(
        id="r_squared_paths",
        function="plot_r_squared",
        points=4,
        optional=True,
        calls=wine_splits,
        edge_cases=[
            edge.repeated_rows("train", "test") & edge.nested_names(),
            edge.given(
                "six predictors",
                predictors=lambda train, response: list(train.columns.drop(response)),
            ).of_call(1),
            edge.wild_value("alcohol"),
        ],
        right=[
            Right(paths, "Only one of those lines was measured on rows that the fit never saw.")
        ],
        mistakes=[
            Mistake(
                "refitted to the test data",
                partial(paths, slip="refit"),
                "Your test line never falls, because it comes from models fitted to the test "
                "rows. Score the training fit on them instead.",
            ),
            Mistake(
                "one predictor at a time",
                partial(paths, slip="alone"),
                "Each model here has a single predictor. Model p should have the first p together.",
            ),
            Mistake(
                "test R² by another formula",
                [partial(paths, score=swapped_r2), partial(paths, score=squared_correlation)],
                "The training lines are right. The test line is a squared correlation, or has the "
                "responses and predictions swapped. Use the formula of Exercise 1.",
                share=0.5,
            ),
            Mistake(
                "adjusted with the wrong counts",
                [
                    partial(paths, slip="test rows"),
                    partial(paths, slip="k for p"),
                    partial(paths, slip="all for p"),
                ],
                "Only the adjusted line is off. Its n is the number of training rows, and its p "
                "counts that model's predictors, without the intercept.",
                share=0.5,
            ),
            Mistake(
                "horizontal axis from 0",
                partial(paths, slip="from 0"),
                "The values are right, but the one-predictor model is drawn at 0. Give the plot "
                "the numbers of predictors as its x values.",
                share=0.5,
            ),
            Mistake(
                "training mean as baseline",
                partial(paths, slip="training mean"),
                "The training lines are right. The test line's SST is measured from the training "
                "mean, but this exercise uses the mean of the test responses.",
                share=0.5,
            ),
            Mistake(
                "test R² adjusted",
                partial(paths, slip="test adjusted"),
                "The training lines are right, but the test line is adjusted too. No coefficient "
                "was fitted to those rows, so there is nothing to adjust for.",
                share=0.5,
            ),
            Mistake(
                "last model left out",
                lambda train, test, response, predictors: paths(
                    train, test, response, predictors[:-1]
                ),
                "Your lines stop one model short. The last model has all the predictors.",
                share=0.5,
            ),
        ],
        steps=[
            Step(
                "the training R² of each model",
                lambda *call: np.array(paths(*call).curves)[0, :, 1],
            ),
            Step(
                "the adjusted R² of each model",
                lambda *call: np.array(paths(*call).curves)[1, :, 1],
            ),
            Step("the test R² of each model", lambda *call: np.array(paths(*call).curves)[2, :, 1]),
        ],
        hints=[
            "Each p needs one fit, to `train`, and three numbers from it.",
            "`train[predictors[:p]]` is a table of the first p predictors. `score` gives R² on "
            "any rows, and your Exercise 6 adjusts it.",
            "Fill three lists in a loop over p, starting at 1. Then call `plt.plot` once for each "
            "list, with the values of p first.",
        ],
        otherwise="Draw three lines against p = 1, 2, and so on. Adjust with the training rows' n.",
    ),
]
