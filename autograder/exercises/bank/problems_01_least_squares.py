"""Problems on lesson 01: coefficients, categories and interactions, tests and intervals."""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from autograder.exercises.bank.quick_fits import as_printed, quick_fit
from autograder.kinds.problem import Problem
from autograder.kinds.problems.variant import Variant, pick
from autograder.scheme import Mistake
from course_lib.checks.variants.figure import Figure, Layer, Panel


@dataclass(frozen=True)
class Study:
    """A story, with sizes that are plausible in it."""

    row: str
    rows: str
    y: str
    unit: str
    x: str
    x_range: tuple[int, int]
    typical_y: float
    group: str
    levels: tuple[str, str]  # in alphabetical order, so the first is the baseline


STUDIES = [
    Study("flat", "flats", "rent", "euros", "area", (30, 110), 900, "zone", ("inner", "outer")),
    Study("tree", "trees", "height", "meters", "age", (15, 60), 20, "soil", ("clay", "sand")),
    Study("plot", "plots", "harvest", "kg", "nitrogen", (20, 90), 60, "seed", ("new", "old")),
    Study("trip", "trips", "duration", "minutes", "distance", (8, 40), 45, "mode", ("bus", "car")),
    Study("lamb", "lambs", "weight", "kg", "days", (40, 120), 28, "feed", ("grain", "grass")),
    Study("shop", "shops", "sales", "items", "visitors", (60, 200), 150, "site", ("mall", "town")),
]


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
            f"what {study.y} to expect of the next {study.row}, which has {where}",
            f"whether the {study.y} of a new {study.row} with {where} is unusual",
        ),
        "A confidence interval for a fitted value": (
            f"It covers the mean {study.y} at one value of `{study.x}`, and no single {study.row}.",
            f"how well the average {study.y} of all {study.rows} with {where} is known",
            f"what {study.y} to budget per {study.row}, over thousands that have {where}",
        ),
        "A confidence interval for a coefficient": (
            f"It covers the difference in mean {study.y} per unit of `{study.x}`.",
            f"how much {study.rows} in one region differ on average, per unit of `{study.x}`",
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


ITEMS = [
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
