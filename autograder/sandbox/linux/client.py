"""The grader's end of a fork server."""

import json
import os
import shutil
import socket
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from threading import Event, Thread
from typing import Any

import psutil

from autograder.sandbox.linux import bubblewrap
from autograder.sandbox.linux.view import View
from autograder.sandbox.servers import Terms
from autograder.sandbox.warm_ups import WarmUp
from course_lib.runner.environment import environment
from course_lib.runner.interface import Limits
from course_lib.runner.meter import MB, reservable_bytes
from course_lib.runner.session import Session, could_not_start, family
from course_lib.runner.sweeper import kill


@dataclass(frozen=True)
class Level:
    """The layers of confinement in use. With none, a process is only limited and cleaned up."""

    view: View | None = None
    bubblewrap: str = ""  # the program's path
    landlock: int = 0  # its version
    user: str = ""

    def __str__(self) -> str:
        layers = [
            self.bubblewrap and "bubblewrap",
            self.landlock and f"Landlock (version {self.landlock})",
            self.user and f"the user {self.user}",
        ]
        return " and ".join(str(layer) for layer in layers if layer)


class ForkServer:
    """Starts on first use, and again if it has died. Use it from one thread at a time."""

    def __init__(self, level: Level, terms: Terms) -> None:
        self.level, self._limits, self._material = level, terms.limits, terms.material
        self._is_warming = False
        self._process: subprocess.Popen[bytes] | None = None
        self._policy = _policy(level, terms.limits)

    def self_test(self, canaries: dict[str, Any]) -> list[str]:
        with self._fork({"canaries": canaries}) as channel, channel.makefile("rb") as replies:
            with suppress(OSError, ValueError):
                return json.loads(replies.readline())
            raise could_not_start(self._log)

    def warm(self, opening: list[str], warm_up: WarmUp, done: Event) -> None:
        channel = self._send({"opening": opening, "warm": vars(warm_up)})
        self._is_warming = True

        def await_end() -> None:
            with channel, suppress(OSError):
                channel.recv(1)  # the server closes it
            done.set()

        Thread(target=await_end, daemon=True).start()

    @contextmanager
    def session(self, opening: list[str], cancelled: Event) -> Iterator[Session]:
        with ExitStack() as afterward, self._fork({"opening": opening}) as channel:
            streams = channel.makefile("wb"), channel.makefile("rb")
            try:
                session = Session(*streams, self._children, self._scratch, self._limits, cancelled)
            except ChildProcessError:
                raise could_not_start(self._log) from None
            afterward.callback(session.close)
            yield session

    def close(self) -> None:
        if self._process:
            self._control.close()
            try:
                self._process.wait(0 if self._is_warming else 10)
            except subprocess.TimeoutExpired:
                kill(family(self._process.pid))
                self._process.wait()
            self._process = None
            self._log.close()
            shutil.rmtree(self._scratch, ignore_errors=True)

    def _children(self) -> list[psutil.Process]:
        assert self._process
        return family(self._process.pid)[2 if self.level.bubblewrap else 1 :]

    def _send(self, request: dict[str, Any]) -> socket.socket:
        """A new channel. If the server is gone, the caller finds it closed and reads the log."""
        if self._process is None or self._process.poll() is not None:
            self.close()
            self._start()
        ours, theirs = socket.socketpair()
        with theirs, suppress(OSError):
            socket.send_fds(self._control, [b"."], [theirs.fileno()])
        request = {**request, "policy": self._policy, "limits": vars(self._limits)}
        with suppress(OSError):
            ours.sendall(json.dumps(request).encode() + b"\n")
        return ours

    @contextmanager
    def _fork(self, request: dict[str, Any]) -> Iterator[socket.socket]:
        with self._send(request) as channel:
            try:
                yield channel
            finally:
                channel.shutdown(socket.SHUT_RDWR)
                self._is_warming = False
                if not self._end_session():
                    self.close()

    def _end_session(self) -> bool:
        with suppress(OSError):
            self._control.sendall(b".")
            return bool(self._control.recv(1))
        return False

    def _start(self) -> None:
        self._scratch = Path(tempfile.mkdtemp(prefix="workbook-")).resolve()
        self._log = tempfile.TemporaryFile()  # noqa: SIM115
        self._control, theirs = socket.socketpair()
        self._control.settimeout(60)
        command = [sys.executable, "-P", "-m", f"{__package__}.server", str(theirs.fileno())]
        if self.level.bubblewrap and self.level.view:
            wrapper = bubblewrap.wrapper(self.level.bubblewrap, self.level.view, self._scratch)
            command = wrapper + command
        with theirs:
            self._process = subprocess.Popen(
                command,
                stdin=subprocess.DEVNULL,
                stdout=self._log,
                stderr=self._log,
                cwd=self._scratch,
                env=environment(self._scratch, self._material, confined=bool(self.level.view)),
                pass_fds=[theirs.fileno()],
                start_new_session=True,  # out of reach of Ctrl-C, and with no terminal
            )


def _policy(level: Level, limits: Limits) -> dict[str, Any]:
    view = level.view if level.landlock else None
    # The kernel counts all of a user's threads. This holds a fork bomb until the meter sees it.
    threads = int(Path("/proc/loadavg").read_text(encoding="utf-8").split()[3].split("/")[1])
    return {
        "bubblewrap": bool(level.bubblewrap),
        "landlock": level.landlock,
        "user": level.user,
        "readable": [os.fspath(path) for path in view.whole_parts()] if view else [],
        "listable": [os.fspath(path) for path in view.import_folders()] if view else [],
        "resources": {
            "RLIMIT_CORE": 0,
            "RLIMIT_DATA": int(reservable_bytes(limits)),
            "RLIMIT_FSIZE": int(limits.file_mb * MB),
            "RLIMIT_MSGQUEUE": 0,  # a queue would outlive its submission
            "RLIMIT_NPROC": int(threads + 8 * limits.processes),
        },
    }
