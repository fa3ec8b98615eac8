import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from autograder.authoring import build, execution, sources
from autograder.authoring.build import in_step
from autograder.exercises import lesson_00_start_here as scheme
from autograder.material.keys import make_practice_keys
from autograder.scheme import Mistake, Right
from course_lib.checks.key_files import to_json
from course_lib.errors import WorkbookError
from tests.course.catalog import LESSONS, MASTERS, SOURCES, WORKBOOK

NAME = "00_start_here"
EXERCISE, QUESTION = scheme.ITEMS[:2]


def edited_source(folder, old, new):
    text = (SOURCES / f"{NAME}.py").read_text(encoding="utf-8")
    assert old in text
    (folder / f"{NAME}.py").write_text(text.replace(old, new), encoding="utf-8")
    return replace(LESSONS[NAME], source=folder / f"{NAME}.py")


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"points": -1}, "points must be 0 or more"),
        ({"hints": ["a"] * 4}, "at most 3"),
        ({"right": []}, "lists no answer"),
        ({"mistakes": [Mistake("m", min, "No.", share=50)]}, "share must be"),
        ({"right": [Right(lambda y: y, "Yes.")]}, "TypeError"),
        ({"right": [Right(lambda y, p: 1.0, "Yes.")]}, "same right result"),
        ({"calls": lambda rng: [rng.random(3), rng.random(4)]}, "tuples of arguments"),
        ({"calls": lambda rng: [(rng.random(3).astype(object),)] * 2}, "another kind of values"),
        ({"calls": lambda rng: [(pd.Series(["a"], dtype="category"),)] * 2}, "another kind"),
        ({"calls": lambda rng: [(np.zeros((0, 3)),)] * 2}, "another shape"),
        ({"calls": lambda rng: [(min,), (max,)]}, "cannot be an argument"),
    ],
)
def test_a_wrong_definition_is_named_with_its_file(change, reason, monkeypatch):
    monkeypatch.setattr(scheme, "ITEMS", [replace(EXERCISE, **change), *scheme.ITEMS[1:]])
    with pytest.raises(WorkbookError, match=f"lesson_{NAME}.py, exercise mse: .*{reason}"):
        sources.master_from(LESSONS[NAME])
        make_practice_keys(LESSONS[NAME])


@pytest.mark.parametrize(
    ("old", "new", "reason"),
    [
        ('exercise="mse"', 'exercise="msd"', f"{NAME}.py, exercise msd: .* no such Exercise"),
        ("def mse(", "def msd(", f"{NAME}.py, exercise mse: .* does not define `mse`"),
        ("    ### BEGIN SOLUTION\n", "", "exercise mse: the solution must stand between"),
        (' exercise="mse"', "", "solution stands in a cell not marked"),
        (' question="mse_units"', "", "Each must stand once in both"),
    ],
)
def test_a_wrong_source_is_refused(old, new, reason, tmp_path):
    with pytest.raises(WorkbookError, match=reason):
        sources.master_from(edited_source(tmp_path, old, new))


def test_a_solution_that_fails_its_own_check_is_refused(tmp_path):
    master = sources.master_from(edited_source(tmp_path, "np.mean((y", "np.sum((y"))
    assert not in_step(master, MASTERS / f"{NAME}.ipynb")
    with pytest.raises(WorkbookError, match="exercise mse: the solution does not earn full marks"):
        execution.execute(master, LESSONS[NAME])


def test_notebooks_are_chosen_by_number_name_or_path():
    chosen = WORKBOOK.choose(["07", "notebooks/00_start_here.ipynb"])
    assert [lesson.name for lesson in chosen] == [NAME, "07_homework"]
    with pytest.raises(WorkbookError, match="no single notebook '7'"):
        WORKBOOK.choose(["7"])


@pytest.mark.parametrize(("kept_digits", "stale"), [(11, False), (3, True)])
def test_another_computers_last_digits_leave_the_keys_alone(kept_digits, stale, monkeypatch):
    def elsewhere(key):
        return re.sub(rf"(\.\d{{{kept_digits}}})\d+", r"\g<1>7", to_json(key))

    monkeypatch.setattr(build, "to_json", elsewhere)
    changed = [
        path.stem for path in build.practice_key_changes(LESSONS["a1_data_and_distributions"])
    ]
    assert ("plot_normal_qq" in changed) == bool(changed) == stale


def test_an_authors_own_backend_leaves_the_figures_in(tmp_path, monkeypatch):
    monkeypatch.setenv("MPLBACKEND", "Agg")
    drawn = '# %% alt="A line."\nimport matplotlib.pyplot as plt\nplt.plot([1, 2])\nplt.show()\n\n'
    first = '# %% exercise="mse"'
    master = sources.master_from(edited_source(tmp_path, first, drawn + first))
    execution.execute(master, LESSONS[NAME])
    [cell] = [cell for cell in master.cells if "plt.plot([1, 2])" in cell.source]
    assert "image/png" in cell.outputs[0].data
