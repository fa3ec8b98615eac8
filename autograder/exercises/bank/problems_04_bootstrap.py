"""Problems on lesson 04: resampling, the delta method, and choosing before judging."""

import numpy as np
import pandas as pd
from numpy.random import Generator

from autograder.exercises.bank.delta_method_problems import (
    error_of_a_function,
    error_of_a_needed_step,
    ratios_by_tangent,
)
from autograder.exercises.bank.option_sets import ReportStep, refereed
from autograder.exercises.bank.resampling_problems import (
    bootstrap_under_review,
    error_with_more_groups,
    margin_of_a_new_study,
    two_bootstraps,
    unit_to_resample,
    width_from_quantiles,
)
from autograder.exercises.bank.shared_stories import STUDIES
from autograder.exercises.bank.shown_numbers import column, rounded_alike
from autograder.scheme import Mistake, Problem, Variant, pick


def choice_out_of_bag(rng: Generator) -> Variant | None:
    study, names = pick(rng, STUDIES), [f"Model {letter}" for letter in "ABCD"]
    sigma, (fits, squares, steady, absolute) = study.error_sd(rng), rng.permutation(4)
    train, median, tail, mae = rng.uniform(1.08, 1.2, (4, 4))
    train[fits], median[squares], tail[steady], mae[absolute] = 0.7, 1, 0.95, 0.98
    scores = {
        "Training MSE": 0.8 * sigma**2 * train,
        "Median MSE": 1.1 * sigma**2 * median,
        "90% point of MSE": 2 * sigma**2 * tail,
        "Median MAE": 0.72 * sigma * mae,
    }
    aims = {
        "Median MSE": [
            "A miss twice as large costs four times as much, and you want the model that does "
            "best on a typical resample.",
            "The cost of a miss grows with its square. You care about the usual case, and not "
            "about rare bad fits.",
        ],
        "90% point of MSE": [
            "Misses cost their square, and above all you want a model that does tolerably even "
            "on an unlucky sample.",
            "Large misses are dear, and you would give up a little on a typical resample to do "
            "best on the bad ones.",
        ],
        "Median MAE": [
            "Every unit of a miss costs the same, and you want the model that does best on a "
            "typical resample.",
            "A miss twice as large costs just twice as much. You care about the usual case, and "
            "not about rare bad fits.",
        ],
    }
    measure = pick(rng, list(aims))
    best = scores[measure].argmin()
    leads = {int(values.argmin()): name for name, values in scores.items()}
    notes = {
        "Training MSE": "on its training rows, which says little about new ones",
        "Median MSE": "by squared misses on a typical resample",
        "90% point of MSE": "by squared misses on the bad resamples",
        "Median MAE": "by absolute misses on a typical resample",
    }
    return Variant(
        prompt=(
            f"Four models of {study.y} were fitted to the same 500 resamples. The last three "
            "columns sum up their out-of-bag errors; 90% of the MSEs lie below the 90% point. "
            f"{pick(rng, aims[measure])} Which do you take?"
        ),
        table=pd.DataFrame({name: column(values) for name, values in scores.items()}, names),
        answer=names[best],
        explanations={name: f"{name} is best {notes[leads[at]]}." for at, name in enumerate(names)},
        shuffle=False,
        solution=(
            f'Pick the measure by what a miss costs. Here that is the column "{measure}", where '
            f"{names[best]} is lowest, at {column(scores[measure])[best]}."
        ),
    )


def score_to_publish(rng: Generator) -> Variant | None:
    study, names = pick(rng, STUDIES), [f"Model {letter}" for letter in "ABCDE"]
    train, validation, test = rounded_alike(
        study.error_sd(rng) ** 2
        * rng.uniform([[0.5], [1.0], [1.05]], [[1.0], [1.5], [1.55]], (3, 5))
    )
    chosen = validation.argmin()
    is_close = np.sum(validation < 1.02 * validation.min()) > 1
    # Another model's test score must not pass as this one's.
    has_twin = np.sum(np.abs(test / test[chosen] - 1) < 0.01) > 1
    if is_close or has_twin or chosen in (train.argmin(), test.argmin()):
        return None
    cells = np.reshape(column([*train, *validation, *test]), (3, 5))
    parts = ["Training", "Validation", "Test"]
    return Variant(
        prompt=(
            f"Five models of {study.y} were fitted to one set of {study.rows}, and scored by MSE "
            "on that and on two separate sets. Choose a model, giving each set its proper job. "
            f"What MSE do you publish as an honest estimate of its error on new {study.rows}?"
        ),
        table=pd.DataFrame({parts[at]: cells[at] for at in rng.permutation(3)}, names),
        answer=test[chosen],
        mistakes=[
            Mistake(
                "the score that chose",
                validation[chosen],
                "That score chose the winner, so it includes the winner's luck.",
            ),
            Mistake(
                "chosen on the test set",
                test.min(),
                "That uses the test set to choose, after which it cannot judge.",
            ),
            Mistake(
                "chosen on the training set",
                test[train.argmin()],
                "That model was chosen by its training error, which rewards overfitting.",
            ),
        ],
        solution=(
            f"Validation chooses: {names[chosen]} is lowest there, at {cells[1, chosen]}. The test "
            f"set then judges that model alone, and gives {cells[2, chosen]}."
        ),
    )


def report_of_a_search(rng: Generator) -> Variant:
    study, tried = pick(rng, STUDIES), 10 * int(rng.integers(8, 40))
    n, held = 10 * int(rng.integers(12, 30)), 10 * int(rng.integers(6, 12))
    steps = [
        ReportStep(
            "The models were scored on rows that they were fitted to",
            [
                "We fitted each model to each resample, and scored it on the rows that the "
                "resample missed.",
                "Each fit to a resample was scored on its out-of-bag rows.",
            ],
            "Out-of-bag rows are unseen by the fit that they score.",
            [
                f"We fitted each model to each resample, and scored it on all {n} rows.",
                "Each fit to a resample was scored on the rows in that resample.",
            ],
            "A resample holds about 63% of the distinct rows. Scoring on those rewards "
            "overfitting.",
        ),
        ReportStep(
            "The measure of error does not suit the cost",
            [
                "Every unit of a miss costs us the same, so we ranked the models by MAE.",
                "A miss twice as large costs us four times as much, so we ranked the models by "
                "MSE.",
            ],
            "MAE suits a cost in step with the miss, and MSE a cost that grows with its square.",
            [
                "Every unit of a miss costs us the same, so we ranked the models by MSE.",
                "A miss twice as large costs us four times as much, so we ranked the models by "
                "MAE.",
            ],
            "That is backward. MAE counts every unit alike, and MSE is ruled by the largest "
            "misses.",
        ),
        ReportStep(
            "The published error helped to choose the model",
            [
                f"We refitted the winner, and publish its error on the {held} rows set aside.",
                f"We publish the winner's error on the {held} rows set aside, though it is worse "
                "than its score in the ranking.",
            ],
            "The rows set aside judged one model, once.",
            [
                "We publish the winner's score in that ranking as its error on new rows.",
                f"We tried the best 30 on the {held} rows set aside, and publish the lowest error.",
            ],
            "The lowest of many scores is partly luck, so it is too good.",
        ),
    ]
    opening = (
        f"A team sets {held} {study.rows} aside, and tries {tried} models of {study.y} on "
        f"bootstrap resamples of the other {n}. It reports:"
    )
    return refereed(
        rng,
        opening,
        steps,
        "Training data fits, validation data chooses by the measure that suits the cost, and "
        "test data judges once.",
    )


ITEMS = [
    Problem(
        id="margin_of_a_new_study", draw=margin_of_a_new_study, section="Resampling", objectives=[1]
    ),
    Problem(
        id="width_from_quantiles", draw=width_from_quantiles, section="Intervals", objectives=[1]
    ),
    Problem(
        id="bootstrap_under_review",
        draw=bootstrap_under_review,
        section="Resampling",
        objectives=[1],
        is_decision=True,
    ),
    Problem(
        id="unit_to_resample",
        draw=unit_to_resample,
        section="Resample what was sampled",
        objectives=[2],
        is_decision=True,
    ),
    Problem(
        id="error_with_more_groups",
        draw=error_with_more_groups,
        section="Resample what was sampled",
        objectives=[2],
    ),
    Problem(
        id="two_bootstraps",
        draw=two_bootstraps,
        section="Resample what was sampled",
        objectives=[2],
        is_decision=True,
    ),
    Problem(
        id="error_of_a_function",
        draw=error_of_a_function,
        section="The delta method",
        objectives=[3],
    ),
    Problem(
        id="error_of_a_needed_step",
        draw=error_of_a_needed_step,
        section="The delta method",
        objectives=[3],
    ),
    Problem(
        id="ratios_by_tangent",
        draw=ratios_by_tangent,
        section="The delta method",
        objectives=[3],
        is_decision=True,
    ),
    Problem(
        id="choice_out_of_bag",
        draw=choice_out_of_bag,
        section="Out-of-bag validation",
        objectives=[4],
        is_decision=True,
    ),
    Problem(
        id="score_to_publish",
        draw=score_to_publish,
        section="Overfitting a test set",
        objectives=[4],
        is_decision=True,
    ),
    Problem(
        id="report_of_a_search",
        draw=report_of_a_search,
        section="Overfitting a test set",
        objectives=[4],
        is_decision=True,
    ),
]
