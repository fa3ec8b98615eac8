"""The process that runs a student's code: a line of JSON in, a line of JSON out."""

import json
import os
import sys
import tempfile
from collections.abc import Sequence
from typing import Any

from course_lib.runner.interface import Limits
from course_lib.runner.shell import Shell


def serve(shell: Shell, incoming: int, outgoing: int, opening: Sequence[Any] = ()) -> None:
    """Answer requests until they end. `opening` holds the replies for cells that already ran."""
    worker = os.getpid()
    nothing = os.open(os.devnull, os.O_RDWR)
    with (
        open(incoming, "rb") as requests,
        open(outgoing, "wb") as replies,
        tempfile.TemporaryFile("a+b") as spool,
    ):

        def send(message: dict[str, Any]) -> None:
            if os.getpid() != worker:  # a copy made by the student's own os.fork()
                os._exit(0)
            replies.write(json.dumps(message).encode() + b"\n")
            replies.flush()

        def let_go() -> None:
            # A child that held the channel open would hide this process's crash.
            os.dup2(nothing, incoming)
            os.dup2(nothing, outgoing)

        if sys.platform != "win32":
            os.register_at_fork(after_in_child=let_go)
        os.dup2(nothing, 0)
        os.dup2(spool.fileno(), 1)
        os.dup2(spool.fileno(), 2)
        sys.path.append(os.getcwd())  # for a module that the notebook writes with %%writefile
        shell.spool = spool.fileno()
        shell.announce = lambda statement: send({"statement": statement})
        send({"opening": list(opening)})
        for line in requests:
            send(shell.answer(json.loads(line)))


if __name__ == "__main__":
    channel = os.dup(0), os.dup(1)
    os.dup2(2, 1)
    serve(Shell.start(Limits(**json.loads(sys.argv[1]))), *channel)
