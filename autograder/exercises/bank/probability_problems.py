"""Generators for lesson A1: probabilities, and the moments of samples and distributions."""

import numpy as np
from numpy.random import Generator
from scipy import special

from autograder.exercises.bank.option_sets import (
    all_that_apply,
    either_way,
)
from autograder.exercises.bank.shared_stories import STUDIES
from autograder.exercises.bank.shown_numbers import listed, plain
from autograder.scheme import Array, Mistake, Variant, pick

TRIALS = [
    "Each of {n} seeds fails to sprout with probability {q}, independently. X counts the failures.",
    "Each of {n} parts is faulty with probability {q}, independently. X counts the faulty parts.",
    "Each of {n} guests cancels with probability {q}, independently. X counts those who cancel.",
    "Each of {n} letters is answered with probability {q}, independently. X counts the answers.",
]
ARRIVALS = [
    "Calls reach a help desk independently, at a steady {rate} an hour. X counts the calls in "
    "{span} hours.",
    "Flaws occur independently along a cable, at a steady {rate} per km. X counts the flaws in "
    "{span} km.",
    "Meteors appear independently, at a steady {rate} an hour. X counts those in {span} hours.",
    "Orders arrive independently, at a steady {rate} a day. X counts the orders in {span} days.",
]
# For each phrase: whether it means the upper tail, and what to add to its count for `cdf` or `sf`.
TAILS = {
    "at least": (True, -1),
    "more than": (True, 0),
    "at most": (False, 0),
    "fewer than": (False, -1),
}


def _count(rng: Generator) -> tuple[str, str, str, int, Array]:
    """A story, SciPy's name and arguments for it, a likely count, and the cdf from 0 up."""
    if rng.random() < 0.5:
        n, q = int(rng.integers(12, 30)), int(rng.integers(15, 36)) / 100
        story, name, arguments, mean = (
            pick(rng, TRIALS).format(n=n, q=q),
            "binom",
            f"{n}, {q}",
            n * q,
        )
        cdf = special.bdtr(np.arange(n + 1), n, q)
    else:
        rate, span = int(rng.integers(12, 26)) / 10, int(rng.integers(2, 5))
        story, name, mean = pick(rng, ARRIVALS).format(rate=rate, span=span), "poisson", rate * span
        arguments, cdf = plain(mean), special.pdtr(np.arange(30), mean)
    return story, name, arguments, max(2, round(mean) + int(rng.integers(-2, 4))), cdf


def chance_of_a_count(rng: Generator) -> Variant:
    story, name, arguments, count, cdf = _count(rng)
    phrase = pick(rng, list(TAILS))
    is_upper, shift = TAILS[phrase]
    tail = 1 - cdf if is_upper else cdf
    chance, call = tail[count + shift], "sf" if is_upper else "cdf"
    return Variant(
        prompt=(
            f"{story} What is the probability that X is {phrase} {count}? Use `scipy.stats`, and "
            "give a number from 0 to 1."
        ),
        answer=chance,
        mistakes=[
            Mistake(
                "boundary",
                tail[count - 1 - shift],
                f"That {'leaves out' if is_upper == bool(shift) else 'includes'} a count of "
                f"exactly {count}.",
            ),
            Mistake(
                "other tail", 1 - chance, f"That is the chance that X is not {phrase} {count}."
            ),
            Mistake(
                "one value", cdf[count] - cdf[count - 1], f"That is the chance of exactly {count}."
            ),
        ],
        solution=(
            f"X is {'binomial' if name == 'binom' else f'Poisson, with mean {arguments}'}. The "
            f"event is X {'>' if is_upper else '≤'} {count + shift}, so "
            f"`stats.{name}.{call}({count + shift}, {arguments})` gives {plain(chance)}."
        ),
    )


def call_for_a_chance(rng: Generator) -> Variant:
    story, name, arguments, count, cdf = _count(rng)
    meanings = {
        "exactly": ("pmf", count, cdf[count] - cdf[count - 1]),
        "at most": ("cdf", count, cdf[count]),
        "fewer than": ("cdf", count - 1, cdf[count - 1]),
        "more than": ("sf", count, 1 - cdf[count]),
        "at least": ("sf", count - 1, 1 - cdf[count - 1]),
    }
    calls = {
        phrase: f"stats.{name}.{call}({at}, {arguments})"
        for phrase, (call, at, _) in meanings.items()
    }
    asked = pick(rng, list(meanings))
    return Variant(
        prompt=f"{story} Which call gives the probability that X is {asked} {count}?",
        printed="\n".join(
            f">>> print({calls[it]}.round(4))\n{meanings[it][2].round(4)}"
            for it in rng.permutation(list(calls))
        ),
        answer=f"`{calls[asked]}`",
        explanations={
            f"`{call}`": f"That is the chance that X is {phrase} {count}."
            for phrase, call in calls.items()
        },
        solution=(
            "`pmf(v)` is exactly v, `cdf(v)` is at most v, and `sf(v)` is more than v. A count is "
            f'a whole number, so "{asked} {count}" is `{calls[asked]}`, or '
            f"{plain(meanings[asked][2], 3)}."
        ),
    )


def chance_in_a_range(rng: Generator) -> Variant | None:
    study = pick(rng, STUDIES)
    mean, sd = round(study.typical_y * rng.uniform(0.9, 1.1)), max(2, round(study.error_sd(rng)))
    low, high = np.sort(mean + rng.choice(np.arange(-2 * sd, 2 * sd + 1), 2, replace=False))
    if high - low < sd / 2:
        return None
    below, above = special.ndtr((low - mean) / sd), special.ndtr((mean - high) / sd)
    chance = 1 - below - above
    spread = pick(rng, [f"an SD of {sd}", f"a variance of {sd**2}"])
    return Variant(
        prompt=(
            f"The {study.y_label} of one {study.row} is normal, with a mean of {mean} and "
            f"{spread}. What is the probability that it lies between {low} and {high}? Use "
            "`scipy.stats`, and give a number from 0 to 1."
        ),
        answer=chance,
        mistakes=[
            Mistake(
                "variance for SD",
                special.ndtr((high - mean) / sd**2) - special.ndtr((low - mean) / sd**2),
                "That uses the variance as the scale. `stats.norm` takes the SD.",
            ),
            Mistake("one end", [1 - above, 1 - below], "That cuts off only one of the two tails."),
            Mistake("outside", below + above, "That is the chance of lying outside the range."),
        ],
        solution=(
            f"The SD is {sd}. `stats.norm.cdf({high}, {mean}, {sd})` is {plain(1 - above)}, and "
            f"`stats.norm.cdf({low}, {mean}, {sd})` is {plain(below)}. The area between is their "
            f"difference, {plain(chance)}."
        ),
    )


def variance_of_four_values(rng: Generator) -> Variant:
    study, values = pick(rng, STUDIES), np.sort(rng.choice(np.arange(-6, 7), 4, replace=False))
    values = values * max(1, round(study.typical_y / 30)) + int(study.typical_y)
    total, is_sample = float(np.sum((values - values.mean()) ** 2)), rng.random() < 0.5
    if is_sample:
        told = (
            f"Four {study.rows}, drawn independently from a large population, have these values of "
            f"{study.y_label}: {listed(values)}. Estimate the population's variance, by the method "
            "that is right on average."
        )
        slip = Mistake(
            "divisor n",
            total / 4,
            "That divides by n. A sample lies closer to its own mean than to μ, so this is too "
            "small on average.",
        )
        why = "This is a sample, and its mean only estimates μ, so divide by n − 1 = 3"
    else:
        told = (
            f"In a model, the {study.y_label} of one {study.row} takes just four values, all "
            f"equally likely: {listed(values)}. What is its variance?"
        )
        slip = Mistake(
            "divisor n − 1",
            total / 3,
            "That divides by n − 1, as for a sample. Here the whole distribution is known.",
        )
        why = "This is the whole distribution, and each value has probability 1/4, so divide by 4"
    variance = total / (4 - is_sample)
    return Variant(
        prompt=told,
        answer=variance,
        mistakes=[
            slip,
            Mistake("SD", variance**0.5, "That is the SD, the root of the variance."),
            Mistake(
                "sum of squares",
                total,
                "That is the sum of the squared distances. One step remains.",
            ),
        ],
        solution=(
            f"The mean is {plain(values.mean(), 6)}, and the squared distances from it add up to "
            f"{plain(total, 7)}. {why}: {plain(variance, 5)}."
        ),
    )


def variance_from_printed_sd(rng: Generator) -> Variant:
    study, n = pick(rng, STUDIES), int(rng.integers(5, 13))
    sample = rng.normal(study.typical_y, study.error_sd(rng), n)
    kind, call, ddof = pick(
        rng,
        [
            ("NumPy array", "std()", 0),
            ("NumPy array", "std()", 0),
            ("NumPy array", "std(ddof=1)", 1),
            ("pandas Series", "std()", 1),
        ],
    )
    sd = sample.std(ddof=ddof).round(3)
    variance = sd**2 * (n - ddof) / (n - 1)
    if ddof:
        slip = Mistake(
            "corrected twice", sd**2 * n / (n - 1), "This call has already divided by n − 1."
        )
        work = f"This call divides by n − 1, so s² = {sd}²"
    else:
        slip = Mistake(
            "divisor n",
            sd**2,
            "NumPy divides by n unless it is told otherwise, and s² divides by n − 1.",
        )
        work = (
            f"NumPy divided by n = {n}. Undo that, and divide by n − 1: s² = {sd}² × {n} / {n - 1}"
        )
    return Variant(
        prompt=(
            f"`{study.y}` is a {kind} that holds a sample of {n} {study.rows}. What is its sample "
            "variance, s²?"
        ),
        printed=f">>> print({study.y}.{call}.round(3))\n{sd}",
        answer=variance,
        mistakes=[
            slip,
            Mistake("SD", variance**0.5, "That is s. The question asks for its square."),
        ],
        solution=f"{work} = {plain(variance)}.",
    )


def sample_and_its_source(rng: Generator) -> Variant | None:
    low, n = int(rng.integers(1, 6)), int(rng.integers(5, 12))
    high, q = low + pick(rng, [5, 10, 20]), pick(rng, [0.2, 0.3, 0.4, 0.6, 0.7, 0.8])
    sample = np.where(rng.random(n) < q, high, low)
    mu, variance = low + q * (high - low), q * (1 - q) * (high - low) ** 2
    mean, s2 = sample.mean(), sample.var(ddof=1)
    if abs(mean - mu) < 0.2 or abs(s2 - variance) < 0.2 or s2 == 0:
        return None
    statements = [
        either_way(
            rng,
            f"μ is {plain(mu, 3)}",
            f"μ is {plain(mean, 3)}",
            True,
            f"μ comes from the probabilities: {plain(1 - q)} × {low} + {q} × {high} = "
            f"{plain(mu)}. The sample's mean is x̄.",
        ),
        either_way(
            rng,
            f"σ² is {plain(variance, 3)}",
            f"σ² is {plain(s2, 3)}",
            True,
            "σ² weights the squared distances from μ by the probabilities, which gives "
            f"{plain(variance)}. The printed variance is s².",
        ),
        either_way(
            rng,
            "Another sample could have another s²",
            "Another sample could have another σ²",
            True,
            "σ² belongs to the distribution, and is fixed. s² changes from sample to sample.",
        ),
        either_way(
            rng,
            f"Over many such samples, x̄ would average {plain(mu, 3)}",
            f"Over many such samples, x̄ would average {plain(mean, 3)}",
            True,
            "Sample means center on μ, whatever this one sample gave.",
        ),
    ]
    game = pick(rng, ["scratch card", "raffle ticket", "prize wheel", "slot machine"])
    return all_that_apply(
        statements,
        prompt=(
            f"A {game} pays {high} dollars with probability {q}, and otherwise {low}. The array "
            f"`x` holds {n} independent payouts. Which are true?"
        ),
        printed=(
            f">>> print(x.mean().round(2), x.var(ddof=1).round(2))\n{mean.round(2)} {s2.round(2)}"
        ),
        solution=(
            f"The distribution has μ = {plain(mu)} and σ² = {plain(variance)}, and those are "
            "fixed. The output gives x̄ and s², which estimate them and vary from sample to "
            "sample."
        ),
    )
