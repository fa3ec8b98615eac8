"""Which questions look faulty, from how a class answered them.

Each sign is a one-sided test, with its level divided among all that the notebook makes. A small
class therefore shows none, where a plain ranking would always blame some question.
`benchmarks/class_report.py` measures the false alarms and the power.
"""

import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate
from statistics import NormalDist, median, pvariance
from typing import TypeVar

MIN_STUDENTS = 20  # who answered the question
MIN_IN_GROUP = 5  # who missed it, and who did not
MIN_OTHER_QUESTIONS = 3  # by which students are ranked
LEVEL = 0.02  # of each of the two signs, for a whole notebook
# The chance that a student who passed a question outranks one who missed it: 0.5 is no relation.
AS_OFTEN = 0.55
SOUND = 0.7  # no more than this is asked of a question, however good the others are

Name = TypeVar("Name")


@dataclass(frozen=True)
class Response:
    """One student's attempt at one question. A blank is no attempt."""

    strength: float  # their share of the points for the notebook's other questions
    passed: bool
    errors: frozenset[str] = frozenset()  # the options that they wrongly chose, or wrongly left out


@dataclass(frozen=True)
class QuestionResponses:
    responses: Sequence[Response]
    takes_several: bool = False  # "all that apply"


@dataclass(frozen=True)
class NoDiscrimination:
    """Strong students miss the question about as often as weak ones, or more."""

    strong_missed: float  # the share of the strongest third
    weak_missed: float


@dataclass(frozen=True)
class OptionBeatsKey:
    """More students went against the key on this option than with it."""

    option: str
    against_key: int
    with_key: int
    strong_agree: bool  # so did most of the strongest third


Sign = NoDiscrimination | OptionBeatsKey


@dataclass(frozen=True)
class _Discrimination:
    auc: float  # the area under the ROC curve
    error: float  # its standard error, where passing has no relation to strength


def faulty_questions(questions: Mapping[Name, QuestionResponses]) -> dict[Name, list[Sign]]:
    """The signs of a fault, for each question that shows any."""
    answered = {name: one for name, one in questions.items() if len(one.responses) >= MIN_STUDENTS}
    signs: dict[Name, list[Sign]] = {name: [] for name in answered}
    for name, sign in [*_beaten_keys(answered), *_undiscriminating(answered)]:
        signs[name].append(sign)
    return {name: found for name, found in signs.items() if found}


def _undiscriminating(questions: Mapping[Name, QuestionResponses]) -> Iterator[tuple[Name, Sign]]:
    """Those that tell strong from weak significantly worse than the notebook's others do.

    Failing to prove a relation would be no evidence: in a small class that is true of all.
    """
    measured = {n: found for n, q in questions.items() if (found := _discrimination(q.responses))}
    if len(measured) <= MIN_OTHER_QUESTIONS:
        return
    critical = NormalDist().inv_cdf(1 - LEVEL / len(measured))
    for name, own in measured.items():
        usual = min(SOUND, median(other.auc for n, other in measured.items() if n != name))
        if own.auc <= AS_OFTEN and own.auc + critical * own.error < usual:
            weak, strong = _outer_thirds(questions[name].responses)
            yield name, NoDiscrimination(_share_missed(strong), _share_missed(weak))


def _discrimination(responses: Sequence[Response]) -> _Discrimination | None:
    """The Mann-Whitney statistic of those who passed against those who missed."""
    count, passed = len(responses), sum(response.passed for response in responses)
    missed, ties = count - passed, Counter(response.strength for response in responses)
    if min(passed, missed) < MIN_IN_GROUP or len(ties) == 1:
        return None
    strengths = sorted(ties)
    last_ranks = accumulate(ties[strength] for strength in strengths)
    rank = {s: last - (ties[s] - 1) / 2 for s, last in zip(strengths, last_ranks, strict=True)}
    rank_sum = sum(rank[response.strength] for response in responses if response.passed)
    spread = pvariance([rank[response.strength] for response in responses])
    return _Discrimination(
        auc=(rank_sum - passed * (passed + 1) / 2) / (passed * missed),
        error=math.sqrt(spread / ((count - 1) * passed * missed)),
    )


def _beaten_keys(questions: Mapping[Name, QuestionResponses]) -> Iterator[tuple[Name, Sign]]:
    """A sign test of each option against the key."""
    contests = [
        (name, option)
        for name, question in questions.items()
        for option in sorted({option for one in question.responses for option in one.errors})
    ]
    for name, option in contests:
        question = questions[name]
        against, with_key = _votes(question, question.responses, option)
        if against > with_key and _sign_test(against, with_key) < LEVEL / len(contests):
            strong = _votes(question, _outer_thirds(question.responses)[1], option)
            yield name, OptionBeatsKey(option, against, with_key, strong[0] > strong[1])


def _votes(
    question: QuestionResponses, responses: Sequence[Response], option: str
) -> tuple[int, int]:
    """How many went against the key on this option, and how many with it."""
    against = sum(option in response.errors for response in responses)
    if question.takes_several:
        return against, len(responses) - against
    return against, sum(response.passed for response in responses)


def _sign_test(heads: int, tails: int) -> float:
    """The chance of at least this many heads from a fair coin."""
    tosses = heads + tails
    return sum(math.comb(tosses, count) for count in range(tails + 1)) / 2**tosses


def _outer_thirds(responses: Sequence[Response]) -> tuple[list[Response], list[Response]]:
    """The weakest and the strongest. Students who tie stay together."""
    strengths, third = sorted(response.strength for response in responses), len(responses) // 3
    return (
        [response for response in responses if response.strength <= strengths[third - 1]],
        [response for response in responses if response.strength >= strengths[-third]],
    )


def _share_missed(responses: Sequence[Response]) -> float:
    return sum(not response.passed for response in responses) / len(responses)
