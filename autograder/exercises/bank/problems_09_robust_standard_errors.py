"""Problems on lesson 09: coverage, the sandwich, weights, and choosing standard errors."""

import numpy as np
from numpy.random import Generator
from scipy import special

from autograder.exercises.bank.error_choice_problems import (
    errors_for_a_design,
    errors_from_residuals,
    worth_of_the_rows,
)
from autograder.exercises.bank.option_sets import ReportStep, by_signs, refereed
from autograder.exercises.bank.sandwich_problems import (
    left_after_hc3,
    pulls_of_groups,
    sandwich_by_hand,
    where_the_noise_is,
)
from autograder.exercises.bank.shared_stories import STUDIES
from autograder.exercises.bank.shown_numbers import plain, rounded
from autograder.exercises.bank.weight_problems import (
    gain_from_weights,
    weight_of_a_row,
    weights_from_spreads,
)
from autograder.scheme import Figure, Layer, Mistake, Panel, Problem, Variant, pick


def forty_intervals(rng: Generator) -> Variant | None:
    study = pick(rng, STUDIES)
    truth = rounded(study.slope, 2)
    # For each verdict: the bias and the standard error in true SDs, the misses, and the look.
    cases = {
        "They miss about as often as 95% intervals should": (
            0,
            1,
            range(1, 4),
            "one to three miss, and narrowly",
        ),
        "The estimates are centered well, but the standard errors are too small": (
            0,
            0.36,
            range(16, 40),
            "many miss, on both sides",
        ),
        "The estimates are biased": (
            pick(rng, [-2, 2]),
            1,
            range(16, 40),
            "many miss, all on one side",
        ),
        "They are far wider than they need to be": (
            0,
            3.5,
            range(1),
            "none comes near to missing, and their centers scatter far less than their length",
        ),
    }
    right, sd = pick(rng, list(cases)), truth * rng.uniform(0.05, 0.12)
    bias, error, allowed, seen = cases[right]
    estimates, margins = (
        truth + sd * rng.normal(bias, 1, 40),
        2 * sd * error * rng.uniform(0.9, 1.1, 40),
    )
    above, below = np.sum(estimates - margins > truth), np.sum(estimates + margins < truth)
    if above + below not in allowed or (error < 1 and min(above, below) < 7):
        return None
    samples = np.arange(1, 41)
    layers = [
        Layer.ranges(samples, estimates - margins, estimates + margins),
        Layer.points(samples, estimates),
        Layer.level(truth),
    ]
    return Variant(
        prompt=(
            f"You simulate 40 samples of {study.rows} with a true slope of {truth:g}, the dashed "
            'line. For each, a method gives an estimate and a "95%" interval. What do you '
            "conclude about these intervals?"
        ),
        figure=Figure(
            [Panel(layers, "sample", "slope")],
            alt=(
                f"Forty intervals, with {above} wholly above the true slope and {below} wholly "
                f"below. The estimates span {plain(np.ptp(estimates), 2)}, and an interval is "
                f"about {plain(2 * margins.mean(), 2)} long."
            ),
        ),
        answer=right,
        explanations=by_signs(
            {option: f"Then, of 40 intervals, {case[3]}." for option, case in cases.items()}, right
        ),
        solution=(
            f"About 2 of 40 should miss. Here the misses are {above} above the truth and {below} "
            "below. The "
            f"estimates have an SD of {plain(estimates.std(ddof=1), 2)}, while the intervals claim "
            f"a standard error of about {plain(margins.mean() / 2, 2)}."
        ),
    )


def coverage_from_a_simulation(rng: Generator) -> Variant:
    study = pick(rng, STUDIES)
    truth = rounded(study.slope, 2)
    sd = rounded(truth * rng.uniform(0.06, 0.15))
    error = rounded(sd * rng.uniform(0.25, 0.75))
    reach = 1.96 * error / sd
    answer = 100 * (2 * special.ndtr(reach) - 1)
    return Variant(
        prompt=(
            f"In many simulated samples of {study.rows}, the estimated slopes are normal around "
            f"the true {truth:g}, with an SD of {sd:g}. The classical standard error is close to "
            f"{error:g} in each. In what percent of samples does the estimate ± 1.96 standard "
            "errors hold the true slope? Give the nearest whole number. (`scipy.stats.norm.cdf` "
            "gives normal areas.)"
        ),
        answer=answer,
        within=1,
        mistakes=[
            Mistake(
                "the promise",
                95,
                "That is the promise. It is kept only if the standard error matches the true SD.",
            ),
            Mistake("one tail", 100 * special.ndtr(reach), "An interval can miss on either side."),
            Mistake(
                "ratio upside down",
                100 * (2 * special.ndtr(1.96 * sd / error) - 1),
                "A standard error that is too small lowers the coverage.",
            ),
            Mistake(
                "in proportion",
                95 * error / sd,
                "Coverage is an area under the normal curve, and is not in proportion to the "
                "width.",
            ),
        ],
        solution=(
            f"The interval reaches 1.96 × {error:g} / {sd:g} = {reach:.3f} true SDs to each side. "
            f"The normal area within that is 2 × norm.cdf({reach:.3f}) − 1 = {answer:.1f}%."
        ),
    )


def report_of_a_simulation(rng: Generator) -> Variant:
    study, runs = pick(rng, STUDIES), 500 * int(rng.integers(2, 9))
    truth = rounded(study.slope, 2)
    steps = [
        ReportStep(
            "The simulated errors lack the feature in question",
            [
                f"The errors are normal, with an SD in proportion to `{study.x}`.",
                f"Each row's error has its own SD, which grows with `{study.x}` as in the real "
                "residuals.",
            ],
            "The simulated errors fan out, as the real ones do.",
            [
                "The errors are normal, with the real fit's residual standard error as their SD.",
                "The errors are the real residuals, shuffled among the rows.",
            ],
            "Those errors have the same variance in every row, so the fan is never put to the "
            "test.",
        ),
        ReportStep(
            "The samples are too few, or are not different samples",
            [
                f"We set the seed once, and then draw {runs:,} samples.",
                f"We draw {runs:,} samples, with the same values of `{study.x}` and new errors.",
            ],
            "That is plenty of samples, each with fresh errors.",
            [
                f"We draw {runs:,} samples, setting the seed to 0 before each.",
                f"We draw {rng.integers(8, 13)} samples, each with new errors.",
            ],
            "A share near 95% can be measured only on hundreds of different samples.",
        ),
        ReportStep(
            "The wrong thing is counted",
            [
                f"We report the share of intervals that hold {truth:g}.",
                "We report 1 minus the share of intervals that lie wholly above or below "
                f"{truth:g}.",
            ],
            "Coverage is the share of intervals that hold the true value.",
            [
                "We report the share of intervals that hold their own sample's estimate.",
                "We report the share of intervals that exclude 0.",
            ],
            "Coverage is about the true slope, and that count never looks at it.",
        ),
    ]
    opening = (
        f"The residuals of `{study.y} ~ {study.x}` fan out. To measure the coverage of the "
        f"classical 95% interval, a team simulates from a line with a slope of {truth:g}."
    )
    return refereed(
        rng,
        opening,
        steps,
        "To measure coverage, imitate the real errors, draw many fresh samples, and count the "
        "intervals that hold the truth.",
    )


ITEMS = [
    Problem(
        id="forty_intervals",
        draw=forty_intervals,
        section="A promise broken",
        objectives=[1],
        is_decision=True,
    ),
    Problem(
        id="coverage_from_a_simulation",
        draw=coverage_from_a_simulation,
        section="A promise broken",
        objectives=[1],
    ),
    Problem(
        id="report_of_a_simulation",
        draw=report_of_a_simulation,
        section="A promise broken",
        objectives=[1],
        is_decision=True,
    ),
    Problem(
        id="sandwich_by_hand",
        draw=sandwich_by_hand,
        section="Repair the standard error: the sandwich",
        objectives=[2],
    ),
    Problem(
        id="pulls_of_groups",
        draw=pulls_of_groups,
        section="Rows that come in groups",
        objectives=[2],
    ),
    Problem(
        id="where_the_noise_is",
        draw=where_the_noise_is,
        section="It matters where the noise is",
        objectives=[2],
        is_decision=True,
    ),
    Problem(
        id="left_after_hc3",
        draw=left_after_hc3,
        section="Repair the standard error: the sandwich",
        objectives=[2],
        is_decision=True,
    ),
    Problem(
        id="weight_of_a_row",
        draw=weight_of_a_row,
        section="Improve the estimate: weighted least squares",
        objectives=[3],
    ),
    Problem(
        id="gain_from_weights",
        draw=gain_from_weights,
        section="Improve the estimate: weighted least squares",
        objectives=[3],
    ),
    Problem(
        id="weights_from_spreads",
        draw=weights_from_spreads,
        section="Improve the estimate: weighted least squares",
        objectives=[3],
        is_decision=True,
    ),
    Problem(
        id="errors_from_residuals",
        draw=errors_from_residuals,
        section="A case of your own",
        objectives=[4],
        is_decision=True,
    ),
    Problem(
        id="errors_for_a_design",
        draw=errors_for_a_design,
        section="A case of your own",
        objectives=[4],
        is_decision=True,
    ),
    Problem(
        id="worth_of_the_rows",
        draw=worth_of_the_rows,
        section="Rows that come in groups",
        objectives=[4],
    ),
]
