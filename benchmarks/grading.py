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
import shutil
from itertools import cycle, islice
from operator import methodcaller
from pathlib import Path
from tempfile import TemporaryDirectory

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
from benchmarks.timing import (
    HEADING,
    Cost,
    require_fair,
    require_pages,
    show,
    show_beside_stock,
    stock_seconds,
    timed,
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


def stock(folder: Path, students: list[str], size: int) -> float:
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
    return stock_seconds(folder, HOMEWORK, fair, size)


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


def side_by_side(scratch: Path, size: int, timed_on: int, rounds: int) -> None:
    mistaken = list(islice(cycle(kind for slip in SLIPS for kind in ("", "", slip)), size))
    classes = {
        "One homework, new course folder": ["right"],
        f"{size} homeworks, all right": ["right"] * size,
        f"{size} homeworks, with mistakes": mistaken,
    }
    for name, students in classes.items():
        folders = [scratch / name / str(number) for number in range(rounds)]
        found = [
            (ours(it / "ours", students), stock(it / "stock", students[:timed_on], len(students)))
            for it in folders
        ]
        show_beside_stock(name, found)
    last = folders[-1] / "ours"
    again = ["submissions.zip", "--roster", "canvas-gradebook.csv"]
    show("grade with nothing to do", timed(last, "autograder", "grade", *again))
    show(f"export of {size}, with new pages", mark_and_export(last, mistaken))
    show(f"export of {size}", timed(last, "autograder", "export"))
    show(f"report, of {size}", timed(last, "autograder", "report"))
    show("The first start", timed(scratch, "autograder", "start", "notebooks", "--no-lab"))
    if timed_on < size:
        print(f"Stock was timed on {timed_on} notebooks of each class, and scaled up to {size}.")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--students", type=int, default=100)
    parser.add_argument("--rounds", type=int, default=3)
    mode = parser.add_mutually_exclusive_group()
    mode.add_argument("--stock", type=int, metavar="N", help="time stock on only N of each class")
    mode.add_argument("--flat", type=int, metavar="N", help="compare with a class of N")
    mode.add_argument("--accidents", action="store_true")
    options = parser.parse_args()
    size = options.students
    if (timed_on := min(size, options.stock or size)) < 2:
        parser.error("a class needs two students or more")

    print(HEADING, flush=True)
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
            side_by_side(scratch, size, timed_on, options.rounds)
    print("Every score is the fair one.")


if __name__ == "__main__":
    main()
