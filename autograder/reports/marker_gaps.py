"""Whether one TA's marks run apart from the others'.

Marks are compared within each question, between students with like automatic scores: a regression
of the mark on who gave it, with a standard error that is clustered by student.
`benchmarks/class_report.py` measures the false alarms and the power.
"""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean, linear_regression

MIN_STUDENTS = 10  # marked by this TA, and by the others, on the same questions
MIN_GAP = 0.05  # of the points: a smaller gap is not worth marking again for
LEVEL = 0.05  # for all the TAs of a notebook together


@dataclass(frozen=True)
class MarkGiven:
    marker: str
    student: str
    question: str
    share: float  # of the question's points
    automatic: float  # the student's share of the points that no TA marks


@dataclass(frozen=True)
class MarkerGap:
    """How much more of the points `marker` gives than `others` do."""

    marker: str
    others: list[str]
    gap: float
    margin: float  # of error, widened for the number of TAs compared
    students: int
    other_students: int


@dataclass(frozen=True)
class MarkerComparison:
    compared: list[str]  # those who share questions with others, on enough students
    apart: list[MarkerGap]


def compare_markers(marks: Sequence[MarkGiven]) -> MarkerComparison:
    """A TA who is found apart is set aside, so that one harsh TA makes no others look lenient."""
    gaps = _gaps(marks)
    comparison = MarkerComparison([gap.marker for gap in gaps], [])
    while clear := [one for one in gaps if abs(one.gap) > max(one.margin, MIN_GAP)]:
        furthest = max(clear, key=lambda one: round(abs(one.gap), 9))
        comparison.apart.append(furthest)
        marks = [mark for mark in marks if mark.marker != furthest.marker]
        gaps = _gaps(marks)
    return comparison


def _gaps(marks: Sequence[MarkGiven]) -> list[MarkerGap]:
    markers = sorted({mark.marker for mark in marks})
    comparisons = 1 if len(markers) == 2 else len(markers)
    return [gap for marker in markers if (gap := _gap(marks, marker, LEVEL / comparisons))]


def _gap(marks: Sequence[MarkGiven], marker: str, level: float) -> MarkerGap | None:
    questions = _shared_questions(marks, marker)
    shared = [mark for question in questions for mark in question]
    own = {mark.student for mark in shared if mark.marker == marker}
    others = {mark.student for mark in shared if mark.marker != marker}
    fewest = min(len(own), len(others))
    if fewest < MIN_STUDENTS:
        return None
    # Take the question and the automatic score out of both sides, then regress one on the other.
    whose = [x for q in questions for x in _adjusted(q, [float(m.marker == marker) for m in q])]
    shares = [y for q in questions for y in _adjusted(q, [m.share for m in q])]
    information = sum(x * x for x in whose)
    if information < 1e-9:  # the automatic score alone says who marked whom
        return None
    gap = sum(x * y for x, y in zip(whose, shares, strict=True)) / information
    influence: dict[str, float] = defaultdict(float)
    for mark, x, y in zip(shared, whose, shares, strict=True):
        influence[mark.student] += x * (y - gap * x) / information
    error = math.sqrt(sum(one * one for one in influence.values()) * fewest / (fewest - 1))

    from scipy.special import stdtrit  # slow to import, and most reports have one TA

    margin = float(stdtrit(fewest - 1, 1 - level / 2)) * error
    names = sorted({mark.marker for mark in shared} - {marker})
    return MarkerGap(marker, names, gap, margin, len(own), len(others))


def _shared_questions(marks: Sequence[MarkGiven], marker: str) -> list[list[MarkGiven]]:
    """The marks of each question that this TA and another have both marked more than once."""
    by_question = defaultdict(list)
    for mark in marks:
        by_question[mark.question].append(mark)
    return [
        question
        for question in by_question.values()
        if 1 < sum(mark.marker == marker for mark in question) < len(question) - 1
    ]


def _adjusted(question: Sequence[MarkGiven], values: Sequence[float]) -> list[float]:
    """The residuals of `values` from their line on the students' automatic scores."""
    automatic = [mark.automatic for mark in question]
    is_varied = max(automatic) - min(automatic) > 1e-9
    slope, intercept = linear_regression(automatic, values) if is_varied else (0, fmean(values))
    return [value - intercept - slope * x for x, value in zip(automatic, values, strict=True)]
