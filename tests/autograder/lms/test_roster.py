import csv
import io
import unicodedata

import pytest
from openpyxl import Workbook

from autograder.lms.registry import make_student
from autograder.lms.roster import match, read_roster
from course_lib.errors import WorkbookError
from tests.autograder.lms_samples import (
    CANVAS,
    MOODLE,
    WORKSHEET,
    collected,
    notebook,
    rows_of,
    write_table,
    write_zip,
)


def separated(text, separator):
    saved = io.StringIO()
    csv.writer(saved, delimiter=separator).writerows(rows_of(text.encode()))
    return saved.getvalue()


def with_header(text, change):
    header, _, rest = text.partition("\n")
    return f"{change(header)}\n{rest}"


SAVED_AGAIN = {
    "semicolons": lambda text: separated(text, ";"),
    "tabs": lambda text: separated(text, "\t"),
    "byte-order mark": lambda text: "\ufeff" + text,
    "empty rows": lambda text: "\n" + text.replace("\n", "\n,,,\n"),
    "title": lambda text: "Statistics 101, fall\nStudent\n\n" + separated(text, ";"),
    "separator line": lambda text: "sep=;\n" + separated(text, ";"),
    "total row": lambda text: text + "Total,\n",
    "ids with decimals": lambda text: text.replace(",4101,", ",4101.0,"),
    "upper case": lambda text: with_header(text, str.upper),
    "padding": lambda text: with_header(text, lambda header: header.replace(",", " , ")),
    "decomposed accents": lambda text: unicodedata.normalize("NFD", text),
}


@pytest.mark.parametrize("save", SAVED_AGAIN)
@pytest.mark.parametrize(
    ("text", "kind", "ids"),
    [
        (
            CANVAS,
            "canvas",
            ["samplealex_4101", "samplealex_4102", "núñezzoë_4103", "okaforchi_4104"],
        ),
        (MOODLE, "moodle", ["asample", "asample2", "znunez", "cokafor"]),
        (WORKSHEET, "worksheet", ["Alex Sample_771", "Alex Sample_772", "Zoë Núñez_773"]),
        ("Name,Username\nZoë Núñez,zoë\nBo Li,bo\n", "plain", ["zoë", "bo"]),
    ],
    ids=["canvas", "moodle", "worksheet", "plain"],
)
def test_a_roster_reads_the_same_however_it_was_saved(tmp_path, text, kind, ids, save):
    roster = read_roster(write_table(tmp_path, SAVED_AGAIN[save](text)))
    assert (roster.kind, [person.student.id for person in roster.people]) == (kind, ids)


@pytest.mark.parametrize("form", ["cp1252", "utf-16", "xlsx"])
def test_a_roster_as_excel_saves_it(tmp_path, form):
    path = tmp_path / "saved"
    if form == "xlsx":
        book = Workbook()
        for row in rows_of(CANVAS.encode()):
            book.active.append([int(cell) if cell.isdigit() else cell for cell in row])
        book.save(path)
    else:
        path.write_bytes(separated(CANVAS, "\t").encode(form))
    found, clean = (read_roster(file).people for file in (path, write_table(tmp_path, CANVAS)))
    assert [person.student for person in found] == [person.student for person in clean]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"\xd0\xcf\x11\xe0\x00\x00", "CSV UTF-8"),
        (b"PK\x03\x04\x00\x00", "CSV UTF-8"),
        (b"", "no students"),
        (b"Student,ID\n", "no students"),
        (b"alice,1\nbob,2\n", "no header"),
        (b"Name,ID\nLee, Bo,2\n", "line 2 has more cells"),
        (b'Name,ID\n"Bo,2\nAl,3\n', "line 2.*quotation mark"),
    ],
    ids=range(7),
)
def test_a_table_that_cannot_be_read_names_the_cause(tmp_path, content, cause):
    (tmp_path / "roster.csv").write_bytes(content)
    with pytest.raises(WorkbookError, match=cause):
        read_roster(tmp_path / "roster.csv")


@pytest.mark.parametrize(
    ("text", "student", "line"),
    [
        (CANVAS, make_student("renamed", "canvas", "4102"), 5),
        (CANVAS, make_student("núñezzoë", "canvas", "9999"), None),
        (CANVAS, make_student("ASample2"), 5),
        (CANVAS, make_student("7003"), 6),
        (CANVAS, make_student("zoe_nunez"), 6),
        (CANVAS, make_student("chi"), None),
        (WORKSHEET, make_student("Alex Sample", "moodle", "772"), 3),
        (MOODLE, make_student("Núñez Zoë", "moodle", "7004"), 4),
        (MOODLE, make_student("", "blackboard", "cokafor"), 5),
        ("alice\nAlice\n", make_student("Alice"), 2),
        ("Student\nLee, Bo\nWu, Al\n", make_student("wual", "canvas", "12"), 3),
    ],
    ids=range(11),
)
def test_a_student_finds_their_own_row_or_none(tmp_path, text, student, line):
    person = match(read_roster(write_table(tmp_path, text)), [student]).people.get(student.id)
    assert (person and person.row.line) == line


def test_namesakes_are_reported_and_not_guessed(tmp_path):
    path = write_zip(tmp_path, {"Alex Sample_771_assignsubmission_file/hw.ipynb": notebook()})
    collection = collected(path, roster=write_table(tmp_path, MOODLE))
    assert [student.name for student in collection.missing] == ["Chi Okafor", "Zoë Núñez"]
    assert "could be line 2 or 3" in collection.unused["The roster's row for Alex Sample_771"]


def test_two_students_never_share_a_row(tmp_path):
    students = [make_student("Chi Okafor", "moodle", number) for number in ("1", "2")]
    matches = match(read_roster(write_table(tmp_path, MOODLE)), students)
    assert not matches.people and "so could Chi Okafor_2" in matches.doubts["Chi Okafor_1"]


def test_the_roster_marks_who_is_missing_and_changes_no_id(tmp_path):
    path = write_zip(tmp_path, {"samplealex_4102_901_hw.ipynb": notebook()})
    listed = collected(path, roster=write_table(tmp_path, CANVAS))
    assert {student.lms_id for student in listed.missing} == {"4101", "4103", "4104"}
    assert listed.submissions[0].student == collected(path).submissions[0].student


@pytest.mark.parametrize(
    ("text", "file", "id"),
    [
        (CANVAS, "zoenunez_LATE_4103_901_hw.ipynb", "núñezzoë_4103"),
        (WORKSHEET, "Zoë Núñez_773_assignsubmission_file/hw.ipynb", "Zoë Núñez_773"),
        ("Student\nZoe\nAl\n", "zoe.ipynb", "zoe"),
    ],
    ids=["canvas", "worksheet", "plain"],
)
def test_a_missing_student_who_hands_in_is_no_longer_missing(tmp_path, text, file, id):
    roster = write_table(tmp_path, text)
    missing = [person.student for person in read_roster(roster).people]
    later = collected(write_zip(tmp_path, {file: notebook()}), roster=roster, known=missing)
    assert [submission.student.id for submission in later.submissions] == [id]
    assert len(later.missing) == len(missing) - 1 and set(later.missing) < set(missing)
