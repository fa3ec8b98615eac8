"""What was right in an earlier release is still right in a copy from that release."""

import json
from pathlib import Path
from zipfile import ZipFile

import pytest

from autograder.material.student_copies import make_student_copy
from course_lib.checks.key_files import key_from, read_keys
from course_lib.checks.kinds.question import QuestionKey
from course_lib.checks.kinds.value import ValueKey
from course_lib.checks.revisions import read_history
from course_lib.notebook.reading import read_notebook
from course_lib.student.as_asked import differences
from tests.course.catalog import LESSONS


def released(format):
    with ZipFile(Path(__file__).parent / format / "release.zip") as release:
        files = {Path(name): release.read(name) for name in release.namelist()}
    for copy in (
        path for path in files if path.parent.name == "handouts" and path.suffix == ".ipynb"
    ):
        paths = [p for p in files if p.parent.name == copy.stem and p.suffix == ".json"]
        yield pytest.param(
            copy.stem, files[copy], [files[p] for p in paths], id=f"{format}-{copy.stem}"
        )


def right_attempts(key):
    if isinstance(key, QuestionKey):
        return [key.attempt(letter) for letter in key.right]
    rights = key.outcomes[0].variants if isinstance(key, ValueKey) and key.outcomes else []
    return [key.attempt(right) for (right,) in rights]


@pytest.mark.parametrize(
    ("name", "content", "stored"), [*released("1"), *released("2"), *released("3")]
)
def test_each_question_is_known_and_keeps_its_right_answer(name, content, stored):
    lesson = LESSONS[name]
    today = make_student_copy(lesson.master)
    found = differences(read_notebook(content), today, read_history(lesson.keys))
    assert found.in_doubt & {json.loads(text)["id"] for text in stored} == set()
    keys = {key.id: key for key in read_keys(lesson.keys)}
    for old in (key_from(json.loads(text)) for text in stored):
        key = (
            found.revisions[old.id].key_for(keys[old.id])
            if old.id in found.revisions
            else keys[old.id]
        )
        assert {key.judge(tried).status for tried in right_attempts(old)} <= {"correct"}, old.id
