"""The score on a saved card is found however the notebook was saved."""

import pytest

from course_lib.checks.cards.card import verdict_html
from course_lib.checks.verdicts import Cause, Verdict
from course_lib.notebook.cells import shown_score
from tests.course_lib.notebook.test_repair import at, new, repaired, worked_cells

HTML = verdict_html(Verdict(Cause.WRONG_VALUE, "Nearly.", 1.5), 3)
RESULT = {"output_type": "execute_result", "data": {"text/plain": "1.5", "text/html": HTML}}
WARNING = {"output_type": "stream", "name": "stderr", "text": ["FutureWarning: 2.0\n"]}


def shown(cells):
    notebook = repaired(cells).notebook
    return shown_score(notebook.cells[at(notebook.cells, "anova_check")])


@pytest.mark.parametrize(
    ("outputs", "score"),
    [
        ([RESULT], 1.5),
        ([WARNING, RESULT, WARNING], 1.5),
        ([{"data": {"text/plain": ["1.", "5\n"]}}], 1.5),
        ([{"output_type": "display_data", "data": {"text/html": [HTML]}}], 1.5),
        ([{"output_type": "pyout", "text": ["1.5"]}], 1.5),
        ([{"data": {"text/plain": "0.0"}}], 0),
        ([WARNING], None),
        ([], None),
        ([{"data": {"text/plain": "9" * 400 + ".0"}}, {"data": 3}, None], None),
        ("1.5", None),
    ],
)
def test_each_form_of_output(outputs, score):
    cells = worked_cells()
    cells[at(cells, "anova_check")]["outputs"] = outputs
    assert shown(cells) == score


@pytest.mark.parametrize(
    "source",
    [
        "# try it\ncheck('anova', p_networks_differ)",
        'p_networks_differ = len\n\ncheck("07_homework/anova", p_networks_differ)',
    ],
)
def test_a_check_that_was_run_in_a_cell_of_the_students(source):
    cells = worked_cells()
    cells[at(cells, "anova_check")] = new("code", source) | {"outputs": [RESULT]}
    assert shown(cells) == 1.5
