import subprocess
import sys
from dataclasses import replace

from hypothesis import given
from hypothesis import strategies as st

from autograder.coursework import Mark
from autograder.material.workbook import _reused
from autograder.reports.class_report import report_page, summarize, summary_of
from autograder.scheme import Reuse
from tests.autograder.classroom import NAME, RIGHT, SUM
from tests.autograder.lms_samples import HOMEWORK, result
from tests.autograder.marking.markers import Marker, use_scheme


def erring(student, mistake, score=0, **more):
    mark = Mark("anova", 16, score, status="not yet", mistake=mistake, **more)
    return replace(result(student), marks=(mark, result(student).marks[1]))


CLASS = [
    result("ace"),
    erring("bo", "unpaired", 8),
    erring("cy", "two-sided"),
    erring("di", "two-sided"),
    erring("ed", None, 12, review=True),
    result("flo", status="held", notes=("It is cut off.",)),
    result("gus", status="missing"),
]


def test_the_figures_count_only_graded_students():
    summary = summarize(HOMEWORK, CLASS, {})
    assert summary.distribution.quartiles == [4, 12, 16]
    assert {low: n for low, n in summary.distribution.bars if n} == {4: 2, 12: 1, 16: 1, 20: 1}
    anova = summary.exercises[0]
    assert (anova.passed, len(anova.scores), anova.other_errors) == (1, 5, 1)
    assert [(m.name, m.students) for _, m in summary.reteach] == [("two-sided", 2), ("unpaired", 1)]
    assert "20% full marks" in report_page([summary])


def test_who_needs_attention():
    groups = summarize(HOMEWORK, CLASS, {}).attention.values()
    assert [[r.student.id for r, _ in group] for group in groups] == [
        ["flo"],
        ["ed"],
        ["cy", "di"],
        ["gus"],
    ]


def test_an_unmarked_answer_is_not_counted_as_zero():
    summary = summarize(HOMEWORK, [result("al"), result("bo", 8, None)], {})
    assert (summary.distribution.out_of, summary.distribution.mean) == (16, 12)
    assert list(summary.attention) == ["Awaiting a mark from you"]


def test_a_class_with_no_score_still_has_a_report():
    assert "It is cut off." in report_page([summarize(HOMEWORK, CLASS[-2:], {})])


def test_students_text_is_inert_and_nothing_is_fetched():
    text = "<img src=x onerror=alert(1)>"
    results = [erring(text, text, message=text), result(text, status="held", notes=(f"`{text}`",))]
    page = report_page([summarize(HOMEWORK, results, {})])
    assert "&lt;img src=x" in page
    assert not any(word in page for word in ("<img", "<script", "<link", "url(", "//"))


@given(st.lists(st.floats(-5, 25), min_size=1))
def test_every_score_is_in_one_bar(scores):
    summary = summarize(HOMEWORK, [result("s", score) for score in scores], {})
    assert sum(count for _, count in summary.distribution.bars) == len(scores)


def test_a_diagnosed_fault_is_counted_and_an_optional_exercise_is_outside_the_total():
    def one(student, fault):
        own = erring(student, None, fault=fault, message="Line 2 broadcasts.")
        return replace(own, marks=(*own.marks, Mark("extra", 5, 5, optional=True)))

    summary = summarize(HOMEWORK, [one("al", "shapes"), one("bo", "shapes"), one("cy", "")], {})
    assert [(m.name, m.students) for _, m in summary.reteach] == [("shapes", 2)]
    assert summary.exercises[0].other_errors == 1 and summary.exercises[-1].optional
    assert (summary.distribution.out_of, summary.distribution.mean) == (20, 4)


def test_reteaching_counts_rubric_items_and_drops_what_a_ta_overrode(room, monkeypatch):
    use_scheme(monkeypatch)
    for student, code in zip("abcde", [SUM, SUM, SUM, RIGHT, RIGHT], strict=True):
        room.hand_in(student, code)
    room.grade()
    code, essay = Marker(room.course, exercise="mse"), Marker(room.course)
    code.mark("a", score=0.5), code.mark("b", score=0)
    essay.mark("a", 1), essay.mark("b", 1), essay.mark("c", 1, 3), essay.mark("d", score=0)
    summary = summary_of(room.course, NAME)
    assert [(m.name, m.students, m.among) for _, m in summary.reteach] == [
        ("not met: Names the units", 3, 3),
        ("sum, not mean", 2, 5),
        ("not met: Mentions $e^2$", 2, 3),
    ]
    assert summary.reteach[0][0].title == "Exercise 2. Explain why"


def test_the_report_imports_nothing_slow(room):
    room.hand_in("ann")
    room.grade()
    script = (
        "import sys; from autograder.cli.main import main; main(sys.argv[1:]); print(*sys.modules)"
    )
    command = [sys.executable, "-c", script, "report", "--course", room.course.folder]
    printed = subprocess.run(command, capture_output=True, encoding="utf-8", check=True).stdout
    assert "report.html" in printed
    assert not {"numpy", "pandas", "nbgrader", "nbformat", "tornado"} & set(printed.split())


def test_a_reused_rubric_is_scaled_to_its_new_points():
    assert [line.points for line in _reused(Reuse("discussion", 10)).rubric] == [2.5] * 4


def test_like_essays_are_listed_unless_their_authors_are_one_group(room):
    for student, seed in zip("abcd", (1, 1, 2, 2), strict=True):
        room.hand_in(student, why=" ".join(f"word{seed}{n}" for n in range(60)) + " <img src=x>")
    roster = room.folder / "roster.csv"
    roster.write_text("Student,Group\na,Red\nb,Red\nc,Red\nd,Blue\n")
    room.grade("--roster", roster)
    before, summary = room.scores, summary_of(room.course, NAME)
    assert [match.students for _, match in summary.matches] == [["c", "d"]]
    page = report_page([summary])
    assert page.count("<mark>word20 ") == 2 and "<img" not in page and room.scores == before
