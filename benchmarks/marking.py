"""Marking and exporting in a large course: python -m benchmarks.marking [--against CHECKOUT]

Five generated homeworks are graded, and the class is copies of them, each with an essay of its
own. The other assignments are copies of the first lesson. All is timed from outside, through the
commands and the marking page's server, so a checkout of release 2.0.0 is timed in the same way.
"""

import json
import os
import re
import resource
import signal
import subprocess
import sys
import time
from argparse import ArgumentParser
from contextlib import contextmanager
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from urllib.request import HTTPCookieProcessor, ProxyHandler, Request, build_opener
from uuid import uuid4

import psutil

HERE = Path(__file__).resolve().parent
HOMEWORK, ESSAY, MARKS_SAVED = "07_homework", "discussion", 200


class Release:
    """One checkout's commands, on a course folder of its own."""

    def __init__(self, checkout, folder):
        self.checkout, self.course, self.times = checkout, folder / "course", {}

    def start(self, *words):
        environment = os.environ | {"PYTHONPATH": str(self.checkout)}
        command = [sys.executable, *map(str, words)]
        return subprocess.Popen(
            command, cwd=self.checkout, env=environment, stdout=subprocess.PIPE, text=True
        )

    def workbook(self, *words):
        return self.start("-m", "autograder", *words, "--course", self.course)

    def time_command(self, name, *words):
        before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        finish(self.workbook(*words))
        self.times[name] = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before

    @contextmanager
    def time_server(self, name, server, times=1):
        """Its processor time, with all that it does in the background meanwhile."""
        before = sum(psutil.Process(server.pid).cpu_times()[:2]) if times else 0
        yield
        used = sum(psutil.Process(server.pid).cpu_times()[:2]) - before
        self.times[name] = used / (times or 1)


def finish(process):
    process.communicate()
    assert process.returncode == 0


def measure_marking(release, server):
    browser = build_opener(ProxyHandler({}), HTTPCookieProcessor())
    with release.time_server("Start `mark`, and count what is left", server, times=0):
        address = re.search(r"(http://\S+)/\?\S+", server.stdout.readline())
        browser.open(address[0]).read()

    def sheet():
        return json.load(browser.open(f"{address[1]}/sheet?notebook={HOMEWORK}&exercise={ESSAY}"))

    def save(**edit):
        change = {"id": uuid4().hex, "notebook": HOMEWORK, "edits": [{"exercise": ESSAY, **edit}]}
        headers, start = {"Content-Type": "application/json"}, time.perf_counter()
        reply = browser.open(Request(f"{address[1]}/changes", json.dumps(change).encode(), headers))
        assert json.load(reply)["conflicts"] == 0
        return time.perf_counter() - start

    with release.time_server("Open a question", server, times=20):
        for _ in range(20):
            shown = sheet()
    (item, state), waits = shown["items"][0], []
    with release.time_server("Save one mark", server, times=MARKS_SAVED):
        for row in [r for r in shown["rows"] if r["state"]["status"] == "open"][:MARKS_SAVED]:
            after = row["state"] | {"status": "marked", "ticks": [item]}
            own = {"student": row["student"], "work": row["work"]}
            waits.append(save(before=row["state"], after=after, **own))
    release.times["Save one mark: median wait for the disk too"] = median(waits)
    with release.time_server("Change a rubric item, and show the question", server):
        save(item=item, before=state, after=state | {"points": state["points"] / 2})
        sheet()


def measure(release, students, assignments):
    is_2_0_0 = (release.checkout / "autograder/store/ledger.py").exists()
    copier = "copy_in_2_0_0" if is_2_0_0 else "copy_in_the_record"
    finish(release.start(HERE / "large_course.py", copier, release.course, students, assignments))
    time_release(release)


def time_release(release):
    finish(release.workbook("export", "--notebook", HOMEWORK))  # which writes every page, once
    server = release.workbook("mark", "--no-browser", "--port", 0)
    try:
        measure_marking(release, server)
        server.send_signal(signal.SIGINT)
        finish(server)
    finally:
        server.kill()
    release.time_command("`workbook export`", "export", "--notebook", HOMEWORK)
    release.time_command("`workbook report`, of one assignment", "report", "--notebook", HOMEWORK)


if __name__ == "__main__":
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--students", type=int, default=1000)
    parser.add_argument("--assignments", type=int, default=30)
    parser.add_argument("--against", type=Path, metavar="CHECKOUT", help="of release 2.0.0")
    options = parser.parse_args()
    signal.signal(
        signal.SIGINT, signal.default_int_handler
    )  # or a background job's server ignores it
    for checkout in filter(None, [HERE.parent, options.against]):
        with TemporaryDirectory() as folder:
            release = Release(checkout.resolve(), Path(folder))
            measure(release, options.students, options.assignments)
        print(checkout)
        for name, seconds in release.times.items():
            print(f"  {name:48}{1000 * seconds:10.1f} ms", flush=True)
