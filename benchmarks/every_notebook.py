"""Time a class of solved copies of each notebook, beside stock nbgrader.

    python -m benchmarks.every_notebook [NAME ...]   40 students, and the median of three rounds
    python -m benchmarks.every_notebook --stock 0    ours alone

Stock grades two of the copies, and is scaled up by the time that the second took.
Both sides must give every student full marks.
"""

import argparse
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

import nbformat

from autograder.material.workbook import Lesson, bundled_workbook
from autograder.store.folder import CourseFolder
from benchmarks.timing import (
    HEADING,
    Cost,
    require_fair,
    require_pages,
    show_beside_stock,
    stock_seconds,
    timed,
)
from course_lib.notebook.cells import is_check, points_of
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


def stock(folder: Path, lesson: Lesson, timed_on: int, students: int) -> float:
    name, master = lesson.name, nbformat.read(lesson.master, as_version=4)
    (folder / "source" / name).mkdir(parents=True)
    shutil.copy(lesson.master, folder / "source" / name)
    for number in range(timed_on):
        (own := folder / "submitted" / f"s{number}" / name).mkdir(parents=True)
        nbformat.write(solved_copy(lesson, number), own / f"{name}.ipynb")
    timed(folder, "nbgrader", "generate_assignment", name)  # set-up, so not counted
    full = sum(points_of(cell) for cell in master.cells if is_check(cell))
    return stock_seconds(folder, name, {f"s{n}": full for n in range(timed_on)}, students)


def one_round(lesson: Lesson, timed_on: int, students: int) -> tuple[Cost, float]:
    with TemporaryDirectory() as scratch:
        cost = ours(Path(scratch, "ours"), lesson, students)
        return cost, timed_on and stock(Path(scratch, "stock"), lesson, timed_on, students)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("names", nargs="*")
    parser.add_argument("--students", type=int, default=40)
    parser.add_argument("--stock", type=int, default=2, help="how many copies stock grades")
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    if options.stock == 1:
        parser.error("stock needs two copies or more")
    workbook = bundled_workbook()
    print(HEADING)
    for lesson in workbook.choose(options.names) if options.names else workbook.own_lessons:
        rounds = (one_round(lesson, options.stock, options.students) for _ in range(options.rounds))
        show_beside_stock(lesson.name, rounds)


if __name__ == "__main__":
    main()
