"""Lesson 09: a slope from rows that are means of unequal numbers of households."""

from functools import partial

import numpy as np
import pandas as pd
import statsmodels.api as sm

from autograder.scheme import Calls, Exercise, Gaps, Method, Mistake, Right, edge

ROBUST = ("HC0", "HC1", "HC2", "HC3")


def some_villages(rng: np.random.Generator) -> Calls:
    for n, slope in ((14, -4), (23, 3), (31, -2)):
        households, distance = rng.integers(2, 9, n) ** 2, rng.uniform(0.2, 6, n).round(1)
        use = 60 + slope * distance + rng.normal(0, 15 / np.sqrt(households))
        yield (pd.DataFrame({"distance": distance, "water": use.round(1), "surveyed": households}),)


def weighted_slope(
    villages: pd.DataFrame, *, weight: Method = lambda count: count, errors: str = "nonrobust"
) -> tuple[float, float]:
    design = sm.add_constant(villages["distance"].to_numpy())
    weights = weight(villages["surveyed"].to_numpy(float))
    fit = sm.WLS(villages["water"].to_numpy(), design, weights).fit(cov_type=errors)
    return fit.params[1], fit.bse[1]


def weighted_by(*weights: Method) -> list[Method]:
    kinds = ("nonrobust", *ROBUST)
    return [partial(weighted_slope, weight=it, errors=kind) for it in weights for kind in kinds]


def with_rows_repeated(villages: pd.DataFrame, errors: str = "nonrobust") -> tuple[float, float]:
    repeated = villages.iloc[np.repeat(np.arange(len(villages)), villages["surveyed"])]
    return weighted_slope(repeated, weight=np.ones_like, errors=errors)


VILLAGE_SLOPE = Exercise(
    id="village_slope",
    points=3,
    calls=some_villages,
    never=[Gaps()],
    edge_cases=[
        *edge.any_units("water"),
        edge.wild_value("water"),
        edge.repeated_rows("villages") & edge.reversed_columns(),
        edge.many_rows("villages"),
    ],
    parts=("slope estimate", "standard error se"),
    right=[
        Right(
            weighted_by(lambda count: count),
            "A mean of m households has variance σ² / m, so its weight is m. Here the design "
            "gives you the weights, with nothing to estimate.",
        )
    ],
    mistakes=[
        Mistake(
            "every village counted alike",
            partial(weighted_slope, weight=np.ones_like),
            "This slope is unbiased, but it trusts every row equally, and so does its standard "
            "error. Are the rows equally noisy?",
        ),
        Mistake(
            "honest, but not the most precise",
            weighted_by(np.ones_like)[1:],
            "This standard error allows for unequal variance, but the slope still trusts every row "
            "equally. What do you know about which rows are noisy?",
            share=1 / 3,
        ),
        Mistake(
            "weights upside down",
            weighted_by(
                lambda count: 1 / count, lambda count: count**-0.5, lambda count: count**-2
            ),
            "This gives the most say to the villages with the fewest households surveyed. Whose "
            "mean is the noisiest?",
        ),
        Mistake(
            "the wrong power of the count",
            weighted_by(np.sqrt, np.square),
            "The right villages count most, but not by the right amount. What is the variance of "
            "a mean of m independent values?",
            share=2 / 3,
        ),
        Mistake(
            "rows repeated",
            [partial(with_rows_repeated, errors=kind) for kind in ("nonrobust", "HC3")],
            "The slope is right. But copies of a village's mean agree with each other as real "
            "households would not, so this standard error is far too small.",
            share=2 / 3,
        ),
    ],
    hints=[
        "What is a row here? Which rows would change most if the survey were run again?",
        "Work out the variance of one row's `water`, if a single household's is σ².",
        "Decide how much say each row deserves, and fit so that it gets that much.",
    ],
    otherwise="Return the slope of `distance`, then its standard error, from one fit with an "
    "intercept.",
)
