"""A standalone notebook in a bare kernel: no launcher, no extension and no notebook file."""

import os
import sys

import nbformat
import pytest
from jupyter_client import KernelManager
from jupyter_client.kernelspec import KernelSpec

from autograder.cli.main import main

RIGHT = "def mse(y, predictions):\n    return np.mean((y - predictions) ** 2)"
CHECK, CLOSING = 'check("mse", mse)', 'ready_to_hand_in("00_start_here")'
WIDGET = "application/vnd.jupyter.widget-view+json"
PYTHON = os.environ.get("WORKBOOK_TEST_KERNEL", sys.executable)  # to try older versions


class Kernel:
    def __init__(self, client, folder):
        self.client, self.folder, self.buttons = client, folder, {}

    def run(self, source, cell=None):
        """What the cell shows, by type."""
        content = {"code": source, "silent": False, "stop_on_error": False}
        return self._send("execute_request", content, {"cellId": cell or source})

    def html(self, source):
        return self.run(source)["text/html"]

    def click(self, letter):
        data = {"method": "custom", "content": {"event": "click"}}
        return self._send("comm_msg", {"comm_id": self.buttons[letter], "data": data}, {})

    def _send(self, kind, content, metadata):
        request, shown = self.client.session.msg(kind, content, metadata=metadata), {}
        self.client.shell_channel.send(request)
        while True:
            reply = self.client.get_iopub_msg(timeout=120)
            if reply["parent_header"].get("msg_id") != request["msg_id"]:
                continue
            match reply["content"]:
                case {"execution_state": "idle"}:
                    return shown
                case {"comm_id": name, "data": {"state": {"description": letter, "icon": _}}}:
                    self.buttons[letter] = name
                case {"comm_id": _, "data": {"state": {"value": str(html)}}}:
                    shown["in the widget"] = html
                case {"data": {"text/plain": _} as data} | ({"traceback": _} | {"text": _} as data):
                    shown |= data


@pytest.fixture(scope="module")
def kernel(tmp_path_factory):
    out, folder = tmp_path_factory.mktemp("out"), tmp_path_factory.mktemp("student")
    assert main(["release", str(out), "00_start_here", "--standalone"]) == 0
    notebook = nbformat.read(out / "00_start_here.ipynb", 4)
    manager = KernelManager()
    command = [PYTHON, "-m", "ipykernel_launcher", "-f", "{connection_file}"]
    manager._kernel_spec = KernelSpec(argv=command)
    manager.start_kernel(cwd=folder, env={**os.environ, "WORKBOOK_BATCH": "", "HOME": str(folder)})
    client = manager.client()
    client.start_channels()
    try:
        client.wait_for_ready(120)
        kernel = Kernel(client, folder)
        kernel.notebook = notebook
        for cell in [cell for cell in notebook.cells if cell.cell_type == "code"][:2]:
            assert "traceback" not in kernel.run(cell.source)
        kernel.run("from course_lib import ready_to_hand_in")
        yield kernel
    finally:
        client.stop_channels()
        manager.shutdown_kernel(now=True)


def test_a_name_that_is_not_defined_gets_a_card_and_no_points(kernel):
    kernel.run("globals().pop('mse', None)")
    shown = kernel.run(CHECK)
    assert "does not know <code>mse</code>" in shown["text/html"]
    assert shown["text/plain"] == "0.0"


@pytest.mark.parametrize("setup", ["globals().pop('b', None)", "b = np.ones(3)"])
def test_a_letter_without_quotes_gets_a_card(kernel, setup):
    kernel.run(setup)
    assert "Put your letter in quotes" in kernel.html('check("mse_units", b)')


@pytest.mark.parametrize(
    ("now", "said"),
    [
        (RIGHT.replace(":", ""), "SyntaxError"),
        (RIGHT.replace("    ", ""), "IndentationError"),
        (RIGHT.replace("    return", "    e = y - predictions\nreturn"), "outside function"),
        (RIGHT.replace("return", "e =") + "\n    raise NotImplementedError()", "Delete that line"),
        ('def mse(y, p):\n    """Mine."""\n    raise NotImplementedError()', "Not started"),
        (f"1 / 0\n{RIGHT}", "ZeroDivisionError"),
        (RIGHT.replace("mse", "mine"), "no longer does"),
        (f"{RIGHT}\n1 / 0", "Correct"),
    ],
)
def test_the_check_is_about_the_cell_as_it_was_last_run(kernel, now, said):
    kernel.run(RIGHT, "answer")
    assert kernel.run(CHECK)["text/plain"] == "1.0"
    kernel.run(now, "answer")
    assert said in kernel.html(CHECK)


def test_a_helper_that_is_gone_is_missed_and_one_that_moved_is_not(kernel):
    helper, user = (
        "def square(v):\n    return v * v",
        "def mse(y, p):\n    return square(y - p).mean()",
    )
    kernel.run(f"{helper}\n{user}", "answer")
    kernel.run(user, "answer")
    assert "<code>square</code> no longer does" in kernel.html(CHECK)
    kernel.run(helper, "above")
    assert kernel.run(CHECK)["text/plain"] == "1.0"


def test_a_function_of_the_students_own_may_be_called_check(kernel):
    shown = kernel.run('def check(a, b):\n    return b\nv = 3\ncheck("mse", v)')
    assert shown["text/plain"] == kernel.run('check("mse", v)')["text/plain"] == "3"
    kernel.run("from course_lib import check")


def test_only_the_students_own_line_is_called_theirs(kernel):
    use = "with when_answered():\n    print(f'{mse(np.ones(2), np.ones(2)):.1f}')"
    kernel.run("def mse(y, p):\n    return y[5]", "answer")
    assert "Your line `return y[5]`" in kernel.run(use)["text"]
    kernel.run("def mse(y, p):\n    return [1.0]", "answer")
    assert "could not use the result" in kernel.run(use)["text"]


def test_an_endless_loop_is_stopped_in_a_check_and_in_the_lessons_cell(kernel):
    kernel.run("import course_lib.checks.time_limit as limit; limit.WHILE_SECONDS = 0.2")
    kernel.run("def mse(y, p):\n    while True:\n        pass", "answer")
    assert "loop on line 2" in kernel.html(CHECK)
    assert "loop on line 2" in kernel.run("with when_answered():\n    mse(1, 2)")["text"]


@pytest.mark.parametrize(
    "cell",
    [
        "def mse(y, p):\n    while True:\n        pass\n\nmse(1, 2)",
        "n = 0\nwhile n < 1:\n    try:\n        n *= 2\n    except Exception:\n        pass",
        "import itertools\nfor n in itertools.count():\n    pass",
    ],
)
def test_an_endless_loop_is_stopped_in_the_students_own_cell_and_at_a_second_try(kernel, cell):
    kernel.run("import course_lib.checks.time_limit as limit")
    kernel.run("limit.WHILE_SECONDS, limit.SECONDS = 0.1, 0.3")
    for then in ("it will get 0.3 seconds", "only the Stop button"):
        shown = kernel.run(cell)
        assert "loop on line 2" in shown["text/html"] and then in shown["text/html"]
        assert shown["traceback"] == ["Stopped."]
    kernel.run("limit.SECONDS = 30")


def test_a_card_knows_what_an_older_library_warned_of_in_an_earlier_cell(kernel):
    kernel.run("import warnings, course_lib.checks.libraries.changes as changes")
    kernel.run("installed, changes._installed = changes._installed, lambda library: (0, 1)")
    kernel.run('warnings.filterwarnings("ignore")')
    kernel.run('warnings.warn("Conversion of an array with ndim > 0", DeprecationWarning); two = 2')
    kernel.run(RIGHT.replace("2", "two"), "answer")
    assert "The grader lacks" in kernel.html(CHECK)
    assert kernel.run(CLOSING)["text/plain"].startswith("Not ready\nmse: The grader lacks")
    kernel.run(RIGHT, "answer")
    assert "The grader lacks" not in kernel.html(CHECK)
    kernel.run("changes._installed = installed")


def test_a_click_is_judged_and_kept_and_a_prediction_stands(kernel):
    question, guess = 'check("mse_units", "?")', 'check("00_start_here/predict_best_guess", "?")'
    assert WIDGET in kernel.run(question)
    assert "Not yet" in kernel.click("a")["in the widget"]
    assert "Correct" in kernel.click("b")["in the widget"]
    assert kernel.run(question)["text/plain"] == "correct"
    assert '"choice": "b"' in (kernel.folder / ".workbook-progress.jsonl").read_text("utf-8")
    kernel.run(guess)
    kernel.click("c")
    assert "You predicted c" in kernel.html(guess.replace("?", "b"))


def test_running_a_fresh_copy_loses_no_progress(kernel):
    kernel.run(RIGHT, "answer")
    kernel.run(CHECK)
    kernel.run("def mse(y, p):\n    raise NotImplementedError()", "answer")
    assert "Not started" in kernel.html(CHECK)
    assert "✓</span> correct" in kernel.html("progress(0)").split("Question 1")[-2]


def test_a_mistyped_id_is_one_line(kernel):
    assert kernel.run('hint("mes")')["traceback"] == [
        'There is no exercise "mes". Did you mean "mse"?'
    ]


def test_the_closing_cell_needs_no_file_and_notices_an_old_one(kernel):
    kernel.run(RIGHT.replace("mean", "sum"), "answer")
    assert kernel.run(CLOSING)["text/plain"].startswith("Not ready\nmse: This is the sum")
    kernel.run(RIGHT, "answer")
    assert kernel.run(CLOSING)["text/plain"] == "Ready to hand in"

    saved = kernel.folder / "Copy of start.ipynb"
    nbformat.write(kernel.notebook, saved)
    os.utime(saved, (0, 0))
    assert "Save the notebook" in kernel.run(CLOSING)["text/plain"]
    next(cell for cell in kernel.notebook.cells if cell.id == "mse").source = RIGHT
    nbformat.write(kernel.notebook, saved)
    where = f"<code>Copy of start.ipynb</code>, in <code>{kernel.folder.resolve()}</code>"
    assert f"Hand in the file {where}" in kernel.html(CLOSING)
