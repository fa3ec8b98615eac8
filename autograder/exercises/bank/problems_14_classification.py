"""Problems on lesson 14: logistic fits, thresholds, scores and rare classes."""

import numpy as np
from numpy.random import Generator

from autograder.exercises.bank.logistic_problems import (
    area_from_scores,
    claims_from_two_rocs,
    loss_of_probabilities,
    odds_for_a_difference,
    probability_from_a_fit,
    scores_after_a_change,
    sentence_for_a_logit,
)
from autograder.exercises.bank.option_sets import (
    ReportStep,
    all_that_apply,
    either_way,
    refereed,
)
from autograder.exercises.bank.shown_numbers import plain
from autograder.exercises.bank.threshold_problems import (
    cases_worth_a_flag,
    share_from_a_matrix,
    threshold_from_counts,
)
from autograder.exercises.bank.yes_or_no_stories import SCREENINGS, confusion_counts
from autograder.scheme import Mistake, Problem, Variant, pick


def precision_in_another_place(rng: Generator) -> Variant:
    story, each, percent = (
        pick(rng, SCREENINGS),
        100 * int(rng.integers(2, 6)),
        int(rng.integers(1, 9)),
    )
    tp, fp = round(each * rng.uniform(0.65, 0.93)), round(each * rng.uniform(0.05, 0.25))
    recall, rate, share = tp / each, fp / each, percent / 100
    found, alarms = share * recall, (1 - share) * rate
    return Variant(
        prompt=(
            f"A rule was tested on {each} {story.cases} with {story.event} (class 1) and {each} "
            f"without. In use, only {percent}% of {story.cases} have {story.event}, and each class "
            "scores as it did in the test. What will the precision be? Give a number from 0 to 1."
        ),
        printed=(
            ">>> print(confusion_matrix(y, flagged))\n"
            f"{np.array([[each - fp, fp], [each - tp, tp]])}"
        ),
        answer=found / (found + alarms),
        mistakes=[
            Mistake(
                "balanced test",
                tp / (tp + fp),
                "That is the precision where half of the cases are positive.",
            ),
            Mistake(
                "recall", recall, "That is the recall, which does not depend on the mix of classes."
            ),
            Mistake(
                "share of all cases",
                found,
                "That is the true positives' share of all cases. Divide by the share that is "
                "flagged.",
            ),
            Mistake(
                "odds",
                found / alarms,
                "That divides by the false alarms alone. The flagged cases include the true "
                "positives.",
            ),
        ],
        solution=(
            f"The recall is {plain(recall)} and the false positive rate {plain(rate)}, and both "
            f"carry over. Of 10,000 cases, {100 * percent} are positive, and about "
            f"{plain(found * 1e4)} of those are flagged. So are about {plain(alarms * 1e4)} of the "
            f"others. The precision is {plain(found * 1e4)} / {plain((found + alarms) * 1e4, 5)} = "
            f"{plain(found / (found + alarms))}."
        ),
    )


def claims_about_a_rare_class(rng: Generator) -> Variant | None:
    story, counts = pick(rng, SCREENINGS), confusion_counts(rng)
    (tn, fp), (fn, tp) = counts
    n, recall, precision, ratio = (
        counts.sum(),
        tp / (tp + fn),
        tp / (tp + fp),
        pick(rng, [2, 5, 10]),
    )
    if min(abs(recall - 0.5), abs(precision - 0.5)) < 0.06 or abs(ratio * tp - fp) < 10:
        return None
    statements = [
        either_way(
            rng,
            "It is more accurate than flagging nothing",
            "It is less accurate than flagging nothing",
            tp > fp,
            f"Its accuracy is {(tp + tn) / n:.1%}, and flagging nothing gets {(tn + fp) / n:.1%}.",
        ),
        either_way(
            rng,
            "It finds most of the positive cases",
            "It misses most of the positive cases",
            recall > 0.5,
            f"It finds {tp} of {tp + fn}.",
        ),
        either_way(
            rng,
            "Most of its flags are right",
            "Most of its flags are false alarms",
            precision > 0.5,
            f"Of its {tp + fp} flags, {tp} are right.",
        ),
        either_way(
            rng,
            f"If a miss costs {ratio} times a false alarm, it is cheaper than flagging nothing",
            f"If a miss costs {ratio} times a false alarm, flagging nothing is cheaper",
            ratio * tp > fp,
            f"Counted in false alarms, it costs {ratio * fn + fp}, and flagging nothing costs "
            f"{ratio * (fn + tp)}.",
        ),
    ]
    return all_that_apply(
        statements,
        prompt=(
            f"A model flags {story.cases} for {story.event}, which is class 1. Its makers boast of "
            f"{(tp + tn) / n:.0%} accuracy on these test rows. Which are true of it?"
        ),
        printed=f">>> print(confusion_matrix(y, flagged))\n{counts}",
        solution=(
            f"The truth is in rows, and only {(tp + fn) / n:.0%} of the cases are positive, so a "
            f"high accuracy proves little. The recall is {recall:.2f} and the precision "
            f"{precision:.2f}. Whether that is useful depends on the costs."
        ),
    )


def report_of_a_classifier(rng: Generator) -> Variant:
    story, percent = pick(rng, SCREENINGS), int(rng.integers(2, 8))
    risk = pick(rng, [10, 15, 20])
    steps = [
        ReportStep(
            "The probabilities are not real risks",
            [
                "We fitted an unweighted logistic regression, checked its calibration, and flag "
                f"risks of {risk}% or more.",
                "We fitted with balanced class weights, use the scores only to rank, and chose a "
                "cutoff on validation rows.",
            ],
            "No distorted probability is read as a risk.",
            [
                f"We fitted with balanced class weights, and flag a predicted {risk}% or more, "
                "since that real risk is worth acting on.",
                "We fitted to equal numbers of each class, and tell users that a predicted "
                f"{risk}% is a risk of {risk}%.",
            ],
            "Balancing the classes describes a world in which half of the cases are positive, so "
            "its probabilities are far too high.",
        ),
        ReportStep(
            "The test rows have the wrong mix",
            [
                "Our precision comes from test rows set aside by a stratified split.",
                f"Our precision comes from held-out rows, of which {percent}% are positive.",
            ],
            "The test rows have the mix of classes that the model will meet.",
            [
                "Our precision comes from held-out rows, of which 50% are positive.",
                "Our precision comes from test rows in which we kept one negative case for each "
                "positive.",
            ],
            "Precision depends on how rare the class is, and a balanced test set flatters it.",
        ),
        ReportStep(
            "The evidence of skill is empty",
            [
                "As evidence of skill, its test AUC is 0.84, against 0.5 for guessing.",
                "As evidence of skill, it flags 70% of the positive test cases and "
                f"{percent + 4}% of the negative ones.",
            ],
            "A rule that knew nothing could not do that.",
            [
                f"As evidence of skill, it was right on {100 - percent}% of last month's "
                f"{story.cases}.",
                "As evidence of skill, a low enough threshold lets it find every positive case.",
            ],
            "A rule that flags nothing, or one that flags everything, would do as well.",
        ),
    ]
    return refereed(
        rng,
        f"A report predicts {story.event}, which occurs in {percent}% of {story.cases}, from "
        f"{100 * int(rng.integers(40, 200)):,} records.",
        steps,
        "With a rare class, keep the real mix in the probabilities and in the test rows, and "
        "compare with a rule that knows nothing.",
    )


ITEMS = [
    Problem(
        id="odds_for_a_difference",
        draw=odds_for_a_difference,
        section="Logistic regression",
        objectives=[1],
    ),
    Problem(
        id="probability_from_a_fit",
        draw=probability_from_a_fit,
        section="Logistic regression",
        objectives=[1],
    ),
    Problem(
        id="sentence_for_a_logit",
        draw=sentence_for_a_logit,
        section="Logistic regression",
        objectives=[1],
        is_decision=True,
    ),
    Problem(
        id="share_from_a_matrix",
        draw=share_from_a_matrix,
        section="Accuracy flatters",
        objectives=[2],
    ),
    Problem(
        id="cases_worth_a_flag",
        draw=cases_worth_a_flag,
        section="The threshold is your choice",
        objectives=[2],
        is_decision=True,
    ),
    Problem(
        id="threshold_from_counts",
        draw=threshold_from_counts,
        section="The threshold is your choice",
        objectives=[2],
        is_decision=True,
    ),
    Problem(
        id="area_from_scores",
        draw=area_from_scores,
        section="Every threshold at once",
        objectives=[3],
    ),
    Problem(
        id="loss_of_probabilities",
        draw=loss_of_probabilities,
        section="Are the probabilities right?",
        objectives=[3],
    ),
    Problem(
        id="scores_after_a_change",
        draw=scores_after_a_change,
        section="Are the probabilities right?",
        objectives=[3],
        is_decision=True,
    ),
    Problem(
        id="claims_from_two_rocs",
        draw=claims_from_two_rocs,
        section="Every threshold at once",
        objectives=[3],
        is_decision=True,
    ),
    Problem(
        id="precision_in_another_place",
        draw=precision_in_another_place,
        section="Every threshold at once",
        objectives=[4],
    ),
    Problem(
        id="claims_about_a_rare_class",
        draw=claims_about_a_rare_class,
        section="Accuracy flatters",
        objectives=[4],
        is_decision=True,
    ),
    Problem(
        id="report_of_a_classifier",
        draw=report_of_a_classifier,
        section="Are the probabilities right?",
        objectives=[4],
        is_decision=True,
    ),
]
