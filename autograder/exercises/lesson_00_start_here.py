"""Marking scheme of 00_start_here."""

from collections.abc import Iterator

import numpy as np
from sklearn.metrics import mean_absolute_error, mean_squared_error, root_mean_squared_error

from autograder.scheme import Array, Exercise, Mistake, Question, Right, Step, edge


def observed_and_predicted(rng: np.random.Generator) -> Iterator[tuple[Array, Array]]:
    for n, mean in ((5, 20), (12, 20), (31, 0)):
        y = rng.normal(mean, 5, n).round(1)
        yield y, (y + rng.normal(1, 3, n)).round(1)


ITEMS = [
    Exercise(
        id="mse",
        points=1,
        calls=observed_and_predicted,
        edge_cases=[
            edge.wild_value("predictions"),
            *edge.any_numbers("y", "predictions"),
            edge.many_rows("y", "predictions"),
            edge.few_rows(1, "y", "predictions"),
            edge.given("perfect predictions", predictions=lambda y: y),
        ],
        right=[Right(mean_squared_error, "That is the mean squared error. Run the next cell.")],
        mistakes=[
            Mistake(
                "sum, not mean",
                lambda y, p: len(y) * mean_squared_error(y, p),
                "This is the sum of the squared errors, which grows with the number of points. "
                "What should you divide by?",
            ),
            Mistake(
                "errors not squared",
                [lambda y, p: np.mean(y - p), lambda y, p: np.mean(p - y), mean_absolute_error],
                "These errors are averaged without being squared. Square each one first.",
            ),
            Mistake(
                "squared after averaging",
                [lambda y, p: np.mean(y - p) ** 2, lambda y, p: np.sum(y - p) ** 2 / len(y)],
                "This adds up the errors first and squares afterward, so misses above and below "
                "cancel. Which step should come first?",
            ),
            Mistake(
                "root of the mean",
                root_mean_squared_error,
                "This is the square root of the mean squared error. Leave it in squared units.",
            ),
            Mistake(
                "another divisor",
                [lambda y, p, lost=lost: np.sum((y - p) ** 2) / (len(y) - lost) for lost in (1, 2)],
                "This divides by less than the number of points, as an estimate of a variance "
                "does. The MSE is a plain average.",
            ),
            Mistake(
                "half the mean",
                lambda y, p: np.mean((y - p) ** 2) / 2,
                "This is half the MSE. Some courses halve it to simplify a derivative, but the "
                "formula above does not.",
            ),
            Mistake(
                "variance of the errors",
                [lambda y, p: np.var(y - p), lambda y, p: np.var(y - p, ddof=1)],
                "This is the variance of the errors, which would be 0 if every prediction were "
                "100 too high. Square the errors as they are.",
            ),
            Mistake(
                "squared before subtracting",
                [lambda y, p: np.mean(y**2 - p**2), lambda y, p: np.mean(abs(y**2 - p**2))],
                "This is a difference of squares, which is not the square of a difference. Find "
                "each error first.",
            ),
        ],
        steps=[
            Step("the errors", lambda y, p: y - p),
            Step("the squared errors", lambda y, p: (y - p) ** 2),
            Step("the sum of the squared errors", lambda y, p: np.sum((y - p) ** 2)),
        ],
        hints=[
            "There are three steps: subtract, square, average.",
            "NumPy works on whole arrays: `y - predictions` holds every error at once.",
            "Raise the errors to a power with `**`, and pass the result to `np.mean`.",
        ],
        otherwise="Try it by hand: errors of 1 and 3 have a mean squared error of 5.",
    ),
    Question(
        id="mse_units",
        answer="b",
        explanations={
            "a": "Each error is in grams, but it is squared before it is averaged.",
            "b": "Squaring the errors squares their units. The square root is back in grams.",
            "c": "Dividing by the number of penguins does not remove the units.",
        },
    ),
]
