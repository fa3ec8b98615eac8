"""The runner without fork, as on macOS and Windows and in precheck; and its pure parts."""

import os
import subprocess
import sys
import time
import uuid
from dataclasses import replace

import nbformat
import psutil
import pytest
from hypothesis import given
from hypothesis import strategies as st

from autograder.sandbox.runner import Runner
from course_lib.errors import WorkbookError
from course_lib.notebook.cells import lesson_cell_id
from course_lib.runner import Limits
from course_lib.runner.definitions import definitions_in
from course_lib.runner.meter import Meter
from course_lib.runner.outputs import vetted
from course_lib.runner.stages import run_notebook
from tests.autograder.sandbox.run_cases import (
    PROBES,
    detached,
    good,
    homework,
    passed,
    run_one,
    running_with,
    text_of,
)

on_linux = pytest.mark.skipif(sys.platform != "linux", reason="uses Linux's tools")


def test_an_answer_that_the_lesson_supplies_further_down_is_not_the_students():
    notebook = homework(
        a="", b="", c="", after=[good("a"), good("b"), "from __main__ import b as c"]
    )
    for cell in (notebook.cells[-3], notebook.cells[-1]):
        cell.id = lesson_cell_id(cell.source)
    assert passed(run_notebook(notebook, PROBES)) == "b"


def test_without_fork_a_loop_costs_only_its_exercise(monkeypatch):
    monkeypatch.delattr(os, "fork", raising=False)
    monkeypatch.setenv("TA_TOKEN", "secret")
    notebook = homework(
        before=["import os\nprint(os.environ.get('TA_TOKEN'))\n!echo shell"],
        b="def b(x):\n    while True: pass",
    )
    probes = [replace(probe, settles=lambda _: True) for probe in PROBES]
    with Runner(Limits(cell_seconds=0.5), confined=False, fork=False) as runner:
        run = run_one(runner, notebook, probes)
    assert runner.confinement.startswith("Not confined")
    assert passed(run) == "ac"
    assert text_of(run.notebook.cells[0]).split() == ["None", "shell"]


@on_linux
def test_one_run_draws_and_leaves_nothing_behind():
    word = uuid.uuid4().hex
    plot = "import matplotlib.pyplot as plt\nplt.plot([1, 2]);"
    run = run_notebook(
        homework(before=[detached(word), "import os\nprint(os.getcwd())", plot]), PROBES
    )
    assert passed(run) == "abc"
    assert not running_with(word)
    assert not os.path.exists(text_of(run.notebook.cells[1]).strip())
    assert [list(output.data) for output in run.notebook.cells[2].outputs] == [["image/png"]]


@on_linux
def test_waiting_for_a_busy_processor_is_not_counted(tmp_path):
    spinners = [subprocess.Popen(["sh", "-c", "while :; do :; done"]) for _ in range(2)]
    try:
        for spinner in spinners:
            os.sched_setaffinity(spinner.pid, [min(os.sched_getaffinity(0))])
        os.setpriority(os.PRIO_PROCESS, spinners[0].pid, 19)
        meter = Meter(lambda: [psutil.Process(spinners[0].pid)], tmp_path, Limits())
        time.sleep(0.6)
        assert meter.excess(0.3, running=True) == ""
    finally:
        for spinner in spinners:
            spinner.kill()
            spinner.wait()


@pytest.mark.parametrize("value", [0, -1, float("nan"), float("inf")])
def test_a_senseless_limit_is_refused(value):
    with pytest.raises(WorkbookError, match="cell_seconds must be a number above 0"):
        Limits(cell_seconds=value)


kinds = st.sampled_from(["stdout", "stderr", "text", "image", "error"])
anything = st.recursive(st.none() | st.integers() | st.text() | kinds, st.lists, max_leaves=8)


@given(anything | st.lists(st.tuples(kinds, st.text() | anything).map(list)), st.integers(0, 50))
def test_whatever_is_sent_gives_a_valid_notebook(items, room):
    outputs, left = vetted(items, room)
    cell = nbformat.v4.new_code_cell(outputs=outputs)
    nbformat.validate(nbformat.v4.new_notebook(cells=[cell]))
    assert 0 <= left <= room


@given(st.text("ab(): =\n#,"), st.text("ab(): =\n#,"))
def test_a_function_is_found_between_any_broken_lines(above, below):
    found = list(definitions_in(f"{above}\n{good('f')}x{below}"))
    assert good("f") in found
