"""Generators for lesson 05: splitting grouped rows and time series."""

import numpy as np
from numpy.random import Generator

from autograder.exercises.bank.option_sets import ReportStep, by_signs, refereed
from autograder.exercises.bank.shared_stories import GROUPINGS, TIME_SERIES, Grouping
from autograder.scheme import Figure, Layer, Panel, Variant, pick


def _use(rng: Generator, story: Grouping, *, new_group: bool, later: bool) -> str:
    """What a model of groups that are measured every month will be used for."""
    one, many = story.group, story.groups
    uses = {
        (False, False): [
            f"fill in scattered months that were lost from these {many}' records",
            f"estimate a missing month at one of these {many}, with the months before and after "
            "it at hand",
        ],
        (True, False): [
            f"estimate those same months for {many} that were never surveyed",
            f"reconstruct the same period for another {one}, for which there is no record",
        ],
        (False, True): [
            f"forecast the coming months at these same {many}",
            f"predict, for each of these {many}, the months after its record ends",
        ],
        (True, True): [
            f"forecast the coming months at {many} that have no record yet",
            f"predict next month's value at a new {one}, for which there is no past record",
        ],
    }
    return pick(rng, uses[new_group, later])


def _imitates(story: Grouping, new_group: bool, later: bool) -> str:
    return (
        f"That imitates predicting for {'new' if new_group else 'known'} {story.groups}, in months "
        f"{'after' if later else 'within'} the recorded period."
    )


def split_for_the_use(rng: Generator) -> Variant:
    story, (new_group, later) = pick(rng, GROUPINGS), map(bool, rng.integers(2, size=2))
    splits = {
        (False, False): "Shuffle all the rows into folds",
        (True, False): f"Hold out whole {story.groups}, and train on all months of the others",
        (
            False,
            True,
        ): f"Hold out the last months of every {story.group}, and train on the earlier ones",
        (
            True,
            True,
        ): (
            f"Hold out the last months of some {story.groups}, and train on earlier months of the "
            "others"
        ),
    }
    right = splits[new_group, later]
    return Variant(
        prompt=(
            f"You have the mean {story.y} of the {story.rows} at each of {rng.integers(20, 60)} "
            f"{story.groups}, for each of {rng.integers(24, 61)} months. Each {story.group} has "
            "its own quirks, and all drift together over time. Your model will "
            f"{_use(rng, story, new_group=new_group, later=later)}. Which validation imitates that "
            "use?"
        ),
        answer=right,
        explanations=by_signs(
            {text: _imitates(story, *kind) for kind, text in splits.items()}, right
        ),
        solution=(
            "Ask what will be known at the moment of a prediction. The model "
            f"{'will not' if new_group else 'will'} have met the {story.group}, and "
            f"{'will not' if later else 'will'} have seen that period. The training rows must "
            "offer the same, no more and no less."
        ),
    )


def splits_in_a_picture(rng: Generator) -> Variant:
    story, (new_group, later) = pick(rng, GROUPINGS), map(bool, rng.integers(2, size=2))
    month, group = (it.ravel() for it in np.meshgrid(np.arange(1, 8), np.arange(1, 5)))
    is_held, is_late = group == rng.integers(1, 5), month > 5
    is_gap = month == rng.permutation([2, 3, 4, 6])[group - 1]
    # For each use: the validation rows, the training rows, and how that looks.
    splits = {
        (False, False): (
            is_gap,
            ~is_gap,
            f"validates on one inner month of each {story.group}, and trains on the rest",
        ),
        (True, False): (
            is_held,
            ~is_held,
            f"validates on all months of one {story.group}, and trains on the rest",
        ),
        (False, True): (
            is_late,
            ~is_late,
            f"validates on the last two months of every {story.group}, and trains on the rest",
        ),
        (True, True): (
            is_held & is_late,
            ~is_held & ~is_late,
            f"validates on the last two months of one {story.group}, and trains on earlier months "
            "of the others",
        ),
    }
    kinds = dict(
        zip(
            (f"Panel {it}" for it in "ABCD"),
            (list(splits)[at] for at in rng.permutation(4)),
            strict=True,
        )
    )
    panels = []
    for title, kind in kinds.items():
        held, trained, _ = splits[kind]
        layers = [
            Layer.points(month[trained], group[trained], "training"),
            Layer.points(month[held], group[held], "validation"),
        ]
        panels.append(Panel(layers, "month", f"{story.group} number", title))
    right = next(title for title, kind in kinds.items() if kind == (new_group, later))
    return Variant(
        prompt=(
            f"A table has the mean {story.y} of the {story.rows} at {rng.integers(20, 60)} "
            f"{story.groups}, month by month. Your model will "
            f"{_use(rng, story, new_group=new_group, later=later)}. Each panel sketches one split, "
            f"for four {story.groups} and seven months. Which imitates that use?"
        ),
        figure=Figure(
            panels, alt=" ".join(f"{title} {splits[kind][2]}." for title, kind in kinds.items())
        ),
        answer=right,
        explanations=by_signs(
            {title: _imitates(story, *kind) for title, kind in kinds.items()}, right
        ),
        shuffle=False,
        solution=(
            f"In use, the {story.group} is {'new' if new_group else 'known'}, and the month lies "
            f"{'after' if later else 'within'} the record. {right} matches: it "
            f"{splits[new_group, later][2]}."
        ),
    )


def report_of_a_forecast(rng: Generator) -> Variant:
    series, days, tested = (
        pick(rng, TIME_SERIES),
        int(rng.integers(600, 1200)),
        int(rng.integers(90, 150)),
    )
    y, window = series.y, int(rng.integers(3, 8))
    steps = [
        ReportStep(
            "A predictor would not be known in time",
            [
                f"One predictor is the mean {y} of the {window} days before the day to be "
                "forecast.",
                f"One predictor is the {y} on the same weekday of the week before.",
            ],
            "That predictor is known on the evening before.",
            [
                f"One predictor is the mean {y} of the {window} days that end with the day to be "
                "forecast.",
                f"One predictor is the mean {y} of the calendar week, Monday to Sunday, in which "
                "the day falls.",
            ],
            "That mean includes the very value to be forecast, which is leakage.",
        ),
        ReportStep(
            "The split trains on days that come after validation days",
            [
                f"We trained on the first {days - tested} days, and validated on the last "
                f"{tested}.",
                "We used five forward splits, each validating on the days after its training days.",
            ],
            "Training comes before validation, as it will in use.",
            [
                f"We validated on {tested} days drawn at random, and trained on the rest.",
                "We used five shuffled folds, so that every day was validated once.",
            ],
            "Each hidden day has later days in the training set, so the model only fills a gap.",
        ),
        ReportStep(
            "Predictors were chosen with the help of the validation days",
            [
                f"We chose 5 of 200 further predictors by their correlation with {y} on the "
                "training days.",
                "A pipeline, refitted on each training set, picked 5 of 200 further predictors.",
            ],
            "The predictors were picked from training rows alone.",
            [
                "Before splitting, we chose 5 of 200 further predictors by their correlation "
                f"with {y}.",
                f"We picked 5 of 200 further predictors once, by how well they fitted all {days} "
                "days.",
            ],
            "Picking predictors is part of fitting, and here it saw the hidden responses.",
        ),
    ]
    opening = (
        f"Each evening, a model is to forecast the next day's {y} of {series.subject}. Its makers "
        f"have {days} days of records, and estimate its error like this:"
    )
    return refereed(
        rng,
        opening,
        steps,
        "Validation must imitate the use: the model may see only what will be known at the "
        "moment of a forecast.",
    )
