"""False alarms and power of the class report's two findings, on simulated classes.

    python benchmarks/class_report.py [CLASSES] [SEED]

Students have a normal ability. They pass each question by a three-parameter logistic model, with
questions of varied difficulty and discrimination, half of them choices that can be guessed.
"""

import sys
from collections.abc import Callable
from functools import partial

import numpy as np
from scipy.special import expit

from autograder.reports.item_analysis import (
    NoDiscrimination,
    QuestionResponses,
    Response,
    faulty_questions,
)
from autograder.reports.marker_gaps import MarkGiven, compare_markers

SIZES = (20, 40, 80, 160, 400)
KEY, WRONG = "a", np.array(["b", "c", "d"])
Rng = np.random.Generator


def passes(rng: Rng, ability: np.ndarray, questions: int) -> np.ndarray:
    """A row for each student. The questions at even positions are choices."""
    slope = rng.lognormal(np.log(1.5), 0.3, questions)
    difficulty = rng.normal(-0.6, 0.8, questions)
    guess = np.where(np.arange(questions) % 2, 0, 0.25)
    chance = guess + (1 - guess) * expit(slope * (ability[:, None] - difficulty))
    return rng.random(chance.shape) < chance


def answered(
    rng: Rng, students: int, questions: int, fault: str = ""
) -> dict[str, QuestionResponses]:
    """With a `fault`, the first question is "unrelated" to ability, or has the "wrong key"."""
    passed = passes(rng, rng.normal(size=students), questions)
    if fault == "unrelated":
        passed[:, 0] = rng.random(students) < 0.6
    # Wrong options differ in their pull, so a hard and sound question may have one that wins.
    wrong = [rng.choice(WRONG, students, p=rng.dirichlet([3, 3, 3])) for _ in range(questions)]
    chosen = np.where(passed, KEY, np.column_stack(wrong))
    if fault == "wrong key":
        passed[:, 0] = chosen[:, 0] == WRONG[0]
    strength = (passed.sum(axis=1, keepdims=True) - passed) / (questions - 1)
    return {
        str(at): QuestionResponses(
            [
                Response(own, right, frozenset(() if right or at % 2 else [option]))
                for own, right, option in zip(
                    *(table[:, at].tolist() for table in (strength, passed, chosen)), strict=True
                )
            ]
        )
        for at in range(questions)
    }


def blames_any(rng: Rng, students: int, questions: int) -> bool:
    return bool(faulty_questions(answered(rng, students, questions)))


def finds(rng: Rng, students: int, questions: int, fault: str) -> bool:
    signs = faulty_questions(answered(rng, students, questions, fault)).get("0", [])
    return any(fault != "unrelated" or isinstance(sign, NoDiscrimination) for sign in signs)


def hand_marks(
    rng: Rng, students: int, markers: int, harshness: float = 0, weaker: float = 0
) -> list[MarkGiven]:
    """Two essays of 4 points. TA 0 takes `harshness` off, and has students `weaker` by some SDs."""
    marker = np.arange(students) % markers
    ability = rng.normal(size=students) - weaker * (marker == 0)
    automatic = passes(rng, ability, 10).mean(axis=1)
    writing = 0.6 * ability + 0.5 * rng.normal(size=students)
    marks = []
    for essay in ("one", "two"):
        merit = 0.65 + 0.22 * (writing + 0.6 * rng.normal(size=students))
        shares = np.clip(np.round(4 * (merit - harshness * (marker == 0))) / 4, 0, 1)
        rows = zip(marker.tolist(), shares.tolist(), automatic.tolist(), strict=True)
        marks += [MarkGiven(str(ta), str(n), essay, *rest) for n, (ta, *rest) in enumerate(rows)]
    return marks


def names_any(rng: Rng, students: int, markers: int, weaker: float = 0) -> bool:
    return bool(compare_markers(hand_marks(rng, students, markers, weaker=weaker)).apart)


def names_the_harsh_one(rng: Rng, students: int, markers: int, harshness: float) -> bool:
    apart = compare_markers(hand_marks(rng, students, markers, harshness)).apart
    return any(gap.marker == "0" and gap.gap < 0 for gap in apart)


TRIALS: dict[str, Callable[[Rng, int], bool]] = {
    "False alarm: 6 sound questions": partial(blames_any, questions=6),
    "False alarm: 12 sound questions": partial(blames_any, questions=12),
    "Power: 1 of 12 is unrelated to ability": partial(finds, questions=12, fault="unrelated"),
    "Power: 1 of 12 has the wrong key": partial(finds, questions=12, fault="wrong key"),
    "False alarm: 2 like TAs": partial(names_any, markers=2),
    "False alarm: 4 like TAs": partial(names_any, markers=4),
    "False alarm: 4 like TAs, one's students 0.5 SD weaker": partial(
        names_any, markers=4, weaker=0.5
    ),
    "Power: 1 of 2 TAs takes off 20%": partial(names_the_harsh_one, markers=2, harshness=0.2),
    "Power: 1 of 4 TAs takes off 20%": partial(names_the_harsh_one, markers=4, harshness=0.2),
    "Power: 1 of 4 TAs takes off 10%": partial(names_the_harsh_one, markers=4, harshness=0.1),
}


def main(classes: int = 1000, seed: int = 2) -> None:
    print("| Students |", " | ".join(map(str, SIZES)), "|")
    print("|---" * (len(SIZES) + 1) + "|")
    for number, (label, trial) in enumerate(TRIALS.items()):
        rng = np.random.default_rng([seed, number])
        rates = [np.mean([trial(rng, size) for _ in range(classes)]) for size in SIZES]
        print(f"| {label} |", " | ".join(f"{rate:.1%}" for rate in rates), "|", flush=True)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
