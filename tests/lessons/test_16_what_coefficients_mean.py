"""What 16_what_coefficients_mean claims, and right answers in a student's own style."""

import re
from itertools import permutations

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf

from course_lib import check, load
from tests.lessons.lesson_cells import prose, run_cells

wages, people = load("wages"), load("nhanes")
star = load("star").assign(small=lambda table: 1 * (table["class_type"] == "small"))
PAY = "np.log(wage) ~ education + experience"
LESSON = "16_what_coefficients_mean"
many_seeds = pytest.mark.parametrize("seed", range(5))


def slope(y, x, *others):
    return np.linalg.lstsq(np.column_stack([x, *others, np.ones(len(y))]), y, rcond=None)[0][0]


def interval(term, formula, data):
    return smf.ols(formula, data).fit(cov_type="HC3").conf_int().loc[term].tolist()


@many_seeds
def test_adjusting_helps_only_under_a_confounder(seed):
    worlds = run_cells(LESSON, "worlds = {", seed=seed)["worlds"].values()
    found = [[slope(it["y"], it["x"]), slope(it["y"], it["x"], it["z"])] for it in worlds]
    assert np.allclose(found, [[0.5, 0], [1, 0], [0, -0.5], [1, 1]], atol=0.09)


@pytest.mark.parametrize(("delta", "gamma"), [(0, 3), (0.8, 0), (0.4, 1.5), (-0.6, 3)])
def test_the_confounders_figure_shows_the_formula_for_the_bias(delta, gamma):
    figure = run_cells(LESSON, "def turn_up_a_confounder")["turn_up_a_confounder"]
    assert figure(delta, gamma)[-1].startswith(f"Slope alone {1 + gamma * delta:.1f}. Adjusted 1.0")


def test_the_gap_by_insurance_grows_with_age_as_the_text_says():
    rows = people.dropna(subset=["systolic", "insured"])
    young, old = (rows.query(ages).groupby("insured").systolic for ages in ("age < 35", "age > 64"))
    assert abs(np.ptp(young.mean())) < young.sem().max()
    assert f"to about {old.mean()[0] - old.mean()[1]:.0f} mmHg over 64" in prose(LESSON)
    assert f"only {old.size()[0]} people of that age" in prose(LESSON)


def test_the_pay_summary_survives_its_assumptions():
    fit = smf.ols(PAY, wages).fit()
    assert np.allclose(fit.HC3_se, fit.bse, rtol=0.06)
    curved = smf.ols(f"{PAY} + I(experience**2)", wages).fit()
    assert curved.params["education"] == pytest.approx(fit.params["education"], abs=0.002)
    at_equal_age = smf.ols("np.log(wage) ~ education + age", wages).fit().params["education"]
    assert check("percent_at_30", 100 * np.expm1(4 * at_equal_age)).status == "correct"


def test_complete_rows_move_the_pay_slope_more_than_a_random_half_would():
    pay = run_cells(LESSON, "pay = ")["pay"].model
    columns = np.column_stack([pay.endog, pay.exog[:, 1:]])
    rng, complete = np.random.default_rng(0), wages.notna().all(axis=1).to_numpy()
    halves = [slope(*columns[rng.permutation(complete)].T) for _ in range(300)]
    assert slope(*columns[complete].T) < np.quantile(halves, 0.01)
    assert f"from {slope(*columns.T):.3f} to {slope(*columns[complete].T):.3f}" in prose(LESSON)


def test_age_reverses_the_insurance_slope_whatever_its_shape():
    alone = interval("insured", "systolic ~ insured", people)
    assert alone[0] > 0 and f"*higher* blood pressure, by {np.mean(alone):.2f}" in prose(LESSON)
    assert interval("insured", "systolic ~ insured + bs(age, 5)", people)[1] < 0
    assert interval("insured", "systolic ~ insured + age", people.query("age < 65"))[1] < 0


def test_waist_takes_about_a_third_of_the_exercise_gap_on_either_scale():
    assert "so a third of the gap goes" in prose(LESSON)
    rows = run_cells(LESSON, "def slope_of", "measured = ")["measured"]
    for response in ("hdl", "np.log(hdl)"):
        formula = f"{response} ~ vigorous_exercise + bs(age, 4) + sex"
        fits = [smf.ols(formula + waist, rows).fit() for waist in ("", " + waist_cm")]
        whole, rest = (fit.params["vigorous_exercise"] for fit in fits)
        assert 0.55 < rest / whole < 0.75


@pytest.mark.parametrize("youngest", [20, 30, 40])
def test_bmi_falls_faster_with_age_among_people_with_diabetes(youngest):
    quoted = float(re.search(r"with diabetes the slope is (-\d\.\d+)", prose(LESSON))[1])
    rows = people.query(f"{youngest} <= age < 80").dropna(subset=["bmi", "diabetes"])
    low, high = interval("age", "bmi ~ age", rows.query("diabetes == 1"))
    assert low < quoted < high < slope(rows.bmi, rows.age)


def test_heights_regress_both_ways_with_one_son_from_each_family():
    families = run_cells(LESSON, "sons = ")["sons"].groupby("family")
    for sons in (families.sample(1, random_state=seed) for seed in range(5)):
        for picked, other in permutations(["height", "father_height"]):
            tall = sons[sons[picked] >= 72]
            assert sons[other].mean() < tall[other].mean() < tall[picked].mean() - 1


def test_small_classes_raise_reading_however_schools_and_gaps_are_treated():
    def school_gaps(scores):
        means = scores.groupby([star.school, star.small]).mean().unstack()
        return (means[1] - means[0]).dropna()

    gaps = school_gaps(star.reading)
    quoted = int(re.search(r"reading scores, by about (\d+) points", prose(LESSON))[1])
    assert 3 * gaps.sem() < gaps.mean() == pytest.approx(quoted, abs=1.5)
    assert school_gaps(star.reading.fillna(star.reading.quantile(0.05))).mean() > 4
    for before in (star.free_lunch, 1.0 * (star.sex == "female"), 1.0 * star.reading.isna()):
        assert abs(school_gaps(before).mean()) < 2 * school_gaps(before).sem()
    odds = star.groupby("school").small.mean()
    assert odds.max() > 2 * odds.min()


def coaching_by_centered_change(patients):
    before, coached, after = (patients[name].to_numpy() for name in ("before", "coached", "after"))
    centered = before - before.mean()
    X = np.column_stack([coached, centered, coached * centered, np.ones(len(after))])
    return sm.OLS(after - before, X).fit(cov_type="HC3").conf_int()[0]


def effect_with_dummies(pupils):
    rows = pupils[pupils.math.notna()]
    return slope(rows.math, rows.small, pd.get_dummies(rows.school, drop_first=True, dtype=float))


def fall_row_by_row(first, cutoff, r):
    mean = sum(first) / len(first)
    return np.mean([one - (mean + r * (one - mean)) for one in first if one >= cutoff])


@pytest.mark.parametrize(
    ("exercise", "answer"),
    [
        ("percent_change", lambda slope, step: (np.e**slope) ** step * 100 - 100),
        ("expected_fall", fall_row_by_row),
        ("coaching_effect", coaching_by_centered_change),
        ("small_class_effect", effect_with_dummies),
        ("gap_needed", lambda slope, effect, gamma: slope / gamma - effect / gamma),
    ],
)
def test_another_right_answer_passes(exercise, answer):
    assert check(exercise, answer).status == "correct"
