"""Problems on lesson 13: trees, bagging, boosting, and whether an ensemble earns its place."""

import numpy as np
import pandas as pd
from numpy.random import Generator

from autograder.exercises.bank.boosting_problems import (
    change_to_an_ensemble,
    residual_after_a_step,
    trees_from_two_curves,
)
from autograder.exercises.bank.option_sets import (
    ReportStep,
    refereed,
)
from autograder.exercises.bank.shared_stories import GROUPINGS, STUDIES
from autograder.exercises.bank.shown_numbers import column, plain
from autograder.exercises.bank.tree_problems import (
    prediction_from_a_tree,
    prediction_out_of_bag,
    predictors_offered,
    threshold_of_a_stump,
    trees_of_three_depths,
    variance_of_a_forest,
)
from autograder.scheme import Problem, Variant, pick


def error_for_a_forest(rng: Generator) -> Variant:
    grouping, groups = pick(rng, GROUPINGS), int(rng.integers(8, 20))
    group, rows = grouping.group, grouping.rows
    errors = column(
        (0.12 * grouping.typical_y) ** 2
        * np.array([rng.uniform(0.15, 0.3), rng.uniform(0.9, 1.1), rng.uniform(1.5, 2)])
    )
    uses = {
        "On the training rows": (
            f"how closely the forest reproduces the {rows} that it was fitted to",
            "It scores rows that the trees have seen, so it describes the fit and no prediction.",
        ),
        "Out of bag": (
            f"what error to expect for further {rows} from these same {grouping.groups}",
            f"Each row is unseen, but others from its {group} were seen.",
        ),
        f"Holding out one {group} at a time": (
            f"what error to expect for {rows} from other {grouping.groups} like these",
            f"Each row is scored by a forest that never saw its {group}.",
        ),
    }
    right = pick(rng, list(uses))
    nothing, is_beyond = "None of these can tell", rng.random() < 0.25
    reasons = {name: it[1] for name, it in uses.items()}
    reasons[nothing] = (
        "No score tests rows far beyond the range of the data, where every tree is flat."
    )
    question = (
        f"what error to expect for {rows} whose `{grouping.x}` is far above any in the data"
        if is_beyond
        else uses[right][0]
    )
    right = nothing if is_beyond else right
    return Variant(
        prompt=(
            f"A forest predicts {grouping.y} from `{grouping.x}` and other columns, for "
            f"{groups * int(rng.integers(20, 50))} {rows} from {groups} {grouping.groups}. A "
            f"colleague asks {question}. Which MSE answers that?"
        ),
        table=pd.DataFrame({"MSE": errors}, list(uses)),
        answer=right,
        explanations={
            name: f"{reason} That is {'' if name == right else 'not '}the case asked about."
            for name, reason in reasons.items()
        },
        solution=(
            "An error can be believed for new rows that stand to the training rows as the scored "
            f"ones did. {reasons[right]}"
        ),
    )


def model_that_earns_its_place(rng: Generator) -> Variant:
    study, names = pick(rng, STUDIES), ["The mean", "A line", "A forest", "Boosting"]
    right = int(rng.integers(4))
    levels = [[1, 1.01, 1.1, 1.14], [1.5, 1, 1, 1.01], [1.8, 1.4, 1, 1.17], [1.9, 1.5, 1.22, 1]][
        right
    ]
    sd = study.error_sd(rng)
    validation = sd * (np.array(levels) + rng.uniform(-0.006, 0.006, 4))
    training = validation * [0.99, 0.96, rng.uniform(0.38, 0.45), rng.uniform(0.3, 0.7)]
    cells = column(validation)
    return Variant(
        prompt=(
            f"Four models of {study.y} were given the same columns and the same folds of "
            f"{rng.integers(300, 900)} independent {study.rows}. Differences in RMSE under "
            f"{plain(0.05 * sd, 1)} are too small to matter, and you prefer a simpler model that "
            "does as well. Which model should you deliver?"
        ),
        table=pd.DataFrame(
            {"Training RMSE": column(training), "Cross-validated RMSE": cells}, names
        ),
        answer=names[right],
        explanations={
            name: f"{name} has a cross-validated RMSE of {cell}. "
            + (
                "It is clearly worse than the best."
                if error > validation[right] + 0.05 * sd
                else "Nothing clearly beats it, and nothing simpler matches it."
                if name == names[right]
                else "A simpler model does as well."
            )
            for name, cell, error in zip(names, cells, validation, strict=True)
        },
        shuffle=False,
        solution=(
            "Ignore the training errors, which flatter flexible models. Take the simplest model "
            f"that nothing clearly beats on held-out rows: {names[right].lower()}, at "
            f"{cells[right]}. An ensemble has to beat a line to earn its place."
        ),
    )


def report_of_an_ensemble(rng: Generator) -> Variant:
    grouping, groups = pick(rng, GROUPINGS), int(rng.integers(6, 15))
    group, rows = grouping.group, grouping.rows
    steps = [
        ReportStep(
            "The error does not fit the use",
            [
                f"It is meant for other {grouping.groups}, so we held out one {group} at a time.",
                f"It is meant for more {rows} from these {grouping.groups}, so we quote its "
                "out-of-bag error.",
            ],
            "The scored rows stand to the training rows as the future ones will.",
            [
                f"It is meant for other {grouping.groups}, so we quote its out-of-bag error.",
                f"It is meant for more {rows} from these {grouping.groups}, so we quote its error "
                "on the rows that it was fitted to.",
            ],
            "The scored rows are closer to the training rows than the future ones will be.",
        ),
        ReportStep(
            "The comparison with a line is unfair",
            [
                "In a later trial, in real use, it clearly beat a line with the same columns.",
                "A line with the same columns did clearly worse in a later trial, in real use.",
            ],
            "Both models had the same information and the same new rows.",
            [
                f"It beat a line on `{grouping.x}` alone, so the relation must be nonlinear.",
                "It beat a line that lacked its three best columns, so trees suit these data "
                "better.",
            ],
            "The line had fewer columns, so the gain may come from the columns and not from the "
            "trees.",
        ),
        ReportStep(
            "It is trusted beyond what trees can do",
            [
                f"We will use it only within the range of `{grouping.x}` that we saw.",
                f"Where `{grouping.x}` is above any that we saw, we will make no prediction.",
            ],
            "It is kept to the range of the data.",
            [
                f"It will carry the trend on to values of `{grouping.x}` above any that we saw.",
                f"Being flexible, it will follow the rise in {grouping.y} beyond our largest "
                f"`{grouping.x}`.",
            ],
            "Past its last split a tree is flat, so a forest cannot extend a trend.",
        ),
    ]
    return refereed(
        rng,
        f"A report fits a forest to {groups * int(rng.integers(30, 70))} {rows} from {groups} "
        f"{grouping.groups}, which differ greatly, to predict {grouping.y} from eight columns.",
        steps,
        "An ensemble needs a score that fits its use, a fair rival, and rows like those that it "
        "saw.",
    )


ITEMS = [
    Problem(
        id="threshold_of_a_stump",
        draw=threshold_of_a_stump,
        section="One tree",
        objectives=[1],
        is_decision=True,
    ),
    Problem(
        id="prediction_from_a_tree", draw=prediction_from_a_tree, section="One tree", objectives=[1]
    ),
    Problem(
        id="trees_of_three_depths",
        draw=trees_of_three_depths,
        section="Bagging",
        objectives=[1],
        is_decision=True,
    ),
    Problem(
        id="prediction_out_of_bag",
        draw=prediction_out_of_bag,
        section="Out-of-bag error",
        objectives=[2],
    ),
    Problem(
        id="variance_of_a_forest",
        draw=variance_of_a_forest,
        section="Random forests",
        objectives=[2],
    ),
    Problem(
        id="predictors_offered",
        draw=predictors_offered,
        section="Random forests",
        objectives=[2],
        is_decision=True,
    ),
    Problem(
        id="residual_after_a_step", draw=residual_after_a_step, section="Boosting", objectives=[3]
    ),
    Problem(
        id="trees_from_two_curves",
        draw=trees_from_two_curves,
        section="When to stop",
        objectives=[3],
        is_decision=True,
    ),
    Problem(
        id="change_to_an_ensemble",
        draw=change_to_an_ensemble,
        section="When to stop",
        objectives=[3],
        is_decision=True,
    ),
    Problem(
        id="error_for_a_forest",
        draw=error_for_a_forest,
        section="Out-of-bag error",
        objectives=[4],
        is_decision=True,
    ),
    Problem(
        id="model_that_earns_its_place",
        draw=model_that_earns_its_place,
        section="Does it earn its place?",
        objectives=[4],
        is_decision=True,
    ),
    Problem(
        id="report_of_an_ensemble",
        draw=report_of_an_ensemble,
        section="Does it earn its place?",
        objectives=[4],
        is_decision=True,
    ),
]
