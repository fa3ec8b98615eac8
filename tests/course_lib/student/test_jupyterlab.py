"""The student's loop on a real release, in JupyterLab in a real browser, with no settings made."""

import os
import re
import subprocess
import sys
from contextlib import contextmanager
from threading import Thread

import nbformat
import psutil
import pytest

from autograder.cli.main import main
from tests.browser import page  # noqa: F401

expect = pytest.importorskip("playwright.sync_api").expect
expect.set_options(timeout=90_000)

RIGHT = "def mse(y, predictions):\n    return np.mean((y - predictions) ** 2)"
ENDLESS = (
    "def mse(y, predictions):\n    i = 0\n    while i < len(y):\n        total = i\n    return 1"
)
TWO_SIDED = """def p_smaller_network_wins(sse):
    return stats.ttest_rel(sse["val_h4"], sse["val_h8"]).pvalue"""
ONE_SIDED = TWO_SIDED.replace(").pvalue", ', alternative="less").pvalue')
TEXT_SLIDER = """from ipywidgets import interact
@interact(guess=(3800, 4600, 50))
def show(guess=3800):
    print("Twice that:", 2 * guess)"""
FIGURE_SLIDER = """import matplotlib.pyplot as plt
@interact(slope=(0, 9))
def draw(slope):
    plt.plot([0, slope])
    plt.show()"""
CHECK, QUESTION, PREDICTION = 'check("mse",', 'check("mse_units",', "predict_best_guess"


class Student:
    def __init__(self, home, *notebooks):
        self.release, self.folder = home / "release", home / "release" / "my-workbook"
        self.environment = {
            **os.environ,
            "HOME": str(home),
            "BROWSER": "true",
            "WORKBOOK_BATCH": "",
        }
        self.command = [sys.executable, "-m", "course_lib.student"]
        assert main(["release", str(self.release), *notebooks]) == 0

    def runs(self, *words):
        where = {"cwd": self.release, "env": self.environment}
        return subprocess.check_output([*self.command, *words], text=True, **where)

    @contextmanager
    def starts(self, page, command=None):  # noqa: F811
        """Opens the address that `workbook start`, or another command, prints."""
        where = {"cwd": self.release, "env": self.environment}
        with subprocess.Popen(
            command or self.command, stderr=subprocess.PIPE, text=True, **where
        ) as server:
            try:
                pattern = re.compile(r"http://127\.0\.0\.1:\d+/\S*token=\w+")
                address = next(filter(None, map(pattern.search, server.stderr)))[0]
                Thread(target=server.stderr.read, daemon=True).start()  # a full pipe stalls it
                page.goto(address)
                yield Lab(page)
            finally:
                for process in psutil.Process(server.pid).children(recursive=True):
                    process.kill()
                server.kill()


class Lab:
    def __init__(self, page):  # noqa: F811
        self.page = page
        self.notebook = page.locator(".jp-NotebookPanel:has(.jp-Notebook:visible)")
        self.until_idle()

    def until_idle(self):
        self.page.get_by_text(re.compile(r"Python 3.*\| Idle")).wait_for()

    def cell(self, text):
        editor = self.page.locator(".cm-content", has_text=text)
        return self.notebook.locator(".jp-CodeCell", has=editor).first

    def output(self, text):
        return self.cell(text).locator(".jp-OutputArea").first

    def type(self, text, source=None):
        """Click on the cell that holds `text`, and type `source` over it."""
        # An editor holds no text until it has been on the screen.
        for cell in self.notebook.locator(".jp-CodeCell").all():
            if self.cell(text).count():
                break
            cell.scroll_into_view_if_needed()
            expect(cell.locator(".cm-content")).not_to_be_empty()
        self.cell(text).locator(".cm-content").click()
        if source:
            self.page.keyboard.press("ControlOrMeta+a")
            self.page.keyboard.insert_text(source)

    def run(self, text, source=None):
        self.type(text, source)
        self.page.keyboard.press("Control+Enter")
        return self.output(source.splitlines()[0] if source else text)

    def menu(self, *path):
        for item in path:
            self.page.get_by_role("menuitem", name=item).first.click()

    def save(self):
        with self.page.expect_response(lambda reply: "/checkpoints" in reply.url):
            self.page.keyboard.press("ControlOrMeta+s")

    def hand_in(self):
        self.notebook.get_by_text("Ready to hand in?", exact=True).first.click()
        return self.output("ready_to_hand_in(")

    def says(self, place, *texts):
        for text in texts:
            expect(place).to_contain_text(text, use_inner_text=True)
        expect(place.locator("[data-mime-type='application/vnd.jupyter.stderr']")).to_have_count(0)


def test_two_sittings_of_a_new_student(page, tmp_path, shared_keys):  # noqa: F811
    student = Student(tmp_path, "00_start_here", "07_homework")
    with student.starts(page) as lab:
        sees_no_staff_tools(lab)
        checks_too_early(lab)
        goes_wrong_and_takes_hints(lab)
        changes_a_right_answer(lab)
        answers_by_clicking(lab)
        lab.says(lab.hand_in(), "Ready to hand in", "Hand in the file 00_start_here.ipynb")
        lab.type("guesses = np.full")
        for key in ("Escape", "d", "d"):
            page.keyboard.press(key)
        expect(lab.cell("guesses = np.full")).to_have_count(0)
        lab.save()
        starts_the_homework(lab)
    assert "with all your work" in student.runs("restore", "0")
    with student.starts(page) as lab:
        comes_back(lab)

    saved = student.folder / "07_homework.ipynb"
    sources = [cell.source for cell in nbformat.read(saved, 4).cells]
    assert {ONE_SIDED, "about my data"} <= set(sources)
    assert main(["grade", str(saved), "--course", str(tmp_path / "course"), "--unconfined"]) == 0
    scores = (tmp_path / "course" / "scores" / "07_homework.csv").read_text(encoding="utf-8")
    assert scores.splitlines()[1].startswith("07_homework,graded,3,20,0,0,3,0,0,0")


def sees_no_staff_tools(lab):
    expect(lab.notebook.get_by_text("Ready to hand in?", exact=True).first).to_be_visible()
    expect(lab.notebook.get_by_role("heading", name="Start here")).to_be_visible()
    assert not re.search(
        "nbgrader|Validate|Create Assignment|Jupyter news", lab.page.inner_text("body"), re.I
    )
    assert (
        lab.page.locator(".jp-SideBar [title*=nbgrader i], [title*='Extension Manager']").count()
        == 0
    )


def checks_too_early(lab):
    lab.says(lab.run(CHECK), "The cells above have not been run yet")
    lab.run("import numpy")
    lab.says(lab.run(CHECK), "Not started", "Fill in mse")
    lab.says(lab.run(QUESTION, 'check("mse_units", b)'), 'Put your letter in quotes, as in "b"')
    lab.says(lab.run(QUESTION, 'check("mse_units", "a")'), "Not yet · you chose a")
    lab.type(QUESTION, 'check("mse_units", "?")')


def goes_wrong_and_takes_hints(lab):
    lab.run("def mse", ENDLESS)
    lab.says(lab.run(CHECK), "The while loop on line 3 had not ended", "while i < len(y):")

    lab.run("def mse", RIGHT.replace("return ", ""))
    used = lab.run("guesses = np.full")
    lab.says(used, "Does your function end with `return`?")
    assert "Your line" not in used.inner_text()

    card = lab.run(CHECK)
    lab.says(card, "return", "Hint 1 of 4")
    assert "three steps" not in card.inner_text()
    for number in range(1, 5):
        card.get_by_text(f"Hint {number} of 4").click()
    lab.says(card, "three steps", "A small case, step by step")
    card.get_by_role("link", name="An exercise").click()
    expect(lab.notebook.get_by_role("heading", name="An exercise")).to_be_in_viewport()


def changes_a_right_answer(lab):
    for changed, said in [
        (RIGHT + ")", "stopped on line 2 with SyntaxError"),
        (RIGHT.replace("mse", "mse2"), "The cell that defined mse no longer does"),
    ]:
        lab.run("def mse", RIGHT)
        lab.says(lab.run(CHECK), "Correct · 1 of 1 point")
        lab.run("def mse", changed)
        lab.says(lab.run(CHECK), said)
    lab.type("def mse", RIGHT)  # and not run
    lab.says(lab.run(CHECK), "Correct · 1 of 1 point")


def answers_by_clicking(lab):
    question = lab.run(QUESTION)
    question.get_by_role("button", name="c", exact=True).click()
    lab.says(question, "Not yet · you chose c", "does not remove the units")
    lab.notebook.get_by_role("listitem").filter(has_text="Grams squared.").click()
    lab.says(question, "Correct · you chose b")

    prediction = lab.run(PREDICTION)
    prediction.get_by_role("button", name="a", exact=True).click()
    lab.says(prediction, "You predicted a")
    expect(prediction.get_by_role("button", name="b", exact=True)).to_be_disabled()
    expect(lab.notebook.locator("strong", has_text="It is b.")).to_be_hidden()
    lab.notebook.locator("summary", has_text="Predict first, then open this").click()
    expect(lab.notebook.locator("strong", has_text="It is b.")).to_be_visible()
    lab.notebook.get_by_text("# Draw each guess").click()  # unfolds it
    figure = lab.run("@moving_figure")
    figure.get_by_role("slider").press("End")
    expect(figure.get_by_text("Mean squared error: 1,275,184.")).to_be_visible()


def starts_the_homework(lab):
    lab.page.set_viewport_size({"width": 800, "height": 900})
    overview = lab.run('progress("00")', "progress()")
    lab.says(overview, "Next:", "0 of 1 written")
    assert overview.locator(".jp-OutputArea-output").evaluate("e => e.scrollWidth <= e.clientWidth")
    lab.page.set_viewport_size({"width": 1280, "height": 900})
    lab.says(lab.run('hint("mse")', 'hint("p_networks_differ")'), "Hint 1 of")
    one = lab.run("progress()", "progress(7)")
    lab.says(one, "Exercise 3.", "Exercise 7.")
    lab.save()
    one.get_by_role("link", name="Exercise 3.").click()
    expect(lab.notebook.get_by_role("heading", name="Exercise 3.")).to_be_in_viewport()
    lab.until_idle()

    blank = lab.hand_in()
    lab.says(blank, "Not ready", "not started", "not written", "Automatic points: 0 of")
    assert "Partial credit" not in blank.inner_text()

    lab.notebook.locator(".workbook-written .jp-MarkdownOutput").dblclick()
    lab.page.keyboard.type("about my data")  # a, b, m, y and d are shortcuts outside an editor
    lab.page.keyboard.press("Shift+Enter")

    lab.run("from course_lib import (")
    lab.run("def p_smaller_network_wins", TWO_SIDED)
    lab.says(lab.run('check("t_test",'), "Not yet · 0 of 3 points", "two-sided")
    lab.run("def p_smaller_network_wins", ONE_SIDED)
    lab.says(lab.run('check("t_test",'), "Correct · 3 of 3 points")
    lab.save()


def comes_back(lab):
    expect(lab.notebook.get_by_role("heading", name="Exercise 3.")).to_be_in_viewport()
    lab.says(lab.run('check("t_test",'), "Run All Above Selected Cell")

    lab.page.locator(".jp-DirListing-item", has_text="00_start_here").dblclick()
    expect(lab.notebook.get_by_role("heading", name="Start here")).to_be_visible()
    lab.until_idle()
    lab.type("guesses = np.full")  # the deleted cell is back
    lab.notebook.get_by_text("# Draw each guess").click()
    lab.type("@moving_figure")
    lab.menu("Run", "Run All Above Selected Cell")
    lab.says(lab.output(CHECK), "Correct")
    lab.says(lab.output(QUESTION), "Correct · you chose b")
    slider = lab.run("@moving_figure", TEXT_SLIDER)
    lab.says(slider, "3800")

    lab.notebook.locator("[data-command='notebook:restart-kernel']").click()
    lab.page.locator(".jp-Dialog .jp-mod-accept").click()
    lab.says(slider, "These controls stopped when Python did")
    slider.get_by_role("button", name="Run the cells above").click()
    slider.locator(".noUi-handle").press("End")
    lab.says(slider, "4600", "Twice that: 9200")
    lab.says(lab.output(PREDICTION), "You predicted a")

    slider = lab.run("@interact", FIGURE_SLIDER)
    before = slider.locator("img").get_attribute("src")
    slider.locator(".noUi-handle").press("End")
    slider.locator(f"img:not([src='{before}'])").wait_for()
    assert slider.locator("img").count() == 1
