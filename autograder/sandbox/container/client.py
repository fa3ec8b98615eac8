"""The grader's end of a container. All goes over its standard streams, and nothing is mounted."""

import base64
import io
import json
import os
import subprocess
import sys
import tempfile
import zipfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from threading import Event
from typing import Any

from autograder.sandbox.container.engine import find_engine, is_podman, ready_image
from autograder.sandbox.servers import CannotConfine, Terms
from autograder.sandbox.warm_ups import WarmUp
from course_lib.checks.verdicts import Cause
from course_lib.locations import LIBRARY
from course_lib.runner.meter import HEADROOM
from course_lib.runner.session import (
    CRASHED,
    POLL_SECONDS,
    WHOLE_CELL,
    Cancelled,
    Stopped,
    could_not_start,
)

_SANDBOX = Path(__file__).resolve().parents[1]
_OWN_MB = 1024  # for the agent and the fork server
# The agent is the container's root so that a student's code, as `nobody`, cannot touch it.
_AGENT_MAY = ("CHOWN", "DAC_OVERRIDE", "FOWNER", "KILL", "SETGID", "SETUID")
_BOOTSTRAP = (
    "import base64, io, os, runpy, sys, zipfile; os.umask(0o022); os.chmod('/tmp', 0o755); "
    "files = io.BytesIO(base64.b64decode(sys.stdin.buffer.readline())); "
    "zipfile.ZipFile(files).extractall('/tmp'); sys.path.insert(0, '/tmp/library'); "
    f"runpy.run_module('{__package__}.agent', run_name='__main__')"
)


@dataclass(frozen=True)
class Container:
    """How to start one, and what to send it first."""

    command: list[str]
    files: bytes = field(repr=False)
    terms: Terms

    @classmethod
    def prepare(cls, terms: Terms) -> "Container":
        engine, limits = find_engine(), terms.limits
        memory = int(limits.memory_mb * HEADROOM * 2 + limits.disk_mb + _OWN_MB)
        command = [
            engine,
            "run",
            "--rm",
            "--interactive",
            "--pull",
            "never",
            "--log-driver",
            "none",
        ]
        command += ["--network", "none", "--ipc", "none", "--read-only", "--user", "0:0"]
        command += ["--tmpfs", f"/tmp:rw,exec,size={2 * int(limits.disk_mb) + _OWN_MB}m"]
        command += ["--memory", f"{memory}m", "--pids-limit", str(8 * int(limits.processes) + 64)]
        command += ["--security-opt", "no-new-privileges", "--cap-drop", "ALL"]
        command += [f"--cap-add={capability}" for capability in _AGENT_MAY]
        command += ["--read-only-tmpfs=false"] if is_podman(engine) else []
        command += ["--entrypoint", "python3", ready_image(engine), "-c", _BOOTSTRAP]
        return cls(command, _packed(terms.material), terms)


class ContainerServer:
    """Starts on first use, and again if it has died. Each start passes the self-test first."""

    def __init__(self, container: Container) -> None:
        self._container = container
        self._process: subprocess.Popen[bytes] | None = None

    def start(self) -> dict[str, Any]:
        """What the agent found: its `level` of confinement, and its number of `cores`."""
        self._log = tempfile.TemporaryFile()  # noqa: SIM115
        self._reader = ThreadPoolExecutor(1)
        apart: dict[str, Any] = {"start_new_session": True}  # out of reach of Ctrl-C
        if sys.platform == "win32":
            apart = {"creationflags": subprocess.CREATE_NEW_PROCESS_GROUP}
        self._process = subprocess.Popen(
            self._container.command,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._log,
            **apart,
        )
        terms = self._container.terms
        self._write(self._container.files)
        found = self.exchange(
            {"limits": vars(terms.limits), "canaries": [*map(os.fspath, terms.canaries)]}
        )
        if found is None or "error" in found:
            reason = found["error"] if found else could_not_start(self._log)
            self.close()
            raise CannotConfine(f"In a container: {reason}")
        return found

    def warm(self, opening: list[str], warm_up: WarmUp, done: Event) -> None:
        done.set()
        self._require_running()
        self._write(json.dumps({"warm": opening, "warm_up": vars(warm_up)}).encode())

    @contextmanager
    def session(self, opening: list[str], cancelled: Event) -> Iterator["_Session"]:
        self._require_running()
        greeting = self.exchange({"open": opening}, cancelled)
        if greeting is None:
            raise could_not_start(self._log)
        try:
            yield _Session(self, greeting["opening"], cancelled)
        finally:
            self._write(b'{"close": true}')

    def exchange(self, request: Any, cancelled: Event | None = None) -> dict[str, Any] | None:
        """None if the container has ended."""
        assert self._process and self._process.stdout
        self._write(json.dumps(request).encode())
        reading = self._reader.submit(self._process.stdout.readline)
        while not wait([reading], POLL_SECONDS).done:
            if cancelled and cancelled.is_set():
                raise Cancelled
        with suppress(ValueError):
            return json.loads(reading.result())
        self._end()
        return None

    def close(self) -> None:
        if self._process:
            self._end()
            self._reader.shutdown()
            assert self._process.stdout
            self._process.stdout.close()
            self._log.close()
            self._process = None

    def _end(self) -> None:
        """The agent ends when its input does, as it also will if the grader is killed."""
        assert self._process and self._process.stdin
        with suppress(OSError):
            self._process.stdin.close()
        try:
            self._process.wait(30)
        except subprocess.TimeoutExpired:
            self._process.kill()
            self._process.wait()

    def _require_running(self) -> None:
        if self._process is None or self._process.poll() is not None:
            self.close()
            self.start()

    def _write(self, line: bytes) -> None:
        assert self._process and self._process.stdin
        with suppress(OSError, ValueError):  # the next reading finds that it has ended
            self._process.stdin.write(line + b"\n")
            self._process.stdin.flush()


@dataclass
class _Session:
    server: ContainerServer
    opening: list[dict[str, Any]]
    cancelled: Event
    seconds: float = 0

    def ask(self, request: dict[str, Any], seconds: float, by_clock: float) -> dict[str, Any]:
        match self.server.exchange({"ask": [request, seconds, by_clock]}, self.cancelled):
            case {"reply": dict(reply), "seconds": taken}:
                self.seconds = taken
                return reply
            case {"stopped": [reason, statement, cause]}:
                raise Stopped(reason, statement, Cause(cause))
        raise Stopped(CRASHED, WHOLE_CELL, Cause.CRASHED)


def _packed(material: Path | None) -> bytes:
    """What a student has anyway, and this package. No scheme, master or grading key is sent."""
    folders = {"library/course_lib": LIBRARY, "library/autograder/sandbox": _SANDBOX}
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", strict_timestamps=False) as archive:
        archive.writestr("library/autograder/__init__.py", "")
        for name, folder in (folders | ({"material": material} if material else {})).items():
            for path in folder.rglob("*"):
                if path.is_file() and "__pycache__" not in path.parts:
                    archive.write(path, f"{name}/{path.relative_to(folder).as_posix()}")
    return base64.b64encode(packed.getvalue())
