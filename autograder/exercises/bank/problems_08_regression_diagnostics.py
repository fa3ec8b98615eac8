"""Problems on lesson 08: residuals, transformed responses, and influential rows."""

import numpy as np
from numpy.random import Generator

from autograder.exercises.bank.fit_summaries import cooks_distances, p_value
from autograder.exercises.bank.quick_fits import as_printed, quick_fit
from autograder.exercises.bank.residual_problems import (
    fault_in_residuals,
    first_thing_to_mend,
    four_residual_plots,
    reading_durbin_watson,
    remedy_for_a_case,
    two_slopes_and_f,
)
from autograder.exercises.bank.shared_stories import STUDIES
from autograder.exercises.bank.shown_numbers import plain, rounded
from autograder.exercises.bank.transform_problems import (
    back_from_logs,
    back_from_roots,
    scale_for_a_response,
)
from autograder.scheme import Figure, Layer, Mistake, Panel, Problem, Variant, pick


def distance_of_a_row(rng: Generator) -> Variant:
    study, k = pick(rng, STUDIES), int(rng.integers(3, 7))
    s, h = rounded(study.error_sd(rng), 2), round(rng.uniform(0.25, 0.7), 2)
    e = rounded(s * rng.uniform(0.6, 1.8) * pick(rng, [-1, 1]), 2)
    r = e / (s * np.sqrt(1 - h))
    answer = r**2 / k * h / (1 - h)
    return Variant(
        prompt=(
            f"A model of {study.y} has {k - 1} predictors, an intercept, and a residual standard "
            f"error of {s:g}. One {study.row} has a residual of {e:g} and a leverage of {h}. What "
            "is its Cook's distance?"
        ),
        answer=answer,
        mistakes=[
            Mistake(
                "leverage left out of r",
                answer * (1 - h),
                "The standardized residual divides by √(1 − h) as well as by s.",
            ),
            Mistake("intercept not counted", answer * k / (k - 1), "k counts the intercept too."),
            Mistake(
                "not squared",
                [answer / r, answer / abs(r)],
                "The standardized residual is squared.",
            ),
            Mistake(
                "standardized residual",
                r,
                "That is the standardized residual, which is the first step.",
            ),
        ],
        solution=(
            f"The standardized residual is r = {e:g} / ({s:g} × √{1 - h:.2f}) = {r:.3f}. With k = "
            f"{k}, D = ({abs(r):.3f}² / {k}) × {h} / {1 - h:.2f} = {plain(answer, 3)}."
        ),
    )


def four_marked_rows(rng: Generator) -> Variant | None:
    study, n, side = pick(rng, STUDIES), int(rng.integers(50, 65)), pick(rng, [-1, 1])
    # Each marked row's place, its miss in SDs, and how it looks.
    marked = [
        (-side * 3.2, 0, "is farthest out in x, on the trend of the others"),
        (side * 2.3, pick(rng, [-6.5, 6.5]), "is well out in x, and well off the trend"),
        (
            rng.uniform(-0.1, 0.1),
            pick(rng, [-8.5, 8.5]),
            "is in the middle in x, and farthest off the trend",
        ),
        (-side * 1.3, 0.5, "is just beyond the others, on their trend"),
    ]
    place = np.append([it[0] for it in marked], rng.uniform(-1, 1, n))
    misses = np.append([it[1] for it in marked], rng.normal(0, 0.8, n))
    x, y = (
        np.interp(place, [-3.2, 3.2], study.x_range),
        study.typical_y * (1 + 0.13 * place + 0.035 * misses),
    )
    fit = quick_fit(y, {study.x: x})
    distances = cooks_distances(fit, [x])[:4]
    leverage = (1 / len(x) + (x - x.mean()) ** 2 / (len(x) * x.var()))[:4]
    asked, values, rule = pick(
        rng,
        [
            ("Cook's distance", distances, "Influence takes both a lever and a push."),
            ("influence on the fitted line", distances, "Influence takes both a lever and a push."),
            ("leverage", leverage, "Leverage depends only on how far x lies from its mean."),
            ("residual, in size", np.abs(fit.residuals[:4]), "A residual is the vertical miss."),
        ],
    )
    if np.sort(values)[-1] < (3 if values is distances else 1.5) * np.sort(values)[-2]:
        return None
    order = rng.permutation(4)
    rows = {f"Row {letter}": at for letter, at in zip("ABCD", order, strict=True)}
    right = next(name for name, at in rows.items() if at == values.argmax())
    layers = [
        Layer.points(x[4:], y[4:]),
        *(Layer.points([x[at]], [y[at]], name) for name, at in rows.items()),
    ]
    return Variant(
        prompt=(
            f"A line will be fitted to all {n + 4} of these {study.rows}. Which marked row has the "
            f"largest **{asked}**?"
        ),
        figure=Figure(
            [Panel(layers, study.x_label, study.y_label)],
            alt=" ".join(f"{name} {marked[at][2]}." for name, at in rows.items()),
        ),
        answer=right,
        explanations={
            name: (
                f"{name} has leverage {leverage[at]:.2f}, a residual of "
                f"{plain(fit.residuals[at], 2)} and a Cook's distance of {distances[at]:.2f}."
            )
            for name, at in rows.items()
        },
        shuffle=False,
        solution=f"{rule} {right} {marked[rows[right]][2]}.",
    )


def with_and_without_a_row(rng: Generator) -> Variant | None:
    study, n = pick(rng, STUDIES), int(rng.integers(30, 50))
    x_name, (is_typo, holds) = pick(rng, study.others), map(bool, rng.integers(2, size=2))
    place, errors = rng.uniform(-1, 1, n), rng.normal(size=n)
    place[0], errors[0] = 5, rng.uniform(6, 8)
    x, y = 10 + 3 * place, study.typical_y * (1 + 0.06 * (1.3 * holds * place + errors))
    full, rest = quick_fit(y, {x_name: x}), quick_fit(y[1:], {x_name: x[1:]})
    p, distance = p_value(rest, 1), cooks_distances(full, [x])[0]
    if p_value(full, 1) > 0.005 or distance < 1 or (p > 0.005 if holds else p < 0.25):
        return None
    found = pick(
        rng,
        [
            f"Its numbers were copied from something that was not among the {study.rows} at all.",
            "The log shows that its instrument was broken, and its true values are lost.",
        ]
        if is_typo
        else [
            f"Its numbers are confirmed, and it is one of the {study.rows} that you mean to "
            "describe.",
            "It was measured again, with the same result, and it belongs to your population.",
        ],
    )

    def option(typo: bool, stands: bool) -> str:
        action = "Drop the row, and say why" if typo else "Report both fits"
        return f"{action}. The link {'is clear' if stands else 'is not shown'} without it"

    def why(typo: bool, stands: bool) -> str:
        action = (
            "Dropping is for a row known to be false"
            if typo
            else "Reporting both is for a genuine row"
        )
        return (
            f"{action}, and this one is {'false' if is_typo else 'genuine'}. Without it p = "
            f"{p:.3f}, which {'agrees' if stands == holds else 'disagrees'} with the second part."
        )

    return Variant(
        prompt=(
            f"In the fit of `{study.y} ~ {x_name}` to {n} {study.rows}, one row has a Cook's "
            f"distance of {distance:.1f}. You look into it. {found} What do you do, and what do "
            "you say of the link between the two columns?"
        ),
        printed=f"All rows\n{full.printed()}\n\nWithout that row\n{rest.printed()}",
        answer=option(is_typo, holds),
        explanations={option(a, b): why(a, b) for a in (True, False) for b in (True, False)},
        solution=(
            "Never drop a row only because it is influential: it takes a reason outside the fit, "
            f"and here there is {'one' if is_typo else 'none'}. Without the row, the slope goes "
            f"from {as_printed(full.estimates[1])} to {as_printed(rest.estimates[1])}, with p = "
            f"{p:.3f}."
        ),
    )


ITEMS = [
    Problem(
        id="fault_in_residuals",
        draw=fault_in_residuals,
        section="Read the residuals",
        objectives=[1],
        is_decision=True,
    ),
    Problem(
        id="four_residual_plots",
        draw=four_residual_plots,
        section="Read the residuals",
        objectives=[1],
        is_decision=True,
    ),
    Problem(
        id="reading_durbin_watson",
        draw=reading_durbin_watson,
        section="Are the errors independent?",
        objectives=[1],
        is_decision=True,
    ),
    Problem(
        id="back_from_logs",
        draw=back_from_logs,
        section="Transform, and transform back",
        objectives=[2],
    ),
    Problem(
        id="back_from_roots",
        draw=back_from_roots,
        section="Transform, and transform back",
        objectives=[2],
    ),
    Problem(
        id="scale_for_a_response",
        draw=scale_for_a_response,
        section="Transform, and transform back",
        objectives=[2],
        is_decision=True,
    ),
    Problem(
        id="distance_of_a_row",
        draw=distance_of_a_row,
        section="Does one row decide the result?",
        objectives=[3],
    ),
    Problem(
        id="four_marked_rows",
        draw=four_marked_rows,
        section="Does one row decide the result?",
        objectives=[3],
        is_decision=True,
    ),
    Problem(
        id="with_and_without_a_row",
        draw=with_and_without_a_row,
        section="Does one row decide the result?",
        objectives=[3],
        is_decision=True,
    ),
    Problem(
        id="remedy_for_a_case",
        draw=remedy_for_a_case,
        section="A case of your own",
        objectives=[4],
        is_decision=True,
    ),
    Problem(
        id="first_thing_to_mend",
        draw=first_thing_to_mend,
        section="Read the residuals",
        objectives=[4],
        is_decision=True,
    ),
    Problem(
        id="two_slopes_and_f",
        draw=two_slopes_and_f,
        section="Do the predictors overlap?",
        objectives=[4],
        is_decision=True,
    ),
]
