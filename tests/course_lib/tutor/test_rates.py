"""A floor under the tutor, on generated and model-labelled answers that it was tuned to."""

import json
from dataclasses import replace
from pathlib import Path
from unittest.mock import patch

import pytest

from benchmarks.tutor import check
from course_lib.checks.key_files import practice_key
from course_lib.tutor import search

ANSWERS = Path(__file__).parents[3] / "benchmarks" / "answers"
HARD = json.loads((ANSWERS / "hard.json").read_bytes())
LONG = json.loads((ANSWERS / "long.json").read_bytes())
VARIED = json.loads((ANSWERS / "varied.json").read_bytes())
MIXED = json.loads((ANSWERS / "mixed.json").read_bytes())
BROAD = json.loads((ANSWERS / "broad.json").read_bytes())
WIDE = json.loads((ANSWERS / "wide.json").read_bytes())
pytestmark = pytest.mark.filterwarnings("ignore")


@pytest.fixture(autouse=True)
def half_a_search(short_search, monkeypatch):
    monkeypatch.setattr(search, "BUDGET", 1_500_000)


def verdict_on(why):
    """The tutor's own card, even if the scheme has a name for the mistake."""
    answer = next(each for each in (*VARIED, *MIXED, *BROAD) if each["why"].startswith(why))
    key = practice_key(answer["exercise"])
    unnamed = replace(key, outcomes=tuple(each for each in key.outcomes if not each.mistake))
    with patch("benchmarks.tutor.practice_key", return_value=unnamed):
        return check(answer).verdict


def test_most_of_a_fixed_sample_is_named_or_located():
    sample = [answer for answer in LONG if answer["truth"] == "wrong"][::5]
    outcomes = [check(answer).outcome for answer in sample]
    assert outcomes.count("named") + outcomes.count("located") >= 0.85 * len(sample)
    assert "wrong place" not in outcomes


@pytest.mark.parametrize(
    ("why", "said", "unsaid"),
    [
        ("default argsort", "smallest case", "joined"),
        ("a removed NumPy alias", "`np.int` has been removed", "Line 5"),
        ("a correction term", "inside the call", "product"),
        ("a slip in the raw-moment", "Check the operator in `avg(x) - avg(y)`", "center"),
        ("scales by the variance", "measure of spread", "units"),
        ("ties settled by row order", 'small_case("auc_by_pairs", ', "Check"),
        ("the wrong kernel", "`bell` as the weights", "notebook"),
        ("descent stopped early", "`slopes` ends as", "`@`"),
        ("try/except hides", "`except` hides", "belong"),
        ("measures x where y", "smallest case", "Check"),
        ("unweighted variances", "`impurity`", "line 8"),
        ("textbook quartiles", "as the lower quartile", "Check"),
        ("the original statistic", "Right so far: the squared residuals", "Line 3: Check"),
        ("a home-made leverage", "never uses `leverage`", "variable that you need"),
        ("an exception from an old idiom", "does not take a generator", "spelling"),
    ],
)
@pytest.mark.thorough
def test_a_hard_answer_gets_a_true_card(why, said, unsaid):
    checked = check(next(answer for answer in HARD if answer["why"].startswith(why)))
    assert checked.outcome != "wrong place"
    assert checked.outcome == "named" or said in checked.verdict.message
    assert unsaid not in checked.verdict.message


@pytest.mark.parametrize(
    ("why", "lines", "said"),
    [
        ("The best score is never updated", (12,), "`lowest` is the same at every turn"),
        ("Counts one intercept for each layer", (7,), "`n_b = 1` is fixed"),
        ("The level is typed as 0.5", (2, 3), "the number `0.5`"),
        ("math.sqrt of an array", (7,), "one number at a time"),
        ("Uses the full outer product", (4,), "whole matrix"),
        ("Leaves the first slope unpenalized", (10,), "ask for `L[0, 0] = 0`"),
        ("Applies the correction for a mean", (10,), "ask for `smear"),
        ("np.math has been removed", (2, 11), "`np.math` has been removed"),
        ("Adds the two standard deviations", (8,), "added as they are"),
        ("Indexes an array with a set", (5,), "is a set"),
        ("y is a column and the predictions are flat", (15,), "pairs every entry"),
        ("The lambdas all capture", (8,), "looks up `t` when it is called"),
        ("Counts every agreement", (3,), "`flagged == y`"),
        ("Uses the t distribution although", (8,), "runs only in some cases"),
        ("The unit's sum is started once per row", (7,), "`z = 0` is above the loop"),
    ],
)
def test_the_plain_repair_is_found_before_one_that_works_by_accident(why, lines, said):
    verdict = verdict_on(why)
    assert verdict.lines == lines
    assert said in verdict.message


def test_a_change_that_turns_part_of_the_result_into_a_step_is_not_explained():
    verdict = verdict_on("Ignores the 2n between the two forms")
    assert verdict.lines == (7,)
    assert "smallest case" in verdict.message
    assert "variable that you need" not in verdict.message


def test_a_line_that_remakes_a_variable_is_dropped_before_it_is_altered(monkeypatch):
    monkeypatch.setattr(search, "BUDGET", 3_000_000)
    verdict = verdict_on("Replaces the class weights by undersampling")
    assert verdict.lines == (7, 10)
    assert "ask for `test = test.groupby" in verdict.message


def test_right_numbers_in_another_order_are_traced_to_the_sort():
    verdict = verdict_on("Returns the weights sorted")
    assert verdict.lines == (4,)
    assert "in another order" in verdict.message


@pytest.mark.parametrize("why", ["Only increases the confidence", "Fits once to all rows. Goes"])
def test_a_step_in_a_column_or_in_another_order_is_not_called_wrong(why):
    message = verdict_on(why).message
    assert "smallest case" in message
    assert "another value" not in message and "None of your values" not in message


@pytest.mark.parametrize(
    ("why", "sound_line", "unsaid"),
    [
        ("Uses the 0.95 quantile of t, giving a 90% prediction", 9, "`0.05`"),
        ("Runs a short gradient descent that does not reach", 6, "Check"),
        ("Reads a large p-value as equality of the networks. Returns", 2, "worked out on"),
        ("Standardizes the new rows by their own means and SDs.", 10, "ask for"),
        ("Draws the raw values on a logarithmic axis instead", 5, "nothing keeps it"),
        ("Never sorts the sample. Uses Blom's", 6, "`k` as"),
    ],
)
@pytest.mark.thorough
def test_a_sound_line_is_not_blamed_for_a_fault_elsewhere(why, sound_line, unsaid):
    verdict = check(next(answer for answer in WIDE if answer["why"].startswith(why))).verdict
    assert sound_line not in verdict.lines
    assert unsaid not in verdict.message
