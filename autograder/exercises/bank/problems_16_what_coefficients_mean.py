"""Problems on lesson 16: reading a summary, adjusting, selected rows, and effects."""

import numpy as np
from numpy.random import Generator

from autograder.exercises.bank.causal_problems import (
    columns_to_adjust_for,
    part_of_a_variable,
    report_of_a_trial,
    sentence_for_a_slope,
    slope_to_report,
    studies_of_an_effect,
)
from autograder.exercises.bank.fit_summaries import p_value, printed_summary, r_squared
from autograder.exercises.bank.option_sets import Statement, all_that_apply, either_way
from autograder.exercises.bank.quick_fits import QuickFit, as_printed, quick_fit
from autograder.exercises.bank.selected_row_problems import (
    change_in_the_worst,
    fall_beyond_chance,
    losses_of_rows,
)
from autograder.exercises.bank.shared_stories import STUDIES, Study
from autograder.exercises.bank.shown_numbers import plain
from autograder.scheme import Mistake, Problem, Variant, pick


def _fit_of_two(rng: Generator, study: Study, n: int, *, is_logged: bool) -> QuickFit:
    x, z = rng.uniform(*study.x_range, n), rng.normal(10, 2, n)
    change = 0.9 * (x - x.mean()) / np.ptp(study.x_range) + 0.011 * (z - 10)
    change += rng.normal(0, rng.uniform(0.12, 0.2), n)
    y = np.log(study.typical_y) + change if is_logged else study.typical_y * (1 + change)
    return quick_fit(y, {study.x: x, study.others[0]: z})


def percent_from_a_summary(rng: Generator) -> Variant:
    study = pick(rng, STUDIES)
    fit, (low, high) = (
        _fit_of_two(rng, study, int(rng.integers(100, 400)), is_logged=True),
        study.x_range,
    )
    slope, step = float(as_printed(fit.estimates[1])), int((high - low) * rng.uniform(0.3, 0.7))
    change = slope * step * pick(rng, [-1, 1])
    answer = 100 * np.expm1(change)
    return Variant(
        prompt=(
            f"Two {study.rows} have equal `{study.others[0]}`. The second's `{study.x}` is "
            f"{'higher' if change > 0 else 'lower'} by {step} {study.x_unit}. By what percent "
            f"does its predicted {study.y} differ from the first's? Give a negative number if it "
            "is lower."
        ),
        printed=printed_summary(fit, f"np.log({study.y})"),
        answer=answer,
        mistakes=[
            Mistake(
                "log as a percent",
                [100 * change, 100 * np.sign(change) * step * np.expm1(slope)],
                "Percentages compound, so they cannot be added over so long a step. Undo the log "
                "of the whole change.",
            ),
            Mistake(
                "the ratio",
                [np.exp(change), 100 * np.exp(change)],
                "That is the second as a share of the first. Give the change, in percent.",
            ),
            Mistake(
                "wrong way round",
                [100 * np.expm1(-change), -100 * np.expm1(-change)],
                "That takes the second as the starting point. A rise and the fall that undoes it "
                "are different percentages.",
            ),
        ],
        solution=(
            f"The response is a natural log, and it differs by {slope:g} × "
            f"{step if change > 0 else f'(−{step})'} = {change:.4f}. So {study.y} is multiplied by "
            f"exp({change:.4f}) = {np.exp(change):.4f}, a change of {answer:.2f}%."
        ),
    )


def slope_on_another_scale(rng: Generator) -> Variant:
    return pick(rng, [_slope_of_a_log, _slope_of_a_log, _slope_of_a_root])(rng)


def _slope_of_a_root(rng: Generator) -> Variant:
    study = pick(rng, STUDIES)
    x, y = study.sample(rng, int(rng.integers(60, 200)))
    fit = quick_fit(np.sqrt(np.abs(y)), {study.x: x})
    intercept, slope = (float(as_printed(it)) for it in fit.estimates)
    low, high = (int(np.quantile(x, rng.uniform(*part))) for part in ((0.05, 0.4), (0.6, 0.95)))
    first, second = intercept + slope * low, intercept + slope * high
    answer = second**2 - first**2
    return Variant(
        prompt=(
            f"This is the fit of `np.sqrt({study.y}) ~ {study.x}`. By how many {study.unit} is the "
            f"predicted {study.y} higher at `{study.x}` = {high} than at `{study.x}` = {low}?"
        ),
        printed=fit.printed(),
        answer=answer,
        mistakes=[
            Mistake("still a root", second - first, "That is the rise in the square root."),
            Mistake(
                "rise squared",
                [(second - first) ** 2, slope**2 * (high - low)],
                "Squaring a slope or a rise does not undo the root. Square each prediction, and "
                "then subtract.",
            ),
            Mistake(
                "one prediction", second**2, "That is the higher prediction, and not the rise."
            ),
        ],
        solution=(
            f"A square-root slope has no single meaning in {study.unit}, so predict both cases. "
            f"The roots are {plain(first, 5)} and {plain(second, 5)}, and their squares differ by "
            f"{plain(second**2, 5)} − {plain(first**2, 5)} = {plain(answer)}."
        ),
    )


def _slope_of_a_log(rng: Generator) -> Variant:
    study, factor = pick(rng, STUDIES), pick(rng, [1.5, 2, 2.5, 3])
    (x, y), logged = study.sample(rng, int(rng.integers(60, 200))), f"np.log({study.x})"
    is_log_log = rng.random() < 0.5
    fit = quick_fit(np.log(np.abs(y)) if is_log_log else y, {logged: np.log(x)})
    slope = float(as_printed(fit.estimates[1]))
    change = slope * np.log(factor)
    if is_log_log:
        answer, asked = 100 * np.expm1(change), "By what percent is its predicted {y} higher?"
        working = (
            f"So the prediction is multiplied by exp({plain(change)}) = {np.exp(change):.4f}, "
            f"which is {plain(answer)}% more."
        )
        mistakes = [
            Mistake(
                "log as a percent",
                100 * change,
                "That is the change in the log, times 100. Undo the log.",
            ),
            Mistake(
                "in proportion",
                100 * slope * (factor - 1),
                "A slope times a percent works only for small changes.",
            ),
            Mistake(
                "the ratio",
                [np.exp(change), 100 + answer],
                "That is the ratio of the two. Give the rise, in percent.",
            ),
        ]
    else:
        answer, asked = change, "By how many {unit} is its predicted {y} higher?"
        working = f"The response is not logged, so that is already in {study.unit}."
        mistakes = [
            Mistake(
                "log left out",
                [slope * factor, slope * (factor - 1)],
                "The slope is for each unit of the log. How much does the log change?",
            ),
            Mistake("base 10", slope * np.log10(factor), "`np.log` is the natural logarithm."),
        ]
    response = f"np.log({study.y})" if is_log_log else study.y
    return Variant(
        prompt=(
            f"This is the fit of `{response} ~ {logged}`. One {study.row} has {factor} times the "
            f"`{study.x}` of another. {asked.format(y=study.y, unit=study.unit)}"
        ),
        printed=fit.printed(),
        answer=answer,
        mistakes=mistakes,
        solution=(
            f"Multiplying `{study.x}` by {factor} adds ln {factor} to its log, and {slope:g} × "
            f"{np.log(factor):.4f} = {plain(change)} to the response. {working}"
        ),
    )


def claims_from_a_summary(rng: Generator) -> Variant | None:
    study, n, is_logged = pick(rng, STUDIES), int(rng.integers(100, 400)), bool(rng.integers(2))
    fit, z = _fit_of_two(rng, study, n, is_logged=is_logged), study.others[0]
    dropped, p = pick(rng, [0, int(rng.integers(8, 60))]), p_value(fit, 2)
    if 0.03 < p < 0.08:
        return None
    slope, scale = fit.estimates[1], f"the log of {study.y}" if is_logged else f"{study.y} itself"
    step = (
        f"At equal `{z}`, one more unit of `{study.x}` goes with a predicted {study.y} that is "
        "higher by about"
    )
    last = [
        Statement(
            f"The fit explains {r_squared(fit):.0%} of the variance of {study.y} in {study.unit}",
            not is_logged,
            f"R² is a share of the variance of {scale}.",
        ),
        either_way(
            rng,
            "The standard errors assume one variance for all rows",
            "The standard errors allow for unequal variance",
            True,
            "`nonrobust` marks the classical standard errors.",
        ),
        Statement(
            "The F test alone shows that both slopes differ from 0",
            False,
            "It tests only whether every slope is 0.",
        ),
    ]
    statements = [
        either_way(
            rng,
            "Some rows of the file were left out of the fit",
            "Every row of the file was used",
            dropped > 0,
            f"`No. Observations` is {n}, and the file has {n + dropped} rows.",
        ),
        either_way(
            rng,
            f"The 95% interval for `{z}` excludes 0",
            f"The 95% interval for `{z}` includes 0",
            p < 0.05,
            "The last two columns of its row have "
            f"{'the same sign' if p < 0.05 else 'opposite signs'}.",
        ),
        either_way(
            rng,
            f"{step} {plain(100 * slope if is_logged else slope, 2)}%",
            f"{step} {plain(slope, 2)} {study.unit}",
            is_logged,
            f"The response is {scale}, so the slope is "
            f"{'close to a proportional change' if is_logged else 'in its own units'}.",
        ),
        pick(rng, last),
    ]
    if not is_logged and abs(np.log(study.typical_y / 100)) < 0.7:
        return None  # near 100, a change in units is also about that many percent
    return all_that_apply(
        statements,
        prompt=(
            f"A file has {n + dropped} {study.rows}, with {study.y} in {study.unit}. This is part "
            "of the summary of a fit to it. Which statements are right?"
        ),
        printed=printed_summary(fit, f"np.log({study.y})" if is_logged else study.y),
        solution=(
            f"Read the response and the count first: this is a model of {scale}, on {n} of "
            f"{n + dropped} rows. A slope is in the units of that response. The p-value for `{z}` "
            f"is {p:.3f}."
        ),
    )


ITEMS = [
    Problem(
        id="percent_from_a_summary",
        draw=percent_from_a_summary,
        section="Slopes on other scales",
        objectives=[1],
    ),
    Problem(
        id="slope_on_another_scale",
        draw=slope_on_another_scale,
        section="Slopes on other scales",
        objectives=[1],
    ),
    Problem(
        id="claims_from_a_summary",
        draw=claims_from_a_summary,
        section="A summary, line by line",
        objectives=[1],
        is_decision=True,
    ),
    Problem(
        id="part_of_a_variable",
        draw=part_of_a_variable,
        section="What should you adjust for?",
        objectives=[2],
        is_decision=True,
    ),
    Problem(
        id="columns_to_adjust_for",
        draw=columns_to_adjust_for,
        section="What should you adjust for?",
        objectives=[2],
        is_decision=True,
    ),
    Problem(
        id="slope_to_report",
        draw=slope_to_report,
        section="What should you adjust for?",
        objectives=[2],
        is_decision=True,
    ),
    Problem(
        id="fall_beyond_chance",
        draw=fall_beyond_chance,
        section="Regression to the mean",
        objectives=[3],
    ),
    Problem(
        id="change_in_the_worst",
        draw=change_in_the_worst,
        section="Regression to the mean",
        objectives=[3],
        is_decision=True,
    ),
    Problem(
        id="losses_of_rows",
        draw=losses_of_rows,
        section="What dropping incomplete rows does",
        objectives=[3],
        is_decision=True,
    ),
    Problem(
        id="sentence_for_a_slope",
        draw=sentence_for_a_slope,
        section="What randomization buys",
        objectives=[4],
        is_decision=True,
    ),
    Problem(
        id="studies_of_an_effect",
        draw=studies_of_an_effect,
        section="What randomization buys",
        objectives=[4],
        is_decision=True,
    ),
    Problem(
        id="report_of_a_trial",
        draw=report_of_a_trial,
        section="What randomization buys",
        objectives=[4],
        is_decision=True,
    ),
]
