"""Links, reloads and lost cells, in JupyterLab in a real browser."""

import sys

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from autograder.cli.main import main
from tests.browser import page  # noqa: F401
from tests.course_lib.student.test_jupyterlab import CHECK, RIGHT, Student, expect

START, PITFALLS = "00_start_here", "02_r_squared_pitfalls"
# As written, and as they read on the screen.
HEADINGS = {
    "Plain words (5 minutes)": "Plain words",
    "Adjusted R² again": "Adjusted R² again",
    'Is "k = 2" 100% `safe`?': "100% safe",
    "$R^2$ on *other* rows": "on other rows",
}
LINKS = f"""from course_lib import glossary
from course_lib.checks.cards.card import Card, link, listed, with_code
here = [link(f"here {{n}}", heading) for n, heading in enumerate({list(HEADINGS)})]
said = with_code('Reread "Noise raises R²" in {PITFALLS}.ipynb or "X" in 99_absent.ipynb.')
display(Card(listed([*here, said]), ""), glossary("R2"), progress())"""


def edit_notebook(path, edit):
    notebook = nbformat.read(path, 4)
    edit(notebook.cells)
    nbformat.write(notebook, path)


def far_below(heading):
    filler = "\n\n".join(["More words."] * 40)
    return new_markdown_cell(f"{filler}\n\n## {heading}\n\n{filler}")


def add_links_and_headings(cells):
    cells[2:2] = [new_code_cell(LINKS)]
    cells[-1:-1] = map(far_below, HEADINGS)


@pytest.mark.thorough
def test_links_a_reload_and_a_lost_cell(page, tmp_path):  # noqa: F811
    student = Student(tmp_path, START, PITFALLS)
    student.runs("start", "--no-lab")
    edit_notebook(student.folder / f"{START}.ipynb", add_links_and_headings)
    kernel = {"name": "python3", "display_name": "Python 3"}
    scratch = new_notebook(cells=[new_code_cell("np")], metadata={"kernelspec": kernel})
    nbformat.write(scratch, student.folder / "scratch.ipynb")
    with student.starts(page) as lab:
        lab.run("import numpy")
        follows_every_kind_of_link(lab)
        changes_an_answer_after_a_reload(lab)
        loses_the_imports(lab)
        slips_in_a_scratch_notebook(lab)


def follows_every_kind_of_link(lab):
    def follow(link, heading):
        link.click()
        expect(lab.notebook.get_by_role("heading", name=heading).first).to_be_in_viewport()
        expect(lab.page.locator(".jp-Dialog")).to_have_count(0)
        lab.page.locator(".lm-DockPanel-tabBar .lm-TabBar-tab", has_text=START).click()
        lab.notebook.click(position={"x": 3, "y": 200})

    links = lab.run("import glossary")
    for number, heading in enumerate(HEADINGS.values()):
        follow(links.get_by_role("link", name=f"here {number}"), heading)
    expect(links.get_by_role("link", name="99_absent")).to_have_count(0)
    follow(links.get_by_role("link", name="02 R"), "R² pitfalls")  # another notebook's top
    follow(links.get_by_role("link", name='"Noise raises R²" in'), "Noise raises R²")  # a message's
    follow(links.get_by_role("link", name="Adjusted R²").first, "Adjusted R²")  # the glossary's
    follow(links.get_by_role("link", name="R² for any"), "R² for any predictions")  # progress's
    follow(lab.hand_in().get_by_role("link").first, "Exercise 1")  # the hand-in card's


def changes_an_answer_after_a_reload(lab):
    lab.run("def mse", RIGHT)
    lab.says(lab.run(CHECK), "Correct")
    lab.save()
    lab.page.reload()
    lab.until_idle()
    lab.type("def mse", RIGHT.replace("mean", "sum"))
    lab.says(lab.run(CHECK), "Not yet")


def loses_the_imports(lab):
    lab.type("import numpy")
    for key in ("Escape", "d", "d"):
        lab.page.keyboard.press(key)
    lab.run("import glossary", "del check")  # as after a restart
    advice = f"python run.py restore {START}"
    lab.says(lab.run(CHECK), "If you have just done that", advice)
    lab.save()
    lab.says(lab.run(CHECK), "imports at the top of this notebook is missing", advice)


def slips_in_a_scratch_notebook(lab):
    lab.page.locator(".jp-DirListing-item", has_text="scratch").dblclick()
    expect(lab.notebook.locator(".jp-Cell")).to_have_count(1)
    lab.until_idle()
    shown = lab.run("np")
    expect(shown).to_contain_text("NameError")
    lab.until_idle()
    assert "cells above" not in shown.inner_text()


@pytest.mark.thorough
def test_a_plain_jupyterlab_saves_an_essay_before_it_is_called_ready(page, tmp_path):  # noqa: F811
    student, name = Student(tmp_path, START), "07_homework"
    student.release = tmp_path / "alone"
    assert main(["release", str(student.release), name, "--standalone"]) == 0
    path = student.release / f"{name}.ipynb"

    def shorten(cells):
        essay = next(cell for cell in cells if cell.id == "discussion")
        essay.source = "A draft."
        setup = next(cell for cell in cells if cell.id == "workbook-setup")
        link = new_code_cell("\n".join([*LINKS.splitlines()[1:3], 'Card(listed(here), "")']))
        cells[:] = [setup, essay, link, cells[-1], far_below("Adjusted R² again")]

    edit_notebook(path, shorten)
    command = [sys.executable, "-m", "jupyterlab", "--ip=127.0.0.1", "--allow-root"]
    command += [f"--LabApp.default_url=/lab/tree/{path.name}"]
    with student.starts(page, command) as lab:
        lab.notebook.locator("p", has_text="A draft.").dblclick()
        lab.notebook.locator(".cm-content", has_text="A draft.").fill("My last word.")
        page.get_by_role("menuitem", name="Run", exact=True).click()
        page.locator(".lm-Menu").get_by_text("Run All Cells", exact=True).click()
        expect(lab.output("ready_to_hand_in(")).to_contain_text("Not ready")
        expect(lab.output("ready_to_hand_in(")).not_to_contain_text("Save first")
        assert "My last word." in path.read_text("utf-8")
        lab.notebook.get_by_role("link", name="here 1").click()
        expect(lab.notebook.get_by_role("heading", name="Adjusted R² again")).to_be_in_viewport()
