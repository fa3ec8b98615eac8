"""Trying edits leaves no trace, and ends."""

import random
import sys

import matplotlib.pyplot as plt
import numpy as np
import pytest

from course_lib.tutor import diagnose_answer
from course_lib.tutor.running.isolation import isolated
from tests.course_lib.tutor.cells import notebook, told


def ready(key, function):
    """The diagnosis, to be called once the check's own calls have had their effects."""
    tried = key.attempt(function)
    return lambda: diagnose_answer(key, function, tried, key.judge(tried))


def test_variables_and_random_state_stay_as_they_were(key, capfd):
    helper = "def remember(x):\n    global calls\n    calls += 1\n    seen.append(x)"
    cell = """
    def f(y, p):
        remember(rng.normal() + np.random.normal() + random.random())
        print("hello")
        return np.sqrt(np.sum((y + p) ** 2) / (len(y) - 2))
    """
    names = notebook(helper, cell, seen=[], calls=0, random=random, rng=np.random.default_rng(1))

    def state():
        streams = names["rng"].bit_generator.state, np.random.get_state()[1:3], random.getstate()
        return repr((names["seen"], names["calls"], sorted(names), streams, sys.getprofile()))

    diagnose = ready(key, names["f"])
    before = state()
    assert diagnose().lines == (4,)
    assert state() == before
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize(
    "line", ["np.savetxt(path, y)", "open(path, 'w').close()", "path.unlink()"]
)
def test_files_stay_as_they_were(key, tmp_path, line):
    path = tmp_path / "notes.txt"
    cell = f"def f(y, p):\n    {line}\n    return np.sqrt(np.sum((y + p) ** 2) / (len(y) - 2))"
    diagnose = ready(key, notebook(cell, path=path)["f"])
    path.write_text("mine")
    diagnose()
    assert path.read_text() == "mine"


def test_open_figures_stay_as_they_were(plot_key):
    cell = """
    def f(y, p):
        import matplotlib.pyplot as pyplot
        pyplot.plot(p, np.abs(y + p), "o")
        ax.plot(y)
    """
    figure, ax = plt.subplots()
    diagnose = ready(plot_key, notebook(cell, ax=ax)["f"])
    before = len(ax.lines), plt.get_fignums()
    assert diagnose().lines == (3,)
    assert (len(ax.lines), plt.get_fignums()) == before
    plt.close(figure)


def test_edits_that_make_a_loop_endless_are_stopped(key):
    cell = """
    def f(y, p):
        i, sse = 0, 0
        while i != len(y):
            try:
                sse += np.ptp(y) * np.cos(p[i])
            except:
                pass
            i += 1
        return sse
    """
    assert "by hand" in told(key, cell).message


def test_least_squares_on_an_infinity_fails_at_once():
    with isolated(), pytest.raises(np.linalg.LinAlgError):
        np.polyfit([1, 2, np.inf, 4], [1, 2, 3, 4], 2)
