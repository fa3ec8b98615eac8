"""Time `workbook grade` on a generated class, and check every score.

    python -m benchmarks.grading                  100 students, against stock nbgrader
    python -m benchmarks.grading --students 10    a quicker look
    python -m benchmarks.grading --flat 1000      our cost and memory at 100 and at 1,000
    python -m benchmarks.grading --accidents      a third have accidents; through mark and export

Stock nbgrader cannot grade most accidents, so the side-by-side class has none. Both sides start
from nothing, have one BLAS thread to a process, and end with a gradebook and feedback pages.
"""

import argparse
import csv
import os
import shutil
import subprocess
import sys
import sysconfig
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil

from autograder.material.workbook import bundled_workbook
from autograder.store.folder import GradingFolder
from autograder.store.nbgrader_gradebook import open_gradebook
from autograder.workflows.samples.generate import (
    COLUMN,
    HOMEWORK,
    WRITTEN,
    generate,
    write_canvas_files,
)
from tests.autograder.accidents import ACCIDENTS, a_third_with_accidents

ENVIRONMENT = {
    **os.environ,
    "PATH": os.pathsep.join([sysconfig.get_path("scripts"), os.environ["PATH"]]),
    "JUPYTER_PREFER_ENV_PATH": "1",
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
}


@dataclass(frozen=True)
class Cost:
    seconds: float
    megabytes: float  # the peak of the grader's own process


def timed(folder: Path, module: str, *words: object) -> Cost:
    command, peak = [sys.executable, "-m", module, *map(str, words)], 0
    with (folder / "log.txt").open("w+", encoding="utf-8") as log:
        start = time.perf_counter()
        process = psutil.Popen(command, cwd=folder, env=ENVIRONMENT, stdout=log, stderr=log)
        while process.poll() is None:
            with suppress(psutil.Error):
                peak = max(peak, process.memory_info().rss)
            time.sleep(0.05)
        seconds = time.perf_counter() - start
        if process.returncode:
            log.seek(0)
            print(log.read()[-3000:], file=sys.stderr)
            raise subprocess.CalledProcessError(process.returncode, command)
    return Cost(seconds, peak / 1e6)


def require_fair(found: Mapping[str, float | None], fair: Mapping[str, float | None]) -> None:
    if wrong := {s: (found.get(s), fair[s]) for s in fair if found.get(s, "none") != fair[s]}:
        sys.exit(f"These scores are wrong, as (found, fair): {wrong}")


def require_pages(folder: Path, count: int) -> None:
    if (found := len(list(folder.glob("feedback/*/*/*.html")))) != count:
        sys.exit(f"{folder} has {found} feedback pages for {count} students.")


def ours(folder: Path, accidents: list[str]) -> Cost:
    download, gradebook = write_canvas_files(generate(accidents, kinds=ACCIDENTS), folder)
    cost = timed(folder, "autograder", "grade", download, "--roster", gradebook)
    course = GradingFolder(folder / "course")
    found = {result.student.id: result.score for result in course.results(HOMEWORK)}
    require_fair(
        found, {sample.id: sample.automatic for sample in generate(accidents, kinds=ACCIDENTS)}
    )
    require_pages(course.folder, len(accidents))
    return cost


def stock(folder: Path, students: int) -> Cost:
    (folder / "source" / HOMEWORK).mkdir(parents=True)
    shutil.copy(bundled_workbook().lessons[HOMEWORK].master, folder / "source" / HOMEWORK)
    fair = {}
    for sample in generate([""] * students):
        own = folder / "submitted" / sample.id / HOMEWORK
        own.mkdir(parents=True)
        for name, content in sample.files.items():
            (own / name).write_bytes(content)
        fair[sample.id] = sample.automatic
    timed(folder, "nbgrader", "generate_assignment", HOMEWORK)  # set-up, so not counted
    costs = [
        timed(folder, "nbgrader", "autograde", HOMEWORK, "--Execute.timeout=600"),
        timed(folder, "nbgrader", "generate_feedback", HOMEWORK),
    ]
    with open_gradebook(folder / "gradebook.db") as book:
        require_fair({s.student_id: s.score for s in book.assignment_submissions(HOMEWORK)}, fair)
    require_pages(folder, students)
    return Cost(sum(cost.seconds for cost in costs), max(cost.megabytes for cost in costs))


def mark_and_export(folder: Path, accidents: list[str]) -> Cost:
    fair: dict[str, float | None] = {}
    with open_gradebook(GradingFolder(folder / "course").gradebook_file) as book:
        for sample in generate(accidents, kinds=ACCIDENTS):
            fair[str(sample.canvas_id)] = None
            if sample.automatic is not None:
                fair[str(sample.canvas_id)] = sample.automatic + sample.written
                if sample.written:
                    grade = book.find_grade(WRITTEN, HOMEWORK, HOMEWORK, sample.id)
                    grade.manual_score, grade.needs_manual_grade = sample.written, False
        book.db.commit()
    cost = timed(folder, "autograder", "export", "--out", "marks.csv")
    with (folder / "marks.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    require_fair({row["ID"]: float(row[COLUMN]) if row[COLUMN] else None for row in rows}, fair)
    return cost


def show(name: str, students: int, cost: Cost) -> Cost:
    each = cost.seconds / students
    print(
        f"{name:<16}{students:>9}{cost.seconds:>9.1f}{each:>8.2f}{cost.megabytes:>11.0f}",
        flush=True,
    )
    return cost


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--students", type=int, default=100)
    mode = parser.add_mutually_exclusive_group()
    mode.add_argument("--flat", type=int, metavar="N", help="compare with a class of N")
    mode.add_argument("--accidents", action="store_true")
    options = parser.parse_args()
    size = options.students
    accidents = a_third_with_accidents(size) if options.accidents else [""] * size

    print(f"{'':<16}{'students':>9}{'wall s':>9}{'s each':>8}{'grader MB':>11}", flush=True)
    with TemporaryDirectory() as scratch:
        first, second = Path(scratch, "first"), Path(scratch, "second")
        base = show("workbook grade", size, ours(first, accidents))
        if options.accidents:
            show("workbook export", size, mark_and_export(first, accidents))
        elif options.flat:
            show("workbook grade", options.flat, ours(second, [""] * options.flat))
        else:
            rival = show("stock nbgrader", size, stock(second, size))
            print(f"Confined, workbook grade is {rival.seconds / base.seconds:.1f} times faster.")
    print("Every score is the fair one.")


if __name__ == "__main__":
    main()
