"""Lesson A3: its figures against its prose, its keys, and answers as students write them."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from scipy import optimize

from course_lib import check
from tests.lessons.lesson_cells import run_cells

NAME = "a3_a_line_by_hand"

x, y = map(run_cells(NAME, "x = np.array([1, 2").get, "xy")


def sse(intercept, slope):
    return np.sum((y - intercept - slope * x) ** 2)


def test_the_numbers_worked_by_hand():
    assert [sse(5, 0), sse(2, 1), sse(0.5, 1.5)] == [30, 10, 7.5]
    assert optimize.minimize(lambda b: sse(*b), [0, 0]).x == pytest.approx([0.5, 1.5], abs=1e-4)
    assert check("guess_sse", sse(1, 1)).status == "correct"
    best = optimize.minimize_scalar(lambda slope: sse(3, slope))
    assert best.fun == pytest.approx(13.2, abs=0.03)  # the ring that the map draws
    assert check("slope_from_map", best.x).status == "correct"


def line_from_correlation(x, y):
    slope = np.corrcoef(x, y)[0, 1] * y.std() / x.std()
    return [np.mean(y - slope * x), slope]


def father_by_formula(sons, son_height):
    return (
        smf.ols("father_height ~ height", sons)
        .fit()
        .predict(pd.DataFrame({"height": [son_height]}))
    )


@pytest.mark.parametrize(
    ("exercise", "answer"),
    [
        ("line_by_hand", line_from_correlation),
        ("father_estimate", father_by_formula),
        ("imbalance", lambda X, y, b: X.T @ y - X.T @ X @ b),
        ("project", lambda y, v: np.outer(v, v) @ y / np.sum(v**2)),
    ],
)
def test_another_right_answer_passes(exercise, answer):
    assert check(exercise, answer).status == "correct"


def test_the_squares_add_up_to_the_sse():
    move = run_cells(NAME, "x = np.array([1, 2", "def move_the_line")["move_the_line"]
    panel, caption = move(0.5, 1.5)
    squares = panel.layers[0]
    assert np.abs(np.diff(squares.x, axis=0) * np.diff(squares.y, axis=0)).sum() == 7.5
    assert caption.startswith("SSE = 7.50")
