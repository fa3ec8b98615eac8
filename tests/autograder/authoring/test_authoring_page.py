"""docs/authoring.md, followed to the letter in a copy of the checkout."""

import os
import re
import shutil
import subprocess
import sys

import pytest

from tests.course.catalog import ROOT

PAGE = (ROOT / "docs" / "authoring.md").read_text(encoding="utf-8")
SCHEME = "autograder/exercises/lesson_00_start_here.py"
MEAN = "from course_lib import check; print(check('typical_miss', lambda y, p: abs(y - p).mean()))"


@pytest.fixture
def checkout(tmp_path):
    for folder in ("autograder", "course_lib", "notebooks", "tests", "benchmarks"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    for file in ("conftest.py", "pyproject.toml", "workbook.toml"):
        shutil.copy(ROOT / file, tmp_path / file)
    return tmp_path


def python(checkout, *arguments):
    environment = {**os.environ, "PYTHONPATH": str(checkout)}
    done = subprocess.run(
        [sys.executable, *arguments], cwd=checkout, env=environment, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def built_files(checkout):
    paths = [*checkout.glob("notebooks/*.ipynb"), *checkout.glob("course_lib/checks/practice/*/*")]
    return {path: (path.stat().st_mtime_ns, path.read_bytes()) for path in paths}


def test_adding_an_exercise_and_changing_its_points(checkout):
    additions = re.findall(r"In `(\S+)`, add [^\n]* at the end:\n\n```python\n(.*?)```", PAGE, re.S)
    assert len(additions) == 2
    assert sum(len(code.splitlines()) for _, code in additions) <= 25
    for file, code in additions:
        with (checkout / file).open("a", encoding="utf-8") as source:
            source.write(f"\n\n{code}")
    build, test = (line.split() for line in re.findall(r"^python run\.py (.*)$", PAGE, re.M))
    assert python(checkout, "-m", "autograder", *build) == "00_start_here: built\n"
    assert " passed" in python(checkout, "-m", "pytest", *test[1:])
    assert python(checkout, "-c", MEAN) == "1.0\n"

    before = built_files(checkout)
    assert python(checkout, "-m", "autograder", *build) == "00_start_here: up to date\n"
    assert built_files(checkout) == before

    scheme = (checkout / SCHEME).read_text(encoding="utf-8")
    for old, new in re.findall(r"^\| `(\w+=\S+)` \| `(\S+)` \|$", PAGE, re.M):
        assert scheme.count(old) == 1
        scheme = scheme.replace(old, new)
    (checkout / SCHEME).write_text(scheme, encoding="utf-8")
    python(checkout, "-m", "autograder", *build)
    both = MEAN + "; print(check('typical_miss', lambda y, p: abs(y - p).mean()).html)"
    assert "1 of 4 points" in python(checkout, "-c", both)
