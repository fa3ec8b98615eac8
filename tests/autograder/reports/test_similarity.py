import random

import pytest

from autograder.reports.similarity import find_matches
from autograder.reports.work import given_in, questions_in
from tests.course.catalog import master_paths

MASTER = master_paths()["07_homework"]
MODEL, GIVEN = questions_in(MASTER)["discussion"].model_answer, given_in(MASTER)
LONG_CODE = """
def fold_errors(x, y, degree, folds):
    errors = []
    for held_out in sorted(set(folds)):
        testing = np.asarray(folds) == held_out
        curve = np.polynomial.Polynomial.fit(x[~testing], y[~testing], degree)
        misses = y[testing] - curve(x[testing])
        errors.append(float(np.sum(misses * misses)) / len(misses))
    return np.array(errors)
"""


def essay(seed, words=150):
    """The model answer's vocabulary, in an order of its own."""
    return " ".join(random.Random(seed).choices(MODEL.split(), k=words))


def found(answers, solution=MODEL, given=GIVEN, written=True):
    matches = find_matches(answers, solution, given, written=written)
    return [(bool(match.source), sorted(match.students)) for match in matches]


def test_the_model_essay_is_caught_however_many_copy_it_and_with_words_changed():
    words = MODEL.split()
    edited = " ".join("indeed" if n % 9 == 0 else word for n, word in enumerate(words))
    half = essay(1, 80) + " " + " ".join(words[: len(words) // 2]).upper()
    answers = {f"c{n}": MODEL for n in range(7)} | {"edited": edited, "half": half}
    assert found(answers | {"own": essay(2)}) == [(False, sorted(answers))]


def test_a_shared_essay_is_shown_side_by_side_with_what_is_shared_marked():
    shared, own = essay(1, 100).strip(".,"), "Mine alone. "
    [match] = find_matches({"a": shared, "b": own + shared, "c": essay(2)}, MODEL, "", written=True)
    [pair] = match.pairs
    assert (match.source, pair.students, pair.percent) == (["a"], ["b"], 100)
    assert "".join(text for text, _ in pair.right) == own + shared
    assert pair.right[0] == (own, False) and pair.right[1][1]


def test_short_answers_and_quoting_the_lesson_are_not_flagged():
    short = "The paired t test gives p = 0.48, so we cannot say that the smaller network is better."
    quoted = GIVEN[:2000]
    assert not found(
        {"a": short, "b": short, "c": quoted + essay(1), "d": quoted + essay(2)}, short
    )


def test_the_bundled_short_solutions_are_not_flagged():
    for name in ("anova", "t_test", "t_test_conclusion"):
        code = questions_in(MASTER)[name].model_answer
        assert not found({"a": code, "b": code}, code, written=False)


@pytest.mark.parametrize(
    ("alike", "given", "flagged"), [(2, "", 1), (20, "", 0), (2, LONG_CODE, 0)]
)
def test_long_code_is_flagged_unless_it_is_given_or_the_usual_way(alike, given, flagged):
    answers = {f"s{n}": f"{LONG_CODE}# by {n}" if n < alike else "return 1" for n in range(40)}
    assert len(found(answers, "", given, written=False)) == flagged


def test_long_code_from_the_solution_is_flagged():
    assert found({"a": LONG_CODE}, LONG_CODE, "", written=False) == [(False, ["a"])]


def test_one_pair_is_found_in_a_class_of_1000():
    answers = {f"s{n}": essay(n) for n in range(1000)}
    answers["s900"] = answers["s3"][:600] + answers["s900"][600:]
    assert found(answers) == [(True, ["s3", "s900"])]
