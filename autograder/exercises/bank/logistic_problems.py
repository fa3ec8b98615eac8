"""Generators for lesson 14: reading a logistic fit, and judging its probabilities."""

import numpy as np
import pandas as pd
from numpy.random import Generator
from scipy import special

from autograder.exercises.bank.option_sets import (
    Statement,
    all_that_apply,
    either_way,
)
from autograder.exercises.bank.shown_numbers import listed, plain
from autograder.exercises.bank.yes_or_no_stories import SCREENINGS, Screening
from autograder.scheme import Array, Figure, Layer, Mistake, Panel, Variant, pick


def _logistic_fit(rng: Generator) -> tuple[Screening, float, float, str, str]:
    """A story, its intercept and slope as printed, the prompt's opening, and the output."""
    story = pick(rng, SCREENINGS)
    slope = round(rng.uniform(2, 4.5) / np.ptp(story.x_range), 4)
    intercept = round(rng.uniform(-1.8, -0.8) - slope * np.mean(story.x_range), 4)
    opening = (
        f"`fit` is a logistic regression of {story.event} (1 for yes) on `{story.x}`, in "
        f"{story.x_unit}, for {rng.integers(400, 2000)} {story.cases}."
    )
    printed = f">>> print(fit.params.round(4))\n{pd.Series({'const': intercept, story.x: slope})}"
    return story, float(intercept), float(slope), opening, printed


def odds_for_a_difference(rng: Generator) -> Variant:
    story, _, slope, opening, printed = _logistic_fit(rng)
    gap = int(rng.integers(5, 21))
    ratio = np.exp(slope * gap)
    return Variant(
        prompt=(
            f"{opening} Two {story.cases} differ in `{story.x}` by {gap}. The fitted odds of "
            f"{story.event} at the higher `{story.x}` are how many times those at the lower?"
        ),
        printed=printed,
        answer=ratio,
        mistakes=[
            Mistake("log odds", slope * gap, "That is the difference in the log odds."),
            Mistake("one unit", np.exp(slope), "That is the odds ratio for one unit."),
            Mistake(
                "ratio times units",
                gap * np.exp(slope),
                "Each unit multiplies the odds again, so the ratios multiply and do not add.",
            ),
            Mistake(
                "percents added",
                1 + gap * np.expm1(slope),
                "That adds the same percent for each unit. The percents compound.",
            ),
        ],
        solution=(
            f"The log odds differ by {slope} × {gap} = {plain(slope * gap)}. So the odds are "
            f"multiplied by exp({plain(slope * gap)}) = {plain(ratio)}, wherever the two start."
        ),
    )


def probability_from_a_fit(rng: Generator) -> Variant:
    story, intercept, slope, opening, printed = _logistic_fit(rng)
    at = int(rng.integers(*story.x_range))
    line = intercept + slope * at
    q = special.expit(line)
    return Variant(
        prompt=(
            f"{opening} What is the fitted probability of {story.event} at `{story.x}` = {at}? "
            "Give a number from 0 to 1."
        ),
        printed=printed,
        answer=q,
        mistakes=[
            Mistake("log odds", line, "That is the log odds."),
            Mistake("odds", np.exp(line), "That is the odds, q / (1 − q)."),
            Mistake("other class", 1 - q, f"That is the probability of no {story.event}."),
            Mistake("no intercept", special.expit(slope * at), "That leaves out the intercept."),
        ],
        solution=(
            f"The log odds are {intercept} + {slope} × {at} = {plain(line)}, so the odds are "
            f"{plain(np.exp(line))}. The probability is odds / (1 + odds) = {plain(q)}."
        ),
    )


def sentence_for_a_logit(rng: Generator) -> Variant | None:
    story, intercept, slope, opening, printed = _logistic_fit(rng)
    scale, verb = pick(
        rng, [("odds", "multiplies the odds by"), ("log odds", "raises the log odds by")]
    )
    is_right = bool(rng.random() < 0.5)
    low, high = story.x_range
    at, middle = int(rng.integers(low, high)), -intercept / slope
    if abs(at - middle) < 0.15 * (high - low) or (at < middle and rng.random() < 0.85):
        return None
    change = f"{verb} {np.exp(slope) if is_right == (scale == 'odds') else slope:.4f}"
    statements = [
        Statement(
            f"One more unit of `{story.x}` {change}",
            is_right,
            f"It adds {slope} to the log odds, and so multiplies the odds by {np.exp(slope):.3f}.",
        ),
        either_way(
            rng,
            f"At `{story.x}` = {at}, {story.event} is more likely than not",
            f"At `{story.x}` = {at}, {story.event} is less likely than not",
            at > middle,
            f"The log odds there are {plain(intercept + slope * at, 3)}, and a probability of 0.5 "
            "is log odds of 0.",
        ),
        either_way(
            rng,
            f"One more unit changes the probability by an amount that depends on `{story.x}`",
            f"One more unit always multiplies the probability by {np.exp(slope):.3f}",
            True,
            "The odds ratio is constant. The probability follows an S-shaped curve, and cannot "
            "pass 1.",
        ),
        either_way(
            rng,
            f"Two more units multiply the odds by {np.exp(2 * slope):.3f}",
            f"Two more units multiply the odds by {2 * np.exp(slope):.3f}",
            True,
            f"Each unit multiplies the odds again, so two give {np.exp(slope):.3f}².",
        ),
    ]
    return all_that_apply(
        statements,
        prompt=f"{opening} Which are true?",
        printed=printed,
        solution=(
            f"The log odds are the line {intercept} + {slope} × `{story.x}`. So the slope adds on "
            f"that scale, and exp({slope}) = {np.exp(slope):.3f} multiplies the odds. Neither is a "
            "change in probability."
        ),
    )


def _scored_cases(rng: Generator, n: int, positives: int) -> tuple[Array, Array, str]:
    y = rng.permutation(np.arange(n) < positives).astype(int)
    q = (rng.integers(1, 8, n) + 2 * y) / 10
    return y, q, f">>> print(y)\n{y}\n>>> print(q)\n{q}"


def area_from_scores(rng: Generator) -> Variant | None:
    story = pick(rng, SCREENINGS)
    y, q, printed = _scored_cases(rng, int(rng.integers(6, 9)), 3)
    gaps = q[y == 1, None] - q[y == 0]
    wins, ties, flagged = np.sum(gaps > 0), np.sum(gaps == 0), q >= 0.5
    if not ties:
        return None
    area = (wins + ties / 2) / gaps.size
    return Variant(
        prompt=(
            f"For {len(y)} {story.cases}, `y` is 1 for {story.event}, and `q` is a model's "
            "probability of it. What is the AUC?"
        ),
        printed=printed,
        answer=area,
        mistakes=[
            Mistake(
                "ties", [wins / gaps.size, (wins + ties) / gaps.size], "A tie counts as half a win."
            ),
            Mistake(
                "decisions",
                (flagged[y == 1].mean() + 1 - flagged[y == 0].mean()) / 2,
                "That is the AUC of the decisions at 0.5, which throw the ranking away.",
            ),
            Mistake(
                "classes swapped",
                1 - area,
                "That is the chance that the negative case scores higher.",
            ),
        ],
        solution=(
            f"The positive cases score {listed(q[y == 1])}, and the negative ones "
            f"{listed(q[y == 0])}. Of the {gaps.size} pairs, the positive case wins {wins} and "
            f"ties {ties}. So the AUC is {plain(wins + ties / 2)} / {gaps.size} = {plain(area)}."
        ),
    )


def loss_of_probabilities(rng: Generator) -> Variant:
    story = pick(rng, SCREENINGS)
    y, q, printed = _scored_cases(rng, 4, int(rng.integers(1, 3)))
    given = np.where(y, q, 1 - q)
    loss = -np.log(given).mean()
    return Variant(
        prompt=(
            f"For four {story.cases}, `y` is 1 for {story.event}, and `q` is a model's probability "
            "of it. What is the log-loss, as a mean per case?"
        ),
        printed=printed,
        answer=loss,
        mistakes=[
            Mistake(
                "always class 1",
                -np.log(q).mean(),
                "For a negative case, the class that occurred was given 1 − q.",
            ),
            Mistake("sum", 4 * loss, "That is the sum over the cases."),
            Mistake("base 10", loss / np.log(10), "That uses base-10 logs. Use natural ones."),
            Mistake("sign", -loss, "The loss is minus the log, so it is positive."),
        ],
        solution=(
            f"The classes that occurred were given {listed(given)}. Minus their natural logs are "
            f"{listed(-np.log(given).round(3))}, with a mean of {plain(loss)}."
        ),
    )


def scores_after_a_change(rng: Generator) -> Variant | None:
    story, factor = pick(rng, SCREENINGS), int(rng.integers(2, 6))
    low = int(rng.integers(10, 25)) / 100
    high = round(low + 0.2, 2)
    scores = ("The AUC", "The log-loss", "The confusion matrix")
    # For each change: whether it moves each score, and why.
    changes = {
        f"You move the threshold to {high}.": (
            (False, False, True),
            "The probabilities are untouched, and only the decisions change.",
        ),
        f"You divide every probability by {factor}, and keep the threshold.": (
            (False, True, True),
            "The order is kept, but the probabilities change, and fewer cases reach the threshold.",
        ),
        f"You divide every probability by {factor}, and the threshold too.": (
            (False, True, False),
            "The order is kept and the same cases are flagged, but the probabilities change.",
        ),
        "You square every probability, and the threshold too.": (
            (False, True, False),
            "The order is kept and the same cases are flagged, but the probabilities change.",
        ),
        "You take the root of every probability, and keep the threshold.": (
            (False, True, True),
            "The order is kept, but the probabilities change, and more cases reach the threshold.",
        ),
        "You replace each probability by 0.9 if its case is flagged, and by 0.01 if not.": (
            (True, True, False),
            "The same cases are flagged, but the probabilities change, and the order within each "
            "side is lost.",
        ),
        "You shuffle the probabilities among the flagged cases.": (
            (True, True, False),
            "The same cases are flagged, but they get other probabilities, in another order.",
        ),
        "You shuffle the probabilities among all the cases.": (
            (True, True, True),
            "Cases get other probabilities, in another order, and other cases are flagged.",
        ),
    }
    change = pick(rng, list(changes))
    moves, why = changes[change]
    sees = (
        "only the order of the probabilities",
        "each case's probability, and no threshold",
        "only which cases are flagged",
    )
    return all_that_apply(
        [
            Statement(score, moved, f"{score} sees {seen}.")
            for score, moved, seen in zip(scores, moves, sees, strict=True)
        ],
        prompt=(
            f"A good, calibrated model gives {100 * int(rng.integers(20, 90)):,} test "
            f"{story.cases} probabilities of {story.event} that range from near 0 to near 1. You "
            f"flag those at or above {low}. {change} Which should you expect to change?"
        ),
        shuffle=False,
        solution=(
            "AUC judges the ranking, log-loss the probabilities, and a confusion matrix the "
            f"decisions. {why}"
        ),
    )


def claims_from_two_rocs(rng: Generator) -> Variant | None:
    story, rates = pick(rng, SCREENINGS), np.r_[0, 0.005, 0.02, np.linspace(0.05, 1, 20)]
    shifts = rng.permutation([rng.uniform(0.6, 0.9), rng.uniform(1.5, 1.9)])
    recalls = special.ndtr(special.ndtri(rates) + shifts[:, None])
    it, at, wanted = int(rng.integers(2)), pick(rng, [4, 6, 8]), pick(rng, [40, 50, 60, 70, 80])
    name, better, recall = "AB"[it], "AB"[shifts.argmax()], recalls[it, at]
    if abs(recall - wanted / 100) < 0.1:
        return None
    goal = (
        f"Model {name} can find {wanted}% of the positive cases while flagging at most "
        f"{rates[at]:.0%} of the negative ones"
    )
    statements = [
        either_way(
            rng,
            "Model A has the larger AUC",
            "Model B has the larger AUC",
            better == "A",
            f"The curve of model {better} lies above the other.",
        ),
        Statement(
            goal,
            bool(recall > wanted / 100),
            f"At that false positive rate, its recall is about {recall:.0%}.",
        ),
        either_way(
            rng,
            "Either model could have the lower log-loss",
            f"Model {better} must have the lower log-loss",
            True,
            "A curve depends only on the order of the scores. A good ranking can come with badly "
            "wrong probabilities.",
        ),
        either_way(
            rng,
            f"To find a precision, you would also need to know how common {story.event} is",
            f"At a false positive rate of {rates[at]:.0%}, the precision is {1 - rates[at]:.0%}",
            True,
            "Both axes are shares within one class. Precision also depends on the sizes of the "
            "classes.",
        ),
    ]
    alt = " ".join(
        f"At false positive rates of 0.1, 0.2 and 0.3, model {letter} has recalls of "
        f"{listed(curve[[4, 6, 8]].round(2))}."
        for letter, curve in zip("AB", recalls, strict=True)
    )
    return all_that_apply(
        statements,
        prompt=(
            f"These are the ROC curves of two models of {story.event}, on the same test "
            f"{story.cases}. Which follow from them?"
        ),
        figure=Figure(
            [
                Panel(
                    [
                        Layer.line(rates, curve, f"Model {letter}")
                        for letter, curve in zip("AB", recalls, strict=True)
                    ],
                    "False positive rate",
                    "Recall",
                )
            ],
            alt=alt,
        ),
        solution=(
            f"Each point is one threshold's recall and false positive rate, and model {better} "
            "ranks the cases better. The curves ignore both calibration and how rare the positive "
            "class is."
        ),
    )
