"""A container's first process. It tests the confinement, then relays between grader and forks.

It measures and stops a student's processes as the grader does on Linux. When its input ends, so
does it, and with it every process in the container.
"""

import json
import os
import sys
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from queue import SimpleQueue
from threading import Event, Thread
from typing import Any

from autograder.sandbox.linux.choice import strongest_server
from autograder.sandbox.linux.client import ForkServer
from autograder.sandbox.servers import CannotConfine, Terms
from autograder.sandbox.warm_ups import WarmUp
from course_lib.runner.interface import Limits
from course_lib.runner.session import Stopped

# Where one submission could otherwise leave something for the next.
_SHARED = ("/tmp", "/tmp/library", "/var/tmp", "/run", "/dev", "/dev/shm", "/dev/mqueue")


def main() -> None:
    requests = _requests()
    given = next(requests)
    canaries = [*map(Path, given["canaries"]), Path("/proc/1/environ")]
    terms = Terms(
        Limits(**given["limits"]), Path("/tmp/material"), canaries=canaries, closed=_SHARED
    )
    try:
        server = strongest_server(terms, "nobody", ["landlock"])
    except CannotConfine as error:
        _send({"error": str(error)})
        return
    _send({"level": str(server.level), "cores": len(os.sched_getaffinity(0))})
    _relay(server, requests)


def _relay(server: ForkServer, requests: Iterator[dict[str, Any]]) -> None:
    life = ExitStack()
    for request in requests:
        if "warm" in request:
            server.warm(request["warm"], WarmUp(**request["warm_up"]), Event())
        elif "open" in request:
            session = life.enter_context(server.session(request["open"], Event()))
            _send({"opening": session.opening})
        elif "ask" in request:
            try:
                _send({"reply": session.ask(*request["ask"]), "seconds": session.seconds})
            except Stopped as stop:
                _send({"stopped": [stop.reason, stop.statement, stop.cause]})
        else:
            life.close()


def _requests() -> Iterator[dict[str, Any]]:
    lines: SimpleQueue[bytes] = SimpleQueue()

    def read() -> None:
        for line in sys.stdin.buffer:
            lines.put(line)
        os._exit(0)  # even in the middle of a step

    Thread(target=read, daemon=True).start()
    while True:
        yield json.loads(lines.get())


def _send(message: dict[str, Any]) -> None:
    print(json.dumps(message), flush=True)


if __name__ == "__main__":
    try:
        main()
    except Exception as error:  # an ordinary exit would wait for the thread that holds the input
        print(f"{type(error).__name__}: {error}", file=sys.stderr, flush=True)
    os._exit(1)
