from dataclasses import replace
from functools import partial

import pytest
from nbformat import v4

from autograder.material.verdicts import final_verdict
from course_lib.notebook.cells import answer_metadata
from course_lib.runner import Run
from tests.course_lib.checks.schemes import key_of
from tests.course_lib.checks.test_procedures import BY_CHANCE, INTERVAL, PRACTICE, interval


@pytest.mark.parametrize(
    ("on_card", "at_grading", "score", "review"),
    [
        (2, 2, 4, False),
        (2, 1.7, 4, False),  # a miss that chance could explain
        (2, 1.2, 0, True),
        (2, 0.5, 0, True),
        (1.2, 2, 0, True),
        (0.5, 0.5, 0, False),
    ],
)
def test_luck_on_either_set_of_studies_decides_no_mark(on_card, at_grading, score, review):
    grading = key_of(replace(INTERVAL, promise=BY_CHANCE), "secret")
    public, unseen = (
        {"trial": [key.attempt(partial(interval, z=z))]}
        for z, key in ((on_card, PRACTICE), (at_grading, grading))
    )
    notebook = v4.new_notebook(cells=[v4.new_code_cell("...", metadata=answer_metadata("trial"))])
    verdict = final_verdict(grading, PRACTICE, Run(notebook, public, [], unseen=unseen), "")
    assert (verdict.score, bool(verdict.review)) == (score, review)
