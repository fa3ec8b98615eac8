"""The problems of the bundled bank pass the stress test, and are fit for practice."""

from collections import Counter

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf

from autograder.authoring.bank import bank_faults, objectives_in
from autograder.exercises.bank.error_choice_problems import errors_from_residuals
from autograder.exercises.bank.quick_fits import quick_fit
from autograder.material.workbook import bundled_workbook
from autograder.scheme import Problem

STRESSED = 6  # without --thorough, one problem in so many has the whole stress test
LESSONS = [lesson for lesson in bundled_workbook().lessons.values() if lesson.bank.exists()]


@pytest.mark.parametrize("lesson", LESSONS, ids=lambda lesson: lesson.name)
def test_its_problems_pass_and_say_where_to_reread(lesson, monkeypatch, pytestconfig):
    if not pytestconfig.getoption("--thorough"):
        stress, chosen = Problem.stress_test, [it.id for it in lesson.problems()[::STRESSED]]
        monkeypatch.setattr(
            Problem, "stress_test", lambda it: stress(it) if it.id in chosen else []
        )
    assert list(bank_faults(lesson)) == []
    for problem in lesson.problems():
        (variant,) = problem.variants(1)
        assert problem.section and problem.objectives and variant.answer.solution, problem.id
        assert variant.options or len(variant.answer.outcomes) > 1, f"{problem.id} names no mistake"


def test_no_two_problems_or_exercises_share_an_id():
    lessons = bundled_workbook().lessons.values()
    ids = [problem.id for lesson in lessons for problem in lesson.problems()]
    keys = [path for lesson in lessons for path in lesson.keys.glob("*.json")]
    own = {path.stem for path in keys if '"reused":true' not in path.read_text("utf-8")}
    assert len(set(ids)) == len(ids) and not own & set(ids)


@pytest.mark.parametrize(("name", "scale"), [("x", 1), ("a_much_longer_name", 1e5), ("x", 1e-5)])
def test_a_quick_fit_prints_what_statsmodels_does(name, scale):
    x, noise = np.random.default_rng(0).normal(size=(2, 30))
    data = pd.DataFrame({name: x, "y": scale * (1 + x / 3 + noise)})
    printed = str(smf.ols(f"y ~ {name}", data).fit().summary().tables[1])
    assert quick_fit(data.y, {name: x}).printed() == printed


@pytest.mark.parametrize("lesson", LESSONS, ids=lambda lesson: lesson.name)
def test_each_objective_has_three_problems(lesson):
    served = Counter(number for problem in lesson.problems() for number in problem.objectives)
    assert min(served[number] for number, _ in enumerate(objectives_in(lesson), 1)) >= 3


@pytest.mark.parametrize("remedy", ["Clustered", "Newey-West"])
def test_classical_errors_are_too_small_where_the_key_rejects_them(remedy):
    rng = np.random.default_rng(0)
    variants = [errors_from_residuals(rng) for _ in range(400)]
    ratios = []
    for variant in (it for it in variants if it and it.answer == remedy):
        against_x, against_site, _ = (panel.layers[-1] for panel in variant.figure.panels)
        x, residuals = np.array(against_x.x), np.array(against_x.y)
        pulls = (x - x.mean()) * residuals
        if remedy == "Clustered":
            # Only some sites are drawn, and a row is known there by its residual.
            pulls = pd.Series([pulls[np.abs(residuals - it).argmin()] for it in against_site.y])
            sums = pulls.groupby(np.array(against_site.x)).sum()
        else:
            sums = pulls.reshape(-1, 10).sum(axis=1)
        ratios.append(np.sum(sums**2) / np.sum(pulls**2))
    assert np.mean(ratios) > 1.3
