"""The bundled notebooks' grading keys, which take seconds each, made once for all workers."""

import json
import os

import pytest
from filelock import FileLock

SECRET = "secret 0"


@pytest.fixture(scope="session")
def grading_keys(tmp_path_factory):
    """Gives a lesson's keys under SECRET. It takes the arguments of `make_grading_keys`."""
    from autograder.material.keys import make_grading_keys
    from course_lib.checks.key_files import key_from, to_json

    base = tmp_path_factory.getbasetemp()
    shared = base.parent if "PYTEST_XDIST_WORKER" in os.environ else base

    def keys_of(lesson, _secret=SECRET):
        path = shared / f"{lesson.name}.keys"
        with FileLock(f"{path}.lock"):
            if not path.exists():
                path.write_bytes("".join(map(to_json, make_grading_keys(lesson, SECRET))).encode())
        return [key_from(json.loads(line)) for line in path.read_bytes().splitlines()]

    return keys_of


@pytest.fixture(scope="module")
def shared_keys(grading_keys):
    """Grading takes those keys, whatever its secret. For tests that change no scheme."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("autograder.material.assignment.make_grading_keys", grading_keys)
        yield
