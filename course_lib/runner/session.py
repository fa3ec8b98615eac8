"""One life of a student's process, seen from outside. Nothing that it sends is trusted."""

import json
import math
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from threading import Event
from typing import IO, Any, Protocol

import psutil

from course_lib.checks.verdicts import Cause
from course_lib.errors import WorkbookError
from course_lib.runner import sweeper
from course_lib.runner.clock import OUT_OF_TIME
from course_lib.runner.environment import environment
from course_lib.runner.interface import Limits
from course_lib.runner.meter import MB, Meter

POLL_SECONDS = 0.2
MAX_RESULT_BYTES = 16 * MB
WHOLE_CELL = -1  # in place of a stopped statement's index: only the cell's definitions may run
CRASHED = "ended or crashed Python"


class Stopped(Exception):
    """A step passed a limit or ended the process. The session is of no more use."""

    def __init__(self, reason: str, statement: int, cause: Cause = Cause.STOPPED) -> None:
        self.reason, self.statement, self.cause = reason, statement, cause


class Cancelled(Exception):
    """Whoever asked for the run no longer wants it."""


class Conversation(Protocol):
    """A student's process, wherever it runs."""

    opening: list[dict[str, Any]]  # the replies for the cells that it has run already

    @property
    def seconds(self) -> float:
        """What the last step took."""

    def ask(self, request: dict[str, Any], seconds: float, by_clock: float) -> dict[str, Any]:
        """Raises Stopped if the step passes a limit, or takes longer than `by_clock`."""


class Session:
    def __init__(
        self,
        requests: IO[bytes],
        replies: IO[bytes],
        processes: Callable[[], list[psutil.Process]],
        scratch: Path,
        limits: Limits,
        cancelled: Event,
    ) -> None:
        self._requests, self._replies, self._cancelled = requests, replies, cancelled
        self._most_bytes = MAX_RESULT_BYTES + 2000 * limits.output_kb
        self._statement = WHOLE_CELL
        # The first message is sent before any of the student's code runs.
        greeting = self._receive()
        if greeting is None:
            raise ChildProcessError
        self.opening: list[dict[str, Any]] = greeting["opening"]
        self.meter = Meter(processes, scratch, limits)
        self._messenger = ThreadPoolExecutor(1)

    @property
    def seconds(self) -> float:
        return self.meter.seconds

    def ask(
        self, request: dict[str, Any], seconds: float, by_clock: float = math.inf
    ) -> dict[str, Any]:
        self._statement, deadline = WHOLE_CELL, time.monotonic() + by_clock
        self.meter.start()
        exchange = self._messenger.submit(self._exchange, request)
        while not wait([exchange], POLL_SECONDS).done:
            if self._cancelled.is_set():
                raise Cancelled
            statement = self._statement  # the cell may move on while it is being measured
            if reason := self.meter.excess(seconds, running=True):
                raise Stopped(reason, statement)
            if time.monotonic() > deadline:
                raise Stopped(OUT_OF_TIME, statement, Cause.OUT_OF_TIME)
        reply = exchange.result()
        if reply is None:
            raise Stopped(CRASHED, self._statement, Cause.CRASHED)
        if reason := self.meter.excess(seconds, running=False):
            raise Stopped(reason, WHOLE_CELL)
        return reply

    def close(self) -> None:
        """Call once the processes have ended, which frees the messenger."""
        self._messenger.shutdown()
        for stream in (self._requests, self._replies):
            with suppress(OSError):
                stream.close()

    def _exchange(self, request: dict[str, Any]) -> dict[str, Any] | None:
        with suppress(OSError):
            self._requests.write(json.dumps(request).encode() + b"\n")
            self._requests.flush()
            while (reply := self._receive()) and isinstance(reply.get("statement"), int):
                self._statement = reply["statement"]
            return reply
        return None

    def _receive(self) -> dict[str, Any] | None:
        with suppress(OSError, ValueError, RecursionError):
            line = self._replies.readline(self._most_bytes).decode()
            message = json.loads(line)
            if "\\ud" in line.lower():  # half a surrogate pair could not be saved as UTF-8
                message = json.loads(
                    json.dumps(message, ensure_ascii=False).encode(errors="replace")
                )
            return message if isinstance(message, dict) else None
        return None


def could_not_start(log: IO[bytes]) -> WorkbookError:
    log.seek(0)
    said = log.read().decode(errors="replace").strip()[-1000:]
    return WorkbookError(f"Python could not be started to run a notebook. It said: {said}")


@contextmanager
def fresh_session(limits: Limits, cancelled: Event, material: Path | None) -> Iterator[Session]:
    """A new, unconfined interpreter. Needs no fork, so it works on any system."""
    from matplotlib import get_cachedir  # slow to import

    scratch = tempfile.mkdtemp(prefix="workbook-")
    # Without its list of fonts, matplotlib would search the whole computer on every run.
    variables = environment(Path(scratch), material) | {
        sweeper.MARKER: scratch,
        "MPLCONFIGDIR": get_cachedir(),
    }
    command = [sys.executable, "-m", f"{__package__}.worker", json.dumps(vars(limits))]
    apart: dict[str, Any] = {"stdin": subprocess.PIPE, "start_new_session": True}
    if sys.platform == "win32":
        apart["creationflags"] = subprocess.CREATE_NEW_PROCESS_GROUP
    with ExitStack() as stack:
        log = stack.enter_context(tempfile.TemporaryFile())
        sweep = stack.enter_context(
            subprocess.Popen([sys.executable, "-P", sweeper.__file__, scratch], **apart)
        )
        worker = subprocess.Popen(
            command, stdout=subprocess.PIPE, stderr=log, cwd=scratch, env=variables, **apart
        )
        assert worker.stdin and worker.stdout
        stack.callback(worker.wait)
        try:
            session = Session(
                worker.stdin,
                worker.stdout,
                lambda: family(worker.pid),
                Path(scratch),
                limits,
                cancelled,
            )
            stack.callback(session.close)
            yield session
        except ChildProcessError:
            raise could_not_start(log) from None
        finally:
            sweeper.kill(family(worker.pid))
            sweep.communicate()


def family(pid: int) -> list[psutil.Process]:
    """A process, then its descendants."""
    with suppress(psutil.Error):
        process = psutil.Process(pid)
        return [process, *process.children(recursive=True)]
    return []
