"""Small exercises made on the spot, and the verdict on an answer to one."""

from pathlib import Path
from tempfile import TemporaryDirectory

from autograder.material.keys import make_key
from autograder.scheme import Exercise, Right
from course_lib.checks.attempts import attempt
from course_lib.checks.judge import judge
from course_lib.checks.keys import read_key, to_json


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
    return make_key(exercise, "99_trial", 0, "secret", None)


def verdict_on(answer, key):
    return judge(key, attempt(answer, key.calls, is_plot=key.is_plot))


def key_of(item, secret="practice"):
    """After a trip through JSON, as a student or a grader has it."""
    with TemporaryDirectory() as folder:
        path = Path(folder) / "key.json"
        path.write_text(to_json(make_key(item, "99_trial", 0, secret, None)), encoding="utf-8")
        return read_key(path)
