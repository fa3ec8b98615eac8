"""What a reader can answer on a lesson's page, with the cards that the notebook would show."""

from dataclasses import dataclass, field
from functools import partial
from itertools import count
from typing import Any

from autograder.authoring.book.sheets import (
    MAX_TICKS,
    Fragments,
    Html,
    Respond,
    Sheet,
    WordsSheet,
    choice_sheet,
    number_sheet,
)
from course_lib.checks.attempts import Attempt
from course_lib.checks.cards.card import Card, verdict_html
from course_lib.checks.cards.choices import question_card, recorded_card
from course_lib.checks.cards.hints import folded_hints
from course_lib.checks.cards.own_words import comparison_html
from course_lib.checks.keys import Key
from course_lib.checks.kinds import own_words
from course_lib.checks.kinds.problem import ProblemKey
from course_lib.checks.kinds.question import QuestionKey
from course_lib.checks.kinds.value import ValueKey
from course_lib.checks.outline import Entry
from course_lib.checks.variants.display import variant_html
from course_lib.checks.variants.variant import DrawnVariant
from course_lib.checks.verdicts import Cause, Verdict
from course_lib.spaced_practice.rounds import form_wanted, unread_card

PROBLEM_VERSIONS = 8  # of a problem in a lesson; practice has the whole pool


@dataclass(frozen=True)
class Version:
    """One wording of what is asked. Only a problem has several, and brings its own prompt."""

    sheet: Sheet
    prompt: Html = field(default_factory=list)


@dataclass(frozen=True)
class PageQuestion:
    name: str
    versions: list[Version]
    variable: str = ""  # the name that the prompt says to set
    is_final: bool = False  # the first answer stands


def prediction_on_page(entry: Entry, fragments: Fragments) -> PageQuestion:
    sheet = choice_sheet(list(entry.options), partial(recorded_card, entry), fragments)
    return PageQuestion(entry.name, [Version(sheet)], is_final=True)


def question_on_page(key: Key, fragments: Fragments) -> PageQuestion | None:
    """None for what needs Python, and for a key that holds no answer."""
    if key.is_form_only:
        return None
    match key:
        case QuestionKey():
            versions = [Version(choice_sheet(key.offered, partial(question_card, key), fragments))]
        case own_words.OwnWordsKey():
            versions = [Version(_words_sheet(key, fragments))]
        case ValueKey() if not (key.takes_several and len(key.options) > MAX_TICKS):
            versions = [Version(_value_sheet(key, fragments))]
        case ProblemKey():
            versions = _problem_versions(key, fragments)
        case _:
            return None
    return PageQuestion(key.check_name, versions, key.function)


def variant_sheet(variant: DrawnVariant, respond: Respond, fragments: Fragments) -> Sheet:
    if variant.options or variant.answer is None:
        several = variant.is_all_that_apply
        return choice_sheet(list(variant.options), respond, fragments, takes_several=several)
    return number_sheet(variant.answer.outcomes, variant.answer.within, respond, fragments)


def _value_sheet(key: ValueKey, fragments: Fragments) -> Sheet:
    hints, wanted = folded_hints(key, None), form_wanted(key.options, key.takes_several)

    def respond(answer: Any) -> Card:
        return _card(key.judge(key.attempt(answer)), key.points, hints, wanted)

    if key.options:
        return choice_sheet(key.options, respond, fragments, takes_several=key.takes_several)
    return number_sheet(key.outcomes, key.within, respond, fragments)


def _problem_versions(key: ProblemKey, fragments: Fragments) -> list[Version]:
    hints = folded_hints(key, None)

    def version(place: int) -> Version:
        variant = key.variant(place)
        entered = next(it for it in map(str, count()) if key.place_of(it) == place)
        wanted = form_wanted(list(variant.options), variant.is_all_that_apply)

        def respond(answer: Any) -> Card:
            return _card(key.judge(Attempt([[entered, answer]])), key.points, hints, wanted)

        sheet = variant_sheet(variant, respond, fragments)
        return Version(sheet, fragments.add(variant_html(variant)))

    return list(map(version, range(min(len(key.pool), PROBLEM_VERSIONS))))


def _card(verdict: Verdict, points: float, hints: str, form: str) -> Card:
    """The notebook's card, except where that would speak of cells."""
    if verdict.cause in (Cause.BLANK, Cause.WRONG_FORM):
        return unread_card(form)
    end = "" if verdict.cause is Cause.RIGHT else hints
    return Card.of(verdict, verdict_html(verdict, points, end=end), "")


def _words_sheet(key: own_words.OwnWordsKey, fragments: Fragments) -> WordsSheet:
    verdicts = [own_words.NOT_WRITTEN, own_words.TOO_BRIEF, own_words.COPIED, key.compared]
    blank, brief, copied, model = (
        fragments.reply(Card.of(verdict, comparison_html(key, verdict), "")) for verdict in verdicts
    )
    limits = own_words.MIN_WORDS, own_words.MIN_NEW_WORDS
    return WordsSheet(key.prompt_words, *limits, blank, brief, copied, model)
