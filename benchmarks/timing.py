"""Timing a command, and stock nbgrader on a class, for the benchmarks of grading."""

import os
import subprocess
import sys
import sysconfig
import time
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from statistics import median

import psutil

from tests.autograder.classroom import open_gradebook

ENVIRONMENT = {
    **os.environ,
    "PATH": os.pathsep.join([sysconfig.get_path("scripts"), os.environ["PATH"]]),
    "JUPYTER_PREFER_ENV_PATH": "1",
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
}
HEADING = f"{'':<34}{'wall s':>8}{'CPU s':>8}{'grader MB':>11}{'stock s':>9}{'faster':>8}"


@dataclass(frozen=True)
class Cost:
    seconds: float
    cpu_seconds: float  # of all its processes
    megabytes: float  # the peak of the grader's own process


def timed(folder: Path, module: str, *words: object) -> Cost:
    command, peak = [sys.executable, "-m", module, *map(str, words)], 0
    with (folder / "log.txt").open("w+", encoding="utf-8") as log:
        start, cpu = time.perf_counter(), sum(os.times()[2:4])
        process = psutil.Popen(command, cwd=folder, env=ENVIRONMENT, stdout=log, stderr=log)
        while process.poll() is None:
            with suppress(psutil.Error):
                peak = max(peak, process.memory_info().rss)
            time.sleep(0.02)
        seconds = time.perf_counter() - start
        if process.returncode:
            log.seek(0)
            print(log.read()[-3000:], file=sys.stderr)
            raise subprocess.CalledProcessError(process.returncode, command)
    return Cost(seconds, sum(os.times()[2:4]) - cpu, peak / 1e6)


def stock_seconds(folder: Path, name: str, fair: Mapping[str, float | None], size: int) -> float:
    """Have stock grade the copies in `submitted`, and scale its time up to a class of `size`.

    Each further copy costs the mean time between two of its finished files, so its start-up and
    whatever it loads for the first copy are counted once.
    """
    seconds = timed(folder, "nbgrader", "autograde", name, "--Execute.timeout=600").seconds
    seconds += timed(folder, "nbgrader", "generate_feedback", name).seconds
    with open_gradebook(folder / "gradebook.db") as book:
        require_fair({it.student_id: it.score for it in book.assignment_submissions(name)}, fair)
    require_pages(folder, len(fair))
    if size == len(fair):
        return seconds
    for written in ("autograded/*/*/*.ipynb", "feedback/*/*/*.html"):
        times = [path.stat().st_mtime for path in folder.glob(written)]
        seconds += (size - len(fair)) * (max(times) - min(times)) / (len(fair) - 1)
    return seconds


def require_fair(found: Mapping[str, float | None], fair: Mapping[str, float | None]) -> None:
    if wrong := {s: (found.get(s), fair[s]) for s in fair if found.get(s, "none") != fair[s]}:
        sys.exit(f"These scores are wrong, as (found, fair): {wrong}")


def require_pages(folder: Path, count: int) -> None:
    if (found := len(list(folder.glob("feedback/*/*/*.html")))) != count:
        sys.exit(f"{folder} has {found} feedback pages for {count} students.")


def show(name: str, cost: Cost) -> None:
    print(_row(name, cost), flush=True)


def show_beside_stock(name: str, rounds: Iterable[tuple[Cost, float]]) -> None:
    """Print the medians of our costs, of stock's seconds and of the ratios, then each ratio."""
    costs, stock = zip(*rounds, strict=True)
    ratios = [seconds / cost.seconds for cost, seconds in zip(costs, stock, strict=True)]
    usual = Cost(*(median(vars(cost)[field] for cost in costs) for field in vars(costs[0])))
    each = ", ".join(f"{ratio:.1f}" for ratio in ratios)
    print(f"{_row(name, usual)}{median(stock):>9.0f}{median(ratios):>8.1f}  ({each})", flush=True)


def _row(name: str, cost: Cost) -> str:
    return f"{name:<34}{cost.seconds:>8.1f}{cost.cpu_seconds:>8.1f}{cost.megabytes:>11.0f}"
