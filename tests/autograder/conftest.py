import pytest


@pytest.fixture
def room(tmp_path):
    from tests.autograder.classroom import (
        small_course,  # slow to import, and not every file needs it
    )

    with small_course(tmp_path) as classroom:
        yield classroom


@pytest.fixture(scope="module")
def shared_server(tmp_path_factory):
    from tests.autograder.classroom import one_server

    with one_server(tmp_path_factory.mktemp("material")):
        yield
