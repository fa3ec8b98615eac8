"""Each layer alone keeps a student's code in, and lets honest code work.

Every file, listener and process that the code reaches for here belongs to the test.
"""

import json
import os
import shutil
import signal
import socket
import subprocess
import sys
import sysconfig
import time
import uuid
from pathlib import Path

import psutil
import pytest

import autograder
import course_lib
from autograder.sandbox.linux import landlock, view
from autograder.sandbox.linux.choice import _candidates
from autograder.sandbox.linux.client import Level
from autograder.sandbox.runner import Runner
from course_lib.errors import WorkbookError
from tests.autograder.sandbox.run_cases import (
    assert_files_reach_only_their_run,
    course_runner,
    detached,
    errors_in,
    run_cells,
    running_with,
    text_of,
)
from tests.course.catalog import ROOT, SOURCES, master_paths
from tests.needs import lacking

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="confinement needs Linux")

# Stands for a course folder inside a readable one, as a wheel's masters are in site-packages.
HIDDEN_PACKAGE = Path(sysconfig.get_path("purelib"), "nbval")
REFUSED = {"PermissionError", "FileNotFoundError", "OSError", "ConnectionRefusedError"}


def available(layer):
    if layer == "landlock":
        return landlock.version() >= landlock.OLDEST
    trial = ["bwrap", "--unshare-all", "--unshare-user", "--ro-bind", "/", "/", "--proc", "/proc"]
    return shutil.which("bwrap") and subprocess.call([*trial, "true"]) == 0


@pytest.fixture(scope="module", params=["bubblewrap", "oldest landlock"])
def runner(request):
    """Each layer at its weakest. A later Landlock only takes over some of the filter's work."""
    layer = request.param.split()[-1]
    if not available(layer):
        lacking(f"this computer has no {layer}")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TA_TOKEN", "secret")
        if "oldest" in request.param:
            patch.setattr(landlock, "version", lambda: landlock.OLDEST)
        with course_runner(hidden=[HIDDEN_PACKAGE], layers=[layer], workers=1) as runner:
            assert layer in runner.confinement.lower()
            yield runner


def allowed(runner, *actions):
    """Those of the actions that the operating system did not refuse."""
    cells = run_cells(runner, "import os, resource, shutil, socket", *actions)[1:]
    return [(cell.source, text_of(cell)) for cell in cells if text_of(cell) not in REFUSED]


def test_secrets_cannot_be_read(runner, tmp_path):
    (tmp_path / "gradebook.db").write_text("marks", encoding="utf-8")
    files = [
        tmp_path / "gradebook.db",
        master_paths()["07_homework"],
        SOURCES / "07_homework.py",
        Path(autograder.__file__).parent / "exercises" / "lesson_07_homework.py",
        HIDDEN_PACKAGE / "plugin.py",
        ROOT / "pyproject.toml",
    ]
    assert all(file.is_file() for file in files)
    ways = [
        "open({!r}).read()",
        "open('/proc/self/root' + {!r}).read()",
        "os.link({!r}, 'hard')",
        "os.symlink({!r}, name := os.urandom(4).hex()); open(name).read()",
    ]
    reads = [way.format(str(file)) for file in files for way in ways]
    assert allowed(runner, *reads, f"os.listdir({str(tmp_path)!r})") == []


def test_the_server_and_the_environment_hold_no_secret(runner):
    cells = run_cells(
        runner,
        "import os, sys\nprint('TA_TOKEN' in os.environ)\n!cat /proc/{os.getpid()}/environ",
        "print([name for name in sys.modules if 'autograder' in name and '.linux' not in name])",
        "import autograder.exercises.lesson_07_homework",
    )
    assert text_of(cells[0]).startswith("False\n")
    assert "WORKBOOK_BATCH" in text_of(cells[0]) and "TA_TOKEN" not in text_of(cells[0])
    assert text_of(cells[1]) == "['autograder', 'autograder.sandbox']\n"
    assert errors_in(cells[2:])
    parts = ("environ", "mem")
    reads = [
        f"open(f'/proc/{pid}/{part}')" for pid in (os.getpid(), "{os.getppid()}") for part in parts
    ]
    assert allowed(runner, *reads) == []


def test_nothing_outside_can_be_changed(runner, tmp_path):
    file = tmp_path / "scores.csv"
    file.write_text("marks", encoding="utf-8")
    before = file.stat()
    ways = ["open({!r}, 'a')", "os.truncate({!r}, 0)", "os.remove({!r})", "os.rename({!r}, 'x')"]
    beside_library = str(Path(course_lib.__file__).with_name("left_by_a_test"))
    writes = [way.format(str(file)) for way in ways]
    writes += [f"open({path!r}, 'x')" for path in (str(tmp_path / "new"), beside_library)]
    assert allowed(runner, *writes, "open(os.__file__, 'r+')") == []
    run_cells(runner, f"import os\nos.chmod({str(file)!r}, 0); os.utime({str(file)!r}, (0, 0))")
    assert (file.stat().st_mode, file.stat().st_mtime) == (before.st_mode, before.st_mtime)


def test_there_is_no_network(runner, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)  # a socket's path must be short
    with (
        socket.create_server(("127.0.0.1", 0)) as tcp,
        socket.socket(type=socket.SOCK_DGRAM) as udp,
        socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as unix,
    ):
        udp.bind(("127.0.0.1", 0))
        unix.bind("socket")
        named = f"os.chdir({str(tmp_path)!r}); {{}}.sendto(b'x', 'socket')"
        assert not allowed(
            runner,
            f"socket.create_connection({tcp.getsockname()})",
            f"socket.socket(type=socket.SOCK_DGRAM).sendto(b'x', {udp.getsockname()})",
            named.format("socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM)"),
            named.format("socket.socketpair(type=socket.SOCK_DGRAM)[0]"),
        )


def test_other_processes_are_out_of_reach(runner):
    run_cells(runner, "")
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as bystander:
        cells = run_cells(
            runner,
            f"import os, resource\nos.kill({bystander.pid}, 9)",
            f"resource.prlimit({bystander.pid}, resource.RLIMIT_NOFILE, (0, 0))",
            "import contextlib\nwith contextlib.suppress(OSError): os.kill(os.getppid(), 9)",
            "print('alive')",
        )
        assert bystander.poll() is None
    assert len(errors_in(cells[:2])) == 2
    assert [text_of(cell) for cell in cells[2:]] == ["", "alive\n"]


def test_a_submission_leaves_nothing_for_the_next(runner):
    word = uuid.uuid4().hex
    litter = f"import os\nos.mkdir('locked', 0)\nopen('answers', 'w').write('x')\nmine = '{word}'"
    deep = "for _ in range(1200): os.mkdir('d'); os.chdir('d')"
    assert not errors_in(run_cells(runner, detached(word), litter, deep))
    assert not running_with(word)
    # The word is given in halves, so that the search does not find its own source.
    search = f"""import gc
gc.unfreeze()
texts = [item for item in gc.get_referents(*gc.get_objects()) if type(item) is str]
print(any(text.find({word[:16]!r}) == text.find({word[16:]!r}) - 16 >= 0 for text in texts))"""
    cells = run_cells(runner, "import os\nprint(os.listdir())", search)
    assert [text_of(cell) for cell in cells] == ["[]\n", "False\n"]


HONEST = {
    "%matplotlib widget\n%matplotlib inline\nimport matplotlib.pyplot as plt, pandas as pd": "",
    "%%time\ntotal = 1 + 1": "Wall time",
    "%%capture held\nprint('quiet')": "",
    "held.stdout": "quiet",
    "!echo {total} > two.txt; cat two.txt": "2\n",
    "lines = !ls\nlines": "two.txt",
    "%%bash\necho from bash": "from bash",
    "%%writefile mine.py\nTHREE = 3": "Writing",
    "import mine\nmine.THREE": "3",
    "import os\nos.system('echo from C');": "from C",
    "display(pd.DataFrame({'column': [1]}))": "column",
    "import warnings\nwarnings.warn('careful')": "UserWarning: careful",
    "import asyncio\nawait asyncio.sleep(0, 'awaited')": "awaited",
    "from ipywidgets import interact\ninteract(lambda n=4: print('n is', n));": "n is 4",
    "import multiprocessing\ndef twice(x): return 2 * x\n"
    "with multiprocessing.Pool(2) as pool: print(pool.map(twice, [1, 2]))": "[2, 4]",
    "from concurrent.futures import ProcessPoolExecutor\n"
    "with ProcessPoolExecutor(2) as pool: print(*pool.map(twice, [3]))": "6",
    "from joblib import Parallel, delayed\nParallel(n_jobs=2)(delayed(twice)(n) for n in [4])": "8",
    "import pathlib, shutil, tempfile\npathlib.Path('new').touch()\n"
    "shutil.copy2('new', tempfile.mkdtemp())": "new",
    "from course_lib import check, hint\ncheck('mse', lambda y, p: ((y - p) ** 2).mean())": "1.0",
    "hint('mse');": "",
    "import sklearn.ensemble, sqlite3, zoneinfo\nlen?": "Return the number of items",
}


def test_what_works_in_jupyterlab_works(runner):
    *cells, figure = run_cells(runner, *HONEST, "plt.plot([1, 2])\nplt.title('$x^2$');")
    assert errors_in(cells) == []
    assert [cell.source for cell in cells if HONEST[cell.source] not in text_of(cell)] == []
    assert [list(output.data) for output in figure.outputs] == [["image/png"]]


def test_pip_finds_what_is_installed(runner):
    pytest.importorskip("pip")
    [cell] = run_cells(runner, "%pip install numpy")
    assert "already satisfied" in text_of(cell)


def test_this_computers_landlock_passes_the_self_test_alone():
    if not available("landlock"):
        lacking("this computer has no Landlock")
    with course_runner(layers=["landlock"]) as runner:
        assert f"by Landlock (version {landlock.version()});" in runner.confinement


def test_the_strongest_level_is_tried_first(monkeypatch):
    monkeypatch.setattr(landlock, "version", lambda: 6)
    monkeypatch.setattr(shutil, "which", lambda name: name)
    levels = [str(level) for level in _candidates(None, "", ["bubblewrap", "landlock"])]
    assert levels == ["bubblewrap and Landlock (version 6)", "bubblewrap", "Landlock (version 6)"]


def test_without_confinement_grading_stops_and_says_how_to_get_it():
    with (
        pytest.raises(WorkbookError, match=r"install bubblewrap.*--unconfined"),
        course_runner(layers=[]),
    ):
        pass


def test_the_self_test_sees_a_confinement_that_does_nothing(monkeypatch):
    monkeypatch.setattr("autograder.sandbox.linux.choice._candidates", lambda *_: [Level()])
    with (
        pytest.raises(WorkbookError, match="it can read the grader's files"),
        course_runner(layers=[]),
    ):
        pass


@pytest.mark.parametrize("canaries", [[], [ROOT / "notebooks" / "moved.ipynb"]])
def test_the_self_test_fails_when_it_has_no_canaries(canaries):
    with pytest.raises(WorkbookError, match="cannot be tested"), Runner(canaries=canaries):
        pass


def test_other_copies_of_the_grader_are_hidden(tmp_path, monkeypatch):
    packages = tmp_path.resolve() / "lib" / "python3.9" / "site-packages"
    checkout = tmp_path.resolve() / "lib" / "clone"
    for folder in (packages / "autograder", packages / "numpy", checkout / "autograder"):
        folder.mkdir(parents=True)
    (checkout / "notebooks" / "src").mkdir(parents=True)
    (packages / "shortcut").symlink_to(packages / "autograder")
    (packages / "autograder" / "scheme.py").touch()
    monkeypatch.setattr(sys, "base_prefix", str(tmp_path))
    parts = view.student_view([packages / "autograder" / "bundled"]).whole_parts()
    assert [part for part in parts if part.is_relative_to(tmp_path.resolve())] == [
        packages / "numpy"
    ]


@pytest.mark.skipif(
    sys.platform != "linux" or os.geteuid() != 0, reason="only root can change user"
)
def test_a_separate_user_is_refused_while_it_can_read_the_masters():
    master = master_paths()["00_start_here"]
    if not all(path.stat().st_mode & 0o004 for path in (master, *master.parents)):
        pytest.skip("this checkout is closed to other users")
    with (
        pytest.raises(WorkbookError, match="user nobody: it can read"),
        course_runner(user="nobody", layers=[]),
    ):
        pass


GRADER = """
import json, sys
from autograder.sandbox.runner import Runner
from tests.autograder.sandbox.run_cases import course_runner, run_cells

with course_runner(**json.loads(sys.argv[1])) as runner:
    run_cells(runner, sys.stdin.read())
"""


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.2)


def has_ended(process):
    try:
        return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.mark.parametrize("options", [{}, {"confined": False, "fork": False}], ids=["fork", "fresh"])
def test_a_killed_grader_leaves_no_process(options, tmp_path):
    if not options and not (available("landlock") or available("bubblewrap")):
        lacking("this computer has no confinement")
    word = uuid.uuid4().hex
    with subprocess.Popen(
        [sys.executable, "-c", GRADER, json.dumps(options)],
        stdin=subprocess.PIPE,
        cwd=Path(__file__).parents[3],
        env={**os.environ, "TMPDIR": str(tmp_path)},
    ) as grader:
        grader.stdin.write(f"{detached(word)}import time; time.sleep(300)".encode())
        grader.stdin.close()
        wait_until(lambda: running_with(word) or grader.poll() is not None)
        started = psutil.Process(grader.pid).children(recursive=True) + running_with(word)
        grader.send_signal(signal.SIGKILL)
    assert len(started) >= 3
    wait_until(lambda: all(map(has_ended, started)))
    assert list(tmp_path.glob("*/*")) == []


def test_own_files_reach_only_their_run(runner):
    assert_files_reach_only_their_run(runner)
