"""Problems on lesson 06: a network as a formula, its width and training, and fair contests."""

import numpy as np
import pandas as pd
from numpy.random import Generator
from scipy import special

from autograder.exercises.bank.contest_problems import (
    error_of_a_lead,
    leads_that_hold,
    report_of_a_contest,
)
from autograder.exercises.bank.option_sets import Statement, all_that_apply, by_signs
from autograder.exercises.bank.shared_stories import STUDIES
from autograder.exercises.bank.shown_numbers import column, listed, plain
from autograder.scheme import Figure, Layer, Mistake, Panel, Problem, Variant, pick

LOGISTIC = "g(z) = 1 / (1 + exp(−z))"


def output_of_a_network(rng: Generator) -> Variant:
    a, w = rng.integers(-4, 5, 2) / 2, rng.choice([-2, -1, 1, 2, 3], 2)
    v, c = rng.choice([-6, -4, -3, 2, 3, 5, 8], 2, replace=False), int(rng.integers(10, 20))
    x = pick(rng, [-1, -0.5, 0.5, 1.5, 2])
    inputs = a + w * x
    units = special.expit(inputs)
    answer = c + v @ units
    return Variant(
        prompt=(
            f"A network has one predictor, the intercept c = {c}, and two logistic hidden units, "
            f"with {LOGISTIC}. Each has a shift a, a weight w on x, and a height v. What does it "
            f"predict at x = {x}?"
        ),
        table=pd.DataFrame({"a": a, "w": w, "v": v}, ["Unit 1", "Unit 2"]),
        answer=answer,
        mistakes=[
            Mistake(
                "no logistic",
                c + v @ inputs,
                "That leaves out g, which makes the network a straight line.",
            ),
            Mistake(
                "sign in the exponent",
                c + v @ (1 - units),
                "That uses exp(z) for exp(−z), so each step runs backward.",
            ),
            Mistake("no intercept", answer - c, "The intercept is missing."),
        ],
        solution=(
            f"The prediction is c + Σ v g(a + wx). The units get {listed(inputs)}, and g turns "
            f"those into {listed(units.round(4))}. So it is {c} + ({v[0]} × {units[0]:.4f}) + "
            f"({v[1]} × {units[1]:.4f}) = {plain(answer)}."
        ),
    )


def formula_of_a_curve(rng: Generator) -> Variant:
    c, places = int(rng.integers(8, 15)), (int(rng.integers(2, 5)), int(rng.integers(6, 9)))
    sizes, w = rng.permutation([rng.integers(2, 4), rng.integers(5, 8)]), int(rng.integers(3, 6))
    first, second = sizes * rng.choice([-1, 1], 2)
    x = np.linspace(0, 10, 51)
    y = c + special.expit(w * (x[:, None] - places)) @ [first, second]

    def formula(heights: tuple[int, int]) -> str:
        units = (
            f"{'−' if v < 0 else '+'} {abs(v)} g(−{w * at} + {w}x)"
            for v, at in zip(heights, places, strict=True)
        )
        return f"{c} {' '.join(units)}"

    def steps(heights: tuple[int, int]) -> str:
        return ", then ".join(
            f"{'falls' if v < 0 else 'rises'} by {abs(v)} around x = {at}"
            for v, at in zip(heights, places, strict=True)
        )

    flip = pick(rng, [(-1, -1), (1, -1), (-1, 1)])
    orders = [(first, second), (second, first)]
    options = [*orders, *((flip[0] * one, flip[1] * other) for one, other in orders)]
    return Variant(
        prompt=f"With {LOGISTIC}, which network draws this curve?",
        figure=Figure(
            [Panel([Layer.line(x, y, "network")], "x", "prediction")],
            alt=(
                f"A curve starts level at {c}, moves to {c + first} around x = {places[0]}, and to "
                f"{c + first + second} around x = {places[1]}."
            ),
        ),
        answer=formula(orders[0]),
        explanations={formula(it): f"That one {steps(it)}." for it in options},
        solution=(
            "A unit v g(a + wx) with a positive w steps by v, around the x at which a + wx is 0. "
            f"This curve starts at {c}, and {steps(orders[0])}."
        ),
    )


def switch_in_a_unit(rng: Generator) -> Variant:
    a, w1, w2 = int(rng.integers(-6, -1)), int(rng.integers(2, 5)), int(rng.integers(1, 6))
    c, v, other = int(rng.integers(10, 40)), int(rng.integers(4, 20)), int(rng.integers(2))
    off, on = special.expit([a + w2 * other, a + w1 + w2 * other])
    elsewhere = v * np.diff(special.expit([a + w2 * (1 - other), a + w1 + w2 * (1 - other)]))[0]
    answer = v * (on - off)
    return Variant(
        prompt=(
            f"A network with two 0/1 predictors predicts {c} + {v} g(−{-a} + {w1} x₁ + {w2} x₂), "
            f"where {LOGISTIC}. When x₂ = {other}, how much does the prediction rise as x₁ goes "
            "from 0 to 1?"
        ),
        answer=answer,
        mistakes=[
            Mistake(
                "the other x₂",
                elsewhere,
                f"That is the rise when x₂ = {1 - other}. Inside a unit, the predictors interact.",
            ),
            Mistake(
                "as a line",
                v * w1,
                "That would be the rise without g. A unit's output stays between 0 and 1.",
            ),
            Mistake(
                "no height",
                on - off,
                "That is the rise in the unit's output, before its height multiplies it.",
            ),
            Mistake(
                "the prediction", c + v * on, "That is the prediction at x₁ = 1, and not its rise."
            ),
        ],
        solution=(
            f"The unit goes from g({a + w2 * other}) = {plain(off)} to g({a + w1 + w2 * other}) = "
            f"{plain(on)}. Times {v}, that is a rise of {plain(answer)}. With x₂ = {1 - other} it "
            f"would be {plain(elsewhere, 3)}: an interaction."
        ),
    )


def width_from_ranges(rng: Generator) -> Variant:
    study, start = pick(rng, STUDIES), int(rng.integers(4))
    widths, at = pick(rng, [[1, 2, 4, 8, 16], [2, 3, 6, 12, 24], [1, 3, 5, 10, 20]]), np.arange(5)
    short = np.maximum(start - at, 0)
    medians, tails = rng.uniform(0.99, 1.02, 5) + 0.7 * short, rng.uniform(1.22, 1.27, 5)
    stalls = start > 0 and rng.random() < 0.5
    if stalls:
        medians[start - 1], tails[start - 1] = 1.08, rng.uniform(2.2, 2.8)
    medians *= study.error_sd(rng) ** 2
    names = [f"H = {width}" for width in widths]

    def why(place: int) -> str:
        if place >= start:
            return (
                f"{names[place]} is in the range of good widths, "
                f"{'and is its smallest' if place == start else 'but a smaller one does as well'}."
            )
        if stalls and place == start - 1:
            return f"{names[place]} often does well, but its long upper tail shows many poor fits."
        return f"{names[place]} has a clearly higher error: it underfits."

    layers = [Layer.ranges(at, 0.8 * medians, tails * medians), Layer.points(at, medians)]
    return Variant(
        prompt=(
            f"Networks of five widths predict {study.y}. The plot shows each one's median "
            f"out-of-bag MSE over {100 * rng.integers(2, 6)} resamples, with a bar from the 10% to "
            "the 90% point. You want the smallest network that is about as good as any, on "
            "typical and on bad resamples. Which is it?"
        ),
        figure=Figure(
            [Panel(layers, "hidden units, H", "out-of-bag MSE", categories=list(map(str, widths)))],
            alt=(
                f"From left to right, the medians are {', '.join(column(medians))}, and the bars "
                f"reach up to {', '.join(column(tails * medians))}."
            ),
        ),
        answer=names[start],
        explanations={name: why(place) for place, name in enumerate(names)},
        shuffle=False,
        solution=(
            f"Read both center and tail. From {names[start]} on, the medians and the bars are "
            "about level, so take the small end of that range. That does not make it the true "
            "width."
        ),
    )


def width_and_training(rng: Generator) -> Variant:
    study, narrow, wide = pick(rng, STUDIES), int(rng.integers(2, 6)), pick(rng, [24, 32, 48, 64])
    # For each reading: validation MSE over σ², narrow then wide, after short and long training.
    cases = {
        "The wide network overfits, and short training hid that": (
            [[1.15, 1.12], [1.17, 2.4]],
            "The two would be level at first, and the wide one far worse later.",
        ),
        "The wide network overfits, even with short training": (
            [[1.15, 1.12], [1.9, 3]],
            "The wide one would be far worse in both columns.",
        ),
        "The narrow network underfits, and short training hid that": (
            [[2.2, 2.1], [2.22, 1.15]],
            "The two would be level at first, and the wide one far better later.",
        ),
        "Width makes little difference, however long they train": (
            [[1.2, 1.12], [1.21, 1.13]],
            "The two would be level in both columns.",
        ),
    }
    right, short, long = (
        pick(rng, list(cases)),
        pick(rng, [30, 50, 100]),
        pick(rng, [2000, 3000, 5000]),
    )
    errors = np.array(cases[right][0]) * rng.uniform(0.99, 1.01, (2, 2)) * study.error_sd(rng) ** 2
    cells = np.reshape(column(errors.ravel()), (2, 2))
    return Variant(
        prompt=(
            f"Two networks predict the {study.y} of {study.rows}. The table gives their median "
            f"out-of-bag MSE, with two limits on training. By {long:,} iterations, every fit has "
            "converged. What does it show?"
        ),
        table=pd.DataFrame(
            cells, [f"H = {narrow}", f"H = {wide}"], [f"{short} iterations", f"{long:,} iterations"]
        ),
        answer=right,
        explanations=by_signs({option: case[1] for option, case in cases.items()}, right),
        solution=(
            "A network learns the broad shape first, and fine detail and noise later. So compare "
            f"the widths in each column: narrow against wide is {cells[0, 0]} against "
            f"{cells[1, 0]} early, and {cells[0, 1]} against {cells[1, 1]} at the end."
        ),
    )


def claims_about_widths(rng: Generator) -> Variant | None:
    study, widths = (
        pick(rng, STUDIES),
        [int(rng.integers(1, 3)), int(rng.integers(4, 7)), pick(rng, [16, 24, 32])],
    )
    underfits, overfits, is_cut_short = map(bool, rng.integers(2, size=3))
    train = np.array([2.2 if underfits else 0.92, 0.88, 0.45 if overfits else 0.84])
    validation = np.array([2.35 if underfits else 1.13, 1.12, 2.3 if overfits else 1.14])
    errors = (
        np.array([train, validation]) * rng.uniform(0.99, 1.01, (2, 3)) * study.error_sd(rng) ** 2
    )
    cells, (small, middle, large) = (
        np.reshape(column(errors.ravel()), (2, 3)),
        (f"H = {it}" for it in widths),
    )
    stopped = [0, rng.integers(20, 60) * is_cut_short, rng.integers(95, 101) * is_cut_short]
    statements = [
        Statement(
            f"{small} clearly underfits",
            underfits,
            f"Its errors are {'both far above' if underfits else 'about level with'} those of "
            f"{middle}.",
        ),
        Statement(
            f"As trained here, {large} clearly overfits",
            overfits,
            f"Its validation error is {'far above' if overfits else 'about level with'} that of "
            f"{middle}, and its training error is {'far' if overfits else 'only a little'} lower.",
        ),
        Statement(
            f"A higher limit on iterations could change the result for {large}",
            is_cut_short,
            f"{stopped[2]}% of its fits were stopped by the limit.",
        ),
        Statement(
            f"The data must have come from a network with {middle}",
            False,
            "Validation finds sizes that predict well. It does not recover a true size.",
        ),
    ]
    return all_that_apply(
        statements,
        prompt=(
            f"Networks for {study.y} were fitted to 200 resamples. The table gives median errors, "
            "and the share of fits that hit the limit on iterations before they converged. Which "
            "statements does it support?"
        ),
        table=pd.DataFrame(
            {
                "Training MSE": cells[0],
                "Out-of-bag MSE": cells[1],
                "Hit the limit": [f"{it}%" for it in stopped],
            },
            [small, middle, large],
        ),
        solution=(
            f"Compare each width with {middle}, whose out-of-bag MSE is {cells[1, 1]}: the others "
            f"have {cells[1, 0]} and {cells[1, 2]}. Then read the last column, since fits that "
            "were cut short can hide overfitting."
        ),
    )


ITEMS = [
    Problem(
        id="output_of_a_network",
        draw=output_of_a_network,
        section="A network is a regression",
        objectives=[1],
    ),
    Problem(
        id="formula_of_a_curve",
        draw=formula_of_a_curve,
        section="A network is a regression",
        objectives=[1],
    ),
    Problem(
        id="switch_in_a_unit",
        draw=switch_in_a_unit,
        section="Hidden units as interactions",
        objectives=[1],
    ),
    Problem(
        id="width_from_ranges",
        draw=width_from_ranges,
        section="Choosing the width",
        objectives=[2],
        is_decision=True,
    ),
    Problem(
        id="width_and_training",
        draw=width_and_training,
        section="What training hides",
        objectives=[2],
        is_decision=True,
    ),
    Problem(
        id="claims_about_widths",
        draw=claims_about_widths,
        section="What training hides",
        objectives=[2],
        is_decision=True,
    ),
    Problem(
        id="error_of_a_lead",
        draw=error_of_a_lead,
        section="Resamples are not new data",
        objectives=[3],
    ),
    Problem(
        id="leads_that_hold",
        draw=leads_that_hold,
        section="Resamples are not new data",
        objectives=[3],
        is_decision=True,
    ),
    Problem(
        id="report_of_a_contest",
        draw=report_of_a_contest,
        section="Resamples are not new data",
        objectives=[3],
        is_decision=True,
    ),
]
