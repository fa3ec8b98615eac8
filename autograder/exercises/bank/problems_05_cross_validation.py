"""Problems on lesson 05: cross-validation, learning curves, and honest splits."""

import numpy as np
import pandas as pd
from numpy.random import Generator

from autograder.exercises.bank.learning_curve_problems import (
    advice_from_a_curve,
    cheapest_plan,
    two_learning_curves,
)
from autograder.exercises.bank.shared_stories import STUDIES
from autograder.exercises.bank.shown_numbers import column, listed, plain, rounded_alike
from autograder.exercises.bank.split_problems import (
    report_of_a_forecast,
    split_for_the_use,
    splits_in_a_picture,
)
from autograder.scheme import Mistake, Problem, Variant, pick


def folds_by_hand(rng: Generator) -> Variant:
    study = pick(rng, STUDIES)
    step = 10 if study.typical_y > 200 else 1
    folds = step * (round(study.typical_y / step) + rng.integers(-7, 8, (3, 2)))
    predictions = (folds.sum() - folds.sum(axis=1)) / 4
    misses = folds - predictions[:, None]
    scores = (misses**2).mean(axis=1)
    return Variant(
        prompt=(
            f"Six values of {study.y}, in {study.unit}, are dealt into three folds. The model "
            "predicts the mean of its training rows. What is its cross-validated MSE?"
        ),
        table=pd.DataFrame({"Fold": range(3), "Responses": map(listed, folds)}),
        answer=scores.mean(),
        mistakes=[
            Mistake(
                "fitted to all rows",
                folds.var(),
                "That predicts from all six rows, the hidden ones included. It is the training "
                "MSE.",
            ),
            Mistake(
                "fitted to the hidden fold",
                folds.var(axis=1).mean(),
                "That predicts each fold by its own mean. Fit to the other two folds.",
            ),
            Mistake(
                "scores added",
                scores.sum(),
                "That is the sum of the three scores. Take their mean.",
            ),
            Mistake("root", scores.mean() ** 0.5, "That is the RMSE."),
        ],
        solution=(
            f"Without each fold in turn, the training means are {listed(predictions)}. The hidden "
            f"folds then have MSEs of {listed(scores.round(2))}. Their mean is "
            f"{plain(scores.mean())}."
        ),
    )


def cutoff_from_scores(rng: Generator) -> Variant:
    study, folds = pick(rng, STUDIES), int(rng.integers(4, 7))
    scores = rounded_alike(study.error_sd(rng) ** 2 * rng.chisquare(12, folds) / 12)
    mean, spread = scores.mean(), scores.std(ddof=1)
    answer = mean + spread / folds**0.5
    return Variant(
        prompt=(
            f"Of several models of {study.y}, this one has the lowest cross-validated error. What "
            "is the cutoff of the one-standard-error rule, as an MSE? In the SD of the scores, "
            "divide by K − 1."
        ),
        printed=(
            '>>> print(cross_val_score(model, X, y, cv=folds, scoring="neg_mean_squared_error"))\n'
            f"{-scores}"
        ),
        answer=answer,
        mistakes=[
            Mistake(
                "SD for SE",
                mean + spread,
                "That adds the SD of the scores. The standard error of their mean is smaller.",
            ),
            Mistake(
                "subtracted",
                mean - spread / folds**0.5,
                "The cutoff lies above the lowest mean error.",
            ),
            Mistake(
                "still negated",
                [-answer, spread / folds**0.5 - mean],
                "scikit-learn negates errors. An MSE is positive.",
            ),
            Mistake(
                "divided by K",
                mean + scores.std() / folds**0.5,
                "That SD divides by K. NumPy needs `ddof=1` to divide by K − 1.",
            ),
            Mistake("mean alone", mean, "That is the mean, with no allowance for its noise."),
        ],
        solution=(
            f"Drop the minus signs. The {folds} MSEs have a mean of {plain(mean)} and an SD of "
            f"{plain(spread)}. The cutoff is {plain(mean)} + {plain(spread)} / √{folds} = "
            f"{plain(answer)}."
        ),
    )


def degree_by_the_rule(rng: Generator) -> Variant | None:
    study, folds = pick(rng, STUDIES), pick(rng, [5, 10])
    chosen = int(rng.integers(5))
    best, degrees = int(rng.integers(chosen, 6)), np.arange(6)
    error = rng.uniform(0.04, 0.07)
    # In standard errors above the lowest mean.
    above = np.where(
        degrees < chosen,
        1.4 * 1.6 ** (chosen - degrees - 1) * rng.uniform(1, 1.3, 6),
        rng.uniform(0.25, 0.75, 6),
    )
    above[best], spreads = 0, error * folds**0.5 * rng.uniform(0.9, 1.4, 6)
    spreads[best], scale = error * folds**0.5, study.error_sd(rng) ** 2
    means, spreads = rounded_alike(scale * (1 + error * above), 4), rounded_alike(scale * spreads)
    cutoff, names = means[best] + spreads[best] / folds**0.5, [f"Degree {it + 1}" for it in degrees]

    def why(at: int) -> str:
        if means[at] > cutoff:
            return f"{names[at]} has a mean above the cutoff."
        return (
            f"{names[at]} is under the cutoff, "
            f"{'and no simpler model is' if at == chosen else 'but so is a simpler model'}."
        )

    return Variant(
        prompt=(
            f"Polynomials for the {study.y} of {study.rows} were scored by {folds}-fold "
            f"cross-validation. The table gives the mean and the SD of each one's {folds} fold "
            "MSEs. Which does the one-standard-error rule take?"
        ),
        table=pd.DataFrame({"Mean": column(means, 4), "SD": column(spreads)}, names),
        answer=names[chosen],
        explanations={name: why(at) for at, name in enumerate(names)},
        shuffle=False,
        solution=(
            f"{names[best]} has the lowest mean. The cutoff is {means[best]:g} + {spreads[best]:g} "
            f"/ √{folds} = {plain(cutoff)}. The simplest model at or below it is degree "
            f"{chosen + 1}."
        ),
    )


ITEMS = [
    Problem(
        id="folds_by_hand", draw=folds_by_hand, section="K-fold cross-validation", objectives=[1]
    ),
    Problem(
        id="cutoff_from_scores",
        draw=cutoff_from_scores,
        section="The one-standard-error rule",
        objectives=[1],
    ),
    Problem(
        id="degree_by_the_rule",
        draw=degree_by_the_rule,
        section="The one-standard-error rule",
        objectives=[1],
        is_decision=True,
    ),
    Problem(
        id="advice_from_a_curve",
        draw=advice_from_a_curve,
        section="Learning curves",
        objectives=[2],
        is_decision=True,
    ),
    Problem(id="cheapest_plan", draw=cheapest_plan, section="Learning curves", objectives=[2]),
    Problem(
        id="two_learning_curves",
        draw=two_learning_curves,
        section="Learning curves",
        objectives=[2],
        is_decision=True,
    ),
    Problem(
        id="split_for_the_use",
        draw=split_for_the_use,
        section="Rows in groups",
        objectives=[3],
        is_decision=True,
    ),
    Problem(
        id="splits_in_a_picture",
        draw=splits_in_a_picture,
        section="Rows in groups",
        objectives=[3],
        is_decision=True,
    ),
    Problem(
        id="report_of_a_forecast",
        draw=report_of_a_forecast,
        section="Rows in time order",
        objectives=[3],
        is_decision=True,
    ),
]
