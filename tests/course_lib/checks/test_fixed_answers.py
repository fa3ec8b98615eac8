import numpy as np
import pandas as pd
import pytest

from autograder.scheme import Mistake, Question, Value
from course_lib.errors import WorkbookError
from tests.course_lib.checks.schemes import key_of, verdict_on

WHY = {"a": "About a.", "b": "About b.", "c": "About c."}
HALF = Mistake("halved", 0.265, "One tail only.", share=0.5)
NUMBER = key_of(Value(id="p", points=2, answer=0.53, within=0.01, mistakes=[HALF]))
CHOICE = key_of(Value(id="pick", points=2, answer="b", explanations=WHY))
SEVERAL = key_of(Value(id="picks", points=2, answer={"a", "c"}, explanations=WHY))
WORDS = key_of(
    Value(id="sign", points=2, answer="a fan", explanations={"a fan": "Yes.", "a curve": "No."})
)


@pytest.mark.parametrize(
    ("key", "answers"),
    [
        (NUMBER, [0.53, 0.54, 0.52, np.float32(0.53), pd.Series([0.531]), " 0.53"]),
        (CHOICE, ["b", "B", " (b) ", "b.", ["b"]]),
        (SEVERAL, [["c", "a"], {"a", "c"}, "a, c", "AC", "a and c", ("a", "c", "a")]),
        (WORDS, ["a fan", "A  Fan", "a\xa0fan"]),
    ],
)
def test_a_right_answer_passes_as_people_type_it(key, answers):
    assert [verdict_on(answer, key).score for answer in answers] == [2] * len(answers)


@pytest.mark.parametrize(
    ("key", "answer", "score", "message"),
    [
        (NUMBER, 0.27, 1, "One tail only."),
        (NUMBER, 0.545, 0, "not the number"),
        (NUMBER, (0, 53), 0, "is 2 numbers"),
        (NUMBER, np.nan, 0, "not finite"),
        (NUMBER, np.mean, 0, "one number"),
        (CHOICE, "a", 0, "About a."),
        (CHOICE, "abc", 0, "one of"),
        (CHOICE, 2, 0, "one of"),
        (SEVERAL, "abc", 0, "About b."),
        (SEVERAL, ["a"], 0, "is missing"),
        (SEVERAL, [], 0, "is missing"),
    ],
)
def test_a_wrong_answer_is_told_why(key, answer, score, message):
    verdict = verdict_on(answer, key)
    assert (verdict.status, verdict.score) == ("not yet", score)
    assert message in verdict.message


@pytest.mark.parametrize("key", [NUMBER, CHOICE, SEVERAL])
def test_a_blank_is_not_started(key):
    assert {verdict_on(blank, key).status for blank in (..., "?", "")} == {"not started"}


def test_a_mistake_that_the_margin_would_accept_is_refused():
    with pytest.raises(WorkbookError, match='"halved" is too near'):
        key_of(Value(id="p", points=1, answer=0.53, within=0.2, mistakes=[HALF]))


@pytest.mark.parametrize(
    ("answers", "score", "is_reviewed"),
    [
        (["b", "a"], 0, True),
        (["a", "b"], 2, False),
        (["?", "b"], 2, False),
        (["b", np.arange(3)], 2, False),  # the name was used again for something else
        (["a", "c"], 0, False),
    ],
)
def test_of_two_answers_the_last_counts(answers, score, is_reviewed):
    verdict, _ = CHOICE.counted([CHOICE.attempt(answer) for answer in answers])
    assert (verdict.score, bool(verdict.review)) == (score, is_reviewed)


def test_every_wrong_and_missed_option_is_recorded_and_the_missed_are_not_told():
    key = key_of(Value(id="picks", points=2, answer={"a"}, explanations=WHY))
    verdict = verdict_on("bc", key)
    assert (verdict.wrongly_chosen, verdict.missed) == (("b", "c"), ("a",))
    assert [why in verdict.message for why in WHY.values()] == [False, True, True]


@pytest.mark.parametrize("points", [2, None])
def test_a_question_may_accept_either_of_two_options(points):
    key = key_of(Question(id="q", points=points, answer={"b", "c"}, explanations=WHY))
    statuses = [verdict_on(answer, key).status for answer in ("a", "b", "c", "bc")]
    assert statuses == ["not yet", "correct", "correct", "not yet"]


def test_a_number_may_accept_a_second_answer():
    key = key_of(Value(id="p", points=2, answer=0.53, also_right=[0.6], within=0.01))
    assert [verdict_on(answer, key).score for answer in (0.53, 0.565, 0.6)] == [2, 0, 2]
