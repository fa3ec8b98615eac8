from dataclasses import replace

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from autograder.scheme import Mistake, Step
from course_lib.checks.arguments import decode
from course_lib.checks.key_files import practice_key
from course_lib.checks.verdicts import Shown
from course_lib.tutor import small_case, worked_case
from tests.course_lib.tutor.cells import diagnosed, notebook, told
from tests.course_lib.tutor.conftest import key_with, residual_sd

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
        (RIGHT, "len(y) - 2", "1.0 * [len(y) - 2]", 4, "brackets"),
        (RIGHT, "len(y)", "np.int(len(y))", 4, "removed from a library"),
        (RIGHT, "len(y)", "n", 4, "notebook's variable"),
        (RIGHT, "y - p", "y - p[:, None]", 2, "index"),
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
    assert verdict.diagnosis.shown is Shown.REPAIR
    assert right in wrong or right not in verdict.message


def test_two_faults_get_a_line_each(key):
    verdict = told(key, RIGHT.replace("y - p", "y + p").replace("- 2", "- 1"))
    assert verdict.lines == (2, 4)


def test_a_helper_in_the_cell_is_searched(key):
    helper = "def total(e):\n    return np.mean(e ** 2)\n\n"
    verdict = told(key, helper + RIGHT.replace("np.sum(errors ** 2)", "total(errors)"))
    assert verdict.lines == (2,)


def test_a_helper_in_another_cell_is_named_without_a_line(key):
    helper = "def total(e):\n    return np.mean(e ** 2)"
    verdict = told(key, helper, RIGHT.replace("np.sum(errors ** 2)", "total(errors)"))
    assert verdict.lines == ()
    assert "In `total` (another cell): Check `mean`" in verdict.message


def test_a_class_is_searched_and_dead_code_is_not_blamed(key):
    cell = """
    class Fit:
        def __init__(self, y, p):
            self.errors = y + p

        def spread(self):
            return np.sqrt(np.sum(self.errors ** 2) / (len(self.errors) - 2))

    def f(y, p):
        earlier_try = np.std(y * p)
        return Fit(y, p).spread()
    """
    assert told(key, cell).lines == (3,)


@pytest.mark.parametrize(
    "drawing", ["plt.scatter(p, size)", "pd.DataFrame(dict(p=p, s=size)).plot.scatter('p', 's')"]
)
def test_a_plot_is_located(plot_key, drawing):
    real = pd.plotting.PlotAccessor.__call__
    verdict = told(
        plot_key, f"def f(y, p):\n    size = np.abs(y + p)\n    {drawing}", plt=plt, pd=pd
    )
    assert (verdict.lines, verdict.fault) == ((2,), "sign")
    assert pd.plotting.PlotAccessor.__call__ is real


def test_a_steps_right_value_locates_what_no_mutant_repairs(stepped_key):
    verdict = told(stepped_key, RIGHT.replace("len(y) - 2", "np.ptp(y) * np.pi + p.max()"))
    assert (verdict.lines, verdict.diagnosis.shown) == ((4,), Shown.PLACE)
    assert "Right so far: the sum of squared errors (`sse`)" in verdict.message
    assert "you use `df` as the degrees of freedom" in verdict.message


def test_a_repair_of_one_of_two_faults_claims_nothing_of_the_rest(stepped_key):
    cell = RIGHT.replace("y - p", "y + p").replace("np.sqrt(sse / df)", "np.cos(sse) * np.ptp(p)")
    verdict = told(stepped_key, cell)
    assert verdict.lines == (2,)
    assert "does not get the sum of squared errors right" in verdict.message
    assert "results" not in verdict.message


def test_a_mean_where_the_scheme_has_a_sum_is_not_blamed(stepped_key):
    cell = """
    def f(y, p):
        mse = np.mean((y - p) ** 2)
        correction = np.cos(len(y)) + np.ptp(p)
        return np.sqrt(mse * correction)
    """
    assert 2 not in told(stepped_key, cell).lines


def test_a_count_that_is_right_by_chance_vouches_for_nothing():
    steps = [Step("the count", lambda y, p: np.sum(y > 9 * y.std() + 50))]
    key = key_with(lambda y, p: (np.median(y) + 9 * y.std(), np.sum(y > 99)), steps=steps)
    cell = """
    def f(y, p):
        reach = 9 * y.var()
        return np.median(y) + reach, np.sum(y > reach + 50)
    """
    verdict = told(key, cell)
    assert verdict.lines == (2,)
    assert "Right so far" not in verdict.message


def test_an_exception_that_the_answer_hides_is_shown(key):
    cell = """
    def f(y, p):
        try:
            return np.sqrt(np.sum((y.values - p) ** 2) / (len(y) - 2))
        except Exception:
            return 0
    """
    verdict = told(key, cell)
    assert verdict.lines == (3,)
    assert "`AttributeError" in verdict.message and "hides" in verdict.message


def test_broadcasting_is_seen_in_the_values(key):
    cell = RIGHT.replace("    errors", "    y = np.vstack(y)\n    errors", 1)
    verdict = told(key, cell.replace("len(y) - 2", "np.ptp(y) * np.pi"))
    assert (verdict.lines, verdict.fault) == ((3,), "broadcasting")
    assert "(6, 1) and (6,)" in verdict.message


def test_an_exception_is_put_in_plain_words(key):
    verdict = told(key, "def f(y, p):\n    if y > p:\n        return 1")
    assert verdict.lines == (2,)
    assert "cannot take a whole array" in verdict.message


def test_with_no_proof_it_shows_the_smallest_failing_case_and_points_nowhere(key):
    cell = """
    def f(y, p):
        if len(y) < 10:
            return np.sqrt(np.sum((y - p) ** 2) / (len(y) - 2))
        reach = np.ptp(y)
        return np.cos(reach) + np.median(p)
    """
    verdict = told(key, cell)
    assert (verdict.lines, verdict.fault, verdict.diagnosis.shown) == ((), "", Shown.TRACE)
    y, p = decode(key.calls[1])
    assert f"\nLine 4: `reach` is `{np.ptp(y):.6g}`\n" in verdict.message
    assert f"You return `{np.cos(np.ptp(y)) + np.median(p):.6g}`" in verdict.message
    assert 'small_case("trial", 2)' in verdict.message
    assert f"{residual_sd(y, p):.3g}"[:-1] not in verdict.message.partition("You return")[2]


def test_without_source_the_judges_words_stand(key):
    namespace = notebook()
    exec(RIGHT.replace("return", "return 3 *"), namespace)
    assert diagnosed(key, namespace["f"]).message == "The type is right, but the value is not."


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
    assert moved.message == plain.message.replace("ine 2", f"ine {2 + 2 * comments}")


def test_the_worked_case_gives_each_step_and_the_result(key, stepped_key):
    sentences = worked_case(stepped_key, notebook(RIGHT)["f"])
    assert sentences[0].startswith("Take `y` = `[")
    assert "The degrees of freedom: `4`." in sentences
    result = f"The result: `{key.outcomes[0].variants[0][0]:.6g}`."
    assert result in sentences
    assert result in worked_case(key)


def test_a_large_worked_case_can_be_fetched():
    assert 'small_case("narrow_fit")' in " ".join(worked_case(practice_key("narrow_fit")))
    assert len(small_case("narrow_fit", 2)) == 3
    with pytest.raises(ValueError, match="numbered from 1"):
        small_case("narrow_fit", 0)


def test_a_plausible_result_is_accused_of_no_fault(stepped_key):
    cell = RIGHT.replace("y - p", "y + p").replace("- 2", "- 1")
    verdict = told(replace(stepped_key, plausible=[0, 100]), cell)
    assert verdict.review
    assert "Check" not in verdict.message


@pytest.mark.parametrize("near", [1.0, 0.999])
def test_a_constant_is_no_named_mistake(near):
    forms = [lambda y, p: near + (near < 1) * len(y) / 1e5, lambda y, p: y.mean()]
    key = key_with(residual_sd, mistakes=[Mistake("odd", forms, "Odd.")])
    verdict = told(key, "def f(y, p):\n    return 1")
    assert verdict.mistake is None
    assert "same result for every input" in verdict.message
    assert told(key, "def f(y, p):\n    return y.mean()").mistake == "odd"
