"""Lesson 08's sound report: two collinear predictors, and a question about their sum."""

import math
from functools import partial

import numpy as np
import pandas as pd

from autograder.exercises.fault_signs import Fit
from autograder.scheme import Calls, Method, Mistake, Referee, Right, edge


def fertilized_plots(rng: np.random.Generator, n: int) -> pd.DataFrame:
    nitrogen = rng.uniform(4, 16, n)
    phosphate = nitrogen + rng.normal(0, 0.6, n)
    harvest = 200 + 3 * nitrogen + 2 * phosphate + rng.normal(0, 20, n)
    return pd.DataFrame({"nitrogen": nitrogen, "phosphate": phosphate, "harvest": harvest}).round(1)


def some_plots(rng: np.random.Generator) -> Calls:
    for n in (25, 40):
        yield (fertilized_plots(rng, n),)


def reported_plots() -> tuple[pd.DataFrame]:
    return (fertilized_plots(np.random.default_rng(0), 40),)


def joint_fit(plots: pd.DataFrame) -> Fit:
    """With the gap between the two held fixed, the slope of one is that of both together."""
    return Fit(plots["harvest"], plots["nitrogen"], plots["phosphate"] - plots["nitrogen"])


def joint_slope(plots: pd.DataFrame, error: Method = Fit.classical_error) -> tuple[float, float]:
    fit = joint_fit(plots)
    return fit.slope, error(fit)


def from_one_column(column: Method, plots: pd.DataFrame, times: float = 1) -> tuple[float, float]:
    fit = Fit(plots["harvest"], column(plots["nitrogen"], plots["phosphate"]))
    return times * fit.slope, times * fit.classical_error()


def from_separate_errors(combine: Method, plots: pd.DataFrame) -> tuple[float, float]:
    both = plots["nitrogen"], plots["phosphate"]
    first, second = (
        Fit(plots["harvest"], *order).classical_error() for order in (both, both[::-1])
    )
    total, error = joint_slope(plots)
    return total, combine(first, second, (error**2 - first**2 - second**2) / 2)


def from_separate_fits(plots: pd.DataFrame) -> tuple[float, float]:
    fits = [Fit(plots["harvest"], plots[name]) for name in ("nitrogen", "phosphate")]
    return sum(fit.slope for fit in fits), math.hypot(*(fit.classical_error() for fit in fits))


EXTRA_HARVEST = Referee(
    id="extra_harvest",
    points=3,
    calls=some_plots,
    edge_cases=[edge.wild_value("harvest") & edge.reversed_columns() & edge.many_rows("plots")],
    report=reported_plots,
    conclusion="an extra {0:.2f} kg, with a standard error of {1:.2f}",
    flawed=None,
    may_be_sound=True,
    right=[
        Right(
            joint_slope,
            "The data cannot divide the credit, but the report never asks them to. The slopes' "
            "errors cancel in their sum, and the negative covariance allows for that.",
        )
    ],
    mistakes=[
        Mistake(
            "a predictor dropped",
            [
                partial(from_one_column, lambda nitrogen, phosphate: nitrogen),
                partial(from_one_column, lambda nitrogen, phosphate: phosphate),
            ],
            "You dropped a predictor. That is near the mark only because the one that stays takes "
            "the credit for both. Does a high VIF harm the quantity that the report wants?",
        ),
        Mistake(
            "the predictors merged",
            [
                partial(from_one_column, np.add),
                partial(from_one_column, np.add, times=2),
            ],
            "One merged column assumes that the two have the same slope. Does the report's "
            "question need that assumption?",
        ),
        Mistake(
            "covariance left out",
            [
                partial(from_separate_errors, lambda a, b, shared: np.hypot(a, b)),
                partial(from_separate_errors, lambda a, b, shared: a + b),
            ],
            "This standard error leaves out the slopes' covariance. When one of them comes out too "
            "high, what does the other do?",
        ),
        Mistake(
            "covariance miscounted",
            [
                partial(from_separate_errors, lambda a, b, shared: np.sqrt(a**2 + b**2 + shared)),
                partial(
                    from_separate_errors, lambda a, b, shared: np.sqrt(a**2 + b**2 - 2 * shared)
                ),
            ],
            "This changes how the covariance enters. Try your formula on a number plus itself, "
            "whose variance must be 4 times as large.",
        ),
        Mistake(
            "two separate fits",
            from_separate_fits,
            "Fitted alone, each predictor takes the credit for both, so the sum counts it twice.",
        ),
        Mistake(
            "a needless sandwich",
            [
                partial(joint_slope, error=Fit.hc3_error),
                partial(joint_slope, error=lambda fit: np.linalg.norm(fit.pulls)),
            ],
            "A robust standard error does no harm. But what in the report called for one?",
            share=0.5,
        ),
    ],
    hints=[
        "Which quantity does the report promise, and does the code compute that one?",
        "Return to the figure of the two slopes. What does collinearity make imprecise?",
        "The variance of a sum is the two variances plus twice the covariance.",
    ],
    otherwise="Before you change a line, say what is wrong with it for the report's own question.",
)
