"""Marks from a run, and the pages that show a student's own text."""

import pytest
from bs4 import BeautifulSoup
from hypothesis import given, settings
from hypothesis import strategies as st
from nbconvert.filters import markdown2html

from autograder.material.assignment import assignment_of, mark_run
from autograder.material.keys import make_grading_keys
from autograder.material.student_copies import make_student_copy
from autograder.safe_html import as_markdown, prose_html
from autograder.spreadsheet import as_text, csv_bytes
from course_lib.checks.arguments import decode
from course_lib.checks.attempts import Attempt, attempt
from course_lib.runner import Run
from tests.autograder.classroom import MODEL_ANSWER, NAME, SUM
from tests.course.catalog import LESSONS, master_paths, solutions

HARMLESS = {"div", "p", "em", "strong", "s", "code", "pre", "ul", "ol", "li", "blockquote", "br"}
HARMLESS |= {"hr", "table", "thead", "tbody", "tr", "th", "td", *(f"h{n}" for n in range(1, 7))}
PIECES = [
    *("<script>x</script>", "<img src=x onerror=x>", "</div>", "<!--", "[a](javascript:x)"),
    *("![a](b.png)", "<http://a.example>", "http://a.example", "[a]: b", "[a]", "&lt;b&gt;"),
    *("\\href{a}{b}", "&bsol;href", "\\begin{a}", "\\end{a}", "$", "$$", "`", "```", "```html"),
    *("\n", "\n\n", "\r", "\x0c", "\u2028", "    ", "# ", "> ", "|a|\n|-|\n", "*", '"', "a < b"),
]


@settings(max_examples=150)
@given(st.lists(st.sampled_from(PIECES), max_size=8).map("".join))
def test_no_text_becomes_active_even_after_the_formgrader_renders_it_again(text):
    html = markdown2html(as_markdown(prose_html(text)))
    tags = BeautifulSoup(html, "html.parser").find_all()
    assert {tag.name for tag in tags} <= HARMLESS
    assert {name for tag in tags for name in tag.attrs} <= {"class", "start", "style"}
    assert "\\href" not in tags[0].get_text()


@pytest.mark.parametrize(
    "text", ["p < 0.05 and a<b & c>d", "$a_1 * b_2 * c < d$", "$$x^2$$", "<b>a</b> [b](c)"]
)
def test_prose_and_math_read_as_typed(text):
    html = markdown2html(as_markdown(prose_html(text)))
    assert BeautifulSoup(html, "html.parser").get_text().strip() == text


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
        tried = [attempt(f, probe.calls, is_plot=False) for f in (worse, better)]
        return {"mse": [Attempt(started=False, failure="stub"), *tried][::order]}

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
    assert not [value for value in decode(key.calls[0])[0].tolist() if str(value) in shown]
