"""Confinement in a container: for real with Podman, and with stand-ins for a missing engine."""

import subprocess
import sys

import pytest

from autograder.sandbox.container.engine import ENGINE_VARIABLE
from course_lib.checks.kinds.function import FunctionKey
from course_lib.errors import WorkbookError
from course_lib.runner import Limits, Probe
from tests.autograder.sandbox.podman import use_podman
from tests.autograder.sandbox.run_cases import (
    assert_files_reach_only_their_run,
    course_runner,
    homework,
    passed,
    run_cells,
    run_one,
    text_of,
)
from tests.course.catalog import master_paths

OPENING = ["import os, uuid\nonce = uuid.uuid4().hex"]


@pytest.fixture(scope="module")
def runner(tmp_path_factory):
    material = tmp_path_factory.mktemp("public")
    (material / "data").mkdir()
    (material / "data" / "rents.csv").write_text("rent\n950\n", encoding="utf-8")
    with pytest.MonkeyPatch.context() as patch:
        use_podman(patch, tmp_path_factory.mktemp("podman"))
        patch.setenv("TA_TOKEN", "secret")
        limits = Limits(cell_seconds=2, memory_mb=100)
        options = {"material": material, "openings": [OPENING], "workers": 1}
        with course_runner(limits, container=True, **options) as runner:
            yield runner


def test_a_class_is_forked_from_one_process_with_the_workbooks_data(runner):
    assert "confined by a Podman container" in runner.confinement
    sources = [*OPENING, "once", "from course_lib import load\nint(load('rents').rent[0])"]
    first, second = (list(map(text_of, run_cells(runner, *sources))) for _ in range(2))
    assert first == second
    assert first[2] == "950"


@pytest.mark.parametrize(
    ("fault", "words"),
    [
        ("import time; time.sleep(60)", "more than 2 seconds"),
        ("global kept; kept = b'x' * 150_000_000", "100 MB of memory"),
        ("import os; os._exit(0)", "crashed"),
    ],
)
def test_the_same_limits_apply(runner, fault, words):
    run = run_one(runner, homework(b=f"def b(x):\n    {fault}"))
    assert passed(run) == "ac"
    assert words in run.attempts["b"][0].failure.message


def test_code_reaches_neither_the_host_nor_the_agent_nor_the_next_student(runner):
    refused = [
        f"open({str(master_paths()['07_homework'])!r})",
        "import autograder.exercises",
        "os.environ['TA_TOKEN']",
        "open('/proc/1/fd/1', 'w')",
        "os.kill(1, 9)",
        "open(course_lib.__file__, 'a')",
        "open('/tmp/left', 'w')",
        "import socket; socket.socket()",
    ]
    _, *cells = run_cells(runner, "import os, course_lib\nopen('left', 'w')", *refused)
    assert [cell.source for cell in cells if not text_of(cell).endswith("Error")] == []
    assert text_of(run_cells(runner, "import os\nos.listdir()")[0]) == "[]"


def test_unseen_results_come_out_to_be_judged(runner):
    unseen = Probe(
        "a", "a", [{"tuple": [4]}], FunctionKey, settles=lambda tried: tried.results == [8]
    )
    run = run_one(
        runner, homework(), [Probe("a", "a", [{"tuple": [21]}], FunctionKey, unseen=unseen)]
    )
    assert [tried.results for tried in run.unseen["a"]] == [[8]]


def test_a_container_that_died_is_replaced(runner):
    server = runner._idle.queue[0]
    server._process.stdin.close()
    server._process.wait()
    assert passed(run_one(runner, homework())) == "abc"


def test_where_linux_cannot_confine_it_says_what_to_install(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.delenv(ENGINE_VARIABLE, raising=False)
    with (
        pytest.raises(WorkbookError, match="No container engine.*Install Docker Desktop.*Podman"),
        course_runner(layers=["container"]),
    ):
        pass


@pytest.mark.skipif(sys.platform == "win32", reason="the stand-in is a shell script")
@pytest.mark.parametrize(
    ("fails", "words"),
    [
        ("*", "does not answer: it failed\nStart Docker Desktop"),
        ("image|build", "could not be built.*it failed"),
        ("run", "In a container.*it failed"),
    ],
)
def test_an_engine_that_fails_is_quoted(monkeypatch, tmp_path, fails, words):
    engine = tmp_path / "engine"
    script = f"#!/bin/sh\ncase $1 in {fails}) echo it failed >&2; exit 1;; esac\n"
    engine.write_text(script, encoding="utf-8")
    engine.chmod(0o755)
    monkeypatch.setenv(ENGINE_VARIABLE, str(engine))
    with pytest.raises(WorkbookError, match=words), course_runner(container=True):
        pass


def test_a_mac_or_windows_host_imports_nothing_of_linuxs():
    script = (
        "import sys, autograder.sandbox.runner, autograder.sandbox.container.client\n"
        "print([name for name in sys.modules if 'sandbox.linux' in name])"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "[]\n"


def test_own_files_reach_only_their_run(runner):
    assert_files_reach_only_their_run(runner)
