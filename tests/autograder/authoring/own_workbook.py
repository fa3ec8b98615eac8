"""The first homework of docs/examples, in a workbook of one's own."""

import re
import shutil
from contextlib import chdir

import nbformat
import pytest

from tests.autograder.classroom import workbook
from tests.course.catalog import ROOT

EXAMPLES = ROOT / "docs" / "examples"
HOMEWORK = "HW1_trees"
ANSWERS = {
    "slope": "estimate = np.polyfit(x, y, 1)[0]",
    "plot_trees": "trees.plot.scatter('girth', 'height')",
    "mse": "return ((y - predictions) ** 2).sum() / len(y)",
}


def built_example(parent, name):
    """Make a workbook with one of the homeworks in docs/examples, and build and test that."""
    with chdir(parent):
        workbook("new", "my-course")
    folder = parent / "my-course"
    for file in ("data/trees.csv", f"notebooks/src/{name}.py", f"schemes/{name}.py"):
        shutil.copy(EXAMPLES / file, folder / file)
    with chdir(folder):
        said = [workbook(command, name.partition("_")[0]) for command in ("build", "test")]
    assert said == [f"{name}: built\n", f"{name}: passed\n"]
    return folder


def released_example(parent):
    folder = built_example(parent, HOMEWORK)
    with chdir(folder):
        workbook("release", "week1", "HW1")
    return folder


@pytest.fixture(scope="session")
def pristine(tmp_path_factory):
    return released_example(tmp_path_factory.mktemp("instructor"))


@pytest.fixture
def own(pristine, tmp_path, monkeypatch):
    """A copy of that folder, as the current one."""
    monkeypatch.chdir(shutil.copytree(pristine, tmp_path / "my cöurse"))
    return tmp_path / "my cöurse"


def edit(path, old, new):
    text = path.read_text(encoding="utf-8")
    assert old in text
    path.write_text(text.replace(old, new, 1), encoding="utf-8")


def hand_in(blank, path, answers=ANSWERS, essay="No: that is far outside the data."):
    notebook = nbformat.read(blank, as_version=4)
    for cell in notebook.cells:
        if cell.id in answers:
            cell.source = re.sub(r"raise NotImplementedError.*", answers[cell.id], cell.source)
        elif cell.id == "extrapolation" and essay:
            cell.source = essay
    path.parent.mkdir(parents=True, exist_ok=True)
    nbformat.write(notebook, path)
    return path
