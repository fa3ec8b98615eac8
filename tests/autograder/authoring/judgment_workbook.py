"""The four examples of "Exercises that test judgment" in docs/authoring.md, as a workbook."""

import re
from contextlib import chdir

from tests.autograder.authoring.own_workbook import PAGE
from tests.autograder.classroom import workbook

SECTION = PAGE.partition("## Exercises that test judgment")[2].partition("\n## ")[0]
HOMEWORK = "HW2_judgment"


def follow_the_page(parent):
    with chdir(parent):
        workbook("new", "my-course")
    folder = parent / "my-course"
    additions = re.findall(
        r"(?:Start|Add to) `(\S+)`(?: with)?:\n\n```python\n(.*?)```", SECTION, re.S
    )
    assert len(additions) == 10
    for name, text in additions:
        with (folder / name).open("a", encoding="utf-8") as file:
            file.write(f"{text}\n\n")
    with chdir(folder):
        said = [workbook(*line.split()) for line in re.findall(r"^workbook (.*)$", SECTION, re.M)]
    assert said == [f"{HOMEWORK}: built\n", f"{HOMEWORK}: passed\n"]
    return folder
