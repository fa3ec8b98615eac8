"""Generators for lesson 10: what a selected list does and does not mean."""

import numpy as np
import pandas as pd
from numpy.random import Generator

from autograder.exercises.bank.option_sets import (
    Statement,
    all_that_apply,
    either_way,
)
from autograder.exercises.bank.quick_fits import quick_fit
from autograder.exercises.bank.shared_stories import GROUPINGS, STUDIES
from autograder.exercises.bank.shown_numbers import listed, plain
from autograder.scheme import Figure, Layer, Panel, Variant, pick


def slopes_within_groups(rng: Generator) -> Variant | None:
    grouping, n = pick(rng, GROUPINGS), 3 * int(rng.integers(60, 100))
    group, is_own = np.arange(n) % 3, rng.random(4) < 0.5
    X = rng.normal(size=(4, n)) + np.outer(~is_own, group - 1) * 0.7
    y = grouping.typical_y * (1 + 0.03 * (is_own @ X + 6 * (group - 1) + rng.normal(size=n)))
    columns = {f"x{it + 1}": X[it] for it in range(4)}
    groups = {f"C({grouping.group})[T.{name}]": group == at for at, name in ((1, "B"), (2, "C"))}
    pooled, within = quick_fit(y, columns), quick_fit(y, groups | columns)
    before, after = pooled.estimates[1:], within.estimates[3:]
    has_collapsed = np.abs(after) < np.minimum(0.15 * before, 1.8 * within.errors[3:])
    is_plain = np.where(is_own, after > 0.7 * before, has_collapsed)
    if not is_plain.all() or np.min(before / pooled.errors[1:]) < 2.5:
        return None
    statements = [
        Statement(
            name,
            not own,
            f"The slope of `{name}` goes from {plain(first, 3)} to {plain(second, 3)}, so it "
            f"{'holds' if own else 'collapses'}.",
        )
        for name, own, first, second in zip(columns, is_own, before, after, strict=True)
    ]
    return all_that_apply(
        statements,
        prompt=(
            f"A search kept four predictors of {grouping.y}, for {n} {grouping.rows} from three "
            f"{grouping.groups}. It was not offered `{grouping.group}`, which the second fit adds. "
            f"Which predictors seem to have served mostly as ways to guess the {grouping.group}?"
        ),
        printed=f"{pooled.printed()}\n\n{within.printed()}",
        shuffle=False,
        solution=(
            f"A predictor that only stands in for the {grouping.group} has nothing left to add "
            "once that is in the model, so its slope collapses toward 0. That happens to "
            f"{', '.join(np.array(list(columns))[~is_own])}. A search cannot warn of a column that "
            "it was never given."
        ),
    )


def claims_about_a_list(rng: Generator) -> Variant | None:
    study, n = pick(rng, STUDIES), int(rng.integers(300, 600))
    has_twin = bool(rng.random() < 0.5)
    kept, noise, other, y = rng.normal(size=(4, n))
    first, second, third = (f"x{it}" for it in rng.permutation([1, 2, 3]))
    columns = {first: kept, second: kept + 0.25 * noise if has_twin else noise, third: other}
    y += kept
    r = pd.DataFrame({**dict(sorted(columns.items())), study.y: y}).corr().round(2)
    fit = quick_fit(y, columns)
    if np.abs(fit.estimates / fit.errors)[2:].max() > 1.5:  # BIC must leave both out
        return None
    relative = (
        f"a near twin, `{second}`, which was left out because it adds nothing new"
        if has_twin
        else "no close relative among the candidates"
    )
    left_out = pick(rng, [second, second, third])
    is_twin, alone = has_twin and left_out == second, r.loc[left_out, study.y]
    statements = [
        either_way(
            rng,
            f"`{left_out}` alone would help to predict {study.y}",
            f"A line in `{left_out}` alone would be of little use in predicting {study.y}",
            is_twin,
            f"Its correlation with the response is {alone}. Being left out does not settle that.",
        ),
        either_way(
            rng,
            f"If `{first}` could not be measured, another candidate would do nearly as well",
            f"If `{first}` could not be measured, a line in any other candidate would do far worse",
            has_twin,
            "The closest other candidate has a correlation of "
            f"{r[first].drop([first, study.y]).abs().max()} with it, in size.",
        ),
        either_way(
            rng,
            f"Changing `{first}` might leave {study.y} as it is",
            f"The search shows that changing `{first}` would change {study.y}",
            True,
            "A selected predictor may stand in for a cause that was never measured.",
        ),
        either_way(
            rng,
            f"In these rows, `{second}` adds little to a line in `{first}`",
            f"The search proves that `{second}` has no effect on {study.y}",
            True,
            f"Being left out shows only that it does not pay BIC's price beside `{first}`, in "
            "this sample.",
        ),
    ]
    return all_that_apply(
        statements,
        prompt=(
            f"In a survey of {n} {study.rows}, a forward search by BIC kept only `{first}` to "
            f"predict {study.y}. Which are true?"
        ),
        printed=f">>> print(data.corr().round(2))\n{r}",
        solution=(
            "A search keeps what adds to the prediction, given what it has already. It finds no "
            f"causes. Here `{first}` has {relative}."
        ),
    )


def lists_from_resamples(rng: Generator) -> Variant | None:
    study, n = pick(rng, STUDIES), int(rng.integers(60, 200))
    twin = int(rng.integers(40, 61))
    shares = np.array(
        [twin, 100 - twin + rng.integers(0, 4), rng.integers(96, 101), *rng.integers(3, 15, 2)]
    )
    places = rng.permutation(5)
    one, two, steady, rare, _ = (f"x{it + 1}" for it in places)
    asked, other = pick(rng, [one, steady]), pick(rng, [two, rare])
    statements = [
        either_way(
            rng,
            f"A search of another sample would very likely keep `{asked}`",
            f"A search of another sample could easily leave out `{asked}`",
            asked == steady,
            f"`{asked}` was kept in {shares[2 if asked == steady else 0]} of the 100 resamples.",
        ),
        either_way(
            rng,
            f"Leaving out `{other}` was close to a coin toss",
            f"Leaving out `{other}` was the usual outcome by far",
            other == two,
            f"`{other}` was kept in {shares[1 if other == two else 3]} of the 100 resamples.",
        ),
        either_way(
            rng,
            f"`{steady}` could still be a stand-in for a column that is missing",
            f"The resamples show that `{steady}` is a cause of {study.y}",
            True,
            "Every resample lacks the same columns, so none can reveal a missing cause.",
        ),
        either_way(
            rng,
            f"`{two}` may be about as closely related to {study.y} as `{one}` is",
            f"The first search shows that `{two}` is unrelated to {study.y}",
            True,
            "Of two close relatives a search tends to keep one, and which one is largely luck.",
        ),
    ]
    heights = shares[np.argsort(places)]
    return all_that_apply(
        statements,
        prompt=(
            f"A search on {n} {study.rows} kept `{steady}` and `{one}` to predict {study.y}. "
            f"`{one}` and `{two}` have a correlation of 0.9{rng.integers(5, 9)}. The search was "
            "then repeated on 100 bootstrap resamples. Which are true?"
        ),
        figure=Figure(
            [
                Panel(
                    [Layer.bars(range(5), heights)],
                    "Candidate",
                    "Resamples that kept it",
                    categories=[f"x{it}" for it in range(1, 6)],
                )
            ],
            alt=f"Bars for x1 to x5, with heights {listed(heights)}.",
        ),
        solution=(
            f"A list is one draw among the lists that such data can give. `{steady}` is nearly "
            f"always in it, while `{one}` and `{two}` take turns. Even a steady place shows only "
            "that a column predicts."
        ),
    )
