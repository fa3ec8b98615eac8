import pytest


@pytest.fixture
def room(tmp_path):
    from tests.autograder.classroom import (
        small_course,  # slow to import, and not every file needs it
    )

    with small_course(tmp_path) as classroom:
        yield classroom
