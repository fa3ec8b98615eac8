"""The capstone on other people's tables, changing only the cell that a student changes."""

import re
from contextlib import suppress
from copy import deepcopy

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from sklearn import config_context
from sklearn.datasets import load_diabetes
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import KFold, cross_val_predict
from statsmodels.datasets import grunfeld

from course_lib import check, load, read_table
from tests.course.catalog import LESSONS, grade_id, master
from tests.lessons.lesson_cells import prose

NAME = "15_capstone"
CHECKS = ("check(", "# Run this cell last")


def with_settings(**settings):
    notebook = deepcopy(master(NAME))
    [cell] = [cell for cell in notebook.cells if cell.source.startswith("DATA =")]
    cell.source += "".join(f"\n{name} = {value!r}" for name, value in settings.items())
    return notebook


def quicker(source, folds_used):
    """The same steps, with fewer trees, penalties, folds and resamples."""
    for slow, quick in {
        "ForestRegressor(30,": "ForestRegressor(3,",
        "eps=0.01": "alphas=[0.1, 1, 10]",
        "shuffled, cv=folds": "shuffled, cv=folds[:1]",
        "y_train, cv=folds": f"y_train, cv=folds[:{folds_used}]",
        "size=(1000,": "size=(200,",
        "diagnose(trial, ": "diagnose(trial, plot=False, ",
    }.items():
        source = source.replace(slow, quick)
    return source


@pytest.fixture
def analyze(tmp_path, capsys, monkeypatch):
    """Runs the notebook on a table, and gives its variables."""
    monkeypatch.setattr(plt, "show", lambda: plt.close("all"))

    def run(table, csv=None, folds_used=2, **settings):
        table.to_csv(tmp_path / "mine.csv", index=False, **csv or {})
        names = {}
        with plt.rc_context(), config_context(skip_parameter_validation=True):
            for cell in with_settings(DATA=str(tmp_path / "mine.csv"), **settings).cells:
                if cell.cell_type == "code" and not cell.source.startswith(CHECKS):
                    exec(quicker(cell.source, folds_used), names)
        names["printed"] = capsys.readouterr().out
        assert "Adjusted: " in names["printed"]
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
def test_six_firms_are_held_out_whole_and_get_no_false_precision(analyze):
    firms = grunfeld.load_pandas().data[:120]
    found = analyze(firms, RESPONSE="invest", EXPLAIN_WITH=["value", "capital"], GROUP="firm")
    assert not set(firms["firm"][found["train"]]) & set(firms["firm"][found["test"]])
    assert [firms["firm"][found["train"][rows]].nunique() for _, rows in found["folds"]] == [1] * 4
    assert "too few for an interval" in found["printed"]
    assert "95% interval for the gain" not in found["printed"]
    clustered = found["explanatory"].fit(cov_type="cluster", cov_kwds={"groups": found["codes"]})
    assert (found["se"] > clustered.bse).all() and found["df"] == 5


@pytest.mark.filterwarnings("error")
def test_a_daily_series_keeps_its_trend_and_its_week(analyze):
    day, rng = np.arange(280), np.random.default_rng(0)
    heat = 0.05 * day + rng.normal(0, 3, 280)  # it drifts too, and in truth does nothing
    sales = 0.5 * day + 60 * (day % 7 > 4) + rng.normal(0, 10, 280)
    found = analyze(
        pd.DataFrame({"date": pd.date_range("2024-01-01", periods=280), "heat": heat, "y": sales}),
        RESPONSE="y",
        EXPLAIN_WITH=["heat"],
        TIME_ORDERED=True,
        CYCLE=7,
        LAG=1,
    )
    assert max(found["train"]) < min(found["test"])
    assert all(max(before) < min(after) for before, after in found["folds"])
    assert found["measure"](found["y_test"], found["predicted"]) < 15 < found["repeating"]
    _, low, high = found["estimates"].loc["heat"]
    assert low < 0 < high
    assert np.mean(np.diff(found["resamples"]) == 1) > 0.8  # whole blocks of days


@pytest.mark.filterwarnings("error")
def test_a_yes_or_no_response_gets_chances(analyze):
    people = load("nhanes")[["age", "bmi", "smoking", "diabetes"]][:600]
    people["diabetes"] = people["diabetes"].map({0: "No", 1: "Yes"})
    found = analyze(people, RESPONSE="diabetes", EXPLAIN_WITH=["age", "bmi"])
    assert 0 <= found["predicted"].min() < found["predicted"].max() <= 1
    assert found["predicted"].mean() == pytest.approx(found["y"].mean(), abs=0.04)
    assert "Test AUC" in found["printed"] and "90% margin" not in found["printed"]
    assert found["estimates"].loc["age"].min() > 0


def test_one_extreme_row_does_not_hide_a_real_gain(analyze):
    x, noise = np.random.default_rng(0).normal(size=(2, 200))
    rows = pd.DataFrame({"x": x, "y": x + noise})
    rows.loc[next(KFold(4, shuffle=True, random_state=0).split(x))[0][0], "y"] = 30
    found = analyze(rows, RESPONSE="y", EXPLAIN_WITH=[], folds_used=5)
    assert found["chosen"] == "Baseline" != found["winner"]
    assert found["skill"] > 0.2


def test_every_number_of_the_model_report_is_printed_by_a_cell():
    cells, number = master(NAME).cells, re.compile(r"\d+(?:\.\d+)?")
    [report] = [cell.source for cell in cells if grade_id(cell) == "capstone_report"]
    outputs = [
        output.get("text") or output.data.get("text/plain", "")
        for cell in cells
        if not cell.source.startswith(("check(", "for note in notes"))
        for output in cell.get("outputs", ())
    ]
    printed = [float(text) for text in number.findall("\n".join(outputs).replace(",", ""))]
    quoted = number.findall(re.sub(r",|2017-18|HbA1c|HC3", "", report))
    assert len(quoted) > 30
    for text in quoted:
        decimals = len(text.partition(".")[2])
        assert float(text) in np.round(printed, decimals), text


def test_the_example_uses_no_lab_result_and_its_findings_hold_on_other_splits():
    names = {}
    cells = [cell.source for cell in master(NAME).cells if cell.cell_type == "code"]
    with plt.rc_context():
        for source in cells[:4]:
            exec(source, names)
    X, y = names["X"], names["y"]
    assert not {"cholesterol", "hdl", "blood_lead", "ethnicity"} & set(X)
    assert X.isna().any(axis=1).mean() > 0.2

    diagnosed = (X["diabetes"] == "yes").to_numpy()
    design = pd.get_dummies(X.fillna(X.median(numeric_only=True)), drop_first=True, dtype=float)
    white = (load("nhanes")["ethnicity"].iloc[X.index] == "white").to_numpy()
    for seed in range(5):
        folds = KFold(4, shuffle=True, random_state=seed)
        misses = y - cross_val_predict(LinearRegression(), design, y, cv=folds)
        assert misses.std() < 0.85 * y.std()
        alone = y - cross_val_predict(LinearRegression(), diagnosed[:, None], y, cv=folds)
        assert y.std() - alone.std() > 0.9 * (y.std() - misses.std())
        assert misses[~diagnosed & (y >= 8)].min() > 1.5
        assert np.mean(misses.abs()[diagnosed] <= misses.abs().quantile(0.9)) < 0.65
        assert misses[white].mean() < -0.1 < 0.03 < misses[~white].mean()


def test_the_waist_slope_survives_a_curve_in_age_and_the_loss_of_the_highest_values():
    people, quoted = load("nhanes"), re.search(r"HbA1c higher by ([\d.]+) on", prose(NAME))[1]
    for rows, more in [(people, " + I(age**2)"), (people.query("hba1c < 10"), "")]:
        fit = smf.ols("hba1c ~ waist_cm + age + sex" + more, rows).fit()
        assert fit.params["waist_cm"] == pytest.approx(float(quoted), rel=0.2)


@pytest.mark.filterwarnings("error")
def test_the_suggested_pupils(analyze):
    found = analyze(
        load("star").query("school <= 16"),
        RESPONSE="reading_grade3",
        EXPLAIN_WITH=["class_type", "reading"],
        LEAVE_OUT=["math_grade3", "classroom"],
        CATEGORIES=["free_lunch"],
        GROUP="school",
    )
    assert found["skill"] > 0.1
    # With the other level dropped, "small vs regular" would compare small with all the rest.
    assert found["printed"].count("Alone: class_type: ") == 2 == len(found["levels"])


def test_an_answer_to_the_first_releases_skill_score_keeps_its_point():
    def skill_score(y_train, y_test, predictions):
        return 1 - np.sum((y_test - predictions) ** 2) / np.sum((y_test - np.mean(y_train)) ** 2)

    assert check("skill_score", skill_score).score == 1


def test_pure_noise_shows_no_skill(analyze):
    noise = pd.DataFrame(np.random.default_rng(0).normal(size=(120, 4)), columns=list("abcy"))
    found = analyze(noise, RESPONSE="y", EXPLAIN_WITH=[])
    assert found["chosen"] == "Baseline" and found["skill"] < 0.05


def test_no_answer_needs_the_students_file():
    """The grader lacks it, and goes on past the cells that fail."""
    names = {}
    with plt.rc_context():
        for cell in with_settings(DATA="my_data.csv", RESPONSE="price").cells:
            if cell.cell_type == "code" and not cell.source.startswith(CHECKS):
                with suppress(NameError, OSError, ValueError):
                    exec(cell.source, names)
        assert "table" not in names
        for exercise in LESSONS[NAME].exercises():
            assert check(exercise.id, names[exercise.name]).score == exercise.points
    plt.close("all")


def test_an_adjusted_slope_may_use_the_lessons_own_reader():
    def adjusted_slope(data, response, focus, controls):
        table = read_table(data, response, keep=[focus, *controls])
        design, _ = table.design([focus, *controls])
        fit = sm.OLS(table.y[design.index], sm.add_constant(design)).fit(cov_type="HC3", use_t=True)
        return fit.params[focus], *fit.conf_int().loc[focus]

    assert "Correct" in check("adjusted_slope", adjusted_slope).html
