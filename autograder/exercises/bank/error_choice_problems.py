"""Generators for lesson 09: which standard error the residuals and the design call for."""

import numpy as np
import pandas as pd
from numpy.random import Generator

from autograder.exercises.bank.option_sets import by_signs
from autograder.exercises.bank.quick_fits import quick_fit
from autograder.exercises.bank.shared_stories import (
    GROUPINGS,
    STUDIES,
    TIME_SERIES,
    drifting_errors,
)
from autograder.exercises.bank.shown_numbers import column, rounded_alike
from autograder.scheme import Figure, Layer, Mistake, Panel, Variant, pick

REMEDIES = {
    "Classical": "That is for independent rows with an even spread.",
    "HC3": "That is the simplest for independent rows with an uneven spread.",
    "Clustered": "That is for errors that are shared within groups.",
    "Newey-West": "That is for errors that run on in time.",
}


def errors_from_residuals(rng: Generator) -> Variant | None:
    series, n = pick(rng, TIME_SERIES), 90
    # Some patterns come out plainly less often, so they are tried more often.
    right = list(REMEDIES)[rng.choice(4, p=[0.27, 0.2, 0.14, 0.39])]
    site, noise = rng.permutation(np.arange(n) % 30), rng.normal(size=n)
    # Related errors spoil a slope's classical standard error only if x is related in the same way.
    level = rng.normal(size=30)[site] + 1.3 * drifting_errors(rng, n, 0.9)
    x = 2 + 10 * (level.argsort().argsort() + rng.random(n)) / n
    errors, seen = {
        "Classical": (noise, "show no pattern in any panel"),
        "HC3": (noise * (x / 7) ** 1.8, "fan out as x grows"),
        "Clustered": (
            0.2 * noise + rng.normal(size=30)[site],
            "sit close together within each site, with whole sites high or low",
        ),
        "Newey-West": (drifting_errors(rng, n, 0.92), "come in long runs over time"),
    }[right]
    residuals = quick_fit(0.05 * series.typical_y * errors, {"x": x}).residuals
    runs, fan = (
        np.corrcoef(residuals[1:], residuals[:-1])[0, 1],
        np.corrcoef(np.abs(residuals), x)[0, 1],
    )
    shown = site < 12
    between = np.var(np.bincount(site[shown], residuals[shown]) / 3) / residuals[shown].var()
    are_plain = [
        runs > 0.8 if right == "Newey-West" else abs(runs) < 0.15,
        fan > 0.5 if right == "HC3" else abs(fan) < 0.12,
        between > 0.9 if right == "Clustered" else between < 0.3,
    ]
    if not all(are_plain):
        return None
    views = [
        ("x", x, residuals),
        ("site (the first 12)", site[shown] + 1, residuals[shown]),
        ("day", np.arange(1, n + 1), residuals),
    ]
    return Variant(
        prompt=(
            f"On each of {n} days, `{series.y}` and a predictor `x` were measured at one of 30 "
            "sites. `x` differs from site to site, and drifts over time. These are the residuals "
            f"of `{series.y} ~ x`, which have at most one fault. Which are the simplest "
            "standard errors that are valid for the slope?"
        ),
        figure=Figure(
            [
                Panel([Layer.level(0), Layer.points(across, up)], name, "residual")
                for name, across, up in views
            ],
            alt=f"Residuals against x, site and day. They {seen}.",
            same_y=True,
        ),
        answer=right,
        explanations=by_signs(REMEDIES, right),
        solution=(
            "Look for a fan against x, for whole sites that are high or low, and for runs over "
            f"the days. These residuals {seen}. So take "
            f"{right if right in ('HC3', 'Newey-West') else right.lower()} standard errors."
        ),
    )


def errors_for_a_design(rng: Generator) -> Variant:
    story, series, study = pick(rng, GROUPINGS), pick(rng, TIME_SERIES), pick(rng, STUDIES)
    groups, n = int(rng.integers(40, 90)), 50 * int(rng.integers(8, 20))
    daily = (
        f"You regress the daily {series.y} of {series.subject} on `{series.x}`, for {n} days. "
        f"A day's `{series.x}` tends to resemble the day before's."
    )
    designs = {
        "Classical": [
            f"You regress {study.y} on `{study.x}` for {n} {study.rows}, drawn one by one at "
            "random. The residuals form a level, even band.",
            f"{daily} The residuals have an even spread, and their ACF stays inside its band.",
        ],
        "HC3": [
            f"You regress {study.y} on `{study.x}` for {n} {study.rows}, drawn one by one at "
            f"random. The residuals spread far more widely where `{study.x}` is large.",
            f"You average {story.y} at each of {groups * 3} independent {story.groups}, some over "
            f"3 {story.rows} and some over 300. You regress those means on `{story.x}`, which is "
            f"highest where the {story.rows} are fewest.",
        ],
        "Clustered": [
            f"You regress {story.y} on `{story.x}` for {n} {story.rows}, reached by drawing "
            f"{groups} {story.groups}. These differ in `{story.x}`, and whole {story.groups} lie "
            "above or below the line.",
            f"A lottery gave a new program to half of {groups} {story.groups}, which differ in "
            f"many other ways. You regress the {story.y} of their {n} {story.rows} on it.",
        ],
        "Newey-West": [
            f"{daily} Trend and seasons are in the model, and the residuals' ACF fades by lag "
            f"{rng.integers(6, 15)}.",
            f"{daily} The mean looks right, and the Durbin-Watson statistic is "
            f"{rng.uniform(0.6, 1):.2f}.",
        ],
    }
    right = pick(rng, list(designs))
    return Variant(
        prompt=(
            f"{pick(rng, designs[right])} Which are the simplest standard errors that are valid "
            "for the slope?"
        ),
        answer=right,
        explanations=by_signs(REMEDIES, right),
        solution=(
            "Ask first whether the errors of different rows are related, in groups or in time. If "
            "they are not, ask whether all rows are equally noisy. The choice here is "
            f"{right if right in ('HC3', 'Newey-West') else right.lower()}. {REMEDIES[right]}"
        ),
    )


def worth_of_the_rows(rng: Generator) -> Variant | None:
    story, groups, size = pick(rng, GROUPINGS), int(rng.integers(35, 70)), int(rng.integers(8, 20))
    n, group = groups * size, np.repeat(np.arange(groups), size)
    x = rng.uniform(0, 10, groups)[group]
    errors = rng.normal(0, rng.uniform(0.4, 0.9), groups)[group] + rng.normal(size=n)
    fit = quick_fit(story.typical_y * (0.9 + 0.02 * x + 0.12 * errors), {story.x: x})
    pulls = (x - x.mean()) / (n * x.var()) * fit.residuals
    correction = groups / (groups - 1) * (n - 1) / (n - 2)  # as statsmodels applies it
    classical, hc0, clustered = rounded_alike(
        [
            fit.errors[1],
            np.linalg.norm(pulls),
            np.sqrt(correction) * np.linalg.norm(np.bincount(group, pulls)),
        ]
    )
    if clustered < 1.4 * classical:
        return None
    answer = n * (classical / clustered) ** 2
    return Variant(
        prompt=(
            f"A study drew {groups} {story.groups} at random, with {size} {story.rows} from each. "
            f"Here are three standard errors for the slope of {story.y} on `{story.x}`. Take the "
            f"classical one as what {n} independent {story.rows} would give. How many independent "
            f"{story.rows} would give the precision that these data really have? Give the nearest "
            "whole number."
        ),
        table=pd.DataFrame(
            {"Standard error": column([classical, hc0, clustered])},
            ["Classical", "HC0", f"Clustered by {story.group}"],
        ),
        answer=answer,
        within=max(0.6, answer / 200),
        mistakes=[
            Mistake(
                "no square",
                n * classical / clustered,
                "A standard error falls with the square root of n, so the ratio must be squared.",
            ),
            Mistake(
                "HC0", n * (classical / hc0) ** 2, "HC0 also takes the rows to be independent."
            ),
            Mistake(
                "upside down",
                n * (clustered / classical) ** 2,
                "A larger standard error means fewer rows' worth, and not more.",
            ),
        ],
        solution=(
            f"Whole {story.groups} were sampled, so the clustered error is the honest one. The "
            f"rows are worth {n} × ({classical:g} / {clustered:g})² = {answer:.1f} independent "
            "ones."
        ),
    )
