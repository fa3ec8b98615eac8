"""Makes the course that marking.py times, with the code of whichever release is on the path."""

import os
import random
import sys
from dataclasses import replace
from pathlib import Path

from autograder.cli.main import main
from autograder.material.workbook import bundled_workbook
from autograder.workflows.samples.answers import DISCUSSION
from autograder.workflows.samples.generate import HOMEWORK, WRITTEN, generate, write_canvas_files

LESSON = "00_start_here"


def grade_a_few(folder):
    download, _ = write_canvas_files(generate(["copied answer cell"] * 5), folder.parent)
    lesson = folder.parent / "first.ipynb"
    lesson.write_bytes(bundled_workbook().lessons[LESSON].master.read_bytes())
    for path, name in [(download, HOMEWORK), (lesson, LESSON)]:
        words = ["grade", path, "--notebook", name, "--course", folder, "--unconfined"]
        assert main([*map(str, words)]) == 0


def copies(graded, students):
    """Each student's id, with one of `graded` and the answers to give it."""
    rng, words = random.Random(0), " ".join(DISCUSSION).split()
    for number in range(students - len(graded)):
        source, grading = graded[number % len(graded)]
        essay = {WRITTEN: " ".join(rng.choices(words, k=200))} if WRITTEN in grading.answers else {}
        yield f"copy{number:04}", source, replace(grading, answers=grading.answers | essay)


def copy_in_the_record(folder, students, notebooks):
    from autograder.coursework import Student
    from autograder.store.facts import Scheme
    from autograder.store.folder import CourseFolder
    from autograder.store.record import Change

    course = CourseFolder(folder)
    originals = {name: course.record_of(name) for name in (HOMEWORK, LESSON)}
    for name, source in notebooks.items():
        record, bodies = originals[source], []
        latest = [attempts.latest for attempts in record.present.values()]
        graded = [(one, record.grading_of(one.student.id, one.original)) for one in latest]
        for student, hand_in, grading in copies(graded, students):
            bodies += [(student, replace(hand_in, student=Student(student))), (student, grading)]
        course.record.add(Change("benchmark"), name, [("", record.last(Scheme)), *bodies])


def copy_in_2_0_0(folder, students, notebooks):
    from autograder.store.nbgrader_gradebook import connect
    from autograder.store.recording import Books
    from autograder.values import Student

    from autograder.store.folder import GradingFolder

    course = GradingFolder(folder)
    originals = {name: list(course.ledger(name).entries()) for name in (HOMEWORK, LESSON)}
    with connect(course.gradebook_file) as db:
        db.executescript("PRAGMA synchronous = OFF; PRAGMA journal_mode = MEMORY")
        for name, source in notebooks.items():
            books, like = Books(course, course.ledger(name), db), course.ledger(source)
            books.ledger.set_scheme(like.version, like.all_parts, like.asked)
            books.recorder.set_parts(like.all_parts)
            link(course.master_file(source), course.master_file(name))
            graded = [(entry, entry.grading) for entry in originals[source]]
            for student, entry, grading in copies(graded, students):
                books.put(student, replace(entry, student=Student(student), grading=grading))
                ran = course.marking_file(entry.student.id, source)
                link(ran, course.marking_file(student, name))


def link(file, copy):
    if file != copy:
        copy.parent.mkdir(parents=True)
        os.link(file, copy)


if __name__ == "__main__":
    copier, folder, students, assignments = sys.argv[1:]
    grade_a_few(Path(folder))
    others = {f"week{number:02}": LESSON for number in range(2, int(assignments))}
    globals()[copier](Path(folder), int(students), {HOMEWORK: HOMEWORK, LESSON: LESSON} | others)
