"""A barred name costs the marks if the result rests on it, and nothing if it only checks."""

import linecache

import numpy as np
import pytest

from course_lib.checks.verdicts import Cause
from tests.course_lib.checks.schemes import key_for, verdict_on

KEY = key_for(np.mean, from_scratch=["np.average"])
OWN = "def f(x):\n    m = x.sum() / len(x)\n    {}\n    return m"
HELPER = "def library(x):\n    return np.average(x)\n"
CHECKING = [
    OWN.format("assert np.isclose(m, np.average(x))"),
    OWN.format("print('mine', m,\n      'theirs', np.average(x))"),
    OWN.format("print(f'{np.average(x):.2f}')"),
    OWN.format("theirs = np.average(x); gap = abs(m - theirs)\n    assert gap < 1e-9"),
    OWN.format("np.testing.assert_allclose(m, np.average(x))"),
    OWN.format("if not np.isclose(m, np.average(x)):\n        raise ValueError('differs')"),
    OWN.format("from numpy import average\n    print(average(x))"),
    OWN.format("unused = np.average(x)"),
    HELPER + OWN.format("assert np.isclose(m, library(x))"),
    "def verify(m, x):\n    assert np.isclose(m, np.average(x))\n" + OWN.format("verify(m, x)"),
    OWN.format("pass") + "\nprint(np.average([1, 2]))",
]
USING = [
    "def f(x):\n    return np.average(x)",
    "f = np.average",
    "from numpy import average as mine\ndef f(x):\n    return mine(x)",
    "def f(x):\n    m = np.average(x)\n    print(m)\n    return m",
    "def f(x):\n    a = np.average(x)\n    b = a\n    assert a == b\n    return b",
    "def f(x):\n    assert (m := np.average(x))\n    return m",
    "def f(x):\n    found = []\n    print(found.append(np.average(x)))\n    return found[0]",
    "def f(x):\n    global m\n    m = np.average(x)\n    return globals()['m']",
    "def f(x):\n    print(1); return np.average(x)",
    "def f(x):\n    return getattr(np, 'average')(x)",
    "def f(x, how=np.average):\n    return how(x)",
    "def make(how):\n    return lambda x: how(x)\nf = make(np.average)",
    "class M:\n    def of(self, x):\n        return np.average(x)\ndef f(x):\n    return M().of(x)",
    HELPER + "def f(x):\n    return library(x)",
    "def make(keep):\n    assert not keep(lambda x: np.average(x))\n"
    "make(lambda g: globals().update(f=g))",
]


def defined(source):
    namespace, name = {"__name__": "__main__", "np": np}, f"<cell {hash(source)}>"
    linecache.cache[name] = len(source), None, source.splitlines(keepends=True), name
    exec(compile(source, name, "exec"), namespace)
    return namespace["f"]


@pytest.mark.parametrize("source", CHECKING)
def test_a_right_answer_that_checks_itself_loses_nothing(source):
    assert verdict_on(defined(source), KEY).score == 2


@pytest.mark.parametrize("source", USING)
def test_an_answer_that_rests_on_a_barred_name_earns_nothing(source):
    verdict = verdict_on(defined(source), KEY)
    assert (verdict.cause, verdict.score) == (Cause.BARRED_CALL, 0)


def test_an_exams_card_tells_of_a_barred_name_whether_the_answer_is_right_or_wrong():
    for source in (USING[0], USING[0] + " + 1"):
        assert verdict_on(defined(source), KEY.form_only()).cause is Cause.BARRED_CALL
