"""Small notebooks, downloads, gradebooks and results for the tests of collecting and exporting."""

import csv
import io
import json
import os
from datetime import datetime
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from autograder.collect.attempts import collect
from autograder.coursework import Mark, Result
from autograder.lms.lateness import SeenTable, late_policy
from autograder.lms.registry import make_student
from course_lib.notebook.reading import read_notebook

HOMEWORK, LESSON = "07_homework", "00_start_here"
PDF = b"%PDF-1.7\n\xe2\xe3"

CANVAS = """\
Student,ID,SIS User ID,SIS Login ID,Section,Quiz 1 (5519),Homework (5520),Current Score
,,,,,,Manual Posting,
    Points Possible,,,,,5.00,20.00,(read only)
"Sample, Alex",4101,007001,asample,A,4.50,,90.00
"Sample, Alex",4102,007002,asample2,B,-1.00,,0.00
"Núñez, Zoë",4103,007003,znunez,A,3.00,,60.00
"Okafor, Chi",4104,007004,cokafor,A,5.00,EX,100.00
"Student, Test",4999,,0a1b2c,A,,,
"""
MOODLE = """\
First name,Last name,ID number,Email address,Assignment: Homework (Real),\
Assignment: Homework (Letter),CourseFolder total (Real),Last downloaded from this course
Alex,Sample,7001,asample@example.edu,-,-,-,1790000000
Alex,Sample,7002,asample2@example.edu,-,-,-,1790000000
Zoë,Núñez,7003,znunez@example.edu,-,-,-,1790000000
Chi,Okafor,7004,cokafor@example.edu,-,-,-,1790000000
"""
WORKSHEET = """\
Identifier,Full name,Email address,Status,Grade,Maximum Grade,Grade can be changed,\
Last modified (submission),Last modified (grade),Feedback comments
Participant 771,Alex Sample,asample@example.edu,Submitted,,20.00,Yes,\
"Thursday, 1 October 2026, 9:26 PM",-,- good start
Participant 772,Alex Sample,asample2@example.edu,Submitted,,20.00,Yes,\
"Saturday, 3 October 2026, 12:05 AM",-,
Participant 773,Zoë Núñez,znunez@example.edu,No submission,,20.00,Yes,-,-,
"""


def notebook(answer="return 1", name=HOMEWORK):
    """A notebook's bytes. With no answer, it is as it was handed out."""
    sources = [f"{name}, paragraph {number}, which no other notebook has" for number in range(4)]
    sources.append(answer or "raise NotImplementedError()")
    return json.dumps({"cells": [{"cell_type": "code", "source": s} for s in sources]}).encode()


STUDENT_COPIES = {name: read_notebook(notebook("", name)) for name in (LESSON, HOMEWORK)}


def zipped(files):
    """Each file is its content, or its content and the day in October that it was saved."""
    packed = io.BytesIO()
    with ZipFile(packed, "w") as archive:
        for name, file in files.items():
            content, day = file if isinstance(file, tuple) else (file, 1)
            info = name if isinstance(name, ZipInfo) else ZipInfo(name, (2026, 10, day, 0, 0, 0))
            archive.writestr(info, content, ZIP_DEFLATED)
    return packed.getvalue()


def write_zip(folder, files):
    path = folder / "download.zip"
    path.write_bytes(zipped(files))
    return path


def write_folder(folder, files):
    for name, file in files.items():
        content, day = file if isinstance(file, tuple) else (file, 1)
        path = folder / "download" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
        os.utime(path, (datetime(2026, 10, day).timestamp(),) * 2)
    return folder / "download"


def write_table(folder, text, name="gradebook.csv"):
    (folder / name).write_bytes(text.encode("utf-8"))
    return folder / name


def collected(path, **options):
    with collect(path, STUDENT_COPIES, **options) as collection:
        return collection


def work(path, **options):
    """By student: the bytes that would be graded, or why they are held."""
    with collect(path, STUDENT_COPIES, **options) as collection:
        assert len({s.student.id for s in collection.submissions}) == len(collection.submissions)
        return {s.student.id: s.held_because or s.read() for s in collection.submissions}


def rows_of(content, separator=","):
    return list(csv.reader(io.StringIO(content.decode("utf-8")), delimiter=separator))


def policy_of(due, times, results, roster):
    """10% a day, with tables that saw these results."""
    paths = times, roster and roster.table.path
    tables, rosters = ([SeenTable.of(path, results)] if path else [] for path in paths)
    return late_policy(due, 10, tables, results, roster, rosters)[0]


def canvas_student(user, name="samplealex"):
    return make_student(name, "canvas", str(user))


def result(student, code=16, written=4, status="graded", **more):
    student = make_student(student) if isinstance(student, str) else student
    marks = (Mark("anova", 16, code), Mark("discussion", 4, written, written=True))
    return Result(student, HOMEWORK, status, 20, marks if status == "graded" else (), **more)
