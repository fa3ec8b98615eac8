"""What must hold for every notebook. nbval reruns the masters themselves."""

import json
from copy import deepcopy

import nbformat
from nbgrader import preprocessors

from autograder.authoring.build import in_step, practice_key_changes
from autograder.authoring.execution import cell_fault
from autograder.authoring.pools import are_pools_current
from autograder.authoring.sources import master_from
from autograder.material.build_record import is_unchanged
from autograder.material.student_copies import make_student_copy
from course_lib.checks.arguments import decode, encode
from course_lib.checks.key_files import read_keys
from course_lib.checks.kinds.function import FunctionKey
from course_lib.locations import RELEASE_KEYS
from course_lib.spaced_practice.pools import POOLS
from tests.course.catalog import (
    LESSONS,
    MASTERS,
    NOTEBOOKS,
    ROOT,
    WORKBOOK,
    code_cells,
    every_notebook,
    master,
    solutions,
)


def test_every_master_and_practice_folder_has_a_source():
    assert sorted(path.stem for path in MASTERS.glob("*.ipynb")) == sorted(NOTEBOOKS)
    assert sorted(path.name for path in (ROOT / RELEASE_KEYS).iterdir()) == sorted(NOTEBOOKS)


@every_notebook
def test_master_and_practice_keys_are_in_step_with_their_sources(name):
    assert in_step(master_from(LESSONS[name]), MASTERS / f"{name}.ipynb")
    assert list(practice_key_changes(LESSONS[name], WORKBOOK)) == []
    assert is_unchanged(LESSONS[name]) and are_pools_current(LESSONS[name])


@every_notebook
def test_the_grader_gives_a_function_the_arguments_that_its_card_does(name):
    for key in (it for it in read_keys(LESSONS[name].keys) if isinstance(it, FunctionKey)):
        for stored, sent in zip(key.calls, key.inputs, strict=False):
            assert described(decode(json.loads(json.dumps(sent)))) == described(decode(stored))


def described(call):
    types = [(type(it), str(getattr(it, "dtypes", getattr(it, "dtype", "")))) for it in call]
    return types, json.dumps(encode(call))


@every_notebook
def test_master_was_executed_cleanly_from_top_to_bottom(name):
    cells = code_cells(name)
    assert [cell.execution_count for cell in cells] == list(range(1, len(cells) + 1))
    assert [fault for cell in cells if (fault := cell_fault(cell))] == []


@every_notebook
def test_student_copy_holds_no_solution_and_no_output(name):
    copy = make_student_copy(MASTERS / f"{name}.ipynb")
    nbformat.validate(copy)
    assert not any(cell.get("outputs") for cell in copy.cells)
    texts = [cell.source for cell in copy.cells]
    texts += [
        path.read_text("utf-8") for path in LESSONS[name].keys.glob("*.json*") if path.name != POOLS
    ]
    visible = "".join("".join(texts).split())
    assert "BEGINSOLUTION" not in visible
    for exercise, regions in solutions(name).items():
        for region in regions:
            assert "".join(region.split()).removeprefix("return") not in visible, exercise


@every_notebook
def test_stock_nbgrader_takes_the_master_for_a_source(name):
    """These are the steps of `generate_assignment` that can refuse one."""
    notebook = deepcopy(master(name))
    for step in ("ClearSolutions", "CheckCellMetadata", "ClearHiddenTests", "ClearMarkScheme"):
        notebook, _ = getattr(preprocessors, step)().preprocess(notebook, {})
    assert not any("### BEGIN" in cell.source for cell in notebook.cells)
