"""The student's loop, in JupyterLab in a real browser."""

import os
import re
import subprocess
import sys
from threading import Thread

import nbformat
import psutil
import pytest

from autograder.cli.main import main
from tests.browser import page  # noqa: F401

TWO_SIDED = """def p_smaller_network_wins(sse):
    return stats.ttest_rel(sse["val_h4"], sse["val_h8"]).pvalue"""
ONE_SIDED = TWO_SIDED.replace(").pvalue", ', alternative="less").pvalue')


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    """The student's folder, and the address that `workbook start` prints."""
    home = tmp_path_factory.mktemp("student")
    environment = {**os.environ, "HOME": str(home), "BROWSER": "true", "WORKBOOK_BATCH": ""}
    settings = home / ".jupyter/lab/user-settings/@jupyterlab"
    for plugin, choice in {
        "notebook-extension/tracker": '{"windowingMode": "none"}',  # keep every cell in the page
        "apputils-extension/notification": '{"fetchNews": "false", "checkForUpdates": false}',
    }.items():
        (settings / plugin).parent.mkdir(parents=True)
        (settings / f"{plugin}.jupyterlab-settings").write_text(choice, encoding="utf-8")
    command = [sys.executable, "-m", "autograder"]
    with subprocess.Popen(
        command, cwd=home, env=environment, stderr=subprocess.PIPE, text=True
    ) as server:
        try:
            found = (
                re.search(r"http://127\.0\.0\.1:\d+/\S*token=\w+", line) for line in server.stderr
            )
            address = next(filter(None, found))[0]
            Thread(target=server.stderr.read, daemon=True).start()  # a full pipe would stall it
            yield home / "my-workbook", address
        finally:
            for process in psutil.Process(server.pid).children(recursive=True):
                process.kill()
            server.kill()


class Notebook:
    def __init__(self, page, address, name):  # noqa: F811
        self.page = page
        page.goto(re.sub(r"/lab\S*\?", f"/lab/tree/{name}.ipynb?reset&", address))
        page.get_by_text(re.compile(r"Python 3.*\| Idle")).wait_for()

    def cell(self, text):
        return self.page.locator(
            ".jp-CodeCell", has=self.page.locator(".cm-content", has_text=text)
        ).first

    def run(self, text, source=None):
        """Run the cell that holds `text`, after typing `source` over it."""
        self.cell(text).locator(".cm-content").click()
        if source:
            self.page.keyboard.press("ControlOrMeta+a")
            self.page.keyboard.insert_text(source)
        self.page.keyboard.press("Control+Enter")
        return self.cell(source.splitlines()[0] if source else text).locator(".jp-OutputArea")

    def menu(self, *path):
        for item in path:
            self.page.get_by_role("menuitem", name=item).first.click()


def test_wrong_answer_hint_right_answer_validate_and_grade(lab, page, tmp_path):  # noqa: F811
    folder, address = lab
    homework = Notebook(page, address, "07_homework")
    homework.run("import matplotlib")
    homework.run('check("t_test",').get_by_text("NameError").first.wait_for()
    homework.run("def p_smaller_network_wins")
    homework.run('check("t_test",').get_by_text("Not started").wait_for()

    homework.run("def p_smaller_network_wins", TWO_SIDED)
    card = homework.run('check("t_test",')
    card.get_by_text("This is a two-sided test").wait_for()
    assert "Not yet · 0 of 3 points" in card.inner_text()

    page.keyboard.press("b")
    page.keyboard.press("Enter")
    page.keyboard.insert_text('hint("t_test")')
    homework.run('hint("t_test")').get_by_text("Hint 1 of 3").wait_for()

    homework.run("def p_smaller_network_wins", ONE_SIDED)
    homework.run('check("t_test",').get_by_text("Correct · 3 of 3 points").wait_for()

    page.get_by_text("Validate", exact=True).click()  # which saves the notebook first
    verdict = page.locator(".jp-Dialog")
    verdict.get_by_text("The following cell failed").first.wait_for()
    assert 'check("anova",' in verdict.inner_text()
    assert 'check("t_test",' not in verdict.inner_text()

    saved = folder / "07_homework.ipynb"
    assert ONE_SIDED in [cell.source for cell in nbformat.read(saved, 4).cells]
    assert main(["grade", str(saved), "--course", str(tmp_path / "course"), "--unconfined"]) == 0
    scores = (tmp_path / "course" / "scores" / "07_homework.csv").read_text(encoding="utf-8")
    assert scores.splitlines()[1].startswith("07_homework,graded,3,20,0,0,3,0,0,0,0")


def test_a_slider_redraws_its_figure(lab, page):  # noqa: F811
    lesson = Notebook(page, lab[1], "02_r_squared_pitfalls")
    lesson.cell("interact(").locator(".cm-content").click()
    lesson.menu("Run", "Run All Above Selected Cell")
    slider = lesson.run("interact(")
    before = slider.locator("img").get_attribute("src")
    slider.locator(".noUi-handle").first.press("End")
    slider.locator(f"img:not([src='{before}'])").wait_for()
    assert slider.locator("img").count() == 1
