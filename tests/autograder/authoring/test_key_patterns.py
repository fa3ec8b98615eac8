from random import Random

import pytest

from autograder.authoring.key_patterns import Choice, choices_in, pattern_faults
from tests.course.catalog import LESSONS, WORKBOOK


def choices(rights, lengths=(9, 9, 9, 9), each=99):
    return [
        Choice(str(number // each), lengths, right, len(right) > 1)
        for number, right in enumerate(rights)
    ]


IN_TURN = [(number % 4,) for number in range(36)]
PAIRS = [(a, b) for a in range(4) for b in range(a)] * 2


@pytest.mark.parametrize(
    ("keys", "said"),
    [
        (choices([(1,)] * 6), "option 2 is right in 6 of 6"),
        (choices(IN_TURN, each=3), "comes twice in one notebook too seldom"),
        (choices(PAIRS), 'of 12 "all that apply" have exactly 2'),
        (
            [
                Choice("", tuple(9 + (at == it[0]) for at in range(4)), it, False)
                for it in IN_TURN[:6]
            ],
            "the longest option is right in 6 of 6",
        ),
    ],
)
def test_a_pattern_is_named(keys, said):
    assert any(said in fault for fault in pattern_faults(keys))


def test_keys_drawn_at_random_are_seldom_accused():
    rng, blank = Random(1), choices(IN_TURN[:6], (5, 9, 7, 8), each=3)
    workbooks = ([choice.at_random(rng) for choice in blank] for _ in range(20))
    assert sum(any(pattern_faults(keys)) for keys in workbooks) <= 3  # about 1 in 50 is


@pytest.mark.parametrize("names", [list(LESSONS), WORKBOOK.book["The core"]], ids=["all", "core"])
def test_the_course_has_no_pattern(names):
    assert list(pattern_faults([it for name in names for it in choices_in(LESSONS[name])])) == []
