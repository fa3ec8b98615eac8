"""Time `grade` on an imported homework, beside stock nbgrader on the master that it came from.

    python -m benchmarks.imported                 a class of 100
    python -m benchmarks.imported --stock 4       time stock on 4 copies, and scale that up
    python -m benchmarks.imported --students 6    a quicker look

Each copy is different. One in five has a wrong function, and every score is checked. Both sides
start from nothing and end with a gradebook and feedback pages. Ours is confined.
"""

import argparse
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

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
from course_lib.locations import STUDENT_COPIES
from tests.autograder.authoring.importing.masters import hand_in, rents_homework, solutions_in

NAME = "rents"
AUTOMATIC_POINTS, FUNCTION_POINTS = 11.0, 3.0


def a_class(master: Path, size: int) -> tuple[dict[str, dict[str, str]], dict[str, float]]:
    """Each student's answers, and their fair score."""
    answers, fair = {}, {}
    for number in range(size):
        student, is_wrong = f"s{number:04}", number % 5 == 2
        own = {id: f"{text}\n# {student}" for id, text in solutions_in(master).items()}
        own["rmse"] = own["rmse"].replace("np.mean", "np.sum" if is_wrong else "np.mean")
        answers[student], fair[student] = own, AUTOMATIC_POINTS - FUNCTION_POINTS * is_wrong
    return answers, fair


def ours(folder: Path, master: Path, size: int) -> Cost:
    timed(folder.parent, "autograder", "new", folder)
    timed(folder, "autograder", "import", master)
    timed(folder, "autograder", "release", "out", NAME)
    answers, fair = a_class(master, size)
    for student, own in answers.items():
        blank = folder / "out" / STUDENT_COPIES / master.name
        hand_in(blank, folder / "class" / f"{student}.ipynb", own)
    cost = timed(folder, "autograder", "grade", "class")
    course = CourseFolder(folder / "course")
    require_fair({it.student.id: it.score for it in course.record_of(NAME).results()}, fair)
    require_pages(course.folder, size)
    return cost


def stock(folder: Path, master: Path, timed_on: int, size: int) -> float:
    shutil.copytree(master.parent, folder / "source" / NAME)
    timed(folder, "nbgrader", "generate_assignment", NAME)  # set-up, so not counted
    answers, fair = a_class(master, timed_on)
    for student, own in answers.items():
        blank = folder / "release" / NAME / master.name
        hand_in(blank, folder / "submitted" / student / NAME / master.name, own)
    return stock_seconds(folder, NAME, fair, size)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--students", type=int, default=100)
    parser.add_argument("--stock", type=int, metavar="N", help="time stock on only N copies")
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    size = options.students
    if (timed_on := min(size, options.stock or size)) < 2:
        parser.error("a class needs two students or more")
    with TemporaryDirectory() as name:
        scratch = Path(name)
        master = rents_homework(scratch / "master")
        folders = [scratch / str(number) for number in range(options.rounds)]
        found = [
            (ours(it, master, size), stock(it.with_suffix(".stock"), master, timed_on, size))
            for it in folders
        ]
    print(HEADING)
    show_beside_stock(f"{size} imported homeworks", found)
    if timed_on < size:
        print(f"Stock was timed on {timed_on} copies, and scaled up to {size}.")


if __name__ == "__main__":
    main()
