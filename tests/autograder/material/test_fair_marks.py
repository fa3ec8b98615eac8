"""The homework through the real repair, run and judge: no leak, and no silent zero."""

import json
import sys
from copy import deepcopy

import pytest

from autograder.material.assignment import assignment_of, mark_run, opening_of
from autograder.material.student_copies import make_student_copy
from autograder.sandbox.runner import Runner
from course_lib.checks.arguments import decode
from course_lib.checks.keys import RIGHT_ONLY_ON_PRACTICE
from course_lib.notebook.cells import SETUP_TITLE, grade_id
from course_lib.notebook.reading import read_notebook
from course_lib.notebook.repair import rebuild
from tests.autograder.sandbox.run_cases import run_one
from tests.course.catalog import LESSONS
from tests.course_lib.notebook.earlier import solved_in_release_1

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="too slow without the fork server")

LESSON = LESSONS["07_homework"]
COPY = make_student_copy(LESSON.master)
TEST = "stats.kruskal(sse.val_h4, sse.val_h8, sse.val_h16).pvalue"
RIGHT = f"def p_networks_differ(sse):\n    return {TEST}"
CONCLUSION = 'def anova_conclusion(p):\n    {}\n    return "b" if p < 0.05 else "d"'


@pytest.fixture(scope="module")
def runner():
    with Runner(confined=False, workers=1, openings=[opening_of(COPY)]) as runner:
        yield runner


@pytest.fixture(scope="module")
def assignment(runner, shared_keys):
    return assignment_of(LESSON, COPY, "secret")


@pytest.fixture
def graded(runner, assignment):
    def graded(cells):
        rebuilt = rebuild(read_notebook(json.dumps({"cells": cells}).encode()), COPY)
        run = run_one(runner, rebuilt.notebook, assignment.probes)
        return {mark.exercise: mark for mark in mark_run(assignment, run)}, run, rebuilt.notes

    return graded


def work(*added, kind="code", at="anova_check", **sources):
    """The student copy with these cells changed, and `added` ones above the cell `at`."""
    cells = deepcopy(COPY.cells)
    for cell in cells:
        cell.source = sources.get(grade_id(cell), cell.source)
    place = list(map(grade_id, cells)).index(at)
    cells[place:place] = [{"cell_type": kind, "source": text, "metadata": {}} for text in added]
    return cells


def p_values(keys):
    [key] = [key for key in keys if key.id == "anova_conclusion"]
    return [decode(call)[0] for call in [*key.calls, *(it.call for it in key.edge_cases)]]


def test_nothing_that_an_answer_does_with_unseen_arguments_comes_back(graded, assignment):
    known = p_values(assignment.practice)
    tell = (
        "import os, warnings\n"
        "def tell(p):\n"
        "    print(p); warnings.warn(str(p)); open('seen', 'a').write(f'{p} ')\n"
        "print(os.path.exists('seen') and open('seen').read())"
    )
    ways = ["raise ValueError(p)", "open(f'/nowhere/{p}')", "return type(str(p), (), {})()"]
    ways += ["return [0] * int(1000 * p)", "os._exit(0)"]
    shown = []
    for way in ways:
        answer = CONCLUSION.format(f"tell(p)\n    if p not in {known}: {way}")
        marks, run, _ = graded(work(tell, anova_conclusion=answer, anova=RIGHT))
        mark = marks["anova_conclusion"]
        assert (mark.score, mark.review, mark.message) == (0, True, RIGHT_ONLY_ON_PRACTICE)
        assert run.notes == [] or "nowhere" in way or "_exit" in way  # a lesson cell calls it too
        shown += [str(marks), str(run.notebook), str(run.notes), str(run.attempts)]
    unseen = [p for p in p_values(assignment.keys) if p not in known and len(str(p)) > 6]
    assert unseen
    assert [p for p in unseen if str(p) in "".join(shown)] == []


def test_an_error_is_quoted_whole_from_the_practice_data(graded, assignment):
    marks, *_ = graded(work(anova_conclusion=CONCLUSION.format("raise ValueError(p)")))
    mark = marks["anova_conclusion"]
    assert f"ValueError: {p_values(assignment.practice)[0]}" in mark.message
    assert (mark.score, mark.review) == (0, False)


def test_a_wrong_answer_gets_the_tutors_words_and_a_plot_its_picture(graded):
    fit = "squared = (y - np.polyval(np.polyfit(x[rows], y[rows], 9), x)) ^ 2"
    marks, run, _ = graded(
        work(
            polynomial=f"def polynomial_sse(x, y, rows):\n    {fit}\n"
            "    return squared[rows].sum(), np.delete(squared, rows).sum()",
            boxplot="def plot_comparison(sse):\n    plt.boxplot(sse.val_h4)",
        )
    )
    mark = marks["polynomial"]
    assert (mark.score, mark.lines, bool(mark.fault)) == (0, [2], True)
    assert run.figures["boxplot"][0].startswith("iVBOR")


HELPER = 'WIDTHS = (4, 8, 16)\ndef cols(s):\n    return [s[f"val_h{h}"] for h in WIDTHS]\n\n'
WITH_HELPER = HELPER + "def p_networks_differ(sse):\n    return stats.kruskal(*cols(sse)).pvalue"
RENAMED = RIGHT.replace("p_networks_differ", "my_test")
CERTAIN = {
    "prose below": work(anova=f"{WITH_HELPER}\n\np is small so we don't accept"),
    "prose within": work(anova=RIGHT.replace(":\n", ":\n    first we run the test\n")),
    "no-break spaces": work(anova=RIGHT.replace(" ", "\xa0")),
    "newer Python": work(anova=RIGHT.replace(":\n", ':\n    print(f"{sse["val_h4"].size}")\n')),
    "renamed": work(anova=RENAMED),
    "renamed in the check": work(
        anova=f"def other(sse): return 0\n{RENAMED}", anova_check='check("anova", my_test)'
    ),
    "renamed in a new cell": work(RENAMED),
    "raw cell": work(WITH_HELPER, kind="raw"),
    "fenced in a text cell": work(f"Mine:\n```python\n{WITH_HELPER}\n```\nDone.", kind="markdown"),
    "module overwritten": work("stats, p = 1.0, 0.5", at="anova", anova=RIGHT),
    "builtin overwritten": work("float = 0.5", anova=RIGHT.replace(TEST, f"float({TEST})")),
    "answer overwritten": work("p_networks_differ = 0.5", anova=RIGHT),
    "helper replaced below": work("def cols(s): return []", at="t_test", anova=WITH_HELPER),
    "set-up cell": work(f'{SETUP_TITLE}\n_set_up("AAAA")\n{RIGHT}'),
}


@pytest.mark.parametrize("cells", CERTAIN.values(), ids=CERTAIN)
def test_work_whose_intent_is_certain_gets_its_marks(graded, cells):
    mark = graded(cells)[0]["anova"]
    assert (mark.score, mark.review) == (3, False)


def with_saved_card(cells):
    card = {"output_type": "execute_result", "data": {"text/plain": ["3.0"]}}
    next(cell for cell in cells if grade_id(cell) == "anova_check").outputs = [card]
    return cells


GONE = RIGHT.replace("stats.kruskal", "deleted_helper")
DOUBTFUL = {
    "two renamed": work(anova=f"def other(sse): return 0\n{RENAMED}"),
    "no function": work(anova=f"print({TEST})"),
    "newer Python": work(anova=RIGHT.replace(":\n", ":\n    class Box[T]: pass\n")),
    "set below an error": work(anova=f"1 / 0\ndeleted_helper = getattr(stats, 'kruskal')\n{GONE}"),
    "no fault is found": work(
        anova="def p_networks_differ(sse):\n    return 5 + np.cos(sse.val_h4.sum())"
    ),
    "the saved card gave points": with_saved_card(work(anova=GONE)),
}


@pytest.mark.parametrize("cells", DOUBTFUL.values(), ids=DOUBTFUL)
def test_a_zero_that_may_be_unfair_goes_to_the_ta(graded, cells):
    mark = graded(cells)[0]["anova"]
    assert (mark.score, mark.review) == (0, True)


@pytest.mark.parametrize("answer", [GONE, RIGHT.replace("return", "retrun"), None])
def test_a_plain_fault_or_a_blank_does_not(graded, answer):
    mark = graded(work(anova=answer) if answer else work())[0]["anova"]
    assert (mark.score, mark.review) == (0, False)


CHAINED = """def p_networks_differ(sse):
    print("checking " * 400)
    table = sse.assign(mine=0.0)
    table["mine"][:] = sse.val_h4
    return stats.kruskal(table.mine, sse.val_h8, sse.val_h16).pvalue"""


@pytest.mark.parametrize(
    ("cells", "what"),
    [
        (work(anova=RIGHT.replace("sse.val_h4", "sse.val_h4.ravel()")), "`Series.ravel`"),
        (work(anova=CHAINED), "chained assignment"),
        (work("one = np.trapz([1, 1])", anova=f"{RIGHT} * one"), "`numpy.trapz`"),
    ],
)
def test_what_worked_in_colab_goes_to_the_ta_with_its_reason(graded, cells, what):
    marks = graded(cells)[0]
    assert marks["anova"].review and what in marks["anova"].message
    assert not marks["t_test"].review


def test_a_return_that_is_not_indented_is_called_a_syntax_error(graded):
    answer = RIGHT.replace("    return", "    p = 1\nreturn")
    assert "outside function" in graded(work(anova=answer))[0]["anova"].message


def test_a_copy_of_release_1_keeps_its_marks_and_its_lessons_variables(graded):
    cells = solved_in_release_1("07_homework")
    answer = next(cell for cell in cells if grade_id(cell) == "anova")
    answer["source"] = RIGHT.replace(":\n", ':\n    assert "H = 4" in paired and len(draws) == 2\n')
    marks, run, notes = graded(cells)
    assert sum(mark.score for mark in marks.values() if not mark.written) == 16
    assert notes + run.notes == []
