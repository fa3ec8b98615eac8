"""Marks from a run, and the pages that show a student's own text."""

import json
from dataclasses import replace
from zipfile import ZipFile

import pytest
from bs4 import BeautifulSoup
from hypothesis import given, settings
from hypothesis import strategies as st

from autograder.material.assignment import assignment_of, mark_run
from autograder.material.exams import seal
from autograder.material.keys import make_grading_keys
from autograder.material.student_copies import make_student_copy
from autograder.reports.feedback import FeedbackPages
from autograder.safe_html import prose_html, with_code, wording
from autograder.spreadsheet import as_text, csv_bytes
from course_lib.checks.arguments import decode
from course_lib.checks.attempts import Attempt, Failure
from course_lib.checks.key_files import practice_key
from course_lib.checks.outline import outlines
from course_lib.checks.verdicts import Cause
from course_lib.runner import Run
from tests.autograder.classroom import (
    MODEL_ANSWER,
    NAME,
    SUM,
    InProcessRunner,
    read_rows,
    workbook,
)
from tests.autograder.marking.markers import Marker, use_scheme
from tests.course.catalog import LESSONS, WORKBOOK, master_paths, solutions

HARMLESS = {"div", "p", "em", "strong", "s", "code", "pre", "ul", "ol", "li", "blockquote", "br"}
HARMLESS |= {
    "math",
    "hr",
    "table",
    "thead",
    "tbody",
    "tr",
    "th",
    "td",
    *(f"h{n}" for n in range(1, 7)),
}
PIECES = [
    *("<script>x</script>", "<img src=x onerror=x>", "</div>", "<!--", "[a](javascript:x)"),
    *("![a](b.png)", "<http://a.example>", "http://a.example", "[a]: b", "[a]", "&lt;b&gt;"),
    *("\\href{a}{b}", "&bsol;href", "\\begin{a}", "\\end{a}", "$", "$$", "`", "```", "```html"),
    *("\n", "\n\n", "\r", "\x0c", "\u2028", "    ", "# ", "> ", "|a|\n|-|\n", "*", '"', "a < b"),
]


PIECES += ["$\\href{javascript:x}{b}$", "$\\text{<img src=x onerror=x>}$", "$\\style{top:0}{a}$"]
PIECES += [
    "$\\hspace{-900em}$",
    "$\\frac{$",
    "![a](attachment:b)",
    "![a](data:text/html;base64,AA)",
]
PNG = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADU"
PNG += "lEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg=="


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=8).map("".join))
def test_no_text_becomes_active(text):
    html = prose_html(text, {"b": {"image/svg+xml": "PHN2Zz4="}})
    tags = BeautifulSoup(html, "html.parser").find_all()
    assert all(tag.name in HARMLESS or tag.find_parent("math") for tag in tags)
    assert all(tag.name.startswith("m") for tag in tags if tag.find_parent("math"))
    plain = {"class", "start", "display", "stretchy", "width", "mathvariant", "linebreak"}
    assert {name for tag in tags for name in tag.attrs} <= plain
    assert "900em" not in "".join(tag.get("width", "") for tag in tags)


@pytest.mark.parametrize(
    "text", ["p < 0.05 and a<b & c>d", "<b>a</b> [b](c)", "from $5 to $10", "$\\frac{a}{$"]
)
def test_prose_and_broken_math_read_as_typed(text):
    assert BeautifulSoup(prose_html(text), "html.parser").get_text().strip() == text


@pytest.mark.parametrize(
    ("text", "tag", "reads"),
    [
        ("$a_1 * b_2 < c$", "msub", "a1*b2<c"),
        ("$$\\frac{\\beta}{2}$$", "mfrac", "β2"),
        ("\\begin{pmatrix} a & b \\end{pmatrix}", "mtable", "(ab)"),
        ("$$\\begin{aligned} a &= b \\\\ c &= d \\end{aligned}$$", "mtable", "a=bc=d"),
    ],
)
def test_formulas_are_typeset(text, tag, reads):
    math = BeautifulSoup(prose_html(text), "html.parser").math
    assert math.find(tag) and math.get_text() == reads


def test_only_backticks_mean_anything_in_a_message():
    assert with_code("`a<b` is <i>") == "<code>a&lt;b</code> is &lt;i&gt;"


def test_an_answer_reads_the_same_as_1_0_0_stored_it():
    stored = "<h1>So</h1>\n<p><strong>$a &lt; b$</strong> [c](d)</p>\n"
    typed = wording("# So\n**$a < b$** [c](d)", written=True)
    assert typed == wording(stored, written=True, is_html=True) != wording("So", written=True)


@pytest.mark.parametrize("text", ["=1", "+1", "-1", "@a", " =1", "\t=1", "a;=1", "a\n=1"])
def test_text_that_a_spreadsheet_would_run_is_guarded(text):
    assert as_text(text).replace("'", "") == text
    assert as_text(text).replace(" ", "").replace("\t", "")[-3] == "'"


def test_numbers_and_ordinary_text_are_written_as_they_are():
    assert (
        csv_bytes([["Lee-Wu, Zoë", -1.0, 0.1 + 0.2, None]]).decode() == '"Lee-Wu, Zoë",-1,0.3,\r\n'
    )


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize(
    ("worse", "better", "mistake", "score"),
    [
        (lambda y, p: sum((y - p) ** 2), lambda y, p: ((y - p) ** 2).mean(), None, 1),
        (lambda y, p: 1 / 0, lambda y, p: sum((y - p) ** 2), "sum, not mean", 0),
    ],
)
def test_better_attempt_counts_without_a_course_folder(worse, better, mistake, score, order):
    assignment = assignment_of(LESSONS[NAME], make_student_copy(master_paths()[NAME]), "secret")

    def attempts(probe):
        tried = [probe.kind.run(f, probe.inputs) for f in (worse, better)]
        return {"mse": [Attempt(failure=Failure(Cause.BLANK, "stub")), *tried][::order]}

    [probe] = assignment.probes
    run = Run(assignment.student_copy, attempts(probe), [], attempts(probe.unseen))
    [mark] = mark_run(assignment, run)
    assert (mark.mistake, mark.score) == (mistake, score)


def test_page_names_the_mistake_and_holds_no_solution_script_or_link(room):
    room.hand_in("ann", f"{SUM}  # </pre><script>", why="<script>a</script> ![b](//c) p < 0.05")
    room.grade()
    page = BeautifulSoup(room.page("ann"), "html.parser")
    for words in ("Sum, not mean", "What should you divide by?", "Awaits a mark", "p < 0.05"):
        assert words in page.get_text()
    assert not page.select("script, img, link, [src], a:not([href^='#'])")
    for_students = room.page("ann") + room.course.marking_file("ann", NAME).read_text("utf-8")
    for solution in (MODEL_ANSWER, solutions(NAME)["mse"][0].strip()):
        assert solution not in for_students


def test_page_and_scores_do_not_show_the_unseen_data(room):
    room.hand_in("ann", "print(y); raise ValueError(f'{y[:7].tolist()} is bad')")
    room.grade()
    [key] = make_grading_keys(LESSONS[NAME], room.course.secret)
    shown = BeautifulSoup(room.page("ann"), "html.parser").body.get_text() + str(room.rows)
    assert "y[:7]" in shown and "ValueError: [" in shown
    # The secret is random, so an unseen value may also be a practice value.
    public, unseen = (decode(one.calls[0])[0].tolist() for one in (practice_key("mse"), key))
    assert str(public) in shown
    assert not [value for value in unseen if str(value) in shown.replace(str(public), "")]


def test_page_shows_the_question_pictures_formulas_ticks_and_comment(room, monkeypatch):
    use_scheme(monkeypatch)
    run_all = InProcessRunner.run_all

    def drawing(*given):
        return ((job, replace(run, figures={"mse": [PNG]})) for job, run in run_all(*given))

    monkeypatch.setattr(InProcessRunner, "run_all", drawing)
    work = json.loads(room.work(why="As $x^2$ shows: ![Sketch](attachment:a%20b.png)"))
    [cell] = [cell for cell in work["cells"] if cell["id"] == "why"]
    cell["attachments"] = {"a b.png": {"image/png": PNG}}
    (room.inbox / "ann.ipynb").write_text(json.dumps(work))
    room.grade()
    Marker(room.course).mark("ann", 1, comment="Say **why** $n$ matters.")
    room.export()
    page = BeautifulSoup(room.page("ann"), "html.parser")
    assert [image["src"] for image in page("img")] == [f"data:image/png;base64,{PNG}"] * 2
    assert "mse(y, predictions)" in page.select_one(".prompt").get_text()
    assert page.select(".answer math msup") and page.select(".from-ta p math")
    assert [item.get_text() for item in page.select(".rubric li")] == [
        "✓ +2: Says that misses cancel",
        "✗ Not met: Names the units",
        "✗ Not met: Mentions e2",
    ]
    Marker(room.course).set_item(2, text="Gives the units")
    room.export()
    assert "Gives the units" in room.page("ann")


def test_a_card_shows_its_figure_and_the_answer_the_lines_that_it_names(room):
    room.hand_in("ann", SUM)
    room.grade()
    record = room.course.record_of(NAME)
    grading = record.grading_of("ann", record.attempts("ann").latest.original)
    figure = {"chart": "rates", "rows": [[1, 20], [9, 20]], "marks": [0.05, 0.5]}
    grading.marks[0] = replace(grading.marks[0], figure=figure, lines=[2])
    room.course.feedback_file("ann", NAME).unlink()
    html = FeedbackPages(room.course, record).page(record.latest_result("ann"))
    page = BeautifulSoup(html, "html.parser")
    assert page.select_one(".card img")["alt"].startswith("How often your test declared an effect")
    assert page.select_one(".answer .pointed").get_text().strip() == SUM


def test_an_overridden_mark_is_stated_once(room):
    room.hand_in("ann", SUM, why=None)
    room.grade()
    Marker(room.course, exercise="mse").mark("ann", score=1)
    room.export()
    text = BeautifulSoup(room.page("ann"), "html.parser").get_text()
    assert "Your TA's mark: 1 of 1" in text and "0 of 1" not in text and "Sum, not" not in text


def test_the_term_file_has_marks_as_exported_and_leaves_unmarked_work_empty(room):
    for student in ("ann", "bo", "cy"):
        room.hand_in(student)
    room.grade()
    room.mark("ann", "why", 4), room.mark("bo", "why", 4)
    times = room.folder / "times.csv"
    times.write_text("Student,Submitted\nann,2026-10-01 09:00\nbo,2026-10-02 09:00\n")
    late = "--due", "2026-10-01", "--penalty", "10", "--times", times
    workbook("export", "--course", room.course.folder, *late)
    room.grade()
    rows = read_rows(room.course.scores_file("term"))
    assert {name: row[NAME] for name, row in rows.items()} == {"ann": "5", "bo": "4.5", "cy": ""}


def test_a_miss_names_the_section_to_reread_and_a_right_answer_does_not(room):
    room.hand_in("ann", SUM)
    room.hand_in("bo")
    room.grade()
    (advice,) = BeautifulSoup(room.page("ann"), "html.parser").select(".reread")
    section = next(entry for entry in outlines()[NAME].entries if entry.name == "mse").section
    assert advice.get_text().split() == f"Reread the section {section} in {NAME}.".split()
    assert "Reread" not in room.page("bo")


def test_an_exams_verdicts_wait_for_the_last_extension(room, monkeypatch):
    monkeypatch.chdir(room.folder)
    seal(WORKBOOK, LESSONS[NAME])
    room.hand_in("ann", SUM)
    room.hand_in("bo")
    room.grade()
    Marker(room.course).mark("ann", score=2, comment="It is the squares.")

    def told(extension, *more):
        (room.folder / "times.csv").write_text(f"Student,Extension\nbo,{extension}\n")
        late = "--due", "2026-10-01", "--times", "times.csv"
        said = workbook("export", "--course", room.course.folder, *late, *more)
        with ZipFile(room.course.folder / "export" / f"{NAME}-feedback.zip") as archive:
            page = "".join(archive.read(name).decode() for name in archive.namelist())
        secrets = ("Sum, not mean", "divide by?", "the squares.", "0 of 1", "2 of 4")
        assert "2 of 5" in page
        return {words in page for words in secrets}, "still open for bo" in said

    assert told("2099-01-01") == ({False}, True)
    assert "divide by?" not in room.page("ann")
    assert told("2099-01-01", "--unseal") == ({True}, False)
    assert told("2026-10-03") == ({True}, False)
