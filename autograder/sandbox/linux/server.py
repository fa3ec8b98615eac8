"""The fork server: imports the libraries once, then forks a confined process for each session.

It serves one session at a time and never sees a submission, which goes straight to the child. When
its control socket closes, as it does if the grader is killed, it ends every process beneath it.
"""

import gc
import json
import os
import signal
import socket
import subprocess
import sys
import traceback
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, NoReturn

import psutil

from autograder.sandbox.linux import kernel, selftest
from autograder.sandbox.linux.restrictions import restrict

if TYPE_CHECKING:
    from autograder.sandbox.linux.warm import WarmShell


def serve(control: socket.socket, scratch: Path) -> None:
    kernel.prctl(kernel.SET_CHILD_SUBREAPER, 1)  # orphans become children of this process
    kernel.prctl(kernel.SET_DUMPABLE, 0)  # children cannot reach its memory through /proc
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    gc.disable()  # it finds next to nothing while the libraries load; each child turns it on
    shell = None
    while channels := socket.recv_fds(control, 1, 1)[1]:
        with open(channels[0], "rb", closefd=False) as channel:
            request = json.loads(channel.readline())
        if "opening" in request:
            from autograder.sandbox.linux.warm import WarmShell  # slow to import

            shell = shell or WarmShell(request["limits"])
            shell.prepare(request["opening"])
            if "warm" in request:
                shell.load(**request["warm"])
            _empty(scratch)
        if "warm" in request:
            os.close(channels[0])
            continue
        child = os.fork()
        if child == 0:
            control.close()
            _be_child(request, channels[0], scratch, shell)
        os.close(channels[0])
        try:
            control.recv(1)
        finally:
            _end_processes(child)
        _empty(scratch)
        control.sendall(b".")


def _be_child(
    request: dict[str, Any], channel: int, scratch: Path, shell: "WarmShell | None"
) -> NoReturn:
    try:
        os.set_inheritable(channel, False)
        signal.signal(signal.SIGINT, signal.default_int_handler)
        restrict(request["policy"], scratch)
        if "canaries" in request:
            found = selftest.faults(
                request["canaries"], own_process_ids=request["policy"]["bubblewrap"]
            )
            os.write(channel, json.dumps(found).encode() + b"\n")
        elif shell:
            shell.serve(channel, request["opening"])
    except BaseException:
        traceback.print_exc(file=sys.__stderr__)
    finally:
        os._exit(0)


def _end_processes(child: int) -> None:
    with suppress(ProcessLookupError):
        os.killpg(child, signal.SIGKILL)
    os.kill(child, signal.SIGKILL)
    os.waitpid(child, 0)
    with suppress(ChildProcessError):  # raised once no child is left
        while True:
            if os.waitpid(-1, os.WNOHANG)[0] == 0:
                for stray in psutil.Process().children():
                    stray.kill()


def _empty(scratch: Path) -> None:
    if os.listdir(scratch):
        # Unlike shutil.rmtree, these cope with any depth. Neither follows a link.
        subprocess.run(["chmod", "-R", "u+rwx", scratch], check=False)
        subprocess.run(["find", scratch, "-mindepth", "1", "-delete"], check=True)


if __name__ == "__main__":
    folder = Path.cwd()
    try:
        with suppress(ConnectionError):
            serve(socket.socket(fileno=int(sys.argv[1])), folder)
    finally:
        _empty(folder)
        with suppress(OSError):
            folder.rmdir()
    os._exit(0)  # tearing down the libraries takes half a second
