"""Each LMS's own ways, as its source or its exports show them."""

import io
from datetime import UTC, datetime
from zipfile import ZipFile

import nbformat
import pytest

from autograder.lms import marks
from autograder.lms.columns import find_column
from autograder.lms.dates import read_time
from autograder.lms.registry import is_renamed, make_student, read_label, system_named
from autograder.lms.roster import grouped, match, read_roster
from autograder.lms.uploads import feedback_zip, marks_file, with_corrections
from course_lib.errors import WorkbookError
from tests.autograder.lms_samples import (
    CANVAS,
    HOMEWORK,
    MOODLE,
    WORKSHEET,
    canvas_student,
    policy_of,
    result,
    rows_of,
    write_table,
)

DUE = read_time("2026-10-01", "--due")
TEAMS = """\
Identifier,Full name,Status,Group,Grade,Maximum Grade,Last modified (submission)
Participant 11,Ana One,Submitted for grading,Team Red,,20.00,"Friday, 2 October 2026, 8:30 PM"
Participant 12,Bo Two,Submitted for grading,Team Red,,20.00,"Friday, 2 October 2026, 8:30 PM"
Participant 13,Cy Red,Submitted for grading,Team_Blue,,20.00,"Thursday, 1 October 2026, 8:30 PM"
Participant 14,Di Four,Submitted for grading,Default group,,20.00,"1 October 2026, 8:30 PM"
"""


@pytest.fixture
def finals(tmp_path):
    def of(text, results, groups=None, times=None, late=False, **options):
        roster = read_roster(write_table(tmp_path, text))
        if groups:
            roster = grouped(roster, write_table(tmp_path, groups, "groups.csv"))
        table = times and write_table(tmp_path, times, "times.csv")
        policy = policy_of(DUE, table, results, roster) if late or times else None
        of.column = find_column(roster, HOMEWORK, None)
        return marks.final_marks(results, of.column, policy, **options)

    return of


def by_name(finals):
    return {final.name: final.withheld or final.mark for final in finals}


def work(folder, code=16):
    return result(read_label(f"{folder}_assignsubmission_file").student, code)


@pytest.mark.parametrize(
    ("name", "users", "user", "upload"),
    [
        ("team_101_4101_90018_hw.ipynb", [], "4101", 90018),
        ("tigers_2_4101_90018_hw.ipynb", [], "4101", 90018),
        ("tigers_101_4101_90018_hw.ipynb", ["4101"], "4101", 90018),
        ("team_101_LATE_4101_90018_hw.ipynb", [], "4101", 90018),
        ("smith_42_1234_2026_hw.ipynb", [], "42", 1234),
        ("smith_42_1234_5678_hw.ipynb", ["42"], "42", 1234),
        ("oneana_4101_90018_7001234_hw.ipynb", [], "4101", 90018),
        ("王明_LATE_4103_90019_2026_hw-1.ipynb", [], "4103", 90019),
    ],
)
def test_canvas_names_with_three_numbers(name, users, user, upload):
    label = read_label(name, users=users)
    assert (label.student.lms_id, label.upload) == (user, upload)


@pytest.mark.parametrize(
    ("file", "expected"),
    [
        ("team_2_LATE_4103_90019_10_lasso.ipynb", "team_4103_90019_feedback.ipynb"),
        ("ana_4103_90019_work.zip/hw.ipynb", "ana_4103_90019_feedback.zip"),
        ("A de_B_7_assignsubmission_file/hw.ipynb", "A de B_7_assignsubmission_file_feedback.html"),
        ("5-8 - A - Oct 1, 2026 926 PM/hw.ipynb", "5-8 - A - Oct 1, 2026 926 PM - feedback.html"),
        ("HW_s001_attempt_2026-10-01-20-30-10_hw.ipynb", "s001.html"),
    ],
)
def test_feedback_has_the_name_and_the_type_that_the_lms_needs(file, expected):
    student = read_label(file.split("/")[0]).student
    name, content = system_named(student.lms).feedback(student, f"top/{file}", "<p>{}</p>".format)
    assert name == expected
    if name.endswith(".ipynb"):  # Canvas hands it over under the name of the student's own file
        notebook = nbformat.reads(content.decode(), 4)
        nbformat.validate(notebook)
        assert notebook.cells[0].outputs[0].data["text/html"] == "<p>True</p>"
    elif name.endswith(".zip"):
        assert ZipFile(io.BytesIO(content)).read("feedback.html") == b"<p>False</p>"


def test_canvas_with_names_in_two_columns(finals):
    text = (
        "LastName,FirstName,ID,SIS User ID,SIS Login ID,Section,Homework (501),Current Score\n"
        "    Points Possible,,,,,,100.00,(read only)\n"
        "One,Ana,4101,s1,aone,A,,\nStudent,Test,4999,,0a1b2c,A,,\n"
    )
    found = finals(text, [result(canvas_student(4101, "oneana"), 10)], scale=True)
    assert by_name(found) == {"Ana One": 70}
    assert rows_of(marks_file(found, finals.column))[-1] == [
        "One",
        "Ana",
        "4101",
        "s1",
        "aone",
        "A",
        "70",
    ]


@pytest.mark.parametrize(
    "label", ["projectgroup1", "tigers", "teamokafor", "zoenunez", "nunezsample", "zoeandalex"]
)
def test_a_canvas_groups_members_are_asked_for_and_then_get_its_mark(finals, label):
    results = [result(canvas_student(4103, label), 10)]
    results.append(result(canvas_student(4102), status="missing"))
    found = {final.id: final.withheld or final.mark for final in finals(CANVAS, results)}
    assert found[f"{label}_4103"] == 14 and found["samplealex_4102"] == marks.GROUP_UNKNOWN
    groups = (
        "name,canvas_user_id,user_id,login_id,sections,group_name,canvas_group_id,group_id\n"
        "Zoë Núñez,4103,007003,znunez,A,Project Group 1,7,\n"
        "Alex Sample,4102,007002,asample2,B,Project Group 1,7,\n"
        "Alex Sample,4101,007001,asample,A,Project Group 2,8,\n"
    )
    rows = rows_of(marks_file(finals(CANVAS, results, groups), finals.column))
    assert {row[1]: row[-1] for row in rows[3:]} == {"4102": "14", "4103": "14"}


@pytest.mark.parametrize("label", ["núñezzoë", "nunezzoe", "núñezgarcíazoë", "smithzoë"])
def test_a_canvas_student_whose_name_is_spelled_otherwise_is_no_group(tmp_path, label):
    matches = match(read_roster(write_table(tmp_path, CANVAS)), [canvas_student(4103, label)])
    assert not matches.unknown_groups and len(matches.absent) == 3


def test_a_moodle_groups_number_is_never_a_participants(finals):
    results = [work("Team Red_13", 10), work("Team Blue_40", 0), work("Default group", 1)]
    found = finals(TEAMS, results)
    assert by_name(found) == {"Ana One": 14, "Bo Two": 14, "Cy Red": 4, "Di Four": 5}
    pages = ZipFile(io.BytesIO(feedback_zip(found, lambda *_: "", lambda _: ""))).namelist()
    assert pages[0] == "Team Red_13_assignsubmission_file_feedback.html" and len(pages) == 3
    names = match(finals.column.roster, [one.student for one in results]).names
    assert names["Team Red_13"] == "Team Red (Ana One; Bo Two)"


@pytest.mark.parametrize("text", [WORKSHEET, MOODLE], ids=["worksheet", "gradebook"])
def test_moodle_groups_that_the_table_lacks_are_asked_for(finals, text):
    results = [work("Team Red_773", 10)]
    assert by_name(finals(text, results))["Zoë Núñez"] == marks.GROUP_UNKNOWN
    found = finals(text, results, "Student,Group\nasample2,Team Red\n")
    assert {final.key: final.mark for final in found if final.mark} == {"asample2": 14}


@pytest.mark.parametrize(
    ("groups", "cause"),
    [
        ("Student,Group\nAlex Sample,Red\n", "line 2: Alex Sample could be line 2 or 3"),
        ("Student,Group\nNobody,Red\n", "line 2: Nobody is not in"),
        ("Student,Table\nznunez,Red\n", "headed Group"),
    ],
)
def test_an_unclear_table_of_groups_names_the_cause(finals, groups, cause):
    with pytest.raises(WorkbookError, match=cause):
        finals(MOODLE, [work("Red_1")], groups)


def test_a_members_own_work_and_own_extension_are_theirs_alone(finals):
    results = [work("Team Red_13")]
    found = by_name(finals(TEAMS, results, times="Student,Extension\nBo Two,1 day\n"))
    assert (found["Ana One"], found["Bo Two"]) == (18, 20)
    found = by_name(finals(TEAMS, results, times="Student,Extension\nTeam Red,1 day\n"))
    assert (found["Ana One"], found["Bo Two"]) == (20, 20)
    found = finals(TEAMS, [*results, result("Bo Two", 1)])
    assert (by_name(found)["Ana One"], by_name(found)["Bo Two"]) == (20, 5)
    pages = ZipFile(io.BytesIO(feedback_zip(found, lambda *_: "", lambda _: ""))).namelist()
    assert pages[1] == "Bo Two.html"  # Moodle would give "Bo Two_12_..." to the group 12


@pytest.mark.parametrize(
    ("lms", "before", "after", "is_one"),
    [
        ("moodle", "Cy Three", "Team Red", False),
        ("moodle", "Cy Three", "Cy Four", True),
        ("canvas", "prokopana", "projectgroup1", False),
        ("canvas", "oneana", "twoana", True),
    ],
)
def test_a_group_is_not_a_renamed_student(lms, before, after, is_one):
    assert is_renamed(make_student(before, lms, "13"), make_student(after, lms, "13")) is is_one


LANGUAGES = {
    "en": (
        "Identifier,Full name,Status,Grade,Maximum Grade,Last modified (submission)",
        "Participant ",
        "Saturday, {} October 2026, 10:15 AM",
        "Submitted for grading - 1 day late - Extension granted until: {}",
        "Draft (not submitted)",
    ),
    "de": (
        "ID,Vollständiger Name,Status,Bewertung,Bestwertung,Zuletzt geändert (Abgabe)",
        "Teilnehmer/in",
        "Samstag, {}. Oktober 2026, 10:15",
        "Zur Bewertung abgegeben - Erweiterung der Abgabe möglich bis: {}",
        "Entwurf (nicht abgegeben)",
    ),
    "fr": (
        "Identifiant,Nom complet,Statut,Note,Note maximale,Dernière modification (travail remis)",
        "Participant ",
        "samedi {} octobre 2026, 10:15",
        "Remis pour évaluation - Prolongation accordée jusqu'au\u00a0: {}",
        "Brouillon (non remis)",
    ),
    "es": (
        "Identificador,Nombre completo,Estado,Calificación,Calificación máxima,"
        "Última modificación (entrega)",
        "Participante",
        "sábado, {} de octubre de 2026, 10:15",
        "Enviado para calificar - Plazo ampliado hasta: {} - Calificado",
        "Borrador (no enviado)",
    ),
}


@pytest.mark.parametrize("language", LANGUAGES)
def test_a_worksheets_times_extensions_and_drafts_in_each_language(finals, language):
    header, participant, date, extended, draft = LANGUAGES[language]
    rows = {"Late": "x", "Extended": extended.format(date.format(5)), "Draft": draft, "None": "x"}
    text, results = header, []
    for n, (name, status) in enumerate(rows.items(), 1):
        time = "-" if name == "None" else date.format(3)
        text += f'\n{participant}{n},{name},"{status}",,"20,00","{time}"'
        results.append(work(f"{name}_{n}", 10))
    expected = {"Late": 11.2, "Extended": 14, "Draft": marks.DRAFT, "None": marks.TIME_UNKNOWN}
    assert by_name(finals(text, results, late=True)) == expected
    assert by_name(finals(text, results, late=True, count_drafts=True))["Draft"] == 11.2


def test_a_students_own_due_date_in_the_worksheet_counts(finals):
    text = "Identifier,Full name,Due date,Grade,Last modified (submission)\n" + "".join(
        f"Participant {n},S{n},{day} October 2026 23:59,,3 October 2026 10:00\n"
        for n, day in enumerate([1, 1, 5], 1)
    )
    found = finals(text, [work(f"S{n}_{n}") for n in (1, 2, 3)], late=True)
    assert by_name(found) == {"S1": 16, "S2": 16, "S3": 20}


def test_a_corrected_mark_is_dated_so_that_moodle_takes_it(finals):
    def exported(record, code, day):
        found = finals(WORKSHEET, [work("Alex Sample_771", code), work("Alex Sample_772")])
        record = with_corrections(record, found, datetime(2026, 10, day, 9, tzinfo=UTC))
        header, *rows = rows_of(marks_file(found, finals.column, record))
        assert header[-1] == "Last modified (grade)"  # an old comment would replace a newer one
        return record, [row[-1] for row in rows]

    record, dates = exported({}, 1, 5)
    assert dates == ["-", "-", "-"]
    for day in (6, 7):
        record, dates = exported(record, 10, day)
        assert dates == ["2026-10-06 09:00:00 +0000", "-", "-"]


def test_a_mark_that_moodle_would_skip_is_told(finals):
    student = make_student("Alex Sample", "moodle", "771")
    assert finals(WORKSHEET, [result(student, extra_credit=1)])[0].withheld == marks.TOO_HIGH


@pytest.mark.parametrize(
    ("text", "student", "expected"),
    [
        (
            "OrgDefinedId,Username,Last Name,First Name,Quiz Points Grade <Numeric MaxPoints:5>,"
            "Homework Points Grade <Numeric MaxPoints:100 Weight:10>,End-of-Line Indicator\n"
            "#0012345,#aone,One,Ana,4,,#\n#0012346,#btwo,Two,Bo,5,,#\n",
            "aone",
            ["#0012345", "#aone", "One", "Ana", "70", "#"],
        ),
        (
            "Last Name\tFirst Name\tUsername\tTotal [Total Pts: up to 105 Score] |1\t"
            "Homework [Total Pts: 100 Score] |664617\nOne\tAna\taone\t4\tNeeds Grading\n",
            make_student("", "blackboard", "aone"),
            ["One", "Ana", "aone", "70"],
        ),
    ],
    ids=["brightspace", "blackboard"],
)
def test_the_maximum_in_a_heading(finals, text, student, expected):
    with pytest.raises(WorkbookError, match="out of 20.*out of 100"):
        finals(text, [result(student, 10)])
    found = finals(text, [result(student, 10)], scale=True)
    assert rows_of(marks_file(found, finals.column))[1:] == [expected]
