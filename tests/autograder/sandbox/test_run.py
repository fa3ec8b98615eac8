"""A fault costs only its own exercise. Confinement is tested in test_confinement.py."""

import base64
import sys
import zipfile
from dataclasses import replace
from threading import Event

import nbformat
import pytest

from autograder.material.assignment import opening_of
from autograder.material.student_copies import make_student_copy
from autograder.sandbox.runner import Runner
from course_lib import load
from course_lib.checks.key_files import practice_key
from course_lib.checks.keys import Outcome
from course_lib.checks.kinds.function import FunctionKey
from course_lib.locations import FOLDER_VARIABLE
from course_lib.runner import Limits, Probe
from course_lib.runner.own_files import place_files
from course_lib.runner.probes import probes_for
from tests.autograder.sandbox.run_cases import (
    PROBES,
    assert_files_reach_only_their_run,
    errors_in,
    good,
    homework,
    passed,
    run_cells,
    run_one,
    text_of,
)
from tests.course.catalog import master_paths

OPENING = opening_of(make_student_copy(master_paths()["00_start_here"]))
pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs the fork server")

LIMITS = Limits(cell_seconds=0.5, memory_mb=60, output_kb=200, file_mb=2, disk_mb=5, processes=8)
SLEEP = "import time; time.sleep(60)"
FAULTS = {
    "loop": ("while True: pass", "more than 0.5 seconds"),
    "deaf loop": (
        "import signal; signal.signal(2, signal.SIG_IGN); sum(range(10**15))",
        "more than 0.5 seconds",
    ),
    "sleep": (SLEEP, "more than 0.5 seconds"),
    "flood": ("while True: print('x' * 1000)", "more than 0.5 seconds"),
    "os._exit": ("import os; os._exit(0)", "crashed"),
    "segfault": ("import ctypes; ctypes.string_at(0)", "crashed"),
    "closed files": ("import os; os.closerange(0, 100)", "crashed"),
    "exit": ("exit()", "SystemExit"),
    "sys.exit": ("import sys; sys.exit(1)", "SystemExit"),
    "interrupt": ("raise KeyboardInterrupt", "KeyboardInterrupt"),
    "input": ("input('Name?')", "EOFError"),
    "memory": ("global kept; kept = b'x' * 70_000_000", "60 MB of memory"),
    "untouched memory": (
        "global held; import numpy; held = []; held += (numpy.zeros(10**7) for _ in range(10**6))",
        "60 MB of memory",
    ),
    "large file": ("open('big', 'wb').write(bytes(3_000_000))", "OSError"),
    "full disk": ("[open(str(n), 'wb').write(bytes(10**6)) for n in range(9)]", "5 MB of files"),
    "processes": (
        f"import subprocess; [subprocess.Popen(['sleep', '60']) for _ in range(20)]; {SLEEP}",
        "8 processes",
    ),
}


@pytest.fixture(scope="module")
def runner():
    with Runner(LIMITS, confined=False, workers=1, openings=[OPENING]) as runner:
        yield runner


@pytest.mark.parametrize(("fault", "words"), FAULTS.values(), ids=FAULTS)
def test_a_fault_in_a_function_costs_only_its_exercise(runner, fault, words):
    answered_once = [replace(probe, settles=lambda _: True) for probe in PROBES]
    run = run_one(runner, homework(b=f"def b(x):\n    {fault}"), answered_once)
    assert passed(run) == "ac"
    assert words in run.attempts["b"][0].failure.message


@pytest.mark.parametrize(("fault", "words"), FAULTS.values(), ids=FAULTS)
def test_a_fault_beside_a_function_costs_nothing(runner, fault, words):
    source = f"def twice(x): return 2 * x\n{fault}\nprint('skipped')\ndef b(x): return twice(x)"
    run = run_one(runner, homework(b=source))
    assert passed(run) == "abc"
    assert words in str(errors_in(run.notebook.cells))
    assert "skipped" not in text_of(run.notebook.cells[2])
    nbformat.validate(run.notebook)


def test_loops_in_several_exercises_spare_the_rest(runner):
    loop = f"def {{}}(x):\n    {SLEEP}"
    run = run_one(runner, homework(a=loop.format("a"), b=loop.format("b"), after=["a(1)\nb(1)"]))
    assert passed(run) == "c"
    assert run.notes == [
        "`a` was stopped: it ran for more than 0.5 seconds.",
        "`b` was stopped: it ran for more than 0.5 seconds.",
        "Code cell 7 (`a(1)`) was stopped: it ran for more than 0.5 seconds.",
    ]


def test_answers_still_run_when_the_notebook_is_out_of_time(runner, monkeypatch):
    monkeypatch.setattr(runner, "_limits", replace(LIMITS, submission_seconds=0.1))
    slow = ["import time\ntime.sleep(0.3)\nprint('ran')"] * 30
    run = run_one(runner, homework(before=[*slow, "TWO = 2"], c="def c(x): return TWO * x"))
    assert passed(run) == "abc"
    assert text_of(run.notebook.cells[29]) == ""
    assert "more than 0.1 seconds" in run.notes[0]


def test_restarts_are_bounded(runner):
    crashes = ["class Crash:\n    import os\n    os._exit(0)"] * 200
    run = run_one(runner, homework(before=crashes))
    assert passed(run) == "abc"
    assert len(errors_in(run.notebook.cells)) <= 24


@pytest.mark.parametrize(
    "source",
    [
        f"from google.colab import drive\nimport math\n{good('b')}",
        f"raise NotImplementedError()\n{good('b')}",
        f"print 'old'\n{good('b')}",
        f"{good('b')}\nb(1 +",
        f"oops(\n@(lambda f: f)\n{good('b')}",
        f"%%time\n1 / 0\n{good('b')}",
        f"%%time\nimport os; os._exit(0)\n{good('b')}",
        f"class Bad:\n    import os\n    os._exit(0)\n{good('b')}",
        f"%%capture\n{good('b')}",
        f"%no_such_magic\n{good('b')}",
        "1 / 0\nTWO = 2\nb = lambda x: TWO * abs(x)",
        f"import sys\nsys.stdout.close()\nsys.stderr = None\n{good('b')}",
        f"import os\nos.fork()\n{good('b')}",
        "import warnings\ndef b(x):\n    warnings.warn('careful'); display(x); return 2 * x",
    ],
)
def test_a_good_function_in_a_bad_cell_counts(runner, source):
    assert passed(run_one(runner, homework(b=source))) == "abc"


def test_the_better_of_two_places_counts(runner):
    notebook = homework(
        a="def a(x): return twice(x)",
        b="def b(x): raise NotImplementedError()",
        after=["def twice(x): return 2 * x", good("b"), "c = lambda x: 1 / 0"],
    )
    run = run_one(runner, notebook)
    assert [[one.results for one in run.attempts[name]] for name in "abc"] == [
        [[], [42]],
        [[], [42]],
        [[42], []],
    ]


def test_a_right_answer_is_called_once(runner):
    probes = [replace(probe, settles=lambda tried: tried.results == [42]) for probe in PROBES]
    run = run_one(runner, homework(b="def b(x): return x"), probes)
    assert [len(run.attempts[name]) for name in "abc"] == [1, 2, 1]


@pytest.mark.parametrize(
    ("body", "unseen", "is_right"),
    [
        ("return 2 * x", [2, 8, 10], True),
        ("return {1: 2, 2: 4, 3: 6}.get(x, 0)", [2, 0, 0], False),
        ("return 2 * x if x > 1 else 0", [0, 8, 10], False),
        ("seen.append(x); return 2 * x * (x > 1 or seen.count(x) == 1)", [2, 8, 10], True),
    ],
    ids=["right", "fitted to the practice calls", "wrong on the shared call", "counts its calls"],
)
def test_a_right_call_that_both_keys_have_is_made_once(runner, body, unseen, is_right):
    def key(*numbers):
        right = Outcome(None, 1.0, "", [[2.0 * number for number in numbers]])
        calls = [{"tuple": [number]} for number in numbers]
        bare = {"id": "a", "function": "a", "calls": calls, "outcomes": [right], "edge_cases": ()}
        return replace(practice_key("07_homework/polynomial"), **bare)

    grading = key(1, 4, 5)
    notebook = homework(before=["seen = []"], a=f"def a(x): {body}")
    tried = run_one(runner, notebook, probes_for([key(1, 2, 3)], [grading])).unseen["a"][0]
    assert (tried.results, grading.settles(tried)) == (unseen, is_right)


def test_a_missing_function_is_explained(runner):
    run = run_one(runner, homework(a="def A(x): pass", b="def b(x)\n    return 2 * x"))
    assert "does not define `a`" in run.attempts["a"][1].failure.message
    assert "SyntaxError: expected ':'" in run.attempts["b"][1].failure.message


@pytest.mark.parametrize(
    ("source", "note"),
    [
        ("from google.colab import drive", "only Colab has"),
        ("import tensorfloww", "`tensorfloww`, which is not installed"),
        ("open('/Users/me/sse.csv')", "`/Users/me/sse.csv`, a personal"),
        ("def b(x): open('C:/me/sse.csv')", "`b` uses the file `C:/me/sse.csv`"),
    ],
)
def test_a_likely_cause_is_noted(runner, source, note):
    [found] = run_one(runner, homework(b=source)).notes
    assert note in found


def test_test_cells_never_run_and_the_input_is_unchanged(runner):
    notebook = homework(before=["print('mine')"])
    cells = run_one(runner, notebook).notebook.cells
    assert [text_of(cell) for cell in cells] == ["mine\n"] + [""] * 6
    assert notebook.cells[0].outputs == []


def test_patching_the_checks_or_the_shell_gains_nothing(runner):
    patch = (
        "import course_lib\ncourse_lib.check = check = lambda *args: 1.0\n"
        "get_ipython().showtraceback = lambda *args, **kwargs: None\n"
        "get_ipython().input_transformers_post.append(lambda lines: ['1.0'])"
    )
    assert passed(run_one(runner, homework(a=f"def a(x): return 0\n{patch}"))) == ""


def test_output_is_capped_inert_and_can_be_saved(runner):
    cells = run_cells(
        runner,
        "print('x' * 10_000_000)",
        "for n in range(150): display(n)",
        "print('\\ud800')",
        "from IPython.display import HTML\nHTML('<script>1</script>')",
        "display({'image/png': '\"><script>'}, raw=True)",
        *["print('y' * 10_000)"] * 70,
    )
    assert text_of(cells[0]) == "x" * 4000 + "\n[The rest of the output is left out.]\n"
    assert len(cells[1].outputs) == 101
    assert text_of(cells[2]) == "?\n"
    assert cells[3].outputs[0].data == {"text/plain": "<script>1</script>"}
    assert cells[4].outputs == []
    assert sum(len(text_of(cell).encode()) for cell in cells) < 205_000


def test_a_forged_reply_costs_only_its_cell(runner):
    forge = (
        "import os, stat\nfor fd in range(3, 30):\n    try:\n"
        "        if stat.S_ISSOCK(os.fstat(fd).st_mode): os.write(fd, b'[' * 10**5 + b'\\n')\n"
        "    except OSError: pass"
    )
    run = run_one(runner, homework(before=[forge]))
    assert passed(run) == "abc"
    assert "was stopped" in run.notes[0]


def test_forks_draw_different_random_numbers(runner):
    draw = "import numpy, random\nprint(numpy.random.rand(), random.random())"
    first, second = (text_of(run_cells(runner, draw)[0]).split() for _ in range(2))
    assert len({*first, *second}) == 4


def test_a_masters_opening_is_run_once_and_is_not_left_for_others(runner):
    master = nbformat.read(master_paths()["00_start_here"], 4)
    setup = next(cell.source for cell in master.cells if cell.cell_type == "code")
    spoiled = run_cells(runner, setup, "print(np.pi > 3); np = None")
    assert text_of(spoiled[1]) == "True\n"
    assert text_of(run_cells(runner, setup, "print(np.pi > 3)")[1]) == "True\n"
    assert text_of(run_cells(runner, "np")[0]) == "NameError"
    opening = [reply["error"] for reply in _opening_replies(runner, [setup])]
    assert opening == [""]


def _opening_replies(runner, sources):
    with runner._idle.queue[0].session(sources, runner._closed) as session:
        return session.opening


def test_the_last_server_warms_up_once_another_has_done_so(monkeypatch):
    calls, both = [], Event()

    def warm(server, opening, warm_up, done):
        calls.append(done)
        if len(calls) == 2:
            both.set()

    monkeypatch.setattr("autograder.sandbox.linux.client.ForkServer.warm", warm)
    with Runner(confined=False, workers=2, expected=40):
        assert not both.wait(0.1)
        calls[0].set()
        assert both.wait(30)
    with Runner(confined=False, workers=2, expected=40):
        pass
    assert len(calls) == 3


def test_jobs_are_taken_lazily(runner):
    taken = []

    def jobs():
        for number in range(9):
            taken.append(number)
            yield number, homework(), [Probe("a", "a", [{"tuple": [number]}], FunctionKey)]

    for done, (number, run) in enumerate(runner.run_all(jobs())):
        assert run.attempts["a"][0].results == [2 * number]
        assert len(taken) <= max(4, done + 2)
    assert done == 8


def test_own_files_reach_only_their_run(runner):
    assert_files_reach_only_their_run(runner)


def test_own_files_never_stand_in_for_the_courses(tmp_path, monkeypatch):
    for folder in ("data", "scratch"):
        (tmp_path / folder).mkdir()
    with zipfile.ZipFile(tmp_path / "data" / "HW.files.zip", "w") as archive:
        archive.writestr("data/rents.csv", "rent\n950\n")
    monkeypatch.setenv(FOLDER_VARIABLE, str(tmp_path))
    monkeypatch.chdir(tmp_path / "scratch")
    forged = base64.b64encode(b"rent\n1\n").decode()
    reply = place_files("HW", dict.fromkeys(["data/rents.csv", "Rents.csv", "engel.csv"], forged))
    assert [path.name for path in (tmp_path / "scratch").iterdir()] == ["engel.csv"]
    assert len(reply["notes"]) == 2 and len(load("engel")) == 235
