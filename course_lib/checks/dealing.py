"""Which variant of a pool is a student's own. Problems and cases are dealt alike."""

import hashlib
import unicodedata
from abc import abstractmethod
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Any, Self

from course_lib.checks.attempts import Attempt
from course_lib.checks.cards.card import Card, framed, paragraph
from course_lib.checks.fixed_answers import FixedAnswerKey, is_blank
from course_lib.checks.key_files import practice_key
from course_lib.checks.results import plain
from course_lib.checks.verdicts import Cause, Review, VariantFinding, Verdict
from course_lib.locations import deal_mark

ID_NAME = "my_id"


def entered_id(result: Any) -> str:
    """An id in the one spelling that chooses a variant; empty if there is none."""
    if isinstance(result, float) and result.is_integer():
        return str(int(result))
    if not isinstance(result, str) or is_blank(result):
        return ""
    return "".join(unicodedata.normalize("NFKC", result).casefold().split())


def listed_id(text: str) -> str:
    """An id as it is compared with a roster's, from which a spreadsheet may have dropped zeros."""
    return entered_id(text).lstrip("0") or entered_id(text)


@dataclass(frozen=True)
class Seating:
    """The place in each pool for each id on a roster. An id is kept only as a slow, salted hash."""

    salt: str
    rounds: int
    places: dict[str, int] = field(default_factory=dict)  # by hash

    def hash_of(self, entered: str) -> str:
        return _slow_hash(listed_id(entered), self.salt, self.rounds)


@dataclass(frozen=True, kw_only=True)
class DealtKey(FixedAnswerKey):
    """The key of an exercise that has a pool of variants, of which an id draws one."""

    pool: list[Any]  # what each variant shows, as JSON
    deal: str = ""  # names the release's own pool. The pool of a build has no name
    seating: Seating | None = None  # without one, any id draws a variant
    owner_id: str = ""  # at grading, stands in for an id that draws nothing

    def accepts(self, entered: str) -> bool:
        seating = self.seating
        return bool(entered) and (not seating or seating.hash_of(entered) in seating.places)

    def place_of(self, entered: str) -> int:
        """Which variant an id draws. It must be one that the key accepts."""
        if self.seating:
            return self.seating.places[self.seating.hash_of(entered)]
        return _quick_hash(f"{self.id}/{entered}") % len(self.pool)

    def place_judged(self, entered: str) -> int | None:
        """The variant by which an answer under this id is judged."""
        return next(
            (self.place_of(it) for it in (entered, self.owner_id) if self.accepts(it)), None
        )

    def refusal(self, entered: str) -> str:
        """Why this id draws nothing, if it does not."""
        if self.accepts(entered):
            return ""
        if not entered:
            return f"Enter your id between the quotes of `{ID_NAME}`, and run that cell."
        return (
            f"The id `{entered[:80]}` is not on the class list. Check it, or try your login or "
            "email address. If you joined the class late, ask for a new release."
        )

    def needs_review(self, verdict: Verdict, attempt: Attempt) -> Review | None:
        if not attempt.failure and not self.accepts(self.id_in(attempt)):
            return Review.NO_ID
        return super().needs_review(verdict, attempt)

    def corrected_by(self, newer: Self) -> Self:
        """These variants, with the newer key's answer for each that it shows in the same way."""
        pairs = enumerate(zip(self.pool, newer.pool, strict=False))
        same = {place for place, (dealt, shown) in pairs if self._asks_alike(dealt, shown)}
        answers = [
            newer.answers()[place] if place in same else dealt
            for place, dealt in enumerate(self.answers())
        ]
        kept = replace(newer, pool=self.pool, deal=self.deal, seating=self.seating)
        return kept._with_answers(answers)

    @abstractmethod
    def id_in(self, attempt: Attempt) -> str:
        """The id under which an answer was given."""

    @abstractmethod
    def answers(self) -> list[Any]:
        """What is kept back of each variant."""

    @abstractmethod
    def right_finding(self, place: int) -> VariantFinding:
        """A variant's right answer, in a form that can be compared with other variants'."""

    def problem_html(self, entered: str) -> str:
        """The variant that an answer under this id is judged by, for a page about that answer."""
        return ""

    def solution_html(self, entered: str) -> str:
        return ""

    def _asks_alike(self, dealt: Any, shown: Any) -> bool:
        return bool(dealt == shown)

    @abstractmethod
    def _with_answers(self, answers: list[Any]) -> Self: ...

    def _judge_as_dealt(self, entered: str, verdict: Verdict) -> Verdict:
        return replace(verdict, case_id=entered if self.for_credit else "")

    def _refused(self, entered: str) -> Verdict:
        return Verdict(Cause.WRONG_FORM, self.refusal(entered), review=Review.NO_ID)

    def _form_fields(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in ("pool", "deal", "seating", "owner_id")}


def confirm_id(id: str, student_id: str | int) -> Card:
    """Say whether `student_id` draws a variant of the exercise `id`.

    Returns
    -------
    Card
        Its `status` is "answered" if it does.
    """
    key, entered = practice_key(id), entered_id(plain(student_id))
    if not isinstance(key, DealtKey):
        raise ValueError(f'The exercise "{id}" is the same for every id.')
    if refusal := key.refusal(entered):
        return refusal_card(entered, refusal)
    known = "is on the class list" if key.seating else "draws your own problems"
    message = f"The id `{entered[:80]}` {known}. Keep it: another id draws other problems."
    html = marked(key, framed("answered", "Id entered", paragraph(message)))
    return Card(html, f"{message} {deal_mark(key.deal)}".strip(), "answered", message=message)


def refusal_card(entered: str, refusal: str) -> Card:
    status, heading = ("not yet", "Unknown id") if entered else ("not started", "No id yet")
    return Card(framed(status, heading, paragraph(refusal)), refusal, status, message=refusal)


def marked(key: DealtKey, html: str) -> str:
    """An output that tells the grader, once it is saved, which release's pool it came from."""
    return f'<div data-workbook="{deal_mark(key.deal)}">{html}</div>' if key.deal else html


@lru_cache(maxsize=32_768)  # each student is compared with every other
def _quick_hash(text: str) -> int:
    return int.from_bytes(hashlib.sha256(text.encode(errors="replace")).digest())


@lru_cache(maxsize=8192)
def _slow_hash(text: str, salt: str, rounds: int) -> str:
    hashed = hashlib.pbkdf2_hmac("sha256", text.encode(errors="replace"), salt.encode(), rounds)
    return hashed[:7].hex()
