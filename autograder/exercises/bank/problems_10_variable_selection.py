"""Problems on lesson 10: searches, and the tests, errors and claims that survive them."""

import numpy as np
import pandas as pd
from numpy.random import Generator

from autograder.exercises.bank.option_sets import (
    ReportStep,
    Statement,
    all_that_apply,
    refereed,
)
from autograder.exercises.bank.search_problems import (
    end_of_a_search,
    models_left_unseen,
    next_step_of_a_search,
    p_value_of_a_winner,
    tests_on_two_halves,
)
from autograder.exercises.bank.selected_list_problems import (
    claims_about_a_list,
    lists_from_resamples,
    slopes_within_groups,
)
from autograder.exercises.bank.shared_stories import STUDIES
from autograder.exercises.bank.shown_numbers import column, plain, rounded, rounded_alike
from autograder.scheme import Mistake, Problem, Variant, pick


def report_of_a_selection(rng: Generator) -> Variant:
    study, n, p = pick(rng, STUDIES), 2 * int(rng.integers(100, 300)), int(rng.integers(20, 60))
    steps = [
        ReportStep(
            "The search could not do what is claimed",
            [
                "Forward search by BIC gave a short list, though a better subset may exist.",
                "Backward search by BIC gave a short list. It did not try every subset.",
            ],
            "The report does not claim that a greedy search finds the best subset.",
            [
                "Forward search by BIC gave a short list, so no subset has a lower BIC.",
                "Backward search by BIC gave a short list, which must be the best subset.",
            ],
            "A greedy search sees few of the subsets, and can miss the best.",
        ),
        ReportStep(
            "The p-values are not valid",
            [
                "The search saw a random half of the rows. Our p-values come from the other half.",
                f"The search saw all the rows. Our p-values come from {n} more, collected "
                "afterward.",
            ],
            "The tests use rows that had no part in the choice.",
            [
                "The search saw a random half of the rows. Our p-values come from a fit to all "
                "of them.",
                "The search saw all the rows. Our p-values come from a fresh fit to a random "
                "half of them.",
                "The search saw all the rows, and our p-values come from them too, since BIC is "
                "strict.",
            ],
            "Rows that helped to choose the predictors also tested them, so the p-values are too "
            "small.",
        ),
        ReportStep(
            "The list is taken to mean too much",
            [
                "The list is for prediction. Some candidates that were left out may matter too.",
                "The predictors that were kept may stand in for things that we did not measure.",
            ],
            "The report claims only that the list predicts.",
            [
                f"The candidates that were left out are therefore unrelated to {study.y}.",
                f"To change {study.y}, one should therefore act on the predictors that were kept.",
            ],
            "A list holds what predicted well together. Its members need not be causes, and the "
            "others may be related to the response.",
        ),
    ]
    return refereed(
        rng,
        f"A report on a survey of {n} {study.rows} chooses among {p} predictors of {study.y}.",
        steps,
        "A search can miss the best subset, spoils tests on its own rows, and finds no causes.",
    )


def steps_inside_the_folds(rng: Generator) -> Variant | None:
    study, k = pick(rng, STUDIES), int(rng.integers(3, 12))
    # For each step: ways to settle it from the data, and ways to settle it in advance. No step
    # chooses among what another leaves, or a fixed rule would vary with the fold too.
    steps = {
        "Dropping columns": (
            [
                "Drop each column whose p-value, as the only predictor, is above 0.5.",
                "Drop the ten columns that predict worst on their own.",
            ],
            [
                "Drop the columns that will cost too much to measure.",
                "Drop the columns that hold serial numbers.",
            ],
        ),
        f"Adding {k} interactions": (
            [
                f"Add the {k} interactions that are most correlated with {study.y}.",
                f"Add the first {k} interactions that a forward search takes.",
            ],
            [
                f"Add the {k} interactions that did best in a study of other {study.rows}.",
                f"Add the {k} interactions that an expert named before the data came.",
            ],
        ),
        "Taking the log": (
            [
                f"Take the log of {study.x} if that raises R².",
                f"Take the log of {study.x} if the residuals look curved.",
            ],
            [
                f"Take the log of {study.x}, as is the custom in the field.",
                f"Take the log of {study.x}, since theory calls for it.",
            ],
        ),
        "Setting the degree": (
            [
                f"Give {study.others[0]} a polynomial of the degree with the best AIC.",
                f"Give {study.others[0]} the degree that cross-validates best.",
            ],
            [
                f"Give {study.others[0]} a polynomial of degree 2, as planned.",
                f"Give {study.others[0]} the degree that won in a study of other {study.rows}.",
            ],
        ),
    }
    statements, told = [], []
    for name, (learned, fixed) in steps.items():
        learns = bool(rng.random() < 0.5)
        told.append(pick(rng, learned if learns else fixed))
        why = (
            "looks at the responses, so it must not see the validation rows"
            if learns
            else "learns nothing from these rows, so it may come first"
        )
        statements.append(Statement(name, learns, f"{name} {why}."))
    opening = (
        f"You will cross-validate this procedure, which predicts {study.y} from "
        f"{rng.integers(40, 200)} columns, on {rng.integers(60, 150)} {study.rows}."
    )
    question = "Which of these choices must be made afresh inside each fold?"
    return all_that_apply(
        statements,
        prompt="\n- ".join([opening, *told]) + f"\n\n{question}",
        shuffle=False,
        solution=(
            "Ask whether the step could come out differently on other rows. If so, it learns from "
            "the data, and belongs inside the folds. A step that was fixed in advance leaks "
            "nothing."
        ),
    )


def error_of_a_procedure(rng: Generator) -> Variant:
    study, n = pick(rng, STUDIES), 4 * int(rng.integers(12, 30))
    noise = study.error_sd(rng) ** 2
    inner, outer = rounded_alike(
        noise * np.array([rng.uniform(0.6, 0.9, 4), rng.uniform(1, 1.7, 4)])
    )
    last = rounded(noise * rng.uniform(0.65, 0.9))
    columns = [("Winner's inner MSE", inner), ("Winner's MSE on the fold", outer)]
    table = pd.DataFrame(
        {"Outer fold": range(1, 5), "Predictors kept": rng.integers(3, 8, 4)}
        | {columns[it][0]: column(columns[it][1]) for it in rng.permutation(2)}
    )
    return Variant(
        prompt=(
            f"With {n} {study.rows}, you hold out each of four equal folds in turn. An inner "
            f"cross-validation of the rest guides a search for predictors of {study.y}. You "
            "deliver the winner of one more search, on all the rows, whose best cross-validated "
            f"MSE is {plain(last)}. What MSE should you report for new {study.rows}?"
        ),
        table=table,
        answer=outer.mean(),
        mistakes=[
            Mistake(
                "search's own score",
                last,
                "That score made the choice, so it is the lowest of many noisy numbers.",
            ),
            Mistake(
                "inner scores",
                inner.mean(),
                "The inner scores chose the winners, so they cannot also judge them.",
            ),
            Mistake(
                "best fold", outer.min(), "That picks the luckiest fold, which is one more search."
            ),
        ],
        solution=(
            "Only the outer folds had no part in any choice. Their mean, "
            f"({' + '.join(column(outer))}) / 4 = {plain(outer.mean())}, estimates the error of "
            "the whole procedure. The folds need not agree on the predictors."
        ),
    )


def procedure_to_deliver(rng: Generator) -> Variant:
    study, n = pick(rng, STUDIES), int(rng.integers(90, 160))
    names = [
        "Predict the mean",
        "Three predictors named in advance",
        "Keep the five most correlated",
        "Forward search by cross-validation",
    ]
    honest = study.error_sd(rng) ** 2 * rng.permutation([1, *rng.uniform(1.2, 1.5, 3)])
    leaked = honest * [1, 1, rng.uniform(0.55, 0.75), rng.uniform(0.45, 0.65)]
    honest[1] = leaked[1] = min(honest[1], 1.08 * honest[0])  # three useless slopes cost little
    cells = column([*leaked, *honest])  # rounded together, so that equal errors look equal
    once, afresh = cells[:4], cells[4:]
    columns = [("Chosen once, from all the rows", once), ("Chosen afresh in each fold", afresh)]
    best = int(honest.argmin())
    return Variant(
        prompt=(
            f"You have {n} {study.rows} and {rng.integers(200, 500)} candidate predictors of "
            f"{study.y}. The table gives each procedure's cross-validated MSE, by when its "
            "predictors were chosen. Which procedure has the lowest fair estimate of its error on "
            f"new {study.rows}?"
        ),
        table=pd.DataFrame(dict(columns[it] for it in rng.permutation(2)), names),
        answer=names[best],
        explanations={
            name: f'The fair estimate for "{name}" is {error}.'
            for name, error in zip(names, afresh, strict=True)
        },
        shuffle=False,
        solution=(
            "Predictors that were chosen from all the rows have seen the validation responses, "
            "which flatters both searches. Read the column that chooses afresh. Its lowest MSE is "
            f"{afresh[best]}."
        ),
    )


ITEMS = [
    Problem(
        id="end_of_a_search",
        draw=end_of_a_search,
        section="One step at a time",
        objectives=[1],
        is_decision=True,
    ),
    Problem(
        id="next_step_of_a_search",
        draw=next_step_of_a_search,
        section="One step at a time",
        objectives=[1],
        is_decision=True,
    ),
    Problem(
        id="models_left_unseen", draw=models_left_unseen, section="Best subset", objectives=[1]
    ),
    Problem(
        id="p_value_of_a_winner",
        draw=p_value_of_a_winner,
        section="p-values after selection",
        objectives=[2],
    ),
    Problem(
        id="tests_on_two_halves",
        draw=tests_on_two_halves,
        section="p-values after selection",
        objectives=[2],
        is_decision=True,
    ),
    Problem(
        id="report_of_a_selection",
        draw=report_of_a_selection,
        section="p-values after selection",
        objectives=[2],
        is_decision=True,
    ),
    Problem(
        id="steps_inside_the_folds",
        draw=steps_inside_the_folds,
        section="Leakage",
        objectives=[3],
        is_decision=True,
    ),
    Problem(
        id="error_of_a_procedure",
        draw=error_of_a_procedure,
        section="Nested cross-validation",
        objectives=[3],
    ),
    Problem(
        id="procedure_to_deliver",
        draw=procedure_to_deliver,
        section="Nested cross-validation",
        objectives=[3],
        is_decision=True,
    ),
    Problem(
        id="slopes_within_groups",
        draw=slopes_within_groups,
        section="A search sees only its candidates",
        objectives=[4],
        is_decision=True,
    ),
    Problem(
        id="claims_about_a_list",
        draw=claims_about_a_list,
        section="A search sees only its candidates",
        objectives=[4],
        is_decision=True,
    ),
    Problem(
        id="lists_from_resamples",
        draw=lists_from_resamples,
        section="A search sees only its candidates",
        objectives=[4],
        is_decision=True,
    ),
]
