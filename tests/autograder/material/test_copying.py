"""A copied answer is noticed, and a merely wrong one seldom is, in a small class or a large."""

import numpy as np
import pytest

from autograder.kinds.item import KeyRequest
from autograder.material.copying import ONE_NUMBER, RightAnswers, resemblance
from autograder.scheme import Problem, Variant
from course_lib.checks.verdicts import VariantFinding


def number(rng):
    value = round(rng.lognormal(), 7)
    return Variant(prompt=f"Type {value}.", answer=value)


def choice(rng):
    options = {f"Tree {n}": f"It is {n}." for n in range(4)}
    return Variant(prompt=f"Choose {rng.integers(10**9)}.", answer="Tree 0", explanations=options)


def pool(draw, count, id="p"):
    problem = Problem(id=id, draw=draw)
    built = problem.key(KeyRequest())
    key = problem.dealt(built, "secret", count)
    return key, RightAnswers(type(key)(**vars(key) | {"deal": "A-0"}), built)


@pytest.mark.parametrize("count", [3, 30, 600])
def test_a_number_is_traced_when_it_is_too_close_for_chance(count):
    key, rights = pool(number, count)

    def traced(value):
        return resemblance({"p": VariantFinding(number=value)}, {"p": rights}, {"p": range(count)})

    assert traced(round(key.right_finding(2).number, 6)).classmate == 2
    guesses = np.random.default_rng(0).lognormal(size=400).round(3).tolist()
    assert np.mean([traced(guess) is not None for guess in guesses]) <= 1.5 * ONE_NUMBER


def test_letters_are_traced_only_when_many_fit_one_classmate():
    pools = {f"p{n}": pool(choice, 30, f"p{n}") for n in range(8)}
    rights, places = {id: it[1] for id, it in pools.items()}, dict.fromkeys(pools, range(30))
    copied = {id: key.right_finding(7) for id, (key, _) in pools.items()}
    assert resemblance(copied, rights, places).classmate == 7
    assert resemblance(dict(list(copied.items())[:2]), rights, places) is None
    guesses = np.random.default_rng(0).choice(list("abcd"), (300, 8))
    sheets = (dict(zip(pools, map(VariantFinding, row), strict=True)) for row in guesses)
    assert sum(resemblance(sheet, rights, places) is not None for sheet in sheets) <= 6
