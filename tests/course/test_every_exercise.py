"""What must hold for every exercise. Choose one notebook with, say, `-k 07_homework`."""

import json
import warnings
from functools import cache

import pytest

from autograder.authoring.student_copies import student_copy
from autograder.keymaker import example_attempt, make_grading_keys
from autograder.paths import MASTERS
from course_lib import check
from course_lib.checks.attempts import Attempt, attempt
from course_lib.checks.judge import judge
from course_lib.checks.keys import Key, QuestionKey, practice_keys
from tests.course.catalog import answers_in, every_notebook, master

grading_keys = cache(make_grading_keys)


def scored_keys(name):
    return [key for key in practice_keys(name) if isinstance(key, Key)]


def noisy(answer):
    def talkative(*arguments):
        print("looking at", len(arguments), "arguments")
        warnings.warn("this may change in a later version", FutureWarning, stacklevel=1)
        return answer(*arguments)

    return talkative


@every_notebook
def test_the_masters_solution_passes_under_many_secrets(name, secrets):
    """The scheme's right answer uses other code than the solution, so each checks the other."""
    answers = answers_in(master(name), name)
    for secret in secrets:
        for key in grading_keys(name, secret):
            tried = attempt(noisy(answers[key.id]), key.calls, draws=key.draws)
            verdict = judge(key, Attempt.from_json(json.loads(json.dumps(tried.to_json()))))
            assert (verdict.status, verdict.score) == ("correct", key.points), (
                key.id,
                secret,
                verdict,
            )
            assert "looking at" in tried.output


@every_notebook
def test_each_mistake_gets_its_own_message(name, secrets):
    for key in scored_keys(name) + grading_keys(name, secrets[0]):
        messages = [outcome.message for outcome in key.outcomes]
        assert len(set(messages)) == len(messages), key.id
        for outcome in key.outcomes:
            for variant in outcome.variants:
                verdict = judge(key, example_attempt(key, variant))
                found = (verdict.mistake, verdict.message, verdict.score)
                assert found == (outcome.mistake, outcome.message, key.points * outcome.share), (
                    key.id
                )


@every_notebook
def test_replaying_the_practice_results_fails_at_grading(name, secrets):
    for practice, key in zip(scored_keys(name), grading_keys(name, secrets[0]), strict=True):
        replay = example_attempt(practice, practice.outcomes[0].variants[0])
        assert judge(practice, replay).status == "correct"
        assert judge(key, replay).score < key.points, key.id


@every_notebook
def test_an_untouched_stub_is_not_started(name):
    for exercise, stub in answers_in(student_copy(MASTERS / f"{name}.ipynb"), name).items():
        card = check(exercise, stub)
        assert "Not started" in card.html, exercise
        assert card.text == "0.0"


@every_notebook
def test_every_exercise_has_hints_and_named_mistakes(name):
    for key in scored_keys(name):
        assert key.hints, key.id
        assert any(outcome.mistake for outcome in key.outcomes), key.id


@every_notebook
def test_each_option_of_a_question_is_offered_and_explained(name):
    cells = master(name).cells
    for key in practice_keys(name):
        if isinstance(key, QuestionKey):
            at = next(i for i, cell in enumerate(cells) if f'check("{key.id}"' in cell.source)
            assert cells[at - 1].source.count("\n- **") == len(key.explanations), key.id
            for letter in key.explanations:
                assert f"- **{letter}.**" in cells[at - 1].source, key.id
                assert check(key.id, letter).text == (
                    "correct" if letter == key.answer else "not yet"
                )


@pytest.fixture
def secrets(request):
    return [f"secret {number}" for number in range(request.config.getoption("--secrets"))]
