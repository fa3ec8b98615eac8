"""Generators for lesson A2: what intervals and p-values say."""

import numpy as np
import pandas as pd
from numpy.random import Generator
from scipy import special

from autograder.exercises.bank.option_sets import (
    Statement,
    all_that_apply,
    either_way,
)
from autograder.exercises.bank.shared_stories import STUDIES
from autograder.exercises.bank.shown_numbers import plain, rounded
from autograder.scheme import Figure, Layer, Mistake, Panel, Variant, pick


def interval_for_a_mean(rng: Generator) -> Variant:
    study, n, level = pick(rng, STUDIES), int(rng.integers(5, 14)), pick(rng, [90, 95, 99])
    sample = pd.Series(rng.normal(study.typical_y, 2 * study.error_sd(rng), n))
    mean, sd = round(sample.mean(), 2), round(sample.std(), 2)
    upto, error = (100 + level) / 200, sd / n**0.5
    t = special.stdtrit(n - 1, upto)
    return Variant(
        prompt=(
            f"The Series `{study.y}` holds a random sample of {n} {study.rows}, from a population "
            f"that is close to normal. The {level}% t interval for the mean is x̄ plus or minus a "
            f"margin. What is the margin, in {study.unit}?"
        ),
        printed=(
            f'>>> print({study.y}.agg(["mean", "std"]).round(2))\n'
            f"{pd.Series({'mean': mean, 'std': sd})}"
        ),
        answer=t * error,
        mistakes=[
            Mistake(
                "normal cutoff",
                special.ndtri(upto) * error,
                "That uses the normal cutoff. The SD is estimated, so the cutoff comes from t.",
            ),
            Mistake(
                "one tail",
                special.stdtrit(n - 1, level / 100) * error,
                f"That leaves {100 - level}% in each tail. The two tails must share it.",
            ),
            Mistake(
                "SD for standard error",
                t * sd,
                "That multiplies by the SD of single values. The interval is for their mean.",
            ),
            Mistake(
                "standard error",
                error,
                "That is one standard error. How many does this level need?",
            ),
        ],
        solution=(
            f"The standard error is {sd} / √{n} = {plain(error)}. `stats.t.ppf({upto}, {n - 1})` "
            f"is {plain(t)}. Their product is {plain(t * error)}."
        ),
    )


def interval_for_a_share(rng: Generator) -> Variant:
    cases = pick(
        rng,
        [
            "voters, {} support a plan",
            "parcels, {} came late",
            "seeds, {} sprouted",
            "patients, {} came back within a year",
            "households, {} own a bicycle",
        ],
    )
    n, sign = int(rng.integers(120, 500)), pick(rng, [-1, 1])
    count = round(n * rng.uniform(0.15, 0.45))
    share = count / n
    error = (share * (1 - share) / n) ** 0.5
    end = share + sign * 1.96 * error
    return Variant(
        prompt=(
            f"In a random sample of {n} {cases.format(count)}. What is the "
            f"**{'upper' if sign > 0 else 'lower'}** end of the 95% Wald interval for the "
            "population's share? Give a number from 0 to 1."
        ),
        answer=end,
        mistakes=[
            Mistake(
                "one standard error",
                share + sign * error,
                "That goes out one standard error. A 95% interval needs more.",
            ),
            Mistake(
                "no root",
                share + sign * 1.96 * error**2,
                "That uses the variance of the share. The standard error is its root.",
            ),
            Mistake("other end", 2 * share - end, "That is the other end."),
            Mistake("percent", 100 * end, "That is a percent. Give a number from 0 to 1."),
        ],
        solution=(
            f"The share is {count} / {n} = {plain(share)}. Its standard error is √({plain(share)} "
            f"× {plain(1 - share)} / {n}) = {plain(error)}. Go {'up' if sign > 0 else 'down'} by "
            f"1.96 of those, to {plain(end)}."
        ),
    )


def claims_from_an_interval(rng: Generator) -> Variant | None:
    study, n = pick(rng, STUDIES), int(rng.integers(30, 120))
    mean, margin = (
        study.typical_y * rng.uniform(0.9, 1.1),
        special.stdtrit(n - 1, 0.975) * 2 * study.error_sd(rng) / n**0.5,
    )
    ends, is_inside = np.round([mean - margin, mean + margin], 2), bool(rng.random() < 0.5)
    null = round(mean + pick(rng, [-1, 1]) * margin * (0.5 if is_inside else 1.6), 1)
    level = pick(rng, [80, 90, 98, 99])
    statements = [
        either_way(
            rng,
            f"A two-sided t test at 0.05 rejects a mean of {null}",
            f"A two-sided t test at 0.05 does not reject a mean of {null}",
            not is_inside,
            f"The test rejects just the values outside the interval, and {null} is "
            f"{'inside' if is_inside else 'outside'}.",
        ),
        either_way(
            rng,
            f"The {level}% interval would be wider",
            f"The {level}% interval would be narrower",
            level > 95,
            "An interval that must hold μ more often has to be wider.",
        ),
        either_way(
            rng,
            "About 95% of intervals made this way hold the population's mean",
            f"About 95% of the {study.rows} lie in this interval",
            True,
            f"The 95% describes the method, and the interval is for the mean. Single {study.rows} "
            "vary far more.",
        ),
        either_way(
            rng,
            "Four times the sample would make it about half as wide",
            "Four times the sample would make it about a quarter as wide",
            True,
            "The width falls with √n.",
        ),
    ]
    return all_that_apply(
        statements,
        prompt=(
            f"`result` is a one-sample t test on the {study.y} of {n} randomly chosen "
            f"{study.rows}. Here is its 95% interval. Which are true?"
        ),
        printed=f">>> print(np.round(result.confidence_interval(), 2))\n{ends}",
        solution=(
            f"The interval, {ends[0]} to {ends[1]}, holds the values of the population's mean that "
            "a two-sided test at 0.05 would not reject. Its width is set by the level and by s / "
            "√n."
        ),
    )


def claims_from_a_p_value(rng: Generator) -> Variant | None:
    study, n = pick(rng, STUDIES), pick(rng, [15, 25, 40, 400, 900, 2500])
    error = 2 * study.error_sd(rng) / n**0.5
    t = pick(rng, [rng.uniform(0.3, 1.4), rng.uniform(2.4, 2.8)])
    p, margin = round(2 * special.stdtr(n - 1, -t), 4), special.stdtrit(n - 1, 0.975) * error
    ends = np.round([t * error - margin, t * error + margin], 2)
    matters, is_small = rounded(ends[1] * pick(rng, [0.6, 1.7]), 2), p < 0.05
    misreading = pick(
        rng,
        [
            f"There is a {p:.2%} chance that the true mean change is 0",
            f"There is a {1 - p:.2%} chance that the true mean change is not 0",
        ],
    )
    statements = [
        either_way(
            rng,
            f"With a true mean change of 0, {p:.2%} of samples would give a t at least this far "
            "from 0",
            misreading,
            True,
            "A p-value is computed as if the null were true. It is no probability of the null, "
            "or of the alternative.",
        ),
        either_way(
            rng,
            "At the 0.05 level, the data show that the mean changed",
            "At the 0.05 level, no change has been shown",
            is_small,
            f"The p-value is {'below' if is_small else 'above'} 0.05.",
        ),
        Statement(
            "The data show that the true mean change is exactly 0",
            False,
            "No test can show that. The interval holds many other values.",
        ),
        either_way(
            rng,
            f"At the 0.05 level, the data rule out a mean rise of {plain(matters)} or more",
            f"At the 0.05 level, a mean rise of {plain(matters)} or more is not ruled out",
            ends[1] < matters,
            f"The p-value says nothing of size. The interval reaches up to {ends[1]}.",
        ),
    ]
    return all_that_apply(
        statements,
        prompt=(
            f"The {study.y_label} of {n} {study.rows} was measured before and after a change. "
            "`result` is the two-sided paired t test of after minus before. Which are true?"
        ),
        printed=(
            ">>> print(result.pvalue.round(4))\n"
            f"{p}\n"
            ">>> print(np.round(result.confidence_interval(), 2))\n"
            f"{ends}"
        ),
        solution=(
            f"The p-value, {p}, says how unusual such data would be with no true change. For the "
            f"size of the change, read the interval: {ends[0]} to {ends[1]}."
        ),
    )


def p_value_for_a_question(rng: Generator) -> Variant:
    study, n = pick(rng, STUDIES), int(rng.integers(12, 60))
    t, null = (
        round(pick(rng, [-1, 1]) * rng.uniform(0.7, 2.2), 2),
        round(study.typical_y * rng.uniform(0.9, 1.1)),
    )
    both, sign = round(2 * special.stdtr(n - 1, -abs(t)), 4), pick(rng, [-1, 1])
    side, agrees = "above" if sign > 0 else "below", sign * t > 0
    p = both / 2 if agrees else 1 - both / 2
    way = "your way, so that is one tail" if agrees else "the other way, so it is all but one tail"
    return Variant(
        prompt=(
            f"Before seeing a sample of {n} {study.rows}, you asked whether their population's "
            f"mean {study.y} is **{side}** {null} {study.unit}. A colleague ran SciPy's default "
            "test. What is the p-value for your question?"
        ),
        printed=(
            f">>> result = stats.ttest_1samp({study.y}, {null})\n"
            ">>> print(result.statistic.round(2), result.pvalue.round(4))\n"
            f"{t} {both}"
        ),
        answer=p,
        mistakes=[
            Mistake(
                "two-sided", both, "That counts both tails, and your question has a direction."
            ),
            Mistake(
                "other tail",
                1 - p,
                "That is the tail for the opposite question. Look at the sign of t.",
            ),
            Mistake("doubled", 2 * both, "The printed p-value already counts two tails."),
        ],
        solution=(
            f"The default is two-sided, so each tail beyond ±{abs(t)} holds {plain(both / 2)}. "
            f"Your question counts the area {side} t = {t}. The data point {way}: {plain(p)}."
        ),
    )


def many_p_values(rng: Generator) -> Variant:
    study, count = pick(rng, STUDIES), pick(rng, [1000, 2000, 4000])
    shifts = {
        "The null is true, and the test keeps its level": (0.0, "about 5%"),
        "The null is false, and the power is about 30%": (1.44, "about 30%"),
        "The null is false, and the power is about 60%": (2.21, "about 60%"),
        "The null is false, and the power is about 90%": (3.24, "about 90%"),
    }
    right = pick(rng, list(shifts))
    p = 2 * special.ndtr(-np.abs(rng.normal(shifts[right][0], 1, count)))
    heights = np.histogram(p, np.linspace(0, 1, 21))[0]
    return Variant(
        prompt=(
            f"A valid test of the mean {study.y} of {rng.integers(30, 90)} {study.rows} was run on "
            f"{count:,} simulated samples from one population. Each bar of their p-values is 0.05 "
            "wide, and the test rejects below 0.05. What does the plot support?"
        ),
        figure=Figure(
            [Panel([Layer.bars(np.arange(20) / 20 + 0.025, heights)], "p-value", "Samples")],
            alt=f"Twenty bars. The first holds {heights[0]} samples, and the last {heights[-1]}.",
        ),
        answer=right,
        explanations={
            name: f"Then the first bar would hold {it[1]} of the samples."
            for name, it in shifts.items()
        },
        solution=(
            f"The first bar holds the samples that reject: {heights[0]} of {count:,}, or "
            f"{heights[0] / count:.0%}. Under a true null the bars are level, and it holds 5%. "
            "Under a false one its share is the power, and all the other samples miss a real "
            "effect."
        ),
    )
