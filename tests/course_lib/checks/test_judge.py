import sys
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

from autograder.scheme import Mistake, figure
from course_lib.checks.arguments import decode, encode
from course_lib.checks.attempts import Attempt
from course_lib.errors import WorkbookError
from tests.course_lib.checks.schemes import key_for, verdict_on

MEAN = key_for(
    np.mean, [Mistake("median", np.median, "That is the median.", share=0.5)], plausible=(0, 10)
)
SQUARES = key_for(np.square)
SUMMARY = key_for(lambda x: {"low": x.min(), "high": x.max()})
POSITIONS = key_for(lambda x: set(np.flatnonzero(x > 5)))
POINTS = key_for(lambda x: figure(points=(x, x**2), boxes=[x], histograms=[x], curves=[(x, x)]))


@pytest.mark.parametrize(
    ("key", "answer"),
    [
        (MEAN, lambda x: float(sum(x) / len(x))),
        (MEAN, lambda x: np.float32(x.mean())),
        (MEAN, lambda x: np.array([[x.mean()]])),
        (MEAN, lambda x: pd.DataFrame(x).mean()),
        (MEAN, lambda x: round(x.mean(), 2)),
        (MEAN, lambda x: float(f"{x.mean():.3g}")),
        (SQUARES, lambda x: [value**2 for value in x]),
        (SQUARES, lambda x: pd.Series(x**2, index=range(len(x), 0, -1))),
        (SQUARES, lambda x: (x**2)[:, None]),
        (SQUARES, lambda x: np.matrix(x**2)),
        (SQUARES, lambda x: np.round(x**2, 3)),
        (SUMMARY, lambda x: pd.Series({"high": x.max(), "low": x.min()})),
        (SUMMARY, lambda x: (x.min(), x.max())),
        (POSITIONS, lambda x: np.flatnonzero(x > 5)[::-1]),
    ],
)
def test_a_right_result_passes_in_any_container_or_sensibly_rounded(key, answer):
    assert verdict_on(answer, key).score == 2


@pytest.mark.parametrize(
    ("key", "answer", "message"),
    [
        (MEAN, lambda x: print(x.mean()), "returned `None`"),
        (MEAN, lambda x: str(x.mean()), "returned text. It should return one number"),
        (MEAN, lambda x: x, "returned 9 numbers. It should return one number"),
        (MEAN, lambda x: x.mean, "an object of type builtin_function_or_method"),
        (MEAN, lambda x: np.nan, "NaN"),
        (MEAN, lambda x: 5.123, "same result for every input"),
        (MEAN, lambda x: round(x.mean()), "rounded too far"),
        (MEAN, lambda x: x.mean() * 1.0001, "the value is not"),
        (MEAN, lambda x: np.zeros(10**7), "too large"),
        (MEAN, lambda: 1, "Keep the arguments"),
        (MEAN, lambda x: sys.exit(), "SystemExit"),
        (MEAN, 5.1, "needs the function itself"),
        (SQUARES, lambda x: np.outer(x, x), "returned 9 by 9 values. It should return 9 numbers"),
        (SUMMARY, lambda x: {"low": x.max(), "high": x.min()}, "the value is not"),
        (SUMMARY, lambda x: {"max": x.min(), "low": x.max()}, "the value is not"),
        (POSITIONS, lambda x: np.flatnonzero(x > 3), "the value is not"),
    ],
)
def test_a_wrong_result_is_told_its_first_fault(key, answer, message):
    verdict = verdict_on(answer, key)
    assert (verdict.status, verdict.score) == ("not yet", 0)
    assert message in verdict.message


def test_a_named_mistake_earns_its_share_even_when_rounded():
    verdict = verdict_on(lambda x: round(np.median(x), 3), MEAN)
    assert (verdict.mistake, verdict.score, verdict.review) == ("median", 1, None)


def test_one_method_must_explain_every_call():
    verdict = verdict_on(lambda x: x.mean() if len(x) < 20 else np.median(x), MEAN)
    assert (verdict.mistake, verdict.score) == (None, 0)


def test_only_a_plausible_unknown_result_is_noted_for_the_ta():
    assert verdict_on(lambda x: x[1:].mean(), MEAN).review
    assert not verdict_on(lambda x: 100 * x.mean(), MEAN).review


def test_an_exception_shows_the_students_line_and_not_the_librarys():
    def answer(x):
        table = pd.DataFrame({"x": x})
        return table["X"].mean()

    assert (
        verdict_on(answer, MEAN).message
        == "Your line `return table[\"X\"].mean()` raised `KeyError: 'X'`."
    )


def test_a_stub_left_above_the_answer_is_named():
    def answer(x):
        raise NotImplementedError()
        return x.mean()

    assert "Delete that line" in verdict_on(answer, MEAN).message


def test_an_answer_that_changes_its_input_harms_no_later_call():
    def answer(x):
        mean = x.mean()
        x[:] = 0
        return mean

    assert [verdict_on(answer, MEAN).score for _ in range(2)] == [2, 2]


def test_a_flood_of_output_is_cut_short():
    assert len(MEAN.attempt(lambda x: print("x" * 10**6)).output) == 1500


def test_a_scheme_whose_mistake_equals_its_answer_is_refused_by_name():
    with pytest.raises(WorkbookError, match='exercise trial.*a right answer and "average"'):
        key_for(np.mean, [Mistake("average", np.average, "No.")])


FIELDS = st.sampled_from(["labels", "values", "set", "other", "boxes", "points", "lines", "bars"])
JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=3),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(FIELDS, inner, max_size=4),
)


@pytest.mark.parametrize("key", [MEAN, SQUARES, SUMMARY, POSITIONS, POINTS])
@given(sent=JSON)
def test_nothing_that_a_students_process_sends_breaks_the_judge(key, sent):
    drawn = {"boxes": sent, "points": sent, "lines": [sent], "bars": [sent]}
    for result in (sent, drawn):
        message = {"results": [result] * 3, "failure": None, "output": "", "uses": [sent]}
        assert key.judge(Attempt.from_json(message)).score == 0
    assert key.judge(Attempt.from_json(sent)).score == 0


@given(arrays.arrays(st.sampled_from([float, int, bool]), st.tuples(st.integers(1, 4), st.just(2))))
def test_arguments_come_back_as_they_went_in(matrix):
    frame = pd.DataFrame(matrix, columns=["a", "b"], index=range(7, 7 + len(matrix))).assign(
        c="text"
    )
    array, table, column, options = decode(encode((matrix, frame, frame["b"], {"k": [1, (2,)]})))
    np.testing.assert_array_equal(array, matrix, strict=True)
    pd.testing.assert_frame_equal(table, frame)
    pd.testing.assert_series_equal(column, frame["b"])
    assert options == {"k": [1, (2,)]}


def test_one_wrong_result_is_not_called_constant():
    outcomes = [replace(it, variants=[it.variants[0][:1]]) for it in MEAN.outcomes]
    key = replace(MEAN, calls=MEAN.calls[:1], outcomes=outcomes)
    assert "the value is not" in verdict_on(lambda x: x.mean() + 1, key).message
