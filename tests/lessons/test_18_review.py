"""The review's links, its keys against the data, and answers by other methods."""

import re
from html import unescape

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from scipy import stats

from autograder.authoring.selftests import BuiltNotebook
from autograder.exercises import review_analyses as analyses
from autograder.exercises.fault_signs import Fit
from autograder.exercises.heating_export import bundled_export
from autograder.material.keys import key_of
from autograder.material.master_cells import master_code
from autograder.material.student_copies import make_student_copy
from autograder.scheme import Referee, methods_of
from benchmarks.pacing import main_path
from course_lib import check, load
from course_lib.checks.cards.card import plain_heading, with_code
from course_lib.checks.key_files import practice_key
from course_lib.checks.verdicts import Cause
from tests.course.catalog import LESSONS, master
from tests.lessons.lesson_cells import prose, run_cells

ITEMS = {item.id: item for item in LESSONS["18_review"].items()}
TABLES = "wages, nhanes, star, bikes = "


def links_in(html):
    return re.findall(r'href="(\w+)\.ipynb#([^"]+)"', html)


def misses(item):
    """Everything that a wrong answer can be told, and the last hint."""
    options = getattr(item, "explanations", {})
    yield from (why for option, why in options.items() if option not in item.answer)
    yield from (mistake.message for mistake in item.mistakes)
    yield item.hints[-1]
    if is_report(item) and item.flawed:
        yield item.flawed.message
    if not (options and isinstance(item.answer, str)):
        yield item.otherwise


@pytest.mark.parametrize("name", ITEMS)
def test_every_miss_links_to_a_section_on_a_lessons_main_path(name):
    for message in misses(ITEMS[name]):
        ((notebook, anchor),) = links_in(with_code(message))
        assert anchor.isascii(), "JupyterLab would open the notebook and not find the heading"
        cells = main_path(master(notebook).cells)
        text = "\n".join(cell.source for cell in cells if cell.cell_type == "markdown")
        headings = re.findall(r"^#{2,3} (.*)", text, re.MULTILINE)
        assert unescape(anchor) in [plain_heading(it).replace(" ", "-") for it in headings]


def test_the_card_shows_the_link_above_its_folded_hints():
    shown = check("region_test", "b").html.partition("<details")[0]
    assert links_in(shown) == [("01_least_squares", "Several-coefficients:-the-F-test")]


@pytest.mark.parametrize("message", ['"a" in javascript:x.ipynb', '"a" in //host/x.ipynb'])
def test_a_message_links_only_to_a_notebook_beside_this_one(message):
    assert "<a" not in with_code(message)


def test_the_slope_of_hdl_stands_under_unequal_variance():
    lesson = run_cells("18_review", TABLES, "hdl_fit = ")
    people, fit = lesson["nhanes"], lesson["hdl_fit"].model.fit(cov_type="HC3")
    most, least = -10 * fit.conf_int().loc["waist_cm"]
    assert f"about {least:.1f} to {most:.1f} mg/dL less" in prose("18_review")
    assert fit.pvalues["waist_cm:sex[T.male]"] > 0.5
    assert fit.nobs < 0.9 * len(people)


def test_the_faults_of_the_pressure_fit_are_those_of_the_key():
    model = run_cells("18_review", TABLES, "pressure_fit = ")["pressure_fit"].model
    people = pd.DataFrame({"diastolic": model.endog, "age": model.exog[:, 1]})
    fit = Fit(people["diastolic"], people["age"])
    assert fit.cooks_distances().max() < 0.02
    assert (people["diastolic"].to_numpy()[np.argsort(-abs(fit.residuals))[:30]] == 0).all()
    real = people[people["diastolic"] > 0]  # the arch and the spread do not come from the zeros
    residuals = pd.Series(Fit(real["diastolic"], real["age"]).residuals)
    young, middle, old = (r for _, r in residuals.groupby(np.digitize(real["age"], [30, 70])))
    assert max(young.mean(), old.mean()) < -3 < 0 < middle.mean()
    assert old.std() > young.std()
    assert ITEMS["pressure_faults"].answer == {"a", "c"}


def test_only_an_error_that_allows_for_runs_widens_the_interval_for_growth():
    model = run_cells("18_review", TABLES, "growth_fit = ")["growth_fit"].model
    fit = Fit(model.endog, *model.exog.T[1:])
    assert fit.hc3_error() < 1.3 * fit.classical_error()
    assert min(map(fit.newey_west_error, (7, 14, 28))) > 2 * fit.classical_error()


@pytest.mark.parametrize(
    ("name", "words"),
    {
        "teacher_slope": "{0:.2f} points higher .* is only {1:.2f}",
        "smokers_lead": "have {0:.0f}% more lead .* from {1:.0f}% to {2:.0f}%",
        "exercise_gap": "a fall of {0:.1f} mmHg",
        "next_year_rmse": "an RMSE of about {0:.0f} > points",
    }.items(),
)
def test_a_report_quotes_what_its_code_finds(name, words):
    item = ITEMS[name]
    found = methods_of(item.flawed or item.right[0])[0](*item.report())
    assert re.search(words.format(*np.abs(np.ravel(found))), prose("18_review"))


def test_no_report_shows_whether_it_is_sound():
    reports = [item for item in ITEMS.values() if is_report(item)]
    assert sum(item.flawed is None for item in reports) >= 2
    assert len({item.points for item in reports}) == 1
    for item in reports:
        assert f"add the line `{item.name}.is_sound = True` below it" in prose("18_review")
    copy = make_student_copy(LESSONS["18_review"].master)
    assert not any("is_sound" in cell.source for cell in copy.cells if cell.cell_type == "code")


def is_report(item):
    return isinstance(item, Referee)


def test_each_repair_changes_its_reports_conclusion():
    for column in ("classroom", "school"):
        assert analyses.in_groups(analyses.readers(), column, "usual")[1] > 2 * 0.07
    for rows in (analyses.examined(), analyses.examined().query("age < 80")):
        assert -3.5 < analyses.adjusted_for(rows, ["sex", "age"]) < 0
    trend = ITEMS["chosen_trend"]
    assert min(repair(*trend.report())[1] for repair in trend.right[0].methods) > 1.4 * 1060


def by_classroom(pupils):
    model = smf.ols("reading ~ teacher_experience", pupils)
    fit = model.fit().get_robustcov_results("cluster", groups=pupils.classroom)
    return {"slope": fit.params[1], "se": fit.bse[1]}


def by_signs(visits):
    gaps = (visits["new"] - visits["old"]).to_numpy().reshape(25, 8).mean(axis=1)
    return min(1, 2 * stats.binom.cdf(min(sum(gaps > 0), sum(gaps < 0)), sum(gaps != 0), 0.5))


def by_bootstrap(age, cholesterol):
    rows = np.random.default_rng(0).integers(0, len(age), (200, len(age)))
    X = np.vander(age - 50, 3)[rows]
    a, b, _ = np.linalg.solve(X.mT @ X, X.mT @ cholesterol[rows, None])[..., 0].T
    return np.quantile(50 - b / (2 * a), [0.025, 0.975])


@pytest.mark.parametrize(
    ("name", "answer"),
    {
        "teacher_slope": by_classroom,
        "cuffs_differ": by_signs,
        "peak_age_interval": by_bootstrap,
    }.items(),
)
def test_a_sound_answer_by_another_method_is_correct(name, answer):
    assert check(name, answer).status == "correct"


@pytest.mark.parametrize("secret", ["s86", "s1002"])
def test_the_sound_report_passes_when_an_end_of_its_interval_is_near_zero(secret):
    item = ITEMS["smokers_lead"]
    built = BuiltNotebook(LESSONS["18_review"], [secret])
    key = key_of(LESSONS["18_review"], item, 0, secret, built.key(item))
    assert min(abs(low) for _, low, _ in key.outcomes[0].variants[0]) < 0.2
    assert key.judge(key.attempt(built.solution(item))).cause is Cause.RIGHT


def test_the_bundled_table_is_the_simulators():
    pd.testing.assert_frame_equal(load("heating"), bundled_export())


BY_GEE = """
d = heating.drop_duplicates("apartment").query("reading < 90000")
d["reading"] = d["reading"].where(d["reading"] > 100, 1000 * d["reading"])
gamma = sm.families.Gamma(sm.families.links.Log())
fit = smf.gee("reading ~ area_m2 + insulated", "building", d, family=gamma).fit()
saving = 100 - 100 * np.exp(fit.params.iloc[1])
saving_high, saving_low = 100 - 100 * np.exp(fit.conf_int().iloc[1])
"""


def test_the_saving_passes_by_an_unlisted_method_and_fails_when_typed():
    key, cells = practice_key("insulation_saving"), master_code(LESSONS["18_review"])
    unlisted, typed = (
        key.judge(key.attempt(cells.workspace(key.id, code)))
        for code in (BY_GEE, "saving, saving_low, saving_high = 24.2, 15.7, 31.8")
    )
    assert unlisted.score == 5
    assert (typed.score, typed.cause) == (0, Cause.CONSTANT)
