"""Generators for lesson 14: confusion matrices, and thresholds from costs."""

import numpy as np
import pandas as pd
from numpy.random import Generator
from scipy import special

from autograder.exercises.bank.option_sets import (
    Statement,
    all_that_apply,
)
from autograder.exercises.bank.shown_numbers import listed, plain
from autograder.exercises.bank.yes_or_no_stories import SCREENINGS, confusion_counts
from autograder.scheme import Mistake, Variant, pick


def share_from_a_matrix(rng: Generator) -> Variant:
    story, counts = pick(rng, SCREENINGS), confusion_counts(rng)
    (tn, fp), (fn, tp) = counts
    shares = {
        "recall": (
            tp,
            tp + fn,
            f"Of the {story.cases} with {story.event}, what share was flagged?",
        ),
        "precision": (tp, tp + fp, f"Of the flagged {story.cases}, what share was truly positive?"),
        "false positive rate": (
            fp,
            fp + tn,
            f"Of the {story.cases} without {story.event}, what share was flagged?",
        ),
        "accuracy": (tp + tn, counts.sum(), ""),
    }
    asked = pick(rng, list(shares)[:3])
    top, bottom, question = shares[asked]
    return Variant(
        prompt=(
            f"A model flags {story.cases} for {story.event}, which is class 1. "
            f"{pick(rng, [question, f'What is its {asked}?'])} Give a number from 0 to 1."
        ),
        printed=f">>> print(confusion_matrix(y, flagged))\n{counts}",
        answer=top / bottom,
        mistakes=[
            Mistake(
                name,
                it[0] / it[1],
                f"That is the {name}. scikit-learn puts the truth in rows, with class 0 first.",
            )
            for name, it in shares.items()
            if name != asked
        ],
        solution=(
            f"The truth is in rows, so TN = {tn}, FP = {fp}, FN = {fn} and TP = {tp}. The {asked} "
            f"is {top} / {bottom} = {plain(top / bottom)}. The accuracy, "
            f"{(tp + tn) / counts.sum():.2f}, is mostly the many true negatives."
        ),
    )


def cases_worth_a_flag(rng: Generator) -> Variant | None:
    story = pick(rng, SCREENINGS)
    alarm = 10 * int(rng.integers(2, 10))
    miss = round(alarm * pick(rng, [0.4, 1.5, 2, 3, 4, 6, 9, 15]))
    threshold = alarm / (alarm + miss)
    q = rng.permutation(
        special.expit(special.logit(threshold) + rng.choice([-1, 1], 4) * rng.uniform(0.25, 1.6, 4))
    ).round(2)
    if len(set(q)) < 4 or np.abs(q - threshold).min() < 0.015:
        return None
    names = [f"{story.case.title()} {it}" for it in "ABCD"]
    costs = [
        f"A missed case of {story.event} costs {miss} dollars.",
        f"A false alarm costs {alarm} dollars.",
    ]
    return all_that_apply(
        [
            Statement(
                name,
                bool(it > threshold),
                f"For {name}, passing over costs {plain(it * miss)} on average, and flagging "
                f"costs {plain((1 - it) * alarm)}.",
            )
            for name, it in zip(names, q, strict=True)
        ],
        prompt=(
            f"{' '.join(rng.permutation(costs))} A right decision costs nothing, and these "
            f"probabilities are calibrated. Which {story.cases} should you flag, for the lowest "
            "expected cost?"
        ),
        table=pd.DataFrame({f"Probability of {story.event}": [f"{it:.2f}" for it in q]}, names),
        shuffle=False,
        solution=(
            f"Passing over costs q × {miss}, and flagging costs (1 − q) × {alarm}. They are equal "
            f"at q = {alarm} / ({alarm} + {miss}) = {plain(threshold, 3)}. Flag every case above "
            "that."
        ),
    )


def threshold_from_counts(rng: Generator) -> Variant | None:
    story, n = pick(rng, SCREENINGS), int(rng.integers(1500, 4000))
    thresholds, positives = np.array([0.05, 0.1, 0.25, 0.5]), round(n * 0.15)
    # Scores that are normal in each class, this far apart, give calibrated probabilities.
    apart = rng.uniform(1.3, 1.8)
    cuts = (special.logit(thresholds) - special.logit(0.15)) / apart + apart / 2
    misses, alarms = (
        np.round(positives * special.ndtr(cuts - apart)).astype(int),
        np.round((n - positives) * special.ndtr(-cuts)).astype(int),
    )
    alarm = int(rng.integers(2, 9))
    miss = alarm * pick(rng, [1, 3, 4, 8, 9, 20, 25]) + int(rng.integers(2))
    costs, options = miss * misses + alarm * alarms, [f"A threshold of {it}" for it in thresholds]
    best, second = np.argsort(costs)[:2]
    if costs[second] < 1.05 * costs[best]:
        return None
    return Variant(
        prompt=(
            f"The table counts a model's errors on {n:,} held-out {story.cases}, of which "
            f"{positives} were positive for {story.event}. A false negative costs {miss} dollars, "
            f"and a false positive {alarm}. Which of these thresholds costs least on them?"
        ),
        table=pd.DataFrame(
            {
                "Threshold": thresholds,
                "FP": alarms,
                "FN": misses,
                "Accuracy": [f"{it:.1%}" for it in 1 - (misses + alarms) / n],
            }
        ),
        answer=options[best],
        explanations={
            option: f"That costs {alarm} × {fp} + {miss} × {fn} = {cost:,} dollars."
            for option, fp, fn, cost in zip(options, alarms, misses, costs, strict=True)
        },
        shuffle=False,
        solution=(
            f"Weight each error by its cost. In order, the totals are {listed(costs)}, so "
            f"{thresholds[best]} is cheapest. Accuracy counts both errors alike, so it is a guide "
            "only when they cost about the same."
        ),
    )
