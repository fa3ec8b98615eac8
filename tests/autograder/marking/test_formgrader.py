"""`workbook mark` in a real browser, and stock nbgrader let loose in our course folder."""

import re
import signal
import subprocess
import sys
import time
from contextlib import contextmanager
from functools import partial

import pytest
from nbformat import v4

from autograder.sandbox.runner import Runner
from autograder.workflows import grade as pipeline
from tests.autograder.classroom import MODEL_ANSWER, NAME, SUM
from tests.browser import page  # noqa: F401

SCRIPT = "<script>window.ran = 1</script><img src=x onerror='window.ran = 1'>"
PROSE = "Since p < 0.05 and $a_1 * b_2 * c$ hold, **yes**."


@contextmanager
def marking(course):
    """The address that `workbook mark` prints. It is stopped as a TA stops it."""
    words = ["mark", "--course", str(course.folder), "--no-browser"]
    command = [sys.executable, "-m", "autograder", *words]
    with subprocess.Popen(command, stdout=subprocess.PIPE, encoding="utf-8") as server:
        try:
            yield re.search(r"http://127\.0\.0\.1:\d+/\S+token=\w+", server.stdout.readline())[0]
            server.send_signal(signal.SIGINT)
            assert "Next: workbook export" in server.communicate(timeout=60)[0]
            assert server.returncode == 0
        finally:
            server.kill()


def files_in(course):
    paths = (path for path in course.folder.rglob("*") if path.is_file())
    return {path: path.read_bytes() for path in paths if not path.name.startswith(".")}


@pytest.mark.skipif(sys.platform == "win32", reason="sends SIGINT")
def test_mark_saved_in_a_browser_reaches_the_scores_and_the_lms(room, page, monkeypatch):  # noqa: F811
    shows = f"from IPython.display import *\ndisplay(HTML({SCRIPT!r}), Markdown({SCRIPT!r}))\n"
    shows += f"display(Javascript('window.ran = 1'))\nprint({SCRIPT!r})\nraise OSError({SCRIPT!r})"
    cells = [v4.new_code_cell(shows), v4.new_raw_cell(SCRIPT), v4.new_markdown_cell(SCRIPT)]
    work = room.work(SUM, f"{PROSE}\n\n{SCRIPT} [here](javascript:window.ran=1)", cells)
    download = room.download("1.zip", {"Ann <img src=x>_71_assignsubmission_file/a.ipynb": work})
    monkeypatch.setattr(pipeline, "Runner", partial(Runner, workers=1))
    room.grade("--unconfined", path=download)

    with marking(room.course) as address:
        server = address.partition("/formgrader")[0]
        page.goto(address)
        page.get_by_text("Submission #1").click()
        page.wait_for_function("window.formgrader?.grades?.loaded && formgrader.comments.loaded")
        assert page.evaluate("window.ran") is None
        assert not page.locator("img[src=x], a[href^=javascript]").count()
        text = page.inner_text("body")
        assert "Since p < 0.05 and $a_1 * b_2 * c$ hold, yes." in text and SCRIPT in text
        assert "What should you divide by?" in text
        page.get_by_text("Model answer to why").click()
        assert page.get_by_text(MODEL_ANSWER).is_visible()

        warnings = []
        page.on("dialog", lambda dialog: (warnings.append(dialog.message), dialog.dismiss()))
        page.locator("#why").press_sequentially("25")
        page.locator("#why").blur()
        assert page.input_value("#why") == ""
        assert warnings == ["That score was not saved. Type a number from 0 to 4."]

        for box, typed in (("#why", "2,5"), ("#why-comment", "Give a reason.")):
            with page.expect_response(lambda response: response.request.method == "PUT"):
                page.locator(box).press_sequentially(typed)
                page.locator(box).blur()
        [student] = room.scores
        deadline = time.monotonic() + 60
        while "Give a reason." not in room.page(student) or room.scores[student] != "2.5":
            assert time.monotonic() < deadline
            time.sleep(0.1)
        assert room.export() == {student: "2.5"}

        before = files_in(room.course)
        cookie = next(c["value"] for c in page.context.cookies() if c["name"] == "_xsrf")

        def post(path):
            return page.request.post(f"{server}/{path}", headers={"X-XSRFToken": cookie})

        for button in (
            f"submission/{NAME}/{student}/autograde",
            f"assignment/{NAME}/{student}/generate_feedback",
            f"assignment/{NAME}/generate_feedback",
            f"assignment/{NAME}/assign",
        ):
            reply = post(f"formgrader/api/{button}").json()
            assert not reply["success"] and "`workbook grade`" in reply["error"], reply
        for button in ("release", "collect", "release_feedback"):
            assert not post(f"formgrader/api/assignment/{NAME}/{button}").json()["success"]
        assert files_in(room.course) == before
        assert post("api/kernels").status == 403
        assert page.request.get(f"{server}/files/workbook-course.json").status == 403
        page.context.clear_cookies()
        assert page.request.get(f"{server}/formgrader/api/students", max_redirects=0).status in (
            302,
            403,
        )
    assert room.scores == {student: "2.5"}


def test_nbgrader_autograde_refuses_and_changes_nothing(room):
    room.hand_in("ann")
    room.grade()
    room.course.folder = room.course.folder.rename(room.folder / "course")  # nbgrader globs it
    before = files_in(room.course)
    command = [sys.executable, "-m", "nbgrader", "autograde", NAME, "--force"]
    done = subprocess.run(command, cwd=room.course.folder, capture_output=True, encoding="utf-8")
    assert done.returncode == 1 and "`workbook grade`" in done.stderr
    assert files_in(room.course) == before
