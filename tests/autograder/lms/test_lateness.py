from datetime import UTC, date, datetime, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st
from openpyxl import Workbook

from autograder.lms.dates import read_time
from autograder.lms.lateness import Policy, read_penalty
from autograder.lms.marks import LATE_UNKNOWN, final_marks
from autograder.lms.registry import make_student
from autograder.lms.roster import read_roster
from autograder.lms.summary import summary
from course_lib.errors import WorkbookError
from tests.autograder.lms_samples import (
    CANVAS,
    WORKSHEET,
    canvas_student,
    policy_of,
    result,
    write_table,
)

DUE = read_time("2026-10-01", "--due")


def marks(tmp_path, results, table=None, due=DUE, roster=None):
    times = table and write_table(tmp_path, table, "times.csv")
    listed = roster and read_roster(write_table(tmp_path, roster))
    policy = policy_of(due, times, results, listed)
    return [final.mark for final in final_marks(results, policy=policy)]


@pytest.mark.parametrize(
    "text",
    [
        "2026-10-25 21:26",
        "2026-10-25T21:26:00",
        "2026/10/25 9:26 pm",
        "10/25/2026 21:26",
        "10/25/26 21:26",
        "25.10.2026 21.26",
        "Oct 25, 2026 at 9:26PM",
        "Sunday, 25 October 2026, 9:26 PM",
        "Sun Oct 25 21:26 2026",
        "sun. 2026-10-25 21:26",
    ],
)
def test_spellings_of_one_time(text):
    assert read_time(text, "here").first == datetime(2026, 10, 25, 21, 26)


@pytest.mark.parametrize("text", ["21:00Z", "21:00 UTC", "17:00 -04:00", "23:00 UTC+2"])
def test_offsets(text):
    assert read_time(f"2026-10-01 {text}", "here").first == datetime(2026, 10, 1, 21, tzinfo=UTC)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("01/02/2026", "February 1 or January 2"),
        ("26-10-01", "first or last"),
        ("2026-10-01 17:00 CST", "time zone CST"),
        ("2026-10-01 -04:00", "a time zone but no time"),
        ("October 1", "not a full date"),
        ("2026-10", "not a full date"),
        ("2026-13-01", "not a full date"),
        ("46296.5", "not a full date"),
        ("Friday", "not a full date"),
        ("Friday October 2026", "not a full date"),
        ("Thu October 2026 17:00", "not a full date"),
        ("Monday 1 October 2026", "is a Thursday"),
        ("2026-10-01, Wed.", "is a Thursday"),
    ],
)
def test_an_unclear_time_names_the_cause(text, cause):
    with pytest.raises(WorkbookError, match=f"here: .*{cause}"):
        read_time(text, "here")


@pytest.mark.parametrize(
    ("due", "submitted", "mark"),
    [
        ("2026-10-01", "2026-10-01 23:59:59", 20),
        ("2026-10-01", "2026-10-02 00:00:00", 18),
        ("2026-10-01", "2026-10-02", 18),
        ("2026-10-01", "2026-10-03 00:00", 16),
        ("2026-10-01", "2026-12-01", 0),
        ("2026-10-01 17:00", "2026-10-01 17:00:45", 20),
        ("2026-10-01 17:00", "2026-10-01 17:01", 18),
        ("2026-10-01 5pm", "2026-10-01 17:01", 18),
        ("2026-10-01 23:59 -04:00", "2026-10-02T03:00:00Z", 20),
    ],
)
def test_each_day_begun_costs_the_penalty(tmp_path, due, submitted, mark):
    table = f"Student,Submitted\nal,{submitted}\n"
    assert marks(tmp_path, [result("al")], table, read_time(due, "--due")) == [mark]


@pytest.mark.parametrize(
    ("extension", "mark"),
    [("", 14), ("2 days", 18), ("36 hours", 18), ("0,5 d", 16), ("2026-10-04", 20), ("Waived", 20)],
)
def test_extensions(tmp_path, extension, mark):
    late = result("al", submitted_at=datetime(2026, 10, 4, 9))
    assert marks(tmp_path, [late], f"Extensions\n\nSTUDENT;Extension\nAL;{extension}\n") == [mark]


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        ("Student,Extension\nal,2\n", "line 2: write the extension"),
        ("Student,Extension\nall,2 days\n", "line 2: all has an extension"),
        ("Student,Extension\n,2 days\n", "line 2 names no student"),
        ("Student,Extension\nal,1 day\nal,2 days\n", "line 2 or 3"),
        ("Student,Submitted\nal,2026-10-02T03:00Z\n", "only one has a time zone"),
        ("Student,Submitted\nal,2026-10-01\n", "depends on the time of day"),
        ("Student,When\nal,2026-10-01\n", "Submitted or Extension"),
    ],
)
def test_an_unclear_table_stops_the_export(tmp_path, table, cause):
    with pytest.raises(WorkbookError, match=cause):
        marks(tmp_path, [result("al")], table, read_time("2026-10-01 17:00", "--due"))


def test_the_penalty_is_taken_from_the_score_with_its_written_marks(tmp_path):
    late = result("al", code=8, written=2, submitted_at=datetime(2026, 10, 2, 1))
    assert marks(tmp_path, [late]) == [9]


def test_a_late_flag_without_a_time_is_reported_and_not_guessed(tmp_path):
    results = [result(canvas_student(4101), marked_late=True), result(canvas_student(4102))]
    policy = Policy(DUE, 10)
    finals = final_marks(results, policy=policy)
    assert [final.mark for final in finals] == [None, 20]
    assert summary(finals, None, policy) == [f"{LATE_UNKNOWN} (1):", "  samplealex_4101"]
    by_login = "Login,Submitted\nasample,2026-10-02 08:00\n"
    assert marks(tmp_path, results, by_login, roster=CANVAS) == [18, 20]


def test_a_moodle_worksheet_gives_the_times(tmp_path):
    results = [result(make_student("Alex Sample", "moodle", number)) for number in ("771", "772")]
    assert marks(tmp_path, results, roster=WORKSHEET) == [20, 16]


@pytest.mark.parametrize(
    ("first", "second"),
    [("10/2/2026", "10/14/2026"), ("2/10/2026", "14/10/2026"), ("10/2/26", "10/14/26")],
)
def test_another_row_settles_the_order_of_day_and_month(tmp_path, first, second):
    table = f"Student,Submitted\nal,{first} 9:15\nbo,{second} 10:00\n"
    assert marks(tmp_path, [result("al"), result("bo")], table) == [18, 0]
    with pytest.raises(WorkbookError, match="could be February 10 or October 2"):
        marks(tmp_path, [result("al")], table.partition("bo,")[0])


def test_a_workbooks_own_dates(tmp_path):
    book = Workbook()
    book.active.append(["Student", "Submitted", "Extension"])
    book.active.append(["al", datetime(2026, 10, 3, 9), date(2026, 10, 2)])
    book.save(tmp_path / "times.xlsx")
    policy = policy_of(DUE, tmp_path / "times.xlsx", [result("al")], None)
    assert policy.days_late(result("al")) == 1


def test_under_a_penalty_work_with_no_time_is_not_passed_as_on_time():
    results = [result("al"), result(canvas_student(4101), marked_late=True)]
    policies = Policy(DUE, 10), Policy(DUE, 10, on_time=[""]), Policy(DUE)
    found = [[final.mark for final in final_marks(results, policy=one)] for one in policies]
    assert found == [[None, None], [20, None], [20, 20]]


def test_penalties_as_typed():
    assert [read_penalty(text) for text in ("10", "10%", "2,5 %/day", "0.5%")] == [10, 10, 2.5, 0.5]
    for text in ("0.1", "-5", "200", "ten", "10%/hour"):
        with pytest.raises(WorkbookError, match="such as 10%"):
            read_penalty(text)


@given(st.lists(st.integers(-9999, 29999), min_size=2), st.floats(0, 100), st.floats(0, 16))
def test_later_work_never_earns_more(minutes, percent, code):
    times = [DUE.last + timedelta(minutes=late) for late in sorted(minutes)]
    results = [result("al", code, submitted_at=time) for time in times]
    found = [final.mark for final in final_marks(results, policy=Policy(DUE, percent))]
    assert found == sorted(found, reverse=True)
    assert 0 <= found[-1] <= found[0] <= code + 4
