"""The homework of docs/authoring.md, followed to the letter."""

import re
import shutil

from course_lib.locations import SETTINGS, STUDENT_COPIES
from tests.autograder.authoring.importing.masters import hand_in
from tests.autograder.authoring.own_workbook import EXAMPLES
from tests.autograder.classroom import read_rows, workbook
from tests.course.catalog import ROOT

PAGE = (ROOT / "docs" / "authoring.md").read_text(encoding="utf-8")
SECTION = PAGE.partition("## Write a homework")[2].partition("\n## ")[0]
SWAPPED = """
thick = trees.query("girth > 30")
fit = smf.ols("girth ~ height", data=thick).fit()
"""


def test_the_pages_homework_gives_its_mistake_half_of_the_points(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(EXAMPLES / "data", "data")
    source, scheme, mistakes = re.findall(r"```python\n(.*?)```", SECTION, re.S)
    files = {SETTINGS: "", "notebooks/src/HW1.py": source, "schemes/HW1.py": scheme + mistakes}
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text, encoding="utf-8")
    for line in re.findall(r"^workbook (.*)$", SECTION, re.M):
        workbook(*line.split())
    blank = tmp_path / "week1" / STUDENT_COPIES / "HW1.ipynb"
    hand_in(blank, tmp_path / "ann.ipynb", {"thick_fit": SWAPPED})
    workbook("grade", "ann.ipynb", "--unconfined")
    assert read_rows(tmp_path / "course/scores/HW1.csv")["ann"]["thick_fit"] == "1.5"
