"""Generators for lesson 08: reading residuals, and matching a fault with its remedy."""

from enum import Enum

import numpy as np
from numpy.random import Generator

from autograder.exercises.bank.fit_summaries import cooks_distances, f_test, p_value
from autograder.exercises.bank.option_sets import Statement, all_that_apply, by_signs
from autograder.exercises.bank.quick_fits import QuickFit, quick_fit
from autograder.exercises.bank.shared_stories import STUDIES, TIME_SERIES, drifting_errors
from autograder.scheme import Array, Figure, Layer, Panel, Variant, pick


class Pattern(Enum):
    """What residuals may show, with how it looks."""

    CURVE = "bend in a bow against the fitted values"
    FAN = "stay centered on zero, and fan out against the fitted values"
    RUNS = "form a level, even band against the fitted values, but come in long runs over time"
    NONE = "form a level, even band"


def _correlations(candidates: Array, others: Array) -> Array:
    """The correlation of each row of `candidates` with a vector, or with a row of its own."""
    first, second = (it - it.mean(axis=-1, keepdims=True) for it in (candidates, others))
    return (first * second).mean(axis=-1) / (first.std(axis=-1) * second.std(axis=-1))


def _plainest(candidates: Array, place: Array, carried: float) -> Array:
    """The errors that show least of a curve, a fan, or runs other than `carried`, by accident."""
    sizes = np.abs(candidates - candidates.mean(axis=1, keepdims=True))
    accidents = [
        _correlations(it, shape) for it in (candidates, sizes) for shape in (place, place**2)
    ]
    accidents.append(2 * (_correlations(candidates[:, 1:], candidates[:, :-1]) - carried))
    return candidates[np.abs(accidents).max(axis=0).argmin()]


def _errors(rng: Generator, place: Array, pattern: Pattern) -> Array:
    """Errors with an SD near 1, for rows in time order whose `place` runs from -1 to 1."""
    if pattern is Pattern.RUNS:
        return _plainest(
            np.array([drifting_errors(rng, len(place), 0.95) for _ in range(30)]), place, 0.9
        )
    noise = _plainest(rng.normal(size=(50, len(place))).clip(-2.5, 2.5), place, 0)
    side = pick(rng, [-1, 1])
    if pattern is Pattern.CURVE:
        return 0.45 * noise + side * 3 * (place**2 - 1 / 3)
    if pattern is Pattern.FAN:
        return (0.12 + 0.45 * np.abs(1 + side * place) ** 1.7) * noise
    return noise


def _places(rng: Generator, n: int) -> Array:
    return rng.permutation(np.linspace(-1, 1, n)) + rng.uniform(-0.01, 0.01, n)


def _residual_panel(across: Array, residuals: Array, xlabel: str, title: str = "") -> Panel:
    return Panel([Layer.level(0), Layer.points(across, residuals)], xlabel, "residual", title)


def _two_views(fit: QuickFit, seen: str) -> Figure:
    days = np.arange(1, len(fit.residuals) + 1)
    panels = [
        _residual_panel(fit.fitted, fit.residuals, "fitted value"),
        _residual_panel(days, fit.residuals, "day"),
    ]
    return Figure(
        panels, alt=f"Residuals against fitted values, and against time. They {seen}.", same_y=True
    )


def fault_in_residuals(rng: Generator) -> Variant:
    series, n, pattern = pick(rng, TIME_SERIES), int(rng.integers(65, 85)), pick(rng, list(Pattern))
    place = _places(rng, n)
    fit = quick_fit(
        series.typical_y * (1 + 0.25 * place + 0.04 * _errors(rng, place, pattern)),
        {series.x: place},
    )
    names = {
        Pattern.CURVE: "A missed curve",
        Pattern.FAN: "Unequal variance",
        Pattern.RUNS: "Autocorrelation",
        Pattern.NONE: "Nothing that these plots show",
    }
    return Variant(
        prompt=(
            f"You fitted `{series.y} ~ {series.x}` to {n} consecutive days of records from "
            f"{series.subject}. "
            "Both panels show its residuals. What is wrong with the model?"
        ),
        figure=_two_views(fit, pattern.value),
        answer=names[pattern],
        explanations=by_signs(
            {name: f"Then the residuals would {kind.value}." for kind, name in names.items()},
            names[pattern],
        ),
        solution=(
            "On the left, ask whether the band is level, and then whether it is even. On the "
            f"right, look for runs. These {n} residuals {pattern.value}."
        ),
    )


def four_residual_plots(rng: Generator) -> Variant | None:
    study, n = pick(rng, STUDIES), int(rng.integers(50, 60))
    asked, words = pick(
        rng,
        [
            (Pattern.CURVE, "is the **mean** clearly wrong"),
            (Pattern.FAN, "is the **variance** clearly unequal"),
        ],
    )
    panels, statements = [], []
    for title in (f"Panel {letter}" for letter in "ABCD"):
        pattern, place = (
            pick(rng, [asked, Pattern.CURVE, Pattern.FAN, Pattern.NONE]),
            _places(rng, n),
        )
        fit = quick_fit(
            study.typical_y * (1 + 0.3 * place + 0.05 * _errors(rng, place, pattern)), {"x": place}
        )
        panels.append(_residual_panel(fit.fitted, fit.residuals, "fitted value", title))
        statements.append(
            Statement(title, pattern is asked, f"In {title}, the residuals {pattern.value}.")
        )
    return all_that_apply(
        statements,
        prompt=(
            f"A line for {study.y} was fitted to {n} {study.rows} in each of four regions. In "
            f"which panels {words}?"
        ),
        figure=Figure(panels, alt=" ".join(it.why for it in statements)),
        shuffle=False,
        solution=(
            "A wrong mean moves the middle of the band. Unequal variance changes its height, and "
            f"leaves its middle at zero. Here, look for residuals that {asked.value}."
        ),
    )


def reading_durbin_watson(rng: Generator) -> Variant | None:
    series, n = pick(rng, TIME_SERIES), int(rng.integers(200, 500))
    # For each reading: the neighbors' correlation, and its sign.
    cases = {
        "A day's error tends to resemble the day before's": (
            rng.uniform(0.5, 0.8),
            "That takes rows in time order, and a statistic well below 2.",
        ),
        "A day's error tends to be the opposite of the day before's": (
            -rng.uniform(0.45, 0.7),
            "That takes rows in time order, and a statistic well above 2.",
        ),
        "Errors on consecutive days look unrelated": (
            0,
            "That takes rows in time order, and a statistic near 2.",
        ),
        "It says nothing about errors on consecutive days": (
            0,
            "That is so when neighboring rows are not neighboring days.",
        ),
    }
    right = pick(rng, list(cases))
    is_ordered, errors = right != list(cases)[-1], drifting_errors(rng, n, cases[right][0])
    statistic = np.sum(np.diff(errors) ** 2) / np.sum(errors**2)
    if 0.1 < abs(statistic - 2) < 0.8:
        return None
    order = pick(
        rng,
        ["sorted by date, oldest first", "sorted by date, newest first"]
        if is_ordered
        else ["shuffled at random", "sorted by a random record number"],
    )
    return Variant(
        prompt=(
            f"A file holds {n} consecutive days of records from {series.subject}, {order}. You "
            f"fit `{series.y} "
            f"~ {series.x}` to it as it stands. The summary gives a Durbin-Watson statistic of "
            f"{statistic:.3f}. What does that suggest?"
        ),
        answer=right,
        explanations=by_signs({option: case[1] for option, case in cases.items()}, right),
        solution=(
            "The statistic is about 2 × (1 − r), so neighboring rows have a correlation r of "
            f"about {round(1 - statistic / 2, 2) + 0:.2f}. "
        )
        + (
            "Those rows are consecutive days."
            if is_ordered
            else "But those rows are not consecutive days. Sort by date, and look again."
        ),
    )


def remedy_for_a_case(rng: Generator) -> Variant | None:
    series, n = pick(rng, TIME_SERIES), int(rng.integers(65, 80))
    signs = {
        "Add a square": "That is for a bow in the residuals.",
        "Refit without one row, and report both fits": (
            "That is for a row whose Cook's distance is above 0.5, and far above the rest."
        ),
        "Keep the coefficients, and repair the standard errors": (
            "That is for a fan, or for runs in time, around a mean that is right."
        ),
        "Keep the fit, and warn that overlap makes the slopes imprecise": (
            "That is for sound residuals with a VIF above 10."
        ),
        "Keep the fit: these checks find nothing": (
            "That is for sound residuals, with a low VIF and no influential row."
        ),
    }
    square, refit, repair, overlap, _ = signs
    right, place = pick(rng, list(signs)), _places(rng, n)
    pattern = {square: Pattern.CURVE, repair: pick(rng, [Pattern.FAN, Pattern.RUNS])}.get(
        right, Pattern.NONE
    )
    errors, odd = _errors(rng, place, pattern), rng.integers(n)
    second = place + rng.normal(0, 0.1 if right == overlap else 0.9, n)
    if right == refit:
        place[odd], second[odd], errors[odd] = 2.6, 2.6, pick(rng, [-7, 7])
    y = series.typical_y * (1 + 0.25 * place + 0.01 * second + 0.04 * errors)
    fit = quick_fit(y, {"x1": place, "x2": second})
    worst = cooks_distances(fit, [place, second]).max()
    vif = 1 / (1 - np.corrcoef(place, second)[0, 1] ** 2)
    if worst < 1 if right == refit else worst > 0.2:
        return None
    seen = pattern.value + (", but for one far-off point" if right == refit else "")
    return Variant(
        prompt=(
            f"You fitted the {series.y} of {series.subject} on two predictors, over {n} "
            f"consecutive days. Each predictor has a VIF of {vif:.1f}, and the largest Cook's "
            f"distance is {worst:.2f}. At most one thing is wrong. What do you do?"
        ),
        figure=_two_views(fit, seen),
        answer=right,
        explanations=by_signs(signs, right),
        solution=(
            f"The residuals {seen}. A Cook's distance of {worst:.2f} is "
            f"{'above' if worst > 0.5 else 'below'} 0.5, and a VIF of {vif:.1f} is "
            f"{'above' if vif > 10 else 'below'} 10. {right}."
        ),
    )


def first_thing_to_mend(rng: Generator) -> Variant:
    study, n = pick(rng, STUDIES), int(rng.integers(100, 130))
    is_curved, is_fanned = map(bool, rng.integers(2, size=2))
    place = _places(rng, n)
    errors = _errors(rng, place, Pattern.FAN if is_fanned else Pattern.NONE) * (
        1 if is_fanned else 0.6
    )
    errors += is_curved * pick(rng, [-3, 3]) * place**2
    fit = quick_fit(study.typical_y * (1 + 0.35 * place + 0.035 * errors), {"x": place})
    seen = (
        f"The band's middle {'bends in a bow' if is_curved else 'stays at zero'}, and its height "
        f"{'changes greatly' if is_fanned else 'is even'} from left to right."
    )
    plans = {
        (True, True): "Add a square, and expect to repair the standard errors afterward",
        (True, False): "Add a square, and expect that to be enough",
        (False, True): "Keep the line, and repair the standard errors",
        (False, False): "Keep the line and its classical standard errors",
    }
    signs = {
        plan: (
            f"That suits a band that {'bends' if curved else 'is level'}, with "
            f"{'a changing' if fanned else 'an even'} spread around its middle."
        )
        for (curved, fanned), plan in plans.items()
    }
    right = plans[is_curved, is_fanned]
    return Variant(
        prompt=(
            f"These are the residuals of `{study.y} ~ {study.x}`, for {n} independent "
            f"{study.rows}. More than one thing may be wrong, or nothing. What is your plan?"
        ),
        figure=Figure(
            [_residual_panel(fit.fitted, fit.residuals, f"fitted {study.y_label}")], alt=seen
        ),
        answer=right,
        explanations=by_signs(signs, right),
        solution=(
            f"Judge the mean first, and then the spread around it. {seen} A bend biases the "
            "predictions, and a fan spoils the classical standard errors."
        ),
    )


def two_slopes_and_f(rng: Generator) -> Variant | None:
    study, n = pick(rng, STUDIES), int(rng.integers(50, 120))
    a, b = study.others
    # For each reading: the predictors' correlation, their slopes, and what the output shows.
    cases = {
        "At least one matters, but they overlap too much to say which": (
            0.99,
            (0.4, 0.4),
            "two large p-values beside a tiny one for the F test",
        ),
        "There is no clear sign that either matters": (
            pick(rng, [0.2, 0.99]),
            (0, 0),
            "large p-values for both slopes and for the F test",
        ),
        f"`{a}` clearly matters at equal `{b}`, while `{b}` adds nothing clear": (
            0.4,
            (0.6, 0),
            f"a small p-value for `{a}` alone",
        ),
        f"`{b}` clearly matters at equal `{a}`, while `{a}` adds nothing clear": (
            0.4,
            (0, 0.6),
            f"a small p-value for `{b}` alone",
        ),
    }
    right = pick(rng, list(cases))
    r, slopes, shows = cases[right]
    first, own, noise = rng.normal(size=(3, n))
    second = r * first + np.sqrt(1 - r**2) * own
    y = study.typical_y * (1 + 0.1 * (slopes[0] * first + slopes[1] * second + noise))
    fit = quick_fit(y, {a: 10 + 2 * first, b: 10 + 2 * second})
    ps = [p_value(fit, 1), p_value(fit, 2), f_test(fit)[1]]
    are_small = [r < 0.9 and slopes[0] > 0, r < 0.9 and slopes[1] > 0, sum(slopes) > 0]
    if any(p > 0.003 if is_small else p < 0.2 for p, is_small in zip(ps, are_small, strict=True)):
        return None
    vif = 1 / (1 - np.corrcoef(first, second)[0, 1] ** 2)
    return Variant(
        prompt=(
            f"This is the fit of `{study.y} ~ {a} + {b}` to {n} {study.rows}. Its residuals look "
            f"sound, and each predictor has a VIF of {vif:.1f}. The F test of both slopes together "
            f"has p {'< 0.001' if ps[2] < 0.001 else f'= {ps[2]:.3f}'}. What is the best reading?"
        ),
        printed=fit.printed(),
        answer=right,
        explanations=by_signs(
            {option: f"That would show as {case[2]}." for option, case in cases.items()}, right
        ),
        solution=(
            "Each t test asks what one predictor adds to the other, and the F test asks about "
            f"both. A VIF of {vif:.1f} multiplies each standard error by {vif**0.5:.1f}. This "
            f"output has {shows}."
        ),
    )
