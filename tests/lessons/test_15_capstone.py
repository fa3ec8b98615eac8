"""The capstone on other people's tables, changing only the cell that a student changes."""

from copy import deepcopy

import matplotlib.pyplot as plt
import nbformat
import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from sklearn.datasets import load_diabetes
from statsmodels.datasets import grunfeld, nile

from autograder.store.folder import GradingFolder
from course_lib import check, load, read_table
from tests.autograder.classroom import strictest_options, workbook
from tests.course.catalog import LESSONS, grade_id, master

NAME = "15_capstone"


def with_settings(**settings):
    notebook = deepcopy(master(NAME))
    [cell] = [cell for cell in notebook.cells if cell.source.startswith("DATA =")]
    cell.source += "".join(f"\n{name} = {value!r}" for name, value in settings.items())
    return notebook


@pytest.fixture
def analyze(tmp_path, capsys, monkeypatch):
    """Runs the notebook on a table, and gives its variables. A warning is a failure."""
    monkeypatch.setattr(plt, "show", lambda: plt.close("all"))

    def run(table, csv=None, **settings):
        table.to_csv(tmp_path / "mine.csv", index=False, **csv or {})
        names = {}
        with plt.rc_context():
            for cell in with_settings(DATA=str(tmp_path / "mine.csv"), **settings).cells:
                if cell.cell_type == "code" and not cell.source.startswith("check("):
                    exec(cell.source, names)
        assert "Adjusted: " in capsys.readouterr().out
        return names

    return run


@pytest.mark.filterwarnings("error")
def test_patients_with_gaps_and_categories_in_a_european_file(analyze):
    patients = load_diabetes(as_frame=True, scaled=False).frame
    patients["sex"] = patients["sex"].map({1: "A", 2: "B"})
    patients = patients.mask(np.random.default_rng(0).random(patients.shape) < 0.04)
    found = analyze(
        patients,
        csv={"sep": ";", "decimal": ","},
        RESPONSE="Target",
        METRIC="mae",
        EXPLAIN_WITH=["bmi", "sex", "age"],
    )
    assert len(found["y"]) == patients["target"].count()
    assert found["winner"] != "Baseline"
    assert found["baseline"][0] == found["y_train"].median()
    assert 0.3 < found["skill"] < 0.6
    assert found["low"] > 0


@pytest.mark.filterwarnings("error")
def test_firms_are_held_out_whole(analyze):
    firms = grunfeld.load_pandas().data
    found = analyze(firms, RESPONSE="invest", EXPLAIN_WITH=["value", "capital"], GROUP="firm")
    assert not set(firms["firm"][found["train"]]) & set(firms["firm"][found["test"]])
    assert found["fit"].cov_type == "cluster"


@pytest.mark.filterwarnings("error")
def test_a_river_is_tested_on_its_last_years(analyze):
    river = nile.load_pandas().data
    found = analyze(river, RESPONSE="volume", EXPLAIN_WITH=["year"], TIME_ORDERED=True)
    assert max(found["train"]) < min(found["test"])
    assert all(max(before) < min(after) for before, after in found["folds"])
    assert found["fit"].params["year"] == pytest.approx(np.polyfit(*river.T.to_numpy(), 1)[0])


def test_the_model_reports_numbers(analyze):
    birds = load("penguins").assign(kind=lambda rows: rows["species"] + " " + rows["sex"])
    found = analyze(birds, EXPLAIN_WITH=["flipper_length_mm", "kind"])
    [report] = [cell.source for cell in master(NAME).cells if grade_id(cell) == "capstone_report"]
    report = " ".join(report.split())
    assert found["winner"] == "Forward BIC"
    errors = found["y_test"] - found["predicted"]
    low, high = found["gain_interval"](
        *(found[name] for name in ("y_test", "predicted", "baseline", "resamples", "METRIC"))
    )
    assert f"RMSE was {np.mean(errors**2) ** 0.5:.0f} g" in report
    assert f"from {low:.0f} to {high:.0f} g" in report
    assert f"margin of {found['margin']:.0f} g" in report
    assert f"covered {found['covered']:.0%}" in report


@pytest.mark.filterwarnings("error")
def test_the_suggested_wine_table(analyze):
    found = analyze(
        load("wine"),
        RESPONSE="alcohol",
        EXPLAIN_WITH=["proline", "cultivar"],
        CATEGORIES=["cultivar"],
    )
    assert found["skill"] > 0.3


def test_pure_noise_shows_no_skill(analyze):
    noise = pd.DataFrame(np.random.default_rng(0).normal(size=(120, 4)), columns=list("abcy"))
    assert analyze(noise, RESPONSE="y", EXPLAIN_WITH=[])["winner"] == "Baseline"


def test_a_file_that_the_grader_lacks_costs_no_marks(tmp_path):
    notebook = with_settings(DATA="my_data.csv", RESPONSE="price")
    for cell in notebook.cells:
        if grade_id(cell) == "capstone_report":
            cell.source = "My report."
    nbformat.write(notebook, tmp_path / "ada.ipynb")
    workbook("grade", tmp_path / "ada.ipynb", "--course", tmp_path / "course", *strictest_options())
    [result] = GradingFolder(tmp_path / "course").results(NAME)
    assert result.score == sum(exercise.points for exercise in LESSONS[NAME].exercises())
    assert result.awaiting_marks == ["capstone_report"]


def test_an_adjusted_slope_may_use_the_lessons_own_reader():
    def adjusted_slope(data, response, focus, controls):
        table = read_table(data, response, keep=[focus, *controls])
        design, _ = table.design([focus, *controls])
        fit = sm.OLS(table.y[design.index], sm.add_constant(design)).fit(cov_type="HC3", use_t=True)
        return fit.params[focus], *fit.conf_int().loc[focus]

    assert "Correct" in check("adjusted_slope", adjusted_slope).html
