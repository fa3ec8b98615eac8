"""CPU time of marking and reporting in a large class: python -m benchmarks.marking [STUDENTS]

Five generated homeworks are graded. The class is copies of them, each with an essay of its own.
"""

import random
import resource
import shutil
import subprocess
import sys
import time
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from autograder.marking.desk import open_desks
from autograder.store.nbgrader_gradebook import connect
from autograder.store.recording import Books

from autograder.cli.main import main
from autograder.coursework import Student
from autograder.store.folder import CourseFolder
from autograder.workflows.opening import publish_notebooks
from autograder.workflows.samples.generate import HOMEWORK, WRITTEN, generate, write_canvas_files
from tests.autograder.marking.markers import Marker


@contextmanager
def timed(name, times=1):
    def used():
        return time.process_time() + sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    start = used()
    yield
    print(f"{name:48}{1000 * (used() - start) / times:8.0f} ms", flush=True)


def large_class(folder, size):
    download, _ = write_canvas_files(generate(["copied answer cell"] * 5), folder)
    course = CourseFolder(folder / "course")
    main(["grade", str(download), "--course", str(course.folder), "--unconfined"])
    ledger, rng = course.ledger(HOMEWORK), random.Random(0)
    entries = list(ledger.entries())
    words = open_desks(course)[HOMEWORK].questions[WRITTEN].model_answer.split()
    with connect(course.gradebook_file) as db:
        books = Books(course, ledger, db)
        for number in range(size - len(entries)):
            entry, name = entries[number % len(entries)], f"copy{number:04}"
            answers = entry.grading.answers | {WRITTEN: " ".join(rng.choices(words, k=200))}
            grading = replace(entry.grading, answers=answers)
            books.put(name, replace(entry, student=Student(name), name="", grading=grading))
            copy = course.marking_file(name, HOMEWORK)
            copy.parent.mkdir(parents=True)
            shutil.copy(course.marking_file(entry.student.id, HOMEWORK), copy)
    return course


def measure(course):
    with timed("Write every feedback page"):
        publish_notebooks(course, [HOMEWORK])
    with timed("Start, and count what is left"):
        ta = Marker(course, notebook=HOMEWORK, exercise=WRITTEN)
        ta.desk.standing()
    with timed("Open a question"):
        rows = ta.desk.sheet(WRITTEN)["rows"]
    first = ta.edit(rows[0]["student"], 1, 2)
    with timed("Save one mark", len(rows)):
        for row in rows:
            ta.send(replace(first, student=row["student"], work=row["work"]))
    with timed("Change an item that everyone has"):
        ta.set_item(1, points=0.5)
    publish_notebooks(course, [HOMEWORK])
    with timed("workbook report"):
        command = [sys.executable, "-m", "autograder", "report", "--course", course.folder]
        subprocess.run(command, check=True, capture_output=True)


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        measure(large_class(Path(folder), int(sys.argv[1]) if sys.argv[1:] else 1000))
