from zipfile import ZipFile

import pytest

from autograder.store.folder import CourseFolder


@pytest.fixture
def course(request, tmp_path):
    """The course folder among the test module's `SAMPLES`."""
    with ZipFile(request.module.SAMPLES / "course.zip") as archive:
        archive.extractall(tmp_path / "course")
    return CourseFolder(tmp_path / "course")
