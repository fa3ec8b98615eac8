"""Answer sheets: the card for every answer that a reader could give, worked out in advance.

The page selects a card and judges nothing. `sheets.js` reads what is written here.
"""

import json
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations, pairwise
from typing import Any

from autograder.authoring.book.links import card_for_book
from course_lib.checks.cards.card import Card
from course_lib.checks.fixed_answers import with_slack
from course_lib.checks.keys import Outcome
from course_lib.errors import WorkbookError

MAX_TICKS = 10  # each one more doubles the cards of an "all that apply"
Respond = Callable[[Any], Card]
Html = list[int]  # places in `Fragments.texts`


@dataclass(frozen=True)
class Reply:
    status: str
    html: Html


@dataclass(frozen=True)
class ChoiceSheet:
    options: list[str]
    takes_several: bool
    replies: dict[str, Reply]  # by the places of the chosen options, as in "0,2"
    form: str = "choice"


@dataclass(frozen=True)
class NumberSheet:
    ranges: list[tuple[float, float, Reply]]  # both ends count
    otherwise: Reply
    unread: Reply
    form: str = "number"


@dataclass(frozen=True)
class WordsSheet:
    prompt_words: list[str]
    min_words: int
    min_new_words: int
    blank: Reply
    brief: Reply
    copied: Reply
    model: Reply
    form: str = "words"


Sheet = ChoiceSheet | NumberSheet | WordsSheet


class Fragments:
    """The HTML of many cards, in which a block that they share is stored once."""

    def __init__(self, titles: Mapping[str, str]) -> None:
        self._titles = titles  # of the book's lessons, which a card may link to
        self._places: dict[str, int] = {}

    @property
    def texts(self) -> list[str]:
        return [card_for_book(text, self._titles) for text in self._places]

    def add(self, html: str) -> Html:
        blocks = re.split(r"(?=<div|<p )", html)
        return [self._places.setdefault(block, len(self._places)) for block in blocks if block]

    def reply(self, card: Card) -> Reply:
        return Reply(card.status, self.add(card.html))


def choice_sheet(
    options: Sequence[str], respond: Respond, fragments: Fragments, *, takes_several: bool = False
) -> ChoiceSheet:
    """`respond` is given an option or, if several may apply, a list of them; "" for none."""
    if takes_several and len(options) > MAX_TICKS:
        raise WorkbookError(
            f'A problem has {len(options)} options for "all that apply". '
            f"The book can ask at most {MAX_TICKS}."
        )
    replies = {}
    for size in range(len(options) + 1) if takes_several else [1]:
        for places in combinations(range(len(options)), size):
            chosen = [options[place] for place in places]
            card = respond((chosen or "") if takes_several else chosen[0])
            replies[",".join(map(str, places))] = fragments.reply(card)
    return ChoiceSheet(list(options), takes_several, replies)


def number_sheet(
    outcomes: Sequence[Outcome], within: float, respond: Respond, fragments: Fragments
) -> NumberSheet:
    """Cut the line wherever a listed number's margin ends, and ask for the card of each piece."""
    listed = [value for outcome in outcomes for (value,) in outcome.variants]
    ends = sorted(it + side * with_slack(within, it) for it in listed for side in (-1, 1))
    otherwise = fragments.reply(respond(2 * abs(ends[-1]) + 1))
    ranges = [
        (low, high, fragments.reply(respond((low + high) / 2))) for low, high in pairwise(ends)
    ]
    named = [piece for piece in ranges if piece[2] != otherwise]
    return NumberSheet(named, otherwise, fragments.reply(respond("")))


def script_json(value: Any) -> str:
    """JSON that is safe within a page's script element."""
    text = json.dumps(value, default=vars, separators=(",", ":"))
    return re.sub(r"(?i)<(?=!|/?script)", r"\\u003c", text)
