"""Time a class of solved copies of each notebook, beside stock nbgrader.

    python -m benchmarks.every_notebook [NAME ...]   40 students, and the median of three rounds
    python -m benchmarks.every_notebook --stock 0    ours alone
    python -m benchmarks.every_notebook 15 --edit OLD NEW    each student changes this code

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


def write_copy(path: Path, lesson: Lesson, number: int, edit: list[str]) -> None:
    copy = solved_copy(lesson, number)
    if edit:
        old, new = edit
        [cell] = [it for it in copy.cells if it.cell_type == "code" and old in it.source]
        cell.source = cell.source.replace(old, new)
    nbformat.write(copy, path)


def ours(folder: Path, lesson: Lesson, students: int, edit: list[str]) -> Cost:
    (folder / "inbox").mkdir(parents=True)
    for number in range(students):
        write_copy(folder / "inbox" / f"s{number}.ipynb", lesson, number, edit)
    cost = timed(folder, "autograder", "grade", "inbox")
    results = CourseFolder(folder / "course").record_of(lesson.name).results()
    marks = {f"{r.student.id} {m.exercise}": m for r in results for m in r.marks if not m.written}
    require_fair({n: m.score for n, m in marks.items()}, {n: m.points for n, m in marks.items()})
    require_pages(folder / "course", students)
    return cost


def stock(folder: Path, lesson: Lesson, timed_on: int, students: int, edit: list[str]) -> float:
    name, master = lesson.name, nbformat.read(lesson.master, as_version=4)
    (folder / "source" / name).mkdir(parents=True)
    shutil.copy(lesson.master, folder / "source" / name)
    for number in range(timed_on):
        (own := folder / "submitted" / f"s{number}" / name).mkdir(parents=True)
        write_copy(own / f"{name}.ipynb", lesson, number, edit)
    timed(folder, "nbgrader", "generate_assignment", name)  # set-up, so not counted
    full = sum(points_of(cell) for cell in master.cells if is_check(cell))
    return stock_seconds(folder, name, {f"s{n}": full for n in range(timed_on)}, students)


def one_round(lesson: Lesson, timed_on: int, students: int, edit: list[str]) -> tuple[Cost, float]:
    with TemporaryDirectory() as scratch:
        cost = ours(Path(scratch, "ours"), lesson, students, edit)
        return cost, timed_on and stock(Path(scratch, "stock"), lesson, timed_on, students, edit)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("names", nargs="*")
    parser.add_argument("--students", type=int, default=40)
    parser.add_argument("--stock", type=int, default=2, help="how many copies stock grades")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--edit", nargs=2, default=[], metavar=("OLD", "NEW"))
    options = parser.parse_args()
    if options.stock == 1:
        parser.error("stock needs two copies or more")
    workbook = bundled_workbook()
    print(HEADING)
    for lesson in workbook.choose(options.names) if options.names else workbook.own_lessons:
        work = lesson, options.stock, options.students, options.edit
        show_beside_stock(lesson.name, (one_round(*work) for _ in range(options.rounds)))


if __name__ == "__main__":
    main()
