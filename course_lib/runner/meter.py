"""Measuring a student's processes from outside, where their code cannot interfere."""

import os
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import psutil

from course_lib.runner.interface import Limits

MB = 2**20
# A step may pass the memory limit by this factor while it runs, but not when it ends. So a cell
# that leaves memory nearly full does not get the next one stopped.
HEADROOM = 1.25
MAX_FILES = 10_000
SLOWEST_MACHINE = 50  # by the clock, no step takes more than this many times its limit


def reservable_bytes(limits: Limits) -> int:
    """The most memory that a process may reserve, touched or not."""
    return (4 * limits.memory_mb + 2048) * MB


class Meter:
    def __init__(
        self, processes: Callable[[], list[psutil.Process]], scratch: Path, limits: Limits
    ) -> None:
        self._find, self._scratch, self._limits = processes, scratch, limits
        self.processes = processes()
        self._libraries = sum(memory.rss for memory in self._memory())
        self.start()

    def start(self) -> None:
        self.seconds = 0.0
        self._began = self._read_at = time.monotonic()
        self._cpu: dict[int, float] = {}
        self._work_done()

    def excess(self, seconds: float, *, running: bool) -> str:
        """Which limit the step has passed, in words that follow "it"; or nothing."""
        if running:
            self.processes = self._find()
        self._count_time()
        limits = self._limits
        overdue = self._read_at - self._began > SLOWEST_MACHINE * max(seconds, 1)
        if running and (self.seconds > seconds or overdue):
            return f"ran for more than {seconds:g} seconds"
        if len(self.processes) > limits.processes:
            return f"started more than {limits.processes} processes"
        if self._memory_over(limits.memory_mb * MB * (HEADROOM if running else 1)):
            return f"used more than {limits.memory_mb} MB of memory"
        if self._disk_over():
            return f"wrote more than {limits.disk_mb} MB of files, or {MAX_FILES:,} files"
        return ""

    def _count_time(self) -> None:
        now = time.monotonic()
        elapsed, self._read_at = min(now - self._read_at, 1), now  # the grader may be suspended
        work, wants_more = self._work_done()
        self.seconds += work if wants_more else max(work, elapsed)

    def _work_done(self) -> tuple[float, bool]:
        """The busiest process's CPU time since the last reading, and whether any is runnable."""
        work, runnable = 0.0, False
        for process in self.processes:
            with suppress(psutil.Error), process.oneshot():
                total = sum(process.cpu_times()[:2])
                work = max(work, total - self._cpu.get(process.pid, 0))
                self._cpu[process.pid] = total
                runnable |= process.status() in (psutil.STATUS_RUNNING, psutil.STATUS_DISK_SLEEP)
        # Only Linux tells a sleeping process from one that waits for a processor.
        return work, runnable if sys.platform == "linux" else work > 0

    def _memory(self) -> Iterator[Any]:
        for process in self.processes:
            with suppress(psutil.Error):
                yield process.memory_info()

    def _memory_over(self, most: float) -> bool:
        # Arrays that were never touched take no memory, but later cells need the room.
        readings = list(self._memory())
        reserved = max((getattr(memory, "data", 0) for memory in readings), default=0)
        used = sum(memory.rss for memory in readings)
        if used - self._libraries > most and len(self.processes) > 1:
            used = sum(map(_share_of_memory, self.processes))
        return used - self._libraries > most or reserved > reservable_bytes(self._limits) / 2

    def _disk_over(self) -> bool:
        size, files, folders = 0, 0, [str(self._scratch)]
        while folders:
            with suppress(OSError), os.scandir(folders.pop()) as entries:
                for entry in entries:
                    size, files = size + entry.stat(follow_symlinks=False).st_size, files + 1
                    if size > self._limits.disk_mb * MB or files > MAX_FILES:
                        return True
                    if entry.is_dir(follow_symlinks=False):
                        folders.append(entry.path)
        return False


def _share_of_memory(process: psutil.Process) -> int:
    """Counts a page that forked processes share only once. Slower to read than resident size."""
    with suppress(psutil.Error, AttributeError):
        return process.memory_full_info().pss
    with suppress(psutil.Error):
        return process.memory_info().rss
    return 0
