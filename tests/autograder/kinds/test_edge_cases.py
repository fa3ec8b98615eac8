"""Edge cases refuse a function that only ordinary data suits, and spare those that are right."""

import json
import statistics
from statistics import mean as average

import numpy as np
import pandas as pd
import pytest

from autograder.kinds.item import KeyRequest
from autograder.scheme import Exercise, Right, edge
from course_lib.checks.arguments import decode, encode
from course_lib.checks.attempts import Attempt
from course_lib.checks.key_files import to_json
from course_lib.checks.verdicts import Cause, Review


def variation(x):
    return np.mean(x) / np.std(x)


def by_statistics(x):
    return statistics.mean(x) / np.std(x)


def by_an_inner_import(x):
    from statistics import mean

    return mean(x) / np.std(x)


def key_with(edge_cases, secret="practice"):
    exercise = Exercise(
        id="variation",
        points=2,
        calls=lambda rng: [(rng.normal(9, 3, n).round(3),) for n in (8, 25)],
        right=[Right(variation, "Yes.")],
        edge_cases=edge_cases,
    )
    return exercise.key(KeyRequest(secret=secret, cell="def variation(x): pass"))


KEY = key_with([*edge.any_numbers("x"), edge.many_rows("x"), edge.few_rows(2, "x")])
WRONG = {
    "very small": lambda x: x.mean() / (x.std() + 1e-12),
    "very large": lambda x: variation(x.clip(max=1e6)),
    "far below zero": lambda x: abs(variation(x)),
    "integers": lambda x: variation(x) + np.full_like(x, 0.5)[0] - 0.5,
    "one extreme": lambda x: variation(x[abs(x - x.mean()) < 4 * x.std()]),
    "1,200 rows": lambda x: variation(x[:1000]),
    "IndexError": lambda x: variation(x) + 0 * x[2],
}
RIGHT = [
    variation,
    lambda x: round(variation(x), 3),
    by_statistics,
    by_an_inner_import,
    lambda x: by_statistics(x),
    lambda x: average(x) / np.std(x),
    lambda x: x.mean() / np.sqrt(np.mean(x**2) - x.mean() ** 2),
]


def as_graded(answer):
    sent = json.dumps(KEY.run(answer, KEY.inputs).to_json())
    grading = key_with([], "secret")
    public = KEY.judge(Attempt.from_json(json.loads(sent)))
    return grading.scored(public, grading.judge(grading.attempt(answer)))


@pytest.mark.parametrize(("words", "answer"), WRONG.items(), ids=WRONG)
def test_the_card_names_the_edge_case_and_the_grader_agrees(words, answer):
    card = KEY.judge(KEY.attempt(answer))
    assert (card.cause, card.score, card.review) == (Cause.WRONG_ON_EDGE_CASE, 1, Review.EDGE_CASE)
    assert words in card.message
    assert as_graded(answer) == card


@pytest.mark.parametrize("answer", RIGHT)
def test_a_right_function_passes_in_any_style(answer):
    assert KEY.judge(KEY.attempt(answer)).cause is as_graded(answer).cause is Cause.RIGHT


def test_zeros_fill_no_column():
    changed = edge.some_zeros("X").change({"X": np.ones((3, 3))})["X"]
    assert changed.sum(axis=0).tolist() == [2, 2, 2]


def test_every_table_has_its_columns_reversed():
    table = pd.DataFrame({"a": [1], "b": [2]})
    call = edge.reversed_columns().change({"train": table, "test": table, "names": ["a", "b"]})
    assert [list(value) for value in call.values()] == [["b", "a"], ["b", "a"], ["a", "b"]]


def test_a_wrong_function_is_spared_the_edge_cases():
    sizes = []
    KEY.attempt(lambda x: sizes.append(len(x)) or x.sum())
    assert sizes == [8, 25]


def test_edge_cases_are_in_neither_a_grading_key_nor_a_form_only_one():
    assert not key_with([edge.wild_value("x")], "secret").edge_cases
    assert not KEY.form_only().edge_cases


def test_many_rows_take_no_room():
    assert len(to_json(key_with([edge.many_rows("x")]))) < len(to_json(key_with([]))) + 600


def test_an_unknown_name_is_refused():
    with pytest.raises(ValueError, match="`z`, which is no argument or column"):
        key_with([edge.small_units("z")])


def test_changes_combine_and_reach_a_column():
    table = pd.DataFrame({"a": [1.5, 2.25, 4.0], "b": [7.0, 8.0, 9.0]})
    both = edge.small_units("a", by=10) & edge.repeated_rows("table")
    changed = decode(encode(both.change({"table": table})["table"]))
    assert changed["a"].tolist() == [0.15, 0.225, 0.4, 0.15, 0.15, 0.225, 0.4]
    assert changed["b"].tolist() == [7, 8, 9, 7, 7, 8, 9]
    assert changed.index.min() >= len(changed)


def test_a_design_in_other_units_keeps_its_column_of_ones():
    changed = edge.small_units("X", by=1000).change({"X": np.array([[1.0, 1.0], [1.0, 3.0]])})
    assert changed["X"].tolist() == [[1, 0.001], [1, 0.003]]


def test_nested_names_still_mean_the_same_columns():
    table = pd.DataFrame({"a": [1.5], "b": [7.0], "c": [0.0]})
    call = {"table": table, "response": "a", "predictors": ["c", "b"]}
    rows, response, predictors = edge.nested_names().change(call).values()
    assert [response, *predictors] == ["x11", "x1", "x111"]
    assert rows[[response, *predictors]].values.tolist() == [[1.5, 0, 7]]


def test_a_case_may_excuse_an_error_and_still_refuse_a_wrong_result():
    key = key_with([edge.few_rows(2, "x").or_an_error()])
    assert key.judge(key.attempt(WRONG["IndexError"])).cause is Cause.RIGHT
    silent = key.attempt(lambda x: variation(x) * (len(x) > 2))
    assert key.judge(silent).cause is Cause.WRONG_ON_EDGE_CASE


def test_a_constant_and_a_zero_sum_are_exact():
    call = {"x": np.array([47.31, 0.1, 52.77])}
    level = edge.constant("x").change(call)["x"]
    assert (2.5 * level - 1.5 * level == level.mean()).all()
    assert edge.zero_sum("x").change(call)["x"].sum() == 0


def test_tables_gain_the_same_columns_and_the_response_follows_them():
    X = pd.DataFrame({"a": np.arange(30.0)})
    call = {"X": X, "X_new": X[:4], "y": X["a"] % 3}
    X, X_new, y = edge.more_columns("X", "X_new", count=2, response="y").change(call).values()
    assert list(X) == list(X_new) == ["a", "extra_1", "flag"]
    assert X["flag"].dtype.kind == "i" and y.corr(X["flag"]) > 0.5
