"""`workbook mark` in a real browser."""

# ruff: noqa: F811
import json
import random
import sys
from dataclasses import replace
from http.client import HTTPConnection
from urllib.parse import parse_qs, urlsplit

import pytest
from nbformat import v4

from autograder.workflows import judging
from tests.autograder.classroom import (
    MODEL_ANSWER,
    NAME,
    RIGHT,
    SUM,
    read_rows,
    result_of,
    workbook,
)
from tests.autograder.marking.markers import UNLISTED, Marker, served, stop, use_scheme
from tests.browser import page  # noqa: F401

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="sends SIGINT")
SCRIPT = "<script>window.ran = 1</script><img src=x onerror='window.ran = 1'>"
SIGNS = ["cancel", "units", "square"]  # the word in an answer that earns each item


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def wait(page, selector, text=""):
    page.locator(selector, has_text=text).wait_for()


def answer(page):
    return page.inner_text("main:has(#decision:enabled) #answer")


def follow(page):
    """Press `n` where it leads to another screen."""
    wait(page, "html.ready main:not([aria-busy])")
    old = urlsplit(page.url).path
    press(page, "n")
    page.wait_for_url(lambda url: urlsplit(url).path != old)


def mark_by_reading(page, count):
    """Tick what each answer earns. The last one stays on the screen."""
    for n in range(count):
        text = answer(page)
        keys = "".join(str(item) for item, sign in enumerate(SIGNS, 1) if sign in text)
        page.keyboard.type((keys or "x") + "n" * (n + 1 < count))


@pytest.mark.thorough
def test_two_tas_mark_a_class_of_100_by_keyboard_through_a_crash(room, page, monkeypatch):
    use_scheme(monkeypatch)
    rng, expected = random.Random(14), {}
    for n in range(100):
        signs = [sign for sign in SIGNS if rng.random() < 0.6]
        code = rng.choices([RIGHT, SUM, UNLISTED], [7, 2, 1])[0]
        room.hand_in(f"s{n:03}", code, why=f"Answer {n}, on $e_{n % 9}^2$: {' '.join(signs)}.")
        worth = dict(zip(SIGNS, [1.5, 1, 1], strict=True))  # item 1 starts at 2 points
        expected[f"s{n:03}"] = (code != SUM) + sum(map(worth.get, signs))
    room.grade()
    workbook("mark", "--course", room.course.folder, "--split", "ana", "ben")
    ana, ben = sorted((room.course.folder / "shares").iterdir())
    errors = []
    page.on("pageerror", lambda error: errors.append(error))

    def review_then_open_the_essays(server):
        page.goto(server.address)
        follow(page)
        assert "1.07" in answer(page) and "identical results" in page.inner_text("#group")
        press(page, "f")
        follow(page)
        assert page.inner_text("h1") == "50 decisions left to make"
        follow(page)

    def finish(server):
        follow(page)
        assert page.inner_text("h1") == "All is done"
        assert "Decisions left to make: 0." in stop(server)

    with served(ana) as server:
        review_then_open_the_essays(server)
        mark_by_reading(page, 25)
        press(page, "e", "1", "Tab")
        page.keyboard.type("1,5\nn")
        mark_by_reading(page, 25)
        finish(server)

    with served(ben) as server:
        review_then_open_the_essays(server)
        mark_by_reading(page, 20)
        press(page, "n")
        answer(page)
        server.kill()
    mark_by_reading(page, 1)
    page.keyboard.type("cPoint 4 is missing")
    wait(page, "#trouble", "NOT SAVED YET")
    commented = parse_qs(urlsplit(page.url).query)["student"][0]
    page.close()  # the changes must outlast even the tab that made them
    page = page.context.new_page()
    with served(ben) as server:
        page.goto(server.address)
        wait(page, "h1", "29 decisions left to make")
        follow(page)
        mark_by_reading(page, 29)
        finish(server)

    merged = workbook("mark", "--course", room.course.folder, "--merge", ana, ben)
    assert "Next: workbook export" in merged
    assert {student: float(mark) for student, mark in room.export().items()} == expected
    term = read_rows(room.course.scores_file("term"))
    assert {student: float(row[NAME]) for student, row in term.items()} == expected
    assert "Point 4 is missing" in room.page(commented) and not errors


def test_slips_of_the_hand_change_no_mark_and_students_text_is_inert(room, page, monkeypatch):
    use_scheme(monkeypatch)
    why = f"Since $a_1 < b$, **yes**. {SCRIPT} [here](javascript:window.ran=1)"
    work = room.work(SUM, why, [v4.new_markdown_cell(SCRIPT)])
    files = {"Ann <img src=x>_71_assignsubmission_file/a.ipynb": work}
    files["Bo_72_assignsubmission_file/a.ipynb"] = room.work(why="Second.")
    files["Cy_73_assignsubmission_file/a.ipynb"] = work[:500]
    room.grade(path=room.download("1.zip", files))
    ann, bo, cy = room.scores
    page.on("dialog", lambda dialog: dialog.accept())

    def saved(student=ann):
        wait(page, "#saved", "All saved")
        mark = result_of(room.course, NAME, student).marks[-1]
        return mark.score, mark.comment

    with served("--course", room.course.folder, "--as", "Ana") as server:
        page.goto(server.address)
        assert "Ask the student" in page.inner_text("main") and "token" not in page.url
        question = f"{page.url}question?notebook={NAME}&exercise=why&student="
        page.goto(question + ann)
        assert SCRIPT in answer(page) and page.locator("#answer math msub").count() == 1
        press(page, "m", "h")
        assert page.get_by_text(MODEL_ANSWER).is_visible() and "Ann" not in page.inner_text("body")

        page.keyboard.type("1s300\n")
        assert "“300” was not saved" in page.inner_text("#score-error") and saved() == (2, "")
        press(page, "Escape")
        page.keyboard.type("s2,5")
        press(page, "Tab")
        page.keyboard.type("Point 4 is missing")
        page.reload()  # while typing
        answer(page)
        assert page.input_value("#comment") == "Point 4 is missing"
        page.click("#score")
        page.mouse.wheel(0, 300)
        press(page, "Escape", "3", "u")
        assert saved() == (2.5, "Point 4 is missing")

        press(page, "n")
        answer(page)
        page.keyboard.type("fcmiss")
        press(page, "Tab", "Enter")
        assert saved(bo) == (4, "Point 4 is missing")
        press(page, "u", "u", "u")
        assert saved(bo) == (None, "")

        page.goto(question + ann)
        answer(page)
        with page.expect_popup() as opened:
            press(page, "w")
        opened.value.get_by_text("Added by the student").wait_for()
        for shown in (page, opened.value):
            assert shown.evaluate("window.ran") is None
            assert not shown.locator("img[src=x], a[href^=javascript]").count()
        opened.value.close()

        page.route("**/changes", lambda route: route.abort())  # this page falls behind
        Marker(room.course, "Ben").mark(ann, 2, 3, comment="")
        press(page, "x")
        wait(page, "#trouble", "NOT SAVED YET: 1 change")
        page.unroute("**/changes")
        page.get_by_role("link", name="Settle the conflict").click()
        assert result_of(room.course, NAME, ann).marks[-1].score == 2
        wait(page, "html.ready h1", "Conflicts")
        page.get_by_role("button", name="Use this instead").click()
        page.get_by_text("none left to settle").wait_for()
        assert result_of(room.course, NAME, ann).score == 0
        page.goto(f"{question.replace('question?', 'history?')}{ann}")
        assert "Ben" in page.inner_text("main")
        with page.expect_navigation():
            page.get_by_role("button", name="Undo").first.click()
        assert "Decisions left to make: 2." in stop(server)  # with the conflict, which is back
    assert room.scores == {ann: "2", bo: "1", cy: ""}


def test_only_our_own_page_with_the_token_is_answered(trio):
    with served("--course", trio.course.folder) as server:
        address = urlsplit(server.address)

        def ask(path, body=None, **headers):
            connection = HTTPConnection(address.hostname, address.port)
            headers = {name.replace("_", "-"): value for name, value in headers.items()}
            connection.request("POST" if body else "GET", path, body, headers)
            response = connection.getresponse()
            connection.close()
            return response

        cookie = ask(f"/?{address.query}").headers["Set-Cookie"].partition(";")[0]
        edit = vars(Marker(trio.course).edit("ann", 1))
        change = json.dumps({"id": "1", "notebook": NAME, "edits": [edit]})
        ours = {"Cookie": cookie, "Content_Type": "application/json"}
        for path in ("/", "/?token=", "/?token=%C3%A9", f"/sheet?notebook={NAME}&exercise=why"):
            assert ask(path).status == 403
        for wrong in (
            {"Cookie": ""},
            {"Origin": "http://127.0.0.1:1"},
            {"Origin": "null"},
            {"Host": "other.test"},
            {"Sec_Fetch_Site": "same-site"},
        ):
            assert ask("/changes", change, **ours | wrong).status == 403
        assert ask("/changes", change, **ours | {"Content_Type": "text/plain"}).status == 415
        for body in ("{", "[]", change.replace('"ticks"', '"tocks"'), change.replace(NAME, "x")):
            assert ask("/changes", body, **ours).status == 400
        for path in (
            "/workbook-course.json",
            f"/notebook?notebook={NAME}&student=..",
            "/static/x.js",
        ):
            assert ask(path, **ours).status == 404
        assert result_of(trio.course, NAME, "ann").score == 1
        assert ask("/changes", change, **ours).status == 200
        assert result_of(trio.course, NAME, "ann").score == 3


def test_each_key_and_button_does_what_a_ta_expects(room, page, monkeypatch):
    use_scheme(monkeypatch)
    mark_run = judging.mark_run

    def with_one_id(assignment, run):
        marks = mark_run(assignment, run)
        is_shared = "# shared" in str(run.notebook)
        return [replace(marks[0], case_id="17" * is_shared), *marks[1:]]

    monkeypatch.setattr(judging, "mark_run", with_one_id)
    for student in ("ann", "bo"):
        room.hand_in(student, f"{RIGHT}  # shared")
    for student in ("fay", "sam", "tom"):
        room.hand_in(student, SUM)
    (room.inbox / "zed.ipynb").write_bytes(room.work()[:500])
    room.grade()
    page.set_viewport_size({"width": 1024, "height": 768})

    def saved(student, exercise):
        wait(page, "#saved", "All saved")
        return result_of(room.course, NAME, student).marks[["mse", "why"].index(exercise)]

    def open_answer(student, exercise):
        page.goto(f"{home}question?notebook={NAME}&exercise={exercise}&student={student}")
        return answer(page)

    with served("--course", room.course.folder) as server:
        page.goto(server.address)
        home = page.url
        assert f"grade FILE --notebook {NAME}{room.course.option}" in page.inner_text("main")

        assert "See bo" in " ".join(open_answer("ann", "mse").split())
        page.keyboard.type("xcNot yours.")
        press(page, "Escape", "t")
        mark = saved("ann", "mse")
        assert (mark.review, mark.by_hand, mark.comment) == (True, False, "")

        open_answer("fay", "mse")
        page.keyboard.type("s0.5\n")
        assert saved("sam", "mse").score == 0 and "2 identical" in page.inner_text("#same")
        press(page, "i")
        assert [saved(student, "mse").score for student in ("sam", "tom", "bo")] == [0.5, 0.5, 1]

        open_answer("fay", "why")
        next_button = page.locator("#next").bounding_box()
        page.keyboard.type("1cA comment.")
        press(page, "Escape", "n")
        answer(page)
        assert page.locator("#earlier button").count() == 1
        assert page.locator("#next").bounding_box() == next_button

        page.focus("#students")
        page.select_option("#students", "ann")
        answer(page)
        page.keyboard.type("ks2.5\nrMisreads the units")
        press(page, "Tab", "-", "1", "Enter", "4")
        assert saved("ann", "why").score == 1.5 and page.inner_text("#who .name") == "ann"
        assert page.inner_text("#total") == "Total: 2.5 of 5 so far"

        press(page, "e", "1", "Tab", "3", "Enter")
        assert "add up to 5" in page.inner_text("#sum") and saved("fay", "why").score == 3
        news = page.locator("#news").bounding_box()
        assert "changed" in page.inner_text("#news") and news["y"] + news["height"] < 768
        open_answer("fay", "why")
        assert "An item was added" in page.inner_text("#outdated")
        press(page, "k")
        assert saved("fay", "why").score == 3 and page.locator("#outdated").is_hidden()
        page.goto(f"{home}history?notebook={NAME}&student=fay")
        assert "2 of 4 by the rubric, with item 1" in " ".join(page.inner_text("main").split())
