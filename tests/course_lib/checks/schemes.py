"""Small exercises made on the spot, and the verdict on an answer to one."""

from pathlib import Path
from tempfile import TemporaryDirectory

from autograder.kinds.item import KeyRequest
from autograder.material.keys import make_key
from autograder.scheme import Exercise, Right
from course_lib.checks.key_files import read_key, to_json


def samples(rng):
    for n in (9, 14, 21):
        yield (rng.normal(5, 2, n),)


def key_for(right, mistakes=(), calls=samples, **options):
    exercise = Exercise(
        id="trial",
        points=2,
        calls=calls,
        right=[Right(right, "Yes.")],
        mistakes=mistakes,
        hints=[],
        **options,
    )
    return make_key(exercise, KeyRequest("99_trial", 0, "secret"))


def verdict_on(answer, key):
    return key.judge(key.attempt(answer))


def key_of(item, secret="practice"):
    """After a trip through JSON, as a student or a grader has it."""
    with TemporaryDirectory() as folder:
        path = Path(folder) / "key.json"
        path.write_text(
            to_json(make_key(item, KeyRequest("99_trial", 0, secret))), encoding="utf-8"
        )
        return read_key(path)
