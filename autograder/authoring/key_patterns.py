"""Looking for a pattern in the keys of choices, by which a student could guess them.

Each pattern is a count. It is reported if keys drawn at random would hardly ever reach it.
"""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from math import comb
from random import Random

import nbformat

from autograder.material.workbook import Lesson
from course_lib.checks.key_files import read_keys
from course_lib.student.outlining import options_in

MAX_CHANCE = 0.01
_DRAWS = 2_000


@dataclass(frozen=True)
class Choice:
    """A question with options, and its key."""

    notebook: str
    lengths: tuple[int, ...]  # of each option's text, in the order shown
    right: tuple[int, ...]  # the positions of the right ones
    is_all_that_apply: bool

    def at_random(self, rng: Random) -> "Choice":
        size = len(self.lengths)
        count = rng.randint(1, size - 1) if self.is_all_that_apply else 1
        return replace(self, right=tuple(rng.sample(range(size), count)))


Pattern = tuple[int, str]  # how strongly it shows, and that in words


def _position(choices: Sequence[Choice]) -> Pattern:
    counts = Counter(at for choice in choices for at in choice.right)
    at, count = counts.most_common(1)[0]
    return count, f"option {at + 1} is right in {count} of {len(choices)} choices"


def _last(choices: Sequence[Choice]) -> Pattern:
    count = sum(len(choice.lengths) - 1 in choice.right for choice in choices)
    return count, f"the last option is right in {count} of {len(choices)} choices"


def _by_length(word: str, pick: Callable[..., int]) -> Callable[[Sequence[Choice]], Pattern]:
    def pattern(choices: Sequence[Choice]) -> Pattern:
        distinct = [it for it in choices if it.lengths.count(pick(it.lengths)) == 1]
        count = sum(it.lengths.index(pick(it.lengths)) in it.right for it in distinct)
        return count, f"the {word} option is right in {count} of {len(choices)} choices"

    return pattern


def _no_repeats(choices: Sequence[Choice]) -> Pattern:
    singles = [choice for choice in choices if not choice.is_all_that_apply]
    repeats = sum(
        comb(count, 2) for count in Counter((it.notebook, it.right) for it in singles).values()
    )
    return -repeats, f"a right letter comes twice in one notebook too seldom ({repeats} times)"


def _number_right(choices: Sequence[Choice]) -> Pattern:
    counts = Counter(len(choice.right) for choice in choices if choice.is_all_that_apply)
    number, count = counts.most_common(1)[0] if counts else (0, 0)
    return count, f'{count} of {counts.total()} "all that apply" have exactly {number} right'


_PATTERNS = (
    _position,
    _last,
    _by_length("longest", max),
    _by_length("shortest", min),
    _no_repeats,
    _number_right,
)


def pattern_faults(choices: Sequence[Choice]) -> Iterator[str]:
    if not choices:
        return
    rng = Random(0)
    draws = [[choice.at_random(rng) for choice in choices] for _ in range(_DRAWS)]
    for pattern in _PATTERNS:
        strength, words = pattern(choices)
        if sum(pattern(drawn)[0] >= strength for drawn in draws) < MAX_CHANCE * _DRAWS:
            yield f"The keys can be guessed: {words}. Reorder or rewrite some options."


def choices_in(lesson: Lesson) -> list[Choice]:
    """The notebook's questions and values that have options, as a student sees them."""
    cells = nbformat.read(lesson.master, as_version=4).cells
    choices = []
    for key in read_keys(lesson.keys):
        if not (right := key.right_options):
            continue
        at = next(i for i, cell in enumerate(cells) if f'check("{key.check_name}"' in cell.source)
        prompt = next((it for it in reversed(cells[:at]) if it.cell_type == "markdown"), None)
        texts = options_in(prompt.source) if prompt else {}
        lengths = tuple(len(texts.get(option, option)) for option in key.offered)
        places = tuple(map(key.offered.index, right))
        choices.append(Choice(lesson.name, lengths, places, key.takes_several))
    return choices
