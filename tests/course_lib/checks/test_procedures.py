import json
import random
from dataclasses import replace
from functools import cache, partial

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from scipy import stats
from scipy.special import ndtr

from autograder.scheme import (
    ClaimedError,
    Decision,
    HypothesisTest,
    Interval,
    Mistake,
    Prediction,
    Procedure,
    Right,
)
from course_lib.checks.attempts import Attempt
from course_lib.checks.cards.charts import figure_html
from course_lib.checks.key_files import to_json
from course_lib.checks.studies import pacing
from course_lib.checks.verdicts import Cause, Review
from course_lib.errors import WorkbookError
from tests.course_lib.checks.schemes import key_of, verdict_on
from tests.course_lib.checks.test_judge import JSON

SIZE = 25
GENERATOR = np.random.default_rng()


def sample_and_mean(rng):
    mean = rng.uniform(-9, 9)
    return (rng.normal(mean, 1, SIZE),), mean


def sample_and_effect(rng):
    real = rng.random() < 0.5
    return (rng.normal(0.7 * real, 1, SIZE),), real


def old_and_new(rng):
    X = rng.normal(size=(60, 12))
    y = X @ rng.normal(size=12) + rng.normal(0, rng.uniform(1, 2), 60)
    return (X[:30], y[:30], X[30:]), y[30:]


def mean_and_error(rng):
    sd = rng.uniform(1, 3)
    return (rng.normal(0, sd, SIZE),), sd**2 * (1 + 1 / SIZE)


def interval(x, z=1.96, shift=0):
    return x.mean() + shift - z / 5, x.mean() + shift + z / 5


def p_value(x):
    return 2 * ndtr(-5 * abs(x.mean()))


def predictions(X, y, X_new):
    return X_new @ np.linalg.pinv(X) @ y


def with_claim(X, y, X_new, leave_out=True):
    hat = X @ np.linalg.pinv(X)
    return predictions(X, y, X_new), np.mean(((y - hat @ y) / (1 - leave_out * np.diag(hat))) ** 2)


def the_mean(X, y, X_new):
    return y.mean()


def procedure(study, promise, right, **options):
    right = [Right(right, "Listed.")]
    return Procedure(id="trial", points=4, study=study, promise=promise, right=right, **options)


NARROW = Mistake("one SE", partial(interval, z=1), "One is too few.", share=0.25)
INTERVAL = procedure(sample_and_mean, Interval(), interval, mistakes=[NARROW])
TEST = procedure(sample_and_effect, HypothesisTest(), p_value, studies=400)
DECISION = replace(
    TEST, promise=HypothesisTest(decision=True), right=[Right(Decision(p_value), "")]
)
CLAIM = procedure(mean_and_error, ClaimedError(), np.var)
OWN_CLAIM = procedure(old_and_new, ClaimedError(), with_claim)
PREDICTION = procedure(old_and_new, Prediction(baseline=the_mean, ratio=0.5), predictions)
BY_CHANCE = Interval(least_multiple=0)  # without the one line that no luck can move
PRACTICE = key_of(INTERVAL)


@pytest.mark.parametrize("secret", ["practice", "secret"])
@pytest.mark.parametrize(
    ("item", "answers"),
    [
        (
            INTERVAL,
            {
                None: lambda x: np.median(x) + np.array([0.48, -0.48]),
                "one SE": partial(interval, z=1),
                "too narrow": partial(interval, z=0.8),
                "too wide": partial(interval, z=6),
                "off center": partial(interval, shift=0.4),
            },
        ),
        (
            TEST,
            {
                None: lambda x: 2 * ndtr(-4 * abs(np.median(x))),
                "false alarms": lambda x: p_value(2 * x),
                "little power": lambda x: random.random(),
            },
        ),
        (DECISION, {None: lambda x: p_value(x) < 0.05, "false alarms": lambda x: x.mean() > 0}),
        (
            CLAIM,
            {
                None: np.var,
                "optimistic": lambda x: x.var() / 2,
                "pessimistic": lambda x: 2 * x.var(),
            },
        ),
        (OWN_CLAIM, {None: with_claim, "optimistic": partial(with_claim, leave_out=False)}),
        (PREDICTION, {None: predictions, "predicts poorly": lambda X, y, new: new[:, 0]}),
    ],
)
def test_a_method_is_judged_by_how_it_behaves(item, answers, secret):
    key = key_of(item, secret)
    for mistake, answer in answers.items():
        verdict = verdict_on(answer, key)
        assert (verdict.mistake, verdict.score) == (mistake, {None: 4, "one SE": 1}.get(mistake, 0))
        assert figure_html(json.loads(json.dumps(verdict.figure))).count("<img alt=") == 1
    assert verdict_on(answers[None], key.form_only()).status == "answered"


def test_a_narrow_interval_is_not_said_to_lean_by_chance():
    for secret in "abcdef":
        verdict = verdict_on(partial(interval, z=0.1), key_of(INTERVAL, secret))
        assert "too narrow" in verdict.message and "they sit" not in verdict.message
    assert "they sit above" in verdict_on(partial(interval, shift=0.16), PRACTICE).message


def test_an_interval_that_leans_fails_though_it_covers_but_a_lopsided_one_passes():
    leaning = verdict_on(partial(interval, shift=0.16), PRACTICE)
    assert (leaning.mistake, "too narrow" in leaning.message) == ("off center", False)
    lenient = key_of(replace(INTERVAL, promise=Interval(widest=1.6)))
    assert verdict_on(lambda x: x.mean() + np.array([-0.39, 0.8]), lenient).status == "correct"


@pytest.mark.parametrize("secret", ["practice", *"abc"])
def test_a_90_percent_interval_is_not_taken_for_a_95_percent_one(secret):
    key = key_of(INTERVAL, secret)
    verdict = verdict_on(partial(interval, z=1.645), key)
    assert (verdict.mistake, verdict.score) == ("too narrow", 0)
    assert verdict_on(partial(interval, z=1.9), key).status == "correct"


def test_a_99_percent_interval_is_told_to_check_its_level_and_nothing_else():
    key = key_of(replace(INTERVAL, otherwise="Is it the mean?"))
    verdict = verdict_on(partial(interval, z=2.576), key)
    assert verdict.mistake == "too wide"
    assert verdict.message.endswith("Check the level, and how you get the ends from it.")


@pytest.mark.parametrize(("z", "side"), [(1.81, "narrower"), (2.17, "wider")])
def test_a_level_that_counting_cannot_see_is_refused_by_the_widths(z, side):
    message = verdict_on(partial(interval, z=z), PRACTICE).message
    assert f"{side} than a sound method's" in message and "in 200 of 200" in message
    assert "caught the truth" not in message


def test_p_values_that_run_small_are_counted_beside_a_sound_tests():
    key = key_of(replace(TEST, promise=HypothesisTest(smallest=0.9)))
    message = verdict_on(lambda x: p_value(1.1 * x), key).message
    assert "smaller than a sound test's in" in message and "declared" not in message


def test_the_smaller_of_two_p_values_must_pay_for_the_second_try():
    def by_median(x):
        return 2 * ndtr(-4 * abs(np.median(x)))

    key = key_of(replace(TEST, right=[Right(p_value, ""), Right(by_median, "")]))
    assert "Two tests" in verdict_on(lambda x: min(p_value(x), by_median(x)), key).message
    assert verdict_on(by_median, key).status == "correct"


def test_a_valid_but_weak_test_goes_to_the_ta_and_an_invalid_one_does_not():
    key = key_of(replace(TEST, promise=HypothesisTest(power=0.9)), "secret")
    weak = verdict_on(lambda x: 2 * ndtr(-3 * abs(x[:9].mean())), key)
    assert (weak.score, weak.review) == (0, Review.WEAK)
    assert verdict_on(lambda x: p_value(2 * x), key).review is None


def repeated_rows(rng, repeats):
    mean, unit = rng.uniform(-9, 9), 10 ** rng.uniform(-1, 1)
    return (unit * np.repeat(rng.normal(mean, 1, 30), repeats),), unit * mean


def t_interval(x, stretch=1):
    return x.mean() + np.array([-2, 2]) * stretch * x.std(ddof=1) / np.sqrt(len(x))


REPEATS = procedure(
    {"no repeats": partial(repeated_rows, repeats=1), "repeats": partial(repeated_rows, repeats=9)},
    Interval(),
    lambda x: t_interval(np.unique(x)),
    mistakes=[Mistake("repeats counted", t_interval, "")],
)


@pytest.mark.parametrize("secret", ["practice", "secret"])
def test_a_method_must_hold_in_each_kind_of_study_and_is_told_of_one(secret):
    key = key_of(REPEATS, secret)
    for stretch in np.geomspace(1, 4, 9):
        message = verdict_on(partial(t_interval, stretch=stretch), key).message
        narrow = message.startswith("In studies with repeats,") and "too narrow" in message
        wide = message.startswith("In studies with no repeats,") and "too wide" in message
        assert narrow != wide and ("narrow" in message) != ("wide" in message), message
    assert (
        "each of the 2 kinds" in verdict_on(lambda x: t_interval(np.unique(x), 1.04), key).message
    )


@pytest.mark.parametrize(
    ("answer", "words"),
    [
        (lambda x: pd.Series(interval(x), ["Intercept", "x"]) * 9, "belong to `Intercept` and `x`"),
        (lambda x: (x[0], x[1]), "larger in some studies and the smaller in others"),
        (lambda x: 100 * np.array(interval(x)), "far from the truth"),
    ],
)
def test_numbers_that_are_not_the_intervals_ends_are_called_neither_narrow_nor_wide(answer, words):
    message = verdict_on(answer, PRACTICE).message
    assert words in message and "narrow" not in message and "wide" not in message


@pytest.mark.parametrize(
    ("bent", "words"),
    [
        (lambda p: p / 1.1, "were not its own"),
        (lambda p: p**1.1, "were not its own"),
        (lambda p: 0.001 if p < 0.05 else p, "your very smallest p-value"),
        (lambda p: min(1, 2 * p), "were not its own"),
        (lambda p: 1 - (1 - p) ** 3, "larger than the evidence warrants"),
        (lambda p: min(p, 0.5), "at most 0.5 in 100% of the studies with no effect"),
        (lambda p: min(p + 0.021, 1), "never below"),
    ],
)
def test_a_p_value_is_checked_at_several_levels(bent, words):
    verdict = verdict_on(lambda x: bent(p_value(x)), key_of(TEST))
    assert verdict.score == 0 and words in verdict.message


@pytest.mark.parametrize(("level", "passes"), [(0.001, False), (0.01, True), (0.12, False)])
def test_a_decision_is_placed_at_its_level(level, passes):
    key = key_of(replace(DECISION, studies=800))
    assert (verdict_on(Decision(p_value, level), key).status == "correct") == passes


@pytest.mark.parametrize("secret", ["practice", "secret"])
def test_a_prediction_may_be_random_but_may_not_depend_on_the_other_new_rows(secret):
    def centered(X, y, X_new):
        return predictions(X, y, X_new - X_new.mean(axis=0) / 10)

    hidden = np.random.default_rng(1)  # where the check cannot seed it

    def noisy(X, y, X_new):
        return predictions(X, y, X_new) + hidden.normal(0, 0.3, len(X_new))

    key = key_of(PREDICTION, secret)
    assert verdict_on(centered, key).mistake == "fitted to new rows"
    assert verdict_on(noisy, key).status == "correct"
    allowed = replace(PREDICTION, promise=replace(PREDICTION.promise, new_rows=None))
    assert verdict_on(centered, key_of(allowed, secret)).status == "correct"


@pytest.mark.parametrize("secret", ["practice", "secret"])
def test_a_guess_that_is_right_on_average_is_no_claim(secret):
    key = key_of(CLAIM, secret)
    assert verdict_on(lambda x: 4.5 + x.mean() / 1000, key).mistake == "ignores the data"
    assert verdict_on(lambda x: np.var(x[:12], ddof=1), key).status == "correct"


def test_the_card_reads_what_happened():
    studies = [
        sample_and_mean(np.random.default_rng([int(PRACTICE.plan.seed), n])) for n in range(200)
    ]
    caught = sum(abs(x.mean() - mean) <= 0.2 for (x,), mean in studies)
    assert verdict_on(NARROW.methods, PRACTICE).message == (
        f"In these studies, your 95% intervals caught the truth in {caught} of 200 studies."
        " One is too few."
    )


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        (lambda x: (-np.inf, np.inf), "same result"),
        (lambda x: interval(x, np.inf if x[0] > np.median(x) else 1), "too wide"),
        (lambda x: interval(x, np.nan if x[0] > x[1] else 2), "NaN in"),
        (np.mean, "It should return 2 numbers"),
        (lambda x: None, "returned None"),
        (lambda x: x[99], "IndexError"),
    ],
)
def test_an_answer_that_says_nothing_fails(answer, message):
    verdict = verdict_on(answer, PRACTICE)
    assert verdict.score == 0
    assert message in verdict.message


@pytest.mark.parametrize("promise", [BY_CHANCE, replace(BY_CHANCE, narrowest=0.1)])
def test_a_miss_that_chance_could_explain_goes_to_the_ta(promise):
    key = key_of(replace(INTERVAL, promise=promise), "secret")
    verdicts = [
        verdict_on(partial(interval, z=z), key)
        for z in [*np.arange(1.7, 1.64, -0.01), *np.arange(1.6, 0.7, -0.06)]
    ]
    assert next(verdict for verdict in verdicts if verdict.status != "correct").close
    assert not verdicts[-1].review


def test_random_answers_repeat_and_the_students_generators_are_left_alone():
    def answer(x):
        return (
            np.random.rand(),
            random.random(),
            np.random.default_rng().random(),
            GENERATOR.random(),
        )

    def states():
        return np.random.get_state()[1].tolist(), random.getstate(), GENERATOR.bit_generator.state

    before, first = states(), PRACTICE.attempt(answer)
    assert states() == before
    answer(None)
    assert PRACTICE.attempt(answer) == first
    assert len({number for result in first.results for number in result}) > 590


def test_an_endless_answer_is_stopped_even_if_it_catches_errors(monkeypatch):
    def answer(x):
        while True:
            try:
                x.sum()
            except Exception:
                continue

    monkeypatch.setattr(pacing, "FIRST_STUDY_SECONDS", 0.1)
    verdict = verdict_on(answer, PRACTICE)
    assert "too slow" in verdict.message
    assert verdict.cause is Cause.TOO_SLOW


def test_studies_that_were_decoded_ahead_go_to_only_one_attempt():
    def spoiling(x):
        found = interval(x)
        x[:] = 0
        return found

    expected = PRACTICE.attempt(interval).results
    PRACTICE.preload()
    assert [PRACTICE.attempt(spoiling).results for _ in range(2)] == [expected] * 2


def test_the_process_that_is_graded_gets_only_data():
    assert set(key_of(INTERVAL, "secret").inputs) == {"calls", "count", "seconds"}
    assert len(to_json(PRACTICE)) < 12_000


def test_a_simulation_travels_with_all_that_it_uses():
    @cache
    def spread():
        return 0.5

    def study(rng, *, size=SIZE, center=0):
        mean = stats.norm.rvs(center, random_state=rng)
        return (np.array([mean + spread() * rng.normal() for _ in range(size)]),), mean

    item = replace(INTERVAL, study=partial(study, center=100), studies=20)
    sent = key_of(item).attempt(lambda x: (len(x), round(x.mean(), -1)))
    assert sent.results == [[25, 100]] * 20


def test_a_simulation_that_would_hand_out_a_right_answer_is_refused():
    def study(rng):
        x = rng.normal(size=SIZE)
        return (x,), interval(x)[0]

    with pytest.raises(WorkbookError, match="uses `interval`, which is a right answer"):
        key_of(replace(INTERVAL, study=study))


@pytest.mark.parametrize("item", [INTERVAL, TEST, OWN_CLAIM, PREDICTION])
def test_nothing_that_a_students_process_sends_breaks_the_judge(item):
    key = key_of(replace(item, studies=20), "secret")

    @given(sent=JSON, other=JSON)
    @settings(max_examples=25)
    def check(sent, other):
        assert key.judge(Attempt([sent, other] * (10 + key.plan.repeats // 2))).score == 0

    check()


@pytest.mark.parametrize(
    ("answer", "is_confirmed"),
    [(interval, True), (partial(interval, z=1), False), (partial(interval, z=2), False)],
)
def test_the_first_unseen_studies_confirm_only_a_listed_sound_method(answer, is_confirmed):
    key = key_of(INTERVAL, "secret")
    tried = key.run(answer, key.sample_inputs)
    assert len(tried.results) < 10
    assert key.settles(tried) == is_confirmed
    assert not PRACTICE.settles(tried)


def test_a_few_decisions_confirm_nothing():
    assert key_of(DECISION, "secret").sample_inputs is None
