"""A run that must end by a time, on a pretended clock, so that no test waits."""

import time
from contextlib import contextmanager
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from course_lib.checks.attempts import Attempt
from course_lib.checks.verdicts import Cause
from course_lib.runner import Limits
from course_lib.runner.session import Stopped
from course_lib.runner.stages import execute_notebook
from tests.autograder.sandbox.run_cases import PROBES, homework

SECONDS = 480


class HalfAProcessor:
    """A cell's source is the CPU seconds that it takes, and `cost` has each function's."""

    opening, seconds = (), 0

    def __init__(self, cost):
        self.cost, self.now = cost, 0.0

    @contextmanager
    def launch(self):
        self.now += 0.1
        yield self

    def ask(self, request, seconds, by_clock):
        source = "" if request.get("stopped") else request.get("source", "")
        wanted = float(source) if source.isdigit() else self.cost.get(request.get("function"), 0)
        self.seconds = min(wanted, seconds, by_clock / 2)
        self.now += 2 * self.seconds + 0.01
        if self.seconds < wanted:
            raise Stopped("ran", 0, Cause.STOPPED if self.seconds == seconds else Cause.OUT_OF_TIME)
        return {"attempt": vars(Attempt([42.0]))}


def run_on(computer, cells):
    right = [replace(probe, settles=lambda tried: bool(tried.results)) for probe in PROBES]
    probes = [replace(probe, unseen=probe) for probe in right]
    notebook = homework(before=list(map(str, cells)), after=list(map(str, cells)))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(time, "monotonic", lambda: computer.now)
        return execute_notebook(notebook, probes, Limits(), computer.launch, SECONDS)


costs = st.sampled_from([0, 1, 10, 29, 10**6])


@given(st.lists(costs, max_size=40), costs, costs)
def test_whatever_the_code_does_the_run_ends_in_time_and_a_quick_answer_counts(cells, a, b):
    computer = HalfAProcessor({"a": a, "b": b})
    run = run_on(computer, cells)
    assert computer.now < SECONDS + 5
    assert run.unseen["c"][-1].results == [42]


def test_slow_work_within_the_limits_is_not_cut_short():
    run = run_on(HalfAProcessor({"a": 20, "b": 10}), [10, 5])
    assert run.notes == []
    assert all(tried[0].results == [42] for tried in run.unseen.values())
