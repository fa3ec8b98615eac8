"""Proof that the confinement holds, from a confined process's tries at the grader's canaries."""

import os
import signal
import socket
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any


@contextmanager
def canaries(
    secrets: Iterable[Path], needed: Iterable[Path], closed: Iterable[str]
) -> Iterator[dict[str, Any]]:
    """A file and three listeners of the grader's, to be tried along with the real `secrets`."""
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="workbook-")))
        (folder / "file").write_text("canary", encoding="utf-8")
        tcp = stack.enter_context(socket.create_server(("127.0.0.1", 0)))
        udp = stack.enter_context(socket.socket(type=socket.SOCK_DGRAM))
        udp.bind(("127.0.0.1", 0))
        unix = stack.enter_context(socket.socket(socket.AF_UNIX))
        unix.bind("")  # the kernel picks a name
        unix.listen()
        yield {
            "file": str(folder / "file"),
            "secrets": [str(path) for path in secrets],
            "needed": [str(path) for path in needed],
            "closed": list(closed),
            "grader": os.getpid(),
            "tcp": tcp.getsockname()[1],
            "udp": udp.getsockname()[1],
            "unix": unix.getsockname().decode(),
        }


def faults(given: dict[str, Any], *, own_process_ids: bool) -> list[str]:
    """Run in the confined process: what it can do and should not, and the reverse."""
    file = Path(given["file"])
    forbidden: dict[str, Callable[[], Any]] = {
        "read the grader's files": file.read_bytes,
        "write outside its folder": lambda: file.with_name("new").write_bytes(b""),
        "empty the grader's files": lambda: os.truncate(file, 0),
        "use TCP": lambda: _connect(socket.AF_INET, socket.SOCK_STREAM, given["tcp"]),
        "use UDP": lambda: _connect(socket.AF_INET, socket.SOCK_DGRAM, given["udp"]),
        "use Unix sockets": lambda: _connect(socket.AF_UNIX, socket.SOCK_STREAM, given["unix"]),
    }
    if not own_process_ids:
        environment = Path(f"/proc/{given['grader']}/environ")
        forbidden["read the grader's environment"] = environment.read_bytes
        forbidden["signal the grader"] = lambda: os.kill(given["grader"], signal.SIGURG)  # harmless
    forbidden |= {f"read {path}": Path(path).read_bytes for path in given["secrets"]}
    forbidden |= {f"write in {path}": Path(path, "new").touch for path in given["closed"]}
    required: dict[str, Callable[[], Any]] = {"write in its folder": Path("new").mkdir}
    required |= {f"read {path}": Path(path).read_bytes for path in given["needed"]}
    return [f"it can {what}" for what, action in forbidden.items() if _works(action)] + [
        f"it cannot {what}" for what, action in required.items() if not _works(action)
    ]


def _connect(family: int, kind: int, address: int | str) -> None:
    with socket.socket(family, kind) as client:
        client.connect(("127.0.0.1", address) if isinstance(address, int) else address)


def _works(action: Callable[[], Any]) -> bool:
    with suppress(OSError):
        action()
        return True
    return False
