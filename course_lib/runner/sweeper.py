"""A script that waits for its input to close, then ends a run's processes and removes its folder.

The input closes however the parent ends, so nothing is left even if the parent is killed.
"""

import shutil
import sys
import time
from contextlib import suppress

import psutil

MARKER = "WORKBOOK_SCRATCH"  # inherited, so it finds a process that has left its parent too


def marked(scratch: str) -> list[psutil.Process]:
    found = []
    for process in psutil.process_iter():
        with suppress(psutil.Error, OSError):
            if process.environ().get(MARKER) == scratch:
                found += [process, *process.children(recursive=True)]
    return found


def kill(processes: list[psutil.Process]) -> None:
    for process in processes:
        with suppress(psutil.Error):
            process.kill()


if __name__ == "__main__":
    sys.stdin.read()
    while processes := marked(sys.argv[1]):
        kill(processes)
        time.sleep(0.01)
    shutil.rmtree(sys.argv[1], ignore_errors=True)
