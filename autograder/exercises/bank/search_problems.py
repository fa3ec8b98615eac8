"""Generators for lesson 10: what the searches do, and p-values after them."""

from itertools import combinations

import numpy as np
import pandas as pd
from numpy.random import Generator

from autograder.exercises.bank.fit_summaries import sse
from autograder.exercises.bank.option_sets import (
    Statement,
    all_that_apply,
)
from autograder.exercises.bank.quick_fits import coefficient_table, quick_fit
from autograder.exercises.bank.shared_stories import STUDIES
from autograder.exercises.bank.shown_numbers import plain
from autograder.scheme import Array, Mistake, Variant, pick

NAMES = ("x1", "x2", "x3")
SUBSETS = [frozenset(it) for size in range(4) for it in combinations(NAMES, size)]
Subset = frozenset[str]


def _named(subset: Subset) -> str:
    return " + ".join(sorted(subset)) or "Intercept only"


def _scores(rng: Generator, n: int) -> dict[Subset, float]:
    """Each subset's BIC less the lowest, on data with a decoy or a pair that helps only jointly."""
    a, b, c, y = rng.normal(size=(4, n))
    if rng.random() < 0.5:
        c, y = a + b + 0.6 * c, y + a + b
    else:
        b, y = a + 0.1 * b, y + 0.6 * b + pick(rng, [0, 0.5]) * c
    columns = dict(zip(map(str, rng.permutation(NAMES)), (a, b, c), strict=True))
    bic = {
        it: n * np.log(sse(quick_fit(y, {name: columns[name] for name in sorted(it)})))
        + len(it) * np.log(n)
        for it in SUBSETS
    }
    return {it: round(float(score - min(bic.values())), 1) for it, score in bic.items()}


def _moves(model: Subset, search: str) -> list[Subset]:
    """The models that one step of this search can reach."""
    steps = [model ^ {name} for name in NAMES]
    return [it for it in steps if search == "stepwise" or (it > model) == (search == "forward")]


def _score_table(scores: dict[Subset, float]) -> pd.DataFrame:
    return pd.DataFrame({"Model": map(_named, scores), "BIC less the lowest": scores.values()})


def end_of_a_search(rng: Generator) -> Variant | None:
    study, n = pick(rng, STUDIES), int(rng.integers(80, 160))
    scores, search = _scores(rng, n), pick(rng, ["forward", "forward", "backward", "stepwise"])
    if np.diff(sorted(scores.values())).min() < 0.2:
        return None
    path = [SUBSETS[-1] if search == "backward" else SUBSETS[0]]
    while (step := min([path[-1], *_moves(path[-1], search)], key=scores.__getitem__)) != path[-1]:
        path.append(step)
    end = path[-1]

    def why(model: Subset) -> str:
        if model == end:
            return f"From {_named(model)}, no step that this search may take lowers the BIC."
        if model in path:
            return (
                f"The search is at {_named(model)} for a time, but a further step lowers the BIC."
            )
        return f"The search never reaches {_named(model)}. It takes only the best next step."

    return Variant(
        prompt=(
            f"The table scores every model of {study.y} on three candidates, for {n} {study.rows}. "
            f"Where does a **{search}** search by BIC end?"
        )
        + (" It starts with no predictors." if search == "stepwise" else ""),
        table=_score_table(scores),
        answer=_named(end),
        explanations={_named(it): why(it) for it in SUBSETS},
        shuffle=False,
        solution=(
            f"The path is {' → '.join(f'{_named(it)} ({scores[it]})' for it in path)}, and then no "
            "allowed step helps. "
        )
        + (
            "It missed the best subset, which scores 0."
            if scores[end]
            else "This time it found the best subset."
        ),
    )


def next_step_of_a_search(rng: Generator) -> Variant | None:
    study, n = pick(rng, STUDIES), int(rng.integers(60, 200))
    X = rng.normal(size=(5, n))
    y = rng.choice([0, 0, 0.35, 0.5], 5) @ X + rng.normal(size=n)
    names, search = [f"x{it}" for it in range(1, 6)], pick(rng, ["forward", "backward", "stepwise"])
    inside = rng.permutation([True, True, False, False, bool(rng.random() < 0.5)])

    def aic(kept: Array) -> float:
        fit = quick_fit(y, {names[it]: X[it] for it in np.flatnonzero(kept)})
        return round(float(n * (np.log(2 * np.pi * sse(fit) / n) + 1) + 2 * len(fit.names)), 1)

    scores, allowed = {"Stop": aic(inside)}, ["Stop"]
    for at, name in enumerate(names):
        move = f"{'Drop' if inside[at] else 'Add'} {name}"
        scores[move] = aic(inside ^ (np.arange(5) == at))
        if search == "stepwise" or inside[at] == (search == "backward"):
            allowed.append(move)
    best, second = sorted(allowed, key=scores.__getitem__)[:2]
    if scores[second] - scores[best] < 0.5:
        return None
    may = {"forward": "only add", "backward": "only drop", "stepwise": "add or drop"}[search]
    model = " + ".join(np.array(names)[inside])
    return Variant(
        prompt=(
            f"A **{search}** search by AIC is handed the model `{study.y} ~ {model}` to start "
            f"from. The table gives the AIC after each single change, on the same {n} "
            f"{study.rows}. What does the search do first?"
        ),
        table=pd.DataFrame({"Change": ["None", *list(scores)[1:]], "AIC": scores.values()}),
        answer=best,
        explanations={
            move: (
                f"{move}: the AIC would be {score}, which is {'' if move == best else 'not '}the "
                "lowest within reach."
            )
            if move in allowed
            else f"{move}: a {search} search may {may}."
            for move, score in scores.items()
        },
        shuffle=False,
        solution=(
            f"A {search} search may {may}, and stops if that cannot lower the AIC from "
            f"{scores['Stop']}. The lowest AIC within its reach is {scores[best]}. So: "
            f"{best.lower()}."
        ),
    )


def models_left_unseen(rng: Generator) -> Variant:
    study, p = pick(rng, STUDIES), int(rng.integers(6, 13))
    steps, search = int(rng.integers(2, p - 1)), pick(rng, ["forward", "backward"])
    rounds = list(range(p, p - steps - 1, -1))
    seen, kept = 1 + sum(rounds), steps if search == "forward" else p - steps
    return Variant(
        prompt=(
            f"A {search} search among {p} candidate predictors of {study.y} stops with {kept} in "
            "the model. How many of the possible subsets did it **never** fit? Its starting model "
            "counts as fitted, and so do those of its last, failed round. Give a whole number."
        ),
        answer=2**p - seen,
        within=0.25,
        mistakes=[
            Mistake("fitted models", seen, "That is how many it did fit."),
            Mistake(
                "last round left out",
                2**p - seen + rounds[-1],
                "The search had to try one more round to learn that it should stop.",
            ),
            Mistake(
                "path only",
                2**p - steps - 1,
                "That counts only the models on its path. Each round fits every possible next "
                "step.",
            ),
            Mistake("start left out", 2**p - seen + 1, "The starting model was fitted too."),
        ],
        solution=(
            f"There are 2 to the power {p}, or {2**p}, subsets. The search took {steps} steps, and "
            f"failed in one more round. It fitted 1 + {' + '.join(map(str, rounds))} = {seen} "
            f"models. That leaves {2**p - seen}, and the best subset may be among them."
        ),
    )


def p_value_of_a_winner(rng: Generator) -> Variant | None:
    study, n, tried = pick(rng, STUDIES), int(rng.integers(60, 200)), int(rng.integers(12, 60))
    p = np.sort(rng.uniform(0.0005, 0.012 * np.array([1, 4, 6]))).round(4)
    names = [f"x{it + 1}" for it in rng.choice(tried, 3, replace=False)]
    if p[0] * tried > 0.9:
        return None
    return Variant(
        prompt=(
            f"For {n} {study.rows}, you regress {study.y} on each of {tried} candidates, one at a "
            "time, and keep the p-values in `p`. What is the Bonferroni-corrected p-value of "
            f"`{names[0]}`?"
        ),
        printed=f">>> print(p.nsmallest(3).round(4))\n{pd.Series(p, names)}",
        answer=p[0] * tried,
        mistakes=[
            Mistake(
                "uncorrected",
                p[0],
                "That p-value knows nothing of the other candidates that were tried.",
            ),
            Mistake(
                "only those shown",
                3 * p[0],
                "That counts the three that are printed. Count every try.",
            ),
            Mistake(
                "divided",
                p[0] / tried,
                "That makes the evidence stronger for having searched. It is the level that may "
                "be divided.",
            ),
        ],
        solution=(
            f"Multiply by the number of tests: {plain(p[0])} × {tried} = {plain(p[0] * tried)}. "
            f"That is {'still below' if p[0] * tried < 0.05 else 'not below'} 0.05."
        ),
    )


def tests_on_two_halves(rng: Generator) -> Variant | None:
    study, n = pick(rng, STUDIES), int(rng.integers(80, 160))
    names = [f"x{it}" for it in np.sort(rng.choice(np.arange(1, 61), 4, replace=False))]
    is_real, signs = rng.random(4) < 0.45, rng.choice([-1, 1], 4)
    error = study.error_sd(rng) / n**0.5
    t = {
        "chose": signs * rng.uniform(2.3, 4, 4),
        "tested": np.where(is_real, signs * rng.uniform(2.9, 4, 4), rng.uniform(-1.3, 1.3, 4)),
    }
    halves = dict(zip("AB", rng.permutation(list(t)), strict=True))
    tables = []
    for half, job in halves.items():
        errors = error * rng.uniform(0.9, 1.1, 5)
        estimates = np.r_[study.typical_y + error * rng.normal(), t[job] * errors[1:]]
        tables.append(
            f"Half {half}\n{coefficient_table(['Intercept', *names], estimates, errors, n - 5)}"
        )
    chose, tested = sorted(halves, key=halves.__getitem__)
    statements = [
        Statement(
            name,
            bool(real),
            f"In half {tested}, `{name}` has a p-value {'below' if real else 'above'} 0.05.",
        )
        for name, real in zip(names, is_real, strict=True)
    ]
    return all_that_apply(
        statements,
        prompt=(
            f"{2 * n} {study.rows} were split at random. A search of 60 candidates, on half "
            f"{chose} alone, kept four to predict {study.y}. That model was then fitted to each "
            "half. Which predictors does a valid t test at 0.05 support?"
        ),
        printed="\n\n".join(tables),
        shuffle=False,
        solution=(
            f"Half {chose} chose the predictors, so its p-values would be small even for noise. "
            f"Half {tested} had no part in the choice, and its tests are valid. They support "
            f"{', '.join(np.array(names)[is_real])}."
        ),
    )
