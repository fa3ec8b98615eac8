import re

import pytest

from autograder.material.rereading import sections_to_reread
from autograder.material.workbook import open_workbook
from course_lib.errors import WorkbookError
from tests.course.catalog import LESSONS


def test_every_section_that_the_course_names_exists():
    for lesson in LESSONS.values():
        sections = sections_to_reread(lesson)
        assert lesson.reread.keys() <= {item.id for item in lesson.items()} <= sections.keys()
        for notebook, heading in (place for places in sections.values() for place in places):
            source = LESSONS[notebook].source.read_text("utf-8")
            assert re.search(rf"^# #+ {re.escape(heading)}$", source, re.M), (lesson.name, heading)


def test_a_workbook_names_an_included_lesson_and_is_told_of_a_misspelled_one(tmp_path):
    def reread(place):
        settings = f'include = ["04", "05"]\n[reread.05]\nfolds = "{place}"'
        (tmp_path / "workbook.toml").write_text(settings, encoding="utf-8")
        return open_workbook(tmp_path).lessons["05_cross_validation"].reread

    assert reread("04 # Intervals") == {"folds": [("04_bootstrap", "Intervals")]}
    with pytest.raises(WorkbookError, match="no single notebook '4'"):
        reread("4#Intervals")
