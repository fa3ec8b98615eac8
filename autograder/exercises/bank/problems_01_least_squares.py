"""Problems on lesson 01: coefficients, categories and interactions, tests and intervals."""

import numpy as np
from numpy.random import Generator

from autograder.exercises.bank.coefficient_problems import (
    claims_from_a_table,
    end_of_an_interval,
    error_from_the_matrix,
    line_from_its_sums,
    plan_for_a_slope,
)
from autograder.exercises.bank.option_sets import by_signs
from autograder.exercises.bank.quick_fits import as_printed, quick_fit
from autograder.exercises.bank.shared_stories import STUDIES
from autograder.exercises.bank.shown_numbers import plain
from autograder.scheme import Figure, Layer, Mistake, Panel, Problem, Variant, pick


def gap_between_groups(rng: Generator) -> Variant:
    study, n = pick(rng, STUDIES), int(rng.integers(60, 200))
    (low, high), (baseline, other) = study.x_range, study.levels
    x, is_other = rng.uniform(low, high, n), rng.integers(2, size=n)
    slopes = rng.permutation([rng.uniform(0.2, 0.4), rng.uniform(0.6, 0.9)])[is_other]
    shift = rng.uniform(-0.1, 0.1) * is_other
    y = study.typical_y * (0.5 + shift + slopes * x / high + rng.normal(0, 0.06, n))
    indicator = f"C({study.group})[T.{other}]"
    fit = quick_fit(y, {indicator: is_other, study.x: x, f"{study.x}:{indicator}": x * is_other})
    intercept, main, slope, product = (float(as_printed(value)) for value in fit.estimates)
    at = int(rng.integers(low, high))
    gap = main + product * at
    return Variant(
        prompt=(
            f"The model `{study.y} ~ {study.x} * C({study.group})` was fitted to {n} {study.rows}. "
            f"At `{study.x}` = {at}, what is the fitted mean {study.y} for `{other}` minus that "
            f"for `{baseline}`, in {study.unit}?"
        ),
        printed=fit.printed(),
        answer=gap,
        mistakes=[
            Mistake(
                "main effect alone",
                main,
                f"That is the gap where `{study.x}` is 0. The two lines are not parallel.",
            ),
            Mistake(
                "interaction alone",
                product * at,
                f"That is how much the gap has changed since `{study.x}` = 0. What was it there?",
            ),
            Mistake("wrong way round", -gap, f"That is `{baseline}` minus `{other}`."),
            Mistake(
                "one group's mean",
                intercept + slope * at + gap,
                f"That is the fitted mean for `{other}`. The question asks for a difference.",
            ),
        ],
        solution=(
            f"The baseline is `{baseline}`. Both groups share the intercept and the `{study.x}` "
            f"term, so those cancel. The two terms with the indicator remain: "
            f"{main:g} + ({product:g} × {at}) = {gap:.4g} {study.unit}."
        ),
    )


def tool_for_the_question(rng: Generator) -> Variant:
    study, kinds = pick(rng, STUDIES), int(rng.integers(3, 7))
    where = f"`{study.x}` = {rng.integers(*study.x_range)} in region A"
    # For each tool: what it does, and some questions that call for it.
    tools = {
        "A prediction interval": (
            f"It covers one new {study.row}, whose own scatter it allows for.",
            f"what range of {study.y} to expect of the next {study.row}, which has {where}",
            f"whether the {study.y} of a new {study.row} with {where} is unusual",
        ),
        "A confidence interval for a fitted value": (
            f"It covers the mean {study.y} at one value of `{study.x}`, and no single {study.row}.",
            f"how well the average {study.y} of all {study.rows} with {where} is known",
            f"what range to give for the {study.y} per {study.row}, over thousands with {where}",
        ),
        "A confidence interval for a coefficient": (
            f"It covers the difference in mean {study.y} per unit of `{study.x}`.",
            f"how much the mean {study.y} rises per unit of `{study.x}`, within a region",
            f"how steep the rise in mean {study.y} with `{study.x}` could plausibly be",
        ),
        "An F test against a model with fewer terms": (
            f"It tests several coefficients at once, such as the {kinds - 1} for region.",
            f"whether region matters at all, among {study.rows} that all have the same `{study.x}`",
            f"whether one line would do for all {kinds} regions",
        ),
    }
    right = pick(rng, list(tools))
    what_it_does, *questions = tools[right]
    return Variant(
        prompt=(
            f"You fitted `{study.y} ~ {study.x} + C(region)` to {rng.integers(80, 400)} "
            f"{study.rows} from {kinds} regions. A colleague asks {pick(rng, questions)}. "
            "Which answers that?"
        ),
        answer=right,
        explanations={tool: about[0] for tool, about in tools.items()},
        solution=(
            "Ask what the question is about: one new row, the mean of many, a slope, or several "
            f"coefficients together. Here it takes {right[0].lower()}{right[1:]}. {what_it_does}"
        ),
    )


def which_band(rng: Generator) -> Variant:
    study, n = pick(rng, STUDIES), int(rng.integers(35, 60))
    x = rng.uniform(*study.x_range, n)
    y = study.typical_y * (0.6 + 0.6 * x / x.max() + rng.normal(0, 0.08, n))
    fit, grid = quick_fit(y, {study.x: x}), np.linspace(x.min(), x.max(), 15)
    s, line = np.sqrt(fit.residuals @ fit.residuals / fit.df), np.polyval(fit.estimates[::-1], grid)
    leverage = 1 / n + (grid - x.mean()) ** 2 / (n * x.var())
    drawn, needed = rng.choice(["confidence", "prediction"], 2)
    margin = 2.02 * s * np.sqrt(leverage + (drawn == "prediction"))
    inside = int(np.sum(np.abs(fit.residuals) <= np.interp(x, grid, margin)))
    claim = {
        "confidence": f"the mean {study.y} of such {study.rows}",
        "prediction": f"the {study.y} of one new {study.row}",
    }[needed]
    seen = f"The band holds {inside} of the {n} points, so it is a {drawn} band."
    meant = f"A claim about {claim} needs a {needed} band."
    options = {
        (band, suits): f"It is a {band} band, and the claim is {'right' if suits else 'wrong'}"
        for band in ("confidence", "prediction")
        for suits in (True, False)
    }

    def why(band: str, suits: bool) -> str:
        if band == drawn:
            return f"That is the band. {meant}" if suits != (band == needed) else f"{seen} {meant}"
        return seen if suits == (band == needed) else f"{seen} Check the claim too. {meant}"

    layers = [Layer.band(grid, line - margin, line + margin), Layer.points(x, y)]
    return Variant(
        prompt=(
            f'A report shows this 95% band. It says: "At any `{study.x}` shown, the band '
            f'gives a 95% interval for {claim}." Which is true?'
        ),
        figure=Figure(
            [Panel([*layers, Layer.line(grid, line)], study.x, f"{study.y} ({study.unit})")],
            alt=f"{n} points around a rising line. A band about the line holds {inside} of them.",
        ),
        answer=options[drawn, drawn == needed],
        explanations={text: why(*option) for option, text in options.items()},
        solution=(
            "A 95% prediction band holds about 95% of the points. A confidence band is for the "
            f"line itself, and holds far fewer. {seen} {meant}"
        ),
    )


def gap_between_levels(rng: Generator) -> Variant:
    study, n = pick(rng, STUDIES), int(rng.integers(60, 200))
    (x, y), levels = study.sample(rng, n), ["east", "north", "south", "west"]
    region = rng.permutation(np.arange(n) % 4)
    y += study.typical_y * rng.normal(0, 0.1, 4)[region]
    indicators = {f"C(region)[T.{levels[it]}]": region == it for it in (1, 2, 3)}
    fit = quick_fit(y, {**indicators, study.x: x})
    _, *shifts, slope = (float(as_printed(value)) for value in fit.estimates)
    shifts = [0, *shifts]
    first, second = rng.choice(4, 2, replace=False)
    low, high = np.sort(rng.choice(np.arange(*study.x_range), 2, replace=False))
    by_region, by_x = shifts[first] - shifts[second], slope * (high - low)
    return Variant(
        prompt=(
            f"The model `{study.y} ~ C(region) + {study.x}` was fitted to {n} {study.rows} from "
            f"the east, north, south and west. One {study.row} is in the {levels[first]}, with "
            f"`{study.x}` = {high}. Another is in the {levels[second]}, with `{study.x}` = {low}. "
            f"What is the first one's fitted {study.y} minus the second's, in {study.unit}?"
        ),
        printed=fit.printed(),
        answer=by_region + by_x,
        mistakes=[
            Mistake(
                "regions alone",
                by_region,
                f"That compares two {study.rows} with equal `{study.x}`, and these differ in it.",
            ),
            Mistake("slope alone", by_x, f"That compares two {study.rows} in the same region."),
            Mistake(
                "regions swapped",
                by_x - by_region,
                "That takes the two regions in the wrong order.",
            ),
        ],
        solution=(
            "The east has no row, so it is the baseline and counts as 0. The intercept cancels. "
            f"The regions give {shifts[first]:g} − ({shifts[second]:g}) = {plain(by_region)}, and "
            f"`{study.x}` gives {slope:g} × ({high} − {low}) = {plain(by_x)}. The sum is "
            f"{plain(by_region + by_x)} {study.unit}."
        ),
    )


def formula_for_a_plot(rng: Generator) -> Variant:
    study, n = pick(rng, STUDIES), int(rng.integers(25, 40))
    category = f"C({study.group})"
    # For each formula: the two groups' heights in the middle, their rises, and what that shows.
    shapes = {
        f"`{study.y} ~ {study.x}`": ((1, 1), (0.6, 0.6), "Both groups follow one rising line."),
        f"`{study.y} ~ {category}`": (
            (0.8, 1.2),
            (0, 0),
            "Both groups are level, one above the other.",
        ),
        f"`{study.y} ~ {study.x} + {category}`": (
            (0.85, 1.15),
            (0.6, 0.6),
            "The groups rise in parallel, one above the other.",
        ),
        f"`{study.y} ~ {study.x} * {category}`": (
            (1, rng.uniform(0.9, 1.2)),
            (0.2, 0.9),
            "One group rises far more steeply than the other.",
        ),
    }
    right = pick(rng, list(shapes))
    heights, rises, seen = shapes[right]
    layers = []
    for level, it in zip(study.levels, rng.permutation(2), strict=True):
        place = rng.uniform(0, 1, n)
        noise = quick_fit(rng.normal(0, 0.04, n), {"place": place}).residuals
        y = study.typical_y * (heights[it] + rises[it] * (place - 0.5) + noise)
        layers.append(Layer.points(np.interp(place, [0, 1], study.x_range), y, level))
    return Variant(
        prompt=(
            f"The plot shows {2 * n} {study.rows}, marked by `{study.group}`. Which is the "
            "simplest formula that describes them well?"
        ),
        figure=Figure(
            [Panel(layers, study.x_label, study.y_label)], alt=f"Two groups of points. {seen}"
        ),
        answer=right,
        explanations=by_signs(
            {formula: f"Take it when {shape[2].lower()}" for formula, shape in shapes.items()},
            right,
        ),
        solution=(
            f"A term in `{study.x}` gives a slope, `{category}` gives each group its own height, "
            f"and `*` gives each its own slope as well. {seen} So take {right}."
        ),
    )


ITEMS = [
    Problem(
        id="line_from_its_sums", draw=line_from_its_sums, section="The matrix form", objectives=[1]
    ),
    Problem(
        id="error_from_the_matrix",
        draw=error_from_the_matrix,
        section="Standard errors",
        objectives=[1],
    ),
    Problem(
        id="plan_for_a_slope",
        draw=plan_for_a_slope,
        section="How precise is a slope?",
        objectives=[1],
        is_decision=True,
    ),
    Problem(
        id="gap_between_levels",
        draw=gap_between_levels,
        section="Several predictors",
        objectives=[2],
    ),
    Problem(
        id="formula_for_a_plot",
        draw=formula_for_a_plot,
        section="Interactions",
        objectives=[2],
        is_decision=True,
    ),
    Problem(
        id="claims_from_a_table",
        draw=claims_from_a_table,
        section="One coefficient: the t test",
        objectives=[3],
        is_decision=True,
    ),
    Problem(
        id="end_of_an_interval",
        draw=end_of_an_interval,
        section="Two intervals that are easy to confuse",
        objectives=[3],
    ),
    Problem(
        id="gap_between_groups", draw=gap_between_groups, section="Interactions", objectives=[2]
    ),
    Problem(
        id="tool_for_the_question",
        draw=tool_for_the_question,
        section="Tests and intervals",
        objectives=[3],
        is_decision=True,
    ),
    Problem(
        id="which_band",
        draw=which_band,
        section="Two intervals that are easy to confuse",
        objectives=[3],
        is_decision=True,
    ),
]
