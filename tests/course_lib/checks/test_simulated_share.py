"""A student's own simulation passes with any random stream, and its slips are named."""

import numpy as np
import pytest
from scipy import stats

from autograder.exercises.procedures.simulated_coverage import SIMULATED_COVERAGE, exact_coverage
from tests.course_lib.checks.schemes import key_of

KEY = key_of(SIMULATED_COVERAGE)


def simulation(seed=None, repeats=100, shared_draws=100, level=0.95, report=np.mean):
    def answer(x, groups, group_sd, own_sd):
        rng = np.random.default_rng(seed)
        shared = rng.normal(0, group_sd, (min(shared_draws, repeats), groups.max() + 1))
        y = 5 + 2 * x + shared[:, groups] + rng.normal(0, own_sd, (repeats, len(x)))
        (slopes, _), covariances = np.polyfit(x, y.T, 1, cov=True)
        margins = stats.t.ppf((1 + level) / 2, len(x) - 2) * np.sqrt(covariances[0, 0])
        return report(abs(slopes - 2) < margins)

    return answer


def verdict_on(answer):
    return KEY.judge(KEY.run(answer, KEY.inputs))


def test_the_exact_coverage_of_independent_rows_is_the_promised_one():
    x = np.random.default_rng(0).lognormal(size=40)
    assert exact_coverage(x, np.arange(40) // 5, 0, 3) == pytest.approx(0.95, abs=1e-4)


@pytest.mark.parametrize("seed", [None, 0, 1, 42])
def test_a_sound_simulation_passes_even_if_every_call_restarts_its_stream(seed):
    assert verdict_on(simulation(seed)).score == 4


@pytest.mark.parametrize(
    ("slip", "words"),
    [
        ({"shared_draws": 1}, "new errors of both kinds"),
        ({"repeats": 5}, "independent samples"),
        ({"level": 0.9}, "90% interval"),
        ({"report": lambda covers: np.mean(~covers)}, "that miss"),
        ({"report": np.sum}, "from 0 to 1"),
    ],
)
def test_a_slip_is_named(slip, words):
    verdict = verdict_on(simulation(**slip))
    assert verdict.score < 4 and words in verdict.message


def test_shares_that_lean_away_from_a_listed_method_are_not_taken_for_it():
    listed, promise = np.linspace(0.3, 0.7, 60), SIMULATED_COVERAGE.promise
    scattered = listed + 0.06 * (-1) ** np.arange(60)
    leaning = listed + 0.06 * np.sign(listed - 0.5)
    near, far = (promise.agreement(listed.tolist(), it.tolist(), 0) for it in (scattered, leaning))
    assert far < promise.recognized_by[1] < near
