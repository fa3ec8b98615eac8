"""The review's links, its keys against the data, and answers by other methods."""

import re
from html import unescape

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from scipy import stats

from autograder.exercises import review_analyses as analyses
from autograder.exercises.fault_signs import Fit
from autograder.scheme import Referee
from benchmarks.pacing import main_path
from course_lib import check, load
from course_lib.checks.cards.card import plain_heading, with_code
from tests.course.catalog import LESSONS, master

ITEMS = {item.id: item for item in LESSONS["18_review"].items()}


def links_in(html):
    return re.findall(r'href="(\w+)\.ipynb#([^"]+)"', html)


def misses(item):
    """Everything that a wrong answer can be told, and the last hint."""
    options = getattr(item, "explanations", {})
    yield from (why for option, why in options.items() if option not in item.answer)
    yield from (mistake.message for mistake in item.mistakes)
    yield item.hints[-1]
    if isinstance(item, Referee):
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
    people = load("nhanes")
    fit = smf.ols("hdl ~ waist_cm * sex", people).fit(cov_type="HC3")
    assert 10 * fit.conf_int().loc["waist_cm"].to_numpy() == pytest.approx([-3.2, -2.5], abs=0.05)
    assert fit.pvalues["waist_cm:sex[T.male]"] > 0.5
    assert fit.nobs < 0.9 * len(people)


def test_the_slope_of_hdl_is_the_average_slope_of_a_curve():
    women = load("nhanes").query("sex == 'female'").dropna(subset=["hdl", "waist_cm"])
    curve = np.polynomial.Polynomial.fit(women["waist_cm"], women["hdl"], 2)
    assert np.mean(10 * curve.deriv()(women["waist_cm"])) == pytest.approx(-2.85, abs=0.5)


def test_the_faults_of_the_pressure_fit_are_those_of_the_key():
    people = load("nhanes").dropna(subset="diastolic")
    fit = Fit(people["diastolic"], people["age"])
    assert fit.cooks_distances().max() < 0.02
    assert (people["diastolic"].to_numpy()[np.argsort(-abs(fit.residuals))[:30]] == 0).all()
    real = people[people["diastolic"] > 0]  # the arch and the spread do not come from the zeros
    residuals = pd.Series(Fit(real["diastolic"], real["age"]).residuals)
    young, middle, old = (r for _, r in residuals.groupby(np.digitize(real["age"], [30, 70])))
    assert max(young.mean(), old.mean()) < -3 < 0 < middle.mean()
    assert old.std() > young.std()


def test_only_an_error_that_allows_for_runs_widens_the_interval_for_growth():
    days = load("bikes")
    fit = Fit(days["rentals"], days["day"], days["temp_c"], days["temp_c"] ** 2, days["wet_hours"])
    assert fit.hc3_error() < 1.3 * fit.classical_error()
    assert min(map(fit.newey_west_error, (7, 14, 28))) > 2 * fit.classical_error()


@pytest.mark.parametrize("seed", range(5))
def test_the_larger_model_loses_with_few_men_and_wins_with_many(seed):
    men, rng = load("wages"), np.random.default_rng(seed)
    small = np.column_stack([np.ones(len(men)), men[["education", "experience"]]])
    more = men[["south", "metro", "enrolled", "near_college"]]
    regions = pd.get_dummies(men["region_1966"], drop_first=True)
    large = np.column_stack([small, men["experience"] ** 2, more, regions]).astype(float)
    y, orders = np.log(men["wage"].to_numpy()), [rng.permutation(len(men)) for _ in range(10)]

    def predictions(X, n):
        return np.array([X @ np.linalg.lstsq(X[rows[:n]], y[rows[:n]])[0] for rows in orders])

    def error(X, n):
        return np.take_along_axis((y - predictions(X, n)) ** 2, np.array(orders)[:, -1000:], 1)

    assert predictions(large, 40).var(axis=0).mean() > 3 * predictions(small, 40).var(axis=0).mean()
    assert error(large, 40).mean() > error(small, 40).mean() > error(small, 2000).mean()
    assert error(large, 2000).mean() < 0.93 * error(small, 2000).mean()


def test_the_reports_quote_what_their_code_finds():
    found = {name: it.flawed.methods(*it.report()) for name, it in ITEMS.items() if is_report(it)}
    assert found["teacher_slope"] == pytest.approx((0.62, 0.07), abs=0.005)
    assert found["exercise_gap"] == pytest.approx(-7.3, abs=0.05)
    assert found["chosen_trend"] == pytest.approx((4, 1060), rel=0.005)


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
