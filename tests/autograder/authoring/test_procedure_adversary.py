from dataclasses import replace
from functools import partial
from types import SimpleNamespace

import numpy as np
import pytest

from autograder.kinds.adversary.procedures import passing_procedures
from autograder.scheme import Decision, HypothesisTest, Mistake
from tests.course_lib.checks import test_procedures as trials
from tests.course_lib.checks.schemes import key_of
from tests.course_lib.checks.test_procedures import sample_and_effect


def faults_of(item):
    key = key_of(item)
    return "\n".join(passing_procedures(item, SimpleNamespace(key=lambda item: key)))


def with_mistake(item, method):
    return replace(item, mistakes=[Mistake("slip", method, "")])


def sample_and_unit(rng):
    (x,), real = sample_and_effect(rng)
    return (x, rng.uniform(0.999, 1.001)), real


def by_range(x):
    return x.mean() + np.array([-1, 1]) * np.ptp(x) / 100


ONE_KIND = replace(trials.REPEATS, study=partial(trials.repeated_rows, repeats=4))
UNUSED = trials.procedure(sample_and_unit, HypothesisTest(), lambda x, sd: trials.p_value(x / sd))
SQUARED = Decision(lambda x: trials.p_value(x) ** 2)
HALF_AS_NOISY = with_mistake(trials.CLAIM, lambda x: np.ptp(x) ** 2)
LAX = replace(trials.INTERVAL, promise=replace(trials.BY_CHANCE, narrowest=0.5))


@pytest.mark.parametrize(
    ("item", "found"),
    [
        (trials.INTERVAL, "the right estimate plus or minus 0.3"),
        (with_mistake(ONE_KIND, by_range), '"slip" passes when made'),
        (LAX, "right answer 1 passes at the 90% level"),
        (with_mistake(trials.DECISION, SQUARED), '"slip" passes with its p-value times'),
        (with_mistake(trials.TEST, SQUARED.p_value), "to the power 0."),
        (HALF_AS_NOISY, '"slip" passes times 0.0'),
        (with_mistake(trials.PREDICTION, lambda *a: 2 * trials.predictions(*a)), "to the baseline"),
        (UNUSED, "argument 2 is scrambled"),
    ],
)
def test_the_adversary_names_what_passes(item, found):
    assert found in faults_of(item)


def test_kinds_of_study_in_fresh_units_leave_it_nothing():
    assert faults_of(trials.REPEATS) == ""


def test_a_factor_that_truly_mends_a_mistake_is_no_fault():
    halved = with_mistake(trials.REPEATS, lambda x: trials.t_interval(np.unique(x), 0.5))
    assert faults_of(halved) == ""
