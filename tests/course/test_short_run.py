"""A run that takes its short cuts gives the marks and the words of one that takes none."""

import re
import sys
from copy import deepcopy
from dataclasses import replace

import pytest
from nbformat import v4

from autograder.material.assignment import assignment_of, mark_run
from autograder.material.student_copies import make_student_copy
from autograder.sandbox.runner import Runner
from course_lib.notebook.cell_usage import usage_of
from course_lib.notebook.cells import CHANGES, changes_of, is_answer
from course_lib.notebook.repair import rebuild
from course_lib.runner.needed_cells import needless_cells
from tests.course.catalog import LESSONS
from tests.course.solved_copies import solved_copy

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="too slow without the fork server")


def with_slips(notebook):
    """Every other answer has a wrong operator, or reads the lesson's `x` in place of its own."""
    answers = [cell for cell in notebook.cells if is_answer(cell) and cell.cell_type == "code"]
    for cell in answers[::2]:
        slipped = re.sub(r"(def \w+\()[xX]\b", r"\1unused", cell.source)
        cell.source = slipped if slipped != cell.source else cell.source.replace(" - ", " + ", 1)
    return notebook


def with_edited_lesson(notebook):
    """One lesson cell is changed and another broken, and the student prints what they had set."""
    given = [cell for cell in notebook.cells if changes_of(cell) is not None][1:]
    edited, broken = given[0], given[len(given) // 2]
    names = usage_of(edited.source).sets | usage_of(broken.source).sets
    edited.source, broken.source = edited.source.replace("0", "1", 1), f"1 / 0\n{broken.source}"
    notebook.cells += [v4.new_code_cell(f"print(type({name}))  # mine") for name in sorted(names)]
    return notebook


def own_outputs(run):
    return [cell.outputs for cell in run.notebook.cells if cell.source.endswith("# mine")]


def in_full(notebook, probes):
    notebook = deepcopy(notebook)
    for cell in notebook.cells:
        cell.metadata.pop(CHANGES, None)
    whole = [replace(it, unseen=it.unseen and replace(it.unseen, sample=None)) for it in probes]
    return notebook, whole


def pytest_generate_tests(metafunc):
    every = metafunc.config.getoption("--thorough")
    # The exam has no cell to leave out.
    metafunc.parametrize(
        "name", [name for name in LESSONS if name != "19_exam"] if every else ["03_aic_bic"]
    )


def test_the_marks_are_those_of_a_full_run(name):
    lesson, blank = LESSONS[name], make_student_copy(LESSONS[name].master)
    assignment = assignment_of(lesson, blank, "secret")
    handed_in = with_edited_lesson(with_slips(solved_copy(lesson)))
    notebook = rebuild(handed_in, blank).notebook
    assert needless_cells(rebuild(solved_copy(lesson), blank).notebook, assignment.probes)
    jobs = [("short", notebook, assignment.probes), ("full", *in_full(notebook, assignment.probes))]
    with Runner(confined=False, workers=1) as runner:
        runs = dict(runner.run_all(jobs))
    assert mark_run(assignment, runs["short"]) == mark_run(assignment, runs["full"])
    assert own_outputs(runs["short"]) == own_outputs(runs["full"])
