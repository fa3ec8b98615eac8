"""Time the grading commands on generated classes, beside stock nbgrader, and check every score.

    python -m benchmarks.grading                  every row, with classes of 100
    python -m benchmarks.grading --stock 10       time stock on 10 of each class, and scale that up
    python -m benchmarks.grading --students 10    a quicker look
    python -m benchmarks.grading --flat 1000      our cost and memory at 100 and at 1,000
    python -m benchmarks.grading --accidents      a third have accidents; through mark and export

Stock is `nbgrader autograde` and `generate_feedback`. It cannot grade most accidents, so the
side-by-side classes have none. Both sides start from nothing, have one BLAS thread to a process,
and end with a gradebook and feedback pages. Ours is confined.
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
from dataclasses import astuple, dataclass
from itertools import cycle, islice
from operator import methodcaller
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil

from autograder.material.workbook import bundled_workbook
from autograder.store.folder import CourseFolder
from autograder.workflows.samples.answers import ANSWERS
from autograder.workflows.samples.generate import (
    COLUMN,
    HOMEWORK,
    WRITTEN,
    generate,
    write_canvas_files,
)
from tests.autograder.accidents import ACCIDENTS, a_third_with_accidents
from tests.autograder.classroom import open_gradebook

# Slips that the marking scheme does not name, so that each needs a diagnosis.
_FIT = ANSWERS["polynomial"][0].body
SLIPS = {
    "caret": _FIT.replace("** 2", "^ 2"),
    "sign": _FIT.replace("y - fitted", "y + fitted"),
    "brackets": _FIT.replace("(y - fitted) ** 2", "y - fitted ** 2"),
}
KINDS = {**ACCIDENTS, "right": lambda work: None}
KINDS |= {name: methodcaller("answer", "polynomial", body, 0) for name, body in SLIPS.items()}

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


def require_fair(found: Mapping[str, float | None], fair: Mapping[str, float | None]) -> None:
    if wrong := {s: (found.get(s), fair[s]) for s in fair if found.get(s, "none") != fair[s]}:
        sys.exit(f"These scores are wrong, as (found, fair): {wrong}")


def require_pages(folder: Path, count: int) -> None:
    if (found := len(list(folder.glob("feedback/*/*/*.html")))) != count:
        sys.exit(f"{folder} has {found} feedback pages for {count} students.")


def ours(folder: Path, accidents: list[str]) -> Cost:
    download, gradebook = write_canvas_files(generate(accidents, kinds=KINDS), folder)
    cost = timed(folder, "autograder", "grade", download, "--roster", gradebook)
    course = CourseFolder(folder / "course")
    found = {result.student.id: result.score for result in course.record_of(HOMEWORK).results()}
    require_fair(
        found, {sample.id: sample.automatic for sample in generate(accidents, kinds=KINDS)}
    )
    require_pages(course.folder, len(accidents))
    return cost


def stock(folder: Path, students: list[str]) -> Cost:
    (folder / "source" / HOMEWORK).mkdir(parents=True)
    shutil.copy(bundled_workbook().lessons[HOMEWORK].master, folder / "source" / HOMEWORK)
    fair = {}
    for sample in generate(students, kinds=KINDS):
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
    require_pages(folder, len(students))
    seconds, cpu_seconds, megabytes = zip(*map(astuple, costs), strict=True)
    return Cost(sum(seconds), sum(cpu_seconds), max(megabytes))


def mark_and_export(folder: Path, accidents: list[str]) -> Cost:
    fair: dict[str, float | None] = {}
    with open_gradebook(CourseFolder(folder / "course").gradebook_file) as book:
        for sample in generate(accidents, kinds=KINDS):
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


def scaled_up(one: Cost, some: Cost, timed_on: int, students: int) -> Cost:
    """Stock's start-up is counted once, and each further notebook at its measured average."""
    further = (students - 1) / (timed_on - 1)
    seconds = one.seconds + further * (some.seconds - one.seconds)
    cpu_seconds = one.cpu_seconds + further * (some.cpu_seconds - one.cpu_seconds)
    return Cost(seconds, cpu_seconds, some.megabytes)


def show(name: str, cost: Cost, rival: Cost | None = None) -> None:
    row = f"{name:<34}{cost.seconds:>8.1f}{cost.cpu_seconds:>8.1f}{cost.megabytes:>11.0f}"
    if rival:
        ratio = rival.seconds / cost.seconds
        row += f"{rival.seconds:>9.1f}{rival.cpu_seconds:>11.1f}{1 / ratio:>10.2f}{ratio:>8.1f}"
    print(row, flush=True)


def side_by_side(scratch: Path, size: int, timed_on: int) -> None:
    alone, one = scratch / "one", stock(scratch / "stock one", ["right"])
    show("One homework, new course folder", ours(alone, ["right"]), one)
    again = ["submissions.zip", "--roster", "canvas-gradebook.csv"]
    show("grade with nothing to do", timed(alone, "autograder", "grade", *again), one)
    mistaken = list(islice(cycle(kind for slip in SLIPS for kind in ("", "", slip)), size))
    for name, students in {"all right": ["right"] * size, "with mistakes": mistaken}.items():
        rival = stock(scratch / f"stock {name}", students[:timed_on])
        cost = ours(scratch / name, students)
        show(f"{size} homeworks, {name}", cost, scaled_up(one, rival, timed_on, size))
    show(f"export of {size}, with new pages", mark_and_export(scratch / "with mistakes", mistaken))
    show(f"export of {size}", timed(scratch / "with mistakes", "autograder", "export"))
    show(f"report, of {size}", timed(scratch / "with mistakes", "autograder", "report"))
    show("The first start", timed(scratch, "autograder", "start", "notebooks", "--no-lab"))
    if timed_on < size:
        print(f"Stock was timed on {timed_on} notebooks of each class, and scaled up to {size}.")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--students", type=int, default=100)
    mode = parser.add_mutually_exclusive_group()
    mode.add_argument("--stock", type=int, metavar="N", help="time stock on only N of each class")
    mode.add_argument("--flat", type=int, metavar="N", help="compare with a class of N")
    mode.add_argument("--accidents", action="store_true")
    options = parser.parse_args()
    size = options.students
    if (timed_on := min(size, options.stock or size)) < 2:
        parser.error("a class needs two students or more")

    heading = f"{'':<34}{'wall s':>8}{'CPU s':>8}{'grader MB':>11}"
    beside = f"{'stock s':>9}{'stock CPU':>11}{'of stock':>10}{'faster':>8}"
    print(heading + beside * (not options.flat and not options.accidents), flush=True)
    with TemporaryDirectory() as name:
        scratch = Path(name)
        if options.accidents:
            accidents = a_third_with_accidents(size)
            show(f"{size}, a third with accidents", ours(scratch, accidents))
            show("export", mark_and_export(scratch, accidents))
        elif options.flat:
            for count in (size, options.flat):
                show(f"{count} homeworks", ours(scratch / str(count), [""] * count))
        else:
            side_by_side(scratch, size, timed_on)
    print("Every score is the fair one.")


if __name__ == "__main__":
    main()
