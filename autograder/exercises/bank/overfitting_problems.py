"""Generators for lesson 02: underfitting and overfitting, and bias, variance and noise."""

import numpy as np
import pandas as pd
from numpy.random import Generator

from autograder.exercises.bank.option_sets import Statement, all_that_apply, by_signs
from autograder.exercises.bank.shared_stories import STUDIES
from autograder.exercises.bank.shown_numbers import column, plain, rounded, rounded_alike
from autograder.scheme import Array, Figure, Layer, Mistake, Panel, Variant, pick

BIAS_AND_VARIANCE = "Test MSE is bias² + variance + σ²."


def _smoother(x: Array, degree: int, at: Array) -> Array:
    """The matrix that turns responses at `x` into a polynomial's predictions."""
    return np.vander(at, degree + 1) @ np.linalg.pinv(np.vander(x, degree + 1))


def models_by_their_errors(rng: Generator) -> Variant | None:
    study, names = pick(rng, STUDIES), [f"Model {letter}" for letter in "ABCD"]
    noise = rounded(study.error_sd(rng) ** 2, 2)
    # The ranges of training MSE over σ² and of test MSE over that, and what they mean.
    kinds = {
        "underfit": (
            (2.2, 4),
            (1.02, 1.12),
            "misses its own training rows by far more than the noise, and does about as badly on "
            "new ones",
        ),
        "overfit": (
            (0.3, 0.45),
            (6, 9),
            "fits its training rows better than the noise allows, and does far worse on new ones",
        ),
        "sound": ((0.93, 0.98), (1.1, 1.16), "has both errors near the noise variance"),
    }
    drawn = [pick(rng, list(kinds)) for _ in names]
    asked = pick(rng, ["underfit", "overfit"])
    train = noise * np.array([rng.uniform(*kinds[kind][0]) for kind in drawn])
    test = train * np.array([rng.uniform(*kinds[kind][1]) for kind in drawn])
    cells = column([*train, *test])
    return all_that_apply(
        [
            Statement(name, kind == asked, f"{name} {kinds[kind][2]}.")
            for name, kind in zip(names, drawn, strict=True)
        ],
        prompt=(
            f"Four models predict the {study.y} of {study.rows}. The noise variance σ² is known to "
            f"be about {plain(noise)}. Which of them clearly **{asked}**?"
        ),
        table=pd.DataFrame({"Training MSE": cells[:4], "Test MSE": cells[4:]}, names),
        shuffle=False,
        solution=(
            f"Set both errors beside σ² = {plain(noise)}. A model that {asked}s {kinds[asked][2]}. "
            "A high test MSE alone does not say which fault a model has."
        ),
    )


def errors_against_degree(rng: Generator) -> Variant | None:
    study, n, degrees = pick(rng, STUDIES), int(rng.integers(16, 22)), np.arange(1, 11)
    x, new_x = np.linspace(-1, 1, n), np.linspace(-1, 1, 200)
    speed, phase = rng.uniform(3, 5), rng.uniform(0, 3)
    y, new_y = (np.sin(speed * it + phase) + rng.normal(0, 0.45, len(it)) for it in (x, new_x))
    # The leading columns of one QR factorization fit every degree at once.
    q, r = np.linalg.qr(np.vander(x, 11, increasing=True))
    new_q = np.vander(new_x, 11, increasing=True) @ np.linalg.inv(r)
    train, test = (
        ((seen[:, None] - np.cumsum(basis * (y @ q), axis=1)[:, 1:]) ** 2).mean(axis=0)
        for basis, seen in ((q, y), (new_q, new_y))
    )
    best = int(degrees[test.argmin()])
    if test[-1] < 1.5 * test.min() or test[0] < 1.5 * test.min() or test.max() > 5 * test.min():
        return None
    is_poor = test > 1.45 * test.min()
    cases = {
        "It underfits: a higher degree would predict better": (
            degrees[is_poor & (degrees < best)],
            "An underfitted degree lies to the left of the lowest test error.",
        ),
        "It overfits: a lower degree would predict better": (
            degrees[is_poor & (degrees > best)],
            "An overfitted degree lies to the right of the lowest test error.",
        ),
        "It predicts about as well as any degree shown": (
            [best],
            "A good degree has about the lowest test error.",
        ),
    }
    swapped = "The labels must be swapped: training error cannot behave like that"
    right = pick(rng, [*cases, swapped])
    used = pick(rng, list(degrees if right == swapped else cases[right][0]))
    curves = (
        np.array([test, train] if right == swapped else [train, test])
        * study.error_sd(rng) ** 2
        / 0.2
    )
    labels = ["training", "test"]
    signs = {
        option: f"If the labels are right, {case[1].lower()}" for option, case in cases.items()
    }
    signs[swapped] = "Swapped labels show as a training error that rises with the degree."
    return Variant(
        prompt=(
            f"A colleague fits polynomials of degree 1 to 10 to the same {n} {study.rows}, and "
            f"scores each on 200 more. She shows this plot, and means to use degree {used}. What "
            "do you tell her?"
        ),
        figure=Figure(
            [
                Panel(
                    [
                        Layer.line(degrees, curve, label)
                        for curve, label in zip(curves, labels, strict=True)
                    ],
                    "degree",
                    "MSE",
                )
            ],
            alt=" ".join(
                f"From degree 1 to 10, the {label} curve is at {', '.join(column(curve, 2))}."
                for curve, label in zip(curves, labels, strict=True)
            ),
        ),
        answer=right,
        explanations=by_signs(signs, right),
        solution="A higher degree contains every lower one, so training error can never rise. "
        + (
            "Here the curve labeled training does rise, so it is the test error."
            if right == swapped
            else (
                f"This one does not. The test error is lowest at degree {best}, and she chose "
                f"{used}."
            )
        ),
    )


def what_holds_it_back(rng: Generator) -> Variant:
    study = pick(rng, STUDIES)
    noise = rounded(study.error_sd(rng) ** 2, 2)
    # The ranges of bias² and of variance, in units of σ².
    kinds = {
        "Noise and much bias, but little variance: it underfits": (
            (1, 2.5),
            (0.01, 0.04),
            "Bias alone leaves the two errors close together, and far above σ².",
        ),
        "Noise and much variance, but little bias: it overfits": (
            (0, 0.02),
            (0.5, 0.8),
            "Variance alone leaves the two errors far apart, and centered on σ².",
        ),
        "Noise, much bias and much variance": (
            (1, 1.6),
            (0.55, 0.8),
            "With both, the errors are far apart and centered well above σ².",
        ),
        "Almost nothing but noise": (
            (0, 0.02),
            (0.01, 0.04),
            "With noise alone, both errors are near σ².",
        ),
    }
    right = pick(rng, list(kinds))
    bias, variance = (noise * rng.uniform(*ends) for ends in kinds[right][:2])
    train, test = rounded_alike([noise + bias - variance, noise + bias + variance])
    return Variant(
        prompt=(
            f"In a simulation of {study.rows}, the noise variance σ² is {plain(noise)}. Over many "
            f"samples, a least-squares model has an average training MSE of {plain(train)}. On new "
            f"responses at the same values of x, its average MSE is {plain(test)}. What accounts "
            "for its test error?"
        ),
        answer=right,
        explanations=by_signs({option: kind[2] for option, kind in kinds.items()}, right),
        solution=(
            f"{BIAS_AND_VARIANCE} Training MSE has the variance subtracted instead. So the "
            f"variance is half the gap, {plain((test - train) / 2, 2)}. The midpoint of the two, "
            f"{plain((test + train) / 2, 3)}, is bias² + σ², to set beside σ² = {plain(noise)}."
        ),
    )


def error_from_its_parts(rng: Generator) -> Variant:
    study = pick(rng, STUDIES)
    sigma, truth = rounded(study.error_sd(rng), 2), rounded(study.typical_y * rng.uniform(0.8, 1.2))
    average = rounded(truth + pick(rng, [-1, 1]) * sigma * rng.uniform(0.4, 1.4))
    spread, bias = rounded(sigma * rng.uniform(0.3, 0.9), 2), average - truth
    total = bias**2 + spread**2 + sigma**2
    return Variant(
        prompt=(
            f"For one kind of {study.row}, the true mean {study.y} is {truth:g} {study.unit}, and "
            f"single {study.rows} scatter around it with an SD of {sigma:g}. You refit a model to "
            f"many simulated samples. Its predictions for that kind of {study.row} average "
            f"{average:g}, with an SD of {spread:g}. What is its expected squared error for a new "
            f"such {study.row}?"
        ),
        answer=total,
        mistakes=[
            Mistake(
                "no noise",
                total - sigma**2,
                "That is the squared distance from the true mean. A new response has its own "
                "error too.",
            ),
            Mistake(
                "no bias",
                total - bias**2,
                "That would hold if the predictions averaged to the truth.",
            ),
            Mistake(
                "no variance",
                total - spread**2,
                "That is the error of the average fit. You get only one fit, which scatters "
                "around it.",
            ),
            Mistake(
                "added, then squared",
                (abs(bias) + spread + sigma) ** 2,
                "Square each of the three parts before you add them.",
            ),
        ],
        solution=(
            f"{BIAS_AND_VARIANCE} The bias is {average:g} − {truth:g} = {plain(bias)}. So the sum "
            f"is {plain(abs(bias))}² + {spread:g}² + {sigma:g}² = {plain(total)}."
        ),
    )


def error_with_more_runs(rng: Generator) -> Variant:
    study, degree = pick(rng, STUDIES), int(rng.integers(3, 9))
    n, runs = pick(rng, [12, 15, 16, 20]), int(rng.integers(2, 6))
    noise = rounded(study.error_sd(rng) ** 2, 2)
    bias, variance = rounded(noise * rng.uniform(0.15, 0.8), 2), rounded((degree + 1) * noise / n)
    total = bias + variance / runs + noise
    return Variant(
        prompt=(
            f"A polynomial of degree {degree} is fitted to {n} {study.rows}. Averaged over their "
            f"values of `{study.x}`, its bias² is {plain(bias)} and its variance is "
            f"{plain(variance)}. The noise variance is {plain(noise)}. You collect {runs} times as "
            f"many {study.rows}, at those same values, and fit the same degree. What test MSE do "
            "you expect there now?"
        ),
        answer=total,
        mistakes=[
            Mistake(
                "bias shrunk too",
                (bias + variance) / runs + noise,
                "More rows do not help a curve bend in ways that its degree forbids.",
            ),
            Mistake(
                "everything shrunk",
                (bias + variance + noise) / runs,
                "Only one of the three parts depends on the number of rows.",
            ),
            Mistake("no noise", total - noise, "A new response still brings its own error."),
            Mistake(
                "root of the rows",
                bias + variance / runs**0.5 + noise,
                "An SD falls with the root of n. This is a variance.",
            ),
            Mistake(
                "nothing changed",
                bias + variance + noise,
                "That is the test MSE before the new rows.",
            ),
        ],
        solution=(
            f"{BIAS_AND_VARIANCE} The variance is kσ²/n, so it is divided by {runs}. The other two "
            f"stay: {plain(bias)} + {plain(variance)} / {runs} + {plain(noise)} = {plain(total)}."
        ),
    )


def bundles_of_fits(rng: Generator) -> Variant | None:
    study, grid = pick(rng, STUDIES), np.linspace(-1, 1, 13)
    speed = pick(rng, [-1, 1]) * rng.uniform(2.6, 3.2)
    is_stiff, is_shaky = rng.permutation([True, False]), rng.permutation([True, False])
    across = np.interp(grid, [-1, 1], study.x_range)
    panels, seen = [], []
    for title, stiff, shaky in zip("AB", is_stiff, is_shaky, strict=True):
        degree = 1 if stiff else 5
        x = np.linspace(-1, 1, (degree + 1) * (5 if shaky else 200))
        fits = (np.sin(speed * x) + rng.normal(0, 0.6, (7, len(x)))) @ _smoother(x, degree, grid).T
        if shaky and fits.std(axis=0).mean() < 0.2:
            return None
        *fits, truth = study.typical_y * (1 + 0.25 * np.vstack([fits, np.sin(speed * grid)]))
        layers = [Layer.line(across, fit, "fits") for fit in fits]
        panels.append(
            Panel(
                [*layers, Layer.line(across, truth, "truth")], study.x_label, study.y_label, title
            )
        )
        seen.append(
            f"In {title}, the fits lie {'far apart' if shaky else 'close together'}, and "
            f"{'cut straight across' if stiff else 'on average follow'} the true wave."
        )
    biased, variable = "AB"[is_stiff.argmax()], "AB"[is_shaky.argmax()]

    def option(bias: str, variance: str) -> str:
        return f"{bias} has more bias, and {variance} has more variance"

    def why(bias: str, variance: str) -> str:
        return (
            f"The middle of {bias}'s bundle is {'farther from' if bias == biased else 'nearer to'} "
            f"the truth, and {variance}'s bundle is the "
            f"{'wider' if variance == variable else 'narrower'}."
        )

    return Variant(
        prompt=(
            f"Two teams each fit their own model to seven simulated samples of {study.rows}. Their "
            "sample sizes may differ. Each panel shows one team's fits, and the true curve. Which "
            "is right?"
        ),
        figure=Figure(panels, alt=" ".join(seen), same_y=True),
        answer=option(biased, variable),
        explanations={option(a, b): why(a, b) for a in "AB" for b in "AB"},
        shuffle=False,
        solution=(
            "Bias is the gap between the average fit and the truth. Variance is the width of the "
            f"bundle. {' '.join(seen)}"
        ),
    )
