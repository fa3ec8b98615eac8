"""Small exercises made on the spot, and the verdict on an answer to one."""

from autograder.material.keys import make_key
from autograder.scheme import Exercise, Right
from course_lib.checks.attempts import attempt
from course_lib.checks.judge import judge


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
