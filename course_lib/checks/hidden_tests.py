"""What the kinds share that come from a master's own tests, of which some may be hidden."""

from abc import abstractmethod
from dataclasses import dataclass, replace
from typing import Any, Self

from course_lib.checks.attempts import Attempt
from course_lib.checks.keys import Key
from course_lib.checks.verdicts import Cause, Verdict

_SO_FAR = "No fault shows here. Hidden tests decide the mark after you hand in."
_ALL_PASS = "This passes the hidden tests too."
_HIDDEN_FAILS = "No fault shows in the notebook, but this fails a hidden test."


@dataclass(frozen=True, kw_only=True)
class HiddenTestsKey(Key):
    """The staff's key has every test. Without the hidden ones, a card cannot promise a mark."""

    HAS_UNSEEN_DATA = True

    lacks_hidden: bool = False

    @property
    def tells_score(self) -> bool:
        return super().tells_score and not self.lacks_hidden

    def for_release(self) -> Self:
        changes = self._without_hidden()
        return replace(self, **changes, lacks_hidden=True) if changes else self

    def for_public_stage(self) -> Self:
        return self.for_release()

    def judge(self, attempt: Attempt) -> Verdict:
        verdict = super().judge(attempt)
        is_unsettled = self.lacks_hidden and verdict.cause is Cause.RIGHT
        return Verdict(Cause.ANSWERED, _SO_FAR) if is_unsettled else verdict

    def settles(self, attempt: Attempt) -> bool:
        return self.judge(attempt).cause in (Cause.RIGHT, Cause.ANSWERED)

    def scored(self, public: Verdict, unseen: Verdict) -> Verdict:
        if public.cause is not Cause.ANSWERED:
            return super().scored(public, unseen)
        if unseen.cause is Cause.RIGHT:
            return Verdict(Cause.RIGHT, _ALL_PASS, unseen.score)
        return Verdict(Cause.WRONG_ON_UNSEEN, _HIDDEN_FAILS, unseen.score, review=unseen.review)

    @abstractmethod
    def _without_hidden(self) -> dict[str, Any]:
        """The fields that change when the hidden tests are taken out. None if there are none."""
