import numpy as np
import pytest

from autograder.kinds.item import KeyRequest
from autograder.material.keys import make_key
from autograder.scheme import Exercise, Mistake, Right, Step, figure
from course_lib.tutor import diagnosis, search


def pairs(rng):
    for n in (6, 13, 21):
        yield rng.normal(5, 2, n).round(2), rng.normal(5, 2, n).round(2)


def residual_sd(y, p):
    return np.sqrt(np.sum((y - p) ** 2) / (len(y) - 2))


def key_with(method, secret="practice", **options):
    options = {"mistakes": [], "hints": [], "function": "f", **options}
    exercise = Exercise(id="trial", points=2, calls=pairs, right=[Right(method, "Yes.")], **options)
    return make_key(exercise, KeyRequest("99_trial", 0, secret))


STEPS = [
    Step("the sum of squared errors", lambda y, p: np.sum((y - p) ** 2)),
    Step("the degrees of freedom", lambda y, p: len(y) - 2),
]


@pytest.fixture(scope="package")
def key():
    """As an instructor might write it, with no steps."""
    variance = Mistake("variance", lambda y, p: residual_sd(y, p) ** 2, "A variance.", share=0.5)
    return key_with(residual_sd, mistakes=[variance])


@pytest.fixture(scope="package")
def stepped_key():
    return key_with(residual_sd, steps=STEPS)


@pytest.fixture(scope="package")
def grading_key():
    return key_with(residual_sd, "secret", steps=STEPS)


@pytest.fixture(scope="package")
def plot_key():
    return key_with(lambda y, p: figure(points=(p, np.abs(y - p))))


@pytest.fixture(autouse=True)
def short_search(monkeypatch):
    """Only counted work ends a search, so a busy machine changes nothing."""
    monkeypatch.setattr(diagnosis, "SEARCH_SECONDS", 600)
    monkeypatch.setattr(diagnosis, "MAX_SECONDS", 600)
    monkeypatch.setattr(search, "BUDGET", 600_000)


@pytest.fixture(autouse=True)
def no_swallowed_fault(caplog):
    caplog.set_level("DEBUG", "course_lib")
    yield
    assert not [record.exc_text for record in caplog.get_records("call") if record.exc_info]
