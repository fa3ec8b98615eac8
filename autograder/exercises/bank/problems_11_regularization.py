"""Problems on lesson 11: ridge and the lasso, their paths, and tuning without leakage."""

import numpy as np
from numpy.random import Generator

from autograder.exercises.bank.lasso_path_problems import (
    claims_from_a_path,
    penalty_for_a_short_list,
    predictors_at_a_penalty,
)
from autograder.exercises.bank.option_sets import (
    ReportStep,
    refereed,
)
from autograder.exercises.bank.penalty_problems import (
    method_behind_the_slopes,
    slope_under_a_penalty,
    slope_worth_its_penalty,
)
from autograder.exercises.bank.shared_stories import STUDIES
from autograder.exercises.bank.shown_numbers import listed, plain, rounded_alike
from autograder.scheme import Mistake, Problem, Variant, pick


def penalty_in_other_terms(rng: Generator) -> Variant:
    study, n, alpha = (
        pick(rng, STUDIES),
        5 * int(rng.integers(12, 80)),
        int(rng.integers(2, 90)) / 100,
    )
    if rng.random() < 0.5:
        question = (
            f"You fitted `Lasso(alpha={alpha})` to {n} {study.rows}. Your report says that it "
            "minimizes SSE + λ Σ|β|. What λ should the report state?"
        )
        given, factor, work = alpha, 2.0 * n, f"λ = 2 × {n} × {alpha}"
    else:
        given = 5 * int(rng.integers(2, 40))
        question = (
            f"A report on {n} {study.rows} minimized SSE + λ Σ|β|, with λ = {given}. What `alpha` "
            "makes scikit-learn's `Lasso` repeat its fit?"
        )
        factor, work = 1 / (2 * n), f"alpha = {given} / (2 × {n})"
    return Variant(
        prompt=question,
        answer=given * factor,
        mistakes=[
            Mistake("same number", given, "The two are equal for `Ridge`. `Lasso` scales the SSE."),
            Mistake(
                "factor of 2",
                given * factor * (0.5 if factor > 1 else 2),
                "That takes `Lasso` to divide the SSE by n. There is a 2 as well.",
            ),
            Mistake("wrong way round", given / factor, "That converts in the other direction."),
        ],
        solution=(
            "`Lasso` minimizes SSE / (2n) + alpha Σ|β|. Multiplying by 2n changes no fit, and "
            f"shows that λ = 2n × alpha. So {work} = {plain(given * factor)}."
        ),
    )


def penalty_in_other_units(rng: Generator) -> Variant:
    name, units, factor = pick(
        rng,
        [
            ("length", ("meters", "centimeters"), 100),
            ("width", ("centimeters", "millimeters"), 10),
            ("time", ("hours", "minutes"), 60),
            ("age", ("years", "months"), 12),
            ("depth", ("yards", "feet"), 3),
            ("delay", ("weeks", "days"), 7),
        ],
    )
    is_finer, power = bool(rng.random() < 0.5), pick(rng, [1, 2])
    old, new = units if is_finer else units[::-1]
    slope, penalty, change = (
        int(rng.integers(11, 60)) / 10,
        int(rng.integers(2, 10)),
        1 / factor if is_finer else factor,
    )
    after = slope * change
    return Variant(
        prompt=(
            f"In a {'ridge' if power == 2 else 'lasso'} fit to raw columns, `{name}` is in {old} "
            f"and has a slope of {slope}. The penalty is added to the SSE, with λ = {penalty}. Now "
            f"record `{name}` in {new}. What penalty would its slope pay for the **same "
            "predictions**?"
        ),
        answer=penalty * after**power,
        mistakes=[
            Mistake(
                "units ignored",
                penalty * slope**power,
                "That is what it paid before. New units need a new slope.",
            ),
            Mistake(
                "wrong way round",
                penalty * (slope / change) ** power,
                "That scales the slope as the column was scaled. To keep the predictions, it "
                "must go the other way.",
            ),
            Mistake(
                "other penalty",
                penalty * after ** (3 - power),
                "Ridge squares a slope, and the lasso takes its absolute value.",
            ),
        ],
        solution=(
            f"The column is {'multiplied' if is_finer else 'divided'} by {factor}, so the slope "
            f"must become {plain(after)}. It pays {penalty} × "
            f"{plain(after)}{'²' if power == 2 else ''} = {plain(penalty * after**power)}, where "
            f"it paid {plain(penalty * slope**power)}. Units decide what is shrunk, unless you "
            "standardize."
        ),
    )


def next_move_on_a_grid(rng: Generator) -> Variant:
    study, penalties = pick(rng, STUDIES), 10.0 ** (np.arange(5) + rng.integers(-2, 1))
    best = pick(rng, [-0.7, 1, 2, 3, 4.7])
    scores = -rounded_alike(
        study.error_sd(rng) ** 2
        * (1 + 0.12 * np.abs(np.arange(5) - best) + rng.uniform(0, 0.03, 5))
    )
    options = [
        "Extend the list to smaller penalties",
        *(f"Keep the list, and take λ = {plain(it)}" for it in penalties[1:4]),
        "Extend the list to larger penalties",
    ]
    winner = int(scores.argmax())
    return Variant(
        prompt=(
            f"`tuned` is a grid search for ridge's penalty in a model of {study.y}, over "
            f"{listed(penalties)}. It was scored by `neg_mean_squared_error`. What should you do "
            "next?"
        ),
        printed=f'>>> print(tuned.cv_results_["mean_test_score"].round(2))\n{scores.round(2)}',
        answer=options[winner],
        explanations={
            option: (
                f"That needs the lowest MSE to be at λ = {plain(penalty)}. The MSE there is "
                f"{plain(-round(score, 2), 6)}."
            )
            for option, penalty, score in zip(options, penalties, scores, strict=True)
        },
        shuffle=False,
        solution=(
            "The scores are MSEs with a minus sign, so the one nearest 0 wins: λ = "
            f"{plain(penalties[winner])}. "
        )
        + (
            "It lies inside the list, with worse values on both sides."
            if 0 < winner < 4
            else (
                "It lies at the edge, and the error is still falling there, so a better value may "
                "lie beyond."
            )
        ),
    )


def report_of_a_penalty(rng: Generator) -> Variant:
    study, method = pick(rng, STUDIES), pick(rng, ["ridge", "lasso"])
    steps = [
        ReportStep(
            "The columns are scaled badly, or not at all",
            [
                "The columns have very different units. A pipeline standardizes them within each "
                "training set.",
                "The columns have very different units. Held-out rows are scaled by the training "
                "rows' means and SDs.",
            ],
            "The scaling is learned from training rows alone, and removes the units.",
            [
                "The columns have very different units. We left them so, since the slopes adjust "
                "to units.",
                "The columns have very different units. Held-out rows are scaled by their own "
                "means and SDs.",
            ],
            "A penalty needs standardized columns, and held-out rows must be scaled as the "
            "training rows were.",
        ),
        ReportStep(
            "The penalty is chosen badly",
            [
                "We tried λ from 0.01 to 10,000. The cross-validated MSE was lowest at 10, which "
                "we took.",
                "We tried λ from 0.1 to 1,000. The validation folds' MSE was lowest at 1, which "
                "we took.",
            ],
            "It was chosen on held-out rows, and lies inside the list.",
            [
                "We tried λ from 0.01 to 10,000. The training MSE was lowest at 0.01, which we "
                "took.",
                "We tried λ from 0.01 to 1. The cross-validated MSE was falling steeply up to 1, "
                "which we took.",
            ],
            "The choice needs held-out error, and a list that reaches past the lowest point.",
        ),
        ReportStep(
            "The quoted error is too hopeful",
            [
                "The error that we quote is from an outer loop, which repeated all of this in "
                "each fold.",
                "The error that we quote is from test rows that we set aside at the start.",
            ],
            "It comes from rows that had no part in the tuning.",
            [
                "The error that we quote is the lowest that we saw while choosing λ.",
                "The error that we quote is from the final model, on all the rows that it was "
                "fitted to.",
            ],
            "It comes from rows that helped to choose or to fit the model.",
        ),
    ]
    return refereed(
        rng,
        f"A report predicts the {study.y} of {rng.integers(50, 150)} {study.rows} by a {method} "
        f"fit to {rng.integers(20, 45)} columns.",
        steps,
        "Standardize inside the pipeline, tune on held-out error over a wide list, and judge on "
        "other rows.",
    )


ITEMS = [
    Problem(
        id="slope_under_a_penalty",
        draw=slope_under_a_penalty,
        section="The closed form",
        objectives=[1],
    ),
    Problem(
        id="slope_worth_its_penalty",
        draw=slope_worth_its_penalty,
        section="The lasso",
        objectives=[1],
        is_decision=True,
    ),
    Problem(
        id="method_behind_the_slopes",
        draw=method_behind_the_slopes,
        section="The lasso",
        objectives=[1],
        is_decision=True,
    ),
    Problem(
        id="predictors_at_a_penalty",
        draw=predictors_at_a_penalty,
        section="Coefficient paths",
        objectives=[2],
        is_decision=True,
    ),
    Problem(
        id="claims_from_a_path",
        draw=claims_from_a_path,
        section="Coefficient paths",
        objectives=[2],
        is_decision=True,
    ),
    Problem(
        id="penalty_for_a_short_list",
        draw=penalty_for_a_short_list,
        section="Coefficient paths",
        objectives=[2],
        is_decision=True,
    ),
    Problem(
        id="penalty_in_other_terms",
        draw=penalty_in_other_terms,
        section="The lasso",
        objectives=[3],
    ),
    Problem(
        id="penalty_in_other_units",
        draw=penalty_in_other_units,
        section="Standardize first",
        objectives=[3],
    ),
    Problem(
        id="next_move_on_a_grid",
        draw=next_move_on_a_grid,
        section="Choosing the penalty",
        objectives=[3],
        is_decision=True,
    ),
    Problem(
        id="report_of_a_penalty",
        draw=report_of_a_penalty,
        section="Choosing the penalty",
        objectives=[3],
        is_decision=True,
    ),
]
