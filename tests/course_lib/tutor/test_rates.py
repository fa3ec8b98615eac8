"""A floor under the tutor, on generated and model-labelled answers that it was tuned to."""

import json
from pathlib import Path

import pytest

from benchmarks.tutor import check
from course_lib.tutor import search

ANSWERS = Path(__file__).parents[3] / "benchmarks" / "answers"
HARD = json.loads((ANSWERS / "hard.json").read_bytes())
LONG = json.loads((ANSWERS / "long.json").read_bytes())
VARIED = json.loads((ANSWERS / "varied.json").read_bytes())
pytestmark = pytest.mark.filterwarnings("ignore")


@pytest.fixture(autouse=True)
def half_a_search(short_search, monkeypatch):
    monkeypatch.setattr(search, "BUDGET", 1_500_000)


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
    ],
)
def test_the_plain_repair_is_found_before_one_that_works_by_accident(why, lines, said):
    verdict = check(next(answer for answer in VARIED if answer["why"].startswith(why))).verdict
    assert verdict.lines == lines
    assert said in verdict.message
