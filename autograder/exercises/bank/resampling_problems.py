"""Generators for lesson 04: standard errors and intervals by resampling rows or groups."""

import numpy as np
import pandas as pd
from numpy.random import Generator

from autograder.exercises.bank.option_sets import by_signs
from autograder.exercises.bank.shared_stories import GROUPINGS, STUDIES, Grouping
from autograder.exercises.bank.shown_numbers import column, plain, rounded, rounded_alike
from autograder.scheme import Array, Figure, Layer, Mistake, Panel, Variant, pick


def margin_of_a_new_study(rng: Generator) -> Variant:
    study, n, resamples = pick(rng, STUDIES), 10 * int(rng.integers(8, 20)), 200
    sample = study.typical_y * rng.lognormal(0, 0.3, n)
    medians = np.median(rng.choice(sample, (resamples, n)), axis=1)
    summary = pd.Series(medians).describe().round(3)
    error, planned = summary["std"], int(n * pick(rng, [0.3, 0.5, 2, 3, 5]))
    answer = 2 * error * np.sqrt(n / planned)
    return Variant(
        prompt=(
            f"You took the median {study.y} in each of {resamples} bootstrap resamples of {n} "
            f"{study.rows}. Here is `describe()` of those medians. A colleague plans a like study "
            f"of {planned} {study.rows}. What margin should she expect, if she reports her median "
            "plus or minus two standard errors?"
        ),
        printed=summary.to_string(),
        answer=answer,
        mistakes=[
            Mistake(
                "divided by the root of B",
                [answer / resamples**0.5, 2 * error / resamples**0.5],
                "The SD over resamples is already a standard error. Resamples are not new data.",
            ),
            Mistake(
                "divided by the root of n",
                2 * error / planned**0.5,
                "That treats `std` as the SD of single rows. It is the SD of the median.",
            ),
            Mistake("same size", 2 * error, "That is the margin for your own number of rows."),
            Mistake(
                "no root",
                2 * error * n / planned,
                "A standard error goes with the square root of the number of rows.",
            ),
            Mistake("one standard error", answer / 2, "That is one standard error."),
        ],
        solution=(
            f"The standard error is the SD over resamples, {error:g}. It falls with √n, so hers is "
            f"{error:g} × √({n} / {planned}) = {plain(answer / 2)}. Twice that is {plain(answer)} "
            f"{study.unit}."
        ),
    )


def width_from_quantiles(rng: Generator) -> Variant:
    study, level = pick(rng, STUDIES), pick(rng, [80, 90, 95, 98])
    sample = study.typical_y * rng.lognormal(0, 0.4, rng.integers(30, 70))
    shares = [0.01, 0.02, 0.025, 0.05, 0.1, 0.2, 0.5, 0.8, 0.9, 0.95, 0.975, 0.98, 0.99]
    cuts = rounded_alike(
        np.quantile(rng.choice(sample, (1000, len(sample))).std(axis=1, ddof=1), shares), 4
    )
    quantile = dict(zip(shares, cuts, strict=True))

    def ends(tail: float) -> tuple[float, float]:
        return quantile[round(tail, 3)], quantile[round(1 - tail, 3)]

    tail = (100 - level) / 200
    (low, high), (inner_low, inner_high) = ends(tail), ends(2 * tail)
    return Variant(
        prompt=(
            f"You computed the SD of {study.y} in each of 1,000 bootstrap resamples of "
            f"{len(sample)} {study.rows}. These are quantiles of the 1,000 values. How wide is the "
            f"{level}% percentile interval, from end to end?"
        ),
        printed=pd.Series(column(cuts, 4), shares).to_string(),
        answer=high - low,
        mistakes=[
            Mistake(
                "whole share in each tail",
                inner_high - inner_low,
                f"That leaves {100 - level}% outside each end, and not outside both together.",
            ),
            Mistake("half the width", (high - low) / 2, "That is half of the width."),
            Mistake("upper end", high, "That is the upper end alone."),
        ],
        solution=(
            f"Leave {100 * tail:g}% outside each end. The {tail:g} and {1 - tail:g} quantiles are "
            f"{low:g} and {high:g}, which are {plain(high - low)} {study.unit} apart."
        ),
    )


def bootstrap_under_review(rng: Generator) -> Variant:
    study, n = pick(rng, STUDIES), 10 * int(rng.integers(6, 30))
    resamples = pick(rng, [1000, 2000, 5000])
    draw, pairs, spread = (
        f"rng.choice({n}, size={n}, replace=True)",
        "x[rows], y[rows]",
        "np.std(slopes)",
    )
    # For each verdict: the three pieces of code, and what they do.
    cases = {
        "It is 0, since every resample holds the same rows": (
            (pick(rng, [draw.replace("True", "False"), f"rng.permutation({n})"]), pairs, spread),
            "Drawing all n rows without replacement only reorders them.",
        ),
        "It is too large, since the resamples are too small": (
            (draw.replace(f"size={n}", f"size={n // 5}"), pairs, spread),
            "A resample of fewer than n rows imitates a smaller study.",
        ),
        "It is for the wrong data, since x and y are torn apart": (
            (draw, pick(rng, ["x, y[rows]", "x[rows], y"]), spread),
            "Resampling only one of x and y destroys their relation.",
        ),
        "It is far too small, since resamples are counted as data": (
            (
                draw,
                pairs,
                pick(rng, [f"{spread} / np.sqrt({resamples})", f"{spread} / len(slopes) ** 0.5"]),
            ),
            "Dividing by √B treats the resamples as new observations.",
        ),
        "It is a sound bootstrap standard error": (
            (pick(rng, [draw, f"rng.integers({n}, size={n})"]), pairs, spread),
            "A sound bootstrap draws n whole rows with replacement, and takes the SD of the "
            "estimates.",
        ),
    }
    right = pick(rng, list(cases))
    (rows, fitted, error), why = cases[right]
    return Variant(
        prompt=(
            f"The arrays `x` and `y` hold the {study.x} and the {study.y} of {n} independent "
            f"{study.rows}. This code is meant to give the standard error of the slope. What is "
            "true of `se`?"
        ),
        printed=(
            "slopes = []\n"
            f"for _ in range({resamples}):\n"
            f"    rows = {rows}\n"
            f"    slopes.append(np.polyfit({fitted}, 1)[0])\n"
            f"se = {error}"
        ),
        answer=right,
        explanations=by_signs({option: case[1] for option, case in cases.items()}, right),
        solution=(
            f"Check how the rows are drawn (`{rows}`), what is fitted (`{fitted}`), and how the "
            f"slopes are summed up (`{error}`). {why}"
        ),
    )


def _designs(story: Grouping, groups: int, size: int) -> dict[str, list[str]]:
    """For each way to resample, some studies that it imitates."""
    rows, n = story.rows, groups * size
    return {
        f"Single {rows}, with replacement, from the whole table": [
            f"{n} {rows} were drawn one at a time, at random, from a list of all in the country. "
            f"Their {story.groups} were noted afterward.",
            f"A computer picked {n} {rows} at random from a national register, with no regard to "
            f"{story.group}.",
        ],
        f"Whole {story.groups}, with replacement": [
            f"{groups} of the country's {story.groups} were drawn at random, and {size} {rows} "
            "were measured at each.",
            f"The {n} {rows} in the table were reached by visiting {groups} {story.groups}, "
            "picked at random from thousands.",
        ],
        f"Single {rows}, with replacement, within each {story.group}": [
            f"Only {groups} {story.groups} are of interest, all large and equal in size. From "
            f"every one of them, {size} {rows} were drawn at random.",
            f"A district has just {groups} {story.groups}, all large and equal in size. To "
            f"describe that district, {size} {rows} were picked at random in each.",
        ],
    }


def unit_to_resample(rng: Generator) -> Variant:
    story, groups = pick(rng, GROUPINGS), int(rng.integers(25, 60))
    designs = _designs(story, groups, int(rng.integers(8, 20)))
    right = pick(rng, list(designs))
    signs = [
        f"That imitates a study that recruited {story.rows} one by one.",
        f"That imitates a study that could have met other {story.groups}.",
        f"That imitates a study whose {story.groups} would be the same next time.",
    ]
    explanations = by_signs(dict(zip(designs, signs, strict=True)), right)
    explanations[f"All the {story.groups}, without replacement"] = (
        "That gives back the same table every time, and a standard error of 0."
    )
    return Variant(
        prompt=(
            f"{pick(rng, designs[right])} Within one {story.group}, {story.rows} are alike. You "
            f"want a bootstrap standard error for the mean {story.y}. What should each resample "
            "draw?"
        ),
        answer=right,
        explanations=explanations,
        solution=(
            "Resample what was sampled: ask what would change if the study were run again. So "
            f"draw {right[0].lower()}{right[1:]}."
        ),
    )


def _grouped_means(rng: Generator, story: Grouping, groups: int, size: int) -> tuple[Array, Array]:
    """The mean in 300 resamples of single rows, and in 300 of whole groups."""
    shared = rng.normal(0, rng.uniform(0.1, 0.15), (groups, 1))
    values = story.typical_y * (1 + shared + rng.normal(0, 0.1, (groups, size)))
    by_row = rng.choice(values.ravel(), (300, values.size)).mean(axis=1)
    return by_row, rng.choice(values.mean(axis=1), (300, groups)).mean(axis=1)


def error_with_more_groups(rng: Generator) -> Variant:
    story, groups, size = pick(rng, GROUPINGS), int(rng.integers(20, 35)), int(rng.integers(6, 13))
    by_row, by_group = (rounded(means.std()) for means in _grouped_means(rng, story, groups, size))
    target = rounded(by_group * rng.uniform(0.4, 0.7), 2)
    answer = groups * (by_group / target) ** 2
    return Variant(
        prompt=(
            f"A pilot study drew {groups} {story.groups} at random, and measured {size} "
            f"{story.rows} at each. The table gives the SD of the mean {story.y} over two kinds of "
            "resample. The main study will work the same way, and needs a standard error of "
            f"{target:g}. How many {story.groups} does it need in all? Give the nearest whole "
            "number."
        ),
        table=pd.DataFrame(
            {"Resampled": [story.rows, story.groups], "SD of the mean": [by_row, by_group]}
        )
        .iloc[rng.permutation(2)]
        .reset_index(drop=True),
        answer=round(answer),
        within=1,
        mistakes=[
            Mistake(
                "rows resampled",
                groups * (by_row / target) ** 2,
                f"That starts from resamples of single {story.rows}, which is not how the study "
                "was drawn.",
            ),
            Mistake(
                "no square",
                groups * by_group / target,
                "Halving a standard error takes four times as much data.",
            ),
            Mistake("rows counted", answer * size, f"That is the number of {story.rows}."),
        ],
        solution=(
            f"Whole {story.groups} were sampled, so the pilot's standard error is {by_group:g}. It "
            f"falls with the root of their number: {groups} × ({by_group:g} / {target:g})² = "
            f"{answer:.1f}."
        ),
    )


def two_bootstraps(rng: Generator) -> Variant | None:
    story, groups, size = pick(rng, GROUPINGS), int(rng.integers(25, 40)), int(rng.integers(12, 18))
    by_row, by_group = _grouped_means(rng, story, groups, size)
    is_clear, (narrow, wide) = bool(rng.integers(2)), rng.permutation(["A", "B"])
    bar = rounded(by_group.mean() - by_group.std() * (3.3 if is_clear else 1.15))
    below = np.mean(by_group < bar)
    if (below > 0.004 if is_clear else below < 0.09) or np.mean(by_row < bar) > 0.01:
        return None
    ends = (min(by_group.min(), bar), by_group.max())
    panels, seen = [], []
    for title, means in sorted([(narrow, by_row), (wide, by_group)], key=lambda pair: pair[0]):
        counts, edges = np.histogram(means, 24, ends)
        layers = [Layer.bars((edges[1:] + edges[:-1]) / 2, counts), Layer.upright(bar)]
        panels.append(Panel(layers, f"mean {story.y} ({story.unit})", "resamples", title))
        seen.append(
            f"{title} runs from {plain(means.min(), 3)} to {plain(means.max(), 3)}, with "
            f"{np.mean(means < bar):.0%} below the dashed line."
        )

    def option(panel: str, clear: bool) -> str:
        return f"Use {panel}: the mean is {'clearly' if clear else 'not clearly'} above {bar:g}"

    def why(panel: str, clear: bool) -> str:
        if panel == narrow:
            return (
                f"{panel} resamples single {story.rows}, so it is too narrow to say whether the "
                f"mean is {'above' if clear else 'near'} the line."
            )
        return (
            f"{panel} is the one to use. For this verdict, {'under' if clear else 'over'} 2.5% of "
            f"it must lie below the line, and {below:.0%} does."
        )

    return Variant(
        prompt=(
            f"A study drew {groups} {story.groups} at random, and measured {size} {story.rows} at "
            f"each. The {story.groups} differ a lot. One histogram comes from resampling "
            f"{story.rows}, and one from resampling {story.groups}. By a 95% percentile interval, "
            f"is the true mean {story.y} above {bar:g}, the dashed line?"
        ),
        figure=Figure(panels, alt=f"Two histograms. {' '.join(seen)}"),
        answer=option(wide, is_clear),
        explanations={
            option(panel, clear): why(panel, clear) for panel in "AB" for clear in (True, False)
        },
        shuffle=False,
        solution=(
            f"Resample what was sampled, the {story.groups}. Their mix then changes from one "
            f"resample to the next, so theirs is the wider histogram, {wide}. Its 95% interval "
            f"starts at {plain(np.quantile(by_group, 0.025))}, {'above' if is_clear else 'below'} "
            f"{bar:g}."
        ),
    )
