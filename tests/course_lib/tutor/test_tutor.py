from dataclasses import replace

import matplotlib.pyplot as plt
import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from course_lib.checks.arguments import decode
from course_lib.checks.key_files import practice_key
from course_lib.tutor import small_case, worked_case
from tests.course_lib.tutor.cells import diagnosed, notebook, told

RIGHT = """\
def f(y, p):
    errors = y - p
    sse = np.sum(errors ** 2)
    df = len(y) - 2
    return np.sqrt(sse / df)
"""
LOOP = """\
def f(y, p):
    sse = 0
    for i in range(len(y)):
        sse += (y[i] - p[i]) ** 2
    return np.sqrt(sse / (len(y) - 2))
"""


@pytest.mark.parametrize(
    ("cell", "right", "wrong", "line", "fault"),
    [
        (RIGHT, "y - p", "y + p", 2, "sign"),
        (RIGHT, "np.sum(errors ** 2)", "np.sum(errors) ** 2", 3, "brackets"),
        (RIGHT, "errors ** 2", "errors ^ 2", 3, "^ for a power"),
        (RIGHT, "sum(", "mean(", 3, "wrong function"),
        (RIGHT, "len(y) - 2", "len(y) - 1", 4, "wrong number"),
        (RIGHT, "len(y)", "n", 4, "notebook's variable"),
        (RIGHT, "y - p", "y - p[:, None]", 2, "shape"),
        (RIGHT, "return np.sqrt(sse / df)", "print(np.sqrt(sse / df))", 5, "no return"),
        (LOOP, "(len(y) - 2)", "len(y) - 1 - 1", 5, "brackets"),
        (LOOP, "+=", "=", 4, "loop"),
        (LOOP, "    return", "        return", 5, "loop"),
        (LOOP, "range(len(y))", "range(1, len(y))", 3, "off by one"),
    ],
)
def test_a_slip_is_located_without_the_mended_code(key, cell, right, wrong, line, fault):
    verdict = told(key, cell.replace(right, wrong), n=30)
    assert (verdict.lines, verdict.fault) == ((line,), fault)
    assert right in wrong or right not in verdict.message


def test_two_faults_get_a_line_each(key):
    verdict = told(key, RIGHT.replace("y - p", "y + p").replace("- 2", "- 1"))
    assert verdict.lines == (2, 4)


def test_a_helper_in_the_cell_is_searched(key):
    helper = "def total(e):\n    return np.mean(e ** 2)\n\n"
    verdict = told(key, helper + RIGHT.replace("np.sum(errors ** 2)", "total(errors)"))
    assert verdict.lines == (2,)


def test_a_plot_is_located(plot_key):
    cell = "def f(y, p):\n    size = np.abs(y + p)\n    plt.scatter(p, size)\n    plt.xlabel('p')"
    verdict = told(plot_key, cell, plt=plt)
    assert verdict.lines == (2,)
    assert "Right so far: the horizontal coordinates" in verdict.message


def test_steps_locate_what_no_edit_mends(stepped_key):
    verdict = told(stepped_key, RIGHT.replace("len(y) - 2", "np.ptp(y) * np.pi + p.max()"))
    assert verdict.lines == (4,)
    assert "Right so far: the sum of squared errors (`sse`)" in verdict.message
    assert "the degrees of freedom" in verdict.message


def test_broadcasting_is_seen_in_the_values(key):
    cell = RIGHT.replace("    errors", "    y = np.vstack(y)\n    errors", 1)
    verdict = told(key, cell.replace("len(y) - 2", "np.ptp(y) * np.pi"))
    assert (verdict.lines, verdict.fault) == ((3,), "broadcasting")
    assert "(6, 1) and (6,)" in verdict.message


def test_an_exception_is_put_in_plain_words(key):
    verdict = told(key, "def f(y, p):\n    if y > p:\n        return 1")
    assert verdict.lines == (2,)
    assert "given a whole array" in verdict.message


def test_with_no_explanation_it_gives_a_case_and_points_nowhere(key):
    verdict = told(key, "def f(y, p):\n    return np.ptp(y)")
    assert verdict.lines == ()
    assert "never uses `p`" in verdict.message
    y, _ = decode(key.calls[0])
    assert f"you return `{y.max() - y.min():.6g}`" in verdict.message


def test_without_source_the_result_is_compared(key):
    namespace = notebook()
    exec(RIGHT.replace("return", "return 3 *"), namespace)
    assert "always 3 times the right one" in diagnosed(key, namespace["f"]).message


def test_right_answers_and_named_mistakes_keep_their_words(key):
    assert told(key, RIGHT).message == "Yes."
    assert told(key, RIGHT.replace("np.sqrt", "")).message == "A variance."


def test_an_exam_gets_no_diagnosis(key):
    verdict = told(replace(key, is_form_only=True), RIGHT.replace("errors ** 2", "errors ^ 2"))
    assert (verdict.lines, verdict.fault) == ((), "")


def test_only_practice_keys_hold_steps(stepped_key, grading_key):
    assert stepped_key.steps[1].values == [4, 11, 19]
    assert grading_key.steps == ()


@settings(max_examples=4, deadline=None, derandomize=True, database=None, phases=[Phase.generate])
@given(st.integers(0, 6), st.sampled_from(["+", "*", "/"]))
def test_blank_lines_and_comments_move_the_line_and_nothing_else(key, comments, operator):
    cell = RIGHT.replace("y - p", f"y {operator} p")
    plain, moved = told(key, cell), told(key, "# é\n\n" * comments + cell)
    assert (plain.lines, moved.lines) == ((2,), (2 + 2 * comments,))
    assert moved.message == plain.message.replace("Line 2", f"Line {2 + 2 * comments}")


def test_the_worked_case_gives_each_step_and_the_result(key, stepped_key):
    sentences = worked_case(stepped_key, notebook(RIGHT)["f"])
    assert sentences[0].startswith("Take `y` = `[")
    assert "The degrees of freedom: `4`." in sentences
    result = f"The result: `{key.outcomes[0].variants[0][0]:.6g}`."
    assert result in sentences
    assert result in worked_case(key)


def test_a_large_worked_case_can_be_fetched():
    assert 'small_case("narrow_fit")' in " ".join(worked_case(practice_key("narrow_fit")))
    assert len(small_case("narrow_fit")) == 3


def test_a_plausible_unknown_method_is_left_to_the_ta(key):
    verdict = told(replace(key, plausible=[0, 100]), "def f(y, p):\n    return np.ptp(y - p)")
    assert verdict.review
    assert verdict.message == "The type is right, but the value is not."


def test_a_line_that_only_meets_an_earlier_nan_is_not_blamed(key):
    cell = "def f(y, p):\n    x = np.log(0 * y)\n    return scipy.linalg.norm(x) * np.ptp(p)"
    verdict = told(key, "import scipy.linalg", cell)
    assert verdict.lines == ()
    assert "the cause lies before it" in verdict.message
