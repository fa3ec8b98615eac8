"""Time a class of solved copies of each notebook, beside stock nbgrader.

    python -m benchmarks.every_notebook [NAME ...]   40 students, and the median of three rounds
    python -m benchmarks.every_notebook --stock 0    ours alone

Stock grades a few of the copies. Its start-up is counted once, and the rest is scaled up.
Both sides must give every student full marks.
"""

import argparse
import shutil
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import nbformat

from autograder.material.workbook import Lesson, bundled_workbook
from autograder.store.folder import CourseFolder
from benchmarks.grading import Cost, require_fair, require_pages, timed
from course_lib.notebook.cells import is_check, points_of
from tests.autograder.classroom import open_gradebook
from tests.course.solved_copies import solved_copy


def ours(folder: Path, lesson: Lesson, students: int) -> Cost:
    (folder / "inbox").mkdir(parents=True)
    for number in range(students):
        nbformat.write(solved_copy(lesson, number), folder / "inbox" / f"s{number}.ipynb")
    cost = timed(folder, "autograder", "grade", "inbox")
    results = CourseFolder(folder / "course").record_of(lesson.name).results()
    marks = {f"{r.student.id} {m.exercise}": m for r in results for m in r.marks if not m.written}
    require_fair({n: m.score for n, m in marks.items()}, {n: m.points for n, m in marks.items()})
    require_pages(folder / "course", students)
    return cost


def stock_seconds(folder: Path, lesson: Lesson, students: int) -> float:
    name, master = lesson.name, nbformat.read(lesson.master, as_version=4)
    copies = [solved_copy(lesson, number) for number in range(students)]
    (folder / "source" / name).mkdir(parents=True)
    shutil.copy(lesson.master, folder / "source" / name)
    for number, copy in enumerate(copies):
        (own := folder / "submitted" / f"s{number}" / name).mkdir(parents=True)
        nbformat.write(copy, own / f"{name}.ipynb")
    timed(folder, "nbgrader", "generate_assignment", name)  # set-up, so not counted
    seconds = timed(folder, "nbgrader", "autograde", name, "--Execute.timeout=600").seconds
    seconds += timed(folder, "nbgrader", "generate_feedback", name).seconds
    full = sum(points_of(cell) for cell in master.cells if is_check(cell))
    with open_gradebook(folder / "gradebook.db") as book:
        found = {one.student_id: one.score for one in book.assignment_submissions(name)}
    require_fair(found, {f"s{number}": full for number in range(students)})
    return seconds


def start_up_seconds(lesson: Lesson) -> float:
    """What stock takes besides its notebooks, from its times for one copy and for four."""
    with TemporaryDirectory() as scratch:
        one, four = (stock_seconds(Path(scratch, str(n)), lesson, n) for n in (1, 4))
    return one - (four - one) / 3


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("names", nargs="*")
    parser.add_argument("--students", type=int, default=40)
    parser.add_argument("--stock", type=int, default=2, help="how many copies stock grades")
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    workbook = bundled_workbook()
    start = start_up_seconds(workbook.own_lessons[0]) if options.stock else 0
    print(f"{'':<30}{'wall s':>8}{'CPU s':>8}{'stock s':>9}{'faster':>8}")
    for lesson in workbook.choose(options.names) if options.names else workbook.own_lessons:
        rounds = []
        # Stock refuses a hidden region outside a check, which is how an exam holds its example id.
        if options.stock and lesson.name == "19_exam":
            continue
        for _ in range(options.rounds):
            with TemporaryDirectory() as scratch:
                cost, rival = ours(Path(scratch, "ours"), lesson, options.students), 0.0
                if options.stock:
                    some = stock_seconds(Path(scratch, "stock"), lesson, options.stock)
                    rival = start + (some - start) * options.students / options.stock
            rounds.append((cost.seconds, cost.cpu_seconds, rival, rival / cost.seconds))
        seconds, cpu, rival, ratio = map(median, zip(*rounds, strict=True))
        print(f"{lesson.name:<30}{seconds:>8.1f}{cpu:>8.1f}{rival:>9.0f}{ratio:>8.1f}", flush=True)


if __name__ == "__main__":
    main()
