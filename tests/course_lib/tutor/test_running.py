"""Trying mutants changes nothing of the student's, and ends in time."""

import logging
import random
import sys
import time

import matplotlib.pyplot as plt
import numpy as np
import pytest

from course_lib.tutor import diagnose_answer, diagnosis, search
from course_lib.tutor.diagnosis import SEARCH_SECONDS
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


def test_mutants_that_make_a_loop_endless_are_stopped(key):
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
    assert "smallest case" in told(key, cell).message


def test_what_methods_closures_and_open_files_keep_stays_as_it_was(key, tmp_path, monkeypatch):
    helpers = """
    class Diary:
        shared = []

        def add(self, n):
            seen.append(n)
            self.shared.append(n)

    def counter(kept):
        return lambda n, earlier=[]: (kept.append(n), earlier.append(n), len(kept), len(earlier))

    diary, count, note = Diary(), counter([]), seen.append
    """
    cell = """
    def f(y, p):
        diary.add(count(len(y)))
        note(print("hello", file=file, flush=True))
        log.warning("called")
        return np.sqrt(np.sum((y + p) ** 2) / (len(y) - 2))
    """
    with (tmp_path / "log.txt").open("w") as file:
        log = logging.getLogger("diary")
        monkeypatch.setattr(log, "handlers", [logging.StreamHandler(file)])
        names = notebook(helpers, cell, seen=[], file=file, log=log)
        assert ready(key, names["f"])().lines == (5,)
    assert (len(names["seen"]), len(names["Diary"].shared)) == (6, 3)
    assert names["count"](0)[2:] == (4, 4)
    assert len((tmp_path / "log.txt").read_text().splitlines()) == 6


def test_a_slow_answer_gets_few_tries(key, monkeypatch):
    monkeypatch.setattr(diagnosis, "SEARCH_SECONDS", SEARCH_SECONDS)
    calls = []
    monkeypatch.setattr(np, "wait", lambda: calls.append(0.1), raising=False)
    diagnose = ready(key, notebook("def f(y, p):\n    np.wait()\n    return np.ptp(y * p)")["f"])
    calls.clear()
    monkeypatch.setattr(time, "monotonic", lambda: sum(calls))
    assert "smallest case" in diagnose().message
    assert sum(calls) < 5


def test_a_hopeless_search_makes_the_same_tries_on_a_slow_clock(key, monkeypatch):
    calls, tries = [], []
    monkeypatch.setattr(np, "wait", lambda: calls.append(1), raising=False)
    cell = "def f(y, p):\n    np.wait()\n    return np.ptp(y * p) + np.cos(y[0] - p[1]) / np.ptp(p)"
    diagnose = ready(key, notebook(cell)["f"])
    for budget, seconds in [(50_000, 0), (50_000, 0), (50_000, 1), (100_000, 0)]:
        calls.clear()
        monkeypatch.setattr(search, "BUDGET", budget)
        monkeypatch.setattr(time, "monotonic", lambda each=seconds: each * len(calls))
        diagnose()
        tries.append(len(calls))
    assert tries[1] == tries[2] < tries[3]  # the first run fills the libraries' caches


def test_a_run_that_does_not_end_is_stopped_and_the_variables_come_back(key, monkeypatch):
    monkeypatch.setattr(diagnosis, "MAX_SECONDS", 0.1)
    names = notebook("def f(y, p):\n    np.wait()\n    return np.ptp(y * p) + data[0]", data=[1])
    monkeypatch.setattr(np, "wait", lambda: None, raising=False)
    diagnose, data = ready(key, names["f"]), names["data"]
    monkeypatch.setattr(np, "wait", lambda: all(True for _ in iter(int, 1)))
    assert diagnose() is None
    assert names["data"] is data


@pytest.mark.parametrize("x", [[1, 2, np.inf, 4], [0, 0, 0, 0]])
def test_least_squares_on_what_is_not_finite_fails_in_silence(x, capfd):
    with isolated({}, set()), pytest.raises(FloatingPointError):
        np.polyfit(x, [1, 2, 3, 4], 2)
    assert capfd.readouterr() == ("", "")
