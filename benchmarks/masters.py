"""Count the tested questions of some masters that `workbook import` checks with no editing.

    python -m benchmarks.masters MASTER.ipynb ...

It runs the masters' code unconfined, so read them first. A question counts as checked if its
notebook builds and releases, the master's solution earns its points through `workbook grade`,
and a blank copy earns none. Questions that have no points are not counted.
"""

import argparse
import csv
import shutil
from collections import Counter
from contextlib import chdir
from pathlib import Path
from tempfile import TemporaryDirectory

from autograder.authoring.importing.importer import import_master, summary_of
from autograder.authoring.importing.reading import read_master
from autograder.authoring.release import release
from autograder.material.workbook import open_workbook
from benchmarks.timing import timed
from course_lib.errors import WorkbookError
from course_lib.locations import SETTINGS, STUDENT_COPIES
from tests.autograder.authoring.importing.masters import hand_in, solutions_in

MISSED = "not checked"


def outcomes(master: Path, folder: Path) -> list[str]:
    """For each tested question, the kind of exercise that checks it, or that none does."""
    count = sum(bool(asked.tests and asked.points) for _, asked in read_master(master).answers)
    (folder / SETTINGS).touch()
    try:
        imported = import_master(open_workbook(folder), master, "homework")
        release(open_workbook(folder), folder / "out")
    except WorkbookError as error:
        print(error)
        return [MISSED] * count
    print(*summary_of(imported), sep="\n")
    blank = folder / "out" / STUDENT_COPIES / "homework.ipynb"
    hand_in(blank, folder / "class" / "solved.ipynb", solutions_in(imported.lesson.master))
    shutil.copy(blank, folder / "class" / "blank.ipynb")
    timed(folder, "autograder", "grade", "class", "--notebook", "homework")
    with (folder / "course/scores/homework.csv").open(encoding="utf-8-sig") as file:
        rows = {row["student"]: row for row in csv.DictReader(file)}
    found = []
    for question in imported.questions:
        if (asked := question.cell.asked) and asked.tests and asked.points:
            solved, untouched = (rows[student][question.id] for student in ("solved", "blank"))
            is_checked = solved and abs(float(solved) - asked.points) < 0.01 and untouched == "0"
            found.append(question.choices[0].kind.__name__ if is_checked else MISSED)
            if not is_checked:
                print(f"{question.id}: solved earns {solved or 'no mark'}, blank {untouched}")
    return found


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("masters", nargs="+", type=Path, metavar="MASTER.ipynb")
    total: Counter[str] = Counter()
    for master in [path.resolve() for path in parser.parse_args().masters]:
        print(f"\n{master}", flush=True)
        with TemporaryDirectory() as scratch, chdir(scratch):
            found = Counter(outcomes(master, Path(scratch)))
        print(dict(found), flush=True)
        total += found
    print(f"\nChecked {total.total() - total[MISSED]} of {total.total()}: {dict(total)}")


if __name__ == "__main__":
    main()
