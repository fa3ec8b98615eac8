from dataclasses import replace

from hypothesis import given
from hypothesis import strategies as st

from autograder.reports.class_report import report_page, summarize
from autograder.values import Mark
from tests.autograder.lms_samples import HOMEWORK, result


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
    assert [(m.name, m.students) for m in summary.reteach] == [("two-sided", 2), ("unpaired", 1)]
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
