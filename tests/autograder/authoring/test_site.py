"""The book: what is in it, what is kept out, and a reader's day with it, opened from a file."""

import base64
import io
import json
import lzma
import re
import zipfile
from datetime import date, datetime, timedelta
from html import unescape
from random import Random

import nbformat
import pytest

from autograder.authoring import site
from autograder.authoring.book.prose import without_directions
from autograder.authoring.book.questions import question_on_page
from autograder.authoring.book.sheets import Fragments, script_json
from autograder.authoring.site import build_site
from autograder.kinds.item import KeyRequest
from autograder.scheme import Mistake, OwnWords, Value
from course_lib import check
from course_lib.checks.key_files import key_from, read_keys
from course_lib.checks.kinds.referee import APPROVAL
from course_lib.errors import WorkbookError
from course_lib.explore.page import stored_figure
from course_lib.spaced_practice.mastery import Try, objectives_of
from course_lib.spaced_practice.mastery_map import advice_for_today, objective_row
from course_lib.spaced_practice.pools import banks
from course_lib.spaced_practice.rounds import card_for_try
from course_lib.spaced_practice.schedule import Task, plan_round
from tests.browser import page  # noqa: F401
from tests.course.catalog import LESSONS, NOTEBOOKS, WORKBOOK, master, solutions

LESSON, FOR_CREDIT = "01_least_squares", "17_homework_regression"
PRACTICED = [LESSON, "03_aic_bic"]
KEYS = {name: read_keys(LESSONS[name].keys) for name in NOTEBOOKS}


@pytest.fixture(scope="module")
def book(tmp_path_factory):
    """Every page. Downloads and pools are slow to write, so only two lessons have each."""
    pytest.importorskip("myst_nb", reason="the site extra is not installed")
    public_notebook, write_practice = site.public_notebook, site.write_practice

    def two_notebooks(workbook, lesson):
        return public_notebook(workbook, lesson) if lesson.name in (LESSON, FOR_CREDIT) else ""

    def two_banks(lessons, *others):
        return write_practice([it for it in lessons if it.name in PRACTICED], *others)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(site, "public_notebook", two_notebooks)
        patch.setattr(site, "write_practice", two_banks)
        return build_site(WORKBOOK, tmp_path_factory.mktemp("site")).parent


@pytest.fixture
def phone(book, page):  # noqa: F811
    """Opens a page of the book, and fails the test if a script does."""
    errors = []
    page.on("pageerror", errors.append)
    page.set_viewport_size({"width": 375, "height": 800})

    def opened(name, query=""):
        page.goto((book / f"{name}.html").as_uri() + query)
        return page

    yield opened
    assert errors == []


def source_of(book, name):
    return (book / f"{name}.html").read_text(encoding="utf-8")


def letters(html):
    """Text without what markup, JSON or a line break would change in it."""
    return re.sub(r"\\u[0-9a-f]{4}|\\n|[^A-Za-z0-9]", "", unescape(re.sub(r"<[^>]*>", "", html)))


def words_of(text):
    return re.sub(r"[^A-Za-z0-9]", "", text)


def questions_in(book, name):
    found = re.findall(r'<script type="application/json">(.*?)</script>', source_of(book, name))
    return {question["name"]: question for question in map(json.loads, found)}


def told_by(key):
    """The sentences that would tell a key's answer."""
    said = [*(it.message for it in key.outcomes), *key.hints, *key.solution_notes()]
    said += [it.message for it in getattr(key, "faults", {}).values()]
    return [words_of(text) for text in said if len(text) > 30]


def test_the_book_shows_no_solution(book):
    for name in NOTEBOOKS:
        text = "".join(unescape(re.sub(r"<[^>]*>", "", source_of(book, name))).split())
        for exercise, regions in solutions(name).items():
            secret = [it for it in regions if APPROVAL not in it]  # every prompt offers that line
            assert not [it for it in secret if "".join(it.split()) in text], exercise


@pytest.mark.parametrize("name", ["07_homework", FOR_CREDIT])
def test_a_homework_does_not_show_what_its_answers_print(book, name):
    answered = [cell for cell in master(name).cells if "when_answered()" in cell.source]
    printed = [out.text for cell in answered for out in cell.outputs if "text" in out]
    assert printed
    assert not [text for text in printed if words_of(text) in letters(source_of(book, name))]


def test_no_key_for_credit_is_in_a_page_or_a_download(book):
    own = next(key for key in KEYS[LESSON] if key.KIND == "value")
    assert told_by(own)[0] in letters(source_of(book, LESSON)), "the search finds what is there"
    for name in NOTEBOOKS:
        for key in (key for key in KEYS[name] if key.for_credit):
            assert key.check_name not in questions_in(book, name)
            text = letters(source_of(book, name))
            told = told_by(key) + [words_of(it["solution"]) for it in _variant_answers(key)]
            assert told and not [sentence for sentence in told if sentence in text], key.id
    assert not (book / "notebooks" / "19_exam.ipynb").exists()
    notebook = nbformat.read(book / "notebooks" / f"{FOR_CREDIT}.ipynb", as_version=4)
    assert not [it for it in notebook.cells if it.get("outputs") or "BEGIN SOLUTION" in it.source]
    packed = max(re.findall(r"[A-Za-z0-9+/=]{1000,}", str(notebook.cells)), key=len)
    with zipfile.ZipFile(io.BytesIO(lzma.decompress(base64.b64decode(packed)))) as library:
        for key in (key for key in KEYS[FOR_CREDIT] if key.for_credit):
            (file,) = (it for it in library.namelist() if it.endswith(f"/{key.id}.json"))
            assert key_from(json.loads(library.read(file))) == key.form_only()


def _variant_answers(key):
    return getattr(key, "variant_answers", [])


def test_every_figure_is_there_with_its_alt_text(book):
    for name in set(NOTEBOOKS) - {FOR_CREDIT}:
        source = source_of(book, name)
        shown = {unescape(alt) for alt in re.findall(r'<img [^>]*?alt="([^"]*)"', source)}
        for cell in master(name).cells:
            for output in (
                it for it in cell.get("outputs", ()) if "image/png" in it.get("data", ())
            ):
                moving = stored_figure(output)
                assert (moving.alt if moving else cell.metadata.mystnb.image.alt) in shown
                assert not moving or moving.frames in source
        assert not re.search(r'<(script|link)[^>]*(src|href)="(https?:)?//', source)


def test_no_page_speaks_of_what_only_a_notebook_has(book):
    for name in NOTEBOOKS:
        text = unescape(re.sub(r"(?s)<script.*?</script>|<[^>]*>", "", source_of(book, name)))
        assert not re.findall(r"YOUR ANSWER HERE|Shift\+Enter|\b(?:check|hint|progress)\(", text), (
            name
        )


@pytest.mark.parametrize(
    ("text", "printed"),
    [
        ('Return 0.5. For a hint, run\n`hint("a.b")` in a cell. Go on.', "Return 0.5. Go on."),
        ("**Stop here.** Run the cells again, as [it](a.ipynb) says.", "**Stop here.**"),
        ("One.\n\nRun `progress()`.\n\nTwo.", "One.\n\n\n\nTwo."),
        ("Done.\n\n**Hand in** this notebook. The last cell says if it is ready.", "Done."),
        ("Do this:\n- Fit it\n- run the cells.", "Do this:\n- Fit it\n- run the cells."),
    ],
)
def test_only_whole_sentences_of_directions_are_left_out(text, printed):
    assert without_directions(text) == printed


def test_every_question_is_there_and_its_cards_link_to_headings_that_exist(book):
    for name in NOTEBOOKS:
        questions = questions_in(book, name)
        fixed = [key for key in KEYS[name] if key.KIND in ("question", "value", "own_words")]
        assert {key.check_name for key in fixed if not key.for_credit} <= set(questions)
        cards = "".join(text for it in questions.values() for text in it["fragments"])
        for other, anchor in re.findall(r'href="(?:(\w+)\.html)?#([^"]*)"', cards):
            assert f'id="{anchor}"' in source_of(book, other or name)


def replies_on_page(reader, question, fragments, answers, version=0):
    return reader.evaluate(
        """([sheet, fragments, answers]) => answers.map((given) => {
            const { status, html } = Sheets.replyTo(sheet, given);
            return [status, Sheets.html(html, fragments)];
        })""",
        [json.loads(script_json(question.versions[version].sheet)), fragments.texts, answers],
    )


def test_the_page_reads_and_judges_numbers_and_words_as_python_does(phone):
    reader, fragments, rng = phone("index"), Fragments({}), Random(1)
    near = [Mistake("near", 0.6, "Near."), Mistake("overlaps", 0.612, "Overlaps.")]
    typed = [
        "",
        "?",
        "1,5",
        "0.53 kg",
        "53%",
        "nan",
        "inf",
        "1e999",
        "0x10",
        "1 2",
        "--1",
        ".",
        "e5",
    ]
    typed += [" .53 ", "+0.53", "5.3E-1", "0.5_3", "−0.53", "-0", "0.", "0.52", "0.54", "0.5401"]
    typed += [f"{rng.uniform(0.5, 0.64):.3f}" for _ in range(200)]
    prompt = "Why does one more column of pure noise never lower the R² on the training rows?"
    pool = f"{prompt} slope zero x β₁ R² ÉCOLE 12 a_b it's could ignore fit".split()
    texts = ["", " ? ", *(" ".join(rng.choices(pool, k=rng.randint(5, 25))) for _ in range(200))]
    for item, answers in [
        (Value(id="v", points=1, answer=0.53, within=0.01, mistakes=near), typed),
        (Value(id="v", points=1, answer=0, also_right=[-0.53], within=0), typed),
        (OwnWords(id="w", model="The model.", look_for=["This."]), texts),
    ]:
        key = item.key(KeyRequest(cell=prompt))
        replies = replies_on_page(reader, question_on_page(key, fragments), fragments, answers)
        for answer, (_, html) in zip(answers, replies, strict=True):
            verdict = key.judge(key.attempt(answer))
            is_unread = item.id == "v" and verdict.cause in ("blank", "wrong_form")
            assert ("Not an answer yet" if is_unread else verdict.message) in unescape(html), answer


def test_a_problem_in_a_lesson_is_judged_by_its_own_version(phone):
    reader, fragments = phone("index"), Fragments({})
    problem = next(it for it in LESSONS[LESSON].problems() if not it.variants(1)[0].options)
    key = problem.key(KeyRequest())
    rights = [str(key.variant(place).right) for place in (3, 4)]
    replies = replies_on_page(reader, question_on_page(key, fragments), fragments, rights, 3)
    assert [status for status, _ in replies] == ["correct", "not yet"]


def test_a_reader_answers_a_lesson_and_finds_it_so_on_return(book, phone):
    reader = phone(LESSON)
    number = next(key for key in KEYS[LESSON] if key.KIND == "value" and not key.options)
    wrong = number.outcomes[1].variants[0][0]
    box = reader.locator(".book-answer", has_text=f"{number.function} =")
    box.get_by_role("textbox").fill(str(wrong))
    reader.keyboard.press("Enter")
    prediction = reader.locator(".book-answer:has([aria-label='Your prediction'])").first
    prediction.get_by_role("button", name="b").press("Enter")
    with reader.expect_download() as download:
        reader.get_by_role("link", name="Download the notebook").click()
    assert download.value.suggested_filename == f"{LESSON}.ipynb"
    assert download.value.path().read_bytes() == (book / f"notebooks/{LESSON}.ipynb").read_bytes()
    reader.reload()
    assert words_of(check(number.id, wrong).message) in words_of(box.inner_text())
    assert "You predicted b" in prediction.inner_text()
    assert prediction.get_by_role("button", name="a").is_disabled()
    reader.evaluate("() => new Promise((done) => MathJax.Hub.Queue(done))")
    assert reader.locator(".MathJax_Display .math").count()
    cut_off = "(all) => all.filter((it) => it.scrollWidth > it.clientWidth + 1).map((it) => it.id)"
    assert reader.locator("html, div.math").evaluate_all(cut_off) == []
    reader.get_by_role("link", name="Practice this lesson").click()
    assert "not yet tried" in reader.locator("#book-mastery:has(table)").inner_text()


class InOrder(Random):
    """Shuffles nothing, so that Python and the page must choose alike."""

    def shuffle(self, items):
        pass

    def sample(self, items, count):
        return list(items)


def test_the_page_keeps_the_schedule_that_python_does_for_a_term(phone):
    reader, chosen, rng = phone("practice"), [banks()[name] for name in PRACTICED], Random(2)
    tries, day, states = [], date(2027, 3, 1), set()
    for number in range(60):
        day += timedelta(rng.choice([0, 1, 1, 1, 2, 6, 7]))
        tasks, objectives = plan_round(chosen, tries, day, InOrder()), objectives_of(chosen, tries)
        rows = [objective_row(objective, day) for objective in objectives]
        on_page = reader.evaluate(
            """([lessons, tries, day]) => {
                const standings = Mastery.objectives(lessons, tries, day);
                const tasks = Schedule.planRound(lessons, tries, day, (items) => items);
                return [
                    tasks.map((it) => [it.problem, it.variant]),
                    standings.map((it) => [it.html, it.state]),
                    Mastery.advice(standings),
                ];
            }""",
            [PRACTICED, [vars(it) | {"day": str(it.day)} for it in tries], str(day)],
        )
        advice = advice_for_today(objectives, day).partition(" Run")[0]
        assert on_page == [[[it.problem.id, it.variant] for it in tasks], rows, advice]
        states |= {state for _, state in rows}
        skill = 0.6 if number < 20 else 0.97
        tries += [Try(it.problem.id, it.variant, rng.random() < skill, day) for it in tasks]
    assert all(word in "".join(states) for word in ("missed", "mastered, due", "2 of 3 days"))


@pytest.mark.thorough
def test_rounds_on_different_days_lead_to_mastery(phone):
    reader, bank = phone("index"), banks()[LESSON]
    for day in (1, 2, 9):
        reader.clock.set_fixed_time(datetime(2027, 3, day, 12))
        phone("practice", f"?lesson={LESSON}")
        stage = reader.locator("#book-round")
        reader.evaluate("""() => {
            const { planRound } = Schedule;
            Schedule.planRound = (...given) => (window.tasks = planRound(...given));
        }""")
        reader.get_by_role("button", name="Start a round").click()
        for asked in reader.evaluate("tasks"):
            problem = next(it for it in bank.problems if it.id == asked["problem"])
            variant = bank.variant(problem, asked["variant"])
            _answer(stage, variant)
            card = card_for_try(Task(bank, problem, asked["variant"]), variant, variant.right)
            assert letters(stage.get_by_role("status").inner_html()) == letters(card.html)
            stage.get_by_role("button", name=re.compile("Next problem|Finish")).press("Enter")
        assert "6 of 6 right" in stage.inner_text()
        assert ("✓ mastered" in reader.locator("#book-mastery").inner_text()) == (day == 9)
    assert "Come back next week" in stage.inner_text()


def _answer(stage, variant):
    if not variant.options:
        for text in ("1,5", str(variant.right)):  # what cannot be read is not the try
            stage.get_by_role("textbox").fill(text)
            stage.get_by_role("textbox").press("Enter")
    elif variant.is_all_that_apply:
        for letter in variant.right:
            stage.get_by_role("checkbox", name=letter).press("Space")
        stage.get_by_role("button", name="Check").press("Enter")
    else:
        stage.get_by_role("button", name=variant.right[0], exact=True).press("Enter")


def test_search_leads_first_to_the_section_that_teaches_a_term(phone):
    first = phone("search", "?q=Cook’s+distance").locator("#search-results a").first
    assert re.match(r"08_\w+\.html#.", first.get_attribute("href"))


@pytest.mark.thorough
@pytest.mark.parametrize(("menu", "link"), [("primary", "02 "), ("secondary", "What you can now")])
def test_a_phones_menu_opens_and_closes_on_a_choice(phone, menu, link):
    reader = phone(LESSON)
    reader.locator(f".{menu}-toggle:visible").click()
    before = reader.url
    reader.locator("dialog[open]").get_by_role("link", name=link).first.click(timeout=20_000)
    reader.wait_for_url(lambda address: address != before)
    assert not reader.locator("dialog[open]").count()


def test_a_folder_of_other_files_is_not_taken_over(book, tmp_path):
    (tmp_path / "index.html").write_text("mine", encoding="utf-8")
    with pytest.raises(WorkbookError, match="holds other files"):
        build_site(WORKBOOK, tmp_path)
